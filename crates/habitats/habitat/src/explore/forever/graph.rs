//! Every state that a habitat with no last tick can reach, fewest faults first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use crewlab_experiment::{Fault, Tick};
use crewlab_explore::{Limits, MaxFaults, Progress, Stop};
use crewlab_grade::CheckState;
use crewlab_model::{Key, Stepwise};
use indexmap::IndexMap;

use crate::explore::Bounded;
use crate::explore::steps::Position;

/// What a state weighs besides its key, its standings and its edges.
const NODE_BYTES: usize = 192;

/// How many states are expanded between reports of progress.
const STATES_PER_REPORT: usize = 1024;

pub(super) struct Graph<'a> {
    model: &'a Bounded,
    /// From this tick on, no event is to come and the bounds no longer change.
    timeless_from: Tick,
    /// By key. The first is the start.
    nodes: IndexMap<Box<[u8]>, Node>,
    /// The states yet to expand, by their faults, their tick and their node.
    waiting: BTreeMap<(u32, Tick, usize), Position>,
    /// The nodes that have been, in that order.
    expanded: Vec<usize>,
    bytes: u64,
    steps: u64,
}

struct Node {
    parent: usize,
    /// The fewest that reach it. More leave less to go on with, so they reach nothing new.
    faults: u32,
    standings: Box<[CheckState]>,
    /// Where a tick with no fault can lead. Empty until it is expanded.
    next: Vec<usize>,
}

/// Why [`Graph::grow`] paused.
pub(super) enum Pause {
    /// All that so many faults can reach is known.
    Covered(MaxFaults),
    /// A verdict is lost at the node that was expanded last.
    Lost,
    Stopped(Stop),
}

/// A run that goes through the nodes of `stem`, and then round those of `cycle`, if any, without end.
pub(super) struct Lasso {
    pub(super) stem: Vec<usize>,
    pub(super) cycle: Vec<usize>,
}

type Visit<'a, B> = &'a mut dyn FnMut(&[Fault], u32, Position) -> ControlFlow<B>;

impl<'a> Graph<'a> {
    pub(super) fn new(model: &'a Bounded) -> Self {
        let events = model.habitat.experiment().events.iter().map(|event| event.tick);
        let reliable = model.menu.bounds.reliable_after.map(|tick| tick.saturating_add(1));
        let timeless_from = events.chain(reliable).max().unwrap_or(0);
        let (nodes, waiting, expanded) = Default::default();
        let mut graph = Self { model, timeless_from, nodes, waiting, expanded, bytes: 0, steps: 0 };
        graph.reach(model.start(), 0, 0);
        graph
    }

    pub(super) fn states(&self) -> u64 {
        self.expanded.len() as u64
    }

    fn key(&self, position: &Position) -> Key {
        let (view, mut key) = (self.model.view(position), Key::default());
        key.add(&view.tick().min(self.timeless_from));
        view.write_crew_key(&mut key);
        self.model.habitat.grader().write_endless_key(&position.monitor, view, &mut key);
        key
    }

    fn weight(&self, position: &Position) -> u64 {
        (size_of::<Position>() + self.model.heap_bytes(position).unwrap_or(0)) as u64
    }

    fn reach(&mut self, position: Position, parent: usize, faults: u32) -> usize {
        let (key, view) = (self.key(&position), self.model.view(&position));
        let at = match self.nodes.get_full_mut(key.bytes()) {
            Some((at, _, known)) if known.faults <= faults => return at,
            Some((at, _, known)) => {
                (known.parent, known.faults) = (parent, faults);
                at
            }
            None => {
                let standings: Box<[_]> =
                    self.model.habitat.grader().check_states(&position.monitor, view).collect();
                self.bytes += (NODE_BYTES + key.bytes().len() + standings.len()) as u64;
                self.nodes
                    .insert_full(
                        key.bytes().into(),
                        Node { parent, faults, standings, next: Vec::new() },
                    )
                    .0
            }
        };
        self.bytes += self.weight(&position);
        self.waiting.insert((faults, view.tick(), at), position);
        at
    }

    /// Expands the states that take the next number of faults, watching the verdicts at `places`.
    pub(super) fn grow(&mut self, places: &[usize], limits: &Limits) -> Pause {
        let (model, bound) = (self.model, self.model.menu.bounds.max_faults);
        let level = self.waiting.keys().next().map_or(0, |&(faults, ..)| faults);
        while let Some(entry) = self.waiting.first_entry().filter(|entry| entry.key().0 == level) {
            let ((_, _, at), position) = entry.remove_entry();
            self.bytes -= self.weight(&position);
            if self.nodes[at].faults < level {
                continue;
            }
            if model.view(&position).is_over() {
                return Pause::Stopped(Stop::Steps);
            }
            self.expanded.push(at);
            if places.iter().any(|&place| self.nodes[at].standings[place] == CheckState::Lost) {
                return Pause::Lost;
            }
            if self.expanded.len().is_multiple_of(STATES_PER_REPORT) {
                let (done, known) = (self.states(), self.nodes.len() as u64);
                limits.report(&Progress::new(level.into(), done, known, known));
            }
            let room = if let MaxFaults::UpTo(most) = bound { most - level } else { u32::MAX };
            let grown = successors(model, position, room, &mut |_, faults, next| {
                let next = self.reach(next, at, level + faults);
                self.nodes[at].next.extend((faults == 0).then_some(next));
                self.steps += 1;
                limits
                    .exceeded(self.bytes, self.steps)
                    .map_or(ControlFlow::Continue(()), ControlFlow::Break)
            });
            if let ControlFlow::Break(stop) = grown {
                return Pause::Stopped(stop);
            }
        }
        Pause::Covered(
            self.waiting.keys().next().map_or(bound, |&(faults, ..)| (faults - 1).into()),
        )
    }

    /// A run with the fewest faults to a state where the verdict at `place` has this `standing`.
    pub(super) fn run_to(&self, place: usize, standing: CheckState) -> Option<Lasso> {
        let end = self.expanded.iter().find(|&&at| self.nodes[at].standings[place] == standing)?;
        Some(Lasso { stem: self.path_to(*end), cycle: Vec::new() })
    }

    /// A run that comes to keep that `standing` for good, with no further fault.
    pub(super) fn loop_in(&self, place: usize, standing: CheckState) -> Option<Lasso> {
        let is_within = |at: usize| self.nodes[at].standings[place] == standing;
        let (mut is_seen, mut is_on_path) =
            (vec![false; self.nodes.len()], vec![false; self.nodes.len()]);
        for &root in self.expanded.iter().filter(|&&at| is_within(at)) {
            let (mut path, mut next) =
                (Vec::<(usize, std::slice::Iter<'_, usize>)>::new(), Some(root));
            loop {
                match next {
                    Some(at) if is_on_path[at] => {
                        let path: Vec<usize> = path.iter().map(|&(at, _)| at).collect();
                        let entry = path.iter().position(|&it| it == at)?;
                        let stem = [&self.path_to(root), &path[1..=entry]].concat();
                        return Some(Lasso { stem, cycle: [&path[entry + 1..], &[at]].concat() });
                    }
                    Some(at) if is_seen[at] || !is_within(at) => {}
                    Some(at) => {
                        (is_seen[at], is_on_path[at]) = (true, true);
                        path.push((at, self.nodes[at].next.iter()));
                    }
                    None => is_on_path[path.pop()?.0] = false,
                }
                let Some((_, rest)) = path.last_mut() else { break };
                next = rest.next().copied();
            }
        }
        None
    }

    /// Whether it is known that no order of turns, with no further fault, brings what the verdict at
    /// `place` lacks in the node `from`.
    pub(super) fn is_hopeless(&self, place: usize, from: usize) -> bool {
        let (mut seen, mut open) = (BTreeSet::from([from]), vec![from]);
        while let Some(at) = open.pop() {
            let Node { standings, next, .. } = &self.nodes[at];
            if standings[place] != CheckState::Lacking || next.is_empty() {
                return false;
            }
            open.extend(next.iter().filter(|&&at| seen.insert(at)));
        }
        true
    }

    /// The node after each tick, from the first.
    fn path_to(&self, end: usize) -> Vec<usize> {
        let back = std::iter::successors(Some(end), |&at| Some(self.nodes[at].parent));
        let mut path: Vec<usize> = back.take_while(|&at| at != 0).collect();
        path.reverse();
        path
    }

    /// A schedule that takes a run through the nodes of `path`. The seed's order differs from tick to
    /// tick, so each edge is found anew. `None` would mean that a key leaves something out.
    pub(super) fn schedule(&self, path: impl Iterator<Item = usize>) -> Option<Vec<Fault>> {
        let (mut position, mut schedule, mut spent) = (self.model.start(), Vec::new(), 0);
        for at in path {
            let (key, node) = self.nodes.get_index(at)?;
            let room = node.faults.saturating_sub(spent);
            let found = successors(self.model, position, room, &mut |entries, faults, next| {
                if self.key(&next).bytes() != &**key {
                    return ControlFlow::Continue(());
                }
                schedule.extend_from_slice(entries);
                spent += faults;
                ControlFlow::Break(next)
            });
            position = found.break_value()?;
        }
        Some(schedule)
    }
}

/// Visits each state one tick after `position` and up to `room` faults, with the entries that lead there
/// and how many of those are faults.
fn successors<B>(
    model: &Bounded,
    position: Position,
    room: u32,
    visit: Visit<'_, B>,
) -> ControlFlow<B> {
    let mut waiting = vec![(position, Vec::new())];
    while let Some((position, struck)) = waiting.pop() {
        let (mut choices, mut open, faults) = (vec![Vec::new()], Vec::new(), struck.len() as u32);
        model.free_choices(&position, &mut choices);
        for choice in choices {
            let mut next = position.clone();
            choice.iter().for_each(|entry| model.inject(&mut next, entry));
            model.step(&mut next);
            model.tidy(&mut next);
            visit(&[&struck[..], &choice].concat(), faults, next)?;
        }
        if faults < room {
            model.open_faults(&position, &mut open);
        }
        for fault in open.into_iter().rev().filter(|fault| model.may_follow(&struck, fault)) {
            let mut next = position.clone();
            model.inject(&mut next, &fault);
            waiting.push((next, [&struck[..], &[fault]].concat()));
        }
    }
    ControlFlow::Continue(())
}
