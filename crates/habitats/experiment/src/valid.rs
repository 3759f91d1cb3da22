//! An experiment that is known to be sound.

use std::ops::Deref;
use std::sync::Arc;

use crewlab_rules::{BlueprintId, Program, StockId, ValveId, canonical_len};
use crewlab_source::Diagnostics;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};

use crate::check::{self, Checker};
use crate::{
    BeaconId, Blueprint, Cell, CellId, DepotId, Event, EventBody, Experiment, Fault, Index, Kind,
    Limits, Link, LinkId, Named, SourceId,
};

/// An [`Experiment`] that passed validation, with its ids indexed and each distinct program stored
/// once. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct ValidExperiment(Arc<Validated>);

#[derive(Debug)]
struct Validated {
    experiment: Experiment,
    index: Index,
    links: Vec<Link>,
    programs: Vec<Program>,
    program_of_cell: Vec<usize>,
    canonical_len: u64,
}

impl Experiment {
    /// Checks every rule of the format, in time that is linear in the experiment's size.
    ///
    /// # Errors
    /// The first 50 problems, each with the JSON path of its value.
    pub fn validate(mut self, limits: Limits) -> Result<ValidExperiment, Diagnostics> {
        check::sizes(&self, limits)?;
        let (programs, program_of_cell) = share_programs(&mut self);
        let canonical_len = measure(&mut self);
        let index = Index::new(&self);
        Checker::new(&self, &index).experiment(&program_of_cell, canonical_len, limits)?;
        let links = self.all_links().copied().collect();
        let validated =
            Validated { experiment: self, index, links, programs, program_of_cell, canonical_len };
        Ok(ValidExperiment(Arc::new(validated)))
    }
}

/// The distinct programs in order of first use, and which of them each cell runs.
fn share_programs(experiment: &mut Experiment) -> (Vec<Program>, Vec<usize>) {
    let mut distinct = IndexSet::<Program, RandomState>::default();
    let share = |cell: &mut Cell| {
        let (position, _) = distinct.insert_full(cell.program.clone());
        cell.program = distinct[position].clone();
        position
    };
    let program_of_cell = experiment.all_cells_mut().map(share).collect();
    (distinct.into_iter().collect(), program_of_cell)
}

/// The canonical length, without writing a shared program out once for each of its cells, or what
/// an event does once for each time that it happens.
fn measure(experiment: &mut Experiment) -> u64 {
    let empty = Program::new([]);
    let take = |cell: &mut Cell| std::mem::replace(&mut cell.program, empty.clone());
    let programs: Vec<Program> = experiment.all_cells_mut().map(take).collect();
    let events = std::mem::take(&mut experiment.events);
    let mut length = canonical_len(experiment) + measure_events(&events);
    experiment.events = events;
    for (cell, program) in experiment.all_cells_mut().zip(programs) {
        length += program.canonical_len() - empty.canonical_len();
        cell.program = program;
    }
    length
}

/// The length of what stands between the brackets of their list.
fn measure_events(events: &[Event]) -> u64 {
    let mut at_tick_zero = IndexMap::<EventBody, u64, RandomState>::default();
    let measure = |&Event { tick, event }: &Event| {
        let length =
            at_tick_zero.entry(event).or_insert_with(|| canonical_len(&Event { tick: 0, event }));
        *length + u64::from(tick.max(1).ilog10())
    };
    let commas = events.len().saturating_sub(1) as u64;
    events.iter().map(measure).sum::<u64>() + commas
}

macro_rules! positions {
    ($($(#[$doc:meta])* $method:ident($id:ty);)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $method(&self, id: $id) -> Option<usize> {
            self.0.index.get(<$id>::KIND, id.0)
        }
    )*};
}

impl ValidExperiment {
    positions! {
        /// The cell's position in [`Experiment::all_cells`].
        cell_index(CellId);
        /// The link's position in [`Experiment::all_links`].
        link_index(LinkId);
        /// The source's position in its list.
        source_index(SourceId);
        /// The depot's position in its list.
        depot_index(DepotId);
        /// The beacon's position in its list.
        beacon_index(BeaconId);
        /// The valve's position in its list.
        valve_index(ValveId);
        /// The stock's position in its list.
        stock_index(StockId);
        /// The blueprint's position in its list.
        blueprint_index(BlueprintId);
    }

    /// Whether it declares something of this `kind` with this `id`.
    pub fn has(&self, kind: Kind, id: u16) -> bool {
        self.0.index.get(kind, id).is_some()
    }

    /// The declaration of a cell, initial or built.
    pub fn cell(&self, id: CellId) -> Option<&Cell> {
        let index = self.cell_index(id)?;
        Some(match index.checked_sub(self.cells.len()) {
            Some(blueprint) => &self.blueprints()[blueprint].body.cell,
            None => &self.cells[index],
        })
    }

    /// The blueprint that makes a cell, unless it is an initial one.
    pub fn blueprint_of(&self, id: CellId) -> Option<&Blueprint> {
        self.blueprints().get(self.cell_index(id)?.checked_sub(self.cells.len())?)
    }

    /// The declaration of a link, initial or built.
    #[inline]
    pub fn link(&self, id: LinkId) -> Option<&Link> {
        self.link_index(id).map(|index| &self.0.links[index])
    }

    /// The distinct programs, in order of first use.
    pub fn programs(&self) -> &[Program] {
        &self.0.programs
    }

    /// For each of [`Experiment::all_cells`], the position of its program in
    /// [`programs`](Self::programs).
    pub fn program_indices(&self) -> &[usize] {
        &self.0.program_of_cell
    }

    /// The length of its canonical JSON.
    pub fn canonical_len(&self) -> u64 {
        self.0.canonical_len
    }

    /// A copy to edit and validate again.
    pub fn to_experiment(&self) -> Experiment {
        self.0.experiment.clone()
    }

    /// Checks that some cell of this experiment could run `program`.
    ///
    /// # Errors
    /// As [`Experiment::validate`], with paths that start at `program`.
    pub fn check_program(&self, program: &Program) -> Result<(), Diagnostics> {
        let mut checker = Checker::without_grid(self, &self.0.index);
        checker.program(format_args!("program"), program);
        checker.finish()
    }

    /// Checks that each fault names something in this experiment, at a tick that it has.
    ///
    /// # Errors
    /// `invalid_fault` and the codes of [`Experiment::validate`], with paths such as `[2].link`.
    pub fn check_schedule(&self, schedule: &[Fault]) -> Result<(), Diagnostics> {
        let blocks = schedule.iter().any(|fault| matches!(fault, Fault::Block { .. }));
        let new = if blocks { Checker::new } else { Checker::without_grid };
        let mut checker = new(self, &self.0.index);
        checker.schedule(schedule);
        checker.finish()
    }
}

impl Deref for ValidExperiment {
    type Target = Experiment;

    #[inline]
    fn deref(&self) -> &Experiment {
        &self.0.experiment
    }
}

impl PartialEq for ValidExperiment {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for ValidExperiment {}

impl Serialize for ValidExperiment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.experiment.serialize(serializer)
    }
}
