//! What a crew is asked to do, as data. The JSON form of these types is the contract file.
//!
//! The records of roles are closed, so that they can be written out as literals: a mission with
//! other roles is another variant of [`Mission`].

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, LinkId, SourceId, SparkId, StockId, ValveId,
};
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
