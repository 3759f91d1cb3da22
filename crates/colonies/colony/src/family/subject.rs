//! An opened colony.

use std::sync::{Arc, Mutex, PoisonError};

use crewlab_explore::Explorer;
use crewlab_family::{
    Case, Error, Exploration, Kind, Limits, Query, Replay, Result, Run, Schedule, Shrunk, Span,
    Subject, Timeline,
};
use crewlab_model::Model;
use crewlab_source::{Diagnostic, counted};
use itertools::Itertools;

use super::{KIND, Outside, account, replay};
use crate::{Colony, Fault, FaultKind, Simulation};

const DELAY_MAX_DEFAULT: u32 = 4;

/// Runs a colony that needs no decider.
pub(super) fn case(colony: Colony, schedule: Schedule) -> Result<Case> {
    Case::new(Arc::new(ColonySubject::new(colony, None)), schedule)
}

/// An opened colony.
#[derive(Debug)]
pub struct ColonySubject {
    /// The colony, as its file has it.
    pub colony: Colony,
    decider: Option<Outside>,
    /// The decider's latest run, with its replies. A timeline must show that run, not ask anew.
    latest: Mutex<Option<(Vec<Fault>, Colony)>>,
}

impl ColonySubject {
    pub(super) fn new(colony: Colony, decider: Option<Outside>) -> Self {
        Self { colony, decider, latest: Mutex::new(None) }
    }

    fn latest(&self) -> std::sync::MutexGuard<'_, Option<(Vec<Fault>, Colony)>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The colony with the decider's replies under `schedule`, if there is a decider.
    fn answered(&self, schedule: &Schedule) -> Result<Colony> {
        let faults: Vec<Fault> = schedule.parse()?;
        if self.decider.is_some() && self.latest().as_ref().is_none_or(|(ran, _)| *ran != faults) {
            self.run(schedule)?;
        }
        Ok(self.latest().as_ref().map_or(&self.colony, |(_, answered)| answered).clone())
    }

    fn searchable(&self) -> Result<&Colony> {
        match self.decider {
            Some(_) => {
                Err(without_decider("a search would call the decider anew in every schedule"))
            }
            None => Ok(&self.colony),
        }
    }
}

impl Subject for ColonySubject {
    fn kind(&self) -> Kind {
        KIND
    }

    fn summary(&self) -> String {
        let pawns = counted(self.colony.pawns().len() as u64, "pawn");
        format!("a colony of {pawns}, up to {}", counted(self.colony.horizon(), "tick"))
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let idle = Diagnostic::warning("no_offers", "nobody is ever asked to haul")
            .with_hint("add `[[offers]]`, set `automatic = true` under `[planner]`, or use `crewlab colony offer`");
        if self.colony.makes_offers() { Vec::new() } else { vec![idle] }
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let faults: Vec<Fault> = schedule.parse()?;
        let mut simulation =
            Simulation::new(&self.colony, &faults).map_err(|why| schedule.refusal(why))?;
        let mut decider = self.decider.as_ref().map(Outside::connect).transpose()?;
        let run = account::run(&mut simulation, &faults, decider.as_mut());
        if let Some(decider) = decider {
            decider.finish()?;
            *self.latest() = Some((faults, simulation.colony().clone()));
        }
        run.map_err(|why| schedule.refusal(why))
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        let mut simulation = Simulation::new(&self.answered(schedule)?, &schedule.parse()?)
            .map_err(|why| schedule.refusal(why))?;
        let first = simulation.moments().collect_vec();
        let later = std::iter::from_fn(move || {
            (!simulation.is_over()).then(|| {
                simulation.step(None);
                simulation.moments().collect_vec()
            })
        });
        Ok(Box::new(first.into_iter().chain(later.flatten())))
    }

    fn asks_anew(&self) -> bool {
        self.decider.is_some()
    }

    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        Ok(replay::replay(&self.answered(schedule)?, &schedule.parse()?, span)?)
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        let known = FaultKind::ALL.iter().map(|&kind| (kind.name(), kind)).collect_vec();
        let kinds = query.kinds_among(&known)?.unwrap_or_else(|| FaultKind::ALL.to_vec());
        let delay_max = query.max_delay_ticks()?.unwrap_or(DELAY_MAX_DEFAULT);
        let colony = (self.searchable()?.clone())
            .exploring(&kinds, delay_max.into())
            .reliable_after(query.reliable_after.map_or(u64::MAX, u64::from));
        let mut explorer = Explorer::new(&colony)
            .bound("kinds", kinds.iter().map(|kind| kind.name()).join(", "))
            .bound("max_delay", delay_max)
            .cause(cause);
        if let Some(tick) = query.reliable_after {
            explorer = explorer.bound("reliable_after", tick);
        }
        let explorer = query.apply(explorer, limits);
        let mut found = match query.sampling() {
            Some(draws) => explorer.sample(draws),
            None => explorer.merge_states(),
        }
        .map_err(Error::of_search)?;
        found.narrate(|fault| format!("at tick {}, {fault}", fault.tick()));
        if !self.colony.makes_offers() {
            found.unused.push("every verdict, since nobody is ever asked to haul".to_owned());
        }
        Ok(found.into_json())
    }

    fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        crewlab_family::shrink(self.searchable()?, schedule, verdict, limits)
    }
}

/// The same trouble, whichever pawn and tick it strikes.
fn cause(fault: &Fault) -> String {
    match fault {
        Fault::Drop { message, .. }
        | Fault::Delay { message, .. }
        | Fault::Duplicate { message, .. } => {
            format!("{} {message:?}", fault.kind().name()).to_lowercase()
        }
        _ => fault.kind().name().to_owned(),
    }
}

pub(super) fn without_decider(why: &str) -> Error {
    Error::usage(why, "leave out the --decider flags")
}
