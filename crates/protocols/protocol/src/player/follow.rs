//! Finds the move that each step of a schedule names.

use itertools::Itertools;

use super::Player;
use crate::error::excerpt;
use crate::machine::{Act, Faults, Move};
use crate::{Action, Error, FaultKind, Name, Step};

/// How many of the steps that could be taken a refusal lists.
const SUGGESTIONS_MAX: usize = 6;

impl Player<'_, '_> {
    /// Takes the steps of `schedule`, until they or the run end. If `is_loose`, it takes the nearest
    /// step to each, and leaves out those that have none.
    pub(crate) fn follow(mut self, schedule: &[Step], is_loose: bool) -> Result<Self, Error> {
        for (step, number) in schedule.iter().zip(1..) {
            if let Err(problem) = self.try_step(step, is_loose)?
                && !is_loose
            {
                return Err(Error::Schedule { number, problem });
            }
        }
        Ok(self)
    }

    /// Takes `step`, or says why it cannot be.
    fn try_step(&mut self, step: &Step, is_loose: bool) -> Result<Result<(), String>, Error> {
        let starter = match &step.action {
            Action::Start { node } => self.machine.numbers.description.node(node),
            _ => None,
        };
        self.start_until(starter)?;
        let Ok(row) = self.row.clone() else { return Ok(Ok(())) };
        let numbers = &self.machine.numbers;
        let anything = Faults::new(&FaultKind::ALL, numbers.everyone());
        let free = self.machine.free_acts(&row, anything);
        let act = if let Action::Partition { side } = &step.action {
            let add = |set, name: &Name| Some(set | 1 << numbers.description.node(name)?);
            side.iter().try_fold(0, add).and_then(|side| numbers.partition(&row, side))
        } else {
            let kinds = step.action.fault().into_iter().chain([FaultKind::Timeout]).collect_vec();
            let faults = self.machine.fault_acts(&row, Faults::new(&kinds, numbers.everyone()));
            let named = free
                .iter()
                .chain(&faults)
                .filter_map(|act| Some((*act, numbers.action(*act)?)))
                .collect_vec();
            let exact = named.iter().find(|(_, action)| *action == step.action);
            let near =
                || named.iter().find(|(_, action)| is_loose && is_near(action, &step.action));
            exact.or_else(near).map(|(act, _)| *act)
        };
        let Some(act) = act else {
            return Ok(Err(if is_loose { String::new() } else { self.impossible(step, &free) }));
        };
        let ways = self.machine.ways(
            &row,
            act,
            if step.cut.is_some() { anything } else { Faults::default() },
        )?;
        let fits = |taken: &Move| {
            let may_be_first = is_loose || taken.choice.is_none();
            taken.cut == step.cut
                && step.choice.or(may_be_first.then_some(0)) == taken.choice.or(Some(0))
        };
        let choices = ways.iter().filter(|(taken, _)| taken.cut.is_none()).count();
        Ok(match ways.into_iter().find(|(taken, _)| fits(taken)) {
            Some(way) => Ok(self.take(way)?),
            None if step.cut.is_some()
                && step.choice.map_or(choices == 1, |choice| (choice as usize) < choices) =>
            {
                Err(format!("has a `cut` that its node does not offer: {}", excerpt(step)))
            }
            None => Err(format!("needs a `choice` from 0 to {}: {}", choices - 1, excerpt(step))),
        })
    }

    fn impossible(&self, step: &Step, free: &[Act]) -> String {
        let mut open =
            free.iter().filter_map(|act| self.machine.numbers.action(*act)).map(Step::from);
        let listed = open
            .by_ref()
            .take(SUGGESTIONS_MAX)
            .map(|step| format!("\n  {}", excerpt(step)))
            .join("");
        let instead = match (listed.is_empty(), open.count()) {
            (true, _) => "no free step is left there".to_owned(),
            (_, 0) => format!("the free steps there are:{listed}"),
            (_, more) => format!("the free steps there are:{listed}\n  and {more} more"),
        };
        format!("cannot be taken: {}\n{instead}", excerpt(step))
    }
}

/// Whether two actions differ only in whether a message is late, or a timer early.
fn is_near(one: &Action, other: &Action) -> bool {
    use Action::{Timeout, Timer};
    match (one, other, one.message().zip(other.message())) {
        (
            Timer { node, name } | Timeout { node, name },
            Timer { node: its, name: same } | Timeout { node: its, name: same },
            _,
        ) => (node, name) == (its, same),
        (.., Some((a, b))) => {
            one.fault() == other.fault() && (&a.src, &a.dest, &a.body) == (&b.src, &b.dest, &b.body)
        }
        _ => false,
    }
}
