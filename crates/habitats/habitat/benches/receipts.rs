//! Run, receipt, verify, audit and grade: our way, and through Platonik's full JSON trace.

use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use crewlab_experiment::Limits;
use crewlab_habitat::{Habitat, verify};
use crewlab_model::Outcome;
use crewlab_receipt::Receipt;
use crewlab_source::Source;
use crewlab_worldfile::{World, beside};
use criterion::Criterion;

/// Ten cells in two lanes, for 128 ticks.
const WORLD: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../../fixtures/ports/ports-lost-replies.toml");

/// Gives the size of the receipt.
fn ours(world: &World) -> usize {
    let habitat =
        Habitat::new(world.experiment.clone(), world.contract.clone(), world.names.clone());
    let run = habitat.unwrap().run_through(&[], &mut ()).unwrap();
    let bytes = run.receipt().unwrap().to_bytes();
    let replayed = verify(&Receipt::from_bytes(&bytes).unwrap()).unwrap();
    assert_eq!(replayed.report().outcome(), Outcome::Pass);
    bytes.len()
}

fn through_json(world: &World) -> usize {
    let bytes = crewlab_platonik::Receipt::issue(&world.experiment).to_bytes();
    let read = crewlab_platonik::Receipt::from_json(&Source::decode("receipt", &bytes).unwrap());
    let grade = read.unwrap().grade(&world.contract.mission, Limits::PLATONIK).unwrap();
    assert_eq!(serde_json::to_value(grade).unwrap()["commitments_passed"], true);
    bytes.len()
}

/// Benchmarks `job`, and gives the median of its samples, unless a filter left it out.
#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
fn measure(criterion: &mut Criterion, name: &str, job: impl Fn() -> usize) -> Option<Duration> {
    let mut samples = Vec::new();
    criterion.bench_function(name, |bencher| {
        bencher.iter_custom(|runs| {
            let start = Instant::now();
            (0..runs).for_each(|_| _ = black_box(job()));
            let elapsed = start.elapsed();
            samples.push(elapsed.div_f64(runs as f64));
            elapsed
        });
    });
    samples.sort();
    samples.get(samples.len() / 2).copied()
}

fn main() {
    let source = Source::read(Path::new(WORLD)).unwrap();
    let world = World::load(&source, |from, name| Source::read(&beside(from, name))).unwrap();
    let mut criterion = Criterion::default().configure_from_args();
    let fast = measure(&mut criterion, "receipt/ours", || ours(&world));
    let slow = measure(&mut criterion, "receipt/full JSON", || through_json(&world));
    if let (Some(fast), Some(slow)) = (fast, slow) {
        let (ratio, small, large) =
            (slow.div_duration_f64(fast), ours(&world), through_json(&world));
        println!("ours is {ratio:.1} times as fast, and takes {small} bytes against {large}");
    }
}
