//! The commands of a policy, which run the artifact's code.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crewlab_family::{Host, Input, Options, Program};
use crewlab_host::{Confinement, Guest, Staged, StartError, free_address, is_listening};
use crewlab_source::Diagnostic;

use crate::checker::Checker;
use crate::keys::private_keys_within;

const START_TIME_MAX: Duration = Duration::from_secs(30);

/// Python and browsers keep their locks here.
const SHARED_MEMORY: &str = "/dev/shm";

/// A running command. It has a copy of the artifact to itself, so what it changes no other check sees.
pub(super) struct Running {
    pub(super) guest: Guest,
    _copy: Staged,
}

impl Running {
    /// Starts a test suite that writes to `out`.
    pub(super) fn suite(checker: &Checker, out: &Path) -> Result<Self, Diagnostic> {
        Self::start(checker, &checker.check.command, ("{out}", &out.to_string_lossy()), Some(out))
    }

    /// Starts a service on a free port of this machine, and gives its URL once it listens.
    pub(super) fn service(
        checker: &Checker,
        words: &[String],
    ) -> Result<(Self, String), Diagnostic> {
        let address = free_address()
            .map_err(|error| failed(format!("no port is free for the service: {error}")))?;
        let mut service =
            Self::start(checker, words, ("{port}", &address.port().to_string()), None)?;
        let (limits, mut listens) = (checker.limits.clone().time(START_TIME_MAX), false);
        let ended = service.guest.wait_until(|| {
            listens = is_listening(address);
            listens || limits.interruption().is_some()
        });
        let how = match ended {
            None if listens => return Ok((service, format!("http://{address}"))),
            None => "did not listen in time".to_owned(),
            Some(status) => format!("ended with {status} before it listened"),
        };
        Err(failed(format!("the service {how}{}", service.stop())))
    }

    /// Stops it, and gives the last line that it printed, after a colon; or nothing.
    pub(super) fn stop(self) -> String {
        self.guest.stop().map_or(String::new(), |line| format!(": {line}"))
    }

    fn start(
        checker: &Checker,
        words: &[String],
        (placeholder, value): (&str, &str),
        out: Option<&Path>,
    ) -> Result<Self, Diagnostic> {
        let Checker { check, stage, .. } = checker;
        let copy = stage.copy.duplicate()?;
        let own = out.map(Path::to_owned).into_iter().chain([copy.root()]);
        let confinement =
            check.sandbox.is_empty().then(|| confine(checker, words, own)).transpose()?;
        let expand = |word: &String| stage.expand_for(&copy, &word.replace(placeholder, value));
        let words: Vec<String> = check.sandbox.iter().chain(words).map(expand).collect();
        let guest = Guest::start(&words, &stage.home.join("."), confinement).map_err(|error| {
            let message = format!("cannot start `{}`: {error}", words.first().map_or("", |it| it));
            match error {
                StartError::Unconfined(_) => Diagnostic::error("no_sandbox", message)
                    .with_hint("add `sandbox:` to the check, with a command that confines another"),
                _ => failed(message),
            }
        })?;
        Ok(Self { guest, _copy: copy })
    }
}

/// The user's host, but each program that a family starts is confined as a policy's command is.
struct Confining(Checker);

/// No flags yet, and a host that confines what it starts.
pub(super) fn confining_options(checker: &Checker) -> Options {
    let mut options = checker.options.clone();
    options.host = Arc::new(Confining(checker.clone()));
    options
}

impl Host for Confining {
    fn read(&self, path: &Path) -> Result<Input, Diagnostic> {
        self.0.options.host.read(path)
    }

    fn read_beside(&self, input: &Input, name: &str) -> Result<Input, Diagnostic> {
        self.0.options.host.read_beside(input, name)
    }

    fn list(&self, path: &Path) -> Option<Result<Vec<PathBuf>, Diagnostic>> {
        self.0.options.host.list(path)
    }

    fn start(&self, words: &[String]) -> io::Result<Program> {
        let Checker { check, stage, .. } = &self.0;
        let files =
            Vec::from_iter(check.programs.iter().cloned().chain([check.task().1.to_owned()]));
        let confinement =
            check.sandbox.is_empty().then(|| confine(&self.0, &files, [].into_iter()));
        let mut confinement = confinement.transpose().map_err(io::Error::other)?;
        confinement.iter_mut().for_each(|limits| limits.reads.push(stage.copy.root()));
        // It starts in the policy's directory, so a path that was joined to that is joined no more.
        let from_home = |word: &String| match Path::new(word).strip_prefix(&stage.home) {
            Ok(rest) if files.iter().any(|file| rest == file) => rest.display().to_string(),
            _ => word.clone(),
        };
        let sandbox = check.sandbox.iter().map(|word| stage.expand_for(&stage.copy, word));
        let words = Vec::from_iter(sandbox.chain(words.iter().map(from_home)));
        Guest::program(&words, &stage.home.join("."), confinement).map_err(io::Error::other)
    }
}

/// What `words` may touch, beside the directories that are its `own`.
fn confine(
    Checker { check, stage, .. }: &Checker,
    words: &[String],
    own: impl Iterator<Item = PathBuf>,
) -> Result<Confinement, Diagnostic> {
    let place = |written: &String| {
        let path = match (written.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => stage.home.join(written.replace("{work}", &stage.work.to_string_lossy())),
        };
        path.canonicalize().map_err(|error| {
            Diagnostic::error("invalid_policy", format!("cannot allow `{written}`: {error}"))
        })
    };
    let home = place(&".".to_owned())?;
    let mut reads = check.reads.iter().map(place).collect::<Result<Vec<_>, _>>()?;
    let mut writes = check.writes.iter().map(place).collect::<Result<Vec<_>, _>>()?;
    let is_policys = |path: &Path| path.starts_with(&home) || home.starts_with(path);
    if let Some(path) = writes.iter().find(|path| is_policys(path)) {
        let message = format!("writing to {} could change the policy's files", path.display());
        return Err(Diagnostic::error("invalid_policy", message)
            .with_hint("name a place under `writes` that is apart from the policy's directory"));
    }
    writes.extend(Path::new(SHARED_MEMORY).canonicalize().ok().filter(|path| !is_policys(path)));
    reads.extend(words.iter().any(|word| word.contains("{work}")).then(|| stage.work.clone()));
    reads.push(home);
    // A key that was piped in has no path, and a reporter is not told of one.
    let found = reads.iter().chain(&writes).flat_map(|path| private_keys_within(path));
    let hidden = found.chain(stage.secrets.iter().cloned()).collect();
    writes.extend(own);
    Ok(Confinement { reads, writes, hidden })
}

fn failed(message: String) -> Diagnostic {
    Diagnostic::error("command_failed", message).with_hint(
        "try the policy's `command` by hand; list other files that it needs under `reads` or `writes`",
    )
}
