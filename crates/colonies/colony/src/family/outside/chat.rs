//! A decider that is a language model behind an OpenAI-compatible chat endpoint.

use std::time::Duration;

use crewlab_host::{Chat, ChatError, HttpError, Prompt};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::connection::{Endpoint, timed_out};
use crate::{Asked, Question, Reply, Response, Word};

const REASON_CHARS_MAX: u32 = 200;

/// It shows no sample answer, since small models copy one word for word.
const INSTRUCTIONS: &str = "\
You are a pawn in a colony. You are asked to haul goods, and you are free to say no. \
In the facts, `pawn` is you, and `terms` are all that you would agree to, however much more lies \
in the stack. Reply with one JSON object and nothing else. Its `answer` is one of `answers`, and \
its `reason` says briefly why. Only with \"counter\", give the terms that you would change: \
`quantity` (units a trip), `trips` or `time_limit` within `bounds`, or a `stack` and `cell` from \
`options`. Every other term is null.";

pub(super) struct ChatModel {
    pub(super) chat: Chat,
    pub(super) sends_schema: bool,
    pub(super) tokens_max: Option<u32>,
    pub(super) timeout: Duration,
}

impl Endpoint for ChatModel {
    fn ask(&mut self, question: &Question) -> Result<Response, String> {
        let said = self.chat.complete(&Prompt {
            instructions: INSTRUCTIONS,
            text: &prompt(question),
            schema: self.sends_schema.then(|| schema(question)).as_ref(),
            tokens_max: self.tokens_max,
            timeout: self.timeout,
        });
        let reply = match said {
            Ok(text) => Reply::parse(&text),
            Err(ChatError::Declined(words)) => Reply::malformed(&words, "the model declined"),
            Err(ChatError::Http(HttpError::TimedOut)) => Reply::missing(&timed_out(self.timeout)),
            Err(gone @ ChatError::Http(HttpError::Unreachable(_))) => return Err(gone.to_string()),
            Err(error) => Reply::missing(&error.to_string()),
        };
        Ok(reply.into())
    }

    fn hint(&self) -> &'static str {
        "check the server, CREWLAB_DECIDER_KEY and the --decider flags; SSL_CERT_FILE names a private CA"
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

/// A strict schema must require every key, so a term that is not changed is null.
fn schema(question: &Question) -> Value {
    let bounds = &question.bounds;
    let between = |min: u64, max: u64| json!({ "type": "integer", "minimum": min, "maximum": max });
    let one_of = |names: Vec<&String>| json!({ "type": "string", "enum": names });
    let options = || question.options.iter();
    let terms = [
        ("quantity", between(1, bounds.quantity_max.into())),
        ("trips", between(1, bounds.trips_max.into())),
        ("time_limit", between(bounds.time_limit_min, bounds.time_limit_max)),
        ("stack", one_of(options().map(|it| &it.stack).unique().collect())),
        ("cell", one_of(options().map(|it| &it.cell).unique().collect())),
    ];
    let terms = (terms.into_iter().filter(|_| question.answers.contains(&Word::Counter)))
        .map(|(key, term)| (key, json!({ "anyOf": [{ "type": "null" }, term] })));
    let always = [
        ("answer", json!({ "type": "string", "enum": question.answers })),
        ("reason", json!({ "type": "string", "maxLength": REASON_CHARS_MAX })),
    ];
    let properties: Map<_, _> =
        always.into_iter().chain(terms).map(|(key, value)| (key.to_owned(), value)).collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": properties.keys().collect_vec(),
        "additionalProperties": false,
    })
}
