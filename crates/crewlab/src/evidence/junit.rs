//! The check that counts test cases, and runs and explorations as JUnit.

use std::path::{Path, PathBuf};

use crewlab_evidence::junit::{self, Tally};
use crewlab_evidence::{Check, Claim, Kind};
use crewlab_model::{Outcome, Verdict};
use crewlab_source::{Diagnostic, Source};
use serde_json::json;

use super::files::refuse_link;
use super::process::{Program, Waited};
use super::stage::Stage;
use crate::explore::{Exploration, VerdictTally};
use crate::{Result, Run};

/// A JUnit suite called `name`, with a test case for each verdict of a run.
pub fn junit_of_run(name: &str, run: &Run) -> String {
    junit::write(name, &run.report.verdicts)
}

/// A JUnit suite called `name`, in which a verdict passes only if it was proved or, where a service
/// decides and nothing can be proved, if it held in every schedule within the bounds.
pub fn junit_of_exploration(name: &str, found: &Exploration) -> String {
    let is_covered = found.covered >= Some(found.space.max_faults) && found.space.shard.is_none();
    let mut verdicts = verdicts_of(found);
    for (verdict, VerdictTally { id, passing, failing, unknown, .. }) in
        verdicts.iter_mut().zip(&found.verdicts)
    {
        let has_held = !passing.is_zero() && failing.is_zero() && unknown.is_zero();
        if !found.self_contained && is_covered && has_held {
            let story =
                format!("held in all {passing:#} schedules, which is no proof of a service");
            *verdict = Verdict::pass(id, story);
        }
    }
    junit::write(name, &verdicts)
}

pub(super) fn verdicts_of(found: &Exploration) -> Vec<Verdict> {
    let verdict = |VerdictTally { id, result, passing, .. }: &VerdictTally| {
        let breaks = |shrunk_for_it: bool| {
            let mut known = found.counterexamples.iter().filter(|one| one.fails.contains(id));
            known.find(|one| (one.verdict == *id) == shrunk_for_it)
        };
        let story = match (result, breaks(true), breaks(false)) {
            (Outcome::Pass, ..) => format!("holds in {passing:#} schedules"),
            (Outcome::Unknown, ..) => format!("is not proved; it held in {passing:#} schedules"),
            (_, Some(one), _) if one.schedule.is_empty() => one.explanation.clone(),
            (_, Some(one), _) => format!("{}, under {}", one.explanation, json!(one.schedule)),
            (_, None, Some(one)) => format!("fails under {}", json!(one.schedule)),
            (_, None, None) => "fails under some schedule".to_owned(),
        };
        Verdict::new(id, *result, story)
    };
    found.verdicts.iter().map(verdict).collect()
}

/// Only tests that the verifier ran itself are attested. A file that it is handed is hearsay.
pub(super) fn count(check: &Check, stage: &Stage, claim: &mut Claim) -> Result<()> {
    let written = check.task().1;
    if check.command.is_empty() {
        claim.strength = Kind::EmpiricallyValidated;
        claim.assumptions.push("junit: the file tells the truth about this artifact".to_owned());
        tally(check, &stage.path(written), claim);
        return Ok(());
    }
    let out = tempfile::tempdir().map_err(|error| {
        Diagnostic::error("output_io", format!("cannot make a directory for `{{out}}`: {error}"))
    })?;
    let place = out.path().to_string_lossy();
    let mut suite = Program::start(stage, &check.command, ("{out}", &place))?;
    let seconds = check.time_limit().as_secs();
    let Waited::Ended(status) = suite.wait(check.time_limit(), || false) else {
        claim.object(Outcome::Unknown, "tests_unfinished", format!("they ran past {seconds} s"));
        return Ok(());
    };
    tally(check, Path::new(&written.replace("{out}", &place)), claim);
    if !status.success() && claim.outcome != Outcome::Fail {
        let why = format!("the command ended with {status}{}", suite.last_words());
        claim.object(Outcome::Fail, "tests_failed", why);
    }
    Ok(())
}

fn tally(check: &Check, path: &Path, claim: &mut Claim) {
    let (files, mut total) = (files_at(path), Tally::default());
    if files.is_empty() {
        let why = format!("there is no JUnit file at {}", check.task().1);
        return claim.object(Outcome::Unknown, "junit_missing", why);
    }
    for file in files {
        let source = refuse_link(&file).and_then(|()| Source::read(&file));
        match source.and_then(|source| Tally::read(&source)) {
            Ok(tally) => total += tally,
            Err(why) => return claim.object(Outcome::Unknown, "junit_invalid", why.to_string()),
        }
    }
    let Tally { passed, failures, errors, skipped, .. } = total;
    let story = format!("{passed} passed, {} failed, {skipped} skipped", failures + errors);
    let least = check.min_tests.unwrap_or(1).max(1);
    if total.outcome() == Outcome::Fail {
        claim.object(Outcome::Fail, "tests_failed", &story);
    } else if passed < least {
        claim.object(Outcome::Unknown, "too_few_tests", format!("{story}; {least} must pass"));
    }
    claim.facts.extend(json!(total).as_object().cloned().unwrap_or_default());
    claim.explanation = story;
}

/// A file; the `.xml` files in a directory; or those that match a last step such as `TEST-*.xml`.
fn files_at(path: &Path) -> Vec<PathBuf> {
    let (directory, pattern) = match (path.parent(), path.file_name()) {
        _ if path.is_dir() => (path, "*.xml".into()),
        (Some(parent), Some(name)) if !path.exists() => (parent, name.to_string_lossy()),
        _ => return vec![path.to_owned()],
    };
    let directory = glob::Pattern::escape(&Path::new(".").join(directory).to_string_lossy());
    let found = glob::glob(&format!("{directory}/{pattern}")).into_iter().flatten();
    found.map(|file| file.unwrap_or_else(|unreadable| unreadable.path().to_owned())).collect()
}
