//! Everything on the map that is not a cell.

use std::collections::BTreeSet;

use crewlab_engine::View;
use crewlab_experiment::{Experiment, Named, Names, Point, ValidExperiment, canonical_bytes};
use crewlab_rules::Stage;
use crewlab_view::{Parting, Sampler, Track};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Station {
    pub(crate) kind: &'static str,
    pub(crate) name: String,
    pub(crate) x: u16,
    pub(crate) y: u16,
    /// The bit that a beacon accepts.
    pub(crate) bit: Option<bool>,
    pub(crate) reading: Track<Reading>,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Reading {
    /// Sparks, units of material, charge, or steps of building.
    pub(crate) amount: u32,
    /// What `amount` is when it is full.
    full: u32,
    /// A beacon that has run out, a valve that is off, or a site whose child is born.
    pub(crate) off: bool,
    text: String,
}

/// What is sampled. Only distinct ones are put into words.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Gauge {
    amount: u32,
    delivered: u32,
    off: bool,
}

impl Gauge {
    fn of(amount: usize) -> Self {
        Self { amount: amount as u32, ..Self::default() }
    }
}

/// Depots come first, so that a depot's index is also its index here.
pub(super) struct Stations(Vec<Sampler<Gauge>>);

pub(super) fn count(world: &Experiment) -> usize {
    let stores = world.depots.len() + world.sources.len() + world.stocks().len();
    stores + world.beacons.len() + world.valves.len() + world.blueprints().len()
}

impl Stations {
    pub(super) fn new(world: &Experiment) -> Self {
        Self((0..count(world)).map(|_| Sampler::default()).collect())
    }

    pub(super) fn sample(&mut self, view: View<'_>) {
        let world = view.experiment();
        let depots = world.depots.iter().map(|it| view.depot(it.id).map_or(0, |held| held.len()));
        let sources = world.sources.iter().map(|it| view.source(it.id).map_or(0, <[_]>::len));
        let stocks = world.stocks().iter().map(|it| view.stock(it.id).map_or(0, <[_]>::len));
        let beacons = view.beacons().iter().map(|beacon| Gauge {
            amount: beacon.charge,
            delivered: beacon.delivered,
            off: beacon.exhausted,
        });
        let valves = (world.valves.iter())
            .map(|it| Gauge { off: view.valve_enabled(it.id) == Some(false), ..Gauge::default() });
        let stores = depots.chain(sources).chain(stocks).map(Gauge::of);
        let gauges = stores.chain(beacons).chain(valves).chain(sites(view));
        for (sampler, gauge) in self.0.iter_mut().zip(gauges) {
            sampler.sample(view.tick().into(), gauge);
        }
    }

    pub(super) fn finish(self, world: &ValidExperiment, names: &Names) -> Vec<Station> {
        let taken = world.all_cells().map(|cell| names.of(cell.id)).collect();
        let mut builder =
            StationBuilder { samplers: self.0.into_iter(), names, taken, made: Vec::new() };
        for depot in &world.depots {
            let full = depot.capacity.into();
            builder
                .add(depot.id, depot.position, full, |it| format!("holds {} of {full}", it.amount));
        }
        for source in &world.sources {
            let full = source.sparks.len() as u32;
            let text = |it: Gauge| format!("has {} of {full} sparks left", it.amount);
            builder.add(source.id, source.position, full, text);
        }
        for stock in world.stocks() {
            let full = stock.units.len() as u32;
            builder.add(stock.id, stock.position, full, |it| {
                format!("has material for {}", it.amount)
            });
        }
        for beacon in &world.beacons {
            let text = |Gauge { amount, delivered, off }| {
                let (due, dark) =
                    (beacon.required_deliveries, if off { ", and has run out" } else { "" });
                format!("has charge {amount} and {delivered} of {due} deliveries{dark}")
            };
            let station = builder.add(beacon.id, beacon.position, beacon.initial_charge, text);
            station.bit = Some(beacon.accepts);
        }
        for valve in &world.valves {
            builder.add(valve.id, valve.position, 0, |it| {
                if it.off { "is off" } else { "is on" }.into()
            });
        }
        for site in world.blueprints() {
            let full = (canonical_bytes(&site.body).len() + site.body.links.len()) as u32;
            builder.add(site.id, site.body.cell.position, full, |it| match it {
                Gauge { off: true, .. } => "is built".to_owned(),
                Gauge { amount: 0, .. } => "has nothing built".to_owned(),
                Gauge { amount, .. } => format!("has {amount} of {full} bytes and links in place"),
            });
        }
        builder.made
    }
}

fn sites(view: View<'_>) -> Vec<Gauge> {
    let world = view.experiment();
    let born = |id| Gauge { off: view.stage(id) == Some(Stage::Born), ..Gauge::default() };
    let mut sites: Vec<Gauge> = world.blueprints().iter().map(|site| born(site.id)).collect();
    for assembly in view.construction().assemblies {
        if let Some(index) = world.blueprint_index(assembly.blueprint) {
            // An edit changes the length of a copy that was already whole.
            let copied = match assembly.edits.is_empty() {
                true => assembly.copied.len(),
                false => canonical_bytes(&world.blueprints()[index].body).len(),
            };
            sites[index] = Gauge::of(copied + assembly.wired.len());
        }
    }
    sites
}

/// Pairs each station with its sampler, in the order of [`Stations::sample`].
struct StationBuilder<'a> {
    samplers: std::vec::IntoIter<Sampler<Gauge>>,
    names: &'a Names,
    /// A page selects by name, and things of two kinds may share one, as a blueprint and its child do.
    taken: BTreeSet<String>,
    made: Vec<Station>,
}

impl StationBuilder<'_> {
    fn add<I: Named>(
        &mut self,
        id: I,
        Point { x, y }: Point,
        full: u32,
        text: impl Fn(Gauge) -> String,
    ) -> &mut Station {
        let sampler = self.samplers.next().expect("each station has a sampler");
        let reading =
            sampler.show(|it| Reading { amount: it.amount, full, off: it.off, text: text(it) });
        let (kind, name) = (I::KIND.noun(), self.names.of(id));
        let name = if self.taken.insert(name.clone()) { name } else { format!("{name} ({kind})") };
        self.made.push(Station { kind, name, x, y, bit: None, reading });
        self.made.last_mut().expect("one was just added")
    }
}

impl Station {
    pub(super) fn parts_from(&self, other: &Self) -> Option<Parting> {
        let at = self.reading.parts_from(&other.reading)?;
        let text = |station: &Self| Some(station.reading.at(at)?.text.clone());
        Some(Parting::new(at, &self.name, &text(self)?, &text(other)?))
    }
}
