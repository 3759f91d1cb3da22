//! `REPORT.md`. Admission checks every word of it, so its wording is part of the record's format.

use std::fmt::Display;

use crewlab_model::Outcome;
use itertools::Itertools;

use crate::plan::Plan;
use crate::summary::{ArmResult, CaseResult, Hidden, Slot, Summary};
use crate::{CapacityResult, Transcript};

/// What no study of this kind shows, whatever its protocol adds.
const ALWAYS_UNESTABLISHED: [&str; 2] = [
    "That the programs work on any world but these cases, all of which are public.",
    "That the timings and memory figures are true: admission repeats everything else, but cannot repeat a machine.",
];
const OF_A_CONTEST: &str = "That the organiser kept the seed from the entrants, or that an entrant made no runs of its own.";

pub(crate) fn render(plan: &Plan, summary: &Summary) -> String {
    let mut report = Report(format!("# Study: {}\n", summary.name));
    report.prose(plan.protocol.about.trim());
    let outcome = if summary.passed { "passed" } else { "did not pass" };
    report.prose(format_args!(
        "The study {outcome}. This page is generated from `record.json`; `crewlab study admit` checks both."
    ));
    report.table("Plan", "Digest of the protocol and cases", [format!("`{}`", summary.plan)]);
    report.selection(plan, summary);
    report.contest(summary);
    report.variants(summary);
    report.integrity(summary);
    let used = summary.executions.iter().map(|(account, count)| format!("{account} | {count}"));
    report.table("Engine executions", "Allowance | Used", used);
    report.prose("## What this does not establish");
    let limits = (plan.protocol.does_not_establish.iter().map(String::as_str))
        .chain(ALWAYS_UNESTABLISHED)
        .chain(summary.hidden.as_ref().map(|_| OF_A_CONTEST));
    report.prose(limits.map(|limit| format!("- {}", limit.trim())).join("\n"));
    report.0
}

struct Report(String);

impl Report {
    fn selection(&mut self, plan: &Plan, summary: &Summary) {
        let row = |arm: &ArmResult, slot: &Slot| {
            let Slot { sequence, program_bytes: bytes, .. } = *slot;
            let standing = match slot.eligible {
                _ if arm.selected == Some(sequence) => "**selected**",
                true => "eligible",
                false if slot.id.is_none() => "rejected",
                false => "not eligible",
            };
            let (id, proved) = (slot.id.as_deref().unwrap_or("-"), slot.proved.map_or("-", yes));
            let (arm, totals) = (&arm.name, totals(&slot.training));
            format!("{arm} | {sequence} | {id} | {totals} | {bytes} | {proved} | {standing}")
        };
        self.table(
            "Candidates",
            "Arm | Slot | Id | Training cases won | Work | Program bytes | Proved | Standing",
            summary.arms.iter().flat_map(|arm| arm.slots.iter().map(move |slot| row(arm, slot))),
        );
        if let Some(tolerance) = &plan.protocol.tolerance {
            let links = match &tolerance.links[..] {
                [] => "any link".to_owned(),
                links => links.join(", "),
            };
            self.prose(format_args!(
                "Proved: on each training case, no schedule of up to {} faults ({}) on {links} breaks a verdict.",
                tolerance.max_faults,
                tolerance.kinds.iter().join(", ")
            ));
        }
        let row = |crew: &str, training: &[CaseResult], transfer: &[CaseResult]| {
            format!("{crew} | {} | {}", CaseResult::total_work(training), totals(transfer))
        };
        let reference = row("reference", &summary.reference.training, &summary.reference.transfer);
        let winners = summary.arms.iter().filter_map(|arm| {
            let Slot { id, training, .. } = arm.winner()?;
            Some(row(&format!("{}: {}", arm.name, id.as_ref()?), training, &arm.transfer))
        });
        let heads = "Programs | Training work | Transfer cases won | Transfer work";
        self.table("Transfer", heads, [reference].into_iter().chain(winners));
    }

    fn contest(&mut self, summary: &Summary) {
        if let Some(Hidden { commitment, seed: Some(seed), cases }) = &summary.hidden {
            let rows = cases
                .iter()
                .map(|it| format!("{} | {} | {}", it.case, inert(&it.drawn), it.won_by));
            self.table("Hidden cases", "Case | Drawn | Shown to be winnable by", rows);
            self.prose(format_args!(
                "They follow from the seed `{seed}`, whose commitment is `{commitment}`."
            ));
        }
        let rows = summary.arms.iter().filter_map(|arm| {
            let Transcript { calls, runs, digest } = arm.transcript.as_ref()?;
            Some(format!("{} | {calls} | {runs} | `{digest}`", arm.name))
        });
        self.table("Transcripts", "Arm | Calls | Runs | Digest", rows);
    }

    fn variants(&mut self, summary: &Summary) {
        let rows = (summary.comparisons.iter())
            .map(|it| format!("{} | {} | {}", it.name, totals(&it.trials), yes(it.as_declared)));
        self.table("Comparisons", "Comparison | Cases won | Work | As declared", rows);
        let rows = summary.controls.iter().flat_map(|control| {
            let (name, as_declared) = (&control.name, yes(control.as_declared));
            control.trials.iter().map(move |CaseResult { case, checks, .. }| {
                let [unmet, held] = [false, true].map(|passed| {
                    let listed = checks.iter().filter(|it| (*it.1 == Outcome::Pass) == passed);
                    listed.map(|(check, _)| inert(check)).join(", ")
                });
                format!("{name} | {case} | {unmet} | {held} | {as_declared}")
            })
        });
        self.table("Controls", "Control | Case | Does not hold | Holds | As declared", rows);
    }

    fn integrity(&mut self, summary: &Summary) {
        let row = |(name, &held): (&String, &bool)| format!("{name} | {}", yes(held));
        let rows = summary.trajectories.iter().map(row);
        self.table("Saved trajectories", "Trajectory | Equals the cold run", rows);
        self.table("Integrity probes", "Forgery | Refused", summary.probes.iter().map(row));
        let row = |it: &CapacityResult| {
            let sizes = [it.births.into(), it.receipt_bytes, it.export_bytes];
            let memory = [it.resident_bytes / 1024, it.creep_bytes / 1024];
            let figures = sizes.into_iter().chain([it.median_micros, it.p95_micros]).chain(memory);
            format!("{} | {} | {}", it.case, figures.format(" | "), yes(it.passed))
        };
        let heads = "Workload | Births | Receipt bytes | Export bytes | Median µs | \
                     95th percentile µs | Resident KiB | Creep KiB | Within limits";
        self.table("Capacity", heads, summary.capacity.iter().map(row));
    }

    /// The `heads` and each row have ` | ` between their cells. With no rows there is no table.
    fn table(&mut self, title: &str, heads: &str, rows: impl IntoIterator<Item = String>) {
        let rows: String = rows.into_iter().map(|row| format!("| {row} |\n")).collect();
        if !rows.is_empty() {
            let rule = "---|".repeat(heads.split('|').count());
            self.0 += &format!("\n## {title}\n\n| {heads} |\n|{rule}\n{rows}");
        }
    }

    fn prose(&mut self, text: impl Display) {
        let lines: Vec<String> = text.to_string().lines().map(inert).collect();
        if !lines.is_empty() {
            self.0 += &format!("\n{}\n", lines.join("\n"));
        }
    }
}

/// An author's words can be neither markup, nor a link, nor a row of results.
fn inert(text: &str) -> String {
    crewlab_source::plain(text).replace('<', "&lt;").replace('|', "&#124;").replace('[', "&#91;")
}

/// Two cells: the cases won, and the work.
fn totals(trials: &[CaseResult]) -> String {
    let won = trials.iter().filter(|trial| trial.passed).count();
    format!("{won} of {} | {}", trials.len(), CaseResult::total_work(trials))
}

fn yes(held: bool) -> &'static str {
    if held { "yes" } else { "no" }
}
