//! Between a world file and Platonik's JSON.

use std::path::Path;

use crewlab_experiment::Limits;
use crewlab_family::{Input, Options, Result};
use crewlab_grade::Contract;
use crewlab_platonik::Hash;
use crewlab_source::{Diagnostic, INPUT_BYTES_MAX};
use crewlab_worldfile::World;
use serde::Serialize;

use super::worlds;

/// What [`convert`] gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Converted {
    /// Platonik's hash of the experiment, which is the same in both files.
    pub experiment_hash: String,
    /// What the output has no place for: `names`, or nothing.
    pub left_out: Vec<&'static str>,
}

/// The habitat in `input` as the bytes for `output`: one complete world file if that ends in `.toml`,
/// or canonical JSON, followed by any contract, if it ends in `.json`.
///
/// # Errors
/// When the input is not a valid habitat, or the output could not be read again. `output_exists` for
/// a `.toml` file that holds anything but an earlier conversion.
pub fn convert(input: &Input, output: &Path, options: &Options) -> Result<(Vec<u8>, Converted)> {
    let world = worlds::open(input, options, Limits::CREWLAB)?;
    let (bytes, left_out) = match output.extension().unwrap_or_default().to_ascii_lowercase() {
        end if end == "toml" => as_toml(&world, output, options),
        end if end == "json" => as_json(&world),
        _ => {
            Err(Diagnostic::error("unknown_extension", "the extension does not say what to write")
                .with_hint("end the name in .toml or .json"))
        }
    }
    .map_err(|problem| problem.in_file(output.display().to_string()))?;
    Ok((bytes, Converted { experiment_hash: Hash::of(&world.experiment).to_string(), left_out }))
}

/// The bytes to write, and what they leave out.
type Output = (Vec<u8>, Vec<&'static str>);

fn as_toml(world: &World, output: &Path, options: &Options) -> Result<Output, Diagnostic> {
    if holds_own_work(output, options) {
        let message = "this file exists, and `convert` did not write it";
        return Err(Diagnostic::error("output_exists", message)
            .with_hint("choose another name, or remove it first"));
    }
    Ok((world.to_toml().into_bytes(), Vec::new()))
}

fn as_json(world: &World) -> Result<Output, Diagnostic> {
    if world.experiment.canonical_len() >= INPUT_BYTES_MAX {
        let most = INPUT_BYTES_MAX >> 20;
        let message = format!("the JSON would be larger than the {most} MiB that can be read");
        return Err(Diagnostic::error("too_large", message)
            .with_hint("keep it as a world file, which holds each program once"));
    }
    let mut bytes = world.experiment.canonical_bytes();
    if world.contract != Contract::default() {
        let contract = serde_json::to_string(&world.contract).expect("a contract is plain data");
        bytes.pop();
        bytes.extend(format!(",\"contract\":{contract}}}").bytes());
    }
    bytes.push(b'\n');
    Ok((bytes, if world.names.is_empty() { Vec::new() } else { vec!["names"] }))
}

/// Whether `path` holds text that a conversion would not give back, such as comments or an `extends`.
fn holds_own_work(path: &Path, options: &Options) -> bool {
    let mut plain = options.clone();
    plain.flags.clear();
    let is_conversion = |input: Input| {
        worlds::open(&input, &plain, Limits::CREWLAB)
            .is_ok_and(|world| world.to_toml() == input.source.text())
    };
    path.metadata().is_ok_and(|file| file.len() > 0)
        && !options.host.read(path).is_ok_and(is_conversion)
}
