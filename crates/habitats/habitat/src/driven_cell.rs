//! What a driven cell can do and sense, as numbers. `docs/environment.md` gives their meanings.

use crewlab_engine::View;
use crewlab_experiment::{Cell, CellId, Names};
use crewlab_rules::{
    Action, BlueprintId, Condition, EDITS_MAX, Place, Port, Relative, Rule, Slot, Stage, Subject,
    Thing,
};
use crewlab_source::Diagnostic;
use itertools::Itertools;
use serde::Serialize;

const PLACES: [Place; 4] = [Place::Floor, Place::Source, Place::Depot, Place::Beacon];

/// One cell of a [`Drive`](crate::Drive).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DrivenCell {
    /// Its id.
    #[serde(rename = "id")]
    pub cell: CellId,
    /// What it is called.
    pub name: String,
    /// What each action does, in the rule language: `wait`, then each other deed of its program once.
    pub actions: Vec<String>,
    /// What it senses, in order.
    pub senses: Vec<Sense>,
    /// The blueprints that its program names.
    #[serde(skip)]
    sites: Vec<BlueprintId>,
}

/// One number that a [`DrivenCell`] senses.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sense {
    /// Such as `blocked forward`.
    pub name: String,
    /// It is below this.
    pub values: u16,
}

impl DrivenCell {
    /// Also gives the rules of its actions from 1.
    pub(crate) fn new(cell: &Cell, names: &Names) -> (Self, Vec<Rule>) {
        let (rules, printer) = (cell.program.rules(), names.printer(cell.id));
        let deeds = rules.iter().map(|rule| Rule { when: Vec::new(), ..*rule });
        let wait = Rule::new([], Action::Wait);
        let menu = deeds.filter(|deed| *deed != wait).unique().collect_vec();
        let text = |rule| printer.rule(rule).replacen("do ", "", 1);
        let actions = [&wait].into_iter().chain(&menu).map(text).collect();
        let sites = rules.iter().flat_map(blueprints).sorted().dedup().collect_vec();
        let senses = senses(cell.id, &sites, names);
        (Self { cell: cell.id, name: names.of(cell.id), actions, senses, sites }, menu)
    }

    pub(crate) fn check(&self, action: u8) -> Result<(), Diagnostic> {
        let last = self.actions.len() - 1;
        if usize::from(action) <= last {
            return Ok(());
        }
        let problem = format!("{} has the actions 0 to {last}, not {action}", self.name);
        Err(Diagnostic::error("invalid_action", problem))
    }

    /// Replaces `values` with one for each of its senses.
    pub(crate) fn read(&self, view: View<'_>, values: &mut Vec<u8>) {
        let now = view.senses(self.cell).expect("a driven cell is in the world");
        let holds = |condition| u8::from(now.satisfy(condition));
        values.clear();
        values.extend(Slot::ALL.map(|slot| now.memory(slot)));
        values.extend(Port::ALL.map(|port| now.message(port).map_or(0, |bit| 1 + u8::from(bit))));
        values.extend(
            Relative::ALL.map(|direction| holds(Condition::Blocked { direction, value: true })),
        );
        values.extend([
            now.heading() as u8,
            PLACES.iter().take_while(|place| **place != now.place()).count() as u8,
            holds(Condition::Carrying { value: true }),
            holds(Condition::HasMaterial { value: true }),
        ]);
        for site in self.sites.iter().map(|&blueprint| view.site(self.cell, blueprint)) {
            values.push(site.map_or(0, |site| 1 + site.stage as u8));
            values.push(site.and_then(|site| site.edits).map_or(0, |edits| 1 + edits));
        }
    }
}

fn senses(cell: CellId, sites: &[BlueprintId], names: &Names) -> Vec<Sense> {
    let words = names.vocabulary(cell);
    let mut senses = Vec::new();
    senses.extend(Slot::ALL.map(|slot| (format!("slot {}", words.slot(slot)), 256)));
    senses.extend(Port::ALL.map(|port| (format!("message from {}", words.input(port)), 3)));
    senses.extend(Relative::ALL.map(|way| (format!("blocked {way}"), 2)));
    let own = [("facing", 4), ("at", 4), ("carrying", 2), ("has material", 2)];
    senses.extend(own.map(|(name, values)| (name.to_owned(), values)));
    for site in sites.iter().map(|&blueprint| names.of(blueprint)) {
        senses.push((format!("stage of {site}"), 1 + Stage::ALL.len() as u16));
        senses.push((format!("edits of {site}"), 2 + u16::from(EDITS_MAX)));
    }
    senses.into_iter().map(|(name, values)| Sense { name, values }).collect()
}

fn blueprints(rule: &Rule) -> impl Iterator<Item = BlueprintId> {
    let tested = rule.when.iter().filter_map(|condition| match condition.subject() {
        Subject::Site(blueprint) => Some(blueprint),
        _ => None,
    });
    let named = rule.action.thing().filter(|(thing, _)| *thing == Thing::Blueprint);
    tested.chain(named.map(|(_, id)| BlueprintId(id)))
}
