//! The rules of the gate, in the order in which they are applied.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use crewlab_model::Outcome;
use crewlab_source::suggest;

use super::{Authorization, Decision, Downgraded, Release, Satisfied, Stale};
use crate::artifact::same_digest;
use crate::policy::{PolicyFile, Requirement};
use crate::record::INTEGRITY_PREFIX;
use crate::{Check, Kind, Record, Verification};

/// A record and its id.
type Entry<'a> = (&'a Record, &'a String);

/// The assumption of a proof that left a verdict open in some schedules. Older bundles hold it.
const UNSETTLED: &str = "unsettled";

/// The assumptions that a check may or may not make. A gate can rule one out for every release.
const COMMON_ASSUMPTIONS: [&str; 9] =
    ["artifact", "cases", "faults", "junit", "max_faults", "model", "sample", "service", UNSETTLED];

pub(super) struct Review<'a> {
    policy: &'a PolicyFile,
    release: &'a Release,
    answer: Authorization,
    said: BTreeSet<String>,
}

impl<'a> Review<'a> {
    pub(super) fn new(policy: &'a PolicyFile, release: &'a Release) -> Self {
        let answer = Authorization {
            decision: Decision::Authorized,
            artifact_digest: release.digest.clone(),
            reasons: Vec::new(),
            reason_codes: Vec::new(),
            satisfied: Vec::new(),
            missing: Vec::new(),
            stale: Vec::new(),
            downgraded: Vec::new(),
            not_assumed: Vec::new(),
            evaluated_at: release.now,
            policy: policy.name.clone(),
        };
        Self { policy, release, answer, said: BTreeSet::new() }
    }

    pub(super) fn decide(mut self, bundle: &Verification) -> Authorization {
        for finding in &bundle.findings {
            self.deny(&format!("{INTEGRITY_PREFIX}{}", finding.label()), &finding.detail);
        }
        if let Some(subject) = bundle.subject.as_ref().filter(|subject| !self.is_ours(subject)) {
            let ours = &self.release.digest;
            self.deny("subject_mismatch", format!("this is evidence for {subject}, not {ours}"));
        }
        if self.answer.is_authorized() {
            self.weigh(&bundle.records.iter().zip(&bundle.record_ids).collect::<Vec<_>>());
        }
        if self.answer.reasons.is_empty() {
            let demands = self.policy.checks.len() + self.policy.required.len();
            let records = self.answer.satisfied.len();
            self.answer.reasons.push(format!("demands met: {demands}; records counted: {records}"));
        }
        self.answer
    }

    fn weigh(&mut self, entries: &[Entry<'_>]) {
        entries.iter().for_each(|(record, _)| self.screen(record));
        self.policy.checks.iter().for_each(|check| self.demand(check, entries));
        self.policy.required.iter().for_each(|requirement| self.require(requirement, entries));
        self.refuse_unknown_assumptions(entries);
        self.withdraw_assumptions();
        let is_bound = self.answer.satisfied.iter().any(|record| self.is_ours(&record.subject));
        if self.answer.is_authorized() && !is_bound {
            let why = format!("no record that counts is about {}", self.release.digest);
            self.deny("subject_mismatch", why);
        }
    }

    /// What denies whichever claim the record is about, and whatever the policy asks for.
    fn screen(&mut self, record: &Record) {
        let Record { claim, kind, producer, derived_at, .. } = record;
        let forbidden = self.policy.forbid_producers_for_kinds.get(kind).into_iter().flatten();
        if record.is_overreach() || forbidden.into_iter().any(|glob| glob.matches(producer)) {
            self.deny("forbidden_producer", format!("{producer} may not call {claim} {kind}"));
        }
        if self.release.now.seconds_since(*derived_at) < -self.policy.clock_skew_s {
            let now = self.release.now;
            self.deny("future_record", format!("a record is dated {derived_at}, and it is {now}"));
        }
        if let Some(code) = claim.strip_prefix(INTEGRITY_PREFIX)
            && record.is_verifiers()
            && *kind == Kind::Failed
        {
            self.deny(code, story(record));
        }
    }

    /// A check is met only by the verifier, and only if it ran the very check that we declare.
    fn demand(&mut self, check: &Check, entries: &[Entry<'_>]) {
        let (claim, mut is_met) = (check.claim(), false);
        for &entry in entries.iter().filter(|(one, _)| one.is_verifiers() && one.claim == claim) {
            let (record, _) = entry;
            if let Some(key) = first_difference(check, record) {
                let why = format!("{claim} was sealed under a policy with another `{key}`");
                self.deny("check_mismatch", why);
            } else if record.outcome() != Outcome::Pass {
                self.reject(record);
            } else if self.is_bound(record) && self.is_good_enough(entry, check.min_kind()) {
                self.count(&claim, entry);
                is_met = true;
            }
        }
        if !is_met {
            self.miss(&claim, &claim);
        }
    }

    /// Every claim that the pattern matches needs an acceptable record of its own.
    fn require(&mut self, requirement: &Requirement, entries: &[Entry<'_>]) {
        let pattern = &requirement.claim_pattern;
        let matching = || entries.iter().filter(|(record, _)| pattern.matches(&record.claim));
        let refuted: BTreeSet<&String> = matching()
            .filter(|(record, _)| record.is_verifiers() && record.outcome() != Outcome::Pass)
            .map(|(record, _)| &record.claim)
            .collect();
        let tolerates_failure = requirement.zero_failed == Some(false);

        let mut is_met: BTreeMap<&String, bool> = BTreeMap::new();
        for &entry in matching() {
            let (record, _) = entry;
            let is_failure = record.outcome() == Outcome::Fail;
            if is_failure && tolerates_failure {
                continue;
            } else if is_failure {
                self.reject(record);
            }
            let counts = !is_failure
                && self.is_acceptable(requirement, entry)
                && !refuted.contains(&record.claim);
            *is_met.entry(&record.claim).or_default() |= counts;
            if counts {
                self.count(&pattern.text, entry);
            }
        }
        let unmet = is_met.iter().find(|(_, is_met)| !**is_met).map(|(claim, _)| *claim);
        if !requirement.optional && (is_met.is_empty() || unmet.is_some()) {
            self.miss(&pattern.text, unmet.unwrap_or(&pattern.text));
        }
    }

    fn is_acceptable(&mut self, requirement: &Requirement, entry: Entry<'_>) -> bool {
        let (record @ Record { claim, producer, .. }, _) = entry;
        if requirement.bind_subject && !self.is_bound(record) {
            return false;
        }
        if let Some(needed) = requirement.producer.as_ref().filter(|needed| *needed != producer) {
            self.deny("wrong_producer", format!("{claim} is from {producer}, not {needed}"));
            return false;
        }
        self.is_good_enough(entry, requirement.min_kind.unwrap_or(Kind::EmpiricallyValidated))
    }

    fn is_ours(&self, subject: &str) -> bool {
        same_digest(subject, &self.release.digest)
    }

    fn is_bound(&mut self, Record { claim, subject, .. }: &Record) -> bool {
        let is_ours = self.is_ours(subject);
        if !is_ours {
            self.deny("subject_mismatch", format!("{claim} is about {subject}"));
        }
        is_ours
    }

    /// Whether a record is fresh and strong enough. One that is not denies nothing by itself, since
    /// another may serve.
    fn is_good_enough(&mut self, (record, id): Entry<'_>, min_kind: Kind) -> bool {
        let (claim, record_id, derived_at) = (record.claim.clone(), id.clone(), record.derived_at);
        let (age_s, most) = (self.release.now.seconds_since(derived_at), self.policy.max_age_s);
        let kind = if record.outcome() == Outcome::Pass { record.kind } else { Kind::Unknown };
        let min_kind = min_kind.max(Kind::EmpiricallyValidated);
        if age_s > most {
            self.remark("stale", format!("{claim} dates from {derived_at}, over {most} s ago"));
            self.answer.stale.push(Stale { record_id, claim, derived_at, age_s });
        } else if kind < min_kind {
            self.remark("downgraded", format!("{claim} is {kind}, where {min_kind} is needed"));
            self.answer.downgraded.push(Downgraded { record_id, claim, kind, min_kind });
        }
        age_s <= most && kind >= min_kind
    }

    /// A misspelt assumption would withdraw nothing, and so let the release through.
    fn refuse_unknown_assumptions(&mut self, entries: &[Entry<'_>]) {
        let made = entries.iter().flat_map(|(record, _)| &record.assumptions).map(String::as_str);
        let known: BTreeSet<&str> = made.chain(COMMON_ASSUMPTIONS).collect();
        for given in &self.release.invalidated {
            if !known.iter().any(|known| names_assumption(given, known)) {
                let names = BTreeSet::from_iter(known.iter().copied().map(name_of));
                let hint = suggest(name_of(given), names);
                self.deny("unknown_assumption", format!("nothing here assumes `{given}`; {hint}"));
            }
        }
    }

    fn withdraw_assumptions(&mut self) {
        let invalidated = &self.release.invalidated;
        let is_invalid = |assumption: &&String| {
            name_of(assumption) == UNSETTLED
                || invalidated.iter().any(|invalid| names_assumption(invalid, assumption))
        };
        let made = || self.answer.satisfied.iter().flat_map(|record| &record.assumptions);
        let is_unmade = |invalid: &&String| !made().any(|made| names_assumption(invalid, made));
        self.answer.not_assumed = invalidated.iter().filter(is_unmade).cloned().collect();
        for record in std::mem::take(&mut self.answer.satisfied) {
            let Some(assumption) = record.assumptions.iter().find(is_invalid) else {
                self.answer.satisfied.push(record);
                continue;
            };
            let is_unsettled = name_of(assumption) == UNSETTLED;
            let code = if is_unsettled { "unknown_result" } else { "assumption_invalidated" };
            self.deny(code, format!("{} assumes {assumption}", record.claim));
            if !self.answer.missing.contains(&record.claim_pattern) {
                self.answer.missing.push(record.claim_pattern);
            }
        }
    }

    fn count(&mut self, pattern: &str, (record, id): Entry<'_>) {
        self.answer.satisfied.push(Satisfied {
            claim_pattern: pattern.to_owned(),
            claim: record.claim.clone(),
            record_id: id.clone(),
            kind: record.kind,
            producer: record.producer.clone(),
            subject: record.subject.clone(),
            assumptions: record.assumptions.clone(),
        });
    }

    /// Denies for a record that does not hold, with the verifier's own reasons if it gave any.
    fn reject(&mut self, record: &Record) {
        let objections = if record.is_verifiers() { record.objections() } else { Vec::new() };
        for objection in &objections {
            self.deny(&objection.code, format!("{}: {}", record.claim, objection.explanation));
        }
        if objections.is_empty() {
            let failed = record.outcome() == Outcome::Fail;
            let code = if failed { "failed_record" } else { "unknown_result" };
            self.deny(code, format!("{}: {}", record.claim, story(record)));
        }
    }

    fn miss(&mut self, pattern: &str, claim: &str) {
        self.deny("missing", format!("{claim} has no acceptable record"));
        self.answer.missing.push(pattern.to_owned());
    }

    fn deny(&mut self, code: &str, why: impl Display) {
        self.answer.decision = Decision::Denied;
        self.remark(code, why);
    }

    fn remark(&mut self, code: &str, why: impl Display) {
        if self.said.insert(code.to_owned()) {
            self.answer.reason_codes.push(code.to_owned());
        }
        let reason = format!("{code}: {why}");
        if self.said.insert(reason.clone()) {
            self.answer.reasons.push(reason);
        }
    }
}

fn first_difference(check: &Check, record: &Record) -> Option<String> {
    let (ours, none) = (check.declaration(), serde_json::Map::new());
    let sealed = record.result.get("check").and_then(|check| check.as_object()).unwrap_or(&none);
    ours.keys().chain(sealed.keys()).find(|&key| ours.get(key) != sealed.get(key)).cloned()
}

/// `max_faults` names `max_faults: 2`, as does the whole text. Letter case, spaces, `-` and `_` make
/// no difference.
fn names_assumption(given: &str, assumption: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let is_gap = |letter: &char| letter.is_whitespace() || matches!(letter, '-' | '_');
        text.chars().filter(move |letter| !is_gap(letter)).flat_map(char::to_lowercase)
    }
    [name_of(assumption), assumption].iter().any(|text| letters(text).eq(letters(given)))
}

fn name_of(assumption: &str) -> &str {
    assumption.split_once(':').map_or(assumption, |(name, _)| name)
}

/// A gate repeats the verifier's words, and never a reporter's.
fn story(record: &Record) -> String {
    match record.explanation() {
        told if record.is_verifiers() && !told.is_empty() => told.to_owned(),
        _ => format!("{} gives it as {}", record.producer, record.outcome()),
    }
}
