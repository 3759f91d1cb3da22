//! A decider that is a language model behind an OpenAI-compatible chat endpoint.

use std::time::Duration;

use crewlab_colony::{Asked, Decider, Question, Reply, Response};
use crewlab_source::Diagnostic;
use itertools::Itertools;
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{StatusCode, Uri};

use super::outside::{now, timed_out};

const PATH: &str = "/chat/completions";
const BODY_BYTES_MAX: u64 = 1024 * 1024;
/// Far more than an answer needs, since some models think aloud first.
const TOKENS_MAX: u32 = 1_024;
const REASON_CHARS_MAX: u32 = 200;
/// How often a call is repeated after a 429, which is the one status that says that nothing was done.
const RETRIES_MAX: u32 = 2;
const RETRY_AFTER_DEFAULT: Duration = Duration::from_secs(1);

/// It shows no sample answer, since small models copy one word for word.
const INSTRUCTIONS: &str = "\
You are a pawn in a colony. You are asked to haul goods, and you are free to say no. \
In the facts, `pawn` is you, and `terms` are all that you would agree to, however much more lies \
in the stack. Reply with one JSON object and nothing else. Its `answer` is one of `answers`, and \
its `reason` says briefly why. Only with \"counter\", add the terms that you would change: \
`quantity` (units a trip), `trips` or `time_limit` within `bounds`, or a `stack` and `cell` from \
`options`.";

pub(super) struct Chat {
    pub(super) endpoint: Uri,
    pub(super) model: String,
    pub(super) key: Option<String>,
    pub(super) sends_schema: bool,
    pub(super) timeout: Duration,
    pub(super) agent: Agent,
}

/// Where completions are, given a server's base URL or that very place.
pub(super) fn endpoint(url: &str) -> Result<Uri, Diagnostic> {
    let (base, query) = url.trim().split_at(url.trim().find('?').unwrap_or(url.trim().len()));
    let base = base.trim_end_matches('/').trim_end_matches(PATH);
    let endpoint = format!("{base}{PATH}{query}").parse::<Uri>().ok();
    endpoint.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https"))).ok_or_else(|| {
        Diagnostic::error("usage", "the decider's URL is not an http or https URL")
            .with_hint("give the server's base, such as http://127.0.0.1:8080/v1")
    })
}

impl Decider for Chat {
    fn decide(&mut self, question: &Question) -> Response {
        match self.post(&self.request(question)) {
            Ok((status, body)) if status.is_success() => completion(&body),
            Ok((status, body)) => Reply::missing(&self.without_key(refusal(status, &body))),
            Err(ureq::Error::Timeout(_)) => Reply::missing(&timed_out(self.timeout)),
            Err(error) => Reply::missing(&self.without_key(format!("the request failed: {error}"))),
        }
        .into()
    }
}

impl Chat {
    fn request(&self, question: &Question) -> Value {
        let mut request = json!({
            "model": self.model,
            "max_completion_tokens": TOKENS_MAX,
            "messages": [
                { "role": "system", "content": INSTRUCTIONS },
                { "role": "user", "content": prompt(question) },
            ],
        });
        if self.sends_schema {
            let format = json!({ "name": "answer", "schema": schema(question) });
            request["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        }
        request
    }

    /// The status and the body. Retries and their waits all fit within the one timeout.
    fn post(&self, request: &Value) -> Result<(StatusCode, String), ureq::Error> {
        let deadline = now() + self.timeout;
        let left = || deadline.saturating_duration_since(now());
        let mut retries = 0;
        loop {
            let mut post =
                self.agent.post(&self.endpoint).config().timeout_global(Some(left())).build();
            if let Some(key) = &self.key {
                post = post.header("authorization", format!("Bearer {key}"));
            }
            let mut response = post.send_json(request)?;
            let seconds =
                response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
            let wait = seconds.map_or(RETRY_AFTER_DEFAULT, Duration::from_secs);
            let status = response.status();
            if status != StatusCode::TOO_MANY_REQUESTS || retries == RETRIES_MAX || wait >= left() {
                let body = response.body_mut().with_config().limit(BODY_BYTES_MAX).lossy_utf8(true);
                return Ok((status, body.read_to_string()?));
            }
            retries += 1;
            std::thread::sleep(wait);
        }
    }

    /// What a server says is recorded and passed around, and some echo the key that they refuse.
    fn without_key(&self, text: String) -> String {
        match &self.key {
            Some(key) if text.contains(key) => text.replace(key, "[key]"),
            _ => text,
        }
    }
}

/// The facts, and then the question itself in plain words.
fn prompt(question: &Question) -> String {
    let Question { pawn, terms, .. } = question;
    let asked = match &question.asked {
        Asked::Review { because, .. } => {
            format!("You agreed to haul {terms}, and now {because}. Do you continue or withdraw?")
        }
        _ => format!("Will you haul {terms}? Accept, refuse or counter, and tell me why."),
    };
    let persona = pawn.persona.as_deref().unwrap_or_default();
    format!("Facts: {}\n\nYou are {}. {persona}\n{asked}", json!(question), pawn.name)
}

fn schema(question: &Question) -> Value {
    let bounds = &question.bounds;
    let between = |min: u64, max: u64| json!({ "type": "integer", "minimum": min, "maximum": max });
    let options = || question.options.iter();
    json!({
        "type": "object",
        "properties": {
            "answer": { "type": "string", "enum": question.answers },
            "reason": { "type": "string", "maxLength": REASON_CHARS_MAX },
            "quantity": between(1, bounds.quantity_max.into()),
            "trips": between(1, bounds.trips_max.into()),
            "time_limit": between(bounds.time_limit_min, bounds.time_limit_max),
            "stack": { "type": "string", "enum": options().map(|it| &it.stack).unique().collect_vec() },
            "cell": { "type": "string", "enum": options().map(|it| &it.cell).unique().collect_vec() },
        },
        "required": ["answer", "reason"],
        "additionalProperties": false,
    })
}

fn completion(body: &str) -> Reply {
    match text_at(body, "/choices/0/message/content") {
        Some(content) => Reply::parse(&content),
        None => Reply::malformed(body, "it is not a chat completion"),
    }
}

fn refusal(status: StatusCode, body: &str) -> String {
    let said = text_at(body, "/error/message").map(|message| format!(": {message}"));
    format!("HTTP {}{}", status.as_u16(), said.unwrap_or_default())
}

fn text_at(json: &str, pointer: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(json).ok()?.pointer(pointer)?.as_str()?.to_owned())
}
