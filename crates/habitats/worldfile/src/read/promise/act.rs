//! Reading what a promise says of one cell.

use crewlab_experiment::{CellId, Port, SparkId};
use crewlab_grade::{Act, Fact};
use crewlab_source::Diagnostic;

use super::Parser;

const VERBS: [&str; 10] = [
    "holds", "is at", "is alive", "sends", "receives", "consumes", "stores", "picks up",
    "deposits", "delivers",
];

impl Parser<'_> {
    pub(super) fn about(&mut self, cell: CellId) -> Result<Fact, Diagnostic> {
        if self.words.eat("holds material") {
            Ok(Fact::HoldsMaterial(cell))
        } else if self.words.eat("holds") {
            Ok(Fact::Holds { cell, spark: self.sparks()? })
        } else if self.words.eat("is alive") {
            Ok(Fact::Alive(cell))
        } else if self.words.eat("is at") {
            Ok(Fact::At { cell, position: self.scope.place(&mut self.words)? })
        } else {
            let (act, value) = self.act(cell)?;
            self.manner(act, value)
        }
    }

    /// The verb, any value, and the port or slot.
    fn act(&mut self, cell: CellId) -> Result<(Act, Option<u8>), Diagnostic> {
        if self.words.eat("stores") {
            return self.stores(cell);
        }
        let carried = [
            ("picks up", Act::PicksUp { cell }),
            ("deposits", Act::Deposits { cell }),
            ("delivers", Act::Delivers { cell }),
        ];
        if let Some(act) = self.words.eat_one_of(&carried) {
            let has_bit = !self.words.eat("a spark") && self.words.eat("bit");
            return Ok((act, has_bit.then(|| self.words.number("a bit", 1)).transpose()?));
        }
        let spoken =
            ["sends", "receives", "consumes"].into_iter().find(|verb| self.words.eat(verb));
        let verb = spoken.ok_or_else(|| self.words.expected_among("what the cell does", VERBS))?;
        let bit = self.words.sees_number().then(|| self.words.number("a bit", 1)).transpose()?;
        let (vocabulary, name) = (self.scope.names.vocabulary(cell), self.scope.names.of(cell));
        if verb == "sends" {
            self.words.expect("to", "CELL sends 1 to PORT")?;
            let known = Port::ALL.map(|port| vocabulary.output(port));
            let port = self.one(
                &format!("an output of {name}"),
                |word| vocabulary.find_output(word),
                known,
            )?;
            return Ok((Act::Sends { cell, port }, bit));
        }
        self.words.expect("from", &format!("CELL {verb} 1 from PORT"))?;
        let known = Port::ALL.map(|port| vocabulary.input(port));
        let port =
            self.one(&format!("an input of {name}"), |word| vocabulary.find_input(word), known)?;
        Ok((
            if verb == "receives" {
                Act::Receives { cell, port }
            } else {
                Act::Consumes { cell, port }
            },
            bit,
        ))
    }

    /// `[VALUE] in SLOT`. The value's name belongs to the slot, so it is read second.
    fn stores(&mut self, cell: CellId) -> Result<(Act, Option<u8>), Diagnostic> {
        let at_value = (!self.words.sees("in")).then(|| self.words.clone());
        if at_value.is_some() {
            self.words.next();
        }
        self.words.expect("in", "CELL stores 1 in SLOT")?;
        let slot = self.slot(cell)?;
        let mut value = None;
        if let Some(at_value) = at_value {
            let end = std::mem::replace(&mut self.words, at_value);
            value = Some(self.value(cell, slot)?);
            self.words = end;
        }
        Ok((Act::Stores { cell, slot }, value))
    }

    /// `again`, `in order VALUES`, or which spark.
    fn manner(&mut self, act: Act, value: Option<u8>) -> Result<Fact, Diagnostic> {
        if value.is_none() && self.words.eat("again") {
            return Ok(Fact::Repeats(act));
        }
        if value.is_none() && self.words.eat("in order") {
            self.words.expect("(", "in order (1, 0, 1)")?;
            let mut values = Vec::new();
            while !self.words.eat(")") {
                values.push(match act {
                    Act::Stores { cell, slot } => self.value(cell, slot)?,
                    _ => self.words.number("a bit", 1)?,
                });
                self.words.eat(",");
            }
            return Ok(Fact::Follows { act, values });
        }
        let has_spark = self.words.eat("about spark") || self.words.eat("spark");
        let spark = has_spark.then(|| self.words.number("a spark's id", u32::MAX)).transpose()?;
        Ok(Fact::Does { act, value, spark: spark.map(SparkId) })
    }
}
