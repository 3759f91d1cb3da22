//! A colony file as it is typed. Numbers are read wide, so that a wrong one is told its range.

use serde::Deserialize;
use toml::Spanned;

use crate::Answer;

pub(super) type Number = Spanned<i64>;
pub(super) type Name = Spanned<String>;
pub(super) type Pair = Spanned<Vec<i64>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "kind")]
    _kind: Option<Kind>,
    pub(super) version: Option<Number>,
    pub(super) name: Option<Name>,
    pub(super) ticks: Option<Number>,
    pub(super) size: Option<Pair>,
    pub(super) map: Option<Spanned<String>>,
    #[serde(default)]
    pub(super) limits: Limits,
    #[serde(default)]
    pub(super) needs: Needs,
    #[serde(default)]
    pub(super) planner: Planner,
    pub(super) pawns: Spanned<Vec<Pawn>>,
    #[serde(default)]
    pub(super) stacks: Vec<Stack>,
    #[serde(default)]
    pub(super) stockpiles: Vec<Stockpile>,
    #[serde(default)]
    pub(super) offers: Vec<Offer>,
    #[serde(default)]
    pub(super) retractions: Vec<PawnAtTick>,
    #[serde(default)]
    pub(super) withdrawals: Vec<PawnAtTick>,
}

/// Read apart when the whole fails, so that a later release's file is refused for its version.
#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) version: Option<Number>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Colony,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Limits {
    pub(super) quantity_max: Option<Number>,
    pub(super) trips_max: Option<Number>,
    pub(super) time_limit_min: Option<Number>,
    pub(super) time_limit_max: Option<Number>,
    pub(super) revisions_max: Option<Number>,
    pub(super) need_min: Option<Number>,
    pub(super) reply_ticks: Option<Number>,
    pub(super) resend_ticks: Option<Number>,
    pub(super) calls_max: Option<Number>,
    pub(super) salience_min: Option<Number>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Needs {
    pub(super) food_ticks: Option<Number>,
    pub(super) rest_ticks: Option<Number>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Planner {
    pub(super) automatic: bool,
    pub(super) reservations: Reservations,
    pub(super) counters: Counters,
    pub(super) every: Option<Number>,
    pub(super) sight: Option<Number>,
    pub(super) time_limit: Option<Number>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Reservations {
    #[default]
    Respect,
    Ignore,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Counters {
    #[default]
    OfferBack,
    Decline,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pawn {
    pub(super) name: Name,
    pub(super) at: Pair,
    pub(super) persona: Option<String>,
    pub(super) food: Option<Number>,
    pub(super) rest: Option<Number>,
    pub(super) quantity_max: Option<Number>,
    pub(super) trips_max: Option<Number>,
    pub(super) think_ticks: Option<Number>,
    #[serde(default)]
    pub(super) script: Vec<Answer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stack {
    pub(super) name: Name,
    pub(super) item: Option<Name>,
    pub(super) at: Pair,
    pub(super) quantity: Number,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stockpile {
    pub(super) name: Name,
    pub(super) item: Name,
    pub(super) at: Pair,
    pub(super) size: Option<Pair>,
    pub(super) capacity: Number,
    pub(super) stored: Option<Number>,
    pub(super) priority: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Offer {
    pub(super) tick: Option<Number>,
    pub(super) pawn: Name,
    pub(super) stack: Name,
    pub(super) cell: Option<Name>,
    pub(super) quantity: Number,
    pub(super) trips: Option<Number>,
    pub(super) time_limit: Option<Number>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PawnAtTick {
    pub(super) tick: Number,
    pub(super) pawn: Name,
}
