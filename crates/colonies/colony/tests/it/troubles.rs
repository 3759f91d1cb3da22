//! The troubles that hauling systems are known for.

use crate::common::{Played, colony, play, yard};

/// Three pawns and an automatic planner, for 2,000 ticks.
fn crew(planner: &str, places: &str) -> Played {
    play(&colony(&format!(
        r#"
        ticks = 2000
        size = [9, 3]
        planner = {{ automatic = true, every = 1, {planner} }}
        pawns = [{{ name = "A", at = [0, 0] }}, {{ name = "B", at = [0, 1] }}, {{ name = "C", at = [0, 2] }}]
        {places}"#
    )))
}

const ONE_FREE_SLOT: &str = r#"
    stacks = [{ name = "steel", at = [2, 1], quantity = 75 }]
    stockpiles = [{ name = "shelf", item = "steel", at = [8, 1], capacity = 50, stored = 49 }]"#;

#[test]
fn one_free_slot_is_one_job_for_one_unit() {
    let run = crew("", ONE_FREE_SLOT);
    assert_eq!((run.summary.calls, run.states(), run.summary.delivered), (1, vec!["completed"], 1));
}

#[test]
fn even_a_careless_planner_neither_overfills_a_cell_nor_retries() {
    let run = crew(r#"reservations = "ignore""#, ONE_FREE_SLOT);
    assert_eq!((run.summary.calls, run.states()), (3, vec!["failed", "failed", "completed"]));
    assert_eq!(run.piles(), [("steel", 74), ("shelf", 50)]);
}

#[test]
fn there_is_no_job_for_zero_items() {
    let full = crew("", &ONE_FREE_SLOT.replace("49", "50"));
    assert_eq!(full.summary.calls, 0);
    let emptied = crew("", &ONE_FREE_SLOT.replace("49", "0").replace("75", "7"));
    assert_eq!((emptied.summary.calls, emptied.summary.delivered), (1, 7));

    let countered = play(&yard(r#"script = [{ answer = "counter", quantity = 0 }]"#, ""));
    assert_eq!(
        countered.all("discarded"),
        ["3 is not heeded on a1.c1: `quantity` is 0, and must be from 1 to 25"]
    );
    assert_eq!(countered.trips, []);
}

#[test]
fn holds_share_a_stack_by_quantity_and_never_overbook_a_cell() {
    let run = crew("", &ONE_FREE_SLOT.replace("50, stored = 49", "110").replace("75", "200"));
    assert!(run.scenes.iter().any(|scene| scene.holds.len() == 3));
    for scene in &run.scenes {
        let held: u32 = scene.holds.iter().map(|hold| hold.room).sum();
        assert!(held + scene.piles[1].quantity <= 110, "{scene:?}");
    }
    assert_eq!((run.summary.delivered, run.summary.failed), (110, 0));
}

#[test]
fn cargo_that_was_put_down_is_hauled_later() {
    let places = ONE_FREE_SLOT.replace("49", "0").replace("75", "20");
    let run = crew("", &format!("{places}\nwithdrawals = [{{ pawn = \"A\", tick = 11 }}]"));
    assert_eq!(run.all("put_down").len(), 1);
    assert_eq!(run.piles(), [("shelf", 20)]);
}

#[test]
fn a_pawn_that_cannot_work_lets_go_of_its_hold_and_its_cargo_on_that_tick() {
    for need in ["food", "rest"] {
        let traits = format!(r#"{need} = 35, script = [{{ answer = "accept" }}]"#);
        let run = play(&yard(&traits, &format!("needs = {{ {need}_ticks = 8 }}")));
        assert_eq!(run.all("ended"), [format!("8 is done with a1: {need} is too low")]);
        assert_eq!([run.scenes[7].holds.len(), run.scenes[8].holds.len()], [1, 0]);
        assert_eq!(run.piles(), [("steel", 65), ("steel@3,0", 10)]);
    }
}

#[test]
fn goods_are_not_shuttled_between_two_cells() {
    let cells = |priority: u8| {
        format!(
            r#"stockpiles = [
                {{ name = "west", item = "steel", at = [2, 1], capacity = 50, stored = 30 }},
                {{ name = "east", item = "steel", at = [8, 1], capacity = 50, stored = 30, priority = {priority} }},
            ]"#
        )
    };
    assert_eq!(crew("", &cells(1)).summary.calls, 0);
    let promoted = crew("", &cells(2));
    assert_eq!(
        (promoted.summary.delivered, promoted.piles()),
        (20, vec![("west", 10), ("east", 50)])
    );
}

#[test]
fn a_trip_with_no_way_there_fails_once_and_its_cargo_is_put_down() {
    let run = play(&colony(
        r#"
        map = "...#."
        pawns = [{ name = "Ada", at = [0, 0] }]
        stacks = [{ name = "steel", at = [2, 0], quantity = 30 }]
        stockpiles = [{ name = "vault", item = "steel", at = [4, 0], capacity = 50 }]
        offers = [{ pawn = "Ada", stack = "steel", cell = "vault", quantity = 10, trips = 3 }]"#,
    ));
    assert_eq!(run.all("failed"), ["6 cannot make trip a1.t1: there is no way there"]);
    assert_eq!((run.trips.len(), run.piles()), (1, vec![("steel", 20), ("steel@2,0", 10)]));
}

#[test]
fn a_pawn_that_keeps_refusing_is_asked_less_and_less() {
    let run = play(&colony(&format!(
        "ticks = 2000\nsize = [9, 3]\nplanner = {{ automatic = true }}\n{ONE_FREE_SLOT}
        pawns = [{{ name = \"Lev\", at = [0, 0], trips_max = 0 }}]"
    )));
    let offers = run.moments.iter().filter(|moment| moment.event == "offer");
    assert_eq!(
        offers.map(|moment| moment.at).collect::<Vec<_>>(),
        [10, 40, 90, 180, 350, 680, 1330]
    );
}
