//! What a cell sensed just before one of its turns, and why a rule did not fire on that.

use std::collections::BTreeMap;

use crewlab_experiment::{BlueprintId, CellId, Names, Slot};
use crewlab_rules::{Condition, Rule, Senses, Site, Subject};
use crewlab_source::counted;

use crate::words;

/// All that one cell's rules could ask about, just before one of its turns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sensed {
    pub(crate) cell: CellId,
    pub(crate) senses: Senses,
    /// Of the blueprints whose sites are beside the cell.
    pub(crate) sites: BTreeMap<BlueprintId, Site>,
}

impl Sensed {
    /// Its memory.
    pub fn memory(&self) -> [u8; 4] {
        Slot::ALL.map(|slot| self.senses.memory(slot))
    }

    /// For each of `rules` before the first that holds, what was so instead.
    pub fn reasons(&self, rules: &[Rule], names: &Names) -> Vec<String> {
        let unmet = rules.iter().map_while(|rule| self.unmet(rule));
        unmet.map(|condition| self.instead(condition, names)).collect()
    }

    /// The first condition of `rule` that did not hold.
    pub(crate) fn unmet(&self, rule: &Rule) -> Option<Condition> {
        rule.when.iter().copied().find(|&condition| !self.holds(condition))
    }

    fn holds(&self, condition: Condition) -> bool {
        if let Subject::Site(blueprint) = condition.subject() {
            return self.sites.get(&blueprint).is_some_and(|site| site.satisfies(condition));
        }
        self.senses.satisfy(condition)
    }

    /// What was so instead of `condition`, which did not hold.
    pub(crate) fn instead(&self, condition: Condition, names: &Names) -> String {
        let vocabulary = names.vocabulary(self.cell);
        let is =
            |wanted: bool, fact: &str| format!("it is {}{fact}", if wanted { "not " } else { "" });
        match condition {
            Condition::Carrying { value } => is(value, "carrying a spark"),
            Condition::AtSource { value } => is(value, "on a source"),
            Condition::AtDepot { value } => is(value, "on a depot"),
            Condition::AtBeacon { value } => is(value, "on a beacon"),
            Condition::AtReceiver { value } => is(value, "on a depot or a beacon"),
            Condition::HasMaterial { value } => is(value, "holding material"),
            Condition::Blocked { direction, value } => {
                format!("the way {direction} is {}", if value { "open" } else { "blocked" })
            }
            Condition::HasMessage { port, .. } | Condition::MessageBit { port, .. } => {
                let name = vocabulary.input(port);
                match self.senses.message(port) {
                    Some(bit) => format!("the message from {name} is {}", u8::from(bit)),
                    None => format!("there is no message from {name}"),
                }
            }
            Condition::Memory { slot, .. } => {
                words::slot(vocabulary, slot, self.senses.memory(slot))
            }
            Condition::Heading { .. } => format!("it faces {}", self.senses.heading()),
            Condition::AssemblyStage { blueprint, .. }
            | Condition::AssemblyEdits { blueprint, .. } => {
                let name = names.of(blueprint);
                match (self.sites.get(&blueprint), condition) {
                    (None, _) => format!("it is not beside the site of {name}"),
                    (Some(site), Condition::AssemblyStage { .. }) => {
                        format!("{name} is {}", site.stage)
                    }
                    (Some(Site { edits: None, .. }), _) => format!("another cell began {name}"),
                    (Some(&Site { edits: Some(count), .. }), _) => {
                        format!("{name} has {}", counted(count.into(), "edit"))
                    }
                }
            }
        }
    }
}
