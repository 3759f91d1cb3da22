//! What admission will cost, worked out while the protocol can still change.

use std::collections::BTreeSet;

use crate::capacity::SAVE_EXECUTIONS;
use crate::entry::{Entry, Finding};
use crate::plan::Plan;
use crate::probe::Originals;
use crate::protocol::Trajectory;

/// The most executions that admission can charge to its own allowance, whatever is submitted.
pub(crate) fn executions_max(plan: &Plan, ledger: &[Entry]) -> u64 {
    let protocol = &plan.protocol;
    let drafts = ledger.iter().filter(|entry| entry.intent.plan != plan.digest);
    let drafts = drafts.filter_map(|entry| match &entry.finding {
        Finding::Trial(graded) => Some(&graded.receipt),
        _ => None,
    });
    // Each distinct receipt is replayed once, and a reference's is that of its qualification.
    let receipts = drafts.collect::<BTreeSet<_>>().len()
        + protocol.cases().count() * (1 + plan.witnesses.len())
        + protocol.qualifying_controls().count()
        + protocol.arms.len()
            * (protocol.slots as usize * protocol.training.len() + protocol.transfer.len())
        + protocol.variants().map(|it| protocol.cases_of(it).len()).sum::<usize>();

    // A route takes its cold run, and one for each export: at each restore, and at the end.
    let route = |restores: usize| restores + 2;
    let declared = |trajectory: &Trajectory| route(trajectory.restores.len());
    let calibration = protocol.calibration.iter().map(|calibration| {
        let named = protocol.trajectories.iter().filter(|it| it.name == calibration.trajectory);
        named.map(declared).sum::<usize>() + route(1)
    });
    let routes: usize = protocol.trajectories.iter().map(declared).chain(calibration).sum();

    let probes = match protocol.probes.len() as u64 {
        0 => 0,
        probes => Originals::EXECUTIONS + Originals::ACCEPTANCE_EXECUTIONS + probes,
    };
    (receipts + routes) as u64 + probes + SAVE_EXECUTIONS * protocol.workloads().len() as u64
}
