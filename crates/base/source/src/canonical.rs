//! Canonical JSON as WORLDLINE writes it, and the SHA-256 hashes that are built on it.
//!
//! ```
//! use crewlab_source::canonical;
//!
//! let value = serde_json::json!({"b": 8.0, "a": [0.00001, "é"]});
//! assert_eq!(canonical::json(&value), r#"{"a":[1e-05,"é"],"b":8.0}"#);
//! assert!(canonical::hash(&value).starts_with("sha256:"));
//! ```

use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// Where every chain starts, and so the digest of an empty log.
pub const CHAIN_START: &str =
    "sha256:0000000000000000000000000000000000000000000000000000000000000000";

/// `value` with sorted keys, no blanks, raw UTF-8, and floats as Python prints them.
pub fn json(value: &Value) -> String {
    let mut text = String::new();
    write(value, &mut text);
    text
}

/// `sha256:` and the hex SHA-256 of the canonical JSON of `value`.
pub fn hash(value: &Value) -> String {
    prefixed(Sha256::new().chain_update(json(value)))
}

/// The chain value after `previous` takes in the hash `item`. Both keep their prefixes.
pub fn link(previous: &str, item: &str) -> String {
    prefixed(Sha256::new().chain_update(previous).chain_update(item))
}

fn prefixed(hasher: Sha256) -> String {
    format!("sha256:{}", hex::encode(hasher.finalize()))
}

/// Appends the canonical JSON of a mapping to `out`.
pub fn write_map(map: &Map<String, Value>, out: &mut String) {
    // UTF-8 bytes sort as their code points do.
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    out.push('{');
    for (index, (key, item)) in entries.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        out.push_str(&quoted(key));
        out.push(':');
        write(item, out);
    }
    out.push('}');
}

/// Appends the canonical JSON of `value` to `out`.
pub fn write(value: &Value, out: &mut String) {
    match value {
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, out);
            }
            out.push(']');
        }
        Value::Object(map) => write_map(map, out),
        Value::String(text) => out.push_str(&quoted(text)),
        other => match other.as_f64().filter(|_| other.is_f64()) {
            Some(number) => out.push_str(&float(number)),
            None => out.push_str(&other.to_string()),
        },
    }
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any text has a JSON form")
}

fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').expect("a finite float has an exponent");
    match exponent.parse().expect("an exponent is a small integer") {
        -4..16i32 if number.fract() == 0.0 => format!("{number:.1}"),
        -4..16 => number.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_print_as_python_prints_them() {
        let numbers = [8.0, -0.0, 0.0001, 0.000012, 1e15, 1e16, 1.5e300, 0.1 + 0.2];
        assert_eq!(
            numbers.map(super::float).join(" "),
            "8.0 -0.0 0.0001 1.2e-05 1000000000000000.0 1e+16 1.5e+300 0.30000000000000004"
        );
    }
}
