//! A scenario with nothing left to defaults. Receipts store this, so it must stay readable.

use crewlab_source::canonical;
use serde_json::{Value, json};

use super::draft::Draft;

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
        let injects = self.injects.iter().map(|(_, event)| {
            canonical::json(&json!({
                "id": event.id, "at_ns": event.event_time_ns, "source_id": event.source_id,
                "kind": event.kind, "payload": event.payload, "geometry": event.geometry,
                "policy_labels": event.policy_labels, "priority": event.priority,
            }))
        });
        let rest = canonical::json(&json!({
            "id": self.id, "seed": self.seed,
            "clock": {
                "epoch_ns": self.epoch_ns, "tick_ns": self.tick_ns, "horizon_ns": self.horizon_ns,
            },
            "roles": roles.collect::<Value>(), "actors": actors.collect::<Value>(),
            "transitions": transitions.collect::<Value>(), "invariants": self.top.list("invariants"),
        }));
        // Events are joined as text: as one tree of values they would take ten times the memory.
        format!("{{\"injects\":[{}],{}", injects.collect::<Vec<_>>().join(","), &rest[1..])
    }
}
