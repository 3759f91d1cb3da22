//! YAML 1.1 as a tree that remembers where each value stands.

use std::fmt;
use std::ops::Range;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_saphyr::budget::{Budget, BudgetBreach, EnforcingPolicy, check_yaml_budget};
use serde_saphyr::{Location, Spanned, UserMessageFormatter};

use crate::{Diagnostic, INPUT_BYTES_MAX, NESTING_MAX, Source, grouped};

/// Aliases may repeat this much, so that a small file cannot ask for gigabytes.
const REPLAYED_NODES_MAX: usize = 1_000_000;
/// Nested aliases replay slowly, and a few lines should not take seconds to be refused.
const REPLAYED_NODES_PER_BYTE_MAX: usize = 100;
const PARSER_STACK_BYTES: usize = 16 << 20;

/// The parser recurses with frames so large that the deepest legal file can overflow the stack of
/// an ordinary thread, so it gets a thread of its own.
pub(crate) fn tree(source: &Source, nodes_max: usize) -> Result<Node, Diagnostic> {
    if holds_more_than(source.text(), nodes_max) {
        let message =
            format!("this YAML may hold at most {} keys and values", grouped(nodes_max as u64));
        return Err(Diagnostic::error("input_limit", message)
            .with_hint("shorten it, or write it as a .json file, which may hold more")
            .in_file(source.name()));
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        let parser =
            thread.spawn_scoped(scope, || parse_yaml(source, nodes_max)).map_err(|error| {
                Diagnostic::error(
                    "threads_unavailable",
                    format!("cannot start the parser: {error}"),
                )
            })?;
        parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Whether YAML `text` has more keys and values than `nodes_max`. It builds nothing, and so is
/// several times faster than reading it.
pub fn holds_more_than(text: &str, nodes_max: usize) -> bool {
    let count =
        |budget| check_yaml_budget(text, budget, EnforcingPolicy::AllContent).ok()?.breached;
    // A text with fewer bytes is not worth a pass, and the parser holds it to the same budget.
    text.len() > nodes_max
        && matches!(budget(nodes_max).and_then(count), Some(BudgetBreach::Nodes { .. }))
}

fn budget(nodes_max: usize) -> Option<Budget> {
    serde_saphyr::budget! {
        max_depth: NESTING_MAX,
        max_nodes: nodes_max,
        // A value is at most two events, so only aliases can reach this first.
        max_events: 3 * nodes_max,
        max_aliases: REPLAYED_NODES_MAX,
        max_anchors: REPLAYED_NODES_MAX,
        max_merge_keys: REPLAYED_NODES_MAX,
        max_total_scalar_bytes: INPUT_BYTES_MAX as usize,
        max_total_comment_bytes: INPUT_BYTES_MAX as usize,
        enforce_alias_anchor_ratio: false,
    }
}

fn parse_yaml(source: &Source, nodes_max: usize) -> Result<Node, Diagnostic> {
    let replayed_max =
        source.text().len().saturating_mul(REPLAYED_NODES_PER_BYTE_MAX).min(REPLAYED_NODES_MAX);
    let options = serde_saphyr::options! {
        budget: budget(nodes_max),
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: replayed_max },
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(source.text(), options).map_err(|error| {
        let message = error.render_with_formatter(&UserMessageFormatter);
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        // Not every error has a byte offset, but each has a line and a column.
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let line_start = source.line_start(line as usize);
        let rest = &source.text()[line_start..];
        let start = line_start
            + rest
                .chars()
                .take(column.saturating_sub(1) as usize)
                .map(char::len_utf8)
                .sum::<usize>();
        let bytes = start..start + 1;
        match error.original_error() {
            // The scanner looks ahead, so very deep brackets meet its own limit before the budget's.
            _ if error.budget_breach().is_some() || message.contains("recursion limit") => {
                Diagnostic::error("input_limit", "this nests too deeply or holds too much")
                    .with_hint(format!("keep within {NESTING_MAX} levels and {nodes_max} values"))
                    .at(source, bytes)
            }
            serde_saphyr::Error::AliasReplayLimitExceeded { .. } => {
                let message =
                    format!("aliases may repeat at most {replayed_max} values in this file");
                Diagnostic::error("input_limit", message)
                    .with_hint("use fewer, or nest them less")
                    .at(source, bytes)
            }
            _ if rest.starts_with("```") => {
                Diagnostic::error("invalid_yaml", "this is a Markdown fence, not YAML")
                    .with_hint("remove the lines of backticks")
                    .at(source, line_start..line_start + 3)
            }
            _ if message.contains(" tab") || rest.starts_with('\t') => source
                .misread("invalid_yaml", message, bytes)
                .with_hint("YAML is indented with spaces, not tabs"),
            _ => no_break_space(source)
                .unwrap_or_else(|| source.misread("invalid_yaml", message, bytes)),
        }
    })
}

/// One after a key or at the start of a line, as text copied from a page may have. The parser takes
/// it for a letter, and stumbles only some lines later.
fn no_break_space(source: &Source) -> Option<Diagnostic> {
    let text = source.text();
    let (at, space) =
        text.match_indices('\u{a0}').find(|(at, _)| text[..*at].ends_with([':', '\n']))?;
    let problem = Diagnostic::error("invalid_yaml", "this is a no-break space");
    Some(problem.with_hint("type an ordinary space").at(source, at..at + space.len()))
}

fn bytes(location: Location) -> Range<usize> {
    let start = location.span().byte_offset().unwrap_or(0) as usize;
    start..start + location.span().byte_len().unwrap_or(0) as usize
}

pub(crate) struct Node {
    bytes: Range<usize>,
    shape: Shape,
}

enum Shape {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Box<[Node]>),
    Table(Box<[(Node, Node)]>),
}

impl Node {
    pub(crate) fn into_value(self, text: &str) -> Value {
        let written = text.get(self.bytes).unwrap_or_default();
        match self.shape {
            Shape::Null => Value::Null,
            Shape::Bool(_) | Shape::Number(_) if is_text_in_yaml_1_1(written) => written.into(),
            Shape::Bool(flag) => flag.into(),
            Shape::Number(number) => number.into(),
            Shape::Text(plain) if plain == written => {
                base_sixty(&plain).map_or(plain.into(), Value::from)
            }
            Shape::Text(quoted) => quoted.into(),
            Shape::List(items) => items.into_iter().map(|item| item.into_value(text)).collect(),
            Shape::Table(entries) => entries
                .into_iter()
                .map(|(key, value)| (key.name(text).to_owned(), value.into_value(text)))
                .collect(),
        }
    }

    fn name<'a>(&'a self, text: &'a str) -> &'a str {
        match &self.shape {
            Shape::Text(name) => name,
            _ => text.get(self.bytes.clone()).unwrap_or_default(),
        }
    }

    pub(crate) fn find(&self, path: &str, text: &str) -> Range<usize> {
        let (mut node, mut bytes) = (self, self.bytes.clone());
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let found = match &node.shape {
                Shape::List(items) => {
                    step.parse().ok().and_then(|at: usize| items.get(at)).map(|item| (item, item))
                }
                Shape::Table(entries) => {
                    entries.iter().find(|(key, _)| key.name(text) == step).map(|(k, v)| (k, v))
                }
                _ => None,
            };
            let Some((key, value)) = found else { break };
            let is_scalar = !matches!(value.shape, Shape::List(_) | Shape::Table(_) | Shape::Null);
            let end = if is_scalar { value.bytes.end.max(key.bytes.end) } else { key.bytes.end };
            (node, bytes) = (value, key.bytes.start..end);
        }
        bytes
    }
}

/// WORLDLINE reads `y`, `n` and `1e3` as text, and event hashes depend on that.
fn is_text_in_yaml_1_1(written: &str) -> bool {
    match written.split_once(['e', 'E']) {
        Some((digits, exponent)) if digits.parse::<f64>().is_ok() => {
            !digits.contains('.') || !exponent.starts_with(['+', '-'])
        }
        _ => matches!(written, "y" | "Y" | "n" | "N"),
    }
}

/// YAML 1.1 reads an unquoted `12:30` as 750.
fn base_sixty(plain: &str) -> Option<i64> {
    let (first, rest) = plain.split_once(':').filter(|_| !plain.starts_with('0'))?;
    rest.split(':').try_fold(i64::from(first.parse::<u32>().ok()?), |total, part| {
        let digit = part.parse::<u8>().ok().filter(|&digit| digit < 60 && part.len() <= 2)?;
        total.checked_mul(60)?.checked_add(digit.into())
    })
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Shape>::deserialize(input)?;
        Ok(Self { bytes: bytes(spanned.defined), shape: spanned.value })
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list, keys and values, or a number that fits in 64 bits")
    }

    fn visit_unit<E>(self) -> Result<Shape, E> {
        Ok(Shape::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Shape, E> {
        Ok(Shape::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Shape, E> {
        Ok(Shape::Number(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Shape, E> {
        Ok(Shape::Number(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Shape, E> {
        let finite = serde_json::Number::from_f64(number);
        finite.map(Shape::Number).ok_or_else(|| E::custom("a number must be finite"))
    }

    fn visit_str<E>(self, text: &str) -> Result<Shape, E> {
        Ok(Shape::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Shape, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Shape::Table)
    }
}
