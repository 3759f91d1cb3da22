//! Protocols in other languages: the Python package, its wheel, and the bare wire.

use crewlab_protocol::monitors::{
    Answered, Client, ClientMessage, Linearizable, Register, RegisterOperation, Sequential,
};
use crewlab_protocol::{Context, FaultKind, Node, Search, System};
use serde_json::json;

use crate::cluster::drive_from_the_wheel;
use crate::common::{CREWLAB, Lab, Ran, checkout, python};
use crate::docs::follow;

#[test]
#[ignore = "second tier: needs pytest"]
fn the_package_passes_its_own_tests() {
    let mut pytest = python(&Lab::new());
    pytest.env("PYTHONPATH", checkout().join("crates/cli/python")).env("CREWLAB_BINARY", CREWLAB);
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider", "crates/cli/tests/it/python"]);
    Ran::from(pytest.current_dir(checkout()).output().unwrap()).exits(0);
}

#[test]
#[ignore = "second tier: needs maturin and Dask"]
fn the_wheel_runs_the_guide_in_a_fresh_environment_and_holds_the_driver() {
    let lab = Lab::new();
    let mut maturin = python(&lab);
    // Build scripts watch the variables that cargo gives a test, and would all run again.
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            maturin.env_remove(name);
        }
    }
    maturin.args(["-m", "maturin", "build", "--profile", "dev", "--compatibility", "linux"]);
    maturin.args(["--compression-level", "1", "--out"]).arg(lab.path(""));
    Ran::from(maturin.current_dir(checkout().join("crates/cli")).output().unwrap()).exits(0);

    Ran::from(python(&lab).args(["-m", "venv", ".venv"]).output().unwrap()).exits(0);
    let setup =
        "unset CREWLAB_PYTHON CREWLAB_BINARY PYTHONPATH; PATH=/usr/bin:/bin; . .venv/bin/activate";
    let failures = follow(&checkout().join("docs/python.md"), &lab, setup);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let starter = "crewlab new protocol starter.py && crewlab explore starter.py";
    lab.shell(&format!("{setup}; {starter}")).exits(0);
    drive_from_the_wheel(&lab);
}

#[test]
#[ignore = "second tier: needs Node.js"]
fn javascript_speaks_the_wire() {
    let lab = Lab::new();
    let failures = follow(&checkout().join("docs/wire.md"), &lab, "");
    assert!(failures.is_empty(), "{}", failures.join("\n"));

    lab.write("webhook.mjs", include_str!("../../../../fixtures/protocols/webhook.mjs"));
    lab.run("explore 'exec:node webhook.mjs'").exits(0);
    let found = lab.run("explore 'exec:node webhook.mjs forgetful' --format json").exits(1).json();
    assert_eq!(found["counterexamples"][0]["faults"], 2);
}

struct Server;

impl Node for Server {
    type State = ();
    type Disk = Option<[Option<u8>; 1]>;
    type Message = ClientMessage<RegisterOperation<u8>>;

    fn on_message(&self, me: &mut Context<Self>, client: &str, message: Self::Message) {
        let ClientMessage::Request { id, operation } = message else { return };
        let mut register = Register(me.disk().and_then(|[value]| value));
        let result = register.apply(operation);
        me.store(Some([register.0]));
        me.send(client, ClientMessage::<(), _>::Response { id, result });
    }
}

fn register() -> System {
    use RegisterOperation::{Read, Write};
    System::new("register")
        .node("server", Server)
        .node("ann", Client::new("server", [Write(1), Read]).retrying())
        .node("bob", Client::new("server", [Read::<u8>]).retrying())
        .monitor("linearizable", Linearizable::new(Register::<u8>(None)))
        .monitor("answered", Answered::calls())
        .fifo()
        .forgery("server", "bob", json!({"response": {"id": 1, "result": 2}}))
}

#[test]
#[ignore = "second tier: needs Python"]
fn the_ready_made_client_and_monitors_have_as_many_states_in_python_as_in_rust() {
    let kinds = [FaultKind::Drop, FaultKind::Duplicate, FaultKind::Crash, FaultKind::Forge];
    let in_rust = Search::new(&register()).kinds(kinds).reductions(false).explore().unwrap();
    let lab = Lab::new();
    lab.write("register.py", include_str!("python/register.py"));
    let flags = "--kinds drop,duplicate,crash,forge --no-reductions --format json";
    let mut explore = lab.command(&format!("explore register.py {flags}"));
    explore.env("PYTHONPATH", checkout().join("crates/cli/python"));
    let in_python = Ran::from(explore.output().unwrap()).exits(0).json();
    assert_eq!(in_python["states"], json!(in_rust.states));
}
