//! The programs that speak the bare wire, against the table in their README.

use std::path::Path;

use crewlab::{Crewlab, Exploration, Limits, Query};

use super::Tally;
use crate::Result;

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let directory = shared.join("protocols");
    let table = std::fs::read_to_string(directory.join("README.md"))?;
    for line in table.lines().filter(|line| line.starts_with("| `")) {
        let cells = Vec::from_iter(line.split('|').map(|cell| cell.trim().trim_matches('`')));
        let ["", program, flags, result, verdict, faults, states, ""] = cells[..] else {
            return Err(format!("this row is not understood: {line}").into());
        };
        let row = &format!("{program} {flags}");
        let found = match explore(&directory, program, &query_of(flags)?) {
            Err(refusal) if result == "exit 2" => {
                tally.field(row, "refusal", &"impure_program", &refusal.code());
                continue;
            }
            found => found.map_err(|refusal| format!("{row}: {refusal}"))?,
        };
        let bound = found.space.bounds.iter().any(|(name, _)| name == "bounds_reached");
        let bound = if bound && found.counterexamples.is_empty() { ", with a bound" } else { "" };
        tally.field(row, "result", &result, &format!("{}{bound}", found.result));
        let least = found.counterexamples.first();
        tally.field(row, "verdict", &verdict, &least.map_or("", |least| &least.verdict));
        let least = least.map(|least| least.faults().to_string());
        tally.field(row, "faults", &faults, &least.unwrap_or_default());
        // The table counts a naive search's states, and allows a search to merge more.
        if let Ok(naive) = states.replace(',', "").parse::<u64>() {
            tally.field(row, "most states", &naive, &found.states.map(|ours| ours.max(naive)));
        }
    }
    Ok(())
}

fn explore(directory: &Path, program: &str, query: &Query) -> crewlab::Result<Exploration> {
    let (script, variant) = program.split_once(' ').unwrap_or((program, ""));
    let command = format!("exec:python3 -B '{}' {variant}", directory.join(script).display());
    let lab = Crewlab::default();
    lab.open(command, &lab.options())?.explore(query, &Limits::default())
}

fn query_of(flags: &str) -> Result<Query> {
    let mut query = Query::default();
    for flag in Vec::from_iter(flags.split_whitespace()).chunks(2) {
        match flag {
            ["--kinds", kinds] => query.kinds = kinds.split(',').map(str::to_owned).collect(),
            ["--max-faults", most] => query.max_faults = Some(most.parse::<u32>()?.into()),
            _ => return Err(format!("these flags are not understood: {flags}").into()),
        }
    }
    Ok(query)
}
