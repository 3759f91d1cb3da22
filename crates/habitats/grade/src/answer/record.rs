//! The milestones of the First Answer, and its verdicts in words.

use crewlab_engine::View;
use crewlab_experiment::{CellId, Names, SparkId, Tick};
use crewlab_model::Moment;
use serde::Serialize;

use super::{Answer, AnswerMonitor, KEEPER, REPLY};
use crate::words::{Reason, role, unborn};
use crate::{AnswerRoles, Heard};

/// The milestones of a First Answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AnswerRecord {
    /// When each child was born, and whether the builder earned it.
    births: [Option<(Tick, bool)>; 2],
    /// The delivery of the last spark, and who made it.
    pub(super) last: Option<(Tick, SparkId, CellId)>,
    pub(super) is_supplied: bool,
    pub(super) keeper_was_alone: bool,
    pub(super) contact: Option<Heard>,
    /// The provenance of the latest reply that the receiver took after the last delivery.
    pub(super) taken: Option<Option<SparkId>>,
}

/// One step towards the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Milestone {
    /// `keeper_born`, `reply_born`, `crew_supplied` or `matching_reply`.
    pub kind: &'static str,
    /// When it was reached.
    pub tick: Tick,
    /// The child, the courier or the receiver.
    pub cell: CellId,
    /// The final spark, for the last two kinds.
    pub spark: Option<SparkId>,
    /// The id of the report, for the last.
    pub signal: Option<u64>,
}

impl AnswerRoles {
    /// The text that an answered run earns.
    pub fn ending(&self) -> &str {
        self.ending.as_deref().unwrap_or(
            "The last spark is home, and word of it has come back through cells that the crew built.",
        )
    }
}

impl AnswerRecord {
    /// The earned birth of the keeper.
    fn keeper_born(&self) -> Option<Tick> {
        self.earned(KEEPER)
    }

    /// The earned birth of the reply cell.
    fn reply_born(&self) -> Option<Tick> {
        self.earned(REPLY)
    }

    /// The final delivery, if it left every beacon charged and with its quota met.
    fn supplied(&self) -> Option<(Tick, SparkId)> {
        self.last.filter(|_| self.is_supplied).map(|(tick, spark, _)| (tick, spark))
    }

    /// The milestones reached, in order of time.
    pub fn milestones(&self, roles: &AnswerRoles) -> Vec<Milestone> {
        let (supplied, spark) = self.supplied().unzip();
        let (contact, signal) = self.contact.map(|contact| (contact.tick, contact.signal)).unzip();
        let all = [
            ("keeper_born", self.keeper_born(), roles.keeper, None, None),
            ("reply_born", self.reply_born(), roles.reply, None, None),
            ("crew_supplied", supplied, roles.courier, spark, None),
            ("matching_reply", contact, roles.receiver, spark, signal),
        ];
        let reached = |(kind, tick, cell, spark, signal): (_, Option<Tick>, _, _, _)| {
            Some(Milestone { kind, tick: tick?, cell, spark, signal })
        };
        let mut milestones: Vec<_> = all.into_iter().filter_map(reached).collect();
        milestones.sort_by_key(|milestone| milestone.tick);
        milestones
    }

    fn earned(&self, which: usize) -> Option<Tick> {
        self.births[which].and_then(|(tick, is_earned)| is_earned.then_some(tick))
    }

    pub(super) fn born(&mut self, which: usize, tick: Tick, is_earned: bool) {
        self.births[which] = Some((tick, is_earned));
    }
}

struct Teller<'a> {
    roles: &'a AnswerRoles,
    monitor: &'a AnswerMonitor,
    record: &'a AnswerRecord,
    view: View<'a>,
    names: &'a Names,
}

impl Answer {
    /// One for each of the verdicts.
    pub(crate) fn reasons(
        &self,
        monitor: &AnswerMonitor,
        record: &AnswerRecord,
        view: View<'_>,
        names: &Names,
    ) -> [Reason; 3] {
        let teller = Teller { roles: &self.roles, monitor, record, view, names };
        [teller.keeper(), teller.reply(), teller.courier()].map(|(Ok(reason) | Err(reason))| reason)
    }

    pub(crate) fn highlights(&self, record: &AnswerRecord, names: &Names) -> Vec<Moment> {
        let roles = &self.roles;
        let born = |tick: Option<Tick>, word, cell| {
            Some(Moment::new(tick?.into(), role(names, word, cell), "birth", "is born"))
        };
        let supplied = record.last.filter(|_| record.is_supplied).map(|(tick, spark, cell)| {
            let who = role(names, if cell == roles.keeper { "keeper" } else { "cell" }, cell);
            Moment::new(tick.into(), who, "supplied", format!("delivers the last spark, {spark}"))
        });
        let contact = record.contact.map(|contact| {
            let who = role(names, "receiver", roles.receiver);
            Moment::new(contact.tick.into(), who, "contact", "takes the report of the last spark")
        });
        let keeper = born(record.keeper_born(), "keeper", roles.keeper);
        let reply = born(record.reply_born(), "reply cell", roles.reply);
        [keeper, reply, supplied, contact].into_iter().flatten().collect()
    }
}

/// An `Err` is a condition that failed before the verdict's own question came up.
type Told = Result<Reason, Reason>;

impl Teller<'_> {
    fn born(&self, which: usize, child: &str, cell: CellId) -> Result<(), Reason> {
        let (builder, stock) =
            (role(self.names, "builder", self.roles.builder), self.names.of(self.roles.stock));
        let blueprint = [self.roles.keeper_blueprint, self.roles.reply_blueprint][which];
        let text = match (self.monitor.births[which], self.record.births[which]) {
            (Some(true), _) => return Ok(()),
            (_, Some((tick, _))) => format!(
                "{child} was born at tick {tick}, but not built by {builder} from {} with material of {stock}",
                self.names.of(blueprint)
            ),
            _ => unborn(self.view, self.names, (child, cell), &builder, blueprint),
        };
        Err(Reason::new(text).by(builder))
    }

    fn supplied(&self) -> Result<(Tick, SparkId, CellId), Reason> {
        let (delivered, sparks) =
            (self.view.deliveries().len(), self.view.experiment().sparks().count());
        match self.record.last {
            Some(last) if self.record.is_supplied => Ok(last),
            Some((tick, ..)) => Err(Reason::new(format!(
                "the last spark came at tick {tick}, but a beacon had run out of charge or missed its quota"
            ))),
            None => Err(Reason::new(format!(
                "there is no last spark to judge: {delivered} of {sparks} were delivered"
            ))),
        }
    }

    fn keeper(&self) -> Told {
        let (keeper, valve) =
            (role(self.names, "keeper", self.roles.keeper), self.names.of(self.roles.valve));
        self.born(KEEPER, &keeper, self.roles.keeper)?;
        let (tick, spark, cell) = self.supplied()?;
        let last = format!("the last spark, {spark}, at tick {tick}");
        let text = match self.monitor.end.is_some_and(|end| end.by_keeper) {
            true => format!("{keeper} was built, and routed {last}"),
            false if cell != self.roles.keeper => {
                format!("{}, not {keeper}, delivered {last}", self.names.of(cell))
            }
            false if self.record.keeper_was_alone => {
                format!("{keeper} did not use {valve} for {last}")
            }
            false => format!("another cell also delivered when {keeper} delivered {last}"),
        };
        Ok(Reason::new(text).at(tick).by(keeper))
    }

    fn reply(&self) -> Told {
        let (roles, names) = (self.roles, self.names);
        let (reply, receiver) =
            (role(names, "reply cell", roles.reply), role(names, "receiver", roles.receiver));
        self.born(REPLY, &reply, roles.reply)?;
        let (tick, spark, _) = self.supplied()?;
        let (report, at) = (
            format!("the report of the last spark, {spark}"),
            self.record.contact.map(|it| it.tick),
        );
        let text = match (at, self.monitor.final_spark()) {
            (Some(at), _) => {
                format!("{reply} was built, and {receiver} took from it {report}, at tick {at}")
            }
            (_, None) => {
                format!("the last spark, {spark}, was in no depot, so nothing reported it")
            }
            (_, Some(last)) if !last.reported => {
                format!("{report}, did not reach {reply} over {}", names.of(roles.incoming_link))
            }
            _ if self.view.link_enabled(roles.return_link) != Some(true) => {
                format!(
                    "{reply} got {report}, but its way back, {}, is off or missing",
                    names.of(roles.return_link)
                )
            }
            _ => {
                let took = match self.record.taken {
                    None => format!("nothing from it after tick {tick}"),
                    Some(None) => "only a bit that rests on no report".to_owned(),
                    Some(Some(other)) if other != spark => format!("the report of spark {other}"),
                    Some(Some(_)) => "a reply with the wrong bit, or one sent too early".to_owned(),
                };
                format!("{reply} got {report}, but {receiver} took {took}")
            }
        };
        Ok(Reason::new(text).at(at).by(reply))
    }

    fn courier(&self) -> Told {
        let courier = role(self.names, "courier", self.roles.courier);
        let (tick, spark, _) = self.supplied()?;
        let did = match self.monitor.final_spark().is_some_and(|last| last.by_courier) {
            true => "brought",
            false => "did not bring",
        };
        Ok(Reason::new(format!("{courier} {did} the last spark, {spark}, to a depot"))
            .at(tick)
            .by(courier))
    }
}
