//! Which files a program may touch.

#[cfg(target_os = "linux")]
mod linux;

use std::path::PathBuf;

/// The files that a program and all that it starts may touch, enforced by Linux's Landlock.
///
/// It may list any directory, and read the system's own directories and the tools on `PATH` or in
/// the command, but for the private files of `/etc` and those at the top of a tool's directory. It
/// cannot look into other processes or gain privileges, and under root it keeps none but that of
/// ignoring a file's owner. The network is left open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confinement {
    /// Files and directories that it may also read and run.
    pub reads: Vec<PathBuf>,
    /// Those that it may also change.
    pub writes: Vec<PathBuf>,
    /// Files that it cannot open, even within those above. Nor can it make a file in a directory
    /// that leads to one.
    pub hidden: Vec<PathBuf>,
}

#[cfg(not(target_os = "linux"))]
impl Confinement {
    pub(crate) fn spawn(
        &self,
        _: &mut std::process::Command,
    ) -> Result<std::io::Result<std::process::Child>, String> {
        Err("that needs Linux".to_owned())
    }
}
