//! Making one study's directory from another's.

use std::path::Path;

use crewlab_source::Source;
use crewlab_worldfile::{beside, standalone};

use crate::directory::{Directory, OpenCase, PROTOCOL, WITNESSES};
use crate::entry::Finding;
use crate::seed::Seed;
use crate::worlds::world_of;
use crate::{Error, Study, declared};

impl Study {
    /// Starts a study at `destination` from a protocol whose cases are built-in examples.
    ///
    /// # Errors
    /// As [`open`](Self::open) and [`fork`](Self::fork).
    pub fn create(
        destination: impl AsRef<Path>,
        protocol: Source,
        open: OpenCase<'_>,
    ) -> Result<(), Error> {
        let directory = Directory::vacant(destination.as_ref())?;
        Self::with_protocol(protocol, directory, |it| Seed::fresh(&it.0), open)?.fork(destination)
    }

    /// Copies the study with empty slots. The copy has each case as one file of its own, and the
    /// reference programs in `reference/` for an author to start from. It draws its own hidden cases.
    ///
    /// # Errors
    /// When `destination` is not empty, or cannot be written.
    pub fn fork(&self, destination: impl AsRef<Path>) -> Result<(), Error> {
        let copy = Directory::vacant(destination.as_ref())?;
        for role in &self.plan.protocol.roles {
            copy.write(format!("reference/{role}.rules"), self.plan.reference_text(role))?;
        }
        self.copy_inputs(&copy, |_| true)
    }

    /// Starts a study at `destination` from its protocol and the files of its `submissions/`, each
    /// with its path below that directory.
    ///
    /// # Errors
    /// As [`fork`](Self::fork).
    pub fn unpack<'a>(
        destination: impl AsRef<Path>,
        protocol: &Source,
        submissions: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    ) -> Result<(), Error> {
        let copy = Directory::vacant(destination.as_ref())?;
        for (path, bytes) in submissions {
            copy.write(Path::new("submissions").join(path), bytes)?;
        }
        copy.write(PROTOCOL, protocol.text())
    }

    /// Copies the inputs and any seed, every entry that was submitted, and those still waiting in `submissions/`,
    /// so that the whole study can be run again.
    ///
    /// # Errors
    /// As [`fork`](Self::fork), or when the ledger or the record is damaged.
    pub fn replicate(&self, destination: impl AsRef<Path>) -> Result<(), Error> {
        let (copy, entries) = (Directory::vacant(destination.as_ref())?, self.entries()?);
        for arm in &self.plan.protocol.arms {
            // Not by plan, since a protocol that was changed after its freeze is a reason to fork.
            let in_arm =
                entries.iter().filter(|it| it.intent.step.name.as_ref() == Some(&arm.name));
            let mut slots = Vec::from_iter(in_arm.filter_map(|entry| match &entry.finding {
                Finding::Submission(submitted) => Some(submitted.submission.clone()),
                _ => None,
            }));
            let paths = self.directory.declared(&arm.name)?;
            let mut waiting: Vec<_> =
                paths.iter().map(|it| declared::read(it)).collect::<Result<_, _>>()?;
            if waiting.starts_with(&slots) {
                paths.iter().try_for_each(|path| copy.copy(&self.directory, path))?;
                continue;
            }
            for submitted in &slots {
                waiting.iter().position(|it| it == submitted).map(|at| waiting.remove(at));
            }
            slots.append(&mut waiting);
            declared::write(&copy, &arm.name, &slots)?;
        }
        self.plan.seed.map(|seed| copy.keep_seed(seed)).transpose()?;
        self.copy_inputs(&copy, |case| self.directory.case_file(case).is_some())
    }

    /// The protocol comes last, so that a copy that was cut short is not taken for a study.
    fn copy_inputs(&self, copy: &Directory, is_wanted: impl Fn(&str) -> bool) -> Result<(), Error> {
        for witness in self.directory.entries(WITNESSES)? {
            copy.copy(&self.directory, &witness)?;
        }
        let is_wanted = |name: &str| is_wanted(name) && !self.plan.drawn.contains_key(name);
        for (name, case) in self.plan.cases.iter().filter(|(name, _)| is_wanted(name)) {
            let file = self.directory.case_file(name);
            if let Some(json) =
                file.as_ref().filter(|path| path.extension().is_some_and(|it| it == "json"))
            {
                copy.copy(&self.directory, json)?;
                continue;
            }
            // A case that is, or extends, a built-in example has no files to fold in, and is printed.
            let folded = file.and_then(|toml| {
                standalone(&Source::read(&toml).ok()?, |from, name| {
                    Source::read(&beside(from, name))
                })
                .ok()
            });
            let text = folded.unwrap_or_else(|| world_of(case).to_toml());
            copy.write(format!("cases/{name}.toml"), text)?;
        }
        if let Some(contract) = self.directory.contract_file(&self.plan.protocol) {
            copy.copy(&self.directory, &contract)?;
        }
        copy.write(PROTOCOL, self.plan.source.text())
    }
}
