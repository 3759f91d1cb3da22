//! The verdicts of promises, in words.

use crewlab_engine::View;
use crewlab_experiment::{CellId, Names};

use super::read::Reader;
use super::{ASTRAY, Goal, Plan, Progress, PromiseMonitor, PromiseRecord, Promises, Test, Value};
use crate::check_state::CheckState;
use crate::words::Reason;
use crate::{Act, Comparison, Sparks, Station};

/// How many values of a sequence, or parts of a fact, are spelled out.
const SHOWN_MAX: usize = 12;

impl PromiseRecord {
    pub(super) fn update(
        &mut self,
        plan: &Plan,
        before: Progress,
        now: Progress,
        reader: &Reader<'_>,
        names: &Names,
    ) {
        let tick = reader.view.tick();
        let is_newly =
            |check_state| now.check_state == check_state && before.check_state != check_state;
        if (now.is_triggered && !before.is_triggered)
            || (plan.recurs && now.is_waiting() && !before.is_waiting())
        {
            self.triggered = Some(tick);
        }
        if is_newly(CheckState::Lost) && plan.recurs && !before.is_waiting() {
            self.triggered =
                plan.trigger.as_ref().is_some_and(|it| reader.holds(it)).then_some(tick);
        }
        if is_newly(CheckState::Lost) || is_newly(CheckState::Won) {
            self.settled = Some(tick);
        }
        if is_newly(CheckState::Lost)
            || (now.check_state == CheckState::Lacking && reader.view.is_over())
        {
            self.found = Some(Wording(names).found(plan.subject(), reader));
        }
    }
}

impl Plan {
    /// The deadline of what is owed, if the run has ended before it.
    fn due(&self, progress: Progress, record: &PromiseRecord, view: View<'_>) -> Option<u64> {
        let Goal::Eventually { by, within, .. } = self.goal else { return None };
        let since = u64::from(record.triggered?);
        let deadlines = [by.map(u64::from), within.map(|ticks| since + u64::from(ticks))];
        let is_cut_short = progress.check_state == CheckState::Owing && view.is_over();
        deadlines.into_iter().flatten().min().filter(|_| is_cut_short)
    }

    /// The fact whose value breaks the promise.
    fn subject(&self) -> &Test {
        let (Goal::Steady(test, _)
        | Goal::Eventually { test, .. }
        | Goal::Sometimes(test)
        | Goal::Before { then: test, .. }) = &self.goal;
        test
    }
}

impl Promises {
    pub(crate) fn reasons<'a>(
        &'a self,
        monitor: &'a PromiseMonitor,
        records: &'a [PromiseRecord],
        view: View<'a>,
        names: &'a Names,
    ) -> impl Iterator<Item = Reason> + 'a {
        self.plans.iter().zip(&monitor.progress).zip(records).map(
            move |((plan, progress), record)| {
                let text = Wording(names).verdict(plan, *progress, record, view);
                let mut cells = Vec::new();
                plan.tests().for_each(|test| test.cells(&mut cells));
                let reason =
                    Reason::new(text).at(record.settled).due(plan.due(*progress, record, view));
                cells.into_iter().fold(reason, |reason, cell| reason.by(names.of(cell)))
            },
        )
    }

    pub(crate) fn is_sometimes(&self, promise: usize) -> bool {
        self.plans.get(promise).is_some_and(|plan| matches!(plan.goal, Goal::Sometimes(_)))
    }
}

impl Test {
    fn cells(&self, cells: &mut Vec<CellId>) {
        let remembering =
            |value: &Value| if let Value::Memory(cell, _) = value { Some(*cell) } else { None };
        let cell = match self {
            Self::Holds(cell, _)
            | Self::HoldsMaterial(cell)
            | Self::Alive(cell)
            | Self::At(cell, _) => Some(*cell),
            Self::Does(it, ..) | Self::Repeats(it, _) | Self::Follows(it, ..) => {
                Some(it.act.cell())
            }
            Self::Compare(sides) => remembering(&sides.0).or(remembering(&sides.2)),
            _ => None,
        };
        cells.extend(cell.filter(|cell| cells.len() < SHOWN_MAX && !cells.contains(cell)));
        self.for_each_part(|part| part.cells(cells));
    }
}

impl Act {
    fn moves_a_spark(self) -> bool {
        matches!(self, Self::PicksUp { .. } | Self::Deposits { .. } | Self::Delivers { .. })
    }
}

impl Station {
    pub(super) fn label(self, names: &Names) -> String {
        match self {
            Self::Source(id) => names.of(id),
            Self::Depot(id) => names.of(id),
            Self::Beacon(id) => names.of(id),
        }
    }
}

#[derive(Clone, Copy)]
struct Wording<'a>(&'a Names);

impl Wording<'_> {
    fn verdict(
        self,
        plan: &Plan,
        progress: Progress,
        record: &PromiseRecord,
        view: View<'_>,
    ) -> String {
        let said = |test| format!("\"{}\"", self.fact(test, true));
        let vacuous = if view.is_over() { "vacuous: " } else { "" };
        let (subject, tick) = (said(plan.subject()), record.settled.unwrap_or(view.tick()));
        let found = record.found.as_deref().unwrap_or_default();
        let (scope, cause) = match (&plan.trigger, record.triggered) {
            (None, _) => Default::default(),
            (Some(trigger), _) if !progress.is_triggered => {
                return format!("{vacuous}its trigger, {}, did not occur", said(trigger));
            }
            (Some(trigger), at) => (
                format!(" {} {}", if plan.recurs { "whenever" } else { "after" }, said(trigger)),
                at.map_or(String::new(), |at| format!(" after {} at tick {at}", said(trigger))),
            ),
        };
        if let Some(due) = plan.due(progress, record, view) {
            let remedy = match due > view.experiment().ticks.into() {
                true => format!("`ticks = {due}`"),
                false => "more fuel".to_owned(),
            };
            return format!(
                "{subject} is still owed{cause}: the run ended at tick {tick} and it is due by tick {due}, so {remedy} would settle it"
            );
        }
        match (&plan.goal, progress.check_state) {
            (Goal::Steady(..), CheckState::Lost) => {
                format!("broken at tick {tick}{cause}: {found}")
            }
            (Goal::Steady(_, true), _) => format!("{subject} always held{scope}"),
            (Goal::Steady(_, false), _) => format!("{subject} never held{scope}"),
            (Goal::Before { first, .. }, CheckState::Lost) => {
                format!(
                    "broken at tick {tick}{cause}: {found}, and {} had not come first",
                    said(first)
                )
            }
            (Goal::Before { .. }, CheckState::Untested) => {
                format!("{vacuous}{subject} did not occur{scope}")
            }
            (Goal::Before { first, .. }, _) => {
                format!("{} came before {subject}{scope}", said(first))
            }
            (_, CheckState::Won) => format!("{subject} held at tick {tick}"),
            (_, CheckState::Holding) => format!("{subject} followed{scope}"),
            (Goal::Sometimes(_), _) => {
                format!("this run did not meet {subject}{scope}; a run with faults may")
            }
            _ if found.is_empty() => format!("{subject} has not held{cause}"),
            _ => format!("{subject} was not met by tick {tick}{cause}: {found}"),
        }
    }

    /// What is so now that gives `test` its value.
    fn found(self, test: &Test, reader: &Reader<'_>) -> String {
        let holds = reader.holds(test);
        match test {
            Test::Not(inner) => self.found(inner, reader),
            Test::All(parts) | Test::Any(parts) if !parts.is_empty() => {
                let deciding = parts.iter().filter(|part| reader.holds(part) == holds);
                listed(deciding.map(|part| self.found(part, reader)), ", and ")
            }
            Test::Compare(sides) => {
                let varying = [&sides.0, &sides.2]
                    .into_iter()
                    .filter(|side| !matches!(side, Value::Constant(_)));
                let readings = varying.map(|side| match (side, reader.value(side)) {
                    (&Value::Count { cap, .. }, now) if now == cap => {
                        format!("{} is at least {now}", self.number(side, side))
                    }
                    (_, now) => format!(
                        "{} is {}",
                        self.number(side, side),
                        self.number(&Value::Constant(now), side)
                    ),
                });
                let readings = listed(readings, ", and ");
                if readings.is_empty() { self.fact(test, holds) } else { readings }
            }
            Test::At(cell, _) if !holds => match reader.view.cell(*cell) {
                Some(found) => self.fact(&Test::At(*cell, found.position()), true),
                None => self.fact(&Test::Alive(*cell), false),
            },
            Test::Does(it, ..) | Test::Repeats(it, _) | Test::Follows(it, ..) => {
                let Some(deed) = reader.deed(*it) else { return self.fact(test, holds) };
                let did = self.act(it.act, true, &self.value(it.act, deed.value));
                match test {
                    Test::Repeats(..) if holds => format!("{did}, as it did the time before"),
                    Test::Follows(_, values, register) if !holds => match reader.registers
                        [*register]
                    {
                        ASTRAY => self.fact(test, false),
                        done => {
                            let wanted =
                                values.get(done as usize).map(|&value| self.value(it.act, value));
                            let wanted = wanted.unwrap_or_else(|| "nothing more".to_owned());
                            format!(
                                "{did} as number {} of its sequence, where {wanted} was due",
                                done + 1
                            )
                        }
                    },
                    Test::Does(_, _, Some(_)) => {
                        let spark =
                            deed.spark.map_or("no spark".to_owned(), |id| format!("spark {id}"));
                        format!("{did}, for {spark}")
                    }
                    _ => did,
                }
            }
            _ => self.fact(test, holds),
        }
    }

    /// The statement that `test` holds, or that it does not.
    fn fact(self, test: &Test, holds: bool) -> String {
        let (names, not) = (self.0, if holds { "" } else { "not " });
        let verb =
            |plain: &str| if holds { format!("{plain}s") } else { format!("does not {plain}") };
        match test {
            Test::Holds(cell, which) => {
                format!("{} {} {}", names.of(*cell), verb("hold"), sparks(*which))
            }
            Test::HoldsMaterial(cell) => format!("{} {} material", names.of(*cell), verb("hold")),
            Test::Alive(cell) => format!("{} is {not}alive", names.of(*cell)),
            Test::At(cell, position) => format!("{} is {not}at {position}", names.of(*cell)),
            Test::Contains(station, which, _) => {
                format!("{} {} {}", station.label(names), verb("contain"), sparks(*which))
            }
            Test::Does(it, value, spark) => {
                let any = match it.act {
                    Act::Stores { .. } => "a value",
                    act if act.moves_a_spark() => "a spark",
                    _ => "a bit",
                };
                let value = value.map_or(any.to_owned(), |value| self.value(it.act, value));
                let spark = spark.map_or(String::new(), |id| format!(", for spark {id}"));
                format!("{}{spark}", self.act(it.act, holds, &value))
            }
            Test::Repeats(it, _) => self.act(it.act, holds, "the same again"),
            Test::Follows(it, values, _) => {
                let values = listed(values.iter().map(|&value| self.value(it.act, value)), ", ");
                self.act(it.act, holds, &format!("only {values}, in that order,"))
                    .trim_end_matches(',')
                    .to_owned()
            }
            Test::Compare(sides) => {
                let (left, right) =
                    (self.number(&sides.0, &sides.2), self.number(&sides.2, &sides.0));
                format!("{left} is {}{right}", relation(sides.1, holds))
            }
            Test::Once(inner, _) => {
                format!("{} ({})", if holds { "once" } else { "never yet" }, self.fact(inner, true))
            }
            Test::Not(inner) => self.fact(inner, !holds),
            Test::All(parts) | Test::Any(parts) => {
                let is_all = matches!(test, Test::All(_)) == holds;
                let part = |part: &Test| match part {
                    Test::All(_) | Test::Any(_) => format!("({})", self.fact(part, holds)),
                    _ => self.fact(part, holds),
                };
                match parts.is_empty() {
                    true => is_all.to_string(),
                    false => listed(parts.iter().map(part), if is_all { " and " } else { " or " }),
                }
            }
        }
    }

    fn act(self, act: Act, does: bool, what: &str) -> String {
        let words = self.0.vocabulary(act.cell());
        let (verb, place) = match act {
            Act::Sends { port, .. } => ("send", format!(" on port {}", words.output(port))),
            Act::Receives { port, .. } => ("receive", format!(" on port {}", words.input(port))),
            Act::Consumes { port, .. } => ("consume", format!(" from port {}", words.input(port))),
            Act::Stores { slot, .. } => ("store", format!(" in {}", words.slot(slot))),
            Act::PicksUp { .. } => ("pick", String::new()),
            Act::Deposits { .. } => ("deposit", String::new()),
            Act::Delivers { .. } => ("deliver", String::new()),
        };
        let verb = if does { format!("{verb}s") } else { format!("does not {verb}") };
        let up = if matches!(act, Act::PicksUp { .. }) { " up" } else { "" };
        format!("{} {verb}{up} {what}{place}", self.0.of(act.cell()))
    }

    fn value(self, act: Act, value: u8) -> String {
        match act {
            Act::Stores { cell, slot } => self.0.vocabulary(cell).value(slot, value),
            _ if act.moves_a_spark() => sparks(Sparks::Bit(value == 1)),
            _ => format!("bit {value}"),
        }
    }

    /// A constant takes the name that it has in the slot that it stands `beside`.
    fn number(self, number: &Value, beside: &Value) -> String {
        match (number, beside) {
            (&Value::Constant(byte @ ..=255), &Value::Memory(cell, slot)) => {
                self.0.vocabulary(cell).value(slot, byte as u8)
            }
            (Value::Constant(number), _) => number.to_string(),
            (Value::Tick, _) => "the tick".to_owned(),
            (&Value::Memory(cell, slot), _) => {
                format!("{}'s {}", self.0.of(cell), self.0.vocabulary(cell).slot(slot))
            }
            (Value::Sparks(station, _), _) => {
                format!("the number of sparks in {}", station.label(self.0))
            }
            (&Value::Charge(beacon), _) => format!("the charge of {}", self.0.of(beacon)),
            (Value::Count { test, .. }, _) => format!("the count of ({})", self.fact(test, true)),
        }
    }
}

fn sparks(sparks: Sparks) -> String {
    match sparks {
        Sparks::Any => "a spark".to_owned(),
        Sparks::Id(id) => format!("spark {id}"),
        Sparks::Bit(bit) => format!("a spark with bit {}", u8::from(bit)),
    }
}

fn relation(comparison: Comparison, holds: bool) -> &'static str {
    let (so, not_so) = match comparison {
        Comparison::Equal => ("", "not "),
        Comparison::Unequal => ("not ", ""),
        Comparison::Less => ("less than ", "at least "),
        Comparison::AtMost => ("at most ", "more than "),
        Comparison::Greater => ("more than ", "at most "),
        Comparison::AtLeast => ("at least ", "less than "),
    };
    if holds { so } else { not_so }
}

fn listed(mut items: impl Iterator<Item = String>, joint: &str) -> String {
    let mut shown: Vec<String> = items.by_ref().take(SHOWN_MAX).collect();
    shown.extend(items.next().map(|_| "…".to_owned()));
    shown.join(joint)
}
