//! `crewlab evidence serve`.

use std::io;
use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;

use crewlab::{Crewlab, Diagnostic, FileKind, Outcome, Result};
use crewlab_evidence::{Policy, PublicKey, Verifier};
use crewlab_source::INPUT_BYTES_MAX;
use serde_json::json;

use crate::Exit;
use crate::ui::Ui;

const EXAMPLES: &str = "\
Examples:
  crewlab evidence serve --public-key gate.pem --policy policy.yaml
  curl --data-binary @bundle.json 'http://127.0.0.1:8080/api/authorize?artifact_digest=sha256:…'";

/// Answer `verify` and `authorize` over HTTP, holding only the public key
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The verifier's public key
    #[arg(long, value_name = "PEM")]
    public_key: PathBuf,

    /// A policy that requests may name; the first is the default
    #[arg(long, value_name = "FILE")]
    policy: Vec<PathBuf>,

    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    host: IpAddr,

    /// The port, or 0 for any that is free
    #[arg(long, value_name = "N", default_value = "8080")]
    port: u16,

    /// The size of the largest request
    #[arg(long, value_name = "N", default_value = "8388608")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=INPUT_BYTES_MAX))]
    max_bytes: u64,
}

impl Args {
    pub(super) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        let key = lab.read(&self.public_key, FileKind::Key, PublicKey::read)?;
        let policies =
            self.policy.iter().map(|path| lab.read(path, FileKind::Policy, Policy::read));
        let (key_id, policies) = (key.id(), policies.collect::<Result<_, _>>()?);
        let verifier = Verifier::new(key, policies, self.max_bytes as usize)?;

        let refusal = |error: io::Error| {
            let message = format!("cannot listen on port {} of {}: {error}", self.port, self.host);
            Diagnostic::error("listen_io", message).with_hint("choose another --port")
        };
        let listener = TcpListener::bind((self.host, self.port)).map_err(refusal)?;
        let url = format!("http://{}", listener.local_addr().map_err(refusal)?);
        ui.show("crewlab-evidence-serve-v1", &json!({"url": url, "key_id": key_id}), |page| {
            page.headline(Outcome::Pass, "LISTENING", format_args!("{url} with {key_id}"));
        })?;
        verifier.serve(listener).map_err(refusal)?;
        Ok(Exit::Worked)
    }
}
