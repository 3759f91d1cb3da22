//! The file that a search hands in.

use std::path::Path;

use crewlab::Result;
use crewlab_search::{Row, Task};
use crewlab_source::Source;

use crate::errors::refusal;
use crate::outputs::{Output, extension, write_file};

/// The first line of the rules that a search writes, and that a later one may replace.
const HEADING: &str =
    "# Written by `crewlab search`. Remove this line to keep the next one from replacing it.";

/// Refuses, before a search, a `path` that [`write()`] would refuse after it.
pub(super) fn check(path: &Path) -> Result<()> {
    let is_ours = || Source::read(path).is_ok_and(|rules| rules.text().starts_with(HEADING));
    match extension(path).as_str() {
        "json" => Output::Submission.check([path]),
        "rules" if path.metadata().is_ok_and(|it| it.len() > 0) && !is_ours() => {
            let message = "this file exists, and `search` did not write it";
            Err(refusal(path, "output_exists", message, "choose another name, or remove it first"))
        }
        "rules" => Ok(()),
        _ => {
            let message = "a submission is a .rules or a .json file";
            Err(refusal(path, "usage", message, "end the name with one of them"))
        }
    }
}

/// Writes the crew of `row` as rules or, if `path` ends in `.json`, as Platonik's submission.
pub(super) fn write(path: &Path, task: &Task, roles: &[String], row: &Row) -> Result<()> {
    check(path)?;
    let text = match extension(path).as_str() {
        "json" => task.to_submission(row, roles),
        _ => format!("{HEADING}\n{}", task.to_rules(&row.programs)),
    };
    write_file(path, text.as_bytes())
}
