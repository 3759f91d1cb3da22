//! Platonik's recorded checkpoints and its walkthrough, through real saves.

use std::fs;
use std::path::Path;

use crewlab::{Crewlab, Schedule};
use crewlab_habitat::Habitat;
use crewlab_habitat::family::saves;
use crewlab_habitat::save::{Guard, SaveStatus, Saves};
use crewlab_platonik::Hash;
use serde_json::{Value, json};

use super::habitat::{Row, STUDIES, experiment, text};
use super::{Tally, read_json};
use crate::Result;

/// Plays each row that has checkpoints from cut to cut, and moves the save after every one, by
/// Platonik's bundle and by ours in turn.
pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    for study in &STUDIES {
        let directory = shared.join("platonik").join(study.name);
        let rows: Vec<Row> = read_json(&directory.join("expected.json"))?;
        for row in rows.iter().filter(|row| row.contains_key("checkpoints")) {
            let world = experiment(study, &directory, row)?;
            let habitat = Habitat::new(world, Default::default(), Default::default())?;
            play(
                &habitat,
                &format!("{}/{}", study.name, text(row, "id")?),
                study.contract,
                row,
                tally,
            )?;
        }
    }
    Ok(())
}

fn play(habitat: &Habitat, name: &str, contract: &str, row: &Row, tally: &mut Tally) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut save = scratch.path().join("start");
    let mut saved = platonik().init(&save, habitat, &[])?;
    for (leg, recorded) in row["checkpoints"].as_array().into_iter().flatten().enumerate() {
        let cut = serde_json::from_value(recorded["tick"].clone())?;
        let advanced = match cut {
            0 => saved,
            _ => advance(&save, cut, saved.revision, &format!("leg-{cut}"))?,
        };
        let copy = scratch.path().join(format!("at-{cut}"));
        saved = transfer(&save, &copy, leg % 2 == 0)?;
        save = copy;
        for (step, found) in [("advance", &advanced), ("import", &saved)] {
            let report = json!(found.platonik_report());
            let ours = json!({
                "tick": report["tick"],
                "state_hash": Hash::of(&report["current_state"]),
                "remaining_fuel": report["remaining_fuel"],
                "costs": report["costs"],
            });
            tally.field(name, &format!("{step} at tick {cut}"), recorded, &ours);
        }
    }
    let end = json!(saved.platonik_report());
    for (key, ours) in [
        ("experiment_hash", "experiment_hash"),
        ("result_hash", "result_hash"),
        ("evidence_hash", "last_result_hash"),
        ("status", "run_status"),
        ("passed", "mission_passed"),
    ] {
        row.get(key).inspect(|recorded| tally.field(name, key, recorded, &end[ours]));
    }
    if let Some(recorded) = row.get("grade") {
        let options = Crewlab::default().options().with("contract", Some(contract));
        tally.field(name, "grade", recorded, &saves::grade(platonik(), &save, &options)?.1);
    }
    Ok(())
}

/// Pauses in the middle of a promise, moves the save and keeps the promise there.
pub(super) fn check_walkthrough(shared: &Path, tally: &mut Tally) -> Result<()> {
    const WORLD: &str = "worlds/ports-ack-loss.json";
    let directory = shared.join("platonik/ports");
    let rows: Vec<Value> = read_json(&directory.join("expected.json"))?;
    let row = rows.iter().find(|row| row["file"] == WORLD).ok_or("its world has no row")?;
    let scratch = tempfile::tempdir()?;
    let (a, b) = (scratch.path().join("a"), scratch.path().join("b"));
    let mut expect =
        |what, recorded: Value, ours: Value| tally.field(WORLD, what, &recorded, &ours);

    let lab = Crewlab::default();
    let open = |file: &_, options: &_| lab.habitat(file, options);
    saves::init(platonik(), &a, (&directory.join(WORLD), &lab.options()), &Schedule::none(), open)?;
    expect("the phase at tick 0", json!("in_progress"), ports(&a)?["phase"].take());
    let mut handed = json!(advance(&a, 24, 0, "first-handoff")?.platonik_report());
    let grade = ports(&a)?;
    let verdicts =
        ["custody", "safety", "acknowledgments"].map(|it| &grade[format!("{it}_passed")]);
    expect("the verdicts at tick 24", json!([true, true, false]), json!(verdicts));

    handed["request_id"].take();
    expect("the import", handed, json!(transfer(&a, &b, true)?.platonik_report()));
    let kept = json!(advance(&b, 128, 2, "keep-the-promise")?.platonik_report());
    expect("the result", row["result_hash"].clone(), kept["result_hash"].clone());
    expect("the grade", row["grade"].clone(), ports(&b)?);
    expect("the revision", json!(4), json!(platonik().verify(&b)?.revision));
    expect("a bundle within 8 KiB", json!(true), json!(platonik().export(&b)?.len() <= 8192));
    expect("the original", json!(24), json!(platonik().status(&a)?.tick()));
    Ok(())
}

fn platonik() -> Saves {
    let mut saves = Saves::default();
    saves.platonik = true;
    saves
}

fn advance(save: &Path, until: u32, revision: u64, id: &str) -> Result<SaveStatus> {
    Ok(platonik().advance(save, until, &Guard::new(Some(id.parse()?), Some(revision)))?)
}

fn ports(save: &Path) -> Result<Value> {
    Ok(json!(
        saves::grade(
            platonik(),
            save,
            &Crewlab::default().options().with("contract", Some("ports"))
        )?
        .1
    ))
}

fn transfer(from: &Path, to: &Path, as_platonik: bool) -> Result<SaveStatus> {
    let export = if as_platonik { Saves::export_platonik } else { Saves::export };
    let file = from.with_extension("bundle");
    fs::write(&file, export(platonik(), from)?)?;
    Ok(saves::import(platonik(), &file, to, &Crewlab::default().options())?)
}
