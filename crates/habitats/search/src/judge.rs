//! What one candidate costs, found with as few ticks as possible.

use crewlab_engine::{Effect, Engine, Observer, Schedule, State, View};
use crewlab_experiment::{CellId, Program, Tick, canonical_len};
use crewlab_habitat::Habitat;
use crewlab_model::{Model, Outcome};
use crewlab_rules::RULES_MAX;
use crewlab_trace::Activation;

use crate::task::{Case, Crew};
use crate::{Error, Task};

/// Asking whether a run is lost after every tick would cost more than it saves.
const STRIDE: Tick = 8;

/// Losing a case is worse than losing any number of lessons.
const CASE_LOST: u32 = 1 << 16;

/// The least work of trying a rule that does not apply: the rule, and one condition.
const PASS_OVER: u64 = 3;

/// One run that a crew has to win.
#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub(crate) habitat: Habitat,
    pub(crate) schedule: Schedule,
    /// The verdicts that may not be `unknown`. Otherwise the cheapest crew would be the one that
    /// makes every promise vacuous.
    pub(crate) must_pass: Vec<bool>,
    cells: Vec<Vec<CellId>>,
    /// By the id of a cell: its row of [`Fired`]. Those that cannot be edited share the last.
    roles: Vec<u32>,
}

impl Test {
    /// The case as it is, and the work of the starting programs in it.
    pub(crate) fn plain(case: &Case, start: &[Program]) -> Result<(Self, u64), Error> {
        let habitat = case.with_crew(start)?;
        let run = habitat.run_through(&[], &mut ())?;
        let outcomes = run.outcomes();
        let owes = run.report().verdicts.iter().any(|verdict| verdict.due.is_some());
        let is_won = !owes && !outcomes.contains(&Outcome::Fail);
        let must_pass = (0..habitat.verdict_ids().len()).map(|at| match outcomes[at] {
            Outcome::Unknown => !is_won && !habitat.grader().is_sometimes(at),
            Outcome::Pass | Outcome::Fail => true,
        });
        let last = habitat.experiment().all_cells().map(|cell| cell.id.0).max().unwrap_or(0);
        let mut roles = vec![case.cells.len() as u32; usize::from(last) + 1];
        for (role, cells) in (0..).zip(&case.cells) {
            cells.iter().for_each(|cell| roles[usize::from(cell.0)] = role);
        }
        let (must_pass, cells) = (must_pass.collect(), case.cells.clone());
        let test = Self { habitat, schedule: Schedule::NONE, must_pass, cells, roles };
        Ok((test, run.view().work()))
    }
}

/// Lower is better: first what was lost, then the work over the cases as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Score {
    pub(crate) losses: u32,
    pub(crate) work: u64,
}

/// A crew with its score.
#[derive(Clone, Debug)]
pub(crate) struct Scored {
    pub(crate) crew: Crew,
    pub(crate) score: Score,
    /// The work in each case.
    works: Vec<u64>,
}

/// Why a candidate was turned down.
pub(crate) enum Rejection {
    /// Its score is this, or worse.
    AtLeast(Score),
    /// It fell too far behind its rival to be worth finishing.
    Behind,
}

/// Engines for the cases, and then for the lessons, that take one crew after another.
pub(crate) struct Judge<'a> {
    task: &'a Task,
    /// What a lost case counts as, so that losing early is no saving.
    starting_works: &'a [u64],
    cases: Vec<Runner<'a>>,
    lessons: Vec<Runner<'a>>,
    fired: Fired,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        task: &'a Task,
        starting_works: &'a [u64],
        cases: &'a [Test],
        lessons: &'a [Test],
    ) -> Self {
        let runners = |tests: &'a [Test]| tests.iter().map(Runner::new).collect();
        let fired = none_fired(task.roles.len());
        Self { task, starting_works, cases: runners(cases), lessons: runners(lessons), fired }
    }

    /// The score of `crew` as it is.
    pub(crate) fn score(&mut self, crew: Crew) -> Scored {
        let mut scored = Scored { crew, score: Score { losses: 0, work: 0 }, works: Vec::new() };
        (0..self.cases.len()).for_each(|case| self.run_case(case, &mut scored));
        for runner in &mut self.lessons {
            scored.score.losses += u32::from(runner.run(&scored.crew, &mut self.fired).is_none());
        }
        scored
    }

    /// `crew` without the rules that never fire, if it then scores `bar` or better. It is given up
    /// once it trails `rival` by `slack` more than the bar allows.
    pub(crate) fn challenge(
        &mut self,
        crew: Crew,
        rival: &Scored,
        bar: Score,
        slack: u64,
    ) -> Result<Scored, Rejection> {
        self.fired.fill([0; RULES_MAX + 1]);
        let works = Vec::with_capacity(self.cases.len());
        let mut scored = Scored { crew, score: Score { losses: 0, work: 0 }, works };
        // A rival that loses something is beaten by any crew that loses less, however dear.
        let ceiling = if bar.losses == 0 { bar.work } else { u64::MAX };
        let check = |losses| match losses > bar.losses {
            true => Err(Rejection::AtLeast(Score { losses, work: 0 })),
            false => Ok(()),
        };
        for case in 0..self.cases.len() {
            self.run_case(case, &mut scored);
            check(scored.score.losses)?;
            let to_come = &rival.works[case + 1..];
            let forecast = scored.score.work + to_come.iter().sum::<u64>();
            let ceiling = ceiling.saturating_add(if to_come.is_empty() { 0 } else { slack });
            if forecast > ceiling && forecast > ceiling + self.waste(&scored.crew, case + 1) {
                return Err(Rejection::Behind);
            }
        }
        for at in 0..self.lessons.len() {
            if self.lessons[at].run(&scored.crew, &mut self.fired).is_none() {
                scored.score.losses += 1;
                // What broke one candidate is likely to break the next.
                self.lessons[..=at].rotate_right(1);
                check(scored.score.losses)?;
            }
        }
        // A lost run ends early, and so cannot show that a rule is of no use.
        if scored.score.losses == 0
            && let Some(pruned) = self.pruned(&scored.crew)
        {
            scored = self.score(pruned);
        }
        if scored.score <= bar { Ok(scored) } else { Err(Rejection::AtLeast(scored.score)) }
    }

    fn run_case(&mut self, case: usize, scored: &mut Scored) {
        let won = self.cases[case].run(&scored.crew, &mut self.fired);
        let work = won.unwrap_or_else(|| {
            scored.score.losses = scored.score.losses.saturating_add(CASE_LOST);
            self.starting_works[case]
        });
        scored.score.work += work;
        scored.works.push(work);
    }

    /// About how much of the work of the first `cases` went on rules that have not fired.
    fn waste(&self, crew: &Crew, cases: usize) -> u64 {
        let mut waste = 0;
        for (role, (program, fired)) in crew.iter().zip(&self.fired).enumerate() {
            let copies = self.task.cases[..cases].iter().map(|case| case.cells[role].len() as u64);
            for (at, rule) in program.rules().iter().enumerate().filter(|&(at, _)| fired[at] == 0) {
                let passed_over: u64 = fired[at + 1..].iter().sum();
                waste += (canonical_len(rule) + 1) * copies.clone().sum::<u64>();
                waste += PASS_OVER * passed_over;
            }
        }
        waste
    }

    /// `None` if every rule fired.
    fn pruned(&self, crew: &Crew) -> Option<Crew> {
        let prune = |(program, fired): (&Program, &[u64; RULES_MAX + 1])| {
            let rules = program.rules();
            if !fired[..rules.len()].contains(&0) {
                return program.clone();
            }
            let used = rules.iter().zip(fired).filter(|&(_, &count)| count > 0);
            let used: Vec<_> = used.map(|(rule, _)| rule.clone()).collect();
            if used.is_empty() { Program::idle() } else { program.with_rules(used) }
        };
        let pruned: Crew = crew.iter().zip(&self.fired).map(prune).collect();
        (pruned != *crew).then_some(pruned)
    }
}

/// For each role and then for all other cells: how often each rule was chosen and, last, none.
type Fired = Vec<[u64; RULES_MAX + 1]>;

fn none_fired(roles: usize) -> Fired {
    vec![[0; RULES_MAX + 1]; roles + 1]
}

/// Whether `crew` wins `test`.
pub(crate) fn wins(test: &Test, crew: &Crew) -> bool {
    Runner::new(test).run(crew, &mut none_fired(crew.len())).is_some()
}

struct Runner<'a> {
    test: &'a Test,
    /// Made for the first run, which most lessons of most walkers never get.
    loaded: Option<(Engine, State)>,
}

impl<'a> Runner<'a> {
    fn new(test: &'a Test) -> Self {
        Self { test, loaded: None }
    }

    /// The work of a run that is won.
    fn run(&mut self, crew: &Crew, fired: &mut Fired) -> Option<u64> {
        let Test { habitat, schedule, must_pass, cells, roles } = self.test;
        let (engine, state) = self
            .loaded
            .get_or_insert_with(|| (habitat.engine().clone(), habitat.engine().start(&mut ())));
        for (cells, program) in cells.iter().zip(crew) {
            if !engine.program(cells[0])?.is_shared_with(program) {
                engine.set_program(cells, program).ok()?;
            }
        }
        let grader = habitat.grader();
        let mut monitor = grader.monitor();
        engine.restart(state, &mut grader.watch(&mut monitor, None));
        while !engine.is_over(state) {
            if grader.is_lost(&monitor, engine.view(state)) {
                return None;
            }
            let until = state.tick() + STRIDE.max(state.tick() / STRIDE);
            engine.advance(
                state,
                until,
                schedule,
                &mut (grader.watch(&mut monitor, None), Tally { roles, fired }),
            );
        }
        let worst = |&must_pass| if must_pass { Outcome::Pass } else { Outcome::Unknown };
        let outcomes = grader.outcomes(&monitor, engine.view(state));
        let is_won =
            outcomes.into_iter().zip(must_pass.iter().map(worst)).all(|(is, most)| is <= most);
        (is_won && !grader.owes(&monitor)).then(|| state.work())
    }
}

struct Tally<'a> {
    roles: &'a [u32],
    fired: &'a mut [[u64; RULES_MAX + 1]],
}

impl Observer for Tally<'_> {
    #[inline(always)]
    fn activation(&mut self, activation: &Activation, _: Effect, _: View<'_>) {
        let row = self.roles[usize::from(activation.cell.0)] as usize;
        self.fired[row][activation.rule.map_or(RULES_MAX, usize::from)] += 1;
    }
}
