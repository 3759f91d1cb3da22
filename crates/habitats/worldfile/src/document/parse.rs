//! From TOML text to a tree, a piece at a time.
//!
//! The `toml` crate needs some fifty times a text's size to parse it. So a long file is cut between
//! statements, and each piece is parsed under the table header that was in force.

use std::ops::Range;
use std::rc::Rc;

use crewlab_source::{Diagnostic, Diagnostics, NESTING_MAX, Source};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::tree::{At, Entry, Node, Value, merge};
use crate::Set;

const CODE: &str = "invalid_toml";
const PIECE_TOKENS: usize = 50_000;
/// Room for a list of a million numbers.
const STATEMENT_TOKENS_MAX: usize = 4_000_000;
/// Room for the greatest number of every kind of thing, with all its keys.
const VALUES_MAX: usize = 7_000_000;
const PROBLEMS_MAX: usize = 10;

/// Turns the files of one document into trees.
#[derive(Default)]
pub(super) struct Parser {
    strings: Set<Rc<str>>,
    values: usize,
}

struct Piece<'a> {
    source: &'a Source,
    file: u32,
    /// The line of the table header that the body falls under.
    header: Range<usize>,
    body: Range<usize>,
}

impl Piece<'_> {
    /// From bytes of the header and body together, to bytes of the file.
    fn at(&self, span: Range<usize>) -> At {
        let shift = match span.start < self.header.len() {
            true => self.header.start,
            false => self.body.start - self.header.len(),
        };
        At { file: self.file, start: (span.start + shift) as u32, end: (span.end + shift) as u32 }
    }
}

impl Parser {
    pub(super) fn parse(&mut self, source: &Source, file: u32) -> Result<Node, Diagnostics> {
        let mut entries = Vec::new();
        for piece in pieces(source, file)? {
            entries.extend(self.piece(&piece)?);
        }
        let mut repeated = None;
        let entries = merge(entries, &mut |entry| repeated = repeated.or(Some(entry.at)));
        match repeated {
            None => Ok(Node { at: At { file, start: 0, end: 0 }, value: Value::Table(entries) }),
            Some(at) => Err(misread(source, "duplicate key", at.bytes()).into()),
        }
    }

    fn piece(&mut self, piece: &Piece) -> Result<Box<[Entry]>, Diagnostics> {
        let text = piece.source.text();
        let text = [&text[piece.header.clone()], &text[piece.body.clone()]].concat();
        let (table, errors) = DeTable::parse_recoverable(&text);
        if errors.is_empty() {
            return Ok(self.table(piece, table.into_inner(), 1)?);
        }
        let locate = |error: &toml::de::Error| {
            misread(piece.source, error.message(), piece.at(error.span().unwrap_or(0..0)).bytes())
        };
        let mut problems: Vec<_> = errors.iter().take(PROBLEMS_MAX).map(locate).collect();
        // After one slip the parser often misreads the rest of the line.
        let line = |problem: &Diagnostic| problem.place.as_ref().map(|place| place.line);
        problems.sort_by_key(line);
        problems.dedup_by_key(|problem| line(problem));
        Err(Diagnostics(problems))
    }

    fn table(
        &mut self,
        piece: &Piece,
        table: DeTable,
        depth: usize,
    ) -> Result<Box<[Entry]>, Diagnostic> {
        let mut entries = Vec::with_capacity(table.len());
        for (key, value) in table {
            let node = self.node(piece, value, depth)?;
            entries.push(Entry { at: piece.at(key.span()), key: self.share(key.get_ref()), node });
        }
        entries.sort_by_key(|entry| entry.at.start);
        Ok(entries.into())
    }

    fn node(
        &mut self,
        piece: &Piece,
        value: Spanned<DeValue>,
        depth: usize,
    ) -> Result<Node, Diagnostic> {
        let at = piece.at(value.span());
        self.values += 1;
        if self.values > VALUES_MAX {
            let message = format!("a world may hold at most {VALUES_MAX} values");
            return Err(Diagnostic::error("input_limit", message).at(piece.source, at.bytes()));
        }
        let value = match value.into_inner() {
            DeValue::Array(_) | DeValue::Table(_) if depth == NESTING_MAX => {
                return Err(too_deep(piece.source, at.bytes()));
            }
            DeValue::Table(table) => Value::Table(self.table(piece, table, depth + 1)?),
            DeValue::Array(items) => {
                let mut nodes = Vec::with_capacity(items.len());
                for item in items {
                    nodes.push(self.node(piece, item, depth + 1)?);
                }
                Value::List(nodes.into())
            }
            DeValue::String(text) => Value::Text(self.share(&text)),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix())
                .map_or(Value::Other("a number outside that range"), Value::Whole),
            DeValue::Float(_) => Value::Other("a fraction"),
            DeValue::Datetime(_) => Value::Other("a date"),
        };
        Ok(Node { at, value })
    }

    fn share(&mut self, text: &str) -> Rc<str> {
        self.strings.get(text).cloned().unwrap_or_else(|| {
            let text: Rc<str> = text.into();
            self.strings.insert(text.clone());
            text
        })
    }
}

fn pieces(source: &Source, file: u32) -> Result<Vec<Piece<'_>>, Diagnostic> {
    let piece = |header, body| Piece { source, file, header, body };
    let (mut pieces, mut piece_header, mut piece_start) = (Vec::new(), 0..0, 0);
    let (mut header, mut first_word) = (0..0, None);
    let (mut depth, mut tokens) = (0usize, 0);
    for token in toml_parser::Source::new(source.text()).lex() {
        let span = token.span().start()..token.span().end();
        tokens += 1;
        if token.kind() != TokenKind::Whitespace {
            first_word.get_or_insert((token.kind(), span.start));
        }
        match token.kind() {
            _ if tokens > STATEMENT_TOKENS_MAX => {
                let start = first_word.map_or(span.start, |(_, start)| start);
                return Err(Diagnostic::error("input_limit", "this value has too many parts")
                    .with_hint(
                        "a list holds about a million values at most; check for a missing `]`",
                    )
                    .at(source, start..start));
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket if depth == NESTING_MAX => {
                return Err(too_deep(source, span));
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            TokenKind::Newline if depth == 0 => {
                if let Some((TokenKind::LeftSquareBracket, start)) = first_word.take() {
                    header = start..span.end;
                }
                // A header is parsed again for each piece, so a piece is never much shorter.
                if tokens >= PIECE_TOKENS && span.end - piece_start >= header.len() {
                    pieces.push(piece(piece_header, piece_start..span.end));
                    (piece_header, piece_start, tokens) = (header.clone(), span.end, 0);
                }
            }
            _ => {}
        }
    }
    pieces.push(piece(piece_header, piece_start..source.text().len()));
    Ok(pieces)
}

fn misread(source: &Source, message: &str, bytes: Range<usize>) -> Diagnostic {
    if message.contains("recurs") {
        return too_deep(source, bytes);
    }
    let rest = source.text().get(bytes.start..).unwrap_or_default();
    let problem = source.misread(CODE, message, bytes);
    let line = problem.place.as_ref().map(|place| place.excerpt.clone()).unwrap_or_default();
    if message.contains("duplicate key") {
        problem.with_hint("a key or table is given once in a file; remove or rename one")
    } else if rest.starts_with(['“', '”', '‘', '’']) {
        problem.with_hint("TOML quotes text with a plain \"")
    } else if line.starts_with("```") {
        problem.with_hint("this is a Markdown fence; remove it")
    } else if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        problem.with_hint("this line has a no-break or other special space; type a plain one")
    } else if message.contains("invalid unquoted key") {
        problem.with_hint("put quotes around a key that has accents")
    } else {
        problem
    }
}

fn too_deep(source: &Source, bytes: Range<usize>) -> Diagnostic {
    Diagnostic::error("input_limit", format!("this nests more than {NESTING_MAX} levels deep"))
        .with_hint("flatten it")
        .at(source, bytes)
}
