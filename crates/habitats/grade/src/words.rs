//! Small pieces of the explanations.

use crewlab_engine::View;
use crewlab_experiment::{BlueprintId, CellId, Kind, Names, Tick};
use crewlab_model::{Outcome, Verdict};
use crewlab_rules::Stage;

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

/// How far `builder` has got with a child that it has not brought to life.
pub(crate) fn unborn(
    view: View<'_>,
    names: &Names,
    (child, id): (&str, CellId),
    builder: &str,
    blueprint: BlueprintId,
) -> String {
    // A blueprint usually has its child's name.
    let plan = format!(
        "blueprint {}",
        names.name(Kind::Blueprint, blueprint.0).unwrap_or(&blueprint.to_string())
    );
    let why = match view.stage(blueprint) {
        _ if view.experiment().cells.iter().any(|cell| cell.id == id) => {
            "it is there from the start".to_owned()
        }
        None => format!("the world has no {plan}"),
        Some(Stage::Absent) if view.cells().any(|cell| cell.material().is_some()) => {
            format!("material was gathered, but {builder} did not begin {plan}")
        }
        Some(Stage::Absent) => format!("{builder} did not begin {plan}, and holds no material"),
        Some(Stage::Copying | Stage::Wiring) => format!("{plan} was begun, and not finished"),
        Some(Stage::Ready) => format!("{plan} was finished, and not activated"),
        Some(Stage::Born) => format!("{plan} makes another cell"),
    };
    format!("{child} was not built: {why}")
}
