//! A colony with a planted bug, which a search must find.

use crewlab_explore::{Conclusion, Explorer};
use crewlab_source::Source;

use super::*;
use crate::Message;

const YARD: &str = r#"
    size = [8, 1]
    pawns = [{ name = "Ada", at = [0, 0] }]
    stacks = [{ name = "steel", at = [2, 0], quantity = 75 }]
    stockpiles = [{ name = "shelf", item = "steel", at = [6, 0], capacity = 50 }]
    offers = [{ pawn = "Ada", stack = "steel", quantity = 10, trips = 2, time_limit = 60 }]
    limits = { reply_ticks = 4, resend_ticks = 2 }
"#;

fn careless() -> Colony {
    let mut colony = Colony::parse(&Source::new("yard.toml", YARD)).unwrap();
    colony.is_careless = true;
    colony
}

#[test]
fn a_missing_dispatch_check_is_found_with_one_fault() {
    let careless = careless();
    assert_eq!(careless.judge(&[]).unwrap(), [Outcome::Pass; 7]);
    let explorer = Explorer::new(&careless).verdicts(["no_repeated_dispatch"]);
    let found = explorer.merge_states().unwrap();
    assert_eq!(found.result, Conclusion::Broken);
    assert!(found.counterexamples.iter().all(|it| it.schedule.len() == 1));
    let repeats =
        |fault: &Fault| matches!(fault, Fault::Duplicate { message: Message::Dispatch, .. });
    let repeat = found.counterexamples.iter().find(|it| repeats(&it.schedule[0])).unwrap();

    let padded = [repeat.schedule[0].clone(), Fault::Withdraw { pawn: "Ada".into(), tick: 20 }];
    assert_eq!(explorer.shrink(&padded).unwrap().schedule, repeat.schedule);
}

#[test]
fn merging_states_counts_the_same_failures_as_running_every_schedule() {
    let careless = careless().exploring(FaultKind::ALL, 2);
    let mut schedules = vec![vec![]];
    for first in careless.faults(&[]) {
        let later = careless.faults(std::slice::from_ref(&first)).into_iter();
        let later = later.filter(|second| second.tick() >= first.tick());
        schedules.extend(later.map(|second| vec![first.clone(), second]));
        schedules.push(vec![first]);
    }
    let failing =
        schedules.iter().filter(|it| careless.judge(it).unwrap().contains(&Outcome::Fail));

    let merged = Explorer::new(&careless).max_faults(2).all(true).merge_states().unwrap();
    assert_eq!(merged.result, Conclusion::Broken);
    assert_eq!(merged.schedules.to_string(), schedules.len().to_string());
    assert_eq!(merged.failing.to_string(), failing.count().to_string());
}
