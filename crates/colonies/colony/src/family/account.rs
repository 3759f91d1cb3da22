//! Running a colony to its end, and giving an account of it.

use std::collections::BTreeSet;

use crewlab_family::Run;
use crewlab_model::{Chain, Model, Moment, Rejected};
use crewlab_receipt::Receipt;
use crewlab_source::counted;
use serde_json::json;

use super::KIND;
use super::outside::Connection;
use crate::{Fault, Simulation, Summary, is_detail};

/// A longer negotiation would push the verdicts off the screen.
const HIGHLIGHTS_MAX: usize = 40;

/// It stops early if `decider` fails.
pub(super) fn run(
    simulation: &mut Simulation,
    faults: &[Fault],
    mut decider: Option<&mut Connection>,
) -> Result<Run, Rejected> {
    let mut chain = Chain::new(simulation.colony().horizon());
    let (mut highlights, mut trips) = (Vec::new(), Vec::new());
    let mut struck = BTreeSet::new();
    loop {
        simulation.record(&mut chain);
        struck.extend(simulation.faults_struck().cloned());
        trips.extend(simulation.trips_ended());
        let room = HIGHLIGHTS_MAX + 1 - highlights.len();
        highlights.extend(simulation.moments().filter(|moment| !is_detail(moment)).take(room));
        if simulation.is_over() || decider.as_ref().is_some_and(|it| it.check().is_err()) {
            break;
        }
        simulation.step(decider.as_deref_mut().map(|decider| decider as _));
    }
    if let Some(last) = highlights.get_mut(HIGHLIGHTS_MAX) {
        *last = Moment::new(last.at, "colony", "more", "goes on; `crewlab inspect` shows the rest");
    }
    let (report, summary, colony) =
        (simulation.report(), simulation.summary(), simulation.colony());
    let facts = [
        ("ticks", json!(simulation.tick())),
        ("delivered", json!(summary.delivered)),
        ("calls", json!(summary.calls)),
        ("replies_discarded", json!(summary.discarded)),
        ("replies_recorded", json!(colony.replies_recorded())),
        ("trips", json!(trips)),
    ];
    let receipt = Receipt::new(KIND.name, colony.to_bytes(), faults, &report, chain.finish())?;
    let summary = format!("{}, {}", counted(simulation.tick(), "tick"), gist(summary));
    let idle = (0..faults.len()).filter(|&place| !struck.contains(&faults[place]));
    let run = Run { highlights, ..Run::new(report, receipt, summary) };
    Ok(run.with_facts(facts).with_idle_faults(idle))
}

/// "20 delivered in 2 trips, 1 failed, 6 calls".
pub(super) fn gist(summary: &Summary) -> String {
    let if_any = |number: u64, what: &str| {
        if number == 0 { String::new() } else { format!(", {number} {what}") }
    };
    format!(
        "{} delivered in {}{}{}, {}{}",
        summary.delivered,
        counted(summary.completed, "trip"),
        if_any(summary.failed, "failed"),
        if_any(summary.interrupted, "interrupted"),
        counted(summary.calls, "call"),
        if_any(
            summary.discarded,
            if summary.discarded == 1 { "reply discarded" } else { "replies discarded" }
        ),
    )
}
