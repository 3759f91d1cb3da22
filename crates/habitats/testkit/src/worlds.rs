//! Random worlds.

use crewlab_experiment::{
    Beacon, BeaconId, Blueprint, BlueprintId, Body, Cell, CellId, Construction, Depot, DepotId,
    Edge, Endpoint, Event, EventBody, Experiment, Heading, Limits, Link, LinkId, Point, Port,
    Program, Stock, StockId, TokenId, ValidExperiment, Valve, ValveId,
};

use crate::dice::Dice;
use crate::programs::Author;
use crate::terse::source;

/// A valid world of at most 5 by 5 tiles, 9 cells and 48 ticks, the same for the same `seed`.
///
/// It has fuel to spare. One in five has little activation fuel, and one in six a short queue;
/// without that, it is within Platonik's limits. Between them, worlds reach every action, failure
/// and fate of a signal.
///
/// # Panics
/// If the world that it draws is invalid, which is a bug here.
pub fn world(seed: u64) -> ValidExperiment {
    draw(seed, false)
}

/// As [`world`], but of version 4 and up to 64 ticks, with builders that edit children who walk.
pub fn editing_world(seed: u64) -> ValidExperiment {
    draw(seed, true)
}

fn draw(seed: u64, edits: bool) -> ValidExperiment {
    let mut dice = Dice::new(seed);
    let world =
        Experiment::new(dice.roll(3..=5) as u16, dice.roll(3..=5) as u16, dice.roll(1..=32));
    let mut ids: Vec<u16> = (0..60).chain([300, u16::MAX]).collect();
    dice.shuffle(&mut ids);
    let mut draft = Draft { dice, world, ids };
    draft.budgets();
    if edits {
        let Draft { dice, world, .. } = &mut draft;
        (world.version, world.ticks) = (4, world.ticks + 16);
        world.activation_fuel = if dice.percent(15) { dice.roll(200..=1200) } else { 16_384 };
    }
    draft.stations();
    draft.crew();
    if edits || draft.world.version == 3 && draft.dice.percent(70) {
        draft.construction();
    }
    draft.walls();
    draft.programs();
    draft.events();
    draft
        .world
        .validate(Limits::CREWLAB)
        .unwrap_or_else(|problems| panic!("seed {seed}: {problems}"))
}

fn tiles(world: &Experiment) -> impl Iterator<Item = Point> + '_ {
    let all = (0..world.width).flat_map(|x| (0..world.height).map(move |y| Point::new(x, y)));
    all.filter(|tile| !world.walls.contains(tile))
}

/// An edge near some cell's start, so that it has a chance to matter.
pub(crate) fn edge(dice: &mut Dice, world: &Experiment) -> Option<Edge> {
    let near = dice.pick(world.cells.iter().map(|cell| cell.position))?;
    Some(Edge::between(near, dice.pick(tiles(world).filter(|tile| tile.is_adjacent(near)))?))
}

struct Draft {
    dice: Dice,
    world: Experiment,
    /// Ids not yet used, in no order, so that nothing can lean on an id being a position.
    ids: Vec<u16>,
}

impl Draft {
    fn id(&mut self) -> u16 {
        self.ids.pop().expect("a small world has fewer things than there are ids")
    }

    fn budgets(&mut self) {
        let Self { dice, world, .. } = self;
        (world.version, world.seed) = (dice.of([1, 2, 3, 3, 3]), dice.any() >> dice.roll(0..=63));
        world.activation_fuel = if dice.percent(20) { dice.roll(4..=48) } else { 1024 };
        if dice.percent(16) {
            world.queue_capacity = dice.roll(1..=4);
        }
    }

    fn station_tiles(&self) -> Vec<Point> {
        let world = &self.world;
        (world.sources.iter().map(|source| source.position))
            .chain(world.depots.iter().map(|depot| depot.position))
            .chain(world.beacons.iter().map(|beacon| beacon.position))
            .chain(world.valves.iter().map(|valve| valve.position))
            .collect()
    }

    /// A tile that is not `taken`: beside one of `near` if there is such a tile.
    fn tile(&mut self, taken: &[Point], near: &[Point]) -> Option<Point> {
        let free = || tiles(&self.world).filter(|tile| !taken.contains(tile));
        let beside = free().filter(|tile| near.iter().any(|near| near.is_adjacent(*tile)));
        self.dice.pick(beside).or_else(|| self.dice.pick(free()))
    }

    fn stations(&mut self) {
        let centre = Point::new(1, self.dice.roll(1..=u32::from(self.world.height) - 2) as u16);
        let mut around: Vec<Point> =
            Heading::ALL.iter().filter_map(|&way| centre.neighbour(way)).collect();
        self.dice.shuffle(&mut around);
        let beacon_zero = self.beacon(around[0], false);
        if self.dice.percent(70) {
            let (beacon_one, depot) = (self.beacon(around[1], true), DepotId(self.id()));
            self.world.depots.push(Depot {
                id: depot,
                position: around[2],
                capacity: self.dice.of([1, 2, 9]),
            });
            let (id, enabled) = (ValveId(self.id()), self.dice.percent(85));
            self.world.valves.push(Valve {
                id,
                position: centre,
                depot,
                beacon_zero,
                beacon_one,
                enabled,
            });
        }
        for first in (0..self.dice.of([0, 1, 1, 2])).map(|count| count * 1000) {
            let receiver = self.world.depots.first().map_or(around[0], |depot| depot.position);
            let Some(Point { x, y }) = self.tile(&self.station_tiles(), &[receiver]) else { break };
            let bits: Vec<bool> =
                (0..self.dice.roll(0..=5)).map(|_| self.dice.percent(30)).collect();
            let source = source(self.id(), (x, y), first, bits);
            self.world.sources.push(source);
        }
    }

    fn beacon(&mut self, position: Point, accepts: bool) -> BeaconId {
        let (id, dice) = (BeaconId(self.id()), &mut self.dice);
        self.world.beacons.push(Beacon {
            initial_charge: dice.of([1, 3, 20, 500]),
            drain_every: dice.roll(1..=5),
            drain_amount: dice.roll(1..=3),
            spark_charge: dice.roll(1..=9),
            required_deliveries: dice.of([0, 0, 1]),
            ..Beacon::new(id, position, accepts)
        });
        id
    }

    fn cell(&mut self, position: Point) -> Cell {
        let (id, dice) = (CellId(self.id()), &mut self.dice);
        let memory = [(); 4].map(|()| dice.of([0, 0, 1, 2]));
        Cell {
            id,
            position,
            heading: dice.of(Heading::ALL),
            mobile: dice.percent(75),
            memory,
            program: Program::idle(),
        }
    }

    fn cell_tiles(&self) -> Vec<Point> {
        self.world.all_cells().map(|cell| cell.position).collect()
    }

    fn crew(&mut self) {
        let depot = self.world.depots.first().map(|depot| depot.position);
        for position in self.world.sources.iter().map(|source| source.position).collect::<Vec<_>>()
        {
            let mut courier = self.cell(position);
            let towards = Heading::ALL
                .into_iter()
                .find(|&way| depot.is_some() && position.neighbour(way) == depot);
            courier.heading = towards.unwrap_or(courier.heading);
            self.world.cells.push(courier);
        }
        for _ in 0..self.dice.roll(1..=4) {
            let near: Vec<Point> = self.cell_tiles().into_iter().chain(depot).collect();
            let Some(position) = self.tile(&near, &near) else { break };
            let cell = self.cell(position);
            self.world.cells.push(cell);
        }
        for _ in 0..self.dice.roll(0..=10) {
            let recipient =
                self.dice.pick(self.world.cells.iter().map(|cell| (cell.id, cell.position)));
            let link = recipient.and_then(|(id, position)| self.link_to(id, position));
            self.world.links.extend(link);
        }
    }

    /// A link to a cell at `position`, from an adjacent depot or initial cell.
    fn link_to(&mut self, to_cell: CellId, position: Point) -> Option<Link> {
        let port = self.dice.mostly_first(Port::ALL);
        let cells = self
            .world
            .cells
            .iter()
            .map(|cell| (cell.position, Endpoint::Cell { id: cell.id, port }));
        let depots = self
            .world
            .depots
            .iter()
            .map(|depot| (depot.position, Endpoint::Depot { id: depot.id }));
        let (_, from) =
            self.dice.pick(cells.chain(depots).filter(|(at, _)| at.is_adjacent(position)))?;
        let (id, dice) = (LinkId(self.id()), &mut self.dice);
        let (delay, enabled) = (dice.of([1, 1, 1, 2, 3, 16]), dice.percent(90));
        Some(Link {
            id,
            from,
            to_cell,
            to_port: dice.mostly_first(Port::ALL),
            delay,
            enabled,
            fifo: false,
        })
    }

    fn construction(&mut self) {
        self.world.ticks += 16;
        let (mut blueprints, mut stocks) = (Vec::<Blueprint>::new(), Vec::new());
        let mut crew = self.cell_tiles();
        for _ in 0..self.dice.roll(1..=3) {
            let sites: Vec<Point> = blueprints.iter().map(|site| site.body.cell.position).collect();
            let taken = if self.dice.percent(90) { &crew } else { &sites };
            let Some(site) = self.tile(taken, &crew) else { break };
            blueprints.push(Blueprint { id: BlueprintId(self.id()), body: self.body(site) });
            crew.push(site);
        }
        crew.sort();
        crew.dedup();
        crew.retain(|tile| {
            blueprints.iter().any(|site| site.body.cell.position.is_adjacent(*tile))
        });
        self.dice.shuffle(&mut crew);
        for (first, &position) in (0..4).map(|count| count * 10).zip(&crew) {
            let units = (first..first + self.dice.of([0, 1, 1, 2, 2])).map(TokenId).collect();
            stocks.push(Stock { id: StockId(self.id()), position, units });
        }
        self.world.construction =
            (!blueprints.is_empty()).then_some(Construction { stocks, blueprints });
    }

    fn body(&mut self, site: Point) -> Body {
        let cell = self.cell(site);
        let mut links: Vec<Link> =
            (0..self.dice.roll(0..=3)).filter_map(|_| self.link_to(cell.id, site)).collect();
        for link in &mut links {
            if let (Endpoint::Cell { id, port }, true) = (link.from, self.dice.percent(40)) {
                (link.from, link.to_cell) = (Endpoint::Cell { id: cell.id, port }, id);
            }
        }
        Body { cell, links }
    }

    fn walls(&mut self) {
        let taken = [self.station_tiles(), self.cell_tiles()].concat();
        for _ in 0..self.dice.roll(0..=3) {
            let wall = self.tile(&taken, &[]);
            self.world.walls.extend(wall);
        }
    }

    /// A child's program is short, so that it can be copied within the run.
    fn programs(&mut self) {
        let mut author = Author { dice: &mut self.dice, world: &self.world };
        let cells = self.world.all_cells().enumerate();
        let programs: Vec<Program> = cells
            .map(|(at, cell)| match at < self.world.cells.len() {
                true => author.program(cell.position, 3),
                false if self.world.version == 4 => author.walker(),
                false => author.program(cell.position, 1),
            })
            .collect();
        self.world.all_cells_mut().zip(programs).for_each(|(cell, program)| cell.program = program);
    }

    fn events(&mut self) {
        let Self { dice, world, .. } = self;
        for _ in 0..dice.roll(0..=8) {
            let enabled = dice.flip();
            let event = match dice.roll(0..=4) {
                0 => dice
                    .pick(&world.links)
                    .map(|link| EventBody::LinkEnabled { id: link.id, enabled }),
                1 => dice
                    .pick(&world.valves)
                    .map(|valve| EventBody::ValveEnabled { id: valve.id, enabled }),
                2 => dice.pick(&world.cells).map(|cell| EventBody::ClearMemory { cell: cell.id }),
                _ if world.version == 1 => None,
                _ => edge(dice, world)
                    .map(|edge| EventBody::EdgeBlocked { edge, blocked: dice.percent(65) }),
            };
            let tick = dice.roll(1..=world.ticks);
            world.events.extend(event.map(|event| Event { tick, event }));
        }
    }
}
