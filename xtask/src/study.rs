//! The published studies in `studies/`.

use std::fs;
use std::path::{Path, PathBuf};

use crewlab::study;
use crewlab_study::{CaseResult, Study, Summary};

use crate::Result;
use crate::process::checkout;

const PUBLISHED: [&str; 2] = ["REPORT.md", "record.json"];

/// Shows that the cases of a study can be won, and that its controls fail.
///
/// # Errors
/// When they cannot, or do not.
pub fn qualify(name: &str) -> Result<()> {
    let (study, _) = fresh_copy(name, "qualify")?;
    println!(
        "{name}: qualified in {} engine executions",
        study.qualify()?.executions["qualification"]
    );
    Ok(())
}

/// Runs a study under `target/studies/`. Its record must equal the published one, or else replaces it.
///
/// # Errors
/// When the study does not pass, or differs from the published record.
pub fn run(name: &str, publish: bool) -> Result<()> {
    let (study, directory) = fresh_copy(name, "studies")?;
    let summary = study.run()?;
    print(&summary);
    println!("report: {}", directory.join("REPORT.md").display());
    if !summary.passed {
        return Err("the study did not pass".into());
    }
    if publish {
        PUBLISHED.iter().try_for_each(|file| {
            fs::copy(directory.join(file), published(name).join(file)).map(drop)
        })?;
    } else if !study.has_same_record(&study::open(published(name))?)? {
        return Err(format!(
            "the record differs from studies/{name}; if that is meant, add --publish"
        )
        .into());
    }
    println!("The record equals studies/{name}/record.json, timings aside.");
    Ok(())
}

/// Measures a study's capacity workloads on this machine.
///
/// # Errors
/// When one is over a threshold.
pub fn capacity(name: &str) -> Result<()> {
    let loads = study::open(published(name))?.capacity()?;
    for load in &loads {
        println!(
            "{}: median {} µs, 95th percentile {} µs, receipt {} bytes, export {} bytes, resident {} KiB, creep {} KiB",
            load.case,
            load.median_micros,
            load.p95_micros,
            load.receipt_bytes,
            load.export_bytes,
            load.resident_bytes / 1024,
            load.creep_bytes / 1024,
        );
    }
    if loads.iter().all(|load| load.passed) {
        Ok(())
    } else {
        Err("a workload is over a threshold".into())
    }
}

/// Admits one published study, or all of them.
///
/// # Errors
/// At the first that is not admitted.
pub fn admit(name: Option<&str>) -> Result<()> {
    for name in name.map_or_else(names, |name| Ok(vec![name.to_owned()]))? {
        let admission = study::open(published(&name))?.admit()?;
        println!(
            "{name}: admitted; {} receipts, {} engine executions",
            admission.receipts, admission.executions
        );
    }
    Ok(())
}

/// The published studies.
pub(crate) fn names() -> Result<Vec<String>> {
    let entries = fs::read_dir(checkout().join("studies"))?.collect::<std::io::Result<Vec<_>>>()?;
    let studies = entries.iter().filter(|entry| entry.path().is_dir());
    let mut names: Vec<String> =
        studies.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    Ok(names)
}

pub(crate) fn published(name: impl AsRef<Path>) -> PathBuf {
    checkout().join("studies").join(name)
}

fn fresh_copy(name: &str, purpose: &str) -> Result<(Study, PathBuf)> {
    if !names()?.iter().any(|known| known == name) {
        return Err(format!(
            "there is no study called `{name}`; use one of {}",
            names()?.join(", ")
        )
        .into());
    }
    let directory = checkout().join("target").join(purpose).join(name);
    if directory.exists() {
        fs::remove_dir_all(&directory)?;
    }
    study::open(published(name))?.replicate(&directory)?;
    Ok((study::open(&directory)?, directory))
}

fn print(summary: &Summary) {
    let work = CaseResult::total_work;
    println!("{:28} {:>13} {:>13}", summary.name, "training work", "transfer work");
    println!(
        "{:28} {:13} {:13}",
        "reference",
        work(&summary.reference.training),
        work(&summary.reference.transfer)
    );
    for (arm, winner) in summary.arms.iter().filter_map(|arm| Some((arm, arm.winner()?))) {
        let name = format!("{}: {}", arm.name, winner.id.as_deref().unwrap_or_default());
        println!("{name:28} {:13} {:13}", winner.training_work, work(&arm.transfer));
    }
    println!(
        "{} cold trials; {} engine executions from the references to the probes",
        summary.logical_cold_runs, summary.executions["study"]
    );
}
