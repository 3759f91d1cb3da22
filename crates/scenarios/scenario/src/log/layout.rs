//! Where a log keeps what.

/// Where a log keeps what. A field is named by its heading, or in JSON by a path such as
/// `event.action`. One that is not named here is looked for under its usual names, in any letter
/// case, and every other field goes into the payload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// In JSON, the path of the list of records. It may lead through other lists.
    pub records: Option<String>,
    /// The field that says when an event happened.
    pub time: Option<String>,
    /// The field of its date, where `time` holds only the time of day.
    pub date: Option<String>,
    /// The field of its kind. Without one, the kind is `event`.
    pub kind: Option<String>,
    /// The field of its source. Without one, the source is `log`.
    pub source: Option<String>,
    /// The field of its id. Without one, events are numbered by kind.
    pub id: Option<String>,
    /// The unit of times that are bare numbers: `s`, `ms`, `us` or `ns`.
    pub time_unit: Option<String>,
    /// How times are written, as for `strptime`. A separate date and a blank come first.
    pub time_format: Option<String>,
    /// Whether a table writes 0.5 as `0,5`.
    pub decimal_comma: bool,
}

/// A part of an event, and the names that it may have.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) flag: &'static str,
    pub(super) chosen: Option<&'a str>,
    usual: &'static [&'static str],
}

impl Layout {
    /// The time, the date, the kind, the source and the id.
    pub(super) fn parts(&self) -> [Part<'_>; 5] {
        let times = &[
            "time",
            "timestamp",
            "ts",
            "at",
            "event_time",
            "datetime",
            "date",
            "t.$date",
            "timeUnixNano",
        ];
        let kinds = &["kind", "type", "event_type", "event", "event.action", "eventName"];
        let sources = &["source_id", "source", "service", "host", "sender", "service.name"];
        [
            Part { flag: "time", chosen: self.time.as_deref(), usual: times },
            Part { flag: "date", chosen: self.date.as_deref(), usual: &["date"] },
            Part { flag: "kind", chosen: self.kind.as_deref(), usual: kinds },
            Part { flag: "source", chosen: self.source.as_deref(), usual: sources },
            Part { flag: "id", chosen: self.id.as_deref(), usual: &["id", "event_id"] },
        ]
    }
}

pub(super) const LABELS: Part<'_> =
    Part { flag: "labels", chosen: None, usual: &["policy_labels", "labels"] };

impl<'a> Part<'a> {
    pub(super) fn names(self) -> impl Iterator<Item = &'a str> {
        self.chosen
            .into_iter()
            .chain(self.usual.iter().copied().filter(move |_| self.chosen.is_none()))
    }

    /// Whether `heading` is `name`. The heading of a time may end in its unit.
    pub(super) fn fits(self, heading: &str, name: &str) -> bool {
        let unit = || unit_after_underscore(heading).filter(|_| self.flag == "time");
        is_named(heading, name) || unit().is_some_and(|(stem, _)| is_named(stem, name))
    }

    pub(super) fn is_in(self, heading: &str) -> bool {
        self.names().any(|name| self.fits(heading, name))
    }
}

/// The unit that a heading such as `time_ms` ends in.
pub(super) fn unit_of(heading: &str) -> Option<&'static str> {
    let is_nano = heading.ends_with("UnixNano") || heading.ends_with("unix_nano");
    unit_after_underscore(heading).map(|(_, unit)| unit).or(is_nano.then_some("ns"))
}

fn unit_after_underscore(heading: &str) -> Option<(&str, &'static str)> {
    let (stem, last) = heading.rsplit_once(['_', ' ', '-'])?;
    Some((stem, ["s", "ms", "us", "ns"].into_iter().find(|unit| unit.eq_ignore_ascii_case(last))?))
}

/// Whether a heading is `name`, whatever its case and whatever parts its words.
pub(super) fn is_named(heading: &str, name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().flat_map(char::to_lowercase).map(|c| if " -".contains(c) { '_' } else { c })
    }
    let [heading, name] = [heading, name].map(|it| it.trim_ascii().trim_start_matches('@'));
    heading.len() == name.len() && letters(heading).eq(letters(name))
}
