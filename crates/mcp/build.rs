//! Finds the manual. `manual` is a symbolic link, which Git for Windows checks out as a file that
//! holds the link's target.

fn main() {
    let place = std::fs::read_to_string("manual").unwrap_or_else(|_| "manual".to_owned());
    println!("cargo::rustc-env=MANUAL={}", place.trim());
    println!("cargo::rerun-if-changed=build.rs");
}
