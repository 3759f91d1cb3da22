//! What the gate demands of a scenario, or of the service that decides in it.

mod truths;

use crewlab_evidence::Truth;
use crewlab_family::gate::{Check, Claim, Demands, Job, pin_line, self_judged, sha256};
use crewlab_family::{Result, Schedule};
use crewlab_model::Outcome;
use crewlab_source::{Source, canonical};
use serde_json::Value;

use self::truths::Truths;
use crate::{Rule, Scenario, ScenarioModel};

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
