//! Each kind of claim and of artifact, and the files around them.

use super::*;

const ECHO: &str = r#"[{"op": "duplicate", "target": {"event_id": "cold"}},
                       {"op": "delay", "target": {"event_id": "also-cold"}, "params": {"by_ns": 1}}]"#;

#[test]
fn a_shrunk_schedule_and_a_genome_challenge() {
    let release = Release::new();
    release.write("gate/before.yaml", &FROST.replace("WHEN", BROKEN)).write("gate/echo.json", ECHO);
    release.lab.run("shrink gate/before.yaml --schedule gate/echo.json -o least.json");
    release
        .lab
        .run("genome extract gate/before.yaml --schedule least.json -o gate/echo.genome")
        .exits(0);
    let policy = r#"
checks:
  - {id: echo, shrink: before.yaml, schedule: echo.json}
  - {id: challenge, challenge: echo.genome, reproduces_on: [before.yaml], resisted_by: ["{artifact}"], truth: truth.yaml}
"#;
    assert_eq!(release.policy(policy).decision(), "authorized");
    assert_eq!(release.record("minimize:echo")["result"]["minimal_size"], 1);
    let hasty = policy.replace("id: challenge", "id: challenge, timeout_s: 0");
    assert_eq!(release.policy(&hasty).decision(), "run_unfinished missing");
    let refusal = release.policy(&policy.replace(", truth: truth.yaml", "")).refusal();
    assert!(refusal.contains("add `truth: before.yaml`"), "{refusal}");
    release.policy(policy);

    assert_eq!(release.rule(BROKEN).decision(), "not_resisted missing");
    assert_eq!(release.rule("count(kind='frost') >= 99").decision(), "wrong_decision missing");
    release.rule(REPAIRED).write("gate/before.yaml", &FROST.replace("WHEN", REPAIRED));
    assert_eq!(release.decision(), "failed_record missing not_reproduced");
}

/// A caller pings a listener, as often as `EVERY` says.
pub(super) const PING: &str = r#"
ticks = 8
map = "C L"
[cells.caller]
at = "C"
program = """
port line
every EVERY ticks do send 1 to line
"""
[cells.listener]
at = "L"
program = """
slot heard
port line
when message from line do set heard to 1
"""
[links]
line = { from = "caller", to = "listener" }
[promises]
heard = "eventually listener.heard is 1 by tick 8"
"#;

#[test]
fn a_habitat_is_held_to_the_policys_contract_and_not_its_own() {
    let mut release = Release::new();
    release.target = "--artifact ping.toml".to_owned();
    release.write("gate/contract.toml", &PING[PING.find("[promises]").unwrap()..]).policy(
        r#"checks: [{id: lossy, explore: "{artifact}", contract: contract.toml, bounds: {kinds: [drop], max_faults: 2}}]"#,
    );
    let (often, seldom) = (PING.replace("EVERY", "2"), PING.replace("EVERY", "5"));
    assert_eq!(release.write("ping.toml", &often).decision(), "authorized");
    assert_eq!(release.record("invariant:lossy:heard")["kind"], "PROVED_WITHIN_MODEL");
    let lax =
        seldom.replace("eventually listener.heard is 1 by tick 8", "always listener.heard <= 1");
    assert_eq!(release.write("ping.toml", &lax).decision(), "failed_record missing");

    release.policy(r#"checks: [{id: calm, run: "{artifact}", verdicts: [heard]}]"#);
    assert_eq!(release.decision(), "self_judged missing");
    release
        .policy(r#"checks: [{id: calm, run: "{artifact}", contract: service, verdicts: [heard]}]"#);
    assert_eq!(release.decision(), "invariant_weakened missing");

    release.write("lax.toml", &lax[lax.find("[promises]").unwrap()..]);
    release.policy(r#"checks: [{id: calm, run: "{artifact}", contract: "{work}/lax.toml"}]"#);
    assert_eq!(release.decision(), "self_judged missing");
}

#[test]
fn a_program_is_checked_in_the_cell_that_the_policy_means() {
    let mut release = Release::new();
    release.write("gate/ping.toml", &PING.replace("EVERY", "2"));
    let policy = |keys| {
        format!(r#"checks: [{{id: calm, run: ping.toml, programs: "{{artifact}}", {keys}}}]"#)
    };
    let (sender, listener) = ("port line\ndo send 1 to line", "slot heard\ndo set heard to 1");
    let both = format!("program caller\ndo wait\nprogram listener\n{listener}");
    release.policy(&policy("replaces: [caller]"));
    for (name, program, expected) in [
        ("caller.rules", sender, "authorized"),
        ("caller.rules", "do wait", "failed_record missing"),
        ("listener.rules", listener, "cell_not_replaceable missing"),
        ("caller.rules", &both, "cell_not_replaceable missing"),
    ] {
        release.target = format!("--artifact {name}");
        assert_eq!(release.write(name, program).decision(), expected);
    }
    release.policy(&policy("pin: {programs_name: caller.rules}"));
    assert_eq!(release.decision(), "cell_not_replaceable missing");
    assert_eq!(release.policy(&policy("replaces: [caller, listener]")).decision(), "authorized");
    assert!(release.policy(&policy("replaces: [caler]")).refusal().contains("`caller`"));
    let refusal = release.write("caller.rules", sender).policy(&policy("")).refusal();
    assert!(refusal.contains("`replaces: [caller]`"), "{refusal}");
}

#[test]
fn an_artifact_may_not_lean_on_a_file_that_its_digest_does_not_cover() {
    let mut release = Release::new();
    release.target = "--artifact ping.toml".to_owned();
    release.policy(r#"checks: [{id: calm, run: "{artifact}"}]"#);
    release.write("caller.rules", "port line\ndo send 1 to line");
    let inline = "\"\"\"\nport line\nevery EVERY ticks do send 1 to line\n\"\"\"";
    let elsewhere = release.lab.path("caller.rules").display().to_string();
    for name in [elsewhere.clone(), format!("{}{elsewhere}", "../".repeat(20))] {
        release.write("ping.toml", &PING.replace(inline, &format!("'{name}'")));
        release.lab.run("run ping.toml").exits(0);
        let refusal = release.evidence("report -o report.json").exits(2);
        assert!(refusal.stderr.contains("is not part of the artifact"), "{}", refusal.stderr);
    }
}

#[test]
fn a_colony() {
    let mut release = Release::new();
    release.write("camp.toml", &release.lab.run("example three-pawns").exits(0).stdout);
    release.target = "--artifact camp.toml".to_owned();
    release.policy(
        r#"checks: [{id: calm, run: "{artifact}", pin: {model: colony}},
                    {id: lossy, explore: "{artifact}", pin: {model: colony}, bounds: {max_faults: 1, max_delay: 2}}]"#,
    );
    assert_eq!(release.decision(), "authorized");
    assert_eq!(release.record("run:calm")["kind"], "ATTESTED");
    assert_eq!(release.record("invariant:lossy:consent")["kind"], "PROVED_WITHIN_MODEL");
}

#[test]
fn a_commit_is_checked_as_committed_and_not_as_the_work_tree_has_it() {
    let mut release = Release::new();
    release.target = "--commit HEAD".to_owned();
    release.policy(&POLICY.replace("{artifact}", "{artifact}/frost.yaml"));
    assert_eq!(release.evidence("report -o report.json").error_code(), "unknown_commit");
    let commit = "git init -q . && git add frost.yaml \
                  && git -c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm t \
                  && git rev-parse HEAD";

    release.rule(BROKEN).lab.shell(commit).exits(0);
    assert_eq!(release.rule(REPAIRED).decision(), "failed_record missing");
    let id = release.lab.shell(commit).exits(0).stdout;
    assert_eq!(release.authorize(""), "subject_mismatch");
    assert_eq!(release.decision(), "authorized");
    assert_eq!(release.statement()["subject"][0]["digest"]["gitCommit"], id.trim());
    assert_eq!(release.lab.shell("git status --porcelain -uno").stdout, "");
}

#[test]
fn tests_are_attested_only_when_the_verifier_runs_them() {
    let release = Release::new();
    let suite = |script: &str| {
        release.write("gate/junit.xml", PASSING).write("gate/suite.sh", script).policy(
            r#"checks: [{id: unit, junit: "{out}", command: [sh, suite.sh, "{out}", "{artifact}"], min_tests: 4}]"#,
        );
        release.decision()
    };
    let twice = r#"grep -q west "$2" && cp junit.xml "$1/a.xml" && cp junit.xml "$1/b.xml""#;
    assert_eq!(suite(twice), "authorized");
    assert_eq!(release.record("tests:unit")["kind"], "ATTESTED");
    assert_eq!(suite(&format!("{twice}; exit 7")), "tests_failed missing");
    assert_eq!(suite(r#"cp junit.xml "$1/a.xml""#), "too_few_tests missing");
    assert_eq!(suite("true"), "junit_missing missing");
    assert_eq!(suite(r#"mkfifo "$1/a.xml""#), "junit_invalid missing");
}

#[test]
fn run_and_explore_write_junit_that_the_gate_reads() {
    let release = Release::new();
    release.policy(r#"checks: [{id: unit, junit: "{work}/TEST-*.xml", min_tests: 9}]"#);
    release.lab.run("run frost.yaml --junit TEST-run.xml").exits(0);
    release.lab.run("explore frost.yaml --kinds duplicate --junit TEST-explore.xml").exits(0);
    assert_eq!(release.decision(), "authorized");
    for (flags, exit) in [("--kinds drop", 1), ("--kinds duplicate --budget 1", 3)] {
        release
            .lab
            .run(&format!("explore frost.yaml {flags} --junit TEST-explore.xml"))
            .exits(exit);
        assert_eq!(release.decision(), "tests_failed missing");
    }
}

#[test]
fn a_policy_in_worldlines_form_judges_our_bundles() {
    let release = Release::new();
    let policy = "required: [{claim_pattern: 'invariant:*'}, {claim_pattern: 'tests:unit'},
                  {claim_pattern: 'artifact:digest', min_kind: ATTESTED, producer: kernel}]";
    assert_eq!(release.report().seal().policy(policy).authorize(""), "authorized");
    assert_eq!(release.evidence("report -o report.json").error_code(), "invalid_policy");
    release.policy(POLICY).rule(BROKEN).report().seal().policy(policy);
    assert_eq!(release.authorize(""), "failed_record missing");
}

#[test]
fn a_policy_that_never_looks_at_the_artifact_says_so_or_is_refused() {
    let release = Release::new();
    for (policy, expected) in [
        (POLICY, Value::Null),
        (r#"checks: [{id: a, junit: ../junit.xml}]"#, "artifact_unchecked".into()),
    ] {
        let report = release.policy(policy).evidence("report -o report.json").exits(0).json();
        assert_eq!(report["warnings"][0]["code"], expected);
    }
    assert!(release.seal().record("tests:a")["assumptions"].to_string().contains("artifact:"));
    let refusal = release.policy("checks: [{id: a, run: truth.yaml}]").refusal();
    assert!(refusal.starts_with("artifact_unchecked"), "{refusal}");
}

#[test]
fn keys_are_private_and_never_overwritten_by_accident() {
    let release = Release::new();
    let key = || fs::read(release.lab.path("keys/kernel_private.pem")).unwrap();
    let before = key();
    assert!(release.lab.shell("ls -l keys/kernel_private.pem").stdout.starts_with("-rw-------"));
    let ignored = "git init -q . && git check-ignore keys/*";
    assert_eq!(release.lab.shell(ignored).stdout, "keys/kernel_private.pem\n");
    assert_eq!(release.lab.run("evidence keygen --format json").error_code(), "output_exists");
    let onto_key = "seal report.json --key keys/kernel_private.pem -o keys/kernel_private.pem";
    assert_eq!(release.report().evidence(onto_key).error_code(), "usage");
    assert_eq!(key(), before);

    let seal = "crewlab evidence seal report.json --policy gate/policy.yaml --artifact frost.yaml -o bundle.json";
    release.lab.shell(&format!("cat keys/kernel_private.pem | {seal} --key -")).exits(0);
    assert_eq!(release.authorize(""), "authorized");
    let exposed =
        release.lab.shell(&format!("chmod 644 keys/*; {seal} --key keys/kernel_private.pem"));
    assert!(exposed.exits(0).stderr.contains("key_exposed"));
    release.lab.run("evidence keygen --force").exits(0);
    assert_ne!(key(), before);
}

#[test]
fn what_is_not_a_bundle_is_refused_and_not_denied() {
    let release = Release::new();
    let authorize = |file: &str| {
        release
            .evidence(&format!("authorize {file} --public-key keys/kernel_public.pem"))
            .error_code()
    };
    release.report().seal().lab.shell("head -c 500 bundle.json > cut.json").exits(0);
    assert_eq!(authorize("report.json"), "invalid_bundle");
    assert_eq!(authorize("cut.json"), "invalid_json");
    let seal = "seal bundle.json --key keys/kernel_private.pem -o again.json";
    assert_eq!(release.evidence(seal).error_code(), "invalid_report");
}

#[test]
fn the_commands_of_both_pipelines_in_the_guide_authorize_a_sound_artifact() {
    let guide = fs::read_to_string(crate::common::checkout().join("docs/gate.md")).unwrap();
    for title in ["## GitHub Actions", "## GitLab CI"] {
        let pipeline = guide.split(title).nth(1).unwrap().split("```").nth(1).unwrap();
        let steps = pipeline.lines().filter(|line| line.contains("crewlab evidence"));
        let steps: Vec<&str> = steps
            .map(|line| line.trim().trim_start_matches("- ").trim_start_matches("run: "))
            .collect();
        let setting = "set -e; export GATE_KEY=\"$(cat keys/kernel_private.pem)\"; cp keys/kernel_public.pem gate
                       mv frost.yaml card.yaml; ln -s . in; ln -s . sealed";
        let ran = Release::new().lab.shell(&format!("{setting}\n{}", steps.join("\n"))).exits(0);
        assert!(ran.stdout.contains("AUTHORIZED"), "{}", ran.stdout);
        assert!(!ran.stdout.contains("--public-key kernel_public.pem"), "{}", ran.stdout);
    }
}

#[test]
fn a_reporters_link_is_not_followed() {
    for (name, exit) in [("report.json", 2), ("frost.yaml", 2), ("junit.xml", 1)] {
        let release = Release::new();
        release.report().lab.shell(&format!("ln -sf keys/kernel_private.pem {name}")).exits(0);
        let ran = release.evidence("seal report.json --key keys/kernel_private.pem -o bundle.json");
        let Ran { stdout, stderr, .. } = ran.exits(exit);
        assert!((stdout + &stderr).contains("this is a symbolic link"), "{name}");
    }
}

#[test]
fn a_study_counts_only_while_it_is_admitted() {
    let mut release = Release::new();
    release.target = "--artifact cheap/record.json".to_owned();
    let policy = r#"checks: [{id: cheap, study: "{work}/cheap", pin: {PIN}}]"#;
    release.lab.run("new study cheap").exits(0);
    release.lab.run("study submit cheap cheap/reference").exits(0);
    release.lab.run("study run cheap --close").exits(0);
    assert_eq!(release.policy(&policy.replace("PIN", "")).decision(), "self_judged missing");
    let plan = format!("plan: {}", release.record("study:cheap")["result"]["inputs"]["plan"]);
    let hasty = policy.replace("PIN", &plan).replace("id: cheap", "id: cheap, timeout_s: 0");
    assert_eq!(release.policy(&hasty).decision(), "run_unfinished missing");
    assert_eq!(release.policy(&policy.replace("PIN", &plan)).decision(), "authorized");
    assert_eq!(release.record("study:cheap")["result"]["selected"]["open"], 1);
    release.policy(&policy.replace("PIN", "plan: another"));
    assert_eq!(release.decision(), "input_mismatch missing");

    let mut record = release.json("cheap/record.json");
    record["summary"]["logical_cold_runs"] = 1.into();
    release.write("cheap/record.json", &record.to_string()).policy(&policy.replace("PIN", &plan));
    assert_eq!(release.decision(), "study_not_admitted missing");
}

#[test]
fn an_admitted_study_that_nobody_won_does_not_count() {
    let release = Release::new();
    release.lab.run("new study gate/cheap").exits(0);
    release.write("broken.json", "{").lab.run("study submit gate/cheap broken.json").exits(1);
    release.lab.run("study run gate/cheap --close").exits(1);
    assert_eq!(
        release.policy(&format!("{POLICY}  - {{id: a, study: cheap}}")).decision(),
        "study_failed missing"
    );
}

#[test]
fn a_run_that_outlasts_its_check_is_unknown() {
    let cells = (0..1000).map(|x| format!("[cells.c{x}]\nat = [{x}, 0]\nprogram = 'do wait'\n"));
    let lab = Lab::new();
    lab.write(
        "long.toml",
        format!("ticks = 10_000_000\nsize = [1000, 3]\n{}", String::from_iter(cells)),
    );
    let policy = r#"checks: [{id: calm, run: "{artifact}", contract: service, timeout_s: 1}]"#;
    lab.write("policy.yaml", policy);
    let ran =
        lab.run("evidence report --policy policy.yaml --artifact long.toml -o r.json").exits(3);
    assert!(ran.stdout.contains("it ran out of time"), "{}", ran.stdout);
}
