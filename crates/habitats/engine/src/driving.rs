//! Cells whose rule is chosen from outside.
//!
//! A driven cell's program is a menu of rules with no conditions, and the engine holds the choice for
//! each tick. So whatever reads a turn, be it an auditor, a monitor or a story, reads it as any other.

use crewlab_experiment::{BlueprintId, CellId, Tick, ValidExperiment};
use crewlab_rules::{Relative, Senses, Site};
use crewlab_source::Diagnostic;
use crewlab_trace::{Category, Failure};
use crewlab_world::{Allowance, Bill};

use crate::decision::{Choice, Prepared};
use crate::{Engine, View};

impl Engine {
    /// Loads `experiment` with `cells` left to [`choose`](Self::choose).
    ///
    /// # Errors
    /// `invalid_drive`, unless they are distinct initial cells whose rules have no conditions.
    pub fn driving(experiment: &ValidExperiment, cells: &[CellId]) -> Result<Self, Diagnostic> {
        let mut engine = Self::new(experiment);
        for (seat, &id) in cells.iter().enumerate() {
            let refuse = |why| Diagnostic::error("invalid_drive", format!("cell {id} {why}"));
            let cell = experiment.cell_index(id).filter(|&cell| cell < experiment.cells.len());
            let cell = cell.ok_or_else(|| refuse("is not there at the start"))?;
            let program = &experiment.cells[cell].program;
            if engine.crew.prepared(engine.crew.member(cell)).seat.is_some() {
                return Err(refuse("is named twice"));
            } else if program.rules().iter().any(|rule| !rule.when.is_empty()) {
                return Err(refuse("has a rule with a condition"));
            }
            engine.crew.seat(experiment, cell, seat);
        }
        engine.driving.cells = cells.to_vec();
        Ok(engine)
    }

    /// The cells that are driven.
    pub fn driven(&self) -> &[CellId] {
        &self.driving.cells
    }

    /// All that was given to [`choose`](Self::choose), in order.
    pub fn choices(&self) -> &[u8] {
        &self.driving.choices
    }

    /// Settles the first tick that has no choices yet: for each driven cell, its rule from 1, or 0 to
    /// wait. In a tick that is never settled, they all wait.
    ///
    /// # Errors
    /// `invalid_action`. Then nothing changes.
    pub fn choose(&mut self, rules: &[u8]) -> Result<(), Diagnostic> {
        let refuse = |why: String| Err(Diagnostic::error("invalid_action", why));
        let (given, needed) = (rules.len(), self.driven().len());
        if given != needed {
            return refuse(format!("each driven cell needs one action: {needed}, not {given}"));
        }
        for (&id, &rule) in self.driven().iter().zip(rules) {
            let last = self.program(id).map_or(0, |program| program.rules().len());
            if usize::from(rule) > last {
                return refuse(format!("cell {id} has the actions 0 to {last}, not {rule}"));
            }
        }
        self.driving.choices.extend_from_slice(rules);
        Ok(())
    }

    /// Starts the turn of the cell in `seat`, at the price of a program that has only the chosen rule.
    pub(crate) fn pay_for_chosen(
        &self,
        (prepared, seat): (&Prepared, usize),
        tick: Tick,
        bill: &mut Allowance,
    ) -> Result<Choice, Failure> {
        let chosen = self.choices().chunks(self.driven().len()).nth(tick as usize - 1);
        bill.pay(Category::Scheduling, 1)?;
        bill.pay(Category::Checking, 1)?;
        Ok(prepared.choice(chosen.and_then(|rules| usize::from(rules[seat]).checked_sub(1))))
    }
}

impl View<'_> {
    /// All that the conditions of a cell could test, apart from sites.
    pub fn senses(self, id: CellId) -> Option<Senses> {
        let cell = self.state.parts.world.cell(self.experiment().cell_index(id)?);
        Some(Relative::ALL.into_iter().fold(cell.senses(), |senses, way| {
            let heading = senses.heading().turned(way);
            senses.with_blocked(way, self.is_obstructed(cell.position(), heading))
        }))
    }

    /// The site of `blueprint` as a cell senses it, if it stands beside that.
    pub fn site(self, id: CellId, blueprint: BlueprintId) -> Option<Site> {
        self.engine.site_of(&self.state.parts, self.experiment().cell_index(id)?, blueprint)
    }
}
