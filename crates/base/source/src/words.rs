//! Reading the small line-by-line languages: rules, promises and events.

use std::ops::Range;

use crate::{Diagnostic, Source, suggest};

/// The length of the longest name.
const NAME_BYTES_MAX: usize = 64;

/// Whether `text` can name something: a letter, then letters, digits, `-` and `_`, in 64 bytes.
pub fn is_name(text: &str) -> bool {
    text.len() <= NAME_BYTES_MAX
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(is_word_part)
}

fn is_word_part(c: char) -> bool {
    // Some systems save an accent as a mark after its letter.
    c.is_alphanumeric() || matches!(c, '-' | '_' | '\u{300}'..='\u{36f}')
}

/// A name, a number, a comparison sign or one other character, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word<'a> {
    /// As written.
    pub text: &'a str,
    /// Its bytes in the source.
    pub span: Range<usize>,
}

/// A cursor over a stretch of a [`Source`]. Keywords match in any letter case, and `#` starts a
/// comment that runs to the end of its line. Clone it to look ahead.
#[derive(Clone, Debug)]
pub struct Words<'a> {
    source: &'a Source,
    code: &'static str,
    rest: Range<usize>,
}

impl<'a> Words<'a> {
    /// Reads `bytes` of `source`, and reports syntax errors under `code`.
    pub fn new(source: &'a Source, bytes: Range<usize>, code: &'static str) -> Self {
        let text = source.text();
        let end = text.floor_char_boundary(bytes.end);
        Self { source, code, rest: text.floor_char_boundary(bytes.start).min(end)..end }
    }

    /// One cursor for each line that has a word on it.
    pub fn lines(self) -> impl Iterator<Item = Words<'a>> {
        let mut start = self.rest.start;
        let lines = self.source.text()[self.rest.clone()].split_inclusive(['\n', '\r']);
        lines
            .map(move |line| {
                let rest = start..start + line.len();
                start = rest.end;
                Self { rest, ..self }
            })
            .filter(|line| !line.ahead().is_empty())
    }

    /// What is left, from the start of the next word.
    fn ahead(&self) -> &'a str {
        let mut text = self.source.text()[self.rest.clone()].trim_start();
        while text.starts_with('#') {
            text = text.find(['\n', '\r']).map_or("", |end| text[end..].trim_start());
        }
        text
    }

    /// The next word, left in place.
    pub fn peek(&self) -> Option<Word<'a>> {
        let text = self.ahead();
        let is_sign = |c: char| "<>=!".contains(c);
        let length = match text.chars().next()? {
            first if is_word_part(first) => text.find(|c| !is_word_part(c)),
            first if is_sign(first) => text.find(|c| !is_sign(c)),
            first => Some(first.len_utf8()),
        };
        let (start, length) = (self.rest.end - text.len(), length.unwrap_or(text.len()));
        Some(Word { text: &text[..length], span: start..start + length })
    }

    /// Where the last word read ended.
    pub fn offset(&self) -> usize {
        self.rest.start
    }

    /// Whether the words of `phrase` come next.
    pub fn sees(&self, phrase: &str) -> bool {
        self.clone().eat(phrase)
    }

    /// Reads the words of `phrase` if they all come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        // Most tries fail, and nearly always at the first letter.
        let initial = |text: &str| text.as_bytes().first().map(u8::to_ascii_lowercase);
        if initial(self.ahead()) != initial(phrase) {
            return false;
        }
        let mut ahead = self.clone();
        let found = (phrase.split(' '))
            .all(|part| ahead.next().is_some_and(|word| word.text.eq_ignore_ascii_case(part)));
        if found {
            *self = ahead;
        }
        found
    }

    /// Reads `phrase`.
    ///
    /// # Errors
    /// If something else comes next; the hint shows `example`.
    pub fn expect(&mut self, phrase: &str, example: &str) -> Result<(), Diagnostic> {
        if self.eat(phrase) {
            return Ok(());
        }
        Err(self.expected(&format!("`{phrase}`")).with_hint(format!("write it as `{example}`")))
    }

    /// Reads the first of `choices` whose phrase comes next, if any does.
    pub fn eat_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(phrase, _)| self.eat(phrase)).map(|&(_, choice)| choice)
    }

    /// Reads one of `choices`.
    ///
    /// # Errors
    /// If none comes next; the hint is the nearest.
    pub fn one_of<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
        self.eat_one_of(choices)
            .ok_or_else(|| self.expected_among(what, choices.iter().map(|&(phrase, _)| phrase)))
    }

    /// Whether the next word starts with a digit.
    pub fn sees_number(&self) -> bool {
        self.peek().is_some_and(|word| word.text.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Reads a whole number from 0 to `most`.
    ///
    /// # Errors
    /// If something else comes next.
    pub fn number<T>(&mut self, what: &str, most: T) -> Result<T, Diagnostic>
    where
        T: std::str::FromStr + PartialOrd + std::fmt::Display,
    {
        let number = self.peek().and_then(|word| word.text.parse().ok());
        let number = number
            .filter(|number| *number <= most)
            .ok_or_else(|| self.expected(&format!("{what} from 0 to {most}")))?;
        self.next();
        Ok(number)
    }

    /// Reads a word for which [`is_name`] holds.
    ///
    /// # Errors
    /// If something else comes next.
    pub fn name(&mut self, what: &str) -> Result<Word<'a>, Diagnostic> {
        let name = self.peek().filter(|word| is_name(word.text)).ok_or_else(|| {
            self.expected(what)
                .with_hint("a name is a letter, then up to 63 letters, digits, - or _")
        })?;
        self.next();
        Ok(name)
    }

    /// Checks that nothing is left.
    ///
    /// # Errors
    /// At the first word left over.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        self.peek().map_or(Ok(()), |_| Err(self.expected("nothing more")))
    }

    /// Says that `what` should have come next.
    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.peek() {
            Some(Word { text, span }) => {
                let found = &text[..text.floor_char_boundary(NAME_BYTES_MAX)];
                self.error(span, format!("expected {what}, found `{found}`"))
            }
            None => {
                let end = self.offset();
                self.error(end..end, format!("expected {what} after this"))
            }
        }
    }

    /// As [`expected`](Self::expected), with the nearest of `known` as the hint.
    pub fn expected_among<'k>(
        &self,
        what: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Diagnostic {
        self.expected(what).with_hint(suggest(self.peek().map_or("", |word| word.text), known))
    }

    /// An error at `span`, under this cursor's code.
    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(self.code, message), span)
    }

    /// Points `problem` at `span` of this cursor's source.
    pub fn locate(&self, problem: Diagnostic, span: Range<usize>) -> Diagnostic {
        problem.at(self.source, span)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        let word = self.peek()?;
        self.rest.start = word.span.end;
        Some(word)
    }
}
