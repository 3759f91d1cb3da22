//! `crewlab mcp`, spoken to by hand. `test_contest.py` uses the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::{CREWLAB, Lab, checkout, python};

struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(lab: &Lab, arguments: &str) -> Self {
        let mut child = lab
            .command(&format!("mcp {arguments}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut server = Self { output: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({ "name": "test", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        assert_eq!(result["isError"], text.starts_with("REFUSED"), "{text}");
        text
    }

    fn finish(mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().unwrap().success());
    }
}

#[test]
fn an_agent_breaks_a_crew_and_learns_why() {
    let lab = Lab::new();
    lab.write("work/crew.toml", "extends = \"example:ports-calm\"")
        .write("work/bad.rules", "do snd 1");
    let mut server = Server::start(&lab, "work");
    let tools = server.ask("tools/list", json!({}))["tools"].take();
    let names =
        Vec::from_iter(tools.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()));
    assert_eq!(names, ["check", "run", "explore", "shrink", "inspect", "manual"]);

    let lost = json!([{ "kind": "drop", "link": 50, "tick": 2 }, { "kind": "drop", "link": 44, "tick": 9 }, { "kind": "drop", "link": 50, "tick": 1 }]);
    for (tool, arguments, start) in [
        ("check", json!({ "file": "crew.toml" }), "VALID"),
        ("check", json!({ "file": "bad.rules" }), "REFUSED  bad.rules:1:4"),
        ("run", json!({ "file": "crew.toml" }), "PASS"),
        ("run", json!({ "file": "crew.toml", "schedule": lost }), "FAIL"),
        ("shrink", json!({ "file": "crew.toml", "schedule": lost }), "SHRUNK  faults: from 3 to 1"),
        ("explore", json!({ "file": "crew.toml", "kinds": ["drop"], "max_faults": 1 }), "BROKEN"),
        (
            "explore",
            json!({ "file": "example:errand", "kinds": ["drop"], "max_faults": 1 }),
            "PROVED",
        ),
        ("explore", json!({ "file": "example:errand", "seconds": 0 }), "UNDECIDED"),
        (
            "explore",
            json!({ "file": "example:errand", "max_fault": 9 }),
            "REFUSED  this tool has no argument",
        ),
        ("inspect", json!({ "file": "crew.toml", "who": "west-courier" }), "tick "),
        (
            "inspect",
            json!({ "file": "crew.toml", "who": "west-courier", "tick": 3 }),
            "west-courier at tick 3",
        ),
        ("run", json!({ "file": "example:card-freeze" }), "PASS"),
        ("manual", json!({}), "tutorial: "),
        ("manual", json!({ "page": "rules", "section": "actions" }), "## Actions"),
        ("manual", json!({ "page": "orders.md" }), "# Every turn order"),
        ("manual", json!({ "page": "forever", "section": "loops" }), "## Loops"),
        ("submit", json!({}), "REFUSED  there is no tool"),
    ] {
        let answer = server.call(tool, arguments);
        assert!(answer.starts_with(start) && answer.len() < 5_000, "{tool}: {answer}");
        assert!(answer.contains("Next: ") || start.starts_with(['R', '#']), "{tool}: {answer}");
    }
    server.finish();
}

#[cfg(unix)]
#[test]
fn the_tools_read_one_directory_and_run_only_what_was_named() {
    let lab = Lab::new();
    lab.write("outside.toml", "extends = \"example:errand\"").write("outside.rules", "do wait");
    lab.write("work/child.toml", "extends = \"../outside.toml\"").write("work/-", "[]");
    lab.write(
        "work/cell.toml",
        "map = \"A\"\ncells.a = { at = \"A\", program = \"../outside.rules\" }",
    );
    std::os::unix::fs::symlink(lab.path("outside.toml"), lab.path("work/link.toml")).unwrap();
    lab.write("work/example:/file", "");
    let mut server = Server::start(&lab, "work --program 'touch named'");
    let files = [
        "../outside.toml",
        "../absent.toml",
        "../work/child.toml",
        "link.toml",
        "example:/../../outside.toml",
        "child.toml",
        "cell.toml",
        "-",
        ".",
    ];
    let calls = files.map(|file| json!({ "file": file })).into_iter().chain([
        json!({ "file": lab.path("outside.toml") }),
        json!({ "file": "example:errand", "programs": "../outside.rules" }),
        json!({ "file": "example:errand", "contract": "../outside.toml" }),
    ]);
    for arguments in calls {
        for tool in ["check", "run", "inspect"] {
            let answer = server.call(tool, arguments.clone());
            assert!(
                answer.contains("no such file in the server's directory"),
                "{arguments}: {answer}"
            );
        }
    }
    assert!(server.call("run", json!({ "file": "exec:touch other" })).contains("will not run it"));
    server.call("run", json!({ "file": "exec:touch named" }));
    server.finish();
    assert!(lab.path("work/named").exists() && !lab.path("work/other").exists());
}

#[test]
fn a_draft_is_not_served() {
    let lab = Lab::new();
    lab.run("new study mine").exits(0);
    assert_eq!(lab.run("mcp --study mine --format json").error_code(), "study_not_frozen");
    lab.run("study kit mine kit").exits(0);
    let mut server = Server::start(&lab, "--study mine");
    assert!(server.call("brief", json!({})).contains("Write the program of `requester`"));
    server.finish();
}

#[test]
#[ignore = "second tier: needs Python"]
fn the_official_client_drives_a_whole_contest() {
    let (lab, tests) = (Lab::new(), checkout().join("crates/cli/tests/it/mcp"));
    let mut pytest = python(&lab);
    pytest
        .args(["-m", "pytest", "-q", "-p", "no:cacheprovider"])
        .arg(tests)
        .env("CREWLAB", CREWLAB);
    assert!(pytest.status().unwrap().success());
}
