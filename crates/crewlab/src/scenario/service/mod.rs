//! A real service as a scenario's decider, driven over HTTP in virtual time.

mod map;
mod template;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crewlab_scenario::{Decider, Drill, Received, Rule};
use crewlab_source::{Diagnostic, Source};
use serde_json::Value;
use ureq::http::{self, Uri};

use self::map::{Map, Request};
use self::template::Scope;
use crate::{Options, Result};

const REPLY_BYTES_MAX: u64 = 1 << 20;
/// A service that has hung would otherwise cost a timeout for each of thousands of runs.
const TIMEOUTS_IN_A_ROW_MAX: u32 = 3;

#[derive(Debug)]
struct Service {
    map: Map,
    rule_id: String,
    url: String,
    agent: ureq::Agent,
    timeouts_in_a_row: AtomicU32,
}

/// Hands a rule of `drill` to the service that `options` name, if they name one.
pub(super) fn attach(drill: Drill, options: &Options) -> Result<Drill> {
    let (path, url) = match (&options.service, &options.service_url) {
        (None, None) => return Ok(drill),
        (Some(path), Some(url)) => (path, url.trim().trim_end_matches('/')),
        _ => {
            return Err(Diagnostic::error("usage", "--service and --service-url go together")
                .with_hint("give the map with --service, and where it listens with --service-url")
                .into());
        }
    };
    let is_http =
        |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none();
    if !url.parse().is_ok_and(is_http) {
        return Err(Diagnostic::error("usage", format!("`{url}` is not a service's URL"))
            .with_hint("write it like http://127.0.0.1:8080")
            .into());
    }
    let (map, rule_id) = Map::read(&Source::read(path)?, drill.scenario())?;
    let agent = crate::http::agent(map.timeout.0);
    let service = Service { map, rule_id, url: url.to_owned(), agent, timeouts_in_a_row: 0.into() };
    Ok(drill.decided_by(Arc::new(service)))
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
        let scope = |now_ns, event| Scope { rule_id: &rule.id, now_ns, event };
        self.send(&self.map.reset, "POST", &scope(0, None), &[])?;
        for got in known {
            let Some(request) = self.map.request_for(&got.event.kind) else { continue };
            self.send(request, "POST", &scope(got.at_ns, Some(got.event)), &self.map.refusals)?;
        }
        let reply = self.send(&self.map.decision, "GET", &scope(rule.at_ns, None), &[])?;
        self.timeouts_in_a_row.store(0, Ordering::Relaxed);
        self.map.choice(rule, &reply)
    }
}

impl Service {
    /// The body of the reply. Messages leave out the URL, because receipts keep them.
    fn send(
        &self,
        request: &Request,
        usual_method: &str,
        scope: &Scope<'_>,
        refusals: &[u16],
    ) -> Result<String, String> {
        let method = request.method.as_deref().unwrap_or(usual_method).to_uppercase();
        let failed = |why: &dyn std::fmt::Display| format!("{method} {} {why}", request.path);
        let mut builder = http::Request::builder().method(&*method).uri(format!(
            "{}{}",
            self.url,
            scope.path(&request.path)
        ));
        let mut headers = self.map.headers.clone();
        headers.extend(request.headers.clone());
        if request.body.is_some()
            && !headers.keys().any(|name| name.eq_ignore_ascii_case("content-type"))
        {
            builder = builder.header("content-type", "application/json");
        }
        for (name, value) in &headers {
            builder = builder.header(name, scope.text(value));
        }
        let unsendable = |error| failed(&format_args!("cannot be sent: {error}"));
        let sent =
            match request.body.as_ref().map(|body| scope.json(body)).as_ref().map(Value::to_string)
            {
                None if method == "GET" => self.agent.run(builder.body(()).map_err(unsendable)?),
                body => self.agent.run(builder.body(body.unwrap_or_default()).map_err(unsendable)?),
            };
        let read = sent.and_then(|mut reply| {
            Ok((
                reply.status(),
                reply.body_mut().with_config().limit(REPLY_BYTES_MAX).read_to_string()?,
            ))
        });
        match read {
            Ok((status, body)) if status.is_success() || refusals.contains(&status.as_u16()) => {
                Ok(body)
            }
            Ok((status, _)) => Err(failed(&format_args!("answered {status}"))),
            Err(ureq::Error::Timeout(_)) => {
                self.timeouts_in_a_row.fetch_add(1, Ordering::Relaxed);
                Err(failed(&"timed out"))
            }
            Err(error) => Err(failed(&format_args!("failed: {error}"))),
        }
    }
}
