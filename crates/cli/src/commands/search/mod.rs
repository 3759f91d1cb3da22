//! `crewlab search`.

mod drive;
mod plan;
mod report;
mod submission;

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Error, Result, study};
use crewlab_explore::Shard;
use crewlab_habitat::Habitat;
use crewlab_search::{Checkpoint, Findings, Search, Task};
use crewlab_source::{Source, display_name};

use self::drive::BudgetArgs;
use self::plan::PlanArgs;
use crate::Exit;
use crate::errors::usage;
use crate::outputs::{Output, protect, write_file};
use crate::page::{Page, word};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab search ports --arm frugal -o best.rules             a minute, on every core
  crewlab search crew.toml --edit caller,runner -o best.rules  one world and its promises
  crewlab search crew.toml --edit caller --tolerate 2 --kinds drop
  crewlab search ports --arm keep --checkpoint s.json         run it again to go on
  crewlab search ports --arm keep --evaluations 100000 -o best.json   the same on any machine";

/// Find programs that do the same job for less work
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A study's directory, or a world with --edit
    #[arg(value_name = "STUDY")]
    input: PathBuf,

    /// Studies: the arm whose editable programs are searched
    #[arg(long, value_name = "A", conflicts_with = "edit")]
    arm: Option<String>,

    /// Worlds: the roles or cells whose programs may change
    #[arg(long, value_name = "CELL,…", value_delimiter = ',')]
    edit: Vec<String>,

    /// Worlds: a contract file, or ports, strict-ports, first-answer, construction, ark or bloom
    #[arg(long, value_name = "C", requires = "edit")]
    contract: Option<String>,

    /// Worlds: a submission to start from
    #[arg(long, value_name = "FILE", requires = "edit")]
    programs: Option<PathBuf>,

    /// Write the best crew as rules, or with .json as Platonik's submission [default: print it]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// Save the search here as it goes, for `view` too. If the file exists, go on from it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// Search part I of N only, into the checkpoint
    #[arg(long, value_name = "I/N", requires = "checkpoint")]
    shard: Option<Shard>,

    /// Search nothing: join the checkpoints of all the shards of this same command
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "shard")]
    merge: Vec<PathBuf>,

    #[command(flatten)]
    plan: PlanArgs,

    #[command(flatten)]
    budget: BudgetArgs,
}

/// What is searched: one arm of a study, or one world.
struct Job {
    task: Task,
    first_case: Habitat,
    /// The roles of a submission, editable or not.
    roles: Vec<String>,
    arm: Option<String>,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        self.check_outputs()?;
        let job = self.job(lab)?;
        let shards = self.shard.map_or(self.merge.len().max(1) as u32, Shard::of);
        let plan = self.plan.plan(&job.first_case, shards)?;
        let mut search = Search::new(job.task.clone(), plan, self.shard)?;
        let read = |path: &PathBuf| Ok(Checkpoint::parse(&Source::read(path)?)?);
        if self.merge.is_empty() {
            if let Some(path) = self.checkpoint.as_ref().filter(|path| path.exists()) {
                let resumed = search.resume(read(path)?);
                resumed.map_err(|error| Error::from(error).in_file(&display_name(path)))?;
            }
            self.budget.drive(&mut search, self.checkpoint.as_deref())?;
        } else {
            let parts = self.merge.iter().map(read).collect::<Result<_>>()?;
            search.resume(Checkpoint::merge(parts)?)?;
        }
        self.deliver(ui, &job, &search.checkpoint())
    }

    /// Of a study, no transfer case is read, and nothing is recorded.
    fn job(&self, lab: &Crewlab) -> Result<Job> {
        let usage = |message, hint| Err(usage(message, hint).in_file(&word(&self.input)));
        let is_study = self.input.is_dir() || self.input.ends_with("study.toml");
        match (is_study, self.edit.is_empty()) {
            (true, true) => {
                let brief = study::brief(&self.input, self.arm.as_deref())?;
                let task = Task::new(brief.training.clone(), &brief.editable)?;
                let first_case = brief.training[0].1.clone();
                Ok(Job { task, first_case, roles: brief.roles, arm: Some(brief.arm) })
            }
            (true, false) => usage("a study says what may be edited", "use --arm, and not --edit"),
            (false, true) => usage(
                "this is not a study's directory, and no cell is named with --edit",
                "`search` finds the programs of cells: give a study, or a world with --edit",
            ),
            (false, false) => {
                let options = lab.options().with("contract", self.contract.as_ref());
                let options = options.with("programs", self.programs.as_ref());
                let first_case = lab.habitat(&self.input, &options)?;
                let cases = vec![(display_name(&self.input), first_case.clone())];
                let roles = self.edit.iter().map(|role| role.trim().to_owned()).collect();
                Ok(Job { task: Task::new(cases, &self.edit)?, first_case, roles, arm: None })
            }
        }
    }

    /// Refuses now what would otherwise be found out after the whole search.
    fn check_outputs(&self) -> Result<()> {
        let inputs = [&self.input].into_iter().chain(&self.merge).chain(&self.programs);
        let inputs = Vec::from_iter(inputs.cloned().chain(self.contract.iter().map(PathBuf::from)));
        protect(&inputs, self.out.iter().chain(&self.checkpoint))?;
        // A search that goes on from its checkpoint finds out by reading it.
        Output::Checkpoint.check(self.checkpoint.iter().filter(|_| !self.merge.is_empty()))?;
        self.out.as_deref().map_or(Ok(()), submission::check)
    }

    /// Prints the result even if a file cannot be written, since it may have taken hours.
    fn deliver(&self, ui: &Ui, job: &Job, checkpoint: &Checkpoint) -> Result<Exit> {
        let found = checkpoint.findings();
        let best = found.demanded();
        let save = |path: &PathBuf| write_file(path, checkpoint.to_json().as_bytes());
        let saved = self.checkpoint.as_ref().map_or(Ok(()), save);
        let out = self.out.as_deref().filter(|_| best.work.is_some());
        let written =
            out.map(|out| submission::write(out, &job.task, &job.roles, best).map(|()| out));
        let out = written.as_ref().and_then(|written| written.as_deref().ok());
        ui.show("crewlab-findings-v1", &found, |page| self.tell(page, job, &found, out))?;
        saved.and(written.transpose())?;
        Ok(if best.work.is_some() { Exit::Worked } else { Exit::Undecided })
    }

    fn tell(&self, page: &mut Page<'_>, job: &Job, found: &Findings, out: Option<&Path>) {
        let input = word(&self.input);
        report::findings(page, &input, found);
        match (out.map(word), &job.arm) {
            (Some(out), Some(arm)) => page.next(["study", "submit", &input, "--arm", arm, &out]),
            (Some(out), None) => {
                let contract = self.contract.iter().flat_map(|name| ["--contract", name]);
                page.next(["explore", &input, "--programs", &out].into_iter().chain(contract));
            }
            (None, _) if found.demanded().work.is_some() => {
                page.blank();
                page.lines("", job.task.to_rules(&found.demanded().programs).lines());
            }
            (None, _) => {}
        }
    }
}
