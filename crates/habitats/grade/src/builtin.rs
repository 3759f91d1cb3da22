//! The contracts that go by a name, with the role ids that Platonik's worlds use.

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, LinkId, SourceId, SparkId, StockId, ValveId,
};

use crate::{AnswerRoles, ArkRoles, BloomRoles, ConstructionRoles, Lane, Mission};

impl Mission {
    /// The names that [`named`](Self::named) knows.
    pub const NAMES: &[&str] =
        &["service", "ports", "strict-ports", "first-answer", "construction", "ark", "bloom"];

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
            "ark" => Self::Ark(ArkRoles::standard()),
            "bloom" => Self::Bloom(BloomRoles::standard()),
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
            Self::Ark(_) => "ark",
            Self::Bloom(_) => "bloom",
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
            Self::Ark(roles) => vec![
                ("clock_courier", vec![roles.clock_courier]),
                ("relay", vec![roles.relay]),
                ("forwarder", vec![roles.forwarder]),
                ("shifter", vec![roles.shifter]),
                ("adder", vec![roles.adder]),
                ("selector", vec![roles.selector]),
                ("keeper", vec![roles.keeper]),
                ("payload_courier", vec![roles.payload_courier]),
            ],
            Self::Bloom(roles) => vec![
                ("builder_a", vec![roles.builder_a]),
                ("builder_b", vec![roles.builder_b]),
                ("selector", vec![roles.selector]),
                ("relay", vec![roles.relay]),
                ("children", roles.children.into()),
            ],
        };
        roles.retain(|(_, cells): &(_, Vec<CellId>)| !cells.is_empty());
        roles
    }

    /// The cells that play `role`, in order of id. A `-` in it stands for a `_`.
    pub fn cells_of(&self, role: &str) -> Option<Vec<CellId>> {
        let role = role.replace('-', "_");
        let (_, mut cells) = self.roles().into_iter().find(|(known, _)| *known == role)?;
        cells.sort_unstable();
        cells.dedup();
        Some(cells)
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

impl ArkRoles {
    /// The roles that `ark` means for a world that declares none.
    pub fn standard() -> Self {
        Self {
            clock_courier: CellId(1),
            relay: CellId(2),
            forwarder: CellId(8),
            shifter: CellId(9),
            adder: CellId(10),
            selector: CellId(11),
            keeper: CellId(3),
            payload_courier: CellId(12),
            operand_source: SourceId(10),
            operand_depot: DepotId(11),
            payload_source: SourceId(14),
            payload_depot: DepotId(12),
            valve: ValveId(30),
            beacons: [20, 21].map(BeaconId),
            clock_link: LinkId(42),
            a_link: LinkId(44),
            b_link: LinkId(45),
            sum_link: LinkId(46),
            choice_link: LinkId(47),
            hold_from: 48,
            decide_at: 52,
        }
    }
}

impl BloomRoles {
    /// The roles that `bloom` means for a world that declares none.
    pub fn standard() -> Self {
        const SEED_HASH: &str =
            "sha256:7aa3223d1745b841a5acf24045cce8dc052f6d099d5d8fc8b569c57a11ffad38";
        Self {
            builder_a: CellId(1),
            builder_b: CellId(2),
            selector: CellId(5),
            relay: CellId(6),
            children: [3, 4].map(CellId),
            blueprints: [50, 51].map(BlueprintId),
            sources: [10, 12].map(SourceId),
            depots: [11, 13].map(DepotId),
            trial_parcels: [100, 200].map(SparkId),
            confirmation_parcels: [101, 201].map(SparkId),
            report_links: [40, 41].map(LinkId),
            feedback_links: [42, 44].map(LinkId),
            command_links: [46, 47].map(LinkId),
            beacon: BeaconId(20),
            gate: 96,
            edited_rules: vec![0, 1],
            resting: 5,
            seed_hash: SEED_HASH.parse().ok(),
        }
    }
}
