//! The page's requests. None of them names a file.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::jobs::Jobs;
use crate::problem::Answer;
use crate::session::Session;
use crate::version::Version;

/// How often the files are looked at while a page waits for a save.
const LOOK_INTERVAL: Duration = Duration::from_millis(12);
/// Two of the longest runs of a protocol, step by step.
const REQUEST_BYTES_MAX: usize = 64 << 20;

#[derive(Clone)]
struct Shared {
    session: Arc<Session>,
    jobs: Arc<Jobs>,
}

/// The keys of every request.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Body {
    schedule: Vec<String>,
    beside: Option<Vec<String>>,
    at: u64,
    version: u64,
    job: String,
    cancel: bool,
}

pub(crate) fn routes(session: Arc<Session>) -> Router {
    Router::new()
        .route("/", get(page))
        .route("/run", post(run))
        .route("/choices", post(choices))
        .route("/break", post(explore))
        .route("/shrink", post(shrink))
        .route("/progress", post(progress))
        .route("/saves", post(saves))
        .route("/again", post(again))
        .layer(DefaultBodyLimit::max(REQUEST_BYTES_MAX))
        .with_state(Shared { session, jobs: Arc::default() })
}

async fn page(State(shared): State<Shared>) -> Html<String> {
    Html(shared.session.html())
}

async fn run(State(shared): State<Shared>, Json(body): Json<Body>) -> Response {
    work(&shared, move |session, it| session.run(it, &body.schedule, body.beside.as_deref())).await
}

async fn choices(State(shared): State<Shared>, Json(body): Json<Body>) -> Response {
    work(&shared, move |_, version| Session::choices(version, &body.schedule, body.at)).await
}

async fn explore(State(shared): State<Shared>, Json(body): Json<Body>) -> Response {
    let (_running, limits) = shared.jobs.start(body.job, shared.session.limits());
    work(&shared, move |session, version| session.explore(version, &limits)).await
}

async fn shrink(State(shared): State<Shared>, Json(body): Json<Body>) -> Response {
    let (_running, limits) = shared.jobs.start(body.job, shared.session.limits());
    work(&shared, move |_, version| Session::shrink(version, &body.schedule, &limits)).await
}

async fn progress(State(shared): State<Shared>, Json(body): Json<Body>) -> Json<Value> {
    Json(json!({ "progress": shared.jobs.look(&body.job, body.cancel) }))
}

/// Answers once there is a later version than the page has.
async fn saves(State(shared): State<Shared>, Json(body): Json<Body>) -> Json<Value> {
    let mut seen = Vec::new();
    loop {
        let mut version = shared.session.version();
        let changes = version.watch.changes();
        // A file that is still being written would only show as an error.
        if !changes.is_empty() && changes == seen {
            version = shared.session.renew(&version);
        }
        if version.number > body.version {
            return Json(json!({ "version": version.number }));
        }
        seen = changes;
        tokio::time::sleep(LOOK_INTERVAL).await;
    }
}

async fn again(State(Shared { session, .. }): State<Shared>) -> Json<Value> {
    Json(json!({ "version": session.renew(&session.version()).number }))
}

/// Does `task` on a thread of its own, so that a slow one holds up no other request.
async fn work<T: Serialize>(
    shared: &Shared,
    task: impl FnOnce(&Session, &Version) -> Answer<T> + Send + 'static,
) -> Response {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u64,
        #[serde(flatten)]
        body: T,
    }
    let session = shared.session.clone();
    let done = tokio::task::spawn_blocking(move || {
        let current = session.current();
        let version = current.number;
        match task(&session, &current) {
            Ok(body) => Json(Versioned { version, body }).into_response(),
            Err(body) => Json(Versioned { version, body }).into_response(),
        }
    });
    let failure = |error| (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}")).into_response();
    done.await.unwrap_or_else(failure)
}
