//! All that a pawn is told when it is asked: its own facts, the terms, and a few nearby options.

use crewlab_haul::{CallId, Cue, Tick};
use serde::Serialize;

use crate::Word;
use crate::plan::{Coordinator, PawnId, PileId, Terms};
use crate::site::Facts;

/// One call to a decider. Nothing in it is about another pawn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Question {
    /// Names this call, such as `a1.c2`.
    pub call: String,
    /// The present tick.
    pub tick: u64,
    /// What is asked.
    #[serde(flatten)]
    pub asked: Asked,
    /// The answers that fit.
    pub answers: &'static [Word],
    /// Who is asked.
    pub pawn: OwnFacts,
    /// What is offered, or under review.
    pub terms: NamedTerms,
    /// The job in the terms, and then up to three others nearby.
    pub options: Vec<Choice>,
    /// What a counter may name.
    pub bounds: Bounds,
}

/// The kind of a [`Question`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "question", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Asked {
    /// Will the pawn haul on these terms?
    #[non_exhaustive]
    Offer {
        /// 0 for a first offer; otherwise these are the pawn's own terms, offered back.
        revision: u32,
        /// How many more counters can be offered back.
        revisions_left: u32,
    },
    /// Will the pawn carry on?
    #[non_exhaustive]
    Review {
        /// What happened.
        because: String,
        /// How many of the trips are behind it.
        trips_completed: u32,
    },
}

/// What a pawn knows of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OwnFacts {
    /// Its name.
    pub name: String,
    /// Its character, as the colony file words it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub persona: Option<String>,
    /// Its tile, as x and y.
    pub at: [u16; 2],
    /// Percent fed.
    pub food: u8,
    /// Percent rested.
    pub rest: u8,
    /// Units in its hands.
    pub carrying: u32,
    /// The most that it likes to carry at once.
    pub quantity_max: u32,
    /// The most trips that it likes to promise.
    pub trips_max: u32,
}

/// The terms: all that consent would cover, however much more lies in the stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NamedTerms {
    /// What is hauled.
    pub item: String,
    /// Where from.
    pub stack: String,
    /// Where to.
    pub cell: String,
    /// Units on each trip.
    pub quantity: u32,
    /// How many trips.
    pub trips: u32,
    /// Ticks from consent to expiry.
    pub time_limit: u64,
}

/// A stack and a cell that the pawn can see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// What lies there.
    pub item: String,
    /// The stack.
    pub stack: String,
    /// The cell.
    pub cell: String,
    /// Steps to the stack and on to the cell, walls aside.
    pub distance: u32,
    /// Units in the stack.
    pub supply_observed: u32,
    /// Those that no other pawn holds.
    pub supply_free: u32,
    /// Room in the cell that no other pawn holds.
    pub room_free: u32,
    /// The most that one trip could move.
    pub trip_quantity_max: u32,
}

/// The limits on terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// The most units on a trip.
    pub quantity_max: u32,
    /// The most trips.
    pub trips_max: u32,
    /// The shortest time limit.
    pub time_limit_min: u64,
    /// The longest time limit.
    pub time_limit_max: u64,
}

/// A question before it is put into words.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub(crate) facts: Facts<'a>,
    pub(crate) haul: &'a Coordinator,
    pub(crate) pawn: PawnId,
    pub(crate) call: CallId,
    pub(crate) terms: Terms,
    pub(crate) question: crewlab_haul::Question,
}

impl Inquiry<'_> {
    pub(crate) fn trips_completed(&self) -> u32 {
        self.haul.agreement_of(&self.pawn).map_or(0, |agreement| agreement.trips_completed())
    }

    /// Ticks until a need of the pawn falls below the limit.
    pub(crate) fn ticks_fit(&self) -> Tick {
        let (plan, pawn) = (self.facts.plan, self.facts.pawn(self.pawn));
        let lasts =
            |level: u8, ticks: Tick| Tick::from(level.saturating_sub(plan.limits.need_min)) * ticks;
        lasts(pawn.food, plan.food_ticks).min(lasts(pawn.rest, plan.rest_ticks))
    }

    pub(crate) fn worded(&self, options: &[(PileId, PileId)]) -> Question {
        let limits = &self.facts.plan.limits;
        let (asked, answers): (_, &[Word]) = match self.question {
            crewlab_haul::Question::Review(cue) => (
                Asked::Review { because: because(cue), trips_completed: self.trips_completed() },
                &[Word::Continue, Word::Withdraw],
            ),
            question => {
                let revision = revision(question);
                let revisions_left = limits.revisions_max - revision;
                (
                    Asked::Offer { revision, revisions_left },
                    &[Word::Accept, Word::Refuse, Word::Counter],
                )
            }
        };
        Question {
            call: self.call.to_string(),
            tick: self.facts.site.tick,
            asked,
            answers,
            pawn: self.own_facts(),
            terms: NamedTerms::of(self.facts, &self.terms),
            options: options.iter().map(|&(stack, cell)| self.choice(stack, cell)).collect(),
            bounds: Bounds {
                quantity_max: limits.quantity_max,
                trips_max: limits.trips_max,
                time_limit_min: *limits.time_limit.start(),
                time_limit_max: *limits.time_limit.end(),
            },
        }
    }

    fn own_facts(&self) -> OwnFacts {
        let (character, pawn) = (self.facts.plan.character(self.pawn), self.facts.pawn(self.pawn));
        OwnFacts {
            name: character.name.clone(),
            persona: character.persona.clone(),
            at: pawn.at.pair(),
            food: pawn.food,
            rest: pawn.rest,
            carrying: pawn.carrying(),
            quantity_max: character.quantity_max,
            trips_max: character.trips_max,
        }
    }

    fn choice(&self, stack: PileId, cell: PileId) -> Choice {
        let facts = self.facts;
        let prospect = self.haul.prospect(&facts, &self.pawn, &stack, &cell);
        let from = facts.pile(stack).at;
        Choice {
            item: facts.item_name(stack).to_owned(),
            stack: facts.pile_name(stack).into_owned(),
            cell: facts.pile_name(cell).into_owned(),
            distance: facts.pawn(self.pawn).at.distance(from) + from.distance(facts.pile(cell).at),
            supply_observed: prospect.supply_observed,
            supply_free: prospect.supply_free,
            room_free: prospect.room_free,
            trip_quantity_max: prospect.trip_quantity_max,
        }
    }
}

impl NamedTerms {
    pub(crate) fn of(facts: Facts<'_>, terms: &Terms) -> Self {
        Self {
            item: facts.item_name(terms.stack).to_owned(),
            stack: facts.pile_name(terms.stack).into_owned(),
            cell: facts.pile_name(terms.cell).into_owned(),
            quantity: terms.quantity,
            trips: terms.trips,
            time_limit: terms.time_limit,
        }
    }
}

impl std::fmt::Display for NamedTerms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { item, stack, cell, quantity, trips, time_limit } = self;
        let trips = crewlab_source::counted((*trips).into(), "trip");
        write!(f, "{trips} of {quantity} {item} from {stack} to {cell} within {time_limit} ticks")
    }
}

pub(crate) fn revision(question: crewlab_haul::Question) -> u32 {
    if let crewlab_haul::Question::Offer(revision) = question { revision } else { 0 }
}

pub(crate) fn because(cue: Cue) -> String {
    match cue {
        Cue::TripCompleted => "a trip is done".to_owned(),
        Cue::NeedFell(need, percent) => format!("{need} fell to {percent}%"),
        _ => "something happened".to_owned(),
    }
}
