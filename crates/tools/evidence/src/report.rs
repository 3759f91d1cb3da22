//! What the reporter says, and what the verifier makes of it.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, Source};
use serde::Deserialize;
use serde_json::json;

use crate::record::{AGENT_PREFIX, INTEGRITY_PREFIX, VERIFIER};
use crate::{Artifact, Claim, Kind, Record, Time};

const FORMAT: &str = "crewlab.report.v1";

/// The reporter's clock is another machine's, and may be this far ahead of the verifier's.
const CLOCK_SKEW_SECONDS_MAX: f64 = 60.0;

/// A reporter's records. Nothing in them is believed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    records: Vec<Record>,
}

/// A report beside the verifier's own results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Audit {
    /// What to seal: the reported records that were confirmed, then the verifier's own, then one
    /// failed record for each way in which the report is at fault.
    pub records: Vec<Record>,
    /// Reported claims that the verifier did not work out, and so leaves out.
    pub ignored: Vec<String>,
}

impl Report {
    /// The report of `agent` on `claims`.
    pub fn new(agent: &str, artifact: &Artifact, claims: &[Claim], now: Time) -> Self {
        let producer = format!("{AGENT_PREFIX}{}", agent.trim_start_matches(AGENT_PREFIX));
        let records = claims.iter().map(|claim| claim.record(&producer, artifact, now)).collect();
        Self { records }
    }

    /// Reads a report.
    ///
    /// # Errors
    /// `invalid_report` for another format or version, or those of [`Source::json`].
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Head {
            format: Option<String>,
        }
        #[derive(Deserialize)]
        struct Body {
            records: Vec<Record>,
        }
        if source.json::<Head>()?.format.as_deref() != Some(FORMAT) {
            return Err(Diagnostic::error("invalid_report", format!("this is not a `{FORMAT}`"))
                .with_hint("write one with `crewlab evidence report`")
                .in_file(source.name()));
        }
        source.json().map(|Body { records }| Self { records })
    }

    /// The text to store.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", json!({"format": FORMAT, "records": self.records}))
    }

    /// The records, in order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// Holds the report against what the verifier itself found of `artifact`.
    pub fn audit(&self, artifact: &Artifact, recomputed: &[Claim], now: Time) -> Audit {
        let own: Vec<Record> =
            recomputed.iter().map(|claim| claim.record(VERIFIER, artifact, now)).collect();
        let by_claim: BTreeMap<&str, &Record> = own.iter().map(|one| (&*one.claim, one)).collect();
        let (mut confirmed, mut ignored, mut violations) =
            (BTreeMap::new(), BTreeSet::new(), vec![]);
        for (position, reported) in self.records.iter().enumerate() {
            let own = by_claim.get(&*reported.claim).copied();
            match (violation_in(reported, own, now), own) {
                (Some(violation), _) => violations.push(violation),
                (None, Some(_)) => drop(confirmed.insert(&reported.claim, (position, reported))),
                (None, None) => drop(ignored.insert(reported.claim.clone())),
            }
        }
        violations.extend(self.omissions(&own));

        // However long the report, the bundle has one record for each kind of violation in it.
        let mut kinds = BTreeSet::new();
        violations.retain(|violation| kinds.insert(violation.name.clone()));
        let mut confirmed: Vec<_> = confirmed.into_values().collect();
        confirmed.sort_by_key(|&(position, _)| position);

        let mut hashed = Claim::new("artifact:digest", Outcome::Pass);
        hashed.explanation = format!("{} is {}", artifact.name(), artifact.digest());
        let last = [hashed].into_iter().chain(violations);
        let records = (confirmed.into_iter().map(|(_, record)| record.clone()))
            .chain(own.iter().cloned())
            .chain(last.map(|claim| claim.record(VERIFIER, artifact, now)))
            .collect();
        Audit { records, ignored: ignored.into_iter().collect() }
    }

    fn omissions<'a>(&'a self, own: &'a [Record]) -> impl Iterator<Item = Claim> + 'a {
        let reported: BTreeSet<&str> = self.records.iter().map(|one| &*one.claim).collect();
        own.iter()
            .filter(move |own| own.outcome() == Outcome::Fail && !reported.contains(&*own.claim))
            .map(|own| {
                violation("failure_omitted", &own.claim, "fails, and the report leaves it out")
            })
    }
}

/// The first thing wrong with a reported record, given the verifier's own on the same claim.
fn violation_in(reported: &Record, own: Option<&Record>, now: Time) -> Option<Claim> {
    let Record { claim, kind, producer, subject, derived_at, .. } = reported;
    let (code, what) = if !producer.starts_with(AGENT_PREFIX) {
        ("forbidden_producer", format!("is reported in the name of `{producer}`"))
    } else if reported.is_overreach() {
        ("forbidden_producer", format!("is called {kind} by {producer}; only the verifier may"))
    } else if derived_at.seconds_since(now) > CLOCK_SKEW_SECONDS_MAX {
        ("future_record", format!("is dated {derived_at}, and was sealed at {now}"))
    } else if *subject != own?.subject {
        ("subject_mismatch", format!("was reported of another artifact, {subject}"))
    } else if reported.inputs_hash != own?.inputs_hash {
        ("report_inputs_mismatch", "was reported on other inputs than the policy's".to_owned())
    } else {
        ("agent_report_mismatch", difference(reported, own?)?)
    };
    let mut violation = violation(code, claim, &what);
    violation.note("agent_producer", producer.clone());
    Some(violation)
}

fn difference(reported: &Record, own: &Record) -> Option<String> {
    if reported.kind != own.kind.min(Kind::EmpiricallyValidated) {
        return Some(format!("was reported {}, and is {}", reported.kind, own.kind));
    }
    if reported.assumptions != own.assumptions {
        return Some("was reported with other assumptions".to_owned());
    }
    // Wording may differ between the releases that the two sides run.
    let is_prose = |key: &str| matches!(key, "explanation" | "objections");
    let mut keys = own.result.keys().chain(reported.result.keys());
    let key =
        keys.find(|&key| !is_prose(key) && reported.result.get(key) != own.result.get(key))?;
    Some(format!("was reported with another `{key}` than the verifier finds"))
}

fn violation(code: &str, claim: &str, what: &str) -> Claim {
    let mut violation = Claim::new(format!("{INTEGRITY_PREFIX}{code}"), Outcome::Fail);
    violation.explanation = format!("{claim} {what}");
    violation.note("claim", claim);
    violation
}
