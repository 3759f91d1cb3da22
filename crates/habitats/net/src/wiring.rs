//! The links of an experiment, arranged for look-up.

use std::ops::Range;

use crewlab_experiment::{CellId, Endpoint, Link, LinkId, Point, Port, ValidExperiment};
use prefetch_index::prefetch_index;

/// Every link that can ever exist. Every [`Network`](crate::Network) of an experiment shares one.
#[derive(Debug)]
pub struct Wiring {
    pub(crate) wires: Vec<Wire>,
    pub(crate) outlets: Vec<Outlet>,
    /// Where the links of each outlet start in a network's `fans`, and last, where they all end.
    starts: Vec<u16>,
    pub(crate) capacity: usize,
    pub(crate) cells: usize,
}

/// A link with its ends resolved, and all that a signal on it implies.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wire {
    /// As declared.
    pub id: LinkId,
    /// Where its signals start.
    pub sender: Sender,
    /// The cell that gets them.
    pub recipient: u16,
    /// Where it finds them.
    pub port: Port,
    /// Whether neither end can move, so that they are always adjacent.
    pub is_fixed: bool,
    pub(crate) delay: u8,
    pub(crate) fifo: bool,
    pub(crate) from: Endpoint,
    pub(crate) to_cell: CellId,
}

impl Wire {
    pub(crate) const NOWHERE: Self = Self {
        id: LinkId(0),
        sender: Sender::Cell(0),
        recipient: 0,
        port: Port::ALL[0],
        is_fixed: true,
        delay: 0,
        fifo: false,
        from: Endpoint::Cell { id: CellId(0), port: Port::ALL[0] },
        to_cell: CellId(0),
    };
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
        let cells = experiment.all_cells().count();
        let mut wiring = Self {
            wires: experiment.all_links().map(|link| resolve(experiment, link)).collect(),
            outlets: Vec::new(),
            starts: vec![0; 4 * cells + experiment.depots.len() + 1],
            capacity: experiment.queue_capacity as usize,
            cells,
        };
        for link in experiment.all_links() {
            let outlet = outlet(experiment, link.from);
            let next = wiring.number(outlet) + 1;
            wiring.outlets.push(outlet);
            wiring.starts[next] += 1;
        }
        (1..wiring.starts.len()).for_each(|at| wiring.starts[at] += wiring.starts[at - 1]);
        wiring
    }

    /// The initial links, then each blueprint's.
    #[inline]
    pub fn wires(&self) -> &[Wire] {
        &self.wires
    }

    /// The most links that any one outlet can come to have.
    pub fn widest_fan(&self) -> u64 {
        self.starts.windows(2).map(|fan| u64::from(fan[1] - fan[0])).max().unwrap_or(0)
    }

    /// The stretch of a network's `fans` that is kept for `outlet`.
    #[inline(always)]
    pub(crate) fn fan(&self, outlet: Outlet) -> Range<usize> {
        let number = self.number(outlet);
        let end = self.starts[number + 1];
        self.starts[number].into()..end.into()
    }

    #[inline(always)]
    pub(crate) fn prefetch_fans(&self, cell: usize) {
        prefetch_index(&self.starts, 4 * cell);
    }

    /// Numbers the outlets: four for each cell, then the depots.
    #[inline(always)]
    fn number(&self, outlet: Outlet) -> usize {
        match outlet {
            Outlet::Cell(cell, port) => 4 * cell + port.index(),
            Outlet::Depot(depot) => 4 * self.cells + depot,
        }
    }
}

const DECLARED: &str = "a valid link has its ends";

fn outlet(experiment: &ValidExperiment, from: Endpoint) -> Outlet {
    match from {
        Endpoint::Cell { id, port } => {
            Outlet::Cell(experiment.cell_index(id).expect(DECLARED), port)
        }
        Endpoint::Depot { id } => Outlet::Depot(experiment.depot_index(id).expect(DECLARED)),
    }
}

fn resolve(experiment: &ValidExperiment, link: &Link) -> Wire {
    let is_mobile = |id| experiment.cell(id).is_some_and(|cell| cell.mobile);
    let sender_moves = matches!(link.from, Endpoint::Cell { id, .. } if is_mobile(id));
    Wire {
        id: link.id,
        sender: match outlet(experiment, link.from) {
            Outlet::Cell(cell, _) => Sender::Cell(cell as u16),
            Outlet::Depot(depot) => Sender::Depot(experiment.depots[depot].position),
        },
        recipient: experiment.cell_index(link.to_cell).expect(DECLARED) as u16,
        port: link.to_port,
        is_fixed: !sender_moves && !is_mobile(link.to_cell),
        delay: link.delay as u8,
        fifo: link.fifo,
        from: link.from,
        to_cell: link.to_cell,
    }
}
