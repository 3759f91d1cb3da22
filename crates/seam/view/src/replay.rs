//! A run as it can be drawn, whatever its model.

use std::any::Any;

use crewlab_model::{Moment, TimeUnit};
use itertools::{EitherOrBoth, Itertools};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::Script;

/// What a model's own script draws one run from. Its JSON is an object that has at least `first`
/// and `last`, the instants that it covers.
pub trait ReplayData: Serialize + Any {
    /// The script that draws it.
    const SCRIPT: Script;

    /// The first thing that is different in the same run with no faults.
    fn parts_from(&self, fault_free: &Self) -> Option<Parting>;
}

/// Everything that one run showed, within a [`Span`](crate::Span).
#[derive(Debug)]
pub struct Replay {
    /// One sentence for each fault.
    pub faults: Vec<String>,
    pub(crate) samples: u64,
    pub(crate) script: Script,
    json: Box<RawValue>,
    data: Box<dyn Any>,
    parts_from: fn(&Self, &Self) -> Option<Parting>,
}

impl Replay {
    /// `samples` is its size, as [`Span::samples`](crate::Span::samples) counts it.
    pub fn new<T: ReplayData>(data: T, unit: TimeUnit, faults: Vec<String>, samples: u64) -> Self {
        #[derive(Serialize)]
        struct Json<'a, T> {
            faults: &'a [String],
            unit: TimeUnit,
            #[serde(flatten)]
            data: &'a T,
        }
        let json = to_raw_value(&Json { faults: &faults, unit, data: &data });
        Self {
            json: json.expect("replay data is a JSON object"),
            data: Box::new(data),
            parts_from: |faulty, fault_free| faulty.data::<T>()?.parts_from(fault_free.data()?),
            script: T::SCRIPT,
            faults,
            samples,
        }
    }

    /// The model's own data, if it is a `T`.
    pub fn data<T: ReplayData>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }

    pub(crate) fn parts_from(&self, fault_free: &Self) -> Option<Parting> {
        (self.parts_from)(self, fault_free)
    }
}

impl Serialize for Replay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

/// The first thing that faults changed, apart from the messages that they struck.
#[derive(Debug, Serialize)]
pub struct Parting {
    /// When.
    pub at: u64,
    who: String,
    sentence: String,
}

impl Parting {
    /// `fault_free` and `faulty` each finish a sentence about `who`.
    pub fn new(at: u64, who: &str, fault_free: &str, faulty: &str) -> Self {
        let sentence = format!("{who} {faulty}. With no faults, it {fault_free}.");
        Self { at, who: who.to_owned(), sentence }
    }

    /// The first moment that only one of two logs has, other than a `fault`.
    pub fn of_logs(fault_free: &[Moment], faulty: &[Moment]) -> Option<Self> {
        let faulty = faulty.iter().filter(|moment| moment.event != "fault").sorted();
        let mut merged = fault_free.iter().sorted().merge_join_by(faulty, Ord::cmp);
        let (when, Moment { at, who, detail, .. }) = match merged.find(|pair| !pair.is_both())? {
            EitherOrBoth::Right(moment) => ("with the faults", moment),
            EitherOrBoth::Left(moment) | EitherOrBoth::Both(moment, _) => {
                ("with no faults", moment)
            }
        };
        Some(Self { at: *at, who: who.clone(), sentence: format!("only {when}, {who} {detail}.") })
    }
}
