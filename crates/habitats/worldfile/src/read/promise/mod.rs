//! Reading claims, facts and numbers.

mod act;

use crewlab_experiment::{BeaconId, CellId, DepotId, Kind, Slot, SourceId, SparkId};
use crewlab_grade::{Claim, Comparison, Fact, Number, Promise, Sparks, Station, Trigger};
use crewlab_source::{Diagnostic, Words};

use super::Scope;

pub(super) const CODE: &str = "invalid_promise";

pub(crate) const COMPARISONS: [(&str, Comparison); 9] = [
    ("is not", Comparison::Unequal),
    ("is", Comparison::Equal),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
    ("=", Comparison::Equal),
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
];
const STATIONS: [Kind; 3] = [Kind::Source, Kind::Depot, Kind::Beacon];
const CLAIMS: [&str; 6] = ["always", "never", "eventually", "sometimes", "after", "whenever"];

/// A keyword, and what it makes of the fact that follows.
type Keyword<T> = (&'static str, fn(Fact) -> T);

/// `[after FACT, | whenever FACT,] CLAIM`
pub(crate) fn parse(id: &str, words: Words, scope: &Scope) -> Result<Promise, Diagnostic> {
    let mut parser = Parser { words, scope, depth: 0 };
    let triggers: [Keyword<Trigger>; 2] =
        [("after", Trigger::After), ("whenever", Trigger::Whenever)];
    let mut trigger = None;
    if let Some(make) = parser.words.eat_one_of(&triggers) {
        trigger = Some(make(parser.fact()?));
        parser.words.expect(",", "whenever FACT, eventually FACT within 5 ticks")?;
    }
    let promise = Promise::new(id, parser.claim()?);
    parser.words.finish().map_err(|problem| problem.with_hint("join facts with `and` or `or`"))?;
    Ok(trigger.into_iter().fold(promise, Promise::triggered))
}

struct Parser<'a> {
    words: Words<'a>,
    scope: &'a Scope<'a>,
    depth: usize,
}

impl Parser<'_> {
    fn claim(&mut self) -> Result<Claim, Diagnostic> {
        let claims: [Keyword<Claim>; 3] =
            [("always", Claim::Always), ("never", Claim::Never), ("sometimes", Claim::Sometimes)];
        if let Some(make) = self.words.eat_one_of(&claims) {
            return Ok(make(self.fact()?));
        }
        if self.words.eat("eventually") {
            return self.eventually();
        }
        if !self.words.clone().any(|word| word.text.eq_ignore_ascii_case("before")) {
            let what =
                "a claim (`always`, `never`, `eventually`, `sometimes`, or `FACT before FACT`)";
            return Err(self.words.expected_among(what, CLAIMS));
        }
        let first = self.fact()?;
        self.words.expect("before", "FACT before FACT")?;
        Ok(Claim::Before { first, then: self.fact()? })
    }

    fn eventually(&mut self) -> Result<Claim, Diagnostic> {
        let (fact, mut by, mut within) = (self.fact()?, None, None);
        loop {
            if by.is_none() && (self.words.eat("by tick") || self.words.eat("by")) {
                by = Some(self.words.number("a tick", u32::MAX)?);
            } else if within.is_none() && self.words.eat("within") {
                within = Some(self.words.number("a number of ticks", u32::MAX)?);
                self.words.eat_one_of(&[("ticks", ()), ("tick", ())]);
            } else {
                return Ok(Claim::Eventually { fact, by, within });
            }
        }
    }

    /// `and` binds more tightly than `or`.
    fn fact(&mut self) -> Result<Fact, Diagnostic> {
        self.joined("or", Fact::Any, |parser| parser.joined("and", Fact::All, Self::term))
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Fact>) -> Fact,
        part: fn(&mut Self) -> Result<Fact, Diagnostic>,
    ) -> Result<Fact, Diagnostic> {
        let mut parts = vec![part(self)?];
        while self.words.eat(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn nested(
        &mut self,
        read: fn(&mut Self) -> Result<Fact, Diagnostic>,
    ) -> Result<Fact, Diagnostic> {
        if self.depth == Promise::DEPTH_MAX {
            let message = format!("this nests more than {} levels deep", Promise::DEPTH_MAX);
            let problem = Diagnostic::error("input_limit", message)
                .with_hint("split it into several promises");
            return Err(self.words.locate(problem, self.words.offset() - 1..self.words.offset()));
        }
        self.depth += 1;
        let fact = read(self);
        self.depth -= 1;
        fact
    }

    fn in_brackets(&mut self) -> Result<Fact, Diagnostic> {
        let fact = self.nested(Self::fact)?;
        self.words.expect(")", "(FACT or FACT)")?;
        Ok(fact)
    }

    fn term(&mut self) -> Result<Fact, Diagnostic> {
        if self.words.eat("not") {
            Ok(Fact::Not(Box::new(self.nested(Self::term)?)))
        } else if self.words.eat("once") {
            Ok(Fact::Once(Box::new(self.nested(Self::term)?)))
        } else if self.words.eat("(") {
            self.in_brackets()
        } else if self.sees_number() {
            self.comparison()
        } else if self.comes_after_name("contains") {
            let station = self.station()?;
            self.words.expect("contains", "DEPOT contains a spark")?;
            Ok(Fact::Contains { station, spark: self.sparks()? })
        } else {
            let cell = self.scope.read(&mut self.words)?;
            self.about(cell)
        }
    }

    /// Whether `word` follows the name that comes next, which may have its kind before it.
    fn comes_after_name(&self, word: &str) -> bool {
        let mut ahead = self.words.clone();
        let has_kind = STATIONS.iter().chain([&Kind::Cell]).any(|kind| ahead.sees(kind.noun()));
        ahead.next();
        ahead.sees(word) || (has_kind && ahead.next().is_some() && ahead.sees(word))
    }

    fn sees_number(&self) -> bool {
        let mut ahead = self.words.clone();
        let is_tick = ahead.eat("tick") && ahead.eat_one_of(&COMPARISONS).is_some();
        is_tick
            || self.words.sees_number()
            || self.comes_after_name(".")
            || ["sparks in", "charge of", "count ("].iter().any(|opening| self.words.sees(opening))
    }

    fn comparison(&mut self) -> Result<Fact, Diagnostic> {
        let left = self.number()?;
        let comparison = self.words.one_of("a comparison", &COMPARISONS)?;
        let right = match left {
            Number::Memory { cell, slot } if !self.sees_number() && !self.words.sees("tick") => {
                Number::Constant(self.value(cell, slot)?.into())
            }
            _ => self.number()?,
        };
        Ok(Fact::Compare(left, comparison, right))
    }

    fn number(&mut self) -> Result<Number, Diagnostic> {
        if self.comes_after_name(".") {
            let cell = self.scope.read(&mut self.words)?;
            self.words.expect(".", "CELL.SLOT")?;
            Ok(Number::Memory { cell, slot: self.slot(cell)? })
        } else if self.words.sees_number() {
            Ok(Number::Constant(self.words.number("a number", u32::MAX)?))
        } else if self.words.eat("tick") {
            Ok(Number::Tick)
        } else if self.words.eat("sparks in") {
            Ok(Number::Sparks(self.station()?))
        } else if self.words.eat("charge of") {
            Ok(Number::Charge(self.scope.read(&mut self.words)?))
        } else if self.words.eat("count (") {
            Ok(Number::Count(Box::new(self.in_brackets()?)))
        } else {
            let hint = "use digits, `tick`, `CELL.SLOT`, `sparks in STATION`, `charge of BEACON` or `count(FACT)`";
            Err(self.words.expected("a number").with_hint(hint))
        }
    }

    fn station(&mut self) -> Result<Station, Diagnostic> {
        Ok(match self.scope.read_among(&mut self.words, &STATIONS)? {
            (Kind::Source, id) => Station::Source(SourceId(id)),
            (Kind::Depot, id) => Station::Depot(DepotId(id)),
            (_, id) => Station::Beacon(BeaconId(id)),
        })
    }

    /// `a spark`, `spark ID` or `bit B`.
    fn sparks(&mut self) -> Result<Sparks, Diagnostic> {
        if self.words.eat("a spark") {
            Ok(Sparks::Any)
        } else if self.words.eat("spark") {
            Ok(Sparks::Id(SparkId(self.words.number("a spark's id", u32::MAX)?)))
        } else if self.words.eat("bit") {
            Ok(Sparks::Bit(self.words.number("a bit", 1u8)? == 1))
        } else {
            Err(self.words.expected("a spark").with_hint("write `a spark`, `spark 100` or `bit 1`"))
        }
    }

    fn slot(&mut self, cell: CellId) -> Result<Slot, Diagnostic> {
        let vocabulary = self.scope.names.vocabulary(cell);
        let what = format!("a slot of {}", self.scope.names.of(cell));
        self.one(
            &what,
            |word| vocabulary.find_slot(word),
            Slot::ALL.map(|slot| vocabulary.slot(slot)),
        )
    }

    fn value(&mut self, cell: CellId, slot: Slot) -> Result<u8, Diagnostic> {
        let vocabulary = self.scope.names.vocabulary(cell);
        let named = vocabulary.values[slot.index()].iter().map(|(_, name)| name.as_str());
        let what = format!("a value of `{}`", vocabulary.slot(slot));
        self.one(&what, |word| vocabulary.find_value(slot, word), named.chain(["0", "1"]))
    }

    /// Reads one word that `find` knows.
    fn one<'k, T>(
        &mut self,
        what: &str,
        find: impl Fn(&str) -> Option<T>,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Result<T, Diagnostic> {
        let found = self.words.peek().and_then(|word| find(word.text));
        let found = found.ok_or_else(|| self.words.expected_among(what, known))?;
        self.words.next();
        Ok(found)
    }
}
