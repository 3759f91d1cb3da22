//! `crewlab lab`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Diagnostic, Options, Outcome, Result, Scope, Span, Strategy};
use crewlab_lab::Lab;
use serde_json::json;

use super::explore::query::QueryArgs;
use crate::Exit;
use crate::budget::BudgetArgs;
use crate::errors::usage;
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::page::{command, word};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab lab example:ports-calm
  crewlab lab crew.toml --schedule lost.json            start with these faults
  crewlab lab crew.toml --kinds crash --max-faults 3    what \"Break it\" searches
  crewlab lab bank.py --port 8000 --no-open             on another machine, behind ssh -L 8000:127.0.0.1:8000";

/// A protocol that never comes to rest would else fill the page with more steps than anyone reads.
const STEPS_DEFAULT: &str = "200";

/// Edit, watch and break a model in one live page
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file to run, example:NAME or exec:COMMAND
    file: PathBuf,

    /// The port of 127.0.0.1 to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,

    /// Draw only these ticks, as 100..200, 100.. or ..200; in a scenario, these seconds
    #[arg(long, value_name = "RANGE")]
    ticks: Option<Span>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,

    #[command(flatten)]
    query: QueryArgs,

    #[command(flatten)]
    budget: BudgetArgs,
}

impl Args {
    pub(crate) fn execute(self, crewlab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let (port, opens) = (self.port.unwrap_or(0), !self.no_open && io::stdout().is_terminal());
        let refusal = |error: io::Error| {
            Diagnostic::error("listen_io", format!("cannot listen on port {port}: {error}"))
                .with_hint("choose another --port, or leave it out")
        };
        let server = self.lab(crewlab)?.listen(port).map_err(refusal)?;
        let url = server.url();
        ui.show("crewlab-lab-v1", &json!({ "url": url }), |page| {
            page.headline(Outcome::Pass, "LISTENING", &url);
            page.line("Every save runs it again. Ctrl-C ends the lab.");
        })?;
        if opens {
            // With no browser here, the address above is the way in.
            let _ = open::that_detached(server.single_use_url());
        }
        server.serve().map_err(refusal)?;
        Ok(Exit::Worked)
    }

    fn lab(mut self, crewlab: &Crewlab) -> Result<Lab> {
        let mut query = self.query.query(&self.input.given);
        // An exhaustive search draws nothing, so the seed can only be that of the runs.
        if let Some(seed) = query.seed.take_if(|_| query.strategy == Strategy::Exhaustive) {
            let flag = (Scope::Input, "seed".to_owned(), seed.to_string().into());
            self.input.given.values.push(flag);
        }
        if self.input.files([&self.file]).iter().any(|file| file == Path::new("-")) {
            return Err(usage("standard input cannot be read again after a save", "name a file"));
        }
        let (options, registry) = (self.input.options(crewlab), crewlab.registry());
        // A mistake inside the file is for the page to show. No save can mend any other.
        let family = options.host.read(&self.file).ok().and_then(|it| registry.family_of(&it).ok());
        let kind = match family {
            Some(family) => family.kind(),
            None => crewlab.open(&self.file, &options)?.kind(),
        };
        registry.check(&options, kind)?;
        if kind.flag("steps").is_some() && !options.has("steps") {
            self.input.given.values.push((Scope::Input, "steps".to_owned(), STEPS_DEFAULT.into()));
        }
        let (opener, file) = (crewlab.clone(), self.file.clone());
        let open = move |options: &Options| opener.open(&file, options);
        let mut lab = Lab::new(word(&self.file), self.input.options(crewlab), open);
        lab.command = command(self.input.words("run", &self.file, &[]));
        lab.schedule = self.faults.read(crewlab)?;
        lab.span = self.ticks.unwrap_or(Span::ALL);
        lab.query = query;
        lab.limits = Box::new(move || self.budget.limits());
        Ok(lab)
    }
}
