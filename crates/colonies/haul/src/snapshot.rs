//! The stored form of a coordinator. Its layout is frozen: a change needs a new version.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::SnapshotError::{self, Damaged};
use crate::{Agreement, AgreementId, Coordinator, Event, Id, Limits, Reserve, Stage, Terms, World};

const MAGIC: &[u8; 8] = b"CREWHAUL";
const VERSION: u16 = 1;

/// Stored as their positions here.
const STAGES: [Stage; 6] = [
    Stage::Offered,
    Stage::Countered,
    Stage::Agreed,
    Stage::Dispatched,
    Stage::Fetching,
    Stage::Carrying,
];

/// No game counts this far, and stopping here keeps the counters from overflowing.
const COUNT_MAX: u64 = u64::MAX / 2;

#[derive(Serialize, Deserialize)]
struct Body<P, S, C> {
    save: [u8; 32],
    tick: u64,
    limits: StoredLimits,
    agreements_made: u64,
    calls_made: u64,
    agreements: Vec<StoredAgreement<P, S, C>>,
}

#[derive(Serialize, Deserialize)]
struct StoredLimits {
    quantity_max: u32,
    trips_max: u32,
    time_limit: (u64, u64),
    revisions_max: u32,
    need_min: u8,
    reply_ticks: u64,
    resend_ticks: u64,
    calls_max: u64,
    salience_min: u8,
    reserves_at_offer: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredAgreement<P, S, C> {
    id: u64,
    pawn: P,
    stack: S,
    cell: C,
    quantity: u32,
    trips: u32,
    time_limit: u64,
    stage: u8,
    revision: u32,
    deadline: u64,
    send_at: Option<u64>,
    trips_completed: u32,
    calls: u32,
    call_deadline: Option<u64>,
    supply_held: u32,
    room_held: u32,
}

impl<P: Id, S: Id, C: Id> Coordinator<P, S, C> {
    /// The whole coordinator as bytes, to store inside the host's own save.
    ///
    /// `save` is whatever tells that save from every other: best, the bytes of the rest of it or a
    /// hash of them. Only its hash is stored.
    ///
    /// # Errors
    /// When events are waiting to be polled, or an id fails to serialize.
    pub fn snapshot(
        &self,
        world: &impl World<P, S, C>,
        save: &[u8],
    ) -> Result<Vec<u8>, SnapshotError>
    where
        P: Serialize,
        S: Serialize,
        C: Serialize,
    {
        if !self.events.is_empty() {
            return Err(SnapshotError::Unpolled);
        }
        let body = Body {
            save: blake3::hash(save).into(),
            tick: world.now(),
            limits: StoredLimits::of(&self.limits),
            agreements_made: self.agreements_made,
            calls_made: self.calls_made,
            agreements: self.agreements().map(StoredAgreement::of).collect(),
        };
        let header = [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&body, header)
            .map_err(|error| SnapshotError::Id(error.to_string()))?;
        let checksum = blake3::hash(&bytes);
        bytes.extend(checksum.as_bytes());
        Ok(bytes)
    }

    /// Rebuilds a coordinator beside a `world` that was loaded from `save`.
    ///
    /// It asks nobody anything: open calls stay open until their deadlines. A trip that was
    /// committed and not begun is dispatched again, under the same id.
    ///
    /// # Errors
    /// When the bytes are damaged, are from a later release, or belong to another save or tick.
    pub fn restore(
        world: &impl World<P, S, C>,
        save: &[u8],
        snapshot: &[u8],
    ) -> Result<Self, SnapshotError>
    where
        P: DeserializeOwned,
        S: DeserializeOwned,
        C: DeserializeOwned,
    {
        let Ok((body, [])) = postcard::take_from_bytes::<Body<P, S, C>>(unwrap(snapshot)?) else {
            return Err(Damaged("its contents do not fit these id types"));
        };
        if blake3::hash(save) != body.save {
            return Err(SnapshotError::OtherSave);
        }
        if body.tick != world.now() {
            return Err(SnapshotError::OtherTick { snapshot: body.tick, save: world.now() });
        }
        if body.agreements_made.max(body.calls_made) > COUNT_MAX {
            return Err(Damaged("its counts are impossible"));
        }
        let mut restored = Self::new(body.limits.limits());
        (restored.agreements_made, restored.calls_made) = (body.agreements_made, body.calls_made);
        let mut previous = 0;
        for stored in body.agreements {
            let in_order = previous < stored.id && stored.id <= body.agreements_made;
            previous = stored.id;
            let agreement = stored
                .agreement()
                .filter(|it| in_order && is_possible(it, &restored.limits))
                .filter(|it| restored.agreement_of(&it.pawn).is_none())
                .ok_or(Damaged("it holds an agreement that could not have arisen"))?;
            if agreement.stage == Stage::Dispatched {
                restored.events.extend(agreement.job().map(Event::Dispatch));
            }
            restored.adopt(agreement);
        }
        Ok(restored)
    }
}

/// The body, once the magic, version and checksum around it are found right.
fn unwrap(snapshot: &[u8]) -> Result<&[u8], SnapshotError> {
    let rest = snapshot.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
    let (version, rest) = rest.split_first_chunk().ok_or(Damaged("it is cut short"))?;
    let version = u16::from_le_bytes(*version);
    if version != VERSION {
        return Err(SnapshotError::Version(version));
    }
    let (body, checksum) = rest.split_last_chunk::<32>().ok_or(Damaged("it is cut short"))?;
    if blake3::hash(&snapshot[..snapshot.len() - checksum.len()]) != *checksum {
        return Err(Damaged("its checksum does not match"));
    }
    Ok(body)
}

/// Whether a coordinator could have come to this. The rest of the crate relies on it.
fn is_possible<P, S, C>(it: &Agreement<P, S, C>, limits: &Limits) -> bool {
    if limits.admit(&it.terms).is_err() || it.trips_completed >= it.terms.trips {
        return false;
    }
    let quantity = it.terms.quantity;
    let room = match (it.stage, limits.reserve) {
        (Stage::Countered, _) | (Stage::Offered | Stage::Agreed, Reserve::AtDispatch) => 0,
        (_, Reserve::AtDispatch) => quantity,
        (_, Reserve::AtOffer) => quantity * (it.terms.trips - it.trips_completed),
    };
    let supply = if it.stage == Stage::Carrying { room - quantity } else { room };
    let negotiation_fits = match it.stage {
        Stage::Offered => it.trips_completed == 0 && it.call_deadline == Some(it.deadline),
        Stage::Countered => {
            it.trips_completed == 0
                && it.call_deadline.is_none()
                && it.revision < limits.revisions_max
        }
        _ => true,
    };
    negotiation_fits
        && (it.supply_held, it.room_held) == (supply, room)
        && it.revision <= limits.revisions_max
        && it.send_at.is_some() == matches!(it.stage, Stage::Agreed | Stage::Dispatched)
}

impl StoredLimits {
    fn of(limits: &Limits) -> Self {
        Self {
            quantity_max: limits.quantity_max,
            trips_max: limits.trips_max,
            time_limit: (*limits.time_limit.start(), *limits.time_limit.end()),
            revisions_max: limits.revisions_max,
            need_min: limits.need_min,
            reply_ticks: limits.reply_ticks,
            resend_ticks: limits.resend_ticks,
            calls_max: limits.calls_max,
            salience_min: limits.salience_min,
            reserves_at_offer: limits.reserve == Reserve::AtOffer,
        }
    }

    fn limits(self) -> Limits {
        Limits {
            quantity_max: self.quantity_max,
            trips_max: self.trips_max,
            time_limit: self.time_limit.0..=self.time_limit.1,
            revisions_max: self.revisions_max,
            need_min: self.need_min,
            reply_ticks: self.reply_ticks,
            resend_ticks: self.resend_ticks,
            calls_max: self.calls_max,
            salience_min: self.salience_min,
            reserve: if self.reserves_at_offer { Reserve::AtOffer } else { Reserve::AtDispatch },
        }
    }
}

impl<P: Id, S: Id, C: Id> StoredAgreement<P, S, C> {
    fn of(agreement: &Agreement<P, S, C>) -> Self {
        let Terms { stack, cell, quantity, trips, time_limit } = agreement.terms.clone();
        let stage = STAGES.iter().position(|&stage| stage == agreement.stage);
        Self {
            id: agreement.id.0,
            pawn: agreement.pawn.clone(),
            stack,
            cell,
            quantity,
            trips,
            time_limit,
            stage: stage.expect("every stage is listed") as u8,
            revision: agreement.revision,
            deadline: agreement.deadline,
            send_at: agreement.send_at,
            trips_completed: agreement.trips_completed,
            calls: agreement.calls,
            call_deadline: agreement.call_deadline,
            supply_held: agreement.supply_held,
            room_held: agreement.room_held,
        }
    }

    fn agreement(self) -> Option<Agreement<P, S, C>> {
        let Self { stack, cell, quantity, trips, time_limit, .. } = self;
        Some(Agreement {
            id: AgreementId(self.id),
            pawn: self.pawn,
            terms: Terms { stack, cell, quantity, trips, time_limit },
            stage: *STAGES.get(usize::from(self.stage))?,
            revision: self.revision,
            deadline: self.deadline,
            send_at: self.send_at,
            trips_completed: self.trips_completed,
            calls: self.calls,
            call_deadline: self.call_deadline,
            supply_held: self.supply_held,
            room_held: self.room_held,
        })
    }
}
