//! A run as it can be drawn, whatever its model.

use std::any::Any;

use crewlab_model::TimeUnit;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::Script;

/// What a model's own script draws one run from. Its JSON is an object that has at least `first`
/// and `last`, the instants that it covers.
pub trait ReplayData: Serialize + Any {
    /// The script that draws it.
    const SCRIPT: Script;
}

/// Everything that one run showed, within a [`Span`](crate::Span).
#[derive(Debug)]
pub struct Replay {
    /// One sentence for each fault.
    pub faults: Vec<String>,
    pub(crate) samples: u64,
    /// What draws it.
    pub script: Script,
    json: Box<RawValue>,
    data: Box<dyn Any>,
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
            script: T::SCRIPT,
            faults,
            samples,
        }
    }

    /// The model's own data, if it is a `T`.
    pub fn data<T: ReplayData>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }
}

impl Serialize for Replay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}
