use std::path::{Path, PathBuf};

use crewlab_source::Source;
use crewlab_worldfile::{World, beside};

pub(crate) fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures")
}

pub(crate) fn from_disk(from: &Source, name: &str) -> Result<Source, crewlab_source::Diagnostic> {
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
