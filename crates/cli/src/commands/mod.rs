//! One module for each command.

mod check;
mod colony;
mod completions;
mod convert;
mod diff;
mod evidence;
mod examples;
mod explore;
mod genome;
mod habitat;
mod haul;
mod import;
mod inspect;
mod lab;
mod mcp;
pub(crate) mod new;
mod run;
mod search;
mod shrink;
mod study;
mod sweep;
mod trace;
mod verify;
mod view;

use crewlab::{Crewlab, Result};

use crate::Exit;
use crate::ui::Ui;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Examples(examples::List),
    Example(examples::Print),
    New(new::Args),
    Check(check::Args),
    Convert(convert::Args),
    Run(run::Args),
    Verify(verify::Args),
    Inspect(inspect::Args),
    Diff(diff::Args),
    View(view::Args),
    Lab(Box<lab::Args>),
    Habitat(Box<habitat::Args>),
    Explore(Box<explore::Args>),
    Shrink(shrink::Args),
    #[command(subcommand)]
    Genome(genome::Command),
    Import(import::Args),
    Trace(trace::Args),
    #[command(subcommand)]
    Colony(colony::Command),
    #[command(subcommand)]
    Haul(haul::Command),
    Search(Box<search::Args>),
    Sweep(Box<sweep::Args>),
    #[command(subcommand)]
    Evidence(Box<evidence::Command>),
    #[command(subcommand)]
    Study(study::Command),
    Mcp(mcp::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Examples(args) => args.execute(lab, ui),
            Self::Example(args) => args.execute(lab, ui),
            Self::New(args) => args.execute(lab, ui),
            Self::Check(args) => args.execute(lab, ui),
            Self::Convert(args) => args.execute(lab, ui),
            Self::Run(args) => args.execute(lab, ui),
            Self::Verify(args) => args.execute(lab, ui),
            Self::Inspect(args) => args.execute(lab, ui),
            Self::Diff(args) => args.execute(lab, ui),
            Self::View(args) => args.execute(lab, ui),
            Self::Lab(args) => args.execute(lab, ui),
            Self::Habitat(command) => command.execute(lab, ui),
            Self::Explore(args) => args.execute(lab, ui),
            Self::Shrink(args) => args.execute(lab, ui),
            Self::Genome(command) => command.execute(lab, ui),
            Self::Import(args) => args.execute(lab, ui),
            Self::Trace(args) => args.execute(lab, ui),
            Self::Colony(command) => command.execute(lab, ui),
            Self::Haul(command) => command.execute(),
            Self::Search(args) => args.execute(lab, ui),
            Self::Sweep(args) => args.execute(lab, ui),
            Self::Evidence(command) => command.execute(lab, ui),
            Self::Study(command) => command.execute(ui),
            Self::Mcp(args) => args.execute(lab),
            Self::Completions(args) => args.execute(lab, ui),
        }
    }

    /// If Platonik has this command too, its code for a refusal that has no code of its own there.
    pub(crate) fn platonik_refusal(&self) -> Option<&'static str> {
        match self {
            Self::Run(_) => Some("invalid_experiment"),
            Self::Verify(_) | Self::Inspect(_) => Some("invalid_receipt"),
            Self::Examples(_) | Self::Example(_) | Self::Habitat(_) => Some("invalid_habitat"),
            _ => None,
        }
    }
}
