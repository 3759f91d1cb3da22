//! Checking the names of a command's outputs before it does any work, and writing them.

mod kind;
mod write;

use std::path::{Path, PathBuf};

use crewlab::Result;

pub(crate) use self::kind::Output;
pub(crate) use self::write::{create_file, write_file};
use crate::errors::refusal;

/// Refuses an output that is one of the `inputs` or another output, or that cannot be a file.
pub(crate) fn protect<'a>(
    inputs: &[PathBuf],
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs = Vec::from_iter(inputs.iter().filter_map(|input| input.canonicalize().ok()));
    let mut taken = Vec::new();
    for output in outputs {
        let misnamed =
            |why| Err(refusal(output, "usage", why, "choose another name for the output"));
        if output == Path::new("-") {
            return misnamed("an output is a file, and `-` only ever means standard input");
        }
        let Some(place) = place_of(output) else {
            let hint = "name a file in a directory that exists";
            return Err(refusal(output, "output_io", "no file can be written here", hint));
        };
        let is_device = output.exists() && !output.is_file();
        if inputs.contains(&place) {
            return misnamed("the output would overwrite an input");
        } else if !is_device && taken.contains(&place) {
            return misnamed("two outputs have this name");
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

/// The extension of `path` in lower case, which says what to write there.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
