//! Where two runs part, and which decisions follow.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::event::Received;
use crate::run::{Decision, ScenarioRun};

/// How one role's view differs.
#[derive(Default, PartialEq, Serialize)]
struct ViewDiff {
    /// Received in the first run alone.
    only_in_a: Vec<String>,
    /// Received in the second run alone.
    only_in_b: Vec<String>,
    /// Received in both, with other contents.
    payload_changed: Vec<String>,
    /// Received in both, at other times.
    received_time_moved: Vec<Moved>,
}

/// An event that arrived at two different times.
#[derive(PartialEq, Serialize)]
struct Moved {
    /// The event.
    event_id: String,
    /// When it arrived in the first run.
    received_a_ns: i64,
    /// When it arrived in the second.
    received_b_ns: i64,
    /// The second time less the first.
    delta_ns: i64,
}

/// A decision that went two ways.
#[derive(PartialEq, Serialize)]
struct DecisionDiff {
    /// Who decided.
    actor: String,
    /// By which rule.
    rule_id: String,
    /// The option in the first run, if it has one.
    option_a: Option<String>,
    /// The option in the second.
    option_b: Option<String>,
    /// Known at the decision in the first run alone.
    known_only_in_a: Vec<String>,
    /// Known at the decision in the second run alone.
    known_only_in_b: Vec<String>,
}

type ById<'a> = BTreeMap<&'a str, Received<'a>>;

impl ScenarioRun<'_> {
    /// How `other` differs from this run, as WORLDLINE's causal diff: `views` has what each role
    /// received differently, and `decisions` the options that changed. Ids are sorted, and the runs
    /// may be of different scenarios.
    pub fn diff(&self, other: &ScenarioRun<'_>) -> Value {
        let roles = self.scenario().roles.iter().chain(&other.scenario().roles);
        let views: BTreeMap<String, ViewDiff> = roles
            .map(|role| (role.id.clone(), compare(self.view(&role.id), other.view(&role.id))))
            .collect();
        let [a, b] = [decisions_by_rule(self), decisions_by_rule(other)];
        let rules: BTreeSet<_> = a.keys().chain(b.keys()).collect();
        let decisions: Vec<DecisionDiff> = (rules.into_iter())
            .filter_map(|rule| {
                compare_decisions(*rule, [a.get(rule).copied(), b.get(rule).copied()])
            })
            .collect();
        let truth_identical = self.scenario().truth == other.scenario().truth;
        let is_quiet = views.values().all(|view| *view == ViewDiff::default());
        let differs = !(truth_identical && is_quiet && decisions.is_empty());
        json!({
            "a": self.branch_id(), "b": other.branch_id(), "truth_identical": truth_identical,
            "differs": differs, "views": views, "decisions": decisions,
        })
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

/// By actor and rule. Of two with the same names, the earlier stands.
fn decisions_by_rule<'a>(run: &'a ScenarioRun<'_>) -> BTreeMap<(&'a str, &'a str), Decision<'a>> {
    let mut first = BTreeMap::new();
    for one in run.decisions() {
        first.entry((&*one.rule().actor, &*one.rule().id)).or_insert(one);
    }
    first
}

fn compare_decisions(
    (actor, id): (&str, &str),
    [a, b]: [Option<Decision<'_>>; 2],
) -> Option<DecisionDiff> {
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
