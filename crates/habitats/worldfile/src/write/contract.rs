//! `[contract]`, with every role spelled out.

use crewlab_experiment::Named;
use crewlab_grade::{AnswerRoles, ConstructionRoles, Lane, Mission};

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
