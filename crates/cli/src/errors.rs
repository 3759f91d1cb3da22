//! Standard error: refusals and warnings, in the format that was asked for.

use std::io::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use crewlab::{Diagnostic, Error};
use crewlab_source::{Severity, plain};
use itertools::Itertools;
use serde_json::json;

use crate::Exit;
use crate::ui::{Format, Ui};

/// More than this many at once bury the first, which is often the cause of the rest.
const SHOWN_MAX: usize = 20;

pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::usage(message, hint)
}

/// The refusal of the file or directory at `path`.
pub(crate) fn refusal(path: &Path, code: &'static str, message: &str, hint: &str) -> Error {
    Diagnostic::error(code, message).with_hint(hint).in_file(path.display().to_string()).into()
}

/// Reports why a command was refused. In Platonik's format it calls most refusals `otherwise`.
pub(crate) fn report(ui: &Ui, problems: &[Diagnostic], otherwise: Option<&'static str>) -> Exit {
    let Some(first) =
        problems.iter().find(|problem| problem.severity == Severity::Error).or(problems.first())
    else {
        return Exit::Refused;
    };

    match ui.format() {
        Format::Text => excerpts(problems),
        Format::Json => print(&as_json(first, problems)),
        Format::Platonik => {
            let code = otherwise.map_or(first.code, |it| crate::platonik::code(first.code, it));
            let error = json!({ "code": code, "message": first.to_string() });
            print(&json!({ "schema": "platonik-error-v1", "error": error }));
        }
    }
    Exit::Refused
}

/// A refusal as `--format json` gives it.
pub(crate) fn as_json(first: &Diagnostic, problems: &[Diagnostic]) -> serde_json::Value {
    json!({ "error": { "code": first.code, "message": first.to_string(), "problems": problems } })
}

/// Reports a command line that did not parse, or that asked for help.
pub(crate) fn report_usage(ui: &Ui, usage: &clap::Error) -> Exit {
    if usage.use_stderr() && ui.format() != Format::Text {
        let rendered = usage.to_string();
        let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let problem = Diagnostic::error("usage", cause.split_whitespace().join(" "));
        return report(ui, &[problem], None);
    }
    // With the stream closed there is nobody left to tell.
    let _ = usage.print();
    if usage.use_stderr() { Exit::Refused } else { Exit::Worked }
}

/// Shows people the `warnings`. JSON has them in its result.
pub(crate) fn warn(ui: &Ui, warnings: &[Diagnostic]) {
    if ui.format() == Format::Text {
        excerpts(warnings);
    }
}

/// Shows each problem with the line that it points at.
fn excerpts(problems: &[Diagnostic]) {
    problems.iter().take(SHOWN_MAX).for_each(|problem| print(&render(problem)));
    if let more @ 1.. = problems.len().saturating_sub(SHOWN_MAX) {
        print(&format_args!("... and {more} more; --format json lists them all"));
    }
}

fn render(problem: &Diagnostic) -> String {
    let level = if problem.severity == Severity::Warning { Level::WARNING } else { Level::ERROR };
    let title = problem
        .path
        .as_ref()
        .map_or(problem.message.clone(), |path| format!("{path}: {}", problem.message));
    let mut group =
        Group::with_title(level.primary_title(plain(&title).into_owned()).id(problem.code));
    let file = plain(problem.file.as_deref().unwrap_or_default());
    match &problem.place {
        Some(place) => {
            // The renderer counts columns within what it is given, which for a long line is only a part.
            let is_whole_line =
                place.excerpt[..place.marked.start].chars().count() + 1 == place.column;
            let mark = AnnotationKind::Primary.span(place.marked.clone());
            let snippet = Snippet::source(&place.excerpt).line_start(place.line).annotation(mark);
            group = if is_whole_line {
                group.element(snippet.path(file))
            } else {
                group
                    .element(Origin::path(file).line(place.line).char_column(place.column))
                    .element(snippet)
            };
        }
        None if !file.is_empty() => group = group.element(Origin::path(file)),
        None => {}
    }
    if !problem.notes.is_empty() {
        let lines = problem.notes.iter().map(|line| plain(line)).join("\n");
        group = group.element(Level::NOTE.no_name().message(lines));
    }
    if let Some(hint) = &problem.hint {
        group = group.element(Level::HELP.message(plain(hint)));
    }
    let rendered = Renderer::styled().render(&[group]);
    // With no excerpt, a gutter has nothing to line up.
    let is_gutter = |line: &str| strip_str(line).to_string().trim() == "|";
    rendered.lines().filter(|line| problem.place.is_some() || !is_gutter(line)).join("\n")
}

fn print(text: &dyn std::fmt::Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{text}");
}
