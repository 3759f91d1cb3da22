//! What an ark crew did, and its verdicts in words.

use crewlab_experiment::Tick;
use crewlab_model::Moment;
use crewlab_source::counted;
use crewlab_trace::{Failure, Signal, SignalOutcome};
use serde::Serialize;

use super::{Ark, Called, DIGITS};
use crate::mission::{Blame, Losses, moment};
use crate::words::Reason;

/// An adder that never stops sending would otherwise grow the record with the run.
const OUTPUTS_MAX: usize = 128;

/// What an ark crew was asked, and what it did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ArkRecord {
    /// The number that the operand sparks spell.
    pub a: u8,
    /// The number that the shifter starts with.
    pub b: u8,
    /// Which bit of the sum is wanted.
    pub tap: u8,
    /// What the adder sent, up to 128 bits.
    pub outputs: Vec<SumBit>,
    /// The keeper's taking of the tapped bit.
    pub selected: Option<SumBit>,
    /// The keeper's attempt on the valve, in the tick of the decision.
    pub decision: Option<Decision>,
    /// Whether the outputs so far are the sum, each worked out from its own inputs.
    #[serde(skip)]
    pub arithmetic_passed: bool,
    /// Whether the keeper held the selected bit unaided until the decision.
    #[serde(skip)]
    pub retained: bool,
    /// The keeper's memory as the previous tick left it.
    #[serde(skip)]
    pub(super) remembered: [u8; 4],
    #[serde(skip)]
    pub(super) failure: Option<Failure>,
    /// The first bit that the sum's link did not carry: when, and why.
    #[serde(skip)]
    pub(super) lost_output: Option<(Tick, SignalOutcome)>,
    #[serde(skip)]
    pub(super) blame: Blame,
}

/// One bit of the sum, in a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SumBit {
    /// Its place in the sum, lowest first.
    pub index: usize,
    /// When the adder sent it, or the keeper took it.
    pub tick: Tick,
    /// The bit.
    pub bit: bool,
    /// The signal's id.
    pub signal: u64,
}

/// An attempt to route the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// When.
    pub tick: Tick,
    /// The bit that it used; `None` if it named a message that did not come.
    pub bit: Option<bool>,
    /// Whether it, and nothing else, took the payload to that bit's beacon.
    pub delivered: bool,
}

impl ArkRecord {
    pub(super) fn new(ark: &Ark) -> Self {
        let mut record = Self { a: ark.a, b: ark.b, tap: ark.tap, ..Self::default() };
        for (verdict, why) in &ark.flaws {
            Losses::default().add(*verdict, Some(&mut record.blame), || Reason::new(why));
        }
        record
    }

    /// The number that the adder sent, if it sent exactly five bits.
    pub fn observed_sum(&self) -> Option<u8> {
        let bits = self.outputs.iter().rev();
        (bits.len() == usize::from(DIGITS))
            .then(|| bits.fold(0, |sum, output| sum << 1 | u8::from(output.bit)))
    }

    pub(super) fn output(&mut self, tick: Tick, signal: &Signal) {
        let index = self.outputs.len();
        self.outputs.extend((index < OUTPUTS_MAX).then_some(SumBit {
            index,
            tick,
            bit: signal.bit,
            signal: signal.id,
        }));
    }

    pub(super) fn reasons(&self, ark: &Ark, tap_arrived: bool) -> Vec<Reason> {
        let (Called { adder, selector, keeper, .. }, Self { a, b, tap, .. }) = (&ark.called, self);
        let (roles, wanted) = (&ark.roles, u8::from(ark.wanted()));
        let (sent, last) = (self.outputs.len(), self.outputs.last().map(|output| output.tick));
        let arithmetic = match self.observed_sum().zip(last) {
            Some((sum, tick)) => format!("{adder} worked out {a} + {b} = {sum} by tick {tick}"),
            None => {
                let lost = self
                    .lost_output
                    .map(|(tick, why)| format!("; its link lost one at tick {tick}, as `{why}`"));
                let (sent, lost) = (counted(sent as u64, "bit"), lost.unwrap_or_default());
                format!("{adder} sent {sent} of {a} + {b}, which has five{lost}")
            }
        };
        let selection = match self.selected {
            Some(SumBit { tick, .. }) => format!(
                "{keeper} took bit {tap} of the sum, {wanted}, from {selector} at tick {tick}"
            ),
            None if tap_arrived => format!(
                "{selector} got bit {tap} of the sum, {wanted}, but {keeper} took no such bit from it afterwards"
            ),
            None if sent > usize::from(*tap) => {
                format!("{adder} sent bit {tap} of the sum, and it did not reach {selector}")
            }
            None => format!("{adder} did not send bit {tap} of the sum"),
        };
        let (from, to) = (roles.hold_from, roles.decide_at);
        let (retention, decision) = match self.decision {
            None if !self.retained => (
                format!("{keeper} has to hold its bit from tick {from} to tick {to}"),
                format!("{keeper} has to route the payload at tick {to}"),
            ),
            _ => (
                format!("{keeper} held it from tick {from} to tick {to}, with no help"),
                format!("{keeper} routed the payload by {wanted} at tick {to}"),
            ),
        };
        let decided = self.decision.map(|decision| decision.tick);
        self.blame.or([
            Reason::new(arithmetic).at(last).by(adder.clone()),
            Reason::new(selection).at(self.selected.map(|it| it.tick)).by(selector.clone()),
            Reason::new(retention).at(decided).by(keeper.clone()),
            Reason::new(decision).at(decided).by(keeper.clone()),
        ])
    }

    pub(super) fn highlights(&self, ark: &Ark) -> Vec<Moment> {
        let Called { adder, keeper, .. } = &ark.called;
        let outputs =
            self.outputs.iter().take(DIGITS.into()).map(|SumBit { index, tick, bit, .. }| {
                moment(
                    Some(*tick),
                    adder,
                    "sum",
                    format!("sends {} as bit {index} of {} + {}", u8::from(*bit), self.a, self.b),
                )
            });
        let selected = moment(
            self.selected.map(|it| it.tick),
            keeper,
            "selected",
            format!("takes bit {} of the sum", self.tap),
        );
        let decided = self.decision.filter(|it| it.delivered).map(|it| it.tick);
        outputs
            .chain([selected, moment(decided, keeper, "decision", "routes the payload")])
            .flatten()
            .collect()
    }
}
