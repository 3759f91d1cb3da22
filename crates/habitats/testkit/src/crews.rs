//! Designed worlds.

use crewlab_experiment::{
    BeaconId, Blueprint, BlueprintId, Body, Cell, CellId, Construction, Depot, DepotId, Endpoint,
    Experiment, Heading, Link, LinkId, Point, Program, Stock, StockId, Tick, TokenId, Valve,
    ValveId,
};
use crewlab_rules::{Action, BitSource, Condition, Relative, Rule, Stage};

use crate::terse::{
    beacon, cell, courier, hears, link, listener, port, relay, remembers, say, slot, source,
};

/// The side of the square that one squad of [`squads`] works in.
const SQUAD_SIDE: u16 = 6;

/// Couriers and relays, in squads of five, with fuel to spare.
///
/// In each squad two couriers cross paths, so the order in which they act matters, and a line of
/// three cells passes an alternating bit along. The last squad is cut short to make up `cells`.
///
/// ```text
/// C R s . . .     s source, where a courier starts
/// . L . . . .     b beacon
/// s . . . b #     C caller, R relay, L listener
/// . . . . . .
/// . . b . . .
/// . . # . . .
/// ```
pub fn squads(cells: u16, ticks: Tick) -> Experiment {
    let count = cells.div_ceil(5);
    let columns = (count - 1).isqrt() + 1;
    let mut world =
        Experiment::new(columns * SQUAD_SIDE, count.div_ceil(columns) * SQUAD_SIDE, ticks);
    (world.seed, world.fuel, world.queue_capacity) = (1, u64::MAX, 128.max(2 * u32::from(count)));
    let sparks = (ticks / 10 + 1).min(500_000 / u32::from(count));
    let caller = Program::new([
        Rule::new([remembers(0, 0)], say(false)).remembering(slot(0), 1),
        Rule::new([], say(true)).remembering(slot(0), 0),
    ]);
    let (courier, talkers) = (courier(), [caller, relay(), listener()]);
    for squad in 0..count {
        let (left, top) = (squad % columns * SQUAD_SIDE, squad / columns * SQUAD_SIDE);
        for (lane, heading) in (2 * squad..).zip([Heading::East, Heading::South]) {
            let at = |along| {
                if heading == Heading::East {
                    (left + along, top + 2)
                } else {
                    (left + 2, top + along)
                }
            };
            world.sources.push(source(
                lane,
                at(0),
                u32::from(lane) * sparks,
                (0..sparks).map(|_| true),
            ));
            world.beacons.push(beacon(lane, at(4), true));
            world.walls.push(Point::new(at(5).0, at(5).1));
            world
                .cells
                .push(Cell { heading, ..cell(5 * squad + lane % 2, at(0), courier.clone()) });
        }
        let first = 5 * squad + 2;
        for (at, (x, y)) in (0..).zip([(0, 0), (1, 0), (1, 1)]) {
            let talker = cell(first + at, (left + x, top + y), talkers[usize::from(at)].clone());
            world.cells.push(Cell { mobile: false, ..talker });
        }
        world.links.extend((0..2).map(|hop| link(2 * squad + hop, first + hop, first + hop + 1)));
    }
    world.cells.truncate(cells.into());
    world.links.retain(|link| link.to_cell.0 < cells);
    world
}

/// A world with one of everything, which passes in its 60 ticks.
///
/// Courier 1 takes sparks 1 to 3 from source 1 to depot 1, which reports on link 1 to relay 2.
/// Builder 3 gathers token 1 from stock 1 and builds blueprint 1. That is keeper 4, which hears the
/// relay on link 2 and has valve 1 route each spark to beacon 0 or 1.
///
/// ```text
/// . . . . . . . . . . . .
/// . . . . . . . . . R K B
/// s . . . . . . . . d v 1
/// . . . . . . . . . . 0 .
/// ```
pub fn workshop() -> Experiment {
    let mut world = Experiment::new(12, 4, 60);
    world.sources.push(source(1, (0, 2), 1, [true, false, true]));
    world.depots.push(Depot { id: DepotId(1), position: Point::new(9, 2), capacity: 2 });
    world.beacons.extend([beacon(0, (10, 3), false), beacon(1, (11, 2), true)]);
    world.beacons.iter_mut().for_each(|beacon| beacon.required_deliveries = 1);
    world.valves.push(Valve {
        id: ValveId(1),
        position: Point::new(10, 2),
        depot: DepotId(1),
        beacon_zero: BeaconId(0),
        beacon_one: BeaconId(1),
        enabled: true,
    });
    let back =
        Rule::new([Condition::AtDepot { value: true }], Action::Move { direction: Relative::Back });
    let mut rules = courier().rules().to_vec();
    rules.insert(2, back);
    world.cells.extend([
        cell(1, (0, 2), Program::new(rules)),
        cell(2, (9, 1), relay()),
        cell(3, (11, 1), builder(1, 1)),
    ]);
    let report = Link::new(LinkId(1), Endpoint::Depot { id: DepotId(1) }, CellId(2), port(0));
    world.links.push(Link { delay: 8, ..report });
    let route = Action::Route { valve: ValveId(1), bit: BitSource::Memory { slot: slot(0) } };
    let keeper = Program::new([
        Rule::new([hears(0)], Action::TakeMessage { port: port(0), slot: slot(0) })
            .remembering(slot(1), 1),
        Rule::new([remembers(1, 1)], route).remembering(slot(1), 0),
    ]);
    let body = Body { cell: cell(4, (10, 1), keeper), links: vec![link(2, 2, 4)] };
    world.construction = Some(Construction {
        stocks: vec![Stock {
            id: StockId(1),
            position: Point::new(11, 1),
            units: vec![TokenId(1)],
        }],
        blueprints: vec![Blueprint { id: BlueprintId(1), body }],
    });
    world
}

/// The [`workshop`] in version 4. The keeper has a third rule, which turns it, and the builder edits
/// that to `left` and then to `right` before the birth.
pub fn editing_workshop() -> Experiment {
    let mut world = Experiment { version: 4, activation_fuel: 16_384, ..workshop() };
    let (blueprint, turn) = (BlueprintId(1), Action::Turn { direction: Relative::Forward });
    let ready = Condition::AssemblyStage { blueprint, stage: Stage::Ready };
    let edit = |count| {
        let edit = Action::EditDirection { blueprint, rule: 2, slot: slot(0) };
        Rule::new([ready, Condition::AssemblyEdits { blueprint, count }], edit)
            .remembering(slot(0), 2)
    };
    world.cells[2].memory[0] = 1;
    world.cells[2].program = Program::new([&[edit(0), edit(1)], builder(1, 1).rules()].concat());
    let keeper = world.all_cells_mut().last().expect("the workshop has a child");
    keeper.program = Program::new([keeper.program.rules(), &[Rule::new([], turn)]].concat());
    world
}

/// Stands on `stock`, and builds the adjacent `blueprint` from it.
pub fn builder(stock: u16, blueprint: u16) -> Program {
    let (stock, blueprint) = (StockId(stock), BlueprintId(blueprint));
    let at = |stage| Condition::AssemblyStage { blueprint, stage };
    Program::new([
        Rule::new([at(Stage::Born)], Action::Wait),
        Rule::new(
            [at(Stage::Absent), Condition::HasMaterial { value: false }],
            Action::GatherMaterial { stock },
        ),
        Rule::new([at(Stage::Ready)], Action::Activate { blueprint }),
        Rule::new([], Action::Build { blueprint }),
    ])
}
