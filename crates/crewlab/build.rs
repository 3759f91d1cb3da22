//! Gathers the built-in files.
//!
//! They are linked into this crate, so that its package holds them. Git for Windows checks a link out
//! as a file that holds its target, which `include_dir!` cannot follow.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("fixtures");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    copy(Path::new("fixtures"), &out)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", from.display());
    if from.is_dir() {
        fs::create_dir(to)?;
        let mut names = fs::read_dir(from)?.map(|entry| entry.map(|entry| entry.file_name()));
        return names.try_for_each(|name| name.and_then(|it| copy(&from.join(&it), &to.join(&it))));
    }
    let bytes = fs::read(from)?;
    match str::from_utf8(&bytes) {
        Ok(target) if target.starts_with("../") => copy(&from.with_file_name(target), to),
        _ => fs::write(to, bytes),
    }
}
