//! The ledger of a study under way: it reserves before it spends, and forgets nothing.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crewlab_model::Digest;
use crewlab_save::{History, Journal};

use crate::Error;
use crate::account::Account;
use crate::entry::{Entry, Finding, Intent, Stage, Step, compact};
use crate::protocol::Allowances;

/// The kind of journal, whose commands are [`Intent`]s and whose outcomes are [`Entry`]s, as JSON.
const KIND: &str = "study/1";

pub(crate) struct Ledger {
    directory: PathBuf,
    /// Made at the first reservation, so that looking at a study leaves no trace.
    journal: Option<Journal>,
    entries: Vec<Entry>,
    plan: Digest,
}

impl Ledger {
    /// A step that a killed process left pending reads as interrupted. `plan` is the present one.
    pub(crate) fn open(directory: &Path, plan: Digest) -> Result<Self, Error> {
        let journal = match Journal::open(directory, KIND) {
            Ok(journal) => Some(journal),
            Err(error) if error.code() == "not_a_save" => None,
            Err(error) => return Err(Error::input(error)),
        };
        let requests = journal.iter().flat_map(|journal| journal.history().requests());
        let entries = requests.map(|request| match request.outcome() {
            Some(entry) => serde_json::from_slice(entry),
            None => serde_json::from_slice(request.command()).map(|it| interrupted(it, plan)),
        });
        let entries = entries.collect::<Result<_, _>>().map_err(|_| Error::CorruptRecord)?;
        Ok(Self { directory: directory.to_owned(), journal, entries, plan })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries that will come before that of `step`, if it is taken next.
    pub(crate) fn before(&self, step: &Step) -> &[Entry] {
        let is_resumed = self.cut_off().is_some_and(|it| it.step == *step && it.plan == self.plan);
        &self.entries[..self.entries.len() - usize::from(is_resumed)]
    }

    /// The step that a killed process left pending, if it may be finished under its own reservation.
    /// A measurement may come out otherwise each time, so the record shows every attempt at one.
    fn cut_off(&self) -> Option<&Intent> {
        self.journal.as_ref()?.history().pending()?;
        let intent = &self.entries.last()?.intent;
        (!intent.step.stage.is_practice() && intent.step.stage != Stage::Capacity).then_some(intent)
    }

    /// Commits a reservation for `step`, does `work`, and charges it. `work` is given the executions
    /// that were reserved, and lowers them if it takes fewer. A step is paid for once, however often it is cut off.
    pub(crate) fn spend(
        &mut self,
        intent: Intent,
        allowances: &Allowances,
        work: impl FnOnce(&mut u64) -> Result<Finding, Error>,
    ) -> Result<(), Error> {
        if self.cut_off() == Some(&intent) {
            self.entries.pop();
        } else {
            self.check_room(&intent, allowances)?;
            self.begin(&intent)?;
        }
        let (mut executions, clock) = (intent.reserved, Stopwatch::start());
        let outcome = work(&mut executions);
        let micros = clock.micros();
        // A step that a full disk stopped is taken again, and is paid for then.
        let executions =
            if outcome.is_err() && !intent.step.stage.is_practice() { 0 } else { executions };
        let (finding, result) = match outcome {
            Ok(finding) if executions <= intent.reserved => (finding, Ok(())),
            other => {
                let step = &intent.step;
                let message = format!("{step} took {executions} executions, more than it reserved");
                let error = other.err().unwrap_or(Error::Allowance(message));
                (Finding::Stopped(error.to_string()), Err(error))
            }
        };
        let entry = Entry { intent, executions, micros, finding };
        self.journal()?.complete(compact(&entry)).map_err(Error::input)?;
        self.entries.push(entry);
        result
    }

    fn check_room(&self, intent: &Intent, allowances: &Allowances) -> Result<(), Error> {
        for account in Account::charged_for(&intent.step) {
            let (spent, allowed) = (account.spent(&self.entries), account.allowed(allowances));
            if spent.saturating_add(intent.reserved) > allowed {
                let (step, reserved) = (&intent.step, intent.reserved);
                let message = format!(
                    "{step} needs up to {reserved} executions, and {account} has used {spent} of {allowed}"
                );
                return Err(Error::Allowance(message));
            }
        }
        Ok(())
    }

    fn begin(&mut self, intent: &Intent) -> Result<(), Error> {
        let last = self.entries.last().map(compact);
        let id = format!("step-{}", self.entries.len() + 1).parse().map_err(Error::input)?;
        let journal = self.journal()?;
        if let Some(interrupted) = last.filter(|_| journal.history().pending().is_some()) {
            journal.complete(interrupted).map_err(Error::input)?;
        }
        journal.begin(id, compact(intent)).map_err(Error::input)
    }

    fn journal(&mut self) -> Result<&mut Journal, Error> {
        let journal = match self.journal.take() {
            Some(journal) => journal,
            None => Journal::create(&self.directory, History::new(KIND, Vec::new()))
                .map_err(Error::input)?,
        };
        Ok(self.journal.insert(journal))
    }
}

/// The intent fixes the step's input, so taking it again can show nothing that it would not have
/// shown. Practice, and a step of a draft that has since changed, are never taken again.
fn interrupted(intent: Intent, plan: Digest) -> Entry {
    let is_taken_again = intent.plan == plan && !intent.step.stage.is_practice();
    let executions = if is_taken_again { 0 } else { intent.reserved };
    Entry { executions, intent, micros: 0, finding: Finding::Interrupted }
}

/// Timings are reported, and decide nothing.
pub(crate) struct Stopwatch(Instant);

impl Stopwatch {
    #[expect(clippy::disallowed_methods, reason = "no result depends on it")]
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn micros(&self) -> u64 {
        self.0.elapsed().as_micros().try_into().unwrap_or(u64::MAX)
    }
}
