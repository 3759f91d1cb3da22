//! The one HTTP client.

use std::io::ErrorKind;
use std::net::ToSocketAddrs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ureq::http::{self, StatusCode, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::clock;

const BODY_BYTES_MAX: u64 = 1 << 20;

/// Talks to the server at one URL, and to no other: it follows no redirect, and reaches this machine
/// through no proxy.
pub struct Client {
    /// The URL without its query or a last slash.
    base: String,
    query: String,
    agent: Agent,
    keeps_alive: AtomicBool,
}

/// What to send.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Such as `POST`.
    pub method: &'a str,
    /// What follows the client's URL.
    pub path: &'a str,
    /// Names and values.
    pub headers: &'a [(String, String)],
    /// JSON, unless a header says otherwise.
    pub body: Option<&'a str>,
    /// For the whole exchange.
    pub timeout: Duration,
}

/// What came back, with any status.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// Its status.
    pub status: StatusCode,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
    /// At most 1 MiB. Bytes that are not UTF-8 are replaced.
    pub body: String,
}

/// Why nothing came back. No message holds the URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HttpError {
    /// The server took too long.
    #[error("timed out")]
    TimedOut,
    /// The server closed a connection that may have been kept from an earlier request. It may or
    /// may not have acted on this one. The client keeps no connection from now on.
    #[error("failed: the server closed the connection")]
    Stale,
    /// Nothing listens there, or it cannot be trusted.
    #[error("failed: {0}")]
    Unreachable(String),
    /// The request or the response is not sound HTTP.
    #[error("failed: {0}")]
    Broken(String),
}

impl Client {
    /// A client for `url`, if that is an http or https URL. It opens a connection for each request.
    pub fn new(url: &str) -> Option<Self> {
        let url = url.trim();
        let uri: Uri = url.parse().ok()?;
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        let (roots, proxy_variable) = match uri.scheme_str()? {
            "https" => (roots(), "https_proxy"),
            "http" => (RootCerts::new_with_certs(&[]), "http_proxy"),
            _ => return None,
        };
        let host = uri.host()?;
        // A proxy for HTTPS alone must not be shown a request in the clear.
        let is_asked_for = std::env::vars_os().any(|(name, _)| {
            [proxy_variable, "all_proxy"].iter().any(|it| name.eq_ignore_ascii_case(it))
        });
        let agent = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(Proxy::try_from_env().filter(|_| is_asked_for && !is_this_machine(host)))
            .tls_config(tls.root_certs(roots).build())
            .build()
            .new_agent();
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let (base, query) = (base.trim_end_matches('/').to_owned(), query.to_owned());
        Some(Self { base, query, agent, keeps_alive: false.into() })
    }

    /// Keeps connections open between requests, for a caller that can start over on
    /// [`HttpError::Stale`].
    #[must_use]
    pub fn keeping_alive(self) -> Self {
        Self { keeps_alive: true.into(), ..self }
    }

    /// The parts of its URL that could be secret: a password, and the values in a query.
    pub fn secrets(&self) -> Vec<String> {
        let login = self.base.split('/').nth(2).and_then(|server| Some(server.rsplit_once('@')?.0));
        let values = self.query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
        let plain = values.chain(login.and_then(|login| login.rsplit(':').next()));
        plain.map(String::from).chain(login.map(|login| BASE64_STANDARD.encode(login))).collect()
    }

    /// Sends `request` once.
    ///
    /// # Errors
    /// When no whole response comes back.
    pub fn send(&self, request: &Request<'_>) -> Result<Response, HttpError> {
        let broken = |error: &dyn std::error::Error| HttpError::Broken(error.to_string());
        self.exchange(request).map_err(|error| match error {
            ureq::Error::Timeout(_) => HttpError::TimedOut,
            ureq::Error::Io(error) => match error.kind() {
                ErrorKind::UnexpectedEof
                | ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe => match self.keeps_alive.swap(false, Ordering::Relaxed) {
                    true => HttpError::Stale,
                    false => broken(&error),
                },
                _ => HttpError::Unreachable(error.to_string()),
            },
            ureq::Error::HostNotFound
            | ureq::Error::ConnectionFailed
            | ureq::Error::ConnectProxyFailed(_)
            | ureq::Error::Rustls(_) => HttpError::Unreachable(error.to_string()),
            ureq::Error::BadUri(_) => HttpError::Broken("its URL is not valid".to_owned()),
            _ => broken(&error),
        })
    }

    fn exchange(&self, request: &Request<'_>) -> Result<Response, ureq::Error> {
        let Request { method, path, headers, body, timeout } = *request;
        let url = format!("{}{path}{}", self.base, self.query);
        let mut builder = http::Request::builder().method(method).uri(url);
        let is_given = |name| headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
        if body.is_some() && !is_given("content-type") {
            builder = builder.header("content-type", "application/json");
        }
        if !self.keeps_alive.load(Ordering::Relaxed) {
            builder = builder.header("connection", "close");
        }
        for (name, value) in headers {
            builder = builder.header(name, value);
        }
        let mut response = match body {
            None if method == "GET" => self.run(builder.body(())?, timeout),
            body => self.run(builder.body(body.unwrap_or_default())?, timeout),
        }?;
        let retry_after = response.headers().get("retry-after");
        let retry_after = retry_after.and_then(|value| wait(value.to_str().ok()?));
        let body = response.body_mut().with_config().limit(BODY_BYTES_MAX).read_to_vec()?;
        let body = String::from_utf8_lossy(&body).trim_start_matches('\u{feff}').to_owned();
        Ok(Response { status: response.status(), retry_after, body })
    }

    fn run(
        &self,
        request: http::Request<impl ureq::AsSendBody>,
        timeout: Duration,
    ) -> Result<http::Response<ureq::Body>, ureq::Error> {
        self.agent.run(self.agent.configure_request(request).timeout_global(Some(timeout)).build())
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}

/// Mozilla's authorities, and those of `SSL_CERT_FILE`, `SSL_CERT_DIR` or else the system's store.
fn roots() -> RootCerts {
    let local = rustls_native_certs::load_native_certs().certs;
    let all = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().chain(&local);
    all.map(|der| Certificate::from_der(der).to_owned()).into()
}

fn is_this_machine(host: &str) -> bool {
    let name = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    let addresses = || (&*name, 0).to_socket_addrs().into_iter().flatten();
    name.rsplit('.').next() == Some("localhost")
        || addresses()
            .map(|it| it.ip().to_canonical())
            .any(|ip| ip.is_loopback() || ip.is_unspecified())
}

/// `Retry-After` is seconds or a date.
fn wait(value: &str) -> Option<Duration> {
    let seconds = value.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.or_else(|| httpdate::parse_http_date(value).ok().map(clock::until))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_machine_has_many_names() {
        for host in ["127.0.0.1", "127.8.9.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"] {
            assert!(is_this_machine(host), "{host}");
        }
        assert!(is_this_machine("LocalHost.") && is_this_machine("api.localhost"));
        assert!(!is_this_machine("192.0.2.1") && !is_this_machine("[2001:db8::1]"));
    }

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        assert_eq!(wait("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert!(wait("Fri, 31 Dec 9999 23:59:59 GMT") > Some(Duration::from_secs(1 << 30)));
        assert_eq!([wait("-1"), wait("soon")], [None, None]);
    }

    #[test]
    fn passwords_and_queries_are_secret() {
        let client = Client::new("http://me:hunter2@127.0.0.1/v1?key=abcd").unwrap();
        assert_eq!(client.secrets(), ["abcd", "hunter2", "bWU6aHVudGVyMg=="]);
    }
}
