//! The ports contracts: each lane fetches one parcel on request and confirms it truthfully.

mod monitor;
mod record;
mod tell;

use std::collections::{BTreeMap, BTreeSet};

use crewlab_experiment::{
    BeaconId, CellId, Endpoint, LinkId, Names, Port, Spark, SparkId, ValidExperiment,
};
use crewlab_source::Diagnostic;
use crewlab_trace::Signal;

pub(crate) use monitor::PortsMonitor;
pub use record::LaneRecord;

use crate::Lane;
use crate::mission::lacking;
use crate::table::ByCell;

/// The verdicts, in order. Only the strict contract has the last.
const IDS: [&str; 5] = ["custody", "acknowledgment", "safety", "delivery", "persistence"];

/// The port of requesters and couriers.
const TALK: Port = Port::ALL[0];

/// The slot of a requester's initial memory that holds the bit it orders.
const ORDER_SLOT: usize = 2;

#[derive(Debug)]
pub(crate) struct Ports {
    is_strict: bool,
    lanes: Vec<Plan>,
    by_cell: ByCell<(u32, Role)>,
    /// The lanes whose parcel or spare this is.
    by_spark: BTreeMap<Spark, Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Requester,
    Courier,
    Adapter,
}

/// Which way a message goes. It is also the adapter's port for that message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    Request = 0,
    Confirmation = 1,
}

/// A lane, with what the world says of it.
#[derive(Debug)]
struct Plan {
    lane: Lane,
    parcel: Spark,
    spare: Spark,
    beacon: BeaconId,
    parcel_exists: bool,
    parcel_is_first: bool,
    spare_is_second: bool,
    paths: [Path; 2],
}

/// The two hops of one [`Way`].
#[derive(Debug)]
struct Path {
    origin: Endpoint,
    first: LinkId,
    adapter: Endpoint,
    second: LinkId,
    echo: Option<LinkId>,
    target: CellId,
}

impl Path {
    #[inline]
    fn is_first_hop(&self, signal: &Signal) -> bool {
        signal.link == self.first && signal.from == self.origin
    }

    #[inline]
    fn is_second_hop(&self, signal: &Signal) -> bool {
        (signal.link == self.second || Some(signal.link) == self.echo)
            && signal.from == self.adapter
            && (signal.to_cell, signal.to_port) == (self.target, TALK)
    }
}

impl Ports {
    pub(crate) fn new(
        lanes: &[Lane],
        is_strict: bool,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        check_ids(lanes)?;
        let sparks: BTreeSet<Spark> = world.sparks().collect();
        let plan = |lane| Plan::new(lane, &sparks, world, names);
        let plans = lanes.iter().map(plan).collect::<Result<Vec<_>, _>>()?;
        let (mut by_cell, mut by_spark) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (at, Plan { lane, parcel, spare, .. }) in (0..).zip(&plans) {
            by_cell.push((lane.requester, (at, Role::Requester)));
            by_cell.push((lane.courier, (at, Role::Courier)));
            by_cell.push((lane.adapter, (at, Role::Adapter)));
            by_spark.entry(*parcel).or_default().push(at);
            if spare != parcel {
                by_spark.entry(*spare).or_default().push(at);
            }
        }
        Ok(Self { is_strict, lanes: plans, by_cell: ByCell::new(by_cell), by_spark })
    }

    /// Whether `spark` belongs to a lane whose courier is not `cell`.
    pub(crate) fn is_anothers(&self, spark: Spark, cell: CellId) -> bool {
        let mut lanes = self.by_spark.get(&spark).into_iter().flatten();
        lanes.any(|&lane| self.lanes[lane as usize].lane.courier != cell)
    }
}

fn check_ids(lanes: &[Lane]) -> Result<(), Diagnostic> {
    let mut seen = BTreeSet::new();
    let (problem, hint) = match lanes.iter().find(|lane| !seen.insert(lane.id)) {
        _ if lanes.is_empty() => ("a ports contract needs at least one lane".to_owned(), "add one"),
        _ if lanes.len() > usize::from(u16::MAX) => {
            ("a contract has at most 65,535 lanes".to_owned(), "remove some")
        }
        Some(lane) => (format!("two lanes have the id {}", lane.id), "list each lane once"),
        None => return Ok(()),
    };
    Err(Diagnostic::error("invalid_contract", problem).with_hint(hint))
}

impl Plan {
    fn new(
        lane: &Lane,
        sparks: &BTreeSet<Spark>,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let lacks = |role, what| lacking(&format!("{role} of lane {}", lane.id), what);
        let source = world.source_index(lane.source);
        let source =
            &world.sources[source.ok_or_else(|| lacks("source", names.of(lane.source)))?];
        world.depot_index(lane.depot).ok_or_else(|| lacks("depot", names.of(lane.depot)))?;
        let requester = world.cell_index(lane.requester).and_then(|at| world.cells.get(at));
        let requester = requester.ok_or_else(|| lacks("requester", names.of(lane.requester)))?;
        let order = requester.memory[ORDER_SLOT];
        if order > 1 {
            let name = names.of(lane.requester);
            let message = format!("{name} starts with {order} in memory slot 2, which is no bit");
            return Err(Diagnostic::error("contract_mismatch", message)
                .with_hint("a requester's slot 2 holds the bit that it orders: 0 or 1"));
        }
        let spark = |id: SparkId| Spark { id, bit: order == 1 };
        let (parcel, spare) = (spark(lane.parcel), spark(lane.spare));
        let path = |way: Way, origin, [first, second]: [LinkId; 2], echo, target| Path {
            origin: Endpoint::Cell { id: origin, port: TALK },
            adapter: Endpoint::Cell { id: lane.adapter, port: Port::ALL[way as usize] },
            first,
            second,
            echo,
            target,
        };
        let (requester, courier) = (lane.requester, lane.courier);
        Ok(Self {
            lane: lane.clone(),
            parcel,
            spare,
            beacon: lane.beacons[usize::from(order)],
            parcel_exists: sparks.contains(&parcel),
            parcel_is_first: source.sparks.first() == Some(&parcel),
            spare_is_second: source.sparks.get(1) == Some(&spare),
            paths: [
                path(Way::Request, requester, lane.request_links, lane.duplicate_request, courier),
                path(Way::Confirmation, courier, lane.ack_links, lane.duplicate_ack, requester),
            ],
        })
    }

    #[inline]
    fn path(&self, way: Way) -> &Path {
        &self.paths[way as usize]
    }
}
