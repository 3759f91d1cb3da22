//! The grid of single faults on the page of an exploration.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

/// Each holds its faults in words.
const SQUARES_MAX: usize = 200_000;

/// Which single faults break which verdicts, by what they strike and when.
#[derive(Debug, Serialize)]
pub struct FaultMap(Vec<Row>);

#[derive(Debug, Serialize)]
struct Row {
    target: String,
    squares: BTreeMap<u64, Vec<Entry>>,
}

#[derive(Debug, Serialize)]
struct Entry {
    #[serde(flatten)]
    mapped: MappedFault,
    /// Which of the page's runs plays it.
    run: Option<usize>,
}

/// One fault, with its place on a [`FaultMap`].
#[derive(Debug, Serialize)]
pub struct MappedFault {
    /// Its row: the number of a group of rows, and the name of what it strikes.
    #[serde(skip)]
    pub target: (u8, String),
    /// Its column.
    #[serde(skip)]
    pub tick: u64,
    /// The fault in words.
    pub sentence: String,
    /// The fault as a schedule holds it.
    pub fault: Value,
    /// The verdicts that it fails alone.
    pub fails: Vec<String>,
}

impl FaultMap {
    /// There is no map of no faults, or of more than 200,000 squares.
    pub fn new(faults: impl IntoIterator<Item = MappedFault>) -> Option<Self> {
        let mut rows: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
        for fault in faults {
            let row = rows.entry(fault.target.clone()).or_default();
            row.entry(fault.tick).or_default().push(Entry { mapped: fault, run: None });
        }
        let squares: usize = rows.values().map(BTreeMap::len).sum();
        let rows = rows.into_iter().map(|((_, target), squares)| Row { target, squares });
        (1..=SQUARES_MAX).contains(&squares).then(|| Self(rows.collect()))
    }

    /// Finds each fault among the schedules that are `played`, and adds one that fails from each
    /// square that has none there, until they are `most`.
    pub(crate) fn assign_runs(&mut self, played: &mut Vec<Vec<Value>>, most: usize) {
        for square in self.0.iter_mut().flat_map(|row| row.squares.values_mut()) {
            let mut failing =
                square.iter_mut().filter(|it| !it.mapped.fails.is_empty()).collect_vec();
            for Entry { mapped, run } in &mut failing {
                *run = played.iter().position(|one| one == std::slice::from_ref(&mapped.fault));
            }
            if played.len() < most
                && failing.iter().all(|entry| entry.run.is_none())
                && let Some(first) = failing.first_mut()
            {
                first.run = Some(played.len());
                played.push(vec![first.mapped.fault.clone()]);
            }
        }
    }
}
