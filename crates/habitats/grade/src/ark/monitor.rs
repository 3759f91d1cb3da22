//! The state that decides the ark's verdicts.
//!
//! It keeps no ticks. A signal can name an operand spark only after that spark entered a depot, and
//! it enters one only once, so "handed over before" is "already". What links a signal to the moment
//! of its sending is a tag.

use std::hash::{Hash, Hasher};

use crewlab_engine::{Effect, View};
use crewlab_experiment::{Names, Tick};
use crewlab_model::Moment;
use crewlab_rules::{Action, BitSource};
use crewlab_trace::{Activation, Signal, SignalOutcome};

use super::record::{ArkRecord, Decision, SumBit};
use super::{ARITHMETIC, Ark, DECISION, DIGITS, IDS, RETENTION, SELECTION};
use crate::check_state::CheckState;
use crate::mission::{Losses, MissionMonitor, Sieve, Standings};
use crate::tags::Tags;
use crate::words::Reason;

// A B signal is tagged with the index of the operand that clocked it. These are the other tags.
/// The output that the tap names.
const TAPPED: u32 = DIGITS as u32;
/// A choice that was sent once that output had arrived.
const INFORMED: u32 = TAPPED + 1;

#[derive(Clone, Debug, Default)]
pub(crate) struct ArkMonitor {
    known: Known,
    tags: Tags,
    now: Now,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
struct Known {
    lost: Losses,
    /// A bit for each operand spark that the clock courier handed over.
    handed: u8,
    /// How many bits the adder has sent, up to one too many.
    outputs: u8,
    /// The bit of the tapped output as it was sent, and whether it has arrived.
    tapped: Option<(bool, bool)>,
    selected: Option<bool>,
    is_retained: bool,
    payload_handed: bool,
    /// The payload was first in its depot as the tick of the decision began.
    payload_waits: bool,
    is_decided: bool,
}

/// What has happened within this tick.
#[derive(Clone, Copy, Debug, Default)]
struct Now {
    /// The index of the operand whose report reached the shifter, and the adder.
    clock: Option<u8>,
    a: Option<u8>,
    /// The bit that reached the adder from the shifter, and when that was sent.
    b: Option<(bool, Tick)>,
    /// The bit by which the keeper routed the payload, in the tick of the decision.
    routed: Option<bool>,
    /// Some other cell served from that depot, or to those beacons, in that tick.
    is_crowded: bool,
}

impl Ark {
    fn operand(&self, signal: &Signal) -> Option<u8> {
        let is_reported = |spark: &crewlab_experiment::Spark| {
            (Some(spark.id), spark.bit) == (signal.receipt_spark, signal.bit)
        };
        self.operands.iter().position(is_reported).map(|index| index as u8)
    }

    /// The tags that `signal` could have.
    fn tags(&self, signal: &Signal) -> std::ops::Range<u32> {
        match () {
            () if self.b_hop.carries(signal) => 0..TAPPED,
            () if self.sum.carries(signal) => TAPPED..INFORMED,
            () if self.choice.carries(signal) => INFORMED..INFORMED + 1,
            () => 0..0,
        }
    }
}

impl ArkMonitor {
    fn lose(
        &mut self,
        verdict: usize,
        record: Option<&mut ArkRecord>,
        (tick, who): (Tick, &str),
        why: impl FnOnce() -> String,
    ) {
        let blame = record.map(|record| &mut record.blame);
        self.known.lost.add(verdict, blame, || Reason::new(why()).at(tick).by(who.to_owned()));
    }

    fn arrive(&mut self, ark: &Ark, signal: &Signal, tick: Tick, record: Option<&mut ArkRecord>) {
        if ark.clock.carries(signal) {
            self.now.clock = ark.operand(signal);
        } else if ark.a_hop.carries(signal) {
            self.now.a = ark.operand(signal);
        } else if ark.b_hop.carries(signal) {
            self.now.b = Some((signal.bit, signal.sent_tick));
        } else if ark.sum.carries(signal) && self.tags.contains(signal.sent_tick, TAPPED) {
            self.known.tapped = self.known.tapped.map(|(bit, _)| (bit, true));
        }
        if signal.to_cell == ark.roles.keeper && ark.roles.hold().contains(&tick) {
            let keeper = &ark.called.keeper;
            self.lose(RETENTION, record, (tick, keeper), || {
                format!("{keeper} got a message at tick {tick}, when it had to rely on its memory")
            });
        }
    }

    fn output(
        &mut self,
        ark: &Ark,
        signal: &Signal,
        tick: Tick,
        mut record: Option<&mut ArkRecord>,
    ) {
        let (index, bit) = (self.known.outputs, signal.bit);
        self.known.outputs = (index + 1).min(DIGITS + 1);
        if let Some(record) = &mut record {
            record.output(tick, signal);
        }
        let adder = &ark.called.adder;
        if let Some(problem) = self.problem_of_output(ark, index, bit) {
            self.lose(ARITHMETIC, record.as_deref_mut(), (tick, adder), || {
                format!(
                    "{adder} sent {} as bit {index} of {} + {} at tick {tick}, but {problem}",
                    u8::from(bit),
                    ark.a,
                    ark.b
                )
            });
        }
        if index == ark.tap {
            self.known.tapped = Some((bit, false));
            self.tags.add(tick, TAPPED);
            if bit != ark.wanted() {
                self.lose(SELECTION, record, (tick, adder), || {
                    format!("bit {index} was already wrong when {adder} sent it at tick {tick}")
                });
            }
        }
    }

    fn problem_of_output(&self, ark: &Ark, index: u8, bit: bool) -> Option<&'static str> {
        let Now { a, b, .. } = self.now;
        Some(match b {
            _ if index >= DIGITS => "the sum has only five bits",
            _ if bit != ark.sum_bit(index) => "that bit of the sum is the other one",
            _ if a != Some(index) => {
                "the report of that operand spark did not reach it in that tick"
            }
            None => "no bit reached it from the shifter in that tick",
            Some((b, _)) if b != (ark.b >> index & 1 == 1) => "the shifter gave it the wrong bit",
            Some((_, sent)) if !self.tags.contains(sent, index.into()) => {
                "the shifter did not send its bit in the tick that the clock reported that spark"
            }
            _ if self.known.handed >> index & 1 == 0 => {
                "the clock courier did not bring that spark to the operand depot"
            }
            _ => return None,
        })
    }

    /// Notes the keeper's attempt. A failed one shows its bit only in the keeper's memory or inbox.
    fn attempt(
        ark: &Ark,
        turn: &Activation,
        bit: BitSource,
        view: View<'_>,
        record: &mut ArkRecord,
    ) {
        let Some(keeper) = view.cell(turn.cell) else { return };
        let rule = turn.rule.map(|rule| &keeper.program().rules()[usize::from(rule)]);
        let bit = match bit {
            BitSource::Constant { value } => Some(value),
            BitSource::Message { port } => keeper.inbox(port).map(|signal| signal.bit),
            BitSource::Memory { slot }
                if rule.and_then(|it| it.remember).is_some_and(|it| it.slot == slot) =>
            {
                let clear = crewlab_experiment::EventBody::ClearMemory { cell: turn.cell };
                let is_cleared = view
                    .experiment()
                    .events
                    .iter()
                    .any(|it| (it.tick, it.event) == (view.tick(), clear));
                Some(!is_cleared && record.remembered[slot.index()] != 0)
            }
            BitSource::Memory { slot } => Some(keeper.memory()[slot.index()] != 0),
        };
        record.decision = Some(Decision { tick: ark.roles.decide_at, bit, delivered: false });
        record.failure = turn.error;
    }

    fn hold(&mut self, ark: &Ark, view: View<'_>, record: Option<&mut ArkRecord>) {
        let (tick, roles, keeper) = (view.tick(), &ark.roles, &ark.called.keeper);
        let held = view.cell(roles.keeper).map(|cell| cell.memory()[0]);
        let why: &dyn Fn() -> String = match self.known.selected {
            None => {
                &|| format!("{keeper} had not taken the tapped bit before tick {}", roles.hold_from)
            }
            _ if tick < roles.hold_from => return,
            _ if view.link_enabled(roles.choice_link) != Some(false) => {
                &|| format!("{} was on at tick {tick}", ark.called.choice_link)
            }
            _ if ark.cleared == Some(tick) => {
                &|| format!("the memory of {keeper} was cleared at tick {tick}")
            }
            Some(bit) if held != Some(bit.into()) => &move || {
                format!(
                    "{keeper} took {}, and did not hold it in slot 0 at tick {tick}",
                    u8::from(bit)
                )
            },
            Some(_) => return self.known.is_retained = tick == roles.decide_at,
        };
        self.lose(RETENTION, record, (tick, keeper), why);
    }

    fn decide(&mut self, ark: &Ark, view: View<'_>, mut record: Option<&mut ArkRecord>) {
        let (tick, roles, keeper) = (view.tick(), &ark.roles, &ark.called.keeper);
        let world = view.experiment();
        let joins =
            world.valve_index(roles.valve).map(|at| world.valves[at]).is_some_and(|valve| {
                (valve.depot, [valve.beacon_zero, valve.beacon_one])
                    == (roles.payload_depot, roles.beacons)
            });
        let routed =
            self.now.routed.filter(|_| joins && self.known.payload_waits && !self.now.is_crowded);
        let attempt = record.as_deref_mut().and_then(|record| {
            let decision = record.decision.as_mut()?;
            decision.delivered = routed.is_some();
            Some((decision.bit, record.failure))
        });
        self.known.is_decided = routed == Some(ark.wanted()) && self.known.payload_handed;
        let (Known { is_decided, payload_waits, .. }, wanted) =
            (self.known, u8::from(ark.wanted()));
        if !is_decided {
            self.lose(DECISION, record, (tick, keeper), || match attempt {
                None => format!("{keeper} did not try the valve at tick {tick}"),
                Some((None, _)) => {
                    format!("{keeper} routed by a message at tick {tick}, and none came")
                }
                Some((Some(bit), _)) if bit != ark.wanted() => {
                    format!(
                        "{keeper} routed by {} at tick {tick}, and bit {} of the sum is {wanted}",
                        u8::from(bit),
                        ark.tap
                    )
                }
                _ if !payload_waits => {
                    format!("the payload was not waiting in its depot at tick {tick}")
                }
                Some((_, Some(failure))) => {
                    format!("the route by {keeper} at tick {tick} failed with `{failure}`")
                }
                _ if !joins => {
                    "the valve does not join the payload depot to the two beacons".to_owned()
                }
                _ if routed.is_none() => {
                    format!("another cell also served those stations at tick {tick}")
                }
                _ => "the payload courier did not bring the payload".to_owned(),
            });
        }
    }
}

impl MissionMonitor for ArkMonitor {
    type Plan = Ark;
    type Record = ArkRecord;

    fn ids(_: &Ark) -> &'static [&'static str] {
        &IDS
    }

    fn new(ark: &Ark) -> Self {
        let mut monitor = Self::default();
        for (verdict, why) in &ark.flaws {
            monitor.known.lost.add(*verdict, None, || Reason::new(why));
        }
        monitor
    }

    fn record(ark: &Ark) -> ArkRecord {
        ArkRecord::new(ark)
    }

    fn sieve(_: &Ark) -> Sieve {
        Sieve { routes: true, ..Sieve::default() }
    }

    #[inline(always)]
    fn hears(_: &Ark, _: &Signal, _: SignalOutcome) -> bool {
        true
    }

    fn signal(
        &mut self,
        ark: &Ark,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
        record: Option<&mut ArkRecord>,
    ) {
        match outcome {
            SignalOutcome::Delivered => self.arrive(ark, signal, tick, record),
            SignalOutcome::Queued if ark.sum.carries(signal) => {
                self.output(ark, signal, tick, record)
            }
            SignalOutcome::Disabled | SignalOutcome::NotAdjacent | SignalOutcome::Full
                if ark.sum.carries(signal) =>
            {
                record.into_iter().for_each(|it| _ = it.lost_output.get_or_insert((tick, outcome)));
            }
            SignalOutcome::Queued if ark.b_hop.carries(signal) => {
                self.now.clock.into_iter().for_each(|index| self.tags.add(tick, index.into()));
            }
            SignalOutcome::Queued
                if ark.choice.carries(signal) && matches!(self.known.tapped, Some((_, true))) =>
            {
                self.tags.add(tick, INFORMED);
            }
            SignalOutcome::Consumed
                if ark.choice.carries(signal)
                    && (self.known.selected, self.known.tapped)
                        == (None, Some((signal.bit, true)))
                    && self.tags.contains(signal.sent_tick, INFORMED) =>
            {
                self.known.selected = Some(signal.bit);
                if let Some(record) = record {
                    record.selected = Some(SumBit {
                        index: ark.tap.into(),
                        tick,
                        bit: signal.bit,
                        signal: signal.id,
                    });
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn activation(
        &mut self,
        ark: &Ark,
        turn: &Activation,
        effect: Effect,
        view: View<'_>,
        record: Option<&mut ArkRecord>,
    ) {
        let (roles, tick) = (&ark.roles, view.tick());
        if let Effect::Stored { spark, depot } = effect {
            let index = ark.operands.iter().position(|operand| *operand == spark);
            if let Some(index) =
                index.filter(|_| (turn.cell, depot) == (roles.clock_courier, roles.operand_depot))
            {
                self.known.handed |= 1 << index;
            }
            self.known.payload_handed |= (turn.cell, depot, spark)
                == (roles.payload_courier, roles.payload_depot, ark.payload);
        }
        if tick != roles.decide_at {
            return;
        }
        match (turn.action, effect) {
            (Action::Route { valve, bit }, _)
                if (turn.cell, valve) == (roles.keeper, roles.valve) =>
            {
                if let Effect::Routed { spark, .. } = effect
                    && spark == ark.payload
                {
                    self.now.routed = Some(spark.bit);
                }
                record.into_iter().for_each(|record| Self::attempt(ark, turn, bit, view, record));
            }
            (_, Effect::Routed { depot, .. }) => {
                self.now.is_crowded |= depot == roles.payload_depot
            }
            (_, Effect::Delivered { beacon, .. }) => {
                self.now.is_crowded |= roles.beacons.contains(&beacon)
            }
            _ => {}
        }
    }

    #[inline]
    fn tick_ended(&mut self, ark: &Ark, view: View<'_>, mut record: Option<&mut ArkRecord>) {
        let (tick, roles) = (view.tick(), &ark.roles);
        if (roles.hold_from - 1..=roles.decide_at).contains(&tick) {
            self.hold(ark, view, record.as_deref_mut());
            if tick == roles.decide_at {
                self.decide(ark, view, record.as_deref_mut());
            } else if tick == roles.decide_at - 1 {
                let first = view.depot(roles.payload_depot).and_then(|mut sparks| sparks.next());
                self.known.payload_waits = first == Some(ark.payload);
            }
        }
        self.now = Now::default();
        self.tags.settle(tick, view.pending().len(), || {
            view.pending()
                .flat_map(|signal| ark.tags(&signal).map(move |tag| (signal.sent_tick, tag)))
        });
        if let Some(record) = record {
            let [arithmetic, _, retention, _] = self.each_standing().map(CheckState::holds);
            (record.arithmetic_passed, record.retained) = (arithmetic, retention);
            record.remembered = view.cell(roles.keeper).map_or([0; 4], |keeper| keeper.memory());
        }
    }

    fn check_states(&self) -> Standings {
        self.each_standing()[..].into()
    }

    #[inline]
    fn is_lost(&self) -> bool {
        self.known.lost.any()
    }

    fn write_key(&self, ark: &Ark, view: View<'_>, key: &mut impl Hasher) {
        self.known.hash(key);
        for signal in view.pending() {
            ark.tags(&signal)
                .for_each(|tag| key.write_u8(self.tags.contains(signal.sent_tick, tag).into()));
        }
    }

    fn reasons(&self, ark: &Ark, record: &ArkRecord, _: View<'_>, _: &Names) -> Vec<Reason> {
        record.reasons(ark, matches!(self.known.tapped, Some((_, true))))
    }

    fn highlights(ark: &Ark, record: &ArkRecord, _: View<'_>, _: &Names) -> Vec<Moment> {
        record.highlights(ark)
    }
}

impl ArkMonitor {
    fn each_standing(&self) -> [CheckState; 4] {
        let Known { lost, outputs, selected, is_retained, is_decided, .. } = self.known;
        [
            CheckState::duty(outputs == DIGITS, lost.has(ARITHMETIC)),
            CheckState::goal(selected.is_some(), lost.has(SELECTION)),
            CheckState::goal(is_retained, lost.has(RETENTION)),
            CheckState::goal(is_decided, lost.has(DECISION)),
        ]
    }
}
