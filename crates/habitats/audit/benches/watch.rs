//! What the auditor adds to a run, from ten cells to 65,000.

use crewlab_audit::Watcher;
use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::Limits;
use crewlab_testkit::crews;
use criterion::{BenchmarkId, Criterion, Throughput};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut group = criterion.benchmark_group("audit");
    for (cells, ticks) in [(10, 128), (1000, 128), (65_000, 32)] {
        let experiment = crews::squads(cells, ticks).validate(Limits::CREWLAB).unwrap();
        let engine = Engine::new(&experiment);
        group.throughput(Throughput::Elements(u64::from(cells) * u64::from(ticks)));
        group.bench_function(BenchmarkId::new("run", cells), |bench| {
            bench.iter(|| engine.run(&Schedule::NONE, &mut ()));
        });
        group.bench_function(BenchmarkId::new("audited run", cells), |bench| {
            bench.iter(|| {
                let mut watcher = Watcher::new(&experiment, &[]);
                let end = engine.run(&Schedule::NONE, &mut watcher);
                watcher.check(engine.view(&end)).unwrap();
            });
        });
    }
}
