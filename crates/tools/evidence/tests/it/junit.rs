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

/// The files are the runners' own output, less their paths, host names and system properties.
#[test]
fn real_runners_are_counted_by_test_and_not_by_attempt() {
    macro_rules! file {
        ($name:literal) => {
            ($name, include_str!(concat!("junit/", $name, ".xml")))
        };
    }
    for ((name, xml), expected) in [
        (file!("pytest"), "fail: 8 = 2 + 3F + 1E + 2S"),
        (file!("pytest-empty"), "unknown: 0 = 0 + 0F + 0E + 0S"),
        (file!("pytest-rerun"), "pass: 2 = 2 + 0F + 0E + 0S"),
        (file!("pytest-interrupted"), "fail: 2 = 1 + 0F + 1E + 0S"),
        (file!("pytest-subtests"), "fail: 2 = 1 + 0F + 1E + 0S"),
        (file!("jest"), "pass: 6 = 5 + 0F + 0E + 1S"),
        (file!("jest-todo"), "unknown: 2 = 0 + 0F + 0E + 2S"),
        (file!("mocha"), "pass: 6 = 5 + 0F + 0E + 1S"),
        (file!("mocha-hook"), "fail: 2 = 1 + 1F + 0E + 0S"),
        (file!("mocha-xunit"), "pass: 6 = 5 + 0F + 0E + 1S"),
        (file!("mocha-xunit-hook"), "fail: 2 = 0 + 1F + 0E + 1S"),
        (file!("nextest"), "fail: 3 = 2 + 1F + 0E + 0S"),
        (file!("surefire"), "fail: 2 = 1 + 0F + 1E + 0S"),
        (file!("surefire-flaky"), "pass: 3 = 2 + 0F + 0E + 1S"),
    ] {
        assert_eq!(tally(xml), expected, "{name}");
    }
}

#[test]
fn where_cases_and_totals_disagree_the_worse_stands() {
    let (ok, bad) = ("<testcase name='a'/>", "<testcase name='a'><failure/></testcase>");
    let flaky = "<testcase name='a'><flakyFailure/></testcase>";
    for (totals, inside, expected) in [
        ("tests='9'", String::new(), "unknown: 0 = 0 + 0F + 0E + 0S"),
        ("", ok.repeat(2), "pass: 2 = 2 + 0F + 0E + 0S"),
        ("tests='0'", ok.into(), "unknown: 1 = 0 + 0F + 0E + 1S"),
        ("skipped='1'", ok.into(), "unknown: 1 = 0 + 0F + 0E + 1S"),
        ("errors='1'", ok.into(), "fail: 2 = 1 + 0F + 1E + 0S"),
        ("failures='2'", bad.into(), "fail: 2 = 0 + 2F + 0E + 0S"),
        ("tests='1' failures='0'", bad.into(), "fail: 1 = 0 + 1F + 0E + 0S"),
        ("", format!("{ok}<error/>"), "fail: 2 = 1 + 0F + 1E + 0S"),
        ("", "<testcase name=' '/>".into(), "fail: 1 = 0 + 0F + 1E + 0S"),
        ("", "<testcase name='a' status='notrun'/>".into(), "unknown: 1 = 0 + 0F + 0E + 1S"),
        ("", bad.replace("<failure/>", "<skipped/><x:FAILURE/>"), "fail: 1 = 0 + 1F + 0E + 0S"),
        ("tests='1' failures='0'", flaky.into(), "pass: 1 = 1 + 0F + 0E + 0S"),
        ("tests='1' errors='1'", flaky.into(), "fail: 2 = 1 + 0F + 1E + 0S"),
        // A failure and then a pass are a retry only if the totals say one test, and no failure.
        ("tests='1' failures='0'", format!("{bad}{ok}"), "pass: 1 = 1 + 0F + 0E + 0S"),
        ("tests='2' failures='0'", format!("{bad}{ok}"), "fail: 2 = 1 + 1F + 0E + 0S"),
        ("tests='1' failures='1'", format!("{bad}{ok}"), "fail: 2 = 0 + 1F + 0E + 1S"),
        ("", format!("{bad}{ok}"), "fail: 2 = 1 + 1F + 0E + 0S"),
        ("errors='many'", ok.into(), "invalid_junit"),
    ] {
        let suite = format!("<testsuite {totals}>{inside}</testsuite>");
        assert_eq!(tally(&suite), expected, "{suite}");
        assert_eq!(
            tally(&format!("<testsuites {totals}>{suite}</testsuites>")),
            expected,
            "{suite}"
        );
    }
    let only_above = format!("<testsuites errors='1'><testsuite>{ok}</testsuite></testsuites>");
    assert_eq!(tally(&only_above), "fail: 2 = 1 + 0F + 1E + 0S");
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
