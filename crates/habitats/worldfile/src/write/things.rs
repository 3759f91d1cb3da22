//! The sections that declare programs, cells, stations and links.

use std::collections::BTreeMap;

use crewlab_experiment::{
    Beacon, Blueprint, Cell, CellId, Depot, Endpoint, Heading, Kind, Link, Point, Slot, Source,
    Stock, Valve,
};

use super::{Writer, wrapped};
use crate::document::{Node, Table};
use crate::read::{CAPACITY_DEFAULT, moves};
use crate::world::Text;
use crate::{Map, Set};

impl Writer<'_> {
    pub(super) fn things(&self, top: Table, texts: &[Text]) -> Table {
        let all = self.experiment;
        let (programs, program_of) = self.programs(texts);
        let spell_cell_ids = !counts_up(all.all_cells().map(|cell| cell.id.0.into()));
        let spell_spark_ids = !counts_up(all.sparks().map(|spark| spark.id.0));
        let spell_unit_ids =
            !counts_up(all.stocks().iter().flat_map(|stock| &stock.units).map(|unit| unit.0));
        let cell = |table: Table, id_key, it: &Cell| {
            let table = table.with_some(id_key, spell_cell_ids.then_some(it.id.0));
            self.cell(table, it, &program_of[&it.id])
        };
        let cells =
            all.cells.iter().map(|it| (self.names.of(it.id), cell(Table::default(), "id", it)));
        let blueprint = |_: &Self, table: Table, it: &Blueprint| {
            let (own, child) = (self.names.of(it.id), self.names.of(it.body.cell.id));
            cell(table.with_unless("child", child, own), "child_id", &it.body.cell)
        };
        let source = |_: &Self, table, it: &Source| self.source(table, it, spell_spark_ids);
        let stock = |_: &Self, table, it: &Stock| self.stock(table, it, spell_unit_ids);
        top.with_table("programs", programs)
            .with_table("cells", cells.collect())
            .with_table("blueprints", self.section(Kind::Blueprint, all.blueprints(), blueprint))
            .with_table("sources", self.section(Kind::Source, &all.sources, source))
            .with_table("depots", self.section(Kind::Depot, &all.depots, Self::depot))
            .with_table("beacons", self.section(Kind::Beacon, &all.beacons, Self::beacon))
            .with_table("valves", self.section(Kind::Valve, &all.valves, Self::valve))
            .with_table("stocks", self.section(Kind::Stock, all.stocks(), stock))
            .with_table("links", self.section(Kind::Link, all.all_links(), Self::link))
    }

    /// One table for each thing of a `kind`, with its id unless the reader would count up to the same.
    fn section<'t, T: 't>(
        &self,
        kind: Kind,
        things: impl IntoIterator<Item = &'t T>,
        describe: impl Fn(&Self, Table, &T) -> Table,
    ) -> Table {
        let ids = self.experiment.ids(kind);
        let spell_ids = !counts_up(ids.iter().map(|&id| id.into()));
        let entry = |(id, thing)| {
            let table = Table::default().with_some("id", spell_ids.then_some(id));
            (self.names.label(kind, id), describe(self, table, thing))
        };
        ids.into_iter().zip(things).map(entry).collect()
    }

    /// Each distinct text once, named as it was written or else after its first cell.
    fn programs(&self, texts: &[Text]) -> (Table, BTreeMap<CellId, String>) {
        let written: BTreeMap<CellId, &str> = texts
            .iter()
            .flat_map(|text| text.cells.iter().map(|&cell| (cell, text.name.as_str())))
            .collect();
        let (mut distinct, mut taken, mut program_of) =
            (Map::default(), Set::default(), BTreeMap::new());
        for cell in self.experiment.all_cells() {
            let (name, _) = distinct
                .entry((&cell.program, self.names.vocabulary(cell.id)))
                .or_insert_with(|| {
                    let mut name = written
                        .get(&cell.id)
                        .map_or_else(|| self.names.of(cell.id), |&name| name.to_owned());
                    while !taken.insert(name.clone()) {
                        name = format!("{name}-{}", cell.id);
                    }
                    (name, self.names.printer(cell.id).program(&cell.program))
                });
            program_of.insert(cell.id, name.clone());
        }
        (distinct.into_values().collect(), program_of)
    }

    fn placed(&self, table: Table, position: Point) -> Table {
        table.with("at", self.drawing.at(position))
    }

    fn cell(&self, table: Table, cell: &Cell, program: &str) -> Table {
        let vocabulary = self.names.vocabulary(cell.id);
        let memory = Slot::ALL.into_iter().zip(cell.memory).filter(|&(_, value)| value != 0);
        self.placed(table, cell.position)
            .with("program", program)
            .with_unless("facing", cell.heading.word(), Heading::East.word())
            .with_unless("mobile", cell.mobile, moves(&cell.program))
            .with_table(
                "memory",
                memory.map(|(slot, value)| (vocabulary.slot(slot), value)).collect(),
            )
    }

    fn source(&self, table: Table, source: &Source, spell_ids: bool) -> Table {
        let digits: Vec<char> =
            source.sparks.iter().map(|spark| if spark.bit { '1' } else { '0' }).collect();
        let ids: Vec<u32> = source.sparks.iter().map(|spark| spark.id.0).collect();
        self.placed(table, source.position)
            .with("sparks", wrapped(digits.chunks(8).map(String::from_iter)))
            .with_some("spark_ids", serials(&ids).filter(|_| spell_ids))
    }

    fn stock(&self, table: Table, stock: &Stock, spell_ids: bool) -> Table {
        let ids: Vec<u32> = stock.units.iter().map(|unit| unit.0).collect();
        let table = self.placed(table, stock.position).with("units", ids.len() as u32);
        table.with_some("unit_ids", serials(&ids).filter(|_| spell_ids))
    }

    fn depot(&self, table: Table, depot: &Depot) -> Table {
        self.placed(table, depot.position).with_unless("capacity", depot.capacity, CAPACITY_DEFAULT)
    }

    fn beacon(&self, table: Table, beacon: &Beacon) -> Table {
        let usual = Beacon::new(beacon.id, beacon.position, beacon.accepts);
        self.placed(table, beacon.position)
            .with("accepts", u8::from(beacon.accepts))
            .with_unless(
                "required_deliveries",
                beacon.required_deliveries,
                usual.required_deliveries,
            )
            .with_unless("initial_charge", beacon.initial_charge, usual.initial_charge)
            .with_unless("drain_every", beacon.drain_every, usual.drain_every)
            .with_unless("drain_amount", beacon.drain_amount, usual.drain_amount)
            .with_unless("spark_charge", beacon.spark_charge, usual.spark_charge)
    }

    fn valve(&self, table: Table, valve: &Valve) -> Table {
        self.placed(table, valve.position)
            .with("depot", self.names.of(valve.depot))
            .with("beacon_zero", self.names.of(valve.beacon_zero))
            .with("beacon_one", self.names.of(valve.beacon_one))
            .with_unless("enabled", valve.enabled, true)
    }

    fn link(&self, table: Table, link: &Link) -> Table {
        let names = &self.names;
        let from = match link.from {
            Endpoint::Cell { id, port } => {
                format!("{}.{}", names.of(id), names.vocabulary(id).output(port))
            }
            Endpoint::Depot { id } => names.of(id),
        };
        let to = format!(
            "{}.{}",
            names.of(link.to_cell),
            names.vocabulary(link.to_cell).input(link.to_port)
        );
        let table = table.with("from", from).with("to", to).with_unless("fifo", link.fifo, false);
        table.with_unless("delay", link.delay, 1).with_unless("enabled", link.enabled, true)
    }
}

/// Whether these are the ids that a reader gives when none is written.
fn counts_up(ids: impl Iterator<Item = u32>) -> bool {
    ids.zip(1..).all(|(id, expected)| id == expected)
}

/// The first id if the others follow it, or else all of them.
fn serials(ids: &[u32]) -> Option<Node> {
    let first = *ids.first()?;
    let is_run = ids.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    Some(if is_run { first.into() } else { wrapped(ids.iter().map(u32::to_string)).into() })
}
