//! The ports verdicts, in words.

use crewlab_experiment::{CellId, Names, Tick, ValidExperiment};
use crewlab_model::Moment;
use crewlab_source::counted;
use crewlab_trace::SignalOutcome;

use super::record::{Breach, LaneRecord, Reach};
use super::{Plan, Ports, Way};
use crate::words::{Reason, role};

/// More lanes than this would bury the verdicts under their stories.
const LANES_TOLD_MAX: usize = 4;

#[derive(Clone, Copy)]
struct Teller<'a> {
    plan: &'a Plan,
    record: &'a LaneRecord,
    world: &'a ValidExperiment,
    names: &'a Names,
}

impl Ports {
    fn tellers<'a>(
        &'a self,
        records: &'a [LaneRecord],
        world: &'a ValidExperiment,
        names: &'a Names,
    ) -> impl Iterator<Item = Teller<'a>> + Clone {
        self.lanes.iter().zip(records).map(move |(plan, record)| Teller {
            plan,
            record,
            world,
            names,
        })
    }

    /// One for each of the five verdicts.
    pub(crate) fn reasons(
        &self,
        records: &[LaneRecord],
        world: &ValidExperiment,
        names: &Names,
    ) -> [Reason; 5] {
        let lanes = self.tellers(records, world, names);
        // A lane that is lost for good explains more than one that is merely behind.
        let blame = |is_breach: fn(Breach) -> bool, lack: fn(Teller<'_>) -> Option<Reason>| {
            let breaches =
                lanes.clone().filter_map(|lane| Some((lane, lane.record.first(is_breach)?)));
            let first = breaches.min_by_key(|&(_, (tick, _))| tick);
            let first = first.map(|(lane, (tick, breach))| lane.breach(tick, breach));
            let mut reason = first.or_else(|| lanes.clone().find_map(lack))?;
            let fails =
                |lane: &Teller<'_>| lane.record.first(is_breach).is_some() || lack(*lane).is_some();
            if let others @ 1.. = lanes.clone().filter(fails).count() - 1 {
                reason.text += &format!(" (and {})", counted(others as u64, "other lane"));
            }
            Some(reason)
        };
        let done = |what: &str, tick: fn(&LaneRecord) -> Option<Tick>| {
            let ticks = records.iter().filter_map(tick);
            let (first, last) = (ticks.clone().min(), ticks.max());
            let word = if first == last { "at" } else { "by" };
            Reason::new(format!("{what} {word} tick {}", last.unwrap_or(0))).at(last)
        };
        [
            blame(Breach::is_custody, |lane| lane.no_custody()).unwrap_or_else(|| {
                done("each parcel was fetched on request, with its handoff", |lane| lane.accepted)
            }),
            blame(Breach::is_custody, |lane| lane.no_acknowledgment()).unwrap_or_else(|| {
                done("each requester had a true confirmation", |lane| Some(lane.acknowledged?.tick))
            }),
            blame(Breach::is_safety, |_| None).unwrap_or_else(|| {
                Reason::new("each spare stayed put, and no confirmation was false")
            }),
            blame(Breach::is_delivery, |lane| lane.no_delivery())
                .unwrap_or_else(|| done("each parcel reached its beacon", |lane| lane.serviced)),
            blame(|breach| breach == Breach::Misled, |lane| lane.gave_up()).unwrap_or_else(|| {
                Reason::new(match records.iter().any(|lane| lane.misinformed.is_some()) {
                    true => "no requester settled for a wrong confirmation",
                    false => "no requester met a wrong confirmation (a flip fault makes one)",
                })
            }),
        ]
    }

    pub(crate) fn highlights(
        &self,
        records: &[LaneRecord],
        world: &ValidExperiment,
        names: &Names,
    ) -> Vec<Moment> {
        self.tellers(records, world, names).take(LANES_TOLD_MAX).flat_map(Teller::story).collect()
    }
}

impl Teller<'_> {
    fn cell(self, cell: CellId) -> String {
        let lane = &self.plan.lane;
        let roles =
            [(lane.courier, "courier"), (lane.requester, "requester"), (lane.adapter, "adapter")];
        let word = roles.iter().find(|&&(id, _)| id == cell).map_or("cell", |&(_, word)| word);
        role(self.names, word, cell)
    }

    fn reason(self, cell: CellId, text: String) -> Reason {
        Reason::new(format!("lane {} {text}", self.plan.lane.id)).by(self.cell(cell))
    }

    fn breach(self, tick: Tick, breach: Breach) -> Reason {
        let (lane, names) = (&self.plan.lane, self.names);
        let (courier, source, depot) =
            (self.cell(lane.courier), names.of(lane.source), names.of(lane.depot));
        let (parcel, spare, bit) = (lane.parcel, lane.spare, u8::from(self.record.bit));
        let claim = format!("made a false claim: {courier} confirmed at tick {tick}");
        let text = match breach {
            Breach::NoParcel => {
                format!("has no parcel: no source holds spark {parcel} with bit {bit}")
            }
            Breach::ParcelNotFirst => {
                format!("cannot fetch its parcel: spark {parcel} is not first in {source}")
            }
            Breach::SpareNotSecond => {
                format!(
                    "has no spare in place: the second spark in {source} is not spark {spare} with bit {bit}"
                )
            }
            Breach::TakenByOther(cell) => {
                format!(
                    "lost its parcel: {}, not {courier}, picked up spark {parcel} at tick {tick}",
                    self.cell(cell)
                )
            }
            Breach::Unasked { cell, .. } => format!(
                "fetched unasked: {} picked up spark {parcel} at tick {tick}, before any forwarded request was consumed",
                self.cell(cell)
            ),
            Breach::WrongDepot(wrong) => {
                format!(
                    "misplaced its parcel: spark {parcel} went into {} at tick {tick}, not {depot}",
                    names.of(wrong)
                )
            }
            Breach::Bypassed(beacon) => format!(
                "skipped the handoff: spark {parcel} reached {} at tick {tick}, though {courier} never put it in {depot}",
                names.of(beacon)
            ),
            Breach::WrongBeacon(wrong) => format!(
                "served the wrong beacon: spark {parcel} went to {} at tick {tick}, not {}",
                names.of(wrong),
                names.of(self.plan.beacon)
            ),
            Breach::SpareTaken(cell) => {
                format!(
                    "lost its spare: {} picked up spark {spare} at tick {tick}",
                    self.cell(cell)
                )
            }
            Breach::EarlyClaim => format!("{claim}, before its parcel was in {depot}"),
            Breach::UnfoundedClaim(None) => {
                format!("{claim} with a bit that did not come from {depot}'s report")
            }
            Breach::UnfoundedClaim(Some(other)) => {
                format!("{claim} with the report of spark {other}, not {parcel}")
            }
            Breach::WrongClaim { link, sent } if sent < tick => format!(
                "carried a false claim: the confirmation that {courier} sent at tick {sent} was flipped on {}",
                names.of(link)
            ),
            Breach::WrongClaim { .. } => {
                format!("{claim} with bit {}, and the parcel's is {bit}", 1 - bit)
            }
            Breach::Misled => return self.misled(),
        };
        let culprit = match breach {
            Breach::TakenByOther(cell)
            | Breach::Unasked { cell, .. }
            | Breach::SpareTaken(cell) => cell,
            _ => lane.courier,
        };
        self.reason(culprit, text).at(tick)
    }

    fn no_custody(self) -> Option<Reason> {
        let (lane, record) = (&self.plan.lane, self.record);
        let (courier, parcel) = (self.cell(lane.courier), lane.parcel);
        let text = match (record.requested, record.picked_up, record.accepted) {
            (.., Some(_)) => return None,
            (_, Some(tick), _) => format!(
                "has no handoff: {courier} picked up spark {parcel} at tick {tick} and did not put it in {}",
                self.names.of(lane.depot)
            ),
            (Some(heard), ..) => {
                format!(
                    "has no pickup: {courier} took the request at tick {} and did not fetch spark {parcel}",
                    heard.tick
                )
            }
            _ => format!("did not start: {}", self.lost_on(Way::Request)),
        };
        Some(self.reason(lane.courier, text))
    }

    fn no_acknowledgment(self) -> Option<Reason> {
        let why = match (self.record.accepted, self.record.acknowledged) {
            (_, Some(_)) => return None,
            (None, _) => "there was no handoff to confirm".to_owned(),
            (Some(tick), _) => {
                format!("the handoff was at tick {tick}, but {}", self.lost_on(Way::Confirmation))
            }
        };
        Some(self.reason(self.plan.lane.requester, format!("has no true confirmation: {why}")))
    }

    /// Where the messages of one way were lost.
    fn lost_on(self, way: Way) -> String {
        let (lane, record, path) = (&self.plan.lane, self.record, self.plan.path(way));
        let (noun, origin, attempts) = match way {
            Way::Request => ("request", lane.requester, record.request_attempts),
            Way::Confirmation => ("confirmation", lane.courier, record.ack_attempts),
        };
        if let Some(link) =
            [path.first, path.second].into_iter().find(|&id| self.world.link(id).is_none())
        {
            return format!("the world has no {} to carry one", self.names.of(link));
        }
        let [origin, adapter, target] =
            [origin, lane.adapter, path.target].map(|cell| self.cell(cell));
        let (trail, sent) = (record.trails[way as usize], counted(attempts.into(), noun));
        let obstacle = trail.obstacle.map_or(String::new(), |(link, outcome)| {
            let link = self.names.of(link);
            match outcome {
                SignalOutcome::Disabled => format!(" ({link} was off)"),
                SignalOutcome::NotAdjacent => format!(" (the ends of {link} were apart)"),
                _ => format!(" (there was no room on {link})"),
            }
        });
        match trail.reach {
            _ if attempts == 0 => format!("{origin} sent no {noun}"),
            Reach::Origin => format!("{origin} sent {sent}, and none reached {adapter}{obstacle}"),
            Reach::Adapter => format!("{origin} sent {sent}, and {adapter} forwarded none"),
            Reach::SentOn => {
                format!("{origin} sent {sent}, and none got from {adapter} to {target}{obstacle}")
            }
            Reach::Target => format!("a {noun} reached {target}, which did not take it"),
            Reach::Consumed => {
                let Some(taken) = trail.taken else { return String::new() };
                let flaw = match taken.receipt_spark {
                    _ if taken.bit != record.bit => "had the wrong bit".to_owned(),
                    None if way == Way::Confirmation => "rested on no depot report".to_owned(),
                    Some(other) if way == Way::Confirmation && other != lane.parcel => {
                        format!("was about spark {other}")
                    }
                    _ => format!("was not one that {adapter} forwarded in the tick it came"),
                };
                format!("the {noun} that {target} took at tick {} {flaw}", taken.deliver_tick)
            }
        }
    }

    fn no_delivery(self) -> Option<Reason> {
        let (lane, record) = (&self.plan.lane, self.record);
        let beacon = self.names.of(self.plan.beacon);
        let place = match record.accepted {
            _ if record.serviced.is_some() => return None,
            Some(tick) => format!("has lain in {} since tick {tick}", self.names.of(lane.depot)),
            None => "was not even handed over".to_owned(),
        };
        let text =
            format!("lane {} did not serve {beacon}: spark {} {place}", lane.id, lane.parcel);
        Some(Reason::new(text).by(beacon))
    }

    fn gave_up(self) -> Option<Reason> {
        let (_, asked_before) = self.record.misinformed?;
        let is_silent = asked_before == self.record.request_attempts;
        (is_silent && self.record.acknowledged.is_none()).then(|| self.misled())
    }

    fn misled(self) -> Reason {
        let (requester, tick) =
            (self.plan.lane.requester, self.record.misinformed.map_or(0, |(tick, _)| tick));
        let text = format!(
            "was misled: {} got a confirmation with the wrong bit at tick {tick}, and stopped asking",
            self.cell(requester)
        );
        self.reason(requester, text).at(tick)
    }

    fn story(self) -> Vec<Moment> {
        let (lane, record) = (&self.plan.lane, self.record);
        let (id, parcel, depot) = (lane.id, lane.parcel, self.names.of(lane.depot));
        let (courier, requester) = (self.cell(lane.courier), self.cell(lane.requester));
        let beacon = self.names.of(self.plan.beacon);
        let (requested, confirmed) =
            (record.requested.map(|it| it.tick), record.acknowledged.map(|it| it.tick));
        let steps = [
            (requested, &courier, "request", format!("takes the request of lane {id}")),
            (record.picked_up, &courier, "pickup", format!("picks up spark {parcel}")),
            (
                record.accepted,
                &courier,
                "handoff",
                format!("makes the handoff: spark {parcel} into {depot}"),
            ),
            (record.serviced, &beacon, "delivery", format!("receives spark {parcel}")),
            (confirmed, &requester, "confirmation", format!("takes the confirmation of lane {id}")),
        ];
        let told = |(tick, who, event, detail): (Option<Tick>, &String, _, _)| {
            Some(Moment::new(tick?.into(), who, event, detail))
        };
        steps.into_iter().filter_map(told).collect()
    }
}
