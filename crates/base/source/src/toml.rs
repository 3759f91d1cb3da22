//! Reading TOML.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, Error};

use crate::{Diagnostic, NESTING_MAX, Source};

impl Source {
    /// Parses the text as one TOML document.
    ///
    /// # Errors
    /// `invalid_toml`, or `input_limit` past [`NESTING_MAX`].
    pub fn toml<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Diagnostic> {
        let place = |error: &Error| error.span().unwrap_or(0..0);
        let misread = |error: Error| self.misread("invalid_toml", error.message(), place(&error));
        // Only the parser has a limit of its own. Later messages quote the user's words.
        let table = DeTable::parse(self.text()).map_err(|error| {
            match error.message().contains("recurs") {
                true => self.too_deep(place(&error).start),
                false => misread(error),
            }
        })?;
        if let Some(at) = table.get_ref().values().find_map(|value| first_too_deep(value, 1)) {
            return Err(self.too_deep(at));
        }
        T::deserialize(Deserializer::from(table)).map_err(misread)
    }
}

fn first_too_deep(value: &Spanned<DeValue<'_>>, depth: usize) -> Option<usize> {
    match value.get_ref() {
        DeValue::Array(_) | DeValue::Table(_) if depth == NESTING_MAX => Some(value.span().start),
        DeValue::Array(items) => items.iter().find_map(|item| first_too_deep(item, depth + 1)),
        DeValue::Table(table) => table.values().find_map(|item| first_too_deep(item, depth + 1)),
        _ => None,
    }
}
