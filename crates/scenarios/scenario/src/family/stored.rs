//! A scenario as a receipt holds it. `docs/formats/scenario.md` specifies the bytes.

use crewlab_source::Diagnostic;
use crewlab_source::document::Limit;
use serde::de::IgnoredAny;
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

impl<'a> Stored<'a> {
    /// How large its scenario may be: as a file, with room for the defaults that were filled in. Those
    /// take an event from 7 keys and values to 17.
    pub(super) fn limit(&self) -> Limit {
        #[derive(Deserialize)]
        struct Events {
            injects: Vec<Whole>,
        }
        #[derive(Deserialize)]
        #[expect(dead_code, reason = "an event counts only if it has them all")]
        struct Whole {
            id: IgnoredAny,
            at_ns: IgnoredAny,
            source_id: IgnoredAny,
            kind: IgnoredAny,
            payload: IgnoredAny,
            geometry: IgnoredAny,
            policy_labels: IgnoredAny,
            priority: IgnoredAny,
        }
        let Limit { values, bytes } = Limit::GENERATED;
        let events =
            serde_json::from_str(self.scenario.get()).map_or(0, |it: Events| it.injects.len());
        Limit { values: values + 10 * events.min(values / 7), bytes: 2 * bytes }
    }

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
        // Growing by doubling would take twice the memory.
        let mut bytes = Vec::with_capacity(scenario.get().len() + declared.len() + 100);
        serde_json::to_writer(&mut bytes, &stored).expect("a scenario has a JSON form");
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_events_earn_room_past_the_limit_of_a_file() {
        let room = |event: &str| {
            let text = format!(
                r#"{{"version":1,"scenario":{{"injects":[{event},{event}]}},"invariants":[],"service":null}}"#
            );
            Stored::read(text.as_bytes()).unwrap().limit().values - Limit::GENERATED.values
        };
        let whole = r#"{"id":"a","at_ns":0,"source_id":"s","kind":"k","payload":{},"geometry":null,"policy_labels":[],"priority":0}"#;
        assert_eq!([whole, "{}", "0"].map(room), [20, 0, 0]);
    }
}
