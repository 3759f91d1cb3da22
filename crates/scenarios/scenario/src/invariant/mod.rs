//! Invariants: how they are declared, and which are built in.

pub(crate) mod kinds;

use std::sync::LazyLock;

use crewlab_source::document::{self, Limit, typed};
use crewlab_source::{Diagnostic, Source, suggest};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use kinds::Check;

/// The invariant that a wrong decision breaks.
pub const DECISIONS_AGREE: &str = "decision.consistent_with_truth";

/// The id of the verdict of [`ScenarioModel::not_vacuous`](crate::ScenarioModel::not_vacuous).
pub const NOT_VACUOUS: &str = "decision.not_vacuous";

/// Checked when nothing else is asked for. The other built-in ones are about the channel, where
/// any corruption or duplicate is a failure, so they are checked only when listed.
const DEFAULTS: usize = 4;

static BUILT_IN: LazyLock<Vec<Invariant>> = LazyLock::new(|| {
    let corrupted = json!({"scope": "decisions", "match": {"corrupted": true}});
    [
        (DECISIONS_AGREE, "decision", json!({})),
        ("epistemic.no_future_knowledge", "epistemic", json!({"rule": "no_future_knowledge"})),
        ("epistemic.non_interference", "epistemic", json!({"rule": "non_interference"})),
        ("epistemic.permitted_only", "epistemic", json!({"rule": "permitted_only"})),
        ("absence.no_corrupted_in_decision", "absence", corrupted),
        ("decision.fault_attributed", "decision", json!({"witness": "fault_attributed"})),
        ("duplicate.suppressed", "duplicate", json!({})),
        ("ordering.causal", "ordering", json!({})),
    ]
    .map(|(id, kind, params)| json!({"id": id, "version": "1.0", "kind": kind, "params": params}))
    .map(|entry| Invariant::read(&entry, "").expect("built-in declarations are valid"))
    .into()
});

/// Invariants that are declared outside a scenario. The default holds none, which leaves the
/// built-in ones and the scenario's own.
#[derive(Clone, Debug, Default)]
pub struct Invariants(IndexMap<String, Invariant>);

#[derive(Clone, Debug)]
pub(crate) struct Invariant {
    pub(crate) id: String,
    pub(crate) version: String,
    pub(crate) required_signals: Vec<String>,
    pub(crate) check: Check,
    /// The declaration without its description; null for an id that nothing declares.
    pub(crate) declaration: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    version: Value,
    kind: String,
    #[serde(rename = "description")]
    _description: Option<String>,
    params: Option<Map<String, Value>>,
    required_signals: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    invariants: Vec<Value>,
}

impl Invariants {
    /// Reads files that each hold a list of declarations, bare or under `invariants`.
    ///
    /// # Errors
    /// The first declaration that is malformed, or whose id is taken.
    pub fn read(sources: &[Source]) -> Result<Self, Diagnostic> {
        let mut invariants = Self::default();
        for source in sources {
            let added = invariants.add(document::parse_as_pyyaml(source, Limit::TYPED, |_| false)?);
            added.map_err(|problem| document::locate(source, vec![problem]).remove(0))?;
        }
        Ok(invariants)
    }

    fn add(&mut self, document: Value) -> Result<(), Diagnostic> {
        let (key, entries) = match document {
            Value::Array(entries) => ("", entries),
            other => ("invariants", typed::<File>(&other, "")?.invariants),
        };
        for (at, entry) in entries.iter().enumerate() {
            self.declare(entry, &format!("{key}[{at}]"))?;
        }
        Ok(())
    }

    /// Adds the declaration that is at `path`, and gives its id.
    pub(crate) fn declare(&mut self, entry: &Value, path: &str) -> Result<String, Diagnostic> {
        let invariant = Invariant::read(entry, path)?;
        let id = invariant.id.clone();
        if self.0.contains_key(&id) {
            let message = format!("the invariant `{id}` is declared twice");
            return Err(Diagnostic::error("repeated_id", message)
                .with_hint("rename or remove one")
                .at_path(format!("{path}.id")));
        }
        self.0.insert(id.clone(), invariant);
        Ok(id)
    }

    /// Whether nothing is declared.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The ids that are declared.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The declarations as one JSON document, which [`read`](Self::read) reads back.
    pub fn to_json(&self) -> String {
        crewlab_source::canonical::json(
            &self.0.values().map(|one| one.declaration.clone()).collect(),
        )
    }

    /// These declarations come first, so that a scenario cannot weaken one that it is held to.
    pub(crate) fn get<'a>(&'a self, id: &str, inline: &'a Self) -> Option<&'a Invariant> {
        let built_in = || BUILT_IN.iter().find(|invariant| invariant.id == id);
        self.0.get(id).or_else(|| inline.0.get(id)).or_else(built_in)
    }

    /// The refusal of an id that [`get`](Self::get) does not find. Its hint looks at every id.
    pub(crate) fn unknown(&self, id: &str, inline: &Self) -> Diagnostic {
        let built_in = || BUILT_IN.iter().map(|invariant| &*invariant.id);
        let ids = || self.ids().chain(inline.ids()).chain(built_in());
        let hint = match crewlab_source::nearest(id, ids()) {
            None if self.is_empty() => "give the file that declares it with --invariants".into(),
            _ => suggest(id, ids()),
        };
        Diagnostic::error("unknown_invariant", format!("no invariant `{id}` is declared"))
            .with_hint(hint)
    }

    /// What is checked for a scenario that lists nothing.
    pub(crate) fn unlisted(&self) -> Vec<Invariant> {
        if self.is_empty() {
            BUILT_IN[..DEFAULTS].to_vec()
        } else {
            self.0.values().cloned().collect()
        }
    }
}

impl Invariant {
    fn read(value: &Value, path: &str) -> Result<Self, Diagnostic> {
        let entry: Entry = typed(value, path)?;
        Self::check_id(&entry.id).map_err(|taken| taken.at_path(format!("{path}.id")))?;
        let (params, required_signals) =
            (entry.params.unwrap_or_default(), entry.required_signals.unwrap_or_default());
        let version = entry.version.as_str().map_or(entry.version.to_string(), str::to_owned);
        let declaration = json!({
            "id": entry.id, "version": version, "kind": entry.kind, "params": params,
            "required_signals": required_signals,
        });
        let check = Check::read(&entry.kind, params, path)?;
        Ok(Self { id: entry.id, version, required_signals, check, declaration })
    }

    /// An invariant under the id of the vacuity check could pass in its place.
    pub(crate) fn check_id(id: &str) -> Result<(), Diagnostic> {
        if id == NOT_VACUOUS {
            return Err(Diagnostic::error("reserved_id", format!("`{id}` is not an invariant"))
                .with_hint("remove it: `crewlab explore` adds this verdict itself"));
        }
        Ok(())
    }

    pub(crate) fn undeclared(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            version: String::new(),
            required_signals: Vec::new(),
            check: Check::Undeclared,
            declaration: Value::Null,
        }
    }
}
