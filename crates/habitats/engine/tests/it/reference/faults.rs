//! Faults.

use crewlab_experiment::{Edge, Fault};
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
                            let (id, deliver_tick) =
                                (state.next_signal, signal.deliver_tick + after);
                            state.pending.push(Signal { id, deliver_tick, ..signal });
                            state.next_signal += 1;
                        }
                    }
                }
                Fault::Crash { cell, .. } => {
                    for cell in state.cells.iter_mut().filter(|living| living.id == cell) {
                        (cell.memory, cell.evidence) = ([0; 4], [None; 4]);
                    }
                }
                Fault::Outage { .. } | Fault::Block { .. } => {}
            }
        }
    }
}
