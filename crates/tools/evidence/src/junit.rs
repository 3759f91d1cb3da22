//! JUnit XML, as pytest, cargo-nextest and Maven Surefire write it.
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

use std::ops::AddAssign;

use crewlab_model::{Outcome, Verdict};
use crewlab_source::{Diagnostic, NESTING_MAX, Source, plain};
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use serde::Serialize;

/// How the test cases in a file ended. The totals that the file states are never read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// All of them.
    pub tests: u64,
    /// Those that passed, at once or on a retry.
    pub passed: u64,
    /// Those that failed.
    pub failures: u64,
    /// Those that could not be run to their end.
    pub errors: u64,
    /// Those that were not run.
    pub skipped: u64,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Passed,
    Skipped,
    Error,
    Failure,
}

impl Tally {
    /// Counts the test cases at any depth below a `testsuites` or a `testsuite`.
    ///
    /// # Errors
    /// `invalid_junit` if it is not such a document, or not a whole one; or `input_limit`.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        let (mut reader, mut walk) = (quick_xml::Reader::from_str(source.text()), Walk::default());
        loop {
            let start = reader.buffer_position() as usize;
            let step = match reader.read_event() {
                Ok(Event::Eof) => break,
                Ok(Event::Start(tag)) => walk.open(&tag),
                Ok(Event::Empty(tag)) => walk.open(&tag).map(|()| walk.close()),
                Ok(Event::End(_)) => {
                    walk.close();
                    Ok(())
                }
                // An entity could stand for a failure that another reader would see.
                Ok(Event::DocType(text)) if text.html_content().contains('[') => {
                    Err(invalid("JUnit declares no entities"))
                }
                Ok(_) => Ok(()),
                Err(error) => Err(invalid(format!("this is not well-formed XML: {error}"))),
            };
            step.map_err(|problem| problem.at(source, start..reader.buffer_position() as usize))?;
        }
        walk.finish().map_err(|problem| problem.in_file(source.name()))
    }

    /// `Fail` with any failure or error. Otherwise `Pass`, if any test passed at all.
    pub fn outcome(&self) -> Outcome {
        match self {
            Self { failures: 0, errors: 0, passed: 0, .. } => Outcome::Unknown,
            Self { failures: 0, errors: 0, .. } => Outcome::Pass,
            _ => Outcome::Fail,
        }
    }

    fn count(&mut self, ending: Ending) {
        self.tests += 1;
        match ending {
            Ending::Passed => self.passed += 1,
            Ending::Skipped => self.skipped += 1,
            Ending::Error => self.errors += 1,
            Ending::Failure => self.failures += 1,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.tests += other.tests;
        self.passed += other.passed;
        self.failures += other.failures;
        self.errors += other.errors;
        self.skipped += other.skipped;
    }
}

#[derive(Default)]
struct Walk {
    tally: Tally,
    has_root: bool,
    /// For each open element, whether it is a test case.
    open: Vec<bool>,
    /// The latest case, with its class and name. It is counted once another begins, because pytest
    /// writes one case for each attempt at a test, and another if its teardown fails.
    case: Option<(Option<(String, String)>, Ending)>,
}

impl Walk {
    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Diagnostic> {
        let element = tag.local_name().as_ref().to_ascii_lowercase();
        if self.open.len() == NESTING_MAX {
            let message = format!("this nests more than {NESTING_MAX} levels deep");
            return Err(Diagnostic::error("input_limit", message));
        }
        match &*element {
            "testsuites" | "testsuite" => {
                self.has_root = true;
                if !self.open.contains(&true) {
                    self.flush();
                }
            }
            _ if self.open.is_empty() => {
                return Err(invalid(format!("JUnit starts with `testsuite`, not `{element}`")));
            }
            "testcase" => self.begin(tag),
            "skipped" => self.end(Ending::Skipped),
            // The attempts at a test that passed in the end are `flakyFailure` and `flakyError`.
            "error" | "rerunerror" => self.end(Ending::Error),
            "failure" | "rerunfailure" => self.end(Ending::Failure),
            _ => {}
        }
        self.open.push(element == "testcase");
        Ok(())
    }

    fn close(&mut self) {
        self.open.pop();
    }

    fn begin(&mut self, tag: &BytesStart<'_>) {
        let attribute = |key| Some(tag.try_get_attribute(key).ok()??.value.into_owned());
        let name = attribute("classname").zip(attribute("name"));
        let ending = match attribute("status").unwrap_or_default().to_ascii_lowercase().as_str() {
            "notrun" | "disabled" | "skipped" => Ending::Skipped,
            "fail" | "failed" => Ending::Failure,
            _ => Ending::Passed,
        };
        match &mut self.case {
            Some((same @ Some(_), worst)) if *same == name => *worst = ending.max(*worst),
            _ => {
                self.flush();
                self.case = Some((name, ending));
            }
        }
    }

    fn end(&mut self, ending: Ending) {
        match &mut self.case {
            Some((_, worst)) if self.open.contains(&true) => *worst = ending.max(*worst),
            // A suite can fail as a whole, in its set-up.
            _ => self.tally.count(ending),
        }
    }

    fn flush(&mut self) {
        if let Some((_, ending)) = self.case.take() {
            self.tally.count(ending);
        }
    }

    fn finish(mut self) -> Result<Tally, Diagnostic> {
        self.flush();
        match (self.has_root, self.open.is_empty()) {
            (true, true) => Ok(self.tally),
            (true, false) => Err(invalid("the file ends too early; the run may have been cut off")),
            (false, _) => Err(invalid("there is no `testsuite` in this file")),
        }
    }
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_junit", message)
}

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
