//! Where each cell is, what it holds and remembers, and which rule it fires.

use crewlab_engine::View;
use crewlab_experiment::{CellId, Heading, Names, Point, Slot, Spark, ValidExperiment};
use crewlab_story::Sensed;
use crewlab_trace::{Activation, Failure};
use crewlab_view::{Parting, Sampler, Track};
use itertools::Itertools;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(crate) struct Cell {
    pub(crate) name: String,
    pub(crate) mobile: bool,
    /// Whether it is a blueprint's, and not there from the start.
    is_built: bool,
    rules: Vec<String>,
    slots: [String; 4],
    pub(crate) place: Track<(u16, u16, Heading)>,
    load: Track<Load>,
    memory: Track<[String; 4]>,
    turn: Track<Option<Turn>>,
    before: Track<Option<Before>>,
    work: u64,
}

/// What a cell's rules saw as its turn began.
#[derive(Debug, Serialize)]
struct Before {
    memory: [String; 4],
    /// Why each rule before the one that fired did not.
    reasons: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
struct Load {
    spark: Option<Spark>,
    material: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
struct Turn {
    /// From 0; none if no rule matched.
    rule: Option<u8>,
    failure: Option<Failure>,
}

/// One for each cell that the world declares, born or not.
pub(super) struct Cells(Vec<Watched>);

#[derive(Default)]
struct Watched {
    place: Sampler<(u16, u16, Heading)>,
    load: Sampler<Load>,
    memory: Sampler<[u8; 4]>,
    turn: Sampler<Option<Turn>>,
    before: Sampler<Option<Sensed>>,
    this_turn: Option<Turn>,
    work: u64,
}

impl Cells {
    pub(super) fn new(world: &ValidExperiment) -> Self {
        Self(world.all_cells().map(|_| Watched::default()).collect())
    }

    fn get(&mut self, id: CellId, view: View<'_>) -> &mut Watched {
        &mut self.0[view.experiment().cell_index(id).expect("a living cell is declared")]
    }

    pub(super) fn took_turn(&mut self, turn: &Activation, view: View<'_>) {
        let watched = self.get(turn.cell, view);
        watched.this_turn = Some(Turn { rule: turn.rule, failure: turn.error });
        watched.work += turn.work_after - turn.work_before;
    }

    pub(super) fn sample(
        &mut self,
        view: View<'_>,
        mut sensed: impl FnMut(CellId) -> Option<Sensed>,
    ) {
        let tick = view.tick().into();
        for cell in view.cells() {
            let (watched, Point { x, y }) = (self.get(cell.id(), view), cell.position());
            watched.place.sample(tick, (x, y, cell.heading()));
            let load = Load { spark: cell.cargo(), material: cell.material().is_some() };
            watched.load.sample(tick, load);
            watched.memory.sample(tick, cell.memory());
            watched.turn.sample(tick, watched.this_turn.take());
            watched.before.sample(tick, sensed(cell.id()));
        }
    }

    pub(super) fn finish(self, world: &ValidExperiment, names: &Names) -> Vec<Cell> {
        let cells = world.all_cells().zip(self.0).enumerate().map(|(index, (cell, watched))| {
            let (printer, words) = (names.printer(cell.id), names.vocabulary(cell.id));
            let named = |bytes: [u8; 4]| Slot::ALL.map(|at| words.value(at, bytes[at.index()]));
            // An edit changes only an action, so the declared conditions are the ones that ran.
            let told = |sensed: Sensed| Before {
                memory: named(sensed.memory()),
                reasons: sensed.reasons(cell.program.rules(), names),
            };
            Cell {
                name: names.of(cell.id),
                mobile: cell.mobile,
                is_built: index >= world.cells.len(),
                rules: cell.program.rules().iter().map(|rule| printer.rule(rule)).collect(),
                slots: Slot::ALL.map(|slot| words.slot(slot).to_owned()),
                place: watched.place.finish(),
                load: watched.load.finish(),
                memory: watched.memory.show(named),
                turn: watched.turn.finish(),
                before: watched.before.show(|sensed| sensed.map(told)),
                work: watched.work,
            }
        });
        cells.collect()
    }
}

impl Cell {
    pub(super) fn parts_from(&self, other: &Self) -> Option<Parting> {
        type Tell = fn(&Cell, u64) -> Option<String>;
        let aspects: [(_, Tell); 4] = [
            (self.turn.parts_from(&other.turn), Self::tell_turn),
            (self.memory.parts_from(&other.memory), Self::tell_memory),
            (self.place.parts_from(&other.place), Self::tell_place),
            (self.load.parts_from(&other.load), Self::tell_load),
        ];
        let parted = aspects.into_iter().filter_map(|(tick, tell)| Some((tick?, tell)));
        let (at, tell) = parted.min_by_key(|&(tick, _)| tick)?;
        let [own, other] =
            [self, other].map(|cell| tell(cell, at).unwrap_or("is not born".to_owned()));
        Some(Parting::new(at, &self.name, &own, &other))
    }

    fn tell_turn(&self, tick: u64) -> Option<String> {
        Some(match *self.turn.at(tick)? {
            None => "has no turn".to_owned(),
            Some(Turn { rule: None, .. }) => "fires no rule".to_owned(),
            Some(Turn { rule: Some(rule), failure }) => {
                let end = if failure.is_some() { ", which fails" } else { "" };
                format!("fires rule {}{end}", rule + 1)
            }
        })
    }

    fn tell_memory(&self, tick: u64) -> Option<String> {
        let slots = self.slots.iter().zip(self.memory.at(tick)?);
        Some(format!("has {}", slots.map(|(slot, value)| format!("{slot} {value}")).join(", ")))
    }

    fn tell_place(&self, tick: u64) -> Option<String> {
        self.place.at(tick).map(|(x, y, heading)| format!("is at ({x}, {y}), facing {heading}"))
    }

    fn tell_load(&self, tick: u64) -> Option<String> {
        Some(match *self.load.at(tick)? {
            Load { spark: Some(spark), .. } => format!("carries spark {}", spark.id),
            Load { material: true, .. } => "holds material".to_owned(),
            Load { .. } => "carries nothing".to_owned(),
        })
    }
}
