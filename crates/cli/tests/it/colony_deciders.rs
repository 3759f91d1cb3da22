//! Programs and chat servers that answer for pawns, well and badly.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};

use crate::colonies::{YARD, ask, refusal, states};
use crate::common::{Lab, Ran, checkout};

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
    // It answers the first call only once it has the second, and then babbles.
    let lab = asked(2, &format!("[ $call = a1.c1 ] && continue\ncall=a1.c1\n{ACCEPT}\necho hm"));
    ask(&lab, &format!("run yard.toml {PROGRAM} --decider-timeout 2 --receipt r.bin"));
    let run = ask(&lab, "verify r.bin");
    assert_eq!(
        told(&run, "unusable"),
        [
            "gives no usable reply: no reply within 2 s",
            "gives no usable reply: it is not a JSON object: hm"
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

#[test]
fn a_program_that_does_not_work_is_refused_and_uses_up_no_offer() {
    for (script, cause) in [
        ("echo no such model >&2; exit 3", "no such model"),
        ("exit 0", "`sh` ended without an answer"),
        ("echo usage: pawn FILE; exit 64", "`sh` ended with exit status: 64"),
        ("cat > /dev/null", "no reply within"),
    ] {
        for offers in [1, 7] {
            let lab = asked(offers, "");
            lab.write("pawn.sh", script);
            let patience = if script.starts_with("cat") { 0.01 } else { 30.0 };
            let flags = format!("{PROGRAM} --decider-timeout {patience}");
            let said = lab.run(&format!("run yard.toml {flags} --receipt r.bin")).exits(2).stderr;
            assert!(said.contains(cause) && !lab.path("r.bin").exists(), "{said}");

            ask(&lab, "colony init camp yard.toml");
            let before = ask(&lab, "colony status camp");
            assert_eq!(refusal(&lab, &format!("colony advance camp {flags}")), "decider_io");
            assert_eq!(ask(&lab, "colony status camp"), before);
        }
    }
}

#[test]
fn a_program_that_dies_midway_leaves_its_answers_and_the_other_offers() {
    let lab = asked(3, &format!("{ACCEPT}\nexit 1"));
    ask(&lab, "colony init camp yard.toml");
    for calls in [1, 2] {
        assert_eq!(refusal(&lab, &format!("colony advance camp {PROGRAM}")), "decider_io");
        assert_eq!(ask(&lab, "colony status camp")["calls"], calls);
    }
    assert_eq!(ask(&lab, &format!("colony advance camp {PROGRAM}"))["delivered"], 3);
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

fn request(stream: impl Read) -> String {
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

fn chat(lab: &Lab, command: &str, url: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = lab.command(&format!("{command} --decider-url {url} --decider-model tiny"));
    command.env_remove("NO_PROXY").env_remove("no_proxy").envs(variables.iter().copied());
    command.output().unwrap().into()
}

fn accept() -> String {
    completion(r#"{"answer":"accept","reason":"yes","trips":null,"stack":null}"#)
}

#[test]
fn a_chat_server_that_fails_every_call_is_refused_and_uses_up_no_offer() {
    let cut = json!({"choices": [{"finish_reason": "length", "message": {"content": "{"}}]});
    for (response, cause) in [
        (http(501, ""), "HTTP 501"),
        (http(200, r#"{"error":"no such model"}"#), "HTTP 200: no such model"),
        (http(200, &cut.to_string()), "cut short"),
    ] {
        for offers in [1, 7] {
            let (lab, (url, requests)) = (asked(offers, ""), serve(vec![response.clone(); 7]));
            ask(&lab, "colony init camp yard.toml");
            let said = chat(&lab, "colony advance camp", &url, &[]).exits(2).stderr;
            assert!(said.contains(cause), "{said}");
            assert_eq!(requests.try_iter().count(), offers.min(5));
            assert_eq!(ask(&lab, "colony status camp")["tick"], 0);
        }
    }
}

#[test]
fn a_call_that_fails_among_others_that_do_not_is_saved_with_them() {
    let (lab, (url, _requests)) =
        (asked(3, ""), serve(vec![http(500, ""), accept(), http(500, "")]));
    ask(&lab, "colony init camp yard.toml");
    chat(&lab, "colony advance camp", &url, &[]).exits(0);
    let status = ask(&lab, "colony status camp");
    assert_eq!([&status["calls"], &status["discarded"], &status["delivered"]], [3, 2, 1]);
}

#[test]
fn a_key_that_comes_back_is_neither_stored_nor_shown() {
    const KEY: &str = "sk-proj/0123456789abcdef";
    let responses = vec![
        http(200, &json!({"error": {"message": KEY}}).to_string()),
        http(200, &json!({"headers": KEY}).to_string().replace('/', r"\/")),
        completion(&format!("{}{KEY}", "x".repeat(385))),
        completion(&json!({"answer": "accept", "reason": KEY}).to_string()),
    ];
    let lab = asked(4, "echo $CREWLAB_DECIDER_KEY");
    ask(&lab, "colony init camp yard.toml");
    let key = [("CREWLAB_DECIDER_KEY", KEY)];
    let mut kept = Vec::new();
    for command in ["run yard.toml --receipt r.bin", "colony advance camp"] {
        let (url, _requests) = serve(responses.clone());
        kept.push(chat(&lab, command, &url, &key).exits(0).stdout);
    }
    let program = lab.command(&format!("run yard.toml {PROGRAM}")).envs(key).output().unwrap();
    kept.push(Ran::from(program).exits(0).stdout);
    for file in ["r.bin", "camp/journal.sqlite"] {
        kept.push(String::from_utf8_lossy(&std::fs::read(lab.path(file)).unwrap()).into_owned());
    }
    for text in kept {
        assert!(
            text.contains("[key]") && !text.contains("sk-proj") && !text.contains("0123456789")
        );
    }
}

#[test]
fn this_machine_is_never_reached_through_a_proxy() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let variables = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &*address));
    for host in ["127.0.0.1", "localhost"] {
        let (url, requests) = serve(vec![accept()]);
        let run = "run yard.toml --decider-timeout 10";
        chat(&asked(1, ""), run, &url.replace("127.0.0.1", host), &variables).exits(0);
        assert_eq!(requests.try_iter().count(), 1);
    }
    assert!(proxy.accept().is_err());
}

#[test]
fn a_request_is_strict_and_limits_tokens_only_when_told_to() {
    for (flags, tokens) in [("", Value::Null), ("--decider-max-tokens 4000", json!(4000))] {
        let (url, requests) = serve(vec![accept()]);
        chat(&asked(1, ""), &format!("run yard.toml {flags}"), &url, &[]).exits(0);
        let request = requests.recv().unwrap();
        let body: Value = serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
        let format = &body["response_format"]["json_schema"];
        assert_eq!((&body["max_completion_tokens"], &format["strict"]), (&tokens, &json!(true)));
        let keys = Vec::from_iter(format["schema"]["properties"].as_object().unwrap().keys());
        assert_eq!((keys.len(), &format["schema"]["required"]), (7, &json!(keys)));
    }
}

#[test]
fn https_trusts_a_private_authority_only_when_it_is_named() {
    // The key is for this test alone, and its certificate is good for 127.0.0.1 until 2126.
    let file = |name: &str| checkout().join("crates/cli/tests/it/tls").join(name);
    let chain = vec![CertificateDer::from_pem_file(file("server.pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(file("server.key")).unwrap();
    #[expect(deprecated, reason = "ring is the provider that crewlab is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(chain, key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let mut session = rustls::ServerConnection::new(config.clone()).unwrap();
            if session.complete_io(&mut socket).is_ok() {
                let mut stream = rustls::Stream::new(&mut session, &mut socket);
                request(&mut stream);
                stream.write_all(accept().as_bytes()).unwrap();
            }
        }
    });

    let lab = asked(1, "");
    let said = chat(&lab, "run yard.toml", &url, &[]).exits(2).stderr;
    assert!(said.contains("UnknownIssuer"), "{said}");
    let authority = file("ca.pem");
    let trusting = [("SSL_CERT_FILE", authority.to_str().unwrap())];
    let run = chat(&lab, "run yard.toml --format json", &url, &trusting).exits(0).json();
    assert_eq!(run["delivered"], 1);
}
