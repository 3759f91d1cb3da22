//! Admission: checks a record without trusting its numbers, or the procedure that wrote it.
//!
//! It works out for itself which steps the protocol calls for, who won, and what each step costs. It
//! shares with the procedure only the meaning of the protocol's words and the layout of the summary.

mod calls;
mod entries;
mod forecast;
mod order;

use serde::Serialize;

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

fn require(
    holds: bool,
    code: &'static str,
    reason: impl FnOnce() -> String,
) -> Result<(), Objection> {
    if holds { Ok(()) } else { Err(Objection { code, reason: reason() }) }
}

pub(crate) fn admit(
    plan: &Plan,
    record: Result<Record, Error>,
    report: &str,
) -> Result<Admission, Error> {
    let mut executions = 0;
    let record = record.map_err(|error| match error {
        Error::CorruptRecord | Error::Input(_) => {
            Objection { code: "corrupt_record", reason: error.to_string() }.after(0)
        }
        other => other,
    })?;
    let (receipts, calls, corrected) = examine(plan, &record, report, &mut executions)
        .map_err(|objection| objection.after(executions))?;
    Ok(Admission {
        executions,
        receipts,
        calls,
        corrected,
        record: record.digest,
        summary: record.summary,
    })
}

impl Objection {
    fn after(self, executions: u64) -> Error {
        Error::NotAdmitted { code: self.code, reason: self.reason, executions }
    }
}

/// The checks that need no engine come first. Gives the number of receipts and of calls replayed, and what has
/// since been corrected.
fn examine(
    plan: &Plan,
    record: &Record,
    report: &str,
    executions: &mut u64,
) -> Result<(u64, u64, Vec<String>), Objection> {
    let findings = Findings::new(&record.ledger, plan.digest);
    check_freeze(plan, record)?;
    order::check(plan, &record.ledger, &findings)?;
    if let Some(reason) = plan.disqualification(&findings) {
        return Err(Objection { code: "unqualified", reason });
    }
    let mut examiner = entries::Examiner::new(plan, &findings, executions);
    let (allowed, mut charged) = (plan.protocol.allowances.admission, 0);
    for entry in &record.ledger {
        let before = *examiner.executions;
        examiner.examine(entry)?;
        // What a proof takes cannot be known at the freeze. It has just been seen to take what the
        // ledger says, and that is within the allowance for proofs.
        if entry.intent.step.stage != Stage::Proof {
            charged += *examiner.executions - before;
        }
        require(charged <= allowed, "allowance_exhausted", || {
            format!("admission is allowed {allowed} executions")
        })?;
    }
    let calls = calls::check(plan, &record.ledger)?;
    let summary = Summary::of(plan, &record.ledger, true);
    require(summary == record.summary, "changed_summary", || {
        "the summary does not follow from the ledger".to_owned()
    })?;
    let is_true = report::render(plan, &summary).split_whitespace().eq(report.split_whitespace());
    require(is_true, "changed_report", || {
        "REPORT.md is missing, or does not follow from the record".to_owned()
    })?;
    Ok((examiner.receipts(), calls, examiner.corrected))
}

fn check_freeze(plan: &Plan, record: &Record) -> Result<(), Objection> {
    let frozen = record.ledger.iter().enumerate().find_map(|(index, entry)| match &entry.finding {
        Finding::Freeze(freeze) => Some((index, freeze)),
        _ => None,
    });
    let (index, freeze) = frozen.ok_or(Objection {
        code: "missing_trial",
        reason: "the study was never frozen".to_owned(),
    })?;
    if let Some(change) = plan.change_since(freeze) {
        let code = match () {
            _ if freeze.protocol != plan.protocol_digest() => "changed_protocol",
            _ if freeze.commitment != plan.seed.map(|seed| seed.commitment()) => "changed_seed",
            _ => "changed_case",
        };
        return Err(Objection { code, reason: format!("{change} is not the one that was frozen") });
    }
    let is_whole = freeze.qualification == record::untimed_digest(&record.ledger[..index]);
    require(is_whole, "changed_qualification", || {
        "the ledger before the freeze is not the one that was frozen".to_owned()
    })
}
