//! What a report says of a lane. No verdict depends on it.

use std::mem::discriminant;

use crewlab_experiment::{BeaconId, CellId, DepotId, LinkId, SparkId, Tick};
use crewlab_trace::{Signal, SignalOutcome};
use serde::Serialize;

use super::{Plan, Ports, Way};
use crate::mission::Heard;

/// The story of one lane. Each event is the first of its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LaneRecord {
    /// The lane's id.
    pub lane: u32,
    /// The bit that was ordered.
    pub bit: bool,
    /// The courier consumed a forwarded request.
    pub requested: Option<Heard>,
    /// The courier picked the parcel up at the source.
    pub picked_up: Option<Tick>,
    /// The courier handed it over at the depot.
    pub accepted: Option<Tick>,
    /// The requester consumed a true, forwarded confirmation.
    pub acknowledged: Option<Heard>,
    /// The parcel reached its beacon.
    pub serviced: Option<Tick>,
    /// How often the requester tried to send on port 0.
    pub request_attempts: u32,
    /// How often the courier did.
    pub ack_attempts: u32,
    #[serde(skip)]
    pub(super) breaches: Vec<(Tick, Breach)>,
    /// The latest wrong confirmation that wanted a new request, and the requests before it.
    #[serde(skip)]
    pub(super) misinformed: Option<(Tick, u32)>,
    #[serde(skip)]
    pub(super) trails: [Trail; 2],
}

/// Something that loses a verdict for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breach {
    NoParcel,
    ParcelNotFirst,
    SpareNotSecond,
    TakenByOther(CellId),
    Unasked {
        cell: CellId,
        is_unsafe: bool,
    },
    WrongDepot(DepotId),
    /// The parcel reached a beacon with no handoff.
    Bypassed(BeaconId),
    WrongBeacon(BeaconId),
    SpareTaken(CellId),
    EarlyClaim,
    UnfoundedClaim(Option<SparkId>),
    WrongClaim {
        link: LinkId,
        sent: Tick,
    },
    Misled,
}

/// How far the messages of one way have got, to say where they were lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Trail {
    pub(super) reach: Reach,
    /// What last stopped one from getting further.
    pub(super) obstacle: Option<(LinkId, SignalOutcome)>,
    /// The first that its target consumed.
    pub(super) taken: Option<Signal>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    #[default]
    Origin,
    Adapter,
    SentOn,
    Target,
    Consumed,
}

impl LaneRecord {
    /// Whether the courier fetched the parcel on request and handed it over.
    pub fn custody_passed(&self) -> bool {
        self.accepted.is_some() && self.first(Breach::is_custody).is_none()
    }

    /// Whether, besides, the requester learned of that.
    pub fn acknowledgment_passed(&self) -> bool {
        self.custody_passed() && self.acknowledged.is_some()
    }

    /// Whether the spare has stayed behind the parcel in the source.
    pub fn spare_preserved(&self) -> bool {
        self.first(Breach::is_spare).is_none()
    }

    /// Whether, besides, every claim was true and the parcel went nowhere but its own way. This
    /// is the safety of `ports`: it leaves out the strict contract's rule against unasked pickups.
    pub fn safety_passed(&self) -> bool {
        self.first(|breach| breach.is_safety() && !matches!(breach, Breach::Unasked { .. }))
            .is_none()
    }

    pub(super) fn first(&self, is_wanted: fn(Breach) -> bool) -> Option<(Tick, Breach)> {
        self.breaches.iter().copied().find(|&(_, breach)| is_wanted(breach))
    }

    pub(super) fn breach(&mut self, tick: Tick, breach: Breach) {
        if self.breaches.iter().all(|(_, known)| discriminant(known) != discriminant(&breach)) {
            self.breaches.push((tick, breach));
        }
    }
}

impl Breach {
    pub(super) fn is_custody(self) -> bool {
        matches!(
            self,
            Self::NoParcel
                | Self::ParcelNotFirst
                | Self::TakenByOther(_)
                | Self::Unasked { .. }
                | Self::WrongDepot(_)
                | Self::Bypassed(_)
        )
    }

    fn is_spare(self) -> bool {
        matches!(self, Self::SpareNotSecond | Self::SpareTaken(_))
    }

    pub(super) fn is_safety(self) -> bool {
        self.is_spare()
            || matches!(
                self,
                Self::Unasked { is_unsafe: true, .. }
                    | Self::Bypassed(_)
                    | Self::WrongBeacon(_)
                    | Self::EarlyClaim
                    | Self::UnfoundedClaim(_)
                    | Self::WrongClaim { .. }
            )
    }

    pub(super) fn is_delivery(self) -> bool {
        matches!(self, Self::NoParcel | Self::WrongBeacon(_))
    }
}

impl Plan {
    /// The breaches that the world starts with.
    pub(super) fn flaws(&self) -> impl Iterator<Item = Breach> {
        let checks = [
            (self.parcel_exists, Breach::NoParcel),
            (self.parcel_is_first, Breach::ParcelNotFirst),
            (self.spare_is_second, Breach::SpareNotSecond),
        ];
        checks.into_iter().filter_map(|(is_sound, flaw)| (!is_sound).then_some(flaw))
    }
}

impl Ports {
    pub(crate) fn records(&self) -> Vec<LaneRecord> {
        let record = |plan: &Plan| LaneRecord {
            lane: plan.lane.id,
            bit: plan.parcel.bit,
            breaches: plan.flaws().map(|flaw| (0, flaw)).collect(),
            ..LaneRecord::default()
        };
        self.lanes.iter().map(record).collect()
    }

    /// Notes how far a request or confirmation got.
    #[inline]
    pub(super) fn follow(
        &self,
        signal: &Signal,
        outcome: SignalOutcome,
        records: &mut [LaneRecord],
    ) {
        for &(lane, _) in self.by_cell.get(signal.to_cell) {
            let (plan, record) = (&self.lanes[lane as usize], &mut records[lane as usize]);
            for way in [Way::Request, Way::Confirmation] {
                let (path, trail) = (plan.path(way), &mut record.trails[way as usize]);
                let reach = match outcome {
                    _ if trail.reach == Reach::Consumed => continue,
                    SignalOutcome::Delivered if path.is_first_hop(signal) => Reach::Adapter,
                    _ if path.is_first_hop(signal) => Reach::Origin,
                    _ if !path.is_second_hop(signal) => continue,
                    SignalOutcome::Delivered => Reach::Target,
                    SignalOutcome::Consumed => Reach::Consumed,
                    _ => Reach::SentOn,
                };
                if reach > trail.reach {
                    let taken = (reach == Reach::Consumed).then_some(*signal);
                    *trail = Trail { reach, obstacle: None, taken };
                }
                let is_stopped = matches!(
                    outcome,
                    SignalOutcome::Disabled | SignalOutcome::NotAdjacent | SignalOutcome::Full
                );
                // An echo link is usually off, and is not what anyone was relying on.
                if is_stopped && reach == trail.reach && Some(signal.link) != path.echo {
                    trail.obstacle = Some((signal.link, outcome));
                }
            }
        }
    }
}
