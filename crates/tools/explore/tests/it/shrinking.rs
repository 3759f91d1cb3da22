use crewlab_explore::{Error, Explorer, is_minimal};
use serde_json::json;

use crate::automaton::Plain;

#[test]
fn both_the_list_and_each_fault_shrink() {
    let model =
        Plain::new(|faults| faults.contains(&70) && faults.iter().any(|&fault| fault >= 85));
    let shrunk = Explorer::new(&model).shrink(&(0..100).collect::<Vec<_>>()).unwrap();
    assert_eq!((&shrunk.schedule[..], shrunk.minimal), (&[70, 85][..], true));
    assert_eq!(shrunk.faults_before, 100);
}

#[test]
fn the_separate_check_sees_a_spare_fault_and_a_schedule_that_passes() {
    let model = Plain::new(|faults| faults.contains(&1));
    assert!(is_minimal(&model, &[1], "holds"));
    assert!(!is_minimal(&model, &[1, 2], "holds"));
    assert!(!is_minimal(&model, &[2], "holds"));
}

#[test]
fn only_a_failing_schedule_can_be_shrunk() {
    let model = Plain::new(|_| false);
    let explorer = Explorer::new(&model);
    assert!(matches!(explorer.shrink(&[1]), Err(Error::NotFailing { .. })));
    assert!(matches!(explorer.shrink(&[Plain::REJECTED]), Err(Error::Rejected(_))));
}

#[test]
fn a_result_loses_nothing_when_its_faults_become_json() {
    let model = Plain::new(|faults| faults.contains(&1));
    let explorer = Explorer::new(&model);
    let mut found = explorer.enumerate(&[1, 2]).unwrap();
    found.counterexamples[0].details.insert("threshold".into(), u64::MAX.into());
    let shrunk = explorer.shrink(&[1, 2]).unwrap();
    assert_eq!(json!((&found, &shrunk)), json!((found.into_json(), shrunk.into_json())));
}
