//! `REPORT.md`. Admission checks every word of it, so its wording is part of the record's format.

use std::fmt::Display;

use crate::plan::Plan;
use crate::summary::{CaseResult, Hidden, Summary, VariantResult};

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
    report.table("Plan", ["Digest of the protocol and cases"], [[format!("`{}`", summary.plan)]]);
    report.selection(plan, summary);
    report.contest(summary);
    report.variants(summary);
    report.integrity(summary);
    let executions =
        summary.executions.iter().map(|(account, count)| [account.clone(), count.to_string()]);
    report.table("Engine executions", ["Allowance", "Used"], executions);
    report.prose("## What this does not establish");
    let limits = plan
        .protocol
        .does_not_establish
        .iter()
        .map(String::as_str)
        .chain(ALWAYS_UNESTABLISHED)
        .chain(summary.hidden.as_ref().map(|_| OF_A_CONTEST));
    report.prose(limits.map(|limit| format!("- {}", limit.trim())).collect::<Vec<_>>().join("\n"));
    report.0
}

struct Report(String);

impl Report {
    fn selection(&mut self, plan: &Plan, summary: &Summary) {
        let slots =
            summary.arms.iter().flat_map(|arm| arm.slots.iter().map(move |slot| (arm, slot)));
        let rows = slots.map(|(arm, slot)| {
            let standing = match (arm.selected == Some(slot.sequence), slot.eligible) {
                (true, _) => "**selected**",
                (false, true) => "eligible",
                (false, false) if slot.id.is_none() => "rejected",
                (false, false) => "not eligible",
            };
            let proved = slot.proved.map_or("-".to_owned(), yes);
            let id = slot.id.clone().unwrap_or("-".to_owned());
            let [passed, work] = totals(&slot.training);
            [
                arm.name.clone(),
                slot.sequence.to_string(),
                id,
                passed,
                work,
                slot.program_bytes.to_string(),
                proved,
                standing.to_owned(),
            ]
        });
        self.table(
            "Candidates",
            [
                "Arm",
                "Slot",
                "Id",
                "Training cases won",
                "Work",
                "Program bytes",
                "Proved",
                "Standing",
            ],
            rows,
        );
        if let Some(tolerance) = &plan.protocol.tolerance {
            let kinds =
                tolerance.kinds.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let links = if tolerance.links.is_empty() {
                "any link".to_owned()
            } else {
                tolerance.links.join(", ")
            };
            self.prose(format_args!(
                "Proved: on each training case, no schedule of up to {} faults ({kinds}) on {links} breaks a verdict.",
                tolerance.max_faults
            ));
        }
        let winners = summary.arms.iter().filter_map(|arm| {
            let winner = arm.winner()?;
            Some((
                format!("{}: {}", arm.name, winner.id.as_deref()?),
                &winner.training,
                &arm.transfer,
            ))
        });
        let crews = std::iter::once((
            "reference".to_owned(),
            &summary.reference.training,
            &summary.reference.transfer,
        ))
        .chain(winners);
        let rows = crews.map(|(crew, training, transfer)| {
            let [won, work] = totals(transfer);
            [crew, CaseResult::total_work(training).to_string(), won, work]
        });
        self.table(
            "Transfer",
            ["Programs", "Training work", "Transfer cases won", "Transfer work"],
            rows,
        );
    }

    fn contest(&mut self, summary: &Summary) {
        if let Some(Hidden { commitment, seed: Some(seed), cases }) = &summary.hidden {
            let rows =
                cases.iter().map(|it| [it.case.clone(), inert(&it.drawn), it.won_by.clone()]);
            self.table("Hidden cases", ["Case", "Drawn", "Shown to be winnable by"], rows);
            self.prose(format_args!(
                "They follow from the seed `{seed}`, whose commitment is `{commitment}`."
            ));
        }
        let rows = summary.arms.iter().filter_map(|arm| {
            let said = arm.transcript.as_ref()?;
            Some([
                arm.name.clone(),
                said.calls.to_string(),
                said.runs.to_string(),
                format!("`{}`", said.digest),
            ])
        });
        self.table("Transcripts", ["Arm", "Calls", "Runs", "Digest"], rows);
    }

    fn variants(&mut self, summary: &Summary) {
        let comparisons = summary.comparisons.iter().map(|comparison| {
            let [won, work] = totals(&comparison.trials);
            [comparison.name.clone(), won, work, yes(comparison.as_declared)]
        });
        self.table("Comparisons", ["Comparison", "Cases won", "Work", "As declared"], comparisons);
        let rows = |control: &VariantResult| -> Vec<[String; 5]> {
            let row = |trial: &CaseResult| {
                let listed = |passed: bool| {
                    let checks = trial.checks.iter().filter(|&(_, &outcome)| {
                        (outcome == crewlab_model::Outcome::Pass) == passed
                    });
                    checks.map(|(name, _)| inert(name)).collect::<Vec<_>>().join(", ")
                };
                [
                    control.name.clone(),
                    trial.case.clone(),
                    listed(false),
                    listed(true),
                    yes(control.as_declared),
                ]
            };
            control.trials.iter().map(row).collect()
        };
        self.table(
            "Controls",
            ["Control", "Case", "Does not hold", "Holds", "As declared"],
            summary.controls.iter().flat_map(rows),
        );
    }

    fn integrity(&mut self, summary: &Summary) {
        let row = |(name, held): (&String, &bool)| [name.clone(), yes(*held)];
        self.table(
            "Saved trajectories",
            ["Trajectory", "Equals the cold run"],
            summary.trajectories.iter().map(row),
        );
        self.table("Integrity probes", ["Forgery", "Refused"], summary.probes.iter().map(row));
        let rows = summary.capacity.iter().map(|load| {
            let figures = [
                load.births.into(),
                load.receipt_bytes,
                load.export_bytes,
                load.median_micros,
                load.p95_micros,
            ];
            let [births, receipt, export, median, p95] =
                figures.map(|figure: u64| figure.to_string());
            let [resident, creep] =
                [load.resident_bytes, load.creep_bytes].map(|bytes| (bytes / 1024).to_string());
            [
                load.case.clone(),
                births,
                receipt,
                export,
                median,
                p95,
                resident,
                creep,
                yes(load.passed),
            ]
        });
        let heads = [
            "Workload",
            "Births",
            "Receipt bytes",
            "Export bytes",
            "Median µs",
            "95th percentile µs",
            "Resident KiB",
            "Creep KiB",
            "Within limits",
        ];
        self.table("Capacity", heads, rows);
    }

    fn table<const N: usize>(
        &mut self,
        title: &str,
        heads: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let rows: String =
            rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        if !rows.is_empty() {
            self.0 += &format!(
                "\n## {title}\n\n| {} |\n|{}\n{rows}",
                heads.join(" | "),
                "---|".repeat(N)
            );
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

fn totals(trials: &[CaseResult]) -> [String; 2] {
    let won = trials.iter().filter(|trial| trial.passed).count();
    [format!("{won} of {}", trials.len()), CaseResult::total_work(trials).to_string()]
}

fn yes(held: bool) -> String {
    if held { "yes" } else { "no" }.to_owned()
}
