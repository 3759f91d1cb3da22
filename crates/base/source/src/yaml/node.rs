//! YAML as a tree that remembers where each value stands.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use serde_json::{Number, Value};

#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub(super) bytes: Range<usize>,
    pub(super) shape: Shape<'a>,
}

#[derive(Clone)]
pub(super) enum Shape<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    /// What PyYAML refuses, or reads as something that JSON cannot hold. It is taken as its text.
    Unlike(Box<(String, &'static str)>),
    List(Box<[Node<'a>]>),
    Table(Box<[(Node<'a>, Node<'a>)]>),
    /// A value with an anchor, or an alias of it.
    Shared(Rc<Shape<'a>>),
}

impl Shape<'_> {
    pub(super) fn unshared(&self) -> &Self {
        if let Self::Shared(shape) = self { shape } else { self }
    }

    fn into_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Number(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::Unlike(unlike) => unlike.0.into(),
            Self::List(items) => items.into_iter().map(Node::into_value).collect(),
            Self::Table(entries) => (entries.into_iter())
                .map(|(key, value)| (key.name().to_owned(), value.into_value()))
                .collect(),
            Self::Shared(shape) => Rc::unwrap_or_clone(shape).into_value(),
        }
    }
}

impl Node<'_> {
    pub(crate) fn into_value(self) -> Value {
        self.shape.into_value()
    }

    /// The text of a key.
    pub(super) fn name(&self) -> &str {
        match self.shape.unshared() {
            Shape::Text(name) => name,
            Shape::Unlike(unlike) => &unlike.0,
            _ => "",
        }
    }

    /// The first key or value that means something else to PyYAML: its place, its text and what it
    /// is there. The entries of this node whose keys are `ignored` are passed over.
    pub(crate) fn first_unlike(
        &self,
        ignored: fn(&str) -> bool,
    ) -> Option<(Range<usize>, &str, &'static str)> {
        let within = |node| Self::first_unlike(node, |_| false);
        match self.shape.unshared() {
            Shape::Unlike(unlike) => Some((self.bytes.clone(), &unlike.0, unlike.1)),
            Shape::List(items) => items.iter().find_map(within),
            Shape::Table(entries) => (entries.iter())
                .filter(|(key, _)| !ignored(key.name()))
                .find_map(|(key, value)| within(key).or_else(|| within(value))),
            _ => None,
        }
    }

    /// The place of the value at `path`, or of the nearest one above it.
    pub(crate) fn find(&self, path: &str) -> Range<usize> {
        let (mut node, mut bytes) = (self, self.bytes.clone());
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let found = match node.shape.unshared() {
                Shape::List(items) => {
                    step.parse().ok().and_then(|at: usize| items.get(at)).map(|item| (item, item))
                }
                Shape::Table(entries) => {
                    entries.iter().find(|(key, _)| key.name() == step).map(|(k, v)| (k, v))
                }
                _ => None,
            };
            let Some((key, value)) = found else { break };
            let end = match value.shape.unshared() {
                Shape::List(_) | Shape::Table(_) | Shape::Null => key.bytes.end,
                _ => value.bytes.end.max(key.bytes.end),
            };
            (node, bytes) = (value, key.bytes.start..end);
        }
        bytes
    }
}
