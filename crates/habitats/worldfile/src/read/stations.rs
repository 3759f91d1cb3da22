//! Sources, depots, beacons, valves and stocks.

use crewlab_experiment::{
    Beacon, Depot, EventBody, Experiment, Limits, Names, Source, Spark, SparkId, Stock, Tick,
    TokenId, Valve,
};
use crewlab_source::{Diagnostic, Words};

use super::events::{self, Placed};
use super::ids::{id_of, reference};
use super::map::Grid;
use crate::Set;
use crate::document::{Item, Value};

pub(crate) const CAPACITY_DEFAULT: u8 = 8;
const CODE: &str = "invalid_world";
const BEACON_KEYS: [&str; 8] = [
    "at",
    "accepts",
    "required_deliveries",
    "initial_charge",
    "drain_every",
    "drain_amount",
    "spark_charge",
    "id",
];
const VALVE_KEYS: [&str; 7] = ["at", "depot", "beacon_zero", "beacon_one", "enabled", "down", "id"];

pub(super) fn read(root: Item, names: &Names, grid: &Grid, experiment: &mut Experiment) {
    experiment.sources = sources(root, names, grid);
    let depot = |depot: Item| Depot {
        id: id_of(names, depot.with_keys(&["at", "capacity", "id"]).key),
        position: grid.place_of(depot),
        capacity: depot.number_or("capacity", CAPACITY_DEFAULT),
    };
    experiment.depots = root.section("depots").map(depot).collect();
    experiment.beacons = root.section("beacons").map(|item| beacon(item, names, grid)).collect();
    experiment.valves =
        root.section("valves").filter_map(|item| valve(item, names, grid)).collect();
}

fn beacon(item: Item, names: &Names, grid: &Grid) -> Beacon {
    let accepts = item.with_keys(&BEACON_KEYS).get("accepts").and_then(Item::bit);
    let usual = Beacon::new(id_of(names, item.key), grid.place_of(item), accepts.unwrap_or(false));
    Beacon {
        initial_charge: item.number_or("initial_charge", usual.initial_charge),
        drain_every: item.number_or("drain_every", usual.drain_every),
        drain_amount: item.number_or("drain_amount", usual.drain_amount),
        spark_charge: item.number_or("spark_charge", usual.spark_charge),
        required_deliveries: item.number_or("required_deliveries", usual.required_deliveries),
        ..usual
    }
}

fn valve(item: Item, names: &Names, grid: &Grid) -> Option<Valve> {
    let position = grid.place_of(item.with_keys(&VALVE_KEYS));
    let depot = item.need("depot").and_then(|depot| reference(names, depot));
    let [zero, one] = ["beacon_zero", "beacon_one"].map(|key| reference(names, item.need(key)?));
    let (id, enabled) = (id_of(names, item.key), item.flag_or("enabled", true));
    Some(Valve { id, position, depot: depot?, beacon_zero: zero?, beacon_one: one?, enabled })
}

pub(super) fn outages<'a>(root: Item<'a>, names: &Names, ticks: Tick) -> Vec<Placed<'a>> {
    let outages = |valve: Item<'a>| {
        let id = id_of(names, valve.key);
        events::outages(valve, ticks, |enabled| EventBody::ValveEnabled { id, enabled })
    };
    root.section("valves").flat_map(outages).collect()
}

fn sources(root: Item, names: &Names, grid: &Grid) -> Vec<Source> {
    let items = root.section("sources");
    let bits = |item: Item| {
        item.with_keys(&["at", "sparks", "spark_ids", "id"]).get("sparks").and_then(bits)
    };
    let bits: Vec<Vec<bool>> = items.clone().map(|item| bits(item).unwrap_or_default()).collect();
    let ids = serials(items.clone().zip(bits.iter().map(Vec::len)), "spark_ids");
    let source = |((item, bits), ids): ((Item, Vec<bool>), Vec<u32>)| Source {
        id: id_of(names, item.key),
        position: grid.place_of(item),
        sparks: ids.into_iter().zip(bits).map(|(id, bit)| Spark { id: SparkId(id), bit }).collect(),
    };
    items.zip(bits).zip(ids).map(source).collect()
}

pub(super) fn stocks(root: Item, names: &Names, grid: &Grid) -> Vec<Stock> {
    let items = root.section("stocks");
    let units =
        |item: Item| item.with_keys(&["at", "units", "unit_ids", "id"]).number_or("units", 0u32);
    let ids = serials(items.clone().map(|item| (item, units(item) as usize)), "unit_ids");
    let stock = |(item, ids): (Item, Vec<u32>)| Stock {
        id: id_of(names, item.key),
        position: grid.place_of(item),
        units: ids.into_iter().map(TokenId).collect(),
    };
    items.zip(ids).map(stock).collect()
}

/// `[0, 1, 1]` or `"011"`.
fn bits(item: Item) -> Option<Vec<bool>> {
    let Some(text) = item.node.text() else {
        return item.list()?.map(Item::bit).collect();
    };
    let bit = |digit| match digit {
        '0' | '1' => Some(digit == '1'),
        _ => item.refuse(format!("`{digit}` is not a bit"), "write each spark as 0 or 1"),
    };
    text.chars().filter(|digit| !digit.is_whitespace()).map(bit).collect()
}

/// The ids of the sparks or tokens that each holder has so many of: those that it gives under
/// `key`, or else the free numbers from 1 up.
fn serials<'a>(holders: impl Iterator<Item = (Item<'a>, usize)>, key: &str) -> Vec<Vec<u32>> {
    let (most, mut total) = (Limits::CREWLAB.sparks as usize, 0usize);
    let given = |(holder, count): (Item, usize)| {
        total = total.saturating_add(count);
        if total > most {
            let message = format!("with this, the world holds more than {most} sparks or tokens");
            return (0, holder.refuse_with(|| Diagnostic::error("too_many", message)));
        }
        (count, holder.get(key).and_then(|ids| given_serials(ids, count)))
    };
    let given: Vec<(usize, Option<Vec<u32>>)> = holders.map(given).collect();
    let taken: Set<u32> = given.iter().flat_map(|(_, ids)| ids.iter().flatten().copied()).collect();
    let mut free = (1..).filter(|id| !taken.contains(id));
    given
        .into_iter()
        .map(|(count, ids)| ids.unwrap_or_else(|| free.by_ref().take(count).collect()))
        .collect()
}

/// The first of a run of ids, or all of them as a list or as text.
fn given_serials(item: Item, count: usize) -> Option<Vec<u32>> {
    let listed = |mut words: Words| {
        let mut ids = Vec::new();
        while words.peek().is_some() && ids.len() <= count {
            ids.push(words.number("an id", u32::MAX)?);
        }
        Ok(ids)
    };
    let ids: Vec<u32> = match item.node.value {
        Value::Whole(_) => (item.number()?..=u32::MAX).take(count).collect(),
        Value::Text(_) => item.words(CODE, listed)?,
        _ => item.list()?.map(Item::number).collect::<Option<_>>()?,
    };
    if ids.len() != count {
        let message = format!("`{}` must give {count} ids, one for each", item.key);
        return item.refuse(message, "or give only the first id, as a number");
    }
    Some(ids)
}
