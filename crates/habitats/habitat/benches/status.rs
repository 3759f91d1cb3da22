//! Reading a finished save, beside the unbroken run that it stands for.

use crewlab_experiment::{Limits, Names};
use crewlab_grade::Contract;
use crewlab_habitat::Habitat;
use crewlab_habitat::save::{Guard, Saves};
use crewlab_testkit::crews;
use criterion::{BenchmarkId, Criterion};

const TICKS: u32 = 1000;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("save");
    let experiment = crews::squads(10, TICKS).validate(Limits::CREWLAB).unwrap();
    let habitat = Habitat::new(experiment, Contract::default(), Names::default()).unwrap();
    group.bench_function("unbroken run", |bench| {
        bench.iter(|| habitat.run_through(&[], &mut ()).unwrap().receipt());
    });
    for advances in [1, 100, 1000] {
        let (saves, scratch) = (Saves::default(), tempfile::tempdir().unwrap());
        saves.init(scratch.path(), &habitat, &[]).unwrap();
        for advance in 1..=advances {
            saves.advance(scratch.path(), TICKS / advances * advance, &Guard::default()).unwrap();
        }
        group.bench_function(BenchmarkId::new("status", advances), |bench| {
            bench.iter(|| saves.status(scratch.path()).unwrap());
        });
    }
}
