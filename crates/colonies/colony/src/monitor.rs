//! Watches a run for broken promises.
//!
//! It keeps its own books from the events and the site, and believes nothing because the
//! coordinator says so: consent is what a pawn was heard to say to the terms that it was shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use crewlab_haul::{AgreementId, Answer, CallId, DispatchId, Question, Tick, TripEnd, World};
use crewlab_model::Key;

use crate::event::Event;
use crate::plan::{Coordinator, Hold, Job, PawnId, PileId, Terms};
use crate::promise::Promise;
use crate::site::{Doing, Facts};

#[derive(Clone, Debug)]
pub(crate) struct Monitor {
    pawns: Vec<Watch>,
    supply_held: BTreeMap<PileId, u64>,
    room_held: BTreeMap<PileId, u64>,
    calls: u64,
    /// Units of each item at the start.
    pub(crate) census: Arc<[u64]>,
    /// The first breach of each promise.
    pub(crate) breaches: [Option<Arc<Breach>>; Promise::ALL.len()],
}

#[derive(Debug)]
pub(crate) struct Breach {
    pub(crate) tick: Tick,
    pub(crate) pawn: PawnId,
    pub(crate) what: String,
}

#[derive(Clone, Debug, Default, Hash)]
struct Watch {
    /// The open agreement, and the tick by which it must have ended or moved on.
    open: Option<(AgreementId, Tick)>,
    /// The open call, when it closes, and its terms if it is an offer.
    asked: Option<(CallId, Tick, Option<Terms>)>,
    consent: Option<Consent>,
    last_begun: Option<DispatchId>,
    hold: Option<Hold>,
    carrying: u32,
}

#[derive(Clone, Copy, Debug, Hash)]
struct Consent {
    agreement: AgreementId,
    terms: Terms,
    expires: Tick,
    trips_delivered: u32,
    has_failed: bool,
}

/// A promise that is broken, and the words that follow the pawn's name.
type Finding = Option<(Promise, String)>;

impl Monitor {
    pub(crate) fn new(facts: Facts<'_>) -> Self {
        Self {
            pawns: vec![Watch::default(); facts.plan.pawns.len()],
            supply_held: BTreeMap::new(),
            room_held: BTreeMap::new(),
            calls: 0,
            census: facts.census().into(),
            breaches: Default::default(),
        }
    }

    pub(crate) fn key(&self, key: &mut Key) {
        // The sums follow from the pawns' holds, and the census never changes.
        key.add(&(&self.pawns, self.calls, self.breaches.each_ref().map(Option::is_some)));
    }

    pub(crate) fn open_agreements(&self) -> usize {
        self.pawns.iter().filter(|watch| watch.open.is_some()).count()
    }

    /// The tick by which every open agreement must have ended or moved on.
    pub(crate) fn due(&self) -> Option<Tick> {
        self.pawns.iter().filter_map(|watch| watch.open).map(|(_, due)| due).max()
    }

    pub(crate) fn observe(&mut self, facts: Facts<'_>, event: &Event) {
        let Some(pawn) = event.pawn() else { return };
        let watch = &mut self.pawns[pawn.0 as usize];
        let findings = match event {
            Event::Asked { call, terms, question, deadline, .. } => {
                self.calls += 1;
                let over = (self.calls > facts.plan.limits.calls_max)
                    .then(|| (Promise::Bounds, format!("got call {call}, past the allowance")));
                [watch.ask(facts, *call, *terms, *question, *deadline), over]
            }
            Event::Began(job) => [watch.begin(job), watch.permits(facts, job, "began")],
            Event::PickedUp(job) => {
                watch.carrying = watch.carrying.saturating_add(job.quantity);
                [watch.permits(facts, job, "picked up for"), None]
            }
            Event::Delivered(job) => {
                [watch.permits(facts, job, "delivered"), watch.deliver(facts, job)]
            }
            Event::Held(hold) => [self.hold(facts, hold), None],
            _ => return watch.note(facts.now(), event),
        };
        for finding in findings {
            self.record(facts, pawn, finding);
        }
    }

    /// Checks what must be true between ticks.
    pub(crate) fn sweep(&mut self, facts: Facts<'_>, haul: &Coordinator) {
        for pawn in facts.plan.every_pawn() {
            let watch = &self.pawns[pawn.0 as usize];
            for finding in
                [watch.overdue(facts), watch.leak(facts, pawn), watch.lost_cargo(facts, pawn)]
            {
                self.record(facts, pawn, finding);
            }
        }
        for hold in haul.holds() {
            if self.pawns[hold.pawn.0 as usize].hold.is_none() {
                let what =
                    format!("has a hold for {} that was said to be released", hold.agreement);
                self.record(facts, hold.pawn, Some((Promise::NoLeakedHold, what)));
            }
        }
    }

    fn record(&mut self, facts: Facts<'_>, pawn: PawnId, finding: Finding) {
        if let Some((promise, what)) = finding {
            self.breaches[promise as usize]
                .get_or_insert_with(|| Arc::new(Breach { tick: facts.now(), pawn, what }));
        }
    }

    fn hold(&mut self, facts: Facts<'_>, hold: &Hold) -> Finding {
        let held = (hold.supply > 0 || hold.room > 0).then(|| hold.clone());
        let before = std::mem::replace(&mut self.pawns[hold.pawn.0 as usize].hold, held);
        if let Some(before) = &before {
            add(&mut self.supply_held, before.stack, -i64::from(before.supply));
            add(&mut self.room_held, before.cell, -i64::from(before.room));
        }
        let supply = add(&mut self.supply_held, hold.stack, hold.supply.into());
        let room = add(&mut self.room_held, hold.cell, hold.room.into());
        let (pile, held, present) = if supply > facts.supply(&hold.stack).into() {
            (hold.stack, supply, facts.supply(&hold.stack))
        } else if room > facts.room(&hold.cell).into() {
            (hold.cell, room, facts.room(&hold.cell))
        } else {
            let replaced = before.filter(|before| before.agreement != hold.agreement)?;
            return Some((
                Promise::NoLeakedHold,
                format!("never released its hold for {}", replaced.agreement),
            ));
        };
        let pile = facts.pile_name(pile);
        Some((
            Promise::NoOverbooking,
            format!("brought the holds on {pile} to {held}, of {present} to be had"),
        ))
    }
}

fn add(sums: &mut BTreeMap<PileId, u64>, pile: PileId, change: i64) -> u64 {
    let sum = sums.remove(&pile).unwrap_or(0).saturating_add_signed(change);
    if sum > 0 {
        sums.insert(pile, sum);
    }
    sum
}

impl Watch {
    fn ask(
        &mut self,
        facts: Facts<'_>,
        call: CallId,
        terms: Terms,
        question: Question,
        deadline: Tick,
    ) -> Finding {
        let Question::Offer(revision) = question else {
            self.asked = Some((call, deadline, None));
            return None;
        };
        let limits = &facts.plan.limits;
        self.asked = Some((call, deadline, Some(terms)));
        let earlier = self.open.replace((call.agreement, facts.now() + limits.reply_ticks));
        if let Some((earlier, _)) = earlier.filter(|&(earlier, _)| earlier != call.agreement) {
            return Some((
                Promise::AgreementsEnd,
                format!("got a new offer while {earlier} was open"),
            ));
        }
        let is_bounded = (1..=limits.quantity_max).contains(&terms.quantity)
            && (1..=limits.trips_max).contains(&terms.trips)
            && limits.time_limit.contains(&terms.time_limit)
            && revision.max(call.number - 1) <= limits.revisions_max;
        (!is_bounded)
            .then(|| (Promise::Bounds, format!("got offer {call}, which is out of bounds")))
    }

    /// Follows the events that cannot themselves break a promise.
    fn note(&mut self, now: Tick, event: &Event) {
        match event {
            Event::Replied { call, heard, .. } => {
                let open =
                    self.asked.take_if(|&mut (asked, closes, _)| asked == *call && now < closes);
                match (open, heard.answer) {
                    (Some((_, _, Some(terms))), Answer::Accept) => {
                        let (agreement, expires) = (call.agreement, now + terms.time_limit);
                        self.open = Some((agreement, expires));
                        self.consent = Some(Consent {
                            agreement,
                            terms,
                            expires,
                            trips_delivered: 0,
                            has_failed: false,
                        });
                    }
                    (Some((_, _, None)), Answer::Withdraw) => self.consent = None,
                    _ => {}
                }
            }
            Event::Withdrew(_) => self.consent = None,
            Event::PutDown { quantity, .. } => {
                self.carrying = self.carrying.wrapping_sub(*quantity)
            }
            Event::TripEnded(_, TripEnd::Failed(_)) => {
                self.consent.iter_mut().for_each(|consent| consent.has_failed = true);
            }
            Event::Ended { agreement, .. }
                if self.open.is_some_and(|open| open.0 == *agreement) =>
            {
                (self.open, self.asked, self.consent) = (None, None, None);
            }
            _ => {}
        }
    }

    fn begin(&mut self, job: &Job) -> Finding {
        // A pawn's dispatch ids only rise, so the last one stands for all before it.
        let is_repeat = self.last_begun >= Some(job.id);
        self.last_begun = self.last_begun.max(Some(job.id));
        is_repeat.then(|| (Promise::NoRepeatedDispatch, format!("began {} a second time", job.id)))
    }

    fn permits(&self, facts: Facts<'_>, job: &Job, did: &str) -> Finding {
        let covers = |consent: &Consent| {
            let Terms { stack, cell, quantity, .. } = consent.terms;
            (consent.agreement, stack, cell, quantity)
                == (job.id.agreement, job.stack, job.cell, job.quantity)
        };
        let Some(consent) = self.consent.filter(covers) else {
            return Some((
                Promise::Consent,
                format!("{did} {} without consent to those terms", job.id),
            ));
        };
        let beyond = if consent.trips_delivered >= consent.terms.trips {
            "beyond the agreed trips"
        } else if facts.now() >= consent.expires {
            "after the time limit"
        } else if consent.has_failed {
            "after a trip had failed"
        } else if facts.needs(&job.pawn).below(facts.plan.limits.need_min).is_some() {
            "while short of food or rest"
        } else {
            return None;
        };
        Some((Promise::Bounds, format!("{did} {} {beyond}", job.id)))
    }

    fn deliver(&mut self, facts: Facts<'_>, job: &Job) -> Finding {
        self.carrying = self.carrying.wrapping_sub(job.quantity);
        self.consent.iter_mut().for_each(|consent| consent.trips_delivered += 1);
        let (stored, capacity) = (facts.quantity(job.cell), facts.pile(job.cell).capacity);
        (stored > capacity).then(|| {
            let cell = facts.pile_name(job.cell);
            (Promise::NoOverbooking, format!("filled {cell} to {stored}, past its {capacity}"))
        })
    }

    fn overdue(&self, facts: Facts<'_>) -> Finding {
        let (agreement, deadline) = self.open.filter(|&(_, deadline)| deadline <= facts.now())?;
        Some((
            Promise::AgreementsEnd,
            format!("was still in {agreement}, due to end at tick {deadline}"),
        ))
    }

    fn leak(&self, facts: Facts<'_>, pawn: PawnId) -> Finding {
        let hold = self.hold.as_ref()?;
        let is_offered =
            matches!(self.asked, Some((call, _, Some(_))) if call.agreement == hold.agreement);
        let is_agreed = self.consent.is_some_and(|consent| consent.agreement == hold.agreement);
        let why = if !is_offered && !is_agreed {
            "with no offer or consent behind it"
        } else if hold.expires <= facts.now() {
            "past its expiry"
        } else if facts.needs(&pawn).below(facts.plan.limits.need_min).is_some() {
            "while unable to work"
        } else {
            return None;
        };
        Some((Promise::NoLeakedHold, format!("kept its hold for {} {why}", hold.agreement)))
    }

    fn lost_cargo(&self, facts: Facts<'_>, pawn: PawnId) -> Finding {
        let pawn = facts.pawn(pawn);
        let carrying = pawn.carrying();
        if carrying != self.carrying {
            let what =
                format!("carried {carrying} units where {} were accounted for", self.carrying);
            return Some((Promise::Conservation, what));
        }
        (carrying > 0 && !matches!(pawn.doing, Doing::Hauling(_))).then(|| {
            (Promise::Conservation, format!("kept {carrying} units in hand with no trip to make"))
        })
    }
}

#[cfg(test)]
mod tests;
