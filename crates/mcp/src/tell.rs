//! Results in few words, each ending with what to try next.

use crewlab::{Case, Checked, Exploration, Outcome, Run, Shrunk, Subject};
use crewlab_explore::Conclusion;
use serde_json::json;

/// How many counterexamples or unsettled schedules are shown.
pub(crate) const SCHEDULES_MAX: usize = 3;
/// How many events one answer lists.
const EVENTS_MAX: usize = 60;

pub(crate) fn checked(checked: &Checked) -> String {
    let warnings: String = checked.warnings.iter().map(|it| format!("warning: {it}\n")).collect();
    let next = if checked.subject.is_some() {
        "`run` it"
    } else {
        "give it to `run` beside the file that it is for"
    };
    format!("VALID  {}\n{warnings}Next: {next}.", checked.summary)
}

pub(crate) fn run(run: &Run) -> String {
    let mut text = format!("{}  {}\n", run.outcome().to_string().to_uppercase(), run.summary);
    text.extend(
        run.report
            .verdicts
            .iter()
            .map(|it| format!("  {} {}: {}\n", it.result, it.id, it.explanation)),
    );
    text + match run.outcome() {
        Outcome::Pass => "Next: `explore` looks for faults that break it.",
        _ => "Next: `inspect` with the same arguments tells what happened.",
    }
}

pub(crate) fn exploration(subject: &dyn Subject, found: &Exploration) -> String {
    let (headline, next) = match (found.result, found.stopped) {
        (Conclusion::Broken, _) => {
            ("BROKEN", "`inspect` with one of these as `schedule` tells what happens")
        }
        (Conclusion::Proved, _) => (
            "PROVED  no verdict fails within these bounds",
            "raise `max_faults`, or set `kinds` to [\"all\"]",
        ),
        (_, Some(_)) => (
            "UNDECIDED  no failure found before the search was stopped",
            "raise `seconds`, or narrow the bounds",
        ),
        _ => (
            "UNDECIDED  no failure found, and no proof",
            "settle what is left open; `manual` has it under `prove`",
        ),
    };
    let bounds = found.space.bounds.iter().map(|(name, bound)| format!("; {name}: {bound}"));
    let proviso = subject.proviso(found).map(|proviso| format!("; {proviso}"));
    let mut text = format!("{headline}\nBounds: max_faults: {}", found.space.max_faults);
    text.extend(bounds.chain(proviso).chain(["\n".to_owned()]));
    for it in found.counterexamples.iter().take(SCHEDULES_MAX) {
        text += &format!("Fails {}: {}\n", it.verdict, it.explanation);
        text.extend(it.story.iter().map(|line| format!("  {line}\n")));
        text += &format!("  schedule: {}\n", json!(it.schedule));
    }
    for it in
        found.unsettled.iter().filter(|_| found.result != Conclusion::Broken).take(SCHEDULES_MAX)
    {
        text +=
            &format!("Unsettled {}: {}\n", it.verdict.as_deref().unwrap_or("run"), it.explanation);
        text.extend(
            it.schedule.iter().map(|schedule| format!("  schedule: {}\n", json!(schedule))),
        );
    }
    text.extend(found.advice.iter().map(|advice| format!("{advice}\n")));
    format!("{text}Next: {next}.")
}

pub(crate) fn shrunk(shrunk: &Shrunk) -> String {
    format!(
        "SHRUNK  faults: from {} to {}; {}\nFails {}: {}\n  schedule: {}\nNext: `inspect` with this `schedule`.",
        shrunk.faults_before,
        shrunk.faults.unwrap_or(shrunk.schedule.len()),
        if shrunk.minimal { "none can be removed" } else { "fewer may do" },
        shrunk.verdict,
        shrunk.explanation,
        json!(shrunk.schedule)
    )
}

/// The events of `who`, or of all, after the first `skip`.
pub(crate) fn events(case: &Case, who: Option<&str>, skip: usize) -> crewlab::Result<String> {
    let (timeline, unit) = (case.subject.timeline(&case.schedule)?, case.subject.kind().unit);
    let mut events = timeline.filter(|it| who.is_none_or(|who| who == it.who)).skip(skip);
    let shown = events.by_ref().take(EVENTS_MAX);
    let text: String =
        shown.map(|it| format!("{}: {}\n", unit.instant(it.at), it.sentence())).collect();
    let next = match events.next() {
        Some(_) => {
            format!("there is more; set `skip` to {}, or `who` to one actor", skip + EVENTS_MAX)
        }
        None if text.is_empty() => {
            "there are no such events; leave out `who` and `skip`".to_owned()
        }
        None => "that is all; change the file and `run` it".to_owned(),
    };
    Ok(format!("{text}Next: {next}."))
}
