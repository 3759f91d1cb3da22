//! Reading a state.

use std::hash::Hasher;

use crewlab_construct::Edit;
use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, DepotId, Edge, Heading, LinkId, Point, Port, Program, Slot,
    SourceId, Spark, SparkId, StockId, Tick, TokenId, ValidExperiment, ValveId,
};
use crewlab_rules::Stage;
use crewlab_trace::{BeaconState, Costs, Delivery, Service, Signal, Status};
use crewlab_world::{LiveCell, Stations};

use crate::{Engine, State};

/// A state, read by the ids that its experiment declares. An id that names nothing gives `None`.
///
/// Nothing here allocates but [`snapshot`](Self::snapshot) and [`program`](Self::program).
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) state: &'a State,
}

impl Engine {
    /// Reads `state`.
    #[inline]
    pub fn view<'a>(&'a self, state: &'a State) -> View<'a> {
        View { engine: self, state }
    }
}

impl<'a> View<'a> {
    /// The experiment that is running.
    #[inline]
    pub fn experiment(self) -> &'a ValidExperiment {
        self.engine.experiment()
    }

    /// The tick that it is in, or has just ended.
    #[inline]
    pub fn tick(self) -> Tick {
        self.state.tick
    }

    /// Whether a budget has ended so far.
    #[inline]
    pub fn status(self) -> Status {
        self.state.status
    }

    /// Between ticks: whether the latest was paid for in full.
    #[inline]
    pub fn is_complete(self) -> bool {
        self.state.status != Status::FuelExhausted
    }

    /// Between ticks: whether the last tick has run, or fuel has ended.
    #[inline]
    pub fn is_over(self) -> bool {
        self.engine.is_over(self.state)
    }

    /// Between ticks: how many were paid for in full.
    pub fn ticks_completed(self) -> Tick {
        self.tick().saturating_sub((!self.is_complete()).into())
    }

    /// The work so far, by category.
    #[inline]
    pub fn costs(self) -> Costs {
        self.state.meter.costs()
    }

    /// The work so far.
    #[inline]
    pub fn work(self) -> u64 {
        self.state.work()
    }

    /// Between ticks: the work so far, plus what the next tick must pay to expire unread messages.
    /// States with equal [keys](Self::write_key) go on to add equally to this figure.
    #[inline]
    pub fn work_committed(self) -> u64 {
        let unread = if self.is_over() { 0 } else { self.state.parts.network.unread() };
        self.work().saturating_add(unread as u64)
    }

    /// A living cell.
    #[inline]
    pub fn cell(self, id: CellId) -> Option<CellView<'a>> {
        let index = self.experiment().cell_index(id)?;
        self.engine.birth_tick(&self.state.parts.workshop, index)?;
        Some(CellView { view: self, index })
    }

    /// The initial cells, then those born, in order of birth.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = CellView<'a>> + Clone {
        self.engine
            .living(&self.state.parts.workshop)
            .map(move |index| CellView { view: self, index })
    }

    /// Whether anything stops a step from `from`.
    pub fn is_obstructed(self, from: Point, heading: Heading) -> bool {
        let on_grid = from.x < self.experiment().width && from.y < self.experiment().height;
        !on_grid || self.state.parts.world.is_obstructed(&self.engine.plan.layout, from, heading)
    }

    #[inline]
    pub(crate) fn stations(self) -> &'a Stations {
        self.state.parts.world.stations()
    }

    /// What a source still holds, first to leave first.
    #[inline]
    pub fn source(self, id: SourceId) -> Option<&'a [Spark]> {
        Some(self.stations().source(&self.engine.plan.layout, self.experiment().source_index(id)?))
    }

    /// What a depot holds, first to leave first.
    #[inline]
    pub fn depot(self, id: DepotId) -> Option<impl ExactSizeIterator<Item = Spark> + Clone + 'a> {
        Some(self.stations().depot(self.experiment().depot_index(id)?))
    }

    /// A beacon.
    #[inline]
    pub fn beacon(self, id: BeaconId) -> Option<&'a BeaconState> {
        Some(&self.beacons()[self.experiment().beacon_index(id)?])
    }

    /// Every beacon, in the experiment's order.
    #[inline]
    pub fn beacons(self) -> &'a [BeaconState] {
        self.stations().beacons()
    }

    /// Whether any beacon has ever been without charge.
    #[inline]
    pub fn any_beacon_exhausted(self) -> bool {
        self.stations().any_exhausted()
    }

    /// Every delivery so far, in order.
    #[inline]
    pub fn deliveries(self) -> &'a [Delivery] {
        self.stations().deliveries()
    }

    /// Whether a valve is on.
    pub fn valve_enabled(self, id: ValveId) -> Option<bool> {
        Some(self.stations().valve(self.experiment().valve_index(id)?))
    }

    /// Whether a link is on, or will be when it is born.
    pub fn link_enabled(self, id: LinkId) -> Option<bool> {
        Some(self.state.parts.network.is_enabled(self.experiment().link_index(id)?))
    }

    /// The signals in flight, in queue order. Those sent in the latest tick come last.
    #[inline]
    pub fn pending(
        self,
    ) -> impl DoubleEndedIterator<Item = Signal> + ExactSizeIterator + Clone + 'a {
        self.state.parts.network.pending(&self.engine.plan.wiring)
    }

    /// The edges that events have closed, sorted.
    pub fn closed_edges(self) -> impl Iterator<Item = Edge> + 'a {
        self.state.parts.world.barriers().closed(&self.engine.plan.layout)
    }

    /// The edges that faults block, sorted, each with the last tick in which it obstructs.
    pub fn blocked_edges(self) -> &'a [(Edge, Tick)] {
        self.state.parts.world.barriers().blocked()
    }

    /// The links that [`Engine::strike`] has taken down, each with the last tick that it loses.
    pub fn outages(self) -> impl Iterator<Item = (LinkId, Tick)> + 'a {
        let links = self.engine.plan.wiring.wires();
        self.state.parts.network.outages().iter().map(|&(link, last)| (links[link].id, last))
    }

    /// What a stock still holds, first to leave first.
    pub fn stock(self, id: StockId) -> Option<&'a [TokenId]> {
        let stock = self.experiment().stock_index(id)?;
        Some(self.state.parts.workshop.stock(&self.engine.plan.layout, stock))
    }

    /// How far a blueprint has come.
    pub fn stage(self, id: BlueprintId) -> Option<Stage> {
        let blueprint = self.experiment().blueprint_index(id)?;
        Some(self.state.parts.workshop.stage(&self.engine.catalog, blueprint))
    }

    /// The cell that began a blueprint.
    pub fn parent(self, id: BlueprintId) -> Option<CellId> {
        let progress =
            self.state.parts.workshop.progress(self.experiment().blueprint_index(id)?)?;
        Some(self.engine.crew.member(progress.parent).id)
    }

    /// The edits to a blueprint's copy, in order.
    pub fn edits(self, id: BlueprintId) -> impl Iterator<Item = &'a Edit> + Clone {
        let blueprint = self.experiment().blueprint_index(id);
        blueprint.into_iter().flat_map(|at| self.state.parts.workshop.edits(at))
    }

    /// The program of a cell, born or not, with the edits so far. It allocates if there are any.
    pub fn program(self, id: CellId) -> Option<Program> {
        let cell = self.experiment().cell_index(id)?;
        let variant = self.engine.variant(&self.state.parts.workshop, cell);
        Some(variant.program(self.engine.crew.program(cell)))
    }

    /// How the beacons have fared. It cannot have passed before the last tick has ended.
    pub fn service(self) -> Service {
        let (experiment, layout, stations) =
            (self.experiment(), &self.engine.plan.layout, self.stations());
        let mut beacons = self.beacons().iter().zip(&experiment.beacons);
        let quotas_met =
            beacons.all(|(state, beacon)| state.delivered >= beacon.required_deliveries);
        let waiting: usize =
            (0..experiment.sources.len()).map(|at| stations.source(layout, at).len()).sum();
        let stored: usize = (0..experiment.depots.len()).map(|at| stations.depot(at).len()).sum();
        let carried = self.cells().filter(|cell| cell.cargo().is_some()).count();
        let conserved =
            waiting + stored + carried + self.deliveries().len() == layout.spark_count();
        // Only a drain lowers a charge, and one that reaches 0 marks the beacon for good.
        let all_beacons_positive = !self.any_beacon_exhausted();
        let finished = self.status() == Status::Complete && self.tick() == experiment.ticks;
        let passed = all_beacons_positive && quotas_met && conserved && finished;
        Service { all_beacons_positive, quotas_met, conserved, passed }
    }

    /// Between ticks: writes all that can affect what happens later, so that states with equal keys
    /// can be merged. Give it a hasher that keeps every byte, and keys compare exactly.
    ///
    /// Left out are work (see [`work_committed`](Self::work_committed)), signal ids, when a signal
    /// was sent if that was before this tick, messages about to expire unread, the list of
    /// deliveries, the tick and token of each birth, and which edits made a child what it is. A monitor
    /// that cares about one of those keeps it in its own state.
    pub fn write_key(self, key: &mut impl Hasher) {
        key.write_u32(self.tick() << 2 | self.status() as u32);
        for beacon in self.beacons() {
            key.write_u32(beacon.charge);
            key.write_u32(beacon.delivered << 1 | u32::from(beacon.exhausted));
        }
        self.write_crew_key(key);
    }

    /// The part of [the key](Self::write_key) that cells can feel, which has neither the tick nor the
    /// beacons. Once the last event is past, equal keys at any two ticks can go on in the same ways.
    pub fn write_crew_key(self, key: &mut impl Hasher) {
        let (parts, tick) = (&self.state.parts, self.tick());
        parts.world.write_key(tick, key);
        parts.network.write_key(tick, key);
        parts.workshop.write_key(key);
        self.state.roster.write_key(tick, key);
    }
}

/// One living cell of a [`View`].
#[derive(Clone, Copy, Debug)]
pub struct CellView<'a> {
    pub(crate) view: View<'a>,
    pub(crate) index: usize,
}

impl<'a> CellView<'a> {
    #[inline]
    fn live(self) -> &'a LiveCell {
        self.view.state.parts.world.cell(self.index)
    }

    /// Its id.
    #[inline]
    pub fn id(self) -> CellId {
        self.view.engine.crew.member(self.index).id
    }

    /// Whether it can move.
    #[inline]
    pub fn is_mobile(self) -> bool {
        self.live().is_mobile()
    }

    /// Between ticks: whether a pause or a stop takes away its next turn.
    pub fn is_resting(self) -> bool {
        self.view.state.roster.is_resting(self.index as u16)
    }

    /// The spark that it would pick up, if it stands on a source that has one.
    pub fn spark_underfoot(self) -> Option<Spark> {
        let planned =
            self.view.state.parts.world.plan_pickup(&self.view.engine.plan.layout, self.index);
        planned.ok().map(|transfer| transfer.spark())
    }

    /// What it runs, before any edit: [`View::program`] has those.
    pub fn program(self) -> &'a Program {
        self.view.engine.crew.program(self.index)
    }

    /// Its tile.
    #[inline]
    pub fn position(self) -> Point {
        self.live().position()
    }

    /// The way it faces.
    #[inline]
    pub fn heading(self) -> Heading {
        self.live().senses().heading()
    }

    /// Its memory.
    #[inline]
    pub fn memory(self) -> [u8; 4] {
        Slot::ALL.map(|slot| self.live().senses().memory(slot))
    }

    /// The provenance of each byte of memory.
    #[inline]
    pub fn evidence(self) -> [Option<SparkId>; 4] {
        Slot::ALL.map(|slot| self.view.state.parts.world.evidence(self.index, slot))
    }

    /// The spark that it carries.
    #[inline]
    pub fn cargo(self) -> Option<Spark> {
        self.view.state.parts.world.cargo(self.index)
    }

    /// The token that it holds.
    #[inline]
    pub fn material(self) -> Option<TokenId> {
        self.view.state.parts.world.material(self.index)
    }

    /// The signal that waits at `port`.
    #[inline]
    pub fn inbox(self, port: Port) -> Option<Signal> {
        self.view.state.parts.network.inbox(&self.view.engine.plan.wiring, self.index, port)
    }
}
