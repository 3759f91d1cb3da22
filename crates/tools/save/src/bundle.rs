//! A history as bytes, for moving a save. `docs/formats/save.md` specifies them.

use crewlab_model::Digest;
use serde::{Deserialize, Serialize};

use crate::{History, SaveError};

const MAGIC: &[u8] = b"CREWSAVE";
const VERSION: u8 = 1;

#[derive(Serialize, Deserialize)]
struct BundleV1<'a> {
    kind: &'a str,
    input: &'a [u8],
    requests: Vec<RequestV1<'a>>,
}

#[derive(Serialize, Deserialize)]
struct RequestV1<'a> {
    id: &'a str,
    command: &'a [u8],
    outcome: Option<&'a [u8]>,
}

/// Whether `bytes` start as a bundle does.
pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

impl History {
    /// The whole history as bytes. Equal histories give equal bytes.
    pub fn to_bundle(&self) -> Vec<u8> {
        let requests = self.requests().iter().map(|request| RequestV1 {
            id: request.id().as_str(),
            command: request.command(),
            outcome: request.outcome(),
        });
        let bundle =
            BundleV1 { kind: self.kind(), input: self.input(), requests: requests.collect() };
        let mut bytes = postcard::to_extend(&bundle, [MAGIC, &[VERSION]].concat())
            .expect("strings, bytes and lists always encode");
        bytes.extend_from_slice(Digest::of(&bytes).as_bytes());
        bytes
    }

    /// Reads a bundle of this `kind`. Replay the history before you trust it.
    ///
    /// # Errors
    /// It is not a bundle, is of another version or kind, or is damaged.
    pub fn from_bundle(bytes: &[u8], kind: &str) -> Result<Self, SaveError> {
        let history = decode(payload(bytes)?)?;
        // Postcard reads some values that it never writes, and ignores what follows them.
        if history.to_bundle() != bytes {
            return Err(corrupt("it holds bytes that are no part of its history"));
        }
        history.of_kind(kind)
    }

    /// The kind of a bundle.
    ///
    /// # Errors
    /// It is not a bundle, is of another version, or is damaged.
    pub fn kind_of(bundle: &[u8]) -> Result<String, SaveError> {
        postcard::from_bytes(payload(bundle)?).map_err(corrupt)
    }
}

fn payload(bytes: &[u8]) -> Result<&[u8], SaveError> {
    let cut_short = || corrupt("it is cut short");
    let rest = bytes.strip_prefix(MAGIC).ok_or(SaveError::NotABundle)?;
    let (&version, rest) = rest.split_first().ok_or_else(cut_short)?;
    if version != VERSION {
        return Err(SaveError::UnsupportedVersion { version: version.into() });
    }
    let (payload, digest) = rest.split_last_chunk::<32>().ok_or_else(cut_short)?;
    if Digest::of(&bytes[..bytes.len() - digest.len()]).as_bytes() != digest {
        return Err(corrupt("its bytes do not match its digest"));
    }
    Ok(payload)
}

fn decode(payload: &[u8]) -> Result<History, SaveError> {
    let bundle: BundleV1 = postcard::from_bytes(payload).map_err(corrupt)?;
    let mut history = History::new(bundle.kind, bundle.input.to_vec());
    for request in bundle.requests {
        let id = request.id.parse().map_err(corrupt)?;
        history.begin(id, request.command.to_vec()).map_err(corrupt)?;
        if let Some(outcome) = request.outcome {
            history.complete(outcome.to_vec())?;
        }
    }
    Ok(history)
}

fn corrupt(reason: impl ToString) -> SaveError {
    SaveError::CorruptBundle { reason: reason.to_string() }
}
