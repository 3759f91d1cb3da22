//! What the text of an unquoted value stands for, by the types of YAML 1.1 as PyYAML has them.

use serde_json::Number;

/// An unquoted value.
pub(super) enum Plain {
    Null,
    Bool(bool),
    /// `None` if it is not finite, or does not fit in 64 bits.
    Integer(Option<Number>),
    Float(Option<Number>),
    Date,
    Text,
}

pub(super) fn resolve(text: &str) -> Plain {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Plain::Null,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Plain::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Plain::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Plain::Float(None),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => Plain::Text,
        _ if is_date(text) => Plain::Date,
        _ => number(text).unwrap_or(Plain::Text),
    }
}

fn number(text: &str) -> Option<Plain> {
    let size = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign: i8 = if text.starts_with('-') { -1 } else { 1 };
    Some(match size.split_once('.') {
        Some(("", "inf" | "Inf" | "INF")) => Plain::Float(None),
        // A float that starts with its point takes no sign.
        Some(("", _)) if size != text => return None,
        Some((whole, rest)) => {
            Plain::Float(Number::from_f64(f64::from(sign) * float(whole, rest)?))
        }
        None => {
            Plain::Integer(integer(size)?.and_then(|n| Number::from_i128(i128::from(sign) * n)))
        }
    })
}

/// The inner `None` is an integer that cannot be held.
fn integer(text: &str) -> Option<Option<i128>> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0b", digits)) => (2, digits),
        Some(("0x", digits)) => (16, digits),
        _ if text.starts_with('0') => (8, text),
        _ if text.starts_with('_') => return None,
        _ => (10, text),
    };
    let (first, sixtieths) = if radix == 10 { base_sixty(digits)? } else { (digits, Vec::new()) };
    (!first.is_empty() && are_digits(first, radix)).then(|| {
        let first = i128::from_str_radix(&first.replace('_', ""), radix).ok()?;
        sixtieths.iter().try_fold(first, |sum, &part| sum.checked_mul(60)?.checked_add(part.into()))
    })
}

/// `rest` is what follows the point.
fn float(whole: &str, rest: &str) -> Option<f64> {
    let (fraction, exponent) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
    let (first, sixtieths) = base_sixty(whole)?;
    let is_float = if whole.is_empty() { fraction } else { first }
        .starts_with(|c: char| c.is_ascii_digit())
        && are_digits(first, 10)
        && are_digits(fraction, 10)
        && (exponent.is_empty() || (sixtieths.is_empty() && exponent[1..].starts_with(['+', '-'])));
    if !is_float {
        return None;
    }
    let read = |whole: &str| {
        format!("{}.{}{exponent}", whole.replace('_', ""), fraction.replace('_', "")).parse().ok()
    };
    let Some((last, middle)) = sixtieths.split_last() else { return read(first) };
    // The sum starts from the smallest place, which decides how it rounds.
    let greater = middle.iter().rev().map(|&part| f64::from(part));
    let (mut sum, mut place): (f64, f64) = (read(&last.to_string())?, 1.0);
    for part in greater.chain([first.replace('_', "").parse().ok()?]) {
        place *= 60.0;
        sum += part * place;
    }
    Some(sum)
}

/// `12:30:05` as `12`, and then 30 and 5.
fn base_sixty(text: &str) -> Option<(&str, Vec<u8>)> {
    let mut parts = text.split(':');
    let first = parts.next()?;
    let sixtieth = |part: &str| {
        part.parse().ok().filter(|&n| n < 60 && part.len() <= 2 && are_digits(part, 10))
    };
    Some((first, parts.map(sixtieth).collect::<Option<_>>()?))
}

fn are_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c == '_' || c.is_digit(radix))
}

/// A date, or anything that starts as a date with a time does.
fn is_date(text: &str) -> bool {
    let fits = |text: &str, mark: char, widths: [[usize; 2]; 3]| {
        let mut parts = text.split(mark);
        widths.iter().all(|[least, most]| {
            parts.next().is_some_and(|part| {
                (least..=most).contains(&&part.len()) && part.bytes().all(|c| c.is_ascii_digit())
            })
        }) && parts.next().is_none()
    };
    let Some((day, rest)) = text.split_once(['T', 't', ' ', '\t']) else {
        return fits(text, '-', [[4, 4], [2, 2], [2, 2]]);
    };
    let time = rest.trim_start().split(|c: char| !c.is_ascii_digit() && c != ':').next();
    fits(day, '-', [[4, 4], [1, 2], [1, 2]])
        && time.is_some_and(|time| fits(time, ':', [[1, 2], [2, 2], [2, 2]]))
}
