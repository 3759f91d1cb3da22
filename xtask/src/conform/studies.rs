//! Platonik's five studies, through the code that runs ours.
//!
//! Our protocols address roles, so each needs only Platonik's case names and contract to become its
//! protocol. The cases and submissions are copied from the recorded data.

use std::fs;
use std::path::Path;

use crewlab::study;
use crewlab_study::{ArmResult, CaseResult, Summary};
use serde_json::{Value, json};

use super::habitat::{STUDIES, Study};
use super::{Tally, read_json};
use crate::Result;
use crate::study::published;

/// Kinds of row that no step of our protocols stands for: they are edits to the very rules of Platonik's
/// programs, or worlds outside its study. `habitat::check` compares them with all the others.
const OUTSIDE_OUR_PROTOCOLS: [&str; 6] = [
    "constant-zero",
    "constant-one",
    "without-carry-writes",
    "fixed-tap-zero",
    "arithmetic",
    "exchange",
];

/// Writes Platonik's studies in `destination`, unrun, each under the name of its contract.
///
/// # Errors
/// When the recorded data cannot be read, or one of those directories exists.
pub fn write_studies(shared: &Path, destination: &Path) -> Result<()> {
    fs::create_dir_all(destination)?;
    for Study { name: theirs, contract: name } in STUDIES {
        let (recorded, directory) =
            (Recorded::read(&shared.join("platonik").join(theirs))?, destination.join(name));
        fs::create_dir(&directory).map_err(|error| format!("{}: {error}", directory.display()))?;
        let copy = |from: &str, to: String| {
            let to = directory.join(to);
            fs::create_dir_all(to.parent().unwrap_or(&directory))?;
            fs::write(to, fs::read(recorded.directory.join(from))?)
        };
        for case in &recorded.cases {
            copy(&format!("worlds/{case}.json"), format!("cases/{case}.json"))?;
        }
        for (arm, candidate) in recorded.candidates() {
            let file = format!(
                "submissions/{arm}/{}-{}.json",
                candidate["sequence"],
                text(&candidate["id"])
            );
            copy(text(&candidate["submission"]), file)?;
        }
        fs::write(directory.join("study.toml"), protocol(name, &recorded.cases)?)?;
    }
    Ok(())
}

fn protocol(name: &str, their_cases: &[String]) -> Result<String> {
    let mut ours = fs::read_to_string(published(name).join("study.toml"))?;
    let table: toml::Table = ours.parse()?;
    let our_cases =
        ["training", "transfer"].into_iter().filter_map(|key| table[key].as_array()).flatten();
    for (our_case, their_case) in our_cases.zip(their_cases) {
        // Marked until all are done, since one of their names can be another of ours.
        ours = ours.replace(&our_case.to_string(), &format!("\"?{their_case}\""));
    }
    let mut table: toml::Table = ours.replace("\"?", "\"").parse()?;
    table.insert("contract".into(), name.into());
    table.insert(
        "about".into(),
        format!("Platonik's {name} study, with its recorded cases and submissions.").into(),
    );
    table.insert("explicit_remember".into(), (name == "construction").into());
    table.remove("does_not_establish");
    Ok(toml::to_string(&table)?)
}

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    write_studies(shared, scratch.path())?;
    for Study { name: theirs, contract: name } in STUDIES {
        let recorded = Recorded::read(&shared.join("platonik").join(theirs))?;
        let study = study::open(scratch.path().join(name))?;
        // Platonik recorded no entry to its bloom study, and a study with no winner does not pass.
        let (summary, has_entries) = (study.close()?, !recorded.candidates().is_empty());
        tally.field(name, "passed and admitted", &has_entries, &study.admit()?.summary.passed);
        for variant in summary.comparisons.iter().chain(&summary.controls) {
            tally.field(
                name,
                &format!("{} as declared", variant.name),
                &true,
                &variant.as_declared,
            );
        }
        recorded.compare_trials(name, &summary, tally)?;
        recorded.compare_selection(name, &summary, tally);
        recorded.compare_totals(name, &summary, tally);
    }
    Ok(())
}

struct Recorded {
    directory: std::path::PathBuf,
    study: Value,
    /// Training, then transfer.
    cases: Vec<String>,
}

impl Recorded {
    fn read(directory: &Path) -> Result<Self> {
        let study: Value = read_json(&directory.join("study.json"))?;
        let split = if study["training"].is_array() {
            study.clone()
        } else {
            read_json(&directory.join("lanes.json"))?
        };
        let cases = items(&split["training"])
            .chain(items(&split["transfer"]))
            .map(|case| text(case).to_owned())
            .collect();
        Ok(Self { directory: directory.to_owned(), study, cases })
    }

    /// The records under `key` with the arm of each. The studies lay these out differently.
    fn by_arm(&self, key: &str) -> Vec<(&str, &Value)> {
        match self.study["arms"].as_object() {
            Some(arms) => arms
                .iter()
                .flat_map(|(name, arm)| items(&arm[key]).map(move |it| (name.as_str(), it)))
                .collect(),
            None => items(&self.study[key])
                .map(|it| (it["arm"].as_str().unwrap_or("builders"), it))
                .collect(),
        }
    }

    fn candidates(&self) -> Vec<(&str, &Value)> {
        self.by_arm("candidates")
    }

    /// Every recorded row is a trial of ours with the same work and the same success.
    fn compare_trials(&self, name: &str, summary: &Summary, tally: &mut Tally) -> Result<()> {
        let rows: Vec<Value> = read_json(&self.directory.join("expected.json"))?;
        for row in rows.iter().filter(|row| {
            !row["file"].as_str().is_some_and(|file| file.starts_with("qualification/"))
                && !OUTSIDE_OUR_PROTOCOLS.contains(&text(&row["kind"]))
        }) {
            let ours = self
                .trials_like(row, summary)
                .into_iter()
                .find(|trial| trial.case == row["case_id"]);
            let success =
                ["commitments_passed", "answered", "milestone_passed", "control_passed", "bloomed"]
                    .into_iter()
                    .find_map(|key| row.get(key));
            let ours = ours.map(|trial| json!([trial.work, trial.passed]));
            tally.field(
                &format!("{name}: {}", text(&row["id"])),
                "work and success",
                &json!([row["work"], success]),
                &ours,
            );
        }
        Ok(())
    }

    fn trials_like<'a>(&self, row: &Value, summary: &'a Summary) -> Vec<&'a CaseResult> {
        if let Some((arm, candidate)) =
            self.candidates().into_iter().find(|(_, it)| it["submission"] == row["submission"])
        {
            let arms = summary.arms.iter().filter(|ours| ours.name == arm);
            let slots = arms
                .flat_map(|arm| arm.slots.iter().map(move |slot| (arm, slot)))
                .filter(|(_, slot)| slot.sequence == candidate["sequence"]);
            let transfer = |arm: &'a ArmResult, sequence| {
                arm.transfer.iter().filter(move |_| arm.selected == Some(sequence))
            };
            return slots
                .flat_map(|(arm, slot)| slot.training.iter().chain(transfer(arm, slot.sequence)))
                .collect();
        }
        match summary
            .comparisons
            .iter()
            .chain(&summary.controls)
            .find(|variant| variant.name == row["kind"])
        {
            Some(variant) => variant.trials.iter().collect(),
            None if row["kind"] == "reference" => {
                summary.reference.training.iter().chain(&summary.reference.transfer).collect()
            }
            None => Vec::new(),
        }
    }

    fn compare_selection(&self, name: &str, summary: &Summary, tally: &mut Tally) {
        let arm = |name: &str| summary.arms.iter().find(|arm| arm.name == name);
        let mut compare = |row: String, recorded: &Value, ours: Value| {
            for (key, ours) in ours
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| recorded.get(key).is_some())
            {
                tally.field(&row, key, &recorded[key], ours);
            }
        };
        for (arm_name, candidate) in self.candidates() {
            let slot = arm(arm_name).and_then(|arm| {
                arm.slots.iter().find(|slot| slot.sequence == candidate["sequence"])
            });
            let ours = json!({
                "id": slot.map(|slot| &slot.id),
                "work": slot.map(|slot| slot.training_work),
                "program_bytes": slot.map(|slot| slot.program_bytes),
            });
            compare(format!("{name}: {arm_name} slot {}", candidate["sequence"]), candidate, ours);
        }
        for (arm_name, selected) in self.by_arm("selected") {
            let winner = arm(arm_name).and_then(|arm| arm.winner());
            let ours = json!({
                "id": winner.map(|slot| &slot.id),
                "sequence": winner.map(|slot| slot.sequence),
                "program_hash": winner.map(|slot| &slot.program_hash),
                "training_work": winner.map(|slot| slot.training_work),
                "transfer_work": arm(arm_name).map(|arm| CaseResult::total_work(&arm.transfer)),
            });
            compare(format!("{name}: {arm_name} winner"), selected, ours);
        }
    }

    fn compare_totals(&self, name: &str, summary: &Summary, tally: &mut Tally) {
        let work = CaseResult::total_work;
        let (training, transfer) =
            (work(&summary.reference.training), work(&summary.reference.transfer));
        let mut totals = vec![
            ("training_work".to_owned(), training),
            ("transfer_work".to_owned(), transfer),
            ("reference_work".to_owned(), training + transfer),
            ("logical_cold_runs".to_owned(), summary.logical_cold_runs),
        ];
        for arm in summary.arms.iter().filter(|arm| arm.winner().is_some()) {
            let (label, transfer) =
                (if summary.arms.len() == 1 { "selected" } else { &arm.name }, work(&arm.transfer));
            totals.push((format!("{label}_transfer_work"), transfer));
            totals.push((
                format!("{label}_work"),
                transfer + arm.winner().map_or(0, |slot| slot.training_work),
            ));
            println!(
                "  {name}: {} selects `{}`, transfer work {transfer}",
                arm.name,
                arm.winner().and_then(|slot| slot.id.as_deref()).unwrap_or("nothing")
            );
        }
        println!("  {name}: reference transfer work {transfer}");
        totals.extend(
            summary
                .comparisons
                .iter()
                .map(|it| (format!("{}_work", it.name.replace('-', "_")), work(&it.trials))),
        );
        for (key, ours) in totals {
            for recorded in ["reference", "totals", "finished"]
                .into_iter()
                .filter_map(|section| self.study[section].get(&key))
            {
                tally.field(&format!("{name}: totals"), &key, recorded, &ours);
            }
        }
    }
}

/// The items of a list, or a lone record.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|item| !item.is_null())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
