//! What each model supplies so that every command can serve it.

use std::any::Any;

use crewlab_model::Moment;
use crewlab_receipt::Receipt;
use crewlab_source::Diagnostic;
use crewlab_story::Story;
use crewlab_worldfile::ProgramReport;

use crate::explore::{Exploration, Limits, Query, Shrunk, SingleFault};
use crate::input::Input;
use crate::{Case, Error, Kind, Options, Result, Run, Schedule};

/// Asked in this order whether a file is theirs. Habitats come last and take what is left.
const FAMILIES: &[&dyn Family] =
    &[&crate::scenario::Scenarios, &crate::colony::Colonies, &crate::habitat::Habitats];

/// The files and receipts of one model.
pub(crate) trait Family: Sync {
    fn kind(&self) -> Kind;

    /// Whether `input` is meant as this model, valid or not. Judged by extension, then by content.
    fn claims(&self, input: &Input) -> bool;

    fn open(&self, input: &Input, options: &Options) -> Result<Box<dyn Adapter>>;

    /// Rebuilds the model from the receipt alone, replays it once, and refuses any difference.
    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case>;

    /// As `replay`, if `input` is a receipt in another tool's format.
    fn replay_foreign(&self, _input: &Input, _options: &Options) -> Option<Result<Case>> {
        None
    }

    /// The text of `input` with the files that it names folded in, so that it runs alone.
    fn standalone(&self, input: &Input) -> Result<String> {
        Ok(input.source.text().to_owned())
    }
}

/// One opened model. Its faults cross this boundary as JSON.
pub(crate) trait Adapter: Any + Send + Sync {
    /// What it holds, in one line: "10 cells, 18 links, 128 ticks".
    fn summary(&self) -> String;

    /// What is valid but probably not meant.
    fn warnings(&self) -> Vec<Diagnostic>;

    fn run(&self, schedule: &Schedule) -> Result<Run>;

    /// What happens under `schedule`, in order of time. Long runs are produced as they are read.
    fn timeline<'a>(&'a self, schedule: &Schedule)
    -> Result<Box<dyn Iterator<Item = Moment> + 'a>>;

    /// Its rule programs, as they run. Only a habitat has any.
    fn programs(&self) -> Vec<ProgramReport> {
        Vec::new()
    }

    /// The run under `schedule`, to ask about maps, cells and rules. Only a habitat has those.
    fn story(&self, _schedule: &Schedule) -> Result<Story> {
        let hint = "leave out --tick, --cell, --work and --turns; --who picks one actor";
        Err(Error::usage("only a habitat has a map of cells with rules", hint))
    }

    /// What the model itself can say of how two of its runs differ, beyond their timelines.
    fn contrast(&self, _a: &Case, _b: &Case) -> Result<Option<serde_json::Value>> {
        Ok(None)
    }

    /// Searches the space of `query`, whose flags all apply to this model.
    fn explore(&self, query: &Query, limits: &Limits) -> Result<Exploration>;

    /// Usually `explore::shrink` on the model.
    fn shrink(&self, faults: &Schedule, verdict: Option<&str>, limits: &Limits) -> Result<Shrunk>;

    fn single_faults(&self, _query: &Query, _limits: &Limits) -> Result<Vec<SingleFault>> {
        Ok(Vec::new())
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Family> {
    FAMILIES.iter().copied()
}

pub(crate) fn of_input(input: &Input) -> Result<&'static dyn Family> {
    all().find(|family| family.claims(input)).ok_or_else(|| unknown_extension(input))
}

pub(crate) fn unknown_extension(input: &Input) -> Error {
    let hint =
        "use .toml for a world or colony, .json for a Platonik experiment, or .yaml for a scenario";
    Diagnostic::error("unknown_extension", "the extension does not say how to read this file")
        .with_hint(hint)
        .in_file(input.source.name())
        .into()
}

pub(crate) fn of_receipt(receipt: &Receipt) -> Result<&'static dyn Family> {
    all().find(|family| family.kind().name() == receipt.model()).ok_or_else(|| {
        Diagnostic::error(
            "unknown_model",
            format!("this is a receipt for the model `{}`", receipt.model()),
        )
        .with_hint("replay it with the program that defines that model")
        .into()
    })
}
