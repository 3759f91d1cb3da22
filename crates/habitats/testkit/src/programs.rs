//! Random programs.

use crewlab_experiment::{BlueprintId, Experiment, Heading, Point, Port, Program, Slot, StockId};
use crewlab_rules::{Action, BitSource, Condition, Relative, Rule, Stage};

use crate::crews::builder;
use crate::dice::Dice;
use crate::terse::{courier, hears, listener, relay, remembers, slot};

/// A program that any cell of `world` could run. Most of its rules are arbitrary.
pub fn program(world: &Experiment, seed: u64) -> Program {
    let mut dice = Dice::new(seed);
    let position = dice.pick(world.all_cells().map(|cell| cell.position));
    Author { dice: &mut dice, world }.program(position.unwrap_or(Point::new(0, 0)), 3)
}

pub(crate) struct Author<'a> {
    pub(crate) dice: &'a mut Dice,
    pub(crate) world: &'a Experiment,
}

impl Author<'_> {
    /// Arbitrary rules alone rarely finish a delivery or a child, so they are mixed into a trade
    /// that suits a cell at `position`.
    pub(crate) fn program(&mut self, position: Point, extra_max: u32) -> Program {
        let mut rules = self.trade(position);
        for _ in 0..self.dice.roll(u32::from(rules.is_empty())..=extra_max) {
            let at = self.dice.roll(0..=rules.len() as u32);
            rules.insert(at as usize, self.rule());
        }
        for rule in &mut rules {
            if self.dice.percent(25) {
                *rule = rule.clone().remembering(self.slot(), self.value());
            }
        }
        Program::new(rules)
    }

    fn trade(&mut self, position: Point) -> Vec<Rule> {
        let world = self.world;
        let stock = world.stocks().iter().find(|stock| stock.position == position);
        let sites =
            world.blueprints().iter().filter(|site| site.body.cell.position.is_adjacent(position));
        let valve = world.valves.iter().find(|valve| valve.position.is_adjacent(position));
        let on_source = world.sources.iter().any(|source| source.position == position);
        let trade = match (stock, self.dice.pick(sites), valve) {
            (Some(stock), Some(site), _) if self.dice.percent(85) => {
                return self.builder(stock.id, site.id);
            }
            _ if on_source && self.dice.percent(85) => courier(),
            (_, _, Some(valve)) if self.dice.percent(60) => {
                Program::new([Rule::new([], Action::Route { valve: valve.id, bit: self.bit() })])
            }
            _ => return self.talk(),
        };
        trade.rules().to_vec()
    }

    /// A builder that may try, once, a step that its stage does not call for.
    fn builder(&mut self, stock: StockId, blueprint: BlueprintId) -> Vec<Rule> {
        let when = [
            Condition::AssemblyStage { blueprint, stage: self.dice.of(Stage::ALL) },
            remembers(3, 0),
        ];
        let action = self.dice.of([Action::Build { blueprint }, Action::Activate { blueprint }]);
        let slip = Rule::new(when, action).remembering(slot(3), 9);
        let edits = if self.world.version == 4 { self.editor(blueprint) } else { Vec::new() };
        [&[slip], &edits[..], builder(stock.0, blueprint.0).rules()].concat()
    }

    /// Counts slot 2 up through the directions and one more, with an edit at each value.
    fn editor(&mut self, blueprint: BlueprintId) -> Vec<Rule> {
        let ready = Condition::AssemblyStage { blueprint, stage: Stage::Ready };
        let enough = Condition::AssemblyEdits { blueprint, count: self.dice.of([1, 2, 3, 8]) };
        let mut rules = Vec::new();
        if self.dice.percent(75) {
            rules.push(Rule::new([enough, ready], Action::Activate { blueprint }));
        }
        for value in 0..=4 {
            let from = if self.dice.percent(80) { slot(2) } else { self.slot() };
            let edit = Action::EditDirection {
                blueprint,
                rule: self.dice.of([0, 0, 0, 1, 2]),
                slot: from,
            };
            let next = if value == 4 && self.dice.flip() { 0 } else { value + 1 };
            rules.push(Rule::new([ready, remembers(2, value)], edit).remembering(slot(2), next));
        }
        rules
    }

    /// A short program with directions to edit.
    pub(crate) fn walker(&mut self) -> Program {
        let [first, second] = [(); 2].map(|()| self.dice.of(Relative::ALL));
        let step = Rule::new([], Action::Move { direction: first });
        let blocked = Condition::Blocked { direction: Relative::Forward, value: true };
        match self.dice.roll(0..=2) {
            0 => Program::new([step]),
            1 => Program::new([Rule::new([blocked], Action::Turn { direction: second }), step]),
            _ => Program::new([self.rule(), step]),
        }
    }

    fn talk(&mut self) -> Vec<Rule> {
        let call = Rule::new([], Action::Send { port: self.port(), bit: self.bit() });
        match self.dice.roll(0..=4) {
            0 => Vec::new(),
            1 => vec![call],
            2 => vec![relay().rules()[0].clone(), call],
            3 => vec![listener().rules()[0].clone(), call],
            _ => vec![Rule::new([hears(0)], self.action()), call],
        }
    }

    fn rule(&mut self) -> Rule {
        let when: Vec<_> =
            (0..self.dice.of([0, 1, 1, 1, 2, 2, 3])).map(|_| self.condition()).collect();
        Rule::new(when, self.action())
    }

    fn condition(&mut self) -> Condition {
        let value = self.dice.flip();
        let blueprint = self.dice.pick(self.world.blueprints().iter().map(|site| site.id));
        match (self.dice.roll(0..=13), blueprint) {
            (0, _) => Condition::Carrying { value },
            (1, _) => Condition::AtSource { value },
            (2, _) => Condition::AtDepot { value },
            (3, _) => Condition::AtBeacon { value },
            (4, _) => Condition::AtReceiver { value },
            (5 | 6, _) => Condition::Blocked { direction: self.dice.of(Relative::ALL), value },
            (7, _) => Condition::HasMessage { port: self.port(), value },
            (8, _) => Condition::MessageBit { port: self.port(), value },
            (9, _) => Condition::Heading { direction: self.dice.of(Heading::ALL) },
            (10, _) if self.world.version >= 3 => Condition::HasMaterial { value },
            (12, Some(blueprint)) if self.world.version == 4 => {
                Condition::AssemblyEdits { blueprint, count: self.dice.of([0, 0, 1, 2]) }
            }
            (11, Some(blueprint)) => {
                Condition::AssemblyStage { blueprint, stage: self.dice.of(Stage::ALL) }
            }
            _ => Condition::Memory { slot: self.slot(), value: self.value() },
        }
    }

    fn action(&mut self) -> Action {
        let direction = self.dice.of(Relative::ALL);
        let valve = self.dice.pick(self.world.valves.iter().map(|valve| valve.id));
        let stock = self.dice.pick(self.world.stocks().iter().map(|stock| stock.id));
        let blueprint = self.dice.pick(self.world.blueprints().iter().map(|site| site.id));
        let action = match self.dice.roll(0..=13) {
            0 | 1 => Some(Action::Move { direction }),
            2 => Some(Action::Turn { direction }),
            3 => Some(Action::Pickup),
            4 => Some(Action::Drop),
            5 => Some(Action::Wait),
            6 => Some(Action::WriteMemory { slot: self.slot(), value: self.value() }),
            7 => Some(Action::TakeMessage { port: self.port(), slot: self.slot() }),
            8 => valve.map(|valve| Action::Route { valve, bit: self.bit() }),
            9 => stock.map(|stock| Action::GatherMaterial { stock }),
            10 => blueprint.map(|blueprint| Action::Build { blueprint }),
            11 => blueprint.map(|blueprint| Action::Activate { blueprint }),
            12 if self.world.version == 4 => blueprint.map(|blueprint| Action::EditDirection {
                blueprint,
                rule: 0,
                slot: self.slot(),
            }),
            _ => None,
        };
        action.unwrap_or_else(|| Action::Send { port: self.port(), bit: self.bit() })
    }

    fn bit(&mut self) -> BitSource {
        match self.dice.roll(0..=4) {
            0 | 1 => BitSource::Constant { value: self.dice.flip() },
            2 | 3 => BitSource::Memory { slot: self.slot() },
            _ => BitSource::Message { port: self.port() },
        }
    }

    fn port(&mut self) -> Port {
        self.dice.mostly_first(Port::ALL)
    }

    fn slot(&mut self) -> Slot {
        self.dice.mostly_first(Slot::ALL)
    }

    fn value(&mut self) -> u8 {
        self.dice.of([0, 0, 1, 1, 2, 255])
    }
}
