//! An opened file.

use std::any::Any;
use std::fmt;
use std::path::Path;

use crewlab_model::Moment;
use crewlab_source::Diagnostic;

use crate::family::{self, Adapter};
use crate::form::Form;
use crate::input::Input;
use crate::{Error, Kind, Options, Result, Run, Schedule};

/// Opens a file as its model. `-` is standard input, as JSON, and `example:NAME` is a built-in.
///
/// # Errors
/// When the file cannot be read or is not valid.
pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Subject> {
    let path = path.as_ref();
    let input = Input::read(path).map_err(Error::from);
    (input.and_then(|input| Subject::of_input(&input, options)))
        .map_err(|error| error.mistaking(path, "a file to run", Form::is_model))
}

/// A valid habitat, scenario or colony, with what it is graded by.
pub struct Subject {
    kind: Kind,
    pub(crate) adapter: Box<dyn Adapter>,
}

impl Subject {
    pub(crate) fn new(kind: Kind, adapter: impl Adapter) -> Self {
        Self { kind, adapter: Box::new(adapter) }
    }

    pub(crate) fn of_input(input: &Input, options: &Options) -> Result<Self> {
        let family = family::of_input(input)?;
        let adapter = options.check_for(family.kind()).and_then(|()| family.open(input, options));
        Ok(Self {
            kind: family.kind(),
            adapter: adapter.map_err(|error| error.in_file(input.source.name()))?,
        })
    }

    /// The model's own adapter, for what only that model can do.
    pub(crate) fn downcast<A: Adapter>(&self) -> Option<&A> {
        (&*self.adapter as &dyn Any).downcast_ref()
    }

    /// The refusal of this model by something that only serves the `wanted` one.
    pub(crate) fn in_place_of(&self, wanted: Kind) -> Error {
        Form::Model(self.kind).in_place_of(&format!("a {wanted}"), "usage").into()
    }

    /// Which model it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What it holds, in one line.
    pub fn summary(&self) -> String {
        self.adapter.summary()
    }

    /// What is valid in it but probably not meant.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.adapter.warnings()
    }

    /// Runs and grades it.
    ///
    /// # Errors
    /// When the schedule does not fit the model. A failed verdict is not an error.
    pub fn run(&self, schedule: &Schedule) -> Result<Run> {
        self.adapter.run(schedule)
    }

    /// What happens under `schedule`, in order of time.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn timeline(&self, schedule: &Schedule) -> Result<impl Iterator<Item = Moment> + use<'_>> {
        self.adapter.timeline(schedule)
    }
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.summary())
    }
}
