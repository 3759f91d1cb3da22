//! The input as it was between two saves.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use crewlab_family::{Case, Result, Schedule, Subject};
use crewlab_view::Script;
use serde_json::value::{RawValue, to_raw_value};

use crate::problem::{Answer, Refusal};
use crate::watch::Watch;
use crate::{Lab, lock};

/// The run that is shown, the one beside it, and those that an undo or two would ask for.
const RUNS_KEPT: usize = 4;

type Slot = Arc<OnceLock<Answer<Arc<Drawn>>>>;

pub(crate) struct Version {
    /// Later versions have greater numbers.
    pub(crate) number: u64,
    pub(crate) watch: Arc<Watch>,
    lab: Arc<Lab>,
    subject: OnceLock<Answer<Arc<dyn Subject>>>,
    /// By the text of their schedules, the latest used last.
    runs: Mutex<VecDeque<(String, Slot)>>,
}

/// One run, ready to send.
pub(crate) struct Drawn {
    /// What was played: the schedule that was asked for, or the nearest that still fits.
    pub(crate) schedule: Schedule,
    pub(crate) script: Script,
    pub(crate) view: Box<RawValue>,
}

impl Version {
    /// Nothing is read until it is asked for its subject.
    pub(crate) fn new(number: u64, lab: &Arc<Lab>) -> Self {
        let watch = Arc::new(Watch::new(lab.options.host.clone()));
        Self { number, watch, lab: lab.clone(), subject: OnceLock::new(), runs: Mutex::default() }
    }

    pub(crate) fn subject(&self) -> Answer<Arc<dyn Subject>> {
        let open = || {
            let mut options = self.lab.options.clone();
            options.host = self.watch.clone();
            let subject = (self.lab.open)(&options)?;
            subject.check_span(self.lab.span)?;
            Ok(subject)
        };
        self.subject.get_or_init(open).clone()
    }

    /// The run under `schedule`. Those who ask for the same one at once share it.
    pub(crate) fn run(&self, schedule: &Schedule) -> Answer<Arc<Drawn>> {
        let subject = self.subject()?;
        let draw = || {
            let drawn = self.draw(&subject, schedule).or_else(|error| {
                subject.refit(schedule).map_or(Err(error), |near| self.draw(&subject, &near))
            });
            drawn.map(Arc::new).map_err(|error| {
                let mut refusal = Refusal::from(error);
                refusal.is_of_run = true;
                refusal
            })
        };
        self.slot(schedule.source.text()).get_or_init(draw).clone()
    }

    fn draw(&self, subject: &Arc<dyn Subject>, schedule: &Schedule) -> Result<Drawn> {
        let case = Case::new(subject.clone(), schedule.clone())?;
        let view = case.view(self.lab.span)?;
        let json = to_raw_value(&view).expect("a run is plain data");
        Ok(Drawn { schedule: case.schedule, script: view.replay.script, view: json })
    }

    fn slot(&self, text: &str) -> Slot {
        let mut runs = lock(&self.runs);
        let known = runs.iter().position(|(known, _)| known == text);
        let entry = known.and_then(|place| runs.remove(place));
        let (text, slot) = entry.unwrap_or_else(|| (text.to_owned(), Slot::default()));
        runs.push_back((text, slot.clone()));
        if runs.len() > RUNS_KEPT {
            runs.pop_front();
        }
        slot
    }
}
