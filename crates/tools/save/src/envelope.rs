//! A bundle as text.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_source::{Diagnose, Diagnostic, Source};
use serde::{Deserialize, Serialize};

use crate::{SaveError, is_bundle};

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
pub fn bundle_in(bytes: &[u8]) -> Option<Result<Cow<'_, [u8]>, Diagnostic>> {
    /// An envelope has named its schema by then, even in UTF-16.
    const HEAD_BYTES: usize = 256;
    if is_bundle(bytes) {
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
        let corrupt = |reason| SaveError::CorruptBundle { reason }.diagnostics().remove(0);
        Ok(decoded.map_err(|error| corrupt(error.to_string()))?.into())
    })
}
