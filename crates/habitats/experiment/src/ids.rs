//! The numbers by which an experiment names things. Each kind has its own, and 0 is allowed.

use std::fmt;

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
