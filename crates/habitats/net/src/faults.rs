//! Faults that strike signals.

use crewlab_experiment::{Fault, Tick};
use crewlab_trace::Signal;

use crate::packet::Packet;
use crate::{Network, Wiring};

impl Network {
    /// Applies `fault` to the signals that `link` sent at the fault's tick, which must be the tick
    /// that just ended. `hit` sees each signal that is lost, changed or made.
    ///
    /// An outage acts as a drop now, and lasts through [`continue_outages`](Self::continue_outages).
    pub fn strike(
        &mut self,
        wiring: &Wiring,
        link: usize,
        fault: &Fault,
        mut hit: impl FnMut(&Signal),
    ) {
        let tick = fault.tick();
        let fresh = self.first_open(tick);
        let is_target = |packet: &Packet| usize::from(packet.link) == link;
        let mut hit = |packet: &Packet| hit(&packet.signal(wiring));
        match *fault {
            Fault::Drop { .. } | Fault::Outage { .. } => {
                self.pending
                    .extract_if(fresh.., |packet| is_target(packet))
                    .for_each(|lost| hit(&lost));
            }
            Fault::Delay { by, .. } => {
                for packet in self.pending[fresh..].iter_mut().filter(|packet| is_target(packet)) {
                    packet.due = packet.due.saturating_add(by);
                    hit(packet);
                }
            }
            Fault::Flip { .. } => {
                for packet in self.pending[fresh..].iter_mut().filter(|packet| is_target(packet)) {
                    packet.bit = !packet.bit;
                    hit(packet);
                }
            }
            Fault::Duplicate { after, .. } => {
                for at in fresh..self.pending.len() {
                    let original = self.pending[at];
                    if is_target(&original) && self.pending.len() < wiring.capacity {
                        let mut due = original.due.saturating_add(after);
                        if wiring.wires[link].fifo {
                            due = due.max(self.tails[link].saturating_add(1));
                            self.tails[link] = due;
                        }
                        let copy = Packet { id: self.next_id, due, ..original };
                        self.next_id += 1;
                        self.pending.push(copy);
                        hit(&copy);
                    }
                }
            }
            Fault::Crash { .. }
            | Fault::Block { .. }
            | Fault::Pause { .. }
            | Fault::Stop { .. }
            | Fault::Yield { .. } => {}
        }
        self.find_tail(wiring, link);
        if let Fault::Outage { ticks: ticks @ 2.., .. } = *fault {
            self.keep_down(link, tick.saturating_add(ticks - 1));
        }
    }

    fn find_tail(&mut self, wiring: &Wiring, link: usize) {
        if wiring.wires[link].fifo {
            let last = self.pending.iter().rfind(|packet| usize::from(packet.link) == link);
            self.tails[link] = last.map_or(0, |packet| packet.due);
        }
    }

    fn keep_down(&mut self, link: usize, last: Tick) {
        match self.outages.binary_search_by_key(&link, |&(link, _)| link) {
            Ok(at) => self.outages[at].1 = last.max(self.outages[at].1),
            Err(at) => self.outages.insert(at, (link, last)),
        }
    }

    /// The links that are down, sorted, each with the last tick whose signals it loses.
    #[inline]
    pub fn outages(&self) -> &[(usize, Tick)] {
        &self.outages
    }

    /// Drops what the links that are down sent at `tick`, which just ended.
    pub fn continue_outages(&mut self, wiring: &Wiring, tick: Tick, mut hit: impl FnMut(&Signal)) {
        let fresh = self.pending.partition_point(|packet| packet.sent < tick);
        let is_down = |packet: &mut Packet| {
            self.outages.binary_search_by_key(&packet.link.into(), |&(link, _)| link).is_ok()
        };
        self.pending.extract_if(fresh.., is_down).for_each(|lost| hit(&lost.signal(wiring)));
        (0..self.outages.len()).for_each(|at| self.find_tail(wiring, self.outages[at].0));
        self.outages.retain(|&(_, last)| last > tick);
    }
}
