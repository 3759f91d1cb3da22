//! The bytes that a run writes into its chain. Numbers are little-endian.

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{EventBody, Point, Tick};
use crewlab_model::Chain;
use crewlab_trace::{Activation, Signal, SignalOutcome};

/// Writes every event into a chain.
pub(crate) struct ChainWriter<'a> {
    chain: &'a mut Chain,
    tick: Tick,
}

/// One event's bytes, put together in registers: reading back single bytes from the stack stalls.
struct Entry {
    bytes: u128,
    length: usize,
}

impl Entry {
    #[inline(always)]
    fn new(tag: u8) -> Self {
        Self { bytes: 0, length: 0 }.and([tag])
    }

    #[inline(always)]
    fn and<const N: usize>(mut self, bytes: [u8; N]) -> Self {
        let mut wide = [0; 16];
        wide[..N].copy_from_slice(&bytes);
        self.bytes |= u128::from_le_bytes(wide) << (8 * self.length);
        self.length += N;
        self
    }

    #[inline(always)]
    fn at(self, point: Point) -> Self {
        self.and(point.x.to_le_bytes()).and(point.y.to_le_bytes())
    }
}

impl<'a> ChainWriter<'a> {
    pub(crate) fn new(chain: &'a mut Chain) -> Self {
        Self { chain, tick: 0 }
    }

    #[inline(always)]
    fn write(&mut self, entry: Entry) {
        self.chain.record(self.tick.into(), &entry.bytes.to_le_bytes()[..entry.length]);
    }
}

impl Observer for ChainWriter<'_> {
    #[inline]
    fn tick_began(&mut self, tick: Tick) {
        self.tick = tick;
    }

    fn event(&mut self, event: &EventBody) {
        self.write(match *event {
            EventBody::LinkEnabled { id, enabled } => {
                Entry::new(1).and(id.0.to_le_bytes()).and([enabled.into()])
            }
            EventBody::ValveEnabled { id, enabled } => {
                Entry::new(2).and(id.0.to_le_bytes()).and([enabled.into()])
            }
            EventBody::ClearMemory { cell } => Entry::new(3).and(cell.0.to_le_bytes()),
            EventBody::EdgeBlocked { edge, blocked } => {
                Entry::new(4).at(edge.a).at(edge.b).and([blocked.into()])
            }
        });
    }

    #[inline]
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let tag = match outcome {
            SignalOutcome::Queued => 10,
            SignalOutcome::Delivered => 11,
            SignalOutcome::Consumed => 12,
            SignalOutcome::Expired => 13,
            SignalOutcome::Disabled => 14,
            SignalOutcome::NotAdjacent => 15,
            SignalOutcome::Full => 16,
        };
        let flags = u8::from(signal.bit) | u8::from(signal.receipt_spark.is_some()) << 1;
        let spark = signal.receipt_spark.map_or(0, |spark| spark.0);
        let entry = Entry::new(tag).and(signal.id.to_le_bytes()).and(signal.link.0.to_le_bytes());
        self.write(entry.and([flags]).and(spark.to_le_bytes()));
    }

    #[inline(always)]
    fn activation(&mut self, activation: &Activation, effect: Effect, _: View<'_>) {
        // An activation's fuel is at most 16,384.
        let work = (activation.work_after - activation.work_before) as u16;
        let error = activation.error.map_or("", |error| error.word());
        let entry = Entry::new(20)
            .and(activation.cell.0.to_le_bytes())
            .and([activation.rule.unwrap_or(u8::MAX)]);
        self.write(
            entry.at(activation.position_after).and(work.to_le_bytes()).and([error.len() as u8]),
        );
        if !error.is_empty() {
            self.chain.record(self.tick.into(), error.as_bytes());
        }
        let (tag, matter, place) = match effect {
            Effect::PickedUp { spark, source } => (21, spark.id.0, source.0),
            Effect::Stored { spark, depot } => (22, spark.id.0, depot.0),
            Effect::Delivered { spark, beacon } | Effect::Routed { spark, beacon, .. } => {
                (23, spark.id.0, beacon.0)
            }
            Effect::Gathered { token, stock } => (24, token.0, stock.0),
            Effect::Born { child, token, .. } => (25, token.0, child.0),
            Effect::Edited { blueprint, rule, from, to } => {
                let change = [rule, from as u8, to as u8, 0];
                (26, u32::from_le_bytes(change), blueprint.0)
            }
            Effect::None => return,
        };
        self.write(Entry::new(tag).and(matter.to_le_bytes()).and(place.to_le_bytes()));
    }

    #[inline]
    fn tick_ended(&mut self, view: View<'_>) {
        let flags = u8::from(view.is_complete()) | u8::from(view.any_beacon_exhausted()) << 1;
        self.write(
            Entry::new(0)
                .and(view.tick().to_le_bytes())
                .and(view.work().to_le_bytes())
                .and([flags]),
        );
    }
}
