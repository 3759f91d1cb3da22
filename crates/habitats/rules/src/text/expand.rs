//! Turning one line into ordinary rules.
//!
//! A rule can only test a slot for one value and write a constant. So a choice of values, a count
//! and a period each become one rule for each value that the slot may hold.

use crewlab_source::Diagnostic;

use super::reach;
use crate::{Action, CONDITIONS_MAX, Condition, RULES_MAX, Rule, Slot, Write};

/// One written condition: it holds if all of any one of these lists do.
pub(super) type Choice = Vec<Vec<Condition>>;

/// A new value for a slot, chosen by its old one. The first entry that fits applies, and the last
/// fits every value.
pub(super) struct Change {
    slot: Slot,
    steps: Vec<(Option<u8>, u8)>,
}

/// What a `then` says of an action that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Then {
    /// Nothing, so the change is made. `sets` tells `set` and `reset` from `count` and `flip`.
    Silent {
        sets: bool,
    },
    Anyway,
    OnSuccess,
}

impl Change {
    pub(super) fn set(slot: Slot, value: u8) -> Self {
        Self { slot, steps: vec![(None, value)] }
    }

    pub(super) fn flip(slot: Slot) -> Self {
        Self { slot, steps: vec![(Some(0), 1), (None, 0)] }
    }

    /// Adds one, and stays at `limit`. The last step up and staying there are the same write.
    pub(super) fn count(slot: Slot, limit: u8) -> Self {
        let rising = (1..limit).map(|new| (Some(new - 1), new));
        Self { slot, steps: rising.chain([(None, limit)]).collect() }
    }

    fn writes(&self) -> impl Iterator<Item = (Option<Condition>, Write)> {
        let slot = self.slot;
        self.steps.iter().map(move |&(old, value)| {
            (old.map(|value| Condition::Memory { slot, value }), Write { slot, value })
        })
    }
}

/// What a line does when some further conditions hold.
#[derive(Clone)]
pub(super) struct Branch(Rule);

impl Branch {
    pub(super) fn new(action: Action) -> Self {
        Self(Rule::new([], action))
    }

    pub(super) fn writing(change: Change) -> Vec<Self> {
        let branch = |(test, Write { slot, value }): (Option<Condition>, _)| {
            Self(Rule::new(Vec::from_iter(test), Action::WriteMemory { slot, value }))
        };
        change.writes().map(branch).collect()
    }

    pub(super) fn followed_by(branches: &[Self], change: &Change, then: Then) -> Vec<Self> {
        let on_success = then == Then::OnSuccess;
        let follow = |Self(rule): &Self| {
            let rule = rule.clone();
            change.writes().map(move |(test, write)| {
                let when = rule.when.iter().copied().chain(test).collect();
                Self(Rule { when, action: rule.action, remember: Some(write), on_success })
            })
        };
        branches.iter().flat_map(follow).collect()
    }

    /// Acts when `timer` is 0, and spends the other ticks of the period counting.
    pub(super) fn every(branches: &[Self], timer: Slot, ticks: u8) -> Vec<Self> {
        let start = Change { slot: timer, steps: vec![(Some(0), 1)] };
        let rising = (2..ticks).map(|new| (Some(new - 1), new));
        let rest = Change { slot: timer, steps: rising.chain([(None, 0)]).collect() };
        [Self::followed_by(branches, &start, Then::Anyway), Self::writing(rest)].concat()
    }
}

/// One rule for each way to meet every choice and one branch, less those that could never fire.
pub(super) fn rules(choices: &[Choice], branches: &[Branch]) -> Result<Vec<Rule>, Diagnostic> {
    let mut ways = vec![Vec::new()];
    for choice in choices {
        let longer =
            ways.iter().flat_map(|way| choice.iter().map(move |tests| [&way[..], tests].concat()));
        ways = keep(longer, |way, _| reach::is_possible(way))?;
    }
    let all = ways.iter().flat_map(|way| {
        branches.iter().map(move |Branch(branch)| {
            let added = branch.when.iter().filter(|test| !way.contains(test));
            Rule { when: way.iter().chain(added).copied().collect(), ..branch.clone() }
        })
    });
    let rules = keep(all, reach::can_fire_after)?;
    if rules.iter().any(|rule| rule.when.len() > CONDITIONS_MAX) {
        return Err(too_many_conditions());
    }
    Ok(rules)
}

/// The useful candidates or, with none, the first: a line that can never fire still stands for a
/// rule, so that every program can be written.
fn keep<T>(
    candidates: impl Iterator<Item = T>,
    is_useful: impl Fn(&T, &[T]) -> bool,
) -> Result<Vec<T>, Diagnostic> {
    let (mut kept, mut first_useless) = (Vec::new(), None);
    for candidate in candidates {
        if !is_useful(&candidate, &kept) {
            first_useless.get_or_insert(candidate);
        } else if kept.len() == RULES_MAX {
            return Err(too_many_rules());
        } else {
            kept.push(candidate);
        }
    }
    Ok(if kept.is_empty() { Vec::from_iter(first_useless) } else { kept })
}

pub(super) fn too_many_rules() -> Diagnostic {
    let message = format!("this line takes the program past its limit of {RULES_MAX} rules");
    Diagnostic::error("too_many", message)
        .with_hint("`every`, `count`, `flip`, `or` and `is not` make one rule for each value")
}

pub(super) fn too_many_conditions() -> Diagnostic {
    Diagnostic::error("too_many", format!("a rule may test at most {CONDITIONS_MAX} conditions"))
        .with_hint("let an earlier rule handle some cases, or keep the answer in a slot")
}
