//! An opened habitat.

use crewlab_family::gate::{Claim, Demands, Job};
use crewlab_family::{
    Exploration, FaultMap, Kind, Limits, Query, Replay, Result, Run, Schedule, Shrunk, Span,
    Subject, Timeline,
};
use crewlab_grade::Mission;
use crewlab_model::Outcome;
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, counted, grouped};
use crewlab_story::Story;
use crewlab_worldfile::{ProgramReport, World};
use serde_json::{Map, Value, json};

use super::{KIND, faults_of, gate, replay, search, worlds};
use crate::Trial;

/// An opened habitat.
#[derive(Debug)]
pub struct Opened {
    /// The world, with its contract.
    pub trial: Trial,
    /// The same, with the texts that it was read from.
    world: World,
}

impl Opened {
    pub(crate) fn new(world: World) -> Result<Self> {
        let trial =
            Trial::new(world.experiment.clone(), world.contract.clone(), world.names.clone())?;
        Ok(Self { trial, world })
    }

    pub(crate) fn of_trial(trial: &Trial) -> Self {
        Self { trial: trial.clone(), world: worlds::of_trial(trial) }
    }

    /// Its rule programs, as they run.
    pub fn programs(&self) -> Vec<ProgramReport> {
        self.world.programs()
    }

    /// The run under `schedule`, to ask about its map, its cells and its work.
    ///
    /// # Errors
    /// When the schedule does not fit.
    pub fn story(&self, schedule: &Schedule) -> Result<Story> {
        let faults = faults_of(schedule, &self.trial)?;
        Ok(Story::new(self.trial.experiment(), self.trial.names(), &faults)?)
    }
}

impl Subject for Opened {
    fn kind(&self) -> Kind {
        KIND
    }

    fn summary(&self) -> String {
        let (world, contract) = (self.trial.experiment(), self.trial.contract());
        let counts = [
            counted(world.cells.len() as u64, "cell"),
            counted(world.links.len() as u64, "link"),
            counted(world.ticks.into(), "tick"),
        ];
        let promises = match contract.promises.len() {
            0 => String::new(),
            promises => format!(" and {}", counted(promises as u64, "promise")),
        };
        format!("{}, graded by {}{promises}", counts.join(", "), contract.mission.name())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        self.world.warnings()
    }

    fn proviso(&self) -> Option<String> {
        Some(format!("in the turn order of seed {}", self.trial.experiment().seed))
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let run = self.trial.run_through(&faults_of(schedule, &self.trial)?, &mut ())?;
        Ok(describe(&run, receipt_of(&run)))
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        Ok(Box::new(self.story(schedule)?.timeline()))
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        search::explore(&self.trial, query, limits)
    }

    fn shrink(&self, faults: &Schedule, verdict: Option<&str>, limits: &Limits) -> Result<Shrunk> {
        let by_id = faults.replaced_by(&faults_of(faults, &self.trial)?)?;
        crewlab_family::shrink(&search::unbounded(&self.trial)?, &by_id, verdict, limits)
    }

    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        Ok(replay::replay(&self.trial, &faults_of(schedule, &self.trial)?, span)?)
    }

    fn check_span(&self, span: Span) -> Result<()> {
        Ok(replay::samples(self.trial.experiment(), span).map(drop)?)
    }

    fn fault_map(&self, query: &Query, limits: &Limits) -> Result<Option<FaultMap>> {
        search::fault_map(&self.trial, query, limits)
    }

    fn admit(&self, job: &Job, claim: &mut Claim) -> Result<Demands> {
        job.refuse_decisions(KIND)?;
        gate::admit(job, &self.trial, claim).map(|()| Demands::default())
    }
}

pub(super) fn receipt_of(finished: &crate::Run) -> Receipt {
    finished.receipt().expect("the run is over")
}

/// A finished run, in the form that every model shares.
pub(crate) fn describe(run: &crate::Run, receipt: Receipt) -> Run {
    let (view, report) = (run.view(), run.report());
    let mut summary = vec![counted(view.ticks_completed().into(), "tick")];
    summary.extend((!run.faults().is_empty()).then(|| counted(run.faults().len() as u64, "fault")));
    summary.push(format!("work {}", grouped(view.work())));
    let costs = view.costs().named().map(|(name, amount)| (name.to_owned(), json!(amount)));
    let (mission, outcome) = (&run.trial().contract().mission, report.outcome());
    let common = [
        ("contract", json!(mission.name())),
        ("status", json!(view.status())),
        ("ticks_completed", json!(view.ticks_completed())),
        ("work", json!(view.work())),
        ("costs", Map::from_iter(costs).into()),
    ];
    Run { highlights: run.highlights(), ..Run::new(report, receipt, summary.join(", ")) }
        .with_facts(common)
        .with_facts(mission_facts(run, outcome))
}

fn mission_facts(run: &crate::Run, outcome: Outcome) -> Vec<(&'static str, Value)> {
    let (record, built) = (run.record(), run.record().construction());
    match &run.trial().contract().mission {
        Mission::Ports(_) | Mission::StrictPorts(_) => vec![("lanes", json!(record.lanes()))],
        Mission::FirstAnswer(roles) => vec![
            ("milestones", json!(record.answer().milestones(roles))),
            ("answer", json!((outcome == Outcome::Pass).then(|| roles.ending()))),
        ],
        Mission::Construction(_) => vec![
            ("birth_tick", json!(built.birth_tick)),
            ("routed_sparks", json!(built.routed)),
            ("guided_sparks", json!(built.guided)),
        ],
        Mission::Ark(_) => vec![("ark", json!(record.ark()))],
        Mission::Bloom(_) => vec![("bloom", json!(record.bloom()))],
        _ => Vec::new(),
    }
}
