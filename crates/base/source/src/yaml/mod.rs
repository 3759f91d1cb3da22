//! Reads YAML as PyYAML's safe loader does, since WORLDLINE's hashes depend on that.

mod node;
mod scalar;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, StructureStyle};
use serde_json::Number;

pub(crate) use self::node::Node;
use self::node::Shape;
use self::scalar::{Plain, resolve};
use crate::{Diagnostic, NESTING_MAX, Source, grouped};

const CODE: &str = "invalid_yaml";
/// Aliases may repeat this much, so that a small file cannot ask for gigabytes.
const REPEATED_VALUES_MAX: usize = 1_000_000;
const REPEATED_VALUES_PER_BYTE_MAX: usize = 100;
const REPEATED_BYTES_MAX: usize = 32 << 20;

/// The one document in `source`, or `None` if it holds more than `values_max` keys and values.
pub(crate) fn tree(source: &Source, values_max: usize) -> Result<Option<Node<'_>>, Diagnostic> {
    check_characters(source)?;
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        emit_anchor_events: true,
        emit_comments: false,
    };
    let (anchors, read, repeated) = Default::default();
    let events = Parser::new_from_str_with_options(source.text(), options);
    let mut reader = Reader { source, events, anchors, read, repeated, values_max };
    match reader.document() {
        Err(_) if reader.read.values > values_max => Ok(None),
        root => root.map(Some),
    }
}

struct Reader<'a> {
    source: &'a Source,
    events: Parser<'a, StrInput<'a>>,
    /// Each finished value that has an anchor.
    anchors: BTreeMap<usize, (Node<'a>, Size)>,
    /// All that the tree holds so far, and the part of it that aliases brought.
    read: Size,
    repeated: Size,
    values_max: usize,
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    text_bytes: usize,
    levels: usize,
}

/// Where a value stands.
#[derive(Clone, Copy, Default)]
struct Within {
    depth: usize,
    is_flow: bool,
    is_key: bool,
}

impl<'a> Reader<'a> {
    fn document(&mut self) -> Result<Node<'a>, Diagnostic> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { .. }, bytes) if root.is_some() => {
                    return Err(self.refuse("a second document starts here", "keep one", bytes));
                }
                (Event::DocumentStart { .. }, _) => root = self.node(Within::default())?,
                _ => {}
            }
        }
        Ok(root.unwrap_or(Node { bytes: 0..0, shape: Shape::Null }))
    }

    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Diagnostic> {
        loop {
            let end = self.source.text().len();
            let Some(next) = self.events.next_event() else {
                return Err(self.refuse("the file ends too early", "finish it", end..end));
            };
            let (event, span) = next.map_err(|error| misread(self.source, &error))?;
            let bytes = span.byte_range().unwrap_or(end..end);
            let Event::Anchor { name, .. } = &event else { return Ok((event, bytes)) };
            // YAML 1.1 ends the name at any other character, and reads on from there.
            if !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
                let hint = "use letters, digits, `-` and `_`";
                return Err(self.refuse(format!("`{name}` cannot name an anchor"), hint, bytes));
            }
        }
    }

    /// The next value, or `None` at the end of a list or a table.
    fn node(&mut self, within: Within) -> Result<Option<Node<'a>>, Diagnostic> {
        let ((event, bytes), before) = (self.next()?, self.read);
        let (anchor, tag) = (event.anchor_id(), event.tag().cloned());
        let core = tag.as_ref().map(|tag| tag.core_suffix().unwrap_or_default());
        let inside = |style| Within {
            depth: within.depth + 1,
            is_flow: within.is_flow || style == StructureStyle::Flow,
            is_key: false,
        };
        self.read.levels = 0;
        let shape = match (event, core) {
            (Event::SequenceEnd { .. } | Event::MappingEnd { .. }, _) => {
                self.read = before;
                return Ok(None);
            }
            (Event::Alias { anchor_id, .. }, _) => Some(self.alias(anchor_id, within, &bytes)?),
            (Event::Scalar { value, style, .. }, _) => {
                self.read.text_bytes += value.len();
                self.scalar(value, style, core, within, &bytes)?
            }
            _ if within.depth == NESTING_MAX => return Err(self.source.too_deep(bytes.start)),
            (Event::SequenceStart { style, .. }, None | Some("seq")) => {
                let items = std::iter::from_fn(|| self.node(inside(style)).transpose());
                Some(Shape::List(items.collect::<Result<_, _>>()?))
            }
            (Event::MappingStart { style, .. }, None | Some("map")) => {
                Some(self.table(inside(style))?)
            }
            _ => None,
        };
        let shape = shape.ok_or_else(|| {
            let tag = tag.as_ref().map(|tag| tag.original()).unwrap_or_default();
            self.refuse(format!("this cannot be read as `{tag}`"), "remove the tag", bytes.clone())
        })?;
        let is_nested = matches!(shape, Shape::List(_) | Shape::Table(_));
        let levels = self.read.levels + usize::from(is_nested);
        (self.read.values, self.read.levels) = (self.read.values + 1, levels.max(before.levels));
        if self.read.values > self.values_max {
            return Err(Diagnostic::error("input_limit", "this holds too much"));
        }
        let Some(anchor) = anchor else { return Ok(Some(Node { bytes, shape })) };
        let node = Node { bytes, shape: Shape::Shared(Rc::new(shape)) };
        let values = self.read.values - before.values;
        let size = Size { values, text_bytes: self.read.text_bytes - before.text_bytes, levels };
        self.anchors.insert(anchor, (node.clone(), size));
        Ok(Some(node))
    }

    /// `None` if it is not of the type that its tag names.
    fn scalar(
        &self,
        text: Cow<'a, str>,
        style: ScalarStyle,
        tag: Option<&str>,
        within: Within,
        bytes: &Range<usize>,
    ) -> Result<Option<Shape<'a>>, Diagnostic> {
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        // The parser writes `~` for a value that is left out.
        let is_absent = matches!(style, ScalarStyle::Plain { implicit: true, .. });
        let text = if is_absent { "".into() } else { text };
        let unlike = |what| Ok(Some(Shape::Unlike(Box::new((text.to_string(), what)))));
        let plain = match (tag, resolve(&text)) {
            _ if is_plain && within.is_flow && text.contains('?') => {
                return unlike("cut at its question mark");
            }
            (None, _) if is_plain && text == "<<" => return unlike(MERGE),
            (None, _) if is_plain && text == "=" && !within.is_key => return unlike("not a value"),
            (None, plain) if is_plain => plain,
            (None | Some("str"), _) => Plain::Text,
            (Some("null"), plain @ Plain::Null)
            | (Some("bool"), plain @ Plain::Bool(_))
            | (Some("int"), plain @ Plain::Integer(_))
            | (Some("float"), plain @ Plain::Float(_)) => plain,
            (Some("float"), _) if let Ok(float) = text.parse() => {
                Plain::Float(Number::from_f64(float))
            }
            _ => return Ok(None),
        };
        Ok(Some(match plain {
            Plain::Text => Shape::Text(text),
            Plain::Date => return unlike("a date"),
            Plain::Null if within.is_key => return unlike("null"),
            Plain::Bool(_) if within.is_key => return unlike("a boolean"),
            Plain::Integer(_) | Plain::Float(_) if within.is_key => return unlike("a number"),
            Plain::Null => Shape::Null,
            Plain::Bool(flag) => Shape::Bool(flag),
            Plain::Integer(Some(number)) | Plain::Float(Some(number)) => Shape::Number(number),
            Plain::Integer(None) | Plain::Float(None) => {
                let message = "a number must be finite and fit in 64 bits";
                return Err(self.refuse(message, "quote it if it is text", bytes.clone()));
            }
        }))
    }

    fn table(&mut self, within: Within) -> Result<Shape<'a>, Diagnostic> {
        let mut entries = Vec::new();
        while let Some(key) = self.node(Within { is_key: true, ..within })? {
            if !matches!(key.shape.unshared(), Shape::Text(_) | Shape::Unlike(_)) {
                return Err(self.refuse("a key must be text", "write a name here", key.bytes));
            }
            entries.extend(self.node(within)?.map(|value| (key, value)));
        }
        let mut names = BTreeSet::new();
        if let Some((key, _)) = entries.iter().find(|(key, _)| !names.insert(key.name())) {
            let message = format!("the key `{}` is given twice", key.name());
            return Err(self.refuse(message, "remove one", key.bytes.clone()));
        }
        let is_merge = |key: &Node<'_>| matches!(&key.shape, Shape::Unlike(it) if it.1 == MERGE);
        if let Some(at) = entries.iter().position(|(key, _)| is_merge(key)) {
            let (_, merged) = entries.remove(at);
            self.merge(&mut entries, &merged)?;
        }
        Ok(Shape::Table(entries.into()))
    }

    /// Adds what the tables in `merged` hold under new keys. An earlier table comes first.
    fn merge(
        &self,
        entries: &mut Vec<(Node<'a>, Node<'a>)>,
        merged: &Node<'a>,
    ) -> Result<(), Diagnostic> {
        let mut names: BTreeSet<String> = entries.iter().map(|it| it.0.name().into()).collect();
        let tables = match merged.shape.unshared() {
            Shape::List(tables) => &**tables,
            _ => std::slice::from_ref(merged),
        };
        for table in tables {
            let Shape::Table(more) = table.shape.unshared() else {
                let (message, bytes) = ("`<<` merges only keys and values", table.bytes.clone());
                return Err(self.refuse(message, "name a table, or a list of them", bytes));
            };
            entries.extend(more.iter().filter(|it| names.insert(it.0.name().into())).cloned());
        }
        Ok(())
    }

    fn alias(
        &mut self,
        anchor: usize,
        within: Within,
        bytes: &Range<usize>,
    ) -> Result<Shape<'a>, Diagnostic> {
        let Some((node, size)) = self.anchors.get(&anchor) else {
            return Err(self.refuse("this value holds itself", "remove the alias", bytes.clone()));
        };
        if within.depth + size.levels > NESTING_MAX {
            return Err(self.source.too_deep(bytes.start));
        }
        for total in [&mut self.read, &mut self.repeated] {
            total.values += size.values - 1;
            total.text_bytes += size.text_bytes;
        }
        self.read.levels = size.levels;
        let allowed = self.source.text().len().saturating_mul(REPEATED_VALUES_PER_BYTE_MAX);
        let allowed = allowed.min(REPEATED_VALUES_MAX);
        if self.repeated.values > allowed || self.repeated.text_bytes > REPEATED_BYTES_MAX {
            let (values, size) = (grouped(allowed as u64), REPEATED_BYTES_MAX >> 20);
            let message =
                format!("aliases may repeat at most {values} values and {size} MiB in this file");
            return Err(Diagnostic::error("input_limit", message)
                .with_hint("use fewer, or nest them less")
                .at(self.source, bytes.clone()));
        }
        Ok(node.shape.clone())
    }

    fn refuse(&self, message: impl Into<String>, hint: &str, bytes: Range<usize>) -> Diagnostic {
        Diagnostic::error(CODE, message).with_hint(hint).at(self.source, bytes)
    }
}

/// What an unquoted `<<` is.
const MERGE: &str = "the mark of a merge";

/// YAML 1.1 forbids control characters, and ends a line at three that later versions take as text.
fn check_characters(source: &Source) -> Result<(), Diagnostic> {
    let is_unfit = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    let Some((at, c)) = source.text().char_indices().find(|(_, c)| is_unfit(*c)) else {
        return Ok(());
    };
    let code = u32::from(c);
    Err(Diagnostic::error(CODE, format!("the character U+{code:04X} cannot stand in YAML"))
        .with_hint(format!("remove it, or write \\u{code:04x} within double quotes"))
        .at(source, at..at + c.len_utf8()))
}

fn misread(source: &Source, error: &ScanError) -> Diagnostic {
    let (message, marker) = (error.info(), error.marker());
    let line_start = source.line_start(marker.line());
    let rest = &source.text()[line_start..];
    let start = line_start + rest.chars().take(marker.col()).map(char::len_utf8).sum::<usize>();
    let problem = Diagnostic::error(CODE, &message).at(source, start..start + 1);
    match error.kind() {
        // The scanner looks ahead, so very deep brackets meet its own limit first.
        ErrorKind::RecursionLimitExceeded => source.too_deep(start),
        _ if rest.starts_with("```") => {
            Diagnostic::error(CODE, "this is a Markdown fence, not YAML")
                .with_hint("remove the lines of backticks")
                .at(source, line_start..line_start + 3)
        }
        _ if message.contains("tab") || rest.starts_with('\t') => {
            problem.with_hint("YAML is indented with spaces, not tabs")
        }
        _ => no_break_space(source).unwrap_or(problem),
    }
}

/// One after a key or at the start of a line, as text copied from a page may have. The parser takes
/// it for a letter, and stumbles only some lines later.
fn no_break_space(source: &Source) -> Option<Diagnostic> {
    let text = source.text();
    let (at, space) =
        text.match_indices('\u{a0}').find(|(at, _)| text[..*at].ends_with([':', '\n']))?;
    let problem = Diagnostic::error(CODE, "this is a no-break space");
    Some(problem.with_hint("type an ordinary space").at(source, at..at + space.len()))
}
