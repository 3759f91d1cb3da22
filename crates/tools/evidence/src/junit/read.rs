//! Counting the tests in a file.

use std::ops::AddAssign;

use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, NESTING_MAX, Source};
use quick_xml::events::{BytesStart, Event};
use serde::Serialize;

/// How the tests in a file ended. Where its cases and its stated totals disagree, the worse stands.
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

    fn count(&mut self, ending: Ending, count: u64) {
        self.tests += count;
        match ending {
            Ending::Passed => self.passed += count,
            Ending::Skipped => self.skipped += count,
            Ending::Error => self.errors += count,
            Ending::Failure => self.failures += count,
        }
    }

    fn bad(&self) -> u64 {
        self.failures + self.errors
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
    open: Vec<Element>,
    /// The suites at the top, once one has closed.
    whole: Option<Found>,
}

enum Element {
    Suite(Box<Suite>),
    Case(Case),
    Other,
}

struct Case {
    /// Its class and its name. An interrupted pytest writes a last case that has neither.
    name: Option<(Option<String>, String)>,
    ending: Ending,
}

#[derive(Default)]
struct Suite {
    tests: Option<u64>,
    failures: Option<u64>,
    errors: Option<u64>,
    skipped: Option<u64>,
    /// Its own named cases.
    cases: Vec<Case>,
    /// All else within it.
    found: Found,
}

#[derive(Clone, Copy, Default)]
struct Found {
    /// What a runner's total of `tests` includes.
    listed: Tally,
    /// What it leaves out: todos, an interruption, and the failure of a suite as a whole.
    unlisted: Tally,
    /// The earlier attempts that are written within cases.
    attempts: u64,
}

impl AddAssign for Found {
    fn add_assign(&mut self, other: Self) {
        self.listed += other.listed;
        self.unlisted += other.unlisted;
        self.attempts += other.attempts;
    }
}

impl Walk {
    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Diagnostic> {
        let name = tag.local_name().as_ref().to_ascii_lowercase();
        if self.open.len() == NESTING_MAX {
            let message = format!("this nests more than {NESTING_MAX} levels deep");
            return Err(Diagnostic::error("input_limit", message));
        }
        let element = match &*name {
            "testsuites" | "testsuite" => Element::Suite(Box::new(Suite::new(tag)?)),
            _ if self.open.is_empty() => {
                return Err(invalid(format!("JUnit starts with `testsuite`, not `{name}`")));
            }
            "testcase" => Element::Case(Case::new(tag)),
            "skipped" => self.end(Ending::Skipped),
            "error" => self.end(Ending::Error),
            "failure" => self.end(Ending::Failure),
            // These go with a test that passed in the end, and the next two with one that never did.
            "flakyerror" | "flakyfailure" => self.attempt(Ending::Passed),
            "rerunerror" | "rerunfailure" => self.attempt(Ending::Error),
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    fn close(&mut self) {
        match (self.open.pop(), self.suite()) {
            (Some(Element::Suite(suite)), Some(outer)) => outer.found += suite.settle(),
            (Some(Element::Suite(suite)), None) => {
                *self.whole.get_or_insert_default() += suite.settle();
            }
            (Some(Element::Case(Case { name: None, ending })), Some(suite)) => {
                suite.found.unlisted.count(ending.max(Ending::Error), 1);
            }
            (Some(Element::Case(case)), Some(suite)) => suite.cases.push(case),
            _ => {}
        }
    }

    /// The innermost one that is open.
    fn suite(&mut self) -> Option<&mut Suite> {
        self.open.iter_mut().rev().find_map(|element| match element {
            Element::Suite(suite) => Some(&mut **suite),
            _ => None,
        })
    }

    fn end(&mut self, ending: Ending) -> Element {
        match self.open.iter_mut().rfind(|element| !matches!(element, Element::Other)) {
            Some(Element::Case(case)) => case.ending = ending.max(case.ending),
            // A suite can fail as a whole, in its set-up.
            Some(Element::Suite(suite)) if ending != Ending::Passed => {
                suite.found.unlisted.count(ending, 1);
            }
            _ => {}
        }
        Element::Other
    }

    fn attempt(&mut self, ending: Ending) -> Element {
        self.suite().into_iter().for_each(|suite| suite.found.attempts += 1);
        self.end(ending)
    }

    fn finish(self) -> Result<Tally, Diagnostic> {
        if !self.open.is_empty() {
            return Err(invalid("the file ends too early; the run may have been cut off"));
        }
        let mut found =
            self.whole.ok_or_else(|| invalid("there is no `testsuite` in this file"))?;
        found.listed += found.unlisted;
        Ok(found.listed)
    }
}

impl Case {
    fn new(tag: &BytesStart<'_>) -> Self {
        let ending = match &*attribute(tag, "status").unwrap_or_default().to_ascii_lowercase() {
            "notrun" | "disabled" | "skipped" => Ending::Skipped,
            "fail" | "failed" => Ending::Failure,
            _ => Ending::Passed,
        };
        let name = attribute(tag, "name").map(|name| (attribute(tag, "classname"), name));
        Self { name, ending }
    }
}

impl Suite {
    fn new(tag: &BytesStart<'_>) -> Result<Self, Diagnostic> {
        let total = |key| match attribute(tag, key).map(|text| text.trim().parse::<i32>()) {
            // Mocha gets `skipped` by subtraction, and can write -1.
            Some(Ok(count)) => Ok(Some(count.try_into().unwrap_or(0))),
            Some(Err(_)) => Err(invalid(format!("`{key}` is not a count"))),
            None => Ok(None),
        };
        Ok(Self {
            tests: total("tests")?,
            failures: total("failures")?,
            errors: total("errors")?,
            skipped: total("skipped")?,
            ..Self::default()
        })
    }

    /// What it comes to, by the worse of its cases and its totals.
    fn settle(self) -> Found {
        let Found { mut listed, mut unlisted, attempts } = self.without_retries();
        let tests = self.tests.unwrap_or(listed.tests);
        // Surefire 2 counts every attempt, in `tests` as well as in `failures` and `errors`.
        let excused = if tests >= listed.tests + attempts { attempts } else { 0 };
        let unseen = self.bad().saturating_sub(listed.bad() + unlisted.bad() + excused);
        let is_error = self.errors > Some(listed.errors + unlisted.errors);
        unlisted.count(if is_error { Ending::Error } else { Ending::Failure }, unseen);
        // Jest writes a todo just as it does a pass, and leaves it out of `tests`.
        unlisted.count(Ending::Skipped, listed.tests.saturating_sub(tests).min(listed.passed));
        listed.skipped = listed.skipped.max(self.skipped.unwrap_or(0));
        listed.passed = listed.passed.min(tests.saturating_sub(listed.skipped + listed.bad()));
        listed.tests = listed.passed + listed.skipped + listed.bad();
        Found { listed, unlisted, attempts }
    }

    /// Neighbours of one name are attempts at one test, as pytest writes them, only as far as the
    /// totals bear that out. Otherwise they are different tests, as in jest and mocha.
    fn without_retries(&self) -> Found {
        let (mut found, mut all) = (self.found, self.found.listed);
        self.cases.iter().for_each(|case| all.count(case.ending, 1));
        let mut spare = self.tests.map_or(0, |tests| all.tests.saturating_sub(tests));
        let mut spare_bad = self.failures.map_or(0, |_| all.bad().saturating_sub(self.bad()));
        for (at, case) in self.cases.iter().enumerate() {
            let next = self.cases.get(at + 1).filter(|next| spare > 0 && next.name == case.name);
            match (case.ending, next.map(|next| next.ending)) {
                (Ending::Passed, Some(_)) => {}
                (Ending::Error | Ending::Failure, Some(then))
                    if spare_bad > 0 && then != Ending::Skipped =>
                {
                    spare_bad -= 1;
                }
                _ => {
                    found.listed.count(case.ending, 1);
                    continue;
                }
            }
            spare -= 1;
        }
        found
    }

    fn bad(&self) -> u64 {
        self.failures.unwrap_or(0) + self.errors.unwrap_or(0)
    }
}

/// Nothing if it is blank.
fn attribute(tag: &BytesStart<'_>, key: &str) -> Option<String> {
    Some(tag.try_get_attribute(key).ok()??.value.into_owned()).filter(|it| !it.trim().is_empty())
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_junit", message)
}
