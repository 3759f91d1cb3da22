//! A real service as a scenario's decider, driven over HTTP in virtual time.

mod map;
mod template;

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use crewlab_family::{Error, Options, Result};
use crewlab_host::{Client, HttpError, Secrets};
use crewlab_source::Diagnostic;

use self::map::{Map, Request};
use self::template::Scope;
use crate::{Decider, Received, Rule, ScenarioModel};

/// A service that has hung would otherwise cost a timeout for each of thousands of runs.
const TIMEOUTS_IN_A_ROW_MAX: u32 = 3;

#[derive(Debug)]
struct Service {
    map: Map,
    rule_id: String,
    client: Client,
    secrets: Secrets,
    timeouts_in_a_row: AtomicU32,
    first_failure: OnceLock<String>,
}

/// Why a question got no answer. Receipts keep it, so it holds no URL and no secret.
struct Failure {
    why: String,
    cause: Option<HttpError>,
}

/// Hands a rule of `model` to the service that `options` name, if they name one.
///
/// A service that gives no answer even with no faults is refused, since nothing could be checked.
pub(super) fn attach(model: ScenarioModel, options: &Options) -> Result<ScenarioModel> {
    let (path, url) = match (options.path("service"), options.text("service-url")) {
        (None, None) => return Ok(model),
        (Some(path), Some(url)) => (path, url),
        _ => {
            let hint = "give the map with --service, and where it listens with --service-url";
            return Err(Error::usage("--service and --service-url go together", hint));
        }
    };
    let Some(client) = Client::new(&url).filter(|_| !url.contains('?')) else {
        let hint = "write it like http://127.0.0.1:8080";
        return Err(Error::usage("--service-url is not a service's URL", hint));
    };
    let (map, rule_id) = Map::read(&options.host.read(path)?.source, model.scenario())?;
    let service = Arc::new(Service {
        secrets: client.secrets().iter().map(String::as_str).chain(map.secrets()).collect(),
        client: client.keeping_alive(),
        map,
        rule_id,
        timeouts_in_a_row: 0.into(),
        first_failure: OnceLock::new(),
    });
    let model = model.decided_by(service.clone());
    if !options.only_reads {
        // The model keeps the answer, so this question is not put again.
        let _ = model.play(&[]);
    }
    match service.first_failure.get() {
        None => Ok(model),
        Some(why) => {
            Err(Diagnostic::error("service_io", format!("the service does not work: {why}"))
                .with_hint("check that it is running at --service-url, and that this map fits it")
                .in_file(path.display().to_string())
                .into())
        }
    }
}

impl Decider for Service {
    fn decides(&self, rule: &Rule) -> bool {
        rule.id == self.rule_id
    }

    fn reads(&self, kind: &str) -> bool {
        self.map.request_for(kind).is_some()
    }

    fn decide(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, String> {
        if self.timeouts_in_a_row.load(Ordering::Relaxed) >= TIMEOUTS_IN_A_ROW_MAX {
            return Err("the service has stopped answering".into());
        }
        let answer = match self.ask(rule, known) {
            // Sending just that request again could deliver an event twice. A reset makes it safe.
            Err(Failure { cause: Some(HttpError::Stale), .. }) => self.ask(rule, known),
            answer => answer,
        };
        match &answer {
            Err(Failure { cause: Some(HttpError::TimedOut), .. }) => {
                self.timeouts_in_a_row.fetch_add(1, Ordering::Relaxed);
            }
            _ => self.timeouts_in_a_row.store(0, Ordering::Relaxed),
        }
        answer.map_err(|Failure { why, .. }| {
            self.first_failure.get_or_init(|| why.clone());
            why
        })
    }
}

impl Service {
    fn ask(&self, rule: &Rule, known: &[Received<'_>]) -> Result<bool, Failure> {
        let scope = |now_ns, event| Scope { rule_id: &rule.id, now_ns, event };
        self.send(&self.map.reset, "POST", &scope(0, None), &[])?;
        for got in known {
            let Some(request) = self.map.request_for(&got.event.kind) else { continue };
            self.send(request, "POST", &scope(got.at_ns, Some(got.event)), &self.map.refusals)?;
        }
        let reply = self.send(&self.map.decision, "GET", &scope(rule.at_ns, None), &[])?;
        self.map.choice(rule, &reply, &self.secrets).map_err(|why| Failure { why, cause: None })
    }

    /// The body of the reply.
    fn send(
        &self,
        request: &Request,
        usual_method: &str,
        scope: &Scope<'_>,
        refusals: &[u16],
    ) -> Result<String, Failure> {
        let method = request.method.as_deref().unwrap_or(usual_method).to_uppercase();
        let mut headers = self.map.headers.clone();
        headers.extend(request.headers.clone());
        let headers = headers.into_iter().map(|(name, value)| (name, scope.text(&value)));
        let sent = self.client.send(&crewlab_host::Request {
            method: &method,
            path: &scope.path(&request.path),
            headers: &Vec::from_iter(headers),
            body: request.body.as_ref().map(|body| scope.json(body).to_string()).as_deref(),
            timeout: self.map.timeout.0,
        });
        let (what, cause) = match sent {
            Ok(reply) if reply.status.is_success() || refusals.contains(&reply.status.as_u16()) => {
                return Ok(reply.body);
            }
            Ok(reply) => (format!("answered {}", reply.status), None),
            Err(error) => (error.to_string(), Some(error)),
        };
        let path = request.path.split('?').next().unwrap_or_default();
        Err(Failure { why: format!("{method} {path} {what}"), cause })
    }
}
