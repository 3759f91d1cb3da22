//! A study's directory, and what can be done with it.

use std::fs::File;
use std::path::Path;

use crewlab_model::Verdict;
use crewlab_source::Source;
use serde::Serialize;

use crate::directory::{self, Directory, LEDGER, OpenCase, RECORD, REPORT};
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::procedure::Procedure;
use crate::record::{Finding, Intent, Record, Stage};
use crate::{Admission, CapacityResult, Error, Slot, Submission, Summary, admit, capacity, report};

/// A study: its protocol, its cases, and whatever it has recorded so far.
pub struct Study {
    pub(crate) directory: Directory,
    pub(crate) plan: Plan,
    progress: Box<dyn Fn(&str)>,
}

/// What [`Study::practice`] found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Practice {
    /// The arm whose rules the programs obey.
    pub arm: String,
    /// Whether every verdict passed on every training case.
    pub passed: bool,
    /// The total, which selection minimises.
    pub training_work: u64,
    /// What breaks a tie.
    pub program_bytes: u64,
    /// Each training case.
    pub cases: Vec<PracticeCase>,
}

/// One case of a [`Practice`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PracticeCase {
    /// The case.
    pub case: String,
    /// What it cost.
    pub work: u64,
    /// Its verdicts, and `tolerance` if the study demands one.
    pub verdicts: Vec<Verdict>,
}

impl Study {
    /// Reads and checks the protocol and the cases. Nothing runs and nothing is written.
    ///
    /// # Errors
    /// When either is invalid, or they do not fit each other.
    pub fn open(directory: impl AsRef<Path>, open: OpenCase<'_>) -> Result<Self, Error> {
        let directory = Directory(directory.as_ref().to_owned());
        Self::with_protocol(directory.protocol()?, directory, open)
    }

    pub(crate) fn with_protocol(
        protocol: Source,
        directory: Directory,
        open: OpenCase<'_>,
    ) -> Result<Self, Error> {
        let plan = Plan::new(protocol, |protocol, name| directory.case(protocol, name, open))?;
        Ok(Self { directory, plan, progress: Box::new(|_| ()) })
    }

    /// Has each step named to `progress` as it starts.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(&str) + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// Where it stands, without running anything. A finished study's summary is taken on trust; see
    /// [`admit`](Self::admit).
    ///
    /// # Errors
    /// When the ledger or record is damaged, or a frozen input has changed.
    pub fn status(&self) -> Result<Summary, Error> {
        if self.is_finished() {
            let record = self.record()?;
            return self.plan.check_frozen(&record.ledger).map(|()| record.summary);
        }
        let ledger = Ledger::open(&self.directory.path(LEDGER))?;
        self.plan.check_frozen(ledger.entries())?;
        Ok(Summary::of(&self.plan, ledger.entries(), false))
    }

    /// Runs the qualifying trials alone, to show that the cases can be won.
    ///
    /// # Errors
    /// [`Error::Unqualified`], or those of [`run`](Self::run).
    pub fn qualify(&self) -> Result<Summary, Error> {
        self.conduct(|procedure| procedure.qualify())?;
        self.status()
    }

    /// Goes as far as it can: through the freeze, then the files in `submissions/ARM/`, and once every
    /// slot is spent, to the record and the report. After a kill it resumes.
    ///
    /// # Errors
    /// When the study does not qualify, a frozen input has changed, an allowance runs out, or I/O fails.
    pub fn run(&self) -> Result<Summary, Error> {
        self.advance(false)
    }

    /// As [`run`](Self::run), but slots that are still empty are given up.
    ///
    /// # Errors
    /// As `run`.
    pub fn close(&self) -> Result<Summary, Error> {
        self.advance(true)
    }

    fn advance(&self, give_up_empty_slots: bool) -> Result<Summary, Error> {
        self.conduct(|procedure| {
            procedure.prepare()?;
            let protocol = &self.plan.protocol;
            let is_full = |procedure: &Procedure<'_>, arm: &str| {
                procedure.findings().slots(arm).len() >= protocol.slots as usize
            };
            for arm in &protocol.arms {
                for path in self.directory.declared(&arm.name)? {
                    let submission = directory::read_declared(&path)?;
                    let is_new = procedure
                        .findings()
                        .slots(&arm.name)
                        .iter()
                        .all(|filed| filed.submission != submission);
                    if is_new && !is_full(procedure, &arm.name) {
                        procedure.submit(arm, submission)?;
                    }
                }
                while give_up_empty_slots && !is_full(procedure, &arm.name) {
                    procedure.submit(arm, Submission::new([]))?;
                }
            }
            if protocol.arms.iter().all(|arm| is_full(procedure, &arm.name)) {
                procedure.conclude()?;
                self.publish(procedure.ledger)?;
            }
            Ok(())
        })?;
        self.status()
    }

    /// The record comes last, since it is what marks the study as finished.
    fn publish(&self, ledger: &Ledger) -> Result<(), Error> {
        let summary = Summary::of(&self.plan, ledger.entries(), true);
        self.directory.write(REPORT, report::render(&self.plan, &summary).as_bytes())?;
        self.directory
            .write(RECORD, Record::new(summary, ledger.entries().to_vec()).to_text().as_bytes())
    }

    /// Spends the next slot of `arm`, which may be left out if there is only one. The first submission
    /// freezes the study. A malformed one is no error: it is a slot that was rejected.
    ///
    /// # Errors
    /// [`Error::SlotsSpent`], or those of [`run`](Self::run).
    pub fn submit(&self, arm: Option<&str>, submission: Submission) -> Result<Slot, Error> {
        let arm = self.plan.protocol.arm(arm)?;
        let slot = self.conduct(|procedure| {
            procedure.prepare()?;
            procedure.submit(arm, submission)?;
            Ok(Slot::all(&self.plan, &procedure.findings(), &arm.name).pop())
        })?;
        slot.flatten().ok_or_else(|| Error::SlotsSpent(arm.name.clone()))
    }

    /// Checks a submission and runs the training cases, without spending a slot. An unfinished
    /// study counts the executions apart from its allowances.
    ///
    /// # Errors
    /// When the submission would be rejected.
    pub fn practice(&self, arm: Option<&str>, submission: &Submission) -> Result<Practice, Error> {
        let (protocol, arm) = (&self.plan.protocol, self.plan.protocol.arm(arm)?);
        let (entrant, programs) = submission.vet(&self.plan, arm, 1)?;
        let run = |case: &String| {
            let trial = programs.put_in(&self.plan.cases[case])?;
            let run = trial.run_through(&[], &mut ()).map_err(Error::input)?;
            let mut report = run.report();
            if let Some(tolerance) = protocol
                .tolerance
                .as_ref()
                .filter(|_| report.outcome() == crewlab_model::Outcome::Pass)
            {
                report.verdicts.push(crate::proof::verdict(&trial, tolerance)?);
            }
            Ok(PracticeCase {
                case: case.clone(),
                work: run.view().work(),
                verdicts: report.verdicts,
            })
        };
        let run_all = || protocol.training.iter().map(run).collect::<Result<Vec<_>, Error>>();
        let mut cases = None;
        self.conduct(|procedure| {
            let each = 1 + protocol.tolerance.as_ref().map_or(0, |_| crate::proof::EXECUTIONS_MAX);
            let intent = Intent {
                step: Stage::Try.of(&arm.name),
                plan: self.plan.digest,
                reserved: each * protocol.training.len() as u64,
            };
            let work = || run_all().map(|ran| cases = Some(ran)).map(|()| Finding::Tried);
            procedure.ledger.spend(intent, &protocol.allowances, work).map(drop)
        })?;
        let cases = cases.map_or_else(run_all, Ok)?;
        Ok(Practice {
            arm: arm.name.clone(),
            passed: cases
                .iter()
                .flat_map(|case| &case.verdicts)
                .all(|verdict| verdict.result == crewlab_model::Outcome::Pass),
            training_work: cases.iter().fold(0, |sum, case| sum.saturating_add(case.work)),
            program_bytes: entrant.program_bytes(),
            cases,
        })
    }

    /// Measures the capacity workloads on this machine, and records nothing.
    ///
    /// # Errors
    /// When a scratch directory cannot be used.
    pub fn capacity(&self) -> Result<Vec<CapacityResult>, Error> {
        let samples = self.plan.protocol.capacity.as_ref().map_or(0, |capacity| capacity.samples);
        let measure = |workload: &crate::protocol::Workload| {
            Ok((
                workload.case.clone(),
                capacity::measure(&self.plan.cases[&workload.case], samples)?,
            ))
        };
        let loads = self
            .plan
            .protocol
            .workloads()
            .iter()
            .map(measure)
            .collect::<Result<indexmap::IndexMap<_, _>, Error>>()?;
        Ok(CapacityResult::all(&self.plan, |case| loads.get(case).cloned()))
    }

    /// Recomputes everything that the record and the report claim. Writes nothing to the study.
    ///
    /// # Errors
    /// [`Error::NotAdmitted`] or [`Error::Unfinished`].
    pub fn admit(&self) -> Result<Admission, Error> {
        if !self.is_finished() {
            return Err(Error::Unfinished);
        }
        let report = Source::read(&self.directory.path(REPORT));
        admit::admit(&self.plan, self.record(), report.as_ref().map_or("", Source::text))
    }

    /// Whether two finished studies have the same record, timings and memory figures aside.
    ///
    /// # Errors
    /// When either record cannot be read.
    pub fn has_same_record(&self, other: &Self) -> Result<bool, Error> {
        Ok(self.record()?.unmeasured() == other.record()?.unmeasured())
    }

    fn is_finished(&self) -> bool {
        self.directory.path(RECORD).exists()
    }

    fn record(&self) -> Result<Record, Error> {
        Record::parse(&Source::read(&self.directory.path(RECORD))?)
    }

    /// Does `work` with the ledger held. A finished study is never written again, and gives `None`.
    fn conduct<T>(
        &self,
        work: impl FnOnce(&mut Procedure<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let _lock: Option<File> =
            (!self.is_finished()).then(|| self.directory.lock()).transpose()?;
        if self.is_finished() {
            return Ok(None);
        }
        let ledger = &mut Ledger::open(&self.directory.path(LEDGER))?;
        self.plan.check_frozen(ledger.entries())?;
        work(&mut Procedure { plan: &self.plan, ledger, progress: &self.progress }).map(Some)
    }
}
