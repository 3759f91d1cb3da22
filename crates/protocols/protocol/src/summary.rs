//! A result in words, for the message of a test that fails.

use itertools::Itertools;

use crate::{Conclusion, Exploration, Step};

/// A result in a few lines, with the story of its first failure or doubt.
pub fn summary(name: &str, found: &Exploration) -> String {
    let told = |story: &[String]| story.iter().map(|line| format!("\n  {line}")).join("");
    let states = found.states.map_or(String::new(), |states| format!(" ({states} states)"));
    let replay = |schedule: &[Step]| format!("\nThe schedule:\n[{}]", schedule.iter().join(",\n "));
    match (found.result, found.counterexamples.first()) {
        (_, Some(least)) => {
            let faults = match least.faults() {
                0 => "no fault".to_owned(),
                1 => "1 fault".to_owned(),
                faults => format!("{faults} faults"),
            };
            let (story, schedule) = (told(&least.story), replay(&least.schedule));
            format!(
                "BROKEN {name}: `{}` fails with {faults}: {}\n{story}\n{schedule}",
                least.verdict, least.explanation
            )
        }
        (Conclusion::Proved, _) => {
            let bounds = found
                .space
                .bounds
                .iter()
                .map(|(what, text)| format!("\n  {}: {text}", what.replace('_', " ")));
            format!(
                "PROVED {name}{states}\n  most faults: {}{}{}",
                found.space.max_faults,
                bounds.format(""),
                told(&found.unused)
            )
        }
        _ => {
            let doubts = found
                .unsettled
                .iter()
                .map(|doubt| format!("{}{}", doubt.explanation, told(&doubt.story)));
            let stop = found.stopped.map(|stop| {
                format!(
                    "it was stopped ({stop:?}). {}",
                    found.advice.as_deref().unwrap_or_default()
                )
            });
            let reasons = stop.into_iter().chain(doubts).join("\n");
            format!(
                "UNDECIDED {name}{states}: {}",
                if reasons.is_empty() { "a sample proves nothing" } else { &reasons }
            )
        }
    }
}
