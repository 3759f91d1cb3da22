//! The sections that declare programs, cells, stations and links.

use std::collections::BTreeMap;

use crewlab_experiment::{
    Beacon, Cell, CellId, Endpoint, Heading, Link, Named, Point, Slot, Source, Stock, Valve,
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
        let cell = |table, cell: &Cell| self.cell(table, cell, &program_of[&cell.id]);
        let spell_cell_ids = !counts_up(all.all_cells().map(|cell| cell.id.0.into()));
        let spell_spark_ids = !counts_up(all.sparks().map(|spark| spark.id.0));
        let spell_unit_ids =
            !counts_up(all.stocks().iter().flat_map(|stock| &stock.units).map(|unit| unit.0));
        let cells = all.cells.iter().map(|it| {
            (
                self.names.of(it.id),
                cell(Table::default().with_some("id", spell_cell_ids.then_some(it.id.0)), it),
            )
        });
        let blueprints = self.section(
            all.blueprints().iter(),
            |it| it.id,
            |table, it| {
                let child = &it.body.cell;
                let table =
                    table.with_unless("child", self.names.of(child.id), self.names.of(it.id));
                cell(table.with_some("child_id", spell_cell_ids.then_some(child.id.0)), child)
            },
        );
        top.with_table("programs", programs)
            .with_table("cells", cells.collect())
            .with_table("blueprints", blueprints)
            .with_table(
                "sources",
                self.section(
                    all.sources.iter(),
                    |it| it.id,
                    |table, it| self.source(table, it, spell_spark_ids),
                ),
            )
            .with_table(
                "depots",
                self.section(
                    all.depots.iter(),
                    |it| it.id,
                    |table, it| {
                        self.placed(table, it.position).with_unless(
                            "capacity",
                            it.capacity,
                            CAPACITY_DEFAULT,
                        )
                    },
                ),
            )
            .with_table(
                "beacons",
                self.section(all.beacons.iter(), |it| it.id, |table, it| self.beacon(table, it)),
            )
            .with_table(
                "valves",
                self.section(all.valves.iter(), |it| it.id, |table, it| self.valve(table, it)),
            )
            .with_table(
                "stocks",
                self.section(
                    all.stocks().iter(),
                    |it| it.id,
                    |table, it| self.stock(table, it, spell_unit_ids),
                ),
            )
            .with_table(
                "links",
                self.section(all.all_links(), |it| it.id, |table, it| self.link(table, it)),
            )
    }

    /// One table for each thing, with its id unless the reader would count up to the same.
    fn section<'t, T: 't, I: Named>(
        &self,
        things: impl Iterator<Item = &'t T> + Clone,
        id: fn(&T) -> I,
        describe: impl Fn(Table, &T) -> Table,
    ) -> Table {
        let spell_ids = !counts_up(things.clone().map(|thing| id(thing).number().into()));
        let entry = |thing| {
            let table = Table::default().with_some("id", spell_ids.then(|| id(thing).number()));
            (self.names.of(id(thing)), describe(table, thing))
        };
        things.map(entry).collect()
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
