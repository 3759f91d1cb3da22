//! Writing a promise as text that reads back to the same meaning.

use crewlab_experiment::{CellId, Kind, Names, Slot};
use crewlab_grade::{Act, Claim, Fact, Number, Promise, Sparks, Station, Trigger};

use crate::read::COMPARISONS;

/// Names that a fact could not start with, unless their kind comes first.
const KEYWORDS: [&str; 15] = [
    "not",
    "once",
    "tick",
    "always",
    "never",
    "eventually",
    "sometimes",
    "after",
    "whenever",
    "cell",
    "source",
    "depot",
    "beacon",
    "sparks",
    "charge",
];

/// Everything in `promise` must have a name.
pub(crate) fn print(promise: &Promise, names: &Names) -> String {
    let printer = Printer(names);
    let fact = |fact| printer.fact(fact);
    let trigger = match &promise.trigger {
        Some(Trigger::After(trigger)) => format!("after {}, ", fact(trigger)),
        Some(Trigger::Whenever(trigger)) => format!("whenever {}, ", fact(trigger)),
        None => String::new(),
    };
    let claim = match &promise.claim {
        Claim::Always(held) => format!("always {}", fact(held)),
        Claim::Never(held) => format!("never {}", fact(held)),
        Claim::Sometimes(held) => format!("sometimes {}", fact(held)),
        Claim::Before { first, then } => format!("{} before {}", fact(first), fact(then)),
        Claim::Eventually { fact: held, by, within } => {
            let by = by.map(|tick| format!(" by tick {tick}")).unwrap_or_default();
            let within = within.map(|ticks| format!(" within {ticks} ticks")).unwrap_or_default();
            format!("eventually {}{by}{within}", fact(held))
        }
    };
    trigger + &claim
}

struct Printer<'a>(&'a Names);

impl Printer<'_> {
    fn fact(&self, fact: &Fact) -> String {
        let joined = |parts: &[Fact], word| {
            parts.iter().map(|part| self.term(part)).collect::<Vec<_>>().join(word)
        };
        match fact {
            Fact::All(parts) if parts.is_empty() => "0 is 0".to_owned(),
            Fact::Any(parts) if parts.is_empty() => "0 is 1".to_owned(),
            Fact::All(parts) => joined(parts, " and "),
            Fact::Any(parts) => joined(parts, " or "),
            Fact::Not(inner) => format!("not {}", self.term(inner)),
            Fact::Once(inner) => format!("once {}", self.term(inner)),
            Fact::Holds { cell, spark } => format!("{} holds {}", self.cell(*cell), sparks(*spark)),
            Fact::HoldsMaterial(cell) => format!("{} holds material", self.cell(*cell)),
            Fact::Alive(cell) => format!("{} is alive", self.cell(*cell)),
            Fact::At { cell, position } => {
                format!("{} is at {},{}", self.cell(*cell), position.x, position.y)
            }
            Fact::Contains { station, spark } => {
                format!("{} contains {}", self.station(*station), sparks(*spark))
            }
            Fact::Does { act, value, spark } => {
                let spark = spark.map(|id| format!(" about spark {id}")).unwrap_or_default();
                self.act(*act, *value) + &spark
            }
            Fact::Repeats(act) => format!("{} again", self.act(*act, None)),
            Fact::Follows { act, values } => {
                let values: Vec<String> = values.iter().map(u8::to_string).collect();
                format!("{} in order ({})", self.act(*act, None), values.join(", "))
            }
            Fact::Compare(left, comparison, right) => {
                let sign = COMPARISONS
                    .iter()
                    .find(|(_, known)| known == comparison)
                    .map_or("", |(sign, _)| sign);
                let right = match (left, right) {
                    (&Number::Memory { cell, slot }, &Number::Constant(value @ ..256)) => {
                        self.value(cell, slot, value as u8)
                    }
                    _ => self.number(right),
                };
                format!("{} {sign} {right}", self.number(left))
            }
        }
    }

    fn term(&self, fact: &Fact) -> String {
        match fact {
            Fact::All(_) | Fact::Any(_) => format!("({})", self.fact(fact)),
            _ => self.fact(fact),
        }
    }

    fn act(&self, act: Act, value: Option<u8>) -> String {
        let bit = value.map(|bit| format!(" {bit}")).unwrap_or_default();
        let carried = value.map(|bit| format!(" bit {bit}")).unwrap_or_default();
        let input = |cell, port| self.0.vocabulary(cell).input(port);
        let (cell, said) = match act {
            Act::Sends { cell, port } => {
                (cell, format!("sends{bit} to {}", self.0.vocabulary(cell).output(port)))
            }
            Act::Receives { cell, port } => {
                (cell, format!("receives{bit} from {}", input(cell, port)))
            }
            Act::Consumes { cell, port } => {
                (cell, format!("consumes{bit} from {}", input(cell, port)))
            }
            Act::Stores { cell, slot } => {
                let value = value.map(|value| format!(" {}", self.value(cell, slot, value)));
                (cell, format!("stores{} in {}", value.unwrap_or_default(), self.slot(cell, slot)))
            }
            Act::PicksUp { cell } => (cell, format!("picks up{carried}")),
            Act::Deposits { cell } => (cell, format!("deposits{carried}")),
            Act::Delivers { cell } => (cell, format!("delivers{carried}")),
        };
        format!("{} {said}", self.cell(cell))
    }

    fn number(&self, number: &Number) -> String {
        match number {
            Number::Constant(number) => number.to_string(),
            Number::Tick => "tick".to_owned(),
            Number::Memory { cell, slot } => {
                format!("{}.{}", self.cell(*cell), self.slot(*cell, *slot))
            }
            Number::Sparks(station) => format!("sparks in {}", self.station(*station)),
            Number::Charge(beacon) => {
                format!("charge of {}", self.name(Kind::Beacon, beacon.0, &[]))
            }
            Number::Count(fact) => format!("count({})", self.fact(fact)),
        }
    }

    fn slot(&self, cell: CellId, slot: Slot) -> &str {
        self.0.vocabulary(cell).slot(slot)
    }

    fn value(&self, cell: CellId, slot: Slot, value: u8) -> String {
        let name = self.0.vocabulary(cell).value(slot, value);
        if is_keyword(&name) || name.eq_ignore_ascii_case("in") { value.to_string() } else { name }
    }

    fn cell(&self, cell: CellId) -> String {
        self.name(Kind::Cell, cell.0, &[])
    }

    fn station(&self, station: Station) -> String {
        match station {
            Station::Source(id) => self.name(Kind::Source, id.0, &[Kind::Depot, Kind::Beacon]),
            Station::Depot(id) => self.name(Kind::Depot, id.0, &[Kind::Source, Kind::Beacon]),
            Station::Beacon(id) => self.name(Kind::Beacon, id.0, &[Kind::Source, Kind::Depot]),
        }
    }

    /// The name, after its kind if it could be taken for a keyword or for one of `rivals`.
    fn name(&self, kind: Kind, id: u16, rivals: &[Kind]) -> String {
        let name = self.0.label(kind, id);
        let is_shared = rivals.iter().any(|&rival| self.0.find(rival, &name).is_some());
        if is_shared || is_keyword(&name) { format!("{kind} {name}") } else { name }
    }
}

fn is_keyword(name: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name))
}

fn sparks(sparks: Sparks) -> String {
    match sparks {
        Sparks::Any => "a spark".to_owned(),
        Sparks::Id(id) => format!("spark {id}"),
        Sparks::Bit(bit) => format!("bit {}", u8::from(bit)),
    }
}
