//! TOML values that remember which file they came from.
//!
//! The `toml` crate's own tree takes over a kilobyte for each table and cannot mix files. This one
//! shares equal strings, so a world of 65,000 cells fits in tens of megabytes.

use std::ops::Range;
use std::rc::Rc;

use crate::Map;

/// Bytes of one of a document's files. The default points nowhere, for trees made to be written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct At {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl At {
    pub(crate) fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) at: At,
    pub(crate) value: Value,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(Rc<str>),
    Whole(u64),
    Flag(bool),
    List(Box<[Node]>),
    /// In the order written.
    Table(Box<[Entry]>),
    /// A value that no key takes, described.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: Rc<str>,
    pub(crate) at: At,
    pub(crate) node: Node,
}

impl Node {
    pub(crate) fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Table(entries) => entries,
            _ => &[],
        }
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [Entry] {
        match &mut self.value {
            Value::Table(entries) => entries,
            _ => &mut [],
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Edits the entries of a table.
    pub(crate) fn edit<T: Default>(&mut self, edit: impl FnOnce(&mut Vec<Entry>) -> T) -> T {
        let Value::Table(entries) = &mut self.value else { return T::default() };
        let mut list = std::mem::take(entries).into_vec();
        let result = edit(&mut list);
        *entries = list.into();
        result
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Node> {
        self.edit(|entries| {
            Some(entries.remove(entries.iter().position(|entry| &*entry.key == key)?).node)
        })
    }
}

/// Joins entries of one key, at the place of the first. Tables merge; of other values the last
/// wins, and `replaced` is told of it.
pub(crate) fn merge(entries: Vec<Entry>, replaced: &mut impl FnMut(&Entry)) -> Box<[Entry]> {
    // The later tables of a key wait here, so that each is merged once however many there are.
    let mut merged: Map<Rc<str>, (Entry, Vec<Entry>)> = Map::default();
    for entry in entries {
        let Some((first, later)) = merged.get_mut(&entry.key) else {
            merged.insert(entry.key.clone(), (entry, Vec::new()));
            continue;
        };
        match (&first.node.value, entry.node.value) {
            (Value::Table(_), Value::Table(more)) => later.extend(more),
            (_, value) => {
                *first = Entry { node: Node { value, ..entry.node }, ..entry };
                later.clear();
                replaced(first);
            }
        }
    }
    let join = |(mut entry, mut later): (Entry, Vec<Entry>)| {
        if !later.is_empty() {
            let mut all = entry.node.edit(std::mem::take);
            all.append(&mut later);
            drop(later);
            entry.node.value = Value::Table(merge(all, replaced));
        }
        entry
    };
    merged.into_values().map(join).collect()
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { at: At::default(), value }
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for Node {
            fn from(value: $from) -> Self {
                Value::$variant(value.into()).into()
            }
        }
    )*};
}

conversions! {
    &str => Text,
    String => Text,
    u8 => Whole,
    u16 => Whole,
    u32 => Whole,
    bool => Flag,
    Vec<Node> => List,
}

/// A table being made, to be written.
#[derive(Default)]
pub(crate) struct Table(Vec<Entry>);

impl Table {
    pub(crate) fn with(mut self, key: &str, value: impl Into<Node>) -> Self {
        self.0.push(Entry { key: key.into(), at: At::default(), node: value.into() });
        self
    }

    pub(crate) fn with_some(self, key: &str, value: Option<impl Into<Node>>) -> Self {
        value.into_iter().fold(self, |table, value| table.with(key, value))
    }

    /// Leaves the key out when its value is what a reader would assume.
    pub(crate) fn with_unless<T: Into<Node> + PartialEq>(
        self,
        key: &str,
        value: T,
        usual: T,
    ) -> Self {
        self.with_some(key, (value != usual).then_some(value))
    }

    /// Leaves the key out when the table is empty.
    pub(crate) fn with_table(self, key: &str, table: Self) -> Self {
        self.with_some(key, (!table.0.is_empty()).then_some(table))
    }
}

impl<K: AsRef<str>, V: Into<Node>> FromIterator<(K, V)> for Table {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        entries
            .into_iter()
            .fold(Self::default(), |table, (key, value)| table.with(key.as_ref(), value))
    }
}

impl From<Table> for Node {
    fn from(table: Table) -> Self {
        Value::Table(table.0.into()).into()
    }
}
