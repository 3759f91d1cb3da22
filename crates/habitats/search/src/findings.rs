//! What a search found. These types are also its JSON form.

use crewlab_explore::MaxFaults;
use itertools::Itertools;
use serde::Serialize;

use crate::checkpoint::Stored;
use crate::{Checkpoint, RoleProgram};

/// The cheapest crew for each tolerance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The training cases.
    pub cases: Vec<String>,
    /// How many variations of them every crew here also wins.
    pub variations: usize,
    /// The work of the starting programs, summed over the cases.
    pub starting_work: u64,
    /// How many candidates were judged. They are no part of a study's allowance.
    pub evaluations: u64,
    /// One for each number of faults, from none to the number that was demanded.
    pub rows: Vec<Row>,
}

/// The cheapest crew that was proved to have one tolerance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The most faults that it survives in every case.
    pub max_faults: MaxFaults,
    /// The same in words, with their kinds.
    pub tolerance: String,
    /// Its work without faults, summed over the cases; `None` if no crew was found.
    pub work: Option<u64>,
    /// The program of each editable role.
    pub programs: Vec<RoleProgram>,
    /// Each time that the work fell.
    pub history: Vec<Improvement>,
    /// If no crew was found, what broke the last one tried.
    pub obstacle: Option<String>,
}

/// A point of a search's progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Improvement {
    /// The evaluations so far, if all islands keep the pace of the one that made it.
    pub evaluations: u64,
    /// The work of the new best crew.
    pub work: u64,
}

impl Checkpoint {
    /// What has been found.
    pub fn findings(&self) -> Findings {
        let stored = &self.0;
        let evaluations = stored.islands.iter().map(|island| island.evaluations()).sum();
        let rows = stored.plan.tiers().into_iter().enumerate();
        Findings {
            cases: stored.task.cases.clone(),
            variations: stored.task.variations,
            starting_work: stored.task.starting_work,
            evaluations,
            rows: rows
                .map(|(tier, max_faults)| Row::new(stored, tier, max_faults, evaluations))
                .collect(),
        }
    }
}

impl Findings {
    /// The row of the tolerance that was demanded.
    pub fn demanded(&self) -> &Row {
        self.rows.last().expect("there is always a row for no faults")
    }
}

impl Row {
    fn new(stored: &Stored, tier: usize, max_faults: MaxFaults, total: u64) -> Self {
        let mut tiers = stored.islands.iter().map(|island| &island.tiers[tier]);
        let best = tiers.clone().filter_map(|tier| tier.best()).min_by_key(|entry| entry.work);
        let programs = best.iter().flat_map(|best| stored.task.roles.iter().zip(&best.crew));
        let islands = stored.islands.len() as u64;
        let points = (tiers.clone().flat_map(|tier| &tier.history))
            .map(|&(evaluations, work)| (evaluations.saturating_mul(islands).min(total), work))
            .chain(best.map(|best| (total, best.work)));
        let mut history: Vec<Improvement> = Vec::new();
        for (evaluations, work) in points.sorted() {
            if history.last().is_none_or(|last| work < last.work) {
                history.push(Improvement { evaluations, work });
            }
        }
        Self {
            max_faults,
            tolerance: stored.plan.in_words(max_faults),
            work: best.map(|best| best.work),
            programs: (programs
                .map(|(role, it)| RoleProgram { role: role.clone(), program: it.clone() }))
            .collect(),
            history,
            obstacle: tiers.find_map(|tier| tier.obstacle.clone()).filter(|_| best.is_none()),
        }
    }
}
