//! The verdicts on a run that has ended.

use crewlab_explore::Dice;
use crewlab_model::Verdict;
use itertools::Itertools;

use super::{MonitorLog, Player};
use crate::machine::{End, Faults, Phase};
use crate::search::{Debt, debts};
use crate::{Error, FaultKind, NO_ERROR, ProtocolRun};

impl Player<'_, '_> {
    /// Ends the run, and judges what is owed by following free steps through up to `states_max` states.
    pub(crate) fn finish(mut self, states_max: usize) -> Result<ProtocolRun, Error> {
        self.start_until(None)?;
        while self.row.as_ref().is_ok_and(|row| Phase::of(row) != Phase::Running) {
            self.wander(&mut Dice::new(0), Faults::new(&[FaultKind::Crash], u32::MAX))?;
        }
        let Self { machine, row, turns, logs } = self;
        let monitors = machine.numbers.description.monitors.clone();
        let debts = row.as_ref().map_or(Ok(Vec::new()), |row| debts(machine, row, states_max))?;
        let (last, now) = (turns.last(), turns.len() as u64);
        let bound =
            last.and_then(|turn| turn.reply.bound.as_ref()).filter(|_| row == Err(End::Bound));
        let unjudged = |id: &str| {
            bound.map(|why| {
                Verdict::unknown(id, format!("the run left what is modelled: {why}")).at(now)
            })
        };
        let witness = || last.and_then(|turn| turn.step.action.node()).map(ToString::to_string);
        let judge = |(place, (id, log)): (usize, (&crate::Name, MonitorLog))| {
            let (id, debt) =
                (&**id, debts.iter().find(|(monitor, _)| *monitor == place).map(|(_, debt)| *debt));
            if let Some(why) = log.failure {
                return Verdict::fail(id, why).at(now).witnessed_by(witness());
            }
            unjudged(id).unwrap_or_else(|| {
                let Some((what, since)) = log.owed else {
                    return Verdict::pass(id, "it never failed, and is owed nothing");
                };
                let since = if since == 0 { "the start".to_owned() } else { format!("step {since}") };
                let owed = |rest: &str| format!("{what} has been owed since {since}, {rest}");
                match debt {
                    Some(Debt::Payable) => Verdict::pass(id, owed("and free steps can still settle it")),
                    Some(Debt::Stuck) => Verdict::fail(id, owed("and no free steps can ever settle it")).at(now),
                    Some(Debt::Unknown) => Verdict::unknown(id, owed("and free steps reach a bound, a failure or a starved timer before they settle it")),
                    None if row.is_err() => Verdict::unknown(id, owed("and another failure ended the run")),
                    None => Verdict::unknown(id, owed("and free steps were followed a long way without settling it")),
                }
            })
        };
        let mut verdicts = monitors.iter().zip(logs).enumerate().map(judge).collect_vec();
        let no_error = Err(End::Failure(1 << monitors.len()));
        verdicts.push(
            match last.and_then(|turn| turn.reply.error.as_ref()).filter(|_| row == no_error) {
                Some(error) => Verdict::fail(NO_ERROR, error).at(now).witnessed_by(witness()),
                None => unjudged(NO_ERROR)
                    .unwrap_or_else(|| Verdict::pass(NO_ERROR, "no node raised an error")),
            },
        );
        Ok(ProtocolRun { turns, verdicts })
    }
}
