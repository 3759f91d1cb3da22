//! The limits on a whole experiment. They come first, since they bound the cost of other checks.

use crewlab_source::{Diagnostic, Diagnostics};

use super::Problems;
use crate::{Experiment, Limits, Program, QUEUE_CAPACITY_DEFAULT, VERSION_MAX};

pub(crate) fn sizes(experiment: &Experiment, limits: Limits) -> Result<(), Diagnostics> {
    check_version(experiment.version.into())?;
    let mut problems = Problems::default();
    problems.range(format_args!("width"), experiment.width, 3..=limits.side);
    problems.range(format_args!("height"), experiment.height, 3..=limits.side);
    for (key, count, most) in [
        ("walls", experiment.walls.len(), limits.walls),
        ("sources", experiment.sources.len(), limits.stations),
        ("depots", experiment.depots.len(), limits.stations),
        ("beacons", experiment.beacons.len(), limits.stations),
        ("valves", experiment.valves.len(), limits.stations),
        ("cells", experiment.all_cells().count(), limits.cells),
        ("links", experiment.all_links().count(), limits.links),
        ("events", experiment.events.len(), limits.events),
    ] {
        problems.count(format_args!("{key}"), key, count, 0..=most);
    }
    let sparks = experiment.sparks().count();
    problems.count(format_args!("sources"), "sparks", sparks, 0..=limits.sparks);
    let tokens = experiment.stocks().iter().map(|stock| stock.units.len()).sum();
    for (key, things, count, most) in [
        ("stocks", "stocks", experiment.stocks().len(), limits.blueprints),
        ("stocks", "tokens", tokens, limits.tokens),
        ("blueprints", "blueprints", experiment.blueprints().len(), limits.blueprints),
    ] {
        problems.count(format_args!("construction.{key}"), things, count, 0..=most);
    }
    problems.finish()
}

/// The limits whose breach does not get in the way of other checks.
pub(super) fn budgets(problems: &mut Problems, experiment: &Experiment, limits: Limits) {
    problems.count(format_args!("beacons"), "beacons", experiment.beacons.len(), 1..=u64::MAX);
    problems.count(format_args!("cells"), "cells", experiment.cells.len(), 1..=u64::MAX);
    problems.range(format_args!("ticks"), experiment.ticks, 1..=limits.ticks);
    problems.range(format_args!("fuel"), experiment.fuel, 0..=limits.fuel);
    let most = Limits::activation_fuel(experiment.version).into();
    problems.range(format_args!("activation_fuel"), experiment.activation_fuel, 1..=most);
    if !limits.has_extensions {
        extensions(problems, experiment);
    }
    let path = format_args!("queue_capacity");
    match limits.queue_capacity {
        Some(most) => problems.range(path, experiment.queue_capacity, 1..=most),
        None if experiment.queue_capacity == QUEUE_CAPACITY_DEFAULT => {}
        None => problems.add(
            "out_of_range",
            path,
            "Platonik's queue always holds 128",
            "remove this key",
        ),
    }
}

fn extensions(problems: &mut Problems, experiment: &Experiment) {
    let programs = || experiment.all_cells().map(|cell| &cell.program);
    for (list, key, is_used) in [
        ("links", "fifo", experiment.all_links().any(|link| link.fifo)),
        ("cells", "durable", programs().any(|program| !program.durable().is_empty())),
        ("cells", "on_success", programs().flat_map(Program::rules).any(|rule| rule.on_success)),
    ] {
        if is_used {
            let (message, hint) = (format_args!("Platonik has no `{key}`"), "remove it");
            problems.add("out_of_range", format_args!("{list}"), message, hint);
        }
    }
}

/// Checks an experiment's `version`.
///
/// # Errors
/// `unsupported_version`, at the path `version`, for any but 1 to 4.
pub fn check_version(version: u64) -> Result<(), Diagnostic> {
    if (1..=VERSION_MAX.into()).contains(&version) {
        return Ok(());
    }
    let message = format!("version {version} of the habitat format is not supported");
    let refusal = Diagnostic::error("unsupported_version", message);
    Err(refusal.with_hint("use a version from 1 to 4").at_path("version"))
}
