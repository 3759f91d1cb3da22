//! A habitat's run, as its page draws it.

mod cells;
mod descent;
mod messages;
mod parting;
mod stations;

use crewlab_engine::{Effect, Observer, Schedule, View};
use crewlab_experiment::{Edge, EventBody, Experiment, Fault, Names, Tick, ValidExperiment};
use crewlab_model::{Moment, TimeUnit};
use crewlab_source::{Diagnostic, Diagnostics};
use crewlab_story::{SenseRecorder, Story};
use crewlab_trace::{Activation, Costs, Signal, SignalOutcome};
use crewlab_view::{Replay, ReplayData, Sampler, Script, Span, Track, script};
use serde::Serialize;

pub(crate) use self::cells::Cell;
use self::cells::Cells;
use self::messages::Traffic;
pub(crate) use self::messages::{Fate, Link, Message};
pub(super) use self::parting::parting;
pub(crate) use self::stations::Station;
use self::stations::Stations;
use crate::Habitat;

/// Sentences weigh far more than tracks, so a page tells only this many.
const MOMENTS_MAX: usize = 100_000;

#[derive(Debug, Serialize)]
pub(crate) struct HabitatReplay {
    pub(crate) first: u64,
    pub(crate) last: u64,
    /// `#` for a wall and `.` for floor.
    pub(crate) rows: Vec<String>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) stations: Vec<Station>,
    pub(crate) links: Vec<Link>,
    children: Vec<descent::Child>,
    /// The edges that cannot be crossed.
    closed: Track<Vec<Edge>>,
    /// The work of each tick.
    work: Vec<u64>,
    /// The work of all those ticks, by category.
    costs: Vec<(&'static str, u64)>,
    log: Vec<Moment>,
    /// The tick of the first moment that `log` has no room for.
    log_cut: Option<u64>,
}

/// Runs `habitat` under `faults`, as far as the end of `span`.
pub(super) fn replay(
    habitat: &Habitat,
    faults: &[Fault],
    span: Span,
) -> Result<Replay, Diagnostics> {
    let (engine, world) = (habitat.engine(), habitat.experiment());
    let samples = samples(world, span)?;
    let span = span.until(world.ticks.into())?;
    let mut recorder = ReplayRecorder::new(world, span);
    let mut state = engine.start(&mut recorder);
    engine.advance(&mut state, span.last as Tick, &Schedule::new(world, faults)?, &mut recorder);
    let span = span.until(engine.view(&state).tick().into())?;

    let mut data = recorder.finish(engine.view(&state), habitat.names(), span);
    let moments = Story::of_engine(engine.clone(), habitat.names(), faults)?
        .timeline_from(span.first as Tick);
    data.log = moments.take_while(|it| it.at <= span.last).take(MOMENTS_MAX + 1).collect();
    data.log_cut = data.log.get(MOMENTS_MAX).map(|moment| moment.at);
    data.log.truncate(MOMENTS_MAX);
    let faults = faults.iter().map(|fault| habitat.describe(fault)).collect();
    Ok(Replay::new(data, TimeUnit::Tick, faults, samples))
}

/// Two for each cell and one for each link and station, at each tick.
pub(super) fn samples(world: &ValidExperiment, span: Span) -> Result<u64, Diagnostic> {
    let each = 2 * world.all_cells().count() + world.all_links().count() + stations::count(world);
    span.until(world.ticks.into())?.samples(each as u64)
}

impl ReplayData for HabitatReplay {
    const SCRIPT: Script = script!("habitat" in "../../../page/":
        "index" "faults" "map" "shapes" "messages" "inspector" "sequence" "descent" "work"
    );
}

struct ReplayRecorder {
    span: Span,
    cells: Cells,
    stations: Stations,
    traffic: Traffic,
    senses: SenseRecorder,
    closed: Sampler<Vec<Edge>>,
    work: Vec<u64>,
    costs_before: Costs,
    work_so_far: u64,
}

impl ReplayRecorder {
    fn new(world: &ValidExperiment, span: Span) -> Self {
        Self {
            span,
            cells: Cells::new(world),
            stations: Stations::new(world),
            traffic: Traffic::new(world, span),
            senses: SenseRecorder::new(world),
            closed: Sampler::default(),
            work: Vec::new(),
            costs_before: Costs::default(),
            work_so_far: 0,
        }
    }

    fn finish(self, end: View<'_>, names: &Names, span: Span) -> HabitatReplay {
        let world = end.experiment();
        let costs = end.costs().named().into_iter().zip(self.costs_before.named());
        HabitatReplay {
            first: span.first,
            last: span.last,
            rows: rows(world),
            cells: self.cells.finish(world, names),
            stations: self.stations.finish(world, names),
            links: self.traffic.finish(names),
            children: descent::children(end, names),
            closed: self.closed.finish(),
            work: self.work,
            costs: costs.map(|((name, after), (_, before))| (name, after - before)).collect(),
            log: Vec::new(),
            log_cut: None,
        }
    }
}

impl Observer for ReplayRecorder {
    fn tick_began(&mut self, tick: Tick) {
        self.traffic.tick = tick;
    }

    fn event(&mut self, event: &EventBody) {
        self.senses.event(event);
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.senses.signal(signal, outcome);
        self.traffic.signal(signal, outcome);
    }

    fn fault(&mut self, fault: &Fault, signal: Option<&Signal>) {
        self.senses.fault(fault, signal);
        signal.into_iter().for_each(|signal| self.traffic.fault(fault, signal));
    }

    fn activation(&mut self, turn: &Activation, effect: Effect, view: View<'_>) {
        self.senses.activation(turn, effect, view);
        if self.span.contains(view.tick().into()) {
            self.cells.took_turn(turn, view);
        }
    }

    fn tick_ended(&mut self, view: View<'_>) {
        let tick = u64::from(view.tick());
        let spent = view.work() - std::mem::replace(&mut self.work_so_far, view.work());
        // The tick before the first says how each cell stood before its first turn on the page.
        if tick + 1 >= self.span.first {
            self.cells.sample(view, |cell| Some(self.senses.take(cell)?.0));
            self.senses.watch(view, view.cells());
        }
        if !self.span.contains(tick) {
            self.costs_before = view.costs();
            return;
        }
        self.work.push(spent);
        self.stations.sample(view);
        self.traffic.sample(view);
        let blocked = view.blocked_edges().iter().map(|&(edge, _)| edge);
        self.closed.sample(tick, view.closed_edges().chain(blocked).collect());
    }
}

fn rows(world: &Experiment) -> Vec<String> {
    let mut tiles = vec![vec![b'.'; world.width.into()]; world.height.into()];
    for wall in &world.walls {
        tiles[usize::from(wall.y)][usize::from(wall.x)] = b'#';
    }
    tiles.into_iter().map(|row| row.into_iter().map(char::from).collect()).collect()
}
