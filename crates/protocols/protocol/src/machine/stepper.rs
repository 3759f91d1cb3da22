//! What a move does to a state.

use super::acts::{Act, Faults, Move};
use super::inboxes::{Edit, Packet};
use super::numbers::{Effect, End, Gap, KILLED, Numbers, Phase, column};

/// Stands in a column whose value waits on a [`Gap`].
const UNKNOWN: u32 = u32::MAX;

/// The state after a move.
#[derive(Default)]
pub(crate) struct After {
    pub(crate) row: Vec<u32>,
    /// The set of columns that may differ from the state before.
    pub(crate) changed: u128,
    /// The set of nodes that were sent something.
    pub(crate) sent_to: u32,
}

/// Works out moves from what is known, and notes what is not.
#[derive(Default)]
pub(crate) struct Stepper {
    after: After,
    /// A move that meets a gap is left out. Learn these, and try again.
    pub(crate) gaps: Vec<Gap>,
}

impl Stepper {
    /// Visits every move from `row` that costs `cost` faults, but for free deliveries to `skipped`.
    #[inline]
    pub(crate) fn each_move(
        &mut self,
        numbers: &Numbers,
        row: &[u32],
        (faults, cost, skipped): (Faults, u32, u32),
        mut visit: impl FnMut(Move, Result<&mut After, End>),
    ) {
        if cost == 0 {
            return numbers
                .free_acts(row, faults, skipped, |act| self.whole(numbers, row, act, &mut visit));
        }
        let can_cut = numbers.observed.any_cut && faults.mortal != 0;
        if cost == 1 {
            numbers.fault_acts(row, faults, |act| self.whole(numbers, row, act, &mut visit));
        }
        let cut = |act| self.cut(numbers, row, act, faults, &mut visit);
        match cost {
            1 if can_cut => numbers.free_acts(row, faults, 0, cut),
            2 if can_cut => numbers.fault_acts(row, faults, cut),
            _ => {}
        }
    }

    /// Visits each way for `act` to happen without being interrupted.
    #[inline]
    pub(crate) fn whole(
        &mut self,
        numbers: &Numbers,
        row: &[u32],
        act: Act,
        visit: &mut impl FnMut(Move, Result<&mut After, End>),
    ) {
        if act.trigger().is_none() {
            return self.take(numbers, row, Move { act, choice: None, cut: None }, None, visit);
        }
        for (choice, effect) in self.choices(numbers, row, act) {
            self.take(numbers, row, Move { act, choice, cut: None }, Some(effect), visit);
        }
    }

    /// Visits each way for `act` to be interrupted.
    pub(crate) fn cut(
        &mut self,
        numbers: &Numbers,
        row: &[u32],
        act: Act,
        faults: Faults,
        visit: &mut impl FnMut(Move, Result<&mut After, End>),
    ) {
        let is_mortal = act.trigger().is_some_and(|(node, _)| faults.mortal >> node & 1 == 1);
        if !is_mortal || matches!(act, Act::Start(_)) {
            return;
        }
        for (choice, effect) in self.choices(numbers, row, act) {
            for (cut, part) in effect.cuts.iter().enumerate() {
                self.take(
                    numbers,
                    row,
                    Move { act, choice, cut: Some(cut as u32) },
                    Some(part),
                    visit,
                );
            }
        }
    }

    #[inline]
    fn choices<'n>(
        &mut self,
        numbers: &'n Numbers,
        row: &[u32],
        act: Act,
    ) -> impl Iterator<Item = (Option<u32>, &'n Effect)> + use<'n> {
        let effects: &[Effect] = act.trigger().map_or(&[], |(node, trigger)| {
            let local = row[column::local(node)];
            match numbers.nodes[node].steps.get(&trigger.key(local)) {
                Some(effects) => effects,
                None => {
                    self.gaps.push(Gap::Step { node, local, trigger });
                    &[]
                }
            }
        });
        effects
            .iter()
            .zip(0..)
            .map(|(effect, choice)| ((effects.len() > 1).then_some(choice), effect))
    }

    #[inline]
    fn take(
        &mut self,
        numbers: &Numbers,
        row: &[u32],
        taken: Move,
        effect: Option<&Effect>,
        visit: &mut impl FnMut(Move, Result<&mut After, End>),
    ) {
        let gaps = self.gaps.len();
        self.after.row.clear();
        self.after.row.extend_from_slice(row);
        (self.after.changed, self.after.sent_to) = (0, 0);
        let mut done = self.act(numbers, taken.act);
        if let (Ok(()), Some(effect), Some((node, _))) = (done, effect, taken.act.trigger()) {
            done = self.handle(numbers, node, effect);
            if taken.cut.is_some() {
                self.set(column::PHASE, Phase::Falling(node).number());
            }
        }
        if self.gaps.len() == gaps {
            visit(taken, done.map(|()| &mut self.after));
        }
    }

    /// Does all of `act` but what a handler does.
    #[inline]
    fn act(&mut self, numbers: &Numbers, act: Act) -> Result<(), End> {
        match act {
            Act::Deliver(node, packet) | Act::Drop(node, packet) => {
                self.edit(numbers, node, Edit::Remove(packet))
            }
            Act::Duplicate(node, packet) => self.edit(numbers, node, Edit::Linger(packet)),
            Act::Delay(node, packet) => self.edit(numbers, node, Edit::Delay(packet)),
            Act::Forge(node, packet) => self.send(numbers, node, packet),
            Act::Timer(..) | Act::Timeout(..) => {}
            Act::Begin => {
                self.set(column::PHASE, Phase::Starting(0).number());
                self.tell(numbers, 0)?;
            }
            Act::Start(node) => {
                let is_last = node + 1 == numbers.nodes.len();
                self.set(
                    column::PHASE,
                    if is_last { Phase::Running } else { Phase::Starting(node + 1) }.number(),
                );
            }
            Act::Crash(node) => {
                self.set(column::PHASE, Phase::Running.number());
                self.tell(numbers, 1 + 2 * node as u32)?;
            }
            Act::Kill(node) => {
                self.set(column::PHASE, Phase::Running.number());
                self.set(column::local(node), KILLED);
                self.set(column::inbox(node), 0);
                self.tell(numbers, 2 + 2 * node as u32)?;
            }
            Act::Partition(side) => {
                self.set(column::PARTITION, side);
                for node in 0..numbers.nodes.len() {
                    let across =
                        if side >> node & 1 == 1 { numbers.everyone() & !side } else { side };
                    self.edit(numbers, node, Edit::Sever(across));
                }
            }
            Act::Heal => self.set(column::PARTITION, 0),
        }
        Ok(())
    }

    #[inline]
    fn handle(&mut self, numbers: &Numbers, node: usize, effect: &Effect) -> Result<(), End> {
        effect.end.map_or(Ok(()), Err)?;
        self.set(column::local(node), effect.local);
        for (receiver, packet) in &effect.sends {
            self.send(numbers, *receiver as usize, *packet);
        }
        effect.facts.iter().try_for_each(|fact| self.tell(numbers, *fact))
    }

    #[inline]
    fn send(&mut self, numbers: &Numbers, node: usize, packet: Packet) {
        if numbers.reaches(&self.after.row, packet.sender(), node) {
            self.after.sent_to |= 1 << node;
            self.edit(numbers, node, Edit::Add(packet));
        }
    }

    #[inline]
    fn edit(&mut self, numbers: &Numbers, node: usize, edit: Edit) {
        let inbox = self.after.row[column::inbox(node)];
        if inbox != UNKNOWN {
            let edited = numbers.nodes[node].inboxes.edited(inbox, edit).unwrap_or_else(|| {
                self.gaps.push(Gap::Inbox { node, inbox, edit });
                UNKNOWN
            });
            self.set(column::inbox(node), edited);
        }
    }

    fn tell(&mut self, numbers: &Numbers, news: u32) -> Result<(), End> {
        let monitors = self.after.row[column::MONITORS];
        if monitors != UNKNOWN {
            let reaction = numbers.reactions.get(&(monitors, news)).copied().unwrap_or_else(|| {
                self.gaps.push(Gap::Monitors { monitors, news });
                Ok(UNKNOWN)
            });
            self.set(column::MONITORS, reaction?);
        }
        Ok(())
    }

    #[inline]
    fn set(&mut self, column: usize, value: u32) {
        self.after.row[column] = value;
        self.after.changed |= 1 << column;
    }
}
