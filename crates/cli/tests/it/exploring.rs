//! `explore` and `shrink` on habitats.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::common::{Lab, checkout};

/// One question is asked at each of `asks` ticks, and one that gets through is enough.
fn world(asks: u8, promises: &str) -> String {
    format!(
        r#"ticks = 12
map = "A B"
[cells.asker]
at = "A"
program = """
counter asked to {asks}
port peer
when asked is {asks} do wait
do send 1 to peer then count asked
"""
[cells.helper]
at = "B"
program = """
slot heard
port peer
when message from peer is 0 do turn left
when message from peer do take peer into heard
"""
[links]
line = {{ from = "asker.peer", to = "helper.peer" }}
[promises]
heard = "eventually helper.heard is 1 by tick 6"
{promises}
"#
    )
}

fn lab() -> Lab {
    let lab = Lab::new();
    lab.write("once.toml", world(1, "")).write("thrice.toml", world(3, ""));
    lab
}

fn explore(lab: &Lab, arguments: &str, exit: i32) -> Value {
    lab.run(&format!("explore {arguments} --format json")).exits(exit).json()
}

#[test]
fn a_break_is_told_beside_the_run_with_no_fault() {
    insta::assert_snapshot!(lab().run("explore once.toml --kinds drop,flip").exits(1).stdout);
}

#[test]
fn a_proof_states_its_space_its_tolerance_and_what_was_never_used() {
    insta::assert_snapshot!(
        lab().run("explore thrice.toml --kinds drop,outage --max-delay 1").exits(0).stdout
    );
}

#[test]
fn each_bound_narrows_the_space() {
    let lab = lab();
    for (bounds, exit) in [
        ("once.toml --kinds delay --max-faults 1 --max-delay 4", 0),
        ("once.toml --kinds delay --max-faults 1 --max-delay 5", 1),
        ("once.toml --kinds delay --max-faults 2 --max-delay 3", 1),
        ("once.toml --kinds delay --max-faults 2 --max-delay 3 --per-message 1", 0),
        ("thrice.toml --kinds DROP --max-faults any", 1),
        ("thrice.toml --kinds drop --max-faults any --reliable-after 2", 0),
        ("thrice.toml --kinds outage --links line", 1),
        ("thrice.toml --kinds outage --reliable-after 2", 0),
        ("once.toml --kinds drop --verdicts service", 0),
    ] {
        explore(&lab, bounds, exit);
    }
}

#[test]
fn all_counts_the_schedules_that_fail() {
    let found = explore(&lab(), "thrice.toml --kinds drop --max-faults any --all --tolerance", 1);
    assert_eq!((&found["schedules"], &found["failing"]), (&json!("8"), &json!("1")));
    assert_eq!(found["counterexamples"][0]["schedule"].as_array().unwrap().len(), 3);
    assert_eq!(found["tolerance"], json!([{"kind": "drop", "survives": 2, "exact": true}]));
}

#[test]
fn a_sometimes_promise_needs_one_run_that_meets_it() {
    let lab = Lab::new();
    lab.write("w.toml", world(3, "garbled = \"sometimes helper receives 0 from peer\""));
    let vacuous = explore(&lab, "w.toml --kinds drop", 3);
    assert_eq!((&vacuous["result"], &vacuous["unmet"]), (&json!("undecided"), &json!(["garbled"])));
    let met = explore(&lab, "w.toml --kinds flip", 0);
    assert_eq!((&met["unmet"], &met["unused"]), (&json!([]), &json!([])));
}

#[test]
fn kept_schedules_replay_and_rerun_as_a_regression_suite() {
    let lab = lab();
    let printed = lab.run("explore once.toml --kinds drop,flip --keep 'my kept'").exits(1).stdout;
    let replays: Vec<&str> = printed.lines().filter(|line| line.contains("crewlab run")).collect();
    assert_eq!(replays.len(), 2);
    replays.iter().for_each(|replay| drop(lab.shell(replay).exits(1)));
    lab.run("explore once.toml --rerun 'my kept'").exits(1);
    assert_eq!(explore(&lab, "thrice.toml --rerun 'my kept'", 0)["schedules"][1]["result"], "pass");
    fs::create_dir(lab.path("empty")).unwrap();
    assert_eq!(
        lab.run("explore once.toml --rerun empty --format json").error_code(),
        "invalid_input"
    );
}

#[test]
fn shrinking_removes_faults_and_weakens_the_rest() {
    let lab = lab();
    let long = json!([
        {"kind": "crash", "cell": 2, "tick": 0},
        {"kind": "delay", "link": 1, "tick": 1, "by": 4_000_000_000_u32},
        {"kind": "duplicate", "link": 1, "tick": 1, "after": 3},
    ]);
    lab.write("long.json", long.to_string()).write("none.json", "[]");
    let shrunk = lab.run("shrink once.toml --schedule long.json -o short.json --format json");
    assert_eq!(
        shrunk.exits(0).json()["schedule"],
        json!([{"kind": "delay", "link": 1, "tick": 1, "by": 5}])
    );
    lab.run("run once.toml --schedule short.json").exits(1);
    let passing = lab.run("shrink once.toml --schedule none.json --format json");
    assert_eq!(passing.error_code(), "schedule_not_failing");
}

#[test]
fn shards_merge_in_any_order_and_only_when_all_are_there() {
    let lab = lab();
    for number in 1..=3 {
        let shard = explore(&lab, &format!("thrice.toml --shard {number}/3 -o {number}.json"), 3);
        assert_eq!(shard["result"], "undecided");
    }
    let merged = explore(&lab, "--merge 3.json 1.json 2.json -o a.json", 0);
    explore(&lab, "--merge 1.json 2.json 3.json -o b.json", 0);
    assert_eq!(fs::read(lab.path("a.json")).unwrap(), fs::read(lab.path("b.json")).unwrap());
    let whole = explore(&lab, "thrice.toml", 0);
    for key in ["result", "space", "schedules", "verdicts", "unused"] {
        assert_eq!(merged[key], whole[key], "{key}");
    }
    lab.run("explore thrice.toml --shard 3/3 --kinds drop -o other.json").exits(3);
    for shards in ["1.json 2.json", "1.json 2.json 2.json", "1.json 2.json other.json"] {
        let refused = lab.run(&format!("explore --merge {shards} --format json"));
        assert_eq!(refused.error_code(), "shard_mismatch");
    }
}

#[test]
fn a_saved_exploration_of_version_1_still_opens() {
    let lab = Lab::new();
    fs::copy(
        checkout().join("crates/cli/tests/it/golden/exploration-v1.json"),
        lab.path("old.json"),
    )
    .unwrap();
    let found = explore(&lab, "--merge old.json", 1);
    assert_eq!(
        found["counterexamples"][0]["schedule"],
        json!([{"kind": "drop", "link": 1, "tick": 1}])
    );
}

#[test]
fn sampling_breaks_but_never_proves() {
    let lab = lab();
    let drawn = |world: &str, exit| {
        explore(&lab, &format!("{world} --strategy guided --seed 3 --budget 50"), exit)
    };
    assert_eq!(drawn("once.toml", 1)["counterexamples"][0]["minimal"], true);
    assert_eq!(drawn("thrice.toml", 3)["runs"], 51);
}

#[test]
fn a_seed_is_refused_where_nothing_is_drawn() {
    assert_eq!(
        Lab::new().run("explore example:errand --seed 3 --format json").error_code(),
        "usage"
    );
}

#[test]
fn a_budget_that_runs_out_is_undecided() {
    let huge = "example:errand --kinds duplicate --max-faults any --per-message 9";
    for (budget, reason) in
        [("--seconds 0", "time"), ("--memory 1", "memory"), ("--budget 900", "steps")]
    {
        let found = explore(&Lab::new(), &format!("{huge} {budget}"), 3);
        assert_eq!((&found["result"], &found["stopped"]), (&json!("undecided"), &json!(reason)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_gives_what_was_covered() {
    let lab = Lab::new();
    let endless = "explore example:errand --kinds duplicate --max-faults any --per-message 9 --seconds 60 --format json";
    let child = lab.command(endless).stdout(Stdio::piped()).spawn().unwrap();
    let catches_interrupts = || {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 0b10 != 0
    };
    (0..6000)
        .take_while(|_| !catches_interrupts())
        .for_each(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
    lab.shell(&format!("kill -INT {}", child.id())).exits(0);
    let ran: crate::common::Ran = child.wait_with_output().unwrap().into();
    assert_eq!(ran.exits(3).json()["stopped"], "cancelled");
}

#[test]
fn bounds_that_do_not_fit_are_refused_with_the_fix() {
    let lab = lab();
    let refusals = [
        "--kinds dorp",
        "--links lien",
        "--links 9",
        "--max-delay 0",
        "--max-delay 99999",
        "--verdict herd",
        "--roles a",
    ]
    .map(|flags| {
        format!("{flags}\n{}", lab.run(&format!("explore once.toml {flags}")).exits(2).stderr)
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_run_and_its_receipt_name_the_faults_that_hit_nothing() {
    let lab = lab();
    let on_line = |kind: &str, tick: u8| json!({"kind": kind, "link": "line", "tick": tick});
    let outage = |tick: u8| json!({"kind": "outage", "link": "line", "tick": tick, "ticks": 2});
    let crash = |tick: u8| json!({"kind": "crash", "cell": "helper", "tick": tick});
    let repeat = |tick: u8| json!({"kind": "duplicate", "message": "dispatch", "pawn": "Ada", "tick": tick, "after": 2});
    for (file, faults, expected) in [
        ("once.toml", json!([on_line("drop", 5)]), Some("fault 1 hits nothing")),
        ("once.toml", json!([outage(0), crash(3)]), None),
        (
            "thrice.toml",
            json!([outage(4), on_line("flip", 1), on_line("drop", 3), crash(12)]),
            Some("faults 1, 4 hit nothing"),
        ),
        (
            "example:three-pawns-planned",
            json!([repeat(6), repeat(1)]),
            Some("fault 2 hits nothing"),
        ),
    ] {
        lab.write("s.json", faults.to_string());
        for command in [&format!("run {file} --schedule s.json --receipt r.bin"), "verify r.bin"] {
            let said = lab.run(command).stdout;
            let note = said.lines().next().unwrap().split_once("; ").map(|(_, note)| note);
            assert_eq!(note, expected, "{faults}: {said}");
        }
    }
}
