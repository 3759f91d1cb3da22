//! What is refused, and what the refusal says.

use crewlab_experiment::*;
use crewlab_rules::{Action, Condition, Rule};
use crewlab_source::{Diagnostics, Source as Text};
use crewlab_testkit::crews::{builder, squads, workshop};
use crewlab_testkit::terse::{always, link};
use crewlab_testkit::world;

fn report(refusal: &Diagnostics) -> String {
    refusal.0.iter().map(|problem| format!("  {}: {problem}\n", problem.code)).collect()
}

fn built(world: &mut Experiment) -> &mut Construction {
    world.construction.as_mut().unwrap()
}

fn body(world: &mut Experiment) -> &mut Body {
    &mut built(world).blueprints[0].body
}

fn add_event(world: &mut Experiment, event: EventBody) {
    world.events.push(Event { tick: 1, event });
}

fn close(world: &mut Experiment, a: (u16, u16), b: (u16, u16)) {
    let edge = Edge { a: Point::new(a.0, a.1), b: Point::new(b.0, b.1) };
    add_event(world, EventBody::EdgeBlocked { edge, blocked: true });
}

type Mistake = (&'static str, fn(&mut Experiment));

const MISTAKES: &[Mistake] = &[
    ("a later version", |w| w.version = 5),
    ("a thin grid", |w| (w.width, w.height) = (2, 4097)),
    ("empty budgets", |w| (w.ticks, w.activation_fuel, w.queue_capacity) = (0, 0, 0)),
    ("walls astray", |w| {
        w.walls = [(12, 0), (5, 0), (5, 0), (0, 2)].map(|(x, y)| Point::new(x, y)).into()
    }),
    ("a spark twice", |w| w.sources[0].sparks[2].id = SparkId(1)),
    ("two stations on a tile", |w| w.sources[0].position = w.depots[0].position),
    ("stations out of range", |w| (w.depots[0].capacity, w.beacons[0].drain_every) = (129, 0)),
    ("no beacons", |w| w.beacons.clear()),
    ("a crossed valve", |w| w.valves[0].beacon_zero = BeaconId(1)),
    ("a distant depot", |w| w.depots[0].position = Point::new(8, 1)),
    ("two cells on a tile", |w| w.cells[0].position = w.cells[2].position),
    ("a child with a cell's id", |w| w.cells[0].id = CellId(4)),
    ("no rules", |w| w.cells[0].program = Program::new([])),
    ("nine conditions", |w| {
        w.cells[0].program =
            Program::new([Rule::new([Condition::Carrying { value: true }; 9], Action::Wait)]);
    }),
    ("an unknown stock", |w| {
        w.cells[0].program = always(Action::GatherMaterial { stock: StockId(7) })
    }),
    ("a slow link", |w| w.links[0].delay = 17),
    ("a link to a child", |w| w.links.push(link(2, 2, 4))),
    ("a link over a gap", |w| w.links.push(link(3, 1, 2))),
    ("a blueprint's link without its child", |w| body(w).links[0] = link(2, 2, 3)),
    ("a long body", |w| {
        body(w).cell.program = Program::new(vec![builder(1, 1).rules()[1].clone(); 32])
    }),
    ("a token twice", |w| built(w).stocks[0].units.push(TokenId(1))),
    ("two children on a site", |w| {
        let body = Body { cell: Cell { id: CellId(5), ..body(w).cell.clone() }, links: vec![] };
        built(w).blueprints.push(Blueprint { id: BlueprintId(1), body });
    }),
    ("a late event", |w| {
        w.events.push(Event { tick: 61, event: EventBody::ClearMemory { cell: CellId(4) } })
    }),
    ("an event on a born link", |w| {
        add_event(w, EventBody::LinkEnabled { id: LinkId(2), enabled: true })
    }),
    ("a reversed edge", |w| close(w, (1, 0), (0, 0))),
    ("a diagonal edge", |w| close(w, (0, 0), (1, 1))),
    ("later features in version 1", |w| {
        w.version = 1;
        close(w, (0, 0), (1, 0));
    }),
];

#[test]
fn each_mistake_is_named_with_its_path_and_its_fix() {
    let refusals = MISTAKES.iter().map(|(name, make)| {
        let mut world = workshop();
        make(&mut world);
        format!("{name}\n{}", report(&world.validate(Limits::CREWLAB).expect_err(name)))
    });
    insta::assert_snapshot!(refusals.collect::<String>());
}

#[test]
fn platoniks_limits_apply_only_when_asked_for() {
    for world in [
        Experiment { fuel: 9, ..squads(17, 9) },
        Experiment { ticks: 129, ..workshop() },
        Experiment { fuel: 2_000_001, ..workshop() },
        Experiment { queue_capacity: 64, ..workshop() },
    ] {
        assert!(world.clone().validate(Limits::CREWLAB).is_ok());
        assert!(world.validate(Limits::PLATONIK).is_err());
    }
    let padded = Text::new("padded.json", json(&workshop()) + &" ".repeat(65_536));
    assert!(ValidExperiment::from_json(&padded, Limits::CREWLAB).is_ok());
    assert_eq!(
        ValidExperiment::from_json(&padded, Limits::PLATONIK).unwrap_err().0[0].code,
        "input_limit"
    );
}

fn json(world: &Experiment) -> String {
    String::from_utf8(world.canonical_bytes()).unwrap()
}

#[test]
fn canonical_json_reads_back_and_has_the_length_that_is_charged() {
    for world in (0..50).map(world) {
        assert_eq!(world.canonical_len(), json(&world).len() as u64);
        let text = Text::new("world.json", json(&world).replace(r#","remember":null"#, ""));
        assert_eq!(ValidExperiment::from_json(&text, Limits::CREWLAB), Ok(world));
    }
    assert!(
        json(&Experiment { queue_capacity: 9, ..workshop() })
            .ends_with(r#"]},"queue_capacity":9}"#)
    );
}

#[test]
fn each_distinct_program_is_stored_once() {
    let world = ValidExperiment::from_json(
        &Text::new("squads.json", json(&squads(50, 9))),
        Limits::CREWLAB,
    )
    .unwrap();
    assert_eq!(world.programs().len(), 4);
    assert!(world.cells[0].program.is_shared_with(&world.cells[46].program));
}

#[test]
fn a_file_is_refused_at_its_line() {
    let pretty = serde_json::to_string_pretty(&workshop()).unwrap();
    let refusals = [
        (r#""version": 3"#, r#""facilities": [], "version": 5"#),
        (r#""capacity""#, r#""capacty""#),
        (r#""to_port": 0"#, r#""to_port": 4"#),
        (r#""delay": 8"#, r#""delay": 80"#),
        (r#""kind": "pickup""#, r#""kind": "pick_up""#),
    ]
    .map(|(right, wrong)| {
        let text = Text::new("world.json", pretty.replacen(right, wrong, 1));
        report(&ValidExperiment::from_json(&text, Limits::CREWLAB).unwrap_err())
    });
    insta::assert_snapshot!(refusals.concat());
}

#[test]
fn a_schedule_is_checked_against_its_world() {
    let text = r#"[{"kind":"drop","link":2,"tick":60}, {"kind":"flip","link":9,"tick":61},
        {"kind":"delay","link":1,"tick":1,"by":0}, {"kind":"crash","cell":5,"tick":0},
        {"kind":"block","edge":{"a":{"x":0,"y":3},"b":{"x":0,"y":4}},"tick":1,"ticks":2}]"#;
    let faults: Vec<Fault> = serde_json::from_str(text).unwrap();
    let world = workshop().validate(Limits::CREWLAB).unwrap();
    insta::assert_snapshot!(report(&world.check_schedule(&faults).unwrap_err()));
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let world = Experiment { walls: vec![Point::new(99, 0); 1000], ..workshop() };
    assert_eq!(world.validate(Limits::CREWLAB).unwrap_err().0.len(), 50);
}
