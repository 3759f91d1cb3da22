//! `[contract]`, with every role spelled out.

use crewlab_experiment::Named;
use crewlab_grade::{AnswerRoles, ArkRoles, BloomRoles, ConstructionRoles, Lane, Mission};

use super::Writer;
use crate::document::{Node, Table};

impl Writer<'_> {
    pub(super) fn mission(&self, mission: &Mission) -> Option<Table> {
        let table = Table::default().with("kind", mission.name());
        let lane = |(at, lane)| (format!("lane-{at}"), self.lane(at, lane));
        match mission {
            Mission::Service => None,
            // The standard roles need not all exist, and so need not have names.
            _ if Mission::named(mission.name()).as_ref() == Some(mission) => Some(table),
            Mission::FirstAnswer(roles) => Some(self.answer(table, roles)),
            Mission::Construction(roles) => Some(self.construction(table, roles)),
            Mission::Ark(roles) => Some(self.ark(table, roles)),
            Mission::Bloom(roles) => Some(self.bloom(table, roles)),
            _ => Some(table.with_table("lanes", (0..).zip(mission.lanes()).map(lane).collect())),
        }
    }

    fn name<I: Named>(&self, id: I) -> Node {
        self.names.of(id).into()
    }

    fn list<I: Named>(&self, ids: &[I]) -> Vec<Node> {
        ids.iter().map(|&id| self.name(id)).collect()
    }

    fn lane(&self, position: u32, lane: &Lane) -> Table {
        Table::default()
            .with_unless("id", lane.id, position)
            .with("requester", self.name(lane.requester))
            .with("courier", self.name(lane.courier))
            .with("adapter", self.name(lane.adapter))
            .with_some("report_relay", lane.report_relay.map(|id| self.name(id)))
            .with_some("keeper", lane.keeper.map(|id| self.name(id)))
            .with("source", self.name(lane.source))
            .with("depot", self.name(lane.depot))
            .with_some("valve", lane.valve.map(|id| self.name(id)))
            .with("beacons", self.list(&lane.beacons))
            .with("parcel", lane.parcel.0)
            .with("spare", lane.spare.0)
            .with("request_links", self.list(&lane.request_links))
            .with("ack_links", self.list(&lane.ack_links))
            .with_some(
                "report_links",
                Some(self.list(&lane.report_links)).filter(|links| !links.is_empty()),
            )
            .with_some("duplicate_request", lane.duplicate_request.map(|id| self.name(id)))
            .with_some("duplicate_ack", lane.duplicate_ack.map(|id| self.name(id)))
    }

    fn answer(&self, table: Table, roles: &AnswerRoles) -> Table {
        table
            .with("courier", self.name(roles.courier))
            .with("relay", self.name(roles.relay))
            .with("builder", self.name(roles.builder))
            .with("receiver", self.name(roles.receiver))
            .with("keeper", self.name(roles.keeper))
            .with("keeper_blueprint", self.name(roles.keeper_blueprint))
            .with("reply", self.name(roles.reply))
            .with("reply_blueprint", self.name(roles.reply_blueprint))
            .with("stock", self.name(roles.stock))
            .with("incoming_link", self.name(roles.incoming_link))
            .with("return_link", self.name(roles.return_link))
            .with("valve", self.name(roles.valve))
            .with_some("sparks", roles.sparks)
            .with_some("ending", roles.ending.as_deref())
    }

    fn ark(&self, table: Table, roles: &ArkRoles) -> Table {
        table
            .with("clock_courier", self.name(roles.clock_courier))
            .with("relay", self.name(roles.relay))
            .with("forwarder", self.name(roles.forwarder))
            .with("shifter", self.name(roles.shifter))
            .with("adder", self.name(roles.adder))
            .with("selector", self.name(roles.selector))
            .with("keeper", self.name(roles.keeper))
            .with("payload_courier", self.name(roles.payload_courier))
            .with("operand_source", self.name(roles.operand_source))
            .with("operand_depot", self.name(roles.operand_depot))
            .with("payload_source", self.name(roles.payload_source))
            .with("payload_depot", self.name(roles.payload_depot))
            .with("valve", self.name(roles.valve))
            .with("beacons", self.list(&roles.beacons))
            .with("clock_link", self.name(roles.clock_link))
            .with("a_link", self.name(roles.a_link))
            .with("b_link", self.name(roles.b_link))
            .with("sum_link", self.name(roles.sum_link))
            .with("choice_link", self.name(roles.choice_link))
            .with("hold_from", roles.hold_from)
            .with("decide_at", roles.decide_at)
    }

    fn bloom(&self, table: Table, roles: &BloomRoles) -> Table {
        table
            .with("builder_a", self.name(roles.builder_a))
            .with("builder_b", self.name(roles.builder_b))
            .with("selector", self.name(roles.selector))
            .with("relay", self.name(roles.relay))
            .with("children", self.list(&roles.children))
            .with("blueprints", self.list(&roles.blueprints))
            .with("sources", self.list(&roles.sources))
            .with("depots", self.list(&roles.depots))
            .with("trial_parcels", numbers(roles.trial_parcels.iter().map(|id| id.0)))
            .with("confirmation_parcels", numbers(roles.confirmation_parcels.iter().map(|id| id.0)))
            .with("report_links", self.list(&roles.report_links))
            .with("feedback_links", self.list(&roles.feedback_links))
            .with("command_links", self.list(&roles.command_links))
            .with("beacon", self.name(roles.beacon))
            .with("gate", roles.gate)
            .with(
                "edited_rules",
                numbers(roles.edited_rules.iter().map(|&rule| u32::from(rule) + 1)),
            )
            .with("resting", u32::from(roles.resting))
            .with_some("seed_hash", roles.seed_hash.map(|hash| hash.to_string()))
    }

    fn construction(&self, table: Table, roles: &ConstructionRoles) -> Table {
        table
            .with("builder", self.name(roles.builder))
            .with("child", self.name(roles.child))
            .with("blueprint", self.name(roles.blueprint))
            .with_some("stock", roles.stock.map(|id| self.name(id)))
            .with_some("courier", roles.courier.map(|id| self.name(id)))
            .with_some("relay", roles.relay.map(|id| self.name(id)))
            .with_some("valve", roles.valve.map(|id| self.name(id)))
    }
}

fn numbers(numbers: impl Iterator<Item = u32>) -> Vec<Node> {
    numbers.map(Node::from).collect()
}
