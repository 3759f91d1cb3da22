//! A search in a file, which anyone can check without the program. See `docs/formats/protocol.md`.

use crewlab_explore::{Conclusion, Limits, MaxFaults, Method, Stop};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};

use crate::conclude::Conclusions;
use crate::search::search;
use crate::table::Table;
use crate::{Error, Exploration, Reduction, Space, Step, StoredSteps, count_faults};

const VERSION: u8 = 1;
const COMPRESSION: u8 = 4;

/// The most that a proof may hold once unpacked.
const JSON_BYTES_MAX: usize = 512 << 20;

/// The steps that a search used, with what it was asked and what it claims. Nothing in it deserves
/// trust until it has been [verified](Self::verify).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    space: Space,
    result: Conclusion,
    covered: Option<MaxFaults>,
    stopped: Option<Stop>,
    /// Each verdict that fails, and a schedule that fails it.
    failures: Vec<(String, Vec<Step>)>,
    table: StoredSteps,
}

impl Proof {
    /// How its bytes start.
    pub const MAGIC: &[u8] = b"CREWPROF";

    pub(crate) fn new(mut space: Space, found: &Exploration, table: StoredSteps) -> Self {
        // The table has every step in every role, so checking it needs no knowledge of types.
        space.reductions.retain(|reduction| *reduction != Reduction::InterchangeableNodes);
        let failures =
            found.counterexamples.iter().map(|one| (one.verdict.clone(), one.schedule.clone()));
        Self {
            space,
            result: found.result,
            covered: found.covered,
            stopped: found.stopped,
            failures: failures.collect(),
            table,
        }
    }

    /// What was asked.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The steps. [`StoredSteps::difference`] checks that a program still gives them.
    pub fn steps(&self) -> &StoredSteps {
        &self.table
    }

    /// Its steps alone.
    pub fn into_steps(self) -> StoredSteps {
        self.table
    }

    /// The bytes to store.
    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("a proof has a JSON form");
        [Self::MAGIC, &[VERSION], &compress_to_vec_zlib(&json, COMPRESSION)].concat()
    }

    /// Reads stored bytes.
    ///
    /// # Errors
    /// When they are not a whole proof of a known version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |why: &dyn std::fmt::Display| {
            Error::Proof(format!("this proof is damaged or cut short: {why}"))
        };
        match bytes.strip_prefix(Self::MAGIC).and_then(<[u8]>::split_first) {
            Some((&VERSION, packed)) => {
                let json = decompress_to_vec_zlib_with_limit(packed, JSON_BYTES_MAX)
                    .map_err(|error| damaged(&error))?;
                serde_json::from_slice(&json).map_err(|error| damaged(&error))
            }
            Some((version, _)) => Err(Error::Version(*version)),
            None => Err(damaged(&"it has no heading")),
        }
    }

    /// Plays each failure again, searches again all that is claimed to be free of failures, and gives
    /// the result that follows.
    ///
    /// # Errors
    /// When a step is missing, a budget runs out, or the result is not the one claimed.
    pub fn verify(&self, limits: &Limits) -> Result<Exploration, Error> {
        let mut table = Table::new(&self.table)?;
        let least = self.failures.iter().map(|(_, schedule)| count_faults(schedule)).min();
        let below = least.map_or(Some(MaxFaults::Any), MaxFaults::below);
        let is_whole = self.stopped.is_none() && least.is_none();
        let clear = if is_whole {
            Some(self.space.max_faults)
        } else {
            self.covered.min(below).min(Some(self.space.max_faults))
        };
        let findings = clear.map(|max_faults| {
            let plan =
                Space { max_faults, ..self.space.clone() }.plan(&table.description, limits)?;
            crate::on_threads(limits, || search(&mut table, &plan))
        });
        let findings = findings.transpose()?;
        if findings.as_ref().is_some_and(|findings| findings.stopped.is_some()) {
            return Err(Error::Proof(
                "this proof takes more to check than is allowed; add --allow-long-run".into(),
            ));
        }
        let (plan, ids) =
            (self.space.plan(&table.description, limits)?, table.description.verdict_ids());
        let mut conclusions = Conclusions::new(&mut table, &plan, &self.space, Method::Reached);
        for (id, schedule) in &self.failures {
            let untrue = || {
                Error::Proof(format!(
                    "this proof claims that a schedule fails `{id}`, and it does not"
                ))
            };
            let is_least = MaxFaults::below(count_faults(schedule)) <= clear;
            let verdict = ids.iter().position(|known| known == id).ok_or_else(untrue)?;
            conclusions.add_failure(verdict, schedule.clone(), is_least).map_err(|_| untrue())?;
        }
        let mut found = match findings {
            None => conclusions.of_failures(self.stopped),
            Some(mut findings) => {
                findings.stopped = self.stopped.map(|stop| (stop, String::new()));
                findings.covered =
                    if is_whole { findings.covered } else { findings.covered.min(clear) };
                conclusions.of_search(findings)?
            }
        };
        if found.result != self.result || found.counterexamples.len() != self.failures.len() {
            let (claimed, actual) = (self.result, crate::summary("by its own steps", &found));
            return Err(Error::Proof(format!("this proof claims `{claimed}`, but it is {actual}")));
        }
        // Its count of states is then lower than that of the search which found the failure.
        if least.is_some() && clear.is_some() && clear == below {
            let checked = "each failure, and only the runs with fewer faults";
            found.space.bounds.insert("checked_again".to_owned(), checked.to_owned());
        }
        Ok(found)
    }
}
