use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crewlab_explore::{Conclusion, Explorer, Limits, MaxFaults, Model, Outcome, Stop};

use crate::automaton::{PLACES, ladder};

#[test]
fn each_budget_leaves_the_search_undecided_with_what_it_covered() {
    let model = ladder(50, PLACES);
    let flag = Arc::new(AtomicBool::new(false));
    let cancel_at_two = Limits::default().cancelled_by(flag.clone()).on_progress(move |progress| {
        flag.store(progress.faults == 2.into(), Ordering::Relaxed);
    });
    for (limits, stop, covered) in [
        (Limits::default().time(Duration::ZERO), Stop::Time, None),
        (Limits::default().memory_bytes(0), Stop::Memory, None),
        (Limits::default().steps(300), Stop::Steps, Some(MaxFaults::UpTo(1))),
        (cancel_at_two, Stop::Cancelled, Some(MaxFaults::UpTo(1))),
    ] {
        let found = Explorer::new(&model).max_faults(4).limits(limits).merge_states().unwrap();
        assert_eq!((found.result, found.outcome()), (Conclusion::Undecided, Outcome::Unknown));
        assert_eq!((found.stopped, found.covered), (Some(stop), covered));
        assert_eq!(found.schedules, covered.map_or(0, |_| 51).into());
    }
}

#[test]
fn an_enumeration_stops_at_its_budget_of_runs() {
    let model = ladder(50, PLACES);
    let explorer = Explorer::new(&model).limits(Limits::default().steps(60));
    let found = explorer.enumerate(&model.faults(&[])).unwrap();
    assert_eq!((found.stopped, found.runs), (Some(Stop::Steps), Some(60)));
    assert_eq!(found.tolerance_of("step").to_string(), "at least 1");
}

#[test]
fn only_the_verdicts_asked_for_count() {
    let model = ladder(3, 1);
    let of = |id: &str| Explorer::new(&model).verdicts([id]).merge_states();
    assert_eq!(of("safe").unwrap().result, Conclusion::Broken);
    assert_eq!(of("fed").unwrap().result, Conclusion::Proved);
    let refusal = of("sane").unwrap_err().to_string();
    assert_eq!(refusal, "there is no verdict `sane`; choose from safe, fed");
}
