//! What every island of a search shares.

use itertools::Itertools;

use crate::edit::Palette;
use crate::judge::{Judge, Test, wins};
use crate::state::{ChangedCase, TaskSummary};
use crate::{Error, Plan, Task, vary};

/// About the canonical length of one condition.
const CONDITION_BYTES: u64 = 40;

/// The task and the plan, and all that follows from them before the first step.
#[derive(Debug)]
pub(crate) struct Setup {
    pub(crate) task: Task,
    pub(crate) plan: Plan,
    pub(crate) cases: Vec<Test>,
    pub(crate) variations: Vec<(ChangedCase, Test)>,
    pub(crate) palettes: Vec<Palette>,
    /// The work of one small edit, which temperatures are measured in.
    pub(crate) unit: f64,
    starting_works: Vec<u64>,
    pub(crate) summary: TaskSummary,
}

impl Setup {
    pub(crate) fn new(task: Task, plan: Plan) -> Result<Self, Error> {
        let plan = plan.checked()?;
        if let Some(bounds) = &plan.tolerance {
            task.cases.iter().try_for_each(|case| case.habitat.within(bounds).map(drop))?;
        }
        let plain = task.cases.iter().map(|case| Test::plain(case, &task.start));
        let (cases, starting_works): (Vec<_>, Vec<_>) = plain.collect::<Result<_, _>>()?;
        // A contract may name a tile, and then does not fit a turned map.
        let variations = (vary::draw(&task, &plan.vary)?.into_iter())
            .filter_map(|change| Some((change.clone(), change.test(&cases).ok()?)))
            .filter(|(_, test)| wins(test, &task.start))
            .collect_vec();
        let first = &task.cases[0];
        let (world, hardens) = (first.habitat.experiment(), plan.tolerance.is_some());
        let palettes = first.cells.iter().map(|cells| Palette::new(world, cells, hardens));
        let copies: u64 = (0..task.roles.len()).map(|role| task.copies(role)).sum();
        let summary = TaskSummary {
            digest: task.digest(),
            cases: task.cases.iter().map(|case| case.name.clone()).collect(),
            roles: task.roles.clone(),
            variations: variations.len(),
            starting_work: starting_works.iter().sum(),
        };
        let (palettes, unit) =
            (palettes.collect(), (CONDITION_BYTES * copies) as f64 / task.roles.len() as f64);
        Ok(Self { task, plan, cases, variations, palettes, unit, starting_works, summary })
    }

    pub(crate) fn judge<'a>(&'a self, lessons: &'a [Test]) -> Judge<'a> {
        Judge::new(&self.task, &self.starting_works, &self.cases, lessons)
    }
}
