//! A search in a file: its result, a shard of it, and the place to go on from.

use crewlab_explore::Shard;
use crewlab_rules::RULES_MAX;
use crewlab_source::{Diagnostic, Source};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::island::WALKERS;
use crate::shards::check_complete;
use crate::state::{Island, TaskSummary, Tier};
use crate::task::Crew;
use crate::{Error, Plan};

const SCHEMA: &str = "crewlab-search-v1";
const SCHEMA_FAMILY: &str = "crewlab-search-v";

/// A [`Search`](crate::Search) at one moment. It is a claim: grade its programs to check it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint(pub(crate) Stored);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    schema: String,
    pub(crate) task: TaskSummary,
    pub(crate) plan: Plan,
    pub(crate) shard: Option<Shard>,
    pub(crate) islands: Vec<Island>,
}

impl Checkpoint {
    /// Whether `source` is meant as a checkpoint, of any version.
    pub fn is_checkpoint(source: &Source) -> bool {
        schema_of(source).is_some()
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    ///
    /// # Errors
    /// When it is something else, is damaged, or is of a later version.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let refusal = match schema_of(source) {
            Some(schema) if schema == SCHEMA => {
                let stored: Stored = source.json()?;
                if stored.is_well_formed() {
                    return Ok(Self(stored));
                }
                Stored::corrupt("its islands do not match its plan")
            }
            Some(schema) => {
                let message = format!("`{schema}` is a later format than this release reads");
                Diagnostic::error("unsupported_version", message).with_hint("upgrade crewlab")
            }
            None => {
                Diagnostic::error("invalid_input", "this is not a whole checkpoint of a search")
                    .with_hint("name a file that `crewlab search --checkpoint` wrote, or a new one")
            }
        };
        Err(refusal.in_file(source.name()).into())
    }

    /// The text of its file. Equal searches give equal bytes.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("a search is plain data") + "\n"
    }

    /// The plan of its search.
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// Joins all the shards of one search, in any order, into what one process would have reached.
    ///
    /// # Errors
    /// [`Error::Shards`] if one is missing, repeated, or of another search.
    pub fn merge(parts: Vec<Self>) -> Result<Self, Error> {
        let refusal = |reason: &str| Error::Shards(reason.to_owned());
        let shards: Option<Vec<Shard>> = parts.iter().map(|part| part.0.shard).sorted().collect();
        check_complete(&shards.ok_or_else(|| refusal("one is of a whole search"))?)?;
        if !parts.iter().map(|part| (&part.0.task, &part.0.plan)).all_equal() {
            return Err(refusal("they differ in their cases, roles or flags"));
        }
        let (task, plan) = (parts[0].0.task.clone(), parts[0].0.plan.clone());
        let islands = parts.into_iter().flat_map(|part| part.0.islands);
        Ok(Self(Stored::new(task, plan, None, islands.sorted_by_key(|it| it.number).collect())))
    }
}

impl Stored {
    pub(crate) fn new(
        task: TaskSummary,
        plan: Plan,
        shard: Option<Shard>,
        islands: Vec<Island>,
    ) -> Self {
        Self { schema: SCHEMA.to_owned(), task, plan, shard, islands }
    }

    /// The islands that belong to `shard`.
    pub(crate) fn numbers(plan: &Plan, shard: Option<Shard>) -> impl Iterator<Item = u32> + use<> {
        (0..plan.islands).filter(move |&number| shard.is_none_or(|shard| shard.owns(number.into())))
    }

    pub(crate) fn corrupt(reason: &str) -> Diagnostic {
        Diagnostic::error("corrupt_checkpoint", format!("the checkpoint is damaged: {reason}"))
            .with_hint("search again, with a new checkpoint")
    }

    fn is_well_formed(&self) -> bool {
        /// Far more than any search makes, and far from overflow.
        const COUNT_MAX: u64 = 1 << 48;
        let is_crew = |crew: &Crew| {
            crew.len() == self.task.roles.len()
                && crew.iter().all(|program| (1..=RULES_MAX).contains(&program.rules().len()))
        };
        let is_tier = |tier: &Tier| {
            tier.walkers.len() == WALKERS
                && tier.walkers.iter().all(|walker| is_crew(&walker.crew))
                && tier.entries().all(|entry| is_crew(&entry.crew))
        };
        let is_island = |island: &Island| {
            island.tiers.len() == self.plan.tiers().len()
                && island.evaluations() < COUNT_MAX
                && island.is_in_step()
                && island.tiers.iter().all(is_tier)
        };
        self.plan.clone().checked().is_ok()
            && self
                .islands
                .iter()
                .map(|island| island.number)
                .eq(Self::numbers(&self.plan, self.shard))
            && self.islands.iter().all(is_island)
    }
}

fn schema_of(source: &Source) -> Option<String> {
    #[derive(Deserialize)]
    struct Head {
        schema: String,
    }
    source.json::<Head>().ok().map(|head| head.schema).filter(|it| it.starts_with(SCHEMA_FAMILY))
}
