//! What a policy says that each rule should choose.

use std::collections::BTreeSet;

use crewlab_evidence::{Row, Truth};
use crewlab_family::Result;
use crewlab_family::gate::{Check, Claim, Job, is_reporters};
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, suggest};

use crate::examine::decisions::listed;
use crate::examine::ids;
use crate::{Event, Received, Rule, Scenario, ScenarioModel, Subset};

/// Each rule that the policy has a truth for, with that truth.
#[derive(Default)]
pub(in crate::family) struct Truths(Vec<(Rule, Expected)>);

enum Expected {
    Rule(Box<Rule>),
    Table(Vec<Row>),
}

impl Truths {
    pub(super) fn new(
        check: &Check,
        reference: Option<&Scenario>,
        scenario: &Scenario,
        is_decided: impl Fn(&Rule) -> bool,
    ) -> Result<Self> {
        let expected = |rule: &Rule| match (&check.truth, reference) {
            (Some(Truth::Tables(tables)), _) => tables.get(&rule.id).cloned().map(Expected::Table),
            (_, reference) => (reference?.rules().iter())
                .find(|ours| ours.decision_id() == rule.decision_id())
                .map(|ours| Expected::Rule(Box::new(ours.clone()))),
        };
        let mut truths = Vec::new();
        for rule in scenario.rules() {
            let expected = match expected(rule) {
                Some(expected) => expected,
                None if is_decided(rule) => return Err(no_truth(check, rule).into()),
                None => continue,
            };
            if let Expected::Table(rows) = &expected {
                check_table(rows, rule, scenario)?;
            }
            truths.push((rule.clone(), expected));
        }
        Ok(Self(truths))
    }

    /// Holds each rule to its truth, with no faults, whichever of the events happen.
    pub(in crate::family) fn require(&self, job: &Job, model: &ScenarioModel, claim: &mut Claim) {
        for (rule, expected) in &self.0 {
            let subsets = model.subsets(rule, |event| expected.reads(event));
            if let Some(size) = subsets.sample_size() {
                claim.assumptions.push(format!(
                    "sample: {size} of the 2^{} subsets of the events stand for all, in {}",
                    subsets.events(),
                    rule.id
                ));
            }
            // The artifact's digest is the seed, so that it cannot be fitted to the sample.
            match subsets.find_map(job.stage.artifact_digest(), |it| expected.objection(rule, &it))
            {
                Some((Outcome::Fail, why)) => claim.object(Outcome::Fail, "wrong_decision", why),
                Some((outcome, why)) => claim.object(outcome, "unknown_result", why),
                None => {}
            }
        }
    }
}

impl Expected {
    fn reads(&self, event: &Event) -> bool {
        match self {
            Self::Rule(rule) => rule.reads(event),
            Self::Table(rows) => rows.iter().flat_map(Row::events).any(|id| *id == event.id),
        }
    }

    fn option(&self, known: &[Received<'_>]) -> &str {
        match self {
            Self::Rule(rule) => rule.choice(known),
            Self::Table(rows) => {
                let has = |id: &String| known.iter().any(|got| got.event.id == *id);
                let fits = |row: &&Row| row.with.iter().all(has) && !row.without.iter().any(has);
                rows.iter().find(fits).map_or("nothing", |row| &row.chooses)
            }
        }
    }

    /// Events are delivered a little late even with no faults, and a rule could tell that from the
    /// truth. On those it may follow either what happened or what it was told.
    fn objection(&self, rule: &Rule, subset: &Subset<'_>) -> Option<(Outcome, String)> {
        const SHOWN_MAX: usize = 8;
        let (right, told) = (self.option(&subset.happened), self.option(&subset.delivered));
        let (outcome, what) = match (&subset.on_happened, &subset.on_delivered) {
            (Err(why), _) | (_, Err(why)) => (Outcome::Unknown, format!("gives no answer: {why}")),
            (Ok(chosen), _) if *chosen != right => {
                (Outcome::Fail, format!("chooses {chosen} where the truth is {right}"))
            }
            (_, Ok(chosen)) if ![right, told].contains(chosen) => {
                (Outcome::Fail, format!("chooses {chosen} on delivery where the truth is {right}"))
            }
            _ => return None,
        };
        let events = match &subset.happened[..] {
            [] => "no events".to_owned(),
            happened => listed(&ids(happened.iter().copied()), SHOWN_MAX),
        };
        Some((outcome, format!("given {events}, {} {what}", rule.id)))
    }
}

fn no_truth(check: &Check, rule: &Rule) -> Diagnostic {
    let file = Some(check.task().1).filter(|file| check.service.is_some() && !is_reporters(file));
    let file = file.or(check.reproduces_on.first().map(String::as_str)).unwrap_or("reference.yaml");
    let message = format!("the artifact decides {}, and the policy has no truth for it", rule.id);
    Diagnostic::error("invalid_policy", message).with_hint(format!(
        "add `truth: {file}`, a scenario beside the policy whose {} is right when nothing goes wrong",
        rule.id
    ))
}

/// A row with a misspelt event would never fit, and so demand nothing.
fn check_table(rows: &[Row], rule: &Rule, scenario: &Scenario) -> Result<(), Diagnostic> {
    let before = scenario.truth().iter().filter(|event| event.event_time_ns <= rule.at_ns);
    let events: BTreeSet<&str> = before.map(|event| &*event.id).collect();
    let options = BTreeSet::from([&*rule.then, &*rule.otherwise]);
    let named = rows.iter().flat_map(Row::events).map(|id| (id, "event", &events));
    let mut named = named.chain(rows.iter().map(|row| (&row.chooses, "option", &options)));
    named.find(|(word, _, known)| !known.contains(word.as_str())).map_or(
        Ok(()),
        |(word, noun, known)| {
            let message = format!("`truth` names `{word}`, which is no {noun} of {}", rule.id);
            Err(Diagnostic::error("invalid_policy", message)
                .with_hint(suggest(word, known.iter().copied())))
        },
    )
}
