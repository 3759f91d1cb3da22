//! Writing rules as text that parses back to the same rules.

use std::fmt::{self, Write as _};

use super::{Thing, Vocabulary};
use crate::{Action, BitSource, Condition, Program, Rule, Slot, Write};

type Naming<'a> = Box<dyn Fn(Thing, u16) -> Option<String> + 'a>;

/// Writes rules and their parts. The default uses no names.
pub struct Printer<'a> {
    vocabulary: &'a Vocabulary,
    naming: Naming<'a>,
}

impl Default for Printer<'_> {
    fn default() -> Self {
        Self::new(Vocabulary::NONE)
    }
}

impl<'a> Printer<'a> {
    /// Uses these names for slots, values and ports.
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, naming: Box::new(|_, _| None) }
    }

    /// Also names the valves, stocks and blueprints that `naming` knows.
    #[must_use]
    pub fn naming(self, naming: impl Fn(Thing, u16) -> Option<String> + 'a) -> Self {
        Self { naming: Box::new(naming), ..self }
    }

    pub(super) fn vocabulary(&self) -> &'a Vocabulary {
        self.vocabulary
    }

    /// The declarations, then the rules, each on a line.
    pub fn program(&self, program: &Program) -> String {
        let mut text = self.declarations(program.durable());
        if !text.is_empty() {
            text.push('\n');
        }
        text.extend(program.rules().iter().map(|rule| self.rule(rule) + "\n"));
        text
    }

    fn declarations(&self, durable: &[Slot]) -> String {
        let Vocabulary { slots, values, inputs, outputs } = self.vocabulary;
        let (mut text, mut slots) = (String::new(), slots.clone());
        for slot in durable {
            // Only a declaration can say so, and it needs a name.
            slots[slot.index()].get_or_insert_with(|| format!("durable-{}", slot.index()));
        }
        for (keyword, names) in [("slot", &slots), ("input", inputs), ("output", outputs)] {
            for (at, name) in names.iter().enumerate() {
                let Some(name) = name else { continue };
                if keyword == "slot" && durable.contains(&Slot::ALL[at]) {
                    text += "durable ";
                }
                let _ = write!(text, "{keyword} {name}");
                if names[..at].contains(&None) {
                    let _ = write!(text, " at {at}");
                }
                if keyword == "slot" {
                    text += &value_list(&values[at]);
                }
                text.push('\n');
            }
        }
        text
    }

    /// One rule, as a line.
    pub fn rule(&self, rule: &Rule) -> String {
        let mut text = String::new();
        for (at, &condition) in rule.when.iter().enumerate() {
            let _ = write!(
                text,
                "{} {} ",
                if at == 0 { "when" } else { "and" },
                self.condition(condition)
            );
        }
        let _ = write!(text, "do {}", self.action(rule.action));
        if let Some(Write { slot, value }) = rule.remember {
            let only = if rule.on_success { "on success " } else { "" };
            let _ = write!(text, " then {only}{}", self.set(slot, value));
        }
        text
    }

    /// One condition.
    pub fn condition(&self, condition: Condition) -> String {
        let names = self.vocabulary;
        let test = |value, fact: &str| format!("{}{fact}", if value { "" } else { "not " });
        match condition {
            Condition::Carrying { value } => test(value, "carrying"),
            Condition::AtSource { value } => test(value, "at source"),
            Condition::AtDepot { value } => test(value, "at depot"),
            Condition::AtBeacon { value } => test(value, "at beacon"),
            Condition::AtReceiver { value } => test(value, "at receiver"),
            Condition::HasMaterial { value } => test(value, "has material"),
            Condition::Blocked { direction, value } => test(value, &format!("blocked {direction}")),
            Condition::HasMessage { port, value } => {
                format!("{}message from {}", if value { "" } else { "no " }, names.input(port))
            }
            Condition::MessageBit { port, value } => {
                format!("message from {} is {}", names.input(port), u8::from(value))
            }
            Condition::Memory { slot, value } => {
                format!("{} is {}", names.slot(slot), names.value(slot, value))
            }
            Condition::Heading { direction } => format!("facing {direction}"),
            Condition::AssemblyEdits { blueprint, count } => {
                let edits = crewlab_source::counted(count.into(), "edit");
                format!("blueprint {} has {edits}", self.thing(Thing::Blueprint, blueprint.0))
            }
            Condition::AssemblyStage { blueprint, stage } => {
                format!("blueprint {} is {stage}", self.thing(Thing::Blueprint, blueprint.0))
            }
        }
    }

    /// One action.
    pub fn action(&self, action: Action) -> String {
        let names = self.vocabulary;
        match action {
            Action::Wait => "wait".to_owned(),
            Action::Pickup => "pick up".to_owned(),
            Action::Drop => "drop".to_owned(),
            Action::Move { direction } => format!("move {direction}"),
            Action::Turn { direction } => format!("turn {direction}"),
            Action::WriteMemory { slot, value } => self.set(slot, value),
            Action::TakeMessage { port, slot } => {
                format!("take {} into {}", names.input(port), names.slot(slot))
            }
            Action::Send { port, bit } => {
                format!("send {} to {}", self.bit(bit), names.output(port))
            }
            Action::Route { valve, bit } => {
                format!("route {} through {}", self.bit(bit), self.thing(Thing::Valve, valve.0))
            }
            Action::GatherMaterial { stock } => {
                format!("gather from {}", self.thing(Thing::Stock, stock.0))
            }
            Action::Build { blueprint } => {
                format!("build {}", self.thing(Thing::Blueprint, blueprint.0))
            }
            Action::EditDirection { blueprint, rule, slot } => {
                let (number, child) =
                    (u16::from(rule) + 1, self.thing(Thing::Blueprint, blueprint.0));
                format!("edit rule {number} of {child} from {}", names.slot(slot))
            }
            Action::Activate { blueprint } => {
                format!("activate {}", self.thing(Thing::Blueprint, blueprint.0))
            }
        }
    }

    fn set(&self, slot: Slot, value: u8) -> String {
        format!("set {} to {}", self.vocabulary.slot(slot), self.vocabulary.value(slot, value))
    }

    fn bit(&self, bit: BitSource) -> String {
        match bit {
            BitSource::Constant { value } => u8::from(value).to_string(),
            BitSource::Memory { slot } => self.vocabulary.slot(slot).to_owned(),
            BitSource::Message { port } => format!("message from {}", self.vocabulary.input(port)),
        }
    }

    fn thing(&self, thing: Thing, id: u16) -> String {
        (self.naming)(thing, id).unwrap_or_else(|| id.to_string())
    }
}

fn value_list(values: &[(u8, String)]) -> String {
    let (mut text, mut next) = (String::new(), Some(0));
    for (value, name) in values {
        let _ = write!(text, "{} {name}", if text.is_empty() { ':' } else { ',' });
        if next != Some(*value) {
            let _ = write!(text, " = {value}");
        }
        next = value.checked_add(1);
    }
    text
}

/// The text form, with no names.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::default().program(self))
    }
}
