//! The whole state of a habitat at one moment. Lists keep the experiment's order.

use crewlab_experiment::{
    BeaconId, BlueprintId, Body, CellId, DepotId, Edge, Heading, Link, LinkId, Point, Slot,
    SourceId, Spark, SparkId, StockId, Tick, TokenId, ValveId,
};
use serde::{Deserialize, Serialize};

use crate::{Hash, Signal};

/// The state after a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    /// The tick.
    pub tick: Tick,
    /// The initial cells, then those born, in order of birth.
    pub cells: Vec<CellState>,
    /// What each source still holds.
    pub sources: Vec<Store<SourceId>>,
    /// What each depot holds.
    pub depots: Vec<Store<DepotId>>,
    /// The beacons.
    pub beacons: Vec<BeaconState>,
    /// The valves.
    pub valves: Vec<Switch<ValveId>>,
    /// The initial links, then those born, in order of birth.
    pub links: Vec<Switch<LinkId>>,
    /// The signals in flight, in order of id.
    pub pending: Vec<Signal>,
    /// Every delivery so far, in order.
    pub delivered: Vec<Delivery>,
    /// The id of the next signal.
    pub next_signal: u64,
    /// The edges that events have closed, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed_edges: Vec<Edge>,
    /// `None` when the experiment has no construction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub construction: Option<ConstructionState>,
}

/// A living cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CellState {
    /// Its id.
    pub id: CellId,
    /// Its tile.
    pub position: Point,
    /// The way it faces.
    pub heading: Heading,
    /// Its memory.
    pub memory: [u8; 4],
    /// For each byte of memory, the provenance of the message that it came from.
    pub evidence: [Option<SparkId>; 4],
    /// The spark that it carries.
    pub cargo: Option<Spark>,
    /// What waits at each port.
    pub inbox: [Option<Signal>; 4],
    /// The token that it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<TokenId>,
}

/// A source or a depot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Store<Id> {
    /// Its id.
    pub id: Id,
    /// The first leaves first.
    pub sparks: Vec<Spark>,
}

/// A valve or a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch<Id> {
    /// Its id.
    pub id: Id,
    /// Whether it is on.
    pub enabled: bool,
}

/// A beacon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BeaconState {
    /// Its id.
    pub id: BeaconId,
    /// What it holds.
    pub charge: u32,
    /// How many sparks it has had.
    pub delivered: u32,
    /// The charge that it has lost.
    pub drained: u32,
    /// Whether its charge has ever been 0.
    pub exhausted: bool,
}

/// A spark that reached a beacon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    /// When.
    pub tick: Tick,
    /// What.
    pub spark: Spark,
    /// Where.
    pub beacon: BeaconId,
}

/// Material, and what has been made of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstructionState {
    /// The stocks.
    pub stocks: Vec<StockState>,
    /// In the order they were begun.
    pub assemblies: Vec<Assembly>,
    /// In order.
    pub births: Vec<Birth>,
}

/// A stock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StockState {
    /// Its id.
    pub id: StockId,
    /// The first leaves first.
    pub units: Vec<TokenId>,
}

/// A child that is being built.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assembly {
    /// What is being built.
    pub blueprint: BlueprintId,
    /// The only cell that can go on with it.
    pub parent: CellId,
    /// The token held in it.
    pub material: TokenId,
    /// The first bytes of the body's canonical JSON.
    pub copied: Vec<u8>,
    /// The body's first links.
    pub wired: Vec<Link>,
    /// The changes to the copy, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

/// A child that was brought to life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Birth {
    /// What was built.
    pub blueprint: BlueprintId,
    /// Who built it.
    pub parent: CellId,
    /// The token that it is made of.
    pub material: TokenId,
    /// When. It first acts in the next tick.
    pub tick: Tick,
    /// The child and its links, as edited.
    pub body: Body,
    /// The changes to the copy, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

/// One change to the direction of a rule in a finished copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    /// When.
    pub tick: Tick,
    /// The builder.
    pub actor: CellId,
    /// The child's rule, from 0.
    pub rule: u8,
    /// The slot of the builder's memory that gave the direction.
    pub slot: Slot,
    /// What that slot held.
    pub value: u8,
    /// The hash of the body before.
    pub before_hash: Hash,
    /// The hash of the body after.
    pub after_hash: Hash,
    /// The canonical length of the body after.
    pub bytes_written: u64,
}
