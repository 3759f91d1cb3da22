//! Promises as monitors: a few numbers each, brought up to date at the end of every tick.

mod compile;
mod endless;
mod read;
mod tell;

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::Range;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{CellId, Names, Point, Slot, SparkId, Tick};
use crewlab_rules::Action;
use crewlab_trace::{Activation, Failure, Signal, SignalOutcome};
use smallvec::{SmallVec, smallvec};

use self::read::Reader;
use crate::check_state::CheckState;
use crate::table::ByCell;
use crate::{Act, Comparison, Sparks, Station};

/// Every promise of a contract, ready to be watched.
#[derive(Debug)]
pub(crate) struct Promises {
    plans: Vec<Plan>,
    /// The acts that any promise speaks of, each with its place among a tick's deeds.
    acts: ByCell<(Act, usize)>,
    act_count: usize,
    /// The registers that count a station's sparks.
    tallies: BTreeMap<Station, Vec<(Sparks, usize)>>,
    initial: Vec<u32>,
    /// How many facts a tick may have to read.
    pub(crate) size: u64,
}

#[derive(Debug)]
struct Plan {
    trigger: Option<Test>,
    /// Whether the trigger is `whenever`.
    recurs: bool,
    goal: Goal,
    registers: Range<usize>,
}

#[derive(Debug)]
enum Goal {
    /// The test must have this value at every tick.
    Steady(Test, bool),
    Eventually {
        test: Test,
        by: Option<Tick>,
        within: Option<u32>,
    },
    Before {
        first: Test,
        then: Test,
    },
    Sometimes(Test),
}

/// A [`Fact`](crate::Fact) that knows where its state is. Each `usize` is a register.
#[derive(Debug)]
enum Test {
    Holds(CellId, Sparks),
    HoldsMaterial(CellId),
    Alive(CellId),
    At(CellId, Point),
    Contains(Station, Sparks, usize),
    Does(Watched, Option<u8>, Option<SparkId>),
    /// The register is the previous value plus one, or 0.
    Repeats(Watched, usize),
    /// The register counts the values so far, or is [`ASTRAY`].
    Follows(Watched, Vec<u8>, usize),
    Compare(Box<(Value, Comparison, Value)>),
    Once(Box<Test>, usize),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

const ASTRAY: u32 = u32::MAX;

#[derive(Debug)]
enum Value {
    Constant(u32),
    Tick,
    Memory(CellId, Slot),
    Sparks(Station, usize),
    Charge(crewlab_experiment::BeaconId),
    /// It stops at `cap`, past which no comparison changes, so that more states are equal.
    Count {
        test: Test,
        register: usize,
        cap: u32,
    },
}

#[derive(Clone, Copy, Debug)]
struct Watched {
    act: Act,
    deed: usize,
}

/// An act that happened in this tick.
#[derive(Clone, Copy, Debug)]
struct Deed {
    value: u8,
    spark: Option<SparkId>,
}

#[derive(Clone, Debug)]
pub(crate) struct PromiseMonitor {
    progress: SmallVec<[Progress; 3]>,
    registers: SmallVec<[u32; 6]>,
    /// Empty of deeds between ticks.
    deeds: SmallVec<[Option<Deed>; 3]>,
}

#[derive(Clone, Copy, Debug)]
struct Progress {
    check_state: CheckState,
    is_triggered: bool,
    /// For `eventually … within`, the age of the oldest unmet trigger. For `before`, whether the
    /// first fact has held.
    count: u32,
}

/// What a report says of a promise.
#[derive(Clone, Debug, Default)]
pub(crate) struct PromiseRecord {
    /// The trigger that the promise now answers to.
    triggered: Option<Tick>,
    /// When it was first met, or was broken.
    settled: Option<Tick>,
    /// What was so when it was broken, or when the run last left it unmet.
    found: Option<String>,
}

impl PromiseMonitor {
    pub(crate) fn new(promises: &Promises) -> Self {
        let progress =
            Progress { check_state: CheckState::Untested, is_triggered: false, count: 0 };
        Self {
            progress: smallvec![progress; promises.plans.len()],
            registers: promises.initial.as_slice().into(),
            deeds: smallvec![None; promises.act_count],
        }
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.progress.is_empty()
    }

    pub(crate) fn signal(
        &mut self,
        promises: &Promises,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
    ) {
        let (cell, port) = (signal.to_cell, signal.to_port);
        let (cell, act) = match (outcome, signal.from) {
            (SignalOutcome::Delivered, _) => (cell, Act::Receives { cell, port }),
            (SignalOutcome::Consumed, _) => (cell, Act::Consumes { cell, port }),
            (_, crewlab_experiment::Endpoint::Cell { id, port }) if signal.sent_tick == tick => {
                (id, Act::Sends { cell: id, port })
            }
            _ => return,
        };
        self.did(
            promises,
            cell,
            act,
            Deed { value: signal.bit.into(), spark: signal.receipt_spark },
        );
    }

    fn did(&mut self, promises: &Promises, cell: CellId, act: Act, deed: Deed) {
        if let Some(&(_, at)) = promises.acts.get(cell).iter().find(|(known, _)| *known == act) {
            self.deeds[at] = Some(deed);
        }
    }

    pub(crate) fn activation(
        &mut self,
        promises: &Promises,
        activation: &Activation,
        effect: Effect,
        view: View<'_>,
    ) {
        let cell = activation.cell;
        for &(act, at) in promises.acts.get(cell) {
            if let Act::Stores { slot, .. } = act {
                self.deeds[at] = stored(activation, slot, view);
            }
        }
        let (spark, act, from, to) = match effect {
            Effect::PickedUp { spark, source } => {
                (spark, Act::PicksUp { cell }, Some(Station::Source(source)), None)
            }
            Effect::Stored { spark, depot } => {
                (spark, Act::Deposits { cell }, None, Some(Station::Depot(depot)))
            }
            Effect::Delivered { spark, beacon } => {
                (spark, Act::Delivers { cell }, None, Some(Station::Beacon(beacon)))
            }
            Effect::Routed { spark, depot, beacon } => (
                spark,
                Act::Delivers { cell },
                Some(Station::Depot(depot)),
                Some(Station::Beacon(beacon)),
            ),
            _ => return,
        };
        self.did(promises, cell, act, Deed { value: spark.bit.into(), spark: Some(spark.id) });
        let tallies = |station: Option<Station>| {
            let all =
                station.and_then(|station| promises.tallies.get(&station)).into_iter().flatten();
            all.filter(|(sparks, _)| sparks.include(spark)).map(|&(_, register)| register)
        };
        tallies(from).for_each(|register| self.registers[register] -= 1);
        tallies(to).for_each(|register| self.registers[register] += 1);
    }

    /// `records` is empty when nobody will ask why.
    pub(crate) fn tick_ended(
        &mut self,
        promises: &Promises,
        view: View<'_>,
        names: &Names,
        records: &mut [PromiseRecord],
    ) {
        for (at, (plan, progress)) in promises.plans.iter().zip(&mut self.progress).enumerate() {
            if progress.is_settled() {
                continue;
            }
            let mut reader = Reader { view, deeds: &self.deeds, registers: &mut self.registers };
            plan.tests().for_each(|test| reader.count(test));
            let before = *progress;
            progress.step(plan, &reader);
            if let Some(record) = records.get_mut(at) {
                record.update(plan, before, *progress, &reader, names);
            }
            plan.tests().for_each(|test| reader.remember(test));
        }
        self.deeds.fill(None);
    }

    pub(crate) fn check_states(&self) -> impl Iterator<Item = CheckState> {
        self.progress.iter().map(|progress| progress.check_state)
    }

    pub(crate) fn owes(&self) -> bool {
        self.check_states().any(|check_state| check_state == CheckState::Owing)
    }

    pub(crate) fn write_key(&self, promises: &Promises, key: &mut impl Hasher) {
        for (plan, progress) in promises.plans.iter().zip(&self.progress) {
            key.write_u8(progress.check_state as u8);
            if !progress.is_settled() {
                key.write_u32(progress.count << 1 | u32::from(progress.is_triggered));
                self.registers[plan.registers.clone()]
                    .iter()
                    .for_each(|&value| key.write_u32(value));
            }
        }
    }
}

/// What `activation` left in `slot`, if it wrote there.
fn stored(activation: &Activation, slot: Slot, view: View<'_>) -> Option<Deed> {
    let cell =
        view.cell(activation.cell).filter(|_| !activation.error.is_some_and(Failure::is_stop))?;
    let rule = &cell.program().rules()[usize::from(activation.rule?)];
    let by_action = match rule.action {
        Action::WriteMemory { slot: written, .. } | Action::TakeMessage { slot: written, .. } => {
            activation.success && written == slot
        }
        _ => false,
    };
    let remember = rule.remember.filter(|_| activation.success || !rule.on_success);
    (by_action || remember.is_some_and(|write| write.slot == slot))
        .then(|| Deed { value: cell.memory()[slot.index()], spark: cell.evidence()[slot.index()] })
}

impl Plan {
    fn tests(&self) -> impl Iterator<Item = &Test> {
        let (test, other) = match &self.goal {
            Goal::Steady(test, _) | Goal::Eventually { test, .. } | Goal::Sometimes(test) => {
                (test, None)
            }
            Goal::Before { first, then } => (first, Some(then)),
        };
        self.trigger.iter().chain([test]).chain(other)
    }
}

impl Progress {
    fn is_settled(self) -> bool {
        matches!(self.check_state, CheckState::Won | CheckState::Lost)
    }

    /// Whether an `eventually` has been triggered, and is neither met nor broken.
    fn is_waiting(self) -> bool {
        matches!(self.check_state, CheckState::Owing | CheckState::Lacking)
    }

    fn step(&mut self, plan: &Plan, reader: &Reader<'_>) {
        let starts = (plan.recurs || !self.is_triggered)
            && plan.trigger.as_ref().is_none_or(|trigger| reader.holds(trigger));
        self.is_triggered |= starts;
        let applies = if plan.recurs { starts } else { self.is_triggered };
        let met = if plan.recurs { CheckState::Holding } else { CheckState::Won };
        match &plan.goal {
            Goal::Steady(test, wanted) if applies => {
                self.check_state = CheckState::duty(true, reader.holds(test) != *wanted);
            }
            Goal::Sometimes(test) if applies && reader.holds(test) => {
                self.check_state = CheckState::Won
            }
            Goal::Eventually { test, by, within } if starts || self.is_waiting() => {
                let has_deadline = by.is_some();
                let (tick, by) = (reader.view.tick(), by.unwrap_or(Tick::MAX));
                (self.check_state, self.count) = match within {
                    _ if tick <= by && reader.holds(test) => (met, 0),
                    _ if tick >= by || *within == Some(self.count) => (CheckState::Lost, 0),
                    Some(_) => (CheckState::Owing, self.count + 1),
                    None if has_deadline => (CheckState::Owing, 0),
                    None => (CheckState::Lacking, 0),
                };
            }
            Goal::Before { first, then } if self.is_triggered => {
                let is_cleared = !starts && self.count == 1;
                if reader.holds(then) {
                    self.check_state = if is_cleared { met } else { CheckState::Lost };
                }
                self.count = (is_cleared || reader.holds(first)).into();
            }
            _ => {}
        }
    }
}
