//! What the organiser's side does for an entrant: a kit, and an answer to each call.

use std::path::Path;

use crewlab_source::Diagnostic;

use crate::directory::{Directory, IfBusy};
use crate::entry::{Call, Exchange, Submission};
use crate::handout::RULES;
use crate::transcript::{self, Transcript};
use crate::{Error, Phase, Practice, Study, Summary};

/// What an entrant is told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The words, which end with the digest of the arm's transcript.
    pub text: String,
    /// Whether the call was refused. Programs that lose a case are a result, not a refusal.
    pub refused: bool,
}

impl Study {
    /// Freezes the study, and writes at `destination` all that the entrant of `arm` may see: `BRIEF.md`,
    /// `RULES.md`, the training cases and the reference programs.
    ///
    /// # Errors
    /// When `destination` is not empty, or the study cannot be frozen.
    pub fn kit(&self, arm: Option<&str>, destination: impl AsRef<Path>) -> Result<Summary, Error> {
        let (plan, kit) = (&self.plan, Directory::vacant(destination.as_ref())?);
        let arm = plan.protocol.arm(arm)?;
        self.with_ledger(IfBusy::Refuse, |procedure| procedure.prepare())?;
        for case in &plan.protocol.training {
            kit.write(format!("cases/{case}.toml"), plan.training_text(case).unwrap_or_default())?;
        }
        for role in &arm.editable {
            kit.write(format!("reference/{role}.rules"), plan.reference_text(role))?;
        }
        kit.write("RULES.md", RULES)?;
        let guide = "\nRULES.md is the rule language, `cases/` holds the training cases, and `reference/` the programs to start from.\nThe organiser's tools are `brief`, `check`, `try`, `explain` and `submit`. Every call of them is recorded and published.\n";
        kit.write("BRIEF.md", plan.task(arm) + guide)?;
        self.status()
    }

    /// Checks a submission and runs the training cases, without spending a slot. An unfinished study
    /// charges the runs to the arm's `tries`, and adds the call to its transcript.
    ///
    /// # Errors
    /// When the submission would be rejected, or the arm has too few runs left.
    pub fn practice(&self, arm: Option<&str>, submission: &Submission) -> Result<Practice, Error> {
        let arm = self.plan.protocol.arm(arm)?;
        self.plan.fit(arm, submission)?;
        let call = Call::Try { submission: submission.clone() };
        let found =
            self.with_ledger(IfBusy::Wait, |procedure| procedure.answer_call(arm, call)?.found)?;
        // A finished study has no ledger to charge.
        found.flatten().map_or_else(|| self.plan.practice(arm, submission, &mut 0), Ok)
    }

    /// The name of `arm`, if its entrant can make [calls](Self::call) now.
    ///
    /// # Errors
    /// When there is no such arm, or the study is a draft or is finished.
    pub fn open_arm(&self, arm: Option<&str>) -> Result<&str, Error> {
        let arm = self.plan.protocol.arm(arm)?;
        match self.status()?.phase {
            Phase::Open => Ok(&arm.name),
            Phase::Draft => Err(not_frozen()),
            Phase::Selected | Phase::Finished => Err(closed()),
        }
    }

    /// Answers an entrant, once the call, its answer and its charge are in the ledger. It waits for
    /// any other process that is working on the study.
    ///
    /// # Errors
    /// When the study is not open, the transcript is full, or the ledger cannot be used. Nothing is
    /// answered then. Show an entrant only the code of such an error: its words are for the organiser.
    pub fn call(&self, arm: Option<&str>, call: Call) -> Result<Answer, Error> {
        let arm = self.plan.protocol.arm(arm)?;
        let answer = self.with_ledger(IfBusy::Wait, |procedure| {
            procedure.findings().is_frozen().then_some(()).ok_or_else(not_frozen)?;
            let is_repeat = match &call {
                Call::Submit { submission } => procedure.resume(arm, submission)?,
                _ => false,
            };
            procedure.prepare()?;
            let mut said = Vec::new();
            if !is_repeat {
                said.push(procedure.answer_call(arm, call)?.exchange);
            }
            if said.iter().all(|exchange| exchange.slot.is_some()) {
                procedure.prepare()?;
                said.push(
                    procedure
                        .answer_call(arm, Call::Brief { part: Some("slots".into()) })?
                        .exchange,
                );
            }
            let digest = Transcript::of(&self.plan, procedure.ledger.entries(), &arm.name).digest;
            let text = Vec::from_iter(said.iter().map(|exchange| &*exchange.answer)).join("\n\n");
            Ok(Answer { text: format!("{text}\nTranscript: {digest}"), refused: said[0].refused })
        })?;
        answer.ok_or_else(closed)
    }

    /// Each call of `arm` with its answer, in order.
    ///
    /// # Errors
    /// When there is no such arm, or the ledger or the record is damaged.
    pub fn transcript(&self, arm: Option<&str>) -> Result<Vec<Exchange>, Error> {
        let (arm, ledger) = (self.plan.protocol.arm(arm)?, self.entries()?);
        Ok(transcript::exchanges(&self.plan, &ledger, &arm.name).cloned().collect())
    }
}

fn not_frozen() -> Error {
    Diagnostic::error("study_not_frozen", "this study is still a draft")
        .with_hint("`crewlab study kit` freezes it")
        .into()
}

fn closed() -> Error {
    Diagnostic::error("study_closed", "this study takes no more calls")
        .with_hint("`crewlab study fork` gives a copy with empty slots")
        .into()
}
