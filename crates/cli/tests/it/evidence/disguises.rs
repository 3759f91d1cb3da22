//! Artifacts that answer to the names in a policy, and mean something else by them.

use super::claims::PING;
use super::{BROKEN, FROST, Release};
use crate::colonies::YARD;

/// A world that keeps one easy promise, under any id.
fn world(id: &str) -> String {
    format!(
        "ticks = 2\nmap = \"A\"\n[cells.a]\nat = \"A\"\nprogram = \"slot x\\ndo wait\"\n\
         [promises]\n\"{id}\" = \"eventually a.x is 0 by tick 2\"\n"
    )
}

#[test]
fn nothing_passes_in_place_of_the_vacuity_check() {
    let release = Release::new();
    release.policy(r#"checks: [{id: a, run: "{artifact}", truth: truth.yaml, not_vacuous: true}]"#);
    let lazy = FROST.replace("WHEN", "count(kind='frost') >= 99");
    assert_eq!(
        release.write("frost.yaml", &lazy).decision(),
        "vacuous_repair wrong_decision missing"
    );
    for entry in ["{id: decision.not_vacuous, version: 1, kind: decision}", "decision.not_vacuous"]
    {
        release.write("frost.yaml", &format!("{lazy}invariants: [{entry}]"));
        assert_eq!(release.evidence("report -o report.json").error_code(), "reserved_id");
    }
}

#[test]
fn a_built_in_invariant_keeps_its_meaning() {
    let release = Release::new();
    let broken = FROST.replace("WHEN", BROKEN);
    release.write("gate/before.yaml", &broken);
    release.write("echo.json", r#"[{"op": "duplicate", "target": {"event_id": "cold"}}]"#);
    release.lab.run("genome extract gate/before.yaml --schedule echo.json -o gate/g.json").exits(0);
    let easy = "{id: decision.consistent_with_truth, version: 1, kind: ordering}";
    release.write("frost.yaml", &format!("{broken}invariants: [{easy}]"));
    for check in [
        r#"explore: "{artifact}", bounds: {kinds: [duplicate]}, verdicts: [decision.consistent_with_truth]"#,
        r#"challenge: g.json, reproduces_on: [before.yaml], resisted_by: ["{artifact}"]"#,
    ] {
        let decision =
            release.policy(&format!("checks: [{{id: a, truth: before.yaml, {check}}}]")).decision();
        assert!(decision.starts_with("self_judged"), "{check}: {decision}");
    }
}

#[test]
fn a_world_does_not_pass_for_a_colony() {
    let mut release = Release::new();
    release.target = "--artifact camp.toml".to_owned();
    let policy =
        |pin| format!(r#"checks: [{{id: a, run: "{{artifact}}", verdicts: [consent]{pin}}}]"#);
    assert_eq!(
        release.write("camp.toml", YARD).policy(&policy("")).decision(),
        "self_judged missing"
    );
    assert_eq!(release.policy(&policy(", pin: {model: colony}")).decision(), "authorized");
    release.write("camp.toml", &world("consent"));
    assert_eq!(release.decision(), "self_judged input_mismatch missing");
}

#[test]
fn a_colony_that_stops_before_its_agreements_end_is_not_proved() {
    let mut release = Release::new();
    release.target = "--artifact camp.toml".to_owned();
    let bounds = "{kinds: [drop], max_faults: 1}";
    release.policy(&format!(
        r#"checks: [{{id: a, explore: "{{artifact}}", pin: {{model: colony}}, bounds: {bounds}}}]"#
    ));
    release.write("camp.toml", &format!("ticks = 24\n{YARD}"));
    release.lab.run("run camp.toml").exits(0);
    assert_eq!(release.decision(), "unknown_result missing");

    let explore = "explore camp.toml --kinds drop --max-faults 1";
    assert!(release.lab.run(explore).exits(3).stdout.contains("raise `ticks`"));
    for shard in 1..=2 {
        release.lab.run(&format!("{explore} --shard {shard}/2 -o {shard}.json")).exits(3);
    }
    let merged = release.lab.run("explore --merge 1.json 2.json --format json").exits(3);
    assert_eq!(merged.json()["result"], "undecided");
    assert_eq!(release.write("camp.toml", YARD).decision(), "authorized");
}

#[test]
fn an_assumption_is_invalidated_however_it_is_spelt() {
    let release = Release::new();
    assert_eq!(release.decision(), "authorized");
    for name in ["max-faults", "'Max faults'", "max_faults:1", "copies"] {
        let flag = format!("--invalidate-assumption {name}");
        assert_eq!(release.authorize(&flag), "assumption_invalidated", "{name}");
    }
}

#[test]
fn check_reads_policies_and_invariants() {
    let release = Release::new();
    let said = release.lab.run("check gate/policy.yaml gate/invariants.yaml").exits(0).stdout;
    assert!(said.contains("the release policy") && said.contains("right, prompt"), "{said}");
    release.policy("checks: [{id: a}]");
    assert_eq!(
        release.lab.run("check gate/policy.yaml --format json").error_code(),
        "invalid_policy"
    );
}

#[test]
fn a_proof_that_leaves_some_schedules_unsettled_is_no_proof() {
    let mut release = Release::new();
    release.target = "--artifact ping.toml".to_owned();
    release.write("ping.toml", &PING.replace("EVERY", "5"));
    // If the one message is lost, there is nothing to judge this by.
    let promise = "whenever listener.heard is 1, eventually listener.heard is 1 within 1 ticks";
    release.write("gate/contract.toml", &format!("[promises]\nkept = '{promise}'"));
    for (faults, expected) in [(0, "authorized"), (2, "unknown_result")] {
        release.policy(&format!(
            r#"checks: [{{id: a, explore: "{{artifact}}", contract: contract.toml, bounds: {{kinds: [drop], max_faults: {faults}}}}}]"#
        ));
        assert!(release.decision().contains(expected), "{faults}");
    }
}
