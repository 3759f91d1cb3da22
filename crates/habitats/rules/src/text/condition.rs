//! Reading what follows `when`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crewlab_source::{Diagnostic, Words, nearest};

use super::Thing;
use super::expand::Choice;
use super::scope::Scope;
use crate::{BlueprintId, CONDITIONS_MAX, Condition, EDITS_MAX, Heading, Relative, Slot, Stage};

type Test = fn(bool) -> Condition;

const SENSES: [(&str, Test); 6] = [
    ("carrying", |value| Condition::Carrying { value }),
    ("at source", |value| Condition::AtSource { value }),
    ("at depot", |value| Condition::AtDepot { value }),
    ("at beacon", |value| Condition::AtBeacon { value }),
    ("at receiver", |value| Condition::AtReceiver { value }),
    ("has material", |value| Condition::HasMaterial { value }),
];

const COMPARISONS: [(&str, &[Ordering]); 9] = [
    ("is not", &[Less, Greater]),
    ("!=", &[Less, Greater]),
    ("is", &[Equal]),
    ("=", &[Equal]),
    ("==", &[Equal]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];

pub(super) fn relative(line: &mut Words) -> Result<Relative, Diagnostic> {
    line.one_of("a direction", &Relative::ALL.map(|direction| (direction.word(), direction)))
}

pub(super) fn constant_bit(line: &mut Words) -> Option<bool> {
    line.eat_one_of(&[("0", false), ("1", true)])
}

impl Scope {
    /// Conditions joined by `and`.
    pub(super) fn conditions(&mut self, line: &mut Words) -> Result<Vec<Choice>, Diagnostic> {
        let mut choices = vec![self.condition(line)?];
        while let Some(and) = line.peek().filter(|_| line.eat("and")) {
            if choices.len() == CONDITIONS_MAX {
                return Err(line.locate(super::expand::too_many_conditions(), and.span));
            }
            choices.push(self.condition(line)?);
        }
        Ok(choices)
    }

    fn condition(&mut self, line: &mut Words) -> Result<Choice, Diagnostic> {
        // A comparison sign in second place marks a slot, whatever the slot is called.
        let mut ahead = line.clone();
        if ahead.next().is_some() && ahead.eat_one_of(&COMPARISONS).is_some() {
            return self.memory(line);
        }
        let value = !(line.eat("not") || line.eat("no"));
        if let Some(test) = line.eat_one_of(&SENSES) {
            Ok(vec![vec![test(value)]])
        } else if line.eat("blocked") {
            Ok(vec![vec![Condition::Blocked { direction: relative(line)?, value }]])
        } else if line.eat("message") {
            self.message(line, value)
        } else if line.eat("facing") {
            let headings =
                some_of(line, "a heading", &Heading::ALL.map(|to| (to.word(), to)), value)?;
            Ok(each(headings, |direction| Condition::Heading { direction }))
        } else if value && line.eat("blueprint") {
            let blueprint = BlueprintId(self.mention(line, Thing::Blueprint)?);
            if line.eat("has") {
                let count = line.number("a number of edits", EDITS_MAX)?;
                if !line.eat("edit") {
                    line.expect("edits", "blueprint keeper has 2 edits")?;
                }
                return Ok(vec![vec![Condition::AssemblyEdits { blueprint, count }]]);
            }
            line.expect("is", "blueprint keeper is ready")?;
            let value = !line.eat("not");
            let stages = some_of(line, "a stage", &Stage::ALL.map(|at| (at.word(), at)), value)?;
            Ok(each(stages, |stage| Condition::AssemblyStage { blueprint, stage }))
        } else {
            Err(self.unknown_condition(line))
        }
    }

    fn unknown_condition(&self, line: &mut Words) -> Diagnostic {
        if line.eat("at") {
            return line.expected_among("a station", ["source", "depot", "beacon", "receiver"]);
        }
        let word = line.peek().map_or("", |word| word.text);
        let openings = ["carrying", "blocked", "message", "facing", "blueprint"];
        let hint = match nearest(word, openings) {
            _ if self.vocabulary.find_slot(word).is_some() => {
                format!("test a slot as in `{word} is 1` or `{word} is not 1`")
            }
            Some(opening) if opening != word => format!("did you mean `{opening}`?"),
            _ => "use `SLOT is VALUE`, `message from PORT`, `carrying`, `at depot`, \
                  `blocked forward`, `facing north`, `has material` or `blueprint NAME is ready`"
                .to_owned(),
        };
        line.expected("a condition").with_hint(hint)
    }

    /// `from PORT [is [not] BIT-OR-SLOT]`
    fn message(&self, line: &mut Words, value: bool) -> Result<Choice, Diagnostic> {
        line.expect("from", "message from PORT")?;
        let port = self.input(line)?;
        if !value || !line.eat("is") {
            return Ok(vec![vec![Condition::HasMessage { port, value }]]);
        }
        let differs = line.eat("not");
        let arrives = |bit: bool| Condition::MessageBit { port, value: bit != differs };
        if let Some(bit) = constant_bit(line) {
            return Ok(vec![vec![arrives(bit)]]);
        }
        let slot = self.slot(line)?;
        let both = |bit| vec![arrives(bit), Condition::Memory { slot, value: u8::from(bit) }];
        Ok(vec![both(false), both(true)])
    }

    /// `SLOT is A [or B]…`, or another comparison where the slot's values are known.
    fn memory(&self, line: &mut Words) -> Result<Choice, Diagnostic> {
        let start = line.peek().map_or(0, |word| word.span.start);
        let slot = self.slot(line)?;
        let orderings = line.one_of("a comparison", &COMPARISONS)?;
        let mut values = vec![self.value(line, slot)?];
        while line.eat("or") {
            let value = self.value(line, slot)?;
            values.extend(Some(value).filter(|value| !values.contains(value)));
        }
        if orderings != [Equal] {
            let (span, name) = (start..line.offset(), self.vocabulary.slot(slot));
            let known = self.known_values(slot).ok_or_else(|| {
                line.error(span.clone(), format!("`{name}` can only be tested with `is`"))
                    .with_hint(format!(
                        "say what it can hold: `slot {name}: idle, busy` or `counter {name} to 5`"
                    ))
            })?;
            let fits = |held: &u8| values.iter().all(|value| orderings.contains(&held.cmp(value)));
            values = known.into_iter().filter(fits).collect();
            if values.is_empty() {
                return Err(line.error(span, format!("no value of `{name}` passes this test")));
            }
        }
        Ok(each(values, |value| Condition::Memory { slot, value }))
    }

    fn known_values(&self, slot: Slot) -> Option<Vec<u8>> {
        let named = &self.vocabulary.values[slot.index()];
        match self.limits[slot.index()] {
            Some(limit) => Some((0..=limit).collect()),
            None if named.is_empty() => None,
            None => Some(named.iter().map(|&(value, _)| value).collect()),
        }
    }
}

/// Reads words joined by `or`, and gives those or, unless `wanted`, all the others.
fn some_of<T: Copy + PartialEq>(
    line: &mut Words,
    what: &str,
    all: &[(&str, T)],
    wanted: bool,
) -> Result<Vec<T>, Diagnostic> {
    let start = line.offset();
    let mut listed = vec![line.one_of(what, all)?];
    while line.eat("or") {
        listed.push(line.one_of(what, all)?);
    }
    let all = all.iter().map(|&(_, value)| value);
    let chosen: Vec<T> = all.filter(|value| listed.contains(value) == wanted).collect();
    if chosen.is_empty() {
        return Err(line.error(start..line.offset(), "nothing is left that passes this test"));
    }
    Ok(chosen)
}

fn each<T>(values: Vec<T>, test: impl Fn(T) -> Condition) -> Choice {
    values.into_iter().map(|value| vec![test(value)]).collect()
}
