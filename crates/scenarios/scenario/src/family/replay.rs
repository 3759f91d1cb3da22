//! Laying out a scenario: what happened, what each role received, and what each decision knew.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_model::TimeUnit;
use crewlab_source::Diagnostic;
use crewlab_view::{Replay, ReplayData, SAMPLES_MAX, Script, Span, script};
use serde::Serialize;

use crate::{Decision, Event, Intervention, Role, ScenarioModel, ScenarioRun};

const SECOND_NS: u64 = 1_000_000_000;
/// Each mark is an element of the page, where a habitat's samples are only numbers.
const MARKS_MAX: u64 = 10_000;
/// A decision lists at most this many of the events that it could have read.
const EVIDENCE_MAX: usize = 50;

/// Times are in nanoseconds.
#[derive(Debug, Serialize)]
struct ScenarioReplay {
    first: i64,
    last: i64,
    truth: Vec<Happening>,
    roles: Vec<RoleView>,
    decisions: Vec<Choice>,
}

#[derive(Debug, Serialize)]
struct Happening {
    id: String,
    at: i64,
    text: String,
}

#[derive(Debug, Serialize)]
struct RoleView {
    id: String,
    arrivals: Vec<Arrival>,
}

#[derive(Debug, Serialize)]
struct Arrival {
    id: String,
    happened: i64,
    /// None if it never came, though the role may see it.
    at: Option<i64>,
    /// `lost`, `late`, `repeated` or `corrupted`.
    trouble: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct Choice {
    id: String,
    rule: String,
    actor: String,
    role: String,
    at: i64,
    window_start: i64,
    when: String,
    option: Option<String>,
    true_option: Option<String>,
    is_wrong: bool,
    blame: Vec<String>,
    evidence: Vec<Evidence>,
    evidence_left_out: usize,
}

/// An event that had happened by the time of a decision, of a kind that its rule reads.
#[derive(Debug, Serialize)]
struct Evidence {
    #[serde(flatten)]
    event: Happening,
    received: Option<i64>,
    is_known: bool,
    is_visible: bool,
    is_blamed: bool,
}

impl ReplayData for ScenarioReplay {
    const SCRIPT: Script = script!("scenario" in "../../page/": "index" "timeline" "faults");
}

/// Plays `model` under `faults`, and keeps the seconds of `span`.
pub(super) fn replay(
    model: &ScenarioModel,
    faults: &[Intervention],
    span: Span,
) -> Result<Replay, Diagnostic> {
    let play = |faults| model.play(faults).map_err(crate::run::rejected);
    let (run, fault_free, scenario) = (play(faults)?, play(&[])?, model.scenario());
    let span = span.until(scenario.horizon_ns().unsigned_abs().div_ceil(SECOND_NS))?;
    let [first, last] = [span.first, span.last].map(|second| {
        i64::try_from(second * SECOND_NS).unwrap_or(i64::MAX).min(scenario.horizon_ns())
    });
    let is_shown = |at: i64| (first..=last).contains(&at);

    let truth = scenario.truth().iter().filter(|event| is_shown(event.event_time_ns));
    let decisions = run.decisions().filter(|one| is_shown(one.rule().at_ns));
    let shown_arrivals = |role| {
        let mut arrivals = arrivals(&run, &fault_free, role);
        arrivals.retain(|one| is_shown(one.happened) || one.at.is_some_and(is_shown));
        arrivals
    };
    // Copies, and what happened earlier and comes late, are marks too. They are counted one
    // role at a time, so that a timeline which is refused is never held whole.
    let received: usize = scenario.roles().iter().map(|role| shown_arrivals(role).len()).sum();
    let marks = (truth.clone().count() + received + decisions.clone().count()) as u64;
    if marks > MARKS_MAX {
        let message = format!("its timeline has {marks} marks, and a page holds {MARKS_MAX}");
        let seconds = (span.last - span.first) * MARKS_MAX / marks;
        return Err(span.too_large(message, seconds / 2));
    }
    let roles: Vec<RoleView> = (scenario.roles().iter())
        .map(|role| RoleView { id: role.id.clone(), arrivals: shown_arrivals(role) })
        .collect();
    let data = ScenarioReplay {
        first,
        last,
        truth: truth.map(Happening::new).collect(),
        decisions: decisions.map(|one| Choice::new(&run, one)).collect(),
        roles,
    };
    let faults = faults.iter().map(ToString::to_string).collect();
    Ok(Replay::new(data, TimeUnit::Nanosecond, faults, marks * (SAMPLES_MAX / MARKS_MAX)))
}

impl Happening {
    fn new(event: &Event) -> Self {
        Self { id: event.id.clone(), at: event.event_time_ns, text: contents(event) }
    }
}

pub(super) fn contents(event: &Event) -> String {
    let payload = event.payload.iter().map(|(key, value)| format!(", {key}: {value}"));
    format!("{} from {}{}", event.kind, event.source_id, payload.collect::<String>())
}

/// When each true event first reached `role`.
fn first_arrivals(run: &ScenarioRun<'_>, role: &str) -> BTreeMap<usize, i64> {
    let mut firsts = BTreeMap::new();
    for got in run.view(role) {
        firsts.entry(got.origin).or_insert(got.at_ns);
    }
    firsts
}

fn arrivals(run: &ScenarioRun<'_>, fault_free: &ScenarioRun<'_>, role: &Role) -> Vec<Arrival> {
    let (truth, usual) = (run.scenario().truth(), first_arrivals(fault_free, &role.id));
    let mut seen = BTreeSet::new();
    let received = run.view(&role.id).map(|got| Arrival {
        id: got.event.id.clone(),
        happened: truth[got.origin].event_time_ns,
        at: Some(got.at_ns),
        trouble: match seen.insert(got.origin) {
            false => Some("repeated"),
            true if got.event.is_corrupted() => Some("corrupted"),
            true => usual.get(&got.origin).filter(|&&at| at < got.at_ns).map(|_| "late"),
        },
    });
    let mut arrivals: Vec<Arrival> = received.collect();
    let lost = (0..).zip(truth).filter(|(at, event)| !seen.contains(at) && role.may_see(event));
    arrivals.extend(lost.map(|(_, event)| Arrival {
        id: event.id.clone(),
        happened: event.event_time_ns,
        at: None,
        trouble: Some("lost"),
    }));
    arrivals
}

impl Choice {
    fn new(run: &ScenarioRun<'_>, decision: Decision<'_>) -> Self {
        let (scenario, rule, blame) = (run.scenario(), decision.rule(), decision.blame());
        let role = scenario.roles().iter().find(|role| role.id == rule.role);
        let firsts = first_arrivals(run, &rule.role);
        let blamed: BTreeSet<&str> = blame.iter().map(|one| &*one.event.id).collect();
        let is_blamed = |event: &Event| blamed.contains(&*event.id);
        let is_known = |origin| firsts.get(&origin).is_some_and(|&at| at <= rule.at_ns);
        let mut events: Vec<(usize, &Event)> = (0..).zip(scenario.truth()).collect();
        events
            .retain(|(_, it)| it.event_time_ns <= rule.at_ns && (rule.reads(it) || is_blamed(it)));
        let evidence_left_out = events.len().saturating_sub(EVIDENCE_MAX);
        // What is left out is the oldest of what it knew.
        events.sort_by_key(|&(origin, event)| (is_blamed(event), !is_known(origin), origin));
        events.drain(..evidence_left_out);
        events.sort_by_key(|&(origin, _)| origin);
        let evidence = events.into_iter().map(|(origin, event)| Evidence {
            event: Happening::new(event),
            received: firsts.get(&origin).copied(),
            is_known: is_known(origin),
            is_visible: role.is_none_or(|role| role.may_see(event)),
            is_blamed: is_blamed(event),
        });
        Self {
            id: rule.decision_id(),
            rule: rule.id.clone(),
            actor: rule.actor.clone(),
            role: rule.role.clone(),
            at: rule.at_ns,
            window_start: rule.window_start_ns(),
            when: format!("{} if {}, otherwise {}", rule.then, rule.when, rule.otherwise),
            option: decision.option().map(str::to_owned),
            true_option: decision.true_option().map(str::to_owned),
            is_wrong: decision.is_wrong(),
            blame: blame.iter().map(ToString::to_string).collect(),
            evidence: evidence.collect(),
            evidence_left_out,
        }
    }
}

#[cfg(test)]
mod tests {
    use crewlab_source::Source;

    use super::*;
    use crate::{Invariants, Scenario};

    #[test]
    fn copies_count_towards_the_marks_that_a_page_holds() {
        let text = "{id: s, seed: 1, clock: {horizon_ns: 9s}, roles: [{id: desk}],
            injects: [{id: a, at_ns: 1s, source_id: probe, kind: alarm}]}";
        let scenario = Scenario::read(&Source::new("s.yaml", text)).unwrap();
        let model = ScenarioModel::new(scenario, Invariants::default()).unwrap();
        let data = |count: u32| {
            let copies = serde_json::json!({"op": "duplicate", "params": {"count": count}});
            replay(&model, &[serde_json::from_value(copies).unwrap()], Span::ALL)
        };
        assert!(data(9_998).is_ok());
        assert_eq!(data(9_999).unwrap_err().code, "page_too_large");
    }
}
