//! From lines to a script, and the names that every kind of line uses.

use std::ops::Range;

use crewlab_source::{Diagnostic, Diagnostics, Source, Words, nearest};

use super::expand::{self, Case};
use super::vocabulary::RAW_SLOTS;
use super::{CODE, Line, Mention, Script, Thing, Vocabulary, declare};
use crate::{Port, RULES_MAX, Rule, Slot};

const PROBLEMS_MAX: usize = 20;
/// Far more than a program can have, so one that goes on past them is refused within them.
const LINES_READ_MAX: usize = 1000;
const OPENINGS: [&str; 9] =
    ["when", "do", "otherwise", "every", "slot", "counter", "port", "input", "output"];

/// What the lines read so far have declared and named.
#[derive(Default)]
pub(super) struct Scope {
    pub(super) vocabulary: Vocabulary,
    /// The value at which each counter stops.
    pub(super) limits: [Option<u8>; 4],
    /// Slots that the text calls `m0` to `m3`, and that a timer therefore may not take.
    pub(super) used_raw: [bool; 4],
    mentions: Vec<Mention>,
}

pub(super) fn script(source: &Source, bytes: Range<usize>) -> Result<Script, Diagnostics> {
    let text = Words::new(source, bytes, CODE);
    let (declarations, rule_lines): (Vec<_>, Vec<_>) =
        text.clone().lines().take(LINES_READ_MAX).partition(declare::opens);
    let mut scope = Scope::default();
    if rule_lines.iter().any(|line| line.sees("every")) {
        for word in rule_lines.iter().cloned().flatten() {
            if let Some(at) = RAW_SLOTS.iter().position(|raw| raw.eq_ignore_ascii_case(word.text)) {
                scope.used_raw[at] = true;
            }
        }
    }
    let mut problems: Vec<Diagnostic> = declarations
        .into_iter()
        .filter_map(|line| scope.declaration(line).err())
        .take(PROBLEMS_MAX)
        .collect();

    let (mut rules, mut lines) = (Vec::new(), Vec::new());
    for mut line in rule_lines {
        if problems.len() >= PROBLEMS_MAX || rules.len() > RULES_MAX {
            break;
        }
        let (start, first) = (line.peek().map_or(0, |word| word.span.start), rules.len());
        match scope.rule_line(&mut line, start) {
            Ok(expansion) => rules.extend(expansion),
            Err(problem) => problems.push(problem),
        }
        lines.push(Line { span: start..line.offset(), rules: first..rules.len() });
        if rules.len() > RULES_MAX {
            problems.push(expand::too_many_rules().at(source, start..line.offset()));
        }
    }
    if rules.is_empty() && problems.is_empty() {
        let problem = text.error(text.offset()..text.offset(), "this program has no rules");
        problems.push(problem.with_hint("a cell that does nothing runs `do wait`"));
    }
    if !problems.is_empty() {
        problems.sort_by_key(|problem| problem.place.as_ref().map(|place| place.line));
        return Err(Diagnostics(problems));
    }
    let Scope { vocabulary, mentions, .. } = scope;
    Ok(Script { source: source.clone(), vocabulary, rules, mentions, lines })
}

impl Scope {
    /// `[every N ticks [using SLOT]] [when CONDITIONS] do ACTION [then CHANGE]`
    fn rule_line(&mut self, line: &mut Words, start: usize) -> Result<Vec<Rule>, Diagnostic> {
        if !OPENINGS.iter().any(|opening| line.sees(opening)) {
            return Err(line.expected_among("a rule or a declaration", OPENINGS));
        }
        let period = self.period(line)?;
        let mut choices = Vec::new();
        if line.eat("when") {
            choices = self.conditions(line)?;
        }
        if !(line.eat("otherwise do") || line.eat("otherwise") || line.eat("do")) {
            let hint = "join conditions with `and`, and put `do` before the action";
            return Err(line.expected("`and` or `do`").with_hint(hint));
        }
        let mut cases = self.action(line)?;
        if let Some(then) = line.peek().filter(|_| line.eat("then")) {
            if period.is_some() {
                let message = "`every` uses the rule's one `then` for its timer";
                let hint = "count the ticks with a `counter` in rules of their own";
                return Err(line.error(then.span, message).with_hint(hint));
            }
            cases = Case::followed_by(&cases, &self.change(line)?);
        }
        line.finish().map_err(|problem| {
            problem.with_hint("a rule has one action, and may end with `then set SLOT to VALUE`")
        })?;
        if let Some((timer, ticks)) = period {
            cases = Case::every(&cases, timer, ticks);
        }
        expand::rules(&choices, &cases)
            .map_err(|problem| line.locate(problem, start..line.offset()))
    }

    fn period(&mut self, line: &mut Words) -> Result<Option<(Slot, u8)>, Diagnostic> {
        if !line.eat("every") {
            return Ok(None);
        }
        let start = line.offset();
        let ticks = line.number("a number of ticks", RULES_MAX as u8).map_err(|problem| {
            problem.with_hint("each tick of the period takes one of the program's 32 rules")
        })?;
        if !line.eat("tick") {
            line.expect("ticks", "every 4 ticks do send 1 to peer")?;
        }
        let span = start..line.offset();
        let timer = if line.eat("using") { Some(self.slot(line)?) } else { None };
        match (ticks, timer) {
            (0, _) => Err(line.error(span, "a period is at least 1 tick")),
            (1, _) => Ok(None),
            (_, Some(timer)) => Ok(Some((timer, ticks))),
            (_, None) => self.new_timer().map(|timer| Some((timer, ticks))).ok_or_else(|| {
                line.error(span, "`every` needs a slot for its timer, and all four are taken")
                    .with_hint("share one: `every 4 ticks using SLOT`")
            }),
        }
    }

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
