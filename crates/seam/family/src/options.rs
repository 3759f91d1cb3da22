//! What a user may say beside the file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use crate::{Error, Host, Result};

/// How to open an input.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The value of each of the families' flags that was given, by name. A switch's is empty.
    pub flags: BTreeMap<String, OsString>,
    /// Replay a stranger's receipt, save or bundle however long a run it asks for.
    pub allow_long_run: bool,
    /// Nothing will be run, so a service is left alone.
    pub only_reads: bool,
    /// Reads the files and starts the programs that the input and the flags name.
    pub host: Arc<dyn Host>,
}

/// No flags, and a host that has no files.
impl Default for Options {
    fn default() -> Self {
        struct Nothing;
        impl Host for Nothing {}
        Self::new(Nothing)
    }
}

impl Options {
    /// No flags.
    pub fn new(host: impl Host + 'static) -> Self {
        let (flags, host) = (BTreeMap::new(), Arc::new(host));
        Self { flags, allow_long_run: false, only_reads: false, host }
    }

    /// Sets the flag `name`, or with no `value` leaves it out.
    #[must_use]
    pub fn with(mut self, name: &str, value: Option<impl Into<OsString>>) -> Self {
        match value {
            Some(value) => self.flags.insert(name.to_owned(), value.into()),
            None => self.flags.remove(name),
        };
        self
    }

    /// Whether the flag `name` was given.
    pub fn has(&self, name: &str) -> bool {
        self.flags.contains_key(name)
    }

    /// The value of a flag that takes a path.
    pub fn path(&self, name: &str) -> Option<&Path> {
        self.flags.get(name).map(Path::new)
    }

    /// The value of a flag that takes text or a list.
    pub fn text(&self, name: &str) -> Option<String> {
        self.flags.get(name).map(|value| value.to_string_lossy().into_owned())
    }

    /// The value of a flag that takes a number.
    ///
    /// # Errors
    /// `usage`, if it is not a `T`.
    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        let refusal =
            |_| Error::usage(format!("--{name} is out of range"), "give a smaller number");
        self.text(name).map(|text| text.parse().map_err(refusal)).transpose()
    }

    /// Refuses every flag, since `what` is stored with all that it runs.
    ///
    /// # Errors
    /// `usage`.
    pub fn refuse_changes(&self, what: &str) -> Result<()> {
        if self.flags.is_empty() {
            return Ok(());
        }
        let hint = "leave out the flags that say what to run and how to grade it";
        Err(Error::usage(format!("{what} holds its own inputs"), hint))
    }
}
