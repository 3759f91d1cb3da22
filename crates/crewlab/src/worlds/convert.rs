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
    let world = super::open(&input, options, Limits::CREWLAB)?;
    let (bytes, left_out) =
        match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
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
