use crewlab_rules::Action;
use crewlab_source::{Diagnostics, Source};
use crewlab_worldfile::World;

use crate::common::fixture;

fn submit(world: &str, name: &str, text: &str) -> Result<World, Diagnostics> {
    fixture(world).with_programs(&Source::new(name, text))
}

fn first_action(world: &World, cell: &str) -> Action {
    world.experiment.cell(world.names.resolve(cell).unwrap()).unwrap().program.rules()[0].action
}

const PORTS: &str = "ports/ports-calm.toml";

#[test]
fn a_role_reaches_every_lane_and_a_cell_only_itself() {
    let text = "program courier\ndo drop\nprogram east-requester\ndo pick up";
    let world = submit(PORTS, "mine.rules", text).unwrap();
    assert_eq!(first_action(&world, "west-courier"), Action::Drop);
    assert_eq!(first_action(&world, "east-courier"), Action::Drop);
    assert_eq!(first_action(&world, "east-requester"), Action::Pickup);
    assert_ne!(first_action(&world, "west-requester"), Action::Pickup);
}

#[test]
fn a_file_of_one_program_goes_by_its_name_and_keeps_each_cells_bindings() {
    let world = submit(PORTS, "try/keeper.rules", "do route 1 through gate").unwrap();
    let valve = |cell| match first_action(&world, cell) {
        Action::Route { valve, .. } => world.names.of(valve),
        other => panic!("{other:?}"),
    };
    assert_eq!([valve("west-keeper"), valve("east-keeper")], ["west-valve", "east-valve"]);
}

#[test]
fn a_program_that_comes_without_text_keeps_only_the_names_of_its_ports() {
    let idle = submit(PORTS, "west-courier.rules", "do wait").unwrap().experiment;
    let world = fixture(PORTS).with_experiment(idle);
    let vocabulary = |cell| world.names.vocabulary(world.names.resolve(cell).unwrap());
    assert_eq!(vocabulary("west-courier").inputs, vocabulary("east-courier").inputs);
    assert_eq!(vocabulary("west-courier").find_slot("step"), None);
    assert!(vocabulary("east-courier").find_slot("step").is_some());
}

#[test]
fn a_submission_that_does_not_fit_is_refused() {
    let refusals = [
        ("curier.rules", "do wait"),
        ("courier.rules", "input report\nport adapter\ndo wait"),
        ("requester.rules", "slot wanted\ndo wait"),
        ("two.rules", "program courier\ndo wait\nprogram west-courier\ndo wait"),
        ("keeper.rules", "do route 1 through 99"),
    ];
    let refusals = refusals.map(|(name, text)| submit(PORTS, name, text).unwrap_err().to_string());
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_value_that_a_promise_names_may_not_change_its_number() {
    let submit = |values| {
        submit("teaching/errand.toml", "caller.rules", &format!("slot state: {values}\ndo wait"))
    };
    let refusal = submit("asking, waiting, happy").unwrap_err();
    assert_eq!(refusal.0[0].hint.as_deref(), Some("declare it as `happy = 1`"));
    assert!(submit("asking, happy, waiting").is_ok());
}
