//! Where free steps can lead: whether what is owed can be settled, and whether timers get a turn.

use super::graph::{Graph, Skips};
use super::halt::Halt;
use crate::machine::{Act, Faults, Machine, Phase, Row, members};
use crate::{Error, Set};

/// However few states are allowed, a debt is followed this many steps ahead.
const LEVELS_MIN: usize = 200;

/// A place that free steps may be able to reach.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// The network is quiet, or the run ends.
    Quiet,
    /// This monitor is owed nothing.
    Settled(usize),
    /// The run ends, or the state is starved: past there, the model cannot tell.
    Beyond,
}

/// What becomes of something that is owed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Debt {
    /// Free steps can settle it.
    Payable,
    /// They cannot, but they reach a bound, a failure or a starved state.
    Unknown,
    /// There is no way out.
    Stuck,
}

/// What becomes of each debt in `row`, by monitor. It follows free steps a whole level at a time, so
/// the steps that it asks about, which a receipt stores, depend on no order.
///
/// Debts that are still open after `states_max` states are left out. So are those still open after a
/// hundredth as many levels or as many kibibytes, which only something that grows without end takes.
pub(crate) fn debts(
    machine: Machine<'_, '_>,
    row: &[u32],
    states_max: usize,
) -> Result<Vec<(usize, Debt)>, Error> {
    let follow = || {
        let mut owed = machine.numbers.owed(row);
        let mut graph = Graph::new(machine, row, Faults::default(), None)?;
        let (mut level, mut debts) = (0..1, Vec::new());
        let bytes_max = graph.bytes().saturating_add(states_max.saturating_mul(1024));
        for _ in 0..(states_max / 100).max(LEVELS_MIN) {
            if owed == 0
                || level.is_empty()
                || graph.len() > states_max
                || graph.bytes() > bytes_max
            {
                break;
            }
            graph.expand(
                level.clone(),
                0,
                (&Skips::default(), &mut Skips::default()),
                &mut Vec::new(),
            )?;
            level = level.end..graph.len();
            let still = level
                .clone()
                .fold(owed, |still, state| still & graph.machine.numbers.owed(&graph.row(state)));
            debts.extend(members(owed & !still).map(|monitor| (monitor, Debt::Payable)));
            owed = still;
        }
        let mut lookahead = Lookahead::default();
        for monitor in members(owed).filter(|_| level.is_empty()) {
            debts.push((monitor, lookahead.debt(&mut graph, monitor, 0, &Row::from_slice(row))?));
        }
        Ok(debts)
    };
    follow().map_err(|halt| match halt {
        Halt::Error(error) => error,
        Halt::Asymmetry(_) => unreachable!("no nodes are swapped"),
    })
}

/// Two bits for each state: whether it is known if a goal can be reached, and whether it can.
#[derive(Default)]
struct Answers(Vec<u8>);

impl Answers {
    fn get(&self, state: usize) -> Option<bool> {
        let bits = self.0.get(state / 4)? >> (2 * (state % 4));
        (bits & 1 == 1).then_some(bits & 2 == 2)
    }

    fn set(&mut self, state: usize, answer: bool) {
        if self.0.len() <= state / 4 {
            self.0.resize(state / 4 + 1, 0);
        }
        self.0[state / 4] |= (1 | u8::from(answer) << 1) << (2 * (state % 4));
    }
}

/// Answers questions about the future of states whose free steps have all been followed. It stores
/// no edges: it takes the steps again, and most questions end at the first.
#[derive(Default)]
pub(super) struct Lookahead {
    quiet: Answers,
    beyond: Answers,
    settled: Vec<Answers>,
}

/// A state on the path of a depth-first walk.
struct Frame {
    state: usize,
    row: Row,
    /// What is still to be tried from it.
    acts: Vec<Act>,
    successors: Vec<Row>,
}

impl Lookahead {
    /// Whether a timer is set that free steps never give a turn.
    pub(super) fn is_starved(
        &mut self,
        graph: &mut Graph<'_, '_>,
        state: usize,
        row: &Row,
    ) -> Result<bool, Error> {
        Ok(graph.machine.numbers.has_timer(row)
            && !self.can_reach(graph, Goal::Quiet, state, row)?)
    }

    pub(super) fn debt(
        &mut self,
        graph: &mut Graph<'_, '_>,
        monitor: usize,
        state: usize,
        row: &Row,
    ) -> Result<Debt, Error> {
        Ok(if self.can_reach(graph, Goal::Settled(monitor), state, row)? {
            Debt::Payable
        } else if self.can_reach(graph, Goal::Beyond, state, row)? {
            Debt::Unknown
        } else {
            Debt::Stuck
        })
    }

    fn answers(&mut self, goal: Goal) -> &mut Answers {
        match goal {
            Goal::Quiet => &mut self.quiet,
            Goal::Beyond => &mut self.beyond,
            Goal::Settled(monitor) => {
                self.settled.resize_with(self.settled.len().max(monitor + 1), Answers::default);
                &mut self.settled[monitor]
            }
        }
    }

    /// The answer for `state`, if it is known or plain to see.
    fn glance(
        &mut self,
        graph: &mut Graph<'_, '_>,
        goal: Goal,
        state: usize,
        row: &Row,
    ) -> Result<Option<bool>, Error> {
        let is_there = match goal {
            Goal::Quiet => graph.machine.numbers.is_quiet(row),
            Goal::Settled(monitor) => graph.machine.numbers.owed(row) >> monitor & 1 == 0,
            Goal::Beyond => self.is_starved(graph, state, row)?,
        };
        Ok(if is_there { Some(true) } else { self.answers(goal).get(state) })
    }

    /// Gabow's search for strongly connected components. A component that is finished has not reached
    /// the goal; and once any state does reach it, so does every state that is still open.
    fn can_reach(
        &mut self,
        graph: &mut Graph<'_, '_>,
        goal: Goal,
        state: usize,
        row: &Row,
    ) -> Result<bool, Error> {
        debug_assert_eq!(Phase::of(row), Phase::Running);
        if let Some(answer) = self.glance(graph, goal, state, row)? {
            return Ok(answer);
        }
        let (mut open, mut roots, mut path) =
            (Set::<usize>::default(), Vec::new(), Vec::<Frame>::new());
        let mut entering = Some((state, row.clone()));
        loop {
            if let Some((state, row)) = entering.take() {
                roots.push(open.insert_full(state).0);
                let acts = graph.machine.free_acts(&row, Faults::default());
                path.push(Frame { state, row, acts, successors: Vec::new() });
            }
            let Some(frame) = path.last_mut() else { return Ok(false) };
            if let Some(after) = frame.successors.pop() {
                let next = graph
                    .find((frame.state, &frame.row), &after)
                    .expect("free steps have been followed");
                let after = graph.row(next);
                match (self.glance(graph, goal, next, &after)?, open.get_index_of(&next)) {
                    (Some(true), _) => break,
                    (Some(false), _) => {}
                    (None, Some(place)) => {
                        roots.truncate(roots.partition_point(|root| *root <= place))
                    }
                    (None, None) => entering = Some((next, after)),
                }
            } else if let Some(act) = frame.acts.pop() {
                let ways = graph.machine.ways(&frame.row, act, Faults::default())?;
                if !matches!(goal, Goal::Settled(_)) && ways.iter().any(|(_, after)| after.is_err())
                {
                    break;
                }
                frame.successors.extend(ways.into_iter().filter_map(|(_, after)| after.ok()));
            } else {
                let place = open.get_index_of(&frame.state);
                if let Some(root) = roots.pop_if(|root| Some(*root) == place) {
                    open.drain(root..).for_each(|state| self.answers(goal).set(state, false));
                }
                path.pop();
            }
        }
        open.into_iter().for_each(|state| self.answers(goal).set(state, true));
        Ok(true)
    }
}
