//! Standard output, in the format that was asked for.

use std::io::{self, BufWriter, Write};

use clap::ValueEnum;
use crewlab::{Diagnostic, Result};
use serde::Serialize;
use serde_json::Value;

use crate::page::Page;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    /// For people
    Text,
    /// One object with a `schema`
    Json,
    /// As Platonik prints and exits, for scripts written against it
    Platonik,
}

impl Format {
    pub(crate) const VARIABLE: &str = "CREWLAB_FORMAT";

    /// The format on a command line that did not parse, so that its error is in that format too.
    pub(crate) fn asked_for() -> Self {
        let inherited = || Self::from_str(&std::env::var(Self::VARIABLE).ok()?, true).ok();
        Self::typed().or_else(inherited).unwrap_or(Self::Text)
    }

    /// The format that `--format` gives, whatever the environment says.
    pub(crate) fn typed() -> Option<Self> {
        let words = Vec::from_iter(arguments());
        let flag = words.iter().enumerate().find_map(|(index, word)| {
            match word.strip_prefix("--format")? {
                "" => words.get(index + 1).cloned(),
                rest => rest.strip_prefix('=').map(str::to_owned),
            }
        });
        Self::from_str(&flag?, true).ok()
    }
}

/// Everything that a command prints goes through this.
#[derive(Debug)]
pub(crate) struct Ui {
    format: Format,
}

impl Ui {
    pub(crate) fn new(format: Format) -> Self {
        Self { format }
    }

    pub(crate) fn format(&self) -> Format {
        self.format
    }

    /// Prints a result: what `text` writes, or the keys of `body` after `schema`.
    pub(crate) fn show(
        &self,
        schema: &str,
        body: &impl Serialize,
        text: impl FnOnce(&mut Page<'_>),
    ) -> Result<()> {
        #[derive(Serialize)]
        struct WithSchema<'a, T> {
            schema: &'a str,
            #[serde(flatten)]
            body: &'a T,
        }
        match self.format {
            Format::Text => self.text(text),
            Format::Json | Format::Platonik => self.json(&WithSchema { schema, body }),
        }
    }

    /// As [`show`](Self::show), for a result that people want as the `contents` of a file.
    pub(crate) fn show_file(
        &self,
        schema: &str,
        body: impl FnOnce() -> Value,
        contents: &str,
    ) -> Result<()> {
        match self.format {
            Format::Text => self.raw(|out| out.write_all(contents.as_bytes())),
            _ => self.show(schema, &body(), |_| ()),
        }
    }

    /// Prints for people, whatever the format.
    pub(crate) fn text(&self, write: impl FnOnce(&mut Page<'_>)) -> Result<()> {
        // Strips colour unless the output is a terminal and `NO_COLOR` is unset.
        let mut out = BufWriter::new(anstream::stdout().lock());
        let mut page = Page::new(&mut out);
        write(&mut page);
        delivered(page.finish().and_then(|()| out.flush()))
    }

    /// Prints one indented JSON document.
    pub(crate) fn json(&self, document: &impl Serialize) -> Result<()> {
        self.raw(|out| {
            serde_json::to_writer_pretty(&mut *out, document)?;
            writeln!(out)
        })
    }

    /// Prints a file's contents, untouched.
    pub(crate) fn raw(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        delivered(write(&mut out).and_then(|()| out.flush()))
    }
}

/// The words after `crewlab`, as they were typed.
pub(crate) fn arguments() -> impl Iterator<Item = String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned())
}

/// A reader that has seen enough (`| head`) is no error, and does not change the exit code.
fn delivered(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error("output_io", format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}
