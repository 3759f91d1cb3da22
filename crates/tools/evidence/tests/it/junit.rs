use crewlab_evidence::junit::{self, Tally};
use crewlab_model::Verdict;

use crate::*;

fn tally(xml: &str) -> String {
    match Tally::read(&Source::new("junit.xml", xml)) {
        Ok(found @ Tally { tests, passed, failures, errors, skipped, .. }) => {
            format!(
                "{}: {tests} = {passed} + {failures}F + {errors}E + {skipped}S",
                found.outcome()
            )
        }
        Err(problem) => problem.code.to_owned(),
    }
}

#[test]
fn the_three_runners_are_counted_by_test_and_not_by_attempt() {
    // The first three are the runners' own output. The last is written to Surefire's layout.
    assert_eq!(tally(include_str!("junit/pytest.xml")), "fail: 7 = 2 + 3F + 0E + 2S");
    assert_eq!(tally(include_str!("junit/pytest-empty.xml")), "unknown: 0 = 0 + 0F + 0E + 0S");
    assert_eq!(tally(include_str!("junit/nextest.xml")), "fail: 3 = 2 + 1F + 0E + 0S");
    assert_eq!(tally(include_str!("junit/surefire.xml")), "fail: 4 = 2 + 0F + 1E + 1S");
}

#[test]
fn cases_count_at_any_depth_and_totals_never_do() {
    let deep = "<testsuite><testsuite><testcase><failure/></testcase></testsuite></testsuite>";
    for (inside, expected) in [
        ("", "unknown: 0 = 0 + 0F + 0E + 0S"),
        ("<testcase/><testcase/>", "pass: 2 = 2 + 0F + 0E + 0S"),
        ("<testcase><skipped/></testcase>", "unknown: 1 = 0 + 0F + 0E + 1S"),
        ("<testcase status='notrun'/>", "unknown: 1 = 0 + 0F + 0E + 1S"),
        ("<testcase><flakyFailure/></testcase>", "pass: 1 = 1 + 0F + 0E + 0S"),
        ("<testcase><skipped/><x:FAILURE/></testcase>", "fail: 1 = 0 + 1F + 0E + 0S"),
        ("<testcase/><error/>", "fail: 2 = 1 + 0F + 1E + 0S"),
        (
            "<testcase classname='a' name='b'><failure/></testcase><testcase classname='a' name='b'/>",
            "fail: 1 = 0 + 1F + 0E + 0S",
        ),
        (deep, "fail: 1 = 0 + 1F + 0E + 0S"),
    ] {
        assert_eq!(
            tally(&format!("<testsuites tests='9' failures='0'>{inside}</testsuites>")),
            expected
        );
    }
}

#[test]
fn what_is_not_whole_junit_is_refused() {
    for xml in [
        "",
        "all tests passed",
        "<html><testcase/></html>",
        "<testsuite><testcase/>",
        "<testsuite><testcase></testsuite>",
        "<!DOCTYPE a [<!ENTITY f '<failure/>'>]><testsuite><testcase>&f;</testcase></testsuite>",
    ] {
        assert_eq!(tally(xml), "invalid_junit", "{xml}");
    }
    assert_eq!(tally(&"<testsuite>".repeat(65)), "input_limit");
}

#[test]
fn written_text_stays_text_and_unknown_is_no_pass() {
    let verdicts = [Verdict::pass("a", "</testcase>\u{1b}\n"), Verdict::unknown("\"b\"", "<&>")];
    let xml = junit::write("x<y", &verdicts);
    assert_eq!(tally(&xml), "fail: 2 = 1 + 0F + 1E + 0S");
    insta::assert_snapshot!(xml);
}
