//! What a promise speaks of.

use crewlab_experiment::{CellId, SparkId};

use crate::{Claim, Fact, Number, Promise, Sparks, Station, Trigger};

/// Something in a world that a promise names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// A cell.
    Cell(CellId),
    /// A source, a depot or a beacon.
    Station(Station),
    /// A spark.
    Spark(SparkId),
}

impl Promise {
    /// All that it names. Its verdict depends on nothing else but the tick.
    pub fn mentions(&self) -> Vec<Mention> {
        let trigger =
            self.trigger.iter().map(|(Trigger::After(fact) | Trigger::Whenever(fact))| fact);
        let (fact, other) = match &self.claim {
            Claim::Always(fact)
            | Claim::Never(fact)
            | Claim::Sometimes(fact)
            | Claim::Eventually { fact, .. } => (fact, None),
            Claim::Before { first, then } => (first, Some(then)),
        };
        let mut found = Vec::new();
        trigger.chain([fact]).chain(other).for_each(|fact| in_fact(fact, &mut found));
        found
    }
}

fn in_fact(fact: &Fact, found: &mut Vec<Mention>) {
    let named = |sparks| if let Sparks::Id(id) = sparks { Some(Mention::Spark(id)) } else { None };
    match *fact {
        Fact::Holds { cell, spark } => {
            found.extend(named(spark).into_iter().chain([Mention::Cell(cell)]))
        }
        Fact::HoldsMaterial(cell) | Fact::Alive(cell) | Fact::At { cell, .. } => {
            found.push(Mention::Cell(cell))
        }
        Fact::Contains { station, spark } => {
            found.extend(named(spark).into_iter().chain([Mention::Station(station)]));
        }
        Fact::Does { act, spark, .. } => {
            found.extend(spark.map(Mention::Spark).into_iter().chain([Mention::Cell(act.cell())]));
        }
        Fact::Repeats(act) | Fact::Follows { act, .. } => found.push(Mention::Cell(act.cell())),
        Fact::Compare(ref left, _, ref right) => {
            [left, right].into_iter().for_each(|side| in_number(side, found))
        }
        Fact::Once(ref inner) | Fact::Not(ref inner) => in_fact(inner, found),
        Fact::All(ref parts) | Fact::Any(ref parts) => {
            parts.iter().for_each(|part| in_fact(part, found))
        }
    }
}

fn in_number(number: &Number, found: &mut Vec<Mention>) {
    match *number {
        Number::Constant(_) | Number::Tick => {}
        Number::Memory { cell, .. } => found.push(Mention::Cell(cell)),
        Number::Sparks(station) => found.push(Mention::Station(station)),
        Number::Charge(beacon) => found.push(Mention::Station(Station::Beacon(beacon))),
        Number::Count(ref fact) => in_fact(fact, found),
    }
}
