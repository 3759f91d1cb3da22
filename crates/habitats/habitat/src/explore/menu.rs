//! The faults worth trying between two ticks, and the orders worth trying them in.
//!
//! Whatever is left out here gives the same run as a schedule that is offered and is no longer.

use crewlab_engine::{CellView, View};
use crewlab_experiment::ValidExperiment;
use crewlab_experiment::{
    Cell, CellId, Edge, Fault, FaultKind, Heading, LinkId, Point, Port, Tick,
};
use crewlab_rules::{Action, Condition};
use itertools::Itertools;

use super::Bounds;

/// Each round copies every state once more, so further ports share a round.
const ROUNDS_MAX: usize = 8;

/// Checked bounds, with what is needed to apply them quickly.
#[derive(Debug)]
pub(super) struct Menu {
    pub(super) bounds: Bounds,
    experiment: ValidExperiment,
    /// Sorted, with the tiles of cells that never move; only if blocks are tried.
    walls: Vec<Point>,
    /// The cells within bounds that can notice a block.
    walkers: Vec<CellId>,
    /// The last port of each round of faults but the last round. A link goes by the port that it feeds.
    pub(super) round_ends: Vec<(CellId, Port)>,
}

impl Menu {
    pub(super) fn new(experiment: &ValidExperiment, bounds: Bounds) -> Self {
        let (mut walls, mut walkers) = (Vec::new(), Vec::new());
        if bounds.has(FaultKind::Block) {
            let still =
                experiment.cells.iter().filter(|cell| !walks(cell)).map(|cell| cell.position);
            walls = experiment.walls.iter().copied().chain(still).sorted().collect();
            walkers = (experiment.all_cells())
                .filter(|cell| admits(&bounds.cells, cell.id) && (walks(cell) || looks(cell)))
                .map(|cell| cell.id)
                .collect();
        }
        // Delays give a message the most fates. Duplicates compete for the queue, so they do not commute.
        let has_rounds = bounds.has(FaultKind::Delay) && !bounds.has(FaultKind::Duplicate);
        let links = experiment.all_links().filter(|it| has_rounds && admits(&bounds.links, it.id));
        let ports = links.map(|link| (link.to_cell, link.to_port)).sorted().dedup().collect_vec();
        let rounds = ports.chunks(ports.len().div_ceil(ROUNDS_MAX).max(1));
        let round_ends = rounds.dropping_back(1).filter_map(|it| it.last().copied()).collect();
        Self { bounds, experiment: experiment.clone(), walls, walkers, round_ends }
    }

    /// A fault on no link is in the first round.
    pub(super) fn round_of(&self, fault: &Fault) -> usize {
        let link = fault.link().and_then(|link| self.experiment.link(link));
        link.map_or(0, |it| self.round_ends.partition_point(|&end| end < (it.to_cell, it.to_port)))
    }

    /// Lists the faults that would hit something now. `after_duplicate` says that one has just
    /// struck: a loss then differs from the same loss before it only if it left the queue full.
    pub(super) fn list(&self, view: View<'_>, after_duplicate: bool, open: &mut Vec<Fault>) {
        let tick = view.tick();
        if !self.is_unreliable_at(tick) {
            return;
        }
        let is_full = view.pending().len() >= self.experiment.queue_capacity as usize;
        let sent = view.pending().rev().take_while(|signal| signal.sent_tick == tick);
        let mut links: smallvec::SmallVec<[LinkId; 16]> = sent
            .map(|signal| signal.link)
            .filter(|&link| admits(&self.bounds.links, link))
            .collect();
        links.sort_unstable();
        links.dedup();
        let (delays, spans) = (1..=self.bounds.max_delay, 1..=self.span_max(tick));
        for kind in &self.bounds.kinds {
            let links = links.iter().copied();
            #[deny(clippy::wildcard_enum_match_arm)]
            match kind {
                FaultKind::Drop | FaultKind::Outage if after_duplicate && !is_full => {}
                FaultKind::Duplicate if is_full => {}
                FaultKind::Drop => open.extend(links.map(|link| Fault::Drop { link, tick })),
                FaultKind::Flip => open.extend(links.map(|link| Fault::Flip { link, tick })),
                FaultKind::Delay => open.extend(
                    (links.cartesian_product(delays.clone())).map(|(link, by)| Fault::Delay {
                        link,
                        tick,
                        by,
                    }),
                ),
                FaultKind::Duplicate => open.extend(
                    (links.cartesian_product(delays.clone()))
                        .map(|(link, after)| Fault::Duplicate { link, tick, after }),
                ),
                FaultKind::Outage => {
                    open.extend(
                        (links.cartesian_product(spans.clone()))
                            .map(|(link, ticks)| Fault::Outage { link, tick, ticks }),
                    )
                }
                FaultKind::Crash => open.extend(
                    (view.cells().filter(|&cell| self.can_crash(cell)))
                        .map(|cell| Fault::Crash { cell: cell.id(), tick }),
                ),
                FaultKind::Pause => open.extend(
                    (self.awake(view).cartesian_product(spans.clone()))
                        .map(|(cell, ticks)| Fault::Pause { cell, tick, ticks }),
                ),
                FaultKind::Stop => {
                    open.extend(self.awake(view).map(|cell| Fault::Stop { cell, tick }))
                }
                FaultKind::Yield => {}
                FaultKind::Block => open.extend(
                    (self.edges(view).cartesian_product(spans.clone()))
                        .map(|(edge, ticks)| Fault::Block { edge, tick, ticks }),
                ),
            }
        }
    }

    pub(super) fn is_unreliable_at(&self, tick: Tick) -> bool {
        self.bounds.reliable_after.is_none_or(|last| tick <= last)
    }

    /// The most ticks that an outage, a block or a pause starting now may last.
    fn span_max(&self, tick: Tick) -> u32 {
        let until_reliable = self.bounds.reliable_after.map(|last| (last - tick).saturating_add(1));
        self.bounds.max_delay.min(until_reliable.unwrap_or(u32::MAX))
    }

    fn can_crash(&self, cell: CellView<'_>) -> bool {
        let (memory, evidence) = (cell.memory(), cell.evidence());
        cell.program()
            .volatile()
            .any(|slot| (memory[slot.index()], evidence[slot.index()]) != (0, None))
            && admits(&self.bounds.cells, cell.id())
    }

    /// The cells within bounds that have a turn to lose. A pause that starts while another lasts is a
    /// shorter one that starts when that ends.
    fn awake<'a>(&'a self, view: View<'a>) -> impl Iterator<Item = CellId> + 'a {
        let cells = view.cells().filter(move |cell| !view.is_over() && !cell.is_resting());
        cells.map(CellView::id).filter(|&id| admits(&self.bounds.cells, id))
    }

    /// The open edges that a cell could try in the next tick. A block that starts sooner, or while
    /// another lasts, is a shorter one that starts when it first matters.
    fn edges<'a>(&'a self, view: View<'a>) -> impl Iterator<Item = Edge> + 'a {
        let is_usable = |point: &Point| {
            point.x < self.experiment.width
                && point.y < self.experiment.height
                && self.walls.binary_search(point).is_err()
        };
        let around = move |here: Point| {
            let neighbours = Heading::ALL.into_iter().filter_map(move |way| here.neighbour(way));
            neighbours.filter(is_usable).map(move |there| Edge::between(here, there))
        };
        (self.walkers.iter().filter_map(|&id| view.cell(id)))
            .flat_map(|cell| around(cell.position()))
            .filter(|edge| !view.blocked_edges().iter().any(|(blocked, _)| blocked == edge))
            .sorted_unstable()
            .dedup()
    }

    /// Whether `next` may follow the faults that have `struck` since the last tick. Faults that
    /// commute are tried in one order only.
    pub(super) fn may_follow(&self, struck: &[Fault], next: &Fault) -> bool {
        let Some(last) = struck.last() else { return true };
        match (last, next) {
            _ if !self.has_room(struck, next) => false,
            (Fault::Duplicate { .. }, _) if is_loss(next) => next.tick() < self.experiment.ticks,
            (Fault::Duplicate { .. }, Fault::Duplicate { .. }) => {
                last.link() <= next.link() || struck.iter().any(|other| self.race(other, next))
            }
            (Fault::Delay { .. }, Fault::Delay { .. }) => last <= next,
            (Fault::Block { edge: one, .. }, Fault::Block { edge: other, .. }) => one < other,
            _ => (rank(last), last.link(), last) < (rank(next), next.link(), next),
        }
    }

    /// Whether the message that `next` aims at can take it, on top of the faults that have `struck`.
    pub(super) fn has_room(&self, struck: &[Fault], next: &Fault) -> bool {
        let Some(link) = next.link() else { return !struck.contains(next) };
        let mut earlier = struck.iter().filter(|fault| fault.link() == Some(link));
        let most = match next {
            Fault::Delay { .. } | Fault::Duplicate { .. } => self.bounds.repeats() as usize,
            _ => 1,
        };
        // After the last tick the engine removes nothing, so a lost message can still seem open.
        earlier.clone().filter(|fault| fault.kind() == next.kind()).count() < most
            && !earlier.any(is_loss)
    }

    /// Whether both are duplicates bound for one port, where the first in the queue wins.
    fn race(&self, one: &Fault, other: &Fault) -> bool {
        let port = |fault: &Fault| match *fault {
            Fault::Duplicate { link, .. } => {
                self.experiment.link(link).map(|link| (link.to_cell, link.to_port))
            }
            _ => None,
        };
        port(one) == port(other)
    }
}

/// Losses come first, which leaves the most room for copies, and copies inherit flips and delays.
#[deny(clippy::wildcard_enum_match_arm)]
fn rank(fault: &Fault) -> u8 {
    match fault.kind() {
        FaultKind::Crash | FaultKind::Pause | FaultKind::Stop | FaultKind::Yield => 0,
        FaultKind::Block => 1,
        FaultKind::Drop | FaultKind::Outage => 2,
        FaultKind::Flip => 3,
        FaultKind::Delay => 4,
        FaultKind::Duplicate => 5,
    }
}

fn is_loss(fault: &Fault) -> bool {
    matches!(fault, Fault::Drop { .. } | Fault::Outage { .. })
}

/// An empty list admits everything.
fn admits<I: Ord>(sorted: &[I], id: I) -> bool {
    sorted.is_empty() || sorted.binary_search(&id).is_ok()
}

pub(super) fn walks(cell: &Cell) -> bool {
    cell.mobile
        && cell.program.rules().iter().any(|rule| matches!(rule.action, Action::Move { .. }))
}

pub(super) fn looks(cell: &Cell) -> bool {
    let mut conditions = cell.program.rules().iter().flat_map(|rule| &rule.when);
    conditions.any(|condition| matches!(condition, Condition::Blocked { .. }))
}
