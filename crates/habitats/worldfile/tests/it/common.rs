use std::path::{Path, PathBuf};

use crewlab_habitat::Habitat;
use crewlab_model::{Outcome, Verdict};
use crewlab_source::{Diagnostic, Diagnostics, Source};
use crewlab_worldfile::{World, beside};

pub(crate) fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../fixtures")
}

pub(crate) fn from_disk(from: &Source, name: &str) -> Result<Source, Diagnostic> {
    Source::read(&beside(from, name))
}

pub(crate) fn fixture(path: impl AsRef<Path>) -> World {
    let source = Source::read(&fixtures().join(path)).unwrap();
    World::load(&source, from_disk).unwrap_or_else(|problems| panic!("{problems}"))
}

pub(crate) fn world(text: &str) -> World {
    World::parse(&Source::new("world.toml", text))
        .unwrap_or_else(|problems| panic!("{problems}\n{text}"))
}

/// The verdicts of a run without faults that are not `pass`.
pub(crate) fn misses(world: World) -> Vec<Verdict> {
    let trial = Habitat::new(world.experiment, world.contract, world.names).unwrap();
    let mut verdicts = trial.run_through(&[], &mut ()).unwrap().report().verdicts;
    verdicts.retain(|verdict| verdict.result != Outcome::Pass);
    verdicts
}

/// Loads the first of `files`, with the others in reach.
pub(crate) fn load(files: &[(&str, &str)]) -> Result<World, Diagnostics> {
    World::load(&Source::new(files[0].0, files[0].1), |from, name| {
        let path = beside(from, name);
        let file = files.iter().find(|(known, _)| path == Path::new(known));
        let missing = || Diagnostic::error("input_io", "cannot read it");
        file.map(|&(name, text)| Source::new(name, text)).ok_or_else(missing)
    })
}

pub(crate) fn refusal(text: &str) -> Diagnostics {
    load(&[("world.toml", text)]).unwrap_err()
}

/// Two linked cells, a source, a depot and a beacon, to which a test adds tables of its own.
pub(crate) const PAIR: &str = r#"
map = "A B C"

[cells]
ann = { at = "A", program = "slot mood: calm, glad\nport peer\nwhen message from peer do set mood to glad\ndo send mood to peer" }
bob = { at = "B", program = "when message from 0 do send 1 to 0" }

[sources]
shelf = { at = "A", sparks = "01" }

[depots]
bin = { at = "B" }

[beacons]
lamp = { at = "C" }

[links]
there = { from = "ann", to = "bob" }
back = { from = "bob", to = "ann" }
"#;
