//! Holds one run to one invariant.

pub(crate) mod decisions;
mod views;

use crewlab_model::{Outcome, Verdict};

use crate::duration::show_duration;
use crate::event::Received;
use crate::invariant::Invariant;
use crate::invariant::kinds::{Check, Scope};
use crate::run::ScenarioRun;

/// A verdict, with what WORLDLINE would add to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The result. The witness of a wrong decision names only the events that caused it.
    pub verdict: Verdict,
    /// The version of the invariant's declaration.
    pub version: String,
    /// The witness that WORLDLINE gives. For a wrong decision, all that its role did not know.
    pub worldline_witness: Vec<String>,
    /// What an `unknown` verdict lacks.
    pub missing_data: Vec<String>,
}

/// Why a check does not pass. A search wants no prose, and gets no reason.
pub(crate) enum NotPassed {
    Fail(Option<Box<Reason>>),
    Unknown(Option<Box<Reason>>),
}

#[derive(Default)]
pub(crate) struct Reason {
    pub(crate) explanation: String,
    pub(crate) at_ns: Option<i64>,
    /// The witness of a failure, or the data that an unknown result lacks.
    pub(crate) names: Vec<String>,
    pub(crate) worldline_witness: Option<Vec<String>>,
}

impl Reason {
    pub(crate) fn new(explanation: String, at_ns: i64, names: Vec<String>) -> Self {
        Self { explanation, at_ns: Some(at_ns), names, worldline_witness: None }
    }
}

pub(crate) struct Examiner<'a> {
    pub(crate) run: &'a ScenarioRun<'a>,
    wants_prose: bool,
}

pub(crate) fn ids<'a>(events: impl IntoIterator<Item = Received<'a>>) -> Vec<String> {
    events.into_iter().map(|received| received.event.id.clone()).collect()
}

impl ScenarioRun<'_> {
    /// One finding for each invariant, by id.
    pub fn findings(&self) -> Vec<Finding> {
        self.model.invariants.iter().map(|invariant| invariant.find(self)).collect()
    }
}

impl Invariant {
    pub(crate) fn judge(&self, run: &ScenarioRun<'_>) -> Outcome {
        Examiner { run, wants_prose: false }.outcome(self).0
    }

    pub(crate) fn find(&self, run: &ScenarioRun<'_>) -> Finding {
        let (result, reason) = Examiner { run, wants_prose: true }.outcome(self);
        let passed = || Reason { explanation: self.check.promise(), ..Reason::default() };
        let reason = reason.map_or_else(passed, |reason| *reason);
        let (witness, missing_data) = match result {
            Outcome::Fail => (reason.names, Vec::new()),
            _ => (Vec::new(), reason.names),
        };
        let mut verdict = Verdict::new(&self.id, result, reason.explanation).witnessed_by(&witness);
        verdict.at = reason.at_ns.map(|at_ns| at_ns.max(0) as u64);
        let worldline_witness = reason.worldline_witness.unwrap_or(witness);
        Finding { verdict, version: self.version.clone(), worldline_witness, missing_data }
    }
}

impl Examiner<'_> {
    fn outcome(&self, invariant: &Invariant) -> (Outcome, Option<Box<Reason>>) {
        match self.examine(invariant) {
            Ok(()) => (Outcome::Pass, None),
            Err(NotPassed::Fail(reason)) => (Outcome::Fail, reason),
            Err(NotPassed::Unknown(reason)) => (Outcome::Unknown, reason),
        }
    }

    fn examine(&self, invariant: &Invariant) -> Result<(), NotPassed> {
        let mut absent = invariant.required_signals.iter().filter(|kind| !self.occurs(kind));
        if let Some(kind) = absent.next() {
            return self.unknown(|| {
                let missing = std::iter::once(kind).chain(absent).cloned().collect();
                (format!("no event is of kind {kind}"), missing)
            });
        }
        match &invariant.check {
            Check::Always(always) => self.always(always),
            Check::Response(response) => self.response(response),
            Check::Absence(absence) => match absence.scope {
                Scope::Views => self.absent_from_views(absence),
                Scope::Decisions => self.absent_from_decisions(absence),
            },
            Check::NoFutureKnowledge => self.no_future_knowledge(),
            Check::LabelIsolation { role, label } => self.label_isolation(role, label),
            Check::PermittedOnly { rule_id } => self.permitted_only(rule_id.as_deref()),
            Check::NonInterference { rule_id, role } => {
                self.non_interference(rule_id.as_deref(), role.as_deref())
            }
            Check::Decision(decision) => self.agrees_with_truth(decision),
            Check::Latency(latency) => self.latency(latency),
            Check::Ordering(ordering) => self.ordering(ordering),
            Check::Duplicate(duplicate) => self.no_duplicates(duplicate),
            Check::Quorum(quorum) => self.quorum(quorum),
            Check::Undeclared => self.unknown(|| {
                let why = "it is listed but not declared; give its file with --invariants";
                (why.into(), vec!["declaration".into()])
            }),
        }
    }

    fn occurs(&self, kind: &str) -> bool {
        let scenario = self.run.scenario();
        (kind == "decision" && !scenario.rules.is_empty())
            || scenario.truth.iter().any(|event| event.kind == kind)
            || (0..scenario.roles.len())
                .any(|role| self.run.views.view(role).any(|got| got.event.kind == kind))
    }

    pub(crate) fn fail(&self, reason: impl FnOnce() -> Reason) -> Result<(), NotPassed> {
        Err(NotPassed::Fail(self.wants_prose.then(|| Box::new(reason()))))
    }

    /// `why` gives the explanation and the missing data.
    pub(crate) fn unknown<T>(
        &self,
        why: impl FnOnce() -> (String, Vec<String>),
    ) -> Result<T, NotPassed> {
        Err(NotPassed::Unknown(self.wants_prose.then(|| {
            let (explanation, names) = why();
            Box::new(Reason { explanation, names, ..Reason::default() })
        })))
    }

    pub(crate) fn view_of(&self, role: &str) -> Result<usize, NotPassed> {
        match self.run.scenario().view_of(role) {
            Some(view) => Ok(view),
            None => {
                self.unknown(|| (format!("there is no role {role}"), vec![format!("view:{role}")]))
            }
        }
    }

    /// The view of `role`, or else all of them.
    pub(crate) fn views_of(&self, role: Option<&str>) -> Result<std::ops::Range<usize>, NotPassed> {
        match role {
            Some(role) => self.view_of(role).map(|view| view..view + 1),
            None => Ok(0..self.run.scenario().roles.len()),
        }
    }
}

impl Check {
    /// What is so when the check passes.
    fn promise(&self) -> String {
        match self {
            Self::Always(always) => format!("{} stays within its bounds", always.field),
            Self::Response(response) => format!(
                "{} gets a response to every {} within {}",
                response.role,
                response.trigger_kind,
                show_duration(response.within_ns)
            ),
            Self::Absence(absence) if absence.scope == Scope::Views => {
                "no forbidden event is received".into()
            }
            Self::Absence(_) => "no decision knows a forbidden event".into(),
            Self::NoFutureKnowledge => "nothing is known before it happens".into(),
            Self::LabelIsolation { role, label } => format!("{role} gets nothing labelled {label}"),
            Self::PermittedOnly { .. } => "decisions know only what their roles may see".into(),
            Self::NonInterference { .. } => "no decision changes with hidden events".into(),
            Self::Decision(_) => "every decision is the one that the truth calls for".into(),
            Self::Latency(latency) => format!(
                "every {} that reaches {} does so within {}",
                latency.kind,
                latency.role,
                show_duration(latency.bound_ns)
            ),
            Self::Ordering(_) => "nothing arrives before the event that it refers to".into(),
            Self::Duplicate(_) => "no decision knows one event twice".into(),
            Self::Quorum(quorum) => format!(
                "{} is never chosen on fewer than {} sources",
                quorum.option, quorum.min_sources
            ),
            Self::Undeclared => String::new(),
        }
    }
}
