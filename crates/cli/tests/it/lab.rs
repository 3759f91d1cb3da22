//! `crewlab lab`, as its page sees it. The page itself is tested in a browser, by `view/test_lab.py`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::Lab;

struct Served {
    child: Child,
    host: String,
    query: String,
}

impl Served {
    fn new(lab: &Lab, arguments: &str) -> Self {
        let mut command = lab.command(&format!("lab {arguments} --format json"));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.contains("http://")).unwrap();
        let url = line.split('"').nth(3).unwrap().strip_prefix("http://").unwrap();
        let (host, query) = url.split_once('/').unwrap();
        Self { child, host: host.to_owned(), query: query.to_owned() }
    }

    /// The status and the body of the answer.
    fn request(&self, start: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let rest = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        write!(
            stream,
            "{start} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n{rest}\r\n\r\n{body}"
        )
        .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn ask(&self, route: &str, body: Value) -> Value {
        let (start, host) =
            (format!("POST /{route}{}", self.query), format!("Host: {}", self.host));
        let (status, answer) = self.request(&start, &host, &body.to_string());
        assert_eq!(status, 200, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn another_origin_a_wrong_token_and_any_path_get_nothing() {
    let lab = Lab::new();
    lab.write("notes.txt", "private").run("new world crew.toml").exits(0);
    let served = Served::new(&lab, "crew.toml");
    let Served { host, query, .. } = &served;
    let port = host.strip_prefix("127.0.0.1:").unwrap();
    let own = format!("Host: {host}");
    for (start, headers, status) in [
        (format!("GET /{query}"), own.clone(), 200),
        (format!("GET /{query}"), format!("Host: localhost:{port}"), 200),
        (format!("POST /run{query}"), format!("{own}\r\nOrigin: http://{host}"), 200),
        ("GET /".to_owned(), own.clone(), 403),
        ("POST /run".to_owned(), own.clone(), 403),
        (format!("POST /run?token={}", "0".repeat(32)), own.clone(), 403),
        (format!("POST /run{}", &query[..query.len() - 1]), own.clone(), 403),
        (format!("GET /{query}"), format!("Host: other.test:{port}"), 403),
        (format!("GET /{query}"), "Host: 127.0.0.1".to_owned(), 403),
        (format!("POST /run{query}"), format!("{own}\r\nOrigin: http://other.test"), 403),
        (format!("POST /run{query}"), format!("{own}\r\nOrigin: null"), 403),
        (format!("GET /notes.txt{query}"), own.clone(), 404),
        (format!("GET /crew.toml{query}"), own.clone(), 404),
        (format!("GET /a/../notes.txt{query}"), own.clone(), 404),
    ] {
        let (got, body) = served.request(&start, &headers, "{}");
        assert_eq!(got, status, "{start} with {headers}");
        assert_eq!(body.len() > 100, status == 200, "{start} with {headers}");
    }
    let (status, _) = served.request(&format!("POST /run{query}"), &own, r#"{"file":"notes.txt"}"#);
    assert_eq!(status, 422);
    assert_ne!(Served::new(&lab, "crew.toml").query, *query);
    assert_eq!(std::fs::read_dir(lab.path("")).unwrap().count(), 2, "it wrote a file");
}

#[test]
fn a_save_of_a_file_that_the_input_names_is_run_and_its_mistake_is_quoted() {
    let lab = Lab::new();
    let world = "ticks = 3\nmap = '''\nW . . .\n'''\n[programs]\nwalker = 'walker.rules'\n\
                 [cells]\nwalker = { at = 'W', program = 'walker' }\n";
    lab.write("crew.toml", world).write("walker.rules", "otherwise wait\n");
    let served = Served::new(&lab, "crew.toml");
    let rules = |shown: Value| shown["run"]["replay"]["cells"][0]["rules"].clone();
    let first = served.ask("run", json!({}));
    assert_eq!(rules(first.clone()), json!(["do wait"]), "{first}");

    lab.write("walker.rules", "otherwise move forwrd\n");
    assert!(served.ask("saves", json!({"version": 1}))["version"].as_u64() > Some(1));
    let problem = &served.ask("run", json!({}))["problems"][0];
    assert_eq!(problem["excerpt"], json!(["otherwise move ", "forwrd", ""]));

    lab.write("walker.rules", "otherwise move forward\n");
    assert_eq!(rules(served.ask("run", json!({}))), json!(["do move forward"]));
}

#[test]
fn every_step_that_a_protocol_offers_can_be_taken() {
    let served = Served::new(&Lab::new(), "example:payment-fresh-key");
    let mut kinds = Vec::new();
    for at in 0..4 {
        let choices = served.ask("choices", json!({ "at": at }));
        for choice in choices["open"].as_array().unwrap() {
            let mut schedule = choices["before"].as_array().unwrap().clone();
            schedule.push(choice["entry"].clone());
            let shown = served.ask("run", json!({ "schedule": schedule }));
            assert_eq!(shown["schedule"], json!(schedule), "{shown}");
            let row = &shown["run"]["replay"]["rows"][at];
            assert_eq!(row["is_fault"], choice["is_fault"], "{choice}");
            kinds.push(row["kind"].as_str().unwrap().to_owned());
        }
    }
    for kind in ["start", "deliver", "drop", "delay", "duplicate", "timeout", "crash", "partition"]
    {
        assert!(kinds.iter().any(|it| it == kind), "no {kind} is offered");
    }
}

#[test]
fn a_protocol_that_never_rests_is_cut_short_unless_steps_are_asked_for() {
    for (flags, summary) in [("", "202 steps, 0 faults"), ("--steps 300", "302 steps, 0 faults")] {
        let served = Served::new(&Lab::new(), &format!("example:failover {flags}"));
        assert_eq!(served.ask("run", json!({}))["run"]["summary"], summary);
    }
}

#[test]
fn what_no_save_can_mend_is_refused_at_once() {
    let lab = Lab::new();
    lab.write("notes.txt", "");
    let taken = Served::new(&lab, "example:errand");
    let port = taken.host.split(':').nth(1).unwrap();
    for (arguments, code) in [
        ("missing.toml", "input_io"),
        ("notes.txt", "unknown_extension"),
        ("-", "usage"),
        ("example:three-pawns --contract ports", "usage"),
        (&format!("example:errand --port {port}"), "listen_io"),
    ] {
        assert_eq!(lab.run(&format!("lab {arguments} --format json")).error_code(), code);
    }
}
