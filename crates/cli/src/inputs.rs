//! The flags that say how to open a file, shared by every command that runs one.

use std::path::{Path, PathBuf};

use crewlab::{Options, Result, Schedule};

use crate::deciders::DeciderArgs;
use crate::outputs::protect;
use crate::page::word;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputArgs {
    /// Habitats: a contract file, or ports, strict-ports, first-answer or construction
    #[arg(long, value_name = "C")]
    contract: Option<String>,

    /// Habitats: a submission whose programs replace the world's
    #[arg(long, value_name = "FILE")]
    programs: Option<PathBuf>,

    /// Scenarios: a file or directory of invariants
    #[arg(long, value_name = "PATH")]
    invariants: Option<PathBuf>,

    /// Scenarios: let a real service decide, through the requests in this map
    #[arg(long, value_name = "MAP")]
    service: Option<PathBuf>,

    /// Scenarios: where that service listens; it is reset before every run
    #[arg(long, value_name = "URL")]
    service_url: Option<String>,

    #[command(flatten)]
    trust: TrustArgs,

    #[command(flatten)]
    decider: DeciderArgs,
}

impl InputArgs {
    pub(crate) fn options(&self) -> Options {
        let mut options = self.trust.options();
        options.contract.clone_from(&self.contract);
        options.programs.clone_from(&self.programs);
        options.invariants.clone_from(&self.invariants);
        options.service.clone_from(&self.service);
        options.service_url.clone_from(&self.service_url);
        options.decider = self.decider.outside();
        options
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
        let flags = [&self.programs, &self.invariants, &self.service].into_iter().flatten();
        flags.chain(files).cloned().chain(self.contract.iter().map(PathBuf::from)).collect()
    }

    /// The words of `crewlab COMMAND FILE` with these flags, for suggesting it.
    pub(crate) fn words(&self, command: &str, file: &Path) -> Vec<String> {
        let flags = [
            ("--contract", self.contract.clone()),
            ("--programs", self.programs.as_deref().map(word)),
            ("--invariants", self.invariants.as_deref().map(word)),
            ("--service", self.service.as_deref().map(word)),
            // A password must not end up in a log.
            (
                "--service-url",
                self.service_url
                    .clone()
                    .map(|url| if url.contains('@') { "URL".into() } else { url }),
            ),
        ];
        let given =
            flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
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
    pub(crate) fn read(&self) -> Result<Schedule> {
        self.schedule.as_ref().map_or(Ok(Schedule::none()), Schedule::read)
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = String> {
        self.schedule.iter().flat_map(|path| ["--schedule".to_owned(), word(path)])
    }
}

/// For a command that replays what a stranger stored.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub(crate) struct TrustArgs {
    /// Replay a receipt or a save of more than a billion activations
    #[arg(long)]
    pub(crate) allow_long_run: bool,
}

impl TrustArgs {
    pub(crate) fn options(self) -> Options {
        let mut options = Options::default();
        options.allow_long_run = self.allow_long_run;
        options
    }
}
