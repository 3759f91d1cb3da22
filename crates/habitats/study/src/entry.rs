//! The entries of a ledger and of a record. These types are their stored form: a change to them is a new version.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use crewlab_experiment::Tick;
use crewlab_model::{Digest, Outcome};
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Why a slot that was given up is rejected.
pub(crate) const NOTHING: &str = "nothing was submitted";

pub(crate) fn compact(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the parts of a record have a JSON form")
}

/// The stages, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Practice as the first release recorded it, with no call, no answer and no limit.
    Try,
    /// An entrant's call. It may come at any time.
    Call,
    Qualification,
    /// Part of qualification, on a case that the reference programs lose.
    Witness,
    Calibration,
    Freeze,
    Reference,
    Submission,
    Training,
    Proof,
    Selection,
    Transfer,
    Comparison,
    Control,
    Trajectory,
    Probe,
    Capacity,
}

/// One thing that the protocol calls for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    pub(crate) stage: Stage,
    /// The arm, witness, variant, trajectory or probe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) slot: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) case: Option<String>,
}

impl Stage {
    /// Whether it is outside the order of stages.
    pub(crate) fn is_practice(self) -> bool {
        matches!(self, Self::Try | Self::Call)
    }

    pub(crate) fn step(self) -> Step {
        Step { stage: self, name: None, slot: None, case: None }
    }

    pub(crate) fn of(self, name: &str) -> Step {
        Step { name: Some(name.to_owned()), ..self.step() }
    }

    pub(crate) fn on(self, case: &str) -> Step {
        self.step().on(case)
    }
}

impl Step {
    pub(crate) fn slot(self, slot: u32) -> Self {
        Self { slot: Some(slot), ..self }
    }

    pub(crate) fn on(self, case: &str) -> Self {
        Self { case: Some(case.to_owned()), ..self }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{:?}", self.stage).to_lowercase())?;
        self.name.iter().try_for_each(|name| write!(f, " `{name}`"))?;
        self.slot.iter().try_for_each(|slot| write!(f, " slot {slot}"))?;
        self.case.iter().try_for_each(|case| write!(f, " on `{case}`"))
    }
}

/// What is committed before a step runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Intent {
    pub(crate) step: Step,
    /// The digest of the protocol and cases as they stood, which with the step fixes its input.
    pub(crate) plan: Digest,
    /// The most executions that it may take.
    pub(crate) reserved: u64,
}

/// One line of the ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) intent: Intent,
    pub(crate) executions: u64,
    pub(crate) micros: u64,
    pub(crate) finding: Finding,
}

/// How a step came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Finding {
    /// The process died in this step. It is charged its whole reservation, or else nothing because
    /// the same step is to be taken again and paid for then.
    Interrupted,
    /// The step met an error. It may be taken again.
    Stopped(String),
    /// The step cannot be taken with these programs: they do not fit the case, say.
    Refused(String),
    Tried,
    Call(Exchange),
    Trial(Graded),
    Freeze(Freeze),
    Submission(Submitted),
    Proof(Proof),
    /// The winner, if any slot is eligible.
    Selection(Option<Winner>),
    Trajectory(SavedRun),
    Probe(Probed),
    Capacity(Load),
}

impl Finding {
    /// Whether the step is done with, rather than to be taken again.
    pub(crate) fn is_final(&self) -> bool {
        !matches!(self, Self::Interrupted | Self::Stopped(_))
    }
}

/// What an entrant can ask of the organiser's side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields mean")]
pub enum Call {
    /// The task; or the `part` that is `rules`, `slots` or the name of a training case.
    Brief { part: Option<String> },
    /// Whether these programs would be accepted. Nothing runs.
    Check { submission: Submission },
    /// How they do on every training case.
    Try { submission: Submission },
    /// One training `case` in words: from a `tick` on, for one `cell`, or with both, that one turn.
    Explain { submission: Submission, case: String, cell: Option<String>, tick: Option<Tick> },
    /// Spends a slot on them.
    Submit { submission: Submission },
    /// A `request` that is none of these, and what its `problem` is.
    Malformed { request: String, problem: String },
}

/// A call with its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Exchange {
    /// What was asked.
    pub call: Call,
    /// What was said.
    pub answer: String,
    /// Whether that was a refusal.
    pub refused: bool,
    /// The slot that the call spent, if any.
    pub slot: Option<u32>,
}

/// A cold trial: one run, then one fresh verification of its receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Graded {
    /// Full success: every verdict passed.
    pub(crate) passed: bool,
    pub(crate) work: u64,
    /// The verdicts, and the other facts that a control can name.
    pub(crate) checks: IndexMap<String, Outcome>,
    pub(crate) milestones: IndexMap<String, Tick>,
    pub(crate) receipt: Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Freeze {
    pub(crate) protocol: Digest,
    pub(crate) cases: IndexMap<String, Digest>,
    /// The version of each stored format that the record embeds.
    pub(crate) formats: IndexMap<String, u32>,
    /// The [`untimed_digest`] of the ledger before this entry.
    pub(crate) qualification: Digest,
    /// To the seed of the hidden cases.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) commitment: Option<Digest>,
}

/// One JSON file, or any number of `.rules` files, exactly as they were handed in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// What to call it if it does not say itself.
    pub(crate) label: Option<String>,
    pub(crate) files: Vec<File>,
}

impl Submission {
    /// The name and the text of each file, with plain line ends. One that is not text has none.
    pub fn texts(&self) -> Vec<(&str, String)> {
        let text = |file: &File| {
            crewlab_source::Source::decode(&file.name, &file.bytes.0).map(|it| it.text().to_owned())
        };
        self.files.iter().map(|file| (&*file.name, text(file).unwrap_or_default())).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Submitted {
    pub(crate) submission: Submission,
    pub(crate) digest: Digest,
    /// What it enters, or why it was rejected.
    pub(crate) ruling: Ruling,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Ruling {
    Accepted(Candidate),
    Rejected(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Candidate {
    pub(crate) id: String,
    /// Each role's program as canonical JSON, or the bare program where there is one role.
    pub(crate) programs: serde_json::Value,
}

impl Candidate {
    pub(crate) fn program_bytes(&self) -> u64 {
        compact(&self.programs).len() as u64
    }

    pub(crate) fn program_hash(&self) -> String {
        crewlab_platonik::Hash::of(&self.programs).to_string()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Winner {
    pub(crate) sequence: u32,
    #[serde(rename = "entrant")]
    pub(crate) candidate: Candidate,
    pub(crate) program_hash: String,
    pub(crate) training_work: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Proof {
    pub(crate) proved: bool,
    /// The least schedule that breaks it, as a schedule file would hold it.
    pub(crate) counterexample: Option<serde_json::Value>,
    /// The least schedule that leaves a verdict unknown. The first release recorded none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unsettled: Option<serde_json::Value>,
}

/// A case played through saves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedRun {
    pub(crate) cuts: Vec<Tick>,
    /// Whether it agreed with the cold run at every cut, at every restore, and at the end.
    pub(crate) equal: bool,
    /// The bundle at each restore, and then at the end.
    pub(crate) exports: Vec<Bytes>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probed {
    /// The digest of the forged file, which anyone can make again.
    pub(crate) forgery: Digest,
    pub(crate) refused: bool,
}

/// One capacity workload.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Load {
    pub(crate) births: u32,
    pub(crate) receipt_bytes: u64,
    pub(crate) export_bytes: u64,
    pub(crate) measured: Measured,
}

/// What only the machine that ran it can vouch for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Measured {
    pub(crate) sample_micros: Vec<u64>,
    /// After each sample.
    pub(crate) resident_bytes: Vec<u64>,
    pub(crate) save_read_micros: u64,
}

/// Binary data, as Base64.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bytes(pub(crate) Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        STANDARD
            .decode(String::deserialize(deserializer)?)
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}
