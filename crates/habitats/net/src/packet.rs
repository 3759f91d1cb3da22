//! A signal as the network keeps it.

use crewlab_experiment::{SparkId, Tick};
use crewlab_trace::Signal;

use crate::{Wire, Wiring};

/// A bit, and where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// What cells can read.
    pub bit: bool,
    /// What only observers can.
    pub evidence: Option<SparkId>,
}

/// A [`Signal`] without the fields that its link implies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    pub(crate) id: u64,
    pub(crate) sent: Tick,
    pub(crate) due: Tick,
    /// With `has_evidence`, an `Option` that packs into less room.
    pub(crate) evidence: SparkId,
    pub(crate) has_evidence: bool,
    pub(crate) link: u16,
    pub(crate) bit: bool,
}

impl Packet {
    pub(crate) const BLANK: Self = Self {
        id: 0,
        sent: 0,
        due: 0,
        evidence: SparkId(0),
        has_evidence: false,
        link: 0,
        bit: false,
    };

    #[inline(always)]
    pub(crate) fn message(&self) -> Message {
        Message { bit: self.bit, evidence: self.has_evidence.then_some(self.evidence) }
    }

    /// It has no way to panic, so that it costs nothing where nobody looks at the signal.
    #[inline(always)]
    pub(crate) fn signal(&self, wiring: &Wiring) -> Signal {
        self.signal_on(wiring.wires.get(usize::from(self.link)).unwrap_or(&Wire::NOWHERE))
    }

    #[inline(always)]
    pub(crate) fn signal_on(&self, wire: &Wire) -> Signal {
        Signal {
            id: self.id,
            link: wire.id,
            from: wire.from,
            to_cell: wire.to_cell,
            to_port: wire.port,
            bit: self.bit,
            sent_tick: self.sent,
            deliver_tick: self.due,
            receipt_spark: self.message().evidence,
        }
    }
}
