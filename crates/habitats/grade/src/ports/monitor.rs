//! The state that decides the ports verdicts: a byte for each lane, and tags on forwarded signals.
//!
//! It keeps no ticks. A cell acts once a tick, so "at an earlier tick" is "already" whenever both
//! deeds are the courier's; and a signal can name the parcel only after the parcel entered a depot.

use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{CellId, Endpoint, Names, Spark, Tick};
use crewlab_model::Moment;
use crewlab_rules::{Action, BitSource};
use crewlab_trace::{Activation, Signal, SignalOutcome};
use smallvec::{SmallVec, smallvec};

use super::record::{Breach, LaneRecord};
use super::{IDS, Plan, Ports, Role, TALK, Way};
use crate::check_state::CheckState;
use crate::mission::{Heard, MissionMonitor, Sieve, Standings, spark_of};
use crate::tags::Tags;
use crate::words::Reason;

// What has happened in a lane.
const REQUESTED: u8 = 1;
const ACCEPTED: u8 = 1 << 1;
const ACKNOWLEDGED: u8 = 1 << 2;
const SERVICED: u8 = 1 << 3;
/// A wrong confirmation reached the requester, which has not asked since.
const MISINFORMED: u8 = 1 << 4;
/// And it consumed that confirmation.
const MISLED: u8 = 1 << 5;

// The verdicts that can be lost for good. Acknowledgment goes with custody.
const CUSTODY: u8 = 1;
const SAFETY: u8 = 1 << 1;
const DELIVERY: u8 = 1 << 2;
const PERSISTENCE: u8 = 1 << 3;

#[derive(Clone, Debug)]
pub(crate) struct PortsMonitor {
    lanes: SmallVec<[u8; 16]>,
    lost: u8,
    /// The adapters' sends that forwarded a right message.
    forwarded: Tags,
}

/// One lane, as an event sees it.
struct Now<'a> {
    plan: &'a Plan,
    flags: &'a mut u8,
    lost: &'a mut u8,
    record: Option<&'a mut LaneRecord>,
    tick: Tick,
}

fn sender(lane: u32, way: Way) -> u32 {
    2 * lane + way as u32
}

impl Ports {
    /// Each lane and way for which `signal` is on its second hop.
    #[inline]
    fn second_hops<'a>(&'a self, signal: Signal) -> impl Iterator<Item = (u32, Way)> + 'a {
        self.by_cell.get(signal.to_cell).iter().filter_map(move |&(lane, role)| {
            let way = role.awaits()?;
            self.lanes[lane as usize].path(way).is_second_hop(&signal).then_some((lane, way))
        })
    }
}

impl Role {
    pub(super) fn awaits(self) -> Option<Way> {
        match self {
            Self::Courier => Some(Way::Request),
            Self::Requester => Some(Way::Confirmation),
            Self::Adapter => None,
        }
    }
}

impl Way {
    fn heard(self) -> u8 {
        match self {
            Self::Request => REQUESTED,
            Self::Confirmation => ACKNOWLEDGED,
        }
    }
}

impl PortsMonitor {
    #[inline(always)]
    fn lane<'a>(
        &'a mut self,
        ports: &'a Ports,
        lane: u32,
        records: &'a mut [LaneRecord],
        tick: Tick,
    ) -> Now<'a> {
        let at = lane as usize;
        let (flags, lost) = (&mut self.lanes[at], &mut self.lost);
        Now { plan: &ports.lanes[at], flags, lost, record: records.get_mut(at), tick }
    }

    fn send(
        &mut self,
        ports: &Ports,
        activation: &Activation,
        view: View<'_>,
        records: &mut [LaneRecord],
    ) {
        let Action::Send { port, bit } = activation.action else { return };
        for &(lane, role) in ports.by_cell.get(activation.cell) {
            let mut now = self.lane(ports, lane, records, view.tick());
            match role {
                Role::Requester if port == TALK => {
                    *now.flags &= !(MISINFORMED | MISLED);
                    now.note(|record| record.request_attempts += 1);
                }
                Role::Courier if port == TALK => now.note(|record| record.ack_attempts += 1),
                Role::Adapter if activation.success && bit == (BitSource::Message { port }) => {
                    let Some(&way) = [Way::Request, Way::Confirmation].get(port.index()) else {
                        continue;
                    };
                    let message = || view.cell(activation.cell)?.inbox(port);
                    if !now.has(way.heard()) && message().is_some_and(|it| now.is_right(way, &it)) {
                        self.forwarded.add(view.tick(), sender(lane, way));
                    }
                }
                _ => {}
            }
        }
    }

    #[cold]
    fn transfer(
        &mut self,
        ports: &Ports,
        cell: CellId,
        effect: Effect,
        tick: Tick,
        records: &mut [LaneRecord],
    ) {
        let Some(spark) = spark_of(effect) else { return };
        for &lane in ports.by_spark.get(&spark).into_iter().flatten() {
            self.lane(ports, lane, records, tick).transfer(cell, spark, effect, ports.is_strict);
        }
    }
}

impl MissionMonitor for PortsMonitor {
    type Plan = Ports;
    type Record = Vec<LaneRecord>;

    fn ids(ports: &Ports) -> &'static [&'static str] {
        &IDS[..4 + usize::from(ports.is_strict)]
    }

    fn new(ports: &Ports) -> Self {
        let flaws = ports.lanes.iter().flat_map(Plan::flaws);
        let lost = flaws.fold(0, |lost, flaw| lost | flaw.loses());
        Self { lanes: smallvec![0; ports.lanes.len()], lost, forwarded: Tags::default() }
    }

    fn record(ports: &Ports) -> Vec<LaneRecord> {
        ports.records()
    }

    fn sieve(_: &Ports) -> Sieve {
        Sieve { sends: true, ..Sieve::default() }
    }

    #[inline(always)]
    fn hears(ports: &Ports, signal: &Signal, outcome: SignalOutcome) -> bool {
        let is_courier = |id| ports.by_cell.get(id).iter().any(|&(_, role)| role == Role::Courier);
        outcome == SignalOutcome::Consumed
            || ports.is_strict && outcome == SignalOutcome::Delivered
            || matches!(signal.from, Endpoint::Cell { id, port: TALK } if is_courier(id))
    }

    #[inline]
    fn signal(
        &mut self,
        ports: &Ports,
        signal: &Signal,
        outcome: SignalOutcome,
        tick: Tick,
        records: Option<&mut Vec<LaneRecord>>,
    ) {
        let records = records.map_or(&mut [][..], |records| records);
        if let Endpoint::Cell { id, port: TALK } = signal.from {
            for &(lane, role) in ports.by_cell.get(id) {
                if role == Role::Courier {
                    self.lane(ports, lane, records, tick).claim(signal);
                }
            }
        }
        if !records.is_empty() {
            ports.follow(signal, outcome, records);
        }
        let is_taken = outcome == SignalOutcome::Consumed;
        let may_mislead = ports.is_strict && outcome == SignalOutcome::Delivered;
        if signal.to_port != TALK || !(is_taken || may_mislead) {
            return;
        }
        for &(lane, role) in ports.by_cell.get(signal.to_cell) {
            let Some(way) = role.awaits() else { continue };
            let is_forwarded = self.forwarded.contains(signal.sent_tick, sender(lane, way));
            let mut now = self.lane(ports, lane, records, tick);
            if now.has(way.heard()) {
                continue;
            }
            if signal.bit != now.plan.parcel.bit {
                if ports.is_strict && way == Way::Confirmation {
                    now.misinform(is_taken);
                }
            } else if is_taken && is_forwarded && now.plan.path(way).is_second_hop(signal) {
                now.hear(way, signal);
            }
        }
    }

    #[inline]
    fn activation(
        &mut self,
        ports: &Ports,
        activation: &Activation,
        effect: Effect,
        view: View<'_>,
        records: Option<&mut Vec<LaneRecord>>,
    ) {
        let records = records.map_or(&mut [][..], |records| records);
        if matches!(activation.action, Action::Send { .. }) {
            self.send(ports, activation, view, records);
        } else if effect != Effect::None {
            self.transfer(ports, activation.cell, effect, view.tick(), records);
        }
    }

    #[inline]
    fn tick_ended(&mut self, ports: &Ports, view: View<'_>, _: Option<&mut Vec<LaneRecord>>) {
        self.forwarded.settle(view.tick(), view.pending().len(), || {
            view.pending().flat_map(|signal| {
                ports
                    .second_hops(signal)
                    .map(move |(lane, way)| (signal.sent_tick, sender(lane, way)))
            })
        });
    }

    #[inline]
    fn is_lost(&self) -> bool {
        self.lost != 0
    }

    /// One for each of the five verdicts.
    fn check_states(&self) -> Standings {
        let all = self.lanes.iter().fold(u8::MAX, |all, flags| all & flags);
        let (has, lost) = (|flag| all & flag != 0, |verdict| self.lost & verdict != 0);
        let is_owed_a_request = self.lanes.iter().any(|flags| flags & MISINFORMED != 0);
        smallvec![
            CheckState::goal(has(ACCEPTED), lost(CUSTODY)),
            CheckState::goal(has(ACKNOWLEDGED), lost(CUSTODY)),
            CheckState::duty(true, lost(SAFETY)),
            CheckState::goal(has(SERVICED), lost(DELIVERY)),
            CheckState::duty(!is_owed_a_request, lost(PERSISTENCE)),
        ]
    }

    fn write_key(&self, ports: &Ports, view: View<'_>, key: &mut impl Hasher) {
        let needs = [
            (true, CUSTODY, REQUESTED | ACCEPTED | ACKNOWLEDGED),
            (true, SAFETY, ACCEPTED),
            (true, DELIVERY, SERVICED),
            (ports.is_strict, SAFETY, REQUESTED),
            (ports.is_strict, PERSISTENCE, ACCEPTED | ACKNOWLEDGED | MISINFORMED | MISLED),
        ];
        let open =
            needs.iter().filter(|&&(applies, verdict, _)| applies && self.lost & verdict == 0);
        let needed = open.fold(0, |needed, &(.., flags)| needed | flags);
        key.write_u8(self.lost);
        self.lanes.iter().for_each(|flags| key.write_u8(flags & needed));
        let awaited = |flags: u8| !flags & needed & (REQUESTED | ACKNOWLEDGED);
        if self.lanes.iter().all(|&flags| awaited(flags) == 0) {
            return;
        }
        for signal in view.pending() {
            for (lane, way) in ports.second_hops(signal) {
                if awaited(self.lanes[lane as usize]) & way.heard() != 0 {
                    let tag = self.forwarded.contains(signal.sent_tick, sender(lane, way));
                    key.write_u8(tag.into());
                }
            }
        }
    }

    fn reasons(
        &self,
        ports: &Ports,
        records: &Vec<LaneRecord>,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Reason> {
        ports.reasons(records, view.experiment(), names).into()
    }

    fn highlights(
        ports: &Ports,
        records: &Vec<LaneRecord>,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Moment> {
        ports.highlights(records, view.experiment(), names)
    }
}

impl Now<'_> {
    #[inline]
    fn has(&self, flag: u8) -> bool {
        *self.flags & flag != 0
    }

    #[inline]
    fn note(&mut self, write: impl FnOnce(&mut LaneRecord)) {
        if let Some(record) = &mut self.record {
            write(record);
        }
    }

    #[cold]
    fn breach(&mut self, breach: Breach) {
        *self.lost |= breach.loses();
        let tick = self.tick;
        self.note(|record| record.breach(tick, breach));
    }

    /// Whether `message`, at the adapter, is one that counts when forwarded.
    fn is_right(&self, way: Way, message: &Signal) -> bool {
        let parcel = self.plan.parcel;
        let is_true = || self.has(ACCEPTED) && message.receipt_spark == Some(parcel.id);
        self.plan.path(way).is_first_hop(message)
            && message.bit == parcel.bit
            && (way == Way::Request || is_true())
    }

    /// Anything from the courier's port 0 is a claim, whatever becomes of it.
    #[inline]
    fn claim(&mut self, signal: &Signal) {
        let parcel = self.plan.parcel;
        if !self.has(ACCEPTED) {
            self.breach(Breach::EarlyClaim);
        } else if signal.receipt_spark != Some(parcel.id) {
            self.breach(Breach::UnfoundedClaim(signal.receipt_spark));
        } else if signal.bit != parcel.bit {
            self.breach(Breach::WrongClaim { link: signal.link, sent: signal.sent_tick });
        }
    }

    fn hear(&mut self, way: Way, signal: &Signal) {
        if way == Way::Confirmation {
            if self.has(MISLED) {
                self.breach(Breach::Misled);
            }
            *self.flags &= !(MISINFORMED | MISLED);
        }
        *self.flags |= way.heard();
        let heard = Some(Heard { tick: self.tick, signal: signal.id });
        self.note(|record| match way {
            Way::Request => record.requested = heard,
            Way::Confirmation => record.acknowledged = heard,
        });
    }

    fn misinform(&mut self, is_taken: bool) {
        let (tick, was_misled) = (self.tick, self.has(MISLED));
        if !self.has(MISINFORMED) || (is_taken && !was_misled) {
            self.note(|record| record.misinformed = Some((tick, record.request_attempts)));
        }
        *self.flags |= if is_taken { MISINFORMED | MISLED } else { MISINFORMED };
    }

    fn transfer(&mut self, cell: CellId, spark: Spark, effect: Effect, is_strict: bool) {
        let (plan, tick) = (self.plan, Some(self.tick));
        let (lane, is_courier) = (&plan.lane, cell == plan.lane.courier);
        if spark == plan.spare && matches!(effect, Effect::PickedUp { .. }) {
            self.breach(Breach::SpareTaken(cell));
        }
        match effect {
            _ if spark != plan.parcel => {}
            Effect::PickedUp { source, .. } => {
                if !is_courier {
                    self.breach(Breach::TakenByOther(cell));
                } else if source == lane.source {
                    self.note(|record| record.picked_up = tick);
                }
                if !self.has(REQUESTED) {
                    self.breach(Breach::Unasked { cell, is_unsafe: is_strict });
                }
            }
            Effect::Stored { depot, .. } if is_courier && depot == lane.depot => {
                *self.flags |= ACCEPTED;
                self.note(|record| record.accepted = tick);
            }
            Effect::Stored { depot, .. } => self.breach(Breach::WrongDepot(depot)),
            Effect::Delivered { beacon, .. } | Effect::Routed { beacon, .. } => {
                if beacon == plan.beacon {
                    *self.flags |= SERVICED;
                    self.note(|record| record.serviced = tick);
                } else {
                    self.breach(Breach::WrongBeacon(beacon));
                }
                if !self.has(ACCEPTED) {
                    self.breach(Breach::Bypassed(beacon));
                }
            }
            _ => {}
        }
    }
}

impl Breach {
    fn loses(self) -> u8 {
        let verdicts = [(CUSTODY, self.is_custody()), (SAFETY, self.is_safety())];
        let more = [(DELIVERY, self.is_delivery()), (PERSISTENCE, self == Self::Misled)];
        verdicts.iter().chain(&more).filter(|(_, lost)| *lost).map(|(verdict, _)| verdict).sum()
    }
}
