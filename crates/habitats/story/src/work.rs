//! Where a run's work went.

use std::collections::BTreeMap;

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{Cell, CellId};
use crewlab_trace::Activation;
use serde::Serialize;

use crate::Story;

/// A run's work, in three parts that add up to its total.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Work {
    /// All of it.
    pub total: u64,
    /// Spent before tick 1, mostly on the bytes of the experiment.
    pub loading: u64,
    /// Spent between turns: on arrivals, events, beacons and each tick's audit.
    pub upkeep: u64,
    /// Spent in turns, by cell and then by rule. Rules that never fired are listed too.
    pub rules: Vec<Spending>,
}

/// The turns in which one cell fired one rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Spending {
    /// The cell's label.
    pub cell: String,
    /// The rule; none for the turns in which no rule fired.
    pub rule: Option<u8>,
    /// The rule's text.
    pub text: String,
    /// How many such turns there were.
    pub fired: u64,
    /// In how many the action failed.
    pub failed: u64,
    /// What they cost, with the testing of earlier rules.
    pub work: u64,
}

impl Story {
    /// The work of the whole run, with the rules of `only` that cell or else of every cell.
    pub fn work(&self, only: Option<CellId>) -> Work {
        let mut ledger = Ledger::default();
        let mut state = self.engine.start(&mut ledger);
        self.engine.advance(&mut state, self.last, &self.schedule, &mut ledger);
        let total = self.engine.view(&state).work();
        let in_turns: u64 = ledger.tallies.values().map(|tally| tally.work).sum();
        let rows = |&Cell { id, ref program, .. }: &Cell| {
            let program = self.engine.view(&state).program(id).unwrap_or_else(|| program.clone());
            let rules = (0..program.rules().len() as u8).map(Some);
            let idle = ledger.tallies.contains_key(&(id, None)).then_some(None);
            let tallies = &ledger.tallies;
            rules.chain(idle).map(move |rule| {
                let Tally { fired, failed, work } =
                    tallies.get(&(id, rule)).copied().unwrap_or_default();
                let fired_rule = rule.map(|at| &program.rules()[usize::from(at)]);
                let (cell, text) = (self.names.of(id), self.rule_text(id, fired_rule));
                Spending { cell, rule: rule.map(|at| at + 1), text, fired, failed, work }
            })
        };
        let cells = self.engine.experiment().all_cells();
        let rules =
            cells.filter(|cell| only.is_none_or(|id| id == cell.id)).flat_map(rows).collect();
        Work { total, loading: ledger.loading, upkeep: total - ledger.loading - in_turns, rules }
    }
}

#[derive(Default)]
struct Ledger {
    loading: u64,
    tallies: BTreeMap<(CellId, Option<u8>), Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    fired: u64,
    failed: u64,
    work: u64,
}

impl Observer for Ledger {
    fn activation(&mut self, turn: &Activation, _: Effect, _: View<'_>) {
        let tally = self.tallies.entry((turn.cell, turn.rule)).or_default();
        tally.fired += 1;
        tally.failed += u64::from(!turn.success);
        tally.work += turn.work_after - turn.work_before;
    }

    fn tick_ended(&mut self, view: View<'_>) {
        if view.tick() == 0 {
            self.loading = view.work();
        }
    }
}
