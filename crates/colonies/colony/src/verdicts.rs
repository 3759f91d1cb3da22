//! The verdict on each of a colony's promises.

use crewlab_model::{Outcome, Report, Verdict};
use crewlab_source::counted;

use crate::State;
use crate::plan::Plan;
use crate::promise::Promise;

impl Promise {
    pub(crate) fn outcome(self, plan: &Plan, state: &State) -> Outcome {
        match self {
            _ if state.monitor.breaches[self as usize].is_some() => Outcome::Fail,
            Self::Conservation => Outcome::of(miscount(plan, state).is_none()),
            Self::AgreementsEnd if state.monitor.open_agreements() > 0 => Outcome::Unknown,
            _ => Outcome::Pass,
        }
    }

    fn verdict(self, plan: &Plan, state: &State) -> Verdict {
        let Some(breach) = &state.monitor.breaches[self as usize] else {
            let mut verdict =
                Verdict::new(self.id(), self.outcome(plan, state), self.account(plan, state));
            verdict.due = state.monitor.due().filter(|_| verdict.result == Outcome::Unknown);
            return verdict;
        };
        let name = &plan.character(breach.pawn).name;
        Verdict::fail(self.id(), format!("{name} {} at tick {}", breach.what, breach.tick))
            .at(breach.tick)
            .witnessed_by([name])
    }

    /// What there is to say when no event broke it.
    fn account(self, plan: &Plan, state: &State) -> String {
        let summary = &state.summary;
        let (open, tick) = (state.monitor.open_agreements(), state.site.tick);
        match self {
            Self::Consent => {
                format!("{} begun, none without consent", counted(summary.begun, "trip"))
            }
            Self::Bounds => {
                format!("{} and all work kept to the limits", counted(summary.calls, "call"))
            }
            Self::Conservation => miscount(plan, state).unwrap_or_else(|| {
                format!("{} accounted for", counted(state.monitor.census.iter().sum(), "unit"))
            }),
            Self::NoOverbooking => "no stack or cell was promised beyond what it had".to_owned(),
            Self::NoLeakedHold => "no hold outlived its offer or its consent".to_owned(),
            Self::NoRepeatedDispatch => {
                format!("no trip began twice; {} repeated or stale", summary.ignored)
            }
            Self::AgreementsEnd if open > 0 => {
                let (open, due) = (counted(open as u64, "agreement"), state.monitor.due());
                format!("{open} still open at tick {tick}, due by tick {}", due.unwrap_or(tick))
            }
            Self::AgreementsEnd => {
                format!("{} ended in time", counted(summary.agreements, "agreement"))
            }
        }
    }
}

fn miscount(plan: &Plan, state: &State) -> Option<String> {
    let census = state.facts(plan).census();
    let counts = plan.items.iter().zip(census.iter().zip(&*state.monitor.census));
    let (item, (now, before)) = { counts }.find(|(_, (now, before))| now != before)?;
    Some(format!("there are {now} {item}, and there were {before} at the start"))
}

pub(crate) fn report(plan: &Plan, state: &State) -> Report {
    let summary = &state.summary;
    Report::new(Promise::ALL.map(|promise| promise.verdict(plan, state)).into()).with_costs([
        ("ticks", state.site.tick),
        ("calls", summary.calls),
        ("trips", summary.completed + summary.failed + summary.interrupted),
        ("delivered", summary.delivered),
    ])
}
