//! The worlds that are measured. Each series grows one thing.

use crewlab_experiment::{
    Endpoint, Event, EventBody, Experiment, Limits, LinkId, Names, Point, Program, Tick,
};
use crewlab_grade::{Contract, Lane, Mission};
use crewlab_rules::Action;
use crewlab_source::Source;
use crewlab_testkit::crews::squads;
use crewlab_worldfile::{World, beside};

use crate::Result;
use crate::process::checkout;

const TICKS: Tick = 128;

type Envelope = (&'static str, fn() -> Result<World>);

pub(super) const ENVELOPES: &[Envelope] = &[
    ("10 cells", || plain(squads(10, TICKS))),
    ("1,000 cells", || plain(squads(1000, TICKS))),
    ("4,096 cells", || plain(squads(4096, TICKS))),
    ("16,000 cells", || plain(squads(16_000, TICKS))),
    ("65,000 cells", || plain(squads(65_000, TICKS))),
    ("10,000 ticks", || plain(Experiment { ticks: 10_000, ..squads(10, TICKS) })),
    ("1,000,000 ticks", || plain(Experiment { ticks: 1_000_000, ..squads(10, TICKS) })),
    ("4,096 × 4,096 tiles", || {
        plain(Experiment { width: 4096, height: 4096, ..squads(1000, TICKS) })
    }),
    ("10,000 events", || eventful(10_000)),
    ("100,000 events", || eventful(100_000)),
    ("1,000,000 events", || eventful(1_000_000)),
    ("2 lanes", || ports(1)),
    ("100 lanes", || ports(50)),
    ("1,000 lanes", || ports(500)),
];

fn plain(experiment: Experiment) -> Result<World> {
    Ok(World::new(experiment.validate(Limits::CREWLAB)?, Names::default(), Contract::default()))
}

/// A thousand cells whose links are switched off and on.
fn eventful(events: u32) -> Result<World> {
    let mut world = squads(1000, TICKS);
    let links = world.links.len() as u32;
    world.events.extend((0..events).map(|at| {
        let event = EventBody::LinkEnabled { id: LinkId((at % links) as u16), enabled: at % 3 > 0 };
        Event { tick: 1 + at / 3 % TICKS, event }
    }));
    plain(world)
}

/// Copies of the two-lane example, side by side with walls between them.
fn ports(copies: u16) -> Result<World> {
    let source = Source::read(&checkout().join("fixtures/ports/ports-calm.toml"))?;
    let pair = World::load(&source, |from, name| Source::read(&beside(from, name)))?;
    let (width, height, columns) =
        (pair.experiment.width + 1, pair.experiment.height + 1, copies.isqrt());
    let mut world = Experiment::new(columns * width, copies.div_ceil(columns) * height, TICKS);
    (world.fuel, world.queue_capacity) = (u64::MAX, 128 * u32::from(copies));
    let mut lanes = Vec::new();
    for number in 0..copies {
        let corner = Point::new(number % columns * width, number / columns * height);
        let offset = Offset { ids: 100 * number, sparks: 1000 * u32::from(number), corner };
        offset.stations(pair.experiment.to_experiment(), &mut world);
        offset.crew(pair.experiment.to_experiment(), &mut world);
        let east = (0..height).map(|y| Point::new(width - 1, y));
        let south = (0..width - 1).map(|x| Point::new(x, height - 1));
        let walls = pair.experiment.walls.iter().copied().chain(east).chain(south);
        world.walls.extend(walls.map(|wall| offset.moved(wall)));
        lanes.extend(pair.contract.mission.lanes().iter().map(|lane| offset.lane(lane.clone())));
    }
    (0..).zip(&mut lanes).for_each(|(id, lane)| lane.id = id);
    Ok(World::new(
        world.validate(Limits::CREWLAB)?,
        Names::default(),
        Contract::new(Mission::Ports(lanes)),
    ))
}

/// What one copy adds to each id and position of the original.
struct Offset {
    ids: u16,
    sparks: u32,
    corner: Point,
}

impl Offset {
    fn moved(&self, point: Point) -> Point {
        Point::new(self.corner.x + point.x, self.corner.y + point.y)
    }

    fn shift<'a>(&self, ids: impl IntoIterator<Item = &'a mut u16>) {
        ids.into_iter().for_each(|id| *id += self.ids);
    }

    fn place(&self, id: &mut u16, position: &mut Point) {
        (*id, *position) = (*id + self.ids, self.moved(*position));
    }

    fn stations(&self, original: Experiment, world: &mut Experiment) {
        for mut source in original.sources {
            self.place(&mut source.id.0, &mut source.position);
            source.sparks.iter_mut().for_each(|spark| spark.id.0 += self.sparks);
            world.sources.push(source);
        }
        for mut depot in original.depots {
            self.place(&mut depot.id.0, &mut depot.position);
            world.depots.push(depot);
        }
        for mut beacon in original.beacons {
            self.place(&mut beacon.id.0, &mut beacon.position);
            world.beacons.push(beacon);
        }
        for mut valve in original.valves {
            self.place(&mut valve.id.0, &mut valve.position);
            self.shift([&mut valve.depot.0, &mut valve.beacon_zero.0, &mut valve.beacon_one.0]);
            world.valves.push(valve);
        }
    }

    fn crew(&self, original: Experiment, world: &mut Experiment) {
        for mut cell in original.cells {
            self.place(&mut cell.id.0, &mut cell.position);
            let mut rules = cell.program.rules().to_vec();
            for rule in &mut rules {
                if let Action::Route { valve, .. } = &mut rule.action {
                    self.shift([&mut valve.0]);
                }
            }
            cell.program = Program::new(rules);
            world.cells.push(cell);
        }
        for mut link in original.links {
            let from = match &mut link.from {
                Endpoint::Cell { id, .. } => &mut id.0,
                Endpoint::Depot { id } => &mut id.0,
            };
            self.shift([&mut link.id.0, from, &mut link.to_cell.0]);
            world.links.push(link);
        }
    }

    fn lane(&self, mut lane: Lane) -> Lane {
        let cells = [&mut lane.requester, &mut lane.courier, &mut lane.adapter];
        self.shift(
            cells
                .into_iter()
                .chain(&mut lane.report_relay)
                .chain(&mut lane.keeper)
                .map(|id| &mut id.0),
        );
        let links =
            lane.request_links.iter_mut().chain(&mut lane.ack_links).chain(&mut lane.report_links);
        self.shift(
            links
                .chain(&mut lane.duplicate_request)
                .chain(&mut lane.duplicate_ack)
                .map(|id| &mut id.0),
        );
        self.shift([&mut lane.source.0, &mut lane.depot.0]);
        self.shift(lane.beacons.iter_mut().map(|id| &mut id.0));
        self.shift(lane.valve.iter_mut().map(|id| &mut id.0));
        lane.parcel.0 += self.sparks;
        lane.spare.0 += self.sparks;
        lane
    }
}
