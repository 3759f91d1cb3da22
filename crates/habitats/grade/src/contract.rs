//! What a crew is asked to do, as data. The JSON form of these types is the contract file.
//!
//! The records of roles are closed, so that they can be written out as literals: a mission with
//! other roles is another variant of [`Mission`].

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, LinkId, SourceId, SparkId, StockId, Tick, ValveId,
};
use crewlab_trace::Hash;
use serde::{Deserialize, Serialize};

use crate::Promise;

/// A mission and any promises beside it. The default asks for beacon service alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Contract {
    /// The built-in contract, with its roles.
    #[serde(default)]
    pub mission: Mission,
    /// Each adds one verdict, after those of the mission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub promises: Vec<Promise>,
}

impl Contract {
    /// A contract with no promises.
    pub fn new(mission: Mission) -> Self {
        Self { mission, promises: Vec::new() }
    }

    /// Adds promises.
    #[must_use]
    pub fn with_promises(mut self, promises: impl IntoIterator<Item = Promise>) -> Self {
        self.promises.extend(promises);
        self
    }
}

/// The built-in contracts. Each includes beacon service.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mission {
    /// Every beacon stays charged and meets its quota, within the budgets.
    #[default]
    Service,
    /// Each lane fetches its parcel on request, confirms that truthfully, and leaves its spare.
    Ports(Vec<Lane>),
    /// As `Ports`; also, fetching unasked is unsafe, and a requester must see through a wrong
    /// confirmation.
    StrictPorts(Vec<Lane>),
    /// A builder makes two children: one routes the last spark, and the other reports it.
    FirstAnswer(AnswerRoles),
    /// A builder makes a child that routes sparks.
    Construction(ConstructionRoles),
    /// A crew adds two numbers, and routes a payload by one bit of the sum.
    Ark(ArkRoles),
    /// Two builders vary one child, both variants are tried, and a selector keeps one.
    Bloom(BloomRoles),
}

/// The roles of one lane of a ports contract.
///
/// Requester and courier talk on port 0. The adapter carries requests on port 0 and confirmations
/// on port 1. The bit that is ordered is the requester's initial memory slot 2.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lane {
    /// The lane's number, in reports.
    pub id: u32,
    /// The cell that orders the parcel and awaits the confirmation.
    pub requester: CellId,
    /// The cell that fetches and confirms.
    pub courier: CellId,
    /// The cell that forwards between those two.
    #[serde(alias = "network_relay")]
    pub adapter: CellId,
    /// The cell that forwards depot reports. Not graded; a submission may replace its program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report_relay: Option<CellId>,
    /// The cell that routes from depot to beacon. Not graded either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keeper: Option<CellId>,
    /// Holds the parcel, then the spare.
    pub source: SourceId,
    /// Receives the parcel.
    pub depot: DepotId,
    /// The keeper's valve. Not graded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valve: Option<ValveId>,
    /// The beacons for bit 0 and for bit 1.
    pub beacons: [BeaconId; 2],
    /// The spark that is owed.
    pub parcel: SparkId,
    /// The spark to leave alone.
    pub spare: SparkId,
    /// Requester to adapter, then adapter to courier.
    pub request_links: [LinkId; 2],
    /// Courier to adapter, then adapter to requester.
    pub ack_links: [LinkId; 2],
    /// The links that carry depot reports. Not graded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub report_links: Vec<LinkId>,
    /// A second link from adapter to courier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duplicate_request: Option<LinkId>,
    /// A second link from adapter to requester.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub duplicate_ack: Option<LinkId>,
}

/// The roles of the First Answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnswerRoles {
    /// Carries sparks to a depot.
    pub courier: CellId,
    /// Passes the depot's reports on.
    pub relay: CellId,
    /// The child that routes sparks.
    pub keeper: CellId,
    /// Builds both children.
    pub builder: CellId,
    /// The child that returns the last report.
    pub reply: CellId,
    /// Awaits that report.
    pub receiver: CellId,
    /// The blueprint of the keeper.
    pub keeper_blueprint: BlueprintId,
    /// The blueprint of the reply cell.
    pub reply_blueprint: BlueprintId,
    /// Where the material for both must come from.
    pub stock: StockId,
    /// From the relay's port 0 to the reply cell's port 0.
    pub incoming_link: LinkId,
    /// From the reply cell's port 0 to the receiver's port 0.
    pub return_link: LinkId,
    /// The keeper's valve.
    pub valve: ValveId,
    /// If given, a world with another number of sparks is refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparks: Option<u32>,
    /// The text that an answered run earns, in place of the usual one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<String>,
}

/// The roles of the construction contract. Only the first three are graded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConstructionRoles {
    /// Builds the child.
    pub builder: CellId,
    /// The cell that is built, and must route.
    pub child: CellId,
    /// The child's blueprint.
    pub blueprint: BlueprintId,
    /// Holds the material.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stock: Option<StockId>,
    /// Carries sparks to a depot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub courier: Option<CellId>,
    /// Passes the depot's reports on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relay: Option<CellId>,
    /// The child's valve.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub valve: Option<ValveId>,
}

/// The roles of the ark contract. Each link leaves a port 0, and all but `b_link` reach one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArkRoles {
    /// Carries the operand sparks to their depot.
    pub clock_courier: CellId,
    /// Passes the report of each to the shifter.
    pub relay: CellId,
    /// Passes the same report to the adder.
    pub forwarder: CellId,
    /// Starts with the second number in slot 0, and sends one bit of it for each report.
    pub shifter: CellId,
    /// Sends one bit of the sum for each pair of bits.
    pub adder: CellId,
    /// Passes on the bit of the sum that its slot 2 names: 0 or 4.
    pub selector: CellId,
    /// Holds that bit in slot 0, and routes the payload by it.
    pub keeper: CellId,
    /// Carries the payload to its depot.
    pub payload_courier: CellId,
    /// Holds the bits of the first number, lowest first, and then a 0.
    pub operand_source: SourceId,
    /// Reports each operand spark.
    pub operand_depot: DepotId,
    /// Holds the payload alone.
    pub payload_source: SourceId,
    /// Holds the payload until the decision, and has no link.
    pub payload_depot: DepotId,
    /// Is on for the one tick of the decision.
    pub valve: ValveId,
    /// The valve's beacons for bit 0 and for bit 1.
    pub beacons: [BeaconId; 2],
    /// From the relay to the shifter.
    pub clock_link: LinkId,
    /// From the forwarder to the adder.
    pub a_link: LinkId,
    /// From the shifter to the adder's port 1.
    pub b_link: LinkId,
    /// From the adder to the selector.
    pub sum_link: LinkId,
    /// From the selector to the keeper.
    pub choice_link: LinkId,
    /// The first tick at which the keeper is on its own.
    pub hold_from: Tick,
    /// The tick at which it must route.
    pub decide_at: Tick,
}

/// The roles of the bloom contract. Each pair is for berth 0 and berth 1, whose number is also their
/// port at the relay and at the selector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BloomRoles {
    /// Builds and edits the child of berth 0.
    pub builder_a: CellId,
    /// Builds and edits the child of berth 1.
    pub builder_b: CellId,
    /// Chooses a child, in slot 2, and commands it.
    pub selector: CellId,
    /// Passes the depots' reports to the selector, through slot 1.
    pub relay: CellId,
    /// The cells that are built.
    pub children: [CellId; 2],
    /// Their blueprints.
    pub blueprints: [BlueprintId; 2],
    /// Their homes.
    pub sources: [SourceId; 2],
    /// Where they must bring their parcels.
    pub depots: [DepotId; 2],
    /// The first spark of each source.
    pub trial_parcels: [SparkId; 2],
    /// The second, which only the chosen child may take.
    pub confirmation_parcels: [SparkId; 2],
    /// From each depot to the relay.
    pub report_links: [LinkId; 2],
    /// From the relay to the selector.
    pub feedback_links: [LinkId; 2],
    /// From the selector to each child's port 0.
    pub command_links: [LinkId; 2],
    /// Where parcels end.
    pub beacon: BeaconId,
    /// The choice comes before this tick, and no command does.
    pub gate: Tick,
    /// The child's rules, from 0, that must be given one direction. No other may be edited.
    pub edited_rules: Vec<u8>,
    /// What a child's slot 0 holds when it is back from a trip.
    pub resting: u8,
    /// If given, the hash that the program of both blueprints must have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_hash: Option<Hash>,
}

impl BloomRoles {
    /// The builder of each berth.
    pub fn builders(&self) -> [CellId; 2] {
        [self.builder_a, self.builder_b]
    }
}
