//! WORLDLINE's recorded runs, minimisations, genomes and explorations, and its single-fault table.

use std::collections::BTreeSet;
use std::path::Path;

use crewlab_model::{Model, Outcome};
use crewlab_scenario::baseline::{Plan, Strategy, single_faults};
use crewlab_scenario::{
    Bounds, DECISIONS_AGREE, Genome, Intervention, Invariants, Op, Scenario, ScenarioModel,
    ScenarioRun, schedule_hash,
};
use crewlab_source::Source;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::minimize::{flip_threshold_ns, minimize};
use super::read_json;
use super::tally::Tally;
use crate::Result;
use crate::causes::causes;

/// The scenarios in the order of the rows of the single-fault table.
const SCENARIOS: [&str; 5] = [
    "scenarios/port_alert.yaml",
    "scenarios/convoy_lostlink.yaml",
    "scenarios/convoy_lostlink_immune.yaml",
    "scenarios/triage_board.yaml",
    "scenarios/real/usgs_20250729T2320Z_20250730T0140Z_m5.5.yaml",
];

#[derive(Deserialize)]
struct Row {
    id: String,
    scenario: String,
    #[serde(default)]
    schedule: Vec<Intervention>,
    expect: Map<String, Value>,
    #[serde(flatten)]
    inputs: Map<String, Value>,
}

impl Row {
    fn text(&self, key: &str) -> &str {
        self.inputs.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    fn number(&self, key: &str) -> Result<u64> {
        Ok(self.inputs.get(key).and_then(Value::as_u64).ok_or(format!("{}: no {key}", self.id))?)
    }
}

/// Each supplied scenario with the standard invariants.
pub(crate) fn scenarios(shared: &Path) -> Result<Vec<ScenarioModel>> {
    SCENARIOS.iter().map(|path| open(shared, path)).collect()
}

fn open(shared: &Path, scenario: &str) -> Result<ScenarioModel> {
    let read = |path: &str| Source::read(&shared.join("worldline").join(path));
    let invariants =
        Invariants::read(&[read("invariants/core.yaml")?, read("invariants/extended.yaml")?])?;
    if let Some(problem) = Scenario::check(&read(scenario)?, &invariants).first() {
        return Err(format!("a supplied scenario should be clean: {problem}").into());
    }
    Ok(ScenarioModel::new(Scenario::read(&read(scenario)?)?, invariants)?)
}

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let lists: std::collections::BTreeMap<String, Vec<Row>> =
        read_json(&shared.join("worldline/expected.json"))?;
    let extract = |row: &Row| -> Result<Genome> {
        Ok(Genome::extract(&open(shared, &row.scenario)?, &row.schedule, row.text("invariant"))?)
    };
    for (list, row) in lists.iter().flat_map(|(list, rows)| rows.iter().map(move |row| (list, row)))
    {
        let model = open(shared, &row.scenario)?;
        let ours = match list.as_str() {
            "runs" => run(&model, row)?,
            "minimizations" => minimize(&model, &row.schedule, row.text("invariant"))
                .unwrap_or(json!({"error": true})),
            "thresholds" => {
                let (event, role, rule) =
                    (row.text("event_id"), row.inputs["role"].as_str(), row.text("rule_id"));
                json!({"threshold_ns": flip_threshold_ns(&model, event, role, rule)})
            }
            "genomes" => json!(extract(row)?),
            "challenges" => {
                let origin = lists["genomes"].iter().find(|genome| genome.id == row.text("genome"));
                challenge(&model, &extract(origin.ok_or("a challenge names no genome")?)?)?
            }
            "explorations" => measure(&plan(row)?, &model)?,
            other => return Err(format!("unknown list {other}").into()),
        };
        compare(tally, &format!("{list}/{}", row.id), "", &row.expect, &ours);
    }
    Ok(())
}

/// Compares the keys that are recorded, at any depth. Some lists are recorded only in part.
fn compare(tally: &mut Tally, row: &str, path: &str, recorded: &Map<String, Value>, ours: &Value) {
    for (key, value) in recorded {
        let here = format!("{path}/{key}");
        let is_partial = key == "witness_includes" || path == "/never_received";
        let our = &ours[key.strip_suffix("_includes").unwrap_or(key)];
        match value {
            Value::Object(inner) => compare(tally, row, &here, inner, our),
            Value::Array(items) if is_partial => {
                let has = |item: &&Value| our.as_array().is_some_and(|all| all.contains(item));
                tally.field(row, &here, value, &items.iter().filter(has).collect::<Vec<_>>());
            }
            _ => tally.field(row, &here, value, ours.get(key).unwrap_or(&json!("absent"))),
        }
    }
}

fn run(model: &ScenarioModel, row: &Row) -> Result<Value> {
    let model = model.checking(model.declared().ids())?;
    let Ok(run) = model.play(&row.schedule) else { return Ok(json!({"rejected": true})) };
    let mut ours =
        json!({"schedule_hash": schedule_hash(&row.schedule), "trace_digest": run.trace_digest()});
    for decision in run.decisions() {
        ours["decisions"][&decision.rule().id] = json!(decision.option());
        ours["known_counts"][&decision.rule().id] = json!(decision.known().count());
    }
    for role in model.scenario().roles() {
        let received: Map<String, Value> =
            run.view(&role.id).map(|got| (got.event.id.clone(), got.at_ns.into())).collect();
        let truth = model.scenario().truth().iter().map(|event| &*event.id);
        ours["never_received"][&role.id] = truth.filter(|id| !received.contains_key(*id)).collect();
        ours["received_ns"][&role.id] = received.into();
    }
    ours["verdicts"] = verdicts(&run);
    // Without a reference trace, WORLDLINE falls back on the long witness. We always have one.
    if row.text("reference").is_empty() {
        let long = ours["verdicts"][DECISIONS_AGREE]["witness"].clone();
        ours["verdicts"]["decision.fault_attributed"]["witness"] = long;
    }
    Ok(ours)
}

fn verdicts(run: &ScenarioRun<'_>) -> Value {
    let entry = |finding: crewlab_scenario::Finding| {
        let result = finding.verdict.result.to_string().to_uppercase();
        (finding.verdict.id, json!({"result": result, "witness": finding.worldline_witness}))
    };
    run.findings().into_iter().map(entry).collect()
}

fn challenge(model: &ScenarioModel, genome: &Genome) -> Result<Value> {
    let challenge = genome.challenge(model)?;
    let schedule = &challenge.instantiated_schedule;
    let mut ours = json!(challenge);
    ours["targets"] = schedule.iter().map(|fault| json!(fault)["target"].take()).collect();
    ours["witness"] =
        verdicts(&model.play(schedule)?)[&genome.violated_invariant]["witness"].take();
    Ok(ours)
}

fn plan(row: &Row) -> Result<Plan> {
    let strategy =
        if row.text("strategy") == "guided" { Strategy::Guided } else { Strategy::Random };
    let mut plan = Plan::new(strategy, row.number("seed")?);
    plan.budget = row.number("budget")? as usize;
    plan.schedule_size = row.number("schedule_size")? as usize;
    Ok(plan)
}

/// Runs the distinct proposals of `plan`, and counts as WORLDLINE does.
fn measure(plan: &Plan, model: &ScenarioModel) -> Result<Value> {
    let root = model.judge(&[])?;
    let decisions = model.verdict_ids().iter().position(|id| id == DECISIONS_AGREE);
    let (mut nodes, mut failing, mut rejected, mut first) = (1, 0, 0, None);
    let mut seen = BTreeSet::new();
    for schedule in plan.proposals(model.scenario()) {
        if !seen.insert(schedule_hash(&schedule)) {
            continue;
        }
        let Ok(outcomes) = model.judge(&schedule) else {
            rejected += 1;
            continue;
        };
        let is_broken = |at: usize| outcomes[at] == Outcome::Fail && root[at] != Outcome::Fail;
        failing += usize::from((0..outcomes.len()).any(is_broken));
        first = first.or(decisions.is_some_and(is_broken).then_some(nodes));
        nodes += 1;
    }
    Ok(json!({
        "n_nodes": nodes, "n_failing": failing, "n_rejected": rejected,
        "first_decision_fail_index": first,
    }))
}

/// The specification's table of single faults, and that our search finds every cause among them.
pub(super) fn check_single_faults(shared: &Path, tally: &mut Tally) -> Result<()> {
    let spec = std::fs::read_to_string(shared.join("spec/scenarios.md"))?;
    let mut table =
        spec.lines().skip_while(|line| !line.starts_with("| Scenario | Events")).skip(2);
    for model in scenarios(shared)? {
        let line = table.next().ok_or("the table of single faults is missing")?;
        let recorded: Vec<usize> =
            line.split('|').filter_map(|cell| cell.trim().parse().ok()).collect();
        let (id, faults) = (model.scenario().id(), single_faults(model.scenario()));
        tally.field(id, "counts", &recorded, &counts(&model, &faults));

        let found = model.explore(&Bounds::default(), Default::default())?.counterexamples;
        let ours: BTreeSet<_> = found
            .iter()
            .flat_map(|one| &one.schedule)
            .flat_map(|fault| causes(&model, fault))
            .collect();
        let theirs: BTreeSet<_> = faults.iter().flat_map(|fault| causes(&model, fault)).collect();
        let missed: Vec<String> =
            theirs.difference(&ours).map(|cause| format!("{cause:?}")).collect();
        tally.field(id, "causes that the search misses", &[""; 0], &missed);
    }
    Ok(())
}

fn counts(model: &ScenarioModel, faults: &[Intervention]) -> Vec<usize> {
    let count = |wanted: &dyn Fn(&Intervention) -> bool| {
        faults.iter().filter(|fault| wanted(fault)).count()
    };
    let judge = |fault: &Intervention| model.judge(std::slice::from_ref(fault));
    let mut counts = vec![model.scenario().truth().len()];
    counts.extend(Op::ALL.iter().map(|&op| count(&|fault| fault.op == op)));
    counts.extend([
        faults.len(),
        count(&|fault| judge(fault).is_err()),
        count(&|fault| judge(fault).is_ok_and(|outcomes| outcomes.contains(&Outcome::Fail))),
        count(&|fault| !causes(model, fault).is_empty()),
    ]);
    counts
}
