//! What the page draws a run from: see `page/data.d.ts`.

use crewlab_model::TimeUnit;
use crewlab_source::Diagnostic;
use crewlab_view::{Replay, ReplayData, Script, Span, script};
use itertools::Itertools;
use serde::Serialize;

use crate::story::brief;
use crate::{Action, Arrow, Description, Json, Map, Name, ProtocolRun, Turn};

/// What one step weighs on a page, in the samples that other models count.
const SAMPLES_PER_STEP: u64 = 100;

#[derive(Serialize)]
struct Sequence {
    first: u64,
    last: u64,
    lanes: Vec<Lane>,
    rows: Vec<Row>,
    arrows: Vec<Arrow>,
}

/// A node, with what it holds at the first step shown and after each of its own.
#[derive(Serialize)]
struct Lane {
    name: Name,
    holdings: Vec<Holding>,
}

#[derive(Clone, Default, Serialize)]
struct Holding {
    at: u64,
    /// The name and the text of each field.
    state: Vec<(String, String)>,
    disk: Vec<(String, String)>,
    timers: Vec<Name>,
    is_killed: bool,
}

#[derive(Serialize)]
struct Row {
    at: u64,
    /// The `kind` of its step.
    kind: serde_json::Value,
    node: Option<Name>,
    is_fault: bool,
    /// A few words for the diagram, where no arrow tells it.
    label: String,
    sentence: String,
    /// Each fact, and why each monitor that it broke failed.
    facts: Vec<(String, Vec<String>)>,
    is_failure: bool,
}

impl ReplayData for Sequence {
    const SCRIPT: Script = Script {
        style: include_str!("../../page/style.css"),
        ..script!("protocol" in "../../page/": "index" "sequence" "faults")
    };
}

pub(super) fn replay(
    run: &ProtocolRun,
    description: &Description,
    span: Span,
) -> Result<Replay, Diagnostic> {
    let span = span.until(run.turns.len() as u64)?;
    let samples = span.samples(SAMPLES_PER_STEP)?;
    let mut lanes = description
        .nodes
        .iter()
        .map(|name| Lane { name: name.clone(), holdings: vec![Holding::default()] })
        .collect_vec();
    let turns = || run.turns.iter().zip(1..).take_while(|(_, at)| *at <= span.last);
    for (turn, at) in turns() {
        let Some(lane) = lanes.iter_mut().find(|lane| Some(&lane.name) == turn.step.action.node())
        else {
            continue;
        };
        let after = holding(
            turn,
            at,
            lane.holdings.last().map(|before| before.timers.clone()).unwrap_or_default(),
        );
        if at < span.first {
            lane.holdings.clear();
        }
        lane.holdings.push(after);
    }
    let mut arrows = run.arrows(description.network);
    arrows.retain(|arrow| {
        arrow.sent as u64 <= span.last && arrow.ended.is_none_or(|ended| ended as u64 >= span.first)
    });
    let rows =
        turns().filter(|(_, at)| span.contains(*at)).map(|(turn, at)| row(turn, at)).collect();
    let faults = run.turns.iter().zip(1..).filter(|(turn, _)| turn.step.is_fault());
    let faults = faults.map(|(turn, at): (_, u64)| format!("step {at}: {turn}")).collect();
    Ok(Replay::new(
        Sequence { first: span.first, last: span.last, lanes, rows, arrows },
        TimeUnit::Step,
        faults,
        samples,
    ))
}

fn holding(turn: &Turn, at: u64, mut timers: Vec<Name>) -> Holding {
    let (action, reply, nothing) = (&turn.step.action, &turn.reply, Json::default());
    let is_fallen = matches!(action, Action::Crash { .. } | Action::Kill { .. });
    let fired = if let Action::Timer { name, .. } | Action::Timeout { name, .. } = action {
        Some(name)
    } else {
        None
    };
    timers.retain(|timer| !is_fallen && Some(timer) != fired && !reply.cancel.contains(timer));
    Holding {
        at,
        state: fields(reply.state.as_ref().unwrap_or(if is_fallen {
            &nothing
        } else {
            &turn.state
        })),
        disk: fields(reply.disk.as_ref().unwrap_or(&turn.disk)),
        timers: timers.iter().chain(&reply.set).cloned().sorted().dedup().collect(),
        is_killed: matches!(action, Action::Kill { .. }),
    }
}

fn fields(value: &Json) -> Vec<(String, String)> {
    match value.read::<Map<String, Json>>() {
        Ok(fields) => fields.into_iter().map(|(name, field)| (name, field.to_string())).collect(),
        Err(_) if value.is_null() => Vec::new(),
        Err(_) => vec![(String::new(), value.to_string())],
    }
}

fn row(turn: &Turn, at: u64) -> Row {
    let broke = |fact: usize| {
        let remarks = turn.remarks.iter().filter(|remark| remark.fact == Some(fact));
        remarks.filter_map(|it| Some(format!("{}: {}", it.monitor, it.failure()?))).collect()
    };
    let label = match &turn.step.action {
        _ if turn.step.cut.is_some() => "interrupted".to_owned(),
        Action::Deliver(_)
        | Action::Drop(_)
        | Action::Duplicate(_)
        | Action::Delay(_)
        | Action::Forge(_) => String::new(),
        Action::Timer { name, .. } => name.to_string(),
        Action::Timeout { name, .. } => format!("{name}, too soon"),
        Action::Crash { .. } => "crashes".to_owned(),
        Action::Start { .. } | Action::Heal | Action::Kill { .. } | Action::Partition { .. } => {
            turn.step.action.happening(&turn.state)
        }
    };
    let facts = turn.reply.facts.iter().enumerate();
    Row {
        at,
        kind: serde_json::json!(turn.step)["kind"].take(),
        node: turn.step.action.node().cloned(),
        is_fault: turn.step.is_fault(),
        label,
        sentence: turn.to_string(),
        facts: facts.map(|(place, fact)| (brief(fact), broke(place))).collect(),
        is_failure: turn.reply.error.is_some()
            || turn.remarks.iter().any(|it| it.failure().is_some()),
    }
}
