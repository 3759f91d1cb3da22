//! A list of faults for any model.

use crewlab_model::Rejected;
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, Source, grouped};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use crate::{Error, Result};

/// A file of the largest size could hold enough to take gigabytes once parsed.
const FAULTS_MAX: usize = 1_000_000;

/// A JSON list of faults, or of all the steps of a run. It stays text until a model reads it, so that a refusal can point into it.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The text.
    pub source: Source,
    faults: usize,
}

impl Schedule {
    /// No faults.
    pub fn none() -> Self {
        Self { source: Source::new("schedule", "[]"), faults: 0 }
    }

    /// Takes a schedule file.
    ///
    /// # Errors
    /// When it is not a JSON list, or holds more than a million faults.
    pub fn read(source: &Source) -> Result<Self> {
        let schedule = Self::of_source(source.clone())?;
        if schedule.len() > FAULTS_MAX {
            let most = grouped(FAULTS_MAX as u64);
            let problem = format!("a schedule may hold at most {most} faults");
            return Err(Diagnostic::error("input_limit", problem)
                .in_file(schedule.source.name())
                .into());
        }
        Ok(schedule)
    }

    /// Takes the text of a schedule file.
    ///
    /// # Errors
    /// When it is not a JSON list.
    pub fn from_json(json: &str) -> Result<Self> {
        Self::of_source(Source::new("schedule", json))
    }

    /// Takes a model's own faults.
    ///
    /// # Errors
    /// When they have no JSON form.
    pub fn of<F: Serialize>(faults: &[F]) -> Result<Self> {
        let json = serde_json::to_string(faults)
            .map_err(|error| Diagnostic::error("invalid_schedule", error.to_string()))?;
        Self::from_json(&json)
    }

    /// `faults`, under this schedule's file name.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn replaced_by<F: Serialize>(&self, faults: &[F]) -> Result<Self> {
        Self::of_source(Source::new(self.source.name(), Self::of(faults)?.source.text()))
    }

    /// The schedule of a stored run.
    ///
    /// # Errors
    /// When it is not a JSON list.
    pub fn of_receipt(receipt: &Receipt) -> Result<Self> {
        Self::from_json(receipt.schedule_json())
    }

    fn of_source(source: Source) -> Result<Self> {
        let faults = source.json::<Vec<IgnoredAny>>()?.len();
        Ok(Self { source, faults })
    }

    /// The number of faults.
    pub fn len(&self) -> usize {
        self.faults
    }

    /// Whether there are no faults.
    pub fn is_empty(&self) -> bool {
        self.faults == 0
    }

    /// The faults, as a model's own type or as JSON values.
    ///
    /// # Errors
    /// When they are not of that type.
    pub fn parse<F: DeserializeOwned>(&self) -> Result<Vec<F>> {
        Ok(self.source.json().map_err(|problem| self.at_its_fault::<F>(problem))?)
    }

    /// A problem with a fault as a whole is noticed only after it, so it is pointed back at that fault.
    fn at_its_fault<F: DeserializeOwned>(&self, problem: Diagnostic) -> Diagnostic {
        if problem.path.is_some() {
            return problem;
        }
        let faults: Vec<&RawValue> = self.source.json().unwrap_or_default();
        let is_wrong = |fault: &&RawValue| serde_json::from_str::<F>(fault.get()).is_err();
        let Some(index) = faults.iter().position(is_wrong) else { return problem };
        let moved = Diagnostic::error(problem.code, &problem.message).at_path(format!("[{index}]"));
        self.source.locate_json(problem.hint.iter().fold(moved, Diagnostic::with_hint))
    }

    /// The error for a model having rejected this schedule.
    pub fn refusal(&self, rejected: Rejected) -> Error {
        Diagnostic::error("invalid_schedule", rejected.reason).in_file(self.source.name()).into()
    }
}
