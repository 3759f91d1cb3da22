//! Makes a failing run as short as it can be, with the fewest faults.

use crewlab_explore::{MaxFaults, Shrunk};
use crewlab_model::Outcome;
use itertools::Itertools;

use crate::machine::{Faults, members};
use crate::play::DEBT_STATES_MAX;
use crate::player::Player;
use crate::search::{Plan, search};
use crate::table::Table;
use crate::{Action, Error, FaultKind, ProtocolRun, Step, count_faults};

/// The most moves spent on searching for a better run than pruning gave.
const SEARCH_MOVES: u64 = 5_000_000;

/// How many states are searched to judge what is owed after each pruned schedule.
const DEBT_STATES: usize = 20_000;

pub(crate) struct Shorter {
    pub(crate) schedule: Vec<Step>,
    /// Whether no run with these kinds of fault fails with fewer.
    pub(crate) is_least: bool,
    runs: u64,
}

/// Shrinks a user's schedule for the first watched verdict that it fails, as `run` would play it.
pub(crate) fn explain(
    table: &mut Table<'_>,
    plan: &Plan,
    schedule: &[Step],
) -> Result<Shrunk<Step>, Error> {
    let run = crate::Play::new(table.program).schedule(schedule).run()?;
    let ids =
        || members(plan.watched).map(|verdict| format!("`{}`", run.verdicts[verdict].id)).collect();
    let verdict = members(plan.watched)
        .find(|verdict| run.verdicts[*verdict].result == Outcome::Fail)
        .ok_or_else(|| crewlab_explore::Error::NotFailing { verdicts: ids() })?;
    let Shorter { schedule, is_least, runs } = shrink(table, plan, verdict, run.schedule())?;
    let confirmed = play(table, &schedule, DEBT_STATES_MAX)?;
    table.confirm(table.len())?;
    let faults = (run.faults() as usize, count_faults(&schedule) as usize);
    let mut shrunk =
        Shrunk::among_free_steps(&confirmed.verdicts[verdict], schedule, faults, is_least, runs);
    shrunk.story = confirmed.story();
    Ok(shrunk)
}

/// Prunes `schedule`, and then searches all runs with its kinds of fault for one that is better still.
pub(crate) fn shrink(
    table: &mut Table<'_>,
    plan: &Plan,
    verdict: usize,
    mut schedule: Vec<Step>,
) -> Result<Shorter, Error> {
    let size = |schedule: &[Step]| (count_faults(schedule), schedule.len());
    let (mut stretch, mut runs) = (schedule.len(), 0);
    while stretch > 0 {
        let mut start = 0;
        while start < schedule.len() && plan.limits.interruption().is_none() {
            let end = schedule.len().min(start + stretch);
            let run = play(table, &[&schedule[..start], &schedule[end..]].concat(), DEBT_STATES)?;
            runs += 1;
            let played = run.schedule();
            let is_allowed = kinds(&played).iter().all(|kind| kinds(&schedule).contains(kind));
            if run.verdicts[verdict].result == Outcome::Fail
                && is_allowed
                && size(&played) < size(&schedule)
            {
                schedule = played;
            } else {
                start = end;
            }
        }
        stretch = (stretch / 2).min(schedule.len());
    }
    let fallen = schedule.iter().filter(|step| {
        step.cut.is_some() || matches!(step.action, Action::Crash { .. } | Action::Kill { .. })
    });
    let mortal = fallen
        .filter_map(|step| table.description.node(step.action.node()?))
        .fold(0, |set, node| set | 1 << node);
    let narrow = Plan {
        faults: Faults::new(&kinds(&schedule), mortal),
        max_faults: MaxFaults::UpTo(count_faults(&schedule)),
        watched: 1 << verdict,
        all: false,
        limits: plan.limits.clone().steps(SEARCH_MOVES),
        ..plan.clone()
    };
    let found = search(table, &narrow)?.failures.pop().map(|(_, found)| found);
    let is_least = found.is_some();
    let schedule = found.filter(|found| size(found) < size(&schedule)).unwrap_or(schedule);
    Ok(Shorter { schedule, is_least, runs })
}

/// The kinds of fault in `schedule`. A cut at its very end stands for a crash.
fn kinds(schedule: &[Step]) -> Vec<FaultKind> {
    let last_cut = schedule.last().and_then(|step| step.cut).map(|_| FaultKind::Crash);
    schedule.iter().filter_map(|step| step.action.fault()).chain(last_cut).unique().collect()
}

fn play(table: &mut Table<'_>, schedule: &[Step], states_max: usize) -> Result<ProtocolRun, Error> {
    Player::new(table)?.follow(schedule, true)?.finish(states_max)
}
