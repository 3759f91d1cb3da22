//! A rule's answer, kept up to date as deliveries come and go one at a time.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::arrivals::{Arrival, Arrivals};
use super::{Call, Function, Rule};
use crate::event::{ACKNOWLEDGES, Received};
use crate::field::Scalar;

/// What [`Rule::holds`] would say of the deliveries counted so far. A change costs the same however
/// many there are.
pub(crate) struct RuleTally<'a> {
    rule: &'a Rule,
    calls: Vec<&'a Call>,
    totals: Vec<Total>,
    /// For each call; empty but for `last`.
    arrivals: Vec<Arrivals>,
    /// By event id. Corrections and acknowledgements act within one account.
    accounts: IndexMap<String, Account>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    matches: i64,
    /// The accounts that hold a match with no acknowledgement.
    unacknowledged: i64,
}

/// Both maps count deliveries by call and event time.
#[derive(Default)]
struct Account {
    corrections: i64,
    copies: BTreeMap<(usize, i64), i64>,
    acks: BTreeMap<(usize, i64), i64>,
}

/// Adds `n` to a count, and keeps no count of zero.
pub(crate) fn add<K: Ord + Clone>(counts: &mut BTreeMap<K, i64>, key: K, n: i64) {
    let count = counts.entry(key.clone()).or_default();
    *count += n;
    if *count == 0 {
        counts.remove(&key);
    }
}

/// The value under `id`, made if it is missing. The id is copied only then.
pub(crate) fn account<'m, V: Default>(map: &'m mut IndexMap<String, V>, id: &str) -> &'m mut V {
    let at = map.get_index_of(id).unwrap_or_else(|| map.insert_full(id.into(), V::default()).0);
    &mut map[at]
}

impl<'a> RuleTally<'a> {
    pub(crate) fn new(rule: &'a Rule) -> Self {
        let calls = rule.calls();
        let totals = vec![Total::default(); calls.len()];
        let arrivals = vec![Arrivals::default(); calls.len()];
        Self { rule, calls, totals, arrivals, accounts: IndexMap::new() }
    }

    /// Counts `n` more of a known delivery, or fewer if `n` is negative. One that is on the move has
    /// the time that it started from.
    pub(crate) fn change(&mut self, got: Received<'_>, started_ns: Option<i64>, n: i64) {
        let (event, is_inside) = (got.event, got.at_ns >= self.rule.window_start_ns());
        if let Some(id) = event.corrects() {
            self.amend(&id, |account| account.corrections += n);
        }
        for index in 0..self.calls.len() {
            let (call, key) = (self.calls[index], (index, event.event_time_ns));
            if is_inside && call.filters_pass(got) {
                if let Some(test) = call.last() {
                    let (counts, arrival) =
                        self.arrivals[index].of(got, started_ns, test.passes(got));
                    add(counts, arrival, n);
                } else if call.flags.is_empty() && call.ack_kind().is_none() {
                    self.totals[index].matches += n;
                } else {
                    self.amend(&event.id, |account| add(&mut account.copies, key, n));
                }
            }
            if Some(&*event.kind) == call.ack_kind()
                && let Some(id) = event.link(ACKNOWLEDGES)
            {
                self.amend(&id, |account| add(&mut account.acks, key, n));
            }
        }
    }

    fn amend(&mut self, id: &str, change: impl FnOnce(&mut Account)) {
        let account = account(&mut self.accounts, id);
        let mut carry = |account: &Account, sign: i64| {
            for (index, (call, total)) in self.calls.iter().zip(&mut self.totals).enumerate() {
                let part = account.total(index, call);
                total.matches += sign * part.matches;
                total.unacknowledged += sign * part.unacknowledged;
            }
        };
        carry(account, -1);
        change(account);
        carry(account, 1);
    }

    /// The answer when the moving deliveries have come `shift_ns`.
    pub(crate) fn holds(&self, shift_ns: i64) -> bool {
        self.rule.condition.holds(&|call| {
            let index = self.calls.iter().position(|one| std::ptr::eq(*one, call));
            let index = index.expect("the call is one of the rule's");
            let total = self.totals[index];
            match &call.function {
                Function::Last(test) => {
                    let last = self.arrivals[index].last(shift_ns);
                    Scalar::Bool(last.map_or_else(|| test.passes_or_null(None), |it| it.passes))
                }
                Function::Count => Scalar::Integer(total.matches.into()),
                Function::Exists => Scalar::Bool(total.matches > 0),
                Function::Acknowledged { .. } => {
                    Scalar::Bool(total.matches > 0 && total.unacknowledged == 0)
                }
            }
        })
    }

    /// For each `last`, its `few` latest matches that are not on the move.
    pub(crate) fn latest(&self, few: usize) -> impl Iterator<Item = &Arrival> {
        self.arrivals.iter().flat_map(move |arrivals| arrivals.latest().take(few))
    }

    /// Each `count`, with the whole number at or below what it is compared with.
    pub(crate) fn counts(&self) -> impl Iterator<Item = (i64, i64)> {
        let tests = self.rule.condition.tests().into_iter().zip(&self.totals);
        tests.filter(|((call, _), _)| call.function == Function::Count).map(|((_, test), total)| {
            (total.matches, test.and_then(|test| test.1.as_f64()).unwrap_or(0.0).floor() as i64)
        })
    }

    /// Each id that the rule has met, and all that sets it apart from the others but its times.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, Vec<i64>)> {
        self.accounts.iter().map(|(id, account)| {
            let mut traits = vec![account.corrections.min(1)];
            for (index, call) in self.calls.iter().enumerate() {
                let copies = times(&account.copies, index).map(|(_, n)| n).sum();
                let has_acks = times(&account.acks, index).next().is_some();
                traits.extend([copies, has_acks.into(), account.total(index, call).unacknowledged]);
            }
            // An event can take an id to be corrected, and then the times of its acks count too.
            traits.extend(account.acks.keys().map(|key| key.1).filter(|_| account.corrections > 0));
            (id.as_str(), traits)
        })
    }

    /// Whether `id` is among the last `few` that keep some `acknowledged` from holding.
    pub(crate) fn is_holding_out(&self, id: &str, few: i64) -> bool {
        self.accounts.get(id).is_some_and(|account| {
            self.calls.iter().zip(&self.totals).enumerate().any(|(index, (call, total))| {
                total.unacknowledged <= few && account.total(index, call).unacknowledged > 0
            })
        })
    }

    /// The event times around which `got` starts or stops acknowledging, or being acknowledged.
    pub(crate) fn event_times(&self, got: Received<'_>) -> Vec<i64> {
        let own = self.accounts.get(&got.event.id);
        let named = got.event.link(ACKNOWLEDGES).and_then(|id| self.accounts.get(&*id));
        let mut marks = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let Function::Acknowledged { within_ns, .. } = call.function else { continue };
            let within_ns = within_ns.unwrap_or(0);
            for (at_ns, _) in own.iter().flat_map(|own| times(&own.acks, index)) {
                marks.extend([at_ns, at_ns.saturating_sub(within_ns)]);
            }
            for (at_ns, _) in named.iter().flat_map(|named| times(&named.copies, index)) {
                marks.extend([at_ns, at_ns.saturating_add(within_ns)]);
            }
        }
        marks
    }
}

fn times(counts: &BTreeMap<(usize, i64), i64>, index: usize) -> impl Iterator<Item = (i64, i64)> {
    counts.range((index, i64::MIN)..=(index, i64::MAX)).map(|(key, n)| (key.1, *n))
}

impl Account {
    fn total(&self, index: usize, call: &Call) -> Total {
        let mut total = Total::default();
        if call.flags.iter().any(|&flag| flag != (self.corrections > 0)) {
            return total;
        }
        for (sent_ns, n) in times(&self.copies, index) {
            total.matches += n;
            if let Function::Acknowledged { within_ns, .. } = call.function {
                let first = self.acks.range((index, sent_ns)..=(index, i64::MAX)).next();
                let is_prompt = first.is_some_and(|(ack, _)| {
                    within_ns.is_none_or(|limit| ack.1.saturating_sub(sent_ns) <= limit)
                });
                total.unacknowledged |= i64::from(!is_prompt);
            }
        }
        total
    }
}
