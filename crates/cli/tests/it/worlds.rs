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
    let back = convert("w.json -o w.toml").exits(0).json();
    assert_eq!(there["experiment_hash"], back["experiment_hash"]);
    assert_eq!(there["left_out"], serde_json::json!(["names"]));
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

const PING: &str = r#"# A question and its answer.
ticks = 9
map = "A B"
[cells]
asker = { at = "A", program = "when message from 0 do set m0 to 2\nwhen m0 is 0 do send 1 to 0 then set m0 to 1" }
helper = { at = "B", program = "when message from 0 do send 1 to 0" }
[links]
question = { from = "asker.0", to = "helper.0" }
answer = { from = "helper.0", to = "asker.0" }
[promises]
answered = "eventually asker.m0 is 2"
"#;

#[test]
fn a_schedule_takes_links_and_cells_by_name() {
    let lab = Lab::new();
    let by_name = r#"[
        {"kind":"delay","link":"question","tick":1,"by":2},
        {"kind":"duplicate","link":"question","tick":1,"after":1},
        {"kind":"flip","link":"question","tick":1},
        {"kind":"drop","link":"answer","tick":2},
        {"kind":"outage","link":"answer","tick":1,"ticks":8},
        {"kind":"crash","cell":"helper","tick":3},
        {"kind":"block","edge":{"a":{"x":0,"y":0},"b":{"x":1,"y":0}},"tick":1,"ticks":2}]"#;
    let ids = [("\"question\"", "1"), ("\"answer\"", "2"), ("\"helper\"", "2")];
    let by_id = ids.iter().fold(by_name.to_owned(), |text, (name, id)| text.replace(name, id));
    lab.write("ping.toml", PING).write("names.json", by_name).write("ids.json", by_id);
    let with =
        |command, file| lab.run(&format!("{command} ping.toml --schedule {file} --format json"));
    assert_eq!(with("run", "names.json").exits(1).json(), with("run", "ids.json").exits(1).json());
    assert_eq!(with("shrink", "names.json").json()["schedule"].as_array().map(Vec::len), Some(1));

    for (fault, message) in [
        (r#""drop","link":"questoin""#, "did you mean `question`?"),
        (r#""drop","link":65536"#, "this is not a link"),
        (r#""drop","link":1,"by":2"#, "`drop` has no key `by`"),
        (r#""delay","link":1"#, "`delay` needs the key `by`"),
        (r#""crash","link":1"#, "`crash` needs the key `cell`"),
    ] {
        lab.write("bad.json", format!(r#"[{{"tick":1,"kind":{fault}}}]"#));
        let refusal = with("run", "bad.json").exits(2).stderr;
        assert!(refusal.contains("bad.json:1:") && refusal.contains(message), "{refusal}");
    }
}

#[test]
fn convert_replaces_only_its_own_worlds() {
    let lab = Lab::new();
    lab.write("ping.toml", PING).write("case.toml", "extends = 'ping.toml'");
    lab.run("convert ping.toml -o ping.json").exits(0);
    for input in ["ping.json", "case.toml"] {
        let refused = lab.run(&format!("convert {input} -o ping.toml --format json"));
        assert_eq!(refused.error_code(), "output_exists");
    }
    assert_eq!(std::fs::read_to_string(lab.path("ping.toml")).unwrap(), PING);
    for input in ["ping.json", "ping.toml", "example:ports-calm", "ping.json"] {
        lab.run(&format!("convert {input} -o again.toml")).exits(0);
    }
}

#[test]
fn check_takes_a_study() {
    let lab = Lab::new();
    lab.run("new study cheap").exits(0);
    for path in ["cheap", "cheap/study.toml"] {
        let valid = lab.run(&format!("check {path}")).exits(0).stdout;
        assert!(valid.contains("the study `cheaper-requests`"), "{valid}");
    }
    std::fs::remove_dir_all(lab.path("cheap/cases")).unwrap();
    lab.write("cheap/cases/ports-calm.toml", "ticks = 0");
    lab.run("check cheap").exits(2);
}
