//! `crewlab explore --rerun`.

use std::path::Path;

use crewlab::explore::Rerun;
use crewlab::{Outcome, Result, Subject, Verdict};
use serde_json::json;

use crate::Exit;
use crate::page::word;
use crate::ui::Ui;

/// `inspect` is the start of the command that shows a run of the subject.
pub(super) fn execute(
    ui: &Ui,
    subject: &Subject,
    directory: &Path,
    inspect: Vec<String>,
) -> Result<Exit> {
    let reruns = subject.rerun(directory)?;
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
            page.next(
                inspect.into_iter().chain(["--schedule".to_owned(), word(Path::new(&worst.file))]),
            );
        }
    })?;
    Ok(outcome.into())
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
