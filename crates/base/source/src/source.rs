//! The text of one input, and places within it.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::{Diagnostic, Place, display_name, read};

/// How much of a long line is shown on each side of a problem. Compact JSON is one long line.
const EXCERPT_MARGIN_BYTES: usize = 100;

/// The text of one input and the name that messages call it by. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source(Arc<Text>);

#[derive(Debug)]
struct Text {
    name: String,
    text: String,
    /// Built at the first problem, so that many problems cost one pass.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Takes `text`, dropping a byte order mark and turning CRLF into LF.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        Self(Arc::new(Text { name: name.into(), text, line_starts: OnceLock::new() }))
    }

    /// Decodes UTF-8, or UTF-16 that starts with a byte order mark.
    ///
    /// # Errors
    /// `invalid_encoding`, at the first byte that is not text.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(name, text);
        if !malformed {
            return Ok(source);
        }
        let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Err(Diagnostic::error("invalid_encoding", "this is not UTF-8 text")
            .with_hint("save the file with the UTF-8 encoding")
            .at(&source, at..at))
    }

    /// Reads and decodes a file, or standard input for `-`.
    ///
    /// # Errors
    /// Those of [`read`] and [`decode`](Self::decode).
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::decode(display_name(path), &read(path)?)
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text. Every byte offset in this crate refers to it.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The byte offset at which `line` starts, counted from 1; the end of the text if past it.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts().get(line.saturating_sub(1)).copied().unwrap_or(self.text().len())
    }

    fn line_starts(&self) -> &[usize] {
        self.0.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text().match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        })
    }

    pub(crate) fn place(&self, bytes: Range<usize>) -> Place {
        let text = self.text();
        let start = text.floor_char_boundary(bytes.start);
        let line = self.line_starts().partition_point(|&line_start| line_start <= start);
        let line_start = self.line_start(line);
        let line_end = self.line_starts().get(line).map_or(text.len(), |next| next - 1);
        let end = text
            .ceil_char_boundary(bytes.end.clamp(start, line_end.min(start + EXCERPT_MARGIN_BYTES)));
        let from =
            text.floor_char_boundary(start.saturating_sub(EXCERPT_MARGIN_BYTES).max(line_start));
        let to = text.ceil_char_boundary((end + EXCERPT_MARGIN_BYTES).min(line_end));
        Place {
            line,
            column: text[line_start..start].chars().count() + 1,
            excerpt: text[from..to].to_owned(),
            marked: start - from..end - from,
        }
    }
}

impl Diagnostic {
    /// Points at `bytes` of `source`.
    #[must_use]
    pub fn at(mut self, source: &Source, bytes: Range<usize>) -> Self {
        self.0.file = Some(source.name().to_owned());
        self.0.place = Some(source.place(bytes));
        self
    }
}
