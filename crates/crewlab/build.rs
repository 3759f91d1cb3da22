//! `include_dir!` cannot tell cargo about new files.

fn main() {
    println!("cargo::rerun-if-changed=fixtures");
}
