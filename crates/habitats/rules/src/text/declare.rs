//! Lines that name slots, values and ports.

use crewlab_source::{Diagnostic, Word, Words};

use super::scope::Scope;
use super::vocabulary::RAW_SLOTS;
use crate::{RULES_MAX, Slot};

/// Words that would make a rule ambiguous.
const RESERVED: [&str; 7] = ["and", "or", "not", "is", "do", "then", "otherwise"];

#[derive(Clone, Copy, PartialEq)]
enum Declares {
    Slot,
    Counter,
    Port,
    Input,
    Output,
}

const KEYWORDS: [(&str, Declares); 5] = [
    ("slot", Declares::Slot),
    ("counter", Declares::Counter),
    ("port", Declares::Port),
    ("input", Declares::Input),
    ("output", Declares::Output),
];

pub(super) fn opens(line: &Words) -> bool {
    line.sees("durable") || KEYWORDS.iter().any(|(keyword, _)| line.sees(keyword))
}

impl Scope {
    /// `[durable] KEYWORD NAME [at N]`, then `: VALUES` for a slot or `to LIMIT` for a counter.
    pub(super) fn declaration(&mut self, mut line: Words) -> Result<(), Diagnostic> {
        let is_durable = line.eat("durable");
        let declares = match is_durable {
            true => line.one_of("`slot` or `counter`", &KEYWORDS[..2])?,
            false => line.one_of("a declaration", &KEYWORDS)?,
        };
        let name = new_name(&mut line)?;
        let at = if line.eat("at") { Some(line.number("a number", 3usize)?) } else { None };
        let vocabulary = &mut self.vocabulary;
        let (noun, mut tables) = match declares {
            Declares::Slot | Declares::Counter => ("slot", vec![&mut vocabulary.slots]),
            Declares::Port => ("port", vec![&mut vocabulary.inputs, &mut vocabulary.outputs]),
            Declares::Input => ("input", vec![&mut vocabulary.inputs]),
            Declares::Output => ("output", vec![&mut vocabulary.outputs]),
        };
        let refuse = |message: String, hint: &str| {
            Err(line.error(name.span.clone(), message).with_hint(hint))
        };
        if tables.iter().any(|table| table.iter().flatten().any(|old| old == name.text)) {
            return refuse(format!("`{}` is declared twice", name.text), "rename one");
        }
        let is_free = |at: &usize| tables.iter().all(|table| table[*at].is_none());
        let at = match (at, (0..4).find(is_free)) {
            (Some(at), _) if !is_free(&at) => {
                return refuse(format!("{noun} {at} already has a name"), "choose another number");
            }
            (None, None) => {
                return refuse(format!("a cell has only four {noun}s"), "make one serve twice");
            }
            (Some(at), _) | (None, Some(at)) => at,
        };
        for table in &mut tables {
            table[at] = Some(name.text.to_owned());
        }
        if is_durable {
            self.durable.push(Slot::ALL[at]);
            self.durable.sort_by_key(|slot| slot.index());
        }
        if declares == Declares::Counter {
            line.expect("to", "counter waited to 5")?;
            self.limits[at] = Some(line.number("a limit", RULES_MAX as u8 - 1)?);
        } else if declares == Declares::Slot && line.eat(":") {
            values(&mut line, &mut self.vocabulary.values[at])?;
        }
        line.finish().map_err(|problem| {
            problem.with_hint("declare one name on a line, as in `slot state: idle, busy`")
        })
    }

    /// Names the last free slot, leaving the low ones to count up undisturbed.
    pub(super) fn new_timer(&mut self) -> Option<Slot> {
        let slots = &mut self.vocabulary.slots;
        let at = (0..4).rfind(|&at| slots[at].is_none() && !self.used_raw[at])?;
        let mut names = ["timer", "timer-2", "timer-3", "timer-4"].into_iter();
        slots[at] =
            names.find(|name| !slots.iter().flatten().any(|old| old == name)).map(Into::into);
        Some(Slot::ALL[at])
    }
}

/// `NAME [= N], …`; a name with no number takes the one after the last.
fn values(line: &mut Words, values: &mut Vec<(u8, String)>) -> Result<(), Diagnostic> {
    loop {
        let name = new_name(line)?;
        let value = match line.eat("=") {
            true => Some(line.number("a value", u8::MAX)?),
            false => values.last().map_or(Some(0), |(last, _)| last.checked_add(1)),
        };
        let is_new = |value: &u8| values.iter().all(|old| old.0 != *value && old.1 != name.text);
        let value = value.filter(is_new).ok_or_else(|| {
            line.error(
                name.span.clone(),
                "each value needs its own name, and its own number up to 255",
            )
        })?;
        values.push((value, name.text.to_owned()));
        if !line.eat(",") {
            return Ok(());
        }
    }
}

fn new_name<'a>(line: &mut Words<'a>) -> Result<Word<'a>, Diagnostic> {
    let name = line.name("a name")?;
    if RESERVED.iter().chain(&RAW_SLOTS).any(|word| word.eq_ignore_ascii_case(name.text)) {
        let message = format!("`{}` is a word of the language", name.text);
        return Err(line.error(name.span, message).with_hint("choose another name"));
    }
    Ok(name)
}
