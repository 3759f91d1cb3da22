//! A state as plain records.

use crewlab_construct::Variant;
use crewlab_experiment::{Body, Port, canonical_bytes};
use crewlab_trace::{
    Assembly, Birth, CellState, ConstructionState, Edit, Hash, Snapshot, StockState, Store, Switch,
};

use crate::{CellView, View};

impl View<'_> {
    /// A copy of the whole state. It takes time and memory in proportion to the world.
    pub fn snapshot(self) -> Snapshot {
        let (experiment, plan, stations) = (self.experiment(), &self.engine.plan, self.stations());
        let (network, workshop) = (&self.state.parts.network, &self.state.parts.workshop);
        let sources = (experiment.sources.iter().enumerate()).map(|(at, source)| Store {
            id: source.id,
            sparks: stations.source(&plan.layout, at).to_vec(),
        });
        let depots = (experiment.depots.iter().enumerate())
            .map(|(at, depot)| Store { id: depot.id, sparks: stations.depot(at).collect() });
        let valves = (experiment.valves.iter().enumerate())
            .map(|(at, valve)| Switch { id: valve.id, enabled: stations.valve(at) });
        let born_links = workshop.born().flat_map(|blueprint| self.engine.catalog.links(blueprint));
        let links = ((0..experiment.links.len()).chain(born_links))
            .map(|at| Switch { id: plan.wiring.wires()[at].id, enabled: network.is_enabled(at) });
        Snapshot {
            tick: self.tick(),
            cells: self.cells().map(CellView::snapshot).collect(),
            sources: sources.collect(),
            depots: depots.collect(),
            beacons: self.beacons().to_vec(),
            valves: valves.collect(),
            links: links.collect(),
            pending: self.pending().collect(),
            delivered: self.deliveries().to_vec(),
            next_signal: network.next_id(),
            closed_edges: self.closed_edges().collect(),
            construction: experiment.construction.as_ref().map(|_| self.construction()),
        }
    }

    /// The stocks, assemblies and births alone. All are empty without construction.
    pub fn construction(self) -> ConstructionState {
        let (workshop, layout) = (&self.state.parts.workshop, &self.engine.plan.layout);
        let stocks = (self.experiment().stocks().iter().enumerate()).map(|(at, stock)| {
            StockState { id: stock.id, units: workshop.stock(layout, at).to_vec() }
        });
        ConstructionState {
            stocks: stocks.collect(),
            assemblies: workshop.begun().filter_map(|at| self.assembly(at)).collect(),
            births: workshop.born().filter_map(|at| self.birth(at)).collect(),
        }
    }

    fn assembly(self, at: usize) -> Option<Assembly> {
        let progress =
            self.state.parts.workshop.progress(at).filter(|progress| progress.born.is_none())?;
        let body = self.body(at, progress.variant);
        let mut copied = canonical_bytes(&body);
        if progress.edits == 0 {
            copied.truncate(progress.copied as usize);
        }
        Some(Assembly {
            blueprint: self.experiment().blueprints()[at].id,
            parent: self.engine.crew.member(progress.parent).id,
            material: progress.material,
            copied,
            wired: body.links[..progress.wired].to_vec(),
            edits: self.hashed_edits(at, progress.parent),
        })
    }

    fn birth(self, at: usize) -> Option<Birth> {
        let progress = self.state.parts.workshop.progress(at)?;
        Some(Birth {
            blueprint: self.experiment().blueprints()[at].id,
            parent: self.engine.crew.member(progress.parent).id,
            material: progress.material,
            tick: progress.born?,
            body: self.body(at, progress.variant),
            edits: self.hashed_edits(at, progress.parent),
        })
    }

    fn hashed_edits(self, blueprint: usize, parent: usize) -> Vec<Edit> {
        let (actor, mut variant) = (self.engine.crew.member(parent).id, Variant::default());
        let (hash, mut latest) = (|variant| Hash::of(&self.body(blueprint, variant)), None);
        let record = |edit: &crewlab_construct::Edit| {
            let before_hash = latest.unwrap_or_else(|| hash(variant));
            variant = variant.after(edit);
            let after_hash = *latest.insert(hash(variant));
            let crewlab_construct::Edit { tick, rule, slot, value, bytes, .. } = *edit;
            Edit { tick, actor, rule, slot, value, before_hash, after_hash, bytes_written: bytes }
        };
        self.state.parts.workshop.edits(blueprint).map(record).collect()
    }

    fn body(self, blueprint: usize, variant: Variant) -> Body {
        let mut body = self.experiment().blueprints()[blueprint].body.clone();
        body.cell.program = variant.program(self.engine.child_program(blueprint));
        body
    }
}

impl CellView<'_> {
    /// A copy of the cell's state.
    pub fn snapshot(self) -> CellState {
        CellState {
            id: self.id(),
            position: self.position(),
            heading: self.heading(),
            memory: self.memory(),
            evidence: self.evidence(),
            cargo: self.cargo(),
            inbox: Port::ALL.map(|port| self.inbox(port)),
            material: self.material(),
        }
    }
}
