//! Finds what is wrong with a protocol before anything is spent on it.

use std::collections::BTreeSet;

use crewlab_experiment::Kind;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};

use crate::cold;
use crate::plan::Plan;
use crate::protocol::{Cut, Probe, Protocol, Trajectory, Variant};
use crate::roles::Roles;

const COUNT_MAX: u32 = 1000;

/// Whether `word` can name a case, an arm or a submission. Such a word is safe in a path and in a table.
pub(crate) fn is_id(word: &str, bytes_max: usize) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.len() <= bytes_max
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Parses a protocol, and checks that it agrees with itself.
pub(crate) fn protocol(source: &Source) -> Result<Protocol, Diagnostics> {
    let mut protocol: Protocol = source.toml()?;
    if let Some(worlds) = &mut protocol.hidden {
        protocol.transfer.extend(worlds.names().take(COUNT_MAX as usize));
        if worlds.bases.is_empty() {
            worlds.bases.clone_from(&protocol.training);
        }
    }
    protocol.controls.iter_mut().for_each(|control| control.is_control = true);
    let mut checker = Checker { source, protocol: &protocol, problems: Vec::new() };
    checker.counts();
    checker.names();
    checker.references();
    for (draw, mistake) in protocol.hidden.iter().flat_map(|worlds| worlds.mistakes()) {
        checker.refuse(draw, mistake);
    }
    protocol.trajectories.iter().for_each(|trajectory| checker.trajectory(trajectory));
    checker.finish()?;
    Ok(protocol)
}

/// Checks that every role, edit and check of the protocol means something in its cases.
pub(crate) fn against_cases(plan: &Plan) -> Result<(), Diagnostics> {
    let protocol = &plan.protocol;
    let mut checker = Checker { source: &plan.source, protocol, problems: Vec::new() };
    let links = protocol.tolerance.iter().flat_map(|tolerance| &tolerance.links);
    let cells = protocol.roles.iter().map(|role| (Kind::Cell, role));
    for (kind, role) in cells.chain(links.map(|role| (Kind::Link, role))) {
        let lacks = |case| Some((case, Roles::of(&plan.cases[case]).all(kind, role).err()?));
        if let Some((case, why)) = protocol.cases().find_map(lacks) {
            checker.refuse(role, format!("in `{case}`, {why}"));
        }
    }
    let checks = cold::check_names(plan.first_case());
    let named = protocol.variants().flat_map(|variant| variant.fails.iter().chain(&variant.holds));
    checker.known(
        "check",
        &["fails", "holds"],
        named.chain(&protocol.qualification.holds),
        &checks,
    );
    protocol.variants().for_each(|variant| checker.edits(plan, variant));
    if let Some(Trajectory { case, .. }) = protocol.trajectories.first() {
        for Probe { name, forge } in &protocol.probes {
            if let Err(why) = forge.check_roles(&plan.cases[case]) {
                checker.refuse(name, format!("`{name}` does not apply to `{case}`: {why}"));
            }
        }
    }
    for Trajectory { name, case, cuts, .. } in &protocol.trajectories {
        let last = plan.cases[case].experiment().ticks;
        if cuts.iter().any(|cut| matches!(*cut, Cut::Tick(tick) if tick == 0 || tick > last)) {
            checker.refuse(name, format!("each cut of `{name}` must be a tick from 1 to {last}"));
        }
    }
    checker.finish()
}

struct Checker<'a> {
    source: &'a Source,
    protocol: &'a Protocol,
    problems: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn counts(&mut self) {
        let protocol = self.protocol;
        let samples = protocol.capacity.as_ref().map_or(1, |capacity| capacity.samples as usize);
        let counts = [
            ("training", protocol.training.len()),
            ("roles", protocol.roles.len()),
            ("arms", protocol.arms.len()),
            ("slots", protocol.slots as usize),
            ("samples", samples),
            ("cases", protocol.hidden.as_ref().map_or(1, |worlds| worlds.cases as usize)),
        ];
        for (key, _) in
            counts.into_iter().filter(|&(_, count)| count == 0 || count > COUNT_MAX as usize)
        {
            self.refuse(key, format!("`{key}` must number from 1 to {COUNT_MAX}"));
        }
    }

    fn names(&mut self) {
        let protocol = self.protocol;
        self.distinct([&protocol.name].into_iter());
        self.distinct(protocol.cases());
        self.distinct(protocol.hidden.iter().flat_map(|worlds| &worlds.bases));
        self.distinct(protocol.workloads().iter().map(|workload| &workload.case));
        self.distinct(protocol.arms.iter().map(|arm| &arm.name));
        self.distinct(protocol.variants().map(|variant| &variant.name));
        self.distinct(protocol.trajectories.iter().map(|trajectory| &trajectory.name));
        self.distinct(protocol.probes.iter().map(|probe| &probe.name));
        for variant in protocol.variants() {
            self.distinct(variant.cases.iter().flatten());
        }
        for role in
            protocol.roles.iter().filter(|role| !crewlab_source::is_name(role) || *role == "id")
        {
            self.refuse(role, format!("`{role}` cannot be the role of a submitted program"));
        }
    }

    fn references(&mut self) {
        let protocol = self.protocol;
        let (trajectories, calibration) = (|| protocol.trajectories.iter(), &protocol.calibration);
        let cases = (protocol.variants().flat_map(|it| it.cases.iter().flatten()))
            .chain(trajectories().map(|it| &it.case))
            .chain(calibration.iter().map(|it| &it.walkthrough));
        self.known("case", &["case", "cases", "walkthrough"], cases, protocol.cases());

        let editable = protocol.arms.iter().flat_map(|arm| &arm.editable);
        self.known("entry of `roles`", &["editable"], editable, &protocol.roles);

        let arms = protocol.variants().map(|it| &it.arm).chain(trajectories().map(|it| &it.arm));
        self.known("arm", &["arm"], arms.flatten(), protocol.arms.iter().map(|arm| &arm.name));

        let variants = trajectories().flat_map(|it| &it.variant);
        self.known("variant", &["variant"], variants, protocol.variants().map(|it| &it.name));

        let controls = protocol.controls.iter().map(|control| &control.name);
        self.known("control", &["controls"], &protocol.qualification.controls, controls);

        let of_reference = trajectories().filter(|it| it.arm.is_none()).map(|it| &it.name);
        let used = calibration.iter().map(|it| &it.trajectory);
        self.known("trajectory of the reference programs", &["trajectory"], used, of_reference);

        for Variant { name, .. } in protocol.controls.iter().filter(|it| it.fails.is_empty()) {
            self.refuse(name, format!("the control `{name}` must list what it breaks, in `fails`"));
        }
        if let Some(probe) = protocol.probes.first()
            && protocol.trajectories.first().is_none_or(|first| first.restores.is_empty())
        {
            let message = "probes forge the first trajectory, which must exist and have a restore";
            self.refuse(&probe.name, message.to_owned());
        }
    }

    fn trajectory(&mut self, Trajectory { name, cuts, restores, .. }: &Trajectory) {
        if let Some(tick) = restores.iter().find(|&&tick| !cuts.contains(&Cut::Tick(tick))) {
            let message = format!("`{name}` restores at tick {tick}, which is not one of its cuts");
            self.refuse(name, message);
        }
    }

    fn edits(&mut self, plan: &Plan, variant: &Variant) {
        let trouble = |case: &String| match plan.habitat(case, None, Some(variant)) {
            Ok(edited) if edited.experiment() == plan.cases[case].experiment() => {
                Some(format!("changes nothing in `{case}`"))
            }
            Ok(_) => None,
            Err(why) => Some(format!("does not apply to `{case}`: {why}")),
        };
        let cases = self.protocol.cases_of(variant);
        let stand_in = self.protocol.training.first().filter(|_| cases.is_empty());
        if let Some(trouble) = cases.into_iter().chain(stand_in).find_map(trouble) {
            self.refuse(&variant.name, format!("`{}` {trouble}", variant.name));
        }
    }

    fn distinct<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        let mut seen = BTreeSet::new();
        for name in names {
            if !is_id(name, 64) {
                self.refuse(name, format!("write `{name}` with at most 64 lower-case letters, digits and `-`, a letter first"));
            } else if !seen.insert(name) {
                self.refuse(name, format!("`{name}` is declared twice; remove or rename one"));
            }
        }
    }

    /// Checks the words that are `used` as values of `keys`.
    fn known<'a>(
        &mut self,
        noun: &str,
        keys: &[&str],
        used: impl IntoIterator<Item = &'a String>,
        known: impl IntoIterator<Item = &'a String>,
    ) {
        let known: BTreeSet<&str> = known.into_iter().map(String::as_str).collect();
        for word in used.into_iter().filter(|word| !known.contains(word.as_str())) {
            let problem = self.problem(keys, word, format!("there is no {noun} called `{word}`"));
            self.problems.push(problem.with_hint(suggest(word, known.iter().copied())));
        }
    }

    fn refuse(&mut self, word: &str, message: String) {
        self.problems.push(self.problem(&[], word, message));
    }

    /// A problem at the first place where `word` stands as a value of one of `keys`, or else as any
    /// value or key.
    fn problem(&self, keys: &[&str], word: &str, message: String) -> Diagnostic {
        let problem = Diagnostic::error("invalid_protocol", message).in_file(self.source.name());
        let (text, quoted) = (self.source.text(), format!("\"{word}\""));
        let is_under_key = |&at: &usize| {
            let before = text[..at].rsplit_once('=').map_or("", |(before, _)| before.trim_end());
            keys.iter().any(|key| before.ends_with(key))
        };
        let found = (text.match_indices(&quoted).map(|(at, _)| at).find(is_under_key))
            .or_else(|| text.find(&quoted))
            .or_else(|| text.find(&format!("\n{word}")));
        found
            .into_iter()
            .fold(problem, |problem, at| problem.at(self.source, at + 1..at + 1 + word.len()))
    }

    fn finish(self) -> Result<(), Diagnostics> {
        if self.problems.is_empty() { Ok(()) } else { Err(Diagnostics(self.problems)) }
    }
}
