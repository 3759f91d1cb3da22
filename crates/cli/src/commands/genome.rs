//! `crewlab genome`.

use std::path::PathBuf;

use crewlab::{Crewlab, Diagnostic, FileKind, Outcome, Result};
use crewlab_scenario::family::{self as scenario, KIND};
use crewlab_scenario::{Challenge, Transfer};
use crewlab_source::Source;

use crate::Exit;
use crate::inputs::{InputArgs, read_schedule};
use crate::outputs::{Output, write_file};
use crate::page::{Page, word};
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab genome extract alert.yaml --schedule late.json -o late.genome.json
  crewlab genome challenge late.genome.json convoy.yaml --immune convoy-repaired.yaml";

/// Carry a scenario's failure to another scenario
#[derive(Debug, clap::Subcommand)]
#[command(after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Restate a failing schedule without event ids
    #[command(after_help = EXAMPLES)]
    Extract(ExtractArgs),
    /// Try a genome on a scenario; exits 1 if it breaks one
    #[command(after_help = EXAMPLES)]
    Challenge(ChallengeArgs),
}

#[derive(Debug, clap::Args)]
pub(crate) struct ExtractArgs {
    /// The scenario that the schedule breaks
    file: PathBuf,

    /// A failing schedule, best shrunk first
    #[arg(long, value_name = "FILE")]
    schedule: PathBuf,

    /// The invariant that it fails [default: a wrong decision, or else the first failure]
    #[arg(long, value_name = "ID", alias = "invariant")]
    verdict: Option<String>,

    /// Where to write the genome
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ChallengeArgs {
    /// A genome of ours or WORLDLINE's
    genome: PathBuf,

    /// The scenario to try it on
    scenario: PathBuf,

    /// A control that should resist it; may be repeated
    #[arg(long, value_name = "SCENARIO")]
    immune: Vec<PathBuf>,

    /// Write the schedule that reproduces it
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,
}

impl Command {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        match self {
            Self::Extract(args) => args.execute(lab, ui),
            Self::Challenge(args) => args.execute(lab, ui),
        }
    }
}

impl ExtractArgs {
    fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        self.input.protect([&self.file, &self.schedule], [&self.out])?;
        Output::Genome.check([&self.out])?;
        let (options, schedule) = (self.input.options(lab), read_schedule(lab, &self.schedule)?);
        let opened = lab.open_as(KIND, &self.file, &options)?;
        let genome =
            scenario::extract(&opened, (&self.file, &options), &schedule, self.verdict.as_deref())?;
        write_file(&self.out, format!("{:#}\n", serde_json::json!(genome)).as_bytes())?;
        ui.show("crewlab-genome-v1", &genome, |page| {
            page.headline(Outcome::Pass, "EXTRACTED", &genome.id);
            page.line(format_args!(
                "  to break {}: {}",
                genome.violated_invariant, genome.mechanism_sentence
            ));
            page.next(["genome", "challenge", &word(&self.out), "OTHER.yaml"]);
        })?;
        Ok(Exit::Worked)
    }
}

impl ChallengeArgs {
    fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let scenarios = || [&self.scenario].into_iter().chain(&self.immune);
        self.input.protect(scenarios().chain([&self.genome]), &self.out)?;
        Output::Schedule.check(&self.out)?;
        let parse = |source: &Source| Ok::<_, Diagnostic>((source.json()?, source.clone()));
        let (genome, options) =
            (lab.read(&self.genome, FileKind::Genome, parse)?, self.input.options(lab));
        let opened = scenarios().map(|path| lab.open_as(KIND, path, &options));
        let opened = opened.collect::<Result<Vec<_>>>()?;
        let found = scenario::challenge(genome, &opened[0], &opened[1..])?;
        let out = self.out.as_ref().filter(|_| found.primary.reproduced);
        if let Some(out) = out {
            let schedule = serde_json::json!(found.primary.instantiated_schedule);
            write_file(out, format!("{schedule:#}\n").as_bytes())?;
        }
        ui.show("crewlab-challenge-v1", &found, |page| {
            for (file, challenge) in
                scenarios().zip([&found.primary].into_iter().chain(&found.controls))
            {
                tell(page, &word(file), challenge);
            }
            if let Some(out) = out {
                page.next(self.input.words("run", &self.scenario, &["--schedule", &word(out)]));
            }
        })?;
        Ok(found.outcome().into())
    }
}

fn tell(page: &mut Page<'_>, name: &str, challenge: &Challenge) {
    let Some(transfer) = challenge.transfer else {
        let gist = format!("{name}: {}", challenge.explanation);
        return match challenge.outcome {
            Outcome::Pass => page.headline(Outcome::Pass, "RESISTS", gist),
            outcome => page.outcome(outcome, gist),
        };
    };
    let how = if transfer == Transfer::Names { "the names of its kinds" } else { "its structure" };
    page.headline(Outcome::Fail, "REPRODUCED", format_args!("{name}: by {how}"));
    page.lines("  ", &challenge.instantiated_schedule);
    page.line(format_args!("  {}", challenge.explanation));
}
