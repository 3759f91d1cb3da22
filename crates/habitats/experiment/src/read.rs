//! Reading an experiment from JSON.

use crewlab_source::{Diagnostic, Diagnostics, Source};
use serde::Deserialize;

use crate::{Experiment, Limits, ValidExperiment, check_version};

impl ValidExperiment {
    /// Parses and validates the JSON in `source`.
    ///
    /// # Errors
    /// Every problem found, each at its line and column. A version that cannot be read is
    /// reported as that, and not as the unknown keys that it brings.
    pub fn from_json(source: &Source, limits: Limits) -> Result<Self, Diagnostics> {
        let bytes = source.text().len() as u64;
        if bytes > limits.bytes {
            let message = format!("the file has {bytes} bytes, and the limit is {}", limits.bytes);
            let refusal = Diagnostic::error("input_limit", message);
            return Err(refusal.with_hint("remove its whitespace").in_file(source.name()).into());
        }
        let experiment: Experiment =
            source.json().map_err(|misread| unsupported_version(source).unwrap_or(misread))?;
        experiment.validate(limits).map_err(|problems| source.locate_each_json(problems))
    }
}

fn unsupported_version(source: &Source) -> Option<Diagnostic> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    let refusal = check_version(source.json::<Head>().ok()?.version).err()?;
    Some(source.locate_json(refusal))
}
