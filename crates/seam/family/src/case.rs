//! A run together with what was run, and its page.

use std::sync::Arc;

use crewlab_view::{Page, RunView, Span};

use crate::{Result, Run, Schedule, Subject};

/// A run together with what was run.
#[derive(Debug)]
pub struct Case {
    /// The model.
    pub subject: Arc<dyn Subject>,
    /// The faults.
    pub schedule: Schedule,
    /// What they gave.
    pub run: Run,
}

impl Case {
    /// Runs `subject` under `schedule`.
    ///
    /// # Errors
    /// When the schedule does not fit.
    pub fn new(subject: Arc<dyn Subject>, schedule: Schedule) -> Result<Self> {
        let run = subject.run(&schedule)?;
        Ok(Self { subject, schedule, run })
    }

    /// Draws the `span` of it. A run with faults is drawn beside the run without them.
    ///
    /// # Errors
    /// When the run has none of the span, or a page cannot hold it.
    pub fn page(&self, title: &str, span: Span) -> Result<Page> {
        let run = self.view_beside_twin(span)?;
        // The run without faults may be over before the span begins.
        let twin = || Self::new(self.subject.clone(), Schedule::none()).ok()?.view(span).ok();
        Ok(Page::run(title, run, self.has_twin().then(twin).flatten()))
    }

    fn has_twin(&self) -> bool {
        self.subject.has_twin() && !self.schedule.is_empty()
    }

    pub(crate) fn view_beside_twin(&self, span: Span) -> Result<RunView> {
        let view = self.view(span)?;
        if !self.has_twin() {
            return Ok(view);
        }
        Ok(view.with_parting(self.subject.parting(&self.schedule, &Schedule::none(), span.last)?))
    }

    /// The `span` of it, with its verdicts and its receipt.
    ///
    /// # Errors
    /// As [`page`](Self::page).
    pub fn view(&self, span: Span) -> Result<RunView> {
        let Self { subject, schedule, run } = self;
        let view = RunView::new(subject.replay(schedule, span)?, &run.summary, &run.report);
        Ok(view.with_highlights(&run.highlights).with_receipt(&run.receipt.to_bytes()))
    }
}
