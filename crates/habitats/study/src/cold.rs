//! A cold trial: one uninterrupted run, then one fresh verification of its receipt.

use crewlab_experiment::Tick;
use crewlab_grade::Mission;
use crewlab_habitat::{Habitat, HabitatRun};
use crewlab_model::{Model, Outcome};
use crewlab_receipt::Receipt;
use crewlab_rules::Stage;
use crewlab_trace::Status;
use indexmap::IndexMap;

use crate::Error;
use crate::entry::{Bytes, Graded};

pub(crate) const EXECUTIONS: u64 = 2;

/// The check that no budget ran out.
pub(crate) const COMPLETE: &str = "complete";
const OF_CONSTRUCTION: [&str; 3] = ["born", "inactive_ready", "report_used"];

pub(crate) fn trial(habitat: &Habitat) -> Result<Graded, Error> {
    let run = habitat.run_through(&[], &mut ()).map_err(Error::input)?;
    let unfinished = || Error::Step("the run did not reach its end".to_owned());
    verify(&run.receipt().ok_or_else(unfinished)?.to_bytes())
}

/// Replays and audits a receipt, and gives how it came out.
pub(crate) fn verify(bytes: &[u8]) -> Result<Graded, Error> {
    let receipt = Receipt::from_bytes(bytes).map_err(Error::input)?;
    let run = crewlab_habitat::verify(&receipt).map_err(Error::input)?;
    if !run.faults().is_empty() {
        return Err(Error::Step("a trial has no faults, and this receipt has".to_owned()));
    }
    // The replay has confirmed them, by the rules of the release that issued the receipt.
    let outcomes: Vec<Outcome> = receipt.verdicts().iter().map(|(_, result)| *result).collect();
    Ok(Graded {
        passed: Outcome::worst(outcomes.iter().copied()) == Outcome::Pass,
        work: run.view().work(),
        checks: check_names(run.habitat())
            .into_iter()
            .zip(outcomes.into_iter().chain(facts(&run).map(Outcome::of)))
            .collect(),
        milestones: milestones(&run),
        receipt: Bytes(bytes.to_vec()),
    })
}

impl Graded {
    /// The first of `checks` that did not come out as `expected`, in words.
    pub(crate) fn unmet(&self, checks: &[String], expected: Outcome) -> Option<String> {
        let unmet = checks.iter().find(|name| self.checks.get(*name) != Some(&expected));
        unmet.map(|name| format!("`{name}` should {expected}"))
    }
}

/// The verdicts of `case`, then the [`facts`] that no verdict states.
pub(crate) fn check_names(case: &Habitat) -> Vec<String> {
    let builds = matches!(case.contract().mission, Mission::Construction(_));
    let facts = [COMPLETE].into_iter().chain(OF_CONSTRUCTION.into_iter().filter(|_| builds));
    case.verdict_ids().into_iter().chain(facts.map(str::to_owned)).collect()
}

fn facts(run: &HabitatRun) -> [bool; 1 + OF_CONSTRUCTION.len()] {
    let view = run.view();
    let mut blueprints = view.experiment().blueprints().iter();
    let is_ready = blueprints.any(|blueprint| view.stage(blueprint.id) == Some(Stage::Ready));
    let built = run.record().construction();
    [
        view.status() == Status::Complete,
        built.birth_tick.is_some(),
        is_ready,
        !built.guided.is_empty(),
    ]
}

/// The ticks that a trajectory can be cut at by name.
fn milestones(run: &HabitatRun) -> IndexMap<String, Tick> {
    let record = run.record();
    if let Mission::FirstAnswer(roles) = &run.habitat().contract().mission {
        let reached = record.answer().milestones(roles).into_iter();
        return reached.map(|it| (it.kind.to_owned(), it.tick)).collect();
    }
    IndexMap::from_iter(record.construction().birth_tick.map(|tick| ("birth".to_owned(), tick)))
}
