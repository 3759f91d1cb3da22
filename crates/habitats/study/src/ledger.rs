//! The ledger of a study under way: it reserves before it spends, and forgets nothing.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crewlab_save::{History, Journal};

use crate::Error;
use crate::account::Account;
use crate::protocol::Allowances;
use crate::record::{Entry, Finding, Intent, compact};

/// The kind of journal, whose commands are [`Intent`]s and whose outcomes are [`Entry`]s, as JSON.
const KIND: &str = "study/1";

pub(crate) struct Ledger {
    directory: PathBuf,
    /// Made at the first reservation, so that looking at a study leaves no trace.
    journal: Option<Journal>,
    entries: Vec<Entry>,
}

impl Ledger {
    /// A step that a killed process left pending reads as interrupted.
    pub(crate) fn open(directory: &Path) -> Result<Self, Error> {
        let journal = match Journal::open(directory, KIND) {
            Ok(journal) => Some(journal),
            Err(error) if error.code() == "not_a_save" => None,
            Err(error) => return Err(Error::input(error)),
        };
        let requests = journal.iter().flat_map(|journal| journal.history().requests());
        let entries = requests.map(|request| match request.outcome() {
            Some(entry) => serde_json::from_slice(entry),
            None => serde_json::from_slice(request.command()).map(interrupted),
        });
        let entries = entries.collect::<Result<_, _>>().map_err(|_| Error::CorruptRecord)?;
        Ok(Self { directory: directory.to_owned(), journal, entries })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Commits a reservation for `step`, does `work`, and charges the executions that it really took.
    pub(crate) fn spend(
        &mut self,
        intent: Intent,
        allowances: &Allowances,
        work: impl FnOnce() -> Result<Finding, Error>,
    ) -> Result<&Finding, Error> {
        self.check_room(&intent, allowances)?;
        self.begin(&intent)?;
        let (before, clock) = (crewlab_engine::runs_started(), Stopwatch::start());
        let outcome = work();
        let (executions, micros) = (crewlab_engine::runs_started() - before, clock.micros());
        let outcome = outcome.and_then(|finding| match executions > intent.reserved {
            true => Err(Error::Allowance(format!(
                "{} took {executions} executions, more than it reserved",
                intent.step
            ))),
            false => Ok(finding),
        });
        let finding = outcome
            .as_ref()
            .map_or_else(|error| Finding::Stopped(error.to_string()), Finding::clone);
        let entry = Entry { intent, executions, micros, finding };
        self.journal()?.complete(compact(&entry)).map_err(Error::input)?;
        let entry = self.entries.push_mut(entry);
        outcome.map(|_| &entry.finding)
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

fn interrupted(intent: Intent) -> Entry {
    Entry { executions: intent.reserved, intent, micros: 0, finding: Finding::Interrupted }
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
