//! One cell's turn: select a rule, act, remember.

use crewlab_experiment::BlueprintId;
use crewlab_rules::{Senses, Stage};
use crewlab_trace::{Activation, Failure, Status};
use crewlab_world::Allowance;

use crate::action::Turn;
use crate::crew::Member;
use crate::decision::{Choice, Decision, Memo};
use crate::state::Habitat;
use crate::{Effect, Engine, Observer, State};

/// What a cell will decide, unless it looks around.
///
/// No cell can change another's memory, load or ports within a tick, so most decisions can be made
/// ahead of their turn. Making a batch of them has no branch to mispredict and no load that waits
/// for another cell's, and a turn then knows its action at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    cell: usize,
    member: Member,
    decision: Decision,
}

impl Forecast {
    pub(crate) const BLANK: Self =
        Self { cell: 0, member: Member::BLANK, decision: Decision::WAIT };
}

impl Engine {
    #[inline(always)]
    pub(crate) fn forecast(&self, habitat: &Habitat, cell: usize, memo: &mut Memo) -> Forecast {
        let (member, senses) = (self.crew.member(cell), habitat.world.cell(cell).senses());
        let prepared = self.crew.prepared(member);
        let decision =
            *memo.recall(Some(prepared.alone(senses)), || prepared.decide(senses, |_| None));
        Forecast { cell, member, decision }
    }

    /// Gives an error only when the run's fuel has ended.
    #[inline(always)]
    pub(crate) fn activate(
        &self,
        state: &mut State,
        forecast: &mut Forecast,
        limit: u64,
        memo: &mut Memo,
        observer: &mut impl Observer,
    ) -> Result<(), Failure> {
        let (cell, member, tick, work_before) =
            (forecast.cell, forecast.member, state.tick, state.work());
        let position_before = state.habitat.world.cell(cell).position();
        let (habitat, mut choice) = (&mut state.habitat, Choice::NONE);
        let result = state.meter.allow(
            limit,
            #[inline(always)]
            |bill| {
                choice = self.select(habitat, forecast, memo, bill)?;
                let (mobile, remember) = (member.mobile, choice.remember);
                Turn { engine: self, habitat, bill, observer, cell, mobile, tick, remember }
                    .take(choice.action)
            },
        );
        match result {
            Err(Failure::FuelExhausted) => state.status = Status::FuelExhausted,
            Err(Failure::ActivationLimit) => state.status = Status::ActivationLimit,
            _ => {}
        }
        let record = Activation {
            cell: member.id,
            rule: choice.rule,
            action: choice.action,
            success: result.is_ok(),
            error: result.err(),
            position_before,
            position_after: state.habitat.world.cell(cell).position(),
            work_before,
            work_after: state.work(),
        };
        observer.activation(&record, result.unwrap_or(Effect::None), self.view(state));
        match result {
            Err(stop @ Failure::FuelExhausted) => Err(stop),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn select(
        &self,
        habitat: &Habitat,
        forecast: &mut Forecast,
        memo: &mut Memo,
        bill: &mut Allowance,
    ) -> Result<Choice, Failure> {
        let Forecast { cell, member, ref mut decision } = *forecast;
        if decision.looks_around() {
            let (prepared, senses) =
                (self.crew.prepared(member), self.surroundings(habitat, cell, member));
            let situation =
                prepared.situation(senses, |blueprint| self.stage(habitat, cell, blueprint));
            *decision = *memo.recall(situation, || {
                prepared.decide(senses, |id| self.stage_of(habitat, cell, id))
            });
        }
        let closed_edges = habitat.world.barriers().closed_count();
        if !bill.pay_all(decision.charges(closed_edges)) {
            std::hint::cold_path();
            let (prepared, senses) =
                (self.crew.prepared(member), self.surroundings(habitat, cell, member));
            prepared.pay_in_order(
                senses,
                |id| self.stage_of(habitat, cell, id),
                closed_edges,
                bill,
            )?;
        }
        Ok(decision.choice)
    }

    /// A cell's senses, with the obstacles that its program asks about.
    #[inline(always)]
    fn surroundings(&self, habitat: &Habitat, cell: usize, member: Member) -> Senses {
        let (world, live) = (&habitat.world, habitat.world.cell(cell));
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

    fn stage_of(&self, habitat: &Habitat, cell: usize, blueprint: BlueprintId) -> Option<Stage> {
        self.stage(habitat, cell, self.experiment().blueprint_index(blueprint)?)
    }

    /// The stage of a blueprint as a cell senses it.
    fn stage(&self, habitat: &Habitat, cell: usize, blueprint: usize) -> Option<Stage> {
        let is_adjacent =
            habitat.world.cell(cell).position().is_adjacent(self.catalog.site(blueprint));
        is_adjacent.then(|| habitat.workshop.stage(&self.catalog, blueprint))
    }
}
