//! A contract bound to a world.

use std::hash::Hasher;

use crewlab_engine::{Access, CellView, View};
use crewlab_experiment::{Names, ValidExperiment};
use crewlab_model::{Moment, Outcome, Verdict};
use crewlab_rules::Action;
use crewlab_source::Diagnostic;

use crate::check_state::CheckState;
use crate::missions::{AnyMonitor, Plan, Records};
use crate::promises::{PromiseMonitor, PromiseRecord, Promises};
use crate::service::{self, ServiceRecord};
use crate::{AnswerRecord, ArkRecord, BloomRecord, ConstructionRecord, Contract, LaneRecord};

/// A [`Contract`] made ready to grade runs of one world, whatever programs its cells are given.
///
/// It never changes, so threads can share it. Methods that take a [`Monitor`] or a [`Record`] expect
/// one that this grader made, and that has [watched](Self::watch) the run from tick 0 to `view`.
#[derive(Debug)]
pub struct Grader {
    pub(crate) mission: Plan,
    pub(crate) promises: Promises,
    pub(crate) names: Names,
    ids: Vec<String>,
    effort: u64,
}

/// All that a grader must remember of a run to decide its verdicts. It does not grow with the
/// ticks, and for a small world a clone allocates nothing.
#[derive(Clone, Debug)]
pub struct Monitor {
    pub(crate) mission: AnyMonitor,
    pub(crate) promises: PromiseMonitor,
}

/// What explanations need besides: ticks, signal ids and counts. No outcome depends on it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(crate) service: ServiceRecord,
    pub(crate) mission: Records,
    pub(crate) promises: Vec<PromiseRecord>,
}

impl Record {
    /// Each lane of a ports contract, in the contract's order.
    pub fn lanes(&self) -> &[LaneRecord] {
        &self.mission.lanes
    }

    /// The milestones of a First Answer. Under another contract there are none.
    pub fn answer(&self) -> &AnswerRecord {
        &self.mission.answer
    }

    /// What the builder and child of a construction contract did. Under another, nothing.
    pub fn construction(&self) -> &ConstructionRecord {
        &self.mission.construction
    }

    /// The sum and the decision of an ark contract. Under another, nothing.
    pub fn ark(&self) -> &ArkRecord {
        &self.mission.ark
    }

    /// The two children of a bloom contract. Under another, nothing.
    pub fn bloom(&self) -> &BloomRecord {
        &self.mission.bloom
    }
}

impl Grader {
    /// Binds `contract` to `world`. Explanations will use `names`.
    ///
    /// # Errors
    /// `contract_mismatch` if the world lacks what the mission is about, `invalid_contract` or
    /// `invalid_promise`.
    pub fn new(
        contract: &Contract,
        world: &ValidExperiment,
        names: Names,
    ) -> Result<Self, Diagnostic> {
        let mission = Plan::new(&contract.mission, world, &names)?;
        let mut ids: Vec<String> =
            mission.ids().iter().chain([&service::ID]).map(|&id| id.to_owned()).collect();
        let promises = Promises::new(&contract.promises, &ids, world, &names)?;
        ids.extend(contract.promises.iter().map(|promise| promise.id.clone()));
        let effort = promises.size + contract.mission.lanes().len() as u64;
        Ok(Self { mission, promises, names, ids, effort })
    }

    /// The ids of the verdicts: the mission's, then `service`, then each promise's.
    pub fn verdict_ids(&self) -> &[String] {
        &self.ids
    }

    /// Whether the verdict at this position is a `sometimes` promise, which no run can fail.
    pub fn is_sometimes(&self, verdict: usize) -> bool {
        verdict
            .checked_sub(self.own_verdicts() + 1)
            .is_some_and(|at| self.promises.is_sometimes(at))
    }

    /// The names that explanations use.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// How many lanes and facts it may have to visit in each tick.
    pub fn effort(&self) -> u64 {
        self.effort
    }

    /// A monitor for a run that has not started.
    pub fn monitor(&self) -> Monitor {
        Monitor { mission: self.mission.monitor(), promises: PromiseMonitor::new(&self.promises) }
    }

    /// A record for a run that has not started.
    pub fn record(&self) -> Record {
        let promises = vec![PromiseRecord::default(); self.ids.len() - self.own_verdicts() - 1];
        Record { mission: self.mission.records(), promises, ..Record::default() }
    }

    /// One for each verdict. Before the run is over, only what is settled passes or fails.
    pub fn outcomes(&self, monitor: &Monitor, view: View<'_>) -> Vec<Outcome> {
        self.check_states(monitor, view)
            .map(|check_state| check_state.outcome(view.is_over()))
            .collect()
    }

    /// Whether some promise awaits a deadline that has not come.
    pub fn owes(&self, monitor: &Monitor) -> bool {
        monitor.promises.owes()
    }

    /// Whether some verdict is known to fail whatever happens next.
    #[inline]
    pub fn is_lost(&self, monitor: &Monitor, view: View<'_>) -> bool {
        monitor.mission.is_lost()
            || service::is_lost(view)
            || monitor.promises.check_states().any(|it| it == CheckState::Lost)
    }

    /// Between ticks: writes all that `monitor` adds to [`View::write_key`]. Two runs whose keys
    /// are both equal have the same outcomes under any further faults.
    pub fn write_key(&self, monitor: &Monitor, view: View<'_>, key: &mut impl Hasher) {
        monitor.mission.write_key(&self.mission, view, key);
        monitor.promises.write_key(&self.promises, key);
    }

    /// Whether the verdict at this position means anything in a run with no last tick. Every beacon
    /// runs out in the end, so `service` does not, nor do the missions that are about beacons or set ticks.
    pub fn is_endless(&self, verdict: usize) -> bool {
        match verdict.checked_sub(self.own_verdicts()) {
            None => matches!(self.mission, Plan::Ports(_) | Plan::Construction(_)),
            Some(after) => after > 0,
        }
    }

    /// As [`write_key`](Self::write_key), beside [`View::write_crew_key`], for the verdicts that
    /// [are endless](Self::is_endless). Keys from different ticks can be compared.
    pub fn write_endless_key(&self, monitor: &Monitor, view: View<'_>, key: &mut impl Hasher) {
        monitor.mission.write_key(&self.mission, view, key);
        monitor.promises.write_endless_key(&self.promises, view, key);
    }

    /// How a turn bears on what a monitor makes of other turns in its tick, for
    /// [`Engine::rivals`](crewlab_engine::Engine::rivals). Promises are read only when a tick ends.
    pub fn minds_order(&self, cell: CellView<'_>, action: Action) -> Option<Access> {
        match (&self.mission, action) {
            (Plan::Service(()), _) => None,
            // Whether a stranger took a parcel unasked depends on when the courier took the request.
            (Plan::Ports(_), Action::TakeMessage { .. }) => Some(Access::Read),
            (Plan::Ports(ports), Action::Pickup) => {
                ports.is_anothers(cell.spark_underfoot()?, cell.id()).then_some(Access::Write)
            }
            (Plan::Ports(_), _) => None,
            // The others follow the order of deliveries and of births.
            (_, Action::Pickup | Action::Drop | Action::Route { .. } | Action::Activate { .. }) => {
                Some(Access::Write)
            }
            // What a message counts for depends on whether its spark has moved on by then.
            (_, Action::Send { .. } | Action::TakeMessage { .. }) => Some(Access::Read),
            _ => None,
        }
    }

    /// The [`outcomes`](Self::outcomes), each with its explanation.
    pub fn verdicts(&self, monitor: &Monitor, record: &Record, view: View<'_>) -> Vec<Verdict> {
        let names = &self.names;
        let mut reasons = monitor.mission.reasons(&self.mission, &record.mission, view, names);
        reasons.truncate(self.own_verdicts());
        reasons.push(record.service.reason(view, names));
        reasons.extend(self.promises.reasons(&monitor.promises, &record.promises, view, names));
        let graded = self.ids.iter().zip(self.outcomes(monitor, view)).zip(reasons);
        graded
            .map(|((id, outcome), reason)| reason.into_verdict(id, outcome, view.is_over()))
            .collect()
    }

    /// The few moments that tell the mission's story, in order of time.
    pub fn highlights(&self, record: &Record, view: View<'_>) -> Vec<Moment> {
        let mut moments = self.mission.highlights(&record.mission, view, &self.names);
        moments.sort_by_key(|moment| moment.at);
        moments
    }

    fn own_verdicts(&self) -> usize {
        self.mission.ids().len()
    }

    /// How each verdict stands.
    pub fn check_states(
        &self,
        monitor: &Monitor,
        view: View<'_>,
    ) -> impl Iterator<Item = CheckState> {
        let own = monitor.mission.check_states().into_iter().take(self.own_verdicts());
        own.chain([service::check_state(view)]).chain(monitor.promises.check_states())
    }
}
