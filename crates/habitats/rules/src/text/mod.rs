//! The text form: one rule to a line, with names for what the rules speak of.

mod action;
mod condition;
mod declare;
mod expand;
mod lint;
mod parse;
mod print;
mod reach;
mod scope;
mod vocabulary;

use std::ops::Range;
use std::str::FromStr;

use crewlab_source::{Diagnostic, Diagnostics, Source, Words};

pub use self::lint::Surroundings;
pub use self::print::Printer;
pub use self::vocabulary::Vocabulary;
use crate::{Condition, Program, Rule, Slot, Thing};

const CODE: &str = "invalid_rules";

/// A program as someone wrote it, with its names and the line that each rule came from.
///
/// ```
/// use crewlab_rules::Script;
/// use crewlab_source::Source;
///
/// let text = "output peer\nevery 3 ticks do send 1 to peer";
/// let script = Script::parse(&Source::new("ping.rules", text))?;
/// let rules = script.program();
/// assert_eq!(rules.rules().len(), 3);
/// assert_eq!(
///     script.printer().rule(&rules.rules()[0]),
///     "when timer is 0 do send 1 to peer then set timer to 1",
/// );
/// # Ok::<(), crewlab_source::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
pub struct Script {
    source: Source,
    vocabulary: Vocabulary,
    /// Where these hold the id of a [`Thing`], it is a position in `mentions`.
    rules: Vec<Rule>,
    durable: Vec<Slot>,
    mentions: Vec<Mention>,
    lines: Vec<Line>,
}

/// One line of a [`Script`], and the rules that it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its bytes in the source, without any comment.
    pub span: Range<usize>,
    /// Positions in the program. Counters, `every` and choices make more than one.
    pub rules: Range<usize>,
    then: Option<expand::Then>,
}

/// The first use of a name or id for a [`Thing`].
#[derive(Clone, Debug)]
struct Mention {
    thing: Thing,
    word: String,
    span: Range<usize>,
}

impl Script {
    /// Reads a whole source as one program.
    ///
    /// # Errors
    /// One problem for each faulty line, up to 20.
    pub fn parse(source: &Source) -> Result<Self, Diagnostics> {
        Self::parse_within(source, 0..source.text().len())
    }

    /// Reads a program that stands inside a larger file.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn parse_within(source: &Source, bytes: Range<usize>) -> Result<Self, Diagnostics> {
        parse::script(source, bytes)
    }

    /// Reads a file of programs that each start with a line `program NAME`. A file with no such
    /// line is one program, with no name.
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    pub fn parse_each(source: &Source) -> Result<Vec<(Option<String>, Self)>, Diagnostics> {
        let whole = Words::new(source, 0..source.text().len(), CODE);
        let mut headings = whole.clone().lines().filter(|line| line.sees("program")).peekable();
        if headings.peek().is_none() {
            return Ok(vec![(None, Self::parse(source)?)]);
        }
        if !whole.sees("program") {
            let hint = "in a file of several programs, start each with `program NAME`";
            return Err(whole.expected("`program`").with_hint(hint).into());
        }
        let mut scripts = Vec::new();
        while let Some(mut heading) = headings.next() {
            heading.next();
            let name = heading.name("the program's name")?.text.to_owned();
            heading.finish()?;
            let end = headings.peek().map_or(source.text().len(), Words::offset);
            scripts.push((Some(name), Self::parse_within(source, heading.offset()..end)?));
        }
        Ok(scripts)
    }

    /// The program, with no world to give meaning to the names of valves, stocks and blueprints.
    /// Each such name takes the lowest id that the script does not otherwise use.
    pub fn program(&self) -> Program {
        let written: Vec<Option<u16>> =
            self.mentions.iter().map(|mention| mention.word.parse().ok()).collect();
        let mut free = (0..=u16::MAX).filter(|&id| !written.contains(&Some(id)));
        let ids = written.iter().map(|id| id.or_else(|| free.next()).unwrap_or_default());
        self.with_ids(&ids.collect::<Vec<_>>())
    }

    /// The program within a world. `find` turns a name or a written id into an id, or into a hint.
    ///
    /// # Errors
    /// `unknown_name`, for each that `find` does not know.
    pub fn link(
        &self,
        mut find: impl FnMut(Thing, &str) -> Result<u16, String>,
    ) -> Result<Program, Diagnostics> {
        let (mut ids, mut problems) = (Vec::new(), Vec::new());
        for Mention { thing, word, span } in &self.mentions {
            match find(*thing, word) {
                Ok(id) => ids.push(id),
                Err(hint) => {
                    let message = format!("there is no {} `{word}`", thing.noun());
                    let problem = Diagnostic::error("unknown_name", message).with_hint(hint);
                    problems.push(problem.at(&self.source, span.clone()));
                }
            }
        }
        if problems.is_empty() { Ok(self.with_ids(&ids)) } else { Err(Diagnostics(problems)) }
    }

    fn with_ids(&self, ids: &[u16]) -> Program {
        let mut rules = self.rules.clone();
        for rule in &mut rules {
            let tested = rule.when.iter_mut().filter_map(Condition::blueprint_mut);
            let named = rule.action.operands().thing.map(|(_, id)| id);
            for id in tested.map(|blueprint| &mut blueprint.0).chain(named) {
                *id = ids[usize::from(*id)];
            }
        }
        Program::with_durable(rules, self.durable.clone())
    }

    /// The valves, stocks and blueprints that it names, each once.
    pub fn mentions(&self) -> impl Iterator<Item = (Thing, &str)> {
        self.mentions.iter().map(|mention| (mention.thing, mention.word.as_str()))
    }

    /// Its names for slots, values and ports.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The lines that hold rules, in order.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The file that it stands in.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Prints rules with this script's names for slots, values and ports.
    pub fn printer(&self) -> Printer<'_> {
        Printer::new(&self.vocabulary)
    }

    /// The ordinary rules that `line` stands for, as text.
    pub fn expansion(&self, line: &Line) -> Vec<String> {
        let printer =
            self.printer().naming(|_, at| Some(self.mentions.get(usize::from(at))?.word.clone()));
        let rules = self.rules.get(line.rules.clone()).unwrap_or_default();
        rules.iter().map(|rule| printer.rule(rule)).collect()
    }
}

impl FromStr for Program {
    type Err = Diagnostics;

    /// Parses the text form, as [`Script::program`] gives it.
    fn from_str(text: &str) -> Result<Self, Diagnostics> {
        Ok(Script::parse(&Source::new("<rules>", text))?.program())
    }
}
