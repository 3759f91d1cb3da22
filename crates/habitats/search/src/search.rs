//! Starting, driving and resuming a search.

use crewlab_experiment::Program;
use crewlab_explore::Shard;
use crewlab_source::Diagnostic;
use itertools::Itertools;
use rayon::prelude::*;

use crate::checkpoint::Stored;
use crate::island::{RunningIsland, share};
use crate::setup::Setup;
use crate::state::Tier;
use crate::{Budget, Checkpoint, Error, Plan, Task};

/// A search that can be run, stopped and run on. Its course depends on its task and its plan, and
/// not on threads, on shards or on where it was stopped.
#[derive(Debug)]
pub struct Search {
    setup: Setup,
    shard: Option<Shard>,
    islands: Vec<RunningIsland>,
}

impl Search {
    /// A search that has not begun. With a `shard`, it has only that part's islands.
    ///
    /// # Errors
    /// `invalid_plan`, or `invalid_bounds` if the tolerance does not fit a case.
    pub fn new(task: Task, plan: Plan, shard: Option<Shard>) -> Result<Self, Error> {
        let setup = Setup::new(task, plan)?;
        if let Some(shard) = shard.filter(|shard| shard.of() > setup.plan.islands) {
            let message =
                format!("{} shards cannot share {} islands", shard.of(), setup.plan.islands);
            let hint = "give every shard at least one island";
            return Err(Diagnostic::error("invalid_plan", message).with_hint(hint).into());
        }
        let islands =
            Stored::numbers(&setup.plan, shard).map(|number| RunningIsland::new(&setup, number));
        Ok(Self { islands: islands.try_collect()?, shard, setup })
    }

    /// Takes up where `checkpoint` stopped.
    ///
    /// # Errors
    /// [`Error::OtherSearch`], or `corrupt_checkpoint` if its crews do not cost what it says.
    pub fn resume(&mut self, checkpoint: Checkpoint) -> Result<(), Error> {
        let (theirs, ours) = (checkpoint.0, &self.setup);
        let differences = [
            ("cases or roles", theirs.task.digest != ours.summary.digest),
            ("seed", theirs.plan.seed != ours.plan.seed),
            ("number of islands", theirs.plan.islands != ours.plan.islands),
            ("variations", theirs.plan.vary != ours.plan.vary),
            ("tolerance", theirs.plan != ours.plan),
            ("shard", theirs.shard != self.shard),
        ];
        if let Some(&(what, _)) = differences.iter().find(|&&(_, differs)| differs) {
            return Err(Error::OtherSearch(what));
        }
        let mut judge = ours.judge(&[]);
        let tiers = theirs.islands.iter().flat_map(|island| &island.tiers);
        if tiers.flat_map(Tier::entries).any(|entry| {
            let score = judge.score(entry.crew.clone()).score;
            (score.losses, score.work) != (0, entry.work)
        }) {
            return Err(Stored::corrupt("a crew in it does not cost what it says").into());
        }
        let islands = theirs.islands.into_iter().map(|island| RunningIsland::resume(ours, island));
        self.islands = islands.try_collect()?;
        Ok(())
    }

    /// Searches until the `budget` is spent, and calls `after_round` a few times a second.
    ///
    /// # Errors
    /// When threads cannot be started.
    pub fn run(
        &mut self,
        budget: &Budget,
        mut after_round: impl FnMut(&Self),
    ) -> Result<(), Error> {
        let (pool, total) = (budget.pool()?, budget.evaluations.unwrap_or(u64::MAX));
        loop {
            let (setup, islands) = (&self.setup, &mut self.islands);
            let round = |running: &mut RunningIsland| {
                let quota = share(total, running.island.number.into(), setup.plan.islands.into());
                running.round(setup, quota, budget)
            };
            let going: Result<Vec<bool>, Error> =
                pool.install(|| islands.par_iter_mut().map(round).collect());
            if !going?.contains(&true) {
                return pool.install(|| {
                    islands.par_iter_mut().try_for_each(|running| running.close(setup, budget))
                });
            }
            after_round(self);
        }
    }

    /// Judges crews of your own, each a program for every editable role in order, as the search
    /// judges its candidates: the work over the cases as they are, or `None` if one is lost.
    pub fn evaluate(
        &self,
        crews: impl IntoIterator<Item = Vec<Program>>,
    ) -> impl Iterator<Item = Option<u64>> {
        let mut judge = self.setup.judge(&[]);
        crews.into_iter().map(move |crew| {
            let score =
                (crew.len() == self.setup.task.roles.len()).then(|| judge.score(crew).score)?;
            (score.losses == 0).then_some(score.work)
        })
    }

    /// What is being improved.
    pub fn task(&self) -> &Task {
        &self.setup.task
    }

    /// How many candidates have been judged, before a checkpoint too.
    pub fn evaluations(&self) -> u64 {
        self.islands.iter().fold(0, |sum, running| sum.saturating_add(running.island.evaluations()))
    }

    /// The least work so far of a crew that has the whole tolerance.
    pub fn best_work(&self) -> Option<u64> {
        self.islands
            .iter()
            .filter_map(|running| Some(running.island.tiers.last()?.best()?.work))
            .min()
    }

    /// The search as it stands.
    pub fn checkpoint(&self) -> Checkpoint {
        let islands = self.islands.iter().map(|running| running.island.clone()).collect();
        let Setup { summary, plan, .. } = &self.setup;
        Checkpoint(Stored::new(summary.clone(), plan.clone(), self.shard, islands))
    }
}
