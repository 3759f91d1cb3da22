//! The file that maps a scenario's events and decision to a service's own requests.

use std::collections::BTreeMap;
use std::time::Duration;

use crewlab_host::Secrets;
use crewlab_source::{Diagnostic, Source, document, suggest};
use serde::Deserialize;
use serde_json::Value;

use super::template;
use crate::{Rule, Scenario, parse_duration};

/// The key of the request for every kind that has none of its own.
const ANY_KIND: &str = "*";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Map {
    rule: Option<String>,
    #[serde(default)]
    pub(super) timeout: Timeout,
    #[serde(default)]
    pub(super) headers: BTreeMap<String, String>,
    /// The statuses with which the service may turn an event down.
    #[serde(default)]
    pub(super) refusals: Vec<u16>,
    pub(super) reset: Request,
    events: BTreeMap<String, Request>,
    pub(super) decision: Request,
    reply: Reply,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    pub(super) method: Option<String>,
    pub(super) path: String,
    #[serde(default)]
    pub(super) headers: BTreeMap<String, String>,
    pub(super) body: Option<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    /// The dotted path of the answer.
    field: String,
    /// What it holds for each of the rule's options; by default, the option's name.
    #[serde(default)]
    options: BTreeMap<String, Value>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Timeout(pub(super) Duration);

impl Default for Timeout {
    fn default() -> Self {
        Self(Duration::from_secs(5))
    }
}

impl TryFrom<Value> for Timeout {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let nanoseconds = value.as_str().and_then(parse_duration).filter(|&ns| ns >= 1_000_000);
        nanoseconds
            .map(|ns| Self(Duration::from_nanos(ns as u64)))
            .ok_or("write a timeout like 5s or 200ms")
    }
}

impl Map {
    /// The map, and the id of the rule that it stands in for.
    pub(super) fn read(source: &Source, scenario: &Scenario) -> Result<(Self, String), Diagnostic> {
        document::read(source, |map: Self| {
            let rule = map.rule_in(scenario)?;
            map.check_options(rule)?;
            map.check_requests(scenario)?;
            Ok((map, rule.id.clone()))
        })
    }

    fn rule_in<'a>(&self, scenario: &'a Scenario) -> Result<&'a Rule, Diagnostic> {
        let hint = |word| suggest(word, scenario.rules().iter().map(|rule| &*rule.id));
        match (&self.rule, scenario.rules()) {
            (None, [only]) => Ok(only),
            (None, _) => {
                Err(invalid("rule", "say with `rule` which rule the service decides", hint("")))
            }
            (Some(id), rules) => (rules.iter().find(|rule| rule.id == *id)).ok_or_else(|| {
                invalid("rule", format!("the scenario has no rule `{id}`"), hint(id))
            }),
        }
    }

    fn check_options(&self, rule: &Rule) -> Result<(), Diagnostic> {
        let options = [rule.option(true), rule.option(false)];
        if let Some(name) = self.reply.options.keys().find(|name| !options.contains(&name.as_str()))
        {
            let message = format!("the rule has no option `{name}`");
            return Err(invalid(&format!("reply.options.{name}"), message, suggest(name, options)));
        }
        if self.reply.value_of(options[0]) == self.reply.value_of(options[1]) {
            return Err(invalid(
                "reply.options",
                "both options have the same reply",
                "tell them apart",
            ));
        }
        Ok(())
    }

    fn check_requests(&self, scenario: &Scenario) -> Result<(), Diagnostic> {
        let kinds: std::collections::BTreeSet<&str> =
            scenario.truth().iter().map(|event| &*event.kind).collect();
        // A map may serve several scenarios, so a kind that is absent is refused only as a slip.
        for kind in
            self.events.keys().filter(|kind| *kind != ANY_KIND && !kinds.contains(kind.as_str()))
        {
            let unmapped = kinds.iter().copied().filter(|kind| !self.events.contains_key(*kind));
            if let Some(meant) = crewlab_source::nearest(kind, unmapped) {
                let (message, hint) =
                    (format!("no event is of kind `{kind}`"), format!("did you mean `{meant}`?"));
                return Err(invalid(&format!("events.{kind}"), message, hint));
            }
        }
        if !kinds.iter().any(|kind| self.request_for(kind).is_some()) {
            return Err(invalid(
                "events",
                "none of the scenario's events is sent",
                suggest("", kinds),
            ));
        }
        let events =
            self.events.iter().map(|(kind, request)| (format!("events.{kind}"), request, true));
        let others =
            [("reset".into(), &self.reset, false), ("decision".into(), &self.decision, false)];
        for (place, request, has_event) in events.chain(others) {
            if !request.path.starts_with('/') {
                return Err(invalid(
                    &format!("{place}.path"),
                    "a path starts with `/`",
                    "the host comes from --service-url",
                ));
            }
            let texts =
                serde_json::json!([request.path, request.headers, self.headers, request.body]);
            template::check(&texts, has_event)
                .map_err(|(message, hint)| invalid(&place, message, hint))?;
        }
        Ok(())
    }

    pub(super) fn request_for(&self, kind: &str) -> Option<&Request> {
        self.events.get(kind).or_else(|| self.events.get(ANY_KIND))
    }

    /// Whatever could be a key: the last word of each header, and each value in a query.
    pub(super) fn secrets(&self) -> impl Iterator<Item = &str> {
        let requests = || self.events.values().chain([&self.reset, &self.decision]);
        let headers = requests().flat_map(|it| it.headers.values()).chain(self.headers.values());
        let pairs = requests().flat_map(|it| it.path.split(['?', '&']).skip(1));
        let values = pairs.filter_map(|pair| Some(pair.split_once('=')?.1));
        headers.filter_map(|value| value.split_whitespace().last()).chain(values)
    }

    /// Whether `reply` chooses the rule's `then`. Anything but one of its two options is no answer.
    pub(super) fn choice(
        &self,
        rule: &Rule,
        reply: &str,
        secrets: &Secrets,
    ) -> Result<bool, String> {
        let field = &self.reply.field;
        let reply: Value = serde_json::from_str(reply).map_err(|_| "the reply is not JSON")?;
        let pointer: String = field
            .split('.')
            .filter(|step| !step.is_empty())
            .map(|step| format!("/{step}"))
            .collect();
        let answer =
            reply.pointer(&pointer).ok_or_else(|| format!("the reply has no `{field}`"))?;
        let chosen = [true, false]
            .into_iter()
            .find(|&holds| self.reply.value_of(rule.option(holds)) == *answer);
        chosen.ok_or_else(|| {
            let answer = secrets.hide(&answer.to_string());
            format!("the reply's `{field}` is {answer:.80}, which is neither option")
        })
    }
}

impl Reply {
    fn value_of(&self, option: &str) -> Value {
        self.options.get(option).cloned().unwrap_or_else(|| option.into())
    }
}

fn invalid(path: &str, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_service_map", message).with_hint(hint).at_path(path)
}
