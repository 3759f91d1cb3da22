//! Verifying either kind of receipt, and grading it from the same execution.

use std::sync::Arc;

use crewlab_engine::Observer;
use crewlab_experiment::{Fault, Limits, Names};
use crewlab_family::{Case, Error, Options, Result, Schedule};
use crewlab_receipt::Receipt;
use crewlab_source::Source;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::report::describe;
use super::subject::HabitatSubject;
use super::worlds;
use crate::{Habitat, HabitatRun};

pub(super) fn is_platonik_receipt(source: &Source) -> bool {
    #[derive(Deserialize)]
    struct Head {
        #[serde(rename = "result_hash")]
        _result_hash: IgnoredAny,
    }
    // The key is looked for first, since it spares every other file a parse, and a receipt that
    // was cut off should be refused as one.
    source.text().contains("\"result_hash\"")
        && (source.json::<Head>().is_ok()
            || source.text().contains(crewlab_platonik::Receipt::SCHEMA)
                && source.json::<IgnoredAny>().is_err())
}

/// The claim is checked under the receipt's own contract, whichever the run is then graded by.
pub(super) fn ours(
    receipt: &Receipt,
    options: &Options,
    observer: &mut impl Observer,
) -> Result<HabitatRun> {
    let claimed = Habitat::of_receipt(receipt)?;
    if !options.allow_long_run {
        claimed.check_length()?;
    }
    if !options.has("contract") {
        return Ok(claimed.replay(receipt, observer)?);
    }
    let graded =
        claimed.with_contract(worlds::contract(&worlds::of_habitat(&claimed), options)?)?;
    let faults: Vec<Fault> = receipt.schedule()?;
    graded.follow(&faults, |grading| {
        Ok(claimed.replay(receipt, &mut (grading, observer))?.into_state())
    })
}

/// It needs no limit on its length: the replay takes time in proportion to the file.
pub(super) fn theirs(
    receipt: &crewlab_platonik::Receipt,
    options: &Options,
    limits: Limits,
) -> Result<HabitatRun> {
    if options.has("programs") {
        return Err(Error::fixed_by_record("--programs"));
    }
    let claim = receipt.claim(limits)?;
    let experiment = claim.engine().experiment().clone();
    let contract = worlds::contract_for(experiment.clone(), options)?;
    Habitat::new(experiment, contract, Names::default())?.follow(&[], |mut grading| {
        crate::executions::count_one();
        Ok(claim.replay(&mut grading)?)
    })
}

/// Adds the fact `corrected`, if a true receipt holds verdicts that today's rules give otherwise.
pub(super) fn note_corrections(run: &mut crewlab_family::Run) {
    let corrected: Vec<_> = (run.receipt.verdicts().iter().zip(&run.report.verdicts))
        .filter(|((_, recorded), today)| *recorded != today.result)
        .map(|((id, recorded), today)| json!({"id": id, "recorded": recorded, "today": today.result}))
        .collect();
    if !corrected.is_empty() {
        run.facts.insert("corrected".to_owned(), corrected.into());
    }
}

pub(super) fn case(run: &HabitatRun, receipt: Receipt) -> Result<Case> {
    let subject = Arc::new(HabitatSubject::of_habitat(run.habitat()));
    Ok(Case { subject, schedule: Schedule::of(run.faults())?, run: describe(run, receipt) })
}
