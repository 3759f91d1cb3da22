//! Where two runs part, and which decisions follow.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::event::Received;
use crate::run::{Decision, Run};

/// What differs between two runs, `a` and `b`. Ids are sorted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CausalDiff {
    /// The branch id of the first run.
    pub a: String,
    /// The branch id of the second.
    pub b: String,
    /// Whether the same things truly happened.
    pub truth_identical: bool,
    /// Whether anything differs.
    pub differs: bool,
    /// Each role's differences.
    pub views: BTreeMap<String, ViewDiff>,
    /// The decisions whose option changed.
    pub decisions: Vec<DecisionDiff>,
}

/// How one role's view differs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ViewDiff {
    /// Received in the first run alone.
    pub only_in_a: Vec<String>,
    /// Received in the second run alone.
    pub only_in_b: Vec<String>,
    /// Received in both, with other contents.
    pub payload_changed: Vec<String>,
    /// Received in both, at other times.
    pub received_time_moved: Vec<Moved>,
}

/// An event that arrived at two different times.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// The event.
    pub event_id: String,
    /// When it arrived in the first run.
    pub received_a_ns: i64,
    /// When it arrived in the second.
    pub received_b_ns: i64,
    /// The second time less the first.
    pub delta_ns: i64,
}

/// A decision that went two ways.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DecisionDiff {
    /// Who decided.
    pub actor: String,
    /// By which rule.
    pub rule_id: String,
    /// The option in the first run, if it has one.
    pub option_a: Option<String>,
    /// The option in the second.
    pub option_b: Option<String>,
    /// Known at the decision in the first run alone.
    pub known_only_in_a: Vec<String>,
    /// Known at the decision in the second run alone.
    pub known_only_in_b: Vec<String>,
}

type ById<'a> = BTreeMap<&'a str, Received<'a>>;

impl Run<'_> {
    /// How `other` differs from this run. They may be of different scenarios.
    pub fn diff(&self, other: &Run<'_>) -> CausalDiff {
        let roles = self.scenario().roles.iter().chain(&other.scenario().roles);
        let views: BTreeMap<String, ViewDiff> = roles
            .map(|role| (role.id.clone(), compare(self.view(&role.id), other.view(&role.id))))
            .collect();
        let rules = self.scenario().rules.iter().chain(&other.scenario().rules);
        let rules: BTreeSet<(&str, &str)> = rules.map(|rule| (&*rule.actor, &*rule.id)).collect();
        let decisions: Vec<DecisionDiff> =
            rules.into_iter().filter_map(|rule| compare_decisions(rule, [self, other])).collect();
        let truth_identical = self.scenario().truth == other.scenario().truth;
        let is_quiet = views.values().all(|view| *view == ViewDiff::default());
        let differs = !(truth_identical && is_quiet && decisions.is_empty());
        CausalDiff {
            a: self.branch_id(),
            b: other.branch_id(),
            truth_identical,
            differs,
            views,
            decisions,
        }
    }
}

fn by_id<'a>(events: impl Iterator<Item = Received<'a>>) -> ById<'a> {
    let mut first = ById::new();
    events.for_each(|got| _ = first.entry(&got.event.id).or_insert(got));
    first
}

fn compare<'a>(
    a: impl Iterator<Item = Received<'a>>,
    b: impl Iterator<Item = Received<'a>>,
) -> ViewDiff {
    let (a, b) = (by_id(a), by_id(b));
    let only = |one: &ById<'_>, other: &ById<'_>| {
        one.keys().filter(|id| !other.contains_key(*id)).map(|&id| id.to_owned()).collect()
    };
    let both = || a.iter().filter_map(|(id, one)| Some((one, b.get(id)?)));
    let moved = |(one, other): (&Received<'_>, &Received<'_>)| Moved {
        event_id: one.event.id.clone(),
        received_a_ns: one.at_ns,
        received_b_ns: other.at_ns,
        delta_ns: other.at_ns.saturating_sub(one.at_ns),
    };
    let changed = both().filter(|(one, other)| one.event != other.event);
    ViewDiff {
        only_in_a: only(&a, &b),
        only_in_b: only(&b, &a),
        payload_changed: changed.map(|(one, _)| one.event.id.clone()).collect(),
        received_time_moved: both().filter(|(a, b)| a.at_ns != b.at_ns).map(moved).collect(),
    }
}

fn compare_decisions((actor, id): (&str, &str), runs: [&Run<'_>; 2]) -> Option<DecisionDiff> {
    let is_it = |one: &Decision<'_>| one.rule().actor == actor && one.rule().id == id;
    let [a, b] = runs.map(|run| run.decisions().find(is_it));
    let [option_a, option_b] = [a, b].map(|one| one?.option().map(str::to_owned));
    (option_a != option_b).then(|| {
        let known = compare(a.iter().flat_map(Decision::known), b.iter().flat_map(Decision::known));
        DecisionDiff {
            actor: actor.to_owned(),
            rule_id: id.to_owned(),
            option_a,
            option_b,
            known_only_in_a: known.only_in_a,
            known_only_in_b: known.only_in_b,
        }
    })
}
