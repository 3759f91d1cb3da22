//! Confinement by Landlock, which binds one thread and every process that it starts.

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs, io, panic, thread};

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
    /// Starts `command` from a thread that is confined for good, and so is used for nothing else.
    pub(crate) fn spawn(&self, command: &mut Command) -> Result<io::Result<Child>, String> {
        let grants = self.grants(command);
        let confined =
            || restrict(&grants).map(|()| command.spawn()).map_err(|why| why.to_string());
        thread::scope(|scope| {
            let thread = thread::Builder::new().spawn_scoped(scope, confined);
            let ended = thread.map_err(|why| why.to_string())?.join();
            ended.unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    fn grants(&self, command: &Command) -> Vec<Grant> {
        let tools = tools(command);
        let mut hidden = real(&self.hidden);
        hidden.extend(private_within(Path::new("/etc"), usize::MAX));
        // Such as a registry's token. Where a whole tool is private, that tells nothing.
        let shared = tools.iter().filter(|tool| tool.is_dir() && !is_private(tool));
        hidden.extend(shared.flat_map(|tool| private_within(tool, 1)).filter(|it| it.is_file()));

        // Test runners list every directory above their files.
        let mut grants = vec![(PathBuf::from("/"), AccessFs::ReadDir.into())];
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
    }
}

/// The program and the directories of `PATH`, each with the installation around it, such as a
/// virtual environment; but nothing that holds the user's home or the current directory.
fn tools(command: &Command) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut tools: Vec<_> = env::split_paths(&path).filter(|it| it.is_absolute()).collect();
    let name = Path::new(command.get_program());
    let program = match name.components().count() {
        1 => tools.iter().map(|directory| directory.join(name)).find(|it| it.is_file()),
        _ => Some(command.get_current_dir().unwrap_or(Path::new(".")).join(name)),
    };
    let is_installed =
        |directory: &&Path| directory.ends_with("bin") || directory.ends_with("shims");
    for program in [Vec::from_iter(program.clone()), real(program)].concat() {
        tools.extend(program.parent().filter(is_installed).map(Path::to_owned));
        tools.push(program);
    }
    let installed = tools.iter().map(PathBuf::as_path).filter(is_installed);
    tools.extend(real(installed.filter_map(Path::parent)));
    tools.extend(env::home_dir().map(|home| home.join(".rustup")));

    let own = real([env::home_dir(), env::current_dir().ok()].into_iter().flatten());
    let is_apart = |tool: &PathBuf| !own.iter().any(|directory| directory.starts_with(tool));
    real(tools).into_iter().filter(is_apart).collect()
}

/// What not everyone may read, within `depth` steps of `directory`.
fn private_within(directory: &Path, depth: usize) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(directory).min_depth(1).max_depth(depth).into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| is_private(path))
}

fn is_private(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| file.permissions().mode() & 0o004 == 0)
}

/// Those of `paths` that exist, with every link resolved.
fn real(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}
