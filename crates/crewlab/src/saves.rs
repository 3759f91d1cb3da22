//! What the saves of every model share: telling whose a save is, and bundles as text.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_habitat::save::{Saves, Standing};
use crewlab_save::{History, Journal, SaveError};
use crewlab_source::Source;
use serde::{Deserialize, Serialize};

use crate::colony::{self, Live};
use crate::{Kind, Options, Result};

/// The bundle of a save inside a JSON document, for a channel that carries only text. Whatever
/// takes a bundle takes this too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    schema: String,
    bundle: String,
}

impl Envelope {
    const SCHEMA: &str = "crewlab-save-bundle-v1";

    /// Wraps the bytes that a save was exported as.
    pub fn new(bundle: &[u8]) -> Self {
        Self { schema: Self::SCHEMA.to_owned(), bundle: BASE64_STANDARD.encode(bundle) }
    }
}

/// The bundle in the `bytes` of a file, if they are meant as one: bare, or in an [`Envelope`].
pub(crate) fn unwrapped(bytes: &[u8]) -> Option<Result<Cow<'_, [u8]>>> {
    /// An envelope has named its schema by then, even in UTF-16.
    const HEAD_BYTES: usize = 256;
    if crewlab_save::is_bundle(bytes) {
        return Some(Ok(bytes.into()));
    }
    let ends = [bytes, &bytes[bytes.len().saturating_sub(HEAD_BYTES)..]];
    let names_schema = |end: &[u8]| {
        let ascii = end.iter().take(HEAD_BYTES).filter(|&&byte| byte != 0);
        String::from_iter(ascii.map(|&byte| char::from(byte))).contains(Envelope::SCHEMA)
    };
    ends.into_iter().any(names_schema).then(|| {
        let envelope: Envelope = Source::decode("the envelope", bytes)?.json()?;
        let decoded = BASE64_STANDARD.decode(envelope.bundle);
        Ok(decoded.map_err(|error| SaveError::CorruptBundle { reason: error.to_string() })?.into())
    })
}

/// A save or a bundle from anyone, once a replay has confirmed it.
pub(crate) enum Saved {
    Habitat(Box<Standing>),
    Colony(Box<Live>),
}

impl Saved {
    pub(crate) fn of_directory(directory: &Path, options: &Options) -> Result<Self> {
        options.refuse_changes("a save")?;
        Ok(match kind_of_directory(directory) {
            Some(Kind::Colony) => {
                Self::Colony(Box::new(Live::of_directory(directory, options.allow_long_run)?))
            }
            _ => Self::Habitat(Box::new(habitats(options).verify(directory)?)),
        })
    }

    pub(crate) fn of_bundle(bundle: &[u8], options: &Options) -> Result<Self> {
        options.refuse_changes("a bundle")?;
        Ok(match kind_of_bundle(bundle) {
            Some(Kind::Colony) => {
                Self::Colony(Box::new(Live::of_bundle(bundle, options.allow_long_run)?.1))
            }
            _ => Self::Habitat(Box::new(habitats(options).verify_bundle(bundle)?)),
        })
    }
}

fn habitats(options: &Options) -> Saves {
    let mut saves = Saves::default();
    saves.allow_long_run = options.allow_long_run;
    saves
}

pub(crate) fn kind_of_directory(directory: &Path) -> Option<Kind> {
    kind_by(|kind| Journal::open(directory, kind).is_ok())
}

pub(crate) fn kind_of_bundle(bundle: &[u8]) -> Option<Kind> {
    kind_by(|kind| History::from_bundle(bundle, kind).is_ok())
}

fn kind_by(opens_as: impl Fn(&str) -> bool) -> Option<Kind> {
    let kinds = [(Kind::Habitat, crewlab_habitat::save::KIND), (Kind::Colony, colony::SAVE_KIND)];
    kinds.into_iter().find_map(|(kind, stored)| opens_as(stored).then_some(kind))
}
