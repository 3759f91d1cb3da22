//! The answer to each call of an entrant. It depends only on the call, the training cases and that
//! arm's own past. Admission answers every call again, so the wording is part of the record's format.

use crewlab_model::{Outcome, Verdict};
use crewlab_rules::Script;
use crewlab_source::{Diagnostic, counted, suggest};
use crewlab_story::Story;

use crate::entry::{Call, Entry, Exchange, Submission, Submitted};
use crate::findings::Findings;
use crate::handout::{RULES, quoted};
use crate::plan::{Plan, Programs};
use crate::protocol::Arm;
use crate::summary::{CaseResult, Slot};
use crate::{Error, Practice, transcript};

/// How many lines of a run one `explain` tells.
const LINES_MAX: usize = 40;
/// The most that one answer holds, in characters.
const ANSWER_MAX: usize = 16_000;

/// One arm's side of the study, as it stood after some entry of the ledger.
pub(crate) struct Answerer<'a> {
    plan: &'a Plan,
    arm: &'a Arm,
    submitted: Vec<Submitted>,
    slots: Vec<Slot>,
    runs_left: u64,
}

/// How a call came out.
pub(crate) struct Reply {
    pub(crate) exchange: Exchange,
    pub(crate) runs: u64,
    /// For a caller that has words of its own: the refusal, or what a try found.
    pub(crate) found: Result<Option<Practice>, Error>,
}

impl<'a> Answerer<'a> {
    pub(crate) fn new(plan: &'a Plan, arm: &'a Arm, ledger: &[Entry]) -> Self {
        let (findings, spent) =
            (Findings::new(ledger, plan.digest), transcript::runs(plan, ledger, &arm.name));
        let submitted = findings.slots(&arm.name).into_iter().cloned().collect();
        let runs_left = plan.protocol.allowances.tries.saturating_sub(spent);
        Self { plan, arm, submitted, slots: Slot::all(plan, &findings, &arm.name), runs_left }
    }

    /// The most runs that answering `call` takes.
    pub(crate) fn reservation(&self, call: &Call) -> u64 {
        Some(self.price(call)).filter(|&price| price <= self.runs_left).unwrap_or(0)
    }

    fn price(&self, call: &Call) -> u64 {
        match call {
            Call::Try { .. } => self.plan.practice_runs_max(),
            Call::Explain { .. } => 1,
            Call::Brief { .. }
            | Call::Check { .. }
            | Call::Submit { .. }
            | Call::Malformed { .. } => 0,
        }
    }

    pub(crate) fn answer(&self, call: Call) -> Reply {
        let (mut runs, mut practice, price) = (0, None, self.price(&call));
        let said = match &call {
            _ if price > self.runs_left => {
                let (price, arm, left) = (counted(price, "run"), &self.arm.name, self.runs_left);
                let message = format!("this may take {price}, and arm `{arm}` has {left} left");
                let hint = "submit your best programs; checking them is still free";
                Err(refusal("allowance_exhausted", message, hint))
            }
            Call::Brief { part } => self.brief(part.as_deref()),
            Call::Check { submission } => self.check(submission),
            Call::Try { submission } => (self.plan.practice(self.arm, submission, &mut runs))
                .map(|found| tell_practice(practice.insert(found))),
            Call::Explain { submission, case, cell, tick } => {
                self.explain(submission, case, (cell.as_deref(), *tick), &mut runs)
            }
            Call::Submit { submission } => self.enter(submission),
            Call::Malformed { problem, .. } => Err(refusal(
                "usage",
                problem.clone(),
                "the list of tools gives each one's arguments",
            )),
        };
        let is_entry = said.is_ok() && matches!(call, Call::Submit { .. });
        let spent = self.submitted.len() as u32 + u32::from(is_entry);
        let text = said.as_ref().map_or_else(|error| format!("REFUSED  {error}"), String::clone);
        let text = match text.char_indices().nth(ANSWER_MAX) {
            Some((end, _)) => format!("{}\n(cut short)", &text[..end]),
            None => text,
        };
        let answer = format!(
            "{}\n\nRuns left: {} of {}. Slots left: {}.",
            text.trim_end(),
            self.runs_left - runs,
            self.plan.protocol.allowances.tries,
            self.plan.protocol.slots.saturating_sub(spent)
        );
        let exchange =
            Exchange { call, answer, refused: said.is_err(), slot: is_entry.then_some(spent) };
        Reply { exchange, runs, found: said.map(|_| practice) }
    }

    fn brief(&self, part: Option<&str>) -> Result<String, Error> {
        let training = &self.plan.protocol.training;
        match part {
            None => {
                let program =
                    |role: &String| format!("program {role}\n{}", self.plan.reference_text(role));
                Ok(format!(
                    "{}\nThe reference programs, to start from:\n\n```\n{}```\n\nNext: `brief` with `part` set to `rules` for the language, to a training case for its world, or to `slots` for your entries. Then `try`.",
                    self.plan.task(self.arm),
                    Vec::from_iter(self.arm.editable.iter().map(program)).join("\n")
                ))
            }
            Some(name) if let Some(world) = self.plan.training_text(name) => Ok(world),
            Some("rules") => Ok(RULES.to_owned()),
            Some("slots") if self.slots.is_empty() => {
                Ok("You have submitted nothing yet.".to_owned())
            }
            Some("slots") => Ok(self.slots.iter().map(tell_slot).collect()),
            Some(other) => {
                let known =
                    ["rules", "slots"].into_iter().chain(training.iter().map(String::as_str));
                let message = format!("the brief has no part `{other}`");
                Err(refusal("unknown_name", message, suggest(other, known)))
            }
        }
    }

    fn check(&self, submission: &Submission) -> Result<String, Error> {
        let (bytes, _) = self.plan.fit(self.arm, submission)?;
        let mut text = format!("VALID  {bytes} program bytes\n");
        if let (_, Programs::Rules(sources)) = submission.validate(self.plan, self.arm, 1)? {
            let scripts =
                sources.iter().flat_map(|source| Script::parse_each(source).unwrap_or_default());
            text.extend(
                scripts.flat_map(|(_, it)| it.warnings(None)).map(|it| format!("warning: {it}\n")),
            );
        }
        Ok(text + "Next: `try` runs it on the training cases.")
    }

    fn explain(
        &self,
        submission: &Submission,
        case: &str,
        (cell, tick): (Option<&str>, Option<u32>),
        runs: &mut u64,
    ) -> Result<String, Error> {
        let training = &self.plan.protocol.training;
        let at = training.iter().position(|name| name == case).ok_or_else(|| {
            let message = format!("there is no training case `{case}`");
            refusal("unknown_name", message, format!("they are {}", quoted(training)))
        })?;
        let habitat = self.plan.fit(self.arm, submission)?.1.swap_remove(at);
        let story = Story::new(habitat.experiment(), habitat.names(), &[])?;
        let cell = cell.map(|name| story.find_cell(name)).transpose()?;
        *runs += 1;
        let run = habitat.run_through(&[], &mut ()).map_err(Error::input)?;
        let report = run.report();
        let mut text = format!(
            "{}  {case}: work {}\n{}",
            headline(report.outcome()),
            run.view().work(),
            lost(&report.verdicts)
        );
        if let (Some(cell), Some(tick)) = (cell, tick) {
            return Ok(format!(
                "{text}{}\nNext: change the programs, and `try` them.",
                story.why(cell, tick)?
            ));
        }
        let mut lines: Box<dyn Iterator<Item = String>> = match cell {
            Some(cell) => Box::new(story.stretches(cell).map(|it| {
                let failure = it.failure.map(|why| format!(" (fails: {why})")).unwrap_or_default();
                format!("from tick {}: {}{failure}\n", it.first, it.text)
            })),
            None => {
                let moments = story.timeline().skip_while(|it| it.at < tick.unwrap_or(0).into());
                Box::new(moments.map(|it| format!("tick {}: {}\n", it.at, it.sentence())))
            }
        };
        text.extend(lines.by_ref().take(LINES_MAX));
        text.extend(lines.next().map(|_| "(there is more)\n"));
        Ok(
            text + "Next: `tick` alone starts later, `cell` alone lists that cell's rules as they fire, and both say why it chose one."
        )
    }

    /// Only takes it in. Its slot is filled and trained by the steps that follow in the ledger.
    fn enter(&self, submission: &Submission) -> Result<String, Error> {
        if self.submitted.len() >= self.plan.protocol.slots as usize {
            return Err(Error::SlotsSpent(self.arm.name.clone()));
        }
        if !submission.has_own_id(self.plan, self.arm) {
            submission.check_handover(&Vec::from_iter(&self.submitted))?;
        }
        Ok(format!("ENTERED  slot {} is spent", self.submitted.len() + 1))
    }
}

fn refusal(code: &'static str, message: String, hint: impl Into<String>) -> Error {
    Diagnostic::error(code, message).with_hint(hint).into()
}

fn headline(outcome: Outcome) -> String {
    outcome.to_string().to_uppercase()
}

fn lost(verdicts: &[Verdict]) -> String {
    let unmet = verdicts.iter().filter(|verdict| verdict.result != Outcome::Pass);
    unmet.map(|it| format!("  {} {}: {}\n", it.result, it.id, it.explanation)).collect()
}

fn tell_practice(
    Practice { passed, training_work, program_bytes, cases, .. }: &Practice,
) -> String {
    let each: String = cases
        .iter()
        .map(|it| format!("{}: work {}\n{}", it.case, it.work, lost(&it.verdicts)))
        .collect();
    let next = match passed {
        true => "`submit` it, or first make it cheaper or sturdier",
        false => "`explain` a case that it lost",
    };
    format!(
        "{}  training work {training_work}, {program_bytes} program bytes\n{each}Next: {next}.",
        headline(Outcome::of(*passed))
    )
}

fn tell_slot(slot: &Slot) -> String {
    let standing = match (&slot.reason, slot.proved) {
        _ if slot.eligible => "eligible".to_owned(),
        (Some(reason), _) => format!("not eligible: {reason}"),
        (_, Some(false)) => "not eligible: it lacks the tolerance".to_owned(),
        _ => "not eligible".to_owned(),
    };
    let won = slot.training.iter().filter(|trial| trial.passed).count();
    let work = CaseResult::total_work(&slot.training);
    format!("Slot {} is {standing}. Training cases won: {won}. Work: {work}.\n", slot.sequence)
}
