use std::path::Path;

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{CellId, Fault, Limits, Program, Tick};
use crewlab_grade::Grader;
use crewlab_model::{Outcome, Verdict};
use crewlab_source::Source;
use crewlab_worldfile::World;

/// The fixture `base`, with the TOML of `changes` on top.
pub(crate) fn world(base: &str, changes: &str) -> World {
    let name = format!("{}/../../../fixtures/case.toml", env!("CARGO_MANIFEST_DIR"));
    let source = Source::new(name, format!("extends = \"{base}.toml\"\n{changes}"));
    let beside =
        |from: &Source, name: &str| Source::read(&Path::new(from.name()).with_file_name(name));
    World::load(&source, beside).unwrap_or_else(|problems| panic!("{problems}"))
}

/// `world` with `rule` tried first by the cell called `name`.
pub(crate) fn with_first_rule(mut world: World, name: &str, rule: &str) -> World {
    let id: CellId = world.names.resolve(name).unwrap();
    let first: Program = rule.parse().unwrap();
    let mut experiment = world.experiment.to_experiment();
    let cell = experiment.all_cells_mut().find(|cell| cell.id == id).unwrap();
    cell.program = Program::new([first.rules(), cell.program.rules()].concat());
    world.experiment = experiment.validate(Limits::CREWLAB).unwrap();
    world
}

pub(crate) fn verdicts(world: &World, faults: &[Fault], until: Tick) -> Vec<Verdict> {
    let grader = Grader::new(&world.contract, &world.experiment, world.names.clone()).unwrap();
    let (engine, schedule) =
        (Engine::new(&world.experiment), Schedule::new(&world.experiment, faults).unwrap());
    let (mut monitor, mut record) = (grader.monitor(), grader.record());
    let mut watch = grader.watch(&mut monitor, Some(&mut record));
    let mut state = engine.start(&mut watch);
    engine.advance(&mut state, until, &schedule, &mut watch);
    grader.verdicts(&monitor, &record, engine.view(&state))
}

pub(crate) fn lines(verdicts: impl IntoIterator<Item = Verdict>) -> String {
    let line = |it: Verdict| format!("{} {}: {}\n", it.result, it.id, it.explanation);
    verdicts.into_iter().map(line).collect()
}

/// What a whole run does not pass, and why.
pub(crate) fn failures(world: &World, faults: &[Fault]) -> String {
    lines(verdicts(world, faults, Tick::MAX).into_iter().filter(|it| it.result != Outcome::Pass))
}
