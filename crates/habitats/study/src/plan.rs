//! A protocol together with its cases, known to fit each other.

use crewlab_experiment::Limits;
use crewlab_habitat::Trial;
use crewlab_model::Digest;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};
use indexmap::IndexMap;

use crate::findings::Findings;
use crate::protocol::{Arm, Protocol, Variant};
use crate::record::{Graded, Ruling, Stage, Step, compact};
use crate::submission::Programs;
use crate::{Error, check, edit};

pub(crate) struct Plan {
    pub(crate) protocol: Protocol,
    pub(crate) source: Source,
    /// Training, transfer, and then any other capacity workloads.
    pub(crate) cases: IndexMap<String, Trial>,
    pub(crate) case_digests: IndexMap<String, Digest>,
    pub(crate) digest: Digest,
}

impl Plan {
    pub(crate) fn new(
        source: Source,
        open: impl Fn(&Protocol, &str) -> Result<Trial, Diagnostics>,
    ) -> Result<Self, Error> {
        let protocol = check::protocol(&source)?;
        let workloads = protocol.workloads().iter().map(|workload| &workload.case);
        let mut cases = IndexMap::new();
        for name in protocol.cases().chain(workloads) {
            if !cases.contains_key(name) {
                cases.insert(name.clone(), open(&protocol, name)?);
            }
        }
        let case_digests: IndexMap<_, _> =
            cases.iter().map(|(name, case)| (name.clone(), Digest::of(&case.to_bytes()))).collect();
        let digest = Digest::of(source.text().as_bytes()).then(&compact(&case_digests));
        let plan = Self { protocol, source, cases, case_digests, digest };
        check::against_cases(&plan)?;
        Ok(plan)
    }

    pub(crate) fn protocol_digest(&self) -> Digest {
        Digest::of(self.source.text().as_bytes())
    }

    /// The case that holds the reference programs.
    pub(crate) fn first_case(&self) -> &Trial {
        &self.cases[0]
    }

    /// `case` with `programs` put in and then `variant` applied, or why that cannot be done.
    pub(crate) fn trial(
        &self,
        case: &str,
        programs: Option<&Programs>,
        variant: Option<&Variant>,
    ) -> Result<Trial, String> {
        let mut trial = self.cases[case].clone();
        if let Some(programs) = programs {
            trial = programs.put_in(&trial).map_err(|problems| problems.to_string())?;
        }
        let Some(variant) = variant else { return Ok(trial) };
        let experiment = edit::apply(&variant.edits, &trial)?;
        let experiment =
            experiment.validate(Limits::CREWLAB).map_err(|problems| problems.to_string())?;
        Trial::new(experiment, trial.contract().clone(), trial.names().clone())
            .map_err(|error| error.to_string())
    }

    /// As [`trial`](Self::trial), with the programs that `arm` selected.
    pub(crate) fn selected_trial(
        &self,
        findings: &Findings<'_>,
        arm: Option<&str>,
        case: &str,
        variant: Option<&Variant>,
    ) -> Result<Trial, String> {
        let Some(arm) = arm else { return self.trial(case, None, variant) };
        let winner = findings.winner(arm).ok_or_else(|| format!("arm `{arm}` selected nothing"))?;
        self.trial(case, Some(&self.programs(findings, arm, winner.sequence)?), variant)
    }

    /// The programs in a slot that was accepted.
    pub(crate) fn programs(
        &self,
        findings: &Findings<'_>,
        arm: &str,
        slot: u32,
    ) -> Result<Programs, String> {
        let filed =
            findings.filed(&Stage::Submission.of(arm).slot(slot)).ok_or("the slot is empty")?;
        if let Ruling::Rejected(reason) = &filed.ruling {
            return Err(reason.clone());
        }
        let arm = self.protocol.arm(Some(arm)).map_err(|problem| problem.to_string())?;
        let (_, programs) =
            filed.submission.vet(self, arm, slot).map_err(|problems| problems.to_string())?;
        Ok(programs)
    }

    /// The step whose trial stands as the reference for `case`.
    pub(crate) fn reference_step(&self, case: &str) -> Step {
        if self.protocol.qualification.reuse {
            Stage::Qualification.on(case)
        } else {
            Stage::Reference.on(case)
        }
    }
}

impl Protocol {
    /// The arm of this name; with no name, the only one.
    pub(crate) fn arm(&self, name: Option<&str>) -> Result<&Arm, Diagnostic> {
        let found = match (name, &self.arms[..]) {
            (None, [only]) => Some(only),
            _ => self
                .arms
                .iter()
                .find(|arm| name.is_some_and(|name| arm.name.eq_ignore_ascii_case(name))),
        };
        found.ok_or_else(|| {
            let message = name.map_or("name an arm with --arm".to_owned(), |name| {
                format!("there is no arm called `{name}`")
            });
            let known = self.arms.iter().map(|arm| arm.name.as_str());
            Diagnostic::error("unknown_arm", message)
                .with_hint(suggest(name.unwrap_or_default(), known))
        })
    }
}

impl Variant {
    /// The first way in which `trial` is not what this variant declares, if any.
    pub(crate) fn surprise(&self, trial: &Graded) -> Option<String> {
        let unexpected = |names: &[String], expected| {
            names
                .iter()
                .find(|name| trial.checks.get(*name) != Some(&expected))
                .map(|name| format!("`{name}` should {expected}"))
        };
        unexpected(&self.fails, crewlab_model::Outcome::Fail).or_else(|| trial.unmet(&self.holds))
    }

    /// As a control, it must also run to the end, and fall short of full success.
    pub(crate) fn surprise_as_control(&self, trial: &Graded) -> Option<String> {
        let succeeded = || trial.passed.then(|| "it succeeds in full".to_owned());
        trial
            .unmet(&[crate::cold::COMPLETE.to_owned()])
            .or_else(succeeded)
            .or_else(|| self.surprise(trial))
    }
}

impl Graded {
    /// The first of `checks` that did not pass, in words.
    pub(crate) fn unmet(&self, checks: &[String]) -> Option<String> {
        let unmet = checks
            .iter()
            .find(|name| self.checks.get(*name) != Some(&crewlab_model::Outcome::Pass));
        unmet.map(|name| format!("`{name}` should pass"))
    }
}
