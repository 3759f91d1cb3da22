//! `study.toml`: everything that a study declares before it runs.

use crewlab_experiment::{FaultKind, Tick};
use crewlab_model::Outcome;
use crewlab_source::{Diagnostic, suggest};
use serde::Deserialize;

use crate::cold::COMPLETE;
use crate::edit::Edit;
use crate::entry::{Graded, Stage, Step};
use crate::forgery::Forgery;
use crate::hidden::HiddenWorlds;

/// The protocol as written. [`Plan`](crate::Plan) checks it against the cases.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Protocol {
    pub(crate) name: String,
    /// What the study asks, and who wrote its submissions. Opens the report.
    #[serde(default)]
    pub(crate) about: String,
    #[serde(default)]
    pub(crate) does_not_establish: Vec<String>,
    /// A built-in contract or a file beside the protocol. Without one, each case has its own.
    pub(crate) contract: Option<String>,
    pub(crate) training: Vec<String>,
    /// Once the protocol is checked, it ends with the names of the hidden cases.
    #[serde(default)]
    pub(crate) transfer: Vec<String>,
    pub(crate) hidden: Option<HiddenWorlds>,
    /// The programs that make up a submission, in the order in which they are measured.
    pub(crate) roles: Vec<String>,
    #[serde(default = "three")]
    pub(crate) slots: u32,
    /// Rejects a JSON rule that leaves out `remember`.
    #[serde(default)]
    pub(crate) explicit_remember: bool,
    pub(crate) arms: Vec<Arm>,
    #[serde(default)]
    pub(crate) qualification: Qualification,
    pub(crate) calibration: Option<Calibration>,
    pub(crate) tolerance: Option<Tolerance>,
    #[serde(default)]
    pub(crate) comparisons: Vec<Variant>,
    #[serde(default)]
    pub(crate) controls: Vec<Variant>,
    #[serde(default)]
    pub(crate) trajectories: Vec<Trajectory>,
    #[serde(default)]
    pub(crate) probes: Vec<Probe>,
    #[serde(default)]
    pub(crate) allowances: Allowances,
    pub(crate) capacity: Option<Capacity>,
}

impl Protocol {
    /// Training cases, then transfer cases.
    pub(crate) fn cases(&self) -> impl Iterator<Item = &String> + Clone {
        self.training.iter().chain(&self.transfer)
    }

    /// The arm of this name; with no name, the only one.
    pub(crate) fn arm(&self, name: Option<&str>) -> Result<&Arm, Diagnostic> {
        let (found, message) = match (name, &self.arms[..]) {
            (None, [only]) => return Ok(only),
            (None, _) => (None, "name an arm with --arm".to_owned()),
            (Some(name), arms) => (
                arms.iter().find(|arm| arm.name.eq_ignore_ascii_case(name)),
                format!("there is no arm called `{name}`"),
            ),
        };
        found.ok_or_else(|| {
            let hint = suggest(name.unwrap_or_default(), self.arms.iter().map(|arm| &*arm.name));
            Diagnostic::error("unknown_arm", message).with_hint(hint)
        })
    }

    /// Comparisons, then controls.
    pub(crate) fn variants(&self) -> impl Iterator<Item = &Variant> + Clone {
        self.comparisons.iter().chain(&self.controls)
    }

    pub(crate) fn variant(&self, name: &str) -> Option<&Variant> {
        self.variants().find(|variant| variant.name == name)
    }

    pub(crate) fn cases_of<'a>(&'a self, variant: &'a Variant) -> Vec<&'a String> {
        match &variant.cases {
            Some(cases) => cases.iter().collect(),
            None if variant.is_control => self.training.iter().take(2).collect(),
            None => self.cases().collect(),
        }
    }

    /// The controls that qualify the study, each with the case that it runs on.
    pub(crate) fn qualifying_controls(&self) -> impl Iterator<Item = (&Variant, &String)> {
        let listed = &self.qualification.controls;
        let qualifying = self.controls.iter().filter(|it| listed.contains(&it.name));
        qualifying.map(|it| (it, self.cases_of(it).first().copied().unwrap_or(&self.training[0])))
    }

    /// How often each capacity workload is timed.
    pub(crate) fn samples(&self) -> u32 {
        self.capacity.as_ref().map_or(0, |capacity| capacity.samples)
    }

    pub(crate) fn workloads(&self) -> &[Workload] {
        self.capacity.as_ref().map_or(&[], |capacity| &capacity.workloads)
    }
}

fn three() -> u32 {
    3
}

/// One author's place in the study.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Arm {
    pub(crate) name: String,
    pub(crate) editable: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Qualification {
    /// Checks that each reference must pass beside its contract.
    pub(crate) holds: Vec<String>,
    pub(crate) controls: Vec<String>,
    /// Lets the qualifying runs stand as the references.
    pub(crate) reuse: bool,
}

/// Shows, before the freeze, that saves reproduce a cold run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Calibration {
    /// A trajectory of the reference programs.
    pub(crate) trajectory: String,
    /// The walkthrough pauses this case once, and finishes it in a copy.
    pub(crate) walkthrough: String,
    pub(crate) pause: Tick,
}

/// The faults that a candidate must be proved to survive on each training case.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tolerance {
    pub(crate) kinds: Vec<FaultKind>,
    pub(crate) max_faults: u32,
    pub(crate) max_delay: Option<u32>,
    /// Roles of links. Empty means all links.
    #[serde(default)]
    pub(crate) links: Vec<String>,
}

/// A comparison or a control: the cases, changed in a stated way.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Variant {
    pub(crate) name: String,
    /// Whose selected programs to start from. Without one, the reference's.
    pub(crate) arm: Option<String>,
    pub(crate) cases: Option<Vec<String>>,
    pub(crate) edits: Vec<Edit>,
    #[serde(default)]
    pub(crate) fails: Vec<String>,
    #[serde(default)]
    pub(crate) holds: Vec<String>,
    /// Set when the protocol is checked.
    #[serde(skip)]
    pub(crate) is_control: bool,
}

impl Variant {
    pub(crate) fn step(&self) -> Step {
        if self.is_control { Stage::Control } else { Stage::Comparison }.of(&self.name)
    }

    /// The first way in which `trial` is not what this variant declares, if any. A control must also
    /// run to the end, and fall short of full success.
    pub(crate) fn mismatch(&self, trial: &Graded) -> Option<String> {
        let succeeded = || trial.passed.then(|| "it succeeds in full".to_owned());
        (trial.unmet(&[COMPLETE.to_owned()], Outcome::Pass).or_else(succeeded))
            .filter(|_| self.is_control)
            .or_else(|| trial.unmet(&self.fails, Outcome::Fail))
            .or_else(|| trial.unmet(&self.holds, Outcome::Pass))
    }
}

/// One case played through saves.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Trajectory {
    pub(crate) name: String,
    pub(crate) case: String,
    pub(crate) arm: Option<String>,
    pub(crate) variant: Option<String>,
    pub(crate) cuts: Vec<Cut>,
    /// The cuts at which it moves to a new save.
    #[serde(default)]
    pub(crate) restores: Vec<Tick>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a tick, or the name of a milestone such as \"birth\"")]
pub(crate) enum Cut {
    Tick(Tick),
    /// The tick at which the reference programs reach this milestone in the case.
    Milestone(String),
}

/// A forgery of the first trajectory's receipt, or of its first export.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub(crate) name: String,
    pub(crate) forge: Forgery,
}

/// Engine executions. None borrows from another.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Allowances {
    pub(crate) qualification: u64,
    pub(crate) calibration: u64,
    pub(crate) study: u64,
    /// The share of `study` that one arm may use.
    pub(crate) arm: u64,
    /// By default, whatever the slots take. Admission repeats them within this too, and not within its own.
    pub(crate) proofs: u64,
    pub(crate) capacity: u64,
    pub(crate) admission: u64,
    /// The runs that the calls of one arm may take.
    pub(crate) tries: u64,
}

impl Default for Allowances {
    fn default() -> Self {
        Self {
            qualification: 128,
            calibration: 64,
            study: 1024,
            arm: 64,
            proofs: u64::MAX,
            capacity: 256,
            admission: 1024,
            tries: 256,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Capacity {
    pub(crate) workloads: Vec<Workload>,
    pub(crate) samples: u32,
    pub(crate) resident_bytes_max: u64,
    /// How far resident memory may rise above that of the first sample.
    pub(crate) creep_bytes_max: u64,
    pub(crate) receipt_bytes_max: u64,
    pub(crate) export_bytes_max: u64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Workload {
    pub(crate) case: String,
    /// How many cells must be born, so that a stress world cannot quietly stop stressing.
    pub(crate) births: Option<u32>,
}
