//! What a user may say beside the file.

use std::path::PathBuf;

use crate::{Error, Kind, Result};

/// How to open a file. Start from [`Options::default`] and set what you need.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A habitat's contract: a file, or the name of a built-in one.
    pub contract: Option<String>,
    /// A submission that replaces a habitat's programs.
    pub programs: Option<PathBuf>,
    /// A scenario's invariants: a file or a directory.
    pub invariants: Option<PathBuf>,
    /// The file that maps a scenario's events and decision to a real service's requests.
    pub service: Option<PathBuf>,
    /// Where that service listens.
    pub service_url: Option<String>,
    /// Who answers for a colony's pawns, in place of their scripts and rules.
    pub decider: Option<crate::colony::Outside>,
    /// Replay a stranger's receipt, save or bundle however long a run it asks for.
    pub allow_long_run: bool,
    /// Nothing will be run, so a service is left alone.
    pub(crate) only_reads: bool,
}

impl Options {
    /// An option for another model is refused, since ignoring it would grade the wrong thing.
    pub(crate) fn check_for(&self, kind: Kind) -> Result<()> {
        let given: &[(&str, bool, Kind)] = &[
            ("--contract", self.contract.is_some(), Kind::Habitat),
            ("a decider", self.decider.is_some(), Kind::Colony),
            ("--programs", self.programs.is_some(), Kind::Habitat),
            ("--invariants", self.invariants.is_some(), Kind::Scenario),
            ("--service", self.service.is_some(), Kind::Scenario),
            ("--service-url", self.service_url.is_some(), Kind::Scenario),
        ];
        match given.iter().find(|&&(_, is_given, owner)| is_given && owner != kind) {
            Some((flag, _, owner)) => {
                let message = format!("{flag} applies to a {owner}, and this is a {kind}");
                Err(Error::usage(message, format!("leave out {flag}")))
            }
            None => Ok(()),
        }
    }

    /// Refuses every option that would change `what`, which is stored with all that it runs.
    pub(crate) fn refuse_changes(&self, what: &str) -> Result<()> {
        if *self == (Self { allow_long_run: self.allow_long_run, ..Self::default() }) {
            return Ok(());
        }
        let hint = "leave out the flags that say what to run and how to grade it";
        Err(Error::usage(format!("{what} holds its own inputs"), hint))
    }
}
