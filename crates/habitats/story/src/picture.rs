//! The map at the end of a tick.

use crewlab_engine::{CellView, View};
use crewlab_experiment::{Named, Point, Port, Spark, Tick};
use crewlab_rules::Stage;
use crewlab_source::Diagnostic;
use serde::Serialize;

use crate::{Story, words};

const SPARKS_LISTED_MAX: usize = 6;

/// The world at the end of a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Picture {
    /// The tick; an earlier one than was asked for if the fuel ran out.
    pub tick: Tick,
    /// One character for each tile: `#` for a wall, `.` for floor, or the mark of the last of the
    /// `things` that is there.
    pub rows: Vec<String>,
    /// Stocks, stations, building sites, and then cells.
    pub things: Vec<Marker>,
    /// Messages in flight, links that are off, and closed edges.
    pub notes: Vec<String>,
}

/// One thing on the map.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Marker {
    /// How it is drawn. Cells take small letters in turn, and `@` when those run out.
    pub mark: char,
    /// `cell`, `source`, `depot`, `beacon`, `valve`, `stock` or `blueprint`.
    pub kind: &'static str,
    /// Its label.
    pub name: String,
    /// Its column.
    pub x: u16,
    /// Its row.
    pub y: u16,
    /// What it holds and remembers, in words.
    pub state: String,
}

impl Story {
    /// The world at the end of `tick`. Tick 0 is the world as loaded.
    ///
    /// # Errors
    /// `out_of_range`, past the last tick.
    pub fn picture(&self, tick: Tick) -> Result<Picture, Diagnostic> {
        self.check_tick(tick)?;
        let state = self.state_at(tick);
        let (view, experiment) = (self.engine.view(&state), self.engine.experiment());
        let mut things = self.fixtures(view);
        things.extend(view.cells().map(|cell| self.cell(view, cell)));

        let mut tiles = vec![vec![b'.'; experiment.width.into()]; experiment.height.into()];
        let walls = experiment.walls.iter().map(|wall| (wall.x, wall.y, '#'));
        for (x, y, mark) in walls.chain(things.iter().map(|thing| (thing.x, thing.y, thing.mark))) {
            tiles[usize::from(y)][usize::from(x)] = mark as u8;
        }
        let rows = tiles.into_iter().map(|row| row.into_iter().map(char::from).collect()).collect();
        Ok(Picture { tick: view.tick(), rows, things, notes: self.notes(view) })
    }

    fn marker<I: Named>(&self, mark: char, id: I, Point { x, y }: Point, state: String) -> Marker {
        Marker { mark, kind: I::KIND.noun(), name: self.names.of(id), x, y, state }
    }

    fn fixtures(&self, view: View) -> Vec<Marker> {
        let all = view.experiment();
        let stocks = all.stocks().iter().map(|stock| {
            let units = view.stock(stock.id).map_or(0, <[_]>::len);
            self.marker('M', stock.id, stock.position, format!("material for {units}"))
        });
        let sources = all.sources.iter().map(|source| {
            let held = contents(view.source(source.id).unwrap_or_default().iter().copied());
            self.marker('S', source.id, source.position, held)
        });
        let depots = all.depots.iter().map(|depot| {
            self.marker(
                'D',
                depot.id,
                depot.position,
                view.depot(depot.id).map(contents).unwrap_or_default(),
            )
        });
        let beacons = all.beacons.iter().zip(view.beacons()).map(|(beacon, state)| {
            let dark = if state.exhausted { ", has run out" } else { "" };
            let state = format!(
                "charge {}{dark}, got {} of {}",
                state.charge, state.delivered, beacon.required_deliveries
            );
            self.marker(if beacon.accepts { '1' } else { '0' }, beacon.id, beacon.position, state)
        });
        let valves = all.valves.iter().map(|valve| {
            let state = if view.valve_enabled(valve.id) == Some(true) { "on" } else { "off" };
            self.marker('V', valve.id, valve.position, state.to_owned())
        });
        let sites = all.blueprints().iter().filter_map(|site| {
            let stage = view.stage(site.id).filter(|&stage| stage != Stage::Born)?;
            let edits = words::edits(view, site.id).map(|edits| format!(", with {edits}"));
            let state = format!("{stage}{}", edits.unwrap_or_default());
            Some(self.marker('+', site.id, site.body.cell.position, state))
        });
        stocks.chain(sources).chain(depots).chain(beacons).chain(valves).chain(sites).collect()
    }

    fn cell(&self, view: View, cell: CellView) -> Marker {
        let (id, vocabulary) = (cell.id(), self.names.vocabulary(cell.id()));
        let mut facts = Vec::new();
        facts.extend(cell.is_mobile().then(|| format!("faces {}", cell.heading())));
        facts.extend(cell.cargo().map(|spark| format!("carries {}", words::spark(spark))));
        facts.extend(cell.material().map(|_| "holds material".to_owned()));
        let built = view.experiment().blueprint_of(id);
        facts.extend(built.and_then(|site| {
            let (parent, edits) = (view.parent(site.id)?, words::edits(view, site.id)?);
            Some(format!("built by {} with {edits}", self.names.of(parent)))
        }));
        facts.extend(words::memory(vocabulary, cell.memory()));
        facts.extend(Port::ALL.into_iter().filter_map(|port| {
            Some(format!(
                "has {} from {}",
                words::message(&cell.inbox(port)?),
                vocabulary.input(port)
            ))
        }));
        let mark = view.experiment().cell_index(id).and_then(|at| ('a'..='z').nth(at));
        self.marker(mark.unwrap_or('@'), id, cell.position(), facts.join(", "))
    }

    fn notes(&self, view: View) -> Vec<String> {
        let flying = view.pending().map(|signal| {
            let link = self.names.of(signal.link);
            format!(
                "{link} carries {}, due at tick {}",
                words::message(&signal),
                signal.deliver_tick
            )
        });
        let off =
            view.experiment().all_links().filter(|link| view.link_enabled(link.id) == Some(false));
        let closed = view.closed_edges().chain(view.blocked_edges().iter().map(|&(edge, _)| edge));
        flying
            .chain(off.map(|link| format!("{} is off", self.names.of(link.id))))
            .chain(closed.map(|edge| format!("edge {edge} is closed")))
            .collect()
    }
}

fn contents(sparks: impl ExactSizeIterator<Item = Spark>) -> String {
    let more = sparks.len().saturating_sub(SPARKS_LISTED_MAX);
    let listed: Vec<String> = sparks.take(SPARKS_LISTED_MAX).map(words::spark).collect();
    match (listed.len(), more) {
        (0, _) => "empty".to_owned(),
        (_, 0) => format!("holds {}", listed.join(", ")),
        _ => format!("holds {} and {more} more", listed.join(", ")),
    }
}
