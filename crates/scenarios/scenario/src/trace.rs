//! A run as WORLDLINE's hashed trace, and as the bytes that a receipt's chain covers.

use crewlab_model::Chain;
use crewlab_source::canonical::{self, CHAIN_START};
use crewlab_source::streamed;
use indexmap::IndexMap;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::event::Event;
use crate::fault::schedule_hash;
use crate::run::{Decision, ScenarioRun};

impl ScenarioRun<'_> {
    /// WORLDLINE's digest of the truth, the views, the decisions and the schedule.
    pub fn trace_digest(&self) -> String {
        let (truth, views) = self.log_digests();
        self.digest_of(&truth, &views)
    }

    /// The digest of the truth, and that of each role's view.
    fn log_digests(&self) -> (String, Vec<String>) {
        let views = (0..self.scenario().roles.len()).map(|view| log_digest(self.view_events(view)));
        (log_digest(self.truth_events()), views.collect())
    }

    fn digest_of(&self, truth: &str, views: &[String]) -> String {
        let scenario = self.scenario();
        let mut views: Vec<_> = scenario.roles.iter().map(|role| &role.id).zip(views).collect();
        views.sort();
        let decisions = self.decisions().map(|decision| canonical::hash(&decision.to_json()));
        canonical::hash(&json!({
            "scenario_id": scenario.id,
            "seed": scenario.seed,
            "fault_schedule_hash": schedule_hash(self.schedule),
            "truth": truth,
            "views": views,
            "decisions": decisions.collect::<Value>(),
        }))
    }

    /// WORLDLINE's name for this branch: `root`, or `root/` and the schedule's hash.
    pub(crate) fn branch_id(&self) -> String {
        match self.schedule {
            [] => "root".into(),
            schedule => format!("root/{}", schedule_hash(schedule)),
        }
    }

    /// The whole run, as a WORLDLINE trace file holds it. Its events are made as they are written.
    pub fn trace(&self) -> impl Serialize {
        Trace(self)
    }

    /// Records each delivery and then each decision of an instant, as canonical JSON.
    pub(crate) fn record(&self, chain: &mut Chain) {
        if !chain.is_on() {
            return;
        }
        let scenario = self.scenario();
        let mut deliveries: Vec<_> = (scenario.roles.iter().enumerate())
            .flat_map(|(view, role)| self.views.view(view).map(move |got| (role, got)))
            .collect();
        deliveries.sort_by_key(|(_, got)| got.at_ns);
        let mut write = |at_ns: i64, entry: Value| {
            chain.record(at_ns.max(0) as u64, canonical::json(&entry).as_bytes());
        };
        let mut decisions = self.decisions().peekable();
        for (role, got) in deliveries {
            while let Some(made) = decisions.next_if(|next| next.rule().at_ns < got.at_ns) {
                write(made.rule().at_ns, made.to_json());
            }
            write(got.at_ns, json!([role.id, got.event.to_json(&scenario.id, Some(got.at_ns))]));
        }
        decisions.for_each(|made| write(made.rule().at_ns, made.to_json()));
    }

    fn truth_events(&self) -> impl Iterator<Item = Value> {
        self.scenario().truth.iter().map(|event| event.to_json(&self.scenario().id, None))
    }

    fn view_events(&self, view: usize) -> impl Iterator<Item = Value> {
        self.views.view(view).map(|got| got.event.to_json(&self.scenario().id, Some(got.at_ns)))
    }
}

struct Trace<'a>(&'a ScenarioRun<'a>);

#[derive(Serialize)]
struct Log<'a, E> {
    digest: &'a str,
    events: E,
}

#[derive(Serialize)]
struct Document<I> {
    injects: I,
    #[serde(flatten)]
    rest: IndexMap<String, Value>,
}

impl Serialize for Trace<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (run, scenario) = (self.0, self.0.scenario());
        let (truth, digests) = run.log_digests();
        let views: IndexMap<_, _> = (scenario.roles.iter().zip(&digests).enumerate())
            .map(|(view, (role, digest))| {
                (&role.id, Log { digest, events: streamed(run.view_events(view)) })
            })
            .collect();
        let mut parts: IndexMap<String, &RawValue> = part(&scenario.document);
        let injects: Vec<&RawValue> =
            parts.shift_remove("injects").map_or(Vec::new(), |all| part(all.get()));
        let document = Document {
            injects: streamed(injects.iter().map(|inject| part::<Value>(inject.get()))),
            rest: parts.into_iter().map(|(key, value)| (key, part(value.get()))).collect(),
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("scenario_id", &scenario.id)?;
        map.serialize_entry("seed", &scenario.seed)?;
        map.serialize_entry("branch_id", &run.branch_id())?;
        map.serialize_entry("fault_schedule_hash", &schedule_hash(run.schedule))?;
        map.serialize_entry(
            "truth",
            &Log { digest: &truth, events: streamed(run.truth_events()) },
        )?;
        map.serialize_entry("views", &views)?;
        map.serialize_entry("decisions", &streamed(run.decisions().map(Decision::to_json)))?;
        map.serialize_entry("clock_end", &scenario.clock_end)?;
        map.serialize_entry("digest", &run.digest_of(&truth, &digests))?;
        map.serialize_entry("scenario", &document)?;
        map.end()
    }
}

fn part<'a, T: Deserialize<'a>>(json: &'a str) -> T {
    serde_json::from_str(json).expect("this is part of a scenario's own JSON")
}

impl Decision<'_> {
    fn to_json(self) -> Value {
        let rule = self.rule();
        let mut event =
            Event::new(rule.decision_id(), "decision".into(), rule.actor.clone(), rule.at_ns);
        let known: Value = self.known().map(|got| &*got.event.id).collect();
        event.payload.extend(
            [
                ("actor", json!(rule.actor)),
                ("rule_id", json!(rule.id)),
                ("option", json!(self.option())),
                ("at_ns", json!(rule.at_ns)),
                ("predicate_value", json!(self.answer().as_ref().ok())),
                ("known_event_ids", known),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );
        event.to_json(&self.run.scenario().id, Some(rule.at_ns))
    }
}

fn log_digest(events: impl Iterator<Item = Value>) -> String {
    events
        .fold(CHAIN_START.into(), |chain, event| canonical::link(&chain, &canonical::hash(&event)))
}
