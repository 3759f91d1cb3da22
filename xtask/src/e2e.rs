//! The second tier: linting other languages, and every test marked `#[ignore]`.

use std::path::Path;

use crate::Result;
use crate::process::{cargo, checkout, output, program, python, run as run_program};

const WHEEL_TEST: &str = "python::the_wheel";

/// Sets up what the second tier needs under `target/`, and runs it.
///
/// # Errors
/// At the first step that fails.
pub fn run() -> Result<()> {
    let python = python(&[])?;
    lint_python(&python)?;
    lint_javascript()?;
    crate::outside::crates_stand_alone()?;
    crate::study::names()?.iter().try_for_each(|name| crate::study::run(name, false))?;
    // Building the wheel links the command afresh, so no other test may be running it then.
    for filter in [&["--skip", WHEEL_TEST][..], &[WHEEL_TEST]] {
        let mut tests = cargo();
        tests
            .args(["test", "--workspace", "--tests", "--no-fail-fast", "--", "--ignored"])
            .args(filter);
        run_program(tests.env("CREWLAB_PYTHON", &python))?;
    }
    Ok(())
}

fn lint_python(python: &Path) -> Result<()> {
    let files = output(program("git").args(["ls-files", "*.py"]))?;
    run_program(program(python).args(["-m", "ruff", "check", "--no-cache"]).args(files.lines()))?;
    let source = files.lines().filter(|file| !file.contains("tests/"));
    run_program(
        program(python).args(["-m", "mypy", "--strict", "--cache-dir", "target/mypy"]).args(source),
    )
}

/// The tools are installed beside the replay page, and lint the JavaScript of every crate.
fn lint_javascript() -> Result<()> {
    let page = checkout().join("crates/seam/view/page");
    let tool = |name| program(page.join("node_modules/.bin").join(name));
    let install = ["ci", "--no-audit", "--no-fund", "--loglevel=error"];
    run_program(program("npm").current_dir(&page).args(install))?;
    let files = output(program("git").args(["ls-files", "*.js", "*.mjs"]))?;
    let rules = page.join("eslint.config.js");
    run_program(tool("eslint").args(["--max-warnings=0", "-c"]).arg(rules).args(files.lines()))?;
    run_program(tool("tsc").current_dir(&page))?;
    run_program(tool("tsc").args(["-p", "fixtures/protocols"]))
}
