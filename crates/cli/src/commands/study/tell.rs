//! A study, for people.

use std::path::Path;

use crewlab::Outcome;
use crewlab_study::{Admission, ArmResult, CaseResult, Phase, Practice, Slot, SlotState, Summary};
use itertools::Itertools;

use crate::page::{Page, word};

pub(super) fn summary(page: &mut Page<'_>, directory: &Path, summary: &Summary) {
    let (outcome, headline, gist) = match summary.phase {
        Phase::Finished if summary.passed => (Outcome::Pass, "PASS", "finished"),
        Phase::Finished => (Outcome::Fail, "FAIL", "finished"),
        Phase::Draft => (Outcome::Unknown, "DRAFT", "not frozen yet"),
        Phase::Open => (Outcome::Unknown, "OPEN", "frozen, with nothing selected yet"),
        _ => (Outcome::Unknown, "UNFINISHED", "selected, with stages still to run"),
    };
    page.headline(outcome, headline, format_args!("study {}: {gist}", summary.name));
    if let Some(hidden) = &summary.hidden {
        page.line(format_args!("  commitment: {}", hidden.commitment));
        page.lines("  seed: ", hidden.seed);
    }
    if !summary.reference.training.is_empty() {
        page.line(format_args!(
            "  reference: training {}{}",
            score(&summary.reference.training),
            transfer(&summary.reference.transfer)
        ));
    }
    summary.arms.iter().for_each(|result| arm(page, result));
    if summary.phase == Phase::Finished {
        let [comparisons, controls] = [&summary.comparisons, &summary.controls]
            .map(|variants| variants.iter().map(|it| (&it.name, &it.as_declared)));
        let capacity = summary.capacity.iter().map(|it| (&it.case, &it.passed));
        let rows = [
            tally("comparisons", "as declared", comparisons),
            tally("controls", "as declared", controls),
            tally("trajectories", "equal the cold run", summary.trajectories.iter()),
            tally("probes", "refused", summary.probes.iter()),
            tally("capacity", "within limits", capacity),
        ];
        page.blank();
        page.table(rows.into_iter().flatten());
    }
    let spent = summary.executions.iter().filter(|&(_, &count)| count > 0);
    let spent = spent.map(|(account, count)| format!("{account} {count}")).join(", ");
    if !spent.is_empty() {
        page.blank();
        page.line(format_args!("Engine executions: {spent}"));
    }
    next(page, directory, summary);
}

fn next(page: &mut Page<'_>, directory: &Path, summary: &Summary) {
    let open = || summary.arms.iter().filter(|arm| arm.slots_left > 0);
    let is_by_hand = !directory.join("submissions").exists();
    match open().find(|arm| !arm.slots.iter().any(|slot| slot.eligible)) {
        _ if summary.phase == Phase::Finished => page.next(["study", "admit", &word(directory)]),
        Some(arm) if is_by_hand && summary.hidden.is_some() && arm.transcript.is_none() => {
            let kit = format!("{}-kit", arm.name);
            page.next(["study", "kit", &word(directory), &kit, "--arm", &arm.name]);
        }
        Some(arm) if is_by_hand => {
            // A study that was written by hand has no `reference/`.
            let starts = arm.editable.iter().map(|role| {
                let reference = directory.join(format!("reference/{role}.rules"));
                if reference.exists() { word(&reference) } else { format!("{role}.rules") }
            });
            let words = ["study", "try", &word(directory), "--arm", &arm.name].map(String::from);
            page.next(words.into_iter().chain(starts));
        }
        None if is_by_hand && open().next().is_some() => {
            page.blank();
            page.line("Every arm has an eligible slot. Submit more, or give up the empty ones and finish.");
            page.next(["study", "run", &word(directory), "--close"]);
        }
        _ => page.next(["study", "run", &word(directory)]),
    }
}

/// How many held, and which did not.
fn tally<'a>(
    name: &str,
    what: &str,
    results: impl ExactSizeIterator<Item = (&'a String, &'a bool)>,
) -> Option<[String; 2]> {
    let all = results.len();
    let missed: Vec<&str> = results.filter(|(_, held)| !**held).map(|(it, _)| &**it).collect();
    let but =
        if missed.is_empty() { String::new() } else { format!("; not {}", missed.join(", ")) };
    (all > 0).then(|| [name.to_owned(), format!("{} of {all} {what}{but}", all - missed.len())])
}

fn arm(page: &mut Page<'_>, arm: &ArmResult) {
    page.blank();
    let left = if arm.slots_left > 0 {
        format!("; slots left: {}", arm.slots_left)
    } else {
        String::new()
    };
    let runs =
        arm.transcript.as_ref().map(|it| format!("; runs spent: {}", it.runs)).unwrap_or_default();
    page.line(format_args!("Arm {} (edits {}{left}{runs})", arm.name, arm.editable.join(", ")));
    page.table(arm.slots.iter().map(|slot| {
        let status = match arm.selected == Some(slot.sequence) {
            true => {
                format!("training {}; selected{}", score(&slot.training), transfer(&arm.transfer))
            }
            false => slot_status(slot),
        };
        [slot.sequence.to_string(), slot.id.clone().unwrap_or_default(), status]
    }));
}

fn slot_status(slot: &Slot) -> String {
    let (training, reason) =
        (score(&slot.training), slot.reason.as_deref().unwrap_or("interrupted"));
    let reason = reason.lines().next().unwrap_or_default();
    match (slot.admission, slot.proved) {
        _ if slot.is_given_up() => "given up".to_owned(),
        (SlotState::Rejected, _) => format!("rejected: {reason}"),
        (SlotState::Partial, _) => format!("training {training}; stopped: {reason}"),
        (_, Some(false)) => format!("training {training}; lacks the tolerance"),
        (_, Some(true)) => format!("training {training}; proved"),
        (_, None) => format!("training {training}"),
    }
}

pub(super) fn slot(page: &mut Page<'_>, slot: &Slot) {
    let headline = if slot.eligible { "ELIGIBLE" } else { "NOT ELIGIBLE" };
    let gist = format!("slot {} is spent: {}", slot.sequence, slot_status(slot));
    page.headline(Outcome::of(slot.eligible), headline, gist);
    page.table(slot.training.iter().map(|trial| {
        [trial.case.clone(), Outcome::of(trial.passed).to_string(), format!("work {}", trial.work)]
    }));
}

pub(super) fn practice(page: &mut Page<'_>, practice: &Practice) {
    let gist = format!(
        "training work {}, {} program bytes; no slot was spent",
        practice.training_work, practice.program_bytes
    );
    page.outcome(Outcome::of(practice.passed), gist);
    for case in &practice.cases {
        page.line(format_args!("{}: work {}", case.case, case.work));
        let unmet = case.verdicts.iter().filter(|verdict| verdict.result != Outcome::Pass);
        page.verdicts(&unmet.cloned().collect_vec());
    }
}

pub(super) fn admission(page: &mut Page<'_>, admission: &Admission) {
    let Admission { summary, executions, receipts, record, .. } = admission;
    let found = if summary.passed { "passed" } else { "did not pass" };
    let gist =
        format!("study {} {found}, and all that it claims follows from its record", summary.name);
    page.headline(Outcome::Pass, "ADMITTED", gist);
    let rows = [
        ("receipts replayed", receipts.to_string()),
        ("engine executions", executions.to_string()),
        ("plan", summary.plan.to_string()),
        ("record", record.to_string()),
    ];
    let commitment =
        summary.hidden.iter().map(|it| ["commitment".to_owned(), it.commitment.to_string()]);
    let transcripts = summary.arms.iter().filter_map(|arm| {
        Some([format!("transcript of {}", arm.name), arm.transcript.as_ref()?.digest.to_string()])
    });
    let rows = rows.map(|(name, value)| [name.to_owned(), value]);
    page.table(rows.into_iter().chain(commitment).chain(transcripts));
    for correction in &admission.corrected {
        page.line(format_args!("Since corrected: {correction}."));
    }
}

fn score(trials: &[CaseResult]) -> String {
    let won = trials.iter().filter(|trial| trial.passed).count();
    format!("{won} of {} won, work {}", trials.len(), CaseResult::total_work(trials))
}

fn transfer(trials: &[CaseResult]) -> String {
    if trials.is_empty() { String::new() } else { format!("; transfer {}", score(trials)) }
}
