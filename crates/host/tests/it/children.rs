use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crewlab_host::{Child, Confinement, StartError};

fn shell(script: &str, directory: &Path, confinement: Option<&Confinement>) -> Child {
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(directory);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    Child::spawn(command, confinement).unwrap()
}

#[test]
fn what_a_child_started_ends_with_it() {
    for confinement in [None, Some(&Confinement::default())] {
        let mut child = shell("(sleep 20; echo outlived) & echo up", Path::new("/"), confinement);
        let mut output = BufReader::new(child.pipes().unwrap().1);
        let mut said = String::new();
        output.read_line(&mut said).unwrap();
        drop(child);
        output.read_to_string(&mut said).unwrap();
        assert_eq!(said, "up\n");
    }
}

#[test]
fn a_wait_has_a_limit_and_a_missing_program_is_an_error() {
    assert_eq!(shell("sleep 20", Path::new("/"), None).wait(Duration::ZERO), None);
    let missing = Child::spawn(Command::new("no-such-program"), None);
    assert!(matches!(missing, Err(StartError::Io(_))));
}

#[test]
fn a_confined_child_touches_only_what_it_was_given() {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    for file in ["given/open", "given/deep/open", "given/deep/secret", "out/old", "other/file"] {
        fs::create_dir_all(at(file).parent().unwrap()).unwrap();
        fs::write(at(file), "text").unwrap();
    }
    std::os::unix::fs::symlink("deep/secret", at("given/link")).unwrap();
    let confinement = Confinement {
        reads: vec![at("given")],
        writes: vec![at("out")],
        hidden: vec![at("given/deep/secret")],
    };
    let works = |script: &str, confinement| {
        shell(script, root.path(), confinement).wait(Duration::from_secs(60)).unwrap().success()
    };
    for script in ["cat given/open given/deep/open", "ls given/deep", "cp out/old out/new"] {
        assert!(works(script, Some(&confinement)), "{script}");
    }
    for script in [
        "cat given/deep/secret",
        "cat given/link",
        "cat other/file",
        "ln given/deep/secret out/same",
        "echo more >> given/open",
        "touch given/new",
        "rm given/open",
    ] {
        assert!(!works(script, Some(&confinement)), "{script}");
        assert!(works(script, None), "{script}");
    }
}
