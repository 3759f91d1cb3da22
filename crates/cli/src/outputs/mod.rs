//! Checking the names of a command's outputs before it does any work, and writing them.

mod write;

use std::path::{Path, PathBuf};

use crewlab::{Diagnostic, Error, Result};

pub(crate) use self::write::{Output, create_file, write_file};
use crate::errors::usage;

/// Refuses an output that is one of the `inputs` or another output, or that cannot be a file.
pub(crate) fn protect<'a>(
    inputs: &[PathBuf],
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs = Vec::from_iter(inputs.iter().filter_map(|input| input.canonicalize().ok()));
    let mut taken = Vec::new();
    for output in outputs {
        if output == Path::new("-") {
            let message = "an output is a file, and `-` only ever means standard input";
            return Err(misnamed(output, message));
        }
        let Some(place) = place_of(output) else {
            return Err(Diagnostic::error("output_io", "no file can be written here")
                .with_hint("name a file in a directory that exists")
                .in_file(output.display().to_string())
                .into());
        };
        let is_device = output.exists() && !output.is_file();
        if inputs.contains(&place) {
            return Err(misnamed(output, "the output would overwrite an input"));
        } else if !is_device && taken.contains(&place) {
            return Err(misnamed(output, "two outputs have this name"));
        }
        taken.push(place);
    }
    Ok(())
}

/// The one name of the file that `output` is or would be; none if it cannot be a file.
fn place_of(output: &Path) -> Option<PathBuf> {
    let directory = Path::new(".").join(output.parent()?).canonicalize().ok();
    let place = directory.filter(|directory| directory.is_dir())?.join(output.file_name()?);
    Some(place.canonicalize().unwrap_or(place)).filter(|place| !place.is_dir())
}

fn misnamed(output: &Path, message: &str) -> Error {
    usage(message, "choose another name for the output").in_file(&output.display().to_string())
}
