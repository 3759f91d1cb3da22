//! Offers, replies, counters and second thoughts.

use crate::{
    Agreement, AgreementId, Answer, CallId, Coordinator, Cue, Discarded, End, Event, Id, Question,
    Refused, Reserve, Stage, Terms, World,
};

impl<P: Id, S: Id, C: Id> Coordinator<P, S, C> {
    /// Asks `pawn` to haul on `terms`.
    ///
    /// # Errors
    /// When the terms are out of bounds or compete with holds, the pawn is busy or unfit, or the
    /// allowance is spent.
    pub fn offer(
        &mut self,
        world: &impl World<P, S, C>,
        pawn: P,
        terms: Terms<S, C>,
    ) -> Result<AgreementId, Refused> {
        self.advance(world);
        if let Some(&open) = self.by_pawn.get(&pawn) {
            return Err(Refused::Busy(open));
        }
        self.check_offer(world, &pawn, &terms)?;
        self.agreements_made += 1;
        let id = AgreementId(self.agreements_made);
        let agreement = Agreement {
            id,
            pawn,
            terms,
            stage: Stage::Offered,
            revision: 0,
            deadline: 0,
            send_at: None,
            trips_completed: 0,
            calls: 0,
            call_deadline: None,
            supply_held: 0,
            room_held: 0,
        };
        self.put_offer(world, agreement);
        Ok(id)
    }

    /// Offers a counter's terms back to its pawn, for fresh consent.
    ///
    /// # Errors
    /// When no counter is waiting, and as [`offer`](Self::offer). The counter then still waits.
    pub fn offer_back(
        &mut self,
        world: &impl World<P, S, C>,
        id: AgreementId,
    ) -> Result<(), Refused> {
        self.advance(world);
        let countered = self.open.get(&id).filter(|it| it.stage == Stage::Countered);
        let countered = countered.ok_or(Refused::NotCountered)?;
        self.check_offer(world, &countered.pawn, &countered.terms)?;
        let mut agreement = self.take(id);
        agreement.revision += 1;
        self.put_offer(world, agreement);
        Ok(())
    }

    /// Turns a counter down.
    ///
    /// # Errors
    /// When no counter is waiting.
    pub fn decline(&mut self, world: &impl World<P, S, C>, id: AgreementId) -> Result<(), Refused> {
        self.advance(world);
        let countered = self.take_if(id, |it| it.stage == Stage::Countered);
        self.end(countered.ok_or(Refused::NotCountered)?, End::Declined);
        Ok(())
    }

    /// Takes back an offer that has no reply yet. Once a pawn has consented, only it can withdraw.
    ///
    /// # Errors
    /// When no offer is pending.
    pub fn retract(&mut self, world: &impl World<P, S, C>, id: AgreementId) -> Result<(), Refused> {
        self.advance(world);
        let pending = self.take_if(id, |it| it.stage == Stage::Offered);
        self.end(pending.ok_or(Refused::NotPending)?, End::Retracted);
        Ok(())
    }

    /// Passes on a pawn's answer to `call`. Only the first reply to a call counts.
    ///
    /// # Errors
    /// When the reply does not count. A late one changes nothing. Any other closes its call: an
    /// offer ends without consent, and work under review goes on under the consent that it has.
    pub fn reply(
        &mut self,
        world: &impl World<P, S, C>,
        call: CallId,
        answer: Answer<S, C>,
    ) -> Result<(), Discarded> {
        self.advance(world);
        let asked = self.take_if(call.agreement, |it| it.open_call() == Some(call));
        let mut agreement = asked.ok_or(Discarded::Late)?;
        agreement.call_deadline = None;
        match (agreement.stage == Stage::Offered, answer) {
            (true, Answer::Accept) => self.agree(world, agreement),
            (true, Answer::Refuse) => self.end(agreement, End::Refused),
            (true, Answer::Counter(terms)) => return self.counter(world, agreement, terms),
            (false, Answer::Continue) => self.keep(agreement),
            (false, Answer::Withdraw) => self.end(agreement, End::Withdrawn),
            (true, _) => {
                self.end(agreement, End::NoConsent);
                return Err(Discarded::NoAnswer);
            }
            (false, _) => {
                self.keep(agreement);
                return Err(Discarded::NoAnswer);
            }
        }
        Ok(())
    }

    /// Ends the consent of `pawn`, between trips or during one.
    ///
    /// # Errors
    /// When it has consented to nothing.
    pub fn withdraw(&mut self, world: &impl World<P, S, C>, pawn: &P) -> Result<(), Refused> {
        self.advance(world);
        let id = self.by_pawn.get(pawn).copied();
        let agreed = id.and_then(|id| self.take_if(id, |it| it.stage >= Stage::Agreed));
        self.end(agreed.ok_or(Refused::NotAgreed)?, End::Withdrawn);
        Ok(())
    }

    /// Reports something that happened to `pawn`, and says whether it led to a call.
    ///
    /// If a need is below the limit, its agreement ends and its hold is released. Otherwise a
    /// working pawn is asked to review, if the cue is salient enough, no call to it is open and the
    /// allowance has one left. Report at least each need that crosses the limit.
    pub fn notice(&mut self, world: &impl World<P, S, C>, pawn: &P, cue: Cue) -> bool {
        self.advance(world);
        let Some(&id) = self.by_pawn.get(pawn) else { return false };
        let agreement = self.take(id);
        let Some(mut agreement) = self.if_fit(world, agreement) else { return false };
        let worth_a_call = agreement.stage >= Stage::Agreed
            && agreement.call_deadline.is_none()
            && cue.salience() >= self.limits.salience_min
            && self.calls_made < self.limits.calls_max;
        if worth_a_call {
            self.ask(world, &mut agreement, Question::Review(cue));
        }
        self.keep(agreement);
        worth_a_call
    }

    /// Hands the agreement back if its pawn can work, and ends it if not.
    pub(super) fn if_fit(
        &mut self,
        world: &impl World<P, S, C>,
        agreement: Agreement<P, S, C>,
    ) -> Option<Agreement<P, S, C>> {
        let Some(need) = world.needs(&agreement.pawn).below(self.limits.need_min) else {
            return Some(agreement);
        };
        self.end(agreement, End::Unfit(need));
        None
    }

    fn check_offer(
        &self,
        world: &impl World<P, S, C>,
        pawn: &P,
        terms: &Terms<S, C>,
    ) -> Result<(), Refused> {
        self.limits.admit(terms)?;
        if let Some(need) = world.needs(pawn).below(self.limits.need_min) {
            return Err(Refused::Unfit(need));
        }
        if self.calls_made >= self.limits.calls_max {
            return Err(Refused::AllowanceSpent);
        }
        if self.limits.reserve == Reserve::AtOffer {
            let prospect = self.prospect(world, pawn, &terms.stack, &terms.cell);
            let needed = terms.total();
            if prospect.supply_free < needed {
                return Err(Refused::Supply { free: prospect.supply_free, needed });
            }
            if prospect.room_free < needed {
                return Err(Refused::Room { free: prospect.room_free, needed });
            }
        }
        Ok(())
    }

    fn put_offer(&mut self, world: &impl World<P, S, C>, mut agreement: Agreement<P, S, C>) {
        agreement.stage = Stage::Offered;
        agreement.deadline = world.now().saturating_add(self.limits.reply_ticks);
        let question = Question::Offer(agreement.revision);
        self.ask(world, &mut agreement, question);
        if self.limits.reserve == Reserve::AtOffer {
            let total = agreement.terms.total();
            self.hold(&mut agreement, total, total);
        }
        self.keep(agreement);
    }

    fn ask(
        &mut self,
        world: &impl World<P, S, C>,
        agreement: &mut Agreement<P, S, C>,
        question: Question,
    ) {
        let deadline = world.now().saturating_add(self.limits.reply_ticks).min(agreement.deadline);
        self.calls_made += 1;
        agreement.calls = agreement.calls.wrapping_add(1);
        agreement.call_deadline = Some(deadline);
        let call = CallId { agreement: agreement.id, number: agreement.calls };
        let (pawn, terms) = (agreement.pawn.clone(), agreement.terms.clone());
        self.events.push_back(Event::Ask { call, pawn, terms, question, deadline });
    }

    fn agree(&mut self, world: &impl World<P, S, C>, mut agreement: Agreement<P, S, C>) {
        agreement.stage = Stage::Agreed;
        agreement.deadline = world.now().saturating_add(agreement.terms.time_limit);
        self.events.push_back(Event::Agreed {
            agreement: agreement.id,
            pawn: agreement.pawn.clone(),
            terms: agreement.terms.clone(),
            expires: agreement.deadline,
        });
        // The amounts are the same, but they now last until the agreement expires.
        self.events.extend(agreement.hold().map(Event::Held));
        self.dispatch(world, agreement);
    }

    fn counter(
        &mut self,
        world: &impl World<P, S, C>,
        mut agreement: Agreement<P, S, C>,
        terms: Terms<S, C>,
    ) -> Result<(), Discarded> {
        if let Err(out_of_bounds) = self.limits.admit(&terms) {
            self.end(agreement, End::NoConsent);
            return Err(out_of_bounds.into());
        }
        if agreement.revision >= self.limits.revisions_max {
            self.end(agreement, End::RevisionsSpent);
            return Ok(());
        }
        self.hold(&mut agreement, 0, 0);
        agreement.terms = terms.clone();
        agreement.stage = Stage::Countered;
        agreement.deadline = world.now().saturating_add(self.limits.reply_ticks);
        let pawn = agreement.pawn.clone();
        self.events.push_back(Event::Countered { agreement: agreement.id, pawn, terms });
        self.keep(agreement);
        Ok(())
    }
}
