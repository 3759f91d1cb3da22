//! The gate as an HTTP service. It holds the public key alone, stores nothing and opens no file.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Query, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use crewlab_source::{Diagnostic, Source, suggest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Bundle, Policy, PublicKey, Release, Time};

/// A client that is slower than this to send its bundle is turned away.
const UPLOAD_TIME_MAX: Duration = Duration::from_secs(30);

/// Answers `POST /api/verify` and `POST /api/authorize`, each with a bundle as its body.
#[derive(Debug)]
pub struct Verifier {
    key: PublicKey,
    policies: Vec<Policy>,
    request_bytes_max: usize,
}

impl Verifier {
    /// A request names one of `policies`, or gets the first.
    ///
    /// # Errors
    /// `invalid_policy`, if two have one name.
    pub fn new(
        key: PublicKey,
        policies: Vec<Policy>,
        request_bytes_max: usize,
    ) -> Result<Self, Diagnostic> {
        let mut names = std::collections::BTreeSet::new();
        if let Some(name) = policies.iter().map(Policy::name).find(|name| !names.insert(*name)) {
            let message = format!("two policies are called `{name}`");
            return Err(Diagnostic::error("invalid_policy", message).with_hint("change one `name`"));
        }
        Ok(Self { key, policies, request_bytes_max })
    }

    /// Serves until the process ends.
    ///
    /// # Errors
    /// When the listener cannot be used.
    pub fn serve(self, listener: TcpListener) -> io::Result<()> {
        let version = json!({"name": "crewlab", "version": env!("CARGO_PKG_VERSION")});
        let routes = Router::new()
            .route("/api/verify", post(verify))
            .route("/api/authorize", post(authorize))
            .route("/api/healthz", get(Json(json!({"ok": true}))))
            .route("/api/version", get(Json(version)))
            .route("/api/evidence", get(Json(self.state())))
            .fallback(Refusal::new(StatusCode::NOT_FOUND, "not_found", "see /api/evidence"))
            .layer(DefaultBodyLimit::max(self.request_bytes_max))
            .with_state(Arc::new(self));
        listener.set_nonblocking(true)?;
        // One thread judges one bundle at a time, which bounds the memory that parsing takes.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        })
    }

    fn state(&self) -> Value {
        json!({
            "key_id": self.key.id(),
            "public_key": self.key.to_pem(),
            "policies": self.policies.iter().map(Policy::name).collect::<Vec<_>>(),
            "request_bytes_max": self.request_bytes_max,
        })
    }

    fn policy(&self, name: Option<&str>) -> Result<&Policy, Refusal> {
        let found = self.policies.iter().find(|one| name.is_none_or(|name| one.name() == name));
        found.ok_or_else(|| {
            let hint = suggest(name.unwrap_or_default(), self.policies.iter().map(Policy::name));
            Refusal::new(StatusCode::NOT_FOUND, "unknown_policy", format!("no such policy; {hint}"))
        })
    }

    async fn bundle_in(&self, request: Request) -> Result<Bundle, Refusal> {
        let upload = tokio::time::timeout(UPLOAD_TIME_MAX, Bytes::from_request(request, &())).await;
        let slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came slowly");
        let bytes = upload.map_err(slow)?.map_err(|rejection| match rejection.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                let message = format!("a request may be at most {} bytes", self.request_bytes_max);
                Refusal::new(status, "input_limit", message)
            }
            status => Refusal::new(status, "input_io", rejection.body_text()),
        })?;
        Source::decode("the body", &bytes)
            .and_then(|source| Bundle::read(&source))
            .map_err(|problem| Refusal::new(StatusCode::BAD_REQUEST, problem.code, &problem))
    }
}

async fn verify(State(verifier): State<Arc<Verifier>>, request: Request) -> Reply {
    let bundle = verifier.bundle_in(request).await?;
    Ok(reply("crewlab-evidence-verify-v1", bundle.verify(&verifier.key)))
}

/// An unknown parameter is refused: a misspelt `invalidate_assumption` must not authorize.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    artifact_digest: String,
    now: Option<String>,
    policy: Option<String>,
    invalidate_assumption: Option<String>,
}

async fn authorize(
    State(verifier): State<Arc<Verifier>>,
    question: Result<Query<Question>, QueryRejection>,
    request: Request,
) -> Reply {
    let bundle = verifier.bundle_in(request).await?;
    let usage = |message: String| Refusal::new(StatusCode::BAD_REQUEST, "usage", message);
    let Query(question) = question.map_err(|rejection| usage(rejection.body_text()))?;
    let given = |value: Option<String>| value.filter(|value| !value.is_empty());
    let now = given(question.now).map_or(Ok(Time::now()), |now| now.parse());
    let now = now.map_err(|problem| usage(problem.to_string()))?;
    let mut release = Release::new(&question.artifact_digest, now);
    release.invalidated.extend(given(question.invalidate_assumption));
    let policy = verifier.policy(given(question.policy).as_deref())?;
    Ok(reply("crewlab-evidence-authorize-v1", policy.authorize(&bundle, &verifier.key, &release)))
}

type Reply = Result<Json<Value>, Refusal>;

fn reply(schema: &str, body: impl Serialize) -> Json<Value> {
    let mut body = json!(body);
    body["schema"] = schema.into();
    Json(body)
}

#[derive(Clone)]
struct Refusal(StatusCode, Value);

impl Refusal {
    fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self(status, json!({"error": {"code": code, "message": message.to_string()}}))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}
