//! The export of a save.

use std::collections::BTreeMap;
use std::fmt;

use crewlab_experiment::{Experiment, Tick, canonical_bytes};
use crewlab_source::{Diagnostic, Source};
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Evidence, Hash};

const SCHEMA: &str = "platonik-habitat-bundle-v1";
const ENTRY_SCHEMA: &str = "platonik-habitat-journal-v1";

/// What a bundle says happened. Its journal and hashes follow from this, so they are checked on
/// reading and made on writing. Whether the evidence is true is for a replay to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    /// What is being run.
    pub experiment: Experiment,
    /// The evidence at tick 0.
    pub start: Evidence,
    /// The advances, in order.
    pub legs: Vec<Leg>,
}

/// One advance of a [`Bundle`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leg {
    /// The id of its request.
    pub request_id: String,
    /// The tick that it was to run through.
    pub until: Tick,
    /// Where it got to. Only the last can lack this, and is then pending.
    pub reached: Option<Evidence>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wire {
    schema: String,
    entries: Vec<Entry>,
    #[serde(deserialize_with = "without_repeats")]
    objects: BTreeMap<Hash, Object>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    schema: String,
    revision: u64,
    previous_hash: Option<Hash>,
    event: Event,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Event {
    request_id: String,
    command_hash: Hash,
    expected_revision: Option<u64>,
    event_hash: Hash,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum Object {
    Initialized { experiment: Box<Experiment>, result: Evidence },
    Started { until: Tick, from_hash: Hash, reserved_work: u64 },
    Completed { result: Evidence },
}

#[derive(Serialize)]
struct Command {
    until: Tick,
}

impl Bundle {
    /// The most advances that a bundle holds.
    pub const LEGS_MAX: usize = 8;

    /// The size of the largest bundle that Platonik reads or writes.
    pub const BYTES_MAX: usize = 64 * 1024 * 1024;

    /// Reads a bundle in any layout.
    ///
    /// # Errors
    /// `input_limit`; `invalid_json`; `corrupt_bundle` if a record is missing or surplus, or a
    /// revision, hash or reservation is not what the rest of the bundle makes it.
    pub fn from_json(source: &Source) -> Result<Self, Diagnostic> {
        if source.text().len() > Self::BYTES_MAX {
            let message = format!("a Platonik bundle is at most {} MiB", Self::BYTES_MAX >> 20);
            return Err(Diagnostic::error("input_limit", message).in_file(source.name()));
        }
        let wire: Wire = source.json()?;
        wire.read().map_err(|reason| {
            Diagnostic::error("corrupt_bundle", format!("the bundle is damaged: {reason}"))
                .with_hint("export it again")
                .in_file(source.name())
        })
    }

    /// The file that Platonik would write: canonical JSON and a newline.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = canonical_bytes(&self.wire());
        bytes.push(b'\n');
        bytes
    }

    fn wire(&self) -> Wire {
        let mut wire =
            Wire { schema: SCHEMA.into(), entries: Vec::new(), objects: BTreeMap::new() };
        let (experiment, result) = (Box::new(self.experiment.clone()), self.start.clone());
        wire.push("init", Hash::of(&experiment), None, Object::Initialized { experiment, result });
        let mut from = &self.start;
        for Leg { request_id, until, reached } in &self.legs {
            let (until, expected) = (*until, Some(wire.entries.len() as u64 - 1));
            let command = Hash::of(&Command { until });
            let work = from.frames().last().map_or(0, |frame| frame.costs.work());
            let reserved_work = self.experiment.fuel.saturating_sub(work);
            let started = Object::Started { until, from_hash: Hash::of(from), reserved_work };
            wire.push(request_id, command, expected, started);
            if let Some(reached) = reached {
                let completed = Object::Completed { result: reached.clone() };
                wire.push(request_id, command, expected, completed);
                from = reached;
            }
        }
        wire
    }
}

impl Wire {
    fn push(&mut self, id: &str, command_hash: Hash, expected: Option<u64>, object: Object) {
        let event_hash = Hash::of(&object);
        self.objects.insert(event_hash, object);
        self.entries.push(Entry {
            schema: ENTRY_SCHEMA.into(),
            revision: self.entries.len() as u64,
            previous_hash: self.entries.last().map(Hash::of),
            event: Event {
                request_id: id.into(),
                command_hash,
                expected_revision: expected,
                event_hash,
            },
        });
    }

    /// Takes out what happened, and requires writing that to give this again.
    fn read(&self) -> Result<Bundle, String> {
        if self.schema != SCHEMA {
            return Err(format!("`schema` must be `{SCHEMA}`"));
        }
        let entries_max = 1 + 2 * Bundle::LEGS_MAX;
        if !(1..=entries_max).contains(&self.entries.len()) {
            return Err(format!("it must have 1 to {entries_max} entries"));
        }
        let Object::Initialized { experiment, result } = self.object(0)? else {
            return Err("revision 0 is not an initialization".into());
        };
        let legs = (1..self.entries.len()).step_by(2).map(|revision| self.leg(revision));
        let legs = legs.collect::<Result<_, _>>()?;
        let bundle = Bundle { experiment: (**experiment).clone(), start: result.clone(), legs };

        let written = bundle.wire();
        if let Some(revision) = self.entries.iter().zip(&written.entries).position(|(a, b)| a != b)
        {
            return Err(format!("revision {revision} does not follow from its event and its past"));
        }
        if self.objects != written.objects {
            return Err("it holds an object that no entry names, or that has another hash".into());
        }
        Ok(bundle)
    }

    fn leg(&self, revision: usize) -> Result<Leg, String> {
        let &Object::Started { until, .. } = self.object(revision)? else {
            return Err(format!("revision {revision} is not the start of an advance"));
        };
        let end = revision + 1;
        let reached = match (end < self.entries.len()).then(|| self.object(end)).transpose()? {
            Some(Object::Completed { result }) => Some(result.clone()),
            Some(_) => return Err(format!("revision {end} is not the end of an advance")),
            None => None,
        };
        Ok(Leg { request_id: self.entries[revision].event.request_id.clone(), until, reached })
    }

    fn object(&self, revision: usize) -> Result<&Object, String> {
        let object = self.objects.get(&self.entries[revision].event.event_hash);
        object.ok_or_else(|| format!("the object of revision {revision} is missing"))
    }
}

/// A plain map would keep the last of two objects with one key, and hide the other.
fn without_repeats<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Hash, Object>, D::Error> {
    struct Objects;

    impl<'de> de::Visitor<'de> for Objects {
        type Value = BTreeMap<Hash, Object>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map from hashes to events")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut objects = BTreeMap::new();
            while let Some((hash, object)) = map.next_entry::<Hash, Object>()? {
                if objects.insert(hash, object).is_some() {
                    return Err(de::Error::custom(format_args!("the key `{hash}` is repeated")));
                }
            }
            Ok(objects)
        }
    }

    deserializer.deserialize_map(Objects)
}
