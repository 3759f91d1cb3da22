//! One cell's turn: select a rule, act, remember.

use crewlab_experiment::{BlueprintId, Point};
use crewlab_net::Outlet;
use crewlab_rules::{Action, BitSource, Senses, Site};
use crewlab_trace::{Activation, Failure, Status};

use crate::crew::Member;
use crate::decision::{Choice, Decision, Memo};
use crate::state::Parts;
use crate::{Effect, Engine, Observer, State};

/// What a cell will decide, unless it looks around.
///
/// No cell can change another's memory, load or ports within a tick, so most decisions can be made
/// ahead of their turn. Making a batch of them has no branch to mispredict and no load that waits
/// for another cell's, and a turn then knows its action at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    cell: u16,
    /// Whether it is a child whose directions were edited.
    is_varied: bool,
    member: Member,
    decision: Decision,
}

impl Forecast {
    pub(crate) const BLANK: Self =
        Self { cell: 0, is_varied: false, member: Member::BLANK, decision: Decision::WAIT };
}

/// Where a cell stood, and what the run had cost, before a turn.
type Before = (Point, u64);

impl Engine {
    #[inline(always)]
    pub(crate) fn forecast(&self, parts: &Parts, cell: u16, memo: &mut Memo) -> Forecast {
        let member = self.crew.member(cell.into());
        let (prepared, senses) =
            (self.crew.prepared(member), parts.world.cell(cell.into()).senses());
        let decision =
            *memo.recall(Some(prepared.alone(senses)), || prepared.decide(senses, |_| None));
        Forecast { cell, is_varied: false, member, decision }
    }

    /// Corrects the forecast of a cell that was built. Out of line and in place, so that every other
    /// forecast is copied whole and not field by field.
    #[inline(never)]
    pub(crate) fn apply_edits(&self, parts: &Parts, forecast: &mut Forecast) {
        let variant = self.variant(&parts.workshop, forecast.cell.into());
        if !variant.is_declared() {
            forecast.is_varied = true;
            forecast.decision.choice.vary(variant);
        }
    }

    /// Asks the processor for what a forecast of `cell` will read.
    #[inline(always)]
    pub(crate) fn prefetch_cell(&self, parts: &Parts, cell: usize) {
        prefetch_index::prefetch_index(self.crew.members(), cell);
        parts.world.prefetch_cell(cell);
        parts.network.prefetch_cell(&self.plan.wiring, cell);
    }

    /// Asks the processor for what the forecast action will read.
    #[inline(always)]
    pub(crate) fn prefetch_action(&self, parts: &Parts, forecast: &Forecast) {
        let (Parts { world, network, .. }, cell) = (parts, forecast.cell as usize);
        match forecast.decision.choice.action {
            Action::Move { .. } => world.prefetch_step(&self.plan.layout, cell),
            Action::Pickup | Action::Drop => world.prefetch_transfer(&self.plan.layout, cell),
            Action::TakeMessage { port, .. } => network.prefetch_signal(cell, port),
            Action::Send { port, bit } => {
                network.prefetch_emission(&self.plan.wiring, Outlet::Cell(cell, port));
                if let BitSource::Message { port } = bit {
                    network.prefetch_signal(cell, port);
                }
            }
            Action::Wait
            | Action::Turn { .. }
            | Action::WriteMemory { .. }
            | Action::Route { .. }
            | Action::GatherMaterial { .. }
            | Action::Build { .. }
            | Action::Activate { .. }
            | Action::EditDirection { .. } => {}
        }
    }

    /// Gives an error only when the run's fuel has ended.
    #[inline(always)]
    pub(crate) fn activate(
        &self,
        state: &mut State,
        Forecast { cell, is_varied, member, decision }: &Forecast,
        limit: u64,
        memo: &mut Memo,
        observer: &mut impl Observer,
    ) -> Result<(), Failure> {
        let (cell, member) = (*cell as usize, *member);
        let varied;
        let decision = match decision.looks_around() {
            true if *is_varied => {
                varied = self.look_and_vary(&state.parts, cell, member, memo);
                &varied
            }
            true => self.look_and_decide(&state.parts, cell, member, memo),
            false => decision,
        };
        let closed_edges = state.parts.world.barriers().closed_count();
        let most = decision.most(closed_edges);
        if most > limit.min(state.meter.left()) {
            return self.activate_on_a_budget(state, cell, limit, observer);
        }
        let before = (state.parts.world.cell(cell).position(), state.work());
        let (parts, tick, choice) = (&mut state.parts, state.tick, &decision.choice);
        let done = state.meter.trust(
            most,
            #[inline(always)]
            |bill| {
                decision.pay(closed_edges, bill);
                self.act(parts, (cell, tick), choice, bill, observer)
            },
        );
        self.report(state, (cell, member), choice, before, done, observer);
        Ok(())
    }

    /// The same turn, for a cell that is driven or that a budget may stop. It is rare, so one copy
    /// serves all observers.
    #[cold]
    #[inline(never)]
    fn activate_on_a_budget(
        &self,
        state: &mut State,
        cell: usize,
        limit: u64,
        observer: &mut dyn Observer,
    ) -> Result<(), Failure> {
        let before = (state.parts.world.cell(cell).position(), state.work());
        let (parts, tick, member) = (&mut state.parts, state.tick, self.crew.member(cell));
        let mut choice = Choice::NONE;
        let done = state.meter.allow(limit, |bill| {
            let prepared = self.crew.prepared(member);
            if let Some(seat) = prepared.seat {
                choice = self.pay_for_chosen((prepared, seat), tick, bill)?;
                return self.act(parts, (cell, tick), &choice, bill, observer);
            }
            choice = prepared.pay_in_order(
                self.surroundings(parts, cell, member),
                |id| self.site_of(parts, cell, id),
                parts.world.barriers().closed_count(),
                bill,
            )?;
            choice.vary(self.variant(&parts.workshop, cell));
            self.act(parts, (cell, tick), &choice, bill, observer)
        });
        match done {
            Err(Failure::FuelExhausted) => state.status = Status::FuelExhausted,
            Err(Failure::ActivationLimit) => state.status = Status::ActivationLimit,
            _ => {}
        }
        self.report(state, (cell, member), &choice, before, done, observer);
        match done {
            Err(stop @ Failure::FuelExhausted) => Err(stop),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn report(
        &self,
        state: &State,
        (cell, member): (usize, Member),
        choice: &Choice,
        (position_before, work_before): Before,
        done: Result<Effect, Failure>,
        observer: &mut (impl Observer + ?Sized),
    ) {
        let record = Activation {
            cell: member.id,
            rule: choice.rule,
            action: choice.action,
            success: done.is_ok(),
            error: done.err(),
            position_before,
            position_after: state.parts.world.cell(cell).position(),
            work_before,
            work_after: state.work(),
        };
        observer.activation(&record, done.unwrap_or(Effect::None), self.view(state));
    }

    #[inline(always)]
    fn look_and_decide<'a>(
        &self,
        parts: &Parts,
        cell: usize,
        member: Member,
        memo: &'a mut Memo,
    ) -> &'a Decision {
        let (prepared, senses) =
            (self.crew.prepared(member), self.surroundings(parts, cell, member));
        let situation = prepared.situation(senses, |blueprint| self.site(parts, cell, blueprint));
        memo.recall(situation, || prepared.decide(senses, |id| self.site_of(parts, cell, id)))
    }

    #[inline(never)]
    fn look_and_vary(
        &self,
        parts: &Parts,
        cell: usize,
        member: Member,
        memo: &mut Memo,
    ) -> Decision {
        let mut decision = *self.look_and_decide(parts, cell, member, memo);
        decision.choice.vary(self.variant(&parts.workshop, cell));
        decision
    }

    /// A cell's senses, with the obstacles that its program asks about.
    #[inline(always)]
    fn surroundings(&self, parts: &Parts, cell: usize, member: Member) -> Senses {
        let (world, live) = (&parts.world, parts.world.cell(cell));
        self.crew.prepared(member).look(
            live.senses(),
            #[inline(always)]
            |direction| {
                world.is_obstructed(
                    &self.plan.layout,
                    live.position(),
                    live.senses().heading().turned(direction),
                )
            },
        )
    }

    pub(crate) fn site_of(
        &self,
        parts: &Parts,
        cell: usize,
        blueprint: BlueprintId,
    ) -> Option<Site> {
        self.site(parts, cell, self.experiment().blueprint_index(blueprint)?)
    }

    /// A blueprint's site as a cell senses it.
    pub(crate) fn site(&self, parts: &Parts, cell: usize, blueprint: usize) -> Option<Site> {
        let is_adjacent =
            parts.world.cell(cell).position().is_adjacent(self.catalog.site(blueprint));
        is_adjacent.then(|| parts.workshop.site(&self.catalog, cell, blueprint))
    }
}
