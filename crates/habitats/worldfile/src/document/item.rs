//! Reading values out of a document, and collecting what is wrong with them.
//!
//! A reading that fails notes its problem and gives `None`, so that one pass finds many.

use std::cell::RefCell;
use std::ops::Range;

use crewlab_source::{Diagnostic, Diagnostics, Source, Words, nearest, suggest};

use super::{At, Document, Node, Value, locate};

/// More would bury the first, which often causes the rest.
const PROBLEMS_MAX: usize = 30;
const CODE: &str = "invalid_world";
/// The keys of a world that fall into its last table when they are added at the end of the file.
const SETTINGS: &str =
    "ticks seed fuel activation_fuel queue_capacity version size walls map events extends remove";
pub(crate) const MISPLACED: &str = "a setting of the world goes above the first table";

pub(crate) struct Reader {
    pub(crate) document: Document,
    problems: RefCell<Vec<Diagnostic>>,
}

impl Reader {
    pub(crate) fn new(document: Document) -> Self {
        Self { document, problems: RefCell::default() }
    }

    pub(crate) fn root(&self) -> Item<'_> {
        let node = &self.document.root;
        Item { reader: self, node, key: "", key_at: node.at }
    }

    /// Whether it is too late to report more, and so not worth looking for a hint.
    pub(crate) fn is_full(&self) -> bool {
        self.problems.borrow().len() >= PROBLEMS_MAX
    }

    pub(crate) fn note(&self, found: impl Into<Diagnostics>) {
        for problem in found.into().0 {
            if !self.is_full() && !self.problems.borrow().contains(&problem) {
                self.problems.borrow_mut().push(problem);
            }
        }
    }

    pub(crate) fn noting<T>(&self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|problems| self.note(problems)).ok()
    }

    /// The problems so far, in the order of their files and lines.
    pub(crate) fn finish(&self) -> Result<(), Diagnostics> {
        let mut problems = self.problems.take();
        problems.sort_by_key(|problem| {
            (problem.file.clone(), problem.place.as_ref().map(|place| (place.line, place.column)))
        });
        if problems.is_empty() { Ok(()) } else { Err(Diagnostics(problems)) }
    }
}

/// One value of a document, with the key that it stands under.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub(crate) reader: &'a Reader,
    pub(crate) node: &'a Node,
    pub(crate) key: &'a str,
    key_at: At,
}

impl<'a> Item<'a> {
    /// Points `problem` at this value or, for a table, which may be spread out, at its key.
    pub(crate) fn locate(self, problem: Diagnostic) -> Diagnostic {
        match self.node.value {
            Value::Table(_) => self.locate_key(problem),
            _ => locate(&self.reader.document.files, self.node.at, problem),
        }
    }

    pub(crate) fn locate_key(self, problem: Diagnostic) -> Diagnostic {
        locate(&self.reader.document.files, self.key_at, problem)
    }

    /// Notes the problem that `describe` gives, unless there are enough already.
    pub(crate) fn refuse_with<T>(self, describe: impl FnOnce() -> Diagnostic) -> Option<T> {
        if !self.reader.is_full() {
            self.reader.note(self.locate(describe()));
        }
        None
    }

    pub(crate) fn refuse<T>(
        self,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<T> {
        self.refuse_with(|| Diagnostic::error(CODE, message).with_hint(hint))
    }

    pub(crate) fn expected<T>(self, what: &str) -> Option<T> {
        let found = match &self.node.value {
            Value::Text(_) => "text".to_owned(),
            Value::Whole(number) => number.to_string(),
            Value::Flag(flag) => flag.to_string(),
            Value::List(_) => "a list".to_owned(),
            Value::Table(_) => "a table".to_owned(),
            Value::Other(what) => (*what).to_owned(),
        };
        let message = format!("`{}` takes {what}, not {found}", self.key);
        self.refuse_with(|| self.or_misplaced(Diagnostic::error(CODE, message)))
    }

    /// Whether its key is that of one of the world's settings.
    pub(crate) fn is_setting(self) -> bool {
        SETTINGS.split(' ').any(|key| key == self.key)
    }

    /// `problem` with another hint, if this is a setting that stands in a table.
    fn or_misplaced(self, problem: Diagnostic) -> Diagnostic {
        let is_entry = self.key_at.start != self.node.at.start;
        let at_top = self.reader.root().get(self.key);
        if is_entry
            && self.is_setting()
            && at_top.is_none_or(|top| !std::ptr::eq(top.node, self.node))
        {
            return problem.with_hint(MISPLACED);
        }
        problem
    }

    /// The entries of a table whose keys are names.
    pub(crate) fn entries(self) -> impl ExactSizeIterator<Item = Item<'a>> + Clone {
        if !matches!(self.node.value, Value::Table(_)) {
            let hint = format!(
                "write `[{0}]` and then one `name = …` to a line, or `[{0}.name]`",
                self.key
            );
            self.refuse::<()>(format!("`{}` must be a table", self.key), hint);
        }
        let entries = self.node.entries().iter();
        entries.map(move |entry| Item {
            node: &entry.node,
            key: &entry.key,
            key_at: entry.at,
            ..self
        })
    }

    /// The entries of the table under `key`, if there is one.
    pub(crate) fn section(self, key: &str) -> impl Iterator<Item = Item<'a>> + Clone + use<'a> {
        self.get(key).map(Item::entries).into_iter().flatten()
    }

    /// Checks that this is a table with no keys but the `known`.
    pub(crate) fn with_keys(self, known: &[&str]) -> Self {
        if !matches!(self.node.value, Value::Table(_)) {
            self.expected::<()>(&format!("a table with keys such as `{}`", known[0]));
            return self;
        }
        for entry in self.entries().filter(|entry| !known.contains(&entry.key)) {
            if self.reader.is_full() {
                break;
            }
            let problem = Diagnostic::error(CODE, format!("unknown key `{}`", entry.key));
            let problem = problem.with_hint(suggest(entry.key, known.iter().copied()));
            self.reader.note(entry.locate_key(entry.or_misplaced(problem)));
        }
        self
    }

    pub(crate) fn get(self, key: &str) -> Option<Item<'a>> {
        let entry = self.node.entries().iter().find(|entry| &*entry.key == key)?;
        Some(Item { node: &entry.node, key: &entry.key, key_at: entry.at, ..self })
    }

    pub(crate) fn need(self, key: &str) -> Option<Item<'a>> {
        let Value::Table(entries) = &self.node.value else { return None };
        self.get(key).or_else(|| {
            // A misspelt key is one mistake, and has been reported as unknown.
            let keys = entries.iter().map(|entry| &*entry.key);
            let is_misspelt = || nearest(key, keys).is_some_and(|slip| slip.len() > 2);
            if self.reader.is_full() || (!self.reader.problems.borrow().is_empty() && is_misspelt())
            {
                return None;
            }
            self.refuse(format!("`{}` needs the key `{key}`", self.key), "add it")
        })
    }

    pub(crate) fn text(self) -> Option<&'a str> {
        self.node.text().or_else(|| self.expected("text in quotes"))
    }

    pub(crate) fn flag(self) -> Option<bool> {
        match self.node.value {
            Value::Flag(flag) => Some(flag),
            _ => self.expected("true or false"),
        }
    }

    pub(crate) fn bit(self) -> Option<bool> {
        match self.node.value {
            Value::Flag(bit) => Some(bit),
            Value::Whole(bit @ (0 | 1)) => Some(bit == 1),
            _ => self.expected("0 or 1"),
        }
    }

    /// A number too large for TOML may stand in quotes.
    pub(crate) fn number<T: TryFrom<u64>>(self) -> Option<T> {
        let number = match &self.node.value {
            Value::Whole(number) => Some(*number),
            Value::Text(digits) => digits.parse().ok(),
            _ => None,
        };
        number.and_then(|number| number.try_into().ok()).or_else(|| {
            self.expected(&format!(
                "a whole number from 0 to {}",
                u64::MAX >> (64 - 8 * size_of::<T>())
            ))
        })
    }

    pub(crate) fn number_or<T: TryFrom<u64>>(self, key: &str, usual: T) -> T {
        self.get(key).and_then(Item::number).unwrap_or(usual)
    }

    pub(crate) fn flag_or(self, key: &str, usual: bool) -> bool {
        self.get(key).and_then(Item::flag).unwrap_or(usual)
    }

    pub(crate) fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Option<T> {
        let word = self.text()?;
        let choice = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        choice.map(|&(_, choice)| choice).or_else(|| {
            self.refuse(
                format!("unknown word `{word}`"),
                suggest(word, choices.iter().map(|choice| choice.0)),
            )
        })
    }

    pub(crate) fn list(self) -> Option<impl ExactSizeIterator<Item = Item<'a>>> {
        match &self.node.value {
            Value::List(nodes) => {
                Some(nodes.iter().map(move |node| Item { node, key_at: node.at, ..self }))
            }
            _ => self.expected("a list in square brackets"),
        }
    }

    pub(crate) fn array<const N: usize>(self, what: &str) -> Option<[Item<'a>; N]> {
        match &self.node.value {
            Value::List(nodes) if nodes.len() == N => {
                self.list()?.collect::<Vec<_>>().try_into().ok()
            }
            Value::List(nodes) => self.refuse(
                format!("this list has {} values, not {N}", nodes.len()),
                format!("give {what}"),
            ),
            _ => self.expected(what),
        }
    }

    /// Where this text stands. Text with escapes differs from its bytes in the file, so it gets a
    /// source of its own.
    pub(crate) fn passage(self) -> Option<(Source, Range<usize>)> {
        let (text, at) = (self.text()?, self.node.at);
        let file = &self.reader.document.files[at.file as usize];
        let written = file.text().get(at.bytes()).unwrap_or_default();
        let quotes =
            if written.starts_with("\"\"\"") || written.starts_with("'''") { 3 } else { 1 };
        let inside = written.get(..written.len().saturating_sub(quotes)).unwrap_or_default();
        if inside.ends_with(text) {
            let end = at.bytes().start + inside.len();
            return Some((file.clone(), end - text.len()..end));
        }
        let own = Source::new(format!("{} (the text of `{}`)", file.name(), self.key), text);
        let length = own.text().len();
        Some((own, 0..length))
    }

    /// Reads this text word by word.
    pub(crate) fn words<T>(
        self,
        code: &'static str,
        read: impl FnOnce(Words) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let (source, bytes) = self.passage().filter(|_| !self.reader.is_full())?;
        self.reader.noting(read(Words::new(&source, bytes, code)))
    }
}
