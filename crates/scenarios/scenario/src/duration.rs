//! Times and durations, which are whole nanoseconds, as people type and read them.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(crate) const SECOND: i64 = 1_000_000_000;
pub(crate) const FORMS: &str = "write whole nanoseconds, or a number with ns, us, ms, s, m or h";

const UNITS: [(&str, f64); 6] =
    [("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 6e10), ("h", 3.6e12)];

/// The nanoseconds in `90s`, `1.5 m` or `2000`.
pub fn parse_duration(text: &str) -> Option<i64> {
    let text = text.trim();
    if let Ok(nanoseconds) = text.parse() {
        return Some(nanoseconds);
    }
    let (number, scale) =
        UNITS.iter().find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
    whole((number.trim_end().parse::<f64>().ok()? * scale).round_ties_even())
}

/// `nanoseconds` in seconds, exactly: `90s`, `90.218282098s`.
pub fn show_duration(nanoseconds: i64) -> String {
    let (sign, size) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    let digits = format!("{}.{:09}", size / SECOND as u64, size % SECOND as u64);
    format!("{sign}{}s", digits.trim_end_matches('0').trim_end_matches('.'))
}

pub(crate) fn from_value(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => parse_duration(text),
        Value::Number(number) => number.as_i64().or_else(|| whole(number.as_f64()?)),
        _ => None,
    }
}

fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < i64::MAX as f64).then_some(number as i64)
}

/// For `deserialize_with`, on an `i64` or an `Option<i64>`.
pub(crate) fn read<'de, D: Deserializer<'de>, T: From<i64>>(input: D) -> Result<T, D::Error> {
    let value = Value::deserialize(input)?;
    let refusal = || serde::de::Error::custom(format!("{value} is not a duration: {FORMS}"));
    from_value(&value).map(T::from).ok_or_else(refusal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_scale_and_ties_round_to_even() {
        let read = ["7", " 1.5 m ", "2.5ns", "3.5ns", "-2us", "1h"].map(parse_duration);
        assert_eq!(read, [7, 90 * SECOND, 2, 4, -2000, 3600 * SECOND].map(Some));
        assert_eq!(["", "s", "1.5", "1d", "infs", "nans", "1e30h"].map(parse_duration), [None; 7]);
    }

    #[test]
    fn shown_durations_are_exact() {
        assert_eq!([0, 10 * SECOND, -1].map(show_duration), ["0s", "10s", "-0.000000001s"]);
    }
}
