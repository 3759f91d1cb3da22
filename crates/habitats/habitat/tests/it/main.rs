//! Trials through their public API.

mod driving;
mod network;
mod receipts;
#[cfg(feature = "save")]
mod saves;
mod soundness;
mod submissions;

use std::path::Path;

use crewlab_habitat::Habitat;
use crewlab_source::Source;
use crewlab_worldfile::World;

/// The world that `text` declares.
fn written(text: &str) -> Habitat {
    let world = World::parse(&Source::new("world.toml", text)).unwrap();
    Habitat::new(world.experiment, world.contract, world.names).unwrap()
}

/// The world at `name` below `fixtures/`, without its extension.
fn fixture(name: &str) -> Habitat {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../../fixtures/{name}.toml"));
    let beside =
        |from: &Source, name: &str| Source::read(&Path::new(from.name()).with_file_name(name));
    let world = World::load(&Source::read(&path).unwrap(), beside).unwrap();
    Habitat::new(world.experiment, world.contract, world.names).unwrap()
}
