//! One parameter of a world, and the values to try.

use std::str::FromStr;

use crewlab_experiment::{Experiment, Kind, Names};
use crewlab_source::{Diagnostic, suggest};
use itertools::Itertools;

use super::Sweep;

/// A parameter and its values, written `NAME=VALUES`.
///
/// The name is a field of the world, such as `seed`; a field of every part of one kind, such as
/// `links.delay`; or a field of one part, such as `links.question.delay`. Values are a list of
/// numbers and ranges: `1,2,8`, `1..4` (which includes 4) or `0..100:10` (in steps of 10).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub(super) name: String,
    pub(super) values: Vec<u64>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, list) =
            text.split_once('=').ok_or("write NAME=VALUES, such as links.delay=1..4")?;
        let mut values = Vec::new();
        for item in list.split(',') {
            let (range, step) = item.split_once(':').unwrap_or((item, "1"));
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            let (first, last, step) =
                (number(first)?, number(last.trim_start_matches('='))?, number(step)?);
            if first > last || step == 0 {
                return Err(format!(
                    "`{item}` has no values; count upwards, in steps of at least 1"
                ));
            }
            if (last - first) / step >= Sweep::RUNS_MAX - values.len() as u64 {
                return Err(format!("a sweep has at most {} runs", Sweep::RUNS_MAX));
            }
            values.extend((0..=(last - first) / step).map(|index| first + index * step));
        }
        Ok(Self { name: name.trim().to_owned(), values })
    }
}

fn number(text: &str) -> Result<u64, String> {
    text.trim()
        .parse()
        .map_err(|_| format!("`{text}` is not a whole number; write 3, 1,2,8 or 1..4"))
}

/// Sets a field of the parts that `is_chosen`; `None` if the value is too large for it.
type Setter = fn(&mut Experiment, &dyn Fn(u16) -> bool, u64) -> Option<()>;

macro_rules! of_world {
    ($field:ident) => {
        (stringify!($field), None, |world, _, value| {
            value.try_into().ok().map(|it| world.$field = it)
        })
    };
}

macro_rules! of_each {
    ($name:literal, $kind:ident, $world:ident => $parts:expr, $($field:tt)+) => {
        ($name, Some(Kind::$kind), |$world, is_chosen, value| {
            let value = value.try_into().ok()?;
            $parts.filter(|part| is_chosen(part.id.0)).for_each(|part| part.$($field)+ = value);
            Some(())
        })
    };
}

const FIELDS: &[(&str, Option<Kind>, Setter)] = &[
    of_world!(seed),
    of_world!(fuel),
    of_world!(ticks),
    of_world!(activation_fuel),
    of_world!(queue_capacity),
    of_each!("links.delay", Link, world => world.all_links_mut(), delay),
    of_each!("depots.capacity", Depot, world => world.depots.iter_mut(), capacity),
    of_each!("beacons.initial_charge", Beacon, world => world.beacons.iter_mut(), initial_charge),
    of_each!("beacons.drain_every", Beacon, world => world.beacons.iter_mut(), drain_every),
    of_each!("beacons.drain_amount", Beacon, world => world.beacons.iter_mut(), drain_amount),
    of_each!("beacons.spark_charge", Beacon, world => world.beacons.iter_mut(), spark_charge),
    of_each!("beacons.required_deliveries", Beacon, world => world.beacons.iter_mut(), required_deliveries),
    of_each!("cells.memory0", Cell, world => world.all_cells_mut(), memory[0]),
    of_each!("cells.memory1", Cell, world => world.all_cells_mut(), memory[1]),
    of_each!("cells.memory2", Cell, world => world.all_cells_mut(), memory[2]),
    of_each!("cells.memory3", Cell, world => world.all_cells_mut(), memory[3]),
];

/// What an axis sets in one world.
#[derive(Clone, Debug)]
pub(super) struct Parameter {
    setter: Setter,
    /// `None` is every part of its kind.
    part: Option<u16>,
}

impl Parameter {
    pub(super) fn find(name: &str, world: &Experiment, names: &Names) -> Result<Self, Diagnostic> {
        let refusal = |hint| {
            Diagnostic::error("unknown_parameter", format!("this world has no parameter `{name}`"))
                .with_hint(hint)
        };
        let (field, part) = match name.split('.').collect_tuple() {
            Some((kind, part, field)) => (format!("{kind}.{field}"), Some(part)),
            None => (name.to_owned(), None),
        };
        let &(_, kind, setter) = (FIELDS.iter().find(|known| known.0.eq_ignore_ascii_case(&field)))
            .ok_or_else(|| refusal(suggest(&field, FIELDS.iter().map(|known| known.0))))?;
        let Some(kind) = kind else { return Ok(Self { setter, part: None }) };
        let id = |word| names.find(kind, word).ok_or_else(|| refusal(names.hint(kind, word)));
        let part = part.map(id).transpose()?;
        match world.ids(kind).into_iter().any(|id| part.is_none_or(|part| part == id)) {
            true => Ok(Self { setter, part }),
            false => Err(refusal(format!("it has no such {kind}"))),
        }
    }

    /// `None` if the field cannot hold `value`.
    pub(super) fn set(&self, world: &mut Experiment, value: u64) -> Option<()> {
        (self.setter)(world, &|id| self.part.is_none_or(|part| part == id), value)
    }
}
