//! An exploration in a file, with all that is needed to draw it or to repeat it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crewlab_explore::Limits;
use crewlab_receipt::Receipt;
use crewlab_source::{Diagnostic, Source};
use crewlab_view::{Page, Span, Survey};
use serde::{Deserialize, Serialize};

use crate::{Case, Error, Exploration, Query, Registry, Result, Schedule, Subject};

/// What the map of single faults may cost: a few seconds. Past it, the page has no map.
const FAULT_MAP_STEPS_MAX: u64 = 2_000_000;

const SCHEMA: &str = "crewlab-exploration-v1";
const SCHEMA_FAMILY: &str = "crewlab-exploration-v";

/// What was explored, what was asked and what was found. Like a receipt, it is only a claim:
/// replay its receipt and explore again to check it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedExploration {
    /// What the input was called, if that is known.
    pub name: Option<String>,
    /// What was asked.
    pub query: Query,
    /// What was found.
    pub exploration: Exploration,
    /// The receipt of the run with no faults, which holds the input and what it is graded by.
    pub receipt: Receipt,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wire {
    schema: String,
    query: Query,
    exploration: Named,
    receipt: String,
}

/// The name is among the result's keys, where a release that does not know it passes over it.
#[derive(Serialize, Deserialize)]
struct Named {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(flatten)]
    exploration: Exploration,
}

#[derive(Deserialize)]
struct Heading {
    schema: String,
}

impl SavedExploration {
    /// Binds `exploration` to the `subject` and `query` that gave it.
    ///
    /// # Errors
    /// When the subject cannot be run.
    pub fn new(subject: &dyn Subject, query: Query, exploration: Exploration) -> Result<Self> {
        Ok(Self {
            name: None,
            query,
            exploration,
            receipt: subject.run(&Schedule::none())?.receipt,
        })
    }

    /// Whether `source` is meant as a saved exploration, of any version.
    pub fn is_exploration(source: &Source) -> bool {
        source.json::<Heading>().is_ok_and(|heading| heading.schema.starts_with(SCHEMA_FAMILY))
    }

    /// Reads what [`to_json`](Self::to_json) wrote. Its result is the one that today's rules
    /// give; if it recorded another, that is in [`recorded`](crewlab_explore::Exploration::recorded).
    ///
    /// # Errors
    /// When it is something else, is damaged, or is of a later version.
    pub fn parse(source: &Source, registry: &Registry) -> Result<Self> {
        let refuse = |code, message: &str, hint| {
            Diagnostic::error(code, message).with_hint(hint).in_file(source.name())
        };
        let again = "write one with `crewlab explore FILE -o OUT`";
        match source.json::<Heading>().map(|heading| heading.schema) {
            Ok(schema) if schema == SCHEMA => {}
            Ok(schema) if schema.starts_with(SCHEMA_FAMILY) => {
                let message = format!("`{schema}` is a later format than this release reads");
                return Err(refuse("unsupported_version", &message, "upgrade crewlab").into());
            }
            _ => {
                return Err(
                    refuse("invalid_input", "this is not a saved exploration", again).into()
                );
            }
        }
        let Wire { query, exploration: Named { name, exploration }, receipt, .. } =
            source.json()?;
        let bytes = (BASE64_STANDARD.decode(receipt))
            .map_err(|_| refuse("invalid_input", "its `receipt` is not base64", again))?;
        let receipt = Receipt::from_bytes(&bytes)
            .map_err(|error| Error::from(error).in_file(source.name()))?;
        let exploration = match registry.family_named(receipt.model()) {
            Some(family) => family.reconsider(&receipt, exploration),
            None => exploration.reconsider(),
        };
        Ok(Self { name, query, exploration, receipt })
    }

    /// The text of its file. Equal searches give equal bytes.
    pub fn to_json(&self) -> String {
        let wire = Wire {
            schema: SCHEMA.to_owned(),
            query: self.query.clone(),
            exploration: Named { name: self.name.clone(), exploration: self.exploration.clone() },
            receipt: BASE64_STANDARD.encode(self.receipt.to_bytes()),
        };
        serde_json::to_string_pretty(&wire).expect("an exploration has a JSON form") + "\n"
    }

    /// Joins all the shards of one search, given in any order.
    ///
    /// # Errors
    /// `shard_mismatch` if one is missing, repeated, or of another input or query.
    pub fn merge(shards: Vec<Self>) -> Result<Self> {
        let mismatch =
            |reason: &str| Error::of_search(crewlab_explore::Error::Shards(reason.to_owned()));
        let whole_query = |shard: &Self| Query { shard: None, ..shard.query.clone() };
        let first = shards.first().ok_or_else(|| mismatch("there are no shards"))?;
        let (query, receipt) = (whole_query(first), first.receipt.clone());
        if shards.iter().any(|shard| shard.receipt.digest() != receipt.digest()) {
            return Err(mismatch("the shards explored different inputs"));
        }
        if shards.iter().any(|shard| whole_query(shard) != query) {
            return Err(mismatch("the shards were given different flags"));
        }
        let name = shards.iter().filter_map(|shard| shard.name.clone()).min();
        let parts = shards.into_iter().map(|shard| shard.exploration);
        let exploration = Exploration::merge(parts).map_err(Error::of_search)?;
        Ok(Self { name, query, exploration, receipt })
    }
}

/// Draws what `query` found, with a replay of as many counterexamples as a page can hold.
///
/// # Errors
/// When the runs have none of the `span`, or a page cannot hold it.
pub fn exploration_page(
    title: &str,
    fault_free: &Case,
    (query, found): (&Query, &Exploration),
    span: Span,
) -> Result<Page> {
    let (subject, view) = (&fault_free.subject, fault_free.view(span)?);
    query.check_for(subject.kind())?;
    let map = subject.fault_map(query, &Limits::default().steps(FAULT_MAP_STEPS_MAX))?;
    let survey = Survey::new(found, subject.summary(), subject.proviso(found));
    Page::exploration(title, (found, survey), map, view, |faults| {
        Case::new(subject.clone(), Schedule::of(faults)?)?.view_beside_twin(span)
    })
}
