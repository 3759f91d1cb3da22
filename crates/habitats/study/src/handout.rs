//! All that an entrant may read. Nothing here looks at a case that is held back, or at a witness.

use crewlab_model::Model;
use itertools::Itertools;

use crate::plan::Plan;
use crate::protocol::Arm;
use crate::roles::Roles;
use crate::worlds::world_of;

/// The rule language on one page.
pub(crate) const RULES: &str = include_str!("rules.md");

impl Plan {
    /// What `arm` is asked to do, and with what budget.
    pub(crate) fn task(&self, arm: &Arm) -> String {
        let protocol = &self.protocol;
        let mut lines = vec![
            format!("Write the program of {} for arm `{}`.", quoted(&arm.editable), arm.name),
            format!("Training cases: {}.", quoted(&protocol.training)),
            format!(
                "A case is won when each of its verdicts passes: {}.",
                quoted(&self.first_case().verdict_ids())
            ),
        ];
        if let Some(tolerance) = &protocol.tolerance {
            let kinds = tolerance.kinds.iter().join(", ");
            let links = if tolerance.links.is_empty() {
                "any link".into()
            } else {
                quoted(&tolerance.links)
            };
            let delay =
                tolerance.max_delay.map(|ticks| format!(", each lasting up to {ticks} ticks"));
            lines.push(format!(
                "An entry must also be proved, on each training case, against up to {} faults ({kinds}) on {links}{}.",
                tolerance.max_faults,
                delay.unwrap_or_default()
            ));
        }
        lines.extend([
            "Of your entries that win every training case, the one with the least work is selected. It then runs unchanged on cases that are held back, and passes there count first.".to_owned(),
            format!("Held-back cases: {}.", protocol.transfer.len()),
            format!("Slots: {}. Each `submit` spends one, even on programs that are rejected.", protocol.slots),
            format!(
                "Runs: {}. A `try` costs up to {}, and an `explain` 1. `brief` and `check` are free.",
                protocol.allowances.tries,
                self.practice_runs_max()
            ),
        ]);
        lines.extend(
            self.seed.map(|seed| format!("Commitment to the hidden cases: {}", seed.commitment())),
        );
        let about =
            Some(protocol.about.trim()).filter(|it| !it.is_empty()).map(|it| format!("{it}\n\n"));
        format!("# {}\n\n{}- {}\n", protocol.name, about.unwrap_or_default(), lines.join("\n- "))
    }

    /// A training case as a world file.
    pub(crate) fn training_text(&self, name: &str) -> Option<String> {
        self.protocol
            .training
            .iter()
            .find(|it| *it == name)
            .map(|it| world_of(&self.cases[it]).to_toml())
    }

    /// The reference program of `role`.
    pub(crate) fn reference_text(&self, role: &str) -> String {
        let first = self.first_case();
        let cell =
            Roles::of(first).cells(role).ok().and_then(|cells| first.experiment().cell(cells[0]));
        cell.map(|cell| first.names().printer(cell.id).program(&cell.program)).unwrap_or_default()
    }
}

pub(crate) fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).join(", ")
}
