//! Small pieces of the explanations.

use crewlab_experiment::{CellId, Kind, Names, Tick};
use crewlab_model::{Outcome, Verdict};

/// A cell by its name, or else by its role and id: "courier 4".
pub(crate) fn role(names: &Names, role: &str, cell: CellId) -> String {
    names.name(Kind::Cell, cell.0).map_or_else(|| format!("{role} {cell}"), str::to_owned)
}

/// The prose of a verdict. Its result always comes from the monitor.
#[derive(Clone, Debug)]
pub(crate) struct Reason {
    pub(crate) text: String,
    at: Option<Tick>,
    due: Option<u64>,
    witness: Vec<String>,
}

impl Reason {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), at: None, due: None, witness: Vec::new() }
    }

    pub(crate) fn at(self, tick: impl Into<Option<Tick>>) -> Self {
        Self { at: tick.into(), ..self }
    }

    pub(crate) fn due(self, due: Option<u64>) -> Self {
        Self { due, ..self }
    }

    pub(crate) fn by(mut self, witness: String) -> Self {
        self.witness.push(witness);
        self
    }

    pub(crate) fn into_verdict(self, id: &str, result: Outcome, is_over: bool) -> Verdict {
        let text = match result {
            Outcome::Fail if !is_over => format!("can no longer pass: {}", self.text),
            Outcome::Unknown if !is_over => format!("so far, {}", self.text),
            _ => self.text,
        };
        let mut verdict = Verdict::new(id, result, text).witnessed_by(self.witness);
        (verdict.at, verdict.due) = (self.at.map(u64::from), self.due);
        verdict
    }
}
