//! Compares our results with those that Platonik and WORLDLINE recorded. Their data is read in place.

mod evidence;
pub(crate) mod explore;
mod habitat;
mod minimize;
mod protocols;
mod saves;
mod studies;
mod tally;
mod vectors;
mod worldfile;
pub(crate) mod worldline;

use std::path::Path;

pub use self::studies::write_studies;
use self::tally::Tally;
use crate::Result;

type Check = fn(&Path, &mut Tally) -> Result<()>;

const GROUPS: &[(&str, Check)] = &[
    ("platonik rows", habitat::check),
    ("platonik vectors", vectors::check),
    ("platonik world files", worldfile::check),
    ("platonik saves", saves::check),
    ("platonik save walkthrough", saves::check_walkthrough),
    ("platonik studies", studies::check),
    ("explore", explore::check),
    ("worldline", worldline::check),
    ("worldline single faults", worldline::check_single_faults),
    ("evidence", evidence::check),
    ("protocols", protocols::check),
];

/// Runs each group whose name contains `only`, and prints its counts.
///
/// # Errors
/// When any field differs, or a group finds nothing to compare.
pub fn run(shared: &Path, only: &str) -> Result<()> {
    let groups: Vec<_> = GROUPS.iter().filter(|(name, _)| name.contains(only)).collect();
    if groups.is_empty() {
        return Err(format!("no group is called `{only}`").into());
    }
    let mut failed = Vec::new();
    for (name, check) in groups {
        let mut tally = Tally::default();
        check(shared, &mut tally).map_err(|error| format!("{name}: {error}"))?;
        println!("{name:24} {tally}");
        if !tally.conforms() {
            failed.push(*name);
        }
    }
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("these do not conform: {}", failed.join(", ")).into())
    }
}

/// Reads one of the recorded JSON files.
fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::from_slice(&bytes).map_err(|error| format!("{}: {error}", path.display()))?)
}
