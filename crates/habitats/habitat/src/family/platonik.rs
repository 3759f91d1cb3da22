//! What Platonik's commands do, within Platonik's limits.

use std::path::Path;

use crewlab_engine::Recorder;
use crewlab_experiment::{Experiment, Limits, Point, ValidExperiment};
use crewlab_family::{EXAMPLE_PREFIX, Error, Input, Options, Result, Schedule, example_name};
use crewlab_platonik::{GradeHeader, TRACE_BYTES_MAX};
use crewlab_source::{Diagnostic, Diagnostics, Source, display_name};
use crewlab_worldfile::World;
use serde_json::Value;

use super::{experiments, receipts, worlds};
use crate::HabitatRun;

pub use crewlab_platonik::{Grade, Receipt, Verification};

/// Reads an experiment as Platonik does: as JSON, whatever the file is called. A `.toml` world and
/// an `example:NAME` are read as usual, and then held to the same limits.
///
/// # Errors
/// `input_limit`, `invalid_json`, or the codes of validation.
pub fn experiment(path: impl AsRef<Path>, options: &Options) -> Result<ValidExperiment> {
    Ok(world(path.as_ref(), options)?.experiment)
}

/// The [`experiment`], with its contract.
pub(super) fn world(path: &Path, options: &Options) -> Result<World> {
    let read = || {
        let world = if is_ours(path) {
            worlds::open(&options.host.read(path)?, options, Limits::CREWLAB)?
        } else {
            let source =
                Source::decode(display_name(path), &read_within(path, Limits::PLATONIK.bytes)?)?;
            let split = experiments::split(&source)?;
            let bare = split.as_ref().map_or(&source, |(bare, _)| bare);
            check_widths(&parse(bare, "", Source::json)?, bare, "")?;
            worlds::open(&Input::json(source), options, Limits::PLATONIK)?
        };
        let experiment = world.experiment.to_experiment().validate(Limits::PLATONIK)?;
        Ok(world.with_experiment(experiment))
    };
    read().map_err(|error: Error| error.in_file(&display_name(path)))
}

/// Runs `experiment`, and gives its receipt with the text that Platonik would print.
///
/// # Errors
/// `receipt_limit`, if that text would be too large to read back.
pub fn run(experiment: &ValidExperiment) -> Result<(Receipt, Vec<u8>)> {
    crate::executions::count_one();
    let receipt = Receipt::issue(experiment);
    let mut text = serde_json::to_vec_pretty(&receipt).expect("a receipt is plain data");
    text.push(b'\n');
    if text.len() as u64 > TRACE_BYTES_MAX {
        return Err(Diagnostic::error("receipt_limit", "the receipt would be larger than 32 MiB")
            .with_hint("leave out --format platonik, and use --receipt for a small one")
            .into());
    }
    Ok((receipt, text))
}

/// A built-in habitat that Platonik could run.
///
/// # Errors
/// `unknown_example`.
pub fn example(name: &str, options: &Options) -> Result<ValidExperiment> {
    Ok(example_world(name, options)?.experiment)
}

pub(super) fn example_world(name: &str, options: &Options) -> Result<World> {
    world(format!("{EXAMPLE_PREFIX}{name}").as_ref(), options).map_err(|error| {
        if error.code() == "unknown_example" {
            return error;
        }
        Diagnostic::error(
            "unknown_example",
            format!("the example `{name}` is no Platonik experiment"),
        )
        .with_hint("`crewlab --format platonik examples` lists those that are")
        .into()
    })
}

/// A receipt that one fresh run has confirmed, and has graded.
#[derive(Debug)]
pub struct Verified {
    receipt: Receipt,
    run: HabitatRun,
}

/// Verifies a Platonik receipt, or one of ours that has no faults and is within Platonik's limits.
///
/// # Errors
/// `input_limit`, `invalid_json`, or why the receipt is not true.
pub fn verify(path: impl AsRef<Path>, options: &Options) -> Result<Verified> {
    let (path, name) = (path.as_ref(), display_name(path.as_ref()));
    let bytes = read_within(path, TRACE_BYTES_MAX)?;
    let verified = || {
        if crewlab_receipt::Receipt::is_receipt(&bytes) {
            return export(&crewlab_receipt::Receipt::from_bytes(&bytes)?, options);
        }
        let source = Source::decode(&name, &bytes)?;
        let receipt = parse(&source, "experiment.", Receipt::from_json)?;
        check_widths(&receipt.experiment, &source, "/experiment")?;
        Ok(Verified { run: receipts::theirs(&receipt, options, Limits::PLATONIK)?, receipt })
    };
    verified().map_err(|error| error.in_file(&name))
}

fn export(ours: &crewlab_receipt::Receipt, options: &Options) -> Result<Verified> {
    let habitat = crate::Habitat::of_receipt(ours)?;
    let experiment = habitat.experiment().to_experiment();
    experiment.clone().validate(Limits::PLATONIK)?;
    if !Schedule::of_receipt(ours)?.is_empty() || !habitat.engine().driven().is_empty() {
        return Err(Diagnostic::error(
            "invalid_receipt",
            "this run has faults or driven cells, which Platonik cannot record",
        )
        .with_hint("use --format text or --format json")
        .into());
    }
    let mut recorder = Recorder::default();
    let run = receipts::ours(ours, options, &mut recorder)?;
    Ok(Verified { receipt: Receipt::new(experiment, recorder.into_result(run.view())), run })
}

impl Verified {
    /// What Platonik's `verify` prints.
    pub fn verification(&self) -> Verification {
        self.receipt.verification()
    }

    /// The grade under the contract that it was verified with.
    ///
    /// # Errors
    /// `contract_mismatch`, where Platonik would refuse to grade.
    pub fn grade(&self) -> Result<Grade> {
        grade(GradeHeader::of_receipt(&self.receipt), &self.run)
    }

    /// For each frame, a line with its tick and work, the map, and a blank line.
    pub fn maps(&self) -> impl Iterator<Item = String> {
        let world = &self.receipt.experiment;
        let fixed = (world.walls.iter().map(|&wall| (wall, '#')))
            .chain(world.stocks().iter().map(|stock| (stock.position, 'M')))
            .chain(world.sources.iter().map(|source| (source.position, 'S')))
            .chain(world.depots.iter().map(|depot| (depot.position, 'D')))
            .chain(world.valves.iter().map(|valve| (valve.position, 'V')))
            .chain(
                world
                    .beacons
                    .iter()
                    .map(|beacon| (beacon.position, if beacon.accepts { '1' } else { '0' })),
            );
        self.receipt.result.frames.iter().flat_map(move |frame| {
            let cells =
                frame.state.cells.iter().zip('a'..).map(|(cell, mark)| (cell.position, mark));
            let mut rows = vec![vec!['.'; world.width.into()]; world.height.into()];
            for (Point { x, y }, mark) in fixed.clone().chain(cells) {
                rows[usize::from(y)][usize::from(x)] = mark;
            }
            let (work, delivered) = (frame.costs.work(), frame.state.delivered.len());
            let title = format!("tick {}: work {work}, delivered {delivered}", frame.tick);
            [title]
                .into_iter()
                .chain(rows.into_iter().map(String::from_iter))
                .chain([String::new()])
        })
    }
}

pub(super) fn grade(header: GradeHeader, run: &HabitatRun) -> Result<Grade> {
    let mission = &run.habitat().contract().mission;
    Ok(Grade::new(header, mission, run.record(), &run.outcomes(), run.view())?)
}

/// Whether `path` names a world file or an example, which Platonik could not read.
pub(super) fn is_ours(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        || example_name(path).is_some()
}

/// The limit is on the bytes as they are, before a byte order mark or a line end is dropped.
fn read_within(path: &Path, bytes_max: u64) -> Result<Vec<u8>, Diagnostic> {
    let bytes = crewlab_source::read(path)?;
    if bytes.len() as u64 > bytes_max {
        let message =
            format!("this has {} bytes, and Platonik reads at most {bytes_max}", bytes.len());
        return Err(Diagnostic::error("input_limit", message)
            .with_hint("remove its whitespace, or leave out --format platonik")
            .in_file(display_name(path)));
    }
    Ok(bytes)
}

/// Platonik parses any byte as a port or slot, and any text as a hash, and refuses them later, under
/// another code. Our types refuse them while parsing.
fn parse<'a, T>(
    source: &'a Source,
    within: &str,
    read: impl Fn(&'a Source) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    read(source).map_err(|misread| {
        let is_late =
            ["from 0 to 3", "sha256:"].iter().any(|words| misread.message.contains(words));
        let version = source.json::<Value>().ok().and_then(|json| {
            json.pointer(&format!("/{within}version").replace('.', "/"))?.as_u64()
        });
        match version.map(crewlab_experiment::check_version) {
            Some(Err(unsupported)) => unsupported.in_file(source.name()),
            _ if is_late => Diagnostic::error("out_of_range", misread.to_string()),
            _ if misread.code == "input_limit" => {
                Diagnostic::error("invalid_json", misread.to_string())
            }
            _ => misread,
        }
    })
}

/// The reverse: what our records have room for, and Platonik's cannot parse.
fn check_widths(world: &Experiment, source: &Source, pointer: &str) -> Result<(), Diagnostics> {
    let has_capacity = source.text().contains("\"queue_capacity\"")
        && source.json::<Value>()?.pointer(&format!("{pointer}/queue_capacity")).is_some();
    let problem = match world.width.max(world.height) {
        _ if has_capacity => "Platonik has no key `queue_capacity`",
        256.. => "in Platonik, `width` and `height` are at most 32",
        _ => return Ok(()),
    };
    Err(Diagnostic::error("invalid_json", problem).with_hint("leave out --format platonik").into())
}
