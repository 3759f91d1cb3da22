//! Verifying either kind of receipt, and grading it from the same execution.

use crewlab_engine::Observer;
use crewlab_experiment::{Fault, Limits, Names};
use crewlab_grade::Contract;
use crewlab_habitat::{Run, Trial};
use crewlab_receipt::Receipt;
use crewlab_source::Source;
use crewlab_worldfile::World;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::adapter::{Habitat, describe};
use super::worlds;
use crate::{Case, Error, Kind, Options, Result, Schedule, Subject};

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
) -> Result<Run> {
    let claimed = Trial::of_receipt(receipt)?;
    if !options.allow_long_run {
        claimed.check_length()?;
    }
    let Some(name) = &options.contract else { return Ok(claimed.replay(receipt, observer)?) };
    let world = World::new(
        claimed.experiment().clone(),
        claimed.names().clone(),
        claimed.contract().clone(),
    );
    let graded = claimed.with_contract(worlds::read_contract(&world, name)?)?;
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
) -> Result<Run> {
    options.check_for(Kind::Habitat)?;
    if options.programs.is_some() {
        return Err(Error::fixed_by_record("--programs"));
    }
    let claim = receipt.claim(limits)?;
    let mut world =
        World::new(claim.engine().experiment().clone(), Names::default(), Contract::default());
    if let Some(name) = &options.contract {
        world.contract = worlds::read_contract(&world, name)?;
    }
    Habitat::new(world)?.trial.follow(&[], |mut grading| Ok(claim.replay(&mut grading)?))
}

/// Adds the fact `corrected`, if a true receipt holds verdicts that today's rules give otherwise.
pub(super) fn note_corrections(run: &mut crate::Run) {
    let corrected: Vec<_> = (run.receipt.verdicts().iter().zip(&run.report.verdicts))
        .filter(|((_, recorded), today)| *recorded != today.result)
        .map(|((id, recorded), today)| json!({"id": id, "recorded": recorded, "today": today.result}))
        .collect();
    if !corrected.is_empty() {
        run.facts.insert("corrected".to_owned(), corrected.into());
    }
}

pub(super) fn case(run: &Run, receipt: Receipt) -> Result<Case> {
    let subject = Subject::new(Kind::Habitat, Habitat::of_trial(run.trial()));
    Ok(Case { subject, schedule: Schedule::of(run.faults())?, run: describe(run, receipt) })
}
