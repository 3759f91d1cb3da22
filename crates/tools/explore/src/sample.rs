//! Seeded draws from a space that is too large to finish.

use crewlab_model::Model;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::collector::BATCH;
use crate::{Dice, Error, Exploration, Explorer, MaxFaults, Method};

/// The longest schedule drawn when any number of faults is allowed.
const FAULTS_MAX: usize = 32;

/// How far apart in the model's list two faults may be and still count as neighbours.
const NEIGHBOURHOOD: usize = 16;

/// How to draw schedules, and how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    method: Method,
    seed: u64,
    runs: u64,
}

impl Sampling {
    /// Each fault is drawn evenly from those open along the schedule so far.
    pub fn random(seed: u64, runs: u64) -> Self {
        Self { method: Method::Random, seed, runs }
    }

    /// The first fault is drawn evenly by [`cause`](Explorer::cause), so a rare message is hit as
    /// often as a chatty one. Later ones favour the faults that the last one opened up, which aim at
    /// the model's recovery, and then its neighbours.
    pub fn guided(seed: u64, runs: u64) -> Self {
        Self { method: Method::Guided, seed, runs }
    }
}

impl<M: Model> Explorer<'_, M> {
    /// Runs schedules drawn from [`Model::faults`]. The result is broken or undecided, and its counts
    /// are of draws, which may repeat.
    ///
    /// # Errors
    /// If a verdict is unknown, or the model rejects the schedule with no faults.
    pub fn sample(&self, sampling: Sampling) -> Result<Exploration<M::Fault>, Error> {
        let sampler = Sampler::new(self, sampling);
        let draws = if sampler.faults_max == 0 { 0 } else { sampling.runs };
        self.run_draws(sampling.method, draws, |index| sampler.draw(index))
    }

    /// Runs `schedules` that the caller drew by a `method` of its own, in order. The result is
    /// broken or undecided.
    ///
    /// # Errors
    /// As [`sample`](Self::sample).
    pub fn try_each(
        &self,
        method: Method,
        schedules: &[Vec<M::Fault>],
    ) -> Result<Exploration<M::Fault>, Error> {
        self.run_draws(method, schedules.len() as u64, |index| schedules[index as usize].clone())
    }

    fn run_draws(
        &self,
        method: Method,
        draws: u64,
        draw: impl Fn(u64) -> Vec<M::Fault> + Sync,
    ) -> Result<Exploration<M::Fault>, Error> {
        self.collect(method, |collector| {
            collector.run_fault_free()?;
            let ours = (0..draws).filter(|index| self.part().owns(*index));
            for batch in &ours.map(|index| (index, index)).chunks(BATCH) {
                if collector.is_settled() || collector.is_stopped() {
                    break;
                }
                collector.run_batch(batch, self.space.max_faults, draws, |index| draw(*index))?;
            }
            Ok(())
        })
    }
}

/// Makes each draw from the seed and its own number alone, so threads and shards cannot change it.
struct Sampler<'a, M: Model> {
    model: &'a M,
    sampling: Sampling,
    faults_max: usize,
    /// The faults open along the run with none.
    first: Vec<M::Fault>,
    /// The places in `first` of the faults of each cause.
    by_cause: Vec<Vec<usize>>,
}

impl<'a, M: Model> Sampler<'a, M> {
    fn new(explorer: &Explorer<'a, M>, sampling: Sampling) -> Self {
        let first = explorer.model.faults(&[]);
        let mut by_cause: IndexMap<String, Vec<usize>> = IndexMap::new();
        for (place, fault) in first.iter().enumerate() {
            by_cause.entry((explorer.cause)(fault)).or_default().push(place);
        }
        let faults_max = match explorer.space.max_faults {
            _ if first.is_empty() => 0,
            MaxFaults::UpTo(most) => most as usize,
            MaxFaults::Any => FAULTS_MAX,
        };
        let by_cause = by_cause.into_values().collect();
        Self { model: explorer.model, sampling, faults_max, first, by_cause }
    }

    fn draw(&self, index: u64) -> Vec<M::Fault> {
        let mut dice = Dice::stream(self.sampling.seed, index);
        let guided = self.sampling.method == Method::Guided;
        // The larger of two rolls: a long schedule tries its parts too, and shrinking finds them.
        let size = 1 + dice.below(self.faults_max).max(dice.below(self.faults_max));
        let mut place = if guided {
            let places = &self.by_cause[dice.below(self.by_cause.len())];
            places[dice.below(places.len())]
        } else {
            dice.below(self.first.len())
        };
        let mut schedule = vec![self.first[place].clone()];
        let mut before: Option<Vec<M::Fault>> = None;
        while schedule.len() < size {
            let open = self.model.faults(&schedule);
            if open.is_empty() {
                break;
            }
            place = if guided {
                follow_up(&mut dice, before.as_ref().unwrap_or(&self.first), &open, place)
            } else {
                dice.below(open.len())
            };
            schedule.push(open[place].clone());
            before = Some(open);
        }
        schedule
    }
}

/// A place in `open`, given the faults that were open `before` the one at `last` was added.
fn follow_up<F: Eq + std::hash::Hash>(
    dice: &mut Dice,
    before: &[F],
    open: &[F],
    last: usize,
) -> usize {
    let roll = dice.below(4);
    if roll < 2 {
        let before: IndexSet<&F, foldhash::fast::FixedState> = before.iter().collect();
        let fresh = open.iter().positions(|fault| !before.contains(fault));
        if let Some(place) = dice.pick(fresh.collect()) {
            return place;
        }
    }
    if roll == 3 {
        return dice.below(open.len());
    }
    let start = last.min(open.len() - 1).saturating_sub(NEIGHBOURHOOD);
    start + dice.below((open.len() - start).min(2 * NEIGHBOURHOOD + 1))
}
