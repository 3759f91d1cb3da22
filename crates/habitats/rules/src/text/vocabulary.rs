//! A program's names for its slots, their values and its ports.

use crate::{Port, Slot};

/// What unnamed slots are called.
pub(super) const RAW_SLOTS: [&str; 4] = ["m0", "m1", "m2", "m3"];
const RAW_PORTS: [&str; 4] = ["0", "1", "2", "3"];

/// The names that one program declares. They change nothing that it does. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Vocabulary {
    /// The name of each memory slot.
    pub slots: [Option<String>; 4],
    /// The named values of each slot.
    pub values: [Vec<(u8, String)>; 4],
    /// The name of each port that messages arrive at.
    pub inputs: [Option<String>; 4],
    /// The name of each port that messages leave by.
    pub outputs: [Option<String>; 4],
}

impl Vocabulary {
    /// No names.
    pub const NONE: &Self = &Self {
        slots: [const { None }; 4],
        values: [const { Vec::new() }; 4],
        inputs: [const { None }; 4],
        outputs: [const { None }; 4],
    };

    /// The slot's name, or `m0` to `m3`.
    pub fn slot(&self, slot: Slot) -> &str {
        self.slots[slot.index()].as_deref().unwrap_or(RAW_SLOTS[slot.index()])
    }

    /// The name of `value` in `slot`, or its digits.
    pub fn value(&self, slot: Slot, value: u8) -> String {
        let named = self.values[slot.index()].iter().find(|(named, _)| *named == value);
        named.map_or_else(|| value.to_string(), |(_, name)| name.clone())
    }

    /// The input's name, or its digit.
    pub fn input(&self, port: Port) -> &str {
        self.inputs[port.index()].as_deref().unwrap_or(RAW_PORTS[port.index()])
    }

    /// The output's name, or its digit.
    pub fn output(&self, port: Port) -> &str {
        self.outputs[port.index()].as_deref().unwrap_or(RAW_PORTS[port.index()])
    }

    /// The slot with this name; `m0` to `m3` always work.
    pub fn find_slot(&self, word: &str) -> Option<Slot> {
        find(&self.slots, RAW_SLOTS, word).map(|at| Slot::ALL[at])
    }

    /// The value of `slot` with this name, or these digits.
    pub fn find_value(&self, slot: Slot, word: &str) -> Option<u8> {
        let named = self.values[slot.index()].iter().find(|(_, name)| name == word);
        named.map(|&(value, _)| value).or_else(|| word.parse().ok())
    }

    /// The input with this name or digit.
    pub fn find_input(&self, word: &str) -> Option<Port> {
        find(&self.inputs, RAW_PORTS, word).map(|at| Port::ALL[at])
    }

    /// The output with this name or digit.
    pub fn find_output(&self, word: &str) -> Option<Port> {
        find(&self.outputs, RAW_PORTS, word).map(|at| Port::ALL[at])
    }
}

fn find(names: &[Option<String>; 4], raw: [&str; 4], word: &str) -> Option<usize> {
    (0..4).find(|&at| names[at].as_deref() == Some(word) || raw[at].eq_ignore_ascii_case(word))
}
