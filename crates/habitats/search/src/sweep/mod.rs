//! One world over ranges of seeds and parameters.

mod axis;
mod shards;

use crewlab_engine::Schedule;
use crewlab_experiment::{Fault, canonical_bytes};
use crewlab_explore::Shard;
use crewlab_habitat::Habitat;
use crewlab_model::{Digest, Model, Outcome};
use crewlab_source::{Diagnose, Diagnostic, Diagnostics, cell};
use crewlab_trace::Costs;
use itertools::Itertools;
use rayon::prelude::*;

pub use self::axis::Axis;
use self::axis::Parameter;
use crate::{Budget, Error};

/// How many runs are made between two reports of progress.
const BATCH: usize = 1024;

/// Every combination of the values of some [axes](Axis), each run once.
#[derive(Clone, Debug)]
pub struct Sweep {
    habitat: Habitat,
    faults: Vec<Fault>,
    axes: Vec<(Axis, Parameter)>,
    runs: u64,
}

impl Sweep {
    /// The most runs in one sweep.
    pub const RUNS_MAX: u64 = 1_000_000;

    /// Every run has the same `faults`. The last axis varies fastest.
    ///
    /// # Errors
    /// `unknown_parameter`; `invalid_sweep` if there are too many runs or an axis is given twice;
    /// and those of validation, if the least or the greatest values make an invalid world.
    pub fn new(habitat: Habitat, faults: Vec<Fault>, axes: Vec<Axis>) -> Result<Self, Error> {
        let refuse = |message: String, hint: &str| {
            Err(Diagnostic::error("invalid_sweep", message).with_hint(hint).into())
        };
        if let Some(name) = axes.iter().map(|axis| axis.name.to_lowercase()).duplicates().next() {
            return refuse(format!("`{name}` is set twice"), "give all its values in one list");
        }
        let runs =
            axes.iter().fold(1, |runs: u64, axis| runs.saturating_mul(axis.values.len() as u64));
        if runs > Self::RUNS_MAX {
            let message =
                format!("that is {runs} runs, and a sweep has at most {}", Self::RUNS_MAX);
            return refuse(message, "take fewer values, or larger steps");
        }
        let find = |axis: Axis| {
            Parameter::find(&axis.name, habitat.experiment(), habitat.names())
                .map(|found| (axis, found))
        };
        let sweep = Self { axes: axes.into_iter().map(find).try_collect()?, habitat, faults, runs };
        for extreme in [u64::min, u64::max] {
            let values = sweep
                .axes
                .iter()
                .filter_map(|(axis, _)| axis.values.iter().copied().reduce(extreme));
            sweep.world_at(&values.collect_vec())?;
        }
        Ok(sweep)
    }

    /// How many runs the whole sweep has.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// Runs it on the threads of `budget`, and gives CSV with a row for each run. `progress` is told
    /// how many runs of the whole are behind. A `shard` gives a part that [`merge`](Self::merge) reads.
    ///
    /// # Errors
    /// When some combination of values makes an invalid world.
    pub fn to_csv(
        &self,
        shard: Option<Shard>,
        budget: &Budget,
        mut progress: impl FnMut(u64),
    ) -> Result<String, Error> {
        let pool = budget.pool()?;
        let mut text =
            shard.map_or(String::new(), |it| shards::heading(it, self.runs, self.digest()));
        text += &self.header();
        let ours = (0..self.runs).filter(|&run| shard.is_none_or(|shard| shard.owns(run)));
        for batch in &ours.chunks(BATCH) {
            let batch = batch.collect_vec();
            let rows: Vec<_> =
                pool.install(|| batch.par_iter().map(|&run| self.row(run)).collect());
            rows.into_iter().try_for_each(|row| row.map(|row| text += &row))?;
            progress(batch[batch.len() - 1] + 1);
        }
        Ok(text)
    }

    fn header(&self) -> String {
        let verdicts = self.habitat.verdict_ids().into_iter().map(|id| format!("verdict.{id}"));
        let columns = (["run".to_owned()].into_iter())
            .chain(self.axes.iter().map(|(axis, _)| axis.name.clone()))
            .chain(["result", "work"].map(String::from))
            .chain(verdicts)
            .chain(Costs::default().named().map(|(name, _)| format!("cost.{name}")));
        let mut writer = csv::Writer::from_writer(Vec::new());
        let columns = columns.map(|name| cell(&name).into_owned());
        writer.write_record(columns).expect("memory can be written to");
        String::from_utf8_lossy(&writer.into_inner().expect("memory can be written to"))
            .into_owned()
    }

    /// It holds only numbers and plain words, so nothing needs quotes.
    fn row(&self, run: u64) -> Result<String, Error> {
        let values = self.values_at(run);
        let (habitat, schedule) = self.world_at(&values)?;
        let (engine, grader) = (habitat.engine(), habitat.grader());
        let mut monitor = grader.monitor();
        let end = engine.run(&schedule, &mut grader.watch(&mut monitor, None));
        let outcomes = grader.outcomes(&monitor, engine.view(&end));
        let worst = outcomes.iter().max().unwrap_or(&Outcome::Pass);
        let costs = engine.view(&end).costs().named().map(|(_, cost)| cost);
        Ok(format!(
            "{},{worst},{},{},{}\n",
            [run].iter().chain(&values).format(","),
            end.work(),
            outcomes.iter().format(","),
            costs.iter().format(",")
        ))
    }

    fn values_at(&self, mut run: u64) -> Vec<u64> {
        let mut values = vec![0; self.axes.len()];
        for (value, (axis, _)) in values.iter_mut().zip(&self.axes).rev() {
            let count = axis.values.len() as u64;
            (*value, run) = (axis.values[(run % count) as usize], run / count);
        }
        values
    }

    /// A refusal names the values.
    fn world_at(&self, values: &[u64]) -> Result<(Habitat, Schedule), Error> {
        self.build(values).map_err(|error| {
            let settings = self.axes.iter().zip(values);
            let point =
                settings.map(|((axis, _), value)| format!("{}={value}", axis.name)).join(", ");
            let placed = |problem: Diagnostic| {
                let with =
                    Diagnostic::error(problem.code, format!("with {point}: {}", problem.message));
                problem.hint.iter().fold(with, Diagnostic::with_hint)
            };
            // One value can be wrong in the same way for every part that it is given to.
            let problems = error.diagnostics().into_iter().unique_by(|it| it.message.clone());
            match values {
                [] => error,
                _ => Diagnostics(problems.map(placed).collect()).into(),
            }
        })
    }

    fn build(&self, values: &[u64]) -> Result<(Habitat, Schedule), Error> {
        let mut world = self.habitat.experiment().to_experiment();
        for ((axis, parameter), &value) in self.axes.iter().zip(values) {
            parameter.set(&mut world, value).ok_or_else(|| {
                Diagnostic::error("invalid_sweep", format!("`{}` cannot be so large", axis.name))
                    .with_hint("use smaller values")
            })?;
        }
        let habitat = self.habitat.with_experiment(world)?;
        Ok(Schedule::new(habitat.experiment(), &self.faults).map(|faults| (habitat, faults))?)
    }

    fn digest(&self) -> Digest {
        let axes = self.axes.iter().map(|(axis, _)| (&axis.name, &axis.values)).collect_vec();
        Digest::of(&self.habitat.to_bytes()).then(&canonical_bytes(&(axes, &self.faults)))
    }
}
