//! Habitats for tests and benchmarks.
//!
//! [`world`] draws a small, crowded, valid world from a seed, and [`schedule`] draws faults for it;
//! [`worlds`] and [`worlds_with_faults`] offer them to proptest. [`crews`] holds designed worlds,
//! and [`terse`] the shorthand that they are written in.
//!
//! ```
//! let world = crewlab_testkit::world(7);
//! assert_eq!(world, crewlab_testkit::world(7));
//! assert!(world.check_schedule(&crewlab_testkit::schedule(&world, 1, 5)).is_ok());
//! ```

mod beside;
pub mod crews;
mod dice;
mod extended;
mod faults;
mod programs;
pub mod terse;
mod worlds;

use crewlab_experiment::{Fault, FaultKind, ValidExperiment};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub use beside::{ID_STRIDE, side_by_side};
pub use extended::extended;
pub use faults::schedule;
pub use programs::program;
pub use worlds::{editing_world, world};

/// Any [`world`] or [`editing_world`].
pub fn worlds() -> impl Strategy<Value = ValidExperiment> {
    let seeds = || any::<u64>().no_shrink();
    prop_oneof![3 => seeds().prop_map(world), 1 => seeds().prop_map(editing_world)].no_shrink()
}

/// Any of [`worlds`], [`extended`] or not, with up to `faults_max` faults of any kind. It shrinks to fewer faults.
pub fn worlds_with_faults(
    faults_max: usize,
) -> impl Strategy<Value = (ValidExperiment, Vec<Fault>)> {
    (worlds(), any::<u64>().no_shrink(), 0..=faults_max).prop_map(|(world, seed, count)| {
        if seed % 3 == 0 {
            let kinds = [FaultKind::ALL, &[FaultKind::Yield, FaultKind::Delay]].concat();
            return (extended(&world, seed), faults::schedule_of(&kinds, &world, seed, count));
        }
        let faults = schedule(&world, seed, count);
        (world, faults)
    })
}

/// Settings for `cases` cases that are the same on every run, and write no file.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}
