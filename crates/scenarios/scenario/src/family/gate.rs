//! What the gate demands of a scenario, or of the service that decides in it.

use std::collections::BTreeSet;

use crewlab_evidence::{Row, Truth};
use crewlab_family::gate::{
    Check, Claim, Demands, Job, is_reporters, pin_line, self_judged, sha256,
};
use crewlab_family::{Result, Schedule};
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, Source, canonical, suggest};
use itertools::Itertools;
use serde_json::Value;

use crate::{Event, Received, Rule, Scenario, ScenarioModel, Subset};

/// A service that guesses one time in five is wrong one time in ten. It gets through 132 repeats less
/// than once in a million; the rest are for one that guesses less often.
const REPEATS_MIN: usize = 500;

/// What a run or a search of `model` must show.
pub(super) fn demands(job: &Job, model: &ScenarioModel, claim: &mut Claim) -> Result<Demands> {
    claim.inputs.insert("invariants".into(), sha256(model.declared().to_json()));
    claim.inputs.insert("setting".into(), setting_digest(model)?);
    if !job.is_judging() {
        return Ok(Demands::default());
    }
    let (truths, model) = (admit(job, job.check.task().1, model, claim)?, model.clone());
    Ok(Demands {
        required: model.declared().ids().map(str::to_owned).collect(),
        verdicts: Vec::from_iter(job.check.not_vacuous.then(|| model.not_vacuous())),
        afterwards: Some(Box::new(move |job, claim| {
            require_choices(&job.check, &model, claim)?;
            truths.require(job, &model, claim);
            if claim.outcome == Outcome::Pass {
                require_steady_answers(&model, claim);
            }
            Ok(())
        })),
    })
}

/// The policy's truth for the scenario at `written`, which it must have if the artifact decides.
/// The scenario must also be the policy's in all but its rules' conditions.
pub(super) fn admit(
    job: &Job,
    written: &str,
    model: &ScenarioModel,
    claim: &mut Claim,
) -> Result<Truths> {
    let (check, scenario) = (&job.check, model.scenario());
    let digest = setting_digest(model)?;
    let earlier = claim.inputs.insert("setting".into(), digest.clone());
    if check.pin.contains_key("setting") && earlier.is_some_and(|earlier| earlier != digest) {
        claim.object(Outcome::Fail, "input_mismatch", "one pinned `setting` cannot fit them all");
    }

    let is_theirs = job.is_free(written, &["file", written]);
    let reference = match &check.truth {
        Some(Truth::Scenario(file)) => {
            let source = job.stage.input(file)?.source;
            claim.inputs.insert("truth".into(), sha256(source.text()));
            Some(Scenario::read(&source)?)
        }
        _ => None,
    };
    let is_decided = |rule: &Rule| is_theirs || model.is_decided_outside(rule);
    let truths = Truths::new(check, reference.as_ref(), scenario, is_decided);
    if !is_theirs || check.pin.contains_key("setting") {
        return truths;
    }
    let Some(reference) = reference else {
        let truths = truths?;
        self_judged(
            claim,
            "the events and the invariants",
            &format!("add {}", pin_line(claim, "setting")),
        );
        return Ok(truths);
    };
    let (ours, setting) = (setting(&reference)?, setting(scenario)?);
    let keys = [&ours, &setting].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    match keys.into_iter().find(|&key| ours[key] != setting[key]).map(String::as_str) {
        None => return truths,
        Some("invariants") => self_judged(claim, "the invariants", "they must be those of `truth`"),
        Some(key) => {
            let why = format!("it differs from `truth` in `{key}`, and not only in its conditions");
            claim.object(Outcome::Fail, "input_mismatch", why);
        }
    }
    Ok(Truths::default())
}

fn setting_digest(model: &ScenarioModel) -> Result<String> {
    Ok(canonical::hash(&setting(model.scenario())?))
}

/// All of a scenario but its id and the conditions of its rules, which a repair changes.
fn setting(scenario: &Scenario) -> Result<Value> {
    fn items<'a>(parent: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    let mut document: Value = Source::new("scenario", scenario.to_json()).json()?;
    document["id"] = Value::Null;
    let rules = items(&mut document, "actors").flat_map(|actor| items(actor, "decision_rules"));
    for rule in rules.filter_map(Value::as_object_mut) {
        rule.retain(|key, _| key != "when" && key != "window_ns");
    }
    Ok(document)
}

/// Each rule that the policy has a truth for, with that truth.
#[derive(Default)]
pub(super) struct Truths(Vec<(Rule, Expected)>);

enum Expected {
    Rule(Box<Rule>),
    Table(Vec<Row>),
}

impl Truths {
    fn new(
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
    pub(super) fn require(&self, job: &Job, model: &ScenarioModel, claim: &mut Claim) {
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
        let shown = subset.happened.iter().take(SHOWN_MAX).map(|got| &got.event.id).join(", ");
        let events = match subset.happened.len() {
            0 => "no events".to_owned(),
            count if count > SHOWN_MAX => format!("{shown} and {} more", count - SHOWN_MAX),
            _ => shown,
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

/// Holds each rule in `chooses` to its option, in the run with no faults.
fn require_choices(check: &Check, model: &ScenarioModel, claim: &mut Claim) -> Result<()> {
    if check.chooses.is_empty() {
        return Ok(());
    }
    let calm = model.play(&[]).map_err(|why| Schedule::none().refusal(why))?;
    for (rule, wanted) in &check.chooses {
        let decision = calm.decisions().find(|decision| decision.rule().id == *rule);
        let chosen = decision.as_ref().and_then(|decision| decision.option()).unwrap_or("nothing");
        if chosen != wanted {
            let why = format!("with no fault, {rule} chooses {chosen} and not {wanted}");
            claim.object(Outcome::Fail, "wrong_decision", why);
        }
    }
    Ok(())
}

/// A search puts each question to a service once, and takes that answer for its only one.
fn require_steady_answers(model: &ScenarioModel, claim: &mut Claim) {
    if let Err(why) = model.ask_again(|questions| REPEATS_MIN.div_ceil(questions)) {
        claim.object(Outcome::Fail, "answer_changed", why);
    }
}
