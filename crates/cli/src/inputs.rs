//! The flags that say how to open a file, shared by every command that runs one.

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, FileKind, Options, Result, Schedule, Scope};

use crate::flags::Given;
use crate::outputs::protect;
use crate::page::word;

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

    /// The words of `crewlab COMMAND FILE` with these flags, for suggesting it.
    pub(crate) fn words(&self, command: &str, file: &Path) -> Vec<String> {
        let flags = self.given.values.iter().filter(|(scope, ..)| *scope == Scope::Input);
        let given = flags.flat_map(|(_, name, value)| {
            let value = word(Path::new(value));
            // A password must not end up in a log.
            let value =
                if value.contains("://") && value.contains('@') { "URL".into() } else { value };
            [format!("--{name}"), value].into_iter().filter(|word| !word.is_empty())
        });
        let long = self.trust.allow_long_run.then(|| "--allow-long-run".to_owned());
        [command.to_owned(), word(file)].into_iter().chain(given).chain(long).collect()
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

    pub(crate) fn words(&self) -> impl Iterator<Item = String> {
        self.schedule.iter().flat_map(|path| ["--schedule".to_owned(), word(path)])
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
