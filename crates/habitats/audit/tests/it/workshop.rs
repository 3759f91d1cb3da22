//! A small world in which something of every kind happens.
//!
//! ```text
//!   S D 2 .     1, the courier, carries sparks from the source S to the depot D.
//!   B V 5 .     2 hears the depot and tells 5, who has the valve V pass them to a beacon.
//!   . . . .     3, the builder, builds 4 from a stock, and then talks to it.
//!   3 4 . #     One beacon is B, and 5 stands on the other.
//! ```

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Experiment, Fault, Limits, ValidExperiment};
use crewlab_trace::RunResult;
use serde_json::{Value, json};

pub(crate) fn experiment() -> Experiment {
    let at = |x: u16, y: u16| json!({ "x": x, "y": y });
    let beacon = |id: u16, position: Value, accepts: bool| {
        json!({ "id": id, "position": position, "accepts": accepts, "initial_charge": 9,
            "drain_every": 3, "drain_amount": 1, "spark_charge": 2, "required_deliveries": 1 })
    };
    let link = |id: u16, from: Value, to: u16, delay: u32| json!({ "id": id, "from": from, "to_cell": to, "to_port": 0, "delay": delay, "enabled": true });
    let edge = |tick: u32, blocked: bool| {
        json!({ "tick": tick, "event":
            { "kind": "edge_blocked", "edge": { "a": at(0, 0), "b": at(1, 0) }, "blocked": blocked } })
    };
    let sparks: Vec<_> = (1..=4).map(|id| json!({ "id": id, "bit": id % 2 == 1 })).collect();
    serde_json::from_value(json!({
        "version": 3, "seed": 7, "width": 4, "height": 4, "walls": [at(3, 3)],
        "sources": [{ "id": 1, "position": at(0, 0), "sparks": sparks }],
        "depots": [{ "id": 1, "position": at(1, 0), "capacity": 2 }],
        "beacons": [beacon(1, at(0, 1), false), beacon(2, at(2, 1), true)],
        "valves": [{ "id": 1, "position": at(1, 1), "depot": 1, "beacon_zero": 1, "beacon_one": 2,
            "enabled": true }],
        "cells": [cell(1, at(0, 0), courier()), cell(2, at(2, 0), listener()), cell(5, at(2, 1), keeper()), cell(3, at(0, 3), builder())],
        "links": [link(1, json!({ "kind": "depot", "id": 1 }), 2, 2),
            link(3, json!({ "kind": "cell", "id": 2, "port": 0 }), 5, 1)],
        "events": [edge(6, true), edge(8, false),
            { "tick": 17, "event": { "kind": "link_enabled", "id": 1, "enabled": false } },
            { "tick": 17, "event": { "kind": "clear_memory", "cell": 2 } }],
        "ticks": 20, "fuel": 9000, "activation_fuel": 128,
        "construction": {
            "stocks": [{ "id": 1, "position": at(0, 3), "units": [7, 8, 9] }],
            "blueprints": [{ "id": 1, "body": {
                "cell": cell(4, at(1, 3), vec![rule(json!([]), json!({ "kind": "wait" }))]),
                "links": [link(2, json!({ "kind": "cell", "id": 3, "port": 0 }), 4, 1)] } }] }
    }))
    .unwrap()
}

pub(crate) fn valid() -> ValidExperiment {
    experiment().validate(Limits::CREWLAB).unwrap()
}

pub(crate) fn record(experiment: &ValidExperiment, faults: &[Fault]) -> RunResult {
    Engine::new(experiment).record(&Schedule::new(experiment, faults).unwrap())
}

fn cell(id: u16, position: Value, rules: Vec<Value>) -> Value {
    json!({ "id": id, "position": position, "heading": "east", "mobile": true,
        "memory": [0, 0, 0, 0], "program": { "rules": rules } })
}

fn rule(when: Value, action: Value) -> Value {
    json!({ "when": when, "action": action })
}

fn is(kind: &str, value: bool) -> Value {
    json!({ "kind": kind, "value": value })
}

fn courier() -> Vec<Value> {
    let step = |direction: &str| json!({ "kind": "move", "direction": direction });
    let east = json!({ "kind": "heading", "direction": "east" });
    vec![
        rule(json!([is("at_source", true), is("carrying", false)]), json!({ "kind": "pickup" })),
        rule(json!([is("at_depot", true), is("carrying", true)]), json!({ "kind": "drop" })),
        rule(json!([is("at_source", true), east]), step("forward")),
        rule(json!([]), step("back")),
    ]
}

fn listener() -> Vec<Value> {
    let heard = json!({ "kind": "has_message", "port": 0, "value": true });
    let bit = json!({ "kind": "memory", "slot": 1 });
    vec![
        rule(json!([heard]), json!({ "kind": "take_message", "port": 0, "slot": 1 })),
        rule(json!([]), json!({ "kind": "send", "port": 0, "bit": bit })),
    ]
}

fn keeper() -> Vec<Value> {
    let route = json!({ "kind": "route", "valve": 1, "bit": { "kind": "message", "port": 0 } });
    vec![json!({ "when": [], "action": route, "remember": { "slot": 3, "value": 5 } })]
}

fn builder() -> Vec<Value> {
    let stage = |stage: &str| json!([{ "kind": "assembly_stage", "blueprint": 1, "stage": stage }]);
    let bit = json!({ "kind": "constant", "value": true });
    vec![
        rule(json!([is("has_material", false)]), json!({ "kind": "gather_material", "stock": 1 })),
        rule(stage("born"), json!({ "kind": "send", "port": 0, "bit": bit })),
        rule(stage("ready"), json!({ "kind": "activate", "blueprint": 1 })),
        rule(json!([]), json!({ "kind": "build", "blueprint": 1 })),
    ]
}
