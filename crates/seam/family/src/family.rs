//! The files of one kind of model.

use std::any::Any;
use std::sync::Arc;

use crewlab_receipt::Receipt;
use crewlab_source::Diagnostic;
use crewlab_view::{Page, Span};
use serde::Serialize;

use crate::{Case, Exploration, Input, Kind, Options, Query, Result, Subject};

/// How the file of a [`Proof`] starts. The family's own version and layout follow.
pub const PROOF_MAGIC: &[u8] = b"CREWPROF";

/// Opens the inputs of one kind of model, and checks what was stored about them.
///
/// The flags in the options that it is given are all its own.
pub trait Family: Send + Sync {
    /// Its name, its unit of time and its flags.
    fn kind(&self) -> Kind;

    /// Whether `input` is meant as this model, valid or not. Judge by extension, then by content.
    fn claims(&self, input: &Input) -> bool;

    /// Opens an input that it claims, or one of its own [`examples`](Self::examples).
    fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>>;

    /// Rebuilds the model from the receipt alone, replays it once, and refuses any difference.
    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case>;

    /// As `replay`, if `input` is a receipt in another tool's format.
    fn replay_foreign(&self, _input: &Input, _options: &Options) -> Option<Result<Case>> {
        None
    }

    /// Replays the bundle of a save from anyone, whose journal is of this [`Kind::save`].
    fn replay_save(&self, _bundle: &[u8], _options: &Options) -> Result<Box<dyn Save>> {
        Err(Diagnostic::error("not_a_save", format!("a {} has no saves", self.kind())).into())
    }

    /// Checks a file that [`Subject::proof`] wrote, if it is this family's.
    fn verify_proof(&self, _bytes: &[u8], _options: &Options) -> Option<Result<Proof>> {
        None
    }

    /// A stored search of the model in `receipt`, with the result that today's rules give it.
    fn reconsider(&self, _receipt: &Receipt, stored: Exploration) -> Exploration {
        stored.reconsider()
    }

    /// The text of `input` with the files that it names folded in, so that it runs alone.
    fn standalone(&self, input: &Input, _options: &Options) -> Result<String> {
        Ok(input.source.text().to_owned())
    }

    /// The inputs that it brings. Each arrives at `open` with the path `example:NAME`.
    fn examples(&self) -> Vec<Example> {
        Vec::new()
    }

    /// The extension and the text of the annotated file that `crewlab new` writes.
    fn starter(&self) -> Option<(&'static str, &'static str)> {
        None
    }
}

/// A built-in input, which any command takes as `example:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Example {
    /// Its name.
    pub name: &'static str,
    /// Its model.
    #[serde(rename = "model")]
    pub kind: Kind,
    /// The extension to save it under.
    pub extension: String,
    /// What it shows.
    pub description: &'static str,
    /// What `crewlab example` prints. For one that is built from code, this may be that code.
    #[serde(skip)]
    pub text: &'static str,
}

/// A save that a replay has confirmed.
pub trait Save: Any {
    /// Its run, if that is a whole one.
    fn case(&self) -> Result<Case>;

    /// Its run, whole or not.
    fn so_far(&self) -> Result<crate::RunSoFar> {
        self.case().map(Into::into)
    }

    /// Draws it as far as it has come.
    fn page(&self, title: &str, span: Span) -> Result<Page> {
        self.case()?.page(title, span)
    }
}

/// A stored search that has been checked by making it again.
#[derive(Debug)]
pub struct Proof {
    /// The model, as the file holds it.
    pub subject: Arc<dyn Subject>,
    /// What was asked.
    pub query: Query,
    /// What the new search found.
    pub exploration: Exploration,
}
