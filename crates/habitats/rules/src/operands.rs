//! What each condition and action names. Code that treats many of them alike asks here, so that a new
//! one is sorted once, in matches that the compiler checks.

use crate::{Action, BitSource, BlueprintId, Condition, Port, Relative, Slot};

/// What a program can name outside its own cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Thing {
    /// Named by `route`.
    Valve,
    /// Named by `gather`.
    Stock,
    /// Named by `build`, `activate`, `edit` and tests of a site.
    Blueprint,
}

impl Thing {
    /// What files call it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Valve => "valve",
            Self::Stock => "stock",
            Self::Blueprint => "blueprint",
        }
    }
}

/// What a condition looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The cell's heading, what it holds, or what it stands on.
    Itself,
    /// A byte of its memory.
    Memory(Slot),
    /// One of its inputs.
    Input(Port),
    /// Whether a step is obstructed.
    Way(Relative),
    /// The site of a blueprint.
    Site(BlueprintId),
}

impl Condition {
    /// What it looks at.
    #[inline]
    pub const fn subject(self) -> Subject {
        match self {
            Self::Carrying { .. }
            | Self::AtSource { .. }
            | Self::AtDepot { .. }
            | Self::AtBeacon { .. }
            | Self::AtReceiver { .. }
            | Self::Heading { .. }
            | Self::HasMaterial { .. } => Subject::Itself,
            Self::Memory { slot, .. } => Subject::Memory(slot),
            Self::HasMessage { port, .. } | Self::MessageBit { port, .. } => Subject::Input(port),
            Self::Blocked { direction, .. } => Subject::Way(direction),
            Self::AssemblyStage { blueprint, .. } | Self::AssemblyEdits { blueprint, .. } => {
                Subject::Site(blueprint)
            }
        }
    }

    pub(crate) fn blueprint_mut(&mut self) -> Option<&mut BlueprintId> {
        match self {
            Self::AssemblyStage { blueprint, .. } | Self::AssemblyEdits { blueprint, .. } => {
                Some(blueprint)
            }
            Self::Carrying { .. }
            | Self::AtSource { .. }
            | Self::AtDepot { .. }
            | Self::AtBeacon { .. }
            | Self::AtReceiver { .. }
            | Self::Heading { .. }
            | Self::HasMaterial { .. }
            | Self::Memory { .. }
            | Self::HasMessage { .. }
            | Self::MessageBit { .. }
            | Self::Blocked { .. } => None,
        }
    }
}

/// The arguments of an action, by what they mean.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Operands<'a> {
    /// The way that it moves or turns.
    pub direction: Option<&'a mut Relative>,
    /// The input that it reads.
    pub input: Option<&'a mut Port>,
    /// The slot that it reads.
    pub read: Option<&'a mut Slot>,
    /// The slot that it writes.
    pub written: Option<&'a mut Slot>,
    /// The valve, stock or blueprint that it names, with its id.
    pub thing: Option<(Thing, &'a mut u16)>,
}

impl Action {
    /// Its arguments, to read or to change.
    #[inline]
    pub fn operands(&mut self) -> Operands<'_> {
        let none = Operands::default();
        match self {
            Self::Wait | Self::Pickup | Self::Drop => none,
            Self::Move { direction } | Self::Turn { direction } => {
                Operands { direction: Some(direction), ..none }
            }
            Self::WriteMemory { slot, .. } => Operands { written: Some(slot), ..none },
            Self::TakeMessage { port, slot } => {
                Operands { input: Some(port), written: Some(slot), ..none }
            }
            Self::Send { bit, .. } => bit.operands(),
            Self::Route { valve, bit } => {
                Operands { thing: Some((Thing::Valve, &mut valve.0)), ..bit.operands() }
            }
            Self::GatherMaterial { stock } => {
                Operands { thing: Some((Thing::Stock, &mut stock.0)), ..none }
            }
            Self::Build { blueprint } | Self::Activate { blueprint } => {
                Operands { thing: Some((Thing::Blueprint, &mut blueprint.0)), ..none }
            }
            Self::EditDirection { blueprint, slot, .. } => Operands {
                thing: Some((Thing::Blueprint, &mut blueprint.0)),
                read: Some(slot),
                ..none
            },
        }
    }

    /// The valve, stock or blueprint that it names, with its id.
    pub fn thing(mut self) -> Option<(Thing, u16)> {
        self.operands().thing.map(|(thing, id)| (thing, *id))
    }

    /// The way that it moves or turns.
    #[inline]
    pub fn direction(mut self) -> Option<Relative> {
        self.operands().direction.copied()
    }

    /// The input that it reads.
    #[inline]
    pub fn input(mut self) -> Option<Port> {
        self.operands().input.copied()
    }
}

impl BitSource {
    fn operands(&mut self) -> Operands<'_> {
        match self {
            Self::Constant { .. } => Operands::default(),
            Self::Memory { slot } => Operands { read: Some(slot), ..Operands::default() },
            Self::Message { port } => Operands { input: Some(port), ..Operands::default() },
        }
    }
}
