//! What a cell sensed just before one of its turns.
//!
//! An observer sees the world only after each turn. So this starts from the end of the tick before,
//! follows what reaches the cell, and takes the cell's own deed back out of what it sees after.

use std::collections::BTreeMap;

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{BlueprintId, CellId, EventBody, Experiment, Fault, Names, Point, Slot};
use crewlab_rules::{Condition, Place, Relative, Rule, Senses, Site, Stage, Subject, Thing};
use crewlab_source::counted;
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::words;

/// Watches the one tick that follows the view it was made from.
pub(crate) struct Witness {
    pub(crate) perception: Perception,
    pub(crate) turn: Option<Activation>,
    /// The slots that a crash clears.
    volatile: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Perception {
    cell: CellId,
    pub(crate) senses: Senses,
    /// Of the blueprints whose sites are beside the cell.
    sites: BTreeMap<BlueprintId, Site>,
}

impl Witness {
    pub(crate) fn new(view: View, cell: CellId, places: &BTreeMap<Point, Place>) -> Option<Self> {
        let (before, experiment) = (view.cell(cell)?, view.experiment());
        let senses = Senses::default()
            .with_heading(before.heading())
            .with_cargo(before.cargo().is_some())
            .with_material(before.material().is_some())
            .with_place(places.get(&before.position()).copied().unwrap_or(Place::Floor));
        let memory = Slot::ALL.into_iter().zip(before.memory());
        let senses = memory.fold(senses, |senses, (slot, value)| senses.with_memory(slot, value));
        let sites = experiment.blueprints().iter();
        let near = sites.filter(|site| site.body.cell.position.is_adjacent(before.position()));
        let sites = near.filter_map(|it| Some((it.id, site(view, cell, it.id)?))).collect();
        let volatile = before.program().volatile().collect();
        Some(Self { perception: Perception { cell, senses, sites }, turn: None, volatile })
    }
}

impl Perception {
    fn forget(&mut self, cell: CellId) {
        if cell == self.cell {
            self.senses =
                Slot::ALL.into_iter().fold(self.senses, |senses, slot| senses.with_memory(slot, 0));
        }
    }

    /// The first condition of `rule` that did not hold.
    pub(crate) fn unmet(&self, rule: &Rule) -> Option<Condition> {
        rule.when.iter().copied().find(|&condition| !self.holds(condition))
    }

    fn holds(&self, condition: Condition) -> bool {
        if let Subject::Site(blueprint) = condition.subject() {
            return self.sites.get(&blueprint).is_some_and(|site| site.satisfies(condition));
        }
        self.senses.satisfy(condition)
    }

    /// What was so instead of `condition`, which did not hold.
    pub(crate) fn instead(&self, condition: Condition, names: &Names) -> String {
        let vocabulary = names.vocabulary(self.cell);
        let is =
            |wanted: bool, fact: &str| format!("it is {}{fact}", if wanted { "not " } else { "" });
        match condition {
            Condition::Carrying { value } => is(value, "carrying a spark"),
            Condition::AtSource { value } => is(value, "on a source"),
            Condition::AtDepot { value } => is(value, "on a depot"),
            Condition::AtBeacon { value } => is(value, "on a beacon"),
            Condition::AtReceiver { value } => is(value, "on a depot or a beacon"),
            Condition::HasMaterial { value } => is(value, "holding material"),
            Condition::Blocked { direction, value } => {
                format!("the way {direction} is {}", if value { "open" } else { "blocked" })
            }
            Condition::HasMessage { port, .. } | Condition::MessageBit { port, .. } => {
                let name = vocabulary.input(port);
                match self.senses.message(port) {
                    Some(bit) => format!("the message from {name} is {}", u8::from(bit)),
                    None => format!("there is no message from {name}"),
                }
            }
            Condition::Memory { slot, .. } => {
                words::slot(vocabulary, slot, self.senses.memory(slot))
            }
            Condition::Heading { .. } => format!("it faces {}", self.senses.heading()),
            Condition::AssemblyStage { blueprint, .. }
            | Condition::AssemblyEdits { blueprint, .. } => {
                let name = names.of(blueprint);
                match (self.sites.get(&blueprint), condition) {
                    (None, _) => format!("it is not beside the site of {name}"),
                    (Some(site), Condition::AssemblyStage { .. }) => {
                        format!("{name} is {}", site.stage)
                    }
                    (Some(Site { edits: None, .. }), _) => format!("another cell began {name}"),
                    (Some(&Site { edits: Some(count), .. }), _) => {
                        format!("{name} has {}", counted(count.into(), "edit"))
                    }
                }
            }
        }
    }
}

impl Observer for Witness {
    fn event(&mut self, event: &EventBody) {
        if let EventBody::ClearMemory { cell } = *event {
            self.perception.forget(cell);
        }
    }

    fn fault(&mut self, fault: &Fault, _: Option<&Signal>) {
        if matches!(*fault, Fault::Crash { cell, .. } if cell == self.perception.cell) {
            let cleared = self.volatile.iter();
            self.perception.senses =
                cleared.fold(self.perception.senses, |senses, &slot| senses.with_memory(slot, 0));
        }
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let sensed = &mut self.perception;
        if outcome == SignalOutcome::Delivered && signal.to_cell == sensed.cell {
            sensed.senses = sensed.senses.with_message(signal.to_port, Some(signal.bit));
        }
    }

    fn activation(&mut self, turn: &Activation, _: Effect, after: View<'_>) {
        let sensed = &mut self.perception;
        if turn.cell != sensed.cell {
            return;
        }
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
        self.turn = Some(*turn);
    }
}

fn site(view: View, cell: CellId, blueprint: BlueprintId) -> Option<Site> {
    let is_own = view.parent(blueprint).is_none_or(|parent| parent == cell);
    let edits = is_own.then(|| view.edits(blueprint).count() as u8);
    Some(Site { stage: view.stage(blueprint)?, edits })
}

fn is_barred(view: View, from: Point, to: Point) -> bool {
    let edge = crewlab_experiment::Edge::between(from, to);
    view.closed_edges()
        .chain(view.blocked_edges().iter().map(|&(edge, _)| edge))
        .any(|closed| closed == edge)
}

/// The tiles that are not floor.
pub(crate) fn places(experiment: &Experiment) -> BTreeMap<Point, Place> {
    let beacons = experiment.beacons.iter().map(|it| (it.position, Place::Beacon));
    let depots = experiment.depots.iter().map(|it| (it.position, Place::Depot));
    let sources = experiment.sources.iter().map(|it| (it.position, Place::Source));
    beacons.chain(depots).chain(sources).collect()
}
