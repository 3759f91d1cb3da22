//! One thing that the verifier must work out itself, with everything about it fixed.

use std::collections::BTreeMap;
use std::time::Duration;

use crewlab_source::Diagnostic;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Truth, invalid};
use crate::Kind;

const TIMEOUT_SECONDS_DEFAULT: u32 = 3600;

/// A check, as a policy declares it. Its paths are as written, placeholders included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    /// Its name within the policy.
    pub id: String,

    run: Option<String>,
    explore: Option<String>,
    shrink: Option<String>,
    challenge: Option<String>,
    study: Option<String>,
    junit: Option<String>,

    /// A habitat's contract: a file, or the name of a built-in one.
    pub contract: Option<String>,
    /// A submission that replaces a habitat's programs.
    pub programs: Option<String>,
    /// The cells, or the roles, whose programs it may replace.
    pub replaces: Vec<String>,
    /// A scenario's invariants.
    pub invariants: Option<String>,
    /// The faults to run under, or to shrink.
    pub schedule: Option<String>,
    /// The bounds of an exploration, by the names of its flags.
    pub bounds: Map<String, Value>,
    /// The verdicts that must be among those judged.
    pub verdicts: Vec<String>,
    /// Whether every decision must be able to go either way.
    pub not_vacuous: bool,
    /// The option that a rule must choose when nothing goes wrong, by the rule's id.
    pub chooses: BTreeMap<String, String>,
    /// The right decisions, for any of the events.
    pub truth: Option<Truth>,
    /// The service that makes the decisions.
    pub service: Option<Service>,
    /// The scenarios on which a genome must reproduce its failure.
    pub reproduces_on: Vec<String>,
    /// The scenarios on which it must not.
    pub resisted_by: Vec<String>,
    /// The program that writes the JUnit file, and its arguments.
    pub command: Vec<String>,
    /// What its command may read, beside what every command may.
    pub reads: Vec<String>,
    /// What its command may change, beside what every command may.
    pub writes: Vec<String>,
    /// The words to put before its command, which confine that in place of the system.
    pub sandbox: Vec<String>,
    /// The fewest tests that must pass.
    pub min_tests: Option<u64>,
    /// The digest that an input must have, by its role.
    pub pin: BTreeMap<String, String>,
    timeout_s: Option<u32>,

    min_kind: Option<Kind>,
}

/// A service that the verifier starts from the artifact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Service {
    /// The file that maps events and decisions to its requests.
    pub mapping: String,
    /// The program and its arguments, with `{artifact}` and `{port}`.
    pub command: Vec<String>,
}

/// What a check does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Runs a model once.
    Run,
    /// Searches a model's fault schedules.
    Explore,
    /// Reduces a failing schedule.
    Shrink,
    /// Tries a genome on scenarios.
    Challenge,
    /// Admits a study.
    Study,
    /// Counts the test cases in JUnit files.
    Junit,
}

impl Task {
    /// Its key in a policy, and what its claims start with.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Run => ("run", "run"),
            Self::Explore => ("explore", "explore"),
            Self::Shrink => ("shrink", "minimize"),
            Self::Challenge => ("challenge", "genome"),
            Self::Study => ("study", "study"),
            Self::Junit => ("junit", "tests"),
        }
    }

    fn takes(self, key: &str) -> bool {
        match key {
            "contract" | "programs" | "replaces" => {
                matches!(self, Self::Run | Self::Explore | Self::Shrink)
            }
            "invariants" => !matches!(self, Self::Study | Self::Junit),
            "schedule" => matches!(self, Self::Run | Self::Shrink),
            "verdicts" | "not_vacuous" | "chooses" | "service" => {
                matches!(self, Self::Run | Self::Explore)
            }
            "bounds" => self == Self::Explore,
            "reproduces_on" | "resisted_by" => self == Self::Challenge,
            "command" | "min_tests" => self == Self::Junit,
            "truth" => matches!(self, Self::Run | Self::Explore | Self::Challenge),
            _ => true,
        }
    }
}

impl Check {
    /// What it does, and to which file.
    pub fn task(&self) -> (Task, &str) {
        self.tasks().next().unwrap_or((Task::Run, ""))
    }

    fn tasks(&self) -> impl Iterator<Item = (Task, &str)> {
        [
            (Task::Run, &self.run),
            (Task::Explore, &self.explore),
            (Task::Shrink, &self.shrink),
            (Task::Challenge, &self.challenge),
            (Task::Study, &self.study),
            (Task::Junit, &self.junit),
        ]
        .into_iter()
        .filter_map(|(task, file)| Some((task, file.as_deref()?)))
    }

    /// The claim that it settles, such as `explore:lossy`.
    pub fn claim(&self) -> String {
        format!("{}:{}", self.task().0.words().1, self.id)
    }

    /// How long it may take: `timeout_s`, or an hour. The artifact
    /// is a stranger's, and a small one can ask for days of work.
    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout_s.unwrap_or(TIMEOUT_SECONDS_DEFAULT).into())
    }

    /// The keys that are set and that bear on the result. The verifier signs this with the result,
    /// and a gate compares it with its own. Unset keys are left out, so new keys break no old seal.
    pub fn declaration(&self) -> Map<String, Value> {
        let (Value::Object(mut keys), unset) = (json!(self), json!(Self::default())) else {
            return Map::new();
        };
        keys.retain(|key, value| *value != unset[key] && key != "min_kind");
        keys
    }

    /// Unless the policy settles for less, the most that this check can earn.
    pub(crate) fn min_kind(&self) -> Kind {
        self.min_kind.unwrap_or(match self.task().0 {
            Task::Explore if self.service.is_none() => Kind::ProvedWithinModel,
            Task::Junit if self.command.is_empty() => Kind::EmpiricallyValidated,
            _ => Kind::Attested,
        })
    }

    pub(super) fn validate(&self) -> Result<(), Diagnostic> {
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
        if self.id.is_empty() || !self.id.chars().all(is_plain) {
            return Err(invalid(
                "this check needs an `id`",
                "use letters, digits, `_`, `-` and `.`",
            ));
        }
        if self.tasks().count() != 1 {
            let hint = "give one of run, explore, shrink, challenge, study and junit";
            return Err(invalid(format!("the check `{}` must do one thing", self.id), hint));
        }
        let (task, _) = self.task();
        if let Some(key) = self.declaration().keys().find(|key| !task.takes(key)) {
            let message = format!("`{key}` does not apply to `{}`", task.words().0);
            return Err(invalid(message, "remove it, or move it to a check of its own"));
        }
        self.mistake().map_or(Ok(()), |(message, hint)| Err(invalid(message, hint)))
    }

    fn mistake(&self) -> Option<(&'static str, &'static str)> {
        let service_lacks = |placeholder: &str| {
            let has =
                |service: &Service| service.command.iter().any(|word| word.contains(placeholder));
            self.service.as_ref().is_some_and(|service| !has(service))
        };
        let has_places = !self.reads.is_empty() || !self.writes.is_empty();
        let is_program =
            |file: &str| file.starts_with("exec:") || file.to_lowercase().ends_with(".py");
        let has_command =
            !self.command.is_empty() || self.service.is_some() || is_program(self.task().1);
        match self.task() {
            _ if !has_command && (has_places || !self.sandbox.is_empty()) => Some((
                "`reads`, `writes` and `sandbox` apply to a command, and this check has none",
                "remove them",
            )),
            _ if has_places && !self.sandbox.is_empty() => Some((
                "with a `sandbox`, `reads` and `writes` would have no effect",
                "give the places to the sandbox's own command",
            )),
            _ if !self.replaces.is_empty() && self.programs.is_none() => {
                Some(("there is nothing to replace those cells with", "add `programs`"))
            }
            _ if service_lacks("{artifact}") || service_lacks("{port}") => Some((
                "the command of a service must start the artifact, on the verifier's port",
                r#"write one like [python3, "{artifact}", --port, "{port}"]"#,
            )),
            (Task::Shrink, _) if self.schedule.is_none() => {
                Some(("there is nothing to shrink", "add a `schedule`"))
            }
            (Task::Challenge, _) if self.reproduces_on.is_empty() => Some((
                "a genome that breaks nothing shows nothing",
                "name a scenario that it breaks under `reproduces_on`",
            )),
            (Task::Junit, file) if self.command.is_empty() == file.starts_with("{out}") => Some((
                "a `command` writes its JUnit under `{out}`, where no older file can be",
                r#"give both a `command` and a path like "{out}/junit.xml", or neither"#,
            )),
            _ => self.truth.as_ref()?.mistake(),
        }
    }
}
