//! The check that counts test cases.

use std::path::{Path, PathBuf};

use crewlab_evidence::junit::Tally;
use crewlab_evidence::{Check, Claim, Kind};
use crewlab_family::Result;
use crewlab_host::{refuse_link, regular_file_name};
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, Source};
use serde_json::json;

use crate::checker::Checker;
use crate::command::Running;

/// Only tests that the verifier ran itself are attested. A file that it is handed is hearsay.
pub(super) fn count(checker: &Checker, claim: &mut Claim) -> Result<()> {
    let Checker { check, stage, limits, .. } = checker;
    let written = check.task().1;
    if check.command.is_empty() {
        claim.strength = Kind::EmpiricallyValidated;
        claim.assumptions.push("junit: the file tells the truth about this artifact".to_owned());
        tally(check, &stage.place(written), claim);
        return Ok(());
    }
    let out = tempfile::tempdir().map_err(|error| {
        Diagnostic::error("output_io", format!("cannot make a directory for `{{out}}`: {error}"))
    })?;
    let mut suite = Running::suite(checker, out.path())?;
    let Some(status) = suite.guest.wait_until(|| limits.interruption().is_some()) else {
        checker.give_up("tests_unfinished", claim);
        return Ok(());
    };
    let last_words = suite.stop();
    tally(check, Path::new(&written.replace("{out}", &out.path().to_string_lossy())), claim);
    if !status.success() && claim.outcome != Outcome::Fail {
        let why = format!("the command ended with {status}{last_words}");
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
        let source = refuse_link(&file)
            .and_then(|()| regular_file_name(&file))
            .and_then(|_| Source::read(&file));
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
