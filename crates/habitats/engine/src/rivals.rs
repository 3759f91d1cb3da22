//! Which cells can affect each other in the coming tick.
//!
//! No cell can change what another remembers, holds or has heard, so turns meet only in a few shared
//! things. Each turn **claims** those that it may read or write. What a cell does can depend on what
//! it reads, so claims are gathered again, with all that another cell may write taken as unknown,
//! until they stop growing. Two turns with no claim at odds commute, wherever in the tick they come.

use crewlab_experiment::{CellId, Point};
use crewlab_net::Outlet;
use crewlab_rules::{Action, Condition, Relative, Stage, Subject};
use crewlab_world::Handover;

use crate::tick::Scratch;
use crate::{CellView, Engine, State};

const VALID: &str = "a valid program names only what exists";

/// How a turn bears on something that it shares. Turns that only read commute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It may change it.
    Write,
    /// It may depend on it.
    Read,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shared {
    /// Whether the tile is taken.
    Tile(Point),
    /// Where the cell stands.
    Place(usize),
    Depot(usize),
    Site(usize),
    /// The order of births, and which links exist.
    Births,
    /// The order of the signals for one input of one cell.
    Input(u16, usize),
    /// The last places in a queue that may fill.
    Queue,
    /// Whatever the caller's own monitor keeps.
    Monitor,
}

/// A thing, how it is used, and the place of the turn in the seed's order.
type Claim = (Shared, Access, usize);

/// The cells of one tick whose order may matter, from [`Engine::rivals`].
#[derive(Clone, Debug, Default)]
pub struct Rivals {
    /// In the seed's order.
    cells: Vec<CellId>,
    /// Places in `cells`, the lesser first.
    pairs: Vec<(usize, usize)>,
}

impl Engine {
    /// Between ticks: the cells whose order in the next may change the state or the work, as long as
    /// fuel lasts. `monitor` says how an action bears on any state of the caller's.
    pub fn rivals(
        &self,
        state: &State,
        monitor: impl Fn(CellView<'_>, Action) -> Option<Access>,
    ) -> Rivals {
        let mut rivals = Rivals::default();
        Scratch::with(|Scratch { order, probe, .. }| {
            let probe = probe.get_or_insert_with(|| state.clone());
            probe.clone_from(state);
            probe.tick += 1;
            if self.is_over(state) || self.before_turns(probe, &mut ()).is_err() {
                return;
            }
            let view = self.view(probe);
            let cells = self.seeded_order(probe.tick, order).iter();
            let cells = cells.filter_map(|&cell| view.cell(self.crew.member(cell.into()).id));
            let cells: Vec<_> = cells.filter(|cell| !cell.is_resting()).collect();
            rivals = Rivals::new(&cells, &self.claims(probe, &cells, &monitor));
        });
        rivals
    }

    /// Sorted, so that those on one thing are together and its writers first.
    fn claims(&self, state: &State, cells: &[CellView<'_>], monitor: Monitor<'_>) -> Vec<Claim> {
        let mut known = Vec::new();
        loop {
            let (mut claims, mut signals) = (Vec::with_capacity(4 * cells.len()), Vec::new());
            for (turn, &cell) in cells.iter().enumerate() {
                let (engine, known, claims) = (self, &known[..], &mut claims);
                let mut forecast =
                    Forecast { engine, state, cell, turn, known, claims, signals: 0 };
                forecast.choose(monitor);
                signals.extend((forecast.signals > 0).then_some((turn, forecast.signals)));
            }
            let sent: usize = signals.iter().map(|&(_, count)| count).sum();
            if self.view(state).pending().len() + sent > self.experiment().queue_capacity as usize {
                claims
                    .extend(signals.iter().map(|&(turn, _)| (Shared::Queue, Access::Write, turn)));
            }
            claims.sort_unstable();
            claims.dedup();
            if claims == known || at_odds(&claims).next().is_none() {
                return claims;
            }
            known = claims;
        }
    }
}

type Monitor<'a> = &'a dyn Fn(CellView<'_>, Action) -> Option<Access>;

/// Each pair of turns of which one may write what the other uses.
fn at_odds(claims: &[Claim]) -> impl Iterator<Item = (usize, usize)> {
    claims.chunk_by(|one, other| one.0 == other.0).flat_map(|users| {
        let writers = users.iter().take_while(|claim| claim.1 == Access::Write);
        let pairs =
            writers.flat_map(move |writer| users.iter().map(move |user| (writer.2, user.2)));
        pairs.filter(|(one, other)| one != other)
    })
}

/// Gathers the claims of one turn.
struct Forecast<'a> {
    engine: &'a Engine,
    /// As the first turn will find it.
    state: &'a State,
    cell: CellView<'a>,
    turn: usize,
    /// The claims of the round before.
    known: &'a [Claim],
    claims: &'a mut Vec<Claim>,
    /// At least as many as it can queue.
    signals: usize,
}

impl Forecast<'_> {
    fn write(&mut self, thing: Shared) {
        self.claims.push((thing, Access::Write, self.turn));
    }

    /// Says whether the turn is sure to find `thing` as it is now.
    fn read(&mut self, thing: Shared) -> bool {
        self.claims.push((thing, Access::Read, self.turn));
        let users = &self.known[self.known.partition_point(|claim| claim.0 < thing)..];
        let mut writers =
            users.iter().take_while(|claim| (claim.0, claim.1) == (thing, Access::Write));
        writers.all(|claim| claim.2 == self.turn)
    }

    /// Follows each rule that may be the first to apply.
    fn choose(&mut self, monitor: Monitor<'_>) {
        let variant = self.engine.variant(&self.state.parts.workshop, self.cell.index);
        let crew = &self.engine.crew;
        let is_driven = crew.prepared(crew.member(self.cell.index)).seat.is_some();
        'rules: for (at, rule) in (0..).zip(self.cell.program().rules()) {
            let mut is_sure = !is_driven;
            for &condition in &rule.when {
                match self.test(condition) {
                    Some(true) => {}
                    Some(false) => continue 'rules,
                    None => is_sure = false,
                }
            }
            let action = variant.action(at, rule.action);
            if self.act(action)
                && let Some(access) = monitor(self.cell, action)
            {
                self.claims.push((Shared::Monitor, access, self.turn));
            }
            if is_sure {
                return;
            }
        }
    }

    /// `None` if it depends on the order.
    fn test(&mut self, condition: Condition) -> Option<bool> {
        let (engine, parts, cell) = (self.engine, &self.state.parts, self.cell.index);
        let senses = parts.world.cell(cell).senses();
        match condition.subject() {
            Subject::Itself | Subject::Memory(_) | Subject::Input(_) => {
                Some(senses.satisfy(condition))
            }
            Subject::Way(direction) => {
                Some(senses.with_blocked(direction, self.look(direction)?).satisfy(condition))
            }
            Subject::Site(id) => {
                let blueprint = engine.experiment().blueprint_index(id).expect(VALID);
                let site = engine.site(parts, cell, blueprint);
                site.map_or(Some(false), |site| {
                    self.read(Shared::Site(blueprint)).then(|| site.satisfies(condition))
                })
            }
        }
    }

    fn tile(&self, direction: Relative) -> Option<Point> {
        self.cell.position().neighbour(self.cell.heading().turned(direction))
    }

    /// Whether the way is obstructed; `None` if that depends on the order.
    fn look(&mut self, direction: Relative) -> Option<bool> {
        let (here, heading) = (self.cell.position(), self.cell.heading().turned(direction));
        let is_sure = self.tile(direction).is_none_or(|tile| self.read(Shared::Tile(tile)));
        is_sure.then(|| self.cell.view.is_obstructed(here, heading))
    }

    /// Says whether the action may do anything.
    fn act(&mut self, action: Action) -> bool {
        let (experiment, parts, cell) =
            (self.engine.experiment(), &self.state.parts, self.cell.index);
        let blueprint = |id| experiment.blueprint_index(id).expect(VALID);
        match action {
            // Only the cell that stands on a source or a stock can reach it.
            Action::Wait
            | Action::Turn { .. }
            | Action::WriteMemory { .. }
            | Action::TakeMessage { .. }
            | Action::Pickup
            | Action::GatherMaterial { .. } => {}
            Action::Move { direction } => {
                if !self.cell.is_mobile() || self.look(direction) == Some(true) {
                    return false;
                }
                let tiles = self.tile(direction).into_iter().chain([self.cell.position()]);
                tiles.for_each(|tile| self.write(Shared::Tile(tile)));
                self.write(Shared::Place(cell));
            }
            Action::Send { port, .. } => self.emit(Outlet::Cell(cell, port)),
            Action::Drop => {
                let planned = parts.world.plan_drop(&self.engine.plan.layout, cell);
                let depot = match planned.map(|transfer| transfer.handover()) {
                    Ok(Handover::Store { depot, .. }) => Some(depot),
                    // A full one may have room by then.
                    Err(_) => {
                        experiment.depots.iter().position(|it| it.position == self.cell.position())
                    }
                    // Deliveries to a beacon commute.
                    Ok(
                        Handover::Pickup { .. } | Handover::Deliver { .. } | Handover::Route { .. },
                    ) => None,
                };
                if let Some(depot) = depot {
                    self.write(Shared::Depot(depot));
                    self.emit(Outlet::Depot(depot));
                }
            }
            Action::Route { valve, .. } => {
                let valve = &experiment.valves[experiment.valve_index(valve).expect(VALID)];
                let depot = experiment.depot_index(valve.depot).expect(VALID);
                if self.read(Shared::Depot(depot)) && parts.world.stations().depot(depot).len() == 0
                {
                    return false;
                }
                self.write(Shared::Depot(depot));
            }
            Action::Build { blueprint: id } => {
                self.write(Shared::Site(blueprint(id)));
                if self.cell.view.stage(id) == Some(Stage::Absent) {
                    self.write(Shared::Tile(self.engine.catalog.site(blueprint(id))));
                }
            }
            Action::EditDirection { blueprint: id, .. } => self.write(Shared::Site(blueprint(id))),
            Action::Activate { blueprint: id } => {
                self.write(Shared::Site(blueprint(id)));
                self.write(Shared::Births);
                for wire in
                    &self.engine.plan.wiring.wires()[self.engine.catalog.links(blueprint(id))]
                {
                    self.read(Shared::Place(wire.recipient.into()));
                    if let crewlab_net::Sender::Cell(sender) = wire.sender {
                        self.read(Shared::Place(sender.into()));
                    }
                }
            }
        }
        true
    }

    fn emit(&mut self, outlet: Outlet) {
        let wiring = &self.engine.plan.wiring;
        let (wires, has_unborn) = self.state.parts.network.outgoing(wiring, outlet);
        for wire in wires {
            self.signals += 1;
            self.write(Shared::Input(wire.recipient, wire.port.index()));
            if !wire.is_fixed {
                self.read(Shared::Place(wire.recipient.into()));
            }
        }
        if has_unborn && !self.read(Shared::Births) {
            // It may send on a newborn link, in a race with any other cell that does.
            self.signals += wiring.widest_fan() as usize;
            self.write(Shared::Births);
        }
    }
}

impl Rivals {
    /// The most orders that are listed for one tick.
    pub const ORDERS_MAX: usize = 1 << 13;

    /// More cells than this have more orders than are listed.
    const CELLS_MAX: usize = u32::BITS as usize;

    fn new(cells: &[CellView<'_>], claims: &[Claim]) -> Self {
        let mut turns = Vec::new();
        let mut place = |turn| {
            turns.iter().position(|&known| known == turn).unwrap_or_else(|| {
                turns.push(turn);
                turns.len() - 1
            })
        };
        // Past the limit, all that matters is that there are too many.
        let is_within =
            |&(one, other): &(usize, usize)| place(one).max(place(other)) < Self::CELLS_MAX;
        let mut pairs: Vec<_> = at_odds(claims).take_while(is_within).collect();
        turns.sort_unstable();
        let place = |turn| turns.partition_point(|&known| known < turn);
        pairs
            .iter_mut()
            .for_each(|pair| *pair = (place(pair.0.min(pair.1)), place(pair.0.max(pair.1))));
        pairs.sort_unstable();
        pairs.dedup();
        Self { cells: turns.iter().map(|&turn| cells[turn].id()).collect(), pairs }
    }

    /// For each way in which the rivals can be ordered but the seed's own, the cells that must
    /// [yield](crewlab_experiment::Fault::Yield) to bring it about; and whether those are all the ways.
    pub fn orders(&self) -> (Vec<Vec<CellId>>, bool) {
        let mut orders = Vec::new();
        let is_whole = self.cells.len() <= Self::CELLS_MAX
            && self.orient(&self.pairs, [0; Self::CELLS_MAX], &mut orders);
        orders.sort_by_key(Vec::len);
        (orders, is_whole)
    }

    /// Settles `pairs` in every way. For each cell, `before` has a bit for all known to precede it.
    fn orient(
        &self,
        mut pairs: &[(usize, usize)],
        before: [u32; Self::CELLS_MAX],
        orders: &mut Vec<Vec<CellId>>,
    ) -> bool {
        let precedes = |one: usize, other: usize| before[other] >> one & 1 == 1;
        while let Some((&(one, other), rest)) = pairs.split_first() {
            pairs = rest;
            if !precedes(one, other) && !precedes(other, one) {
                return [(one, other), (other, one)].into_iter().all(|(first, then)| {
                    let mut next = before;
                    for cell in (0..self.cells.len()).filter(|&it| it == then || precedes(then, it))
                    {
                        next[cell] |= before[first] | 1 << first;
                    }
                    self.orient(pairs, next, orders)
                });
            }
        }
        // A cell yields if it must follow a later one, or one that yields.
        let overtaken = (0..self.cells.len()).filter(|&cell| before[cell] >> cell != 0);
        let overtaken = overtaken.fold(0, |all, cell| all | 1 << cell);
        let yields = |&cell: &usize| (before[cell] | 1 << cell) & overtaken != 0;
        let mut yielding: Vec<usize> = (0..self.cells.len()).filter(yields).collect();
        yielding.sort_by_key(|&cell| before[cell].count_ones());
        if !yielding.is_empty() {
            orders.push(yielding.into_iter().map(|cell| self.cells[cell]).collect());
        }
        orders.len() < Self::ORDERS_MAX
    }
}
