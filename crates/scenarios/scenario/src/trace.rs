//! A run as WORLDLINE's hashed trace, and as the bytes that a receipt's chain covers.

use crewlab_model::Chain;
use crewlab_source::canonical::{self, CHAIN_START};
use serde_json::{Map, Value, json};

use crate::event::Event;
use crate::fault::schedule_hash;
use crate::run::{Decision, ScenarioRun};

impl ScenarioRun<'_> {
    /// WORLDLINE's digest of the truth, the views, the decisions and the schedule.
    pub fn trace_digest(&self) -> String {
        let scenario = self.scenario();
        let mut views: Vec<(&str, String)> = (scenario.roles.iter().enumerate())
            .map(|(view, role)| (&*role.id, log_digest(self.view_events(view))))
            .collect();
        views.sort();
        let decisions = self.decisions().map(|decision| canonical::hash(&decision.to_json()));
        canonical::hash(&json!({
            "scenario_id": scenario.id,
            "seed": scenario.seed,
            "fault_schedule_hash": schedule_hash(self.schedule),
            "truth": log_digest(self.truth_events()),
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

    /// The whole run, as a WORLDLINE trace file holds it.
    pub fn trace(&self) -> Value {
        let scenario = self.scenario();
        let log = |events: Vec<Value>| json!({"digest": log_digest(events.iter().cloned()), "events": events});
        let views: Map<String, Value> = (scenario.roles.iter().enumerate())
            .map(|(view, role)| (role.id.clone(), log(self.view_events(view).collect())))
            .collect();
        json!({
            "scenario_id": scenario.id,
            "seed": scenario.seed,
            "branch_id": self.branch_id(),
            "fault_schedule_hash": schedule_hash(self.schedule),
            "truth": log(self.truth_events().collect()),
            "views": views,
            "decisions": self.decisions().map(|decision| decision.to_json()).collect::<Value>(),
            "clock_end": scenario.clock_end,
            "digest": self.trace_digest(),
            "scenario": scenario.document.parse::<Value>().expect("the document is JSON"),
        })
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
