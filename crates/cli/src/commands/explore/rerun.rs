//! `crewlab explore --rerun`.

use std::path::Path;

use crewlab::{Crewlab, Outcome, Result, Subject, Verdict};
use serde::Serialize;
use serde_json::json;

use crate::Exit;
use crate::errors::refusal;
use crate::inputs::{InputArgs, read_schedule};
use crate::outputs::extension;
use crate::page::word;
use crate::ui::Ui;

/// How one kept schedule fared.
#[derive(Serialize)]
struct Rerun {
    file: String,
    /// The worst of its verdicts.
    result: Outcome,
    verdicts: Vec<Verdict>,
}

/// The `subject` was opened from `file` with the flags of `input`.
pub(super) fn execute(
    lab: &Crewlab,
    ui: &Ui,
    subject: &dyn Subject,
    directory: &Path,
    (file, input): (&Path, &InputArgs),
) -> Result<Exit> {
    let reruns = rerun(lab, subject, directory)?;
    let outcome = Outcome::worst(reruns.iter().map(|rerun| rerun.result));
    let json = json!({ "passed": outcome == Outcome::Pass, "schedules": reruns });
    ui.show("crewlab-rerun-v1", &json, |page| {
        let passed = reruns.iter().filter(|rerun| rerun.result == Outcome::Pass).count();
        let gist = format!("{}: {passed} of {} schedules pass", directory.display(), reruns.len());
        page.outcome(outcome, gist);
        page.verdicts(&reruns.iter().map(as_verdict).collect::<Vec<_>>());
        if let Some(worst) =
            reruns.iter().find(|rerun| outcome != Outcome::Pass && rerun.result == outcome)
        {
            let mut words =
                input.words("inspect", file, &["--schedule", &word(worst.file.as_ref())]);
            if subject.kind().flag("loosely").is_some() && !input.options(lab).has("loosely") {
                words.push("--loosely".to_owned());
            }
            page.next(words);
        }
    })?;
    Ok(outcome.into())
}

/// Runs every `.json` schedule in `directory`. An empty suite is refused, since it would pass.
fn rerun(lab: &Crewlab, subject: &dyn Subject, directory: &Path) -> Result<Vec<Rerun>> {
    let hint = "name a directory that `crewlab explore --keep` wrote";
    let listed = lab.options().host.list(directory);
    let mut paths = listed
        .ok_or_else(|| refusal(directory, "input_io", "there is no such directory", hint))??;
    paths.retain(|path| extension(path) == "json");
    if paths.is_empty() {
        return Err(refusal(directory, "invalid_input", "it holds no .json schedules", hint));
    }
    let rerun = |path: &Path| {
        let report = subject.rerun(&read_schedule(lab, path)?)?.report;
        Ok(Rerun {
            file: path.display().to_string(),
            result: report.outcome(),
            verdicts: report.verdicts,
        })
    };
    paths.iter().map(|path| rerun(path)).collect()
}

fn as_verdict(rerun: &Rerun) -> Verdict {
    let reason = match rerun.verdicts.iter().find(|verdict| verdict.result == rerun.result) {
        Some(worst) if worst.result != Outcome::Pass => {
            format!("{}: {}", worst.id, worst.explanation)
        }
        _ => "every verdict passes".to_owned(),
    };
    Verdict::new(&rerun.file, rerun.result, reason)
}
