//! Stored programs. The order of fields and of variants here is frozen.

use crewlab_rules::{
    self as rules, BlueprintId, Heading, Port, Relative, Slot, Stage, StockId, ValveId,
};
use serde::{Deserialize, Serialize};

pub(super) const HEADINGS: [Heading; 4] =
    [Heading::North, Heading::East, Heading::South, Heading::West];
const RELATIVES: [Relative; 4] =
    [Relative::Forward, Relative::Right, Relative::Back, Relative::Left];
const STAGES: [Stage; 5] =
    [Stage::Absent, Stage::Copying, Stage::Wiring, Stage::Ready, Stage::Born];

/// A word is stored as its position in a frozen table.
pub(super) fn code<T: PartialEq>(table: &[T], word: T) -> u8 {
    table.iter().position(|known| *known == word).expect("each table lists every word") as u8
}

pub(super) fn word<T: Copy>(table: &[T], code: u8) -> Option<T> {
    table.get(usize::from(code)).copied()
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program(Vec<Rule>);

#[derive(Serialize, Deserialize)]
struct Rule {
    when: Vec<Condition>,
    action: Action,
    remember: Option<(u8, u8)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Condition {
    Carrying(bool),
    AtSource(bool),
    AtDepot(bool),
    AtBeacon(bool),
    AtReceiver(bool),
    Blocked(u8, bool),
    HasMessage(u8, bool),
    MessageBit(u8, bool),
    Memory(u8, u8),
    Heading(u8),
    HasMaterial(bool),
    AssemblyStage(u16, u8),
    AssemblyEdits(u16, u8),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Action {
    Move(u8),
    Turn(u8),
    Pickup,
    Drop,
    Wait,
    WriteMemory(u8, u8),
    TakeMessage(u8, u8),
    Send(u8, Bit),
    Route(u16, Bit),
    GatherMaterial(u16),
    Build(u16),
    Activate(u16),
    EditDirection(u16, u8, u8),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Bit {
    Constant(bool),
    Memory(u8),
    Message(u8),
}

impl Program {
    pub(super) fn store(program: &rules::Program) -> Self {
        let rule = |rule: &rules::Rule| Rule {
            when: rule.when.iter().copied().map(Condition::store).collect(),
            action: Action::store(rule.action),
            remember: rule.remember.map(|write| (write.slot.get(), write.value)),
        };
        Self(program.rules().iter().map(rule).collect())
    }

    pub(super) fn load(&self) -> Option<rules::Program> {
        let rule = |rule: &Rule| {
            let when: Option<Vec<_>> = rule.when.iter().copied().map(Condition::load).collect();
            let loaded = rules::Rule::new(when?, rule.action.load()?);
            Some(match rule.remember {
                Some((slot, value)) => loaded.remembering(Slot::new(slot)?, value),
                None => loaded,
            })
        };
        self.0.iter().map(rule).collect::<Option<Vec<_>>>().map(rules::Program::new)
    }
}

impl Condition {
    fn store(condition: rules::Condition) -> Self {
        use rules::Condition as C;
        match condition {
            C::Carrying { value } => Self::Carrying(value),
            C::AtSource { value } => Self::AtSource(value),
            C::AtDepot { value } => Self::AtDepot(value),
            C::AtBeacon { value } => Self::AtBeacon(value),
            C::AtReceiver { value } => Self::AtReceiver(value),
            C::Blocked { direction, value } => Self::Blocked(code(&RELATIVES, direction), value),
            C::HasMessage { port, value } => Self::HasMessage(port.get(), value),
            C::MessageBit { port, value } => Self::MessageBit(port.get(), value),
            C::Memory { slot, value } => Self::Memory(slot.get(), value),
            C::Heading { direction } => Self::Heading(code(&HEADINGS, direction)),
            C::HasMaterial { value } => Self::HasMaterial(value),
            C::AssemblyEdits { blueprint, count } => Self::AssemblyEdits(blueprint.0, count),
            C::AssemblyStage { blueprint, stage } => {
                Self::AssemblyStage(blueprint.0, code(&STAGES, stage))
            }
        }
    }

    fn load(self) -> Option<rules::Condition> {
        use rules::Condition as C;
        Some(match self {
            Self::Carrying(value) => C::Carrying { value },
            Self::AtSource(value) => C::AtSource { value },
            Self::AtDepot(value) => C::AtDepot { value },
            Self::AtBeacon(value) => C::AtBeacon { value },
            Self::AtReceiver(value) => C::AtReceiver { value },
            Self::Blocked(way, value) => C::Blocked { direction: word(&RELATIVES, way)?, value },
            Self::HasMessage(port, value) => C::HasMessage { port: Port::new(port)?, value },
            Self::MessageBit(port, value) => C::MessageBit { port: Port::new(port)?, value },
            Self::Memory(slot, value) => C::Memory { slot: Slot::new(slot)?, value },
            Self::Heading(way) => C::Heading { direction: word(&HEADINGS, way)? },
            Self::HasMaterial(value) => C::HasMaterial { value },
            Self::AssemblyEdits(id, count) => {
                C::AssemblyEdits { blueprint: BlueprintId(id), count }
            }
            Self::AssemblyStage(id, stage) => {
                C::AssemblyStage { blueprint: BlueprintId(id), stage: word(&STAGES, stage)? }
            }
        })
    }
}

impl Action {
    fn store(action: rules::Action) -> Self {
        use rules::Action as A;
        match action {
            A::Move { direction } => Self::Move(code(&RELATIVES, direction)),
            A::Turn { direction } => Self::Turn(code(&RELATIVES, direction)),
            A::Pickup => Self::Pickup,
            A::Drop => Self::Drop,
            A::Wait => Self::Wait,
            A::WriteMemory { slot, value } => Self::WriteMemory(slot.get(), value),
            A::TakeMessage { port, slot } => Self::TakeMessage(port.get(), slot.get()),
            A::Send { port, bit } => Self::Send(port.get(), Bit::store(bit)),
            A::Route { valve, bit } => Self::Route(valve.0, Bit::store(bit)),
            A::GatherMaterial { stock } => Self::GatherMaterial(stock.0),
            A::Build { blueprint } => Self::Build(blueprint.0),
            A::Activate { blueprint } => Self::Activate(blueprint.0),
            A::EditDirection { blueprint, rule, slot } => {
                Self::EditDirection(blueprint.0, rule, slot.get())
            }
        }
    }

    fn load(self) -> Option<rules::Action> {
        use rules::Action as A;
        Some(match self {
            Self::Move(way) => A::Move { direction: word(&RELATIVES, way)? },
            Self::Turn(way) => A::Turn { direction: word(&RELATIVES, way)? },
            Self::Pickup => A::Pickup,
            Self::Drop => A::Drop,
            Self::Wait => A::Wait,
            Self::WriteMemory(slot, value) => A::WriteMemory { slot: Slot::new(slot)?, value },
            Self::TakeMessage(port, slot) => {
                A::TakeMessage { port: Port::new(port)?, slot: Slot::new(slot)? }
            }
            Self::Send(port, bit) => A::Send { port: Port::new(port)?, bit: bit.load()? },
            Self::Route(valve, bit) => A::Route { valve: ValveId(valve), bit: bit.load()? },
            Self::GatherMaterial(id) => A::GatherMaterial { stock: StockId(id) },
            Self::Build(id) => A::Build { blueprint: BlueprintId(id) },
            Self::Activate(id) => A::Activate { blueprint: BlueprintId(id) },
            Self::EditDirection(id, rule, slot) => {
                A::EditDirection { blueprint: BlueprintId(id), rule, slot: Slot::new(slot)? }
            }
        })
    }
}

impl Bit {
    fn store(bit: rules::BitSource) -> Self {
        match bit {
            rules::BitSource::Constant { value } => Self::Constant(value),
            rules::BitSource::Memory { slot } => Self::Memory(slot.get()),
            rules::BitSource::Message { port } => Self::Message(port.get()),
        }
    }

    fn load(self) -> Option<rules::BitSource> {
        Some(match self {
            Self::Constant(value) => rules::BitSource::Constant { value },
            Self::Memory(slot) => rules::BitSource::Memory { slot: Slot::new(slot)? },
            Self::Message(port) => rules::BitSource::Message { port: Port::new(port)? },
        })
    }
}
