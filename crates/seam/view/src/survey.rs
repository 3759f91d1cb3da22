//! What a search for faults found, in the words that the page shows.

use crewlab_explore::{Conclusion, Count, Exploration, MaxFaults, Method, Stop};
use crewlab_model::Outcome;
use crewlab_source::counted;
use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

/// A longer count is shown as a power of ten.
const DIGITS_MAX: usize = 15;

/// What a search found, as a page tells it.
#[derive(Debug, Serialize)]
pub struct Survey {
    about: String,
    proviso: Option<String>,
    result: Conclusion,
    outcome: Outcome,
    summary: String,
    /// Whether it went through states, so that a schedule is a whole run and none is counted.
    is_of_states: bool,
    /// Pairs of a name and a value.
    space: Vec<[String; 2]>,
    verdicts: Vec<Tally>,
    counterexamples: Vec<Found>,
}

#[derive(Debug, Serialize)]
struct Tally {
    id: String,
    result: Outcome,
    /// The schedules that pass it, fail it and leave it unknown.
    counts: [String; 3],
    /// Why the result is unknown, if it is.
    why: Option<String>,
}

#[derive(Debug, Serialize)]
struct Found {
    faults: Vec<String>,
    fails: Vec<String>,
}

impl Survey {
    /// `about` says what was searched, and `proviso` what a proof of it takes as given.
    pub fn new(found: &Exploration<Value>, about: String, proviso: Option<String>) -> Self {
        let is_of_states = found.method == Method::Reached;
        let verdicts = found.verdicts.iter().map(|tally| Tally {
            id: tally.id.clone(),
            result: tally.result,
            counts: [&tally.passing, &tally.failing, &tally.unknown].map(size),
            why: (tally.result == Outcome::Unknown).then(|| why_unknown(found, tally)),
        });
        let counterexamples = found.counterexamples.iter().map(|one| Found {
            faults: match one.story.is_empty() {
                _ if is_of_states => one.cause.clone(),
                true => one.schedule.iter().map(Value::to_string).collect(),
                false => one.story.clone(),
            },
            fails: one.fails.clone(),
        });
        let least = found.counterexamples.first().map(|least| least.faults() as u64);
        let mut summary = match (found.states.filter(|_| is_of_states), least) {
            (_, Some(0)) if is_of_states => "it fails with no fault".to_owned(),
            (_, Some(faults)) if is_of_states => {
                format!("{} can break it", counted(faults, "fault"))
            }
            (Some(states), _) => format!("{} states searched", size(&states.into())),
            (None, _) => {
                format!("{} of {} schedules fail", size(&found.failing), size(&found.schedules))
            }
        };
        for tally in found.verdicts.iter().filter(|tally| tally.is_unsettled()) {
            summary += &format!("; {} is unsettled in {}", tally.id, size(&tally.unknown));
        }
        if let Some(recorded) = found.recorded {
            summary +=
                &format!(". The file says {recorded}; by today's rules it is {}", found.result);
        }
        Self {
            result: found.result,
            outcome: found.outcome(),
            summary,
            is_of_states,
            space: space(found),
            verdicts: verdicts.collect(),
            counterexamples: counterexamples.collect(),
            about,
            proviso: proviso.filter(|_| found.result == Conclusion::Proved),
        }
    }
}

fn why_unknown(found: &Exploration<Value>, tally: &crewlab_explore::VerdictTally) -> String {
    let open =
        found.unsettled.iter().find(|it| it.verdict.as_ref().is_none_or(|id| *id == tally.id));
    let cause = match (open, found.stopped) {
        (Some(open), _) => return format!("some run leaves it unsettled: {}", open.explanation),
        _ if tally.is_unsettled() => "some runs end without settling it",
        (_, Some(Stop::Cancelled)) => "the search was cancelled",
        (_, Some(_)) => "the search ran out of its budget",
        _ if found.space.shard.is_some() => "this is only one shard",
        _ if matches!(found.method, Method::Random | Method::Guided) => "a sample proves nothing",
        _ if !found.self_contained => "a decider outside crewlab cannot be proved",
        _ if found.result == Conclusion::Broken => "the search ended at another verdict's failure",
        _ => "not all the space was covered",
    };
    format!("no run that was tried fails it, but {cause}")
}

fn space(found: &Exploration<Value>) -> Vec<[String; 2]> {
    let within = |most| match most {
        MaxFaults::UpTo(most) => format!("up to {most}"),
        MaxFaults::Any => "any number".to_owned(),
    };
    let tolerance = found.tolerance.iter().map(|one| format!("{}: {one}", one.kind)).join(", ");
    let bounds = found.space.bounds.iter().map(|(name, bound)| (&**name, Some(bound.clone())));
    let covered = match found.covered {
        None => "nothing".to_owned(),
        Some(MaxFaults::UpTo(0)) => "only the runs with none".to_owned(),
        Some(most) => within(most),
    };
    let coverage = [
        ("shard", found.space.shard.map(|shard| shard.to_string())),
        ("faults covered", Some(covered)),
        ("method", Some(format!("{:?}", found.method).to_lowercase())),
        ("states", found.states.map(|states| size(&states.into()))),
        ("runs", found.runs.map(|runs| size(&runs.into()))),
        ("stopped by", found.stopped.map(|stop| format!("{stop:?}").to_lowercase())),
        ("advice", found.advice.clone()),
        ("tolerance", Some(tolerance)),
        ("never used", Some(found.unused.join("; "))),
    ];
    let rows = [("faults", Some(within(found.space.max_faults)))].into_iter().chain(bounds);
    let unsettled = found.unsettled.iter().map(|open| {
        let faults = match open.schedule.as_deref() {
            None => String::new(),
            Some([]) => "with no fault, ".to_owned(),
            Some(faults) => format!("under {}, ", Value::from(faults)),
        };
        let verdict = open.verdict.as_deref().unwrap_or("every verdict");
        ("unsettled", Some(format!("{faults}{verdict} is unknown: {}", open.explanation)))
    });
    rows.chain(coverage)
        .chain(unsettled)
        .filter_map(|(name, value)| Some([name.replace('_', " "), value?]))
        .filter(|[_, value]| !value.is_empty())
        .collect()
}

fn size(count: &Count) -> String {
    let digits = count.to_string();
    match digits.len() {
        ..=DIGITS_MAX => format!("{count:#}"),
        length => format!("{}.{}e{}", &digits[..1], &digits[1..3], length - 1),
    }
}

#[cfg(test)]
mod tests {
    use crewlab_explore::Counterexample;
    use crewlab_model::Verdict;

    use super::*;

    #[test]
    fn a_failure_among_states_is_summed_up_by_its_faults() {
        let mut found = Exploration::new(Method::Reached, 2.into(), ["once".to_owned()]);
        (found.states, found.covered) = (Some(3), Some(0.into()));
        let twice = Verdict::fail("once", "twice");
        found.counterexamples.push(Counterexample::among_free_steps(&twice, vec![Value::Null], 1));
        let survey = Survey::new(&found.conclude(), String::new(), None);
        assert_eq!(survey.summary, "1 fault can break it");
        assert_eq!(survey.space[1], ["faults covered", "only the runs with none"]);
    }

    #[test]
    fn the_summary_of_a_stored_proof_that_is_none_today_says_both() {
        let mut stored = Exploration::new(Method::Merged, 1.into(), ["heard".to_owned()]);
        (stored.result, stored.covered) = (Conclusion::Proved, Some(1.into()));
        let heard = &mut stored.verdicts[0];
        (stored.schedules, heard.passing, heard.unknown) = (3.into(), 2.into(), 1.into());
        assert_eq!(
            Survey::new(&stored.reconsider(), String::new(), None).summary,
            "0 of 3 schedules fail; heard is unsettled in 1. The file says proved; by today's rules it is undecided"
        );
    }
}
