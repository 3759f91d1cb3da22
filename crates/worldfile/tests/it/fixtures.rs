use std::path::PathBuf;

use crewlab_engine::{Engine, Schedule};
use crewlab_source::Source;
use crewlab_worldfile::standalone;

use crate::common::{fixture, fixtures, from_disk, world};

fn worlds() -> Vec<PathBuf> {
    let families = ["ports", "first-answer", "construction", "teaching"];
    let files = families.into_iter().flat_map(|family| fixtures().join(family).read_dir().unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.push(fixtures().join("starters/world.toml"));
    paths.sort();
    assert!(paths.len() >= 30);
    paths
}

#[test]
fn every_fixture_passes_its_contract_with_no_warning() {
    for path in worlds() {
        let world = fixture(&path);
        assert_eq!(world.warnings(), [], "{path:?}");
        let engine = Engine::new(&world.experiment);
        let state = engine.run(&Schedule::NONE, &mut ());
        assert!(engine.view(&state).service().passed, "{path:?}");
    }
}

#[test]
fn every_fixture_folds_into_one_file_and_is_written_back() {
    for path in worlds() {
        let original = fixture(&path);
        let folded = world(&standalone(&Source::read(&path).unwrap(), from_disk).unwrap());
        assert_eq!(folded.names, original.names, "{path:?}");
        for copy in [folded, world(&original.to_toml())] {
            assert_eq!(copy.experiment, original.experiment, "{path:?}");
            assert_eq!(copy.contract, original.contract, "{path:?}");
        }
    }
}
