//! The families that a program knows.

use std::sync::Arc;

use crewlab_receipt::Receipt;
use crewlab_source::Diagnostic;

use crate::gate::{Task, Worker};
use crate::{Case, Error, Family, Input, Kind, Options, Result, Subject, example_name};

/// Finds the family of an input or a receipt.
#[derive(Clone, Default)]
pub struct Registry {
    families: Vec<Arc<dyn Family>>,
    workers: Vec<(Task, Worker)>,
}

impl Registry {
    /// Adds a family. It is asked whether an input is its own before those that were added earlier.
    #[must_use]
    pub fn with(mut self, family: impl Family + 'static) -> Self {
        self.families.push(Arc::new(family));
        self
    }

    /// Has `worker` work out a policy's checks of this `task`.
    #[must_use]
    pub fn with_worker(mut self, task: Task, worker: Worker) -> Self {
        self.workers.push((task, worker));
        self
    }

    /// Every family, in the order in which they were added.
    pub fn families(&self) -> impl DoubleEndedIterator<Item = &dyn Family> {
        self.families.iter().map(|family| &**family)
    }

    /// The kind of each family, in that order.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.families().map(Family::kind)
    }

    /// What works out the checks of this `task`.
    pub fn worker(&self, task: Task) -> Option<Worker> {
        self.workers.iter().find(|(known, _)| *known == task).map(|&(_, worker)| worker)
    }

    /// The family that `input` is meant for.
    ///
    /// # Errors
    /// `unknown_extension`.
    pub fn family_of(&self, input: &Input) -> Result<&dyn Family> {
        let is_own = |family: &&dyn Family| match example_name(&input.path) {
            Some(name) => family.examples().iter().any(|example| example.name == name),
            None => family.claims(input),
        };
        self.families().rfind(is_own).ok_or_else(|| unknown_extension(input))
    }

    pub(crate) fn family_named(&self, name: &str) -> Option<&dyn Family> {
        self.families().rfind(|family| family.kind().name == name)
    }

    /// Opens `input` as its model.
    ///
    /// # Errors
    /// When it is not valid, or a flag is for another model.
    pub fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>> {
        let family = self.family_of(input)?;
        let opened = self.check(options, family.kind()).and_then(|()| family.open(input, options));
        opened.map_err(|error| error.in_file(input.source.name()))
    }

    /// Replays a receipt from anyone.
    ///
    /// # Errors
    /// When it is of no known model, or claims anything that the replay does not give.
    pub fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let model = receipt.model();
        let family = self.family_named(model).ok_or_else(|| {
            Diagnostic::error("unknown_model", format!("this is a receipt for the model `{model}`"))
                .with_hint("replay it with the program that defines that model")
        })?;
        self.check(options, family.kind())?;
        family.replay(receipt, options)
    }

    /// Refuses a flag that is not for this `kind`, since ignoring it would grade the wrong thing.
    ///
    /// # Errors
    /// `usage`.
    pub fn check(&self, options: &Options, kind: Kind) -> Result<()> {
        let Some(name) = options.flags.keys().find(|name| kind.flag(name).is_none()) else {
            return Ok(());
        };
        let message = match self.kinds().find(|owner| owner.flag(name).is_some()) {
            Some(owner) => format!("--{name} applies to a {owner}, and this is a {kind}"),
            None => format!("--{name} does not apply to a {kind}"),
        };
        Err(Error::usage(message, format!("leave out --{name}")))
    }
}

/// The refusal of an input that no family claims.
pub fn unknown_extension(input: &Input) -> Error {
    let hint = "use .toml for a world or colony, .json for a Platonik experiment, .yaml for a scenario, or .py or exec:COMMAND for a protocol; `crewlab import` makes a scenario of an event log";
    Diagnostic::error("unknown_extension", "the extension does not say how to read this file")
        .with_hint(hint)
        .in_file(input.source.name())
        .into()
}
