//! The worlds that a script asks for by name: ours, or those in a directory of Platonik's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crewlab_experiment::Experiment;
use crewlab_family::{Options, Result};
use crewlab_grade::Contract;
use crewlab_source::{Diagnostic, display_name};
use serde::Serialize;

use super::platonik;

/// Each case that Platonik builds in and that we have no example called, with our nearest.
const NEAREST: [(&str, &str); 46] = [
    ("changing-one", "construction-calm"),
    ("changing-zero", "construction-swapped"),
    ("broken-crossing", "construction-landslide"),
    ("slow-radio", "construction-slow"),
    ("early-crossing", "construction-landslide"),
    ("reversed-crossing", "construction-hook-landslide"),
    ("repeated-reports", "construction-calm"),
    ("late-crossing", "construction-landslide"),
    ("construction-one", "construction-calm"),
    ("construction-zero", "construction-swapped"),
    ("construction-crossing", "construction-landslide"),
    ("construction-rotated-one", "construction-hook-calm"),
    ("construction-rotated-zero", "construction-hook-swapped"),
    ("construction-rotated-slow", "construction-hook-slow"),
    ("construction-rotated-crossing", "construction-hook-landslide"),
    ("answer-one", "answer-calm"),
    ("answer-zero", "answer-swapped"),
    ("answer-crossing", "answer-landslide"),
    ("answer-rotated-one", "answer-hook-calm"),
    ("answer-rotated-zero", "answer-hook-swapped"),
    ("answer-rotated-slow", "answer-hook-slow"),
    ("answer-rotated-crossing", "answer-hook-landslide"),
    ("ark-reserve-15", "ark-no-carry"),
    ("ark-reserve-16", "ark-carry"),
    ("ark-reserve-30", "ark-far-carry"),
    ("ark-reserve-7", "ark-far-no-carry"),
    ("ark-staggered-15", "ark-odd"),
    ("ark-staggered-16", "ark-even"),
    ("ark-staggered-30", "ark-far-even"),
    ("ark-staggered-7", "ark-far-odd"),
    ("ports-clear-zero-one", "ports-calm"),
    ("ports-clear-one-zero", "ports-swapped"),
    ("ports-request-loss", "ports-lost-requests"),
    ("ports-ack-loss", "ports-lost-replies"),
    ("ports-slow-zero-one", "ports-slow"),
    ("ports-slow-one-zero", "ports-slow-swapped"),
    ("ports-duplicate-requests", "ports-echoed-requests"),
    ("ports-duplicate-acks", "ports-echoed-replies"),
    ("bloom-left", "bloom-west"),
    ("bloom-right", "bloom-east"),
    ("bloom-left-delay", "bloom-west-slow"),
    ("bloom-right-delay", "bloom-east-slow"),
    ("bloom-rotated-left", "bloom-deep-west"),
    ("bloom-rotated-right", "bloom-deep-east"),
    ("bloom-crossing-left", "bloom-deep-west-late"),
    ("bloom-crossing-right", "bloom-deep-east-late"),
];

/// What to do about `name`, if it is one of Platonik's cases.
pub fn hint(name: &str) -> Option<String> {
    let (_, ours) = NEAREST.iter().find(|(theirs, _)| theirs.eq_ignore_ascii_case(name))?;
    Some(format!(
        "that world is Platonik's, and our nearest is `{ours}`; `crewlab habitat case` serves \
         Platonik's own files from the directory in --cases or CREWLAB_CASES"
    ))
}

/// The worlds in a directory of the user's, by name. They come before our examples.
#[derive(Clone, Debug, Default)]
pub struct Cases(BTreeMap<String, PathBuf>);

/// An experiment that Platonik could run, with its contract if it has one.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// All that Platonik reads.
    #[serde(flatten)]
    pub experiment: Experiment,
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<Contract>,
}

impl Cases {
    /// The `.json` files in `directory/worlds` and `directory/*/worlds`, which is how Platonik's
    /// studies are laid out. If there are none, those in `directory` itself.
    ///
    /// # Errors
    /// `input_io`, or `invalid_input` if it holds no such file.
    pub fn in_directory(directory: &Path, options: &Options) -> Result<Self> {
        let refusal = |code, message: &str| {
            Diagnostic::error(code, message)
                .with_hint("give --cases or CREWLAB_CASES a directory of NAME.json experiments")
                .in_file(display_name(directory))
        };
        let entries = (options.host.list(directory))
            .ok_or_else(|| refusal("input_io", "this is not a directory"))??;
        let mut nested = Vec::new();
        for study in [directory].into_iter().chain(entries.iter().map(PathBuf::as_path)) {
            nested.extend(
                options.host.list(&study.join("worlds")).transpose()?.into_iter().flatten(),
            );
        }
        let named = |path: PathBuf| {
            path.extension().filter(|end| end.eq_ignore_ascii_case("json"))?;
            Some((path.file_stem()?.to_str()?.to_lowercase(), path))
        };
        let files = if nested.is_empty() { entries } else { nested };
        let cases = BTreeMap::from_iter(files.into_iter().filter_map(named));
        match cases.is_empty() {
            true => Err(refusal("invalid_input", "this directory holds no case").into()),
            false => Ok(Self(cases)),
        }
    }

    /// The name and the file of each.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|(name, path)| (name.as_str(), path.as_path()))
    }

    /// The world of this name, from the directory or else from our examples.
    ///
    /// # Errors
    /// `unknown_example`, or what is wrong with the file.
    pub fn get(&self, name: &str, options: &Options) -> Result<Case> {
        let world = match self.0.get(&name.to_lowercase()) {
            Some(path) => platonik::world(path, options)?,
            None => platonik::example_world(name, options)?,
        };
        let contract = (world.contract != Contract::default()).then_some(world.contract);
        Ok(Case { experiment: world.experiment.to_experiment(), contract })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_nearest_example_exists_and_hides_none() {
        let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../fixtures");
        let groups = Vec::from_iter(fixtures.read_dir().unwrap().map(|it| it.unwrap().path()));
        let exists = |name| groups.iter().any(|group| group.join(format!("{name}.toml")).exists());
        for (theirs, ours) in super::NEAREST {
            assert!(exists(ours) && !exists(theirs), "{theirs}");
        }
    }
}
