//! The exhaustive searches for a model that can only run whole schedules.

use crewlab_model::Model;
use itertools::Itertools;

use crate::collector::{BATCH, Collector};
use crate::{Error, Exploration, Explorer, MaxFaults, Method, Stop};

impl<M: Model> Explorer<'_, M> {
    /// Runs every set of `candidates`, each in the order of that list: none, then singles, pairs and
    /// so on. A schedule that the model rejects counts as a run, but not as a schedule.
    ///
    /// # Errors
    /// If a verdict is unknown, or the model rejects the schedule with no faults.
    pub fn enumerate(&self, candidates: &[M::Fault]) -> Result<Exploration<M::Fault>, Error> {
        self.level_by_level(|collector, size| {
            if size > candidates.len() {
                return Ok(Level::Empty);
            }
            let (faults, total) = (MaxFaults::UpTo(size as u32), choose(candidates.len(), size));
            let sets = (0..).zip(candidates.iter().cloned().combinations(size));
            for batch in &sets.filter(|(index, _)| self.part().owns(*index)).chunks(BATCH) {
                collector.run_batch(batch, faults, total, Vec::clone)?;
                if collector.is_stopped() {
                    break;
                }
            }
            Ok(Level::Run)
        })
    }

    /// Runs every schedule that grows from the empty one by appending one of [`Model::faults`] at a
    /// time, shortest first. The model thus decides which orders and repeats are worth a run, and a
    /// proof is only as good as its lists. A rejected schedule counts as a run and grows no further.
    ///
    /// # Errors
    /// As [`enumerate`](Self::enumerate).
    pub fn enumerate_open(&self) -> Result<Exploration<M::Fault>, Error> {
        let mut stems = vec![Vec::new()];
        self.level_by_level(|collector, size| {
            if stems.is_empty() {
                return Ok(Level::Empty);
            }
            stems = self.grow(collector, &stems, size)?;
            Ok(Level::Run)
        })
    }

    /// Runs the schedules of `size` faults that extend `stems`, and returns those to extend next.
    fn grow(
        &self,
        collector: &mut Collector<'_, M>,
        stems: &[Vec<M::Fault>],
        size: usize,
    ) -> Result<Vec<Vec<M::Fault>>, Error> {
        let schedule_bytes = size_of::<Vec<M::Fault>>() + size * FAULT_BYTES;
        let stems_max = self.limits.memory_bytes / schedule_bytes as u64;
        let schedules = (0..).zip(stems).flat_map(|(done, stem)| {
            // Shards share out the first faults of schedules.
            let ours = |(index, _): &(u64, M::Fault)| size > 1 || self.part().owns(*index);
            let faults = (0..).zip(self.model.faults(stem)).filter(ours);
            faults.map(move |(_, fault)| (done, (stem, fault)))
        });
        let (faults, total) = (MaxFaults::UpTo(size as u32), stems.len() as u64);
        let mut grown = Vec::new();
        for batch in &schedules.chunks(BATCH) {
            let accepted = collector.run_batch(batch, faults, total, |(stem, fault)| {
                stem.iter().chain([fault]).cloned().collect()
            })?;
            if self.space.max_faults.allows(size + 1) {
                grown.extend(accepted);
            }
            if (stems.len() + grown.len()) as u64 > stems_max {
                collector.so_far.stopped.get_or_insert(Stop::Memory);
            }
            if collector.is_stopped() {
                break;
            }
        }
        Ok(grown)
    }

    /// Has `run_level` run the schedules of one fault, then of two, and so on up to the bound.
    fn level_by_level(
        &self,
        mut run_level: impl FnMut(&mut Collector<'_, M>, usize) -> Result<Level, Error> + Send,
    ) -> Result<Exploration<M::Fault>, Error> {
        self.collect(Method::Enumerated, |collector| {
            collector.run_fault_free()?;
            for size in 1.. {
                if collector.is_settled() || collector.so_far.covered == Some(self.space.max_faults)
                {
                    break;
                }
                collector.so_far.covered = match run_level(collector, size as usize)? {
                    _ if collector.is_stopped() => break,
                    Level::Run => Some(MaxFaults::UpTo(size)),
                    Level::Empty => Some(self.space.max_faults),
                };
            }
            Ok(())
        })
    }
}

enum Level {
    Run,
    /// There is no schedule of this many faults, nor of more.
    Empty,
}

/// What a kept fault is taken to weigh, with any text that it owns.
const FAULT_BYTES: usize = 512;

/// The number of sets of `size` among `items`, or a very large number.
fn choose(items: usize, size: usize) -> u64 {
    (0..size as u64)
        .fold(1, |sets: u64, taken| sets.saturating_mul(items as u64 - taken) / (taken + 1))
}
