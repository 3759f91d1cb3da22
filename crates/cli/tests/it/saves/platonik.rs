use serde_json::Value;

use super::unaddressed;
use crate::common::{Lab, Ran};

/// Runs a command as a script written for Platonik would, and checks the executions that it reports.
fn run(lab: &Lab, arguments: &str) -> Ran {
    let ran = lab.run(&format!("--metrics --format platonik {arguments}"));
    let metrics: Value = serde_json::from_str(ran.stderr.lines().last().unwrap()).unwrap();
    assert!(metrics["engine_executions"].as_u64().unwrap() <= 1, "{arguments}: {metrics}");
    if ran.stderr.lines().count() == 1 {
        let word = arguments.split_whitespace().nth(1).unwrap_or("help");
        let runs = u64::from(!["case", "cases", "help"].contains(&word));
        assert_eq!(metrics["engine_executions"], runs, "{arguments}");
    }
    ran
}

fn habitat(lab: &Lab, arguments: &str) -> Ran {
    run(lab, &format!("habitat {arguments}"))
}

fn lab_with_world() -> Lab {
    let lab = Lab::new();
    lab.write("world", habitat(&lab, "case ports-lost-replies").exits(0).stdout);
    lab
}

#[test]
fn a_promise_is_paused_moved_and_kept() {
    let lab = lab_with_world();
    let json = |arguments: &str| habitat(&lab, arguments).exits(0).json();
    let started = json("init a world");
    assert_eq!([&started["request_id"], &started["phase"]], ["init", "paused"]);
    assert_eq!(json("ports a")["ports"]["phase"], "in_progress");

    let handed = json("advance a --until 24 --expect-revision 0 --request-id first-handoff");
    let graded = json("ports a");
    assert_eq!(graded["habitat"], unaddressed(handed.clone()));
    assert_eq!(graded["ports"]["evidence_hash"], handed["last_result_hash"]);
    assert_eq!(graded["ports"]["custody_passed"], true);
    assert_eq!(graded["ports"]["acknowledgments_passed"], false);

    let bundle = habitat(&lab, "export a").exits(0).stdout;
    assert_eq!(bundle.lines().count(), 1);
    lab.write("bundle", bundle);
    assert_eq!(json("import bundle b"), unaddressed(handed));
    let kept = json("advance b --until 128 --expect-revision 2 --request-id keep-the-promise");
    let cold = run(&lab, "run world").exits(0);
    assert_eq!(kept["result_hash"], cold.json()["result_hash"]);
    lab.write("receipt", cold.stdout);
    assert_eq!(json("ports b")["ports"], json("ports-check receipt"));
    assert_eq!(json("verify b"), unaddressed(kept));
    assert_eq!(json("status a")["tick"], 24);
}

#[test]
fn only_running_a_lost_mission_exits_1() {
    let lab = lab_with_world();
    let mut world: Value =
        serde_json::from_slice(&std::fs::read(lab.path("world")).unwrap()).unwrap();
    world["fuel"] = 5.into();
    lab.write("starved", world.to_string());
    assert_eq!(habitat(&lab, "init a starved").exits(1).json()["run_status"], "fuel_exhausted");
    lab.write("bundle", habitat(&lab, "export a").exits(0).stdout);
    for command in ["status a", "verify a", "ports a", "import bundle b", "", "help"] {
        habitat(&lab, command).exits(0);
    }
}

#[test]
fn refusals_have_platoniks_codes() {
    let lab = lab_with_world();
    habitat(&lab, "init a world").exits(0);
    lab.write("bundle", habitat(&lab, "export a").exits(0).stdout);
    lab.write("padded", " ".repeat(65_537));
    for (command, code) in [
        ("advance a --until 5", "usage"),
        ("advance a --until x --expect-revision 0 --request-id one", "usage"),
        ("log a", "usage"),
        ("init b nowhere", "input_io"),
        ("init b a", "invalid_input"),
        ("init b padded", "input_limit"),
        ("import world b", "invalid_json"),
        ("import bundle a", "invalid_habitat"),
        ("advance a --until 5 --expect-revision 2 --request-id one", "invalid_habitat"),
        ("advance a --until 5 --expect-revision 0 --request-id init", "invalid_habitat"),
        ("journey a", "invalid_habitat"),
        ("status b", "invalid_habitat"),
    ] {
        assert_eq!(habitat(&lab, command).error_code(), code, "{command}");
    }
}
