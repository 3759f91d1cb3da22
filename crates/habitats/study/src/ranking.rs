//! Entrants, ranked over several studies. An entrant is the arms that have one name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crewlab_model::{Digest, Outcome};
use crewlab_source::Diagnostic;
use serde::Serialize;

use crate::findings::Findings;
use crate::summary::{ArmResult, CaseResult};
use crate::{Error, Study, proof};

/// How an entrant did on the cases that were held back, in one study or in all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// Its place, from 1. Equal scores share one.
    pub rank: usize,
    /// The name of its arm.
    pub entrant: String,
    /// The cases that its selected entry won.
    pub passed: usize,
    /// Those of them on which it is also proved to have the study's tolerance.
    pub proved: usize,
    /// The studies in which it had an entry to select.
    pub entries: usize,
    /// That entry's work on all the cases, won or lost.
    pub work: u64,
    /// The runs that its tries were charged.
    pub runs: u64,
}

/// Entrants in order, the best first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// How many cases were held back.
    pub cases: usize,
    /// How many of them are of a study that declares a tolerance.
    pub provable: usize,
    /// Each entrant.
    pub scores: Vec<Score>,
}

/// The results of one admitted study.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The study's name.
    pub name: String,
    /// The digest of its record.
    pub record: Digest,
    /// Its arms.
    #[serde(flatten)]
    pub table: Table,
}

/// The results of several studies, and their sum.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// Over all of them. An entrant wins nothing in a study that it was not in.
    #[serde(flatten)]
    pub overall: Table,
    /// Each study.
    pub studies: Vec<Results>,
}

impl Study {
    /// Admits the study, and scores each arm. Where it declares a tolerance, that is searched for on
    /// each held-back case that an arm won.
    ///
    /// # Errors
    /// As [`admit`](Self::admit).
    pub fn results(&self) -> Result<Results, Error> {
        let (plan, admission, ledger) = (&self.plan, self.admit()?, self.entries()?);
        let (findings, tolerance) = (Findings::new(&ledger, plan.digest), &plan.protocol.tolerance);
        let score = |arm: &ArmResult| {
            let (won, mut proved) = (arm.transfer.iter().filter(|trial| trial.passed), 0);
            for (trial, tolerance) in won.clone().zip(tolerance.iter().cycle()) {
                let habitat = plan
                    .selected_habitat(&findings, Some(&arm.name), &trial.case, None)
                    .map_err(Error::Step)?;
                proved += usize::from(proof::verdict(&habitat, tolerance)?.result == Outcome::Pass);
            }
            let tries = ledger.iter().filter(|entry| {
                entry.intent.step.stage.is_practice()
                    && entry.intent.step.name.as_ref() == Some(&arm.name)
            });
            Ok(Score {
                rank: 0,
                entrant: arm.name.clone(),
                passed: won.count(),
                proved,
                entries: arm.selected.iter().count(),
                work: CaseResult::total_work(&arm.transfer),
                runs: tries.fold(0, |sum, entry| sum.saturating_add(entry.executions)),
            })
        };
        let scores = admission.summary.arms.iter().map(score).collect::<Result<_, Error>>()?;
        let cases = plan.protocol.transfer.len();
        let table = Table::new(cases, tolerance.as_ref().map_or(0, |_| cases), scores);
        Ok(Results { name: admission.summary.name, record: admission.record, table })
    }
}

impl Ranking {
    /// Adds up `studies`.
    ///
    /// # Errors
    /// When one is given twice.
    pub fn new(studies: Vec<Results>) -> Result<Self, Error> {
        let mut seen = BTreeSet::new();
        if let Some(again) = studies.iter().find(|study| !seen.insert(study.record)) {
            let message = format!("the study `{}` is given twice", again.name);
            return Err(Diagnostic::error("usage", message)
                .with_hint("name each study once")
                .into());
        }
        let tables = || studies.iter().map(|study| &study.table);
        let all = || tables().flat_map(|table| &table.scores);
        let total = |entrant: &String| {
            let start = Score { entrant: entrant.clone(), ..Score::default() };
            all().filter(|score| score.entrant == *entrant).fold(start, |sum, score| Score {
                passed: sum.passed + score.passed,
                proved: sum.proved + score.proved,
                entries: sum.entries + score.entries,
                work: sum.work.saturating_add(score.work),
                runs: sum.runs.saturating_add(score.runs),
                ..sum
            })
        };
        let scores = BTreeSet::from_iter(all().map(|score| &score.entrant)).into_iter().map(total);
        let (cases, provable) =
            (tables().map(|it| it.cases).sum(), tables().map(|it| it.provable).sum());
        Ok(Self { overall: Table::new(cases, provable, scores.collect()), studies })
    }
}

impl Table {
    fn new(cases: usize, provable: usize, mut scores: Vec<Score>) -> Self {
        // Having no entry takes no work, and must not look cheap.
        let key = |it: &Score| (Reverse((it.passed, it.proved, it.entries)), it.work, it.runs);
        scores.sort_by_key(key);
        for at in 0..scores.len() {
            scores[at].rank = 1 + scores.partition_point(|other| key(other) < key(&scores[at]));
        }
        Self { cases, provable, scores }
    }
}
