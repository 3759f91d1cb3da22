//! What every island of a search shares.

use itertools::Itertools;

use crate::edit::Palette;
use crate::judge::{Judge, Probe, wins};
use crate::state::{Heading, Setting};
use crate::{Error, Plan, Task, vary};

/// About the canonical length of one condition.
const CONDITION_BYTES: u64 = 40;

/// All that every island shares.
#[derive(Debug)]
pub(crate) struct Ground {
    pub(crate) task: Task,
    pub(crate) plan: Plan,
    pub(crate) cases: Vec<Probe>,
    pub(crate) variations: Vec<(Setting, Probe)>,
    pub(crate) palettes: Vec<Palette>,
    /// The work of one small edit, which temperatures are measured in.
    pub(crate) unit: f64,
    starting_works: Vec<u64>,
    pub(crate) heading: Heading,
}

impl Ground {
    pub(crate) fn new(task: Task, plan: Plan) -> Result<Self, Error> {
        let plan = plan.checked()?;
        if let Some(bounds) = &plan.tolerance {
            task.cases.iter().try_for_each(|case| case.habitat.within(bounds).map(drop))?;
        }
        let plain = task.cases.iter().map(|case| Probe::plain(case, &task.start));
        let (cases, starting_works): (Vec<_>, Vec<_>) = plain.collect::<Result<_, _>>()?;
        // A contract may name a tile, and then does not fit a turned map.
        let variations = (vary::draw(&task, &plan.vary)?.into_iter())
            .filter_map(|setting| Some((setting.clone(), setting.probe(&cases).ok()?)))
            .filter(|(_, probe)| wins(probe, &task.start))
            .collect_vec();
        let first = &task.cases[0];
        let (world, hardens) = (first.habitat.experiment(), plan.tolerance.is_some());
        let palettes = first.cells.iter().map(|cells| Palette::new(world, cells, hardens));
        let copies: u64 = (0..task.roles.len()).map(|role| task.copies(role)).sum();
        let heading = Heading {
            digest: task.digest(),
            cases: task.cases.iter().map(|case| case.name.clone()).collect(),
            roles: task.roles.clone(),
            variations: variations.len(),
            starting_work: starting_works.iter().sum(),
        };
        let (palettes, unit) =
            (palettes.collect(), (CONDITION_BYTES * copies) as f64 / task.roles.len() as f64);
        Ok(Self { task, plan, cases, variations, palettes, unit, starting_works, heading })
    }

    pub(crate) fn judge<'a>(&'a self, lessons: &'a [Probe]) -> Judge<'a> {
        Judge::new(&self.task, &self.starting_works, &self.cases, lessons)
    }
}
