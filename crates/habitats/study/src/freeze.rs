//! What must hold before a study is frozen, and what may not change after.

use crewlab_model::Digest;

use crate::Error;
use crate::entry::{Entry, Finding, Freeze, Stage};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::protocol::Variant;

impl Plan {
    /// Inputs and formats are frozen, not sources or the executable: a later release can carry on.
    pub(crate) fn freeze(&self, qualification: Digest) -> Freeze {
        let formats = [("record", 1), ("receipt", 1), ("habitat", 1), ("bundle", 1)];
        let formats =
            formats.into_iter().map(|(format, version)| (format.to_owned(), version)).collect();
        Freeze {
            protocol: self.protocol_digest(),
            cases: self.case_digests.clone(),
            formats,
            qualification,
            commitment: self.seed.map(|seed| seed.commitment()),
        }
    }

    pub(crate) fn check_frozen(&self, ledger: &[Entry]) -> Result<(), Error> {
        let frozen = ledger.iter().find_map(|entry| match &entry.finding {
            Finding::Freeze(freeze) => Some(freeze),
            _ => None,
        });
        frozen
            .and_then(|frozen| self.change_since(frozen))
            .map_or(Ok(()), |change| Err(Error::Changed(change)))
    }

    /// What is no longer as it was frozen.
    pub(crate) fn change_since(&self, frozen: &Freeze) -> Option<String> {
        let now = self.freeze(frozen.qualification);
        let changed_case =
            now.cases.iter().find(|&(name, digest)| frozen.cases.get(name) != Some(digest));
        match changed_case {
            _ if now.protocol != frozen.protocol => Some("the protocol".to_owned()),
            _ if now.commitment != frozen.commitment => Some("the seed".to_owned()),
            Some((name, _)) if name.contains('/') => Some(format!("`{name}`")),
            Some((name, _)) => Some(format!("the case `{name}`")),
            None => (now != *frozen).then(|| "the list of cases, witnesses or formats".to_owned()),
        }
    }

    /// Why the qualifying trials do not allow a freeze.
    pub(crate) fn disqualification(&self, findings: &Findings<'_>) -> Option<String> {
        let of_reference = |case: &String| {
            let trial = findings.trial(&Stage::Qualification.on(case))?;
            let unmet =
                self.shortfall(case, trial).filter(|_| self.won_by(findings, case).is_none())?;
            let drawn = self.drawn.get(case).map(|drawn| format!(" ({drawn})")).unwrap_or_default();
            let others = if self.witnesses.is_empty() { "" } else { ", and no witness wins it" };
            Some(format!("with the reference programs on `{case}`{drawn}, {unmet}{others}"))
        };
        let of_control = |(control, case): (&Variant, &String)| {
            let trial = findings.trial(&Stage::Qualification.of(&control.name).on(case));
            let mismatch =
                trial.map_or(Some("it cannot be run".to_owned()), |it| control.mismatch(it))?;
            Some(format!("in the control `{}` on `{case}`, {mismatch}", control.name))
        };
        self.protocol
            .cases()
            .find_map(of_reference)
            .or_else(|| self.protocol.qualifying_controls().find_map(of_control))
    }
}
