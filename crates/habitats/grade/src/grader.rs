//! A contract bound to a world.

use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{Names, Spark, ValidExperiment};
use crewlab_model::{Moment, Outcome, Verdict};
use crewlab_source::Diagnostic;

use crate::answer::{self, Answer, AnswerMonitor};
use crate::construction::{self, ConstructionMonitor};
use crate::ports::{Ports, PortsMonitor};
use crate::promises::{PromiseMonitor, PromiseRecord, Promises};
use crate::service::{self, ServiceRecord};
use crate::standing::Standing;
use crate::{
    AnswerRecord, ConstructionRecord, ConstructionRoles, Contract, LaneRecord, Mission, Watch,
};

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

#[derive(Debug)]
pub(crate) enum Plan {
    Service,
    Ports(Ports),
    Answer(Answer),
    Construction(ConstructionRoles),
}

/// All that a grader must remember of a run to decide its verdicts. It does not grow with the
/// ticks, and for a small world a clone allocates nothing.
#[derive(Clone, Debug)]
pub struct Monitor {
    pub(crate) mission: MissionMonitor,
    pub(crate) promises: PromiseMonitor,
}

#[derive(Clone, Debug)]
pub(crate) enum MissionMonitor {
    Service,
    Ports(PortsMonitor),
    Answer(AnswerMonitor),
    Construction(ConstructionMonitor),
}

/// What explanations need besides: ticks, signal ids and counts. No outcome depends on it.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(crate) service: ServiceRecord,
    pub(crate) lanes: Vec<LaneRecord>,
    pub(crate) answer: AnswerRecord,
    pub(crate) construction: ConstructionRecord,
    pub(crate) promises: Vec<PromiseRecord>,
}

impl Record {
    /// Each lane of a ports contract, in the contract's order.
    pub fn lanes(&self) -> &[LaneRecord] {
        &self.lanes
    }

    /// The milestones of a First Answer. Under another contract there are none.
    pub fn answer(&self) -> &AnswerRecord {
        &self.answer
    }

    /// What the builder and child of a construction contract did. Under another, nothing.
    pub fn construction(&self) -> &ConstructionRecord {
        &self.construction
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
        let mission = match &contract.mission {
            Mission::Service => Plan::Service,
            Mission::Ports(lanes) => Plan::Ports(Ports::new(lanes, false, world, &names)?),
            Mission::StrictPorts(lanes) => Plan::Ports(Ports::new(lanes, true, world, &names)?),
            Mission::FirstAnswer(roles) => Plan::Answer(Answer::new(roles, world)?),
            Mission::Construction(roles) => Plan::Construction(roles.clone()),
        };
        let own: &[&str] = match &mission {
            Plan::Service => &[],
            Plan::Ports(ports) => ports.ids(),
            Plan::Answer(_) => &answer::IDS,
            Plan::Construction(_) => &construction::IDS,
        };
        let mut ids: Vec<String> =
            own.iter().chain([&service::ID]).map(|&id| id.to_owned()).collect();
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
        let mission = match &self.mission {
            Plan::Service => MissionMonitor::Service,
            Plan::Ports(ports) => MissionMonitor::Ports(PortsMonitor::new(ports)),
            Plan::Answer(_) => MissionMonitor::Answer(AnswerMonitor::default()),
            Plan::Construction(_) => MissionMonitor::Construction(ConstructionMonitor::default()),
        };
        Monitor { mission, promises: PromiseMonitor::new(&self.promises) }
    }

    /// A record for a run that has not started.
    pub fn record(&self) -> Record {
        let promises = vec![PromiseRecord::default(); self.ids.len() - self.own_verdicts() - 1];
        let lanes =
            if let Plan::Ports(ports) = &self.mission { ports.records() } else { Vec::new() };
        Record { lanes, promises, ..Record::default() }
    }

    /// The observer to attach to the engine. It costs nothing to make, so make one for each call.
    /// Leave out the `record` if only outcomes are wanted.
    #[inline]
    pub fn watch<'a>(
        &'a self,
        monitor: &'a mut Monitor,
        record: Option<&'a mut Record>,
    ) -> Watch<'a> {
        Watch::new(self, monitor, record)
    }

    /// One for each verdict. Before the run is over, only what is settled passes or fails.
    pub fn outcomes(&self, monitor: &Monitor, view: View<'_>) -> Vec<Outcome> {
        self.standings(monitor, view).map(|standing| standing.outcome(view.is_over())).collect()
    }

    /// Whether some promise awaits a deadline that has not come.
    pub fn owes(&self, monitor: &Monitor) -> bool {
        monitor.promises.owes()
    }

    /// Whether some verdict is known to fail whatever happens next.
    #[inline]
    pub fn is_lost(&self, monitor: &Monitor, view: View<'_>) -> bool {
        let mission = match &monitor.mission {
            MissionMonitor::Service => false,
            MissionMonitor::Ports(lanes) => lanes.is_lost(),
            MissionMonitor::Answer(answer) => answer.standings().contains(&Standing::Lost),
            MissionMonitor::Construction(built) => built.standings().contains(&Standing::Lost),
        };
        mission
            || service::is_lost(view)
            || monitor.promises.standings().any(|it| it == Standing::Lost)
    }

    /// Between ticks: writes all that `monitor` adds to [`View::write_key`]. Two runs whose keys
    /// are both equal have the same outcomes under any further faults.
    pub fn write_key(&self, monitor: &Monitor, view: View<'_>, key: &mut impl Hasher) {
        match (&self.mission, &monitor.mission) {
            (Plan::Ports(ports), MissionMonitor::Ports(lanes)) => lanes.write_key(ports, view, key),
            (Plan::Answer(plan), MissionMonitor::Answer(answer)) => {
                answer.write_key(plan, view, key)
            }
            (_, MissionMonitor::Construction(built)) => built.write_key(key),
            _ => {}
        }
        monitor.promises.write_key(&self.promises, key);
    }

    /// The [`outcomes`](Self::outcomes), each with its explanation.
    pub fn verdicts(&self, monitor: &Monitor, record: &Record, view: View<'_>) -> Vec<Verdict> {
        let names = &self.names;
        let mut reasons: Vec<_> = match (&self.mission, &monitor.mission) {
            (Plan::Ports(ports), _) => {
                ports.reasons(&record.lanes, view.experiment(), names).into()
            }
            (Plan::Answer(plan), MissionMonitor::Answer(answer)) => {
                plan.reasons(answer, &record.answer, view, names).into()
            }
            (Plan::Construction(roles), MissionMonitor::Construction(built)) => {
                built.reasons(roles, &record.construction, view, names).into()
            }
            _ => Vec::new(),
        };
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
        let mut moments = match &self.mission {
            Plan::Service => Vec::new(),
            Plan::Ports(ports) => ports.highlights(&record.lanes, view.experiment(), &self.names),
            Plan::Answer(answer) => answer.highlights(&record.answer, &self.names),
            Plan::Construction(roles) => {
                construction::highlights(roles, &record.construction, &self.names)
            }
        };
        moments.sort_by_key(|moment| moment.at);
        moments
    }

    fn own_verdicts(&self) -> usize {
        match &self.mission {
            Plan::Service => 0,
            Plan::Ports(ports) => ports.ids().len(),
            Plan::Answer(_) => answer::IDS.len(),
            Plan::Construction(_) => construction::IDS.len(),
        }
    }

    fn standings(&self, monitor: &Monitor, view: View<'_>) -> impl Iterator<Item = Standing> {
        let own: &[Standing] = match &monitor.mission {
            MissionMonitor::Service => &[],
            MissionMonitor::Ports(lanes) => &lanes.standings(),
            MissionMonitor::Answer(answer) => &answer.standings(),
            MissionMonitor::Construction(built) => &built.standings(),
        };
        let own = smallvec::SmallVec::<[Standing; 8]>::from(&own[..self.own_verdicts()]);
        own.into_iter().chain([service::standing(view)]).chain(monitor.promises.standings())
    }
}

pub(crate) fn mismatch(message: String) -> Diagnostic {
    Diagnostic::error("contract_mismatch", message).with_hint(
        "choose the contract that this world was made for, or declare its roles in a contract file",
    )
}

pub(crate) fn spark_of(effect: Effect) -> Option<Spark> {
    match effect {
        Effect::PickedUp { spark, .. }
        | Effect::Stored { spark, .. }
        | Effect::Delivered { spark, .. }
        | Effect::Routed { spark, .. } => Some(spark),
        _ => None,
    }
}
