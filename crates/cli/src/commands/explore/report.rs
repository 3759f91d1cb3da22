//! An exploration in words.

use crewlab::{Counterexample, Exploration, Outcome, Subject};
use crewlab_explore::{Conclusion, Count, MaxFaults, Method, Stop, Unsettled};
use crewlab_source::counted;
use itertools::Itertools;
use serde_json::Value;

use super::story::Narrator;
use crate::page::Page;

/// How many counterexamples are told in full. The rest get a line each.
const STORIES_MAX: usize = 2;

/// What stands before each step of a story.
pub(crate) const STEP_MARGIN: &str = "     ";

/// How many unused parts are listed.
const UNUSED_MAX: usize = 12;

/// A count with more digits than this is shown by its size.
const DIGITS_MAX: usize = 24;

/// What a search of `name` found. `replay` says how to run the counterexample at an index again.
pub(crate) fn tell(
    page: &mut Page<'_>,
    name: &str,
    subject: &dyn Subject,
    found: &Exploration,
    replay: impl Fn(usize) -> Option<String>,
) {
    headline(page, name, subject, found);
    let (narrator, lists_steps) = (Narrator::new(subject), subject.kind().lists_steps);
    for (index, failure) in found.counterexamples.iter().enumerate() {
        if index <= STORIES_MAX {
            page.blank();
        }
        let tell = if lists_steps { failing_run } else { counterexample };
        tell(page, index + 1, failure, index < STORIES_MAX);
        if index < STORIES_MAX {
            narrator.tell(page, &failure.schedule);
        }
        if let Some(replay) = replay(index) {
            page.line(format_args!("   {replay}"));
        }
    }
    if found.result != Conclusion::Broken {
        for (index, open) in found.unsettled.iter().enumerate() {
            page.blank();
            let tell = if lists_steps { unsettled_run } else { unsettled };
            tell(page, index + 1, open);
        }
    }
    coverage(page, found, subject.covers_by_class(found));
}

fn headline(page: &mut Page<'_>, name: &str, subject: &dyn Subject, found: &Exploration) {
    match (found.result, found.counterexamples.first()) {
        (_, Some(least)) if least.faults() == 0 => {
            page.headline(Outcome::Fail, "BROKEN", format_args!("{name}: it fails with no fault"));
        }
        (_, Some(least)) => {
            let gist = format!("{name}: {} can break it", faults(least.faults()));
            page.headline(Outcome::Fail, "BROKEN", gist);
        }
        (Conclusion::Proved, _) => {
            let bound = within(found.space.max_faults);
            let order =
                subject.proviso(found).map_or(String::new(), |proviso| format!(", {proviso}"));
            let gist = format!("{name}: no verdict fails under {bound}{order}");
            page.headline(found.outcome(), "PROVED", gist);
        }
        _ => {
            let gist = format!("{name}: no failure found, but {}", why_undecided(found));
            page.outcome(Outcome::Unknown, gist);
        }
    }
}

fn why_undecided(found: &Exploration) -> String {
    match (found.stopped, found.space.shard) {
        (Some(stop), _) => stopped(stop).to_owned(),
        (_, Some(shard)) => format!("this is only shard {shard}"),
        _ if is_sample(found) => "a sample proves nothing".to_owned(),
        _ if !found.failing.is_zero() => "some failures did not happen a second time".to_owned(),
        _ if !found.self_contained => "a decider outside crewlab cannot be proved".to_owned(),
        _ if found.covered >= Some(found.space.max_faults) => why_unsettled(found),
        _ => "not all the space was covered".to_owned(),
    }
}

fn why_unsettled(found: &Exploration) -> String {
    if found.unsettled.iter().any(|open| open.due.is_some()) {
        return "some runs end with something still owed (raise `ticks`)".to_owned();
    }
    let open = found.verdicts.iter().find(|tally| tally.is_unsettled()).map(|tally| &tally.id);
    let open = open.or(found.unsettled.iter().find_map(|open| open.verdict.as_ref()));
    match (found.unmet().next(), open) {
        (Some(verdict), _) => format!("no run meets {verdict}"),
        (_, Some(verdict)) => format!("some runs leave {verdict} unsettled"),
        _ => "something is left unsettled".to_owned(),
    }
}

fn stopped(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "time ran out (raise --seconds, or narrow the space)",
        Stop::Memory => "memory ran out (raise --memory, or narrow the space)",
        Stop::Cancelled => "it was interrupted",
        _ => "the budget ran out (raise --budget, or narrow the space)",
    }
}

fn counterexample(page: &mut Page<'_>, number: usize, found: &Counterexample, in_full: bool) {
    let sentences = sentences(&found.schedule, &found.story);
    if !in_full {
        let effect = found.effect.as_ref().map(|effect| format!(" ({effect})")).unwrap_or_default();
        let faults = sentences.join("; ");
        return page.line(format_args!("{number}. {faults}: fails {}{effect}", found.verdict));
    }
    numbered(page, number, &sentences);
    page.line(format_args!("   fails {}: {}", found.verdict, found.explanation));
    also_fails(page, found);
}

/// As [`counterexample`], where the schedule is a whole run and its story numbers the steps.
fn failing_run(page: &mut Page<'_>, number: usize, found: &Counterexample, in_full: bool) {
    let cause = match (found.faults(), &found.cause[..]) {
        (0, _) => "no fault".to_owned(),
        (count, []) => faults(count),
        (count, kinds) => format!("{} ({})", faults(count), kinds.join(", ")),
    };
    page.line(format_args!(
        "{number}. With {cause}, {} fails: {}",
        found.verdict, found.explanation
    ));
    if in_full {
        page.lines(STEP_MARGIN, &found.story);
        also_fails(page, found);
    }
}

/// As [`unsettled`], where the schedule is a whole run.
fn unsettled_run(page: &mut Page<'_>, number: usize, open: &Unsettled<Value>) {
    let verdict = open.verdict.as_ref().map_or(String::new(), |id| format!("{id} is unknown: "));
    page.line(format_args!("{number}. {verdict}{}", open.explanation));
    page.lines(STEP_MARGIN, &open.story);
}

fn also_fails(page: &mut Page<'_>, found: &Counterexample) {
    let others = found.fails.iter().filter(|id| **id != found.verdict).join(", ");
    if !others.is_empty() {
        page.line(format_args!("   also fails {others}"));
    }
}

/// A schedule that leaves a verdict unknown, and the text of a file that repeats it.
fn unsettled(page: &mut Page<'_>, number: usize, open: &Unsettled<Value>) {
    let Some(schedule) = &open.schedule else {
        return page.line(format_args!("{number}. {}", open.explanation));
    };
    numbered(page, number, &sentences(schedule, &open.story));
    let verdict = open.verdict.as_deref().unwrap_or("every verdict");
    page.line(format_args!("   leaves {verdict} unknown: {}", open.explanation));
    if !schedule.is_empty() {
        page.line(format_args!("   schedule: {}", Value::from(schedule.clone())));
    }
}

fn sentences(schedule: &[Value], story: &[String]) -> Vec<String> {
    match (schedule, story) {
        ([], []) => vec!["no fault".to_owned()],
        (_, []) => schedule.iter().map(ToString::to_string).collect(),
        _ => story.to_vec(),
    }
}

fn numbered(page: &mut Page<'_>, number: usize, sentences: &[String]) {
    for (index, sentence) in sentences.iter().enumerate() {
        let margin = if index == 0 { format!("{number}.") } else { String::new() };
        page.line(format_args!("{margin:2} {sentence}"));
    }
}

/// The space, how much of it was covered, and what could make a proof vacuous.
fn coverage(page: &mut Page<'_>, found: &Exploration, is_by_class: bool) {
    let space = &found.space;
    let mut rows = vec![["faults".to_owned(), within(space.max_faults)]];
    rows.extend(space.bounds.iter().map(|(name, bound)| [name.replace('_', " "), bound.clone()]));
    rows.extend(space.shard.map(|shard| ["shard".to_owned(), shard.to_string()]));
    rows.push(["verdicts".to_owned(), found.verdicts.iter().map(|tally| &tally.id).join(", ")]);
    page.section("Space", rows);

    page.blank();
    page.line(covered(found, is_by_class));
    let allows_faults = space.max_faults != MaxFaults::UpTo(0);
    let has_no_fault = !is_by_class && found.schedules.to_u64() == Some(1);
    if found.result == Conclusion::Proved && allows_faults && has_no_fault {
        page.line("No fault within these bounds touches anything that matters: check the bounds.");
    }
    if let (Some(stop), Conclusion::Broken) = (found.stopped, found.result) {
        page.line(format_args!("It went no further: {}.", stopped(stop)));
    }
    page.lines("", &found.advice);
    let tolerance = found.tolerance.iter().map(|kind| [kind.kind.clone(), kind.to_string()]);
    page.section("Tolerance: the most faults of one kind that it always survives", tolerance);
    if found.result != Conclusion::Broken {
        let unsettled = found.verdicts.iter().filter(|tally| !tally.unknown.is_zero());
        let rows = unsettled.map(|tally| match tally.passing.is_zero() {
            true => [tally.id.clone(), "no run met it".to_owned()],
            false => {
                [tally.id.clone(), format!("met in some runs; unknown in {}", size(&tally.unknown))]
            }
        });
        page.section("Not met in every run", rows);
    }
    let more = found.unused.len().saturating_sub(UNUSED_MAX);
    let more = (more > 0).then(|| format!("and {more} more, listed by --format json"));
    let unused = found.unused.iter().take(UNUSED_MAX).cloned().chain(more);
    page.section("Never used in any run", unused.map(|part| [part]));
}

/// Runs without end cannot be counted, so this speaks of states.
fn reached(found: &Exploration) -> String {
    let states = counted(found.states.unwrap_or(0), "state");
    match (found.counterexamples.first(), found.covered) {
        (Some(least), _) if least.minimal && least.faults() > 0 => {
            format!("Searched {states}. No run with fewer faults fails.")
        }
        (Some(_), _) => format!("Searched {states}."),
        (None, Some(depth)) => {
            format!("Covered every run {} in {states}; none fails.", having(depth))
        }
        (None, None) => format!("Searched {states}, and not even all the runs with no fault."),
    }
}

fn covered(found: &Exploration, is_by_class: bool) -> String {
    if found.method == Method::Reached {
        return reached(found);
    }
    let drawn = (is_sample(found) && !found.schedules.is_zero()).then_some(MaxFaults::UpTo(0));
    let Some(depth) = found.covered.or(drawn) else {
        return "Covered nothing, not even the run with no fault.".to_owned();
    };
    let plural = if found.schedules.to_u64() == Some(1) { "" } else { "s" };
    let (schedules, depth) =
        (format!("{} schedule{plural}", size(&found.schedules)), having(depth));
    let extent = match (found.states, found.runs) {
        _ if is_sample(found) => format!("Drew {schedules}"),
        (_, Some(_)) if found.stopped.is_some() => {
            format!("Ran {schedules}, with all those {depth}")
        }
        (_, Some(runs)) if is_by_class => {
            format!("Covered every schedule {depth} in {}", counted(runs, "run"))
        }
        (states, runs) => {
            let (count, noun) = states.map_or((runs.unwrap_or(0), "run"), |it| (it, "state"));
            format!("Covered {schedules} {depth} in {}", counted(count, noun))
        }
    };
    match found.failing.to_u64() {
        Some(0) => format!("{extent}; none fails."),
        Some(1) => format!("{extent}; 1 fails."),
        _ => format!("{extent}; {} fail.", size(&found.failing)),
    }
}

fn is_sample(found: &Exploration) -> bool {
    matches!(found.method, Method::Random | Method::Guided)
}

fn size(count: &Count) -> String {
    let digits = count.to_string();
    if digits.len() <= DIGITS_MAX {
        return format!("{count:#}");
    }
    format!("about {}.{} × 10^{}", &digits[..1], &digits[1..3], digits.len() - 1)
}

/// What follows "schedules" or "runs".
fn having(bound: MaxFaults) -> String {
    match bound {
        MaxFaults::UpTo(0) => "with no fault".to_owned(),
        _ => format!("of {}", within(bound)),
    }
}

fn within(bound: MaxFaults) -> String {
    match bound {
        MaxFaults::UpTo(most) => format!("up to {}", faults(most as usize)),
        MaxFaults::Any => "any number of faults".to_owned(),
    }
}

fn faults(count: usize) -> String {
    counted(count as u64, "fault")
}
