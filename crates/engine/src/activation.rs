//! One cell's turn: select a rule, act, remember.

use crewlab_experiment::{BlueprintId, Point};
use crewlab_rules::Stage;
use crewlab_trace::{Activation, Failure, Status};
use crewlab_world::Allowance;

use crate::action::Turn;
use crate::crew::Member;
use crate::decision::{Choice, Memo};
use crate::state::Habitat;
use crate::{Effect, Engine, Observer, State};

impl Engine {
    /// Gives an error only when the run's fuel has ended.
    #[inline(always)]
    pub(crate) fn activate(
        &self,
        state: &mut State,
        cell: usize,
        memo: &mut Memo,
        observer: &mut impl Observer,
    ) -> Result<(), Failure> {
        let (member, tick, work_before) = (self.crew.member(cell), state.tick, state.work());
        let position_before = state.habitat.world.cell(cell).position();
        let (habitat, mut choice) = (&mut state.habitat, Choice::NONE);
        let result = state.meter.allow(
            self.experiment().activation_fuel.into(),
            #[inline(always)]
            |bill| {
                choice = self.select(habitat, cell, member, memo, bill)?;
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
        cell: usize,
        member: Member,
        memo: &mut Memo,
        bill: &mut Allowance,
    ) -> Result<Choice, Failure> {
        let (world, prepared) = (&habitat.world, self.crew.prepared(member));
        let (senses, position) = (world.cell(cell).senses(), world.cell(cell).position());
        let senses = prepared.look(senses, |direction| {
            world.is_obstructed(&self.plan.layout, position, senses.heading().turned(direction))
        });
        let stage = |blueprint| self.stage_from(habitat, position, blueprint);
        let stage_by_id = |id: BlueprintId| stage(self.experiment().blueprint_index(id)?);
        let decision =
            memo.recall(prepared.situation(senses, stage), || prepared.decide(senses, stage_by_id));
        let closed_edges = world.barriers().closed_count();
        if !bill.pay_all(decision.charges(closed_edges)) {
            std::hint::cold_path();
            prepared.pay_in_order(senses, stage_by_id, closed_edges, bill)?;
        }
        Ok(decision.choice)
    }

    /// The stage of a blueprint as a cell at `position` senses it.
    fn stage_from(&self, habitat: &Habitat, position: Point, blueprint: usize) -> Option<Stage> {
        let is_adjacent = position.is_adjacent(self.catalog.site(blueprint));
        is_adjacent.then(|| habitat.workshop.stage(&self.catalog, blueprint))
    }
}
