//! A graded run that can pause at any tick.

use std::collections::BTreeSet;

use crewlab_engine::{Observer, Schedule, State, View};
use crewlab_experiment::{Fault, Tick};
use crewlab_grade::{Monitor, Record};
use crewlab_model::{Chain, ChainPoint, Digest, Model, Moment, Outcome, Report};
use crewlab_receipt::Receipt;
use crewlab_trace::Signal;

use crate::chain_writer::ChainWriter;
use crate::{Error, Habitat};

/// One execution of a [`Habitat`], paused or over. However it is cut up, it ends the same.
#[derive(Debug)]
pub struct HabitatRun {
    habitat: Habitat,
    faults: Vec<Fault>,
    idle: Idle,
    schedule: Schedule,
    state: State,
    monitor: Monitor,
    record: Record,
    chain: Chain,
    /// What the chain came to, once the run is over.
    points: Vec<ChainPoint>,
}

/// The faults that have hit nothing so far.
#[derive(Debug)]
struct Idle(BTreeSet<Fault>);

impl Observer for Idle {
    fn fault(&mut self, fault: &Fault, _: Option<&Signal>) {
        self.0.remove(fault);
        // An outage is reported as a drop at each of its ticks.
        if let Fault::Drop { link, tick: now } = *fault {
            let outage = |tick, ticks| Fault::Outage { link, tick, ticks };
            let lasts =
                |it: &Fault| matches!(*it, Fault::Outage { tick, ticks, .. } if now - tick < ticks);
            self.0.extract_if(outage(0, 0)..=outage(now, u32::MAX), lasts).for_each(drop);
        }
    }
}

impl Habitat {
    /// Loads the world, and pauses at tick 0. `observer` is told of that too; `&mut ()` will do.
    ///
    /// # Errors
    /// When the faults do not fit the world.
    pub fn start_run(
        &self,
        faults: &[Fault],
        observer: &mut impl Observer,
    ) -> Result<HabitatRun, Error> {
        crate::executions::count_one();
        self.follow(faults, |ours| Ok(self.engine().start(&mut (ours, observer))))
    }

    /// Grades an execution that something else makes, such as the replay of a recorded trace, so
    /// that it need not be made twice. `execute` must run this habitat's experiment under `faults`
    /// from tick 0, tell the observer everything, and give the state that it reached.
    ///
    /// # Errors
    /// Those of `execute`, or when the faults do not fit the world.
    pub fn follow<E: From<Error>>(
        &self,
        faults: &[Fault],
        execute: impl FnOnce(&mut dyn Observer) -> Result<State, E>,
    ) -> Result<HabitatRun, E> {
        let schedule = Schedule::new(self.experiment(), faults).map_err(Error::from)?;
        let (mut monitor, mut record) = (self.grader().monitor(), self.grader().record());
        let mut chain = Chain::new(self.horizon());
        let watch = self.grader().watch(&mut monitor, Some(&mut record));
        let mut idle = Idle(faults.iter().copied().filter(|it| !self.is_free(it)).collect());
        let state = execute(&mut ((watch, ChainWriter::new(&mut chain)), &mut idle))?;
        let (habitat, faults, points) = (self.clone(), faults.to_vec(), Vec::new());
        let mut run =
            HabitatRun { habitat, faults, idle, schedule, state, monitor, record, chain, points };
        run.seal();
        Ok(run)
    }

    /// Runs from the start to the end.
    ///
    /// # Errors
    /// When the faults do not fit the world.
    pub fn run_through(
        &self,
        faults: &[Fault],
        observer: &mut impl Observer,
    ) -> Result<HabitatRun, Error> {
        let mut run = self.start_run(faults, observer)?;
        run.advance(Tick::MAX, observer);
        Ok(run)
    }
}

impl HabitatRun {
    /// Goes on until tick `until` has ended, or the run is over.
    pub fn advance(&mut self, until: Tick, observer: &mut impl Observer) {
        let watch = self.habitat.grader().watch(&mut self.monitor, Some(&mut self.record));
        let mut observers =
            ((watch, ChainWriter::new(&mut self.chain)), (&mut self.idle, observer));
        self.habitat.engine().advance(&mut self.state, until, &self.schedule, &mut observers);
        self.seal();
    }

    fn seal(&mut self) {
        if self.is_over() && self.chain.is_on() {
            self.points = std::mem::replace(&mut self.chain, Chain::off()).finish();
        }
    }

    /// What is being run.
    pub fn habitat(&self) -> &Habitat {
        &self.habitat
    }

    /// The faults that it is run under.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// The places among those of the faults that have hit nothing so far.
    pub fn idle_faults(&self) -> impl Iterator<Item = usize> {
        (0..self.faults.len()).filter(|&place| self.idle.0.contains(&self.faults[place]))
    }

    /// The world as it stands.
    pub fn view(&self) -> View<'_> {
        self.habitat.engine().view(&self.state)
    }

    /// The engine's state, and nothing else.
    pub fn into_state(self) -> State {
        self.state
    }

    /// Whether the last tick has run, or fuel has ended.
    pub fn is_over(&self) -> bool {
        self.view().is_over()
    }

    /// The verdicts and costs so far. Until the run is over, a verdict that is open is `unknown`.
    pub fn report(&self) -> Report {
        self.habitat.report(&self.monitor, &self.record, self.view())
    }

    /// The results of the [`report`](Self::report), without its prose.
    pub fn outcomes(&self) -> Vec<Outcome> {
        self.habitat.grader().outcomes(&self.monitor, self.view())
    }

    /// The events of the mission so far.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The few moments that tell its story.
    pub fn highlights(&self) -> Vec<Moment> {
        self.habitat.grader().highlights(&self.record, self.view())
    }

    /// The hash of every event so far, which does not depend on the pauses made.
    pub fn events_digest(&self) -> Digest {
        self.points.last().map_or_else(|| self.chain.digest(), |point| point.digest)
    }

    /// The claim that anyone can replay; `None` until the run is over.
    pub fn receipt(&self) -> Option<Receipt> {
        self.is_over().then(|| {
            Receipt::new(
                Habitat::MODEL,
                self.habitat.to_bytes(),
                &self.faults,
                &self.report(),
                self.points.clone(),
            )
            .expect("a fault has a JSON form")
        })
    }

    /// The first release failed every promise whose deadline fell after the end of the run. Its
    /// receipts are held to that rule, whole: one that follows it for only some promises is forged.
    pub(crate) fn confirm(&self, receipt: &Receipt) -> Result<(), Error> {
        let mut report = self.report();
        let Err(difference) = receipt.confirm(&report, &self.points) else { return Ok(()) };
        for verdict in report.verdicts.iter_mut().filter(|verdict| verdict.due.is_some()) {
            verdict.result = Outcome::Fail;
        }
        receipt.confirm(&report, &self.points).map_err(|_| difference.into())
    }
}
