//! The facts that the coordinator asks of its host.

use std::fmt;

use crate::Tick;

/// The host's side of things. `P`, `S` and `C` are its ids for pawns, stacks and storage cells.
///
/// The coordinator stores none of these facts: it asks again each time that it decides.
pub trait World<P, S, C> {
    /// The present tick.
    fn now(&self) -> Tick;

    /// The units that lie in `stack`, whoever holds them; 0 if it is gone.
    fn supply(&self, stack: &S) -> u32;

    /// The units that `cell` can still take, whoever holds them; 0 if it is gone.
    fn room(&self, cell: &C) -> u32;

    /// How fed and rested `pawn` is; zeros if it is gone or cannot work.
    fn needs(&self, pawn: &P) -> Needs;
}

/// A pawn's needs, each from 0 (spent) to 100 (full).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Needs {
    /// Percent fed.
    pub food: u8,
    /// Percent rested.
    pub rest: u8,
}

impl Needs {
    /// Takes percentages.
    pub const fn new(food: u8, rest: u8) -> Self {
        Self { food, rest }
    }

    /// The first need that is under `percent`.
    pub fn below(self, percent: u8) -> Option<Need> {
        if self.food < percent {
            Some(Need::Food)
        } else {
            (self.rest < percent).then_some(Need::Rest)
        }
    }
}

/// One of the [`Needs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Need {
    /// Food.
    Food,
    /// Rest.
    Rest,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Food => "food",
            Self::Rest => "rest",
        })
    }
}
