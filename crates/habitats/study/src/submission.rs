//! What an author hands in, and whether it obeys its arm.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crewlab_experiment::Program;
use crewlab_habitat::{Habitat, Submission as ByRole};
use crewlab_rules::Script;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::Error;
use crate::check::is_id;
use crate::directory::{has_extension, listing};
use crate::entry::{Bytes, Candidate, File, NOTHING, Ruling, Submission, Submitted};
use crate::plan::{Plan, Programs};
use crate::protocol::{Arm, Protocol};
use crate::roles::Roles;

const BYTES_MAX: usize = 65_536;
const FILES_MAX: usize = 64;

impl Submission {
    /// A submission of files that are in memory, each with its name.
    pub fn new(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        // What is past a limit is rejected whatever it holds, so only the proof of that is kept.
        let file = |(name, mut bytes): (String, Vec<u8>)| {
            bytes.truncate(BYTES_MAX + 1);
            File { name, bytes: Bytes(bytes) }
        };
        Self { label: None, files: files.into_iter().take(FILES_MAX + 1).map(file).collect() }
    }

    /// Reads files, and the `.rules` files in directories.
    ///
    /// # Errors
    /// When one cannot be read. That spends no slot: nothing was handed in.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut files = Vec::new();
        for path in paths {
            let is_rules = |file: &PathBuf| has_extension(file, "rules");
            let listed = if path.is_dir() {
                listing(path)?.into_iter().filter(is_rules).collect()
            } else {
                vec![path.clone()]
            };
            for file in listed {
                let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                files.push((name, crewlab_source::read(&file)?));
            }
        }
        Ok(Self::new(files))
    }

    /// Gives it an id. One written inside a JSON submission comes first, and with neither it is
    /// called after its slot.
    #[must_use]
    pub fn called(self, id: impl Into<String>) -> Self {
        Self { label: Some(id.into()), ..self }
    }

    /// Refuses a mistake in the way that it was handed in, which says nothing of its programs and so
    /// should cost no slot.
    pub(crate) fn check_handover(&self, earlier: &[&Submitted]) -> Result<(), Diagnostic> {
        if self.files.is_empty() {
            return Err(malformed(NOTHING)
                .with_hint("name a JSON file, `.rules` files, or a directory that holds some"));
        }
        let Some(id) = &self.label else { return Ok(()) };
        check_id(id)?;
        check_unused(id, earlier).map_err(|taken| taken.with_hint("choose another"))
    }

    /// As [`check_handover`](Self::check_handover), for one that is called after the file at `path`.
    /// An id written inside it makes that name harmless.
    pub(crate) fn check_declared(
        &self,
        path: &Path,
        plan: &Plan,
        arm: &Arm,
        earlier: &[&Submitted],
    ) -> Result<(), Diagnostic> {
        if self.has_own_id(plan, arm) {
            return Ok(());
        }
        self.check_handover(earlier).map_err(|mistake| {
            let hint = match self.files.is_empty() {
                true => "put `.rules` files in it, or remove it",
                false => "rename it like `2-short-rules`: after the number, a new id of at most 32 lower-case letters, digits and `-`",
            };
            mistake.with_hint(hint).in_file(path.display().to_string())
        })
    }

    pub(crate) fn has_own_id(&self, plan: &Plan, arm: &Arm) -> bool {
        matches!(self.parse(&plan.protocol, arm), Ok((Some(_), _)))
    }

    /// The ruling on it as the next slot of `arm`.
    pub(crate) fn ruling(&self, plan: &Plan, arm: &Arm, earlier: &[&Submitted]) -> Ruling {
        let candidate =
            self.validate(plan, arm, earlier.len() as u32 + 1).and_then(|(candidate, _)| {
                check_unused(&candidate.id, earlier)?;
                Ok(candidate)
            });
        candidate.map_or_else(|problems| Ruling::Rejected(problems.to_string()), Ruling::Accepted)
    }

    /// Reads it, and holds it to what `arm` may edit.
    pub(crate) fn validate(
        &self,
        plan: &Plan,
        arm: &Arm,
        slot: u32,
    ) -> Result<(Candidate, Programs), Diagnostics> {
        let (id, programs) = self.parse(&plan.protocol, arm)?;
        let id = id.or(self.label.clone()).unwrap_or_else(|| format!("slot-{slot}"));
        check_id(&id)?;
        let (reference, entered) = (plan.first_case(), &programs.put_in(plan.first_case())?);
        let mut by_role = serde_json::Map::new();
        for role in &plan.protocol.roles {
            let ours = programs_of(entered, role)?;
            if !arm.editable.contains(role) && ours != programs_of(reference, role)? {
                let message = format!("arm `{}` may not change the program of `{role}`", arm.name);
                return Err(Diagnostic::error("forbidden_edit", message)
                    .with_hint("submit the reference's for it")
                    .into());
            }
            by_role.insert(role.clone(), json!(ours[0]));
        }
        let measured = if by_role.len() == 1 {
            by_role.into_values().collect::<Vec<_>>().remove(0)
        } else {
            Value::Object(by_role)
        };
        Ok((Candidate { id, programs: measured }, programs))
    }

    fn parse(
        &self,
        protocol: &Protocol,
        arm: &Arm,
    ) -> Result<(Option<String>, Programs), Diagnostics> {
        if self.files.len() > FILES_MAX
            || self.files.iter().map(|file| file.bytes.0.len()).sum::<usize>() > BYTES_MAX
        {
            let message = format!("a submission is at most {BYTES_MAX} bytes in {FILES_MAX} files");
            return Err(Diagnostic::error("input_limit", message).into());
        }
        let sources = self.files.iter().map(|file| Source::decode(&file.name, &file.bytes.0));
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        match &sources[..] {
            [] => Err(malformed(NOTHING).into()),
            [only] if !has_extension(only.name(), "rules") => Ok(read_json(only, protocol)?),
            _ => Ok((None, read_rules(sources, protocol, arm)?)),
        }
    }
}

/// Exactly `id` and each role; or, where there is one role, its bare program.
fn read_json(
    source: &Source,
    protocol: &Protocol,
) -> Result<(Option<String>, Programs), Diagnostic> {
    let refuse = |message: String| malformed(message).in_file(source.name());
    let is_bare = source.json::<BTreeMap<String, IgnoredAny>>()?.contains_key("rules");
    let submission = match &protocol.roles[..] {
        [only] if is_bare => ByRole::new([(only.clone(), source.json()?)]),
        roles => {
            let submission = ByRole::from_json(source)?;
            let given = submission.programs.iter().map(|(role, _)| role).collect::<Vec<_>>();
            if is_bare
                || submission.id.is_none()
                || given.len() != roles.len()
                || !roles.iter().all(|role| given.contains(&role))
            {
                let keys = roles.join(", ");
                return Err(refuse(format!("it must have exactly the keys id, {keys}")));
            }
            submission
        }
    };
    let rules: usize = submission.programs.iter().map(|(_, program)| program.rules().len()).sum();
    if protocol.explicit_remember && source.text().matches("\"remember\"").count() < rules {
        return Err(refuse("this study wants `remember` spelled out in every rule".to_owned()));
    }
    Ok((submission.id.clone(), Programs::Json(submission)))
}

/// Each program is for a role: by its `program ROLE` line, its file's name, or being the only one possible.
fn read_rules(
    mut sources: Vec<Source>,
    protocol: &Protocol,
    arm: &Arm,
) -> Result<Programs, Diagnostics> {
    let mut seen = BTreeSet::new();
    for source in &mut sources {
        let stem =
            Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        for (section, _) in Script::parse_each(source)? {
            let role = match (section, &arm.editable[..]) {
                (None, [only]) if !protocol.roles.contains(&stem) => {
                    *source = Source::new(format!("{only}.rules"), source.text());
                    only.clone()
                }
                (section, _) => section.unwrap_or(stem.clone()),
            };
            let refuse = |message, hint: &str| {
                Err(malformed(message).with_hint(hint).in_file(source.name()).into())
            };
            if !protocol.roles.contains(&role) {
                let known = suggest(&role, arm.editable.iter().map(String::as_str));
                let hint = format!(
                    "name the file after its role, or start it with `program ROLE`; {known}"
                );
                return refuse(format!("this study has no role `{role}`"), &hint);
            }
            if !seen.insert(role.clone()) {
                return refuse(format!("`{role}` is given two programs"), "remove one");
            }
        }
    }
    Ok(Programs::Rules(sources))
}

fn check_id(id: &str) -> Result<(), Diagnostic> {
    if is_id(id, 32) {
        return Ok(());
    }
    Err(malformed(format!("`{id}` cannot be the id of a submission"))
        .with_hint("use at most 32 lower-case letters, digits and `-`, a letter first"))
}

fn check_unused(id: &str, earlier: &[&Submitted]) -> Result<(), Diagnostic> {
    let has_it =
        |slot: &&Submitted| matches!(&slot.ruling, Ruling::Accepted(other) if other.id == id);
    if earlier.iter().any(has_it) {
        return Err(malformed(format!("an earlier slot has the id `{id}`")));
    }
    Ok(())
}

fn programs_of<'a>(case: &'a Habitat, role: &str) -> Result<Vec<&'a Program>, Diagnostic> {
    let cells = Roles::of(case).cells(role).map_err(malformed)?;
    Ok(cells.into_iter().filter_map(|cell| Some(&case.experiment().cell(cell)?.program)).collect())
}

fn malformed(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid_submission", message)
}
