//! A scenario as a receipt holds it. `docs/formats/scenario.md` specifies the bytes.

use crewlab_source::Diagnostic;
use crewlab_source::document::Limit;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Intervention, ScenarioModel, Transcript};

/// The input of a receipt. Its layout is frozen.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stored<'a> {
    version: u32,
    #[serde(borrow)]
    pub(super) scenario: &'a RawValue,
    #[serde(borrow)]
    pub(super) invariants: &'a RawValue,
    pub(super) service: Option<Transcript>,
}

const STORED_VERSION: u32 = 1;

/// With its defaults filled in, an event of 7 keys and values has 17.
pub(super) const LIMIT: Limit =
    Limit { values: Limit::GENERATED.values / 7 * 17, bytes: 2 * Limit::GENERATED.bytes };

impl<'a> Stored<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        #[derive(Deserialize)]
        struct Heading {
            version: u32,
        }
        let damaged = |error| {
            Diagnostic::error("invalid_receipt", format!("its scenario is damaged: {error}"))
        };
        match serde_json::from_slice(bytes).map_err(damaged)? {
            Heading { version: STORED_VERSION } => serde_json::from_slice(bytes).map_err(damaged),
            Heading { version } => Err(Diagnostic::error(
                "unsupported_version",
                format!("its scenario is stored in version {version}"),
            )
            .with_hint("use a later crewlab")),
        }
    }

    pub(super) fn write(model: &ScenarioModel, faults: &[Intervention]) -> Vec<u8> {
        let raw = |json| serde_json::from_str(json).expect("canonical JSON is JSON");
        let declared = model.declared().to_json();
        let (scenario, invariants) = (raw(model.scenario().to_json()), raw(&declared));
        let stored = Stored {
            version: STORED_VERSION,
            scenario,
            invariants,
            service: model.transcript(faults),
        };
        serde_json::to_vec(&stored).expect("a scenario has a JSON form")
    }
}
