//! What holds for every command.

use crate::common::Lab;

#[test]
fn usage_errors_follow_the_format() {
    let lab = Lab::new();
    assert_eq!(lab.run("run --format json").error_code(), "usage");
    assert_eq!(lab.run("--format=json runn").error_code(), "usage");
    assert_eq!(lab.shell("CREWLAB_FORMAT=platonik crewlab check a.toml").error_code(), "usage");
}

#[test]
fn a_missing_file_is_named() {
    insta::assert_snapshot!(Lab::new().run("run absent.toml").exits(2).stderr);
}

#[test]
fn a_problem_far_along_a_line_keeps_its_true_column() {
    let lab = Lab::new();
    lab.write("s.json", format!("[{}oops]", "1,".repeat(200)));
    let stderr = lab.run("inspect absent.toml --schedule s.json").exits(2).stderr;
    assert!(stderr.contains("s.json:1:402"), "{stderr}");
}

#[test]
fn json_has_a_schema() {
    assert_eq!(
        Lab::new().run("examples --format json").exits(0).json()["schema"],
        "crewlab-examples-v1"
    );
}

/// Every command, with the subcommands of those that have them.
fn commands(lab: &Lab, parent: &str) -> Vec<String> {
    let help = lab.run(&format!("{parent} --help")).exits(0).stdout;
    let listed = help
        .split("\nCommands:\n")
        .nth(1)
        .unwrap_or_default()
        .lines()
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    names
        .map(|name| format!("{parent} {name}"))
        .flat_map(|command| [commands(lab, &command), vec![command]].concat())
        .collect()
}

#[test]
fn every_help_page_has_examples() {
    let lab = Lab::new();
    let mut commands = commands(&lab, "");
    assert!(commands.contains(&" study admit".to_owned()));
    commands
        .retain(|command| !lab.run(&format!("{command} --help")).stdout.contains("\n  crewlab "));
    assert_eq!(commands, [""; 0]);
}

#[test]
fn every_model_takes_the_same_commands() {
    for (kind, file) in [("world", "a.toml"), ("scenario", "a.yaml"), ("colony", "a.toml")] {
        let lab = Lab::new();
        lab.run(&format!("new {kind} {file}")).exits(0);
        assert_eq!(
            lab.run(&format!("new {kind} {file} --format json")).error_code(),
            "output_exists"
        );
        lab.write("none.json", "[]");
        for command in [
            "check F --strict",
            "run F --schedule none.json --receipt r",
            "verify r",
            "inspect r",
            "diff r F",
        ] {
            let printed =
                lab.run(&format!("{} --format json", command.replace('F', file))).exits(0).json();
            assert!(printed["schema"].is_string(), "{command} on a {kind}");
        }
        assert_eq!(
            lab.run(&format!("run {file} --receipt {file} --format json")).error_code(),
            "usage"
        );
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_verdicts() {
    for (example, file) in
        [("ports-calm", "a.TOML"), ("card-freeze", "a.YAML"), ("three-pawns", "a.toml")]
    {
        let lab = Lab::new();
        let verdicts = |file: &str| {
            lab.run(&format!("run {file} --format json")).exits(0).json()["verdicts"].take()
        };
        let text = lab.run(&format!("example {example}")).exits(0).stdout;
        let saved = format!("\u{feff}# Équipe de Zoë\t2\n\n{text}\n\n").replace('\n', "\r\n");
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [saved.as_bytes(), &utf16] {
            lab.write(file, bytes);
            assert_eq!(verdicts(file), verdicts(&format!("example:{example}")), "{example}");
        }
    }
}

#[cfg(unix)]
#[test]
fn input_past_a_limit_is_refused_within_a_gibibyte() {
    let lab = Lab::new();
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    lab.write("deep.json", &deep)
        .write("deep.toml", format!("a = {deep}"))
        .write("deep.yaml", format!("id: {deep}"));
    for name in ["huge.json", "huge.toml", "huge.yaml", "huge.rules"] {
        std::fs::File::create(lab.path(name))
            .unwrap()
            .set_len(crewlab_source::INPUT_BYTES_MAX + 1)
            .unwrap();
    }
    for file in
        ["deep.json", "deep.toml", "deep.yaml", "huge.json", "huge.toml", "huge.yaml", "huge.rules"]
    {
        assert_eq!(
            lab.shell(&format!("ulimit -v 1048576; crewlab check {file} --format json"))
                .error_code(),
            "input_limit",
            "{file}"
        );
    }
    lab.write("long.json", format!("[{}0]", "0,".repeat(1_000_000)));
    for input in ["- < /dev/zero", "example:errand --schedule long.json"] {
        let ran = lab.shell(&format!("ulimit -v 1048576; crewlab run {input} --format json"));
        assert_eq!(ran.error_code(), "input_limit", "{input}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let lab = Lab::new();
    for (arguments, exit) in [
        ("inspect example:ports-calm", 0),
        ("inspect example:ports-calm --csv", 0),
        ("completions zsh", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran: crate::common::Ran =
            lab.command(arguments).stdout(writer).output().unwrap().into();
        assert_eq!(ran.exits(exit).stderr, "", "{arguments}");
    }
}

#[test]
fn colour_obeys_no_color() {
    let lab = Lab::new();
    let is_coloured = |settings: &str| {
        lab.shell(&format!("{settings} crewlab run example:errand"))
            .exits(0)
            .stdout
            .contains('\u{1b}')
    };
    assert_eq!(
        ["", "CLICOLOR_FORCE=1", "NO_COLOR=1 CLICOLOR_FORCE=1"].map(is_coloured),
        [false, true, false]
    );
}

#[test]
#[ignore = "reads millions of values"]
fn yaml_past_its_limit_is_refused_within_a_gibibyte() {
    let lab = Lab::new();
    lab.write("long.yaml", format!("id: s\nx-a: [{}]", "[0],".repeat(7_000_000)));
    let refusal = lab.shell("ulimit -v 1048576; crewlab check long.yaml").exits(2).stderr;
    assert!(refusal.contains("at most 2,000,000 keys and values"), "{refusal}");

    let rows: String = (0..10_000).map(|row| format!("{row},ping{}\n", ",1".repeat(100))).collect();
    let columns: String = (0..100).map(|column| format!(",c{column}")).collect();
    lab.write("log.csv", format!("time_ms,kind{columns}\n{rows}"));
    let said = lab.shell("ulimit -v 1048576; crewlab import log.csv -o log.yaml").exits(0).stdout;
    assert!(said.contains("crewlab check log.yaml --allow-long-run"), "{said}");
    let refusal = lab.shell("ulimit -v 1048576; crewlab check log.yaml").exits(2).stderr;
    assert!(refusal.contains("at most 2,000,000 keys and values"), "{refusal}");
}

#[test]
fn completions_are_wrapped_by_the_flag_and_never_by_the_environment() {
    let lab = Lab::new();
    let printed = |format: &str, command: &str| {
        lab.shell(&format!("CREWLAB_FORMAT={format} crewlab {command}")).exits(0)
    };
    let script = printed("text", "completions fish").stdout;
    for format in ["json", "platonik"] {
        assert_eq!(printed(format, "completions fish").stdout, script);
    }
    let wrapped = printed("text", "completions fish --format json").json();
    assert_eq!([&wrapped["schema"], &wrapped["text"]], ["crewlab-completions-v1", &script]);
    assert_eq!(lab.run("completions fish --format platonik").error_code(), "usage");
}
