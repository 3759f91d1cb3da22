//! Cutting a habitat into parts that cannot interact.
//!
//! Two things are in one part if a link, a program, a lane or a promise joins them, or if a cell
//! could ever stand on or look at the tile of the other. Each part becomes a habitat of its own, on the
//! same grid and with the same ids and seed, so it runs as it does in the whole while fuel and the
//! queue last.

use std::collections::BTreeMap;

use crewlab_experiment::{
    Beacon, BeaconId, Cell, Construction, Endpoint, EventBody, Experiment, Heading, Limits, Point,
    SparkId, ValidExperiment,
};
use crewlab_grade::{Contract, Lane, Mention, Mission, Promise, Station};
use crewlab_rules::{BlueprintId, Subject, Thing};

use super::menu::{looks, walks};
use crate::Habitat;

/// Each part is built from the whole, so the number of parts times its size is limited.
const EFFORT_MAX: usize = 1 << 27;

/// The last tick that [`Beacon::new`] is sure to outlast.
const IDLE_BEACON_TICKS: u32 = 1_000_000;

impl Habitat {
    /// The parts that cannot interact, except through fuel and the queue; none if it is all one. Each
    /// verdict of the whole is the worst of theirs.
    pub fn parts(&self) -> Vec<Self> {
        let (world, contract) = (self.experiment(), self.contract());
        let is_divisible = matches!(
            contract.mission,
            Mission::Service | Mission::Ports(_) | Mission::StrictPorts(_)
        );
        let size = usize::from(world.width) * usize::from(world.height)
            + world.events.len()
            + world.all_links().count();
        if !is_divisible
            || !self.engine().driven().is_empty()
            || world.ticks > IDLE_BEACON_TICKS
            || size > EFFORT_MAX / 32
        {
            return Vec::new();
        }
        let division = Division::new(world, contract);
        if division.count < 2 || division.count * size > EFFORT_MAX {
            return Vec::new();
        }
        let part = |part| {
            let world = division.experiment(part).validate(Limits::CREWLAB).ok()?;
            Self::new(world, division.contract(contract, part), Default::default()).ok()
        };
        // A part may be no valid world, as when an event closes an edge beside another part's cell.
        (0..division.count).map(part).collect::<Option<_>>().unwrap_or_default()
    }
}

/// Something that belongs to one part. A blueprint goes by its child.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    Cell(u16),
    Station(Station),
    Valve(u16),
    Stock(u16),
    Spark(SparkId),
}

impl From<Mention> for Member {
    fn from(mention: Mention) -> Self {
        match mention {
            Mention::Cell(id) => Self::Cell(id.0),
            Mention::Station(station) => Self::Station(station),
            Mention::Spark(id) => Self::Spark(id),
        }
    }
}

impl From<Endpoint> for Member {
    fn from(end: Endpoint) -> Self {
        match end {
            Endpoint::Cell { id, .. } => Self::Cell(id.0),
            Endpoint::Depot { id } => Self::Station(Station::Depot(id)),
        }
    }
}

/// Disjoint sets, each known by its least member.
#[derive(Default)]
struct Groups(BTreeMap<Member, Member>);

impl Groups {
    fn leader(&self, mut member: Member) -> Member {
        while let Some(&above) = self.0.get(&member) {
            member = above;
        }
        member
    }

    fn join(&mut self, members: impl IntoIterator<Item = Member>) {
        let members: Vec<Member> =
            members.into_iter().flat_map(|it| [it, self.leader(it)]).collect();
        let Some(&least) = members.iter().min() else { return };
        self.0.extend(members.into_iter().filter(|&it| it != least).map(|it| (it, least)));
    }
}

struct Division<'a> {
    world: &'a ValidExperiment,
    groups: Groups,
    /// The part of each group that has an initial cell. The other groups go with part 0.
    parts: BTreeMap<Member, usize>,
    count: usize,
}

impl<'a> Division<'a> {
    fn new(world: &'a ValidExperiment, contract: &Contract) -> Self {
        let mut groups = Groups::default();
        join_by_tiles(world, &mut groups);
        world
            .all_links()
            .for_each(|link| groups.join([link.from.into(), Member::Cell(link.to_cell.0)]));
        world.all_cells().for_each(|cell| groups.join(named_by(cell, world)));
        for valve in &world.valves {
            let beacons = [valve.beacon_zero, valve.beacon_one].map(Station::Beacon);
            let stations = beacons.into_iter().chain([Station::Depot(valve.depot)]);
            groups.join(stations.map(Member::Station).chain([Member::Valve(valve.id.0)]));
        }
        for source in &world.sources {
            let sparks = source.sparks.iter().map(|spark| Member::Spark(spark.id));
            groups.join(sparks.chain([Member::Station(Station::Source(source.id))]));
        }
        contract.mission.lanes().iter().for_each(|lane| groups.join(of_lane(lane)));
        contract
            .promises
            .iter()
            .for_each(|it| groups.join(it.mentions().into_iter().map(Member::from)));

        let mut parts = BTreeMap::new();
        for cell in &world.cells {
            let next = parts.len();
            parts.entry(groups.leader(Member::Cell(cell.id.0))).or_insert(next);
        }
        Self { world, groups, count: parts.len(), parts }
    }

    fn part_of(&self, member: Member) -> usize {
        self.parts.get(&self.groups.leader(member)).copied().unwrap_or(0)
    }

    fn experiment(&self, part: usize) -> Experiment {
        let (mut world, has) = (self.world.to_experiment(), |member| self.part_of(member) == part);
        let has_station = |station| has(Member::Station(station));
        let others = world.cells.extract_if(.., |cell| !has(Member::Cell(cell.id.0)));
        world.walls.extend(others.filter(|cell| !walks(cell)).map(|cell| cell.position));
        world.links.retain(|link| has(link.from.into()));
        world.sources.retain(|source| has_station(Station::Source(source.id)));
        world.depots.retain(|depot| has_station(Station::Depot(depot.id)));
        world.beacons.retain(|beacon| has_station(Station::Beacon(beacon.id)));
        world.valves.retain(|valve| has(Member::Valve(valve.id.0)));
        world.events.retain(|event| match event.event {
            EventBody::LinkEnabled { id, .. } => {
                self.world.link(id).is_some_and(|link| has(link.from.into()))
            }
            EventBody::ValveEnabled { id, .. } => has(Member::Valve(id.0)),
            EventBody::ClearMemory { cell } => has(Member::Cell(cell.0)),
            // Every look and step pays for every closed edge.
            EventBody::EdgeBlocked { .. } => true,
        });
        world.construction.take_if(|Construction { stocks, blueprints }| {
            stocks.retain(|stock| has(Member::Stock(stock.id.0)));
            blueprints.retain(|blueprint| has(Member::Cell(blueprint.body.cell.id.0)));
            stocks.is_empty() && blueprints.is_empty()
        });
        if world.beacons.is_empty() {
            // A world needs a beacon, so it gets one behind a wall.
            world.walls.extend((0..world.width).map(|x| Point::new(x, self.world.height)));
            world.beacons.push(Beacon::new(BeaconId(0), Point::new(0, world.height + 1), true));
            world.height += 2;
        }
        Experiment { fuel: u64::MAX, ..world }
    }

    fn contract(&self, whole: &Contract, part: usize) -> Contract {
        let is_own = |lane: &&Lane| self.part_of(Member::Cell(lane.requester.0)) == part;
        let lanes: Vec<Lane> = whole.mission.lanes().iter().filter(is_own).cloned().collect();
        let mission = match whole.mission {
            _ if lanes.is_empty() => Mission::Service,
            Mission::StrictPorts(_) => Mission::StrictPorts(lanes),
            _ => Mission::Ports(lanes),
        };
        let is_own = |promise: &&Promise| {
            promise.mentions().first().map_or(0, |&it| self.part_of(it.into())) == part
        };
        Contract::new(mission).with_promises(whole.promises.iter().filter(is_own).cloned())
    }
}

fn of_lane(lane: &Lane) -> impl Iterator<Item = Member> {
    let cells = [lane.requester, lane.courier, lane.adapter].map(|id| Member::Cell(id.0));
    let stations = lane.beacons.map(Station::Beacon).into_iter();
    let stations = stations.chain([Station::Source(lane.source), Station::Depot(lane.depot)]);
    stations.map(Member::Station).chain(cells).chain([lane.parcel, lane.spare].map(Member::Spark))
}

/// The cell, and all that its program names.
fn named_by(cell: &Cell, world: &ValidExperiment) -> Vec<Member> {
    let child =
        |id| Some(Member::Cell(world.blueprints()[world.blueprint_index(id)?].body.cell.id.0));
    let mut members = vec![Member::Cell(cell.id.0)];
    for rule in cell.program.rules() {
        members.extend(rule.action.thing().and_then(|(thing, id)| match thing {
            Thing::Valve => Some(Member::Valve(id)),
            Thing::Stock => Some(Member::Stock(id)),
            Thing::Blueprint => child(BlueprintId(id)),
        }));
        members.extend(rule.when.iter().filter_map(|condition| match condition.subject() {
            Subject::Site(id) => child(id),
            Subject::Itself | Subject::Memory(_) | Subject::Input(_) | Subject::Way(_) => None,
        }));
    }
    members
}

fn join_by_tiles(world: &ValidExperiment, groups: &mut Groups) {
    let width = usize::from(world.width);
    let tile = |point: Point| usize::from(point.y) * width + usize::from(point.x);
    let mut is_solid = vec![false; width * usize::from(world.height)];
    let still = world.cells.iter().filter(|cell| !walks(cell)).map(|cell| cell.position);
    world.walls.iter().copied().chain(still).for_each(|point| is_solid[tile(point)] = true);
    let is_solid = &is_solid;
    let around = |point: Point| {
        let neighbours = Heading::ALL.into_iter().filter_map(move |way| point.neighbour(way));
        neighbours.filter(|it| it.x < world.width && it.y < world.height && !is_solid[tile(*it)])
    };

    let mut owners: Vec<Option<Member>> = vec![None; is_solid.len()];
    // Says whether the tile had no owner.
    let mut claim = |point: Point, member: Member| match owners[tile(point)] {
        Some(owner) if owner == member => false,
        Some(owner) => {
            groups.join([owner, member]);
            false
        }
        None => owners[tile(point)].replace(member).is_none(),
    };
    // Walkers come first, so that only the range of another walker can cut one's own short.
    for cell in world.all_cells().filter(|cell| walks(cell)) {
        let mut open = vec![cell.position];
        while let Some(point) = open.pop() {
            if claim(point, Member::Cell(cell.id.0)) {
                open.extend(around(point));
            }
        }
    }
    for cell in world.all_cells().filter(|cell| !walks(cell)) {
        let seen = around(cell.position).filter(|_| looks(cell));
        seen.chain([cell.position]).for_each(|point| _ = claim(point, Member::Cell(cell.id.0)));
    }
    let stations = (world.sources.iter().map(|it| (it.position, Station::Source(it.id))))
        .chain(world.depots.iter().map(|it| (it.position, Station::Depot(it.id))))
        .chain(world.beacons.iter().map(|it| (it.position, Station::Beacon(it.id))));
    (stations.map(|(point, station)| (point, Member::Station(station))))
        .chain(world.valves.iter().map(|it| (it.position, Member::Valve(it.id.0))))
        .chain(world.stocks().iter().map(|it| (it.position, Member::Stock(it.id.0))))
        .for_each(|(point, member)| _ = claim(point, member));
}
