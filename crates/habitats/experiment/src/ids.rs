//! The numbers by which an experiment names things. Each kind has its own, and 0 is allowed.

use std::fmt;

use crewlab_rules::{BlueprintId, StockId, Thing, ValveId};
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($width:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $width);

        impl From<$name> for $width {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids! {
    /// The declared id of a cell, initial or built.
    CellId(u16);
    /// The declared id of a link, initial or built.
    LinkId(u16);
    /// The declared id of a source.
    SourceId(u16);
    /// The declared id of a depot.
    DepotId(u16);
    /// The declared id of a beacon.
    BeaconId(u16);
    /// The declared id of a spark.
    SparkId(u32);
    /// The declared id of a token of material.
    TokenId(u32);
}

mod sealed {
    pub trait Id {}
}

/// The id of something that can have a name. Only the ids of this crate implement it.
pub trait Named: Copy + sealed::Id {
    /// What it is the id of.
    const KIND: Kind;

    /// The id with this number.
    fn from_number(number: u16) -> Self;

    /// Its number.
    fn number(self) -> u16;
}

macro_rules! kinds {
    ($($kind:ident $noun:literal $id:ident,)*) => {
        /// A kind of thing that can have a name. Each kind has its own ids and its own names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("A ", $noun, ".")] $kind,)*
        }

        impl Kind {
            /// Every kind, each at the index that `as usize` gives it.
            pub const ALL: [Self; 8] = [$(Self::$kind),*];

            /// The word for one, such as `cell`.
            pub const fn noun(self) -> &'static str {
                match self {
                    $(Self::$kind => $noun,)*
                }
            }
        }

        $(impl sealed::Id for $id {}

        impl Named for $id {
            const KIND: Kind = Kind::$kind;

            fn from_number(number: u16) -> Self {
                Self(number)
            }

            fn number(self) -> u16 {
                self.0
            }
        })*
    };
}

kinds! {
    Cell "cell" CellId,
    Link "link" LinkId,
    Source "source" SourceId,
    Depot "depot" DepotId,
    Beacon "beacon" BeaconId,
    Valve "valve" ValveId,
    Stock "stock" StockId,
    Blueprint "blueprint" BlueprintId,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.noun())
    }
}

impl From<Thing> for Kind {
    fn from(thing: Thing) -> Self {
        match thing {
            Thing::Valve => Self::Valve,
            Thing::Stock => Self::Stock,
            Thing::Blueprint => Self::Blueprint,
        }
    }
}
