//! A scenario's run in words and in JSON.

use crewlab_model::Moment;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::{
    Decision, Intervention, Received, Scenario, ScenarioRun, schedule_hash, show_duration,
};

/// A decision's story names the events that it read only if they are this few.
const READ_SHOWN_MAX: usize = 6;
const DECISIONS_SHOWN_MAX: usize = 8;

pub(super) fn contents(scenario: &Scenario) -> String {
    let counts = [
        (scenario.truth().len(), "event"),
        (scenario.roles().len(), "role"),
        (scenario.rules().len(), "decision"),
    ];
    let counts = counts.map(|(count, noun)| crewlab_source::counted(count as u64, noun));
    format!("{} in {}", counts.join(", "), show_duration(scenario.horizon_ns()))
}

/// A misspelt name makes a run pass for the wrong reason, so the headline says so.
pub(super) fn summary(run: &ScenarioRun<'_>, faults: &[Intervention]) -> String {
    let scenario = run.scenario();
    let idle = scenario.idle_faults(faults).into_iter().next();
    let idle = idle.map(|index| format!("fault {} ({}) hits nothing", index + 1, faults[index]));
    let doubt =
        scenario.doubts().first().map(|doubt| format!("{} (see `crewlab check`)", doubt.message));
    [Some(contents(scenario)), idle, doubt].into_iter().flatten().join("; ")
}

pub(super) fn highlights(run: &ScenarioRun<'_>) -> Vec<Moment> {
    let mut moments = Vec::new();
    for decision in run.decisions().sorted_by_key(|one| !one.is_wrong()).take(DECISIONS_SHOWN_MAX) {
        let rule = decision.rule();
        let read: Vec<_> = run
            .view(&rule.role)
            .filter(|got| got.event.event_time_ns <= rule.at_ns && rule.reads(got.event))
            .collect();
        if read.len() <= READ_SHOWN_MAX {
            moments.extend(read.into_iter().map(|got| receipt(&rule.role, got)));
        }
        moments.push(choice(decision));
    }
    moments
        .into_iter()
        .unique()
        .sorted_by_key(|moment| (moment.at, moment.event == "decide"))
        .collect()
}

/// Within an instant: what happens, what arrives, what is decided.
pub(super) fn timeline(run: &ScenarioRun<'_>) -> Vec<Moment> {
    let scenario = run.scenario();
    let happenings = scenario.truth().iter().map(|event| {
        let detail = format!("reports {} ({}) {}", event.id, event.kind, json!(event.payload));
        Moment::new(instant(event.event_time_ns), &event.source_id, "happen", detail)
    });
    let receipts = scenario
        .roles()
        .iter()
        .flat_map(|role| run.view(&role.id).map(|got| receipt(&role.id, got)));
    happenings
        .chain(receipts)
        .chain(run.decisions().map(choice))
        .sorted_by_key(|moment| moment.at)
        .collect()
}

fn receipt(role: &str, got: Received<'_>) -> Moment {
    let detail = match got.event.is_corrupted() {
        true => format!("receives {} corrupted: {}", got.event.id, json!(got.event.payload)),
        false => format!("receives {}", got.event.id),
    };
    Moment::new(instant(got.at_ns), role, "receive", detail)
}

fn choice(decision: Decision<'_>) -> Moment {
    let rule = decision.rule();
    let detail = match decision.option() {
        Some(option) => format!("chooses {option} ({})", rule.id),
        None => format!("gives no answer ({})", rule.id),
    };
    Moment::new(instant(rule.at_ns), &rule.actor, "decide", detail)
}

fn instant(at_ns: i64) -> u64 {
    at_ns.try_into().unwrap_or(0)
}

pub(super) fn facts(run: &ScenarioRun<'_>, faults: &[Intervention]) -> Map<String, Value> {
    let decisions = run.decisions().map(|decision| {
        let rule = decision.rule();
        json!({
            "rule_id": rule.id, "actor": rule.actor, "role": rule.role, "at_ns": rule.at_ns,
            "option": decision.option(), "true_option": decision.true_option(),
            "known_event_ids": decision.known().map(|got| &got.event.id).collect_vec(),
            "caused_by": decision.blame().iter().map(|blame| &blame.event.id).collect_vec(),
        })
    });
    let verdicts = run.findings().into_iter().map(|finding| {
        json!({
            "invariant_id": finding.verdict.id, "invariant_version": finding.version,
            "result": finding.verdict.result.to_string().to_uppercase(),
            "witness": finding.worldline_witness, "missing_data": finding.missing_data,
        })
    });
    let facts = [
        ("scenario_id", json!(run.scenario().id())),
        ("decisions", decisions.collect()),
        ("idle_faults", json!(run.scenario().idle_faults(faults))),
        ("warnings", json!(run.scenario().doubts())),
        ("trace_digest", json!(run.trace_digest())),
        ("schedule_hash", json!(schedule_hash(faults))),
        ("worldline_verdicts", verdicts.collect()),
    ];
    facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
