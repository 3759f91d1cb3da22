//! Genomes, from our own scenarios to generated ones that share no name with them.

use crewlab_model::Outcome;
use crewlab_scenario::{DECISIONS_AGREE, Genome, ScenarioModel, Transfer};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::common::{desk, faults, fixture, model};

const PAIRS: usize = 120;

fn genome(name: &str, schedule: &str) -> Genome {
    let genome = Genome::extract(&fixture(name), &faults(schedule), DECISIONS_AGREE).unwrap();
    serde_json::from_value(json!(genome)).unwrap()
}

fn late_retraction() -> Genome {
    genome("vaccine-fridge", "{op: delay, target: {event_id: retraction}, params: {by_ns: 5m}}")
}

#[derive(Clone, Copy, Debug)]
enum Weakness {
    LateCorrection,
    LostReply,
    Repeat,
    SkewedSource,
}

/// The names and numbers that a susceptible scenario and its twin share.
#[derive(Clone, Debug)]
struct Design {
    names: Vec<String>,
    seed: u32,
    needed: usize,
    noise: usize,
    latency_s: u32,
}

impl Design {
    fn any() -> impl Strategy<Value = Self> {
        let names =
            proptest::collection::btree_set("[a-z]{7}", 9).prop_map(Vec::from_iter).prop_shuffle();
        (names, any::<u32>(), 2..5usize, 0..12usize, 0..30u32).prop_map(
            |(names, seed, needed, noise, latency_s)| Self {
                names,
                seed,
                needed,
                noise,
                latency_s,
            },
        )
    }

    /// A twin has one spare of whatever its sibling hangs on. The weak rule sits beside a sturdy
    /// one that may sort first.
    fn build(&self, weakness: Weakness, is_immune: bool) -> ScenarioModel {
        let [kind, reply, field, role, source, noise, weak, sturdy, spare] = &self.names[..] else {
            unreachable!()
        };
        let mut injects: Vec<Value> = Vec::new();
        let mut add = |kind: &str, source: &str, payload: Value| {
            let (id, at) =
                (format!("{spare}{}", injects.len()), format!("{}s", 20 + 9 * injects.len()));
            injects.push(json!({"id": id, "at_ns": at, "kind": kind, "source_id": source, "payload": payload}));
        };
        let (counted, copies) =
            (format!("kind='{kind}', payload.{field}>5"), 1 + usize::from(is_immune));
        let (reports, when) = match weakness {
            Weakness::LateCorrection => {
                (self.needed, format!("count({counted}, not_corrected) >= {}", self.needed))
            }
            Weakness::LostReply => (1, format!("acknowledged({counted}, ack_kind='{reply}')")),
            Weakness::Repeat if is_immune => (self.needed - 1, format!("exists({counted})")),
            Weakness::Repeat => {
                (self.needed - 1, format!("count({counted}) = {}", self.needed - 1))
            }
            Weakness::SkewedSource => {
                (self.needed + copies - 1, format!("count({counted}) >= {}", self.needed))
            }
        };
        (0..reports).for_each(|n| add(kind, &format!("{source}{n}"), json!({field: 7})));
        add(kind, source, json!({field: 2}));
        (0..self.noise + 2).for_each(|n| add(noise, &format!("{noise}{n}"), json!({})));
        (0..copies).for_each(|_| match weakness {
            Weakness::LateCorrection => {
                add("correction", source, json!({"corrects": format!("{spare}0")}))
            }
            Weakness::LostReply => add(reply, source, json!({"acknowledges": format!("{spare}0")})),
            Weakness::Repeat | Weakness::SkewedSource => {}
        });
        let rule = |id, when| json!({"id": id, "at_ns": "5m", "window_ns": "5m", "when": when, "then": "a", "otherwise": "b"});
        let delivery = json!({"base_latency_ns": format!("{}s", self.latency_s), "jitter_ns": "20s", "ordering": "network"});
        let rules = [rule(weak, when), rule(sturdy, format!("exists(kind='{noise}')"))];
        model(
            &json!({
                "id": weak, "seed": self.seed, "clock": {"horizon_ns": "20m"}, "injects": injects,
                "roles": [{"id": role, "delivery": delivery}],
                "actors": [{"id": spare, "role": role, "decision_rules": rules}],
            })
            .to_string(),
        )
    }
}

#[test]
fn a_genome_breaks_every_susceptible_scenario_and_no_immune_twin() {
    let genomes = [
        (Weakness::LateCorrection, late_retraction()),
        (Weakness::LostReply, genome("track-closure", "{op: drop, target: {event_id: blocked}}")),
        (Weakness::Repeat, genome("card-freeze", "{op: duplicate, target: {event_id: wrong-pin}}")),
        (
            Weakness::SkewedSource,
            genome(
                "track-closure",
                "{op: clock_skew, params: {source_id: signaller, offset_ns: 9m}}",
            ),
        ),
    ];
    let mut runner = TestRunner::deterministic();
    for _ in 0..PAIRS {
        let design = Design::any().new_tree(&mut runner).unwrap().current();
        for (weakness, genome) in &genomes {
            let pair = [false, true].map(|is_immune| design.build(*weakness, is_immune));
            let reproduced =
                pair.each_ref().map(|model| genome.challenge(model).unwrap().reproduced);
            assert_eq!(reproduced, [true, false], "{weakness:?} {design:?}");
            assert_eq!(pair[1].not_vacuous().result, crewlab_model::Outcome::Pass);
        }
    }
}

#[test]
fn names_are_tried_first_and_structure_needs_none() {
    assert_eq!(
        late_retraction().challenge(&fixture("card-freeze")).unwrap().transfer,
        Some(Transfer::Names)
    );
    let repeat = genome("card-freeze", "{op: duplicate, target: {event_id: wrong-pin}}");
    let challenge = repeat.challenge(&fixture("vaccine-fridge")).unwrap();
    assert_eq!(
        (challenge.preconditions_met, challenge.transfer),
        (false, Some(Transfer::Structure))
    );
}

#[test]
fn a_genome_with_no_structure_of_ours_still_transfers() {
    let mut foreign = genome("card-freeze", "{op: duplicate, target: {event_id: wrong-pin}}");
    foreign.origin.clear();
    assert!(foreign.challenge(&fixture("vaccine-fridge")).unwrap().reproduced);
}

#[test]
fn only_a_failure_has_a_genome() {
    let refusal = Genome::extract(&fixture("card-freeze"), &[], DECISIONS_AGREE).unwrap_err();
    assert_eq!(refusal.code, "schedule_not_failing");
}

#[test]
fn a_challenge_that_cannot_try_every_fit_is_no_resistance() {
    let reports = |count: usize| {
        let events: Vec<String> = (0..count).map(|at| format!("e{at} 20 seen")).collect();
        desk("exists(kind='seen')", &Vec::from_iter(events.iter().map(String::as_str)), "")
    };
    let drops = (0..3).map(|at| format!("{{op: drop, target: {{event_id: e{at}}}}}"));
    let drops = faults(&Vec::from_iter(drops).join(", "));
    let genome = Genome::extract(&reports(3), &drops, DECISIONS_AGREE).unwrap();
    assert_eq!(genome.challenge(&reports(4)).unwrap().outcome, Outcome::Pass);
    // Three steps fit 22 events in 10,648 ways.
    assert_eq!(genome.challenge(&reports(22)).unwrap().outcome, Outcome::Unknown);
}
