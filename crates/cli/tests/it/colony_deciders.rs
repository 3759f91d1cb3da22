//! Programs and chat servers that answer for pawns, well and badly.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::{Value, json};

use crate::colonies::{YARD, ask, refusal, states};
use crate::common::Lab;

const PROGRAM: &str = "--decider-command 'sh pawn.sh'";
const ACCEPT: &str = r#"echo "{\"call\":\"$call\",\"answer\":\"accept\",\"reason\":\"gladly\"}""#;

/// A yard whose `pawn.sh` notes each call in `calls` and then does `answer`.
fn lab(answer: &str) -> Lab {
    let lab = Lab::new();
    lab.write("yard.toml", YARD).write(
        "pawn.sh",
        format!("while read -r line; do\ncall=$(echo \"$line\" | cut -d'\"' -f4)\necho $call >> calls\n{answer}\ndone\n"),
    );
    lab
}

/// A yard in which Ada is offered a trip `times` times.
fn asked(times: usize, answer: &str) -> Lab {
    let offers = (0..times).map(|turn| {
        format!("{{ pawn = 'Ada', stack = 'steel', quantity = 1, tick = {} }},", turn * 40)
    });
    let lab = lab(answer);
    lab.write(
        "yard.toml",
        format!(
            "{}offers = [{}]",
            YARD.split("offers").next().unwrap(),
            offers.collect::<String>()
        ),
    );
    lab
}

fn calls(lab: &Lab) -> String {
    std::fs::read_to_string(lab.path("calls")).unwrap_or_default()
}

fn told<'a>(run: &'a Value, event: &str) -> Vec<&'a str> {
    let moments = run["highlights"].as_array().unwrap().iter();
    moments.filter(|it| it["event"] == event).map(|it| it["detail"].as_str().unwrap()).collect()
}

#[test]
fn a_program_is_asked_once_and_its_receipt_verifies_without_it() {
    let lab = lab(ACCEPT);
    let run = ask(&lab, &format!("run yard.toml {PROGRAM} --receipt r.bin"));
    assert_eq!(told(&run, "accept"), ["accepts: \"gladly\""]);
    assert_eq!(ask(&lab, "verify r.bin")["highlights"], run["highlights"]);
    assert_eq!(calls(&lab), "a1.c1\n");
    ask(&lab, &format!("inspect yard.toml {PROGRAM}"));
    assert_eq!(calls(&lab), "a1.c1\na1.c1\n");
    assert_eq!(refusal(&lab, &format!("explore yard.toml {PROGRAM}")), "usage");
    assert_eq!(refusal(&lab, "run yard.toml --decider-command ./absent"), "decider_io");
}

#[test]
fn a_late_accept_is_recorded_and_is_consent_to_neither_offer() {
    // It answers the first call only once it has the second, and then ends.
    let lab = asked(2, &format!("[ $call = a1.c1 ] && continue\ncall=a1.c1\n{ACCEPT}\nexit"));
    ask(&lab, &format!("run yard.toml {PROGRAM} --decider-timeout 2 --receipt r.bin"));
    let run = ask(&lab, "verify r.bin");
    assert_eq!(
        told(&run, "unusable"),
        [
            "gives no usable reply: no reply within 2 s",
            "gives no usable reply: the program has ended"
        ]
    );
    assert!(told(&run, "discarded")[0].contains(r#"too late: {"call":"a1.c1","answer":"accept""#));
    assert_eq!(run["delivered"], 0);
}

#[test]
fn what_a_program_garbles_is_not_consent() {
    for (answer, problem) in [
        ("echo ok", "it is not a JSON object: ok"),
        (r#"echo '{"answer":"accept"}'"#, "it has no `call`"),
        (r#"printf '{"call":"a1.c1","answer":"accept"}%70000s\n' no"#, "accept"),
        (r"printf '\377\n'", "it is not a JSON object"),
    ] {
        let run = ask(&lab(answer), &format!("run yard.toml {PROGRAM}"));
        assert!(told(&run, "unusable")[0].contains(problem), "{run:#}");
        assert_eq!([&run["delivered"], &run["replies_recorded"]], [0, 1]);
    }
}

/// Kills an advance while a second pawn is being asked at `tick`, after a third has been heard on the
/// tick before, and returns the save as it was left.
fn killed_at(tick: u64) -> (Lab, Value) {
    let answer = format!(
        r#"case $call in a1.c1) {ACCEPT};; a2.c1) echo "{{\"call\":\"$call\",\"answer\":\"refuse\"}}";; *) echo asked >&2;; esac"#
    );
    let lab = lab(&answer);
    let others = "at = [0, 0] }, { name = 'Bo', at = [0, 0] }, { name = 'Cy', at = [0, 0] }";
    let offer =
        |pawn, tick| format!("{{ pawn = '{pawn}', stack = 'steel', quantity = 1, tick = {tick} }}");
    let offers = format!("trips = 2 }}, {}, {}", offer("Bo", tick - 1), offer("Cy", tick));
    lab.write(
        "yard.toml",
        YARD.replacen("at = [0, 0] }", others, 1).replace("trips = 2 }", &offers),
    );
    ask(&lab, "colony init camp yard.toml");

    let mut advance = lab.command(&format!("colony advance camp {PROGRAM}"));
    let mut advance = advance.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(advance.stderr.take().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "asked\n");
    advance.kill().unwrap();
    assert_eq!(advance.wait().unwrap().code(), None);
    let status = ask(&lab, "colony status camp");
    (lab, status)
}

#[test]
fn after_a_kill_between_trips_or_in_one_the_rest_finish_with_no_call() {
    for (tick, doing) in [(11, "waiting"), (8, "carrying")] {
        let (lab, status) = killed_at(tick);
        assert_eq!([&status["tick"], &status["pawns"][0]["doing"]], [&json!(tick), &json!(doing)]);
        // Cy's question was never answered, and the rules may not answer it unbidden.
        assert_eq!(refusal(&lab, "colony advance camp"), "decider_needed");
        ask(&lab, "colony retract camp --pawn Cy");

        let finished = ask(&lab, "colony advance camp");
        assert_eq!(states(&finished), ["completed", "completed"]);
        assert_eq!([&finished["delivered"], &finished["calls"]], [&json!(20), &status["calls"]]);
        assert_eq!(calls(&lab), "a1.c1\na2.c1\na3.c1\n");
    }
}

/// Serves `responses` on a port of its own, one to a connection, and passes on each request. An
/// empty response is never sent.
fn serve(responses: Vec<String>) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (heard, requests) = mpsc::channel();
    thread::spawn(move || {
        let mut waiting = Vec::new();
        for response in responses {
            let (mut stream, _) = listener.accept().unwrap();
            heard.send(request(&stream)).unwrap();
            stream.write_all(response.as_bytes()).unwrap();
            waiting.push(stream);
        }
    });
    (url, requests)
}

fn request(stream: &TcpStream) -> String {
    let (mut reader, mut text) = (BufReader::new(stream), String::new());
    while !text.ends_with("\r\n\r\n") && reader.read_line(&mut text).unwrap() > 0 {}
    let length = text
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap()
        .parse()
        .unwrap();
    reader.take(length).read_to_string(&mut text).unwrap();
    text
}

fn http(status: u16, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nretry-after: 0\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn completion(content: &str) -> String {
    http(200, &json!({ "choices": [{ "message": { "content": content } }] }).to_string())
}

#[test]
fn a_chat_server_may_stall_throttle_and_babble_and_only_its_accept_counts() {
    let (url, requests) = serve(vec![
        String::new(),
        http(429, ""),
        http(429, ""),
        http(429, r#"{"error":{"message":"slow down"}}"#),
        http(401, r#"{"error":{"message":"sk-secret is wrong"}}"#),
        http(200, "<html>"),
        completion("Certainly! I accept."),
        completion(r#"{"answer":"counter","quantity":500}"#),
        http(429, ""),
        completion(r#"{"answer":"accept","reason":"at last"}"#),
    ]);
    let lab = asked(7, "");
    let flags = format!("--decider-url {url} --decider-model tiny --decider-timeout 2");
    let mut run = lab.command(&format!("run yard.toml {flags} --receipt r.bin"));
    assert!(run.env("CREWLAB_DECIDER_KEY", "sk-secret").output().unwrap().status.success());

    let run = ask(&lab, "verify r.bin");
    let problems = told(&run, "unusable").into_iter().map(|it| it.split_once(": ").unwrap().1);
    assert_eq!(
        problems.collect::<Vec<_>>(),
        [
            "no reply within 2 s",
            "HTTP 429: slow down",
            "HTTP 401: [key] is wrong",
            "it is not a chat completion: <html>",
            "it is not a JSON object: Certainly! I accept.",
        ]
    );
    assert_eq!([&run["delivered"], &run["calls"], &run["replies_discarded"]], [1, 7, 6]);
    assert!(
        !String::from_utf8_lossy(&std::fs::read(lab.path("r.bin")).unwrap()).contains("sk-secret")
    );

    let requests: Vec<String> = requests.try_iter().collect();
    let (head, body) = requests[0].split_once("\r\n\r\n").unwrap();
    assert!(head.starts_with("POST /v1/chat/completions ") && head.contains("Bearer sk-secret"));
    assert_eq!(
        (requests.len(), &serde_json::from_str::<Value>(body).unwrap()["model"]),
        (10, &json!("tiny"))
    );
}

#[test]
fn a_chat_decider_needs_a_url_from_the_user() {
    let lab = lab("");
    for flags in
        ["--decider-model tiny", "--decider-model tiny --decider-url v1", "--decider-timeout 5"]
    {
        assert_eq!(refusal(&lab, &format!("run yard.toml {flags}")), "usage", "{flags}");
    }
}
