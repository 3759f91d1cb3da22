//! The kinds of invariant and their parameters.

use crewlab_source::document::typed;
use crewlab_source::{Diagnostic, suggest};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Number, Value};

use crate::duration;
use crate::event::Event;
use crate::fault::present;
use crate::field::{Field, Scalar};
use crate::rule::{Comparator, Filter, Rule};

#[derive(Clone, Debug)]
pub(crate) enum Check {
    Always(Always),
    Response(Response),
    Absence(Absence),
    NoFutureKnowledge,
    LabelIsolation { role: String, label: String },
    PermittedOnly { rule_id: Option<String> },
    NonInterference { rule_id: Option<String>, role: Option<String> },
    Decision(Decision),
    Latency(Latency),
    Ordering(Ordering),
    Duplicate(Duplicate),
    Quorum(Quorum),
    Undeclared,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Always {
    pub(crate) field: String,
    pub(crate) kind: Option<String>,
    pub(crate) min: Option<Value>,
    pub(crate) max: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    pub(crate) equals: Option<Value>,
    #[serde(default, deserialize_with = "present")]
    pub(crate) not_equals: Option<Value>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Response {
    pub(crate) role: String,
    pub(crate) trigger_kind: String,
    pub(crate) response_kind: String,
    #[serde(deserialize_with = "duration::read")]
    pub(crate) within_ns: i64,
    #[serde(default = "acks")]
    pub(crate) link_field: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Absence {
    #[serde(default)]
    pub(crate) scope: Scope,
    #[serde(rename = "match")]
    pub(crate) pattern: Pattern,
    pub(crate) role: Option<String>,
    pub(crate) rule_id: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    #[default]
    Views,
    Decisions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Epistemic {
    #[serde(default)]
    rule: EpistemicRule,
    role: Option<String>,
    label: Option<String>,
    rule_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EpistemicRule {
    #[default]
    NoFutureKnowledge,
    LabelIsolation,
    PermittedOnly,
    NonInterference,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Decision {
    pub(crate) rule_id: Option<String>,
    pub(crate) witness: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Latency {
    pub(crate) role: String,
    pub(crate) kind: String,
    #[serde(deserialize_with = "duration::read")]
    pub(crate) bound_ns: i64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ordering {
    #[serde(default = "link_fields")]
    pub(crate) link_fields: Vec<String>,
    pub(crate) role: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Duplicate {
    pub(crate) rule_id: Option<String>,
    #[serde(default, rename = "match")]
    pub(crate) pattern: Pattern,
    pub(crate) use_provenance: Option<bool>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quorum {
    pub(crate) option: String,
    pub(crate) min_sources: usize,
    #[serde(default, rename = "match")]
    pub(crate) pattern: Pattern,
    pub(crate) rule_id: Option<String>,
    #[serde(default, deserialize_with = "duration::read")]
    pub(crate) window_ns: Option<i64>,
    #[serde(default)]
    pub(crate) exclude_corrected: bool,
}

/// The `match` of an invariant: every key that is given must hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Pattern {
    kind: Option<String>,
    source_id: Option<String>,
    pub(crate) label: Option<String>,
    quality: Option<Value>,
    corrupted: Option<bool>,
    payload: Map<String, Value>,
    #[serde(deserialize_with = "numbers")]
    payload_min: Map<String, Value>,
    #[serde(deserialize_with = "numbers")]
    payload_max: Map<String, Value>,
}

fn acks() -> String {
    "acks".into()
}

fn link_fields() -> Vec<String> {
    ["corrects", "acks", "acknowledges", "in_reply_to"].map(String::from).into()
}

fn numbers<'de, D: Deserializer<'de>>(input: D) -> Result<Map<String, Value>, D::Error> {
    let bounds = std::collections::BTreeMap::<String, Number>::deserialize(input)?;
    Ok(bounds.into_iter().map(|(path, bound)| (path, bound.into())).collect())
}

impl Check {
    pub(crate) fn read(
        kind: &str,
        mut params: Map<String, Value>,
        entry: &str,
    ) -> Result<Self, Diagnostic> {
        // It names the roles of actors in a trace that has no scenario, and ours always have one.
        params.remove("actor_roles");
        let (params, path) = (&Value::Object(params), &*format!("{entry}.params"));
        Ok(match kind {
            "always" => Self::Always(typed::<Always>(params, path)?.checked(path)?),
            "response" => Self::Response(typed(params, path)?),
            "absence" => Self::Absence(typed(params, path)?),
            "epistemic" => typed::<Epistemic>(params, path)?.into_check(path)?,
            "decision" => Self::Decision(typed(params, path)?),
            "latency" => Self::Latency(typed(params, path)?),
            "ordering" => Self::Ordering(typed(params, path)?),
            "duplicate" => Self::Duplicate(typed(params, path)?),
            "quorum" => Self::Quorum(typed(params, path)?),
            _ => {
                let kinds =
                    "always response absence epistemic decision latency ordering duplicate quorum";
                return Err(Diagnostic::error("invalid_value", format!("unknown kind `{kind}`"))
                    .with_hint(suggest(kind, kinds.split(' ')))
                    .at_path(format!("{entry}.kind")));
            }
        })
    }
}

impl Always {
    fn checked(self, path: &str) -> Result<Self, Diagnostic> {
        match Field::named(&self.field) {
            Some(_) => Ok(self),
            None => {
                Err(Diagnostic::error("invalid_value", format!("unknown field `{}`", self.field))
                    .with_hint("name a field like payload.level")
                    .at_path(format!("{path}.field")))
            }
        }
    }

    pub(crate) fn allows(&self, value: Scalar<'_>) -> bool {
        [
            (Comparator::AtLeast, &self.min),
            (Comparator::AtMost, &self.max),
            (Comparator::Equal, &self.equals),
            (Comparator::Unequal, &self.not_equals),
        ]
        .iter()
        .all(|(test, bound)| bound.as_ref().is_none_or(|bound| test.holds(value, bound.into())))
    }
}

impl Duplicate {
    /// The id of the event that `event` counts as a copy of.
    pub(crate) fn origin<'e>(&self, event: &'e Event) -> &'e str {
        match event.provenance_ids.first() {
            Some(id) if self.use_provenance != Some(false) && !event.id.contains('#') => id,
            _ => event.original_id(),
        }
    }
}

impl Quorum {
    /// The first receipt time that can support a decision of `rule`.
    pub(crate) fn start_ns(&self, rule: &Rule) -> i64 {
        self.window_ns.map_or(i64::MIN, |window_ns| rule.at_ns.saturating_sub(window_ns))
    }
}

impl Epistemic {
    fn into_check(self, path: &str) -> Result<Check, Diagnostic> {
        let Self { rule, role, label, rule_id } = self;
        Ok(match rule {
            EpistemicRule::NoFutureKnowledge => Check::NoFutureKnowledge,
            EpistemicRule::PermittedOnly => Check::PermittedOnly { rule_id },
            EpistemicRule::NonInterference => Check::NonInterference { rule_id, role },
            EpistemicRule::LabelIsolation => {
                let (role, label) = role.zip(label).ok_or_else(|| {
                    Diagnostic::error("missing_key", "`label_isolation` needs `role` and `label`")
                        .with_hint("add them")
                        .at_path(path)
                })?;
                Check::LabelIsolation { role, label }
            }
        })
    }
}

impl Pattern {
    pub(crate) fn matches(&self, event: &Event) -> bool {
        let within = |bounds: &Map<String, Value>, test: Comparator| {
            bounds.iter().all(|(path, bound)| test.holds(event.value_at(path).into(), bound.into()))
        };
        self.may_match(event)
            && self.corrupted.is_none_or(|corrupted| corrupted == event.is_corrupted())
            && self.quality.as_ref().is_none_or(|q| Scalar::from(q).equals((&event.quality).into()))
            && event.carries(&self.payload)
            && within(&self.payload_min, Comparator::AtLeast)
            && within(&self.payload_max, Comparator::AtMost)
    }

    /// Its tests of all but the labels.
    pub(crate) fn filters(&self) -> Vec<Filter> {
        let tests = [
            (&self.payload, Comparator::Equal),
            (&self.payload_min, Comparator::AtLeast),
            (&self.payload_max, Comparator::AtMost),
        ];
        let filters = tests.into_iter().flat_map(|(values, comparator)| {
            values.clone().into_iter().map(move |(path, literal)| Filter {
                field: Field::Payload(path),
                comparator,
                literal,
            })
        });
        let others = [
            self.kind.as_deref().map(|kind| Filter::is(Field::Kind, kind)),
            self.source_id.as_deref().map(|source| Filter::is(Field::Source, source)),
            self.quality.clone().map(|quality| Filter::is(Field::Quality, quality)),
            self.corrupted.map(|_| Filter::is(Field::Quality, 0.0)),
        ];
        filters.chain(others.into_iter().flatten()).collect()
    }

    /// Whether `event` has the right kind, source and label.
    pub(crate) fn may_match(&self, event: &Event) -> bool {
        self.kind.as_ref().is_none_or(|kind| *kind == event.kind)
            && self.source_id.as_ref().is_none_or(|source| *source == event.source_id)
            && self.label.as_ref().is_none_or(|label| event.policy_labels.contains(label))
    }
}
