//! Everything that changes during a run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crewlab_haul::{CallId, Question, Stage, Tick};
use crewlab_model::Key;

use crate::event::{Event, Heard};
use crate::monitor::Monitor;
use crate::plan::{Coordinator, Job, PawnId, PileId, Plan, Terms};
use crate::site::{Facts, Site};
use crate::{Message, Summary};

/// A colony at one tick, as an exploration copies it. A [`Simulation`](crate::Simulation) shows it.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) site: Site,
    pub(crate) haul: Coordinator,
    /// Messages on their way, in the order sent.
    pub(crate) mail: Vec<Letter>,
    pub(crate) memory: PlannerMemory,
    pub(crate) monitor: Monitor,
    /// Only reported, so not part of the key.
    pub(crate) summary: Summary,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Letter {
    pub(crate) pawn: PawnId,
    pub(crate) sent: Tick,
    pub(crate) due: Tick,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Body {
    Question(CallId, Terms, Question),
    Reply(CallId, Arc<Heard>),
    Dispatch(Job),
}

impl Letter {
    /// What a fault calls it. A lost question is the same as a lost reply, so it has no name.
    pub(crate) fn message(&self) -> Option<Message> {
        match self.body {
            Body::Question(..) => None,
            Body::Reply(..) => Some(Message::Reply),
            Body::Dispatch(_) => Some(Message::Dispatch),
        }
    }
}

/// What keeps the automatic planner from pestering.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PlannerMemory {
    /// Jobs that failed, by pawn, stack and cell. They are never offered again.
    pub(crate) failed: BTreeSet<(PawnId, PileId, PileId)>,
    /// For a pawn whose last agreements came to nothing: how many did, and when to ask again.
    pub(crate) pauses: BTreeMap<PawnId, (u32, Tick)>,
}

impl State {
    pub(crate) fn new(plan: &Plan) -> Self {
        let site = Site::new(plan);
        Self {
            monitor: Monitor::new(Facts { plan, site: &site }),
            site,
            haul: Coordinator::new(plan.limits.clone()),
            mail: Vec::new(),
            memory: PlannerMemory::default(),
            summary: Summary::default(),
        }
    }

    pub(crate) fn facts<'a>(&'a self, plan: &'a Plan) -> Facts<'a> {
        Facts { plan, site: &self.site }
    }

    pub(crate) fn has_consent_of(&self, pawn: PawnId) -> bool {
        self.haul.agreement_of(&pawn).is_some_and(|it| it.stage() >= Stage::Agreed)
    }

    /// The messages that a fault of this tick can hit, each with the pawn that it is from or to.
    pub(crate) fn just_sent(&self) -> impl Iterator<Item = (Message, PawnId)> {
        let fresh = self.mail.iter().filter(|letter| letter.sent == self.site.tick);
        fresh.filter_map(|letter| Some((letter.message()?, letter.pawn)))
    }

    pub(crate) fn observe(&mut self, plan: &Plan, event: &Event) {
        self.monitor.observe(Facts { plan, site: &self.site }, event);
        self.summary.count(event);
    }

    pub(crate) fn key(&self, key: &mut Key) {
        let Self { site, haul, mail, memory, monitor, summary: _ } = self;
        key.add(&(site, haul, memory));
        monitor.key(key);
        key.add(&mail.len());
        for letter in mail {
            // Faults name only what was sent on the present tick, so an older date is of no account.
            key.add(&(letter.pawn, letter.sent == site.tick, letter.due, &letter.body));
        }
    }
}
