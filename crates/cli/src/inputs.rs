//! The flags that say how to open a file, shared by every command that runs one.

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, FileKind, Options, Result, Schedule, Scope};

use crate::flags::Given;
use crate::outputs::protect;
use crate::page::{without_password, word};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    #[command(flatten)]
    pub(crate) given: Given,

    #[command(flatten)]
    trust: TrustArgs,
}

impl InputArgs {
    pub(crate) fn options(&self, lab: &Crewlab) -> Options {
        let mut options = self.given.options(lab);
        options.allow_long_run = self.trust.allow_long_run;
        options
    }

    /// As `options`, for a command that takes only habitats and so never asks which model it has.
    pub(crate) fn habitat_options(&self, lab: &Crewlab) -> Result<Options> {
        let options = self.options(lab);
        lab.registry().check(&options, crewlab_habitat::family::KIND).map(|()| options)
    }

    /// As [`protect`], for `files` and for those that these flags name.
    pub(crate) fn protect<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a PathBuf>,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        protect(&self.files(files), outputs)
    }

    /// `files`, and those that these flags name.
    pub(crate) fn files<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Vec<PathBuf> {
        let flags = self.given.values.iter().map(|(.., value)| PathBuf::from(value));
        files.into_iter().cloned().chain(flags).collect()
    }

    /// The words of `crewlab COMMAND FILE` with these flags and then `more`, for suggesting it.
    pub(crate) fn words(&self, command: &str, file: &Path, more: &[&str]) -> Vec<String> {
        let mut words = vec![command.to_owned(), word(file)];
        for (_, name, value) in self.given.values.iter().filter(|it| it.0 == Scope::Input) {
            words.push(format!("--{name}"));
            words.extend((!value.is_empty()).then(|| without_password(word(value.as_ref()))));
        }
        let long = self.trust.allow_long_run.then_some(&"--allow-long-run");
        words.extend(long.into_iter().chain(more).map(|&word| word.to_owned()));
        words
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct ScheduleArgs {
    /// A JSON list of faults to inject
    #[arg(long, value_name = "FILE")]
    pub(crate) schedule: Option<PathBuf>,
}

impl ScheduleArgs {
    pub(crate) fn read(&self, lab: &Crewlab) -> Result<Schedule> {
        self.schedule.as_ref().map_or(Ok(Schedule::none()), |path| read_schedule(lab, path))
    }
}

pub(crate) fn read_schedule(lab: &Crewlab, path: &Path) -> Result<Schedule> {
    lab.read(path, FileKind::Schedule, Schedule::read)
}

/// For a command that takes a decider and no other flag of the families.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct DeciderArgs {
    #[command(flatten)]
    pub(crate) given: Given,
}

/// For a command that replays what a stranger stored.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub(crate) struct TrustArgs {
    /// Replay a receipt or a save of more than a billion activations, or open a very large scenario
    #[arg(long)]
    pub(crate) allow_long_run: bool,
}

impl TrustArgs {
    pub(crate) fn options(self, lab: &Crewlab) -> Options {
        let mut options = lab.options();
        options.allow_long_run = self.allow_long_run;
        options
    }
}
