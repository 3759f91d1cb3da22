//! A slip in the name of an output loses nothing.

use std::fs;

use crate::common::Lab;

#[test]
fn no_result_replaces_what_it_could_not_give_back() {
    let lab = Lab::new();
    lab.write("card.yaml", lab.run("example card-freeze").exits(0).stdout);
    lab.write("rules.json", r#"[{"id": "right", "version": "1", "kind": "decision"}]"#);
    lab.write("echo.json", r#"[{"op": "duplicate", "target": {"event_id": "wrong-pin"}}]"#);
    lab.write("policy.yaml", r#"checks: [{id: a, run: "{artifact}", schedule: echo.json}]"#);
    lab.run("evidence keygen").exits(0);
    fs::copy(lab.path("keys/kernel_private.pem"), lab.path("secret")).unwrap();
    lab.run("colony init camp example:three-pawns").exits(0);

    let card = "card.yaml --invariants rules.json";
    let always = ["card.yaml", "rules.json", "policy.yaml", "secret", "camp/journal.sqlite"];
    let commands = [
        format!("run {card} --receipt"),
        format!("run {card} --junit"),
        format!("shrink {card} --schedule echo.json -o"),
        format!("genome extract {card} --schedule echo.json -o"),
        format!("explore {card} --kinds duplicate -o"),
    ];
    let report = "evidence report --policy policy.yaml --artifact card.yaml -o".to_owned();
    let slips = commands.iter().flat_map(|command| always.map(|file| (command, file)));
    for (command, file) in slips.chain(["echo.json", "secret"].map(|file| (&report, file))) {
        let before = fs::read(lab.path(file)).unwrap();
        lab.run(&format!("{command} {file}")).exits(2);
        assert_eq!(fs::read(lab.path(file)).unwrap(), before, "{command} {file}");
    }
}

#[test]
fn each_output_needs_a_file_of_its_own() {
    let lab = Lab::new();
    for flags in ["--receipt out --junit ./out", "--receipt -"] {
        let ran = lab.run(&format!("run example:card-freeze {flags} --format json"));
        assert_eq!(ran.error_code(), "usage");
    }
    assert_eq!(fs::read_dir(lab.path("")).unwrap().count(), 0);
    for _ in 0..2 {
        lab.run("run example:card-freeze --receipt r.bin --junit r.xml").exits(0);
    }
}

#[test]
fn searches_sweeps_and_conversions_spare_what_people_wrote() {
    let lab = Lab::new();
    lab.write("crew.toml", lab.run("example errand").stdout).write("other.toml", "# mine");
    lab.write("caller.rules", "do wait");
    let search = "search crew.toml --edit caller --evaluations 1";
    for flags in
        ["-o best.rules", "-o best.rules", "-o best.json", "--shard 1/1 --checkpoint s.json"]
    {
        lab.run(&format!("{search} {flags}")).exits(0);
    }
    for (command, file) in [
        (&*format!("{search} -o"), "caller.rules"),
        (&*format!("{search} --merge s.json --checkpoint"), "other.toml"),
        ("sweep crew.toml -o", "other.toml"),
        ("convert crew.toml --programs best.json -o", "best.json"),
    ] {
        let before = fs::read(lab.path(file)).unwrap();
        lab.run(&format!("{command} {file}")).exits(2);
        assert_eq!(fs::read(lab.path(file)).unwrap(), before, "{command} {file}");
    }
}
