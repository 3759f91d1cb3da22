//! The ledger of work.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

macro_rules! categories {
    ($($(#[doc = $doc:literal])* $(#[serde $options:tt])? $variant:ident $field:ident,)*) => {
        /// What a unit of work is spent on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Category {
            $($(#[doc = $doc])* $variant,)*
        }

        impl Category {
            /// Every category, in canonical order.
            pub const ALL: [Self; 13] = [$(Self::$variant),*];

            /// How files spell it.
            pub const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }
        }

        /// The work done so far, by [`Category`].
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Costs {
            $($(#[doc = $doc])* $(#[serde $options])? pub $field: u64,)*
        }

        impl Index<Category> for Costs {
            type Output = u64;

            #[inline]
            fn index(&self, category: Category) -> &u64 {
                match category {
                    $(Category::$variant => &self.$field,)*
                }
            }
        }

        impl IndexMut<Category> for Costs {
            #[inline]
            fn index_mut(&mut self, category: Category) -> &mut u64 {
                match category {
                    $(Category::$variant => &mut self.$field,)*
                }
            }
        }
    };
}

categories! {
    /// Each canonical byte of the experiment.
    Loading loading,
    /// Each tick and each activation.
    Scheduling scheduling,
    /// Each condition tested.
    Conditions conditions,
    /// Each look at the world or at a port.
    Sensors sensors,
    /// Each byte of memory read.
    MemoryReads memory_reads,
    /// Each byte of memory written.
    MemoryWrites memory_writes,
    /// Each action attempted, and each switch that an event throws.
    Actions actions,
    /// Each signal sent, settled, taken or expired.
    Messages messages,
    /// Each turn, step, and change of hands.
    Transfers transfers,
    /// Each rule tried, each precondition, and the audit of each tick.
    Checking checking,
    /// Each drain of a beacon.
    Draining draining,
    /// Each byte of a body copied.
    #[serde(default, skip_serializing_if = "is_zero")]
    Copying copying,
    /// Each assembly opened, link wired, edit made and child born.
    #[serde(default, skip_serializing_if = "is_zero")]
    Construction construction,
}

fn is_zero(amount: &u64) -> bool {
    *amount == 0
}

impl Costs {
    /// The sum of all categories. It saturates, since a stored trace may claim anything.
    pub fn work(&self) -> u64 {
        Category::ALL.iter().fold(0, |sum, &category| sum.saturating_add(self[category]))
    }

    /// Each category's word and amount, in canonical order.
    pub fn named(&self) -> [(&'static str, u64); 13] {
        Category::ALL.map(|category| (category.word(), self[category]))
    }
}
