//! Reading what follows `do` and `then`.

use crewlab_source::{Diagnostic, Words};

use super::Thing;
use super::condition::{constant_bit, relative};
use super::expand::{Branch, Change};
use super::scope::Scope;
use crate::{Action, BitSource, BlueprintId, RULES_MAX, StockId, ValveId};

const CHANGES: [&str; 4] = ["set", "count", "flip", "reset"];
const VERBS: [&str; 12] = [
    "wait", "move", "turn", "pick up", "drop", "take", "send", "route", "gather", "build",
    "activate", "edit",
];

impl Scope {
    pub(super) fn action(&mut self, line: &mut Words) -> Result<Vec<Branch>, Diagnostic> {
        if CHANGES.iter().any(|verb| line.sees(verb)) {
            return Ok(Branch::writing(self.change(line)?));
        }
        let action = if line.eat("wait") {
            Action::Wait
        } else if line.eat("move") {
            Action::Move { direction: relative(line)? }
        } else if line.eat("turn") {
            Action::Turn { direction: relative(line)? }
        } else if line.eat("pick up") || line.eat("pickup") {
            Action::Pickup
        } else if line.eat("drop") {
            Action::Drop
        } else if line.eat("take") {
            let port = self.input(line)?;
            line.expect("into", "take PORT into SLOT")?;
            Action::TakeMessage { port, slot: self.slot(line)? }
        } else if line.eat("send") {
            let bit = self.bit(line)?;
            line.expect("to", "send 1 to PORT")?;
            Action::Send { port: self.output(line)?, bit }
        } else if line.eat("route") {
            let bit = self.bit(line)?;
            line.expect("through", "route 1 through VALVE")?;
            Action::Route { valve: ValveId(self.mention(line, Thing::Valve)?), bit }
        } else if line.eat("gather") {
            line.expect("from", "gather from STOCK")?;
            Action::GatherMaterial { stock: StockId(self.mention(line, Thing::Stock)?) }
        } else if line.eat("build") {
            Action::Build { blueprint: BlueprintId(self.mention(line, Thing::Blueprint)?) }
        } else if line.eat("activate") {
            Action::Activate { blueprint: BlueprintId(self.mention(line, Thing::Blueprint)?) }
        } else if line.eat("edit") {
            self.edit(line)?
        } else {
            return Err(line.expected_among("an action", VERBS.into_iter().chain(CHANGES)));
        };
        Ok(vec![Branch::new(action)])
    }

    /// `rule NUMBER of BLUEPRINT from SLOT`. Text numbers rules from 1, as every command does.
    fn edit(&mut self, line: &mut Words) -> Result<Action, Diagnostic> {
        const FORM: &str = "edit rule 1 of BLUEPRINT from SLOT";
        line.expect("rule", FORM)?;
        let before = line.clone();
        let rule = (line.number("a rule's number", RULES_MAX as u8)?.checked_sub(1))
            .ok_or_else(|| before.expected("a rule's number").with_hint("the first rule is 1"))?;
        line.expect("of", FORM)?;
        let blueprint = BlueprintId(self.mention(line, Thing::Blueprint)?);
        line.expect("from", FORM)?;
        Ok(Action::EditDirection { blueprint, rule, slot: self.slot(line)? })
    }

    /// `set SLOT to VALUE`, `reset SLOT`, `flip SLOT` or `count COUNTER`.
    pub(super) fn change(&self, line: &mut Words) -> Result<Change, Diagnostic> {
        if line.eat("set") {
            let slot = self.slot(line)?;
            line.expect("to", "set SLOT to VALUE")?;
            Ok(Change::set(slot, self.value(line, slot)?))
        } else if line.eat("reset") {
            Ok(Change::set(self.slot(line)?, 0))
        } else if line.eat("flip") {
            Ok(Change::flip(self.slot(line)?))
        } else if line.eat("count") {
            let before = line.clone();
            let slot = self.slot(line)?;
            let limit = self.limits[slot.index()].ok_or_else(|| {
                let hint = format!("declare it as `counter {} to 5`", self.vocabulary.slot(slot));
                before.expected("a counter").with_hint(hint)
            })?;
            Ok(Change::count(slot, limit))
        } else {
            let hint = "a cell acts once a tick; `then` can only `set`, `reset`, `flip` or `count`";
            Err(line.expected("a change to memory").with_hint(hint))
        }
    }

    fn bit(&self, line: &mut Words) -> Result<BitSource, Diagnostic> {
        if let Some(value) = constant_bit(line) {
            Ok(BitSource::Constant { value })
        } else if line.eat("message from") {
            Ok(BitSource::Message { port: self.input(line)? })
        } else if line.sees_number() || line.sees("true") || line.sees("false") {
            let slot = self.slot(line).map_err(|_| {
                line.expected("a bit").with_hint("use 0, 1, a slot or `message from PORT`")
            })?;
            Ok(BitSource::Memory { slot })
        } else {
            Ok(BitSource::Memory { slot: self.slot(line)? })
        }
    }
}
