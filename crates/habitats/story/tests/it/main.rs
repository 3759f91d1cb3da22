//! Stories of generated worlds and of the fixtures.

use std::path::Path;

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Fault, LinkId, Names};
use crewlab_source::Source;
use crewlab_story::Story;
use crewlab_testkit::{seeded, worlds_with_faults};
use crewlab_worldfile::{World, beside};
use proptest::prelude::*;

fn story(fixture: &str, faults: &[Fault]) -> Story {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../fixtures").join(fixture);
    let load = |from: &Source, name: &str| Source::read(&beside(from, name));
    let world = World::load(&Source::read(&path).unwrap(), load).unwrap();
    Story::new(&world.experiment, &world.names, faults).unwrap()
}

#[test]
fn a_timeline_names_what_happens() {
    let faults = [Fault::Drop { link: LinkId(1), tick: 1 }];
    let moments =
        story("teaching/errand.toml", &faults).timeline().filter(|moment| moment.who != "caller");
    let lines: Vec<_> =
        moments.map(|it| format!("{} {}: {} {}", it.at, it.event, it.who, it.detail)).collect();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_full_depot_is_retried_until_there_is_room() {
    let story = story("ports/ports-full-depot.toml", &[]);
    let stretches = story.stretches(story.find_cell("west-courier").unwrap());
    let drops = stretches.filter(|stretch| stretch.text.contains("do drop"));
    let drops: Vec<_> =
        drops.map(|stretch| (stretch.first, stretch.last, stretch.failure)).collect();
    assert_eq!(drops, [(9, 20, Some("the depot is full")), (21, 21, None)]);
}

#[test]
fn a_picture_shows_a_half_built_cell() {
    let picture = story("construction/construction-calm.toml", &[]).picture(12).unwrap();
    assert_eq!(picture.rows, ["S#...#0#", "..a#.DV1", "#####b+#", "######c#"]);
    let site = picture.things.iter().find(|thing| thing.mark == '+').unwrap();
    assert_eq!((&*site.name, &*site.state), ("keeper", "copying"));
}

#[test]
fn questions_about_turns_that_never_were_are_refused() {
    let story = story("construction/construction-calm.toml", &[]);
    let keeper = story.find_cell("keeper").unwrap();
    for tick in [0, 5, 129] {
        assert_eq!(story.why(keeper, tick).unwrap_err().code, "out_of_range");
    }
    assert_eq!(
        story.find_cell("keper").unwrap_err().hint.as_deref(),
        Some("did you mean `keeper`?")
    );
    assert!(story.find_cell("99").is_err());
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_reasons_given_lead_to_the_rule_that_fired((world, faults) in worlds_with_faults(6)) {
        let story = Story::new(&world, &Names::default(), &faults).unwrap();
        for cell in world.all_cells() {
            let stopped = ["fuel_exhausted", "activation_limit"];
            let turns = story.turns(Some(cell.id)).take(25);
            for turn in turns.filter(|turn| turn.error.is_none_or(|word| !stopped.contains(&word))) {
                let why = story.why(cell.id, turn.tick).unwrap();
                let earlier = turn.rule.map_or(cell.program.rules().len(), |rule| usize::from(rule) - 1);
                prop_assert_eq!(why.passed_over.len(), earlier);
                prop_assert_eq!(why.turn, turn);
            }
        }
    }

    #[test]
    fn work_adds_up_and_time_runs_forwards((world, faults) in worlds_with_faults(6)) {
        let story = Story::new(&world, &Names::default(), &faults).unwrap();
        let result = Engine::new(&world).record(&Schedule::new(&world, &faults).unwrap());
        let work = story.work(None);
        let in_turns: u64 = story.turns(None).map(|turn| turn.work).sum();
        prop_assert_eq!(work.rules.iter().map(|rule| rule.work).sum::<u64>(), in_turns);
        prop_assert_eq!(work.loading, result.frames[0].costs.work());
        prop_assert_eq!(work.loading + work.upkeep + in_turns, result.costs.work());
        prop_assert!(story.timeline().map(|moment| moment.at).is_sorted());
        prop_assert_eq!(story.picture(world.ticks).unwrap().tick, result.final_state.tick);
    }
}
