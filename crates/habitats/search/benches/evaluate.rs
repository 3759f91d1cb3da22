//! What judging a candidate costs beside its bare runs, and what a second thread adds.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use crewlab_engine::Schedule;
use crewlab_experiment::Program;
use crewlab_habitat::Habitat;
use crewlab_search::{Budget, Plan, Search, Task};
use crewlab_source::Source;
use crewlab_worldfile::World;
use criterion::{BatchSize, Criterion, SamplingMode, Throughput};

const CASES: [&str; 4] = ["calm", "swapped", "lost-requests", "lost-replies"];
const ROLES: [&str; 2] = ["requester", "courier"];

/// Four rounds of every walker.
const EVALUATIONS: u64 = 16_000;

fn case(name: &str) -> (String, Habitat) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../fixtures/ports");
    let source = Source::read(&fixtures.join(format!("ports-{name}.toml"))).unwrap();
    let world = World::load(&source, |_, name| Source::read(&fixtures.join(name))).unwrap();
    (name.to_owned(), Habitat::new(world.experiment, world.contract, world.names).unwrap())
}

/// The dearest evaluation there is: every program is new, and every case is won and so run out.
fn one_candidate(criterion: &mut Criterion, cases: &[(String, Habitat)], search: &Search) {
    let mut group = criterion.benchmark_group("candidate");
    let mut states: Vec<_> = cases.iter().map(|(_, case)| case.engine().start(&mut ())).collect();
    group.bench_function("bare runs", |bencher| {
        bencher.iter(|| {
            for ((_, case), state) in cases.iter().zip(&mut states) {
                case.engine().restart(state, &mut ());
                case.engine().advance(state, u32::MAX, &Schedule::NONE, &mut ());
                black_box(state.work());
            }
        });
    });
    let programs = ROLES.map(|role| search.task().starting_program(role).unwrap());
    let fresh = || programs.map(|program| Program::new(program.rules())).to_vec();
    let mut works = search.evaluate(std::iter::repeat_with(fresh));
    group.bench_function("evaluation", |bencher| bencher.iter(|| works.next().flatten().unwrap()));
}

fn whole_search(criterion: &mut Criterion, start: impl Fn() -> Search) {
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(EVALUATIONS));
    for threads in [1, 2] {
        let budget = Budget::default().evaluations(EVALUATIONS).threads(threads);
        group.bench_function(format!("threads/{threads}"), |bencher| {
            let run = |mut search: Search| search.run(&budget, |_| {}).unwrap();
            bencher.iter_batched(&start, run, BatchSize::PerIteration);
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    let cases = CASES.map(case).to_vec();
    let task = Task::new(cases.clone(), &ROLES).unwrap();
    let start = || Search::new(task.clone(), Plan::default(), None).unwrap();
    one_candidate(&mut criterion, &cases, &start());
    whole_search(&mut criterion, start);
}
