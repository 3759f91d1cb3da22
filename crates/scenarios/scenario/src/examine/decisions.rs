//! The checks on decisions and on what they knew.

use std::collections::BTreeSet;

use super::{Examiner, NotPassed, Reason, ids};
use crate::delivery::Views;
use crate::duration::show_duration;
use crate::event::Received;
use crate::invariant::kinds::{self, Absence, Duplicate, Quorum};
use crate::rule::{corrected, names};
use crate::run::{Decision, missed};

/// How many events an explanation names.
const SHOWN_MAX: usize = 4;

impl<'a> Examiner<'a> {
    /// Applies `check` to the decisions of `rule_id`, or to all. A failure outranks an unknown.
    fn each_decision(
        &self,
        rule_id: Option<&str>,
        check: impl Fn(Decision<'a>) -> Result<(), NotPassed>,
    ) -> Result<(), NotPassed> {
        let decisions = self.run.decisions();
        let mut kept =
            decisions.filter(|one| rule_id.is_none_or(|id| id == one.rule().id)).peekable();
        if kept.peek().is_none() {
            return self.unknown(|| ("there is no such decision".into(), vec!["decision".into()]));
        }
        let mut result = Ok(());
        for decision in kept {
            match check(decision) {
                failure @ Err(NotPassed::Fail(_)) => return failure,
                other => result = result.and(other),
            }
        }
        result
    }

    /// Whether the condition held, if the decider said.
    fn answered(
        &self,
        decision: Decision<'_>,
        answer: &Result<bool, String>,
    ) -> Result<bool, NotPassed> {
        answer.as_ref().copied().or_else(|why| {
            let why = || format!("no answer for {}: {why}", decision.rule().id);
            self.unknown(|| (why(), vec!["decision_rule_evaluator".into()]))
        })
    }

    /// Fails with the decision's id followed by the ids of `events`.
    fn fail_on<'e>(
        &self,
        decision: Decision<'_>,
        events: impl IntoIterator<Item = Received<'e>>,
        explain: impl FnOnce(&str) -> String,
    ) -> Result<(), NotPassed> {
        self.fail(|| {
            let (rule, events) = (decision.rule(), ids(events));
            let (at, what) = (show_duration(rule.at_ns), explain(&listed(&events, SHOWN_MAX)));
            let explanation = format!("at {at}, {} {what}", rule.actor);
            Reason::new(explanation, rule.at_ns, [vec![rule.decision_id()], events].concat())
        })
    }

    pub(super) fn absent_from_decisions(&self, absence: &Absence) -> Result<(), NotPassed> {
        self.each_decision(absence.rule_id.as_deref(), |decision| {
            let Some(got) = decision.known().find(|got| absence.pattern.matches(got.event)) else {
                return Ok(());
            };
            let flaw = if got.event.is_corrupted() { "corrupted" } else { "forbidden" };
            self.fail_on(decision, [got], |id| format!("knew {id}, which is {flaw}"))
        })
    }

    pub(super) fn permitted_only(&self, rule_id: Option<&str>) -> Result<(), NotPassed> {
        self.each_decision(rule_id, |decision| {
            let role = &self.run.scenario().roles[decision.rule().view];
            let mut hidden = decision.known().filter(|got| !role.may_see(got.event)).peekable();
            if hidden.peek().is_none() {
                return Ok(());
            }
            self.fail_on(decision, hidden, |ids| {
                format!("knew {ids}, which {} may not see", role.id)
            })
        })
    }

    /// Decides again in a second world, without the events that `observer` may not see.
    pub(super) fn non_interference(
        &self,
        rule_id: Option<&str>,
        observer: Option<&str>,
    ) -> Result<(), NotPassed> {
        let (scenario, model) = (self.run.scenario(), self.run.model);
        let observer = observer.map(|role| self.view_of(role)).transpose()?;
        self.each_decision(rule_id, |decision| {
            let rule = decision.rule();
            let role = &scenario.roles[observer.unwrap_or(rule.view)];
            let is_open = |got: &Received<'_>| role.may_see(got.event);
            let is_secret = |got: &Received<'_>| !is_open(got) && model.reads(rule, got.event);
            let truth = scenario.truth_as_of(rule.at_ns);
            let explain = |verb: &str, ids: &str| {
                format!("{verb} differently without {ids}, which {} may not see", role.id)
            };
            if decision.known().any(|got| is_secret(&got)) {
                let without = model.ask(rule, decision.known().filter(is_open));
                if self.answered(decision, decision.answer())?
                    != self.answered(decision, &without)?
                {
                    let secrets = decision.known().filter(is_secret);
                    return self.fail_on(decision, secrets, |ids| explain("would decide", ids));
                }
            }
            if truth.clone().any(|got| is_secret(&got)) {
                let without = model.ask(rule, truth.clone().filter(is_open));
                let with = self.answered(decision, decision.true_answer())?;
                if with != self.answered(decision, &without)? {
                    let secrets = truth.filter(is_secret);
                    return self.fail_on(decision, secrets, |ids| explain("ought to decide", ids));
                }
            }
            Ok(())
        })
    }

    pub(super) fn agrees_with_truth(&self, params: &kinds::Decision) -> Result<(), NotPassed> {
        self.each_decision(params.rule_id.as_deref(), |decision| {
            let rule = decision.rule();
            let chosen = rule.option(self.answered(decision, decision.answer())?);
            let called_for = rule.option(self.answered(decision, decision.true_answer())?);
            if chosen == called_for {
                return Ok(());
            }
            self.fail(|| {
                let blamed = decision.blame();
                let reasons: Vec<String> = blamed.iter().map(ToString::to_string).collect();
                let explanation = format!(
                    "at {}, {} chose {chosen} where the truth calls for {called_for}: {}",
                    show_duration(rule.at_ns),
                    rule.actor,
                    listed(&reasons, SHOWN_MAX),
                );
                let or_decision =
                    |ids: Vec<String>| if ids.is_empty() { vec![rule.decision_id()] } else { ids };
                let causes = blamed.iter().map(|blame| blame.event.id.clone()).collect();
                Reason {
                    worldline_witness: Some(or_decision(self.all_unknown(decision, params))),
                    ..Reason::new(explanation, rule.at_ns, or_decision(causes))
                }
            })
        })
    }

    fn all_unknown(&self, decision: Decision<'_>, params: &kinds::Decision) -> Vec<String> {
        let mut unknown = missed(&self.run.views, decision.rule());
        if params.witness.as_deref() == Some("fault_attributed") {
            let root = Views::root(self.run.scenario());
            let anyway: BTreeSet<&str> =
                missed(&root, decision.rule()).iter().map(|event| &*event.id).collect();
            unknown.retain(|event| !anyway.contains(&*event.id));
        }
        unknown.into_iter().map(|event| event.id.clone()).collect()
    }

    pub(super) fn no_duplicates(&self, params: &Duplicate) -> Result<(), NotPassed> {
        let origin = |got: &Received<'a>| params.origin(got.event);
        self.each_decision(params.rule_id.as_deref(), |decision| {
            let matching = decision.known().filter(|got| params.pattern.matches(got.event));
            let mut origins: Vec<(&str, usize)> =
                matching.clone().map(|got| origin(&got)).zip(0..).collect();
            origins.sort_unstable();
            let repeats = origins.windows(2).filter(|pair| pair[0].0 == pair[1].0);
            let Some((id, _)) = repeats.map(|pair| pair[0]).min_by_key(|(_, place)| *place) else {
                return Ok(());
            };
            let copies = matching.filter(|got| origin(got) == id);
            self.fail_on(decision, copies, |ids| format!("knew one event more than once: {ids}"))
        })
    }

    pub(super) fn quorum(&self, quorum: &Quorum) -> Result<(), NotPassed> {
        self.each_decision(quorum.rule_id.as_deref(), |decision| {
            let rule = decision.rule();
            if rule.option(self.answered(decision, decision.answer())?) != quorum.option {
                return Ok(());
            }
            let start_ns = quorum.start_ns(rule);
            let recent = decision.known().filter(|got| got.at_ns >= start_ns);
            let withdrawn = corrected(recent.clone().filter(|_| quorum.exclude_corrected));
            let support = recent.filter(|got| {
                quorum.pattern.matches(got.event) && !names(&withdrawn, got.event.original_id())
            });
            let sources: BTreeSet<&str> =
                support.clone().map(|got| &*got.event.source_id).collect();
            if sources.len() >= quorum.min_sources {
                return Ok(());
            }
            let (option, needed, found) = (&quorum.option, quorum.min_sources, sources.len());
            self.fail_on(decision, support, |ids| {
                format!("chose {option} on {found} of the {needed} sources needed: {ids}")
            })
        })
    }
}

/// The first few of `items`, for a sentence.
pub(crate) fn listed(items: &[String], shown: usize) -> String {
    match items.len() {
        0 => "none".into(),
        count if count <= shown => items.join(", "),
        count => format!("{} and {} more", items[..shown].join(", "), count - shown),
    }
}
