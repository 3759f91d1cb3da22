//! The conditions and actions that can mean something to the cells of one role.

use crewlab_experiment::{Blueprint, CellId, Endpoint, Experiment};
use crewlab_rules::{
    Action, BitSource, Condition, Heading, Port, Relative, Rule, Slot, Stage, Write,
};
use itertools::{Itertools, iproduct};

use crate::dice::Dice;

/// A large world has thousands of stations, of which one cell can use few.
const STATIONS_MAX: usize = 8;

/// What a new rule is made of. Slots and values are drawn apart, from those that a program uses.
#[derive(Clone, Debug)]
pub(crate) struct Palette {
    conditions: Vec<Condition>,
    actions: Vec<Action>,
    inputs: Vec<Port>,
    /// Whether the crew has faults to survive.
    pub(super) hardens: bool,
}

impl Palette {
    pub(crate) fn new(world: &Experiment, cells: &[CellId], hardens: bool) -> Self {
        let mut ours = world.all_cells().filter(|cell| cells.contains(&cell.id));
        let places = ours.clone().map(|cell| cell.position).collect_vec();
        let is_mobile = ours.any(|cell| cell.mobile);
        let can_reach = |at| is_mobile || places.iter().any(|&it| it == at || it.is_adjacent(at));
        let inputs = world.all_links().filter(|link| cells.contains(&link.to_cell));
        let inputs = inputs.map(|link| link.to_port).unique().collect_vec();
        let outputs = world.all_links().filter_map(|link| match link.from {
            Endpoint::Cell { id, port } if cells.contains(&id) => Some(port),
            Endpoint::Cell { .. } | Endpoint::Depot { .. } => None,
        });
        let (slot, bit) = (Slot::ALL[0], BitSource::Constant { value: true });
        let mut conditions = Vec::new();
        let mut actions = vec![Action::Wait, Action::WriteMemory { slot, value: 0 }];
        for (&port, value) in iproduct!(&inputs, [false, true]) {
            conditions.extend([Condition::HasMessage { port, value }; 2]);
            conditions.push(Condition::MessageBit { port, value });
            actions.push(Action::TakeMessage { port, slot });
        }
        actions.extend(outputs.unique().flat_map(|port| [Action::Send { port, bit }; 2]));
        let valves = world.valves.iter().filter(|valve| can_reach(valve.position));
        actions.extend(valves.take(STATIONS_MAX).map(|it| Action::Route { valve: it.id, bit }));
        // A cell's heading is two bits of memory that cost no `remember`, even if it cannot walk.
        conditions.extend(Heading::ALL.map(|direction| Condition::Heading { direction }));
        actions.extend(Relative::ALL.map(|direction| Action::Turn { direction }));
        let mut palette = Self { conditions, actions, inputs, hardens };
        if is_mobile || world.sources.iter().any(|source| can_reach(source.position)) {
            palette.add_carrying();
        }
        palette.add_building(world, can_reach);
        palette
    }

    fn add_carrying(&mut self) {
        for value in [false, true] {
            self.conditions.extend([
                Condition::Carrying { value },
                Condition::Carrying { value },
                Condition::AtSource { value },
                Condition::AtDepot { value },
                Condition::AtBeacon { value },
                Condition::AtReceiver { value },
            ]);
            self.conditions
                .extend(Relative::ALL.map(|direction| Condition::Blocked { direction, value }));
            self.actions.extend([Action::Pickup, Action::Drop]);
        }
        self.actions.extend(Relative::ALL.map(|direction| Action::Move { direction }));
    }

    fn add_building(
        &mut self,
        world: &Experiment,
        can_reach: impl Fn(crewlab_experiment::Point) -> bool,
    ) {
        let stocks = world.stocks().iter().filter(|stock| can_reach(stock.position));
        for stock in stocks.take(STATIONS_MAX) {
            self.conditions.extend([false, true].map(|value| Condition::HasMaterial { value }));
            self.actions.push(Action::GatherMaterial { stock: stock.id });
        }
        let sites = world.blueprints().iter().filter(|it| can_reach(it.body.cell.position));
        for site in sites.take(STATIONS_MAX) {
            let blueprint = site.id;
            self.conditions
                .extend(Stage::ALL.map(|stage| Condition::AssemblyStage { blueprint, stage }));
            self.actions.extend([Action::Build { blueprint }, Action::Activate { blueprint }]);
            if world.version >= 4 {
                self.add_editing(site);
            }
        }
    }

    /// Each edit costs three times the child's length, so few of them are ever worth counting.
    fn add_editing(&mut self, site: &Blueprint) {
        let (blueprint, slot) = (site.id, Slot::ALL[0]);
        let rules = (0..).zip(site.body.cell.program.rules());
        let steering = rules.filter(|(_, rule)| rule.action.direction().is_some());
        self.actions.extend(steering.map(|(rule, _)| Action::EditDirection {
            blueprint,
            rule,
            slot,
        }));
        self.conditions.extend((0..4).map(|count| Condition::AssemblyEdits { blueprint, count }));
    }

    pub(super) fn condition(&self, rules: &[Rule], dice: &mut Dice) -> Condition {
        match dice.pick(&self.conditions) {
            Some(&condition) if dice.chance(70) => condition,
            _ => {
                let Write { slot, value } = write(rules, dice);
                Condition::Memory { slot, value }
            }
        }
    }

    pub(super) fn action(&self, rules: &[Rule], dice: &mut Dice) -> Action {
        let action = *dice.pick(&self.actions).unwrap_or(&Action::Wait);
        self.reworded(action, rules, dice)
    }

    /// The same kind of action with other arguments.
    pub(super) fn reworded(&self, action: Action, rules: &[Rule], dice: &mut Dice) -> Action {
        let direction = Relative::ALL[dice.below(4)];
        let Write { slot, value } = write(rules, dice);
        let slot_to_use = if dice.chance(50) { slot } else { Slot::ALL[dice.below(4)] };
        let bit = match dice.pick(&self.inputs) {
            Some(&port) if dice.chance(30) => BitSource::Message { port },
            _ if dice.chance(20) => BitSource::Constant { value: dice.chance(50) },
            _ => BitSource::Memory { slot: slot_to_use },
        };
        match action {
            Action::Move { .. } | Action::Turn { .. } if dice.chance(20) => {
                Action::Turn { direction }
            }
            Action::Move { .. } => Action::Move { direction },
            Action::Turn { .. } if dice.chance(30) => Action::Move { direction },
            Action::Turn { .. } => Action::Turn { direction },
            Action::WriteMemory { .. } => Action::WriteMemory { slot, value },
            Action::TakeMessage { port, .. } => Action::TakeMessage { port, slot: slot_to_use },
            Action::Send { port, .. } => Action::Send { port, bit },
            Action::Route { valve, .. } => Action::Route { valve, bit },
            Action::EditDirection { blueprint, rule, .. } => {
                Action::EditDirection { blueprint, rule, slot: slot_to_use }
            }
            Action::Wait
            | Action::Pickup
            | Action::Drop
            | Action::GatherMaterial { .. }
            | Action::Build { .. }
            | Action::Activate { .. } => action,
        }
    }
}

/// A slot and a value: mostly ones that the rules already test or write.
pub(super) fn write(rules: &[Rule], dice: &mut Dice) -> Write {
    let tested = rules.iter().flat_map(|rule| &rule.when).filter_map(|&condition| {
        let Condition::Memory { slot, value } = condition else { return None };
        Some(Write { slot, value })
    });
    let mut known = tested.chain(rules.iter().filter_map(|rule| rule.remember));
    let at = dice.below(known.clone().count());
    match (known.nth(at), dice.below(10)) {
        (Some(known), 0..6) => known,
        (Some(known), 6..8) => Write { value: dice.below(3) as u8, ..known },
        _ => Write { slot: Slot::ALL[dice.below(4)], value: dice.below(2) as u8 },
    }
}
