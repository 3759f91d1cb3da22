//! A scenario with nothing left to defaults. Receipts store this, so it must stay readable.

use std::fmt::Write;

use crewlab_source::canonical;
use serde_json::{Value, json};

use super::draft::Draft;
use crate::event::Event;

impl Draft<'_> {
    pub(super) fn document(&self) -> String {
        let roles = self.roles.iter().map(|(_, role)| {
            let delivery = json!({
                "base_latency_ns": role.latency_ns, "jitter_ns": role.jitter_ns,
                "drop_probability": role.drop_probability,
                "ordering": if role.is_fifo { "fifo" } else { "network" },
            });
            json!({"id": role.id, "visibility": role.visibility, "delivery": delivery})
        });
        let actors = self.actors.iter().map(|actor| {
            let rules = actor.rules.iter().map(|(_, rule)| {
                json!({
                    "id": rule.id, "at_ns": rule.at_ns, "window_ns": rule.window_ns,
                    "when": rule.when, "then": rule.then, "otherwise": rule.otherwise,
                })
            });
            json!({"id": actor.id, "role": actor.role, "decision_rules": rules.collect::<Value>()})
        });
        let transitions = self.outages.iter().map(|(record, outage)| {
            json!({
                "id": record.get("id"), "kind": "outage", "from_ns": outage.from_ns,
                "to_ns": outage.to_ns, "source_id": outage.source_id, "roles": outage.roles,
                "params": record.get("params").unwrap_or(&json!({})),
            })
        });
        let rest = canonical::json(&json!({
            "id": self.id, "seed": self.seed,
            "clock": {
                "epoch_ns": self.epoch_ns, "tick_ns": self.tick_ns, "horizon_ns": self.horizon_ns,
            },
            "roles": roles.collect::<Value>(), "actors": actors.collect::<Value>(),
            "transitions": transitions.collect::<Value>(), "invariants": self.top.list("invariants"),
        }));
        // Events are written as text: as one tree of values they would take ten times the memory.
        let mut text = String::from(r#"{"injects":["#);
        for (at, (_, event)) in self.injects.iter().enumerate() {
            text.push_str(if at == 0 { "" } else { "," });
            write_event(event, &mut text);
        }
        text.extend(["],", &rest[1..]]);
        text.shrink_to_fit();
        text
    }
}

/// In canonical JSON, with no copy of what may be large.
fn write_event(event: &Event, out: &mut String) {
    let Event { id, kind, source_id, event_time_ns, priority, policy_labels, .. } = event;
    _ = write!(out, r#"{{"at_ns":{event_time_ns},"geometry":"#);
    canonical::write(&event.geometry, out);
    _ = write!(out, r#","id":{},"kind":{},"payload":"#, json!(id), json!(kind));
    canonical::write_map(&event.payload, out);
    let (labels, source) = (json!(policy_labels), json!(source_id));
    _ = write!(out, r#","policy_labels":{labels},"priority":{priority},"source_id":{source}}}"#);
}
