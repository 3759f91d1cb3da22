//! The stored form of a coordinator. Its layout is frozen: a change needs a new version.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::SnapshotError::{self, Damaged};
use crate::{Agreement, AgreementId, Coordinator, Event, Id, Limits, Reserve, Stage, Terms, World};

const MAGIC: &[u8; 8] = b"CREWHAUL";
const VERSION: u16 = 1;

/// No game counts this far, and stopping here keeps the counters from overflowing.
const COUNT_MAX: u64 = u64::MAX / 2;

#[derive(Serialize, Deserialize)]
struct Body<P, S, C> {
    save: [u8; 32],
    tick: u64,
    #[serde(with = "LimitsLayout")]
    limits: Limits,
    agreements_made: u64,
    calls_made: u64,
    agreements: Vec<StoredAgreement<P, S, C>>,
}

#[derive(Serialize, Deserialize)]
struct StoredAgreement<P, S, C>(
    #[serde(with = "AgreementLayout")]
    #[serde(bound(serialize = "P: Serialize, S: Serialize, C: Serialize"))]
    #[serde(bound(deserialize = "P: Deserialize<'de>, S: Deserialize<'de>, C: Deserialize<'de>"))]
    Agreement<P, S, C>,
);

// Each layout fixes the order of the fields or variants of a type, which is then free to change its own.

#[derive(Serialize, Deserialize)]
#[serde(remote = "Limits")]
struct LimitsLayout {
    quantity_max: u32,
    trips_max: u32,
    time_limit: RangeInclusive<u64>,
    revisions_max: u32,
    need_min: u8,
    reply_ticks: u64,
    resend_ticks: u64,
    calls_max: u64,
    salience_min: u8,
    #[serde(with = "ReserveLayout")]
    reserve: Reserve,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Reserve")]
enum ReserveLayout {
    AtDispatch,
    AtOffer,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Agreement")]
struct AgreementLayout<P, S, C> {
    id: AgreementId,
    pawn: P,
    terms: Terms<S, C>,
    #[serde(with = "StageLayout")]
    stage: Stage,
    revision: u32,
    deadline: u64,
    send_at: Option<u64>,
    trips_completed: u32,
    calls: u32,
    call_deadline: Option<u64>,
    supply_held: u32,
    room_held: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Stage")]
enum StageLayout {
    Offered,
    Countered,
    Agreed,
    Dispatched,
    Fetching,
    Carrying,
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
            limits: self.limits.clone(),
            agreements_made: self.agreements_made,
            calls_made: self.calls_made,
            agreements: self.agreements().cloned().map(StoredAgreement).collect(),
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
        let Ok((body, [])) = postcard::take_from_bytes::<Body<P, S, C>>(body_of(snapshot)?) else {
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
        let mut restored = Self::new(body.limits);
        (restored.agreements_made, restored.calls_made) = (body.agreements_made, body.calls_made);
        let mut previous = 0;
        for StoredAgreement(agreement) in body.agreements {
            if !(previous + 1..=body.agreements_made).contains(&agreement.id.0)
                || !is_possible(&agreement, &restored.limits)
                || restored.agreement_of(&agreement.pawn).is_some()
            {
                return Err(Damaged("it holds an agreement that could not have arisen"));
            }
            previous = agreement.id.0;
            if agreement.stage == Stage::Dispatched {
                restored.events.extend(agreement.job().map(Event::Dispatch));
            }
            restored.adopt(agreement);
        }
        Ok(restored)
    }
}

/// The body, once the magic, version and checksum around it are found right.
fn body_of(snapshot: &[u8]) -> Result<&[u8], SnapshotError> {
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
