//! The journal and the bundle, through their public interface.

mod admission;
mod bundle;
mod damage;
mod journal;

use std::path::{Path, PathBuf};

use crewlab_save::{History, RequestId, SaveError};
use tempfile::TempDir;

const KIND: &str = "counter/1";

fn id(text: &str) -> RequestId {
    text.parse().unwrap()
}

/// Revision 3: `first` is done and `second` is pending.
fn sample() -> History {
    let mut history = History::new(KIND, b"start at 40".to_vec());
    history.begin(id("first"), b"add 2".to_vec()).unwrap();
    history.complete(b"42".to_vec()).unwrap();
    history.begin(id("second"), b"add 8".to_vec()).unwrap();
    history
}

/// A path where nothing is yet, and the guard that cleans it up.
fn vacancy() -> (TempDir, PathBuf) {
    let scratch = tempfile::tempdir().unwrap();
    let directory = scratch.path().join("save");
    (scratch, directory)
}

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)
}

fn code<T>(result: Result<T, SaveError>) -> &'static str {
    result.map_or_else(|error| error.code(), |_| "accepted")
}
