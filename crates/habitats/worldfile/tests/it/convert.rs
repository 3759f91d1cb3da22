use crewlab_experiment::{Experiment, Limits, Names, Point, SparkId, ValidExperiment};
use crewlab_grade::Contract;
use crewlab_testkit::{crews, seeded, worlds};
use crewlab_worldfile::World;
use proptest::prelude::*;

use crate::common::{fixture, world};

fn text_of(experiment: &ValidExperiment) -> String {
    World::new(experiment.clone(), Names::default(), Contract::default()).to_toml()
}

#[track_caller]
fn assert_survives(experiment: Experiment) {
    let experiment = experiment.validate(Limits::CREWLAB).unwrap();
    assert!(
        world(&text_of(&experiment)).experiment.canonical_bytes() == experiment.canonical_bytes()
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_experiment_comes_back_with_the_same_bytes(experiment in worlds(), turn: usize, seed: u64) {
        let mut experiment = experiment.to_experiment();
        let walls = experiment.walls.len().max(1);
        experiment.walls.rotate_left(turn % walls);
        experiment.seed = seed;
        assert_survives(experiment);
    }
}

#[test]
fn the_ends_of_every_range_survive() {
    let mut experiment = crews::workshop();
    (experiment.width, experiment.height, experiment.queue_capacity) = (4096, 4096, 1_000_000);
    (experiment.seed, experiment.fuel, experiment.ticks) = (u64::MAX, u64::MAX, 10_000_000);
    experiment.walls.extend([Point::new(4095, 4095), Point::new(4095, 0)]);
    let sparks = experiment.sources.iter_mut().flat_map(|source| &mut source.sparks);
    sparks.zip([u32::MAX, 0]).for_each(|(spark, id)| spark.id = SparkId(id));
    assert_survives(experiment);
}

#[test]
fn a_file_that_is_parsed_in_pieces_loses_nothing_and_shares_its_programs() {
    let experiment = crews::squads(4000, 10).validate(Limits::CREWLAB).unwrap();
    let text = text_of(&experiment);
    let read = world(&text).experiment;
    assert!(read == experiment);
    assert_eq!(text.matches("do pick up").count(), 1);

    let twice = text.replacen("\ncell-3999 =", "\ncell-2 =", 1);
    let problems = crate::common::refusal(&twice).0;
    let line = twice.lines().enumerate().filter(|(_, line)| line.starts_with("cell-2 = {")).last();
    assert_eq!(problems[0].place.as_ref().unwrap().line, line.unwrap().0 + 1, "{problems:?}");
}

#[test]
fn a_nameless_experiment_is_written_for_people_to_read() {
    insta::assert_snapshot!(text_of(
        &fixture("construction/construction-landslide.toml").experiment
    ));
}
