//! JUnit XML, as pytest, jest, mocha, cargo-nextest and Maven Surefire write it.
//!
//! ```
//! use crewlab_evidence::junit::{self, Tally};
//! use crewlab_model::{Outcome, Verdict};
//! use crewlab_source::Source;
//!
//! let xml = junit::write("crew", &[Verdict::pass("custody", ""), Verdict::fail("safety", "lost")]);
//! let tally = Tally::read(&Source::new("junit.xml", xml))?;
//! assert_eq!((tally.tests, tally.failures, tally.outcome()), (2, 1, Outcome::Fail));
//! # Ok::<(), crewlab_source::Diagnostic>(())
//! ```

mod read;

use crewlab_model::{Outcome, Verdict};
use crewlab_source::plain;
use quick_xml::escape::escape;

pub use self::read::Tally;

/// One suite with a test case for each verdict. An unknown verdict is an error, not a skip, so that
/// no reader takes it for a pass.
pub fn write(suite: &str, verdicts: &[Verdict]) -> String {
    let count = |outcome| verdicts.iter().filter(|verdict| verdict.result == outcome).count();
    let (tests, failures, errors) = (verdicts.len(), count(Outcome::Fail), count(Outcome::Unknown));
    let totals = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="0""#);
    let suite = text(suite);
    let case = |Verdict { id, result, explanation, .. }: &Verdict| {
        let (id, why) = (text(id), text(explanation));
        let body = match result {
            Outcome::Pass => format!("<system-out>{why}</system-out>"),
            Outcome::Fail => format!(r#"<failure type="fail" message="{why}">{why}</failure>"#),
            Outcome::Unknown => format!(r#"<error type="unknown" message="{why}">{why}</error>"#),
        };
        format!("    <testcase classname=\"{suite}\" name=\"{id}\">{body}</testcase>\n")
    };
    let cases: String = verdicts.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"crewlab\" {totals}>\n  \
         <testsuite name=\"{suite}\" {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

/// XML has no way to hold control characters or the last two code points of the first plane.
fn text(raw: &str) -> String {
    escape(plain(raw).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
