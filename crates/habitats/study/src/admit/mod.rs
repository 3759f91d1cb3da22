//! Admission: checks a record without trusting its numbers, or the procedure that wrote it.
//!
//! It works out for itself which steps the protocol calls for, who won, and what each step costs. It
//! shares with the procedure only the meaning of the protocol's words and the layout of the summary.

mod calls;
mod entries;
mod forecast;
mod order;

use serde::Serialize;

use self::entries::Examiner;
pub(crate) use self::forecast::executions_max;
use crate::entry::{Finding, Stage};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::record::{self, Record};
use crate::{Error, Summary, report};

/// A study that follows from its record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Admission {
    /// How often admission started the engine.
    pub executions: u64,
    /// The distinct receipts that it replayed.
    pub receipts: u64,
    /// The calls of entrants that it answered again. Their runs are not among its executions.
    pub calls: u64,
    /// What held by the rules of the release that recorded it, and is otherwise today, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrected: Vec<String>,
    /// The digest of the record.
    pub record: crewlab_model::Digest,
    /// What the study found. A study that did not pass can be admitted too.
    pub summary: Summary,
}

/// Something that does not follow.
struct Objection {
    code: &'static str,
    reason: String,
}

impl Objection {
    fn new(code: &'static str, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }

    fn after(self, executions: u64) -> Error {
        Error::NotAdmitted { code: self.code, reason: self.reason, executions }
    }
}

fn require<R: Into<String>>(
    holds: bool,
    code: &'static str,
    reason: impl FnOnce() -> R,
) -> Result<(), Objection> {
    if holds { Ok(()) } else { Err(Objection::new(code, reason())) }
}

pub(crate) fn admit(
    plan: &Plan,
    record: Result<Record, Error>,
    report: &str,
) -> Result<Admission, Error> {
    let record = record.map_err(|error| match error {
        Error::CorruptRecord | Error::Input(_) => {
            Objection::new("corrupt_record", error.to_string()).after(0)
        }
        other => other,
    })?;
    let findings = Findings::new(&record.ledger, plan.digest);
    let mut examiner = Examiner::new(plan, &findings);
    let examined = examine(&mut examiner, &record, report);
    Ok(Admission {
        calls: examined.map_err(|objection| objection.after(examiner.executions))?,
        executions: examiner.executions,
        receipts: examiner.receipts(),
        corrected: examiner.corrected,
        record: record.digest,
        summary: record.summary,
    })
}

/// The checks that need no engine come first. Gives the number of calls that were answered again.
fn examine(examiner: &mut Examiner<'_>, record: &Record, report: &str) -> Result<u64, Objection> {
    let Examiner { plan, findings, .. } = *examiner;
    check_freeze(plan, record)?;
    order::check(plan, &record.ledger, findings)?;
    if let Some(reason) = plan.disqualification(findings) {
        return Err(Objection::new("unqualified", reason));
    }
    let (allowed, mut charged) = (plan.protocol.allowances.admission, 0);
    for entry in &record.ledger {
        let before = examiner.executions;
        examiner.examine(entry)?;
        // What a proof takes cannot be known at the freeze. It has just been seen to take what the
        // ledger says, and that is within the allowance for proofs.
        if entry.intent.step.stage != Stage::Proof {
            charged += examiner.executions - before;
        }
        require(charged <= allowed, "allowance_exhausted", || {
            format!("admission is allowed {allowed} executions")
        })?;
    }
    let calls = calls::check(plan, &record.ledger)?;
    let summary = Summary::of(plan, &record.ledger, true);
    require(
        summary == record.summary,
        "changed_summary",
        || "the summary does not follow from the ledger",
    )?;
    let is_true = report::render(plan, &summary).split_whitespace().eq(report.split_whitespace());
    require(
        is_true,
        "changed_report",
        || "REPORT.md is missing, or does not follow from the record",
    )?;
    Ok(calls)
}

fn check_freeze(plan: &Plan, record: &Record) -> Result<(), Objection> {
    let frozen = record.ledger.iter().enumerate().find_map(|(index, entry)| match &entry.finding {
        Finding::Freeze(freeze) => Some((index, freeze)),
        _ => None,
    });
    let (index, freeze) =
        frozen.ok_or_else(|| Objection::new("missing_trial", "the study was never frozen"))?;
    if let Some(change) = plan.change_since(freeze) {
        let code = match () {
            _ if freeze.protocol != plan.protocol_digest() => "changed_protocol",
            _ if freeze.commitment != plan.seed.map(|seed| seed.commitment()) => "changed_seed",
            _ => "changed_case",
        };
        return Err(Objection::new(code, format!("{change} is not the one that was frozen")));
    }
    let is_whole = freeze.qualification == record::untimed_digest(&record.ledger[..index]);
    require(
        is_whole,
        "changed_qualification",
        || "the ledger before the freeze is not the one that was frozen",
    )
}
