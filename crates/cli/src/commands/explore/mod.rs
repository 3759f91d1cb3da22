//! `crewlab explore`.

pub(super) mod kept;
pub(super) mod query;
pub(super) mod report;
mod rerun;
pub(super) mod story;

use std::path::{Path, PathBuf};

use crewlab::{
    Crewlab, Exploration, FileKind, Kind, Result, SavedExploration, Subject, command_of,
};
use crewlab_explore::Conclusion;
use crewlab_gate::junit_of_exploration;
use crewlab_protocol::family::Protocol;
use serde::Serialize;

use self::kept::keep;
use self::query::QueryArgs;
use crate::Exit;
use crate::budget::BudgetArgs;
use crate::inputs::InputArgs;
use crate::outputs::{Output, write_file};
use crate::page::{Page, command, without_password, word};
use crate::ui::{Ui, arguments};

const EXAMPLES: &str = "\
Examples:
  crewlab explore crew.toml                                 up to two drops, delays and duplicates
  crewlab explore crew.toml --kinds drop --max-faults any   however many messages are lost
  crewlab explore crew.toml --kinds all --all               count every schedule that fails
  crewlab explore crew.toml --keep kept                     write the counterexamples as schedules
  crewlab explore crew.toml --rerun kept                    run them again after a repair
  crewlab explore alert.yaml --max-delay 60s
  crewlab explore bank.py -o bank.proof                     a protocol in Python
  crewlab explore 'exec:node bank.mjs' --kinds kill         or in any language
  crewlab explore crew.toml --shard 1/2 -o 1.json           then --merge 1.json 2.json";

/// Find the fewest faults that break it, or prove that none can
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file, example:NAME, exec:COMMAND, or - for JSON on standard input
    #[arg(required_unless_present = "merge")]
    file: Option<PathBuf>,

    /// Save the exploration, for `view` and --merge. For a protocol it is a proof, for `verify`
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// Write the verdicts as JUnit XML, in which only a proof passes
    #[arg(long, value_name = "OUT")]
    junit: Option<PathBuf>,

    /// Write each counterexample into this directory as a schedule file
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,

    /// Search nothing: run each schedule in this directory, as a regression suite
    #[arg(long, value_name = "DIR", conflicts_with_all = ["out", "junit", "keep", "merge", "QueryArgs", "search flags"])]
    rerun: Option<PathBuf>,

    /// Search nothing: join the saved results of all the shards of one search
    #[arg(long, value_name = "SAVED", num_args = 1.., conflicts_with_all = ["file", "QueryArgs", "search flags"])]
    merge: Vec<PathBuf>,

    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    budget: BudgetArgs,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
pub(super) struct Json<'a> {
    model: Kind,
    #[serde(flatten)]
    exploration: &'a Exploration,
    unmet: Vec<&'a str>,
    /// The file of each counterexample.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kept: Vec<String>,
}

impl<'a> Json<'a> {
    pub(super) fn new(
        subject: &dyn Subject,
        exploration: &'a Exploration,
        kept: &[PathBuf],
    ) -> Self {
        let kept = kept.iter().map(|path| path.display().to_string()).collect();
        Self { model: subject.kind(), exploration, unmet: exploration.unmet().collect(), kept }
    }
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        self.input
            .protect(self.file.iter().chain(&self.merge), self.out.iter().chain(&self.junit))?;
        Output::Exploration.check(&self.out)?;
        Output::Junit.check(&self.junit)?;
        let Some(file) = &self.file else {
            let read = |path: &PathBuf| {
                lab.read(path, FileKind::Exploration, |it| {
                    SavedExploration::parse(it, lab.registry())
                })
            };
            let shards = self.merge.iter().map(read).collect::<Result<_>>()?;
            let whole = SavedExploration::merge(shards)?;
            let subject = lab.registry().replay(&whole.receipt, &self.input.options(lab))?.subject;
            return self.deliver(ui, &*subject, &whole.exploration, || Ok(whole.to_json().into()));
        };
        let subject = lab.open(file, &self.input.options(lab))?;
        if let Some(directory) = &self.rerun {
            return rerun::execute(lab, ui, &*subject, directory, (file, &self.input));
        }
        let query = self.query.query(&self.input.given);
        let found = self.budget.watch(|limits| subject.explore(&query, limits))?;
        let saved = || match subject.proof(&query, &found)? {
            Some(proof) => Ok(proof),
            None => {
                let mut saved = SavedExploration::new(&*subject, query, found.clone())?;
                saved.name = Some(crewlab::title(file));
                Ok(saved.to_json().into())
            }
        };
        self.deliver(ui, &*subject, &found, saved)
    }

    /// Prints the result even if a file cannot be written, since it may have taken hours.
    fn deliver(
        &self,
        ui: &Ui,
        subject: &dyn Subject,
        found: &Exploration,
        saved: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Exit> {
        let save = |out: &PathBuf| write_file(out, &saved()?);
        let written = self.out.as_ref().map_or(Ok(()), save);
        let name = self.file.as_deref().map_or("explore".to_owned(), word);
        let report = |out: &PathBuf| write_file(out, junit_of_exploration(&name, found).as_bytes());
        let written = written.and(self.junit.as_ref().map_or(Ok(()), report));
        let kept = match &self.keep {
            Some(directory) if found.result == Conclusion::Broken => {
                keep(directory, &found.counterexamples)
            }
            _ => Ok(Vec::new()),
        };
        let files = kept.as_deref().unwrap_or_default();
        let json = Json::new(subject, found, files);
        ui.show("crewlab-explore-v1", &json, |page| {
            let name = self.file.as_deref().map_or(format!("{} shards", self.merge.len()), word);
            report::tell(page, &name, subject, found, |at| files.get(at).map(|it| self.replay(it)));
            self.suggest(page, subject, found);
        })?;
        written.and(kept)?;
        Ok(found.outcome().into())
    }

    fn replay(&self, schedule: &Path) -> String {
        match &self.file {
            Some(file) => command(self.input.words("run", file, &["--schedule", &word(schedule)])),
            None => format!("kept as {}", schedule.display()),
        }
    }

    /// A word for the files that hold what is found.
    fn stem(&self) -> String {
        let file = self.file.as_deref().unwrap_or("merged".as_ref());
        // A program's script is likely to be the last of its words that has an extension.
        let script = command_of(file).map(|command| {
            let mut words = command.split_whitespace().map(Path::new);
            words.rfind(|word| word.extension().is_some()).unwrap_or("protocol".as_ref())
        });
        let stem = script.unwrap_or(file).file_stem().unwrap_or_default().to_string_lossy();
        stem.trim_start_matches("example:").to_owned()
    }

    fn suggest(&self, page: &mut Page<'_>, subject: &dyn Subject, found: &Exploration) {
        let has_proof = subject.downcast::<Protocol>().is_some();
        let as_typed = || arguments().map(without_password);
        match (found.result, &self.file, &self.keep, &self.out) {
            _ if found.space.shard.is_some() => {}
            (Conclusion::Proved, _, _, Some(out)) if has_proof => page.next(["verify", &word(out)]),
            (_, _, _, Some(out)) => page.next(["view", &word(out), "-o", "page.html"]),
            (Conclusion::Broken, Some(file), Some(directory), _) => {
                page.next(self.input.words("explore", file, &["--rerun", &word(directory)]));
            }
            (Conclusion::Broken, _, None, _) => {
                // The schedules of one input do not fit another, so each gets a suite of its own.
                page.next(as_typed().chain(["--keep".to_owned(), format!("kept/{}", self.stem())]));
            }
            (Conclusion::Proved, ..) => {
                let out =
                    if has_proof { self.stem() + ".proof" } else { "explored.json".to_owned() };
                page.next(as_typed().chain(["-o".to_owned(), word(out.as_ref())]));
            }
            _ => {}
        }
    }
}
