//! Confinement by Landlock, which binds one thread and every process that it starts.

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, panic, thread};

use caps::{CapSet, Capability};
use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use walkdir::WalkDir;

use super::Confinement;

/// Before this, Landlock could not keep a program from emptying a file.
const OLDEST: ABI = ABI::V3;
const NEWEST: ABI = ABI::V9;

const SYSTEM: [&str; 13] = [
    "/bin",
    "/etc",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/opt",
    "/proc",
    "/run/systemd/resolve",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
];
const DEVICES: [&str; 5] = ["/dev/full", "/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];

type Grant = (PathBuf, BitFlags<AccessFs>);

impl Confinement {
    /// Calls `start` on a thread that is confined for good, and so is used for nothing else.
    pub(crate) fn within<T: Send>(&self, start: impl FnOnce() -> T + Send) -> Result<T, String> {
        let grants = self.grants();
        let confined = || restrict(&grants).map(|()| start()).map_err(|why| why.to_string());
        thread::scope(|scope| {
            let thread = thread::Builder::new().spawn_scoped(scope, confined);
            let ended = thread.map_err(|why| why.to_string())?.join();
            ended.unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    fn grants(&self) -> Vec<Grant> {
        let tools = tools();
        let mut hidden = real(&self.hidden);
        hidden.extend(private_files(Path::new("/etc"), usize::MAX));
        hidden.extend(tools.iter().flat_map(|tool| private_files(tool, 1)));

        let mut grants = Vec::new();
        for path in [real(SYSTEM), tools, real(&self.reads)].concat() {
            grant(path, AccessFs::from_read(NEWEST), &hidden, &mut grants);
        }
        for path in [real(DEVICES), real(&self.writes)].concat() {
            grant(path, AccessFs::from_all(NEWEST), &hidden, &mut grants);
        }
        grants
    }
}

fn restrict(grants: &[Grant]) -> Result<(), Box<dyn Error>> {
    let mut rules = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))
        .map_err(|_| "that needs Linux 6.2 or later, with Landlock enabled")?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?;
    for (path, access) in grants {
        rules = rules.add_rules(path_beneath_rules([path], *access))?;
    }
    // Landlock does not cover a file that is open already, such as one from the shell's `3<key`.
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    // This thread shares our memory, and until it ends Landlock would let the program trace it.
    nix::sys::prctl::set_dumpable(false)?;
    for set in [CapSet::Inheritable, CapSet::Effective, CapSet::Permitted] {
        let mut held = caps::read(None, set)?;
        held.retain(|&capability| capability == Capability::CAP_DAC_OVERRIDE);
        caps::set(None, set, &held)?;
    }
    rules.set_compatibility(CompatLevel::HardRequirement).restrict_self()?;
    Ok(())
}

/// Landlock can only allow, so a directory that leads to a hidden file is allowed entry by entry.
fn grant(path: PathBuf, access: BitFlags<AccessFs>, hidden: &[PathBuf], grants: &mut Vec<Grant>) {
    if !hidden.iter().any(|file| file.starts_with(&path)) {
        grants.push((path, access));
    } else if !hidden.contains(&path) {
        let entries = fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
        // A rule on a link would allow what it leads to.
        for entry in entries.filter(|entry| !entry.is_symlink()) {
            grant(entry, access, hidden, grants);
        }
        grants.push((path, AccessFs::ReadDir.into()));
    }
}

/// The directories of `PATH`, each with the installation around it, such as a virtual environment.
fn tools() -> Vec<PathBuf> {
    let own = real([env::home_dir(), env::current_dir().ok()].into_iter().flatten());
    let path = env::var_os("PATH").unwrap_or_default();
    let mut tools = real(env::split_paths(&path).filter(|directory| directory.is_absolute()));
    let installed = tools.iter().filter(|tool| tool.ends_with("bin") || tool.ends_with("shims"));
    tools.extend(real(installed.filter_map(|tool| tool.parent())));
    tools.extend(real(env::home_dir().map(|home| home.join(".rustup"))));
    tools.retain(|tool| !own.iter().any(|directory| directory.starts_with(tool)));
    tools
}

/// The files within `depth` steps of `directory` that not everyone may read, such as credentials.
fn private_files(directory: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let is_private = |file: fs::Metadata| file.is_file() && file.permissions().mode() & 0o005 == 0;
    (WalkDir::new(directory).max_depth(depth).into_iter().flatten())
        .filter(move |entry| entry.metadata().is_ok_and(is_private))
        .map(walkdir::DirEntry::into_path)
}

/// Those of `paths` that exist, with every link resolved.
fn real(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}
