//! Events and faults.

use super::{Checker, Path};
use crate::{Edge, EventBody, Fault, Kind};

impl Checker<'_> {
    pub(super) fn events(&mut self) {
        let experiment = self.experiment;
        for (at, event) in experiment.events.iter().enumerate() {
            let ticks = 1..=experiment.ticks.max(1).into();
            self.problems.range(format_args!("events[{at}].tick"), event.tick, ticks);
            let path = format_args!("events[{at}].event");
            match event.event {
                EventBody::LinkEnabled { id, .. } => {
                    let initial = experiment.links.len();
                    self.initial(format_args!("{path}.id"), Kind::Link, id.0, initial);
                }
                EventBody::ValveEnabled { id, .. } => {
                    self.known(format_args!("{path}.id"), Kind::Valve, id.0);
                }
                EventBody::ClearMemory { cell } => {
                    let initial = experiment.cells.len();
                    self.initial(format_args!("{path}.cell"), Kind::Cell, cell.0, initial);
                }
                EventBody::EdgeBlocked { edge, .. } => {
                    self.needs_version(path, "`edge_blocked`", 2);
                    self.edge(format_args!("{path}.edge"), edge);
                }
            }
        }
    }

    fn edge(&mut self, path: Path, edge: Edge) {
        self.usable(format_args!("{path}.a"), edge.a);
        self.usable(format_args!("{path}.b"), edge.b);
        self.adjacent(path, "the ends of the edge", edge.a, edge.b);
        if edge.a > edge.b {
            let message = format_args!("{} must come before {}", edge.b, edge.a);
            self.problems.add("reversed_edge", path, message, "swap `a` and `b`");
        }
    }

    pub(crate) fn schedule(&mut self, schedule: &[Fault]) {
        let ticks = self.experiment.ticks;
        for (at, fault) in schedule.iter().enumerate() {
            self.problems.range(format_args!("[{at}].tick"), fault.tick(), 0..=ticks.into());
            if let Some(link) = fault.link() {
                self.known(format_args!("[{at}].link"), Kind::Link, link.0);
            }
            if let Some(cell) = fault.cell() {
                self.known(format_args!("[{at}].cell"), Kind::Cell, cell.0);
            }
            match *fault {
                Fault::Delay { by, .. } => self.lasting(format_args!("[{at}].by"), by),
                Fault::Outage { ticks, .. } | Fault::Pause { ticks, .. } => {
                    self.lasting(format_args!("[{at}].ticks"), ticks)
                }
                Fault::Block { edge, ticks, .. } => {
                    self.edge(format_args!("[{at}].edge"), edge);
                    self.lasting(format_args!("[{at}].ticks"), ticks);
                }
                Fault::Drop { .. }
                | Fault::Duplicate { .. }
                | Fault::Flip { .. }
                | Fault::Crash { .. }
                | Fault::Stop { .. }
                | Fault::Yield { .. } => {}
            }
        }
    }

    fn lasting(&mut self, path: Path, ticks: u32) {
        if ticks == 0 {
            let hint = "use 1 or more, or remove the fault";
            self.problems.add("invalid_fault", path, "a fault of 0 ticks does nothing", hint);
        }
    }
}
