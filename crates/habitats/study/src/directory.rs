//! Where things are in a study's directory.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crewlab_habitat::Habitat;
use crewlab_source::{Diagnostic, Diagnostics, Source};
use itertools::Itertools;

use crate::Error;
use crate::protocol::Protocol;
use crate::seed::Seed;

/// Opens a case: a file, or `example:NAME`, with the contract that the protocol names, if any.
pub type OpenCase<'a> = &'a dyn Fn(&Path, Option<&str>) -> Result<Habitat, Diagnostics>;

pub(crate) const PROTOCOL: &str = "study.toml";
pub(crate) const RECORD: &str = "record.json";
pub(crate) const REPORT: &str = "REPORT.md";
pub(crate) const LEDGER: &str = "ledger";
pub(crate) const SEED: &str = "seed";
pub(crate) const WITNESSES: &str = "witnesses";

/// What to do when another process is working on the study.
pub(crate) enum IfBusy {
    Wait,
    Refuse,
}

#[derive(Clone, Debug)]
pub(crate) struct Directory(pub(crate) PathBuf);

impl Directory {
    /// `path`, if nothing is there yet.
    pub(crate) fn vacant(path: &Path) -> Result<Self, Error> {
        let is_vacant =
            !path.exists() || path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if is_vacant { Ok(Self(path.to_owned())) } else { Err(Error::Occupied(path.to_owned())) }
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    pub(crate) fn protocol(&self) -> Result<Source, Diagnostic> {
        if !self.path(PROTOCOL).exists() {
            let message = format!("this is not a directory with a {PROTOCOL}");
            return Err(Diagnostic::error("no_study", message)
                .with_hint("name a study's directory, or start one with `crewlab new study DIR`")
                .in_file(self.0.display().to_string()));
        }
        Source::read(&self.path(PROTOCOL))
    }

    /// The file of a case, unless it is a built-in example.
    pub(crate) fn case_file(&self, name: &str) -> Option<PathBuf> {
        ["toml", "json"]
            .into_iter()
            .map(|extension| self.path(format!("cases/{name}.{extension}")))
            .find(|path| path.exists())
    }

    /// The file of the protocol's contract, unless it is a built-in one.
    pub(crate) fn contract_file(&self, protocol: &Protocol) -> Option<PathBuf> {
        let name = Path::new(protocol.contract.as_ref()?).file_name()?;
        Some(self.path(name)).filter(|path| path.is_file())
    }

    pub(crate) fn case(
        &self,
        protocol: &Protocol,
        name: &str,
        open: OpenCase<'_>,
    ) -> Result<Habitat, Diagnostics> {
        let contract = self
            .contract_file(protocol)
            .map(|path| path.display().to_string())
            .or(protocol.contract.clone());
        let path = self.case_file(name).unwrap_or_else(|| format!("example:{name}").into());
        open(&path, contract.as_deref()).map_err(|mut problems| {
            for problem in problems.0.iter_mut().filter(|problem| problem.code == "unknown_example")
            {
                *problem = Diagnostic::error(
                    "invalid_protocol",
                    format!("there is no case called `{name}`"),
                )
                .with_hint(format!(
                    "add cases/{name}.toml or cases/{name}.json, or name one of `crewlab examples`"
                ))
                .in_file(self.path(PROTOCOL).display().to_string());
            }
            problems
        })
    }

    /// The entries of `submissions/ARM/`, in order of name.
    pub(crate) fn declared(&self, arm: &str) -> Result<Vec<PathBuf>, Error> {
        self.entries(&format!("submissions/{arm}"))
    }

    pub(crate) fn entries(&self, name: &str) -> Result<Vec<PathBuf>, Error> {
        let directory = self.path(name);
        if directory.is_dir() { listing(&directory) } else { Ok(Vec::new()) }
    }

    /// The seed that the record reveals, or else the secret one, which is made if there is none.
    pub(crate) fn seed(&self) -> Result<Seed, Error> {
        if self.path(RECORD).exists() {
            let record: serde_json::Value = Source::read(&self.path(RECORD))?.json()?;
            let seed = record["summary"]["hidden"]["seed"].as_str().and_then(|it| it.parse().ok());
            return seed.map(Seed).ok_or(Error::CorruptRecord);
        }
        let path = self.path(SEED);
        if !path.exists() {
            self.keep_seed(Seed::fresh(&path)?)?;
        }
        Seed::read(&path)
    }

    /// Also keeps it out of Git, with the ledger, whose receipts hold the hidden cases.
    pub(crate) fn keep_seed(&self, seed: Seed) -> Result<(), Error> {
        let ignored = fs::read(self.path(".gitignore")).unwrap_or_default();
        let ours = format!("/{SEED}\n/{LEDGER}/\n/.lock\n");
        if !String::from_utf8_lossy(&ignored).contains(&ours) {
            self.write(".gitignore", [ours.as_bytes(), &ignored].concat())?;
        }
        seed.keep(&self.path(SEED))
    }

    /// Writes a file whole or not at all, making its directory.
    pub(crate) fn write(
        &self,
        name: impl AsRef<Path>,
        bytes: impl AsRef<[u8]>,
    ) -> Result<(), Error> {
        let path = self.path(name);
        let made = fs::create_dir_all(path.parent().unwrap_or(&self.0));
        made.and_then(|()| crewlab_source::replace(&path, bytes.as_ref())).map_err(Error::io(&path))
    }

    /// Copies the file or tree at `path`, which is within `from`, to the same place here.
    pub(crate) fn copy(&self, from: &Self, path: &Path) -> Result<(), Error> {
        if path.is_dir() {
            return listing(path)?
                .iter()
                .filter(|inner| inner.is_file())
                .try_for_each(|inner| self.copy(from, inner));
        }
        self.write(path.strip_prefix(&from.0).unwrap_or(path), crewlab_source::read(path)?)
    }

    /// Held while the ledger is written. The system lets go of it when its process dies, which is how
    /// a step that was killed is told from one that is still running.
    pub(crate) fn lock(&self, if_busy: IfBusy) -> Result<File, Error> {
        let path = self.path(".lock");
        let file = File::create(&path).map_err(Error::io(&path))?;
        let locked = match if_busy {
            IfBusy::Wait => file.lock().map_err(TryLockError::Error),
            IfBusy::Refuse => file.try_lock(),
        };
        match locked {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::Busy),
            Err(TryLockError::Error(error)) => Err(Error::io(&path)(error)),
        }
    }
}

pub(crate) fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref().extension().is_some_and(|given| given.eq_ignore_ascii_case(extension))
}

/// What `directory` holds, by name, without the hidden files that editors and file browsers leave.
pub(crate) fn listing(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(directory)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .map_err(Error::io(directory))?;
    let visible =
        entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    Ok(visible.map(fs::DirEntry::path).sorted().collect())
}
