//! How long a trial takes on this machine, how much it stores, and whether memory creeps.

use crewlab_habitat::Habitat;
use crewlab_habitat::save::{Guard, Saves};
use serde::{Deserialize, Serialize};

use crate::entry::{Load, Measured};
use crate::ledger::Stopwatch;
use crate::protocol::{Capacity, Protocol, Workload};
use crate::trajectory::scratch;
use crate::{Error, cold};

/// `init`, one advance to the end, and the export, which reads the finished save.
pub(crate) const SAVE_EXECUTIONS: u64 = 3;

/// One workload, held to the study's thresholds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CapacityResult {
    /// The case.
    pub case: String,
    /// Whether it is within every threshold.
    pub passed: bool,
    /// The cells born in a run of it.
    pub births: u32,
    /// The size of its receipt.
    pub receipt_bytes: u64,
    /// The size of its finished save's bundle.
    pub export_bytes: u64,
    /// The time to run, issue, verify and grade, by nearest rank.
    pub median_micros: u64,
    /// Likewise.
    pub p95_micros: u64,
    /// The most resident memory after any sample.
    pub resident_bytes: u64,
    /// How far that is above what it was after the first.
    pub creep_bytes: u64,
}

/// A warm-up, the samples, and a save.
pub(crate) fn executions(samples: u32) -> u64 {
    cold::EXECUTIONS * (1 + u64::from(samples)) + SAVE_EXECUTIONS
}

pub(crate) fn measure(case: &Habitat, samples: u32) -> Result<Load, Error> {
    let mut load = through_a_save(case)?;
    cold::trial(case)?;
    for _ in 0..samples {
        let clock = Stopwatch::start();
        cold::trial(case)?;
        load.measured.sample_micros.push(clock.micros());
        let memory = memory_stats::memory_stats()
            .ok_or_else(|| Error::Step("this system does not report resident memory".to_owned()))?;
        load.measured.resident_bytes.push(memory.physical_mem as u64);
    }
    Ok(load)
}

/// Whether all of `load` that does not depend on the machine is true, and it has every sample.
pub(crate) fn follows(case: &Habitat, samples: u32, load: &Load) -> Result<bool, Error> {
    let Measured { sample_micros, resident_bytes, .. } = &load.measured;
    let is_whole =
        [sample_micros, resident_bytes].iter().all(|series| series.len() == samples as usize);
    Ok(is_whole && *load == Load { measured: load.measured.clone(), ..through_a_save(case)? })
}

fn through_a_save(case: &Habitat) -> Result<Load, Error> {
    let (saves, scratch) = (Saves::default(), scratch()?);
    let directory = scratch.path().join("save");
    saves.init(&directory, case, &[]).map_err(Error::input)?;
    let finished = saves
        .advance(&directory, case.experiment().ticks, &Guard::default())
        .map_err(Error::input)?;
    let clock = Stopwatch::start();
    let export = saves.export(&directory).map_err(Error::input)?;
    Ok(Load {
        measured: Measured { save_read_micros: clock.micros(), ..Measured::default() },
        births: finished.state.construction.map_or(0, |built| built.births.len() as u32),
        receipt_bytes: finished.receipt.map_or(0, |receipt| receipt.to_bytes().len() as u64),
        export_bytes: export.len() as u64,
    })
}

impl CapacityResult {
    /// The result of each workload of `protocol` that has one of `loads`.
    pub(crate) fn all<'a>(
        protocol: &Protocol,
        loads: impl Iterator<Item = Option<&'a Load>>,
    ) -> Vec<Self> {
        let result =
            |(it, load): (_, Option<_>)| Some(Self::of(protocol.capacity.as_ref()?, it, load?));
        protocol.workloads().iter().zip(loads).filter_map(result).collect()
    }

    fn of(limits: &Capacity, workload: &Workload, load: &Load) -> Self {
        let Load { births, receipt_bytes, export_bytes, ref measured } = *load;
        let (mut sample_micros, resident) =
            (measured.sample_micros.clone(), &measured.resident_bytes);
        sample_micros.sort_unstable();
        let resident_bytes = resident.iter().copied().max().unwrap_or(0);
        let creep_bytes = resident_bytes - resident.first().copied().unwrap_or(0);
        Self {
            case: workload.case.clone(),
            passed: workload.births.is_none_or(|declared| declared == births)
                && receipt_bytes <= limits.receipt_bytes_max
                && export_bytes <= limits.export_bytes_max
                && resident_bytes <= limits.resident_bytes_max
                && creep_bytes <= limits.creep_bytes_max,
            births,
            receipt_bytes,
            export_bytes,
            median_micros: nearest_rank(&sample_micros, 50),
            p95_micros: nearest_rank(&sample_micros, 95),
            resident_bytes,
            creep_bytes,
        }
    }
}

fn nearest_rank(sorted: &[u64], percent: usize) -> u64 {
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn result(resident_bytes: Vec<u64>, births: u32) -> CapacityResult {
        let limits = Capacity {
            workloads: Vec::new(),
            samples: 30,
            resident_bytes_max: 1000,
            creep_bytes_max: 10,
            receipt_bytes_max: 1,
            export_bytes_max: 1,
        };
        let measured = Measured {
            sample_micros: (1..=30).rev().collect(),
            resident_bytes,
            save_read_micros: 0,
        };
        let workload = Workload { case: "stress".to_owned(), births: Some(4) };
        CapacityResult::of(
            &limits,
            &workload,
            &Load { births, receipt_bytes: 1, export_bytes: 1, measured },
        )
    }

    #[test]
    fn thirty_samples_give_the_15th_and_the_29th() {
        let steady = result(vec![500, 510, 500], 4);
        assert_eq!((steady.median_micros, steady.p95_micros, steady.passed), (15, 29, true));
    }

    #[test]
    fn creep_size_or_a_missing_birth_fails() {
        assert!(!result(vec![500, 505, 511], 4).passed);
        assert!(!result(vec![1001], 4).passed);
        assert!(!result(vec![500], 3).passed);
    }
}
