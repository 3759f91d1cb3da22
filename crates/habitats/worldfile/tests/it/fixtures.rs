use std::path::PathBuf;

use crewlab_source::Source;
use crewlab_worldfile::standalone;

use crate::common::{fixture, fixtures, from_disk, misses, world};

fn worlds() -> Vec<PathBuf> {
    let families = ["ports", "first-answer", "construction", "ark", "bloom", "teaching"];
    let files = families.into_iter().flat_map(|family| fixtures().join(family).read_dir().unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.push(fixtures().join("starters/habitat.toml"));
    paths.sort();
    assert!(paths.len() >= 30);
    paths
}

#[test]
fn every_fixture_passes_its_contract_with_no_warning() {
    for path in worlds() {
        let world = fixture(&path);
        // The ark's shifter has a rule for every number, and each world starts it with only one.
        let mut warnings = world.warnings();
        warnings.retain(|it| {
            it.code != "dead_rule"
                || !it.file.as_ref().is_some_and(|it| it.ends_with("shifter.rules"))
        });
        assert_eq!(warnings, [], "{path:?}");
        assert_eq!(misses(world), [], "{path:?}");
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

#[test]
fn only_the_strict_contract_fails_a_requester_that_believes_any_reply() {
    let gullible = "slot done\nslot answer\nslot wanted\nport adapter\n\
        when message from adapter do take adapter into answer then set done to 1\n\
        when done is 0 do send wanted to adapter";
    let failed = |case: &str, mission: &str| {
        let mut world =
            fixture(case).with_programs(&Source::new("requester.rules", gullible)).unwrap();
        world.contract.mission = world.contract.mission.renamed(mission).unwrap();
        misses(world).into_iter().map(|verdict| verdict.id).collect::<Vec<_>>()
    };
    assert_eq!(failed("ports/ports-wrong-reply.toml", "strict-ports"), ["persistence"]);
    assert_eq!(failed("ports/ports-wrong-reply.toml", "ports"), [""; 0]);
    assert_eq!(failed("ports/ports-calm.toml", "strict-ports"), [""; 0]);
}
