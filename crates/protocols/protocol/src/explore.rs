//! Breaks a protocol with the fewest faults, or proves that nothing in a stated space can.

use crewlab_explore::{Conclusion, Limits, MaxFaults, Method, Shrunk, Tolerance};
use itertools::Itertools;

use crate::conclude::{Conclusions, Exploration};
use crate::search::{Plan, search};
use crate::space::Space;
use crate::table::Table;
use crate::{Error, FaultKind, Name, Program, Proof, Step, StoredSteps, sample, shrink, summary};

/// Each kind's tolerance is followed up to this many faults, and for at least this many moves.
const TOLERANCE_FAULTS: u32 = 10;
const TOLERANCE_MOVES: u64 = 50_000;
/// How many times as far it is followed when that is asked for.
const TOLERANCE_EFFORT: u64 = 100;

/// Proves `program` against up to two of the [usual](FaultKind::USUAL) faults. Call it from a test.
///
/// # Panics
/// With the story of the failure, or the reason, if it is not proved.
#[track_caller]
pub fn assert_proved(program: &dyn Program) {
    Search::new(program).assert_proved();
}

/// A search of one protocol, ready to start.
///
/// By default it covers every order of free steps with up to two of the [usual](FaultKind::USUAL)
/// faults, and stops at the least number that fails a verdict.
#[derive(Clone)]
pub struct Search<'a> {
    program: &'a dyn Program,
    space: Space,
    limits: Limits,
    /// How many times the usual effort goes into the tolerance.
    tolerance: u64,
}

impl<'a> Search<'a> {
    /// A search of `program` with the default settings.
    pub fn new(program: &'a dyn Program) -> Self {
        Self { program, space: Space::default(), limits: Limits::default(), tolerance: 0 }
    }

    /// Takes all that says what to cover from `space`.
    #[must_use]
    pub fn space(self, space: Space) -> Self {
        Self { space, ..self }
    }

    /// Tries only these kinds of fault.
    #[must_use]
    pub fn kinds(mut self, kinds: impl IntoIterator<Item = FaultKind>) -> Self {
        self.space.kinds = kinds.into_iter().sorted().dedup().collect();
        self
    }

    /// Bounds the number of faults in a run: a number, or [`MaxFaults::Any`].
    #[must_use]
    pub fn max_faults(mut self, most: impl Into<MaxFaults>) -> Self {
        self.space.max_faults = most.into();
        self
    }

    /// Lets only these nodes crash or be killed; any node, if there are none.
    #[must_use]
    pub fn nodes<S: AsRef<str>>(mut self, nodes: impl IntoIterator<Item = S>) -> Self {
        self.space.nodes = nodes.into_iter().map(|node| Name::from(node.as_ref())).collect();
        self
    }

    /// Looks only at these verdicts; at every verdict, if there are none.
    #[must_use]
    pub fn verdicts<S: Into<String>>(mut self, ids: impl IntoIterator<Item = S>) -> Self {
        self.space.verdicts = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Goes on through the whole space after a failure, to break every verdict that can be broken.
    #[must_use]
    pub fn all(mut self, all: bool) -> Self {
        self.space.all = all;
        self
    }

    /// Turns the reductions off, or on again. They change how long a search takes, never its result.
    #[must_use]
    pub fn reductions(mut self, are_on: bool) -> Self {
        self.space.reductions = if are_on { Space::default().reductions } else { Vec::new() };
        self
    }

    /// Sets budgets, threads, cancellation and progress.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Also finds, for each kind alone, the most faults that a proved protocol always survives. If
    /// `is_thorough`, it works a hundred times as long on that, and does so for a broken one too.
    #[must_use]
    pub fn tolerance(self, is_thorough: bool) -> Self {
        Self { tolerance: if is_thorough { TOLERANCE_EFFORT } else { 1 }, ..self }
    }

    /// Covers the space.
    ///
    /// # Errors
    /// When the program is broken or impure, or the space does not fit it.
    pub fn explore(&self) -> Result<Exploration, Error> {
        self.with_table(|table, plan| Ok(self.cover(table, plan)?.0))
    }

    /// As [`explore`](Self::explore), and gives too a proof that can be checked without the program.
    ///
    /// # Errors
    /// As `explore`.
    pub fn record(&self) -> Result<(Exploration, Proof), Error> {
        self.with_table(|table, plan| {
            let (found, used) = self.cover(table, plan)?;
            let proof = Proof::new(self.space.clone(), &found, StoredSteps::of(table, used));
            Ok((found, proof))
        })
    }

    /// Covers the space. Call it from a test.
    ///
    /// # Panics
    /// With the story of the failure, or the reason, if the protocol is not proved.
    #[track_caller]
    pub fn assert_proved(&self) {
        let name = &self.program.description().name;
        match self.explore() {
            Ok(found) => assert!(found.result == Conclusion::Proved, "{}", summary(name, &found)),
            Err(error) => panic!("{name} cannot be checked: {error}"),
        }
    }

    /// Plays `runs` runs drawn from `seed`, for a space that is too large to cover. The result is
    /// broken or undecided. If `is_guided`, each kind of fault is drawn as often as any other, however
    /// few chances it has.
    ///
    /// # Errors
    /// As [`explore`](Self::explore).
    pub fn sample(&self, seed: u64, runs: u64, is_guided: bool) -> Result<Exploration, Error> {
        self.with_table(|table, plan| {
            let (failure, drawn, stopped) = sample::draw(table, plan, (seed, runs), is_guided)?;
            let method = if is_guided { Method::Guided } else { Method::Random };
            let mut conclusions = Conclusions::new(table, plan, &self.space, method);
            if let Some((verdict, schedule)) = failure {
                let shrunk = shrink::shrink(conclusions.table, plan, verdict, schedule)?;
                conclusions.add_failure(verdict, shrunk.schedule, shrunk.is_least)?;
            }
            conclusions.of_sample(drawn, stopped)
        })
    }

    /// Finds a run that fails the same verdict as `schedule`, with as few faults and steps as it can.
    ///
    /// # Errors
    /// When the schedule cannot be played, or fails none of the [verdicts](Self::verdicts).
    pub fn shrink(&self, schedule: &[Step]) -> Result<Shrunk<Step>, Error> {
        self.with_table(|table, plan| shrink::explain(table, plan, schedule))
    }

    fn with_table<T: Send>(
        &self,
        job: impl FnOnce(&mut Table<'_>, &Plan) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let mut table = Table::new(self.program)?;
        let plan = self.space.plan(&table.description, &self.limits)?;
        crate::on_threads(&self.limits, || job(&mut table, &plan))
    }

    /// Gives too how many steps of the table the result rests on, its tolerance apart.
    fn cover(&self, table: &mut Table<'_>, plan: &Plan) -> Result<(Exploration, usize), Error> {
        let findings = search(table, plan)?;
        let moves = findings.moves;
        let mut found =
            Conclusions::new(table, plan, &self.space, Method::Reached).of_search(findings)?;
        let used = table.confirmed();
        let is_wanted =
            self.tolerance > 1 || self.tolerance == 1 && found.result == Conclusion::Proved;
        // A doubt that no schedule shows is that nothing was judged, so there is nothing to survive.
        let is_vacuous = found.unsettled.iter().any(|doubt| doubt.schedule.is_none());
        if is_wanted && found.stopped.is_none() && !is_vacuous {
            let budget = self.tolerance * TOLERANCE_MOVES.max(moves / 8);
            let kinds = self.space.real_kinds(&table.description);
            let tolerate = |kind| self.tolerate(table, kind, budget, &found);
            found.tolerance = kinds.into_iter().map(tolerate).try_collect()?;
        }
        Ok((found, used))
    }

    /// Searches one kind alone, with many faults, for `budget` moves.
    fn tolerate(
        &self,
        table: &mut Table<'_>,
        kind: FaultKind,
        budget: u64,
        together: &Exploration,
    ) -> Result<Tolerance, Error> {
        let max_faults = MaxFaults::UpTo(TOLERANCE_FAULTS * self.tolerance as u32);
        let alone = Space { kinds: vec![kind], max_faults, all: false, ..self.space.clone() };
        let alone = alone.plan(&table.description, &self.limits.clone().steps(budget))?;
        let findings = search(table, &alone)?;
        table.confirm(table.len())?;
        let (survives, is_exact) = findings.survives();
        let known = together.covered.filter(|_| together.result == Conclusion::Proved);
        Ok(Tolerance::new(kind.name(), survives.max(known), is_exact))
    }
}
