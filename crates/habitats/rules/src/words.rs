//! The small values that rules are made of.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u16);

        impl From<$name> for u16 {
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
    /// The declared id of a valve.
    ValveId;
    /// The declared id of a stock of material.
    StockId;
    /// The declared id of a blueprint.
    BlueprintId;
}

macro_rules! one_of_four {
    ($($(#[$doc:meta])* $name:ident $expected:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[serde(transparent)]
        pub struct $name(u8);

        impl $name {
            /// All four, each at the index of its number.
            pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

            /// `None` above 3.
            pub const fn new(number: u8) -> Option<Self> {
                if number < 4 { Some(Self(number)) } else { None }
            }

            /// The number, from 0 to 3.
            #[inline]
            pub const fn get(self) -> u8 {
                self.0
            }

            /// The number, for indexing an array of four.
            #[inline]
            pub const fn index(self) -> usize {
                // The mask lets the compiler drop the caller's bounds check.
                (self.0 & 3) as usize
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let number = u8::deserialize(deserializer)?;
                let found = de::Unexpected::Unsigned(number.into());
                Self::new(number).ok_or_else(|| de::Error::invalid_value(found, &$expected))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

one_of_four! {
    /// One of a cell's four bytes of memory.
    Slot "a slot from 0 to 3";
    /// One of a cell's four inputs, or one of its four outputs.
    Port "a port from 0 to 3";
}

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every value, each at the index that `as usize` gives it.
            pub const ALL: [Self; [$($word),*].len()] = [$(Self::$variant),*];

            /// How files spell it.
            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.word())
            }
        }
    };
}

words! {
    /// A compass direction, in clockwise order.
    Heading {
        /// Towards smaller `y`.
        North "north",
        /// Towards greater `x`.
        East "east",
        /// Towards greater `y`.
        South "south",
        /// Towards smaller `x`.
        West "west",
    }
}

words! {
    /// A direction as a cell sees it, in clockwise order.
    Relative {
        /// The way it faces.
        Forward "forward",
        /// A quarter turn clockwise.
        Right "right",
        /// A half turn.
        Back "back",
        /// A quarter turn anticlockwise.
        Left "left",
    }
}

words! {
    /// How far the building of a blueprint has come.
    Stage {
        /// Nobody has begun.
        Absent "absent",
        /// Some of the body's bytes are copied.
        Copying "copying",
        /// The body is copied, and some links are not yet wired.
        Wiring "wiring",
        /// It can be activated.
        Ready "ready",
        /// The child is alive.
        Born "born",
    }
}

impl Relative {
    /// The direction that a byte of memory stands for in an edit: `forward`, `left`, `right`, `back`.
    pub const fn from_byte(byte: u8) -> Option<Self> {
        match byte {
            0 => Some(Self::Forward),
            1 => Some(Self::Left),
            2 => Some(Self::Right),
            3 => Some(Self::Back),
            _ => None,
        }
    }
}

impl Heading {
    /// Where `direction` points for a cell with this heading.
    #[inline]
    #[must_use]
    pub const fn turned(self, direction: Relative) -> Self {
        Self::from_quarters(self as u8 + direction as u8)
    }

    #[inline]
    pub(crate) const fn from_quarters(quarters: u8) -> Self {
        match quarters & 3 {
            0 => Self::North,
            1 => Self::East,
            2 => Self::South,
            _ => Self::West,
        }
    }
}
