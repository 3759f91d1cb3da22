//! An empty directory in which to run `crewlab`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const CREWLAB: &str = env!("CARGO_BIN_EXE_crewlab");

/// The root of the checkout.
pub(crate) fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The second tier's Python, set to run in `lab`.
pub(crate) fn python(lab: &Lab) -> Command {
    let python = std::env::var("CREWLAB_PYTHON").expect("`cargo xtask e2e` sets CREWLAB_PYTHON");
    let mut python = lab.program(&python);
    python.env("PYTHONDONTWRITEBYTECODE", "1");
    python
}

pub(crate) struct Lab(TempDir);

impl Lab {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// `program`, set to run here with none of the developer's settings.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        for variable in ["CREWLAB_FORMAT", "CREWLAB_CASES", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(variable);
        }
        command
    }

    /// `crewlab` with these arguments, split as a shell would split them.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(CREWLAB);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a shell script, with `crewlab` on the path.
    pub(crate) fn shell(&self, script: &str) -> Ran {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(CREWLAB).parent().unwrap().to_owned();
        let path =
            std::env::join_paths(std::iter::once(ours).chain(std::env::split_paths(&inherited)))
                .unwrap();
        self.program("sh").args(["-c", script]).env("PATH", path).output().unwrap().into()
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) exit: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            exit: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, exit: i32) -> Self {
        assert_eq!(self.exit, exit, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The code of a refusal under `--format json` or `platonik`.
    #[track_caller]
    pub(crate) fn error_code(self) -> String {
        let refused = self.exits(2);
        assert_eq!(refused.stdout, "");
        let error: Value = serde_json::from_str(refused.stderr.lines().next().unwrap()).unwrap();
        error["error"]["code"].as_str().unwrap().to_owned()
    }
}
