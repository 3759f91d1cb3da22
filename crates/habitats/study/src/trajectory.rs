//! Playing a case through saves, and holding it to the uninterrupted run.

use std::collections::BTreeSet;

use crewlab_experiment::Tick;
use crewlab_habitat::Habitat;
use crewlab_habitat::save::{Guard, SaveStatus, Saves};
use crewlab_model::Report;
use crewlab_receipt::Receipt;
use crewlab_trace::{Costs, Snapshot};
use tempfile::TempDir;

use crate::Error;
use crate::entry::{Bytes, SavedRun, Stage, Step};
use crate::findings::Findings;
use crate::plan::Plan;
use crate::protocol::{Calibration, Cut, Trajectory};

const WALKTHROUGH: &str = "walkthrough";

/// A trial, and where to pause and move it.
pub(crate) struct Route {
    pub(crate) habitat: Habitat,
    /// Ascending, and ending at the horizon.
    pub(crate) cuts: Vec<Tick>,
    pub(crate) restores: BTreeSet<Tick>,
}

/// All that a save must share with the cold run at a cut.
#[derive(PartialEq)]
struct Stop {
    state: Snapshot,
    costs: Costs,
    report: Report,
    receipt: Option<Receipt>,
}

impl Route {
    pub(crate) fn of(
        plan: &Plan,
        findings: &Findings<'_>,
        declared: &Trajectory,
    ) -> Result<Self, String> {
        let variant = declared.variant.as_deref().and_then(|name| plan.protocol.variant(name));
        let habitat =
            plan.selected_habitat(findings, declared.arm.as_deref(), &declared.case, variant)?;
        Ok(Self::new(habitat, Self::cuts(findings, declared)?, &declared.restores))
    }

    /// The declared cuts as ticks, once the references have qualified.
    pub(crate) fn cuts(
        findings: &Findings<'_>,
        declared: &Trajectory,
    ) -> Result<BTreeSet<Tick>, String> {
        let tick = |cut: &Cut| match cut {
            Cut::Tick(tick) => Ok(*tick),
            Cut::Milestone(name) => (findings.trial(&Stage::Qualification.on(&declared.case)))
                .and_then(|reference| reference.milestones.get(name).copied())
                .ok_or_else(|| {
                    format!("the reference programs reach no `{name}` on `{}`", declared.case)
                }),
        };
        declared.cuts.iter().map(tick).collect()
    }

    fn new(habitat: Habitat, mut cuts: BTreeSet<Tick>, restores: &[Tick]) -> Self {
        let horizon = habitat.experiment().ticks;
        cuts.retain(|&cut| (1..horizon).contains(&cut));
        Self {
            habitat,
            cuts: cuts.into_iter().chain([horizon]).collect(),
            restores: restores.iter().copied().collect(),
        }
    }

    /// The steps of calibration.
    pub(crate) fn calibrating(
        plan: &Plan,
        findings: &Findings<'_>,
    ) -> Vec<(Step, Result<Self, String>)> {
        let steps = plan.protocol.calibration.iter().flat_map(|calibration| {
            [
                Stage::Calibration.of(&calibration.trajectory),
                Stage::Calibration.of(WALKTHROUGH).on(&calibration.walkthrough),
            ]
        });
        steps.map(|step| (step.clone(), Self::of_step(plan, findings, &step))).collect()
    }

    pub(crate) fn of_step(
        plan: &Plan,
        findings: &Findings<'_>,
        step: &Step,
    ) -> Result<Self, String> {
        if let (Some(case), Some(Calibration { pause, .. })) =
            (&step.case, &plan.protocol.calibration)
        {
            return Ok(Self::new(plan.cases[case].clone(), [*pause].into(), &[*pause]));
        }
        let declared =
            plan.protocol.trajectories.iter().find(|it| step.name.as_ref() == Some(&it.name));
        Self::of(plan, findings, declared.ok_or("there is no such trajectory")?)
    }

    /// The route whose files the probes forge.
    pub(crate) fn probed(plan: &Plan, findings: &Findings<'_>) -> Result<Self, String> {
        let first = plan.protocol.trajectories.first().ok_or("there is no trajectory")?;
        Self::of(plan, findings, first)
    }

    /// For a run that reaches its horizon.
    pub(crate) fn executions(&self) -> u64 {
        executions(self.cuts.len(), self.restores.len() + 1)
    }

    /// Before any run has shown at which ticks the milestones fall.
    pub(crate) fn executions_max(plan: &Plan, declared: &Trajectory) -> u64 {
        let tick = |cut: &Cut| if let Cut::Tick(tick) = cut { Some(*tick) } else { None };
        let ticks = declared.cuts.iter().filter_map(tick).collect();
        let milestones = declared.cuts.iter().filter(|cut| tick(cut).is_none()).count();
        let route = Self::new(plan.cases[&declared.case].clone(), ticks, &declared.restores);
        route.executions() + milestones as u64
    }

    pub(crate) fn play(&self) -> Result<SavedRun, Error> {
        let (saves, scratch) = (Saves::default(), scratch()?);
        let mut directory = scratch.path().join("from-0");
        let cold = self.cold_stops()?;
        let mut saved_run = SavedRun { cuts: Vec::new(), equal: true, exports: Vec::new() };
        let mut revision =
            saves.init(&directory, &self.habitat, &[]).map_err(Error::input)?.revision;
        for (&cut, cold) in self.cuts.iter().zip(&cold) {
            let id = format!("leg-{cut}").parse().map_err(Error::input)?;
            let guard = Guard::new(Some(id), Some(revision));
            let mut reached = saves.advance(&directory, cut, &guard).map_err(Error::input)?;
            saved_run.cuts.push(cut);
            saved_run.equal &= Stop::of(&reached) == *cold;
            revision = reached.revision;
            if self.restores.contains(&cut) {
                let bundle = saves.export(&directory).map_err(Error::input)?;
                directory = scratch.path().join(format!("from-{cut}"));
                let imported = saves.import(&bundle, &directory).map_err(Error::input)?;
                reached.request_id = None;
                saved_run.equal &= serde_json::json!(imported) == serde_json::json!(reached);
                saved_run.exports.push(Bytes(bundle));
            }
        }
        saved_run.exports.push(Bytes(saves.export(&directory).map_err(Error::input)?));
        Ok(saved_run)
    }

    /// Whether each export of `saved_run` verifies, and is this route's history as far as it should be.
    pub(crate) fn agrees_with(&self, saved_run: &SavedRun) -> Result<bool, Error> {
        let cold = self.cold_stops()?;
        let cuts = &self.cuts[..cold.len()];
        let restored = (1..=cuts.len()).filter(|legs| self.restores.contains(&cuts[legs - 1]));
        let legs: Vec<usize> = restored.chain([cuts.len()]).collect();
        let mut agrees = saved_run.cuts == cuts && saved_run.exports.len() == legs.len();
        for (export, legs) in saved_run.exports.iter().zip(legs) {
            let statuses = Saves::default().trajectory(&export.0).map_err(Error::input)?;
            agrees &= statuses
                .first()
                .is_some_and(|start| start.habitat.to_bytes() == self.habitat.to_bytes())
                && statuses.iter().skip(1).map(Stop::of).collect::<Vec<_>>() == cold[..legs];
        }
        Ok(agrees)
    }

    /// One run, looked at in passing. It has fewer stops than there are cuts if its fuel ends early.
    fn cold_stops(&self) -> Result<Vec<Stop>, Error> {
        let mut run = self.habitat.start_run(&[], &mut ()).map_err(Error::input)?;
        let stop = |&cut: &Tick| {
            (!run.is_over()).then(|| run.advance(cut, &mut ()))?;
            let view = run.view();
            Some(Stop {
                state: view.snapshot(),
                costs: view.costs(),
                report: run.report(),
                receipt: run.receipt(),
            })
        };
        Ok(self.cuts.iter().map_while(stop).collect())
    }
}

impl SavedRun {
    pub(crate) fn executions(&self) -> u64 {
        executions(self.cuts.len(), self.exports.len())
    }
}

/// The cold run, `init`, each advance, each export, and an import of every export but the last.
fn executions(advances: usize, exports: usize) -> u64 {
    (2 + advances + exports + exports.saturating_sub(1)) as u64
}

impl Stop {
    fn of(saved: &SaveStatus) -> Self {
        let SaveStatus { state, costs, report, receipt, .. } = saved.clone();
        Self { state, costs, report, receipt }
    }
}

/// A directory for saves that nobody keeps.
pub(crate) fn scratch() -> Result<TempDir, Error> {
    tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))
}
