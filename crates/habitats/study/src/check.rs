//! Finds what is wrong with a protocol before anything is spent on it.

use std::collections::BTreeSet;

use crewlab_experiment::Kind;
use crewlab_source::{Diagnostic, Diagnostics, Source, suggest};

use crate::cold;
use crate::plan::Plan;
use crate::protocol::{Cut, Protocol, Trajectory, Variant};
use crate::roles::Cast;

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
    let mut checker = Checker { source, protocol: &protocol, problems: Vec::new() };
    checker.counts();
    checker.names();
    checker.references();
    for (draw, slip) in protocol.hidden.iter().flat_map(|worlds| worlds.slips()) {
        checker.refuse(draw, slip);
    }
    protocol.trajectories.iter().for_each(|trajectory| checker.trajectory(trajectory));
    checker.finish()?;
    Ok(protocol)
}

/// Checks that every role, edit and check of the protocol means something in its cases.
pub(crate) fn against_cases(plan: &Plan) -> Result<(), Diagnostics> {
    let protocol = &plan.protocol;
    let mut checker = Checker { source: &plan.source, protocol, problems: Vec::new() };
    let tolerated = protocol
        .tolerance
        .iter()
        .flat_map(|tolerance| &tolerance.links)
        .map(|role| (Kind::Link, role));
    for (kind, role) in protocol.roles.iter().map(|role| (Kind::Cell, role)).chain(tolerated) {
        if let Some((case, why)) = protocol
            .cases()
            .find_map(|case| Some((case, Cast::of(&plan.cases[case]).all(kind, role).err()?)))
        {
            checker.refuse(role, format!("in `{case}`, {why}"));
        }
    }
    let checks = cold::check_names(plan.first_case());
    let variants = protocol.comparisons.iter().chain(&protocol.controls);
    let named = variants.clone().flat_map(|variant| variant.fails.iter().chain(&variant.holds));
    checker.known(
        "check",
        &["fails", "holds"],
        named.chain(&protocol.qualification.holds),
        checks.iter(),
    );
    variants.for_each(|variant| checker.edits(plan, variant));
    if let Some(probed) = protocol.trajectories.first() {
        for probe in &protocol.probes {
            if let Err(why) = probe.forge.check_roles(&plan.cases[&probed.case]) {
                let message =
                    format!("`{}` does not apply to `{}`: {why}", probe.name, probed.case);
                checker.refuse(&probe.name, message);
            }
        }
    }
    for trajectory in &protocol.trajectories {
        let horizon = plan.cases[&trajectory.case].experiment().ticks;
        if trajectory
            .cuts
            .iter()
            .any(|cut| matches!(*cut, Cut::Tick(tick) if tick == 0 || tick > horizon))
        {
            checker.refuse(
                &trajectory.name,
                format!("each cut of `{}` must be a tick from 1 to {horizon}", trajectory.name),
            );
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
        self.distinct(
            protocol.comparisons.iter().chain(&protocol.controls).map(|variant| &variant.name),
        );
        self.distinct(protocol.trajectories.iter().map(|trajectory| &trajectory.name));
        self.distinct(protocol.probes.iter().map(|probe| &probe.name));
        for variant in protocol.comparisons.iter().chain(&protocol.controls) {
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
        let variants = protocol.comparisons.iter().chain(&protocol.controls);
        let trajectories = protocol.trajectories.iter();
        let cases = variants.clone().flat_map(|variant| variant.cases.iter().flatten());
        let cases = cases.chain(trajectories.clone().map(|trajectory| &trajectory.case));
        self.known(
            "case",
            &["case", "cases", "walkthrough"],
            cases.chain(protocol.calibration.iter().map(|calibration| &calibration.walkthrough)),
            protocol.cases(),
        );
        self.known(
            "entry of `roles`",
            &["editable"],
            protocol.arms.iter().flat_map(|arm| &arm.editable),
            protocol.roles.iter(),
        );
        let arms = variants
            .clone()
            .flat_map(|variant| &variant.arm)
            .chain(trajectories.clone().flat_map(|trajectory| &trajectory.arm));
        self.known("arm", &["arm"], arms, protocol.arms.iter().map(|arm| &arm.name));
        self.known(
            "variant",
            &["variant"],
            trajectories.clone().flat_map(|trajectory| &trajectory.variant),
            variants.map(|variant| &variant.name),
        );
        self.known(
            "control",
            &["controls"],
            protocol.qualification.controls.iter(),
            protocol.controls.iter().map(|control| &control.name),
        );
        let of_reference = trajectories
            .filter(|trajectory| trajectory.arm.is_none())
            .map(|trajectory| &trajectory.name);
        self.known(
            "trajectory of the reference programs",
            &["trajectory"],
            protocol.calibration.iter().map(|calibration| &calibration.trajectory),
            of_reference,
        );
        for control in protocol.controls.iter().filter(|control| control.fails.is_empty()) {
            self.refuse(
                &control.name,
                format!("the control `{}` must list what it breaks, in `fails`", control.name),
            );
        }
        if let Some(probe) = protocol.probes.first()
            && protocol.trajectories.first().is_none_or(|first| first.restores.is_empty())
        {
            self.refuse(
                &probe.name,
                "probes forge the first trajectory, which must exist and have a restore".to_owned(),
            );
        }
    }

    fn trajectory(&mut self, trajectory: &Trajectory) {
        let is_cut =
            |tick| trajectory.cuts.iter().any(|cut| matches!(cut, Cut::Tick(at) if at == tick));
        if let Some(tick) = trajectory.restores.iter().find(|tick| !is_cut(*tick)) {
            self.refuse(
                &trajectory.name,
                format!(
                    "`{}` restores at tick {tick}, which is not one of its cuts",
                    trajectory.name
                ),
            );
        }
    }

    fn edits(&mut self, plan: &Plan, variant: &Variant) {
        let protocol = self.protocol;
        let is_control = protocol.controls.iter().any(|control| control.name == variant.name);
        let cases = if is_control {
            protocol.control_cases(variant)
        } else {
            protocol.comparison_cases(variant)
        };
        let trouble = |case: &String| match plan.habitat(case, None, Some(variant)) {
            Ok(edited) if edited.experiment() == plan.cases[case].experiment() => {
                Some(format!("changes nothing in `{case}`"))
            }
            Ok(_) => None,
            Err(why) => Some(format!("does not apply to `{case}`: {why}")),
        };
        if let Some(trouble) = cases
            .into_iter()
            .chain(protocol.training.first().filter(|_| variant.cases == Some(Vec::new())))
            .find_map(trouble)
        {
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
        used: impl Iterator<Item = &'a String>,
        known: impl Iterator<Item = &'a String>,
    ) {
        let known: BTreeSet<&str> = known.map(String::as_str).collect();
        for word in used.filter(|word| !known.contains(word.as_str())) {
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
