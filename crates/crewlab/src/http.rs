//! The one HTTP client, for deciders outside the process.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::TlsConfig;

/// A client that gives up after `timeout`, hands back error statuses as replies, and follows no
/// redirect, so that it only ever talks to the URL that the user gave.
pub(crate) fn agent(timeout: Duration) -> Agent {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .build()
        .new_agent()
}
