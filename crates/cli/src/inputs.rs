//! The flags that say how to open a file, shared by every command that runs one.

use std::path::{Path, PathBuf};

use crewlab::{Diagnostic, Options, Result, Schedule};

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

    /// Replay a receipt of more than a billion activations
    #[arg(long)]
    allow_long_run: bool,

    #[command(flatten)]
    decider: crate::commands::colony::DeciderArgs,
}

impl InputArgs {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.contract.clone_from(&self.contract);
        options.programs.clone_from(&self.programs);
        options.invariants.clone_from(&self.invariants);
        options.service.clone_from(&self.service);
        options.service_url.clone_from(&self.service_url);
        options.decider = self.decider.outside();
        options.allow_long_run = self.allow_long_run;
        options
    }

    /// As [`protect_results`], for `files` and for those that these flags name.
    pub(crate) fn protect<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a PathBuf>,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let flags = [&self.programs, &self.invariants, &self.service].into_iter().flatten();
        let contract = self.contract.iter().map(PathBuf::from);
        protect_results(&Vec::from_iter(flags.chain(files).cloned().chain(contract)), outputs)
    }

    /// The words of `crewlab COMMAND FILE` with these flags, for suggesting it.
    pub(crate) fn words(&self, command: &str, file: &Path) -> Vec<String> {
        let flags = [
            ("--contract", self.contract.clone()),
            ("--programs", self.programs.as_deref().map(word)),
            ("--invariants", self.invariants.as_deref().map(word)),
            ("--service", self.service.as_deref().map(word)),
            ("--service-url", self.service_url.clone()),
        ];
        let given =
            flags.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        [command.to_owned(), word(file)].into_iter().chain(given).collect()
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

/// Refuses an output that is one of the command's own inputs.
pub(crate) fn protect<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: &Path) -> Result<()> {
    if output == Path::new("-") {
        return Err(misnamed(
            output,
            "an output is a file, and `-` only ever means standard input",
        ));
    }
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        return Err(misnamed(output, "the output would overwrite an input"));
    }
    Ok(())
}

/// As [`protect`], for results such as receipts and schedules. No result replaces another, nor a
/// file of a kind that people write, which an input may name in turn.
pub(crate) fn protect_results<'a>(
    inputs: &[PathBuf],
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    const WRITTEN_BY_PEOPLE: [&str; 5] = ["toml", "yaml", "yml", "rules", "pem"];
    let mut taken = Vec::new();
    for output in outputs {
        protect(inputs.iter().map(PathBuf::as_path), output)?;
        let extension = output.extension().unwrap_or_default();
        if output.is_file() && WRITTEN_BY_PEOPLE.iter().any(|it| extension.eq_ignore_ascii_case(it))
        {
            let message = format!("a result would overwrite a .{} file", extension.display());
            return Err(misnamed(output, &message));
        }
        let is_device = output.exists() && !output.is_file();
        let place = output.canonicalize().or_else(|_| std::path::absolute(output)).ok();
        if !is_device && place.is_some() && taken.contains(&place) {
            return Err(misnamed(output, "two outputs have this name"));
        }
        taken.push(place);
    }
    Ok(())
}

fn misnamed(output: &Path, message: &str) -> crewlab::Error {
    Diagnostic::error("usage", message)
        .with_hint("choose another name for the output")
        .in_file(output.display().to_string())
        .into()
}
