//! What one branch costs to judge, beside what its hashed trace costs, as scenarios grow.

use std::hint::black_box;
use std::time::Duration;

use crewlab_model::Model;
use crewlab_scenario::{Bounds, Intervention, Invariants, Scenario, ScenarioModel};
use crewlab_source::Source;
use criterion::{BenchmarkId, Criterion};
use serde_json::{Value, json};

/// One event a second for three roles. A tenth are alarms, of which a tenth are withdrawn. The rule
/// is one alarm short of acting, so that faults matter.
fn text(events: usize) -> String {
    let inject = |n: usize| {
        let (kind, payload) = match (n % 100, n % 10) {
            (11, _) => ("correction", json!({"corrects": format!("e{}", n - 1)})),
            (_, 0) => ("alarm", json!({"level": 5, "site": "north"})),
            _ => ("reading", json!({"value": n as f64 / 8.0, "unit": "kPa", "ok": true})),
        };
        let (id, at, source) = (format!("e{n}"), format!("{n}s"), format!("s{}", n % 7));
        json!({"id": id, "at_ns": at, "source_id": source, "kind": kind, "payload": payload})
    };
    let role = |id| json!({"id": id, "delivery": {"base_latency_ns": "2s", "jitter_ns": "1s"}});
    let standing = events.div_ceil(10) - (events - 11).div_ceil(100);
    let when = format!("count(kind='alarm', payload.level>=3, not_corrected) > {standing}");
    let at = format!("{}s", events + 10);
    let rule = json!({"id": "r", "at_ns": at, "window_ns": at, "when": when, "then": "a", "otherwise": "b"});
    json!({
        "id": "bench", "seed": 1, "clock": {"horizon_ns": "9h"},
        "roles": [role("desk"), role("field"), role("audit")],
        "actors": [{"id": "clerk", "role": "desk", "decision_rules": [rule]}],
        "injects": (0..events).map(inject).collect::<Value>(),
    })
    .to_string()
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let late = json!([{"op": "delay", "target": {"event_id": "e11"}, "params": {"by_ns": "8h"}}]);
    let late: Vec<Intervention> = serde_json::from_value(late).expect("the schedule is valid");
    for events in [40, 1_000, 10_000] {
        let source = Source::new("bench.yaml", text(events));
        let read = || Scenario::read(&source).expect("the scenario is valid");
        let model =
            ScenarioModel::new(read(), Invariants::default()).expect("it lists no invariants");
        let mut measure = |name, work: &dyn Fn()| {
            criterion.bench_with_input(BenchmarkId::new(name, events), &(), |bencher, ()| {
                bencher.iter(work)
            });
        };
        measure("judge", &|| drop(black_box(model.judge(&late))));
        measure("trace_digest", &|| {
            drop(black_box(model.play(&late).map(|run| run.trace_digest())))
        });
        measure("read", &|| drop(black_box(read())));
        measure("explore", &|| {
            drop(black_box(model.explore(&Bounds::default(), Default::default())))
        });
    }
    criterion.final_summary();
}
