//! An opened input.

use std::any::Any;
use std::fmt;

use crewlab_explore::Limits;
use crewlab_model::Moment;
use crewlab_source::Diagnostic;
use crewlab_view::{FaultMap, Parting, Replay, Span};
use serde_json::Value;

use crate::gate::{Claim, Demands, Job, pin_line, self_judged};
use crate::{Choices, Exploration, Kind, Query, Result, Run, Schedule, Shrunk};

/// What happens in a run, in order of time. A long one is produced as it is read.
pub type Timeline<'a> = Box<dyn Iterator<Item = Moment> + 'a>;

/// One valid model, with what it is graded by. Its faults cross this trait as JSON.
///
/// An error is a refusal, such as a schedule that does not fit. A verdict that fails and a budget
/// that runs out are results.
pub trait Subject: Any + Send + Sync {
    /// Its family's kind.
    fn kind(&self) -> Kind;

    /// What it holds, in one line: "10 cells, 18 links, 128 ticks".
    fn summary(&self) -> String;

    /// Runs and grades it.
    fn run(&self, schedule: &Schedule) -> Result<Run>;

    /// What happens under `schedule`.
    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>>;

    /// Searches the space of `query`. Call `explore`, which first checks that its flags apply.
    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration>;

    /// Makes a failing schedule as short and mild as it can be while it fails `verdict`, or else the
    /// first verdict that its faults break. For a `Model`, this is [`shrink`](crate::shrink).
    fn shrink(&self, schedule: &Schedule, verdict: Option<&str>, limits: &Limits)
    -> Result<Shrunk>;

    /// As `run`, for a schedule that was kept from before the model was changed.
    fn rerun(&self, schedule: &Schedule) -> Result<Run> {
        self.run(schedule)
    }

    /// What is valid in it but probably not meant.
    fn warnings(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// What a proof of it takes as given, to end the sentence that says it is proved.
    fn proviso(&self, _found: &Exploration) -> Option<String> {
        None
    }

    /// Whether another run would ask someone outside anew, and so could go differently.
    fn asks_anew(&self) -> bool {
        false
    }

    /// Whether the runs of this search stand for all the schedules within its bounds, one for each
    /// class that no verdict can tell apart, so that their number says little.
    fn covers_by_class(&self, _found: &Exploration) -> bool {
        false
    }

    /// The `span` of the run under `schedule`, for a page. By default, its timeline.
    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        let faults = schedule.parse::<Value>()?.iter().map(Value::to_string).collect();
        Ok(Replay::of_moments(self.timeline(schedule)?, self.kind().unit, faults, span)?)
    }

    /// Where the run under `own` first differs from that under `other`. It looks from the start,
    /// at least as far as `until`. By default it compares their timelines.
    fn parting(&self, own: &Schedule, other: &Schedule, until: u64) -> Result<Option<Parting>> {
        let [own, other] = [self.timeline(own)?, self.timeline(other)?]
            .map(|timeline| timeline.take_while(move |moment| moment.at <= until));
        Ok(Parting::of_timelines(own, other))
    }

    /// What a person may choose to happen after the instant `at` of the run under `schedule`. A
    /// model whose page makes its own faults needs none.
    fn choices(&self, _schedule: &Schedule, _at: u64) -> Result<Choices> {
        Ok(Choices::default())
    }

    /// The nearest schedule that it can play to one that was made before it was changed.
    fn refit(&self, _schedule: &Schedule) -> Option<Schedule> {
        None
    }

    /// Refuses, without running anything, a span that is known to be too large for a page.
    fn check_span(&self, _span: Span) -> Result<()> {
        Ok(())
    }

    /// Which single faults within `query` break what, for the page of an exploration.
    fn fault_map(&self, _query: &Query, _limits: &Limits) -> Result<Option<FaultMap>> {
        Ok(None)
    }

    /// What `diff` adds under `causal` when this run is compared with an `other` of the same kind.
    fn contrast(
        &self,
        _own: &Schedule,
        _other: (&dyn Subject, &Schedule),
    ) -> Result<Option<Value>> {
        Ok(None)
    }

    /// The file that `explore -o` writes for what its latest search found, in place of a
    /// [`SavedExploration`](crate::SavedExploration). It starts with [`PROOF_MAGIC`](crate::PROOF_MAGIC).
    fn proof(&self, _query: &Query, _found: &Exploration) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// At the gate, before it is run: adds to the `claim` its inputs and any objection.
    ///
    /// The default suits a model whose verdicts are built in. The policy must then only make sure
    /// that the reporter hands over this kind of model.
    fn admit(&self, job: &Job, claim: &mut Claim) -> Result<Demands> {
        job.refuse_decisions(self.kind())?;
        if job.is_judging() && job.is_free(job.check.task().1, &["file", "model"]) {
            self_judged(claim, "the model", &format!("add {}", pin_line(claim, "model")));
        }
        Ok(Demands::default())
    }
}

impl dyn Subject {
    /// Finds the fewest faults that break it, or proves that none within `query` can.
    ///
    /// # Errors
    /// When the query does not fit this model.
    pub fn explore(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        query.check_for(self.kind())?;
        self.search(query, limits)
    }

    /// Whether two of its runs differ only through their faults, and so can be compared.
    pub fn has_twin(&self) -> bool {
        !self.kind().lists_steps && !self.asks_anew()
    }

    /// The family's own type, for what only that family can do.
    pub fn downcast<S: Subject>(&self) -> Option<&S> {
        (self as &dyn Any).downcast_ref()
    }
}

impl fmt::Debug for dyn Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind(), self.summary())
    }
}
