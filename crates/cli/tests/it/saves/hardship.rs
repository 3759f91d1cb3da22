//! Real processes that are killed, that race, and whose writes fail.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::unaddressed;
use crate::common::{Lab, Ran};

const NOBODY: u32 = 65_534;
const ADVANCE: &str = "advance a --until 128 --expect-revision 2 --request-id second";

fn spawn(lab: &Lab, arguments: &str) -> Child {
    let mut command = lab.command(&format!("--format json habitat {arguments}"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn race(lab: &Lab, arguments: impl Fn(usize) -> String) -> Vec<Ran> {
    let racers: Vec<Child> = (0..8).map(|racer| spawn(lab, &arguments(racer))).collect();
    racers.into_iter().map(|racer| racer.wait_with_output().unwrap().into()).collect()
}

fn journal(lab: &Lab) -> Vec<u8> {
    fs::read(lab.path("a/journal.sqlite")).unwrap()
}

#[test]
fn of_eight_processes_racing_on_one_revision_exactly_one_commits() {
    let lab = Lab::with_save();
    let ran = race(&lab, |racer| {
        format!("advance a --until {} --expect-revision 2 --request-id racer-{racer}", 20 + racer)
    });
    let (winners, losers): (Vec<_>, Vec<_>) = ran.into_iter().partition(|ran| ran.exit == 0);
    assert_eq!(winners.len(), 1);
    for code in losers.into_iter().map(Ran::error_code) {
        assert!(["stale_revision", "save_conflict"].contains(&&*code), "{code}");
    }
    assert_eq!(lab.report("verify a"), unaddressed(winners[0].json()));
    assert_eq!(lab.report("log a")["entries"].as_array().unwrap().len(), 3);
}

#[test]
fn eight_copies_of_one_request_advance_the_world_once() {
    let lab = Lab::with_save();
    let ran = race(&lab, |_| ADVANCE.to_owned());
    let answer = lab.report(ADVANCE);
    for ran in ran {
        match ran.exit {
            0 => assert_eq!(ran.json(), answer),
            _ => assert_eq!(ran.error_code(), "save_conflict"),
        }
    }
    assert_eq!(lab.report("status a")["revision"], 4);
}

#[test]
fn a_file_size_limit_gives_an_error_and_leaves_things_as_they_were() {
    let lab = Lab::with_save();
    lab.report("export a -o a.bundle");
    let before = journal(&lab);
    // A block is 512 or 1,024 bytes, by the shell. Neither limit has room for a commit.
    for blocks in [0, 6] {
        for command in [ADVANCE, "init b example:ports-calm", "import a.bundle b"] {
            let script = format!("ulimit -f {blocks}; crewlab --format json habitat {command}");
            assert_eq!(lab.shell(&script).error_code(), "save_io", "{command}");
            assert!(!lab.path("b").exists());
            assert!(journal(&lab) == before);
        }
    }
    assert_eq!(lab.report(ADVANCE)["revision"], 4);
}

#[test]
fn a_write_that_fails_in_the_middle_of_a_commit_is_undone() {
    let lab = Lab::with_save();
    let before = lab.report("status a");
    // Somewhere on the way up there is room for the rollback journal, and not for the last page.
    let refusals = (8..).step_by(2).map_while(|blocks| {
        let ran =
            lab.shell(&format!("ulimit -f {blocks}; crewlab --format json habitat {ADVANCE}"));
        (ran.exit != 0).then(|| (ran.error_code(), lab.report("verify a")))
    });
    let refusals: Vec<_> = refusals.take(40).collect();
    assert!(!refusals.is_empty());
    assert!(refusals.iter().all(|(code, left)| code == "save_io" && *left == before));
    assert_eq!(lab.report("verify a")["revision"], 4);
}

#[test]
fn a_read_only_save_can_be_read_and_refuses_to_change() {
    let lab = Lab::with_save();
    let (status, before) = (lab.report("status a"), journal(&lab));
    let allow = |name, mode| fs::set_permissions(lab.path(name), fs::Permissions::from_mode(mode));
    // Permissions do not bind root, so root has another user run a copy of the program.
    let is_root = fs::metadata(lab.path("a")).unwrap().uid() == 0;
    // Copied by this process, it could be open in another test's child, and too busy to run.
    lab.shell(r#"cp "$(command -v crewlab)" ."#).exits(0);
    let restricted = |arguments: &str| -> Ran {
        let mut command = lab.program("sh");
        command.args(["-c", &format!("./crewlab --format json habitat {arguments}")]);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.output().unwrap().into()
    };
    allow("", 0o555).unwrap();
    allow("a", 0o555).unwrap();
    for journal_mode in [0o444, 0o666] {
        allow("a/journal.sqlite", journal_mode).unwrap();
        assert_eq!(restricted("verify a").exits(0).json(), status);
        restricted("advance a --until 10 --request-id first").exits(0);
        assert_eq!(restricted(ADVANCE).error_code(), "save_read_only");
    }
    assert_eq!(restricted("init b example:ports-calm").error_code(), "save_read_only");
    allow("", 0o755).unwrap();
    allow("a", 0o755).unwrap();
    assert!(journal(&lab) == before);
}

/// What a killed command left: the save's report, or none if there is no save.
type Left = Option<Value>;

/// Kills `command` at many moments. Each time `prepare` has set the scene, `name` must recognise
/// what is left, and repeating the command must give its answer.
///
/// A moment is a random delay that drifts towards the commits: it grows after a kill that left
/// nothing and shrinks after one that left everything, whatever the speed of the machine.
fn kill_often(
    lab: &Lab,
    command: &str,
    prepare: impl Fn(),
    name: impl Fn(&Left) -> &'static str,
) -> BTreeMap<&'static str, u32> {
    const KILLS: u32 = 120;
    prepare();
    let answer = lab.report(command);
    let (mut seen, mut aim, mut dice) = (BTreeMap::new(), 5_000.0_f64, 1_u64);
    for _ in 0..KILLS {
        prepare();
        dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let delay = aim * (0.8 + 0.4 * (dice >> 40) as f64 / f64::from(1 << 24));
        let mut victim = spawn(lab, command);
        std::thread::sleep(Duration::from_micros(delay as u64));
        victim.kill().unwrap();
        victim.wait().unwrap();

        let status = lab.habitat("verify a");
        let left = (status.exit == 0).then(|| status.json());
        if left.is_none() {
            assert_eq!(status.error_code(), "not_a_save");
        }
        let state = if left == Some(unaddressed(answer.clone())) { "done" } else { name(&left) };
        aim *= match state {
            "done" => 0.9,
            "untouched" => 1.1,
            _ => 1.0,
        };
        *seen.entry(state).or_default() += 1;
        assert_eq!(lab.report(command), answer, "after {state}");
    }
    println!("{command}: {seen:?}");
    assert!(seen.contains_key("untouched") && seen.contains_key("done"), "{seen:?}");
    seen
}

fn kill_creation(lab: &Lab, command: &str) {
    let clear = || drop(fs::remove_dir_all(lab.path("a")));
    kill_often(lab, command, clear, |left| {
        assert_eq!(*left, None);
        "untouched"
    });
}

#[test]
#[ignore = "second tier: kills many processes"]
fn a_killed_init_leaves_no_save_or_a_whole_one() {
    let lab = Lab::new();
    lab.write("world.json", lab.habitat("case errand").exits(0).stdout);
    kill_creation(&lab, "init a world.json");
}

#[test]
#[ignore = "second tier: kills many processes"]
fn a_killed_import_leaves_no_save_or_a_whole_one() {
    let lab = Lab::with_save();
    lab.report("export a -o a.bundle");
    kill_creation(&lab, "import a.bundle a");
}

#[test]
#[ignore = "second tier: kills many processes"]
fn a_killed_advance_is_absent_pending_or_done() {
    let lab = Lab::with_save();
    let (before, saved) = (lab.report("status a"), journal(&lab));
    let mut pending = before.clone();
    (pending["revision"], pending["advances"]) = (3.into(), 2.into());
    (pending["pending_request_id"], pending["pending_until"]) = ("second".into(), 128.into());
    let restore = || {
        fs::remove_dir_all(lab.path("a")).unwrap();
        lab.write("a/journal.sqlite", &saved);
    };
    let seen = kill_often(&lab, ADVANCE, restore, |left| match left {
        Some(left) if *left == before => "untouched",
        Some(left) if *left == pending => "pending",
        other => panic!("a killed advance left {other:?}"),
    });
    assert!(seen.contains_key("pending"), "{seen:?}");
}
