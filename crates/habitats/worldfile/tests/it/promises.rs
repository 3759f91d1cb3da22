use crewlab_experiment::{CellId, Names, Port, Slot};
use crewlab_grade::{Act, Claim, Fact, Promise, Trigger};
use crewlab_source::Source;
use crewlab_worldfile::World;

use crate::common::{PAIR, fixtures, from_disk, misses, refusal, world};

fn with(promises: &[&str]) -> String {
    let lines = promises.iter().enumerate().map(|(at, promise)| format!("p{at} = '{promise}'\n"));
    format!("{PAIR}[promises]\n{}", lines.collect::<String>())
}

#[test]
fn and_binds_more_tightly_than_or_and_names_become_ids() {
    let text = with(&[
        "whenever ann sends 1 to peer, eventually ann.mood is glad or not bob is alive and bob holds material within 3 ticks",
    ]);
    let (ann, bob) = (CellId(1), CellId(2));
    let both = Fact::All(vec![Fact::Not(Box::new(Fact::Alive(bob))), Fact::HoldsMaterial(bob)]);
    let fact = Fact::Any(vec![Fact::remembers(ann, Slot::ALL[0], 1), both]);
    let sends = Fact::Does {
        act: Act::Sends { cell: ann, port: Port::ALL[0] },
        value: Some(1),
        spark: None,
    };
    let promise = Promise::new("p0", Claim::Eventually { fact, by: None, within: Some(3) });
    assert_eq!(world(&text).contract.promises, [promise.triggered(Trigger::Whenever(sends))]);
}

#[test]
fn every_form_is_written_as_it_was_read() {
    let forms = [
        "always ann holds a spark or ann holds spark 2 or ann holds bit 1",
        "never bin contains a spark and (lamp contains spark 1 or shelf contains bit 0)",
        "after ann is at 1,0, sometimes once bob is alive",
        "eventually ann stores glad in mood by tick 9 within 2 ticks",
        "ann receives from peer before ann consumes 0 from peer about spark 1",
        "never bob sends to 0 again",
        "always ann stores in mood in order (0, 1)",
        "never ann picks up bit 1 or ann deposits about spark 2 or bob delivers",
        "always ann.mood is not bob.m3 and tick <= 9 and sparks in bin < charge of lamp",
        "whenever count(ann.mood is calm) >= 3, never not bob holds material",
    ];
    let written = world(&with(&forms)).to_toml();
    for form in forms {
        assert!(written.contains(&format!("\"{form}\"")), "{form}\n{written}");
    }
}

#[test]
fn a_place_is_a_mark_a_station_or_coordinates() {
    let promises =
        world(&with(&["never ann is at C", "never ann is at lamp", "Never ann Is At 2, 0"]))
            .contract
            .promises;
    assert!(promises.iter().all(|promise| promise.claim == promises[0].claim));
}

#[test]
fn a_thing_may_share_its_name_with_a_keyword_or_another_kind() {
    let text = with(&[
        "always cell not is alive and depot lamp contains a spark and sparks in beacon lamp is 0",
    ]);
    let read = world(&text.replace("bob", "not").replace("bin", "lamp"));
    assert_eq!(world(&read.to_toml()).contract, read.contract);
}

#[test]
fn a_contract_file_speaks_of_a_nameless_world_by_ids() {
    let named = world(&with(&["never ann.mood is glad and bin contains a spark"]));
    let nameless = World::new(named.experiment.clone(), Names::default(), Default::default());
    let read = |text: &str| nameless.read_contract(&Source::new("c.toml", text), from_disk);
    assert_eq!(
        read("promises.p0 = 'never cell 1.m0 is 1 and depot 1 contains a spark'").unwrap(),
        named.contract
    );
    assert_eq!(
        read("promises.p0 = 'never cell 9 is alive'").unwrap_err().0[0].code,
        "unknown_name"
    );
}

#[test]
fn each_faulty_promise_gets_its_place_and_its_fix() {
    insta::assert_snapshot!(refusal(&with(&[
        "alwais ann is alive",
        "always anne is alive",
        "always ann.mod is glad",
        "always ann.mood is sad",
        "never ann send to peer",
        "never ann sends to pier",
        "never ann holds parcel",
        "never bim contains a spark",
        "whenever ann is alive eventually bob is alive",
        "eventually (ann is alive by tick 3",
        "always ann is alive bob is alive",
        "never ann is at X",
    ])));
}

#[test]
fn each_kind_of_promise_is_missed_in_a_world_built_to_break_it() {
    let errand = std::fs::read_to_string(fixtures().join("teaching/errand.toml")).unwrap()
        + "reached = 'sometimes runner is at lamp'\n\
           spare-left = 'never runner holds spark 2'\n\
           told = 'whenever runner delivers, eventually caller.state is happy within 6 ticks'";
    assert_eq!(misses(world(&errand)), []);
    let breakages = [
        (
            "starts unasked, again and again",
            "when job is idle and message from caller",
            "when at source and not carrying",
        ),
        (
            "confirms at once",
            "when job is idle and",
            "when job is idle do send 1 to caller then set job to out\nwhen job is idle and",
        ),
        ("is heard late", "to = \"caller\"", "to = \"caller\", down = [[1, 33]]"),
        ("is never asked", "to = \"runner\"", "to = \"runner\", enabled = false"),
    ];
    let mut report = String::new();
    for (title, sound, broken) in breakages {
        report += &format!("The runner {title}\n");
        for verdict in misses(world(&errand.replace(sound, broken))) {
            report += &format!("  {} {}: {}\n", verdict.result, verdict.id, verdict.explanation);
        }
    }
    insta::assert_snapshot!(report);
}
