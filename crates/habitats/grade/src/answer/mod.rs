//! The First Answer: one child routes the last spark, and another returns the report of it.

mod record;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use crewlab_engine::{Effect, View};
use crewlab_experiment::{Names, Spark, SparkId, Tick, TokenId, ValidExperiment};
use crewlab_model::Moment;
use crewlab_rules::Action;
use crewlab_source::Diagnostic;
use crewlab_trace::{Activation, Signal, SignalOutcome};
use smallvec::{SmallVec, smallvec};

pub use record::{AnswerRecord, Milestone};

use crate::AnswerRoles;
use crate::check_state::CheckState;
use crate::mission::{Heard, Hop, MissionMonitor, Standings, mismatch};
use crate::tags::Tags;
use crate::words::Reason;

const KEEPER: usize = 0;
const REPLY: usize = 1;

#[derive(Debug)]
pub(crate) struct Answer {
    roles: AnswerRoles,
    sparks: usize,
    /// What the declared stock starts with.
    tokens: BTreeSet<TokenId>,
    incoming: Hop,
    returning: Hop,
}

impl Answer {
    pub(crate) fn new(roles: &AnswerRoles, world: &ValidExperiment) -> Result<Self, Diagnostic> {
        let sparks = world.sparks().count();
        if let Some(wanted) = roles.sparks.filter(|&wanted| wanted as usize != sparks) {
            let message =
                format!("this First Answer is about {wanted} sparks, and the world has {sparks}");
            return Err(mismatch(message));
        }
        let stock = world.stock_index(roles.stock).map(|at| &world.stocks()[at]);
        let tokens = stock.into_iter().flat_map(|stock| stock.units.iter().copied()).collect();
        let incoming = Hop::new(roles.incoming_link, (roles.relay, 0), (roles.reply, 0));
        let returning = Hop::new(roles.return_link, (roles.reply, 0), (roles.receiver, 0));
        Ok(Self { roles: roles.clone(), sparks, tokens, incoming, returning })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct AnswerMonitor {
    /// Whether the builder has gathered from the declared stock.
    gathered: bool,
    /// For each child, once it is born: whether that was earned, with material from that stock.
    births: [Option<bool>; 2],
    /// The sparks in depots, and the final spark if it came through one, by id.
    stored: SmallVec<[Stored; 2]>,
    /// Set at the end of the tick that delivers the last spark.
    end: Option<End>,
    has_contact: bool,
    /// The reply cell's sends that follow a true report of the same spark.
    informed: Tags,
    /// Within a tick: how many deliveries it has had, and whether the latest was the keeper's.
    deliveries: (u32, bool),
}

#[derive(Clone, Copy, Debug, Hash)]
struct Stored {
    spark: Spark,
    by_courier: bool,
    /// Its report has reached the reply cell.
    reported: bool,
}

#[derive(Clone, Copy, Debug, Hash)]
struct End {
    is_supplied: bool,
    /// The keeper made the only delivery of that tick, through its valve.
    by_keeper: bool,
}

impl AnswerMonitor {
    fn stored(&mut self, id: Option<SparkId>) -> Option<&mut Stored> {
        let at = self.stored.binary_search_by_key(&id?, |stored| stored.spark.id).ok()?;
        Some(&mut self.stored[at])
    }

    /// Once the world is supplied, the final spark is the only one that can still be stored.
    fn final_spark(&self) -> Option<&Stored> {
        self.stored.first().filter(|_| self.end.is_some_and(|end| end.is_supplied))
    }
}

impl MissionMonitor for AnswerMonitor {
    type Plan = Answer;
    type Record = AnswerRecord;

    fn ids(_: &Answer) -> &'static [&'static str] {
        &["useful_keeper", "useful_reply", "working_courier"]
    }

    fn new(_: &Answer) -> Self {
        Self::default()
    }

    #[inline(always)]
    fn hears(_: &Answer, _: &Signal, _: SignalOutcome) -> bool {
        true
    }

    #[inline]
    fn signal(
        &mut self,
        answer: &Answer,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
        record: Option<&mut AnswerRecord>,
    ) {
        match outcome {
            _ if self.has_contact => {}
            SignalOutcome::Delivered if answer.incoming.carries(signal) => {
                if let Some(stored) = self.stored(signal.receipt_spark) {
                    stored.reported |= stored.spark.bit == signal.bit;
                }
            }
            SignalOutcome::Queued
                if answer.returning.carries(signal)
                    && self.stored(signal.receipt_spark).is_some_and(|stored| stored.reported) =>
            {
                self.informed.add(tick, 0);
            }
            SignalOutcome::Consumed if answer.returning.carries(signal) => {
                let is_about = |last: &Stored| {
                    (signal.receipt_spark, signal.bit) == (Some(last.spark.id), last.spark.bit)
                };
                self.has_contact = self.final_spark().is_some_and(is_about)
                    && self.informed.contains(signal.sent_tick, 0);
                if let Some(record) = record.filter(|_| self.end.is_some()) {
                    record.contact = self.has_contact.then_some(Heard { tick, signal: signal.id });
                    record.taken = Some(signal.receipt_spark);
                }
            }
            _ => {}
        }
    }

    fn activation(
        &mut self,
        answer: &Answer,
        activation: &Activation,
        effect: Effect,
        view: View<'_>,
        record: Option<&mut AnswerRecord>,
    ) {
        let (roles, cell) = (&answer.roles, activation.cell);
        match effect {
            Effect::Gathered { stock, .. } => {
                self.gathered |= (cell, stock) == (roles.builder, roles.stock);
            }
            Effect::Born { blueprint, child, token } => {
                let children =
                    [(roles.keeper, roles.keeper_blueprint), (roles.reply, roles.reply_blueprint)];
                let mut record = record;
                for which in [KEEPER, REPLY].into_iter().filter(|&which| children[which].0 == child)
                {
                    let is_earned =
                        self.gathered && (cell, blueprint) == (roles.builder, children[which].1);
                    self.births[which] = Some(is_earned && answer.tokens.contains(&token));
                    if let Some(record) = &mut record {
                        record.born(which, view.tick(), is_earned);
                    }
                }
            }
            Effect::Stored { spark, .. } => {
                let at = self.stored.partition_point(|stored| stored.spark < spark);
                let by_courier = cell == roles.courier;
                self.stored.insert(at, Stored { spark, by_courier, reported: false });
            }
            Effect::Delivered { spark, .. } | Effect::Routed { spark, .. } => {
                let by_valve = matches!(activation.action, Action::Route { valve, .. } if valve == roles.valve);
                self.deliveries = (self.deliveries.0 + 1, by_valve && cell == roles.keeper);
                if view.deliveries().len() < answer.sparks {
                    if let Ok(at) = self.stored.binary_search_by_key(&spark, |stored| stored.spark)
                    {
                        self.stored.remove(at);
                    }
                } else if let Some(record) = record {
                    record.last = Some((view.tick(), spark.id, cell));
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn tick_ended(&mut self, answer: &Answer, view: View<'_>, record: Option<&mut AnswerRecord>) {
        let deliveries = std::mem::take(&mut self.deliveries);
        if self.end.is_none() && view.deliveries().len() == answer.sparks {
            let service = view.service();
            let is_supplied =
                answer.sparks > 0 && service.all_beacons_positive && service.quotas_met;
            self.end = Some(End { is_supplied, by_keeper: deliveries == (1, true) });
            if let Some(record) = record {
                record.is_supplied = is_supplied;
                record.keeper_was_alone = deliveries.0 == 1;
            }
        }
        self.informed.settle(view.tick(), view.pending().len(), || {
            view.pending()
                .filter(|signal| answer.returning.carries(signal))
                .map(|signal| (signal.sent_tick, 0))
        });
    }

    fn check_states(&self) -> Standings {
        let [keeper, reply] = self.births;
        let (ended, last) = (self.end.is_some(), self.final_spark());
        let routed =
            self.end.is_some_and(|end| end.is_supplied && end.by_keeper) && keeper == Some(true);
        let carried = last.is_some_and(|last| last.by_courier);
        smallvec![
            CheckState::goal(routed, keeper == Some(false) || (ended && !routed)),
            CheckState::goal(
                self.has_contact && reply == Some(true),
                reply == Some(false) || (ended && last.is_none()),
            ),
            CheckState::goal(carried, ended && !carried),
        ]
    }

    fn write_key(&self, answer: &Answer, view: View<'_>, key: &mut impl Hasher) {
        let check_states = self.check_states();
        check_states.iter().for_each(|&check_state| key.write_u8(check_state as u8));
        if !check_states.contains(&CheckState::Lacking) {
            return;
        }
        let may_be_earned = self.gathered && self.births.contains(&None);
        (may_be_earned, self.births, self.end, self.has_contact, &*self.stored).hash(key);
        for signal in view.pending().filter(|signal| answer.returning.carries(signal)) {
            key.write_u8(self.informed.contains(signal.sent_tick, 0).into());
        }
    }

    fn reasons(
        &self,
        answer: &Answer,
        record: &AnswerRecord,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Reason> {
        answer.reasons(self, record, view, names).into()
    }

    fn highlights(
        answer: &Answer,
        record: &AnswerRecord,
        _: View<'_>,
        names: &Names,
    ) -> Vec<Moment> {
        answer.highlights(record, names)
    }
}
