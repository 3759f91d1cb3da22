//! What `--format platonik` and `--metrics` add to standard error.

use std::io::Write;
use std::time::Instant;

use crewlab::{Crewlab, Example};
use crewlab_habitat::family::{KIND, platonik};
use serde_json::json;

/// The causes that Platonik tells apart in every command.
const CODES: [&str; 9] = [
    "usage",
    "input_io",
    "invalid_input",
    "input_limit",
    "invalid_json",
    "unknown_example",
    "receipt_limit",
    "output_io",
    "output_json",
];

/// Platonik's word for our `code`, in a command that calls every other refusal `otherwise`.
pub(crate) fn code(code: &'static str, otherwise: &'static str) -> &'static str {
    match code {
        "invalid_encoding" => "invalid_json",
        _ if CODES.contains(&code) => code,
        _ => otherwise,
    }
}

/// The built-in habitats that Platonik could run.
pub(crate) fn examples(lab: &Crewlab) -> Vec<Example> {
    let fits = |it: &Example| it.kind == KIND && platonik::example(it.name, &lab.options()).is_ok();
    lab.examples().into_iter().filter(fits).collect()
}

/// The last line of standard error.
pub(crate) fn print_metrics(started: Instant) {
    let metrics = json!({
        "schema": "platonik-process-metrics-v1",
        "engine_executions": crewlab_habitat::executions(),
        "elapsed_micros": u64::try_from(started.elapsed().as_micros()).unwrap_or(u64::MAX),
    });
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{metrics}");
}
