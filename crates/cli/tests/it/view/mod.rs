//! `crewlab view`. What a page draws is tested in a browser, by the Python files beside this one.

use std::fs;

use crate::common::{CREWLAB, Lab, Ran, checkout};

#[test]
fn the_readmes_picture_is_what_a_real_run_gives() {
    let lab = Lab::new();
    lab.write("broken.json", fs::read(checkout().join("docs/broken.json")).unwrap());
    lab.run("view example:ports-calm --schedule broken.json --ticks ..22 -o broken.svg").exits(0);
    let drawn = fs::read_to_string(lab.path("broken.svg")).unwrap();
    assert!(drawn.contains("No faults: pass") && drawn.contains("One fault: fail"));
    let published = fs::read_to_string(checkout().join("docs/broken.svg")).unwrap();
    assert!(drawn == published, "docs/broken.svg is stale: run `cargo xtask picture`");
}

#[test]
fn a_ports_page_is_small_and_the_same_every_time() {
    let lab = Lab::new();
    let [one, other] = ["one.html", "other.html"].map(|page| {
        let said = lab.run(&format!("view example:ports-calm -o {page} --format json")).exits(0);
        assert_eq!(said.json()["shows"], "run");
        fs::read(lab.path(page)).unwrap()
    });
    assert!(one.len() < 500 * 1024, "{} bytes", one.len());
    assert!(one == other);
}

#[test]
fn a_run_too_large_for_a_page_is_refused_with_a_range_that_fits() {
    let lab = Lab::new();
    let world = fs::read_to_string(checkout().join("fixtures/starters/habitat.toml")).unwrap();
    lab.write("long.toml", world.replace("ticks = 20", "ticks = 10000000"));
    let refused = lab.run("view long.toml -o page.html").exits(2);
    assert!(refused.stderr.contains("--ticks 0..100000"), "{}", refused.stderr);
    assert!(!lab.path("page.html").exists());
}

#[test]
fn what_cannot_be_drawn_is_refused_by_its_cause() {
    let lab = Lab::new();
    fs::create_dir(lab.path("empty")).unwrap();
    lab.run("habitat init save example:ports-calm").exits(0);
    for (arguments, code) in [
        ("example:ports-calm --ticks 500.. -o page.html", "out_of_range"),
        ("example:three-pawns --ticks 500.. -o page.html", "out_of_range"),
        ("example:ports-calm --ticks 9..3 -o page.html", "usage"),
        ("example:ports-calm --ticks 9-12 -o page.html", "usage"),
        ("example:three-pawns -o still.svg", "usage"),
        ("save --contract ports -o page.html", "usage"),
        ("empty -o page.html", "not_a_save"),
    ] {
        let refused = lab.run(&format!("view {arguments} --format json"));
        assert_eq!(refused.error_code(), code, "{arguments}");
    }
}

#[test]
#[ignore = "second tier: needs Chromium and Playwright"]
fn every_kind_of_page_works_in_chromium() {
    let python = std::env::var("CREWLAB_PYTHON").expect("`cargo xtask e2e` sets CREWLAB_PYTHON");
    let lab = Lab::new();
    let mut pytest = lab.program(&python);
    pytest.args(["-m", "pytest", "-q", "-p", "no:cacheprovider"]).env("CREWLAB", CREWLAB);
    pytest.arg(checkout().join("crates/cli/tests/it/view"));
    Ran::from(pytest.output().unwrap()).exits(0);
}
