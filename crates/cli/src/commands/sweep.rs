//! `crewlab sweep`.

use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Result};
use crewlab_explore::Shard;
use crewlab_habitat::family::faults_of;
use crewlab_search::{Axis, Budget, Sweep};
use crewlab_source::{Source, counted};
use serde_json::json;

use crate::Exit;
use crate::budget::{ThreadArgs, bar};
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::outputs::{Output, write_file};
use crate::page::word;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab sweep crew.toml --seeds 0..99 -o runs.csv
  crewlab sweep crew.toml --set links.delay=1..8 --set ticks=40..100:20
  crewlab sweep crew.toml --set links.ask.delay=1,2,4 --schedule lost.json

Parameters:
  seed, ticks, fuel, activation_fuel, queue_capacity
  links.delay, depots.capacity, cells.memory0 to cells.memory3
  beacons.initial_charge, .drain_every, .drain_amount, .spark_charge, .required_deliveries
  With a name or an id in the middle, as in links.ask.delay, only that one changes.";

/// Run one world over ranges of seeds and parameters, to CSV
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A world, example:NAME, or - for JSON on standard input
    #[arg(required_unless_present = "merge")]
    file: Option<PathBuf>,

    /// The activation seeds, such as 0..99 [default: the world's]
    #[arg(long, value_name = "VALUES", value_parser = seeds)]
    seeds: Option<Axis>,

    /// A parameter and its values: 1,2,8 or 1..4 or 0..100:10. Repeat it for every combination
    #[arg(long, value_name = "NAME=VALUES")]
    set: Vec<Axis>,

    /// Write the CSV here [default: print it]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    #[command(flatten)]
    threads: ThreadArgs,

    /// Run part I of N only; join the parts with --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Run nothing: join all the shards of one sweep
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["file", "seeds", "set", "shard"])]
    merge: Vec<PathBuf>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    schedule: ScheduleArgs,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let inputs = self.file.iter().chain(&self.merge).chain(&self.schedule.schedule);
        self.input.protect(inputs, &self.out)?;
        Output::Sweep.check(&self.out)?;
        let csv = match &self.file {
            Some(file) => self.sweep(lab, file)?,
            None => {
                let shards = self.merge.iter().map(|path| Source::read(path));
                Sweep::merge(&shards.collect::<Result<Vec<_>, _>>()?)?
            }
        };
        let runs = csv.lines().count() - 1 - usize::from(self.shard.is_some());
        match &self.out {
            Some(out) => {
                write_file(out, csv.as_bytes())?;
                let body = json!({"runs": runs, "out": out.to_string_lossy()});
                ui.show("crewlab-sweep-v1", &body, |page| {
                    let runs = counted(runs as u64, "run");
                    page.line(format_args!("Wrote {runs} to {}", word(out)));
                })?;
            }
            None => ui.show_file("crewlab-sweep-v1", || json!({"runs": runs, "csv": csv}), &csv)?,
        }
        Ok(Exit::Worked)
    }

    fn sweep(&self, lab: &Crewlab, file: &Path) -> Result<String> {
        let axes = self.set.iter().chain(&self.seeds).cloned().collect();
        let (schedule, habitat) =
            (self.schedule.read(lab)?, lab.habitat(file, &self.input.options(lab))?);
        let sweep = Sweep::new(habitat.clone(), faults_of(&schedule, &habitat)?, axes)?;
        let budget = self.threads.count().into_iter().fold(Budget::default(), Budget::threads);
        let bar = bar(sweep.runs());
        let csv = sweep.to_csv(self.shard, &budget, |done| bar.set_position(done));
        bar.finish_and_clear();
        Ok(csv?)
    }
}

fn seeds(values: &str) -> Result<Axis, String> {
    format!("seed={values}").parse()
}
