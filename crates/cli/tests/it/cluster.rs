//! The driver for Dask.

use std::fs;

use crate::common::{CREWLAB, Lab, Ran, checkout, python};

const SEARCH: &str = "search example:errand --edit caller,runner --evaluations 3000";
const SWEEP: &str = "sweep example:errand --seeds 0..9 --set links.delay=1..8";
const EXPLORE: &str = "explore example:errand --kinds drop --all";

#[test]
#[ignore = "second tier: needs Dask"]
fn two_workers_give_the_bytes_of_one_process_though_one_is_killed() {
    let lab = Lab::new();
    let mut cluster = python(&lab);
    cluster.env("PYTHONPATH", checkout().join("crates/cli/python"));
    cluster.arg(checkout().join("crates/cli/tests/it/cluster/killed_worker.py"));
    cluster.args([CREWLAB, "3", "crew.json", SEARCH, "runs.csv", SWEEP, "proof.json", EXPLORE]);
    Ran::from(cluster.output().unwrap()).exits(0);

    lab.run(&format!("{SEARCH} --islands 3 -o alone-crew.json")).exits(0);
    lab.run(&format!("{SWEEP} -o alone-runs.csv")).exits(0);
    // Shards cannot merge states with each other, so their number is part of an exploration.
    for shard in 1..=3 {
        lab.run(&format!("{EXPLORE} --shard {shard}/3 -o {shard}.json"));
    }
    lab.run("explore --merge 1.json 2.json 3.json -o alone-proof.json");
    for name in ["crew.json", "runs.csv", "proof.json"] {
        let read = |name: &str| fs::read_to_string(lab.path(name)).unwrap();
        assert_eq!(read(name), read(&format!("alone-{name}")), "{name}");
    }
}

/// Installs the wheel that is in `lab`, and runs a job with its driver and its command.
pub(crate) fn drive_from_the_wheel(lab: &Lab) {
    let install = "-m pip install --no-index --no-deps --find-links . --target site crewlab";
    Ran::from(python(lab).args(install.split(' ')).output().unwrap()).exits(0);
    let drive = |job: &str| {
        let flags = "--workers 1 --dashboard-port 0 --shards 2 --program site/bin/crewlab";
        let words = format!("-m crewlab_dask {flags} -o runs.csv {job}");
        Ran::from(
            python(lab)
                .env("PYTHONPATH", lab.path("site"))
                .args(words.split(' '))
                .output()
                .unwrap(),
        )
    };
    assert!(drive(SWEEP).exits(0).stderr.contains("Dashboard: http://127.0.0.1:"));
    assert_eq!(fs::read_to_string(lab.path("runs.csv")).unwrap(), lab.run(SWEEP).stdout);
    assert!(
        drive("sweep example:errand --set tick=1").exits(2).stderr.contains("no parameter `tick`")
    );
}

#[test]
#[ignore = "second tier: needs Dask"]
fn a_cluster_that_fails_is_a_refusal_and_no_verdict() {
    let lab = Lab::new();
    // Each shard kills the worker that runs it, so Dask gives up.
    lab.write("fatal", "#!/bin/sh\nkill -9 $PPID\n").shell("chmod +x fatal").exits(0);
    let drive =
        "-m crewlab_dask --workers 1 --dashboard-port 0 --shards 1 --program ./fatal -o out";
    // With -S, Python finds no installed package.
    for (flag, cause) in [("-B", "KilledWorker"), ("-S", "No module named 'distributed'")] {
        let mut driver = python(&lab);
        driver.env("PYTHONPATH", checkout().join("crates/cli/python"));
        driver.env("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0");
        driver.arg(flag).args(drive.split(' ')).args(SWEEP.split(' '));
        let said = Ran::from(driver.output().unwrap()).exits(2).stderr;
        assert!(said.contains("error: Dask failed") && said.contains(cause), "{said}");
    }
}
