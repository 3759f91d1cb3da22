//! A language model behind an OpenAI-compatible chat endpoint.

use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::StatusCode;

use crate::{Client, Deadline, HttpError, Request, Response, Secrets};

const PATH: &str = "/chat/completions";
/// How often a call is repeated after a status that says that nothing was done.
const RETRIES_MAX: u32 = 2;
const RETRY_AFTER_DEFAULT: Duration = Duration::from_secs(1);
/// Where servers put the words of an error.
const ERROR_PLACES: [&str; 7] = [
    "/error/message",
    "/error",
    "/0/error/message",
    "/errors/0/message",
    "/message",
    "/detail/0/msg",
    "/detail",
];

/// One model on one server. Nothing that it returns holds the key.
pub struct Chat {
    client: Client,
    model: String,
    headers: Vec<(String, String)>,
    secrets: Secrets,
}

/// What to ask.
#[derive(Clone, Copy, Debug)]
pub struct Prompt<'a> {
    /// The system message.
    pub instructions: &'a str,
    /// The user message.
    pub text: &'a str,
    /// A JSON schema that the server should hold the reply to, strictly.
    pub schema: Option<&'a Value>,
    /// The most tokens to spend, thinking included. With none, the server's own limit applies.
    pub tokens_max: Option<u32>,
    /// For the call, its retries and the waits between them.
    pub timeout: Duration,
}

/// Why a model said nothing that can be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ChatError {
    /// No response came.
    #[error("the request {0}")]
    Http(#[from] HttpError),
    /// The server gave an error, whatever its status.
    #[error("HTTP {status}{}{said}", if said.is_empty() { "" } else { ": " })]
    Server {
        /// Its status.
        status: u16,
        /// Its words.
        said: String,
    },
    /// The body is something else.
    #[error("it is not a chat completion: {0}")]
    NotACompletion(String),
    /// The model ran out of tokens.
    #[error("the reply was cut short at the limit of tokens")]
    CutShort,
    /// The server's filter stopped the reply.
    #[error("the server's content filter withheld the reply")]
    Filtered,
    /// The model would not answer, in these words.
    #[error("the model declined to answer: {0}")]
    Declined(String),
}

impl Chat {
    /// The `model` at a server's base URL, or at its completions' own, if that is http or https.
    pub fn new(url: &str, model: &str, key: Option<&str>) -> Option<Self> {
        let url = url.trim();
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let base = base.trim_end_matches('/').trim_end_matches(PATH);
        let client = Client::new(&format!("{base}{query}"))?;
        let secrets = client.secrets().iter().map(String::as_str).chain(key).collect();
        let bearer = key.map(|key| ("authorization".to_owned(), format!("Bearer {key}")));
        let headers = Vec::from_iter(bearer);
        Some(Self { client, model: model.to_owned(), headers, secrets })
    }

    /// What the model says, without its thinking.
    ///
    /// # Errors
    /// When it gives no whole reply.
    pub fn complete(&self, prompt: &Prompt<'_>) -> Result<String, ChatError> {
        let response = self.post(&self.body(prompt).to_string(), prompt.timeout)?;
        read(response.status, &response.body, &self.secrets)
    }

    fn body(&self, prompt: &Prompt<'_>) -> Value {
        let mut body = json!({
            "model": self.model,
            "messages": [
                { "role": "system", "content": prompt.instructions },
                { "role": "user", "content": prompt.text },
            ],
        });
        if let Some(tokens) = prompt.tokens_max {
            body["max_completion_tokens"] = json!(tokens);
        }
        if let Some(schema) = prompt.schema {
            let format = json!({ "name": "answer", "strict": true, "schema": schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": format });
        }
        body
    }

    fn post(&self, body: &str, timeout: Duration) -> Result<Response, HttpError> {
        let (deadline, headers, mut retries) = (Deadline::after(timeout), &self.headers, 0);
        loop {
            let (body, timeout) = (Some(body), deadline.left());
            let request = Request { method: "POST", path: PATH, headers, body, timeout };
            let response = self.client.send(&request)?;
            let wait = match response.status {
                StatusCode::TOO_MANY_REQUESTS => response.retry_after.or(Some(RETRY_AFTER_DEFAULT)),
                StatusCode::SERVICE_UNAVAILABLE => response.retry_after,
                _ => None,
            };
            match wait.filter(|&wait| retries < RETRIES_MAX && wait < deadline.left()) {
                Some(wait) => std::thread::sleep(wait),
                None => return Ok(response),
            }
            retries += 1;
        }
    }
}

fn read(status: StatusCode, body: &str, secrets: &Secrets) -> Result<String, ChatError> {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let choice = &json["choices"][0];
    let shown = |text: &str| secrets.hide(text.trim());
    let error =
        |json: &Value| ERROR_PLACES.iter().find_map(|at| json.pointer(at)?.as_str().map(shown));
    let failed = |said| ChatError::Server { status: status.as_u16(), said };
    if !status.is_success() {
        return Err(failed(error(&json).unwrap_or_else(|| shown(body))));
    }
    let message = &choice["message"];
    if let Some(said) = error(choice).or_else(|| error(&json).filter(|_| !message.is_object())) {
        return Err(failed(said));
    }
    let parts = || message["content"].as_array().into_iter().flatten();
    let mut refusals = parts().chain([message]).filter_map(|part| part["refusal"].as_str());
    if let Some(words) = refusals.find(|words| !words.is_empty()) {
        return Err(ChatError::Declined(shown(words)));
    }
    let content = match (choice["finish_reason"].as_str(), &message["content"]) {
        (Some("length" | "model_length"), _) => return Err(ChatError::CutShort),
        (Some("content_filter"), _) => return Err(ChatError::Filtered),
        (_, Value::String(text)) => text.clone(),
        (_, Value::Array(_)) => {
            let spoken = parts()
                .filter(|part| !matches!(part["type"].as_str(), Some("thinking" | "reasoning")));
            spoken.filter_map(|part| part["text"].as_str().or(part.as_str())).collect()
        }
        _ => return Err(ChatError::NotACompletion(shown(body))),
    };
    without_thinking(&content).map(shown).ok_or(ChatError::CutShort)
}

/// Some templates put the opening tag in the prompt. `None` if the thinking never ends.
fn without_thinking(content: &str) -> Option<&str> {
    let content = content.trim_start();
    match content.split_once("</think>") {
        // The tag is only quoted in an answer.
        Some(_) if serde_json::from_str::<Value>(content).is_ok() => Some(content),
        Some((_, rest)) => Some(rest),
        None => Some(content).filter(|content| !content.starts_with("<think>")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(status: u16, body: &str) -> String {
        let secrets = Secrets::from_iter(["sk-secret"]);
        let read = read(StatusCode::from_u16(status).unwrap(), body, &secrets);
        read.unwrap_or_else(|error| format!("error: {error}"))
    }

    #[test]
    fn a_reply_is_read_in_every_shape_that_servers_give() {
        let cut = "error: the reply was cut short at the limit of tokens";
        let declined = "error: the model declined to answer: no";
        let parts = json!([{"type": "reasoning", "text": "hm"}, {"type": "text", "text": "y"}, {"text": "es"}]);
        for (finish, message, expected) in [
            ("stop", json!({"content": "yes", "refusal": null}), "yes"),
            ("stop", json!({"content": parts}), "yes"),
            ("stop", json!({"content": "<think>{\"no\": 1}</think>\n\nyes"}), "yes"),
            ("stop", json!({"content": "hm</think>yes"}), "yes"),
            ("stop", json!({"content": r#"{"a": "</think>"}"#}), r#"{"a": "</think>"}"#),
            ("stop", json!({"content": "my key is sk-secret"}), "my key is [key]"),
            ("stop", json!({"content": "<think>hm"}), cut),
            ("length", json!({"content": "ye"}), cut),
            ("length", json!({"content": null}), cut),
            ("stop", json!({"content": null, "refusal": "no"}), declined),
            ("stop", json!({"content": [{"type": "refusal", "refusal": "no"}]}), declined),
            ("content_filter", json!({}), "error: the server's content filter withheld the reply"),
        ] {
            let body = json!({"choices": [{"finish_reason": finish, "message": message}]});
            assert_eq!(heard(200, &body.to_string()), expected);
        }
    }

    #[test]
    fn an_error_is_read_in_every_shape_and_with_any_status() {
        for body in [
            r#"{"error": {"message": "bad sk-secret"}}"#,
            r#"{"error": "bad sk\u002dsecret"}"#,
            r#"[{"error": {"message": "bad sk-secret"}}]"#,
            r#"{"errors": [{"message": "bad sk-secret"}]}"#,
            r#"{"object": "error", "message": "bad sk-secret"}"#,
            r#"{"detail": "bad sk-secret"}"#,
            r#"{"detail": [{"msg": "bad sk-secret"}]}"#,
        ] {
            assert_eq!(heard(401, body), "error: HTTP 401: bad [key]");
            assert_eq!(heard(200, body), "error: HTTP 200: bad [key]");
        }
        assert_eq!(heard(502, "bad sk-secret\n"), "error: HTTP 502: bad [key]");
        assert_eq!(heard(200, "<p>sk-secret"), "error: it is not a chat completion: <p>[key]");
        assert_eq!(heard(500, ""), "error: HTTP 500");
    }
}
