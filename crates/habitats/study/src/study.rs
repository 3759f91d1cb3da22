//! A study's directory, and what can be done with it.

use std::fs::File;
use std::path::Path;

use crewlab_source::Source;
use itertools::Itertools;

use crate::directory::{Directory, IfBusy, LEDGER, OpenCase, RECORD, REPORT};
use crate::entry::Entry;
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::procedure::Procedure;
use crate::protocol::Workload;
use crate::record::Record;
use crate::seed::Seed;
use crate::worlds::world_of;
use crate::{
    Admission, CapacityResult, Error, Slot, Submission, Summary, admit, budget, capacity, check,
    declared, report,
};

/// A study: its protocol, its cases, and whatever it has recorded so far.
pub struct Study {
    pub(crate) directory: Directory,
    pub(crate) plan: Plan,
    progress: Box<dyn Fn(&str)>,
}

impl Study {
    /// Reads and checks the protocol and the cases. Nothing runs, and nothing is written but the
    /// secret seed of a study that has hidden cases and no seed yet.
    ///
    /// # Errors
    /// When either is invalid, or they do not fit each other.
    pub fn open(directory: impl AsRef<Path>, open: OpenCase<'_>) -> Result<Self, Error> {
        let directory = Directory(directory.as_ref().to_owned());
        Self::with_protocol(directory.protocol()?, directory, Directory::seed, open)
    }

    pub(crate) fn with_protocol(
        source: Source,
        directory: Directory,
        seed: impl FnOnce(&Directory) -> Result<Seed, Error>,
        open: OpenCase<'_>,
    ) -> Result<Self, Error> {
        let protocol = check::protocol(&source)?;
        let seed = protocol.hidden.as_ref().map(|_| seed(&directory)).transpose()?;
        let witnesses = declared::witnesses(&directory)?;
        let plan = Plan::new(source, protocol, seed, witnesses, |protocol, name| {
            directory.case(protocol, name, open)
        })?;
        check::against_cases(&plan)?;
        plan.check_witnesses()?;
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
    /// When the ledger or record is damaged, a frozen input has changed, or a draft might not fit its
    /// allowances.
    pub fn status(&self) -> Result<Summary, Error> {
        if self.is_finished() {
            let record = self.record()?;
            return self.plan.check_frozen(&record.ledger).map(|()| record.summary);
        }
        let ledger = self.ledger()?;
        self.plan.check_frozen(ledger.entries())?;
        budget::check(&self.plan, ledger.entries())?;
        Ok(Summary::of(&self.plan, ledger.entries(), false))
    }

    /// Runs the qualifying trials alone, to show that the cases can be won.
    ///
    /// # Errors
    /// [`Error::Unqualified`], or those of [`run`](Self::run).
    pub fn qualify(&self) -> Result<Summary, Error> {
        self.with_ledger(IfBusy::Refuse, |procedure| procedure.qualify())?;
        self.status()
    }

    /// Goes as far as it can: through the freeze, then the files in `submissions/ARM/`, and once every
    /// slot is spent, to the record and the report. After a kill it resumes.
    ///
    /// # Errors
    /// When the study does not qualify, a frozen input has changed, an allowance runs out, or I/O fails.
    /// A file whose name gives an invalid or taken id stops it, and spends no slot.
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
        self.with_ledger(IfBusy::Refuse, |procedure| {
            procedure.prepare()?;
            let protocol = &self.plan.protocol;
            let is_full = |procedure: &Procedure<'_>, arm: &str| {
                procedure.findings().slots(arm).len() >= protocol.slots as usize
            };
            for arm in &protocol.arms {
                let mut seen = Vec::new();
                for path in self.directory.declared(&arm.name)? {
                    let submission = declared::read(&path)?;
                    seen.push(submission.clone());
                    let findings = procedure.findings();
                    let earlier = findings.slots(&arm.name);
                    // Two files with the same contents take a slot each.
                    let times_submitted =
                        earlier.iter().filter(|it| it.submission == submission).count();
                    let is_new =
                        times_submitted < seen.iter().filter(|it| **it == submission).count();
                    if is_new && !is_full(procedure, &arm.name) {
                        if !declared::is_verbatim(&path) {
                            submission.check_declared(&path, &self.plan, arm, &earlier)?;
                        }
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
        for name in self.plan.drawn.keys() {
            let text = world_of(&self.plan.cases[name]).to_toml();
            self.directory.write(format!("revealed/{name}.toml"), text)?;
        }
        self.directory.write(REPORT, report::render(&self.plan, &summary))?;
        self.directory.write(RECORD, Record::new(summary, ledger.entries().to_vec()).to_text())
    }

    /// Spends the next slot of `arm`, which may be left out if there is only one. The first submission
    /// freezes the study. A malformed one is no error: it is a slot that was rejected. Repeating a
    /// submission that was cut off finishes its slot, and spends no other.
    ///
    /// # Errors
    /// [`Error::SlotsSpent`], or those of [`run`](Self::run). A submission with no files, or that is
    /// [`called`](Submission::called) by an id that is invalid or taken, spends and freezes nothing.
    pub fn submit(&self, arm: Option<&str>, submission: Submission) -> Result<Slot, Error> {
        let arm = self.plan.protocol.arm(arm)?;
        let slot = self.with_ledger(IfBusy::Refuse, |procedure| {
            if !procedure.resume(arm, &submission)? {
                submission.check_handover(&procedure.findings().slots(&arm.name))?;
                procedure.prepare()?;
                procedure.submit(arm, submission)?;
            }
            Ok(Slot::all(&self.plan, &procedure.findings(), &arm.name).pop())
        })?;
        slot.flatten().ok_or_else(|| Error::SlotsSpent(arm.name.clone()))
    }

    /// Measures the capacity workloads on this machine, and records nothing.
    ///
    /// # Errors
    /// When a scratch directory cannot be used.
    pub fn capacity(&self) -> Result<Vec<CapacityResult>, Error> {
        let Plan { protocol, cases, .. } = &self.plan;
        let measure = |it: &Workload| capacity::measure(&cases[&it.case], protocol.samples());
        let loads: Vec<_> = protocol.workloads().iter().map(measure).try_collect()?;
        Ok(CapacityResult::all(protocol, loads.iter().map(Some)))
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

    fn ledger(&self) -> Result<Ledger, Error> {
        Ledger::open(&self.directory.path(LEDGER), self.plan.digest)
    }

    /// All that has been recorded, whether or not the study is finished.
    pub(crate) fn entries(&self) -> Result<Vec<Entry>, Error> {
        Ok(if self.is_finished() { self.record()?.ledger } else { self.ledger()?.entries().into() })
    }

    fn record(&self) -> Result<Record, Error> {
        Record::parse(&Source::read(&self.directory.path(RECORD))?)
    }

    /// Does `work` with the ledger held. A finished study is never written again, and gives `None`.
    pub(crate) fn with_ledger<T>(
        &self,
        if_busy: IfBusy,
        work: impl FnOnce(&mut Procedure<'_>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let _lock: Option<File> =
            (!self.is_finished()).then(|| self.directory.lock(if_busy)).transpose()?;
        if self.is_finished() {
            return Ok(None);
        }
        let ledger = &mut self.ledger()?;
        self.plan.check_frozen(ledger.entries())?;
        work(&mut Procedure { plan: &self.plan, ledger, progress: &self.progress }).map(Some)
    }
}
