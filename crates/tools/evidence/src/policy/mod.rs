//! What a release needs. The owners of the gate write this, never the reporter.

mod check;
mod truth;

use std::collections::{BTreeMap, BTreeSet};

use crewlab_source::document;
use crewlab_source::{Diagnostic, Source};
use serde::{Deserialize, Deserializer};

pub use self::check::{Check, Service, Task};
pub use self::truth::{Row, Truth};
use crate::Kind;

/// The checks that the verifier must have run, and the records that a bundle must hold.
#[derive(Clone, Debug)]
pub struct Policy(pub(crate) PolicyFile);

/// A policy as it is written. Only [`Policy::read`] makes a policy of it, so none goes unchecked.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PolicyFile {
    pub(crate) name: String,
    pub(crate) max_age_s: f64,
    pub(crate) clock_skew_s: f64,
    pub(crate) forbid_producers_for_kinds: BTreeMap<Kind, Vec<Glob>>,
    pub(crate) required: Vec<Requirement>,
    pub(crate) checks: Vec<Check>,
}

impl Default for PolicyFile {
    fn default() -> Self {
        Self {
            name: "release".to_owned(),
            max_age_s: 86_400.0,
            clock_skew_s: 0.0,
            forbid_producers_for_kinds: BTreeMap::new(),
            required: Vec::new(),
            checks: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Requirement {
    pub(crate) claim_pattern: Glob,
    pub(crate) min_kind: Option<Kind>,
    #[serde(default)]
    pub(crate) optional: bool,
    #[serde(default)]
    pub(crate) bind_subject: bool,
    pub(crate) zero_failed: Option<bool>,
    pub(crate) producer: Option<String>,
}

/// A case-sensitive pattern over a whole name.
#[derive(Clone, Debug)]
pub(crate) struct Glob {
    pub(crate) text: String,
    pattern: glob::Pattern,
}

impl Policy {
    /// Reads a policy, ours or WORLDLINE's, from YAML or JSON. An unknown key is refused, since a
    /// misspelt demand would otherwise be no demand.
    ///
    /// # Errors
    /// `invalid_policy`, or those of reading YAML.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        document::read(source, |file: PolicyFile| file.validate().map(|()| Self(file)))
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What the verifier must run, in order.
    pub fn checks(&self) -> &[Check] {
        &self.0.checks
    }
}

impl PolicyFile {
    fn validate(&self) -> Result<(), Diagnostic> {
        if self.checks.is_empty() && self.required.is_empty() {
            return Err(invalid("this policy demands nothing", "add `checks` or `required`"));
        }
        for (key, seconds) in [("max_age_s", self.max_age_s), ("clock_skew_s", self.clock_skew_s)] {
            if seconds < 0.0 {
                return Err(invalid("this is negative", "write a number of seconds").at_path(key));
            }
        }
        let mut ids = BTreeSet::new();
        for (index, check) in self.checks.iter().enumerate() {
            let unique = ids.insert(&check.id).then_some(()).ok_or_else(|| {
                invalid(format!("two checks are called `{}`", check.id), "rename one")
            });
            unique.and(check.validate()).map_err(|why| why.at_path(format!("checks[{index}]")))?;
        }
        Ok(())
    }
}

fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_policy", message).with_hint(hint)
}

impl Glob {
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.pattern.matches(name)
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        // Claims are not paths, so two stars mean what one does.
        let mut letters: Vec<char> = text.chars().collect();
        letters.dedup_by(|one, other| (*one, *other) == ('*', '*'));
        let pattern = glob::Pattern::new(&String::from_iter(letters));
        Ok(Self { text, pattern: pattern.map_err(serde::de::Error::custom)? })
    }
}
