//! The syntax tree of promises. Its JSON form is part of the contract file.

use crewlab_experiment::{BeaconId, CellId, DepotId, Point, Port, Slot, SourceId, SparkId};
use serde::{Deserialize, Serialize};

/// Something that a run must do, with a verdict of its own.
///
/// Facts are read at the end of each tick, and of tick 0, before anything has happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Promise {
    /// The id of its verdict.
    pub id: String,
    /// When the claim applies; from tick 0 if none. A promise that is never triggered is vacuous.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trigger: Option<Trigger>,
    /// What is promised.
    pub claim: Claim,
}

impl Promise {
    /// How deep facts may nest.
    pub const DEPTH_MAX: usize = 16;

    /// A promise that applies from the start.
    pub fn new(id: impl Into<String>, claim: Claim) -> Self {
        Self { id: id.into(), trigger: None, claim }
    }

    /// Makes the promise wait for `trigger`.
    #[must_use]
    pub fn triggered(mut self, trigger: Trigger) -> Self {
        self.trigger = Some(trigger);
        self
    }
}

/// When a claim applies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// From the first tick at which the fact holds, that tick included.
    After(Fact),
    /// At each tick at which the fact holds. `always`, `never` and `sometimes` speak of those ticks
    /// alone; `eventually` and `before` start afresh at each.
    Whenever(Fact),
}

/// What a promise says of its facts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Claim {
    /// It holds at every tick.
    Always(Fact),
    /// It holds at no tick.
    Never(Fact),
    /// It holds at some tick, before the run ends and within any deadline.
    Eventually {
        /// What must come to hold.
        fact: Fact,
        /// The last tick that will do.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<u32>,
        /// The most ticks that may pass after the trigger.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        within: Option<u32>,
    },
    /// `then` does not hold until `first` has held at an earlier tick. Vacuous if `then` never holds.
    Before {
        /// What must come first.
        first: Fact,
        /// What must wait for it.
        then: Fact,
    },
    /// It holds at some tick of some run. One run that misses it leaves it unknown; an exploration
    /// reports it if none of its runs meets it.
    Sometimes(Fact),
}

/// Something that is true or false at the end of a tick. A cell that is not born yet holds nothing,
/// stands nowhere and has zeros in its memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Fact {
    /// The cell carries a spark.
    Holds {
        /// The cell.
        cell: CellId,
        /// Which sparks count.
        #[serde(default)]
        spark: Sparks,
    },
    /// The cell carries a material token.
    HoldsMaterial(CellId),
    /// The cell is an initial one, or has been born.
    Alive(CellId),
    /// The cell stands on a tile.
    At {
        /// The cell.
        cell: CellId,
        /// The tile.
        position: Point,
    },
    /// A spark is in the source or depot, or has been delivered to the beacon.
    Contains {
        /// The station.
        station: Station,
        /// Which sparks count.
        #[serde(default)]
        spark: Sparks,
    },
    /// The act happened in this tick.
    Does {
        /// The act.
        act: Act,
        /// If given, the act's value must be this.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        value: Option<u8>,
        /// If given, the act must move this spark, or have it as provenance.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        spark: Option<SparkId>,
    },
    /// The act happened in this tick, with the same value as the time before.
    Repeats(Act),
    /// The values of the act so far are the start of `values`, or all of them: none out of order,
    /// none repeated and none beyond.
    Follows {
        /// The act.
        act: Act,
        /// The values expected, in order.
        values: Vec<u8>,
    },
    /// Two numbers compare so.
    Compare(Number, Comparison, Number),
    /// The fact holds now, or held at an earlier tick.
    Once(Box<Fact>),
    /// The fact does not hold.
    Not(Box<Fact>),
    /// Every one holds.
    All(Vec<Fact>),
    /// At least one holds.
    Any(Vec<Fact>),
}

impl Fact {
    /// The act happened in this tick, with any value.
    pub fn does(act: Act) -> Self {
        Self::Does { act, value: None, spark: None }
    }

    /// A slot of the cell's memory holds `value`.
    pub fn remembers(cell: CellId, slot: Slot, value: u8) -> Self {
        let value = Number::Constant(value.into());
        Self::Compare(Number::Memory { cell, slot }, Comparison::Equal, value)
    }
}

/// Something that a cell does at most once in a tick. Each has a value: a bit as 0 or 1, or a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are a cell and one of its ports or slots")]
pub enum Act {
    /// It sends a bit into at least one link, whether or not the link takes it.
    Sends { cell: CellId, port: Port },
    /// A signal lands in its inbox.
    Receives { cell: CellId, port: Port },
    /// It takes a signal from its inbox into memory.
    Consumes { cell: CellId, port: Port },
    /// Its rule writes the slot, changed or not. The value is what the slot is left with.
    Stores { cell: CellId, slot: Slot },
    /// It takes a spark from a source.
    PicksUp { cell: CellId },
    /// It puts a spark into a depot.
    Deposits { cell: CellId },
    /// It drops a spark on a beacon, or routes one there.
    Delivers { cell: CellId },
}

/// A whole number that changes as the run goes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Number {
    /// A number that does not.
    Constant(u32),
    /// The tick.
    Tick,
    /// The byte in a slot of a cell's memory.
    Memory {
        /// The cell.
        cell: CellId,
        /// The slot.
        slot: Slot,
    },
    /// How many sparks are in the source or depot, or have been delivered to the beacon.
    Sparks(Station),
    /// A beacon's charge.
    Charge(BeaconId),
    /// At how many ticks the fact has held, this one included.
    Count(Box<Fact>),
}

/// How two numbers compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Comparison {
    #[serde(rename = "==")]
    Equal,
    #[serde(rename = "!=")]
    Unequal,
    #[serde(rename = "<")]
    Less,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = ">")]
    Greater,
    #[serde(rename = ">=")]
    AtLeast,
}

/// A place that sparks can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Station {
    /// A source.
    Source(SourceId),
    /// A depot.
    Depot(DepotId),
    /// A beacon.
    Beacon(BeaconId),
}

/// Which sparks a fact speaks of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sparks {
    /// Any.
    #[default]
    Any,
    /// The one with this id.
    Id(SparkId),
    /// Those with this bit.
    Bit(bool),
}
