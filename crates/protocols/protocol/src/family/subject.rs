//! One protocol, as every command sees it.

use std::sync::{Arc, Mutex, PoisonError};

use crewlab_family::gate::{Claim, Demands, Job, is_reporters, self_judged};
use crewlab_family::{
    Chain, Diagnostic, Error, Exploration, Kind, Limits, Moment, Options, Query, Receipt, Replay,
    Report, Result, Schedule, Shrunk, Span, Strategy, Subject, Timeline,
};
use crewlab_source::counted;
use serde_json::json;

use super::choices::choices;
use super::kind::KIND;
use super::replay::replay;
use crate::validate::check_description;
use crate::{
    FaultKind, Json, Network, Play, Program, Proof, ProtocolRun, Search, Space, Step, StoredSteps,
    Turn,
};

/// A run of up to this many turns is told whole under its verdicts.
const TOLD_WHOLE_MAX: usize = 40;
const DRAWS_DEFAULT: u64 = 10_000;
/// The most steps that `--steps` may ask for.
const STEPS_MAX: usize = 200_000;

/// What gives a protocol's steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepSource {
    /// It can answer anything.
    Program,
    /// It holds the steps of one search.
    Proof,
    /// It holds the steps of one run.
    Receipt,
}

/// An opened protocol.
pub struct Protocol {
    program: Arc<dyn Program>,
    source: StepSource,
    seed: u64,
    steps: usize,
    is_loose: bool,
    /// What a search covers, but for what its query says.
    usual: Space,
    /// That of the latest search that covered a space.
    proof: Mutex<Option<Proof>>,
}

impl Protocol {
    pub(super) fn new(
        program: Arc<dyn Program>,
        source: StepSource,
        options: &Options,
    ) -> Result<Self> {
        check_description(program.description())?;
        let steps = options.number("steps")?.unwrap_or(Play::STEPS_DEFAULT);
        if steps > STEPS_MAX {
            return Err(Error::usage(
                format!("a run takes at most {STEPS_MAX} steps"),
                "give a smaller --steps",
            ));
        }
        Ok(Self {
            program,
            source,
            seed: options.number("seed")?.unwrap_or(0),
            steps,
            is_loose: options.has("loosely"),
            usual: Space::default(),
            proof: Mutex::new(None),
        })
    }

    pub(super) fn searched_by_default(self, query: &Query) -> Result<Self> {
        Ok(Self { usual: space_of(query, &self.usual)?, ..self })
    }

    /// The run under `schedule` as a Mermaid sequence diagram.
    ///
    /// # Errors
    /// When the schedule cannot be played.
    pub fn mermaid(&self, schedule: &Schedule) -> Result<String> {
        Ok(self.play(schedule)?.0.mermaid(self.program.description()))
    }

    fn play(&self, schedule: &Schedule) -> Result<(ProtocolRun, StoredSteps)> {
        let listed: Vec<Step> = schedule.parse()?;
        let play = |steps| {
            let play = Play::new(&*self.program).schedule(&listed).seed(self.seed).steps(steps);
            if self.is_loose { play.loosely() } else { play }.record()
        };
        let played = match (
            self.source,
            play(if self.source == StepSource::Receipt { 0 } else { self.steps }),
        ) {
            // A search that ended early may not have gone where the free steps lead.
            (StepSource::Proof, Err(crate::Error::MissingStep(_))) => play(0),
            (_, played) => played,
        };
        played.map_err(|error| in_schedule(error, schedule))
    }
}

impl Subject for Protocol {
    fn kind(&self) -> Kind {
        KIND
    }

    fn summary(&self) -> String {
        let about = self.program.description();
        let network = if about.network == Network::Fifo { "fifo" } else { "unordered" };
        let [nodes, monitors] = [(&about.nodes, "node"), (&about.monitors, "monitor")]
            .map(|(all, noun)| counted(all.len() as u64, noun));
        format!("{}: {nodes}, {monitors}, {network} network", about.name)
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let warning =
            Diagnostic::warning("no_monitor", "it has no monitor, so nothing can be proved of it");
        let is_unwatched = self.program.description().monitors.is_empty();
        is_unwatched
            .then(|| warning.with_hint("add a monitor that states the promise"))
            .into_iter()
            .collect()
    }

    fn run(&self, schedule: &Schedule) -> Result<crewlab_family::Run> {
        let (run, steps) = self.play(schedule)?;
        let (taken, faults) = (run.schedule(), u64::from(run.faults()));
        let turns = run.turns.len() as u64;
        let mut chain = Chain::new(turns);
        for (turn, at) in run.turns.iter().zip(1..) {
            chain.record(at, format!("{}{}\n", turn.step, turn.reply).as_bytes());
        }
        let report =
            Report::new(run.verdicts.clone()).with_costs([("steps", turns), ("faults", faults)]);
        let input = Json::of(&steps).expect("steps have a JSON form").text().into();
        let receipt = Receipt::new(KIND.name, input, &taken, &report, chain.finish())
            .map_err(|rejected| schedule.refusal(rejected))?;
        let summary = format!("{}, {}", counted(turns, "step"), counted(faults, "fault"));
        let mut graded = crewlab_family::Run::new(report, receipt, summary).with_facts([
            ("faults", json!(faults)),
            ("schedule", json!(taken)),
            ("story", json!(run.story())),
        ]);
        let is_notable = |turn: &Turn| {
            run.turns.len() <= TOLD_WHOLE_MAX
                || turn.step.is_fault()
                || !turn.remarks.is_empty()
                || turn.reply.error.is_some()
        };
        let notable: Vec<_> =
            run.turns.iter().zip(1..).filter(|(turn, _)| is_notable(turn)).collect();
        graded.highlights = notable[notable.len().saturating_sub(TOLD_WHOLE_MAX)..]
            .iter()
            .map(|(turn, at)| moment(turn, *at))
            .collect();
        Ok(graded)
    }

    fn rerun(&self, schedule: &Schedule) -> Result<crewlab_family::Run> {
        let (program, usual) = (self.program.clone(), self.usual.clone());
        Self { program, usual, is_loose: true, proof: Mutex::default(), ..*self }.run(schedule)
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        Ok(Box::new(
            self.play(schedule)?.0.turns.into_iter().zip(1..).map(|(turn, at)| moment(&turn, at)),
        ))
    }

    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        Ok(replay(&self.play(schedule)?.0, self.program.description(), span)?)
    }

    fn choices(&self, schedule: &Schedule, at: u64) -> Result<crewlab_family::Choices> {
        let turns =
            self.play(schedule)?.0.turns.into_iter().take(at.try_into().unwrap_or(usize::MAX));
        Ok(choices(&*self.program, &Vec::from_iter(turns.map(|turn| turn.step)))?)
    }

    fn refit(&self, schedule: &Schedule) -> Option<Schedule> {
        let listed: Vec<Step> = schedule.parse().ok().filter(|_| !schedule.is_empty())?;
        let run = Play::new(&*self.program).schedule(&listed).loosely().steps(0).run().ok()?;
        Schedule::of(&run.schedule()).ok()
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        if query.shard.is_some() {
            return Err(Error::usage(
                "--shard does not apply to a protocol, whose runs share their states",
                "leave out --shard",
            ));
        }
        let search =
            Search::new(&*self.program).space(space_of(query, &self.usual)?).limits(limits.clone());
        let mut found = if query.strategy == Strategy::Exhaustive {
            let search = search.limits(limits.clone().steps(query.budget.unwrap_or(u64::MAX)));
            // Whoever asks for no faults does not want to wait for searches with many.
            let is_tolerant = query.tolerance || query.max_faults != Some(0.into());
            let search = if is_tolerant { search.tolerance(query.tolerance) } else { search };
            let (found, proof) = search.record()?;
            *self.proof.lock().unwrap_or_else(PoisonError::into_inner) = Some(proof);
            found
        } else {
            search.sample(
                query.seed.unwrap_or(0),
                query.budget.unwrap_or(DRAWS_DEFAULT),
                query.strategy == Strategy::Guided,
            )?
        };
        found.counterexamples.truncate(query.counterexamples.unwrap_or(usize::MAX).max(1));
        Ok(found.into_json())
    }

    fn proof(&self, query: &Query, _: &Exploration) -> Result<Option<Vec<u8>>> {
        match self.proof.lock().unwrap_or_else(PoisonError::into_inner).as_ref() {
            Some(proof) if query.strategy == Strategy::Exhaustive => Ok(Some(proof.to_bytes())),
            _ => Err(Error::usage(
                "a sample of a protocol has no proof to store",
                "use --keep DIR to store its schedule",
            )),
        }
    }

    fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        let search = Search::new(&*self.program).verdicts(verdict).limits(limits.clone());
        let played = self.play(schedule)?.0.schedule();
        Ok(search.shrink(&played).map_err(|error| in_schedule(error, schedule))?.into_json())
    }

    fn admit(&self, job: &Job, claim: &mut Claim) -> Result<Demands> {
        job.refuse_decisions(KIND)?;
        if job.is_judging() && is_reporters(job.check.task().1) {
            let fix = "name the policy's own program there, the artifact under `programs`, and its nodes under `replaces`";
            self_judged(claim, "the monitors", fix);
        }
        claim.assumptions.push("facts: each node announces truly what it does".to_owned());
        Ok(Demands::default())
    }
}

fn moment(turn: &Turn, at: u64) -> Moment {
    let event = json!(turn.step)["kind"]
        .as_str()
        .filter(|_| !turn.step.is_fault())
        .unwrap_or("fault")
        .to_owned();
    Moment::new(at, turn.step.action.subject(), event, turn.predicate())
}

fn in_schedule(error: crate::Error, schedule: &Schedule) -> Error {
    match error {
        crate::Error::Schedule { .. } => Error::from(error).in_file(schedule.source.name()),
        _ => error.into(),
    }
}

fn space_of(query: &Query, usual: &Space) -> Result<Space> {
    let usual = usual.clone();
    Ok(Space {
        kinds: query
            .kinds_among(&FaultKind::ALL.map(|kind| (kind.name(), kind)))?
            .unwrap_or(usual.kinds),
        max_faults: query.max_faults.unwrap_or(usual.max_faults),
        nodes: query.bound::<Option<_>>("nodes")?.unwrap_or(usual.nodes),
        verdicts: query.verdicts.clone(),
        all: query.all,
        reductions: if query.bound("no-reductions")? { Vec::new() } else { usual.reductions },
    })
}

pub(super) fn query_of(space: &Space) -> Query {
    let mut query = Query::default();
    query.kinds = space.kinds.iter().map(ToString::to_string).collect();
    (query.max_faults, query.verdicts, query.all) =
        (Some(space.max_faults), space.verdicts.clone(), space.all);
    query
        .bounds
        .extend((!space.nodes.is_empty()).then(|| ("nodes".to_owned(), json!(space.nodes))));
    query
}
