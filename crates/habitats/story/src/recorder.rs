//! Working out what cells sensed just before their turns.
//!
//! An observer sees the world only after each turn. So this starts from the end of the tick before,
//! follows what reaches a cell, and takes the cell's own deed back out of what it sees after.

use std::collections::BTreeMap;

use crewlab_engine::{CellView, Effect, Observer, View};
use crewlab_experiment::{BlueprintId, CellId, Edge, EventBody, Experiment, Fault, Point, Slot};
use crewlab_rules::{Place, Relative, Senses, Site, Stage, Thing};
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::Sensed;

/// An observer that knows what each cell sensed before its turn in one tick.
pub struct SenseRecorder {
    /// The tiles that are not floor.
    places: BTreeMap<Point, Place>,
    watched: BTreeMap<CellId, Watched>,
}

struct Watched {
    sensed: Sensed,
    /// The slots that a crash clears.
    volatile: Vec<Slot>,
    taken: Option<Activation>,
}

impl SenseRecorder {
    /// It watches nothing until it is told to.
    pub fn new(experiment: &Experiment) -> Self {
        let beacons = experiment.beacons.iter().map(|it| (it.position, Place::Beacon));
        let depots = experiment.depots.iter().map(|it| (it.position, Place::Depot));
        let sources = experiment.sources.iter().map(|it| (it.position, Place::Source));
        Self { places: beacons.chain(depots).chain(sources).collect(), watched: BTreeMap::new() }
    }

    /// Watches these `cells` of `view` in the tick that follows it.
    pub fn watch<'a>(&mut self, view: View<'a>, cells: impl IntoIterator<Item = CellView<'a>>) {
        let start = |before: CellView| {
            let (cell, position) = (before.id(), before.position());
            let senses = Senses::default()
                .with_heading(before.heading())
                .with_cargo(before.cargo().is_some())
                .with_material(before.material().is_some())
                .with_place(self.places.get(&position).copied().unwrap_or(Place::Floor));
            let memory = Slot::ALL.into_iter().zip(before.memory());
            let senses = memory.fold(senses, |senses, (slot, byte)| senses.with_memory(slot, byte));
            let sites = view.experiment().blueprints().iter();
            let near = sites.filter(|site| site.body.cell.position.is_adjacent(position));
            let sites = near.filter_map(|it| Some((it.id, site(view, cell, it.id)?))).collect();
            let volatile = before.program().volatile().collect();
            (cell, Watched { sensed: Sensed { cell, senses, sites }, volatile, taken: None })
        };
        self.watched = cells.into_iter().map(start).collect();
    }

    /// What `cell` sensed in that tick and the turn that it took, if it had one.
    pub fn take(&mut self, cell: CellId) -> Option<(Sensed, Activation)> {
        let Watched { sensed, taken, .. } = self.watched.remove(&cell)?;
        Some((sensed, taken?))
    }
}

impl Observer for SenseRecorder {
    fn event(&mut self, event: &EventBody) {
        if let EventBody::ClearMemory { cell } = event
            && let Some(Watched { sensed, .. }) = self.watched.get_mut(cell)
        {
            sensed.senses = cleared(sensed.senses, &Slot::ALL);
        }
    }

    fn fault(&mut self, fault: &Fault, _: Option<&Signal>) {
        if let Fault::Crash { cell, .. } = fault
            && let Some(Watched { sensed, volatile, .. }) = self.watched.get_mut(cell)
        {
            sensed.senses = cleared(sensed.senses, volatile);
        }
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        if outcome == SignalOutcome::Delivered
            && let Some(Watched { sensed, .. }) = self.watched.get_mut(&signal.to_cell)
        {
            sensed.senses = sensed.senses.with_message(signal.to_port, Some(signal.bit));
        }
    }

    fn activation(&mut self, turn: &Activation, _: Effect, after: View<'_>) {
        let Some(Watched { sensed, taken, .. }) = self.watched.get_mut(&turn.cell) else { return };
        // Only its owner can change an assembly, so one that this turn changed stood as it had.
        let changed = (turn.action.thing())
            .filter(|&(thing, _)| thing == Thing::Blueprint && turn.success)
            .map(|(_, id)| BlueprintId(id));
        for (&blueprint, seen) in sensed.sites.iter_mut().filter(|(id, _)| Some(**id) != changed) {
            *seen = site(after, sensed.cell, blueprint).unwrap_or(*seen);
        }
        let experiment = after.experiment();
        let opened = changed
            .filter(|id| sensed.sites.get(id).is_some_and(|site| site.stage == Stage::Absent));
        let site = opened
            .and_then(|id| experiment.blueprint_index(id))
            .map(|at| experiment.blueprints()[at].body.cell.position);
        for direction in Relative::ALL {
            let heading = sensed.senses.heading().turned(direction);
            let tile = turn.position_before.neighbour(heading);
            let is_blocked = match tile {
                _ if tile == Some(turn.position_after) => false,
                // The new site hides what else stood in the way, which can only be a closed edge.
                Some(tile) if Some(tile) == site => is_barred(after, turn.position_before, tile),
                _ => after.is_obstructed(turn.position_before, heading),
            };
            sensed.senses = sensed.senses.with_blocked(direction, is_blocked);
        }
        *taken = Some(*turn);
    }
}

fn cleared(senses: Senses, slots: &[Slot]) -> Senses {
    slots.iter().fold(senses, |senses, &slot| senses.with_memory(slot, 0))
}

fn site(view: View, cell: CellId, blueprint: BlueprintId) -> Option<Site> {
    let is_own = view.parent(blueprint).is_none_or(|parent| parent == cell);
    let edits = is_own.then(|| view.edits(blueprint).count() as u8);
    Some(Site { stage: view.stage(blueprint)?, edits })
}

fn is_barred(view: View, from: Point, to: Point) -> bool {
    let edge = Edge::between(from, to);
    view.closed_edges()
        .chain(view.blocked_edges().iter().map(|&(edge, _)| edge))
        .any(|closed| closed == edge)
}
