//! Deciding whether to believe a candidate. What breaks one becomes a lesson for all the rest.

use crewlab_explore::{Conclusion, MaxFaults};
use itertools::Itertools;
use rayon::prelude::*;

use crate::judge::{Test, wins};
use crate::setup::Setup;
use crate::state::{ChangedCase, Entry, Island, Tier};
use crate::task::Crew;
use crate::{Budget, Error};

/// Every candidate that is cheap enough runs every lesson, so the oldest make way.
const LESSONS_MAX: usize = 24;

/// The most steps of one proof.
const PROOF_STEPS_MAX: u64 = 50_000_000;

/// How many of the faults that break one candidate in one case are learned.
const COUNTEREXAMPLES_MAX: usize = 3;

/// Takes every walker's offer, and makes the cheapest that stands up the champion of its tier.
pub(crate) fn review(
    setup: &Setup,
    island: &mut Island,
    lessons: &mut [Vec<Test>],
    budget: &Budget,
) -> Result<(), Error> {
    let evaluations = island.evaluations();
    let mut promoted: Option<Entry> = None;
    for ((tier, tests), max_faults) in island.tiers.iter_mut().zip(lessons).zip(setup.plan.tiers())
    {
        let offers = tier.walkers.iter_mut().filter_map(|walker| walker.offer.take());
        let offers = offers.chain(promoted.take()).sorted_by_key(|offer| offer.work).dedup();
        for offer in offers {
            if !tier.is_beaten_by(offer.work) || !tests.iter().all(|test| wins(test, &offer.crew)) {
                continue;
            }
            match examine(setup, &offer.crew, max_faults, budget)? {
                Ok(()) => crown(tier, promoted.insert(offer), evaluations),
                Err(flaw) => learn(setup, tier, tests, flaw)?,
            }
        }
    }
    // A crew that survives more faults survives fewer.
    for stronger in (1..island.tiers.len()).rev() {
        if let Some(champion) = island.tiers[stronger].champion.clone() {
            crown(&mut island.tiers[stronger - 1], &champion, evaluations);
        }
    }
    Ok(())
}

fn crown(tier: &mut Tier, entry: &Entry, evaluations: u64) {
    if tier.is_beaten_by(entry.work) {
        tier.history.push((evaluations, entry.work));
        tier.champion = Some(entry.clone());
    }
}

/// Why a crew was not believed.
struct Flaw {
    lessons: Vec<ChangedCase>,
    obstacle: Option<String>,
}

fn examine(
    setup: &Setup,
    crew: &Crew,
    max_faults: MaxFaults,
    budget: &Budget,
) -> Result<Result<(), Flaw>, Error> {
    let lost = setup.variations.par_iter().find_first(|(_, test)| !wins(test, crew));
    if let Some((change, _)) = lost {
        return Ok(Err(Flaw { lessons: vec![change.clone()], obstacle: None }));
    }
    let Some(bounds) = setup.plan.bounds(max_faults) else { return Ok(Ok(())) };
    let limits = budget.limits.clone().steps(PROOF_STEPS_MAX);
    for (index, case) in setup.task.cases.iter().enumerate() {
        let bounded = case.with_crew(crew)?.within(&bounds)?;
        let explorer =
            bounded.explorer().counterexamples(COUNTEREXAMPLES_MAX).limits(limits.clone());
        let found =
            bounded.annotate(explorer.merge_states().map_err(crewlab_habitat::Error::from)?);
        if found.result == Conclusion::Proved {
            continue;
        }
        let obstacle = match (found.counterexamples.first(), found.unsettled.first()) {
            (Some(first), _) => format!("{} fails when {}", first.verdict, told(&first.story)),
            (_, Some(open)) if open.story.is_empty() => open.explanation.clone(),
            (_, Some(open)) => format!("when {}, {}", told(&open.story), open.explanation),
            _ => match found.unmet().next().filter(|_| found.stopped.is_none()) {
                Some(verdict) => format!("no run meets {verdict}"),
                None => "the proof ran out of steps or memory".to_owned(),
            },
        };
        let lesson = |faults| ChangedCase { case: index, faults, ..ChangedCase::default() };
        let unsettled = found.unsettled.into_iter().filter_map(|open| open.schedule);
        let schedules = found.counterexamples.into_iter().map(|it| it.schedule).chain(unsettled);
        let lessons = schedules.take(COUNTEREXAMPLES_MAX).map(lesson).collect();
        return Ok(Err(Flaw { lessons, obstacle: Some(format!("in {}, {obstacle}", case.name)) }));
    }
    Ok(Ok(()))
}

fn told(story: &[String]) -> String {
    match story {
        [first, _, _, _, ..] => format!("{first}, and {} more faults follow", story.len() - 1),
        _ => story.join(", and "),
    }
}

fn learn(setup: &Setup, tier: &mut Tier, tests: &mut Vec<Test>, flaw: Flaw) -> Result<(), Error> {
    for lesson in flaw.lessons {
        tests.push(lesson.test(&setup.cases)?);
        tier.lessons.push(lesson);
    }
    let surplus = tests.len().saturating_sub(LESSONS_MAX);
    tests.drain(..surplus);
    tier.lessons.drain(..surplus);
    tier.obstacle = flaw.obstacle.or(tier.obstacle.take());
    Ok(())
}
