//! What a search is asked to cover.

use std::fmt;
use std::str::FromStr;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The schedules that an exploration speaks of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Space {
    /// The most faults in one schedule.
    pub max_faults: MaxFaults,
    /// The model's own bounds on each fault, by name, in words.
    pub bounds: IndexMap<String, String>,
    /// The part that was searched, if not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl Space {
    pub(crate) fn new(max_faults: MaxFaults) -> Self {
        Self { max_faults, bounds: IndexMap::new(), shard: None }
    }
}

/// A bound on the number of faults: a number or `any`, in text and in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "NumberOrWord", try_from = "NumberOrWord")]
pub enum MaxFaults {
    /// This many or fewer.
    UpTo(u32),
    /// As many as can strike.
    Any,
}

impl MaxFaults {
    /// Fewer than `faults`, unless that is 0.
    pub fn below(faults: u32) -> Option<Self> {
        faults.checked_sub(1).map(Self::UpTo)
    }

    #[inline]
    pub(crate) fn allows(self, faults: usize) -> bool {
        match self {
            Self::UpTo(most) => faults <= most as usize,
            Self::Any => true,
        }
    }
}

impl From<u32> for MaxFaults {
    fn from(most: u32) -> Self {
        Self::UpTo(most)
    }
}

impl fmt::Display for MaxFaults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UpTo(most) => most.fmt(f),
            Self::Any => f.pad("any"),
        }
    }
}

impl FromStr for MaxFaults {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("any") {
            return Ok(Self::Any);
        }
        text.trim().parse().map(Self::UpTo).map_err(|_| "write a whole number, or `any`".into())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a whole number, or \"any\"")]
enum NumberOrWord {
    Number(u32),
    Word(String),
}

impl From<MaxFaults> for NumberOrWord {
    fn from(most: MaxFaults) -> Self {
        match most {
            MaxFaults::UpTo(most) => Self::Number(most),
            MaxFaults::Any => Self::Word(most.to_string()),
        }
    }
}

impl TryFrom<NumberOrWord> for MaxFaults {
    type Error = String;

    fn try_from(written: NumberOrWord) -> Result<Self, String> {
        match written {
            NumberOrWord::Number(most) => Ok(Self::UpTo(most)),
            NumberOrWord::Word(word) => word.parse(),
        }
    }
}

/// One of several parts of a space, written `2/8` and counted from 1. The parts do not overlap, and
/// [`Exploration::merge`](crate::Exploration::merge) joins their results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u32,
    of: u32,
}

impl Shard {
    pub(crate) const WHOLE: Self = Self { number: 1, of: 1 };

    /// Part `number` of `of`, if it is from 1 to `of`.
    pub fn new(number: u32, of: u32) -> Option<Self> {
        (1..=of).contains(&number).then_some(Self { number, of })
    }

    /// Which part this is, from 1.
    pub fn number(self) -> u32 {
        self.number
    }

    /// How many parts there are.
    pub fn of(self) -> u32 {
        self.of
    }

    /// Whether the item at `index` of any fixed sequence belongs to this part.
    pub fn owns(self, index: u64) -> bool {
        index % u64::from(self.of) == u64::from(self.number - 1)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .and_then(|(number, of)| {
                Self::new(number.trim().parse().ok()?, of.trim().parse().ok()?)
            })
            .ok_or_else(|| "write a part and the number of parts, from `1/8` to `8/8`".into())
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
