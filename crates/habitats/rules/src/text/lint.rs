//! Doubts about a program that is valid.

use crewlab_source::Diagnostic;

use super::expand::Then;
use super::{Line, Printer, Script, reach};
use crate::{Action, BitSource, Condition, Port, Program, Rule, Slot, Subject, Write};

/// What the cells that run one program have around them, all taken together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surroundings {
    /// For each input, whether a link ends there.
    pub inputs: [bool; 4],
    /// For each output, whether a link starts there.
    pub outputs: [bool; 4],
    /// For each output, whether a link from it can refuse a message: it is ever off, or its ends move.
    pub unsteady_outputs: [bool; 4],
    /// The memory that each of the cells starts with.
    pub memories: Vec<[u8; 4]>,
}

impl Script {
    /// Warns of each line that can never fire, each `then` that takes an action's success for
    /// granted and, given what is `around` it, each port with no link.
    pub fn warnings(&self, around: Option<&Surroundings>) -> Vec<Diagnostic> {
        let lint = Lint { rules: &self.rules, printer: self.printer(), around };
        let mut warnings = lint.run(self.lines.iter().map(|line| line.rules.clone()));
        let lines = self.lines.iter().enumerate();
        warnings.extend(lines.filter_map(|(at, line)| Some((at, lint.assumes_success(line)?))));
        warnings.sort_by_key(|&(line, _)| line);
        let locate = |(line, warning): (usize, Diagnostic)| {
            warning.at(&self.source, self.lines[line].span.clone())
        };
        warnings.into_iter().map(locate).collect()
    }
}

impl Program {
    /// As [`Script::warnings`], for a program with no text. Each comes with its rule's position.
    pub fn warnings(&self, around: Option<&Surroundings>) -> Vec<(usize, Diagnostic)> {
        let lint = Lint { rules: self.rules(), printer: Printer::default(), around };
        lint.run((0..self.rules().len()).map(|at| at..at + 1))
    }
}

struct Lint<'a> {
    rules: &'a [Rule],
    printer: Printer<'a>,
    around: Option<&'a Surroundings>,
}

impl Lint<'_> {
    fn run(&self, lines: impl Iterator<Item = std::ops::Range<usize>>) -> Vec<(usize, Diagnostic)> {
        let (mut warnings, mut linked) =
            (Vec::new(), self.around.map(|at| (at.inputs, at.outputs)));
        for (line, rules) in lines.enumerate() {
            let doubts: Option<Vec<_>> = rules.clone().map(|at| self.never_fires(at)).collect();
            warnings
                .extend(doubts.and_then(|all| all.into_iter().next()).map(|doubt| (line, doubt)));
            // Marking a port as linked once it is reported keeps to one warning for each.
            let Some((inputs, outputs)) = &mut linked else { continue };
            for rule in &self.rules[rules] {
                for port in inputs_of(rule) {
                    if !std::mem::replace(&mut inputs[port.index()], true) {
                        let name = self.printer.vocabulary().input(port);
                        warnings.push((line, unlinked("ends at the input", name, "to")));
                    }
                }
                if let Action::Send { port, .. } = rule.action
                    && !std::mem::replace(&mut outputs[port.index()], true)
                {
                    let name = self.printer.vocabulary().output(port);
                    warnings.push((line, unlinked("starts at the output", name, "from")));
                }
            }
        }
        warnings
    }

    fn assumes_success(&self, line: &Line) -> Option<Diagnostic> {
        let Some(Then::Silent { sets }) = line.then else { return None };
        let mut rules = self.rules[line.rules.clone()].iter();
        let risk = rules.find_map(|rule| self.risk(rule, sets))?;
        let message = format!("`then` writes even if the action fails, as it does when {risk}");
        let hint = "say which you mean: `then on success …` or `then anyway …`";
        Some(Diagnostic::warning("assumed_success", message).with_hint(hint))
    }

    /// When the action of `rule` fails, unless its conditions rule that out. A count of sends is
    /// taken for a count of attempts, so only a `then` that `sets` a slot can mistake one.
    fn risk(&self, rule: &Rule, sets: bool) -> Option<&'static str> {
        let tests = |condition| rule.when.contains(&condition);
        let may_lack = |port| {
            let has = [false, true].map(|value| Condition::MessageBit { port, value });
            !tests(Condition::HasMessage { port, value: true }) && !has.into_iter().any(tests)
        };
        match rule.action {
            Action::Wait | Action::Turn { .. } | Action::WriteMemory { .. } => None,
            Action::TakeMessage { port, .. } => may_lack(port).then_some("no message has come"),
            Action::Send { bit: BitSource::Message { port }, .. } if may_lack(port) => {
                Some("no message has come")
            }
            Action::Send { port, .. } => (sets && self.around?.unsteady_outputs[port.index()])
                .then_some("the link is off or its ends are apart"),
            Action::Move { direction } => (!tests(Condition::Blocked { direction, value: false }))
                .then_some("the way is blocked"),
            Action::Pickup => Some("there is no spark to take"),
            Action::Drop => Some("the depot is full or the beacon refuses the spark"),
            Action::Route { .. } => Some("the valve is off or no such spark is next"),
            Action::GatherMaterial { .. } => Some("there is no material to take"),
            Action::Build { .. } | Action::Activate { .. } | Action::EditDirection { .. } => {
                Some("the site is out of reach or not ready")
            }
        }
    }

    fn never_fires(&self, at: usize) -> Option<Diagnostic> {
        let rule = &self.rules[at];
        let (reason, hint) = if !reach::is_possible(&rule.when) {
            ("its conditions contradict each other".to_owned(), "remove or correct one of them")
        } else if !reach::can_fire_after(rule, &self.rules[..at]) {
            let hint = "the first rule that applies wins, so move this one up";
            ("whenever it applies, so does an earlier rule".to_owned(), hint)
        } else {
            let (slot, value) = rule.when.iter().find_map(|&condition| {
                let Condition::Memory { slot, value } = condition else { return None };
                (!self.may_hold(slot, value)).then_some((slot, value))
            })?;
            let names = self.printer.vocabulary();
            let reason =
                format!("nothing sets `{}` to {}", names.slot(slot), names.value(slot, value));
            (reason, "set it in some rule, or in the cell's `memory`")
        };
        let message = format!("this rule can never fire: {reason}");
        Some(Diagnostic::warning("dead_rule", message).with_hint(hint))
    }

    fn may_hold(&self, slot: Slot, value: u8) -> bool {
        let Some(around) = self.around else { return true };
        let writes = |rule: &Rule| {
            rule.remember == Some(Write { slot, value })
                || rule.action == Action::WriteMemory { slot, value }
                || matches!(rule.action, Action::TakeMessage { slot: into, .. } if into == slot && value == 1)
        };
        // A bare number that the world puts in a slot is an input, which other cases will vary.
        let is_input = self.printer.vocabulary().values[slot.index()].is_empty()
            && around.memories.iter().any(|memory| memory[slot.index()] > 1);
        // A crash or an event can clear any slot.
        value == 0
            || is_input
            || self.rules.iter().any(writes)
            || around.memories.iter().any(|memory| memory[slot.index()] == value)
    }
}

fn inputs_of(rule: &Rule) -> impl Iterator<Item = Port> {
    let tested = rule.when.iter().filter_map(|condition| {
        let Subject::Input(port) = condition.subject() else { return None };
        Some(port)
    });
    tested.chain(rule.action.input())
}

fn unlinked(end: &str, port: &str, key: &str) -> Diagnostic {
    Diagnostic::warning("unlinked_port", format!("no link {end} `{port}`"))
        .with_hint(format!("add a link with `{key} = \"CELL.{port}\"`"))
}
