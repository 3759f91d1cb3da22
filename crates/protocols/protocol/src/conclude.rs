//! Turns what a search found into a result that says no more than was checked.

use crewlab_explore::{Conclusion, Counterexample, Method, Stop, Unsettled};
use crewlab_model::Outcome;
use itertools::Itertools;

use crate::machine::members;
use crate::play::DEBT_STATES_MAX;
use crate::player::Player;
use crate::search::{Findings, Plan};
use crate::table::Table;
use crate::{Error, ProtocolRun, Space, Step, count_faults};

/// What a search of a protocol found.
pub type Exploration = crewlab_explore::Exploration<Step>;

const OWED: &str = "it can always still finish once faults stop; not that every fair run does";
const STARVED: &str = "a timer is set, but messages go round for ever and the network is never quiet, so the \
    timer never gets its turn. That is a limit of the model: have a timer drive what repeats";

pub(crate) struct Conclusions<'a, 'p> {
    pub(crate) table: &'a mut Table<'p>,
    watched: Vec<usize>,
    ids: Vec<String>,
    /// How many states may be needed to see again that a debt has no way out.
    states_max: usize,
    found: Exploration,
}

impl<'a, 'p> Conclusions<'a, 'p> {
    pub(crate) fn new(
        table: &'a mut Table<'p>,
        plan: &Plan,
        space: &Space,
        method: Method,
    ) -> Self {
        let (ids, watched) = (table.description.verdict_ids(), members(plan.watched).collect_vec());
        let mut found = Exploration::new(
            method,
            space.max_faults,
            watched.iter().map(|place| ids[*place].clone()),
        );
        state_bounds(&mut found, space.words(&table.description));
        Self { table, watched, ids, states_max: DEBT_STATES_MAX, found }
    }

    pub(crate) fn of_search(mut self, findings: Findings) -> Result<Exploration, Error> {
        self.states_max =
            self.states_max.max(usize::try_from(100 * findings.stored).unwrap_or(usize::MAX));
        (self.found.states, self.found.covered) = (Some(findings.states), findings.covered);
        for (verdict, schedule) in &findings.failures {
            self.add_failure(*verdict, schedule.clone(), true)?;
        }
        self.add_doubts(&findings)?;
        self.add_caveats(&findings);
        let is_hurried = matches!(findings.stopped, Some((Stop::Time | Stop::Cancelled, _)))
            && findings.failures.is_empty();
        self.table.confirm(if is_hurried { findings.steps_covered } else { self.table.len() })?;
        if let Some((stop, growth)) = findings.stopped {
            (self.found.stopped, self.found.advice) =
                (Some(stop), Some(growth).filter(|growth| !growth.is_empty()));
        }
        let mut found = self.found.conclude();
        // A failure ends its run, so the other verdicts were not followed past it.
        if found.result == Conclusion::Broken {
            let passing = found.verdicts.iter_mut().filter(|tally| tally.result == Outcome::Pass);
            passing.for_each(|tally| tally.result = Outcome::Unknown);
        }
        Ok(found)
    }

    /// The result of a search that covered nothing, with the failures that have been added.
    pub(crate) fn of_failures(mut self, stopped: Option<Stop>) -> Exploration {
        self.found.stopped = stopped;
        self.found.conclude()
    }

    pub(crate) fn of_sample(
        mut self,
        drawn: u64,
        stopped: Option<Stop>,
    ) -> Result<Exploration, Error> {
        self.table.confirm(self.table.len())?;
        (self.found.runs, self.found.schedules, self.found.stopped) =
            (Some(drawn), drawn.into(), stopped);
        self.found.failing = (self.found.counterexamples.len() as u64).into();
        Ok(self.found.conclude())
    }

    /// Adds a counterexample, once an ordinary run has confirmed it.
    pub(crate) fn add_failure(
        &mut self,
        verdict: usize,
        schedule: Vec<Step>,
        is_least: bool,
    ) -> Result<(), Error> {
        let run = self.replay(&schedule)?;
        let id = &self.ids[verdict];
        if run.verdicts[verdict].result != Outcome::Fail {
            let schedule = schedule.iter().join(", ");
            return Err(
                crewlab_explore::Error::Unconfirmed { verdict: id.clone(), schedule }.into()
            );
        }
        let cause = schedule
            .iter()
            .filter_map(|step| step.action.fault())
            .map(|kind| kind.to_string())
            .sorted()
            .collect();
        let faults = count_faults(&schedule);
        let mut found = Counterexample::among_free_steps(&run.verdicts[verdict], schedule, faults);
        found.fails = run
            .verdicts
            .iter()
            .filter(|one| one.result == Outcome::Fail)
            .map(|one| one.id.clone())
            .collect();
        (found.cause, found.minimal, found.story) = (cause, is_least, run.story());
        self.found.counterexamples.push(found);
        Ok(())
    }

    /// Whether the search went through its whole space, and nothing failed.
    fn is_clear(&self, findings: &Findings) -> bool {
        findings.stopped.is_none() && self.found.counterexamples.is_empty()
    }

    fn replay(&mut self, schedule: &[Step]) -> Result<ProtocolRun, Error> {
        Player::new(self.table)?.follow(schedule, false)?.finish(self.states_max)
    }

    /// Adds each reason why a space with no failure is still not proved.
    fn add_doubts(&mut self, findings: &Findings) -> Result<(), Error> {
        let unknown = findings.unknown.iter().map(|(monitor, schedule)| (Some(*monitor), schedule));
        for (monitor, schedule) in
            unknown.chain(findings.starved.iter().map(|schedule| (None, schedule)))
        {
            let run = self.replay(schedule)?;
            let mut doubt = match monitor.map(|monitor| &run.verdicts[monitor]) {
                Some(verdict) => Unsettled::new(Some(verdict.id.clone()), &verdict.explanation),
                None => Unsettled::new(None, STARVED),
            };
            (doubt.schedule, doubt.story) = (Some(schedule.clone()), run.story());
            self.found.unsettled.push(doubt);
        }
        if !self.is_clear(findings) {
            return Ok(());
        }
        let (description, observed) = (&self.table.description, &findings.numbers.observed);
        let vacuous = match (description.monitors.is_empty(), observed.any_fact) {
            (true, _) => vec!["there is no monitor, so nothing is promised".to_owned()],
            (_, false) => {
                vec!["no run announces a fact, so the monitors have nothing to judge".to_owned()]
            }
            _ => {
                let unseen =
                    description.sometimes.iter().filter(|name| !observed.seen.contains(*name));
                unseen.map(|name| format!("no run shows {name}, which some run must")).collect()
            }
        };
        self.found.unsettled.extend(vacuous.iter().map(|why| Unsettled::new(None, why)));
        Ok(())
    }

    /// Adds what a reader needs in order to know how far the result goes.
    fn add_caveats(&mut self, findings: &Findings) {
        let (description, numbers) = (&self.table.description, &findings.numbers);
        let observed = &numbers.observed;
        let unwatched = members(findings.unwatched_failures)
            .map(|verdict| format!("a failure of `{}`", self.ids[verdict]));
        let is_owed = self.watched.iter().any(|verdict| {
            numbers.monitors.iter().any(|all| u64::from(all.owed) >> verdict & 1 == 1)
        });
        let swapped = match &findings.symmetry {
            None => String::new(),
            Some(Ok(())) => self
                .table
                .program
                .interchangeable()
                .iter()
                .map(|group| group.iter().join(" = "))
                .join("; "),
            Some(Err(why)) => format!("not used, since {why}"),
        };
        let caveats = [
            (
                "bounds_reached",
                observed.bounds.iter().cloned().sorted().chain(unwatched).join("; "),
            ),
            ("what_is_owed", if is_owed && self.is_clear(findings) { OWED } else { "" }.to_owned()),
            ("interchangeable", swapped),
        ];
        state_bounds(&mut self.found, caveats);
        if self.is_clear(findings) {
            let idle =
                observed.timers_set.difference(&observed.timers_fired).map(|(node, timer)| {
                    format!(
                        "the timer `{}` of `{}` never fired",
                        numbers.timers[*timer as usize], description.nodes[*node]
                    )
                });
            let deaf = description
                .monitors
                .iter()
                .enumerate()
                .filter(|(place, _)| observed.moved >> place & 1 == 0);
            self.found.unused = idle
                .sorted()
                .chain(deaf.map(|(_, name)| format!("no fact ever moved the monitor `{name}`")))
                .collect();
        }
    }
}

/// Adds those of `bounds` that have something to say to the space of `found`.
fn state_bounds<const N: usize>(found: &mut Exploration, bounds: [(&str, String); N]) {
    let stated = bounds.into_iter().filter(|(_, text)| !text.is_empty());
    found.space.bounds.extend(stated.map(|(name, text)| (name.to_owned(), text)));
}
