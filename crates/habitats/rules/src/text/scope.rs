//! The names that every kind of line uses.

use crewlab_source::{Diagnostic, Words, nearest};

use super::{Mention, Thing, Vocabulary};
use crate::{Port, Slot};

/// What the lines read so far have declared and named.
#[derive(Default)]
pub(super) struct Scope {
    pub(super) vocabulary: Vocabulary,
    /// The value at which each counter stops.
    pub(super) limits: [Option<u8>; 4],
    /// Slots that the text calls `m0` to `m3`, and that a timer therefore may not take.
    pub(super) used_raw: [bool; 4],
    pub(super) durable: Vec<Slot>,
    pub(super) mentions: Vec<Mention>,
}

impl Scope {
    pub(super) fn slot(&self, line: &mut Words) -> Result<Slot, Diagnostic> {
        let names = &self.vocabulary.slots;
        declared(line, "a slot", "slot", names, |word| self.vocabulary.find_slot(word))
    }

    pub(super) fn input(&self, line: &mut Words) -> Result<Port, Diagnostic> {
        let names = &self.vocabulary.inputs;
        declared(line, "an input port", "input", names, |word| self.vocabulary.find_input(word))
    }

    pub(super) fn output(&self, line: &mut Words) -> Result<Port, Diagnostic> {
        let names = &self.vocabulary.outputs;
        declared(line, "an output port", "output", names, |word| self.vocabulary.find_output(word))
    }

    pub(super) fn value(&self, line: &mut Words, slot: Slot) -> Result<u8, Diagnostic> {
        if line.sees_number() {
            return line.number("a value", self.limits[slot.index()].unwrap_or(u8::MAX));
        }
        let (name, named) = (self.vocabulary.slot(slot), &self.vocabulary.values[slot.index()]);
        let Some(value) = line.peek().and_then(|word| self.vocabulary.find_value(slot, word.text))
        else {
            let what = format!("a value of `{name}`");
            return Err(match named.is_empty() {
                true => line.expected(&what).with_hint(format!(
                    "use a number, or name its values as in `slot {name}: idle, busy`"
                )),
                false => line.expected_among(&what, named.iter().map(|(_, name)| name.as_str())),
            });
        };
        line.next();
        Ok(value)
    }

    /// Reads a name or an id, and gives its position among the mentions.
    pub(super) fn mention(&mut self, line: &mut Words, thing: Thing) -> Result<u16, Diagnostic> {
        let start = line.peek().map_or(0, |word| word.span.start);
        let word = match line.sees_number() {
            true => line.number("an id", u16::MAX)?.to_string(),
            false => line.name(&format!("a {}", thing.noun()))?.text.to_owned(),
        };
        let known = self.mentions.iter().position(|old| old.thing == thing && old.word == word);
        let position = known.unwrap_or_else(|| {
            self.mentions.push(Mention { thing, word, span: start..line.offset() });
            self.mentions.len() - 1
        });
        // The limits on rules, conditions and problems keep this far below 65,536.
        Ok(position as u16)
    }
}

fn declared<T>(
    line: &mut Words,
    what: &str,
    keyword: &str,
    names: &[Option<String>; 4],
    find: impl Fn(&str) -> Option<T>,
) -> Result<T, Diagnostic> {
    let word = line.peek().ok_or_else(|| line.expected(what))?;
    let found = find(word.text).ok_or_else(|| {
        let hint = match nearest(word.text, names.iter().flatten().map(String::as_str)) {
            Some(name) => format!("did you mean `{name}`?"),
            None if crewlab_source::is_name(word.text) => {
                format!("declare it with a line `{keyword} {}`", word.text)
            }
            None if keyword == "slot" => "use a declared name, or `m0` to `m3`".to_owned(),
            None => "use a declared name, or a number from 0 to 3".to_owned(),
        };
        line.expected(what).with_hint(hint)
    })?;
    line.next();
    Ok(found)
}
