//! Every recorded field of Platonik's rows.

use std::path::Path;

use crewlab_engine::Recorder;
use crewlab_experiment::{Limits, Names, ValidExperiment, canonical_len};
use crewlab_grade::{Contract, Mission};
use crewlab_habitat::{Habitat, Submission};
use crewlab_platonik::{Evidence, Grade, GradeHeader, Hash, Receipt};
use crewlab_source::Source;
use serde_json::{Map, Value, json};

use super::{Tally, read_json};
use crate::Result;

pub(super) type Row = Map<String, Value>;

/// The keys that say which run a row is about. Every other key is a result, and is compared.
const LABELS: [&str; 6] = ["id", "kind", "case_id", "file", "world", "submission"];

pub(super) struct Study {
    pub(super) name: &'static str,
    pub(super) contract: &'static str,
}

/// Each study's directory in the recorded data, and the name of both its contract and our study.
pub(super) const STUDIES: [Study; 5] = [
    Study { name: "ports", contract: "ports" },
    Study { name: "answer", contract: "first-answer" },
    Study { name: "construction", contract: "construction" },
    Study { name: "ark", contract: "ark" },
    Study { name: "bloom", contract: "bloom" },
];

impl Study {
    pub(super) fn mission(&self) -> Result<Mission> {
        Ok(Mission::named(self.contract).ok_or("no such contract")?)
    }
}

/// Shows `visit` every row of every study, with its name and its experiment.
pub(super) fn each_row(
    shared: &Path,
    mut visit: impl FnMut(&Study, &str, &Row, ValidExperiment) -> Result<()>,
) -> Result<()> {
    for study in &STUDIES {
        let directory = shared.join("platonik").join(study.name);
        for row in read_json::<Vec<Row>>(&directory.join("expected.json"))? {
            let name = format!("{}/{}", study.name, text(&row, "id")?);
            experiment(study, &directory, &row)
                .and_then(|experiment| visit(study, &name, &row, experiment))
                .map_err(|error| format!("{name}: {error}"))?;
        }
    }
    Ok(())
}

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    each_row(shared, |study, name, row, experiment| {
        let ours = results(study, &experiment, row)?;
        for (key, recorded) in row.iter().filter(|(key, _)| !LABELS.contains(&key.as_str())) {
            tally.field(name, key, recorded, ours.get(key).unwrap_or(&json!("not computed")));
        }
        Ok(())
    })
}

pub(super) fn text<'a>(row: &'a Row, key: &str) -> Result<&'a str> {
    Ok(row.get(key).and_then(Value::as_str).ok_or_else(|| format!("a row has no `{key}`"))?)
}

pub(super) fn experiment(study: &Study, directory: &Path, row: &Row) -> Result<ValidExperiment> {
    let read = |key| Result::Ok(Source::read(&directory.join(text(row, key)?))?);
    if text(row, "file").is_ok() {
        return Ok(ValidExperiment::from_json(&read("file")?, Limits::PLATONIK)?);
    }
    let world = ValidExperiment::from_json(&read("world")?, Limits::PLATONIK)?;
    let submission = Submission::from_json(&read("submission")?)?;
    Ok(submission.apply(&world, &study.mission()?, &Names::default())?)
}

/// All that a row can record, from a receipt that was written, read back and verified.
fn results(study: &Study, experiment: &ValidExperiment, row: &Row) -> Result<Row> {
    let written = Receipt::issue(experiment).to_bytes();
    let receipt = Receipt::from_json(&Source::decode("receipt", &written)?)?;
    let (result, verified) = (&receipt.result, receipt.verify(Limits::PLATONIK)?);
    let births =
        result.final_state.construction.iter().flat_map(|built| &built.births).map(|birth| {
            json!({
                "blueprint": birth.blueprint,
                "parent": birth.parent,
                "tick": birth.tick,
                "child": birth.body.cell.id,
                "body_bytes": canonical_len(&birth.body),
            })
        });

    // These rows test the engine alone, on worlds that no contract is about.
    let grade = match text(row, "kind") {
        Ok("exchange") => Value::Null,
        _ => json!(receipt.grade(&study.mission()?, Limits::PLATONIK)?),
    };
    let run = json!({
        "experiment_hash": verified.experiment_hash,
        "result_hash": verified.result_hash,
        "grade": grade,
        "status": result.status,
        "ticks": verified.ticks_completed,
        "passed": verified.passed,
        "work": verified.work,
        "costs": result.costs,
        "births": births.collect::<Vec<_>>(),
        "deliveries": result.final_state.delivered,
        "delivered": result.final_state.delivered.len(),
        "prefix_grades": prefix_grades(study, &receipt, row)?,
        "checkpoints": checkpoints(&receipt, row),
    });
    // Some rows hold the whole grade, and others spread its fields among their own.
    Ok([grade, run].iter().filter_map(Value::as_object).flat_map(Map::clone).collect())
}

/// The grades of the run when it is paused at each tick that the row has a grade for.
fn prefix_grades(study: &Study, receipt: &Receipt, row: &Row) -> Result<Vec<Grade>> {
    let (world, mission) =
        (receipt.experiment.clone().validate(Limits::PLATONIK)?, study.mission()?);
    let habitat = Habitat::new(world, Contract::new(mission.clone()), Names::default())?;
    let recorded = row.get("prefix_grades").and_then(Value::as_array).into_iter().flatten();
    let grade = |recorded: &Value| {
        let mut recorder = Recorder::default();
        let mut run = habitat.start_run(&[], &mut recorder)?;
        run.advance(serde_json::from_value(recorded["tick"].clone())?, &mut recorder);
        let header =
            GradeHeader::of_evidence(&receipt.experiment, &Evidence::new(&recorder, run.view()));
        Ok(Grade::new(header, &mission, run.record(), &run.outcomes(), run.view())?)
    };
    recorded.map(grade).collect()
}

fn checkpoints(receipt: &Receipt, row: &Row) -> Vec<Value> {
    let cuts = row.get("checkpoints").and_then(Value::as_array).into_iter().flatten();
    let frames =
        cuts.filter_map(|cut| receipt.result.frames.iter().find(|frame| cut["tick"] == frame.tick));
    let describe = |frame: &crewlab_trace::Frame| {
        json!({
            "tick": frame.tick,
            "state_hash": Hash::of(&frame.state),
            "remaining_fuel": receipt.experiment.fuel - frame.costs.work(),
            "costs": frame.costs,
        })
    };
    frames.map(describe).collect()
}
