//! The contracts that go by a name, with the role ids that Platonik's worlds use.

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, LinkId, SourceId, SparkId, StockId, ValveId,
};

use crate::{AnswerRoles, ConstructionRoles, Lane, Mission};

impl Mission {
    /// The names that [`named`](Self::named) knows.
    pub const NAMES: &[&str] =
        &["service", "ports", "strict-ports", "first-answer", "construction"];

    /// The mission of this name, with the standard role ids.
    pub fn named(name: &str) -> Option<Self> {
        Self::Service.renamed(name)
    }

    /// The mission of this name, with these roles if they suit it, or else the standard ones.
    pub fn renamed(&self, name: &str) -> Option<Self> {
        let lanes = || match self.lanes() {
            [] => Lane::standard().into(),
            own => own.to_vec(),
        };
        Some(match name {
            _ if name == self.name() => self.clone(),
            "service" => Self::Service,
            "ports" => Self::Ports(lanes()),
            "strict-ports" => Self::StrictPorts(lanes()),
            "first-answer" => Self::FirstAnswer(AnswerRoles::standard()),
            "construction" => Self::Construction(ConstructionRoles::standard()),
            _ => return None,
        })
    }

    /// One of [`NAMES`](Self::NAMES).
    pub fn name(&self) -> &'static str {
        match self {
            Self::Service => "service",
            Self::Ports(_) => "ports",
            Self::StrictPorts(_) => "strict-ports",
            Self::FirstAnswer(_) => "first-answer",
            Self::Construction(_) => "construction",
        }
    }

    /// The lanes of either ports contract; none for the others.
    pub fn lanes(&self) -> &[Lane] {
        match self {
            Self::Ports(lanes) | Self::StrictPorts(lanes) => lanes,
            _ => &[],
        }
    }

    /// Each role that a cell plays, with its cells: one for each lane, or the only one.
    pub fn roles(&self) -> Vec<(&'static str, Vec<CellId>)> {
        let each =
            |role: fn(&Lane) -> Option<CellId>| self.lanes().iter().filter_map(role).collect();
        let mut roles = match self {
            Self::Service => Vec::new(),
            Self::Ports(_) | Self::StrictPorts(_) => vec![
                ("requester", each(|lane| Some(lane.requester))),
                ("courier", each(|lane| Some(lane.courier))),
                ("adapter", each(|lane| Some(lane.adapter))),
                ("report_relay", each(|lane| lane.report_relay)),
                ("keeper", each(|lane| lane.keeper)),
            ],
            Self::FirstAnswer(roles) => vec![
                ("courier", vec![roles.courier]),
                ("builder", vec![roles.builder]),
                ("reply", vec![roles.reply]),
                ("keeper", vec![roles.keeper]),
                ("relay", vec![roles.relay]),
                ("receiver", vec![roles.receiver]),
            ],
            Self::Construction(roles) => vec![
                ("builder", vec![roles.builder]),
                ("child", vec![roles.child]),
                ("courier", Vec::from_iter(roles.courier)),
                ("relay", Vec::from_iter(roles.relay)),
            ],
        };
        roles.retain(|(_, cells): &(_, Vec<CellId>)| !cells.is_empty());
        roles
    }
}

impl Lane {
    /// The two lanes that `ports` means for a world that declares none.
    pub fn standard() -> [Self; 2] {
        [0, 1].map(|lane: u16| {
            let link = |number| LinkId(40 + 10 * lane + number);
            let parcel = 100 + 100 * u32::from(lane);
            Self {
                id: lane.into(),
                requester: CellId(10 + lane),
                courier: CellId(1 + 3 * lane),
                adapter: CellId(12 + lane),
                report_relay: Some(CellId(2 + 3 * lane)),
                keeper: Some(CellId(3 + 3 * lane)),
                source: SourceId(10 + 2 * lane),
                depot: DepotId(11 + 2 * lane),
                valve: Some(ValveId(30 + lane)),
                beacons: [20, 21].map(|beacon| BeaconId(beacon + 2 * lane)),
                parcel: SparkId(parcel),
                spare: SparkId(parcel + 1),
                request_links: [0, 1].map(link),
                ack_links: [2, 3].map(link),
                report_links: [4, 5, 6].map(link).into(),
                duplicate_request: Some(link(7)),
                duplicate_ack: Some(link(8)),
            }
        })
    }
}

impl AnswerRoles {
    /// The roles that `first-answer` means for a world that declares none.
    pub fn standard() -> Self {
        Self {
            courier: CellId(1),
            relay: CellId(2),
            keeper: CellId(3),
            builder: CellId(5),
            reply: CellId(6),
            receiver: CellId(7),
            keeper_blueprint: BlueprintId(50),
            reply_blueprint: BlueprintId(51),
            stock: StockId(60),
            incoming_link: LinkId(42),
            return_link: LinkId(43),
            valve: ValveId(30),
            sparks: Some(6),
            ending: None,
        }
    }
}

impl ConstructionRoles {
    /// The roles that `construction` means for a world that declares none.
    pub fn standard() -> Self {
        Self {
            builder: CellId(5),
            child: CellId(3),
            blueprint: BlueprintId(50),
            stock: Some(StockId(60)),
            courier: Some(CellId(1)),
            relay: Some(CellId(2)),
            valve: Some(ValveId(30)),
        }
    }
}
