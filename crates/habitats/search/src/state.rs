//! What a search knows between two evaluations. These types are the stored form too, which
//! `docs/formats/search.md` specifies: a field may be added, with a default, and none may change.

use crewlab_experiment::{Fault, LinkId};
use crewlab_model::Digest;
use serde::{Deserialize, Serialize};

use crate::task::Crew;

/// What a reader needs to know of a task that it does not have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaskSummary {
    pub(crate) digest: Digest,
    pub(crate) cases: Vec<String>,
    pub(crate) roles: Vec<String>,
    pub(crate) variations: usize,
    pub(crate) starting_work: u64,
}

/// One population, which shares nothing with the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Island {
    pub(crate) number: u32,
    /// How many rounds have been walked and settled.
    pub(crate) rounds: u64,
    pub(crate) tiers: Vec<Tier>,
}

/// The search for one tolerance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tier {
    /// From the coldest to the hottest.
    pub(crate) walkers: Vec<Walker>,
    /// What broke earlier candidates, oldest first.
    pub(crate) lessons: Vec<ChangedCase>,
    /// The cheapest crew that has passed a review.
    pub(crate) champion: Option<Entry>,
    /// The island's evaluations and the work, at each change of champion.
    pub(crate) history: Vec<(u64, u64)>,
    /// A cheaper crew that passed the review made on stopping. Walkers never see it, so that
    /// stopping does not change the course of a search.
    pub(crate) latest: Option<Entry>,
    /// The last thing that kept a candidate from its proof.
    pub(crate) obstacle: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Walker {
    pub(crate) crew: Crew,
    pub(crate) evaluations: u64,
    /// The cheapest crew that it has met since the last review, if that beats the champion.
    pub(crate) offer: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) work: u64,
    pub(crate) crew: Crew,
}

/// A case, changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChangedCase {
    pub(crate) case: usize,
    pub(crate) seed: Option<u64>,
    /// Clockwise.
    pub(crate) quarter_turns: u8,
    pub(crate) slower: Vec<(LinkId, u32)>,
    pub(crate) switched_on: Vec<LinkId>,
    pub(crate) faults: Vec<Fault>,
    /// Names the dice that choose the sparks to flip, of which there may be too many to list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sparks: Option<u64>,
}

impl Island {
    pub(crate) fn evaluations(&self) -> u64 {
        let walkers = self.tiers.iter().flat_map(|tier| &tier.walkers);
        walkers.fold(0, |sum, walker| sum.saturating_add(walker.evaluations))
    }
}

impl Tier {
    pub(crate) fn best(&self) -> Option<&Entry> {
        self.latest.as_ref().or(self.champion.as_ref())
    }

    /// Whether `work` is less than the champion's.
    pub(crate) fn is_beaten_by(&self, work: u64) -> bool {
        self.champion.as_ref().is_none_or(|champion| work < champion.work)
    }

    /// Every crew whose work it states.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let offers = self.walkers.iter().flat_map(|walker| &walker.offer);
        offers.chain(&self.champion).chain(&self.latest)
    }
}
