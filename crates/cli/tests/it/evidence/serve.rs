//! The verifier service, on a port of its own choosing.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use super::*;

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(lab: &Lab) -> Self {
        let flags =
            "--public-key keys/kernel_public.pem --policy gate/policy.yaml --max-bytes 30000";
        let mut command = lab.command(&format!("evidence serve --port 0 {flags}"));
        let mut server =
            Self { child: command.stdout(Stdio::piped()).spawn().unwrap(), address: String::new() };
        let line =
            BufReader::new(server.child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        server.address = line.split_whitespace().nth(1).unwrap().replace("http://", "");
        server
    }

    fn ask(&self, request: &str, body: &str) -> (u16, Value) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let head = format!("{request} HTTP/1.0\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all((head + body).as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let body = serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap();
        (reply[9..12].parse().unwrap(), body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

#[test]
fn the_service_answers_as_the_commands_do_and_refuses_what_it_should() {
    let release = Release::new();
    let bundle = release.report().seal().json("bundle.json").to_string();
    let subject = release.record("artifact:digest")["subject"].as_str().unwrap().to_owned();
    let server = Server::start(&release.lab);
    assert!(server.address.starts_with("127.0.0.1:"));

    let authorize = |more: &str, body: &str| {
        server.ask(&format!("POST /api/authorize?artifact_digest={subject}{more}"), body)
    };
    assert_eq!(server.ask("POST /api/verify", &bundle).1["ok"], true);
    assert_eq!(authorize("&now=&policy=", &bundle).1["decision"], "AUTHORIZED");
    assert_eq!(authorize("0", &bundle).1["reason_codes"][0], "subject_mismatch");
    assert_eq!(authorize("&now=2999-01-01T00:00:00Z", &bundle).1["reason_codes"][0], "stale");
    assert_eq!(authorize("&invalidate_assumption=junit", &bundle).1["decision"], "DENIED");

    for (more, body, status, code) in [
        ("&policy=gate/policy.yaml", &*bundle, 404, "unknown_policy"),
        ("&invalidate=junit", &bundle, 400, "usage"),
        ("&now=soon", &bundle, 400, "usage"),
        ("", "{}", 400, "invalid_bundle"),
        ("", &" ".repeat(30_001), 413, "input_limit"),
    ] {
        let (found, reply) = authorize(more, body);
        assert_eq!((found, reply["error"]["code"].as_str()), (status, Some(code)));
    }
    assert_eq!(server.ask("GET /api/healthz", "").1["ok"], true);
    assert_eq!(server.ask("GET /api/version", "").1["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(server.ask("GET /api/evidence", "").1["policies"][0], "release");

    let with_secret = "evidence serve --port 0 --public-key keys/kernel_private.pem --format json";
    assert_eq!(release.lab.run(with_secret).error_code(), "invalid_key");
}
