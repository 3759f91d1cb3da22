//! One record of a log, and the fields in it.

use serde_json::{Map, Value};

use super::layout::{Part, is_named};

pub(super) type Fields = Map<String, Value>;

pub(super) struct Row<'a> {
    /// The byte at which it starts.
    pub(super) start: usize,
    pub(super) fields: Fields,
    /// The objects that hold its list, outermost first. They may say what it does not.
    pub(super) around: &'a mut [Fields],
    /// Whether a value was lost to a later one with the same key.
    pub(super) repeats_key: bool,
}

/// Takes each row of a log in turn.
pub(super) type Each<'a> = &'a mut dyn FnMut(Row<'_>) -> Result<(), crewlab_source::Diagnostic>;

impl Row<'_> {
    /// The key and the value of `part`. Under a usual name, only text or a number is taken for it.
    pub(super) fn find(&mut self, part: Part<'_>, removes: bool) -> Option<(String, Value)> {
        let is_fit = |value: &Value| match value {
            Value::Null => false,
            Value::String(text) => !text.trim().is_empty(),
            Value::Array(_) if part.flag == "labels" => true,
            other => other.is_number() || part.chosen.is_some(),
        };
        let lookup = Lookup { part, is_fit: &is_fit, removes };
        part.names().find_map(|name| lookup.among(&mut self.fields, name)).or_else(|| {
            let mut around = self.around.iter_mut().rev();
            around.find_map(|outer| Lookup { removes: false, ..lookup }.among(outer, part.chosen?))
        })
    }
}

#[derive(Clone, Copy)]
struct Lookup<'a> {
    part: Part<'a>,
    is_fit: &'a dyn Fn(&Value) -> bool,
    removes: bool,
}

impl Lookup<'_> {
    /// A key may itself hold dots, so each dot of `path` is tried as a step.
    fn among(self, fields: &mut Fields, path: &str) -> Option<(String, Value)> {
        let exact = fields.get_key_value(path).into_iter();
        let whole = (exact.chain(fields.iter()))
            .find(|(key, value)| self.part.fits(key, path) && (self.is_fit)(value));
        if let Some((key, value)) = whole {
            let (key, value) = (key.clone(), value.clone());
            if self.removes {
                fields.shift_remove(&key);
            }
            return Some((key, value));
        }
        path.match_indices('.').find_map(|(dot, _)| {
            let (key, inner) = fields.iter_mut().find(|(key, _)| is_named(key, &path[..dot]))?;
            let found = self.inside(inner, &path[dot + 1..])?;
            if self.removes && inner.as_object().is_some_and(Map::is_empty) {
                let key = key.clone();
                fields.shift_remove(&key);
            }
            Some(found)
        })
    }

    fn inside(self, value: &mut Value, path: &str) -> Option<(String, Value)> {
        let items = match value {
            Value::Object(fields) => return self.among(fields, path),
            other => other.as_array_mut()?,
        };
        let (place, rest) = path.split_once('.').unwrap_or((path, ""));
        match items.get_mut(place.parse::<usize>().ok()?)? {
            item if rest.is_empty() => (self.is_fit)(item).then(|| (place.into(), item.clone())),
            item => self.inside(item, rest),
        }
    }
}
