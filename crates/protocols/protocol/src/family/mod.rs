//! Serves protocols to every crewlab command: `exec:COMMAND`, a Python file, or a built-in example.

mod built_in;
mod choices;
mod instance;
mod kind;
mod remote;
mod replay;
mod splice;
mod subject;

use std::sync::Arc;
use std::time::Duration;

use crewlab_family::{
    Case, Error, Example, Family, Input, Kind, Limits, Options, Origin, Query, Receipt, Result,
    Schedule, Subject, command_of,
};
use crewlab_source::{Diagnose, Diagnostic, Source};

use self::kind::KIND;
use self::remote::Remote;
use self::splice::Splice;
pub use self::subject::Protocol;
use self::subject::StepSource;
use crate::{Program, Proof, StoredSteps};

const REPLY_SECONDS_DEFAULT: u64 = 20;

/// A sign of each common cause of a failed start, and its fix.
const START_HINTS: [(&str, &str); 2] = [
    (
        "No module named crewlab",
        "install crewlab's wheel for that Python, or set CREWLAB_PYTHON to a Python that has it",
    ),
    (
        "(exit status: 0)",
        "it must go on answering its input; in Python, give the file itself, or end it with `crewlab.serve(system)`",
    ),
];

/// The family of protocols.
pub struct Protocols {
    python: String,
}

impl Protocols {
    /// A file `NAME.py` is served by `python -m crewlab NAME.py`, with this `python`.
    pub fn new(python: impl Into<String>) -> Self {
        Self { python: python.into() }
    }

    fn program(&self, input: &Input, options: &Options) -> Result<Arc<dyn Program>> {
        if let Some(example) = built_in::at(input) {
            return Ok(Arc::new((example.build)()));
        }
        let words = match command_of(&input.path) {
            Some(command) => {
                shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
                    Error::usage(
                        "`exec:` needs a command, with its quotes closed",
                        "write 'exec:python3 bank.py'",
                    )
                })?
            }
            None if input.extension() == "py" && input.origin != Origin::BuiltIn => {
                [&self.python, "-m", "crewlab", &input.path.to_string_lossy()]
                    .map(str::to_owned)
                    .to_vec()
            }
            None => {
                return Err(Error::usage(
                    "this is not a protocol",
                    "give exec:COMMAND, or a Python file",
                ));
            }
        };
        let patience =
            Duration::from_secs(options.number("reply-seconds")?.unwrap_or(REPLY_SECONDS_DEFAULT));
        let started = Remote::start(options.host.clone(), words, patience);
        let refuse = |error: crate::Error| {
            let said = error.to_string();
            let error = Error::from(error).in_file(input.source.name());
            match START_HINTS.iter().find(|(sign, _)| said.contains(sign)) {
                Some((_, hint)) => error.with_hint((*hint).to_owned()),
                None => error,
            }
        };
        Ok(Arc::new(started.map_err(refuse)?))
    }

    /// The program of `input`, with the nodes of `--replaces` taken from that of `--programs`.
    fn spliced(&self, input: &Input, options: &Options) -> Result<Arc<dyn Program>> {
        match (options.path("programs"), options.text("replaces")) {
            (None, None) => self.program(input, options),
            (Some(path), Some(nodes)) => {
                let judge = self.program(input, options)?;
                let candidate = self.program(&options.host.read(path)?, options)?;
                let nodes = nodes.split(',').map(|node| node.trim().into()).collect();
                Ok(Arc::new(Splice::new(judge, candidate, nodes)?))
            }
            _ => Err(Error::usage(
                "`programs` and `replaces` go together",
                "name a program, and the nodes to take from it",
            )),
        }
    }

    /// With `--against`, refuses stored steps that the program does not give.
    fn compare(&self, steps: &StoredSteps, options: &Options) -> Result<()> {
        let Some(path) = options.path("against") else {
            let changes = ["programs", "replaces"].into_iter().find(|flag| options.has(flag));
            return changes
                .map_or(Ok(()), |flag| Err(Error::fixed_by_record(&format!("--{flag}"))));
        };
        let program = self.spliced(&options.host.read(path)?, options)?;
        let Some(difference) = steps.difference(&*program)? else { return Ok(()) };
        let problem =
            in_lines("program_differs", &format!("this is not about that program: {difference}"));
        Err(problem.with_hint("explore the program again").into())
    }
}

impl Family for Protocols {
    fn kind(&self) -> Kind {
        KIND
    }

    fn claims(&self, input: &Input) -> bool {
        command_of(&input.path).is_some() || input.extension() == "py"
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>> {
        let usual = built_in::at(input).map(built_in::query_of).unwrap_or_default();
        let protocol = Protocol::new(self.spliced(input, options)?, StepSource::Program, options)?;
        Ok(Arc::new(protocol.searched_by_default(&usual)?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let text = std::str::from_utf8(receipt.input()).unwrap_or_default();
        let steps: StoredSteps = Source::new("the receipt's steps", text).json()?;
        self.compare(&steps, options)?;
        let subject = Protocol::new(Arc::new(steps), StepSource::Receipt, options)?;
        let case = Case::new(Arc::new(subject), Schedule::of_receipt(receipt)?)?;
        receipt.confirm(&case.run.report, case.run.receipt.points())?;
        Ok(Case { run: crewlab_family::Run { receipt: receipt.clone(), ..case.run }, ..case })
    }

    fn verify_proof(
        &self,
        bytes: &[u8],
        options: &Options,
    ) -> Option<Result<crewlab_family::Proof>> {
        let verify = || {
            let proof = Proof::from_bytes(bytes)?;
            let limits = if options.allow_long_run {
                Limits::default().memory_bytes(u64::MAX)
            } else {
                Limits::default()
            };
            let exploration = proof.verify(&limits)?.into_json();
            self.compare(proof.steps(), options)?;
            let query: Query = subject::query_of(proof.space());
            let subject =
                Arc::new(Protocol::new(Arc::new(proof.into_steps()), StepSource::Proof, options)?);
            Ok(crewlab_family::Proof { subject, query, exploration })
        };
        Some(verify())
    }

    fn standalone(&self, input: &Input, _: &Options) -> Result<String> {
        Ok(match (command_of(&input.path), built_in::at(input)) {
            (Some(command), _) => command.to_owned(),
            (_, Some(_)) => input.source.text().replace("use crate::", "use crewlab_protocol::"),
            _ => input.source.text().to_owned(),
        })
    }

    fn examples(&self) -> Vec<Example> {
        built_in::listed()
    }
}

impl Diagnose for crate::Error {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![in_lines(self.code(), &self.to_string())]
    }
}

/// A refusal whose message is the first line of `text`, with the others under it.
fn in_lines(code: &'static str, text: &str) -> Diagnostic {
    let mut lines = text.lines();
    let problem = Diagnostic::error(code, lines.next().unwrap_or_default());
    problem.with_notes(lines.map(|line| line.strip_prefix("  ").unwrap_or(line)))
}
