//! Putting questions to deciders, and their replies to the coordinator.

use std::sync::Arc;

use crewlab_haul::{Answer as Said, CallId, Question};

use super::{Turn, rules};
use crate::event::{Event, Heard};
use crate::plan::{PawnId, PileId, Terms};
use crate::question::Inquiry;
use crate::state::Body;
use crate::{Answer, Recorded, Reply, Response, Word};

/// How many jobs a pawn sees beside the one that it is asked about.
const OTHER_OPTIONS_MAX: usize = 3;

impl Turn<'_, '_> {
    /// A question reaches its pawn, whose reply sets off.
    pub(super) fn consult(&mut self, pawn: PawnId, call: CallId, terms: Terms, question: Question) {
        if self.state.haul.agreement_of(&pawn).and_then(|it| it.open_call()) != Some(call) {
            return;
        }
        let Response { reply, late } = self.respond(pawn, call, terms, question);
        for text in late {
            self.emit(Event::RepliedLate(text));
        }
        let heard = match reply {
            Reply::Answer(Answer { call: Some(named), .. }) if named != call.to_string() => {
                Err("it answers another call".to_owned())
            }
            Reply::Answer(answer) => self.understand(pawn, terms, answer),
            Reply::Malformed { text, problem } => Err(format!("{problem}: {text}")),
            Reply::Missing(problem) => Err(problem),
        };
        let heard = heard.unwrap_or_else(|reason| Heard { answer: Said::Unusable, reason });
        self.send(pawn, self.plan.character(pawn).think_ticks, Body::Reply(call, Arc::new(heard)));
    }

    /// The first that there is of: a recorded reply, the outside decider, the script, the rules.
    fn respond(
        &mut self,
        pawn: PawnId,
        call: CallId,
        terms: Terms,
        question: Question,
    ) -> Response {
        if let Some(recorded) = self.colony.responses.get(&call) {
            return recorded.clone();
        }
        let options = if self.decider.is_some() { self.options(pawn, terms) } else { Vec::new() };
        let facts = self.state.facts(self.plan);
        let inquiry = Inquiry { facts, haul: &self.state.haul, pawn, call, terms, question };
        if let Some(decider) = &mut self.decider {
            let response = decider.decide(&inquiry.worded(&options));
            self.responses.push(Recorded::new(call, response.clone()));
            return response;
        }
        let Some(line) = self.plan.character(pawn).script.get(facts.pawn(pawn).script_used) else {
            return Reply::Answer(rules::decide(&inquiry)).into();
        };
        self.state.site.pawn_mut(pawn).script_used += 1;
        Reply::Answer(line.clone()).into()
    }

    fn options(&self, pawn: PawnId, terms: Terms) -> Vec<(PileId, PileId)> {
        let offered = (terms.stack, terms.cell);
        let others = self.jobs_near(pawn, OTHER_OPTIONS_MAX + 1).into_iter();
        let others = others.filter(|&job| job != offered).take(OTHER_OPTIONS_MAX);
        std::iter::once(offered).chain(others).collect()
    }

    /// Looks up the names in `answer`, or says why it is unusable.
    fn understand(&self, pawn: PawnId, offered: Terms, answer: Answer) -> Result<Heard, String> {
        let said = match answer.answer {
            Word::Refuse => Said::Refuse,
            Word::Continue => Said::Continue,
            Word::Withdraw => Said::Withdraw,
            Word::Counter => Said::Counter(self.named_terms(pawn, offered, &answer)?),
            Word::Accept if self.named_terms(pawn, offered, &answer)? == offered => Said::Accept,
            Word::Accept => return Err("it accepts terms that were not offered".to_owned()),
        };
        Ok(Heard { answer: said, reason: answer.reason })
    }

    fn named_terms(&self, pawn: PawnId, offered: Terms, answer: &Answer) -> Result<Terms, String> {
        let is = |id, name: &Option<String>| {
            name.as_ref().is_none_or(|name| self.facts().pile_name(id) == **name)
        };
        let is_named =
            |&(stack, cell): &(PileId, PileId)| is(stack, &answer.stack) && is(cell, &answer.cell);
        let (stack, cell) = Some((offered.stack, offered.cell))
            .filter(is_named)
            .or_else(|| self.options(pawn, offered).into_iter().find(is_named))
            .ok_or("it names a stack or a cell that is not among its options")?;
        Ok(Terms {
            stack,
            cell,
            quantity: answer.quantity.unwrap_or(offered.quantity),
            trips: answer.trips.unwrap_or(offered.trips),
            time_limit: answer.time_limit.unwrap_or(offered.time_limit),
        })
    }

    /// A reply reaches the coordinator.
    pub(super) fn pass_on(&mut self, pawn: PawnId, call: CallId, heard: Arc<Heard>) {
        let answer = heard.answer;
        self.emit(Event::Replied { pawn, call, heard });
        match self.ask_coordinator(|haul, facts| haul.reply(facts, call, answer)) {
            // That it is unusable has just been logged.
            Err(_) if answer == Said::Unusable => {}
            Err(why) => self.emit(Event::Discarded { pawn, call, why }),
            Ok(()) => {}
        }
        self.drain();
    }
}
