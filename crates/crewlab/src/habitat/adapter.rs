//! An opened habitat.

use crewlab_experiment::Fault;
use crewlab_grade::Mission;
use crewlab_habitat::Trial;
use crewlab_model::{Moment, Outcome};
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, counted, grouped};
use crewlab_story::Story;
use crewlab_worldfile::{ProgramReport, World};
use serde_json::{Map, Value, json};

use super::search;
use crate::explore::{self, Exploration, Limits, Query, Shrunk, SingleFault};
use crate::family::Adapter;
use crate::{Result, Run, Schedule};

pub(crate) struct Habitat {
    pub(crate) trial: Trial,
    /// The same, with the texts that it was read from.
    world: World,
}

impl Habitat {
    pub(crate) fn new(world: World) -> Result<Self> {
        let trial =
            Trial::new(world.experiment.clone(), world.contract.clone(), world.names.clone())?;
        Ok(Self { trial, world })
    }

    pub(crate) fn of_trial(trial: &Trial) -> Self {
        let world =
            World::new(trial.experiment().clone(), trial.names().clone(), trial.contract().clone());
        Self { trial: trial.clone(), world }
    }

    /// The faults of `schedule`, checked against this world.
    pub(crate) fn faults(&self, schedule: &Schedule) -> Result<Vec<Fault>> {
        schedule.habitat_faults(&self.trial)
    }
}

impl Adapter for Habitat {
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

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let run = self.trial.run_through(&self.faults(schedule)?, &mut ())?;
        Ok(describe(&run, receipt_of(&run)))
    }

    fn timeline<'a>(
        &'a self,
        schedule: &Schedule,
    ) -> Result<Box<dyn Iterator<Item = Moment> + 'a>> {
        Ok(Box::new(self.story(schedule)?.timeline()))
    }

    fn explore(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        search::explore(&self.trial, query, limits)
    }

    fn shrink(&self, faults: &Schedule, verdict: Option<&str>, limits: &Limits) -> Result<Shrunk> {
        let by_id = faults.replaced_by(&self.faults(faults)?)?;
        explore::shrink(&search::unbounded(&self.trial)?, &by_id, verdict, limits)
    }

    fn single_faults(&self, query: &Query, limits: &Limits) -> Result<Vec<SingleFault>> {
        search::single_faults(&self.trial, query, limits)
    }

    fn programs(&self) -> Vec<ProgramReport> {
        self.world.programs()
    }

    fn story(&self, schedule: &Schedule) -> Result<Story> {
        Ok(Story::new(self.trial.experiment(), self.trial.names(), &self.faults(schedule)?)?)
    }
}

pub(super) fn receipt_of(finished: &crewlab_habitat::Run) -> Receipt {
    finished.receipt().expect("the run is over")
}

/// A finished run, in the form that every model shares.
pub(crate) fn describe(run: &crewlab_habitat::Run, receipt: Receipt) -> Run {
    let (view, report) = (run.view(), run.report());
    let mut summary = vec![counted(view.ticks_completed().into(), "tick")];
    summary.extend((!run.faults().is_empty()).then(|| counted(run.faults().len() as u64, "fault")));
    summary.push(format!("work {}", grouped(view.work())));
    let costs = view.costs().named().map(|(name, amount)| (name.to_owned(), json!(amount)));
    let mission = &run.trial().contract().mission;
    let common = [
        ("contract", json!(mission.name())),
        ("status", json!(view.status())),
        ("ticks_completed", json!(view.ticks_completed())),
        ("work", json!(view.work())),
        ("costs", Map::from_iter(costs).into()),
    ];
    let facts = common.into_iter().chain(mission_facts(run, report.outcome()));
    let facts = facts.map(|(key, value)| (key.to_owned(), value)).collect();
    Run { report, receipt, summary: summary.join(", "), highlights: run.highlights(), facts }
}

fn mission_facts(run: &crewlab_habitat::Run, outcome: Outcome) -> Vec<(&'static str, Value)> {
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
        _ => Vec::new(),
    }
}
