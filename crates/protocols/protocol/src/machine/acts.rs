//! What can happen in a state.

use super::inboxes::Packet;
use super::numbers::{KILLED, Numbers, Phase, Trigger, column};
use crate::{Action, FaultKind, InFlight, Message, Step};

/// An [`Action`] in numbers. The first number is the node that it happens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Act {
    /// The monitors start.
    Begin,
    Start(usize),
    Deliver(usize, Packet),
    Timer(usize, u32),
    Heal,
    Drop(usize, Packet),
    Duplicate(usize, Packet),
    Delay(usize, Packet),
    Timeout(usize, u32),
    Crash(usize),
    Kill(usize),
    Partition(u32),
    Forge(usize, Packet),
}

/// A [`Step`] in numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move {
    pub(crate) act: Act,
    pub(crate) choice: Option<u32>,
    pub(crate) cut: Option<u32>,
}

/// The faults that may strike.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    kinds: u8,
    /// The set of nodes that may crash or be killed.
    pub(crate) mortal: u32,
}

impl Faults {
    pub(crate) fn new(kinds: &[FaultKind], mortal: u32) -> Self {
        let can_fall = kinds.contains(&FaultKind::Crash) || kinds.contains(&FaultKind::Kill);
        let kinds = kinds.iter().fold(0, |kinds, kind| kinds | 1 << *kind as u8);
        Self { kinds, mortal: if can_fall { mortal } else { 0 } }
    }

    #[inline]
    pub(crate) fn has(self, kind: FaultKind) -> bool {
        self.kinds >> kind as u8 & 1 == 1
    }
}

impl Act {
    /// The node whose handler runs, and why.
    #[inline]
    pub(crate) fn trigger(self) -> Option<(usize, Trigger)> {
        match self {
            Self::Start(node) | Self::Crash(node) => Some((node, Trigger::Start)),
            Self::Deliver(node, packet) | Self::Duplicate(node, packet) => {
                Some((node, Trigger::Message(packet.message() as u32)))
            }
            Self::Timer(node, timer) | Self::Timeout(node, timer) => {
                Some((node, Trigger::Timer(timer)))
            }
            Self::Begin
            | Self::Heal
            | Self::Drop(..)
            | Self::Delay(..)
            | Self::Kill(_)
            | Self::Partition(_)
            | Self::Forge(..) => None,
        }
    }
}

impl Numbers {
    /// Visits what can happen in `row` at no cost, but for deliveries to the set of nodes `skipped`.
    /// After a cut, that is the crash or the kill that the cut paid for.
    #[inline]
    pub(crate) fn free_acts(
        &self,
        row: &[u32],
        faults: Faults,
        skipped: u32,
        mut visit: impl FnMut(Act),
    ) {
        match Phase::of(row) {
            Phase::Beginning => return visit(Act::Begin),
            Phase::Starting(node) => return visit(Act::Start(node)),
            Phase::Falling(node) => return falls(node, faults).for_each(visit),
            Phase::Running => {}
        }
        let awake = members(self.everyone() & !skipped);
        for node in awake.filter(|node| row[column::inbox(*node)] != 0) {
            for packet in self.nodes[node].inboxes.ready(row[column::inbox(node)]) {
                visit(Act::Deliver(node, packet));
            }
        }
        if !self.timers.is_empty() && self.is_quiet(row) {
            self.set_timers(row)
                .filter(|(.., is_due)| *is_due)
                .for_each(|(node, timer, _)| visit(Act::Timer(node, timer)));
        }
        if row[column::PARTITION] != 0 {
            visit(Act::Heal);
        }
    }

    /// Visits the faults that can strike in `row`.
    pub(crate) fn fault_acts(&self, row: &[u32], faults: Faults, mut visit: impl FnMut(Act)) {
        if Phase::of(row) != Phase::Running {
            return;
        }
        for (node, known) in self.nodes.iter().enumerate() {
            for packet in known.inboxes.ready(row[column::inbox(node)]) {
                let acts = [
                    (FaultKind::Drop, Act::Drop(node, packet)),
                    (FaultKind::Duplicate, Act::Duplicate(node, packet)),
                    (FaultKind::Delay, Act::Delay(node, packet)),
                ];
                acts.into_iter()
                    .filter(|(kind, _)| faults.has(*kind))
                    .for_each(|(_, act)| visit(act));
            }
        }
        if faults.has(FaultKind::Timeout) && !self.timers.is_empty() {
            let is_quiet = self.is_quiet(row);
            let early = self.set_timers(row).filter(|(.., is_due)| !(is_quiet && *is_due));
            early.for_each(|(node, timer, _)| visit(Act::Timeout(node, timer)));
        }
        let alive = members(faults.mortal).filter(|node| row[column::local(*node)] != KILLED);
        alive.flat_map(|node| falls(node, faults)).for_each(&mut visit);
        if faults.has(FaultKind::Partition) && row[column::PARTITION] == 0 {
            (1..=self.everyone() >> 1).for_each(|side| visit(Act::Partition(side)));
        }
        if faults.has(FaultKind::Forge) {
            self.forgeries
                .iter()
                .for_each(|(node, packet)| visit(Act::Forge(*node as usize, *packet)));
        }
    }

    /// Each node and timer that is set, and whether quiet is enough for it to fire.
    fn set_timers(&self, row: &[u32]) -> impl Iterator<Item = (usize, u32, bool)> {
        (0..self.nodes.len()).flat_map(move |node| {
            self.local(row, node).timers.iter().map(move |&timer| {
                let watched = self.nodes[node].watchdogs.iter().find(|(dog, _)| *dog == timer);
                (node, timer, watched.is_none_or(|(_, peer)| !self.reaches(row, node, *peer)))
            })
        })
    }

    /// Whether a message from `sender` can get to `node`. No partition stops a forger that is no node.
    #[inline]
    pub(crate) fn reaches(&self, row: &[u32], sender: usize, node: usize) -> bool {
        let side = row[column::PARTITION];
        row[column::local(node)] != KILLED
            && (side == 0 || sender >= self.nodes.len() || side >> sender & 1 == side >> node & 1)
    }

    pub(crate) fn in_flight(&self, packet: Packet) -> InFlight {
        let Message { src, dest, body } = self.messages[packet.message()].clone();
        InFlight { src, dest, body: body.to_value(), late: packet.is_late() }
    }

    /// `act` as a schedule names it. The start of the monitors has no name.
    pub(crate) fn action(&self, act: Act) -> Option<Action> {
        let name = |node: usize| self.description.nodes[node].clone();
        let timer = |timer: u32| self.timers[timer as usize].clone();
        let message = |packet| self.in_flight(packet);
        Some(match act {
            Act::Begin => return None,
            Act::Start(node) => Action::Start { node: name(node) },
            Act::Deliver(_, packet) => Action::Deliver(message(packet)),
            Act::Timer(node, number) => Action::Timer { node: name(node), name: timer(number) },
            Act::Heal => Action::Heal,
            Act::Drop(_, packet) => Action::Drop(message(packet)),
            Act::Duplicate(_, packet) => Action::Duplicate(message(packet)),
            Act::Delay(_, packet) => Action::Delay(message(packet)),
            Act::Timeout(node, number) => Action::Timeout { node: name(node), name: timer(number) },
            Act::Crash(node) => Action::Crash { node: name(node) },
            Act::Kill(node) => Action::Kill { node: name(node) },
            Act::Partition(side) => {
                let smaller = [side, self.everyone() & !side]
                    .into_iter()
                    .min_by_key(|side| side.count_ones());
                Action::Partition { side: members(smaller.unwrap_or(side)).map(name).collect() }
            }
            Act::Forge(_, packet) => Action::Forge(message(packet)),
        })
    }

    /// `taken` as a schedule names it.
    pub(crate) fn step(&self, Move { act, choice, cut }: Move) -> Option<Step> {
        Some(Step { action: self.action(act)?, choice, cut })
    }

    pub(crate) fn schedule(&self, moves: Vec<Move>) -> Vec<Step> {
        moves.into_iter().filter_map(|taken| self.step(taken)).filter(Step::is_listed).collect()
    }

    /// The act that cuts off the set of nodes `side`, if that can happen in `row`.
    pub(crate) fn partition(&self, row: &[u32], side: u32) -> Option<Act> {
        let is_open = Phase::of(row) == Phase::Running && row[column::PARTITION] == 0;
        Some(side.min(self.everyone() & !side))
            .filter(|side| is_open && *side != 0)
            .map(Act::Partition)
    }
}

fn falls(node: usize, faults: Faults) -> impl Iterator<Item = Act> {
    let crash = faults.has(FaultKind::Crash).then_some(Act::Crash(node));
    crash.into_iter().chain(faults.has(FaultKind::Kill).then_some(Act::Kill(node)))
}

/// The places of the bits that are set.
#[inline]
pub(crate) fn members(set: impl Into<u128>) -> impl Iterator<Item = usize> {
    let mut set: u128 = set.into();
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}
