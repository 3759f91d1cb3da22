//! Small protocols whose every reply is drawn from a seed.

use std::hash::BuildHasher;

use crewlab_protocol::{Description, Error, Event, Name, Program, Reply, Request};
use serde_json::{Value, json};

/// A hub and two twins. The twins run the same code, and if `is_symmetric` nobody can tell them apart.
pub(crate) struct Generated {
    seed: u64,
    is_symmetric: bool,
    description: Description,
    twins: [Vec<Name>; 1],
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % bound
    }

    fn one_in(&mut self, bound: u64) -> bool {
        self.below(bound) == 0
    }
}

impl Generated {
    pub(crate) fn new(seed: u64, is_fifo: bool, is_symmetric: bool) -> Self {
        let both = |make: fn(&str) -> Value| json!([make("a"), make("b")]);
        let description = json!({
            "protocol": 1, "name": "generated", "network": if is_fifo { "fifo" } else { "unordered" },
            "nodes": ["a", "hub", "b"], "monitors": ["safe", "live"],
            "watchdogs": both(|twin| json!({"node": twin, "name": "dog", "peer": "hub"})),
            "forgeries": both(|twin| json!({"src": twin, "dest": "hub", "body": 2})),
            "sometimes": if seed.is_multiple_of(5) { json!(["rare"]) } else { json!([]) },
        });
        let description = serde_json::from_str(&description.to_string()).unwrap();
        Self { seed, is_symmetric, description, twins: [vec!["a".into(), "b".into()]] }
    }

    fn dice(&self, about: &Value) -> Dice {
        Dice(foldhash::quality::FixedState::with_seed(self.seed).hash_one(about.to_string()))
    }

    fn node(&self, Request { who, state, disk, event }: &Request) -> Value {
        let (who, state) = (&**who, state.to_value());
        let (src, trigger) = match event {
            Event::Message { src, body } => (Some(&**src), body.to_value()),
            Event::Timer { name } => (None, json!(name)),
            _ => (None, Value::Null),
        };
        let role = if self.is_symmetric && who != "hub" { "twin" } else { who };
        let from = src.map(|src| (src == who, src == "hub", state["last"] == src));
        let dice = &mut self.dice(&json!([role, state["n"], disk.to_value(), trigger, from]));
        let reply = |dice: &mut Dice| {
            if !trigger.is_null() && dice.one_in(60) {
                return if dice.one_in(3) {
                    json!({"error": "oops"})
                } else {
                    json!({"bound": "far"})
                };
            }
            // One message begets at most one, so the network stays small.
            let dest = match (who, dice.below(3)) {
                ("hub", 0) => state["last"].as_str(),
                ("hub", _) => src,
                (_, 0) => src,
                _ => Some("hub"),
            };
            let body = dice.below(2);
            let send: Vec<_> = match dest {
                None if trigger.is_null() && dice.one_in(3) => vec!["a", "b"],
                dest => dest.filter(|_| dice.below(5) < 3).into_iter().collect(),
            };
            let send: Vec<_> =
                send.iter().map(|dest| json!({"dest": dest, "body": body})).collect();
            let facts: Vec<_> = dice.one_in(3).then(|| dice.below(3)).into_iter().collect();
            let timer = if who != "hub" && dice.one_in(2) { "dog" } else { "tick" };
            let mut reply = json!({
                "state": {"n": dice.below(2), "last": src.filter(|_| who == "hub")}, "send": send, "facts": facts,
                "set": if dice.one_in(5) { vec![timer] } else { vec![] },
                "cancel": if dice.one_in(3) { vec![timer] } else { vec![] },
            });
            if dice.one_in(8) {
                reply["disk"] = json!(1);
            }
            if dice.one_in(4) {
                reply["cuts"] = json!([{"facts": facts}, {"facts": facts, "send": send.get(..1).unwrap_or_default()}]);
            }
            reply
        };
        if dice.one_in(8) { json!({"either": [reply(dice), reply(dice)]}) } else { reply(dice) }
    }

    fn monitor(&self, Request { who, state, event, .. }: &Request) -> Value {
        let heard = match event {
            Event::Start => return json!({"state": 0}),
            Event::Fact { body, .. } => body.to_value(),
            Event::Crash { .. } => json!("crash"),
            _ => json!("kill"),
        };
        let dice = &mut self.dice(&json!([who, state.to_value(), heard]));
        let mut reply = json!({"state": dice.below(2)});
        match (&**who, dice.below(12)) {
            ("safe", 0) => reply["fail"] = json!("it broke"),
            ("safe", 1..4) if self.seed.is_multiple_of(5) => reply["seen"] = json!(["rare"]),
            ("live", 0..2) => reply["owes"] = json!("something"),
            ("live", 2..10) => reply["owes"] = Value::Null,
            _ => {}
        }
        reply
    }
}

impl Program for Generated {
    fn description(&self) -> &Description {
        &self.description
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        let answer = |request: &&Request| {
            let is_node = self.description.node(&request.who).is_some();
            let reply = if is_node { self.node(request) } else { self.monitor(request) };
            serde_json::from_str(&reply.to_string()).unwrap()
        };
        Ok(requests.iter().map(answer).collect())
    }

    fn interchangeable(&self) -> &[Vec<Name>] {
        &self.twins
    }
}
