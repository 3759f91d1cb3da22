//! Stored programs. The order of fields and of variants here is frozen.
//!
//! In JSON a variant is tagged by name, which postcard cannot read. So each enum is declared again
//! here, and is stored under its position. Serde checks the two declarations against each other.

use crewlab_rules::{
    self as rules, BlueprintId, Heading, Port, Relative, Slot, Stage, StockId, ValveId, Write,
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Program(Vec<Rule>);

#[derive(Serialize, Deserialize)]
struct Rule {
    when: Vec<When>,
    #[serde(with = "Action")]
    action: rules::Action,
    remember: Option<Write>,
}

#[derive(Serialize, Deserialize)]
struct When(#[serde(with = "Condition")] rules::Condition);

#[derive(Serialize, Deserialize)]
#[serde(remote = "rules::Condition")]
enum Condition {
    Carrying { value: bool },
    AtSource { value: bool },
    AtDepot { value: bool },
    AtBeacon { value: bool },
    AtReceiver { value: bool },
    Blocked { direction: Relative, value: bool },
    HasMessage { port: Port, value: bool },
    MessageBit { port: Port, value: bool },
    Memory { slot: Slot, value: u8 },
    Heading { direction: Heading },
    HasMaterial { value: bool },
    AssemblyStage { blueprint: BlueprintId, stage: Stage },
    AssemblyEdits { blueprint: BlueprintId, count: u8 },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "rules::Action")]
enum Action {
    Move {
        direction: Relative,
    },
    Turn {
        direction: Relative,
    },
    Pickup,
    Drop,
    Wait,
    WriteMemory {
        slot: Slot,
        value: u8,
    },
    TakeMessage {
        port: Port,
        slot: Slot,
    },
    Send {
        port: Port,
        #[serde(with = "Bit")]
        bit: rules::BitSource,
    },
    Route {
        valve: ValveId,
        #[serde(with = "Bit")]
        bit: rules::BitSource,
    },
    GatherMaterial {
        stock: StockId,
    },
    Build {
        blueprint: BlueprintId,
    },
    Activate {
        blueprint: BlueprintId,
    },
    EditDirection {
        blueprint: BlueprintId,
        rule: u8,
        slot: Slot,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "rules::BitSource")]
enum Bit {
    Constant { value: bool },
    Memory { slot: Slot },
    Message { port: Port },
}

impl Program {
    pub(super) fn store(program: &rules::Program) -> Self {
        let rule = |rule: &rules::Rule| Rule {
            when: rule.when.iter().copied().map(When).collect(),
            action: rule.action,
            remember: rule.remember,
        };
        Self(program.rules().iter().map(rule).collect())
    }

    pub(super) fn load(self) -> rules::Program {
        let rule = |Rule { when, action, remember }| rules::Rule {
            remember,
            ..rules::Rule::new(Vec::from_iter(when.into_iter().map(|it| it.0)), action)
        };
        rules::Program::new(Vec::from_iter(self.0.into_iter().map(rule)))
    }
}
