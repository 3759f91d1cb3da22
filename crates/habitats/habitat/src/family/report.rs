//! A habitat's finished run, in words and in JSON.

use crewlab_family::Run;
use crewlab_grade::Mission;
use crewlab_model::{Model, Outcome};
use crewlab_receipt::Receipt;
use crewlab_source::{counted, grouped};
use serde_json::{Map, Value, json};

use crate::HabitatRun;

pub(super) fn receipt_of(finished: &HabitatRun) -> Receipt {
    finished.receipt().expect("the run is over")
}

/// A finished run, in the form that every model shares.
pub(super) fn describe(run: &HabitatRun, receipt: Receipt) -> Run {
    let (view, report) = (run.view(), run.report());
    let mut summary = vec![counted(view.ticks_completed().into(), "tick")];
    let yields = run.faults().iter().filter(|entry| run.habitat().is_free(entry)).count();
    for (count, noun) in [(run.faults().len() - yields, "fault"), (yields, "yield")] {
        summary.extend((count > 0).then(|| counted(count as u64, noun)));
    }
    let driven = run.habitat().engine().driven();
    let driven: Vec<_> = driven.iter().map(|&cell| run.habitat().names().of(cell)).collect();
    let is_driven = !driven.is_empty();
    summary
        .extend(is_driven.then(|| counted(driven.len() as u64, "cell") + " driven from outside"));
    summary.push(format!("work {}", grouped(view.work())));
    let costs = view.costs().named().map(|(name, amount)| (name.to_owned(), json!(amount)));
    let (mission, outcome) = (&run.habitat().contract().mission, report.outcome());
    let common = [
        ("contract", json!(mission.name())),
        ("status", json!(view.status())),
        ("ticks_completed", json!(view.ticks_completed())),
        ("work", json!(view.work())),
        ("costs", Map::from_iter(costs).into()),
    ];
    Run { highlights: run.highlights(), ..Run::new(report, receipt, summary.join(", ")) }
        .with_idle_faults(run.idle_faults())
        .with_facts(common)
        .with_facts(is_driven.then(|| ("driven", json!(driven))))
        .with_facts(mission_facts(run, outcome))
}

fn mission_facts(run: &HabitatRun, outcome: Outcome) -> Vec<(&'static str, Value)> {
    let (record, built) = (run.record(), run.record().construction());
    match &run.habitat().contract().mission {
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
