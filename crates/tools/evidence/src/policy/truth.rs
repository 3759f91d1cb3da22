//! What the policy holds to be the right decision, whatever the artifact thinks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The decisions that an artifact must make when nothing goes wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "`truth` is a scenario's file, or for each rule a list of rows like \
                 {with: [EVENT], without: [EVENT], chooses: OPTION}"
)]
#[non_exhaustive]
pub enum Truth {
    /// A scenario whose rules are the reference.
    Scenario(String),
    /// For each rule, by its id, rows of which the first that fits applies.
    Tables(BTreeMap<String, Vec<Row>>),
}

/// The right option when some events have happened and others have not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Row {
    /// The ids of events that have all happened.
    #[serde(default)]
    pub with: Vec<String>,
    /// The ids of events of which none has.
    #[serde(default)]
    pub without: Vec<String>,
    /// The option.
    pub chooses: String,
}

impl Truth {
    /// The scenario, if that is what it is.
    pub fn file(&self) -> Option<&String> {
        match self {
            Self::Scenario(file) => Some(file),
            Self::Tables(_) => None,
        }
    }

    /// What is wrong with it, and the fix.
    pub(super) fn mistake(&self) -> Option<(&'static str, &'static str)> {
        let is_whole = |rows: &Vec<Row>| rows.last().is_some_and(|row| row.events().count() == 0);
        match self {
            Self::Scenario(file) if file.contains("{artifact}") || file.contains("{work}") => {
                Some(("the reporter cannot supply the `truth`", "keep it beside the policy"))
            }
            Self::Tables(tables) if !tables.values().all(is_whole) => Some((
                "a table in `truth` must cover every case",
                "end it with a row that has only `chooses`",
            )),
            _ => None,
        }
    }
}

impl Row {
    /// The ids that it names.
    pub fn events(&self) -> impl Iterator<Item = &String> {
        self.with.iter().chain(&self.without)
    }
}
