//! One protocol, as every command sees it.

use std::sync::{Arc, Mutex, PoisonError};

use crewlab_family::gate::{Claim, Demands, Job, is_reporters, self_judged};
use crewlab_family::{
    Chain, Diagnostic, Error, Exploration, Flag, Kind, Limits, Moment, Options, Query, Receipt,
    Replay, Report, Result, Schedule, Scope, Shrunk, Span, Strategy, Subject, Takes, TimeUnit,
    Timeline,
};
use crewlab_source::counted;
use serde_json::json;

use super::replay::replay;
use crate::rules::check_description;
use crate::{
    FaultKind, Json, Network, Play, Program, Proof, ProtocolRun, Search, Space, Step, Steps, Turn,
};

/// A run of up to this many turns is told whole under its verdicts.
const TOLD_WHOLE_MAX: usize = 40;
const DRAWS_DEFAULT: u64 = 10_000;
/// The most steps that `--steps` may ask for.
const STEPS_MAX: usize = 200_000;

const fn flag(name: &'static str, scope: Scope, takes: Takes, help: &'static str) -> Flag {
    Flag { name, scope, takes, help }
}

pub(super) const KIND: Kind = Kind {
    unit: TimeUnit::Step,
    flags: &[
        flag(
            "seed",
            Scope::Input,
            Takes::Number("N", 0),
            "Protocols: draw a run's free steps from this seed [default: 0]",
        ),
        flag(
            "steps",
            Scope::Input,
            Takes::Number("N", 0),
            "Protocols: draw no free steps past this many [default: 10000]",
        ),
        flag(
            "loosely",
            Scope::Input,
            Takes::Nothing,
            "Protocols: leave out the steps of a schedule that can no longer be taken, as after a fix",
        ),
        flag(
            "programs",
            Scope::Input,
            Takes::Path("FILE"),
            "Protocols: the program that gives the nodes of --replaces",
        ),
        flag(
            "replaces",
            Scope::Input,
            Takes::List("NODES"),
            "Protocols: take these nodes from the program that --programs names",
        ),
        flag(
            "reply-seconds",
            Scope::Input,
            Takes::Number("S", 1),
            "Protocols: give up on a program that is silent this long [default: 20]",
        ),
        flag(
            "against",
            Scope::Verify,
            Takes::Path("PROGRAM"),
            "Protocols: also check that this exec:COMMAND or Python file gives the stored steps",
        ),
        flag(
            "nodes",
            Scope::Search,
            Takes::List("NODES"),
            "Protocols: the nodes that may crash or be killed [default: all]",
        ),
        flag(
            "no-reductions",
            Scope::Search,
            Takes::Nothing,
            "Protocols: take every step in every state, even where that cannot change the result",
        ),
    ],
    bounds: &["kinds", "tolerance"],
    lists_steps: true,
    ..Kind::new("protocol")
};

/// What gives a protocol's steps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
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
    holder: Holder,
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
        holder: Holder,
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
            holder,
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

    fn play(&self, schedule: &Schedule) -> Result<(ProtocolRun, Steps)> {
        let listed: Vec<Step> = schedule.parse()?;
        let play = |steps| {
            let play = Play::new(&*self.program).schedule(&listed).seed(self.seed).steps(steps);
            if self.is_loose { play.loosely() } else { play }.record()
        };
        let played = match (
            self.holder,
            play(if self.holder == Holder::Receipt { 0 } else { self.steps }),
        ) {
            // A search that ended early may not have gone where the free steps lead.
            (Holder::Proof, Err(crate::Error::MissingStep(_))) => play(0),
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
                || turn.is_fault()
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
        let mut turns = self.play(schedule)?.0.turns;
        turns.truncate(at.try_into().unwrap_or(usize::MAX));
        Ok(super::choices::choices(&*self.program, &turns)?)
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
        Ok(as_json(found))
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
        Ok(search
            .shrink(&played)
            .map_err(|error| in_schedule(error, schedule))?
            .map_faults(|step| json!(step)))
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
        .filter(|_| !turn.is_fault())
        .unwrap_or("fault")
        .to_owned();
    Moment::new(at, turn.subject(), event, turn.predicate())
}

fn in_schedule(error: crate::Error, schedule: &Schedule) -> Error {
    match error {
        crate::Error::Schedule { .. } => Error::from(error).in_file(schedule.source.name()),
        _ => error.into(),
    }
}

pub(super) fn as_json(found: crate::Exploration) -> Exploration {
    found.map_faults(|step| json!(step))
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
