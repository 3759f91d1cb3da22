//! The links of an experiment, arranged for look-up.

use crewlab_experiment::{Endpoint, Link, Point, Port, ValidExperiment};

/// Every link that can ever exist. Every [`Network`](crate::Network) of an experiment shares one.
#[derive(Debug)]
pub struct Wiring {
    pub(crate) wires: Vec<Wire>,
    /// As declared. Only an observer needs them.
    pub(crate) links: Vec<Link>,
    pub(crate) outlets: Vec<Outlet>,
    pub(crate) initial_links: usize,
    pub(crate) cells: usize,
    pub(crate) depots: usize,
    pub(crate) capacity: usize,
}

/// A link with its ends resolved.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wire {
    /// Where its signals start.
    pub sender: Sender,
    /// The cell that gets them.
    pub recipient: u16,
    /// Where it finds them.
    pub port: Port,
    pub(crate) delay: u8,
    /// Whether neither end can move, so that they are always adjacent.
    pub is_fixed: bool,
}

/// Where to find the sending end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    /// Wherever this cell now stands.
    Cell(u16),
    /// Always here.
    Depot(Point),
}

/// Something that links can leave from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlet {
    /// One output of this cell.
    Cell(usize, Port),
    /// This depot.
    Depot(usize),
}

impl Wiring {
    /// Resolves the links of `experiment`.
    pub fn new(experiment: &ValidExperiment) -> Self {
        let cell = |id| experiment.cell_index(id).expect("a valid link has its cells");
        let resolve = |&link: &Link| {
            let (sender, outlet) = match link.from {
                Endpoint::Cell { id, port } => {
                    (Sender::Cell(cell(id) as u16), Outlet::Cell(cell(id), port))
                }
                Endpoint::Depot { id } => {
                    let depot = experiment.depot_index(id).expect("a valid link has its depot");
                    (Sender::Depot(experiment.depots[depot].position), Outlet::Depot(depot))
                }
            };
            let is_mobile = |id| experiment.cell(id).is_some_and(|cell| cell.mobile);
            let sender_moves = matches!(link.from, Endpoint::Cell { id, .. } if is_mobile(id));
            let is_fixed = !sender_moves && !is_mobile(link.to_cell);
            let recipient = cell(link.to_cell) as u16;
            (
                Wire { sender, recipient, port: link.to_port, delay: link.delay as u8, is_fixed },
                outlet,
            )
        };
        let (wires, outlets) = experiment.all_links().map(resolve).unzip();
        Self {
            wires,
            links: experiment.all_links().copied().collect(),
            outlets,
            initial_links: experiment.links.len(),
            cells: experiment.all_cells().count(),
            depots: experiment.depots.len(),
            capacity: experiment.queue_capacity as usize,
        }
    }

    /// The initial links, then each blueprint's.
    #[inline]
    pub fn wires(&self) -> &[Wire] {
        &self.wires
    }

    /// The declarations of [`wires`](Self::wires).
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Numbers the outlets: four for each cell, then the depots.
    #[inline(always)]
    pub(crate) fn number(&self, outlet: Outlet) -> usize {
        match outlet {
            Outlet::Cell(cell, port) => 4 * cell + port.index(),
            Outlet::Depot(depot) => 4 * self.cells + depot,
        }
    }
}
