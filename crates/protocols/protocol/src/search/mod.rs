//! Follows every run: all those with no fault, then those with one, and so on.
//!
//! A state is filed under the fewest faults that reach it, and then under the fewest steps. Such a
//! *level* is a range of numbers, and the levels of one number of faults are a *layer*. What is owed
//! is judged when a layer is whole, since free steps never lead to a later one.

mod ahead;
mod graph;
mod growth;
mod halt;
mod store;
mod swap;
mod symmetry;

use std::ops::Range;

use crewlab_explore::{Limits, MaxFaults, Progress, Stop};

use self::ahead::Lookahead;
pub(crate) use self::ahead::{Debt, debts};
use self::graph::{Failure, Graph, Skips};
use self::halt::Halt;
use self::symmetry::Symmetry;
use crate::machine::{End, Faults, Machine, Numbers, Phase, members};
use crate::table::Table;
use crate::{Error, Step, count_faults};

/// How many states are expanded between looks at the budgets. It is fixed, so that no result depends
/// on the number of threads.
const BATCH: usize = 8192;

/// After a failure, this many more states are spent on finding others with as few faults.
const GRACE: usize = 50_000;

/// What to search, and at what cost.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) faults: Faults,
    pub(crate) max_faults: MaxFaults,
    /// The set of verdicts that matter.
    pub(crate) watched: u64,
    /// Whether to go on after a failure.
    pub(crate) all: bool,
    pub(crate) skips_commuting: bool,
    pub(crate) swaps_nodes: bool,
    pub(crate) limits: Limits,
}

/// What a search came to.
pub(crate) struct Findings {
    pub(crate) states: u64,
    /// As `states`, with those from before every node had started.
    pub(crate) stored: u64,
    pub(crate) moves: u64,
    pub(crate) covered: Option<MaxFaults>,
    /// Why it ended early, and what had grown the most.
    pub(crate) stopped: Option<(Stop, String)>,
    /// For each verdict that fails, the first schedule that was found to fail it.
    pub(crate) failures: Vec<(usize, Vec<Step>)>,
    /// For each monitor that may be owed something for ever, a schedule that leaves it so.
    pub(crate) unknown: Vec<(usize, Vec<Step>)>,
    /// A schedule that ends in a starved state.
    pub(crate) starved: Option<Vec<Step>>,
    /// The set of verdicts that are not watched, and whose failure ended a run.
    pub(crate) unwatched_failures: u64,
    /// How many steps of the table the layers that were covered rest on.
    pub(crate) steps_covered: usize,
    /// Whether interchangeable nodes were merged, or why not; `None` if none were to be.
    pub(crate) symmetry: Option<Result<(), String>>,
    pub(crate) numbers: Numbers,
}

impl Findings {
    /// The most faults that are known to leave every verdict passing, and whether that is the limit.
    pub(crate) fn survives(&self) -> (Option<MaxFaults>, bool) {
        let least = |schedules: &[(usize, Vec<Step>)]| {
            schedules.iter().map(|(_, schedule)| count_faults(schedule)).min()
        };
        let doubt =
            least(&self.unknown).into_iter().chain(self.starved.as_deref().map(count_faults)).min();
        match (least(&self.failures), doubt) {
            (Some(failure), doubt) if doubt.is_none_or(|doubt| failure <= doubt) => {
                (MaxFaults::below(failure), true)
            }
            (_, Some(doubt)) => (MaxFaults::below(doubt), false),
            (_, None) => (self.covered, self.covered == Some(MaxFaults::Any)),
        }
    }
}

pub(crate) fn search(table: &mut Table<'_>, plan: &Plan) -> Result<Findings, Error> {
    let groups = table.program.interchangeable();
    let mut symmetry = (plan.swaps_nodes && !groups.is_empty()).then_some(Ok(()));
    loop {
        let swapped = if symmetry == Some(Ok(())) { groups } else { &[] };
        match Searcher::start(Machine::new(table), plan, swapped).and_then(Searcher::finish) {
            Ok(findings) => return Ok(Findings { symmetry, ..findings }),
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Asymmetry(why)) => symmetry = Some(Err(why)),
        }
    }
}

struct Searcher<'a, 't, 'p> {
    plan: &'a Plan,
    graph: Graph<'t, 'p>,
    lookahead: Lookahead,
    /// The levels of each layer.
    layers: Vec<Vec<Range<usize>>>,
    covered: Option<MaxFaults>,
    steps_covered: usize,
    stopped: Option<Stop>,
    /// The set of verdicts that some move has failed.
    failed: u64,
    /// For each watched verdict, the state where it first failed, and the cost of the move that failed
    /// it unless it fails there for what is owed.
    failures: Vec<(usize, usize, Option<u32>)>,
    /// The number of states at which to give up looking for more failures.
    enough: usize,
    unknown: Vec<(usize, usize)>,
    starved: Option<usize>,
}

impl<'a, 't, 'p> Searcher<'a, 't, 'p> {
    fn start(
        machine: Machine<'t, 'p>,
        plan: &'a Plan,
        groups: &[Vec<crate::Name>],
    ) -> Result<Self, Halt> {
        let symmetry =
            (!groups.is_empty()).then(|| Symmetry::new(groups, &machine.numbers, plan.faults));
        let root = machine.numbers.first_row();
        let mut graph = Graph::new(machine, &root, plan.faults, symmetry.transpose()?)?;
        // Skipping relies on a fixed order of nodes, which swapping them upsets.
        graph.skips_commuting = plan.skips_commuting && groups.is_empty();
        Ok(Self {
            plan,
            graph,
            lookahead: Lookahead::default(),
            layers: Vec::new(),
            covered: None,
            steps_covered: 0,
            stopped: None,
            failed: 0,
            failures: Vec::new(),
            enough: usize::MAX,
            unknown: Vec::new(),
            starved: None,
        })
    }

    fn finish(mut self) -> Result<Findings, Halt> {
        let mut was_empty = false;
        for faults in (0..).take_while(|faults| MaxFaults::UpTo(*faults) <= self.plan.max_faults) {
            let first = if faults == 0 { 0 } else { self.graph.len() };
            if !self.follow_layer(faults)? || !self.judge(first..self.graph.len())? {
                break;
            }
            // A move costs two faults at most, so two empty layers are the end.
            let is_empty = first == self.graph.len();
            let is_last = is_empty && (was_empty || self.plan.faults.mortal == 0);
            was_empty = is_empty;
            self.covered = Some(if is_last { MaxFaults::Any } else { MaxFaults::UpTo(faults) });
            self.steps_covered = self.graph.machine.table.len();
            if is_last || !self.plan.all && !self.failures.is_empty() {
                break;
            }
        }
        Ok(self.report()?)
    }

    /// Reaches every state that takes `faults` faults, and says whether it got to the end.
    fn follow_layer(&mut self, faults: u32) -> Result<bool, Halt> {
        let first = self.graph.len();
        self.layers.push(vec![if faults == 0 { 0..first } else { first..first }]);
        let (mut skips, mut failures) = (Skips::default(), Vec::new());
        for depth in 0.. {
            let level = |cost: u32| {
                Some((cost, self.layers[faults.checked_sub(cost)? as usize].get(depth)?.clone()))
            };
            let sources: Vec<_> = (0..=2).filter_map(level).collect();
            if sources.iter().all(|(cost, level)| *cost == 0 && level.is_empty()) {
                break;
            }
            let mut next_skips = Skips { first_state: self.graph.len(), nodes: Vec::new() };
            for (cost, level) in sources {
                for start in level.clone().step_by(BATCH) {
                    let parents = start..level.end.min(start + BATCH);
                    self.graph.expand(
                        parents.clone(),
                        cost,
                        (&skips, &mut next_skips),
                        &mut failures,
                    )?;
                    failures.drain(..).for_each(|failure| self.note(failure));
                    let done = if cost == 0 {
                        parents.end
                    } else {
                        self.layers[faults as usize][depth].end
                    };
                    let (states, limits) = (self.graph.len(), &self.plan.limits);
                    let [done, total] = [done, states].map(|end| end.saturating_sub(first) as u64);
                    limits.report(&Progress::new(faults.into(), done, total, states as u64));
                    let bytes =
                        self.graph.bytes() + 4 * (skips.nodes.len() + next_skips.nodes.len());
                    let full = (states > store::STATES_MAX / 2).then_some(Stop::Memory);
                    self.stopped = full.or(limits.exceeded(bytes as u64, self.graph.moves));
                    if self.stopped.is_some() || self.graph.len() > self.enough {
                        return Ok(false);
                    }
                }
            }
            self.layers[faults as usize].push(next_skips.first_state..self.graph.len());
            skips = next_skips;
        }
        let levels = &mut self.layers[faults as usize];
        while levels.pop_if(|level| Range::is_empty(level)).is_some() {}
        Ok(true)
    }

    fn note(&mut self, Failure { verdicts, state, cost }: Failure) {
        self.failed |= verdicts;
        for verdict in members(verdicts & self.unbroken()) {
            self.failures.push((verdict, state, Some(cost)));
            if !self.plan.all {
                self.enough = self.enough.min(self.graph.len() + GRACE);
            }
        }
    }

    /// The set of watched verdicts that have not failed yet.
    fn unbroken(&self) -> u64 {
        self.failures.iter().fold(self.plan.watched, |set, (verdict, ..)| set & !(1 << verdict))
    }

    /// Judges what is owed in the states of a layer, and says whether it got to the end.
    fn judge(&mut self, layer: Range<usize>) -> Result<bool, Error> {
        let numbers = &self.graph.machine.numbers;
        let judged =
            numbers.monitors.iter().fold(0, |owed, monitors| owed | u64::from(monitors.owed))
                & self.unbroken();
        let may_starve = !numbers.timers.is_empty() && self.starved.is_none();
        if judged == 0 && !may_starve {
            return Ok(true);
        }
        let mut earliest = vec![[None; 2]; numbers.description.monitors.len()];
        // Last first, since most steps lead to a later state, whose answer is then known.
        for state in layer.rev() {
            if state % BATCH == 0 {
                self.stopped = self.plan.limits.interruption();
                if self.stopped.is_some() {
                    break;
                }
            }
            let row = self.graph.row(state);
            if Phase::of(&row) != Phase::Running {
                continue;
            }
            if may_starve && self.lookahead.is_starved(&mut self.graph, state, &row)? {
                self.starved = Some(state);
            }
            for monitor in members(u64::from(self.graph.machine.numbers.owed(&row)) & judged) {
                match self.lookahead.debt(&mut self.graph, monitor, state, &row)? {
                    Debt::Payable => {}
                    Debt::Unknown => earliest[monitor][0] = Some(state),
                    Debt::Stuck => earliest[monitor][1] = Some(state),
                }
            }
        }
        for (monitor, [unknown, stuck]) in earliest.into_iter().enumerate() {
            self.failures.extend(stuck.map(|state| (monitor, state, None)));
            if self.unknown.iter().all(|(known, _)| *known != monitor) {
                self.unknown.extend(unknown.map(|state| (monitor, state)));
            }
        }
        Ok(self.stopped.is_none())
    }

    fn report(mut self) -> Result<Findings, Error> {
        let graph = &mut self.graph;
        let mut schedule = |verdict: usize, state: usize, last_cost: Option<u32>| {
            let (mut moves, row) = graph.path(state)?;
            if let Some(cost) = last_cost {
                let fails = |after: &Result<_, End>| matches!(after, Err(End::Failure(set)) if set >> verdict & 1 == 1);
                let failing =
                    graph.successors(&row, cost)?.into_iter().find(|(_, after)| fails(after));
                moves.extend(failing.map(|(taken, _)| taken));
            }
            Ok::<_, Error>((verdict, graph.machine.numbers.schedule(moves)))
        };
        let failures =
            self.failures.iter().map(|(verdict, state, cost)| schedule(*verdict, *state, *cost));
        let failures = failures.collect::<Result<_, _>>()?;
        let unknown = self.unknown.iter().map(|(monitor, state)| schedule(*monitor, *state, None));
        let unknown = unknown.collect::<Result<_, _>>()?;
        let starved = self.starved.map(|state| schedule(0, state, None)).transpose()?;
        Ok(Findings {
            states: (self.graph.len() - self.graph.unbegun) as u64,
            stored: self.graph.len() as u64,
            moves: self.graph.moves,
            covered: self.covered,
            stopped: self.stopped.map(|stop| (stop, growth::culprit(&self.graph.machine.numbers))),
            failures,
            unknown,
            starved: starved.map(|(_, schedule)| schedule),
            unwatched_failures: self.failed & !self.plan.watched,
            steps_covered: self.steps_covered,
            symmetry: None,
            numbers: self.graph.machine.numbers,
        })
    }
}
