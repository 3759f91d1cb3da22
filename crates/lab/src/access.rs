//! Who is let in: a page of this server that has the token, and nobody else.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

const REFUSAL: &str = "Open the address that `crewlab lab` printed, with its token.\n";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

pub(crate) struct Access {
    port: u16,
    /// The query that every request carries.
    token: String,
    /// A query that is traded for the token, once.
    ticket: String,
    is_ticket_spent: AtomicBool,
}

impl Access {
    pub(crate) fn new(port: u16) -> io::Result<Self> {
        let (token, ticket) = (secret("token")?, secret("ticket")?);
        Ok(Self { port, token, ticket, is_ticket_spent: AtomicBool::new(false) })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?{}", self.port, self.token)
    }

    pub(crate) fn single_use_url(&self) -> String {
        format!("http://127.0.0.1:{}/?{}", self.port, self.ticket)
    }

    /// Another site can point a name of its own at loopback, and can post from its own origin.
    fn is_own(&self, request: &Request) -> bool {
        let value = |name| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
        let host = value(header::HOST).unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port == self.port.to_string()
            && value(header::ORIGIN).is_none_or(|it| it.strip_prefix("http://") == Some(host))
    }
}

pub(crate) async fn guard(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let is_own = access.is_own(&request);
    // Comparing two of these hashes takes the same time wherever they differ.
    let given = blake3::hash(request.uri().query().unwrap_or_default().as_bytes());
    let shows = |secret: &str| is_own && blake3::hash(secret.as_bytes()) == given;
    let mut response = if shows(&access.token) {
        next.run(request).await
    } else if shows(&access.ticket) && !access.is_ticket_spent.swap(true, Ordering::Relaxed) {
        Redirect::to(&format!("/?{}", access.token)).into_response()
    } else {
        (StatusCode::FORBIDDEN, REFUSAL).into_response()
    };
    response.headers_mut().extend(HEADERS.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}

fn secret(name: &str) -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{name}={}", hex::encode(bytes)))
}
