use crewlab_experiment::{FaultKind, LinkId};
use crewlab_explore::{Conclusion, Limits};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_model::{Model, Outcome};
use crewlab_search::{Budget, Plan, Search, Task, Variation};

use crate::{ASKING, habitat, run, search, with_crew};

/// `None` if a verdict fails.
fn work(habitat: &Habitat) -> Option<u64> {
    let run = habitat.run_through(&[], &mut ()).unwrap();
    (!run.outcomes().contains(&Outcome::Fail)).then(|| run.view().work())
}

fn plan(vary: &[Variation], tolerance: Option<Bounds>) -> Plan {
    let mut plan = Plan::default();
    (plan.vary, plan.tolerance) = (vary.into(), tolerance);
    plan
}

#[test]
fn the_crew_is_cheaper_wins_and_has_no_dead_rule() {
    let found = search(ASKING, &Plan::default(), 4_000).findings();
    let row = found.demanded();
    assert_eq!(found.evaluations, 4_000);
    assert_eq!(work(&habitat(ASKING)), Some(found.starting_work));
    assert_eq!(work(&with_crew(ASKING, row)), row.work);
    assert!(row.work.unwrap() < found.starting_work);
    assert!(!row.programs[0].program.to_string().contains("carrying"));
    assert_eq!(
        row.history.first().map(|it| (it.evaluations, it.work)),
        Some((0, found.starting_work))
    );
    assert_eq!(row.history.last().map(|point| point.work), row.work);
}

#[test]
fn a_promise_is_not_won_by_making_it_vacuous() {
    let promises = ASKING.find("answered =").unwrap();
    let promise =
        "answered = \"whenever helper receives from peer, eventually asker.state is happy\"";
    let world = format!("{}{promise}", &ASKING[..promises]);
    let found = search(&world, &plan(&[], None), 4_000).findings();
    assert_eq!(with_crew(&world, found.demanded()).judge(&[]).unwrap(), [Outcome::Pass; 2]);
}

#[test]
fn variations_keep_a_crew_from_leaning_on_its_case() {
    // The echo is off, so only a variation shows that the asker has to heed it.
    let echo = "[links]\necho = { from = \"helper.peer\", to = \"asker.1\", enabled = false }";
    let promise = "heeds = \"whenever asker receives from 1, eventually asker.m3 is 1\"\n";
    let world = ASKING.replace("[links]", echo) + promise;
    let world =
        world.replace("when carrying do drop", "when message from 1 and m3 is 0 do set m3 to 1");
    let echoing = world.replace("enabled = false", "enabled = true");
    let wins_with_echo = |vary: &[Variation]| {
        let found = search(&world, &plan(vary, None), 8_000).findings();
        assert!(found.demanded().work.unwrap() < found.starting_work);
        work(&with_crew(&echoing, found.demanded())).is_some()
    };
    assert!(!wins_with_echo(&[]));
    assert!(wins_with_echo(&[Variation::Links]));
}

#[test]
fn other_sparks_keep_a_crew_from_knowing_its_data_by_heart() {
    // The relay has to say the opposite, so it cannot just pass the report on.
    let world = r#"
        ticks = 6
        map = "S D R C"
        sources.well = { at = "S", sparks = "1" }
        depots.shelf = { at = "D" }
        cells.runner = { at = "S", program = """
            when at depot do drop
            when carrying do move forward
            do pick up""" }
        cells.relay = { at = "R", program = """
            when message from 0 is 0 do send 1 to 0
            when message from 0 do send 0 to 0""" }
        cells.clerk = { at = "C", program = "do wait" }
        links.report = { from = "shelf", to = "relay.0" }
        links.word = { from = "relay.0", to = "clerk.0" }
        promises.told = """eventually (shelf contains bit 1 and clerk receives 0 from 0) \
            or (shelf contains bit 0 and clerk receives 1 from 0)"""
    "#;
    let wins_with_a_zero = |vary: &[Variation]| {
        let task = Task::new(vec![("relay".to_owned(), habitat(world))], &["relay"]).unwrap();
        let search = Search::new(task, plan(vary, None), None).unwrap();
        let found = run(search, Budget::default().evaluations(4_000)).findings();
        work(&with_crew(&world.replace("\"1\"", "\"0\""), found.demanded())).is_some()
    };
    assert!(!wins_with_a_zero(&[]));
    assert!(wins_with_a_zero(&[Variation::Sparks]));
}

#[test]
fn each_row_is_proved_and_a_crew_that_loses_is_repaired() {
    // This asker asks once, so any drop breaks it.
    let once = ASKING.replace(
        "when state is asking do send 1 to peer",
        "when m3 is 0 do send 1 to peer then set m3 to 1",
    );
    let bounds = |faults| Bounds::new([FaultKind::Drop], faults);
    let prove = |habitat: Habitat, faults: u32| {
        habitat.prove(&bounds(faults), &Limits::default()).unwrap().result
    };
    assert_eq!(prove(habitat(&once), 1), Conclusion::Broken);

    let found = search(&once, &plan(&[], Some(bounds(2))), 12_000).findings();
    assert_eq!(found.rows.len(), 3);
    for (faults, row) in (0..).zip(&found.rows) {
        assert_eq!(prove(with_crew(&once, row), faults), Conclusion::Proved);
    }
    assert!(found.rows.is_sorted_by_key(|row| row.work));
}

#[test]
fn a_relay_learns_to_repeat_a_message_that_it_hears_once() {
    // The promises leave no cheap way out: the relay may neither speak first nor go on for ever.
    let world = r#"
        ticks = 10
        map = "A B C"
        cells.herald = { at = "A", program = "when m0 is 0 do send 1 to 0 then set m0 to 1" }
        cells.relay = { at = "B", program = "when message from 0 do send message from 0 to 0" }
        cells.clerk = { at = "C", program = """
            when message from 0 and m0 is 0 do set m0 to 1
            when message from 0 and m0 is 1 do set m0 to 2
            when message from 0 do set m0 to 3""" }
        links.first = { from = "herald.0", to = "relay.0", delay = 3 }
        links.second = { id = 2, from = "relay.0", to = "clerk.0" }
        promises.told = "eventually clerk.m0 is 1"
        promises.truthful = "relay receives from 0 before clerk.m0 is 1"
        promises.brief = "never clerk.m0 is 3"
    "#;
    let mut bounds = Bounds::new([FaultKind::Drop], 1);
    bounds.links = vec![LinkId(2)];
    let prove = |habitat: Habitat| habitat.prove(&bounds, &Limits::default()).unwrap().result;
    assert_eq!(prove(habitat(world)), Conclusion::Broken);

    let task = Task::new(vec![("relay".to_owned(), habitat(world))], &["relay"]).unwrap();
    let search = Search::new(task, plan(&[], Some(bounds.clone())), None).unwrap();
    let found = run(search, Budget::default().evaluations(2_000)).findings();
    assert_eq!(prove(with_crew(world, found.demanded())), Conclusion::Proved);
}

#[test]
fn an_impossible_tolerance_gives_no_crew_and_says_what_broke() {
    let any = Bounds::new([FaultKind::Drop], crewlab_explore::MaxFaults::Any);
    let found = search(ASKING, &plan(&[], Some(any)), 500).findings();
    assert!(found.rows[0].work.is_some());
    assert_eq!((found.demanded().work, found.demanded().programs.len()), (None, 0));
    assert!(found.demanded().obstacle.as_ref().unwrap().contains(" fails when at tick "));
}
