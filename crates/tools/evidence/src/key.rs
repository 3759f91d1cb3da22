//! Ed25519 keys in PEM. No refusal here quotes the file, since it may hold a secret.

use std::fmt;

use crewlab_source::{Diagnostic, Source};
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;
use ed25519_dalek::pkcs8::{
    DecodePrivateKey, DecodePublicKey, EncodePrivateKey, EncodePublicKey, KeypairBytes,
};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

const MAKE_ONE: &str = "make a pair with `crewlab evidence keygen`";

/// The verifier's key, which seals.
pub struct PrivateKey(SigningKey);

/// The key that checks a seal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

impl PrivateKey {
    /// A new key from the system's source of randomness.
    ///
    /// # Errors
    /// `no_randomness`.
    pub fn generate() -> Result<Self, Diagnostic> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| {
            Diagnostic::error("no_randomness", format!("the system gave no random bytes: {error}"))
        })?;
        Ok(Self::from_seed(&seed))
    }

    /// The key with this secret seed.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed))
    }

    /// Reads an unencrypted PKCS#8 key.
    ///
    /// # Errors
    /// `invalid_key`.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        let key = SigningKey::from_pkcs8_pem(&pem_block(source, "PRIVATE KEY")?);
        key.map(Self).map_err(|_| not_ed25519(source))
    }

    /// The key as unencrypted PKCS#8.
    pub fn to_pem(&self) -> String {
        // With the public half included it would be version 2, which OpenSSL 3.0 does not read.
        let secret = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        secret.to_pkcs8_pem(LineEnding::LF).expect("32 bytes have a PEM form").to_string()
    }

    /// The key that checks what this one seals.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the private half of {}", self.public().id())
    }
}

impl PublicKey {
    /// Reads a SubjectPublicKeyInfo key.
    ///
    /// # Errors
    /// `invalid_key`.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        let key = VerifyingKey::from_public_key_pem(&pem_block(source, "PUBLIC KEY")?);
        key.map(Self).map_err(|_| not_ed25519(source))
    }

    /// The key as SubjectPublicKeyInfo.
    pub fn to_pem(&self) -> String {
        self.0.to_public_key_pem(LineEnding::LF).expect("32 bytes have a PEM form")
    }

    /// `ed25519:` and the first 32 hex digits of the SHA-256 of the raw key.
    pub fn id(&self) -> String {
        format!("ed25519:{}", hex::encode(&Sha256::digest(self.0.as_bytes())[..16]))
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature)
            .is_ok_and(|signature| self.0.verify_strict(message, &signature).is_ok())
    }
}

/// The one block with this label, without the comments, indents and blank lines that pasting adds.
fn pem_block(source: &Source, label: &str) -> Result<String, Diagnostic> {
    let (begin, end) = (format!("-----BEGIN {label}-----"), format!("-----END {label}-----"));
    let Some((_, rest)) = source.text().split_once(&begin) else {
        return Err(other_than(source, &begin));
    };
    match rest.split_once(&end) {
        None => Err(invalid(source, format!("the line {end} is missing"), "copy the whole key")),
        Some((_, after)) if after.contains(&begin) => {
            Err(invalid(source, "this holds several keys", "keep one key to a file"))
        }
        Some((body, _)) => {
            let body: String = body.split_whitespace().collect();
            Ok(format!("{begin}\n{body}\n{end}\n"))
        }
    }
}

fn other_than(source: &Source, begin: &str) -> Diagnostic {
    let holds = |label| source.text().contains(&format!("-----BEGIN {label}-----"));
    if holds("PRIVATE KEY") {
        invalid(source, "this is a private key", "give the public one; only `seal` needs this")
    } else if holds("PUBLIC KEY") {
        invalid(source, "this is a public key, which cannot seal", "give the private one")
    } else if holds("ENCRYPTED PRIVATE KEY") {
        invalid(source, "this key is encrypted", "pipe it in: `openssl pkey -in KEY | … --key -`")
    } else {
        invalid(source, format!("this is not a PEM key: it has no line {begin}"), MAKE_ONE)
    }
}

fn not_ed25519(source: &Source) -> Diagnostic {
    invalid(source, "this key is damaged, or is not an Ed25519 key", MAKE_ONE)
}

fn invalid(source: &Source, message: impl Into<String>, hint: &str) -> Diagnostic {
    Diagnostic::error("invalid_key", message).with_hint(hint).in_file(source.name())
}
