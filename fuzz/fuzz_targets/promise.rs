//! Any text is refused, or is a promise that is written and read back.
#![no_main]

use std::sync::LazyLock;

use crewlab_source::Source;
use crewlab_worldfile::World;

const ERRAND: &str = include_str!("../../fixtures/teaching/errand.toml");
static WORLD: LazyLock<World> =
    LazyLock::new(|| World::parse(&Source::new("errand.toml", ERRAND)).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = Source::new("any.toml", format!("promises.any = '''{text}'''"));
    let Ok(contract) = WORLD.read_contract(&file, |from, _| Ok(from.clone())) else { return };
    let mut world = WORLD.clone();
    world.contract = contract;
    let again = World::parse(&Source::new("again.toml", world.to_toml())).unwrap();
    assert_eq!(again.contract, world.contract);
});
