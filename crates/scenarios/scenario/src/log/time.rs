//! The times in a log, read to the nanosecond.

use crewlab_source::{Diagnostic, suggest};
use jiff::civil::DateTime;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value;

use super::invalid;
use crate::duration::parse_duration;

/// Each unit, and how many decimal places it has above a nanosecond.
const UNITS: [(&str, usize); 4] = [("s", 9), ("ms", 6), ("us", 3), ("ns", 0)];

/// The unit that a heading such as `time_ms` ends in.
pub(super) fn unit_of(heading: &str) -> Option<&'static str> {
    let (_, last) = heading.rsplit_once('_')?;
    UNITS.into_iter().map(|(unit, _)| unit).find(|unit| unit.eq_ignore_ascii_case(last))
}

/// Times of two sorts have different zeros, so one log must keep to one sort.
#[derive(Default)]
pub(super) struct Clocks(Option<&'static str>);

impl Clocks {
    pub(super) fn read(&mut self, value: &Value, unit: Option<&str>) -> Result<i64, Diagnostic> {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        let (sort, at_ns) = if text.parse::<f64>().is_ok() {
            ("a number", number(&text, unit)?)
        } else if let Ok(instant) = text.parse::<Timestamp>() {
            ("a date with a time zone", instant.as_nanosecond().try_into().ok())
        } else if let Ok(local) = text.parse::<DateTime>() {
            let instant = TimeZone::UTC.to_timestamp(local).ok();
            (
                "a date with no time zone",
                instant.and_then(|instant| instant.as_nanosecond().try_into().ok()),
            )
        } else {
            ("a number", parse_duration(&text))
        };
        let at_ns = at_ns.ok_or_else(|| {
            invalid(format!("`{text}` is not a time that can be read in one way"))
                .with_hint("write it like 2031-05-01T08:00:00Z, 2031-05-01 08:00:00 or 90s")
        })?;
        match *self.0.get_or_insert(sort) {
            earlier if earlier == sort => Ok(at_ns),
            earlier => Err(invalid(format!("`{text}` is {sort}, and the first time is {earlier}"))
                .with_hint("write every time in the same way")),
        }
    }
}

/// Moves the decimal point in the text, since a float cannot hold today's date to the nanosecond.
fn number(text: &str, unit: Option<&str>) -> Result<Option<i64>, Diagnostic> {
    let unit = unit.ok_or_else(|| {
        invalid(format!("the time `{text}` has no unit"))
            .with_hint("give one with --time-unit s, ms, us or ns")
    })?;
    let (_, places) = UNITS.into_iter().find(|(known, _)| *known == unit).ok_or_else(|| {
        invalid(format!("`{unit}` is not a unit of time"))
            .with_hint(suggest(unit, UNITS.map(|(unit, _)| unit)))
    })?;
    if text.contains(['e', 'E']) {
        return Ok(parse_duration(&format!("{text}{unit}")));
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    Ok(format!("{whole}{fraction:0<places$.places$}").parse().ok())
}
