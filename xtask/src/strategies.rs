//! Counts the schedules that each way of searching a scenario needs to find its wrong decisions.

use std::collections::BTreeSet;
use std::path::Path;

use crewlab_model::Model;
use crewlab_scenario::baseline::{Plan, Strategy, single_faults};
use crewlab_scenario::{Bounds, Intervention, Invariants, Scenario, ScenarioModel};
use crewlab_source::Source;
use indexmap::IndexMap;

use crate::Result;
use crate::causes::{Cause, causes};

const SEEDS: u64 = 30;
/// Student's t for a 95% interval over that many.
const T_95: f64 = 2.045;
const PROPOSALS_MAX: usize = 10_000;
const BASELINES: [(&str, Strategy, usize); 3] = [
    ("guided", Strategy::Guided, 3),
    ("guided, size 1", Strategy::Guided, 1),
    ("random", Strategy::Random, 3),
];

/// Prints one Markdown row for each scenario and each way of searching it.
///
/// # Errors
/// When a scenario cannot be read, or the exhaustive search misses a cause.
pub fn run(shared: &Path) -> Result<()> {
    println!(
        "| Scenario | Causes | Search | To the first | To all | Seeds at the cap | Times ours |"
    );
    println!("|---|---|---|---|---|---|---|");
    for model in crate::conform::worldline::scenarios(shared)?.into_iter().chain(our_scenarios()?) {
        let causes = single_faults(model.scenario())
            .into_iter()
            .map(|fault| (causes(&model, &fault), fault));
        let mut race =
            Race { model: &model, causes: causes.map(|(causes, fault)| (fault, causes)).collect() };
        let wanted: BTreeSet<Cause> = race.causes.values().flatten().cloned().collect();
        let singles =
            model.within(&Bounds::default())?.faults(&[]).into_iter().map(|fault| vec![fault]);
        let [Some(first), Some(all)] = race.count(&wanted, [Vec::new()].into_iter().chain(singles))
        else {
            return Err(format!(
                "the exhaustive search misses a cause in {}",
                model.scenario().id()
            )
            .into());
        };
        println!(
            "| {:.24} | {} | exhaustive | {first} | {all} | | |",
            model.scenario().id(),
            wanted.len()
        );
        for (name, strategy, size) in BASELINES {
            let counts: Vec<_> = (0..SEEDS)
                .map(|seed| race.count(&wanted, proposals(&model, strategy, size, seed)))
                .collect();
            let [(first, first_margin), (mean, margin)] =
                [0, 1].map(|at| interval(counts.iter().map(|count| count[at])));
            let (capped, ratio) =
                (counts.iter().filter(|count| count[1].is_none()).count(), mean / all as f64);
            println!(
                "| | | {name} | {first:.0} ± {first_margin:.0} | {mean:.0} ± {margin:.0} | {capped} | {ratio:.0} |"
            );
        }
    }
    Ok(())
}

fn our_scenarios() -> Result<Vec<ScenarioModel>> {
    let directory = crate::process::checkout().join("fixtures/scenarios");
    let paths: std::io::Result<BTreeSet<_>> =
        directory.read_dir()?.map(|entry| Ok(entry?.path())).collect();
    paths?
        .iter()
        .map(|path| {
            Ok(ScenarioModel::new(Scenario::read(&Source::read(path)?)?, Invariants::default())?)
        })
        .collect()
}

/// A pool holds one candidate for each event and operation, so one long run could never meet most
/// causes. The baseline is given a fresh pool after each 150 proposals, which serves it far better.
fn proposals(
    model: &ScenarioModel,
    strategy: Strategy,
    size: usize,
    seed: u64,
) -> impl Iterator<Item = Vec<Intervention>> {
    let round = move |round: u64| {
        let mut plan = Plan::new(strategy, 1000 * seed + round);
        plan.schedule_size = size;
        plan.proposals(model.scenario())
    };
    (0..).flat_map(round).take(PROPOSALS_MAX)
}

struct Race<'a> {
    model: &'a ScenarioModel,
    /// What each fault causes on its own.
    causes: IndexMap<Intervention, Vec<Cause>>,
}

impl Race<'_> {
    /// How many schedules it takes to see a wrong decision, and to see each of `wanted`. A schedule
    /// shows a cause if it holds that fault and that rule goes wrong; shrinking it is not charged.
    fn count(
        &mut self,
        wanted: &BTreeSet<Cause>,
        schedules: impl Iterator<Item = Vec<Intervention>>,
    ) -> [Option<usize>; 2] {
        let (mut left, mut first) = (wanted.clone(), None);
        for (count, schedule) in (1..).zip(schedules) {
            let mut held = Vec::new();
            for fault in &schedule {
                let causes =
                    self.causes.entry(fault.clone()).or_insert_with(|| causes(self.model, fault));
                held.extend(causes.iter().filter(|cause| left.contains(cause)).cloned());
            }
            if first.is_some() && held.is_empty() {
                continue;
            }
            let Ok(run) = self.model.play(&schedule) else { continue };
            for wrong in run.decisions().filter(|decision| decision.is_wrong()) {
                first.get_or_insert(count);
                left.retain(|cause| cause.rule != wrong.rule().id || !held.contains(cause));
            }
            if left.is_empty() && first.is_some() {
                return [first, Some(count)];
            }
        }
        [first, None]
    }
}

/// The mean and the half width of its 95% interval. A seed that hit the cap counts as the cap.
fn interval(counts: impl Iterator<Item = Option<usize>>) -> (f64, f64) {
    let counts: Vec<f64> = counts.map(|count| count.unwrap_or(PROPOSALS_MAX) as f64).collect();
    let size = counts.len() as f64;
    let mean = counts.iter().sum::<f64>() / size;
    let variance = counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / (size - 1.0);
    (mean, T_95 * (variance / size).sqrt())
}
