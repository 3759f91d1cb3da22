//! Whether a rule can choose each of its options.
//!
//! A rule that always chooses one option is never wrong, so "repairing" it that way passes every
//! other check. Here each rule is given subsets of the events that its role may see, each received
//! as it happens, until it has chosen both ways.

use crewlab_model::Verdict;

use crate::event::{ACKNOWLEDGES, CORRECTS, Received};
use crate::field::Scalar;
use crate::invariant::NOT_VACUOUS;
use crate::model::ScenarioModel;
use crate::rule::{Call, Condition, Function, Rule, corrected, names, passes};

/// The question is as hard as satisfiability, so a search gives up after looking at this many events.
const VISITS_MAX: usize = 20_000_000;
/// The most subsets put to a decider outside the process, for each option.
const QUESTIONS_MAX: usize = 1024;

impl ScenarioModel {
    /// Fails if some rule can never choose one of its options, whichever of the events happen. The
    /// witness names such rules. It is `unknown` if there were too many subsets to tell.
    pub fn not_vacuous(&self) -> Verdict {
        let (mut stuck, mut reasons, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for rule in &self.scenario.rules {
            let [then, otherwise] = [true, false].map(|holds| self.can_answer(rule, holds));
            let reason = match (then, otherwise) {
                _ if rule.then == rule.otherwise => format!("has only the option {}", rule.then),
                (Some(false), _) => format!("can never choose {}", rule.then),
                (_, Some(false)) => format!("can never choose {}", rule.otherwise),
                (Some(true), Some(true)) => continue,
                _ => {
                    doubts.push(&*rule.id);
                    continue;
                }
            };
            stuck.push(&rule.id);
            reasons.push(format!("{} {reason}, whichever of the events happen", rule.id));
        }
        match (&stuck[..], &doubts[..]) {
            ([], []) => Verdict::pass(NOT_VACUOUS, "every rule can choose each of its options"),
            ([], _) => Verdict::unknown(
                NOT_VACUOUS,
                format!("{} was not seen to choose both ways", doubts.join(", ")),
            ),
            _ => Verdict::fail(NOT_VACUOUS, reasons.join("; ")).witnessed_by(stuck),
        }
    }

    fn can_answer(&self, rule: &Rule, wanted: bool) -> Option<bool> {
        let role = &self.scenario.roles[rule.view];
        let truth = self.scenario.truth_as_of(rule.at_ns);
        let events: Vec<_> =
            truth.filter(|got| role.may_see(got.event) && self.reads(rule, got.event)).collect();
        // Nearly every sound rule is settled by no events, or by those that one call counts.
        let counted = |call: &Call| {
            let matches = events.iter().copied().filter(|got| call.filters_pass(*got));
            let (passing, failing): (Vec<_>, Vec<_>) =
                matches.partition(|got| call.last().is_none_or(|test| test.passes(*got)));
            [passing].into_iter().chain(call.last().map(|_| failing))
        };
        let mut probes = [Vec::new(), events.clone()]
            .into_iter()
            .chain(rule.calls().into_iter().flat_map(counted));
        if probes.any(|probe: Vec<_>| self.ask(rule, probe.into_iter()) == Ok(wanted)) {
            return Some(true);
        }
        match self.outside_decider(rule) {
            Some(_) => self.ask_subsets(rule, &events, wanted),
            None => SubsetSearch::new(rule, events).reach(wanted),
        }
    }

    fn ask_subsets(&self, rule: &Rule, events: &[Received<'_>], wanted: bool) -> Option<bool> {
        let mut subsets = itertools::Itertools::powerset(events.iter().copied());
        for subset in subsets.by_ref().take(QUESTIONS_MAX) {
            if self.ask(rule, subset.into_iter()).ok()? == wanted {
                return Some(true);
            }
        }
        subsets.next().is_none().then_some(false)
    }
}

/// A search of the subsets that skips those whose answer is settled by the choices made so far.
struct SubsetSearch<'a> {
    rule: &'a Rule,
    /// The events in classes that the rule cannot tell apart, so that only how many are taken matters.
    classes: Vec<Vec<Received<'a>>>,
}

impl<'a> SubsetSearch<'a> {
    fn new(rule: &'a Rule, events: Vec<Received<'a>>) -> Self {
        let links = |got: &Received<'a>| [CORRECTS, ACKNOWLEDGES].map(|key| got.event.link(key));
        let mut named: Vec<_> = events.iter().flat_map(links).flatten().collect();
        named.sort_unstable();
        let calls = rule.calls();
        let mut classes = indexmap::IndexMap::<_, Vec<_>>::new();
        for got in events {
            let is_linked = links(&got).iter().any(Option::is_some) || names(&named, &got.event.id);
            let is_inside = got.at_ns >= rule.window_start_ns();
            let matches: Vec<bool> =
                calls.iter().map(|call| is_inside && call.filters_pass(got)).collect();
            if matches.contains(&true) || links(&got).iter().any(Option::is_some) {
                let is_placed =
                    calls.iter().zip(&matches).any(|(call, &is)| is && call.last().is_some());
                classes
                    .entry(((is_linked || is_placed).then_some(got.origin), matches))
                    .or_default()
                    .push(got);
            }
        }
        Self { rule, classes: classes.into_values().collect() }
    }

    /// Depth first; `taken` holds how many are taken from each of the first classes.
    fn reach(&self, wanted: bool) -> Option<bool> {
        let mut taken: Vec<usize> = Vec::new();
        let mut visits = 0;
        while visits < VISITS_MAX {
            let chosen =
                taken.iter().zip(&self.classes).flat_map(|(&count, class)| &class[..count]);
            let sure: Vec<_> = chosen.copied().collect();
            let possible = [sure.clone(), self.classes[taken.len()..].concat()].concat();
            if self.rule.holds(sure.iter().copied()) == wanted {
                return Some(true);
            }
            let open = self.classes.get(taken.len());
            match open.filter(|_| self.could(&self.rule.condition, wanted, &sure, &possible)) {
                Some(class) => taken.push(class.len()),
                None => {
                    while taken.pop_if(|count| *count == 0).is_some() {}
                    let Some(count) = taken.last_mut() else { return Some(false) };
                    *count -= 1;
                }
            }
            visits += possible.len() + self.classes.len();
        }
        None
    }

    /// False only if no set between `sure` and `possible` makes `condition` come out as `wanted`.
    fn could(
        &self,
        condition: &Condition,
        wanted: bool,
        sure: &[Received<'a>],
        possible: &[Received<'a>],
    ) -> bool {
        let could = |part| self.could(part, wanted, sure, possible);
        match (condition, wanted) {
            (Condition::Any(parts), true) | (Condition::All(parts), false) => {
                parts.iter().any(could)
            }
            (Condition::Any(parts) | Condition::All(parts), _) => parts.iter().all(could),
            (Condition::Not(part), _) => self.could(part, !wanted, sure, possible),
            (Condition::Test(call, comparison), _) => {
                let mut values = self.values(call, sure, possible).into_iter();
                values.any(|value| passes(value, comparison.as_ref()) == wanted)
            }
        }
    }

    /// At least every value that `call` can take.
    fn values(
        &self,
        call: &Call,
        sure: &[Received<'a>],
        possible: &[Received<'a>],
    ) -> Vec<Scalar<'static>> {
        let matches = |from: &[Received<'a>], against: &[Received<'a>]| -> Vec<Received<'a>> {
            let [granted, feared] = [from, against].map(|events| corrected(events.iter().copied()));
            let flags_pass = |id: &str| {
                call.flags
                    .iter()
                    .all(|&flag| if flag { names(&granted, id) } else { !names(&feared, id) })
            };
            let inside =
                from.iter().copied().filter(|got| got.at_ns >= self.rule.window_start_ns());
            inside.filter(|got| call.filters_pass(*got) && flags_pass(&got.event.id)).collect()
        };
        let (least, most) = (matches(sure, possible), matches(possible, sure));
        let counts = least.len()..=most.len();
        match &call.function {
            Function::Last(test) => {
                let surely = least.iter().copied().max_by_key(|got| got.place());
                let later =
                    most.iter().filter(|got| Some(got.place()) > surely.map(Received::place));
                let lasts = later.copied().map(Some).chain([surely]);
                lasts.map(|last| Scalar::Bool(test.passes_or_null(last))).collect()
            }
            Function::Count => counts.map(|count| Scalar::Integer(count as i128)).collect(),
            Function::Exists => counts.map(|count| Scalar::Bool(count > 0)).collect(),
            Function::Acknowledged { .. } => {
                let acks = call.acknowledgements(possible.iter().copied());
                let may_be = |got: &Received<'_>| call.is_acknowledged(got.event, &acks);
                vec![
                    Scalar::Bool(false),
                    Scalar::Bool(most.iter().any(may_be) && least.iter().all(may_be)),
                ]
            }
        }
    }
}
