//! Faults.

use crewlab_experiment::{CellId, Edge, Experiment, Fault, LinkId, Tick};
use crewlab_trace::Signal;

use super::Run;

impl Run<'_> {
    pub(super) fn blocked_edges(&self) -> impl Iterator<Item = Edge> {
        self.faults.iter().filter_map(|fault| match *fault {
            Fault::Block { edge, tick, ticks } => {
                (tick + 1..=tick + ticks).contains(&self.state.tick).then_some(edge)
            }
            _ => None,
        })
    }

    /// Takes out of `order` the cells that rest, and puts last those that yield.
    pub(super) fn amend(&self, order: &mut Vec<CellId>) {
        let now = self.state.tick;
        for fault in self.faults.iter().filter(|fault| fault.tick() < now) {
            let Some(at) = order.iter().position(|&id| Some(id) == fault.cell()) else { continue };
            let mut births = self.state.construction.iter().flat_map(|built| &built.births);
            match *fault {
                _ if births.any(|it| it.body.cell.id == order[at] && it.tick > fault.tick()) => {}
                Fault::Pause { tick, ticks, .. } if now <= tick + ticks => _ = order.remove(at),
                Fault::Stop { .. } => _ = order.remove(at),
                Fault::Yield { tick, .. } if now == tick + 1 => order[at..].rotate_left(1),
                _ => {}
            }
        }
    }

    pub(super) fn strike(&mut self) {
        let (now, state) = (self.state.tick, &mut self.state);
        for fault in self.faults {
            let is_hit =
                |signal: &Signal| Some(signal.link) == fault.link() && signal.sent_tick == now;
            let hit = state.pending.iter_mut().filter(|signal| is_hit(signal));
            match *fault {
                Fault::Outage { tick, ticks, .. } if (tick..tick + ticks).contains(&now) => {
                    state.pending.retain(|signal| !is_hit(signal));
                }
                _ if fault.tick() != now => {}
                Fault::Drop { .. } => state.pending.retain(|signal| !is_hit(signal)),
                Fault::Delay { by, .. } => hit.for_each(|signal| signal.deliver_tick += by),
                Fault::Flip { .. } => hit.for_each(|signal| signal.bit ^= true),
                Fault::Duplicate { after, .. } => {
                    for signal in hit.map(|signal| *signal).collect::<Vec<_>>() {
                        if state.pending.len() < self.world.queue_capacity as usize {
                            let soonest = soonest(self.world, &state.pending, signal.link);
                            let (id, deliver_tick) =
                                (state.next_signal, soonest.max(signal.deliver_tick + after));
                            state.pending.push(Signal { id, deliver_tick, ..signal });
                            state.next_signal += 1;
                        }
                    }
                }
                Fault::Crash { cell, .. } => {
                    for cell in state.cells.iter_mut().filter(|living| living.id == cell) {
                        let declared = self.world.all_cells().find(|it| it.id == cell.id).unwrap();
                        for slot in declared.program.volatile() {
                            (cell.memory[slot.index()], cell.evidence[slot.index()]) = (0, None);
                        }
                    }
                }
                Fault::Outage { .. }
                | Fault::Block { .. }
                | Fault::Pause { .. }
                | Fault::Stop { .. }
                | Fault::Yield { .. } => {}
            }
        }
    }
}

/// The first tick at which a new signal may be due, as far as the order of its link goes.
pub(super) fn soonest(world: &Experiment, pending: &[Signal], link: LinkId) -> Tick {
    let keeps_order = world.all_links().any(|it| it.id == link && it.fifo);
    let ahead = pending.iter().filter(|signal| keeps_order && signal.link == link);
    ahead.map(|signal| signal.deliver_tick + 1).max().unwrap_or(0)
}
