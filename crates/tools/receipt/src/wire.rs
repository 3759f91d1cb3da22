//! The stored form. These types are frozen: a change to them is a new version.

use crewlab_model::{ChainPoint, Digest, Outcome};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, Receipt};

const MAGIC: &[u8; 8] = b"CREWRCPT";
const VERSION: u16 = 1;

/// A verdict is stored as its index here.
const OUTCOMES: [Outcome; 3] = [Outcome::Pass, Outcome::Fail, Outcome::Unknown];

#[derive(Serialize, Deserialize)]
struct Body<'a> {
    model: &'a str,
    #[serde(serialize_with = "all_at_once")]
    input: &'a [u8],
    schedule: &'a str,
    verdicts: Vec<(&'a str, u8)>,
    costs: Vec<(&'a str, u64)>,
    points: Vec<(u64, [u8; 32])>,
}

/// The same bytes as a list of numbers gives, which serde would write one by one.
fn all_at_once<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl Receipt {
    /// Whether `bytes` start as a receipt does.
    pub fn is_receipt(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Reads stored bytes.
    ///
    /// # Errors
    /// When they are not a whole, unaltered receipt of a known version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        decode(bytes)
    }

    /// The bytes to store. Equal receipts give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self).0
    }

    /// The digest that ends the stored bytes, and so names this receipt.
    pub fn digest(&self) -> Digest {
        encode(self).1
    }
}

fn encode(receipt: &Receipt) -> (Vec<u8>, Digest) {
    let code = |outcome| OUTCOMES.iter().take_while(|&known| known != outcome).count() as u8;
    let body = Body {
        model: &receipt.model,
        input: &receipt.input,
        schedule: &receipt.schedule,
        verdicts: receipt
            .verdicts
            .iter()
            .map(|(id, outcome)| (id.as_str(), code(outcome)))
            .collect(),
        costs: receipt.costs.iter().map(|(name, amount)| (name.as_str(), *amount)).collect(),
        points: receipt
            .points
            .iter()
            .map(|point| (point.through, *point.digest.as_bytes()))
            .collect(),
    };
    let mut bytes = Vec::with_capacity(receipt.input.len() + 2048);
    bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
    let mut bytes =
        postcard::to_extend(&body, bytes).expect("text, numbers and lists always encode");
    let digest = Digest::of(&bytes);
    bytes.extend(digest.as_bytes());
    (bytes, digest)
}

fn decode(bytes: &[u8]) -> Result<Receipt, Error> {
    if !bytes.starts_with(MAGIC) {
        return Err(Error::NotAReceipt);
    }
    let (covered, digest) = bytes.split_last_chunk::<32>().ok_or(Error::Corrupt)?;
    if Digest::of(covered).as_bytes() != digest {
        return Err(Error::Corrupt);
    }
    let (version, body) =
        covered.get(MAGIC.len()..).and_then(<[u8]>::split_first_chunk).ok_or(Error::Corrupt)?;
    match u16::from_le_bytes(*version) {
        VERSION => {}
        version => return Err(Error::Version { version }),
    }
    let receipt = from_body(postcard::from_bytes(body).map_err(|_| Error::Corrupt)?)?;
    // Padded numbers and surplus bytes would give one claim several digests.
    if encode(&receipt).0 == bytes { Ok(receipt) } else { Err(Error::Corrupt) }
}

fn from_body(body: Body<'_>) -> Result<Receipt, Error> {
    let verdict = |(id, code): (&str, u8)| Some((id.to_owned(), *OUTCOMES.get(usize::from(code))?));
    let point = |(through, digest)| ChainPoint { through, digest: Digest::from_bytes(digest) };
    Ok(Receipt {
        model: body.model.to_owned(),
        input: body.input.to_vec(),
        schedule: body.schedule.to_owned(),
        verdicts: body
            .verdicts
            .into_iter()
            .map(verdict)
            .collect::<Option<_>>()
            .ok_or(Error::Corrupt)?,
        costs: body.costs.into_iter().map(|(name, amount)| (name.to_owned(), amount)).collect(),
        points: body.points.into_iter().map(point).collect(),
    })
}
