//! What a tick logs as it goes.

use std::fmt;

use crewlab_experiment::{CellId, Endpoint, LinkId, Point, Port, SparkId, Tick};
use crewlab_rules::Action;
use serde::{Deserialize, Serialize};

/// One bit on its way over one link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    /// Counts up from 1 with every attempt to send.
    pub id: u64,
    /// A link sends at most once a tick, so this and `sent_tick` name a signal and its copies.
    pub link: LinkId,
    /// The sender.
    pub from: Endpoint,
    /// The recipient.
    pub to_cell: CellId,
    /// Where the recipient finds it.
    pub to_port: Port,
    /// The message.
    pub bit: bool,
    /// When it was sent.
    pub sent_tick: Tick,
    /// When it is due.
    pub deliver_tick: Tick,
    /// Its provenance: the spark whose report it goes back to. No cell can see this.
    pub receipt_spark: Option<SparkId>,
}

/// One thing that happened to a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignalEntry {
    /// The signal.
    pub signal: Signal,
    /// What happened.
    pub outcome: SignalOutcome,
}

/// One cell's turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Activation {
    /// Whose turn.
    pub cell: CellId,
    /// The rule chosen, from 0; `None` if none matched or a stop came first.
    pub rule: Option<u8>,
    /// That rule's action, or `wait`.
    pub action: Action,
    /// Whether `error` is `None`.
    pub success: bool,
    /// Why the action failed, or what stopped it.
    pub error: Option<Failure>,
    /// Where the cell stood.
    pub position_before: Point,
    /// Where it stands now.
    pub position_after: Point,
    /// The work of the run before this turn.
    pub work_before: u64,
    /// The work of the run after it, stopped or not.
    pub work_after: u64,
}

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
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
pub(crate) use words;

words! {
    /// What can happen to a signal.
    SignalOutcome {
        /// It was sent, and is in flight.
        Queued "queued",
        /// It arrived, and waits at its port.
        Delivered "delivered",
        /// Its recipient took it.
        Consumed "consumed",
        /// Its recipient did not take it in the tick that it arrived.
        Expired "expired",
        /// Its link was off when it was sent, or when it was due.
        Disabled "disabled",
        /// The ends of its link were apart when it was sent, or when it was due.
        NotAdjacent "not_adjacent",
        /// The queue had no room when it was sent, or its port had none when it was due.
        Full "full",
    }
}

words! {
    /// Why an activation did not succeed.
    Failure {
        /// The run's fuel ended. This is a stop.
        FuelExhausted "fuel_exhausted",
        /// The activation's fuel ended. This is a stop.
        ActivationLimit "activation_limit",
        /// The cell is immobile, or its way is obstructed.
        MovementBlocked "movement_blocked",
        /// It already carries a spark.
        CargoFull "cargo_full",
        /// It is not on a source.
        NotAtSource "not_at_source",
        /// The source has no spark.
        SourceEmpty "source_empty",
        /// It carries no spark.
        CargoEmpty "cargo_empty",
        /// It is on neither a depot nor a beacon.
        NotAtReceiver "not_at_receiver",
        /// The depot is at its capacity.
        DepotFull "depot_full",
        /// The spark has the other bit.
        BeaconRejectsBit "beacon_rejects_bit",
        /// The port is empty.
        NoMessage "no_message",
        /// No link took the signal.
        NoSignalQueued "no_signal_queued",
        /// The cell is not next to the valve.
        ValveNotAdjacent "valve_not_adjacent",
        /// The valve is off.
        ValveDisabled "valve_disabled",
        /// The valve's depot has no spark.
        DepotEmpty "depot_empty",
        /// The cell already holds a token.
        MaterialFull "material_full",
        /// It is not on the stock.
        NotAtMaterialStock "not_at_material_stock",
        /// The stock has no token.
        MaterialStockEmpty "material_stock_empty",
        /// It is not next to the site.
        ConstructionNotAdjacent "construction_not_adjacent",
        /// The blueprint has been built.
        BlueprintAlreadyBorn "blueprint_already_born",
        /// Another cell began this assembly.
        AssemblyOwnedByOther "assembly_owned_by_other",
        /// A cell stands on the site.
        ConstructionTargetOccupied "construction_target_occupied",
        /// It holds no token to begin with.
        MaterialEmpty "material_empty",
        /// Nothing has been built to activate.
        AssemblyMissing "assembly_missing",
        /// The assembly is not yet copied and wired.
        AssemblyIncomplete "assembly_incomplete",
        /// The assembly needs no more building.
        AssemblyReady "assembly_ready",
        /// The ends of one of the child's links are apart.
        ConstructionLinkNotAdjacent "construction_link_not_adjacent",
        /// The assembly has had all the edits that it can.
        EditLimit "edit_limit",
        /// The slot holds no direction.
        InvalidEditValue "invalid_edit_value",
        /// The child has no such rule, or one that neither moves nor turns.
        InvalidEditLocus "invalid_edit_locus",
        /// The rule has that direction already.
        SameDirection "same_direction",
        /// The edit would take the body past its limit.
        EditedBodyTooLarge "edited_body_too_large",
    }
}

impl Failure {
    /// Whether a budget ended. A stop undoes its whole activation; any other failure is ordinary.
    #[inline]
    pub const fn is_stop(self) -> bool {
        matches!(self, Self::FuelExhausted | Self::ActivationLimit)
    }
}

impl std::error::Error for Failure {}
