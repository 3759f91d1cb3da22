//! Any text is refused, or is a world that is written and read back.
#![no_main]

use crewlab_source::{Diagnostic, Source};
use crewlab_worldfile::World;

/// The files that the text may name: itself, and a few fixtures.
fn load(own: &Source, name: &str) -> Result<Source, Diagnostic> {
    let text = match name {
        "any.toml" => own.text(),
        _ if name.ends_with(".rules") => include_str!("../../fixtures/shared/keeper.rules"),
        _ if name.ends_with(".toml") => include_str!("../../fixtures/teaching/errand.toml"),
        _ => return Err(Diagnostic::error("input_io", "no such file")),
    };
    Ok(Source::new(name, text))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let source = Source::new("any.toml", text);
    let Ok(world) = World::load(&source, |_, name| load(&source, name)) else { return };
    world.warnings();
    world.programs();
    let again = World::parse(&Source::new("again.toml", world.to_toml())).unwrap();
    assert_eq!((again.experiment, again.contract), (world.experiment, world.contract));
});
