use crewlab_experiment::{Edge, EventBody, LinkId, Point};
use crewlab_source::Source;
use crewlab_testkit::seeded;
use crewlab_worldfile::World;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::common::{PAIR, fixture, refusal, world};

#[test]
fn names_change_no_byte_of_the_experiment() {
    let renamed = PAIR.replace("ann", "zed").replace("mood", "état").replace("there", "a");
    assert_eq!(
        world(&renamed).experiment.canonical_bytes(),
        world(PAIR).experiment.canonical_bytes()
    );
}

/// Every default is part of the hash of each world that relies on it.
#[test]
fn the_defaults_never_change() {
    let least = world("map = 'A'\ncells.one = { at = 'A', program = 'do wait' }");
    let json =
        [least, world(PAIR)].map(|it| String::from_utf8(it.experiment.canonical_bytes()).unwrap());
    insta::assert_snapshot!(json.join("\n"));
    assert_eq!(world(&format!("ticks = 129{PAIR}")).experiment.fuel, 10u64.pow(18));
}

#[test]
fn outages_follow_the_listed_events_and_end_with_the_run() {
    let text = format!("ticks = 20\nevents = '9: close B A'{PAIR}")
        .replace("to = \"bob\"", "to = \"bob\", down = [[3, 4], [15, 20]]");
    let switch = |enabled| EventBody::LinkEnabled { id: LinkId(1), enabled };
    let edge = Edge::between(Point::new(0, 0), Point::new(1, 0));
    let events: Vec<_> =
        world(&text).experiment.events.iter().map(|it| (it.tick, it.event)).collect();
    let closes = EventBody::EdgeBlocked { edge, blocked: true };
    assert_eq!(events, [(9, closes), (3, switch(false)), (5, switch(true)), (15, switch(false))]);
}

#[test]
fn a_builder_is_built_from_the_text_that_its_parent_runs() {
    let world = fixture("construction/construction-lineage.toml");
    let text = |name| {
        let cell = world.names.resolve(name).unwrap();
        world.names.printer(cell).rule(&world.experiment.cell(cell).unwrap().program.rules()[0])
    };
    assert_eq!(
        text("founder"),
        "when blueprint builder is absent and not has material do gather from seed"
    );
    assert_eq!(
        text("builder"),
        "when blueprint keeper is absent and not has material do gather from scrap"
    );
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let deep =
        |open: &str, close: &str| format!("a = {}1{}", open.repeat(100_000), close.repeat(100_000));
    let dotted = format!("{}a = 1", "a.".repeat(70));
    let promise =
        format!("{PAIR}[promises]\np = 'always {}bob is alive'", "not ( ".repeat(100_000));
    for text in [deep("[", "]"), deep("{a=", "}"), dotted, promise] {
        assert_eq!(refusal(&text).0[0].code, "input_limit");
    }
}

#[test]
fn a_few_bytes_cannot_ask_for_a_vast_world() {
    for table in [
        "[stocks]\ns = { at = 'A', units = 4000000000 }",
        "[stocks]\ns = { at = 'A', units = 1000001, unit_ids = 1 }",
    ] {
        assert_eq!(refusal(&format!("{PAIR}{table}")).0[0].code, "too_many");
    }
    assert_eq!(refusal("size = [5000, 3]").0[0].code, "invalid_world");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_damaged_world_is_read_or_refused(
        which in 0..3usize,
        swaps in vec((any::<Index>(), any::<Index>()), 1..4),
        noise in vec(any::<char>(), 0..2),
    ) {
        thread_local! {
            static TEXTS: [String; 3] = ["teaching/errand.toml", "ports/ports-full-depot.toml", "first-answer/answer-landslide.toml"]
                .map(|path| fixture(path).to_toml());
        }
        let text = TEXTS.with(|texts| texts[which].clone());
        let noise = String::from_iter(noise);
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', '"']).chain([&*noise]).collect();
        for (to, from) in swaps {
            let at = to.index(words.len());
            words[at] = words[from.index(words.len())];
        }
        match World::parse(&Source::new("any.toml", words.concat())) {
            Ok(read) => prop_assert_eq!(world(&read.to_toml()).experiment, read.experiment),
            Err(problems) => prop_assert!(problems.0.iter().all(|problem| problem.place.is_some())),
        }
    }
}

#[test]
fn the_usual_fuel_pays_for_loading_a_small_crew_with_much_around_it() {
    let events = format!("events = '''{}'''{PAIR}", "1: clear ann\n".repeat(65));
    let tokens = format!(
        "{PAIR}[stocks]\npile = {{ at = 'A', units = 33 }}\n[blueprints]\nkid = {{ at = 'C', program = 'do wait' }}"
    );
    assert_eq!(
        [&events, &tokens, PAIR].map(|text| world(text).experiment.fuel),
        [10u64.pow(18), 10u64.pow(18), 2_000_000]
    );
}

#[test]
fn nothing_can_be_put_on_the_rows_that_hide_the_idle_beacon() {
    let cell = |at| format!("size = [4, 4]\ncells.one = {{ at = {at}, program = 'do wait' }}\n");
    for text in [
        cell("[1, 5]"),
        cell("[1, 1]") + "walls = '1,5'",
        cell("[1, 1]") + "events = '1: close 1,5 2,5'",
        cell("[1, 1]") + "promises.away = 'never one is at 1,5'",
    ] {
        assert_eq!(refusal(&text).0[0].message, "(1, 5) is outside the 4 by 4 grid", "{text}");
    }
}
