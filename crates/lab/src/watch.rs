//! A host that notes each file which it is asked for, to tell when one has changed.
//!
//! Only those few files are looked at, by path. So it makes no difference whether an editor writes
//! in place or renames a new file over the old, or whether the disk is local.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use crewlab_family::{Diagnostic, Host, Input, Origin, Program, command_of, example_name};

use crate::lock;

/// A larger file in a command is a binary, and names no modules.
const SCRIPT_BYTES_MAX: u64 = 1 << 20;

/// The length of a file and when it was written; nothing if it is not there.
pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) struct Watch {
    host: Arc<dyn Host>,
    files: Mutex<BTreeMap<PathBuf, Stamp>>,
}

impl Watch {
    pub(crate) fn new(host: Arc<dyn Host>) -> Self {
        Self { host, files: Mutex::default() }
    }

    /// The stamps, as they are now, of the files that have changed since they were asked for.
    pub(crate) fn changes(&self) -> Vec<Stamp> {
        let files = lock(&self.files);
        files.iter().filter_map(|(path, was)| Some(stamp(path)).filter(|now| now != was)).collect()
    }

    /// Comes before the reading, so that a save in between is not missed.
    fn note(&self, path: &Path) {
        if example_name(path).or(command_of(path)).is_none() {
            lock(&self.files).entry(path.to_owned()).or_insert_with(|| stamp(path));
        }
    }

    /// A program reads its own files, so those of its neighbours that it imports are found by name.
    fn note_script(&self, script: &Path) {
        let mut found = vec![script.to_owned()];
        let mut next = 0;
        while let Some(path) = found.get(next).cloned() {
            next += 1;
            self.note(&path);
            if stamp(&path).is_none_or(|(bytes, _)| bytes > SCRIPT_BYTES_MAX) {
                continue;
            }
            let text = fs::read_to_string(&path).unwrap_or_default();
            let imports = text.lines().filter(|it| it.contains("import") || it.contains("require"));
            let is_gap = |letter: char| !letter.is_alphanumeric() && !"_-".contains(letter);
            for word in imports.flat_map(|line| line.split(is_gap)).filter(|it| !it.is_empty()) {
                let module =
                    path.with_file_name(word).with_extension(path.extension().unwrap_or_default());
                if module.is_file() && !found.contains(&module) {
                    found.push(module);
                }
            }
        }
    }
}

impl Host for Watch {
    fn read(&self, path: &Path) -> Result<Input, Diagnostic> {
        self.note(path);
        self.host.read(path)
    }

    fn read_beside(&self, input: &Input, name: &str) -> Result<Input, Diagnostic> {
        if input.origin != Origin::BuiltIn && example_name(Path::new(name)).is_none() {
            self.note(&input.path.with_file_name(name));
        }
        self.host.read_beside(input, name)
    }

    fn list(&self, path: &Path) -> Option<Result<Vec<PathBuf>, Diagnostic>> {
        self.note(path);
        self.host.list(path)
    }

    fn start(&self, words: &[String]) -> io::Result<Program> {
        let scripts = words.iter().map(Path::new).filter(|path| path.is_file());
        scripts.for_each(|script| self.note_script(script));
        self.host.start(words)
    }
}

fn stamp(path: &Path) -> Stamp {
    let about = fs::metadata(path).ok()?;
    Some((about.len(), about.modified().ok()?))
}

#[cfg(test)]
mod tests {
    use crewlab_family::Options;

    use super::*;

    #[test]
    fn a_program_is_watched_with_the_neighbours_that_it_imports_and_no_others() {
        let directory = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
        write("bank.py", "from ledger import Book\nnotes = 1\n");
        write("ledger.py", "import bank, money\n");
        write("money.py", "");
        write("notes.py", "");
        let watch = Watch::new(Options::default().host);
        let script = directory.path().join("bank.py").display().to_string();
        assert!(watch.start(&["python".to_owned(), script]).is_err());

        write("notes.py", "# changed");
        assert_eq!(watch.changes().len(), 0);
        write("money.py", "# changed");
        assert_eq!(watch.changes().len(), 1);
    }

    #[test]
    fn a_file_that_was_missing_is_watched_for() {
        let directory = tempfile::tempdir().unwrap();
        let watch = Watch::new(Options::default().host);
        let input = Input::new(directory.path().join("crew.toml"), "");
        assert!(watch.read_beside(&input, "later.rules").is_err());
        assert_eq!(watch.changes().len(), 0);
        fs::write(directory.path().join("later.rules"), "").unwrap();
        assert_eq!(watch.changes().len(), 1);
    }
}
