//! From lines to a script.

use std::ops::Range;

use crewlab_source::{Diagnostic, Diagnostics, Source, Words};

use super::expand::{self, Branch, Then};
use super::scope::Scope;
use super::vocabulary::RAW_SLOTS;
use super::{CODE, Line, Script, declare};
use crate::{RULES_MAX, Rule, Slot};

const PROBLEMS_MAX: usize = 20;
/// Far more than a program can have, so one that goes on past them is refused within them.
const LINES_READ_MAX: usize = 1000;
const OPENINGS: [&str; 10] =
    ["when", "do", "otherwise", "every", "slot", "counter", "port", "input", "output", "durable"];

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
        let (expansion, then) = scope.rule_line(&mut line, start).unwrap_or_else(|problem| {
            problems.push(problem);
            (Vec::new(), None)
        });
        rules.extend(expansion);
        lines.push(Line { span: start..line.offset(), rules: first..rules.len(), then });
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
    let Scope { vocabulary, mentions, durable, .. } = scope;
    Ok(Script { source: source.clone(), vocabulary, rules, durable, mentions, lines })
}

impl Scope {
    /// `[every N ticks [using SLOT]] [when CONDITIONS] do ACTION [then [on success | anyway] CHANGE]`
    fn rule_line(
        &mut self,
        line: &mut Words,
        start: usize,
    ) -> Result<(Vec<Rule>, Option<Then>), Diagnostic> {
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
        let (mut branches, mut said) = (self.action(line)?, None);
        if let Some(then) = line.peek().filter(|_| line.eat("then")) {
            if period.is_some() {
                let message = "`every` uses the rule's one `then` for its timer";
                let hint = "count the ticks with a `counter` in rules of their own";
                return Err(line.error(then.span, message).with_hint(hint));
            }
            let then = if line.eat("on success") {
                Then::OnSuccess
            } else if line.eat("anyway") {
                Then::Anyway
            } else {
                Then::Silent { sets: line.sees("set") || line.sees("reset") }
            };
            (branches, said) =
                (Branch::followed_by(&branches, &self.change(line)?, then), Some(then));
        }
        line.finish().map_err(|problem| {
            problem.with_hint("a rule has one action, and may end with `then set SLOT to VALUE`")
        })?;
        if let Some((timer, ticks)) = period {
            branches = Branch::every(&branches, timer, ticks);
        }
        expand::rules(&choices, &branches)
            .map(|rules| (rules, said))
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
}
