//! The outcome of one check, kept up to date as deliveries come and go.
//!
//! A run looks at every event. A tally looks only at those that a fault touches, which keeps the
//! search of single faults linear. A failure that it foresees is still confirmed by a run.

use std::collections::BTreeMap;

use crewlab_model::Outcome;
use indexmap::IndexMap;

use super::role_check::{Question, RoleCheck};
use crate::event::{COPY_MARK, Received};
use crate::rule::tally::{RuleTally, account, add};

pub(super) struct Tally<'a> {
    check: &'a RoleCheck<'a>,
    /// The rule's answer and, for non-interference, its answer without what is hidden.
    pub(super) rules: Vec<RuleTally<'a>>,
    /// The deliveries that the check looks at.
    seen: i64,
    /// The deliveries or accounts that fail it.
    broken: i64,
    accounts: IndexMap<String, Account>,
    /// For a quorum, the supporting deliveries of each source.
    sources: BTreeMap<String, i64>,
    /// How far the moving deliveries have come.
    pub(super) shift_ns: i64,
}

/// What is known under one event id.
#[derive(Default)]
struct Account {
    /// Copies of the event or, for a quorum, corrections of it.
    count: i64,
    /// Supporting copies, by source.
    support: BTreeMap<String, i64>,
    /// Deliveries that need a partner, and then those that are one: by whether they are moving, and
    /// by the receipt time that they started from.
    pairs: [BTreeMap<(bool, i64), i64>; 2],
    is_broken: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn new(check: &'a RoleCheck<'a>) -> Self {
        let rules = match check.question {
            Question::Right(rule, _) | Question::Supported(rule, _) => vec![RuleTally::new(rule)],
            Question::Uninfluenced(rule, _) => vec![RuleTally::new(rule), RuleTally::new(rule)],
            _ => Vec::new(),
        };
        let (accounts, sources) = Default::default();
        Self { check, rules, seen: 0, broken: 0, accounts, sources, shift_ns: 0 }
    }

    /// `None` if only a run can tell.
    pub(super) fn outcome(&self) -> Option<Outcome> {
        let holds = |index: usize| self.rules[index].holds(self.shift_ns);
        Some(match self.check.question {
            Question::Outside(_) => return None,
            Question::Right(rule, option) => Outcome::of(rule.option(holds(0)) == option),
            Question::Uninfluenced(..) => Outcome::of(holds(0) == holds(1)),
            Question::Supported(rule, quorum) => Outcome::of(
                rule.option(holds(0)) != quorum.option || self.sources.len() >= quorum.min_sources,
            ),
            Question::Prompt(_) | Question::Answered(_) | Question::Ordered(_)
                if self.seen == 0 =>
            {
                Outcome::Unknown
            }
            _ => Outcome::of(self.broken == 0),
        })
    }

    /// Counts `n` more of a delivery, or fewer if `n` is negative.
    pub(super) fn change(&mut self, got: Received<'_>, n: i64) {
        self.change_moving(got, None, n);
    }

    /// The same for one that may be on the move, and has then come `moved_ns` from `start`. It needs
    /// counting afresh only at its [`cuts`](Self::cuts), while [`shift_ns`](Self::shift_ns) moves on.
    pub(super) fn change_moving(&mut self, start: Received<'_>, moved_ns: Option<i64>, n: i64) {
        let got = start.later(moved_ns.unwrap_or(0));
        let (event, when) = (got.event, (moved_ns.is_some(), start.at_ns));
        if got.at_ns >= self.check.deadline_ns {
            return;
        }
        let started_ns = moved_ns.map(|_| start.at_ns);
        if let Some(rule) = self.rules.first_mut() {
            rule.change(got, started_ns, n);
        }
        let n_if = |is_so: bool| if is_so { n } else { 0 };
        match self.check.question {
            Question::Uninfluenced(_, role) if role.may_see(event) => {
                self.rules[1].change(got, started_ns, n)
            }
            Question::Supported(rule, quorum) if got.at_ns >= quorum.start_ns(rule) => {
                if let Some(id) = event.corrects().filter(|_| quorum.exclude_corrected) {
                    self.amend_support(&id, |account| account.count += n);
                }
                if quorum.pattern.matches(event) {
                    self.amend_support(event.original_id(), |account| {
                        add(&mut account.support, event.source_id.clone(), n);
                    });
                }
            }
            Question::Absent(pattern) => self.broken += n_if(pattern.matches(event)),
            Question::Isolated(_) | Question::Permitted(_) => {
                self.broken += n_if(self.check.reads(event));
            }
            Question::Prompt(latency) if event.kind == latency.kind => {
                self.seen += n;
                self.broken += n_if(got.lag_ns() > latency.bound_ns);
            }
            Question::Timely => self.broken += n_if(got.at_ns < self.happened_ns(got)),
            Question::Once(once) if once.pattern.matches(event) => {
                let account = account(&mut self.accounts, once.origin(event));
                self.broken += i64::from(account.count + n > 1) - i64::from(account.count > 1);
                account.count += n;
            }
            Question::Answered(_) | Question::Ordered(_) => {
                for (id, side) in self.sides(got) {
                    self.seen += n_if(side == 0);
                    self.amend_pair(&id, side, when, n);
                }
            }
            _ => {}
        }
    }

    fn happened_ns(&self, got: Received<'_>) -> i64 {
        self.check.model.scenario.truth[got.origin].event_time_ns
    }

    fn amend_support(&mut self, id: &str, change: impl FnOnce(&mut Account)) {
        let account = account(&mut self.accounts, id);
        let mut carry = |account: &Account, sign: i64| {
            for (source, n) in account.support.iter().filter(|_| account.count == 0) {
                add(&mut self.sources, source.clone(), sign * n);
            }
        };
        carry(account, -1);
        change(account);
        carry(account, 1);
    }

    /// The ids under which `got` needs a partner (side 0) or is one (side 1).
    fn sides<'e>(&self, got: Received<'e>) -> Vec<(std::borrow::Cow<'e, str>, usize)> {
        let (event, scenario) = (got.event, &self.check.model.scenario);
        let named = self.check.links.iter().filter_map(|key| event.link(key));
        match self.check.question {
            Question::Answered(response) => {
                let asks = (event.kind == response.trigger_kind).then(|| ((&event.id).into(), 0));
                let answers = named.filter(|_| event.kind == response.response_kind);
                asks.into_iter().chain(answers.map(|id| (id, 1))).collect()
            }
            Question::Ordered(_) => {
                let truth = &scenario.truth[got.origin];
                let is_itself = event.original_id() == truth.original_id();
                let needs = named.filter(|id| scenario.position(id).is_some()).map(|id| (id, 0));
                needs.chain(is_itself.then(|| (truth.id.clone().into(), 1))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// How long after the first delivery that needs it a partner may come.
    fn grace_ns(&self) -> i64 {
        match self.check.question {
            Question::Answered(response) => response.within_ns,
            _ => 0,
        }
    }

    fn amend_pair(&mut self, id: &str, side: usize, when: (bool, i64), n: i64) {
        let (grace_ns, shift_ns) = (self.grace_ns(), self.shift_ns);
        let account = account(&mut self.accounts, id);
        add(&mut account.pairs[side], when, n);
        let [needed, given] = [0, 1].map(|side| account.first_ns(side, shift_ns));
        let is_broken = needed.is_some_and(|needed| {
            given.is_none_or(|given| given > needed.saturating_add(grace_ns))
        });
        self.broken += i64::from(is_broken) - i64::from(account.is_broken);
        account.is_broken = is_broken;
    }

    /// The receipt times from which `got` counts differently, beside the deliveries counted now.
    pub(super) fn cuts(&self, got: Received<'_>) -> Vec<i64> {
        let mut cuts = self.check.cuts.clone();
        match self.check.question {
            Question::Prompt(latency) => cuts
                .push(got.event.event_time_ns.saturating_add(latency.bound_ns).saturating_add(1)),
            Question::Timely => cuts.push(self.happened_ns(got)),
            _ => {}
        }
        // Only overtaking the last match makes another one last.
        let latest = self.rules.iter().flat_map(|rule| rule.latest(1));
        cuts.extend(latest.flat_map(|last| [last.at_ns, last.at_ns.saturating_add(1)]));
        for (id, side) in self.sides(got) {
            let partner = self.accounts.get(&*id).and_then(|other| other.first_ns(1 - side, 0));
            cuts.extend(partner.map(|at_ns| match side {
                0 => at_ns.saturating_sub(self.grace_ns()),
                _ => at_ns.saturating_add(self.grace_ns()).saturating_add(1),
            }));
        }
        cuts
    }

    /// The event times around which `got` counts differently.
    pub(super) fn event_times(&self, got: Received<'_>) -> Vec<i64> {
        match self.check.question {
            Question::Prompt(latency) => vec![got.at_ns.saturating_sub(latency.bound_ns)],
            Question::Timely => vec![self.happened_ns(got).saturating_sub(1)],
            _ => self.rules.iter().flat_map(|rule| rule.event_times(got)).collect(),
        }
    }

    /// The ids that a corruption could take or name to some effect. Those with the same traits can
    /// stand for each other.
    pub(super) fn names(&self) -> Vec<(String, Vec<i64>)> {
        let mut names = IndexMap::<String, Vec<i64>>::new();
        for (index, rule) in (0..).zip(&self.rules) {
            for (id, traits) in rule.names() {
                account(&mut names, id).extend([index].into_iter().chain(traits));
            }
        }
        let copy_of = |id: &String| format!("{id}{COPY_MARK}1");
        match self.check.question {
            Question::Once(_) => {
                let known = self.accounts.iter().filter(|(_, account)| account.count > 0);
                names.extend(known.map(|(id, _)| (copy_of(id), Vec::new())));
            }
            Question::Supported(..) => {
                for (id, own) in &self.accounts {
                    // Withdrawing an event matters if its source has few others.
                    let others = own.support.iter().map(|(source, n)| {
                        (self.sources.get(source).unwrap_or(&0) - n).clamp(-1, 3)
                    });
                    let traits: Vec<i64> =
                        [-1, own.count.min(1)].into_iter().chain(others).collect();
                    account(&mut names, &copy_of(id)).extend(&traits);
                    account(&mut names, id).extend(traits);
                }
            }
            // No event is worse to name than the last to come.
            Question::Ordered(_) => {
                let truth = self.check.model.scenario.truth.iter();
                names.extend(truth.map(|event| (event.id.clone(), Vec::new())));
                names.sort_by_cached_key(|id, _| {
                    let first_ns = self.accounts.get(id).and_then(|own| own.first_ns(1, 0));
                    std::cmp::Reverse(first_ns.unwrap_or(i64::MAX))
                });
            }
            _ => {}
        }
        names.into_iter().collect()
    }

    /// The sources that support a quorum.
    pub(super) fn sources(&self) -> impl Iterator<Item = &str> {
        self.sources.keys().map(String::as_str)
    }
}

impl Account {
    fn first_ns(&self, side: usize, shift_ns: i64) -> Option<i64> {
        let first = |moves| self.pairs[side].range((moves, i64::MIN)..=(moves, i64::MAX)).next();
        let moving = first(true).map(|(when, _)| when.1.saturating_add(shift_ns));
        first(false).map(|(when, _)| when.1).into_iter().chain(moving).min()
    }
}
