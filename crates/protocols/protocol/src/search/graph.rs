//! The states that have been reached, and how to reach more.

use std::ops::Range;

use rayon::prelude::*;

use super::halt::Halt;
use super::store::{self, Packing, Store};
use super::symmetry::Symmetry;
use crate::machine::{
    Act, After, End, Faults, Gap, Machine, Move, Phase, Row, Stepper, Successor, column,
};
use crate::{Error, FaultKind};

/// How many states one thread takes at a time.
const CHUNK_STATES: usize = 256;

/// A move that fails a set of verdicts: the state that it starts from, and what it costs.
#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub(super) verdicts: u64,
    pub(super) state: usize,
    pub(super) cost: u32,
}

/// For the states of one level, the set of nodes whose deliveries need not be tried.
///
/// Two deliveries to different nodes, of which one announces nothing, lead to the same state in
/// either order. So after such a delivery, those to earlier nodes that it sent nothing are skipped:
/// the other order is tried instead. Every state is still reached, as early, so this cannot change
/// what is quiet or owed.
#[derive(Default)]
pub(super) struct Skips {
    pub(super) first_state: usize,
    pub(super) nodes: Vec<u32>,
}

/// Where some states came from: one move of `cost` from one of `parents`.
struct Origin {
    first_state: u32,
    parents: Range<u32>,
    cost: u32,
}

pub(super) struct Graph<'t, 'p> {
    pub(super) machine: Machine<'t, 'p>,
    pub(super) faults: Faults,
    pub(super) symmetry: Option<Symmetry>,
    pub(super) skips_commuting: bool,
    packing: Packing,
    store: Store,
    origins: Vec<Origin>,
    chunks: Vec<Chunk>,
    /// How many moves have been taken.
    pub(super) moves: u64,
    /// How many of the states are from before every node had started.
    pub(super) unbegun: usize,
}

/// What one thread found among its states.
#[derive(Default)]
struct Chunk {
    stepper: Stepper,
    keys: Vec<u32>,
    hashes: Vec<u64>,
    skips: Vec<u32>,
    failures: Vec<Failure>,
    /// The states that met a gap, and must be tried again.
    unfinished: Vec<u32>,
    unbegun: usize,
}

impl<'t, 'p> Graph<'t, 'p> {
    /// Holds only `root`, as number 0.
    pub(super) fn new(
        machine: Machine<'t, 'p>,
        root: &[u32],
        faults: Faults,
        symmetry: Option<Symmetry>,
    ) -> Result<Self, Halt> {
        let mut graph = Self {
            packing: Packing::new(machine.numbers.columns()),
            machine,
            faults,
            symmetry,
            skips_commuting: false,
            store: Store::new(),
            origins: Vec::new(),
            chunks: Vec::new(),
            moves: 0,
            unbegun: 0,
        };
        graph.packing.fit(column::PARTITION, root[column::PARTITION] as usize + 1);
        graph.learn(&[])?;
        let mut key = vec![0; graph.packing.words()];
        graph.packing.repack(&mut key, &vec![0; root.len()], root, u128::MAX >> (128 - root.len()));
        graph.store.extend(&key, &[store::hash(&key)], |_| {});
        Ok(graph)
    }

    pub(super) fn len(&self) -> usize {
        self.store.len()
    }

    /// About how much memory it holds, and will need to judge what is owed.
    pub(super) fn bytes(&self) -> usize {
        let questions = 1 + 2 * self.machine.numbers.description.monitors.len();
        let symmetry = self.symmetry.as_ref().map_or(0, Symmetry::bytes);
        let known = self.machine.numbers.bytes() + self.machine.table.bytes() + symmetry;
        known + self.store.bytes() + self.len() * questions / 4 + 64 * self.origins.len()
    }

    pub(super) fn row(&self, state: usize) -> Row {
        let mut row = Row::from_elem(0, self.machine.numbers.columns());
        self.packing.unpack(self.store.key(state), &mut row);
        row
    }

    /// The number of the state that stands for `after`, which a move from `state` leads to.
    pub(super) fn find(&self, (state, row): (usize, &[u32]), after: &[u32]) -> Option<usize> {
        let after = self.representative(after);
        let mut key = Row::from_slice(self.store.key(state));
        let changed =
            (0..row.len()).fold(0, |changed, at| changed | u128::from(row[at] != after[at]) << at);
        self.packing.repack(&mut key, row, &after, changed);
        self.store.find(&key)
    }

    fn representative(&self, row: &[u32]) -> Row {
        let mut row = Row::from_slice(row);
        self.symmetry.iter().for_each(|symmetry| symmetry.least(&mut row));
        row
    }

    /// Takes every move of `cost` from `parents`, and adds the states that are new.
    pub(super) fn expand(
        &mut self,
        parents: Range<usize>,
        cost: u32,
        (skips, next_skips): (&Skips, &mut Skips),
        failures: &mut Vec<Failure>,
    ) -> Result<(), Halt> {
        let (first_state, parents) = (self.len() as u32, parents.start as u32..parents.end as u32);
        let (mut states, mut gaps): (Vec<u32>, Vec<Gap>) = (parents.clone().collect(), Vec::new());
        let mut chunks = std::mem::take(&mut self.chunks);
        while !states.is_empty() {
            let count = states.len().div_ceil(CHUNK_STATES);
            chunks.resize_with(chunks.len().max(count), Chunk::default);
            let expand_chunk = |(chunk, states): (&mut Chunk, &[u32])| {
                self.expand_chunk(chunk, states, cost, skips)
            };
            if crate::has_threads() && count > 1 {
                chunks.par_iter_mut().zip(states.par_chunks(CHUNK_STATES)).for_each(expand_chunk);
            } else {
                chunks.iter_mut().zip(states.chunks(CHUNK_STATES)).for_each(expand_chunk);
            }
            states.clear();
            for chunk in &mut chunks[..count] {
                let keep_skips = |place| next_skips.nodes.extend(chunk.skips.get(place));
                self.store.extend(&chunk.keys, &chunk.hashes, keep_skips);
                self.moves += chunk.hashes.len() as u64;
                self.unbegun += chunk.unbegun;
                failures.append(&mut chunk.failures);
                states.append(&mut chunk.unfinished);
                gaps.append(&mut chunk.stepper.gaps);
            }
            if !gaps.is_empty() {
                self.learn(&gaps)?;
                gaps.clear();
            }
        }
        self.chunks = chunks;
        if self.len() > first_state as usize {
            self.origins.push(Origin { first_state, parents, cost });
        }
        Ok(())
    }

    fn expand_chunk(&self, chunk: &mut Chunk, states: &[u32], cost: u32, skips: &Skips) {
        let Chunk { stepper, keys, hashes, skips: found_skips, failures, unfinished, unbegun } =
            chunk;
        keys.clear();
        hashes.clear();
        found_skips.clear();
        *unbegun = 0;
        let numbers = &self.machine.numbers;
        let mut row = numbers.first_row();
        for &state in states {
            let (key, state) = (self.store.key(state as usize), state as usize);
            self.packing.unpack(key, &mut row);
            let skipped = if cost == 0 { skips.nodes.get(state - skips.first_state) } else { None };
            let (gaps, found) = (stepper.gaps.len(), hashes.len());
            stepper.each_move(
                numbers,
                &row,
                (self.faults, cost, skipped.copied().unwrap_or(0)),
                |taken, after| {
                    let after = match after {
                        Ok(after) => after,
                        Err(End::Bound) => return,
                        Err(End::Failure(verdicts)) => {
                            return failures.push(Failure { verdicts, state, cost });
                        }
                    };
                    if let Some(symmetry) = &self.symmetry {
                        symmetry.least(&mut after.row);
                        after.changed = u128::MAX >> (128 - row.len());
                    }
                    let start = keys.len();
                    keys.extend(key.iter().copied());
                    self.packing.repack(&mut keys[start..], &row, &after.row, after.changed);
                    hashes.push(store::hash(&keys[start..]));
                    if self.skips_commuting {
                        found_skips.push(commuting(taken, after));
                    }
                },
            );
            if stepper.gaps.len() > gaps {
                unfinished.push(state as u32);
                keys.truncate(found * key.len());
                hashes.truncate(found);
                found_skips.truncate(found);
            } else if cost == 0 && !Phase::of(&row).has_begun() {
                *unbegun += 1;
            }
        }
    }

    fn learn(&mut self, gaps: &[Gap]) -> Result<(), Halt> {
        self.machine.learn(gaps)?;
        if let Some(symmetry) = &mut self.symmetry {
            symmetry.follow(&mut self.machine, gaps)?;
        }
        let numbers = &self.machine.numbers;
        for at in 0..numbers.columns() {
            self.packing.fit(at, numbers.count(at, self.faults.has(FaultKind::Partition)));
        }
        self.store.widen(self.packing.words());
        Ok(())
    }

    /// The moves that lead to `state`, and the state as they leave it. No state records its parent,
    /// so each is looked for again among the few that it can be.
    pub(super) fn path(&mut self, mut state: usize) -> Result<(Vec<Move>, Row), Error> {
        let mut backward = Vec::new();
        while state > 0 {
            let origin =
                self.origins.partition_point(|origin| origin.first_state as usize <= state) - 1;
            let (parents, cost) = (self.origins[origin].parents.clone(), self.origins[origin].cost);
            let row = self.row(state);
            let mut parent = None;
            for candidate in parents.map(|candidate| candidate as usize) {
                if self.move_to(&self.row(candidate), cost, &row)?.is_some() {
                    parent = Some(candidate);
                    break;
                }
            }
            backward.push((cost, row));
            state = parent.expect("a state has a parent among those that it came from");
        }
        let (mut moves, mut row) = (Vec::new(), self.row(0));
        for (cost, goal) in backward.into_iter().rev() {
            let (taken, after) =
                self.move_to(&row, cost, &goal)?.expect("equivalent states have equivalent moves");
            moves.push(taken);
            row = after;
        }
        Ok((moves, row))
    }

    fn move_to(
        &mut self,
        row: &[u32],
        cost: u32,
        goal: &Row,
    ) -> Result<Option<(Move, Row)>, Error> {
        let successors = self.successors(row, cost)?.into_iter();
        let mut going_on = successors.filter_map(|(taken, after)| Some((taken, after.ok()?)));
        Ok(going_on.find(|(_, after)| self.representative(after) == *goal))
    }

    /// Every move of `cost` from a state that is equivalent to one that has been expanded.
    pub(super) fn successors(&mut self, row: &[u32], cost: u32) -> Result<Vec<Successor>, Error> {
        self.machine.successors(row, self.faults, cost)
    }
}

/// The nodes whose deliveries can be skipped after `taken`. See [`Skips`].
#[inline]
fn commuting(taken: Move, after: &After) -> u32 {
    match taken {
        Move { act: Act::Deliver(node, _), cut: None, .. }
            if after.changed >> column::MONITORS & 1 == 0 =>
        {
            ((1 << node) - 1) & !after.sent_to
        }
        _ => 0,
    }
}
