//! The fixed facts about a family: its name, its unit of time and its flags.

use std::fmt;

use crewlab_model::TimeUnit;
use serde::{Serialize, Serializer};

/// A kind of model. Write it as `Kind { unit, ..Kind::new("name") }`.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// The word for it in receipts, JSON and messages. Two kinds with one name are equal.
    pub name: &'static str,
    /// What its time is counted in.
    pub unit: TimeUnit,
    /// The flags that it adds to the command line.
    pub flags: &'static [Flag],
    /// Which of `kinds`, `max-delay`, `reliable-after` and `tolerance` its search takes.
    pub bounds: &'static [&'static str],
    /// What the journal of its saves is called, if it has saves: `habitat/1`, say.
    pub save: Option<&'static str>,
    /// A key that only its JSON or YAML files have, by which a command that cannot take one names it.
    pub telling_key: Option<&'static str>,
    /// Whether its schedules list free steps too. Such a schedule is a whole run, and so is not
    /// shown beside the run with no faults.
    pub lists_steps: bool,
}

impl Kind {
    /// A kind that counts in ticks, and has no flags and no saves.
    pub const fn new(name: &'static str) -> Self {
        let unit = TimeUnit::Tick;
        Self {
            name,
            unit,
            flags: &[],
            bounds: &[],
            save: None,
            telling_key: None,
            lists_steps: false,
        }
    }

    /// Its flag of this name.
    pub fn flag(self, name: &str) -> Option<&'static Flag> {
        self.flags.iter().find(|flag| flag.name == name)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Kind {}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

/// A flag that only some families take. It is refused for any other.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    /// Without its dashes: `service-url`.
    pub name: &'static str,
    /// Which commands have it. One that has a flag of this name already keeps its own.
    pub scope: Scope,
    /// Its value.
    pub takes: Takes,
    /// Its line in `--help`, which starts with its family: "Habitats: ...".
    pub help: &'static str,
}

impl Flag {
    /// A flag of this `scope`, with no help yet.
    pub const fn new(scope: Scope, name: &'static str, takes: Takes) -> Self {
        Self { name, scope, takes, help: "" }
    }

    /// A flag of every command that opens an input.
    pub const fn input(name: &'static str, takes: Takes) -> Self {
        Self::new(Scope::Input, name, takes)
    }

    /// A bound on a search.
    pub const fn search(name: &'static str, takes: Takes) -> Self {
        Self::new(Scope::Search, name, takes)
    }

    /// Gives it its line in `--help`.
    #[must_use]
    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

/// Which commands have a [`Flag`], and where its value arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Every command that opens an input. It arrives in the [`Options`](crate::Options).
    Input,
    /// The same, for a flag that names someone to ask anew in every run. Suggested commands leave
    /// it out.
    Decider,
    /// `verify`. It arrives in the [`Options`](crate::Options).
    Verify,
    /// `explore`, and the `bounds` of a policy. It arrives in the [`Query`](crate::Query).
    Search,
}

/// The value of a [`Flag`], with the word that stands for it in `--help`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// None: it is a switch.
    Nothing,
    /// Any text.
    Text(&'static str),
    /// What may be a path. No output of the command may overwrite it.
    Path(&'static str),
    /// A whole number, with the least that it may be.
    Number(&'static str, u64),
    /// Words, with commas between them.
    List(&'static str),
}
