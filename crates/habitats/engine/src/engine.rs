//! Loading an experiment.

use std::sync::Arc;

use crewlab_construct::{Catalog, Variant, Workshop};
use crewlab_experiment::{CellId, Event, Experiment, Limits, Program, Tick, ValidExperiment};
use crewlab_net::{Network, Wiring};
use crewlab_source::{Diagnostic, Diagnostics};
use crewlab_trace::Status;
use crewlab_world::{Layout, Meter, Physics};

use crate::State;
use crate::crew::Crew;
use crate::order::Timetable;
use crate::roster::Roster;
use crate::state::Parts;

/// An experiment that is ready to run. Clones share everything but their programs.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) plan: Arc<Plan>,
    pub(crate) crew: Crew,
    pub(crate) catalog: Catalog,
    /// The experiment's canonical length, with the programs that its cells now have.
    pub(crate) loading: u64,
    pub(crate) driving: Driving,
}

/// All that does not depend on a program.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) layout: Layout,
    pub(crate) wiring: Wiring,
    /// By tick, and in list order within one.
    pub(crate) events: Vec<Event>,
    pub(crate) timetable: Timetable,
    /// The part of each tick's audit that never varies.
    pub(crate) audited: u64,
    /// What loading checks.
    pub(crate) declared: u64,
    /// The state before loading is paid for.
    pub(crate) blank: State,
}

impl Plan {
    fn new(experiment: &ValidExperiment) -> Self {
        let (layout, wiring) = (Layout::new(experiment), Wiring::new(experiment));
        let mut events = experiment.events.clone();
        events.sort_by_key(|event| event.tick);
        let stocks = experiment.stocks();
        let material = stocks.len() + stocks.iter().map(|stock| stock.units.len()).sum::<usize>();
        let audited =
            experiment.cells.len() + experiment.beacons.len() + layout.spark_count() + material;
        let stations = experiment.sources.len() + experiment.depots.len() + experiment.valves.len();
        let fittings =
            experiment.walls.len() + wiring.wires().len() + experiment.blueprints().len();
        Self {
            audited: audited as u64,
            declared: (audited + stations + fittings + events.len()) as u64,
            timetable: Timetable::new(experiment),
            blank: blank(&layout, &wiring),
            layout,
            wiring,
            events,
        }
    }
}

pub(crate) fn blank(layout: &Layout, wiring: &Wiring) -> State {
    let experiment = layout.experiment();
    let parts = Parts {
        world: Physics::new(layout),
        network: Network::new(experiment, wiring),
        workshop: Workshop::new(experiment),
    };
    let meter = Meter::new(experiment.fuel);
    State {
        tick: 0,
        status: Status::Complete,
        events_applied: 0,
        meter,
        parts,
        roster: Roster::default(),
    }
}

/// The driven cells, and their choices, tick after tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Driving {
    pub(crate) cells: Vec<CellId>,
    pub(crate) choices: Vec<u8>,
}

impl Engine {
    /// Loads `experiment`, in time that is about linear in its size.
    pub fn new(experiment: &ValidExperiment) -> Self {
        let plan = Plan::new(experiment);
        Self {
            crew: Crew::new(experiment, &plan.wiring),
            plan: Arc::new(plan),
            catalog: Catalog::new(experiment),
            loading: experiment.canonical_len(),
            driving: Driving::default(),
        }
    }

    /// The experiment as it was loaded, whatever [`set_program`](Self::set_program) did since.
    #[inline]
    pub fn experiment(&self) -> &ValidExperiment {
        self.plan.layout.experiment()
    }

    /// Whether the last tick has run, or fuel has ended.
    #[inline]
    pub fn is_over(&self, state: &State) -> bool {
        state.tick >= self.experiment().ticks || state.status == Status::FuelExhausted
    }

    /// The program that a cell, initial or built, now has before any edit.
    pub fn program(&self, cell: CellId) -> Option<&Program> {
        self.experiment().cell_index(cell).map(|cell| self.crew.program(cell))
    }

    /// Gives `program` to each of `cells`, for runs started from now on. They cost and do exactly
    /// what runs of [`to_experiment`](Self::to_experiment) would, and nothing is loaded again.
    ///
    /// # Errors
    /// If that experiment would be invalid. Then nothing changes.
    pub fn set_program(&mut self, cells: &[CellId], program: &Program) -> Result<(), Diagnostics> {
        let experiment = self.experiment().clone();
        experiment.check_program(program)?;
        for &id in cells {
            let unknown = || Diagnostic::error("unknown_id", format!("there is no cell {id}"));
            let cell = experiment.cell_index(id).ok_or_else(unknown)?;
            if let Some((_, bytes)) =
                self.body_with(cell, program).filter(|&(_, bytes)| bytes > Limits::BODY_BYTES)
            {
                let message = format!("the body of cell {id} would have {bytes} canonical bytes");
                let hint = format!("shorten the program: the limit is {}", Limits::BODY_BYTES);
                return Err(Diagnostic::error("too_large", message).with_hint(hint).into());
            }
        }
        let prepared = self.crew.prepare(&experiment, program);
        for cell in cells.iter().filter_map(|&id| experiment.cell_index(id)) {
            if let Some((blueprint, bytes)) = self.body_with(cell, program) {
                self.catalog.set_payload_len(blueprint, bytes);
            }
            self.loading += program.canonical_len();
            self.loading -= self.crew.program(cell).canonical_len();
            self.crew.assign(cell, prepared);
        }
        Ok(())
    }

    /// If `cell` is a child: its blueprint, and the length that its body would have with `program`.
    fn body_with(&self, cell: usize, program: &Program) -> Option<(usize, u64)> {
        let blueprint = cell.checked_sub(self.experiment().cells.len())?;
        let rest = self.catalog.payload_len(blueprint) - self.crew.program(cell).canonical_len();
        Some((blueprint, rest + program.canonical_len()))
    }

    /// The experiment with the programs that its cells now have.
    pub fn to_experiment(&self) -> Experiment {
        let mut experiment = self.experiment().to_experiment();
        for (at, cell) in experiment.all_cells_mut().enumerate() {
            cell.program = self.crew.program(at).clone();
        }
        experiment
    }

    /// The program that a blueprint's child has before any edit.
    pub(crate) fn child_program(&self, blueprint: usize) -> &Program {
        self.crew.program(self.experiment().cells.len() + blueprint)
    }

    /// What edits have made of a cell's program.
    #[inline]
    pub(crate) fn variant(&self, workshop: &Workshop, cell: usize) -> Variant {
        let blueprint = cell.checked_sub(self.experiment().cells.len());
        blueprint.and_then(|at| workshop.progress(at)).map_or(Variant::default(), |it| it.variant)
    }

    /// The living cells: the initial ones, then those born, in order of birth.
    #[inline]
    pub(crate) fn living<'a>(
        &self,
        workshop: &'a Workshop,
    ) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let initial = self.experiment().cells.len();
        (0..initial).chain(workshop.born().map(move |blueprint| initial + blueprint))
    }

    /// When `cell` came to life: 0 for an initial cell, and `None` for one not yet born.
    #[inline]
    pub(crate) fn birth_tick(&self, workshop: &Workshop, cell: usize) -> Option<Tick> {
        match cell.checked_sub(self.experiment().cells.len()) {
            None => Some(0),
            Some(blueprint) => workshop.progress(blueprint)?.born,
        }
    }
}
