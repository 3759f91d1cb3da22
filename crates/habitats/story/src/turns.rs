//! What cells chose to do, and why.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{CellId, Names, Tick};
use crewlab_rules::Rule;
use crewlab_source::Diagnostic;
use crewlab_trace::Activation;
use serde::Serialize;

use crate::{SenseRecorder, Story, words};

/// One cell's turn, as a row of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Turn {
    /// When.
    pub tick: Tick,
    /// The cell's label.
    pub cell: String,
    /// The rule that fired, if any did.
    pub rule: Option<u8>,
    /// What it attempted.
    pub action: String,
    /// The word for why that failed, if it did.
    pub error: Option<&'static str>,
    /// Its column after the turn.
    pub x: u16,
    /// Its row after the turn.
    pub y: u16,
    /// What the turn cost.
    pub work: u64,
}

impl Turn {
    fn new(tick: Tick, turn: &Activation, names: &Names) -> Self {
        Self {
            tick,
            cell: names.of(turn.cell),
            rule: turn.rule.map(|rule| rule + 1),
            action: names.printer(turn.cell).action(turn.action),
            error: turn.error.map(|failure| failure.word()),
            x: turn.position_after.x,
            y: turn.position_after.y,
            work: turn.work_after - turn.work_before,
        }
    }
}

/// Ticks in a row in which one cell fired the same rule, with the same result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stretch {
    /// The first of them.
    pub first: Tick,
    /// The last of them.
    pub last: Tick,
    /// The rule, if any fired.
    pub rule: Option<u8>,
    /// The rule's text.
    pub text: String,
    /// Why its action failed, if it did.
    pub failure: Option<&'static str>,
}

/// Why a cell did what it did in one tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Why {
    /// The turn.
    pub turn: Turn,
    /// The text of the rule that fired.
    pub text: String,
    /// Why its action failed, if it did.
    pub failure: Option<&'static str>,
    /// The rules that were tried first, in order.
    pub passed_over: Vec<PassedOver>,
}

/// Each rule that was tried, with what came of it on the line below.
impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Turn { tick, cell, rule, work, .. } = &self.turn;
        writeln!(f, "{cell} at tick {tick}, for {work} work")?;
        for PassedOver { rule, text, because, .. } in &self.passed_over {
            writeln!(f, "  rule {rule:<2}  {text}\n           no: {because}")?;
        }
        let number = rule.map(|rule| format!("rule {rule}")).unwrap_or_default();
        write!(f, "  {number:7}  {}", self.text)?;
        match (self.failure, rule) {
            (Some(reason), _) => write!(f, "\n           fails: {reason}"),
            (None, Some(_)) => f.write_str("\n           fires"),
            (None, None) => Ok(()),
        }
    }
}

/// A rule that did not fire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PassedOver {
    /// Its number.
    pub rule: u8,
    /// Its text.
    pub text: String,
    /// The first of its conditions that did not hold.
    pub condition: String,
    /// What was so instead.
    pub because: String,
}

impl Story {
    /// The turns of `cell`, or of every cell, in the order they were taken.
    pub fn turns(&self, cell: Option<CellId>) -> impl Iterator<Item = Turn> + use<> {
        let names: Arc<Names> = self.names.clone();
        self.activations(cell).map(move |(tick, turn)| Turn::new(tick, &turn, &names))
    }

    /// The turns of `cell`, with repeats folded together.
    pub fn stretches(&self, cell: CellId) -> impl Iterator<Item = Stretch> + use<'_> {
        let mut turns = self.activations(Some(cell)).peekable();
        std::iter::from_fn(move || {
            let (first, turn) = turns.next()?;
            let mut last = first;
            while let Some((tick, _)) =
                turns.next_if(|(_, next)| (next.rule, next.error) == (turn.rule, turn.error))
            {
                last = tick;
            }
            let (rule, failure) = (turn.rule.map(|rule| rule + 1), turn.error.map(words::failure));
            Some(Stretch { first, last, rule, text: self.fired_text(&turn), failure })
        })
    }

    /// Which rule `cell` fired at `tick`, and why each earlier one did not.
    ///
    /// # Errors
    /// `out_of_range`, if the cell had no turn then.
    pub fn why(&self, cell: CellId, tick: Tick) -> Result<Why, Diagnostic> {
        self.check_tick(tick)?;
        let no_turn = |hint| {
            let message = format!("{} had no turn at tick {tick}", self.names.of(cell));
            Diagnostic::error("out_of_range", message).with_hint(hint)
        };
        let previous = tick.checked_sub(1).ok_or_else(|| no_turn("cells first act in tick 1"))?;
        let mut state = self.state_at(previous);
        let (view, mut recorder) =
            (self.engine.view(&state), SenseRecorder::new(self.engine.experiment()));
        let unborn = || no_turn("a built cell first acts in the tick after its birth");
        recorder.watch(view, [view.cell(cell).ok_or_else(unborn)?]);
        self.engine.advance(&mut state, tick, &self.schedule, &mut recorder);
        let skipped = || no_turn("it was paused or stopped, or the fuel had run out");
        let (sensed, turn) = recorder.take(cell).ok_or_else(skipped)?;

        let printer = self.names.printer(cell);
        let program = self.engine.view(&state).program(cell);
        let rules = program.as_ref().map_or(&[][..], |program| program.rules());
        let passed_over = (1..).zip(rules).map_while(|(number, rule)| {
            let unmet = sensed.unmet(rule)?;
            let (condition, because) =
                (printer.condition(unmet), sensed.instead(unmet, &self.names));
            Some(PassedOver { rule: number, text: printer.rule(rule), condition, because })
        });
        Ok(Why {
            turn: Turn::new(tick, &turn, &self.names),
            text: self.fired_text(&turn),
            failure: turn.error.map(words::failure),
            passed_over: passed_over.collect(),
        })
    }

    /// The rule of a turn. Its action is the turn's own, since a child's may have been edited.
    fn fired_text(&self, turn: &Activation) -> String {
        let declared = (self.engine.program(turn.cell).zip(turn.rule))
            .map(|(program, at)| program.rules()[usize::from(at)].clone());
        self.rule_text(
            turn.cell,
            declared.map(|rule| Rule { action: turn.action, ..rule }).as_ref(),
        )
    }

    pub(crate) fn rule_text(&self, cell: CellId, rule: Option<&Rule>) -> String {
        rule.map_or("no rule fires, so it waits".to_owned(), |rule| {
            self.names.printer(cell).rule(rule)
        })
    }

    fn activations(
        &self,
        cell: Option<CellId>,
    ) -> impl Iterator<Item = (Tick, Activation)> + use<> {
        let mut log = Log { cell, turns: VecDeque::new() };
        self.stream(self.engine.start(&mut log), log, |log| &mut log.turns)
    }
}

struct Log {
    cell: Option<CellId>,
    turns: VecDeque<(Tick, Activation)>,
}

impl Observer for Log {
    fn activation(&mut self, turn: &Activation, _: Effect, view: View<'_>) {
        if self.cell.is_none_or(|cell| cell == turn.cell) {
            self.turns.push_back((view.tick(), *turn));
        }
    }
}
