//! The first tick at which a cell or a station does or holds something else under other faults.

use crewlab_engine::{Effect, Observer, Schedule, View};
use crewlab_experiment::{Fault, Tick};
use crewlab_source::Diagnostics;
use crewlab_trace::Activation;
use crewlab_view::Parting;

use super::cells::Cells;
use super::stations::Stations;
use crate::Habitat;

/// The runs are recorded and compared this many ticks at a time, so that they may be of any length.
const STRETCH: Tick = 256;

struct Recording(Cells, Stations);

pub(crate) fn parting(
    habitat: &Habitat,
    [own, other]: [&[Fault]; 2],
    until: u64,
) -> Result<Option<Parting>, Diagnostics> {
    let (engine, world, names) = (habitat.engine(), habitat.experiment(), habitat.names());
    let last = until.min(world.ticks.into()) as Tick;
    let mut tick = own.iter().chain(other).map(|fault| fault.tick()).min().unwrap_or(last);
    let mut runs = [Schedule::new(world, own)?, Schedule::new(world, other)?].map(|schedule| {
        let mut state = engine.start(&mut ());
        engine.advance(&mut state, tick.min(last), &schedule, &mut ());
        (state, schedule)
    });
    while tick < last {
        tick = tick.saturating_add(STRETCH).min(last);
        let [own, other] = runs.each_mut().map(|(state, schedule)| {
            let mut recording = Recording(Cells::new(world), Stations::new(world));
            engine.advance(state, tick, schedule, &mut recording);
            (
                recording.0.finish(world, names),
                recording.1.finish(world, names),
                engine.view(state).tick(),
            )
        });
        let cells = own.0.iter().zip(&other.0).filter_map(|(own, other)| own.parts_from(other));
        let stations = own.1.iter().zip(&other.1).filter_map(|(own, other)| own.parts_from(other));
        let shared = own.2.min(other.2);
        let first = cells.chain(stations).min_by_key(|parting| parting.at);
        if let Some(first) = first.filter(|first| first.at <= shared.into()) {
            return Ok(Some(first));
        }
        if shared < tick {
            let tell = |end| if end == shared { "runs out of fuel" } else { "goes on" };
            let parting = || Parting::new(shared.into(), "the run", tell(own.2), tell(other.2));
            return Ok((own.2 != other.2).then(parting));
        }
    }
    Ok(None)
}

impl Observer for Recording {
    fn activation(&mut self, turn: &Activation, _: Effect, view: View<'_>) {
        self.0.took_turn(turn, view);
    }

    fn tick_ended(&mut self, view: View<'_>) {
        self.0.sample(view, |_| None);
        self.1.sample(view);
    }
}
