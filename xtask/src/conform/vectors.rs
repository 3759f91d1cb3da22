//! The test vectors in the description of Platonik's habitat format, read from its tables.

use std::path::Path;

use crewlab_engine::{ActivationOrder, activation_key};
use crewlab_experiment::{CellId, Edge, Event, EventBody, Experiment, Limits, Point};
use crewlab_platonik::Receipt;
use crewlab_trace::RunResult;
use serde_json::Value;

use super::Tally;
use crate::Result;

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let spec = std::fs::read_to_string(shared.join("spec/habitat.md"))?;
    order(section(&spec, "Activation order")?, tally)?;
    let published = section(&spec, "A published run")?;
    let json = published.lines().find(|line| line.starts_with('{')).ok_or("no published run")?;
    let opening: Experiment = serde_json::from_str(json)?;
    tally.field(
        "published",
        "canonical bytes",
        &json,
        &String::from_utf8(opening.canonical_bytes())?,
    );
    published_run(published, &opening, tally)?;
    derived_runs(section(&spec, "Derived runs")?, &opening, tally)
}

/// The last section with this title.
fn section<'a>(spec: &'a str, title: &str) -> Result<&'a str> {
    let is_wanted =
        |section: &&str| section.lines().next().is_some_and(|line| line.ends_with(title));
    Ok(spec.rsplit("\n#").find(is_wanted).ok_or_else(|| format!("no section `{title}`"))?)
}

/// The cells of each row of each table, without heads.
fn tables(section: &str) -> Vec<Vec<Vec<&str>>> {
    let rows = |table| {
        str::lines(table).skip(2).map(|row| {
            row.trim_matches('|').split('|').map(|cell| cell.trim_matches([' ', '`'])).collect()
        })
    };
    section
        .split("\n\n")
        .filter(|block| block.starts_with('|'))
        .map(|table| rows(table).collect())
        .collect()
}

fn numbers(text: &str) -> Vec<u64> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

fn order(section: &str, tally: &mut Tally) -> Result<()> {
    for row in tables(section).first().ok_or("no table of orders")? {
        let [seed, tick, key, order] = row[..] else {
            return Err("an order has four columns".into());
        };
        let name = format!("order for seed {seed} at tick {tick}");
        let (seed, tick) =
            (if seed == "2⁶⁴ − 1" { u64::MAX } else { seed.parse()? }, tick.parse()?);
        tally.field(
            &name,
            "key",
            &key,
            &format!("{:#018x}", activation_key(seed, tick, CellId(1))),
        );
        let (cells, mut sorter) = ([1, 2, 4, 5, 7], ActivationOrder::default());
        let sorted = sorter.sort(seed, tick, cells.into_iter().map(CellId));
        let sorted: Vec<u16> = sorted.iter().map(|&at| cells[usize::from(at)]).collect();
        tally.field(&name, "order", &numbers(order), &sorted);
    }
    Ok(())
}

fn issue(experiment: &Experiment) -> Result<Receipt> {
    let receipt = Receipt::issue(&experiment.clone().validate(Limits::PLATONIK)?);
    receipt.verify(Limits::PLATONIK)?;
    Ok(receipt)
}

fn published_run(section: &str, opening: &Experiment, tally: &mut Tally) -> Result<()> {
    let (receipt, tables) = (issue(opening)?, tables(section));
    let [summary, steps] = &tables[..] else {
        return Err("the published run has two tables".into());
    };
    for row in summary {
        let [item, value] = row[..] else { return Err("a summary has two columns".into()) };
        let ours = match item {
            "experiment_hash" => receipt.experiment_hash.to_string(),
            "result_hash" => receipt.result_hash.to_string(),
            "costs" => serde_json::to_string(&receipt.result.costs)?,
            _ => in_words(&receipt.result),
        };
        tally.field("published", item, &value, &ours);
    }
    // The table splits the activation into steps that no frame shows, so this checks its ends.
    let work: Vec<u64> = steps.iter().flat_map(|row| numbers(&row[2].replace(',', ""))).collect();
    let [loaded, started, .., acted, _, ended] = work[..] else {
        return Err("too few steps".into());
    };
    let (frames, turn) = (&receipt.result.frames, receipt.result.frames[1].activations[0]);
    let ours = [frames[0].costs.work(), turn.work_before, turn.work_after, frames[1].costs.work()];
    tally.field("published", "first steps", &[loaded, started, acted, ended], &ours);
    Ok(())
}

fn in_words(result: &RunResult) -> String {
    let ticks: Vec<_> =
        result.final_state.delivered.iter().map(|delivery| delivery.tick.to_string()).collect();
    let (last, earlier) =
        ticks.split_last().map_or(("none", &[][..]), |(last, earlier)| (last, earlier));
    let (verdict, work) =
        (if result.outcome.passed { "passed" } else { "failed" }, result.costs.work());
    let (status, earlier) = (result.status, earlier.join(", "));
    format!(
        "{status}`, {verdict}, deliveries at ticks {earlier} and {last}, work {}",
        crewlab_source::grouped(work)
    )
}

fn derived_runs(section: &str, opening: &Experiment, tally: &mut Tally) -> Result<()> {
    for row in tables(section).first().ok_or("no table of derived runs")? {
        let [change, status, frames, work, hash, _] = row[..] else {
            return Err("a run has six columns".into());
        };
        let receipt = issue(&changed(opening, change)?)?;
        tally.field(change, "status", &status, &receipt.result.status);
        tally.field(change, "frames", &frames.parse::<usize>()?, &receipt.result.frames.len());
        tally.field(change, "work", &work.parse::<u64>()?, &receipt.result.costs.work());
        tally.field(
            change,
            "result_hash",
            &format!("sha256:{hash}"),
            &format!("{:.23}", receipt.result_hash.to_string()),
        );
    }
    Ok(())
}

/// Applies a change such as "`fuel` 9, `activation_fuel` 3", which may go on to tell of an edge.
fn changed(opening: &Experiment, change: &str) -> Result<Experiment> {
    let (settings, story) = change.split_once("; ").unwrap_or((change, ""));
    let mut document = serde_json::to_value(opening)?;
    for setting in settings.replace('`', "").split(", ") {
        let (key, value) = setting.split_once(' ').ok_or("a setting has a key and a value")?;
        document[key] = value.parse::<Value>()?;
    }
    let mut experiment: Experiment = serde_json::from_value(document)?;
    if let [ax, ay, bx, by, closes, opens] = numbers(story)[..] {
        let edge =
            Edge { a: Point::new(ax as u16, ay as u16), b: Point::new(bx as u16, by as u16) };
        let event = |(tick, blocked)| Event {
            tick: tick as u32,
            event: EventBody::EdgeBlocked { edge, blocked },
        };
        experiment.events.extend([(closes, true), (opens, false)].map(event));
    }
    Ok(experiment)
}
