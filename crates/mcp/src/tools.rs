//! What a server offers.

use rmcp::handler::server::common::schema_for_input;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// What a call gave, or why it was refused, in words for a model to read.
pub type Answer = Result<String, String>;

/// A set of tools.
pub trait Tools {
    /// What they are for, and where to start.
    fn instructions(&self) -> String;

    /// Each of them.
    fn list(&self) -> Vec<Tool>;

    /// Carries out one call. `arguments` is a JSON object.
    ///
    /// # Errors
    /// When the call is refused. A verdict that fails is an answer like any other.
    fn call(&self, name: &str, arguments: Value) -> Answer;
}

/// A tool's name, its description and the schema of its arguments.
#[derive(Clone, Debug)]
pub struct Tool(pub(crate) rmcp::model::Tool);

impl Tool {
    /// A tool whose arguments are the fields of the struct `A`.
    pub(crate) fn new<A: JsonSchema + 'static>(
        name: &'static str,
        description: &'static str,
    ) -> Self {
        Self(rmcp::model::Tool::new(
            name,
            description,
            schema_for_input::<A>().expect("a struct is an object"),
        ))
    }
}

pub(crate) fn parse<A: DeserializeOwned>(arguments: &Value) -> Result<A, String> {
    A::deserialize(arguments).map_err(|error| format!("the arguments do not fit: {error}"))
}

pub(crate) fn unknown(name: &str, tools: &[Tool]) -> String {
    let known = Vec::from_iter(tools.iter().map(|tool| &*tool.0.name)).join(", ");
    format!("there is no tool `{}`; there are {known}", clipped(name, 64))
}

/// At most `most` characters of `text`, and a mark if there were more.
pub(crate) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{} (cut short)", &text[..end]),
        None => text.to_owned(),
    }
}
