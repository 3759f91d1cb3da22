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
    assert_eq!(lab.run("study rank absent -o - --format json").error_code(), "usage");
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

#[test]
fn each_output_replaces_its_own_kind_and_no_other() {
    let lab = Lab::new();
    lab.write("card.yaml", lab.run("example card-freeze").stdout);
    lab.write("echo.json", r#"[{"op": "duplicate", "target": {"event_id": "wrong-pin"}}]"#);
    lab.write("policy.yaml", r#"checks: [{id: a, run: "{artifact}"}]"#);
    lab.write("crew.toml", lab.run("example errand").stdout);
    lab.run("colony init camp example:three-pawns").exits(0);
    let search = "search example:errand --edit caller --evaluations 1";
    lab.run(&format!("{search} --shard 1/1 --checkpoint s.json")).exits(0);
    let commands = [
        ("run card.yaml --receipt", "json"),
        ("run card.yaml --junit", "json"),
        ("view card.yaml -o", "json"),
        ("view example:errand -o", "svg"),
        ("explore card.yaml --kinds duplicate -o", "json"),
        ("shrink card.yaml --schedule echo.json -o", "json"),
        ("genome extract card.yaml --schedule echo.json -o", "json"),
        ("sweep example:errand -o", "json"),
        (&format!("{search} -o"), "json"),
        (&format!("{search} --merge s.json --checkpoint"), "json"),
        ("convert example:errand -o", "json"),
        ("colony export camp -o", "json"),
        ("evidence report --policy policy.yaml --artifact crew.toml -o", "json"),
    ];
    let written = commands.map(|(command, end)| {
        lab.write(&format!("out.{end}"), "");
        for _ in 0..2 {
            let ran = lab.run(&format!("{command} out.{end}"));
            assert_ne!(ran.exit, 2, "{command}: {}", ran.stderr);
        }
        fs::read(lab.path(&format!("out.{end}"))).unwrap()
    });
    let strangers = ["notes", "{\"id\": 1}", "<!doctype html><title>Home</title>", "<svg />"];
    let strangers = strangers.map(|text| text.as_bytes().to_vec());
    for ((command, end), own) in commands.iter().zip(&written) {
        let file = format!("out.{end}");
        for other in written.iter().chain(&strangers).filter(|other| *other != own) {
            let ran = lab.write(&file, other).run(&format!("{command} {file} --format json"));
            assert_eq!(ran.error_code(), "output_exists", "{command}");
            assert!(fs::read(lab.path(&file)).unwrap() == *other, "{command}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_journal_is_private_and_so_stays_an_output_that_was_made_so() {
    let script = "umask 022
        crewlab colony init camp example:three-pawns && crewlab colony advance camp
        crewlab habitat init den example:errand
        touch r.bin && chmod 600 r.bin && crewlab run example:errand --receipt r.bin";
    let lab = Lab::new();
    lab.shell(script).exits(0);
    for file in ["camp/journal.sqlite", "den/journal.sqlite", "r.bin"] {
        let mode = std::os::unix::fs::MetadataExt::mode(&lab.path(file).metadata().unwrap());
        assert_eq!(mode & 0o777, 0o600, "{file}");
    }
}
