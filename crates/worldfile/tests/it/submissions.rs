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
fn json_names_its_roles_or_is_the_builder() {
    let program = r#"{"rules":[{"when":[],"action":{"kind":"drop"}}]}"#;
    let world = submit(PORTS, "s.json", &format!(r#"{{"id":"x","requester":{program}}}"#)).unwrap();
    assert_eq!(first_action(&world, "east-requester"), Action::Drop);
    let world = submit("construction/construction-calm.toml", "s.json", program).unwrap();
    assert_eq!(first_action(&world, "builder"), Action::Drop);
}

#[test]
fn a_submission_that_does_not_fit_is_refused() {
    let refusals = [
        ("curier.rules", "do wait"),
        ("courier.rules", "input report\nport adapter\ndo wait"),
        ("requester.rules", "slot wanted\ndo wait"),
        ("two.rules", "program courier\ndo wait\nprogram west-courier\ndo wait"),
        ("keeper.rules", "do route 1 through 99"),
        ("empty.json", "{}"),
    ];
    let refusals = refusals.map(|(name, text)| submit(PORTS, name, text).unwrap_err().to_string());
    insta::assert_snapshot!(refusals.join("\n"));
}
