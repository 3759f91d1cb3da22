//! An opened habitat.

use crewlab_experiment::Tick;
use crewlab_family::gate::{Claim, Demands, Job};
use crewlab_family::{
    Exploration, FaultMap, Kind, Limits, Parting, Query, Replay, Result, Run, Schedule, Shrunk,
    Span, Subject, Timeline,
};
use crewlab_model::Model;
use crewlab_source::{Diagnostic, counted};
use crewlab_story::Story;
use crewlab_worldfile::{ProgramReport, World};

use super::faults::{extension, under};
use super::report::{describe, receipt_of};
use super::{KIND, gate, replay, search, worlds};
use crate::Habitat;
use crate::explore::{ANY_ORDER, TICKS, TO_LAST_TICK, TURN_ORDER};

/// An opened habitat.
#[derive(Debug)]
pub struct HabitatSubject {
    /// The world, with its contract.
    pub habitat: Habitat,
    /// The same, with the texts that it was read from.
    world: World,
    /// Where its story stops.
    pause: Tick,
}

impl HabitatSubject {
    pub(crate) fn new(world: World) -> Result<Self> {
        let habitat =
            Habitat::new(world.experiment.clone(), world.contract.clone(), world.names.clone())?;
        Ok(Self { habitat, world, pause: Tick::MAX })
    }

    pub(crate) fn of_habitat(habitat: &Habitat) -> Self {
        Self { habitat: habitat.clone(), world: worlds::of_habitat(habitat), pause: Tick::MAX }
    }

    pub(super) fn until(self, pause: Tick) -> Self {
        Self { pause, ..self }
    }

    /// Its rule programs, as they run.
    pub fn programs(&self) -> Vec<ProgramReport> {
        self.world.programs()
    }

    /// The run under `schedule`, to ask about its map, its cells and its work.
    ///
    /// # Errors
    /// When the schedule does not fit.
    pub fn story(&self, schedule: &Schedule) -> Result<Story> {
        let (habitat, faults) = under(schedule, &self.habitat)?;
        Ok(Story::of_engine(habitat.engine().clone(), habitat.names(), &faults)?.until(self.pause))
    }
}

impl Subject for HabitatSubject {
    fn kind(&self) -> Kind {
        KIND
    }

    fn summary(&self) -> String {
        let (world, contract) = (self.habitat.experiment(), self.habitat.contract());
        let counts = [
            counted(world.cells.len() as u64, "cell"),
            counted(world.links.len() as u64, "link"),
            counted(world.ticks.into(), "tick"),
        ];
        let promises = match contract.promises.len() {
            0 => String::new(),
            promises => format!(" and {}", counted(promises as u64, "promise")),
        };
        format!("{}, graded by {}{promises}", counts.join(", "), contract.mission.name())
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        self.world.warnings()
    }

    fn proviso(&self, found: &Exploration) -> Option<String> {
        let bounds = &found.space.bounds;
        Some(match bounds.get(TURN_ORDER) {
            _ if bounds.contains_key(TICKS) => {
                let but = bounds.get(TO_LAST_TICK).map(|ids| format!(" ({ids}: to the last tick)"));
                format!("in every turn order and for all time{}", but.unwrap_or_default())
            }
            Some(order) if order == ANY_ORDER => "in every turn order".to_owned(),
            _ => format!("for seed {}", self.habitat.experiment().seed),
        })
    }

    fn asks_anew(&self) -> bool {
        !self.habitat.is_self_contained()
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let (habitat, faults) = under(schedule, &self.habitat)?;
        let run = habitat.run_through(&faults, &mut ())?;
        Ok(describe(&run, receipt_of(&run)))
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        Ok(Box::new(self.story(schedule)?.timeline()))
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        search::explore(&self.habitat, self.world.states_seed, query, limits)
    }

    fn shrink(&self, faults: &Schedule, verdict: Option<&str>, limits: &Limits) -> Result<Shrunk> {
        let (habitat, by_id) = under(faults, &self.habitat)?;
        let model = search::unbounded(&habitat)?;
        let mut shrunk =
            crewlab_family::shrink(&model, &faults.replaced_by(&by_id)?, verdict, limits)?;
        if by_id.len() < faults.len() {
            shrunk.faults.get_or_insert(shrunk.schedule.len());
            shrunk.schedule.push(extension(habitat.experiment().ticks));
        }
        Ok(shrunk)
    }

    fn replay(&self, schedule: &Schedule, span: Span) -> Result<Replay> {
        let (habitat, faults) = under(schedule, &self.habitat)?;
        Ok(replay::replay(&habitat, &faults, span)?)
    }

    fn parting(&self, own: &Schedule, other: &Schedule, until: u64) -> Result<Option<Parting>> {
        let (habitat, own) = under(own, &self.habitat)?;
        let (habitat, other) = under(other, &habitat)?;
        Ok(replay::parting(&habitat, [&own, &other], until)?)
    }

    fn check_span(&self, span: Span) -> Result<()> {
        Ok(replay::samples(self.habitat.experiment(), span).map(drop)?)
    }

    fn fault_map(&self, query: &Query, limits: &Limits) -> Result<Option<FaultMap>> {
        search::fault_map(&self.habitat, query, limits)
    }

    fn admit(&self, job: &Job, claim: &mut Claim) -> Result<Demands> {
        job.refuse_decisions(KIND)?;
        gate::admit(job, &self.habitat, claim).map(|()| Demands::default())
    }
}
