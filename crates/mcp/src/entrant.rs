//! The tools of one arm of a study.

use crewlab::{Error, Result};
use crewlab_study::{Call, Study, Submission};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::tools::{Answer, Tool, Tools, clipped, parse, unknown};

/// A little more than the largest submission. Of a longer request, only the start is recorded.
const REQUEST_BYTES_MAX: usize = 100_000;
const QUOTE_MAX: usize = 1_000;

/// `brief`, `check`, `try`, `explain` and `submit`, for one arm. No tool takes a path or an arm, and each
/// call joins the arm's transcript.
pub struct Entrant {
    study: Study,
    arm: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Brief {
    /// `rules`, `slots` or the name of a training case. Leave it out for the task.
    part: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Programs {
    /// Text in the rule language. With several roles, start each program with a line `program ROLE`.
    programs: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Explain {
    /// As for `try`.
    programs: String,
    /// A training case.
    case: String,
    /// Tell only of this cell, by its name in the world.
    cell: Option<String>,
    /// Start at this tick. With `cell`, say why it chose its rule in this tick.
    tick: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Submit {
    /// As for `try`.
    programs: String,
    /// A name for the entry: lower-case letters, digits and `-`.
    id: Option<String>,
}

impl Entrant {
    /// `arm` may be left out if the study has only one.
    ///
    /// # Errors
    /// When there is no such arm, or the study is a draft or is finished.
    pub fn new(study: Study, arm: Option<&str>) -> Result<Self> {
        Ok(Self { arm: study.open_arm(arm)?.to_owned(), study })
    }

    fn read(&self, name: &str, arguments: &Value) -> Result<Call, String> {
        if arguments.to_string().len() > REQUEST_BYTES_MAX {
            return Err(format!("the arguments of a call are at most {REQUEST_BYTES_MAX} bytes"));
        }
        let programs = || parse(arguments).map(|Programs { programs }| submission(programs));
        Ok(match name {
            "brief" => Call::Brief { part: parse::<Brief>(arguments)?.part },
            "check" => Call::Check { submission: programs()? },
            "try" => Call::Try { submission: programs()? },
            "explain" => {
                let Explain { programs, case, cell, tick } = parse(arguments)?;
                Call::Explain { submission: submission(programs), case, cell, tick }
            }
            "submit" => {
                let Submit { programs, id } = parse(arguments)?;
                Call::Submit {
                    submission: id.into_iter().fold(submission(programs), Submission::called),
                }
            }
            _ => return Err(unknown(name, &self.list())),
        })
    }
}

fn submission(programs: String) -> Submission {
    Submission::new([("programs.rules".to_owned(), programs.into_bytes())])
}

impl Tools for Entrant {
    fn instructions(&self) -> String {
        format!(
            "You are the entrant `{}` in a contest of small rule programs. Start with `brief`. Every call and its answer is recorded, and published with the results.",
            self.arm
        )
    }

    fn list(&self) -> Vec<Tool> {
        vec![
            Tool::new::<Brief>(
                "brief",
                "Read the task and its budget, the rule language, a training case, or how your entries did. Free.",
            ),
            Tool::new::<Programs>(
                "check",
                "Find the mistakes in programs without running them. Free.",
            ),
            Tool::new::<Programs>(
                "try",
                "Run programs on every training case, and see the verdicts and the work. Costs runs, and no slot.",
            ),
            Tool::new::<Explain>(
                "explain",
                "Tell what happens in one training case, or why a cell chose a rule. Costs one run.",
            ),
            Tool::new::<Submit>(
                "submit",
                "Enter programs. Spends a slot even if they are rejected, so `try` them first.",
            ),
        ]
    }

    fn call(&self, name: &str, arguments: Value) -> Answer {
        let call = self.read(name, &arguments).unwrap_or_else(|problem| Call::Malformed {
            request: clipped(&format!("{name} {arguments}"), QUOTE_MAX),
            problem: clipped(&problem, QUOTE_MAX),
        });
        match self.study.call(Some(&self.arm), call) {
            Ok(answer) if answer.refused => Err(answer.text),
            Ok(answer) => Ok(answer.text),
            // Its words could name a case that is held back.
            Err(error) => Err(match Error::from(error).code() {
                "study_closed" => {
                    "REFUSED  the study is closed, and takes no more calls".to_owned()
                }
                "transcript_full" => {
                    "REFUSED  your transcript is full; you can still `submit`".to_owned()
                }
                code => format!(
                    "REFUSED  the organiser's side has a problem ({code}); tell the organiser"
                ),
            }),
        }
    }
}
