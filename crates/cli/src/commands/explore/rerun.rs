//! `crewlab explore --rerun`.

use std::path::Path;

use crewlab::{Crewlab, Diagnostic, Outcome, Result, Subject, Verdict};
use serde::Serialize;
use serde_json::json;

use crate::Exit;
use crate::inputs::read_schedule;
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

/// `inspect` is the start of the command that shows a run of the subject.
pub(super) fn execute(
    lab: &Crewlab,
    ui: &Ui,
    subject: &dyn Subject,
    directory: &Path,
    inspect: Vec<String>,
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
            let loosely = subject.kind().flag("loosely").map(|flag| format!("--{}", flag.name));
            let loosely = loosely.filter(|flag| !inspect.contains(flag));
            let schedule = ["--schedule".to_owned(), word(Path::new(&worst.file))];
            page.next(inspect.into_iter().chain(schedule).chain(loosely));
        }
    })?;
    Ok(outcome.into())
}

/// Runs every `.json` schedule in `directory`. An empty suite is refused, since it would pass.
fn rerun(lab: &Crewlab, subject: &dyn Subject, directory: &Path) -> Result<Vec<Rerun>> {
    let refuse = |code, message| {
        let hint = "name a directory that `crewlab explore --keep` wrote";
        Diagnostic::error(code, message).with_hint(hint).in_file(directory.display().to_string())
    };
    let listed = lab.options().host.list(directory);
    let mut paths =
        listed.unwrap_or_else(|| Err(refuse("input_io", "there is no such directory")))?;
    paths.retain(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")));
    if paths.is_empty() {
        return Err(refuse("invalid_input", "it holds no .json schedules").into());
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
