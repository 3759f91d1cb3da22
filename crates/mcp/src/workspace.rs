//! The tools for the files of one directory.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crewlab::{Crewlab, Diagnostic, Error, Limits, Options, Query, Result, Schedule};
use crewlab_explore::MaxFaults;
use crewlab_habitat::family::HabitatSubject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::confined::Confined;
use crate::tools::{Answer, Tool, Tools, clipped, parse, unknown};
use crate::{manual, tell};

const SECONDS_DEFAULT: u64 = 20;
const SECONDS_MAX: u64 = 600;
/// In characters.
const ANSWER_MAX: usize = 12_000;

/// `check`, `run`, `explore`, `shrink`, `inspect` and `manual`. They read only below the current
/// directory, write nothing, and reach no network.
pub struct Workspace {
    lab: Crewlab,
    host: Confined,
}

/// The arguments of a tool that opens a file.
#[derive(Deserialize, JsonSchema)]
struct Opening<A> {
    /// A path below the server's directory, or `example:NAME`, such as `example:errand`.
    file: PathBuf,
    /// For a world: a file of programs to put in place of its own.
    programs: Option<PathBuf>,
    /// For a world: a contract file, or the name of a built-in contract.
    contract: Option<PathBuf>,
    /// For a scenario: a file of further invariants.
    invariants: Option<PathBuf>,
    #[serde(flatten)]
    own: A,
    /// A misspelt bound must not give a proof of another space.
    #[serde(flatten)]
    #[schemars(skip)]
    others: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Check {}

#[derive(Deserialize, JsonSchema)]
struct Run {
    /// The faults to inject, as `explore` gives them.
    #[serde(default)]
    schedule: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Explore {
    /// The kinds of fault, such as `drop`, `delay` and `duplicate`, or `all`.
    #[serde(default)]
    kinds: Vec<String>,
    /// The most faults in one schedule.
    max_faults: Option<u32>,
    /// The longest delay: ticks, as `4`, or for a scenario a duration, as `60s`.
    max_delay: Option<String>,
    /// No fault strikes after this tick.
    reliable_after: Option<u32>,
    /// Break or prove only these verdicts.
    #[serde(default)]
    verdicts: Vec<String>,
    /// How long to search: 20 by default, and at most 600.
    seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Shrink {
    /// Faults that fail a verdict.
    schedule: Vec<Value>,
    /// The verdict that must keep failing.
    verdict: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// The faults to inject, as `explore` gives them.
    #[serde(default)]
    schedule: Vec<Value>,
    /// Only the events of this cell, link, role, pawn or node.
    who: Option<String>,
    /// For a world, with `who`: say why that cell chose its rule in this tick.
    tick: Option<u32>,
    /// Leave out this many events, to read on.
    #[serde(default)]
    skip: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Manual {
    /// A page, such as `rules`. Leave it out for the list of them.
    page: Option<String>,
    /// A heading of that page.
    section: Option<String>,
}

impl Workspace {
    /// Each of `programs` is a command, split as a shell would split it, that a call may name as
    /// `exec:COMMAND`. No other is ever started.
    ///
    /// # Errors
    /// When the current directory is gone, or a command has a quote that is not closed.
    pub fn new(lab: Crewlab, programs: &[String]) -> Result<Self> {
        let root = Path::new(".").canonicalize();
        let root = root.map_err(|why| {
            Diagnostic::error("input_io", format!("cannot use this directory: {why}"))
        })?;
        let words = |command: &String| {
            shlex::split(command).ok_or_else(|| {
                Error::usage(format!("`{command}` is not a command"), "close its quotes")
            })
        };
        let programs = programs.iter().map(words).collect::<Result<_>>()?;
        Ok(Self { host: Confined { machine: lab.options().host, root, programs }, lab })
    }

    /// Reads the arguments, and admits each path before anything looks at it.
    fn with<A: DeserializeOwned>(
        &self,
        arguments: &Value,
        tool: impl FnOnce(&Path, &Options, A) -> Result<String>,
    ) -> Answer {
        let Opening { file, programs, contract, invariants, own, others } = parse(arguments)?;
        if let Some(key) = others.keys().next() {
            return Err(format!("this tool has no argument `{key}`"));
        }
        let contract_file = contract.iter().filter(|it| it.extension().is_some());
        for path in [&file].into_iter().chain(&programs).chain(&invariants).chain(contract_file) {
            self.host.admit(path).map_err(|problem| problem.to_string())?;
        }
        // A study opens its cases itself, wherever they lead.
        if file.ends_with("study.toml") {
            return Err("a study has tools of its own, from `crewlab mcp --study`".to_owned());
        }
        let options = Options::new(self.host.clone()).with("programs", programs);
        let options = options.with("contract", contract).with("invariants", invariants);
        tool(&file, &options, own).map_err(|error| error.to_string())
    }

    fn explore(&self, file: &Path, options: &Options, asked: Explore) -> Result<String> {
        let mut query = Query::default();
        (query.kinds, query.verdicts) = (asked.kinds, asked.verdicts);
        query.max_faults = asked.max_faults.map(MaxFaults::UpTo);
        (query.max_delay, query.reliable_after) = (asked.max_delay, asked.reliable_after);
        query.counterexamples = Some(tell::SCHEDULES_MAX);
        let subject = self.lab.open(file, options)?;
        Ok(tell::exploration(&*subject, &subject.explore(&query, &limits(asked.seconds))?))
    }

    fn inspect(&self, file: &Path, options: &Options, asked: Inspect) -> Result<String> {
        let case = self.lab.play(file, options, Schedule::of(&asked.schedule)?)?;
        let Some(tick) = asked.tick else {
            return tell::events(&case, asked.who.as_deref(), asked.skip);
        };
        let (habitat, who) =
            case.subject.downcast::<HabitatSubject>().zip(asked.who).ok_or_else(|| {
                Error::usage(
                    "`tick` asks about one cell of a world",
                    "name it in `who`, or leave out `tick`",
                )
            })?;
        let story = habitat.story(&case.schedule)?;
        Ok(format!(
            "{}\nNext: change the rules, and `run` again.",
            story.why(story.find_cell(&who)?, tick)?
        ))
    }
}

fn limits(seconds: Option<u64>) -> Limits {
    Limits::default().time(Duration::from_secs(seconds.unwrap_or(SECONDS_DEFAULT).min(SECONDS_MAX)))
}

impl Tools for Workspace {
    fn instructions(&self) -> String {
        let commands = self
            .host
            .programs
            .iter()
            .flat_map(|words| shlex::try_join(words.iter().map(String::as_str)));
        let programs: String =
            commands.map(|it| format!(" You may give `exec:{it}` as a file.")).collect();
        format!(
            "crewlab runs worlds, scenarios, colonies and protocols deterministically, and finds the faults that break them or proves that none can. Write the files yourself, in {}; these tools only read. Start with `manual`.{programs}",
            self.host.root.display()
        )
    }

    fn list(&self) -> Vec<Tool> {
        vec![
            Tool::new::<Opening<Check>>("check", "Find the mistakes in a file without running it."),
            Tool::new::<Opening<Run>>(
                "run",
                "Run a file, with no faults or with a schedule of them, and give its verdicts.",
            ),
            Tool::new::<Opening<Explore>>(
                "explore",
                "Find the fewest faults that break a file, or prove that none within the bounds can.",
            ),
            Tool::new::<Opening<Shrink>>(
                "shrink",
                "Cut a failing schedule down to the faults that matter.",
            ),
            Tool::new::<Opening<Inspect>>(
                "inspect",
                "Tell what happens in a run or a receipt, or why a cell chose a rule.",
            ),
            Tool::new::<Manual>(
                "manual",
                "Read the manual, a section at a time: file formats, the rule language, promises and proofs.",
            ),
        ]
    }

    fn call(&self, name: &str, arguments: Value) -> Answer {
        let lab = &self.lab;
        let answer = match name {
            "check" => self.with(&arguments, |file, options, Check {}| {
                Ok(tell::checked(&lab.check(file, options)?))
            }),
            "run" => self.with(&arguments, |file, options, Run { schedule }| {
                Ok(tell::run(&lab.open(file, options)?.run(&Schedule::of(&schedule)?)?))
            }),
            "explore" => {
                self.with(&arguments, |file, options, asked| self.explore(file, options, asked))
            }
            "shrink" => self.with(&arguments, |file, options, Shrink { schedule, verdict }| {
                let (subject, schedule) = (lab.open(file, options)?, Schedule::of(&schedule)?);
                Ok(tell::shrunk(&subject.shrink(&schedule, verdict.as_deref(), &limits(None))?))
            }),
            "inspect" => {
                self.with(&arguments, |file, options, asked| self.inspect(file, options, asked))
            }
            "manual" => parse(&arguments).and_then(|Manual { page, section }| {
                manual::read(page.as_deref(), section.as_deref())
            }),
            _ => Err(unknown(name, &self.list())),
        };
        answer
            .map(|text| clipped(&text, ANSWER_MAX))
            .map_err(|why| format!("REFUSED  {}", clipped(&why, ANSWER_MAX)))
    }
}
