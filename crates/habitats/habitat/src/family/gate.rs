//! What the gate demands of a habitat.

use std::collections::BTreeSet;
use std::path::Path;

use crewlab_experiment::{CellId, Limits, ValidExperiment};
use crewlab_family::Result;
use crewlab_family::gate::{Claim, Job, self_judged};
use crewlab_model::Outcome;
use crewlab_source::Diagnostic;
use crewlab_worldfile::World;
use itertools::Itertools;

use super::worlds;
use crate::Habitat;

pub(super) fn admit(job: &Job, habitat: &Habitat, claim: &mut Claim) -> Result<()> {
    let file = job.check.task().1;
    if job.options.has("programs") {
        let as_written = job.options.clone().with("programs", None::<&str>);
        let before = worlds::open(&job.stage.input(file)?, &as_written, Limits::CREWLAB)?;
        require_cells(job, &before, habitat.experiment(), claim)?;
    }
    // A reporter's world could declare an easier promise under any id.
    if job.is_judging() && job.is_free(file, &["file"]) && job.check.contract.is_none() {
        let fix = "put the promises in a file beside the policy, and add `contract: FILE`";
        self_judged(claim, "the promises", fix);
    }
    Ok(())
}

/// Holds the programs that turned `before` into `new` to the cells that the policy leaves open.
/// Any other may be the judge or the adversary.
fn require_cells(
    job: &Job,
    before: &World,
    new: &ValidExperiment,
    claim: &mut Claim,
) -> Result<()> {
    let (check, old, names) = (&job.check, &before.experiment, &before.names);
    let is_replaced = |id| old.cell(id).map(|it| &it.program) != new.cell(id).map(|it| &it.program);
    let replaced = old.all_cells().map(|cell| cell.id).filter(|&id| is_replaced(id));

    // A file with one unnamed program is for the cell that it is called after.
    let pinned =
        check.pin.get("programs_name").and_then(|name| Path::new(name).file_stem()?.to_str());
    let words = match &check.replaces[..] {
        [] => Vec::from_iter(pinned),
        words => words.iter().map(String::as_str).collect(),
    };
    if words.is_empty() {
        if !check.programs.as_deref().is_some_and(|file| job.is_free(file, &["programs"])) {
            return Ok(());
        }
        let cells = replaced.map(|id| names.of(id)).join(", ");
        let message = "the reporter's programs could replace any cell";
        let hint =
            format!("name the cells that they may replace; these need `replaces: [{cells}]`");
        return Err(Diagnostic::error("invalid_policy", message).with_hint(hint).into());
    }

    let mut open = BTreeSet::<CellId>::new();
    for word in words {
        match before.contract.mission.cells_of(word) {
            Some(cells) => open.extend(cells),
            None => drop(open.insert(names.resolve(word).map_err(|hint| {
                let message =
                    format!("`replaces` must name cells or roles, and `{word}` is neither");
                Diagnostic::error("invalid_policy", message).with_hint(hint)
            })?)),
        }
    }
    let closed = replaced.filter(|id| !open.contains(id)).map(|id| names.of(id)).join(", ");
    if !closed.is_empty() {
        let why = format!("it replaces {closed}, which `replaces` does not allow");
        claim.object(Outcome::Fail, "cell_not_replaceable", why);
    }
    Ok(())
}
