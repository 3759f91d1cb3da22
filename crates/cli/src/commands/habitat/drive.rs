//! `crewlab habitat drive`. `docs/environment.md` specifies its lines.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Diagnostic, Outcome, Result, Schedule};
use crewlab_habitat::Drive;
use crewlab_habitat::family::{HabitatSubject, faults_of, finish};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Exit;
use crate::errors::{as_json, usage};
use crate::inputs::{InputArgs, ScheduleArgs};
use crate::outputs::{Output, write_file};
use crate::ui::Ui;

const LINE_BYTES_MAX: u64 = 16 << 20;

/// Step a world in JSON lines, with some of its cells driven from standard input
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab habitat drive example:ports-calm --cells west-courier,east-courier
  crewlab habitat drive crew.toml --cells scout --schedule storm.json < steps.jsonl")]
pub(super) struct Args {
    /// A world, or example:NAME
    file: PathBuf,

    /// The cells to drive, by id or name [default: all that the world starts with]
    #[arg(long, value_name = "C,…", value_delimiter = ',')]
    cells: Vec<String>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    faults: ScheduleArgs,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Reset { seed: Option<u64>, schedule: Option<Vec<Value>> },
    Step { actions: Vec<u8> },
    Finish { receipt: Option<PathBuf> },
}

#[derive(Serialize)]
struct Pause<'a> {
    tick: u32,
    senses: &'a [Vec<u8>],
    errors: Vec<Option<&'static str>>,
    delivered: usize,
    result: Option<Outcome>,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if self.input.files(self.inputs()).iter().any(|file| file == Path::new("-")) {
            return Err(usage("standard input carries the steps", "name a file in place of `-`"));
        }
        let subject = lab.open(&self.file, &self.input.options(lab))?;
        let world = subject.downcast::<HabitatSubject>().ok_or_else(|| {
            usage(format!("this is a {}, which has no cells", subject.kind()), "give a world")
        })?;
        let (mut drive, schedule) = (world.drive(&self.cells)?, self.faults.read(lab)?);
        drive.reset(None, &faults_of(&schedule, &world.habitat)?)?;
        let ticks = world.habitat.experiment().ticks;
        let mut answer =
            json!({"schema": "crewlab-drive-v1", "ticks": ticks, "cells": drive.driven_cells()})
                .to_string();
        loop {
            answer.push('\n');
            ui.raw(|out| out.write_all(answer.as_bytes()))?;
            let Some(line) = read_line()? else { return Ok(Exit::Worked) };
            answer = self.answer(&line, &mut drive, &schedule).unwrap_or_else(|refused| {
                as_json(&refused.diagnostics()[0], refused.diagnostics()).to_string()
            });
        }
    }

    fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.faults.schedule.iter().chain([&self.file])
    }

    fn answer(&self, line: &[u8], drive: &mut Drive, usual: &Schedule) -> Result<String> {
        let request = serde_json::from_slice(line)
            .map_err(|error| Diagnostic::error("invalid_json", error.to_string()))?;
        match request {
            Request::Reset { seed, schedule } => {
                let own = schedule.map(|faults| Schedule::of(&faults)).transpose()?;
                drive.reset(seed, &faults_of(own.as_ref().unwrap_or(usual), drive.habitat())?)?;
            }
            Request::Step { actions } => drive.step(&actions)?,
            Request::Finish { receipt } => {
                self.input.protect(self.inputs(), &receipt)?;
                Output::Receipt.check(&receipt)?;
                let run = finish(drive)?;
                if let Some(out) = &receipt {
                    write_file(out, &run.receipt.to_bytes())?;
                }
                return Ok(json!(run).to_string());
            }
        }
        let pause = Pause {
            tick: drive.view().tick(),
            senses: drive.senses(),
            errors: drive.failures().map(|failure| Some(failure?.word())).collect(),
            delivered: drive.view().deliveries().len(),
            result: drive.outcome(),
        };
        Ok(serde_json::to_string(&pause).expect("it is plain data"))
    }
}

/// The next line that is not blank.
fn read_line() -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    loop {
        line.clear();
        let read = io::stdin().lock().take(LINE_BYTES_MAX).read_until(b'\n', &mut line);
        let length = read.map_err(|error| {
            Diagnostic::error("input_io", format!("cannot read a step: {error}"))
        })?;
        let text = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
        if length == 0 {
            return Ok(None);
        } else if length as u64 == LINE_BYTES_MAX && !line.ends_with(b"\n") {
            let problem = format!("a line may be {} MiB at most", LINE_BYTES_MAX >> 20);
            return Err(Diagnostic::error("input_limit", problem).into());
        } else if !text.is_empty() {
            return Ok(Some(text.to_vec()));
        }
    }
}
