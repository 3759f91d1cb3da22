//! Witnesses: entries of the organiser's own, which show that a case can be won.

use crewlab_habitat::Habitat;
use crewlab_model::{Model, Outcome};
use crewlab_source::Diagnostics;

use crate::entry::{Graded, Stage};
use crate::findings::Findings;
use crate::plan::Plan;

impl Plan {
    /// A witness shows nothing about an arm that could not have entered it.
    pub(crate) fn check_witnesses(&self) -> Result<(), Diagnostics> {
        for (name, witness) in &self.witnesses {
            for arm in &self.protocol.arms {
                witness.validate(self, arm, 1).map_err(|Diagnostics(problems)| {
                    let place = format!("the witness `{name}`");
                    Diagnostics(problems.into_iter().map(|it| it.in_file(&place)).collect())
                })?;
            }
        }
        Ok(())
    }

    pub(crate) fn witness_habitat(&self, name: &str, case: &str) -> Result<Habitat, String> {
        let witness = self.witnesses.get(name).ok_or("there is no such witness")?;
        let (_, programs) =
            witness.validate(self, &self.protocol.arms[0], 1).map_err(|it| it.to_string())?;
        self.habitat(case, Some(&programs), None)
    }

    /// The first check that keeps `trial` from qualifying `case`, in words.
    pub(crate) fn shortfall(&self, case: &str, trial: &Graded) -> Option<String> {
        let mut checks = self.cases[case].verdict_ids();
        checks.extend_from_slice(&self.protocol.qualification.holds);
        trial.unmet(&checks, Outcome::Pass)
    }

    /// Who has been seen to win `case`: `reference`, or else a witness.
    pub(crate) fn won_by(&self, findings: &Findings<'_>, case: &str) -> Option<&str> {
        let witnesses = self.witnesses.keys().map(|name| (&**name, Stage::Witness.of(name)));
        let mut crews = [("reference", Stage::Qualification.step())].into_iter().chain(witnesses);
        crews.find_map(|(name, step)| {
            self.shortfall(case, findings.trial(&step.on(case))?).is_none().then_some(name)
        })
    }
}
