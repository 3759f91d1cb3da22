//! The state that decides the bloom verdicts: a word of flags for each berth, and the choice.
//!
//! It keeps no ticks. A spark is picked up, stored and delivered at most once each, and a cell acts
//! once a tick, so a flag that is set only when the one before it already is stands for rising ticks.

use std::hash::{Hash, Hasher};

use crewlab_engine::{Effect, View};
use crewlab_experiment::{BlueprintId, CellId, Names, Spark, Tick};
use crewlab_model::Moment;
use crewlab_rules::{Action, BitSource};
use crewlab_trace::{Activation, Signal, SignalOutcome};

use super::record::{BloomRecord, Candidate, Selection};
use super::{Berth, Bloom, CONFIRMATION, GENERATED, IDS, SELECTION, TRIALS};
use crate::check_state::CheckState;
use crate::mission::{Losses, MissionMonitor, Sieve, Standings, spark_of};
use crate::tags::Tags;
use crate::words::Reason;

// What has happened in a berth.
/// A rule that the contract does not name was edited.
const STRAYED: u16 = 1;
const BORN: u16 = 1 << 1;
const PICKED_UP: u16 = 1 << 2;
const DEPARTED: u16 = 1 << 3;
const RETURNED: u16 = 1 << 4;
const ACCEPTED: u16 = 1 << 5;
const SERVICED: u16 = 1 << 6;
/// The relay has consumed the depot's report of the trial parcel.
const REPORTED: u16 = 1 << 7;
const REQUESTED: u16 = 1 << 8;
// The confirmation parcel's trip, each step only if it came in order.
const FETCHED: u16 = 1 << 9;
const HANDED: u16 = 1 << 10;
const CONFIRMED: u16 = 1 << 11;
/// Someone took the confirmation parcel from its source.
const DISTURBED: u16 = 1 << 12;

/// The slot through which the relay and the selector pass a report.
const REPORT_SLOT: usize = 1;
const CHOICE_SLOT: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct BloomMonitor {
    known: Known,
    /// The relay's sends that passed on a true report, by berth.
    relayed: Tags,
    now: Now,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
struct Known {
    lost: Losses,
    berths: [u16; 2],
    /// The selector's choice as the last tick left it, and whether that has yet gone from 0 to more.
    choice: u8,
    has_chosen: bool,
    winner: Option<u8>,
    loser_is_laden: bool,
}

/// What has happened within this tick.
#[derive(Clone, Copy, Debug, Default)]
struct Now {
    /// The flags that were set in it.
    fresh: [u16; 2],
    /// The berth of a report that the relay is sending.
    sent: Option<usize>,
    /// The berth and id of a relayed report that the selector took.
    taken: Option<(usize, u64)>,
}

/// One event, with the record if there is one.
struct Step<'a> {
    known: &'a mut Known,
    now: &'a mut Now,
    bloom: &'a Bloom,
    record: Option<&'a mut BloomRecord>,
    tick: Tick,
}

impl Step<'_> {
    fn has(&self, at: usize, flags: u16) -> bool {
        self.known.berths[at] & flags == flags
    }

    /// Whether the flags were all set before this tick.
    fn had(&self, at: usize, flags: u16) -> bool {
        self.has(at, flags) && self.now.fresh[at] & flags == 0
    }

    fn set(&mut self, at: usize, flag: u16, is_earned: bool) {
        let flag = if is_earned { flag & !self.known.berths[at] } else { 0 };
        self.known.berths[at] |= flag;
        self.now.fresh[at] |= flag;
    }

    fn note(&mut self, at: usize, milestone: impl FnOnce(&mut Candidate) -> &mut Option<Tick>) {
        if let Some(record) = &mut self.record {
            milestone(&mut record.candidates[at]).get_or_insert(self.tick);
        }
    }

    fn lose(&mut self, verdict: usize, who: &str, why: impl FnOnce() -> String) {
        let (blame, tick) = (self.record.as_mut().map(|record| &mut record.blame), self.tick);
        self.known.lost.add(verdict, blame, || Reason::new(why()).at(tick).by(who.to_owned()));
    }

    /// Loses what the world itself rules out.
    fn load(&mut self, choice: u8) {
        let Bloom { berths, selector, .. } = self.bloom;
        for Berth { source, .. } in berths.iter().filter(|berth| !berth.is_stocked) {
            self.lose(TRIALS, source, || format!("{source} must hold the trial parcel, the confirmation parcel and no other, both with bit 0"));
        }
        if choice != 0 {
            self.lose(SELECTION, selector, || {
                format!("{selector} starts with the choice {choice} in slot 2")
            });
        }
    }

    fn birth(&mut self, at: usize, (parent, child): (CellId, CellId), view: View<'_>) {
        let (bloom, tick) = (self.bloom, self.tick);
        let Berth { child: name, builder, .. } = &bloom.berths[at];
        if (parent, child) != (bloom.roles.builders()[at], bloom.roles.children[at]) {
            return self.lose(GENERATED, builder, || {
                format!("the cell born at tick {tick} is not {name} as built by {builder}")
            });
        }
        self.set(at, BORN, true);
        self.note(at, |it| &mut it.born);
        let (Some(born), Some(seed)) = (view.program(child), view.cell(child)) else { return };
        let strayed =
            self.has(at, STRAYED).then_some("a rule that the contract does not name was edited");
        let (changed, estrangement) =
            (born != *seed.program(), strayed.or_else(|| bloom.estrangement(at, &born, view)));
        if let Some(record) = &mut self.record {
            (record.candidates[at].changed, record.candidates[at].family_passed) =
                (changed, estrangement.is_none());
        }
        let is_twin =
            self.has(1 - at, BORN) && view.program(bloom.roles.children[1 - at]) == Some(born);
        let problem = (!changed).then_some("its program is still the blueprint's").or(estrangement);
        if let Some(problem) = problem.or(is_twin.then_some("the other child has the same program"))
        {
            self.lose(GENERATED, builder, || {
                format!("{name} was born at tick {tick}, but {problem}")
            });
        }
    }

    fn carry(&mut self, at: usize, cell: CellId, spark: Spark, effect: Effect) {
        let roles = &self.bloom.roles;
        let Some(parcel) = self.bloom.berths[at].parcels.iter().position(|it| *it == spark) else {
            return;
        };
        let (is_trial, by_child) = (parcel == 0, cell == roles.children[at]);
        let (flag, after) = match effect {
            Effect::PickedUp { source, .. } if source == roles.sources[at] => {
                self.set(at, DISTURBED, !is_trial);
                if !by_child {
                    return;
                }
                self.note(at, |it| &mut it.trip(is_trial).picked_up);
                if is_trial { (PICKED_UP, 0) } else { (FETCHED, REQUESTED) }
            }
            Effect::Stored { depot, .. } if by_child && depot == roles.depots[at] => {
                self.note(at, |it| &mut it.trip(is_trial).accepted);
                if is_trial { (ACCEPTED, 0) } else { (HANDED, FETCHED) }
            }
            Effect::Delivered { beacon, .. } | Effect::Routed { beacon, .. }
                if beacon == roles.beacon =>
            {
                self.note(at, |it| &mut it.trip(is_trial).serviced);
                if is_trial { (SERVICED, 0) } else { (CONFIRMED, HANDED) }
            }
            _ => return,
        };
        self.set(at, flag, self.had(at, after));
    }

    /// A child that has left home did so by a move.
    fn walk(&mut self, at: usize, view: View<'_>) {
        let (berth, roles) = (&self.bloom.berths[at], &self.bloom.roles);
        let Some(child) = view.cell(roles.children[at]) else { return };
        if child.position() != berth.home {
            self.set(at, DEPARTED, true);
            self.note(at, |it| &mut it.departed);
        } else if self.has(at, DEPARTED)
            && (child.heading(), child.memory()[0]) == (berth.seed.heading, roles.resting)
        {
            self.set(at, RETURNED, true);
            self.note(at, |it| &mut it.returned);
        }
    }

    fn command(&mut self, port: usize, bit: BitSource) {
        let (selector, tick, gate) = (&self.bloom.selector, self.tick, self.bloom.roles.gate);
        let problem = match self.known.winner {
            None => "before it had chosen",
            Some(_) if tick < gate => "before the gate",
            Some(winner) if usize::from(winner) != port => "on a port that is not the winner's",
            Some(_) if bit != (BitSource::Constant { value: true }) => {
                "something other than a constant 1"
            }
            Some(_) => return,
        };
        self.lose(CONFIRMATION, selector, || format!("at tick {tick}, {selector} sent {problem}"));
    }

    /// The choice has gone from 0 to something else, for the first time.
    fn choose(&mut self, choice: u8) {
        let (Bloom { berths, selector, roles }, tick) = (self.bloom, self.tick);
        let Some((at, signal)) = self.now.taken.filter(|&(at, _)| at + 1 == usize::from(choice))
        else {
            let why = || {
                format!(
                    "{selector} chose {choice} at tick {tick}, without taking that berth's relayed report of its trial parcel into slot 1"
                )
            };
            self.lose(SELECTION, selector, why);
            return self.lose(CONFIRMATION, selector, || "no child was selected".to_owned());
        };
        self.known.winner = Some(at as u8);
        if let Some(record) = &mut self.record {
            let (child, parcel) = (roles.children[at], roles.trial_parcels[at]);
            record.selection = Some(Selection { tick, candidate: at, child, signal, parcel });
        }
        let chose = || format!("{selector} chose {} at tick {tick}", berths[at].child);
        if let Some(away) = (0..2).find(|&at| !self.had(at, BORN | RETURNED)) {
            self.lose(SELECTION, selector, || {
                format!("{}, before {} was back from its trial", chose(), berths[away].child)
            });
        }
        if !self.had(at, ACCEPTED) {
            self.lose(SELECTION, selector, || {
                format!("{}, but another cell had brought that parcel", chose())
            });
        }
    }

    fn end(&mut self, view: View<'_>) {
        let (Bloom { berths, selector, roles }, tick) = (self.bloom, self.tick);
        for at in 0..2 {
            if self.known.berths[at] & (PICKED_UP | RETURNED) == PICKED_UP {
                self.walk(at, view);
            }
        }
        let choice = view.cell(roles.selector).map_or(0, |cell| cell.memory()[CHOICE_SLOT]);
        let before = std::mem::replace(&mut self.known.choice, choice);
        if tick == 0 {
            self.load(choice);
        } else if choice != before && self.known.has_chosen {
            self.lose(SELECTION, selector, || {
                format!("{selector} changed its choice at tick {tick}")
            });
        } else if choice != before && before == 0 {
            self.known.has_chosen = true;
            self.choose(choice);
        }
        let Some(loser) = self.known.winner.map(|winner| 1 - usize::from(winner)) else {
            if tick + 1 >= roles.gate && !self.known.lost.has(SELECTION) {
                self.lose(SELECTION, selector, || {
                    format!("{selector} chose no child before the gate at tick {}", roles.gate)
                });
            }
            return;
        };
        let Berth { child, source, parcels, has_confirmation, .. } = &berths[loser];
        self.known.loser_is_laden =
            view.cell(roles.children[loser]).is_some_and(|cell| cell.cargo() == Some(parcels[0]));
        if self.has(loser, DISTURBED) || !has_confirmation {
            self.lose(CONFIRMATION, child, || {
                format!(
                    "{child} was not chosen, and its confirmation parcel did not stay in {source}"
                )
            });
        }
    }
}

impl BloomMonitor {
    #[inline]
    fn step<'a>(
        &'a mut self,
        bloom: &'a Bloom,
        tick: Tick,
        record: Option<&'a mut BloomRecord>,
    ) -> Step<'a> {
        Step { known: &mut self.known, now: &mut self.now, bloom, record, tick }
    }

    fn each_standing(&self) -> [CheckState; 4] {
        let Known { lost, berths, winner, loser_is_laden, .. } = self.known;
        let has = |at: usize, flags| berths[at] & flags == flags;
        let both = |flags| has(0, flags) && has(1, flags);
        let is_confirmed = winner.is_some_and(|at| has(at.into(), CONFIRMED | SERVICED));
        [
            CheckState::goal(both(BORN), lost.has(GENERATED)),
            CheckState::goal(
                both(BORN | RETURNED) && (has(0, ACCEPTED) || has(1, ACCEPTED)),
                lost.has(TRIALS),
            ),
            CheckState::duty(winner.is_some(), lost.has(SELECTION)),
            CheckState::duty(is_confirmed && loser_is_laden, lost.has(CONFIRMATION)),
        ]
    }
}

fn berth_of(bloom: &Bloom, blueprint: BlueprintId) -> Option<usize> {
    bloom.roles.blueprints.iter().position(|&id| id == blueprint)
}

impl MissionMonitor for BloomMonitor {
    type Plan = Bloom;
    type Record = BloomRecord;

    fn ids(_: &Bloom) -> &'static [&'static str] {
        &IDS
    }

    fn new(_: &Bloom) -> Self {
        Self::default()
    }

    fn sieve(_: &Bloom) -> Sieve {
        Sieve { sends: true, takes: true, ..Sieve::default() }
    }

    #[inline(always)]
    fn hears(bloom: &Bloom, signal: &Signal, outcome: SignalOutcome) -> bool {
        outcome == SignalOutcome::Consumed || bloom.roles.feedback_links.contains(&signal.link)
    }

    fn signal(
        &mut self,
        bloom: &Bloom,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
        record: Option<&mut BloomRecord>,
    ) {
        let is_relayed = [0, 1].map(|at| self.relayed.contains(signal.sent_tick, at));
        let mut step = self.step(bloom, tick, record);
        for (at, berth) in bloom.berths.iter().enumerate() {
            let is_report = !signal.bit && signal.receipt_spark == Some(berth.parcels[0].id);
            match outcome {
                SignalOutcome::Queued if is_report && berth.feedback.carries(signal) => {
                    step.now.sent = Some(at)
                }
                SignalOutcome::Consumed if is_report && berth.report.carries(signal) => {
                    step.set(at, REPORTED, true)
                }
                SignalOutcome::Consumed
                    if is_report && is_relayed[at] && berth.feedback.carries(signal) =>
                {
                    step.now.taken = Some((at, signal.id));
                }
                // A command that was sent before the gate has already lost the only verdict that it bears on.
                SignalOutcome::Consumed
                    if signal.bit
                        && berth.command.carries(signal)
                        && signal.sent_tick >= bloom.roles.gate =>
                {
                    step.set(at, REQUESTED, true);
                    step.note(at, |it| &mut it.requested);
                }
                _ => {}
            }
        }
    }

    fn activation(
        &mut self,
        bloom: &Bloom,
        turn: &Activation,
        effect: Effect,
        view: View<'_>,
        record: Option<&mut BloomRecord>,
    ) {
        let (roles, tick) = (&bloom.roles, view.tick());
        if let Some(at) = self.now.sent.take()
            && self.known.berths[at] & REPORTED != 0
            && matches!(turn.action, Action::Send { bit: BitSource::Memory { slot }, .. } if slot.index() == REPORT_SLOT)
        {
            self.relayed.add(tick, at as u32);
        }
        let mut step = self.step(bloom, tick, record);
        match (turn.action, effect) {
            (Action::Send { port, bit }, _) if turn.cell == roles.selector => {
                step.command(port.index(), bit)
            }
            (Action::TakeMessage { slot, .. }, _)
                if turn.cell == roles.selector && slot.index() != REPORT_SLOT =>
            {
                step.now.taken = None;
            }
            (_, Effect::Edited { blueprint, rule, .. }) if !roles.edited_rules.contains(&rule) => {
                berth_of(bloom, blueprint).into_iter().for_each(|at| step.set(at, STRAYED, true));
            }
            (_, Effect::Born { blueprint, child, .. }) => {
                berth_of(bloom, blueprint)
                    .into_iter()
                    .for_each(|at| step.birth(at, (turn.cell, child), view));
            }
            _ => spark_of(effect)
                .into_iter()
                .for_each(|spark| (0..2).for_each(|at| step.carry(at, turn.cell, spark, effect))),
        }
    }

    #[inline]
    fn tick_ended(&mut self, bloom: &Bloom, view: View<'_>, mut record: Option<&mut BloomRecord>) {
        self.step(bloom, view.tick(), record.as_deref_mut()).end(view);
        self.now = Now::default();
        self.relayed.settle(view.tick(), view.pending().len(), || {
            view.pending().filter_map(|signal| bloom.feedback(&signal))
        });
        if let Some(record) = record {
            record.passed = self.each_standing().map(CheckState::holds);
            for ((candidate, berth), flags) in
                record.candidates.iter_mut().zip(&bloom.berths).zip(self.known.berths)
            {
                candidate.trial_passed =
                    berth.is_stocked && flags & (BORN | RETURNED) == BORN | RETURNED;
                candidate.confirmation_passed = flags & CONFIRMED != 0;
            }
        }
    }

    fn check_states(&self) -> Standings {
        self.each_standing()[..].into()
    }

    #[inline]
    fn is_lost(&self) -> bool {
        self.known.lost.any()
    }

    fn write_key(&self, bloom: &Bloom, view: View<'_>, key: &mut impl Hasher) {
        self.known.hash(key);
        for (sent, at) in view.pending().filter_map(|signal| bloom.feedback(&signal)) {
            key.write_u8(self.relayed.contains(sent, at).into());
        }
    }

    fn reasons(
        &self,
        bloom: &Bloom,
        record: &BloomRecord,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Reason> {
        record.reasons(bloom, view, names)
    }

    fn highlights(bloom: &Bloom, record: &BloomRecord, view: View<'_>, _: &Names) -> Vec<Moment> {
        record.highlights(bloom, view)
    }
}

impl Bloom {
    /// The tag that `signal` would have, if it is on its way from the relay to the selector.
    fn feedback(&self, signal: &Signal) -> Option<(Tick, u32)> {
        let at = self.berths.iter().position(|berth| berth.feedback.carries(signal))?;
        Some((signal.sent_tick, at as u32))
    }
}
