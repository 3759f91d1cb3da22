//! What a family adds to the checks of a release policy, so that an artifact cannot ease its own test.

use std::path::PathBuf;
use std::sync::Arc;

pub use crewlab_evidence::{Check, Claim, Task};
use crewlab_explore::Limits;
use crewlab_model::{Outcome, Verdict};
use crewlab_source::Diagnostic;

use crate::{Input, Kind, Options, Result};

/// Where the paths of a policy lead.
pub trait Stage: Send + Sync {
    /// The digest of the artifact under test.
    fn artifact_digest(&self) -> &str;

    /// A path as the policy writes it, with `{artifact}` and `{work}` filled in.
    ///
    /// # Errors
    /// When it is the reporter's and is a symbolic link.
    fn path(&self, written: &str) -> Result<PathBuf>;

    /// The input at that path. One of the reporter's may name no file of the verifier's.
    ///
    /// # Errors
    /// When it cannot be read.
    fn input(&self, written: &str) -> Result<Input>;
}

/// One check being worked out.
#[derive(Clone)]
pub struct Job {
    /// What the policy asks for.
    pub check: Check,
    /// Its files.
    pub stage: Arc<dyn Stage>,
    /// The check's keys as flags, and a host that confines what it starts.
    pub options: Options,
    /// With the check's own deadline.
    pub limits: Limits,
}

/// Works out a whole check that is no run, search or shrinking of one model.
pub type Worker = fn(&Job, &mut Claim) -> Result<()>;

/// A family's part in a check that comes after the run or the search.
pub type Examination = Box<dyn FnOnce(&Job, &mut Claim) -> Result<()> + Send>;

/// What a run or a search must show, beyond passing verdicts.
#[derive(Default)]
pub struct Demands {
    /// The verdicts that must be among those judged, if the policy names none.
    pub required: Vec<String>,
    /// More verdicts, which count unless one of the same id was judged.
    pub verdicts: Vec<Verdict>,
    /// What is left to examine once the verdicts are in. It is held to the check's time.
    pub afterwards: Option<Examination>,
}

impl Job {
    /// Whether the check is about verdicts, and not about shrinking a schedule.
    pub fn is_judging(&self) -> bool {
        self.check.task().0 != Task::Shrink
    }

    /// Whether the file at `written` is the reporter's, and none of `roles` is pinned.
    pub fn is_free(&self, written: &str, roles: &[&str]) -> bool {
        is_reporters(written) && roles.iter().all(|role| !self.check.pin.contains_key(*role))
    }

    /// Refuses the keys about decisions, for a `kind` of model that has no rules to hold to them.
    ///
    /// # Errors
    /// `invalid_policy`.
    pub fn refuse_decisions(&self, kind: Kind) -> Result<()> {
        let keys = self.check.declaration();
        let given =
            ["truth", "chooses", "not_vacuous"].into_iter().find(|it| keys.contains_key(*it));
        let Some(key) = given else { return Ok(()) };
        let message = format!("`{key}` applies to a scenario, and this is a {kind}");
        Err(Diagnostic::error("invalid_policy", message).into())
    }
}

/// Whether the file at `written` is the reporter's to write.
pub fn is_reporters(written: &str) -> bool {
    written.contains("{artifact}") || written.contains("{work}")
}

/// Fails the claim, because the reporter chooses `what`.
pub fn self_judged(claim: &mut Claim, what: &str, fix: &str) {
    claim.object(Outcome::Fail, "self_judged", format!("the reporter chooses {what}; {fix}"));
}

/// The line of a policy that pins `role` to what it is now.
pub fn pin_line(claim: &Claim, role: &str) -> String {
    format!("`pin: {{{role}: \"{}\"}}`", claim.inputs.get(role).map_or("", |digest| digest))
}

/// The digest by which a claim names a text.
pub fn sha256(text: impl AsRef<[u8]>) -> String {
    let hashed = crewlab_evidence::Artifact::of_file("", text.as_ref());
    hashed.expect("memory can be read").digest().to_owned()
}
