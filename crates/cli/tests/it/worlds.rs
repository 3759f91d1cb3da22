//! `new world`, `example`, `check`, `convert` and `inspect` on habitats.

use crate::common::Lab;

#[test]
fn a_new_world_and_a_printed_case_run_alone_with_no_warning() {
    let lab = Lab::new();
    lab.run("new world crew.toml").exits(0);
    lab.write("case.toml", lab.run("example answer-hook-landslide").exits(0).stdout);
    lab.run("check --strict crew.toml case.toml").exits(0);
    lab.run("run crew.toml").exits(0);
    let digest = |file| {
        lab.run(&format!("run {file} --format json")).exits(0).json()["receipt_digest"].clone()
    };
    assert_eq!(digest("case.toml"), digest("example:answer-hook-landslide"));
}

#[test]
fn converting_keeps_the_hash_the_work_and_the_input() {
    let lab = Lab::new();
    let convert = |words| lab.run(&format!("convert {words} --format json"));
    let there = convert("example:ports-slow -o w.json").exits(0).json();
    let back = convert("w.json -o w.toml --contract ports").exits(0).json();
    assert_eq!(there["experiment_hash"], back["experiment_hash"]);
    assert_eq!(there["left_out"], serde_json::json!(["names", "contract"]));
    let run = |file| lab.run(&format!("run {file} --format json")).exits(0).json();
    let (original, copy) = (run("example:ports-slow"), run("w.toml"));
    assert_eq!((&copy["work"], &copy["contract"]), (&original["work"], &original["contract"]));
    assert_eq!(convert("w.toml -o ./w.toml").error_code(), "usage");
    assert_eq!(convert("w.toml -o w.yaml").error_code(), "unknown_extension");
}

#[test]
fn a_file_that_extends_itself_by_another_route_is_refused() {
    let lab = Lab::new();
    lab.write("a/w.toml", "extends = '../a/w.toml'");
    assert_eq!(lab.run("check a/w.toml --format json").error_code(), "extends_itself");
}

#[test]
fn a_contract_file_replaces_the_worlds_own() {
    let lab = Lab::new();
    lab.write("lazy.toml", "[promises]\nstays = 'always runner is at shelf'");
    let run = lab.run("run example:errand --contract lazy.toml --format json").exits(1).json();
    let ids: Vec<_> =
        run["verdicts"].as_array().unwrap().iter().map(|verdict| &verdict["id"]).collect();
    assert_eq!(ids, ["service", "stays"]);
    assert_eq!(
        lab.run("run example:errand --contract port --format json").error_code(),
        "unknown_contract"
    );
}

#[test]
fn every_view_of_a_receipt_has_the_same_rows_as_csv_and_as_json_lines() {
    let lab = Lab::new();
    lab.run("run example:errand --receipt r.bin").exits(0);
    for view in ["", "--tick 3", "--cell runner", "--cell runner --tick 3", "--turns", "--work"] {
        let [table, lines] = ["csv", "jsonl"]
            .map(|form| lab.run(&format!("inspect r.bin {view} --{form}")).exits(0).stdout);
        assert_eq!(table.lines().count(), lines.lines().count() + 1, "{view}");
        let row: serde_json::Map<_, _> =
            serde_json::from_str(lines.lines().next().unwrap()).unwrap();
        let mut header: Vec<_> = table.lines().next().unwrap().split(',').collect();
        let mut keys: Vec<_> = row.keys().collect();
        header.sort_unstable();
        keys.sort_unstable();
        assert_eq!(keys, header, "{view}");
        assert!(
            lab.run(&format!("inspect r.bin {view} --format json")).exits(0).json()["schema"]
                .is_string()
        );
    }
    assert_eq!(lab.run("inspect r.bin --tick 41 --format json").error_code(), "out_of_range");
}
