//! The values that nodes and monitors hold and exchange.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;
use serde_json::value::RawValue;

/// The deepest that a value may nest.
const DEPTH_MAX: usize = 100;

/// The most digits that are needed to write a 64-bit float.
const FLOAT_DIGITS: usize = 17;

/// Any JSON value, kept as its text so that a number of any size survives.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Json(Arc<str>);

impl Json {
    /// The JSON form of `value`.
    ///
    /// # Errors
    /// When it has none, like a map whose keys are tuples.
    pub fn of(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Self> {
        serde_json::to_string(value).map(|text| Self(text.into()))
    }

    /// Reads it as a `T`.
    ///
    /// # Errors
    /// When it is not one.
    pub fn read<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        self.text() == "null"
    }

    /// As a tree. A number that a tree would round becomes a string of its digits, so that a schedule
    /// can tell apart two messages that differ only there.
    pub fn to_value(&self) -> Value {
        let mut text = String::with_capacity(self.0.len());
        let written = rewrite(self.text(), &|text| Cow::Borrowed(text), true, 0, &mut text);
        written.and_then(|()| serde_json::from_str(&text)).unwrap_or_else(|_| self.text().into())
    }

    /// The one text of this value: no spaces, sorted keys, and one way to escape each letter.
    pub(crate) fn canonical(&self) -> serde_json::Result<Self> {
        self.with_strings(&|text| Cow::Borrowed(text))
    }

    /// The canonical text, once `change` has been applied to every string and key.
    pub(crate) fn with_strings(&self, change: Change<'_>) -> serde_json::Result<Self> {
        let mut out = String::with_capacity(self.0.len());
        rewrite(self.text(), change, false, 0, &mut out)?;
        Ok(if out == self.text() { self.clone() } else { Self(out.into()) })
    }
}

type Change<'a> = &'a dyn Fn(&str) -> Cow<'_, str>;

fn rewrite(
    text: &str,
    change: Change<'_>,
    quotes_long_numbers: bool,
    depth: usize,
    out: &mut String,
) -> serde_json::Result<()> {
    if depth > DEPTH_MAX {
        return Err(de::Error::custom(format!("a value nests more than {DEPTH_MAX} deep")));
    }
    match text.as_bytes().first() {
        Some(b'"') => {
            *out += &serde_json::to_string(&change(&serde_json::from_str::<String>(text)?))?
        }
        Some(b'[') => {
            out.push('[');
            for (place, item) in serde_json::from_str::<Vec<&RawValue>>(text)?.iter().enumerate() {
                *out += if place == 0 { "" } else { "," };
                rewrite(item.get(), change, quotes_long_numbers, depth + 1, out)?;
            }
            out.push(']');
        }
        Some(b'{') => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
            let fields: BTreeMap<_, _> =
                fields.iter().map(|(key, item)| (change(key), item)).collect();
            out.push('{');
            for (place, (key, item)) in fields.iter().enumerate() {
                *out += if place == 0 { "" } else { "," };
                *out += &serde_json::to_string(key)?;
                out.push(':');
                rewrite(item.get(), change, quotes_long_numbers, depth + 1, out)?;
            }
            out.push('}');
        }
        _ if quotes_long_numbers && is_long(text) => *out += &format!("\"{text}\""),
        _ => *out += text,
    }
    Ok(())
}

/// Whether `number` fits neither 64 bits nor the digits of a float.
fn is_long(number: &str) -> bool {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    let digits = mantissa.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit);
    digits.count() > FLOAT_DIGITS
        && number.parse::<u64>().is_err()
        && number.parse::<i64>().is_err()
}

impl Default for Json {
    fn default() -> Self {
        Self("null".into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0)
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|raw| Self(raw.get().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> serde_json::Result<String> {
        Ok(serde_json::from_str::<Json>(text)?.canonical()?.to_string())
    }

    #[test]
    fn only_spacing_escapes_and_the_order_of_keys_are_ignored() {
        let text = r#" { "b" : [1, 1.0, "\u00e9"], "a": 123456789012345678901234567890 } "#;
        assert_eq!(
            canonical(text).unwrap(),
            r#"{"a":123456789012345678901234567890,"b":[1,1.0,"é"]}"#
        );
    }

    #[test]
    fn a_tree_rounds_no_number() {
        let tree = |text| serde_json::from_str::<Json>(text).unwrap().to_value().to_string();
        let fitting = "[18446744073709551615,-9223372036854775808,0.00030000000000000003,true]";
        assert_eq!(tree(fitting), fitting);
        assert_eq!(
            tree(r#"{"id":18446744073709551617,"sum":[0.100000000000000001]}"#),
            r#"{"id":"18446744073709551617","sum":["0.100000000000000001"]}"#
        );
    }

    #[test]
    fn a_value_that_nests_without_end_is_refused() {
        let text = "[".repeat(5000) + &"]".repeat(5000);
        assert!(canonical(&text).unwrap_err().to_string().contains("more than 100 deep"));
    }
}
