//! Between a world file and Platonik's JSON.

use std::path::Path;

use crewlab_experiment::Limits;
use crewlab_grade::Contract;
use crewlab_platonik::Hash;
use crewlab_source::{Diagnostic, INPUT_BYTES_MAX};
use serde::Serialize;

use crate::input::Input;
use crate::{Kind, Options, Result, family, write_file};

/// What [`convert`] wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Converted {
    /// Platonik's hash of the experiment, which is the same in both files.
    pub experiment_hash: String,
    /// What the output has no place for: `names`, `contract`, both or neither.
    pub left_out: Vec<&'static str>,
}

/// Writes the habitat at `input` to `output`: as one complete world file if that ends in `.toml`,
/// or as canonical JSON if it ends in `.json`.
///
/// # Errors
/// When the input is not a valid habitat, or the output cannot be written or could not be read.
/// `output_exists` for a `.toml` file that holds anything but an earlier conversion.
pub fn convert(
    input: impl AsRef<Path>,
    output: impl AsRef<Path>,
    options: &Options,
) -> Result<Converted> {
    let (input, output) = (Input::read(input.as_ref())?, output.as_ref());
    let refuse = |code, message: String, hint: &str, file: &str| {
        Err(Diagnostic::error(code, message).with_hint(hint).in_file(file).into())
    };
    let output_name = output.display().to_string();
    if let Some(kind) =
        family::of_input(&input).ok().map(|it| it.kind()).filter(|&kind| kind != Kind::Habitat)
    {
        let message = format!("this is a {kind}, which has only one form");
        return refuse("usage", message, "`convert` is for habitats", input.source.name());
    }
    options.check_for(Kind::Habitat)?;
    let world = super::worlds::open(&input, options, Limits::CREWLAB)?;
    let (bytes, left_out) =
        match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") if holds_own_work(output) => {
                let message = "this file exists, and `convert` did not write it".to_owned();
                let hint = "choose another name, or remove it first";
                return refuse("output_exists", message, hint, &output_name);
            }
            Some("toml") => (world.to_toml().into_bytes(), Vec::new()),
            Some("json") if world.experiment.canonical_len() >= INPUT_BYTES_MAX => {
                let message = format!(
                    "the JSON would be larger than the {} MiB that can be read",
                    INPUT_BYTES_MAX >> 20
                );
                return refuse(
                    "too_large",
                    message,
                    "keep it as a world file, which holds each program once",
                    &output_name,
                );
            }
            Some("json") => {
                let lost = [
                    ("names", !world.names.is_empty()),
                    ("contract", world.contract != Contract::default()),
                ];
                let mut bytes = world.experiment.canonical_bytes();
                bytes.push(b'\n');
                (
                    bytes,
                    lost.into_iter()
                        .filter_map(|(what, is_lost)| is_lost.then_some(what))
                        .collect(),
                )
            }
            _ => {
                let message = "the extension does not say what to write".to_owned();
                return refuse(
                    "unknown_extension",
                    message,
                    "end the name in .toml or .json",
                    &output_name,
                );
            }
        };
    write_file(output, &bytes)?;
    Ok(Converted { experiment_hash: Hash::of(&world.experiment).to_string(), left_out })
}

/// Whether `path` holds text that a conversion would not give back, such as comments or an `extends`.
fn holds_own_work(path: &Path) -> bool {
    let is_conversion = |input: Input| {
        super::worlds::open(&input, &Options::default(), Limits::CREWLAB)
            .is_ok_and(|world| world.to_toml() == input.source.text())
    };
    path.metadata().is_ok_and(|file| file.len() > 0) && !Input::read(path).is_ok_and(is_conversion)
}
