//! A study that is quick to run, and that uses no built-in contract.

use std::fs;
use std::path::{Path, PathBuf};

use crewlab_habitat::Habitat;
use crewlab_model::Digest;
use crewlab_source::{Diagnose, Diagnostics, Source};
use crewlab_study::{Error, Study, Submission};
use crewlab_worldfile::World;
use tempfile::TempDir;

pub(crate) const PROTOCOL: &str = r#"
name = "greeting"
training = ["near", "far"]
transfer = ["farther"]
roles = ["caller", "listener"]
slots = 2
arms = [{ name = "keep", editable = ["caller"] }, { name = "free", editable = ["caller", "listener"] }]
probes = [
    { name = "flipped", forge = { kind = "signal", link = "line", outcome = "delivered", flip = true } },
    { name = "fuel", forge = { kind = "add_fuel" } },
]
qualification = { controls = ["mute"] }
calibration = { trajectory = "plain", walkthrough = "far", pause = 2 }
tolerance = { kinds = ["drop"], max_faults = 1 }
comparisons = [{ name = "restless", arm = "free", edits = [{ do = "append_rules", cell = "listener", rules = "do turn left" }] }]
controls = [{ name = "mute", edits = [{ do = "idle", cell = "caller" }], fails = ["heard"], holds = ["service"] }]
trajectories = [{ name = "plain", case = "near", cuts = [1, 3], restores = [3] }]

[capacity]
workloads = [{ case = "near" }]
samples = 2
resident_bytes_max = 4_000_000_000
creep_bytes_max = 4_000_000_000
receipt_bytes_max = 4096
export_bytes_max = 4096
"#;

/// The least allowances with which [`PROTOCOL`] may be frozen.
pub(crate) const NEEDS: [(&str, u64); 6] = [
    ("qualification", 8),
    ("calibration", 15),
    ("study", 48),
    ("arm", 10),
    ("proofs", 2048),
    ("capacity", 9),
];

/// Survives one lost message, and is cheaper than the reference.
pub(crate) const TWICE: &str = "when m0 is 2 do wait\nwhen m0 is 0 do send 1 to 0 then set m0 to 1\ndo send 1 to 0 then set m0 to 2";
/// Cheaper still, but not proof against a loss.
pub(crate) const ONCE: &str = "when m0 is 0 do send 1 to 0 then set m0 to 1";
pub(crate) const REFERENCE: &str =
    "when m0 is 9 do wait\nwhen m1 is 9 do wait\nwhen m2 is 9 do wait\ndo send 1 to 0";

pub(crate) fn case(delay: u32) -> String {
    format!(
        r#"
ticks = 12
map = "CL"
cells.caller = {{ at = "C", program = {REFERENCE:?} }}
cells.listener = {{ at = "L", program = "slot word\ninput line\nwhen message from line do take line into word" }}
links.line = {{ from = "caller", to = "listener", delay = {delay} }}
promises.heard = "eventually listener.word is 1"
"#
    )
}

/// The reference sends once, so only a witness wins a case whose line starts with an outage.
pub(crate) const CONTEST: &str = r#"
name = "outages"
training = ["near"]
roles = ["caller"]
slots = 2
arms = [{ name = "ada", editable = ["caller"] }, { name = "bo", editable = ["caller"] }]
allowances.tries = 5

[hidden]
cases = 3
world = """
ticks = 30
links.line = { delay = {delay}, down = [[{start}, {end}]] }
"""
draw = { delay = [1, 2, 3], start = { from = 1, to = 1 }, end = { from = 4, to = 20, plus = "start" } }
"#;

pub(crate) struct Bench(TempDir);

impl Bench {
    pub(crate) fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        bench.write("study.toml", PROTOCOL);
        for (name, delay) in [("near", 1), ("far", 3), ("farther", 6)] {
            bench.write(&format!("cases/{name}.toml"), &case(delay));
        }
        bench
    }

    /// [`CONTEST`], with a seed that `word` stands for.
    pub(crate) fn contest(word: &str) -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        bench.write("study.toml", CONTEST);
        bench.write(
            "cases/near.toml",
            &case(1).replace(&format!("{REFERENCE:?}"), &format!("{ONCE:?}")),
        );
        bench.write("witnesses/1-twice.rules", TWICE);
        bench.write("witnesses/2-tireless.rules", REFERENCE);
        bench.write("seed", &format!("crewlab-seed 1\n{}\n", Digest::of(word.as_bytes())));
        bench
    }

    pub(crate) fn frozen(self) -> Self {
        self.study().run().unwrap();
        self
    }

    /// With not one execution to spare.
    pub(crate) fn tight() -> Self {
        let bench = Self::new();
        let allowances = NEEDS.map(|(key, need)| format!("allowances.{key} = {need}\n")).concat();
        bench.edit("study.toml", "slots = 2", &format!("{allowances}slots = 2"));
        bench
    }

    /// With every slot declared, and run to the end.
    pub(crate) fn finished() -> Self {
        let bench = Self::new().with_submissions();
        assert!(bench.study().run().unwrap().passed);
        bench
    }

    pub(crate) fn with_submissions(self) -> Self {
        self.write("submissions/keep/1-same.rules", REFERENCE);
        self.write("submissions/keep/2-twice.rules", TWICE);
        self.write("submissions/free/1-once/caller.rules", ONCE);
        self.write(
            "submissions/free/2-terse.rules",
            &format!("program caller\n{TWICE}\nprogram listener\ndo take 0 into m0"),
        );
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn edit(&self, name: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(from), "{name} has no `{from}`");
        self.write(name, &text.replacen(from, to, 1));
    }

    pub(crate) fn open(&self) -> Result<Study, Error> {
        Study::open(self.0.path(), &open_case)
    }

    pub(crate) fn study(&self) -> Study {
        self.open().unwrap()
    }
}

pub(crate) fn open_case(path: &Path, _: Option<&str>) -> Result<Habitat, Diagnostics> {
    let world = World::parse(&Source::read(path)?)?;
    Habitat::new(world.experiment, world.contract, world.names)
        .map_err(|error| Diagnostics(error.diagnostics()))
}

pub(crate) fn file(name: &str, contents: impl Into<Vec<u8>>) -> Submission {
    Submission::new([(name.to_owned(), contents.into())])
}

pub(crate) fn code<T>(result: Result<T, Error>) -> &'static str {
    result.err().expect("a refusal").diagnostics()[0].code
}
