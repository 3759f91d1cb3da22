//! What a game writes.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{AgreementId, CallId, DispatchId, Limits, Reserve, Terms, Tick};

/// One line from the game. Its facts are taken in before its commands are done.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Frame {
    pub(super) tick: Tick,
    pub(super) start: Option<Start>,
    pub(super) restore: Option<Restore>,
    #[serde(default)]
    pub(super) supply: BTreeMap<String, u32>,
    #[serde(default)]
    pub(super) room: BTreeMap<String, u32>,
    #[serde(default)]
    pub(super) needs: BTreeMap<String, Option<Percentages>>,
    #[serde(default, rename = "do")]
    pub(super) commands: Vec<Command>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Percentages {
    pub(super) food: u8,
    pub(super) rest: u8,
}

/// The [`Limits`] that differ from the default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    quantity_max: Option<u32>,
    trips_max: Option<u32>,
    time_limit: Option<(Tick, Tick)>,
    revisions_max: Option<u32>,
    need_min: Option<u8>,
    reply_ticks: Option<Tick>,
    resend_ticks: Option<Tick>,
    calls_max: Option<u64>,
    salience_min: Option<u8>,
    reserve_at_offer: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Restore {
    pub(super) save: String,
    pub(super) snapshot: String,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Command {
    Prospect {
        pawn: String,
        stack: String,
        cell: String,
    },
    Offer {
        pawn: String,
        terms: Terms<String, String>,
    },
    OfferBack {
        agreement: Written<AgreementId>,
    },
    Decline {
        agreement: Written<AgreementId>,
    },
    Retract {
        agreement: Written<AgreementId>,
    },
    /// The answer is any text, since one that cannot be read must still close its call.
    Reply {
        call: Written<CallId>,
        answer: String,
        terms: Option<Terms<String, String>>,
    },
    Withdraw {
        pawn: String,
    },
    Notice {
        pawn: String,
        salience: u8,
    },
    Begin {
        trip: Written<DispatchId>,
    },
    PickUp {
        trip: Written<DispatchId>,
    },
    Deliver {
        trip: Written<DispatchId>,
    },
    Fail {
        trip: Written<DispatchId>,
        #[serde(default)]
        unreachable: bool,
    },
    Snapshot {
        save: String,
    },
}

/// An id, read from the text that it is displayed as.
pub(super) struct Written<T>(pub(super) T);

pub(super) trait ParseId: Sized {
    const EXAMPLE: &str;

    fn parse(text: &str) -> Option<Self>;
}

impl ParseId for AgreementId {
    const EXAMPLE: &str = "an agreement, such as `a1`";

    fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('a')?.parse().ok().map(Self)
    }
}

impl ParseId for CallId {
    const EXAMPLE: &str = "a call, such as `a1.c1`";

    fn parse(text: &str) -> Option<Self> {
        let (agreement, number) = text.split_once(".c")?;
        Some(Self { agreement: AgreementId::parse(agreement)?, number: number.parse().ok()? })
    }
}

impl ParseId for DispatchId {
    const EXAMPLE: &str = "a trip, such as `a1.t1`";

    fn parse(text: &str) -> Option<Self> {
        let (agreement, trip) = text.split_once(".t")?;
        Some(Self { agreement: AgreementId::parse(agreement)?, trip: trip.parse().ok()? })
    }
}

impl<'de, T: ParseId> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let refusal = || D::Error::custom(format!("`{text}` is not the id of {}", T::EXAMPLE));
        T::parse(&text).map(Self).ok_or_else(refusal)
    }
}

impl From<Start> for Limits {
    fn from(start: Start) -> Self {
        let usual = Self::default();
        Self {
            quantity_max: start.quantity_max.unwrap_or(usual.quantity_max),
            trips_max: start.trips_max.unwrap_or(usual.trips_max),
            time_limit: start.time_limit.map_or(usual.time_limit, |(least, most)| least..=most),
            revisions_max: start.revisions_max.unwrap_or(usual.revisions_max),
            need_min: start.need_min.unwrap_or(usual.need_min),
            reply_ticks: start.reply_ticks.unwrap_or(usual.reply_ticks),
            resend_ticks: start.resend_ticks.unwrap_or(usual.resend_ticks),
            calls_max: start.calls_max.unwrap_or(usual.calls_max),
            salience_min: start.salience_min.unwrap_or(usual.salience_min),
            reserve: match start.reserve_at_offer {
                Some(false) => Reserve::AtDispatch,
                _ => Reserve::AtOffer,
            },
        }
    }
}

pub(super) fn read(line: &[u8]) -> Result<Frame, String> {
    let mut frame: Value =
        serde_json::from_slice(line).map_err(|error| format!("this is not JSON: {error}"))?;
    make_whole(&mut frame);
    serde_path_to_error::deserialize(frame).map_err(|error| error.to_string())
}

/// Some engines read every number as a float, and write 10 back as `10.0`.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| *float == (*float as u64) as f64);
            *number = whole.map_or(number.clone(), |float| (float as u64).into());
        }
        _ => {}
    }
}
