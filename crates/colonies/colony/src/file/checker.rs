//! Checking single values, and gathering what is wrong with them.

use std::ops::{Range, RangeInclusive};

use crewlab_source::{Diagnostic, Diagnostics, Source, plain};

use super::syntax::{Name, Number, Pair};
use crate::grid::{Grid, Position};

const PROBLEMS_MAX: usize = 20;
const NAME_CHARS_MAX: usize = 64;
pub(super) const SIDE_MAX: u16 = 4_096;

/// Each check notes its problem and hands back a harmless value, so one reading finds them all.
pub(super) struct Checker<'a> {
    source: &'a Source,
    problems: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, problems: Vec::new() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.problems.len() >= PROBLEMS_MAX
    }

    pub(super) fn report(&mut self, span: Range<usize>, problem: Diagnostic) {
        if !self.is_full() {
            self.problems.push(problem.at(self.source, span));
        }
    }

    /// Reports a problem, with its fix.
    pub(super) fn refuse(&mut self, span: Range<usize>, code: &'static str, what: &str, fix: &str) {
        self.report(span, Diagnostic::error(code, what).with_hint(fix));
    }

    /// Ends the reading here if anything is wrong so far.
    pub(super) fn stop_on_problems(&mut self) -> Result<(), Diagnostics> {
        self.problems.sort_by_key(|problem| problem.place.as_ref().map(|at| (at.line, at.column)));
        let problems = std::mem::take(&mut self.problems);
        if problems.is_empty() { Ok(()) } else { Err(Diagnostics(problems)) }
    }

    pub(super) fn number<T>(&mut self, key: &str, number: &Number, range: RangeInclusive<T>) -> T
    where
        T: Copy + PartialOrd + TryFrom<i64> + std::fmt::Display,
    {
        let (value, min, max) = (*number.get_ref(), *range.start(), *range.end());
        T::try_from(value).ok().filter(|value| range.contains(value)).unwrap_or_else(|| {
            let hint = format!("use a number from {min} to {max}");
            self.refuse(number.span(), "out_of_range", &format!("`{key}` is {value}"), &hint);
            max
        })
    }

    pub(super) fn or<T>(
        &mut self,
        key: &str,
        number: &Option<Number>,
        range: RangeInclusive<T>,
        default: T,
    ) -> T
    where
        T: Copy + PartialOrd + TryFrom<i64> + std::fmt::Display,
    {
        number.as_ref().map_or(default, |number| self.number(key, number, range))
    }

    pub(super) fn name(&mut self, name: &Name) -> String {
        let text = name.get_ref();
        let is_fine = (1..=NAME_CHARS_MAX).contains(&text.chars().count())
            && text.trim() == text
            && !text.contains('@')
            && plain(text) == **text;
        if !is_fine {
            let hint = format!(
                "use 1 to {NAME_CHARS_MAX} characters, with no `@`, no control character and no space at either end"
            );
            self.refuse(name.span(), "invalid_name", "this cannot be a name", &hint);
        }
        text.chars().take(NAME_CHARS_MAX).collect()
    }

    pub(super) fn size(&mut self, size: &Pair) -> (u16, u16) {
        pair(size, 1..=SIDE_MAX, 1..=SIDE_MAX).unwrap_or_else(|| {
            let hint = format!("write [width, height], each from 1 to {SIDE_MAX}");
            self.refuse(size.span(), "out_of_range", "this is not a size", &hint);
            (1, 1)
        })
    }

    pub(super) fn floor(&mut self, grid: &Grid, at: &Pair) -> Position {
        let (right, bottom) = (grid.width - 1, grid.height - 1);
        let Some((x, y)) = pair(at, 0..=right, 0..=bottom) else {
            let hint = format!("write [x, y], from [0, 0] at the top left to [{right}, {bottom}]");
            self.refuse(at.span(), "off_map", "this is not a tile of the map", &hint);
            return Position { x: 0, y: 0 };
        };
        if !grid.is_floor(Position { x, y }) {
            let hint = "choose a floor tile; x and y count from 0";
            self.refuse(at.span(), "in_wall", &format!("[{x}, {y}] is a wall"), hint);
        }
        Position { x, y }
    }
}

fn pair(
    pair: &Pair,
    first: RangeInclusive<u16>,
    second: RangeInclusive<u16>,
) -> Option<(u16, u16)> {
    let &[one, other] = pair.get_ref().as_slice() else { return None };
    let (one, other) = (u16::try_from(one).ok()?, u16::try_from(other).ok()?);
    (first.contains(&one) && second.contains(&other)).then_some((one, other))
}
