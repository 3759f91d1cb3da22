//! Real services as deciders: a thermostat served from this test, and the example stock planner.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Lab, Ran, checkout};

const SCENARIO: &str = "
id: greenhouse
seed: 1
clock: {horizon_ns: 10m}
roles: [{id: hub, delivery: {base_latency_ns: 1s}}]
actors:
  - id: thermostat
    role: hub
    decision_rules:
      - {id: heat, at_ns: 5m, window_ns: 5m, when: exists(payload.celsius<5), then: heat, otherwise: idle}
injects:
  - {id: mild, at_ns: 60s, source_id: north/bed 1, kind: reading, payload: {celsius: 12}}
  - {id: cold, at_ns: 70s, source_id: north/bed 1, kind: reading, payload: {celsius: 2}}
  - {id: chat, at_ns: 80s, source_id: staff, kind: note}
";

const MAP: &str = "
timeout: 20s
refusals: [422]
reset: {method: DELETE, path: /v2/state}
events:
  reading:
    method: PATCH
    path: /v2/sensors/{source_id}
    headers: {x-sent: 'at {event_time_s}'}
    body: {sample: {celsius: '{payload.celsius}'}}
decision: {method: POST, path: /v2/evaluate, body: {clock: '{now_ms}'}}
reply: {field: relays.0.on, options: {heat: true, idle: false}}
";

/// Serves `answer`, which gets each request's head and JSON body, and gives a status and a body.
fn serve(mut answer: impl FnMut(&str, Value) -> Option<(u16, String)> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut ignored = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let (head, body) = request(&stream).unwrap();
            match answer(&head, body) {
                Some((status, body)) => {
                    let head = format!(
                        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}",
                        body.len()
                    );
                    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
                }
                None => ignored.push(stream),
            }
        }
    });
    url
}

/// The head and the JSON body of the next request, unless the client has hung up.
fn request(stream: &TcpStream) -> Option<(String, Value)> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    (!head.is_empty()).then(|| (head, serde_json::from_slice(&body).unwrap_or_default()))
}

/// It believes whichever reading came last, however old.
fn thermostat() -> String {
    let mut celsius = 20;
    serve(move |head, body| {
        match head.split(" HTTP").next()? {
            "DELETE /v2/state" => celsius = 20,
            "PATCH /v2/sensors/north%2Fbed%201" if head.contains("x-sent: at ") => {
                match body["sample"]["celsius"].as_i64()? {
                    100.. => return Some((422, "too hot".into())),
                    sample => celsius = sample,
                }
            }
            "POST /v2/evaluate" if body["clock"] == 300_000 => {}
            _ => return Some((404, String::new())),
        }
        Some((200, json!({"relays": [{"on": celsius < 5}]}).to_string()))
    })
}

fn lab(map: &str) -> Lab {
    let lab = Lab::new();
    lab.write("s.yaml", SCENARIO).write("map.yaml", map);
    lab
}

fn against(lab: &Lab, url: &str, command: &str) -> Ran {
    lab.run(&format!("{command} --service map.yaml --service-url {url} --format json"))
}

#[test]
fn no_suggested_command_repeats_the_password_of_a_service() {
    let (lab, url) = (lab(MAP), thermostat().replace("://", "://ada:hunter2@"));
    let explore = "explore s.yaml --kinds delay --max-delay 30s";
    for (command, joint, exit) in [("run s.yaml", ' ', 0), (explore, ' ', 1), (explore, '=', 1)] {
        let ran = lab.run(&format!("{command} --service map.yaml --service-url{joint}{url}"));
        let said = ran.exits(exit).stdout;
        assert!(said.contains(&format!("--service-url{joint}URL")), "{said}");
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn the_service_breaks_where_its_rule_is_proved_and_the_receipt_needs_no_service() {
    let (lab, url) = (lab(MAP), thermostat());
    let explore = "explore s.yaml --kinds delay --max-delay 30s";
    lab.run(explore).exits(0);
    let found = against(&lab, &url, explore).exits(1).json();
    assert_eq!(found["counterexamples"][0]["threshold_ns"], 10_000_000_001_i64);

    lab.write("f.json", r#"[{"op":"duplicate"}, {"op":"delay","target":{"event_id":"mild"},"params":{"by_ns":"1m"}}]"#);
    let shrunk = against(&lab, &url, "shrink s.yaml --schedule f.json").json();
    assert_eq!(shrunk["schedule"][0]["params"]["by_ns"], 10_000_000_001_i64);
    let run = against(&lab, &url, "run s.yaml --schedule f.json --receipt r.bin").exits(1).json();
    let replay = lab.run("verify r.bin --format json").exits(1).json();
    assert_eq!(
        (&replay["verdicts"], &replay["receipt_digest"]),
        (&run["verdicts"], &run["receipt_digest"])
    );
}

#[test]
fn a_service_is_covered_but_never_proved() {
    let (lab, url, explore) = (lab(MAP), thermostat(), "explore s.yaml --kinds duplicate");
    // A copy of the first reading misleads it only by coming after the second.
    let late = against(&lab, &url, explore).exits(1).json();
    assert_eq!(
        late["counterexamples"][0]["schedule"][0]["params"]["spacing_ns"],
        10_000_000_001_i64
    );
    let found = against(&lab, &url, &format!("{explore} --max-delay 5s")).exits(3).json();
    assert_eq!(
        (&found["result"], &found["covered"], &found["failing"]),
        (&json!("undecided"), &json!(1), &json!("0"))
    );
}

#[test]
fn an_event_that_the_service_turns_down_is_simply_not_known() {
    let lab = lab(MAP);
    lab.write("f.json", r#"[{"op":"corrupt","target":{"event_id":"mild"},"params":{"field":"payload.celsius","value":120}}]"#);
    against(&lab, &thermostat(), "run s.yaml --schedule f.json").exits(0);
}

#[test]
fn a_service_that_always_says_the_same_is_vacuous() {
    let url = serve(|_, _| Some((200, r#"{"relays": [{"on": false}]}"#.into())));
    let found = against(&lab(MAP), &url, "explore s.yaml --kinds drop").exits(1).json();
    assert_eq!(found["counterexamples"][0]["verdict"], "decision.not_vacuous");
}

#[test]
fn a_service_that_never_answers_is_refused_with_the_cause() {
    for (reply, reason) in [
        (None, "timed out"),
        (Some((501, "")), "answered 501"),
        (Some((302, "")), "answered 302"),
        (Some((200, "<html>")), "not JSON"),
        (Some((200, "{}")), "has no `relays.0.on`"),
        (Some((200, r#"{"relays": [{"on": 1}]}"#)), "neither option"),
    ] {
        let lab = lab(&MAP.replace("20s", if reply.is_none() { "50ms" } else { "20s" }));
        let url = serve(move |_, _| reply.map(|(status, body)| (status, body.to_owned())));
        for command in ["run s.yaml --junit j.xml", "explore s.yaml --junit j.xml"] {
            let refused = against(&lab, &url, command);
            assert!(refused.stderr.contains(reason), "{}", refused.stderr);
            assert_eq!(refused.error_code(), "service_io");
        }
        assert!(!lab.path("j.xml").exists());
    }
}

/// It is sound until it is told of a reading twice, and then gives its caller's key as its choice.
fn fragile() -> String {
    let mut readings = 0;
    serve(move |head, _| {
        readings = if head.starts_with("DELETE") { 0 } else { readings + 1 };
        let key = head.lines().find_map(|line| line.strip_prefix("authorization: "));
        let on = if readings > 3 { json!(key) } else { json!(readings == 3) };
        Some((200, json!({"relays": [{"on": on}]}).to_string()))
    })
}

#[test]
fn no_answer_under_a_fault_is_no_pass_and_its_receipt_holds_no_key() {
    let lab = lab(&format!("{MAP}headers: {{authorization: Bearer s3cret-token}}"));
    lab.write("f.json", r#"[{"op":"duplicate"}]"#);
    let run = against(&lab, &fragile(), "run s.yaml --schedule f.json --receipt r.bin").exits(3);
    let receipt = String::from_utf8_lossy(&std::fs::read(lab.path("r.bin")).unwrap()).into_owned();
    for text in [run.stdout, receipt] {
        assert!(text.contains("Bearer [key]") && !text.contains("s3cret"), "{text}");
    }
}

#[test]
fn junit_has_errors_only_where_a_service_left_something_open() {
    for (url, flags, has_errors) in [
        (thermostat(), "--kinds duplicate", false),
        (thermostat(), "--kinds duplicate --budget 1", true),
        (fragile(), "--kinds duplicate", true),
    ] {
        let lab = lab(MAP);
        against(&lab, &url, &format!("explore s.yaml {flags} --max-delay 5s --junit j.xml"))
            .exits(3);
        let xml = std::fs::read_to_string(lab.path("j.xml")).unwrap();
        assert_eq!(xml.contains("<error"), has_errors, "{xml}");
    }
}

#[test]
fn a_closed_connection_or_a_reply_in_latin_1_leaves_a_sound_service_sound() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut readings = 0;
        for mut stream in listener.incoming().flatten() {
            // It acts on a connection's second request, and hangs up without a reply.
            for is_first in [true, false] {
                let Some((head, _)) = request(&stream) else { break };
                readings = if head.starts_with("DELETE") { 0 } else { readings + 1 };
                let mut body =
                    format!(r#"{{"relays": [{{"on": {}}}], "unit": ""#, readings == 3).into_bytes();
                body.extend(b"\xb0C\"}");
                let head = format!("HTTP/1.1 200 X\r\ncontent-length: {}\r\n\r\n", body.len());
                if is_first {
                    stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
                }
            }
        }
    });
    let run = against(&lab(MAP), &url, "run s.yaml").exits(0).json();
    assert_eq!(run["decisions"][0]["option"], "heat");
}

#[test]
fn a_map_that_does_not_fit_is_refused_before_any_request() {
    let url = serve(|head, _| panic!("{head}"));
    against(&lab(MAP), &url, "check s.yaml").exits(0);
    for (right, wrong) in [
        ("  reading:", "  readng:"),
        ("{source_id}", "{source}"),
        ("{now_ms}", "{payload.celsius}"),
        ("idle: false", "idel: false"),
        ("idle: false", "idle: true"),
        ("path: /v2/state", "path: v2/state"),
        ("timeout: 20s", "rule: cool"),
    ] {
        assert_eq!(
            against(&lab(&MAP.replace(right, wrong)), &url, "run s.yaml").error_code(),
            "invalid_service_map"
        );
    }
}

struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "second tier: needs Python"]
fn the_example_service_is_broken_and_its_repair_holds() {
    let services = checkout().join("fixtures/services");
    let lab = lab(&std::fs::read_to_string(services.join("stock.map.yaml")).unwrap());
    for (file, exit) in [("stock_service.py", 1), ("stock_service_repaired.py", 3)] {
        let mut python = Command::new(std::env::var("CREWLAB_PYTHON").unwrap_or("python3".into()));
        let mut service =
            Started(python.arg(services.join(file)).stdout(Stdio::piped()).spawn().unwrap());
        let url = BufReader::new(service.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let explore =
            "explore example:stock --kinds delay,duplicate --max-delay 60s --max-faults 2";
        let found = against(&lab, &url, explore).exits(exit).json();
        assert!(found["verdicts"].as_array().unwrap().iter().all(|tally| tally["unknown"] == "0"));
    }
}
