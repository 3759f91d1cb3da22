//! A colony's run, as its page draws it.

use std::iter::zip;

use crewlab_model::{Moment, TimeUnit};
use crewlab_source::Diagnostic;
use crewlab_view::{Replay, ReplayData, Sampler, Script, Span, script};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::{Colony, Fault, HoldView, Message, PileView, Scene, Simulation, is_detail};

/// A pawn has four tracks, and its share of the log.
const SAMPLES_PER_PAWN: usize = 4;

#[derive(Debug, Default, Serialize)]
struct ColonyReplay {
    first: u64,
    last: u64,
    /// `#` for a wall, `F` for food, `B` for a bed and `.` for floor.
    rows: Vec<String>,
    pawns: Vec<Pawn>,
    piles: Vec<Pile>,
    log: Vec<Moment>,
    /// The events in `log` that are bookkeeping.
    details: IndexSet<String>,
    /// The tick at which each message is sent, its kind, and the pawn that it is from or to.
    mail: Vec<(u64, Message, String)>,
}

#[derive(Debug, Default, Serialize)]
struct Pawn {
    name: String,
    pose: Sampler<Pose>,
    /// Food and rest.
    needs: Sampler<[u8; 2]>,
    agreement: Sampler<Option<String>>,
    holds: Sampler<Vec<Hold>>,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct Pose {
    at: [u16; 2],
    doing: &'static str,
    carrying: u32,
}

/// `stack` and `cell` are indices into the piles.
#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct Hold {
    stack: usize,
    supply: u32,
    cell: usize,
    room: u32,
    expires: u64,
}

#[derive(Debug, Default, Serialize)]
struct Pile {
    name: String,
    state: Sampler<PileState>,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
struct PileState {
    item: String,
    at: [u16; 2],
    quantity: u32,
    capacity: Option<u32>,
}

impl ReplayData for ColonyReplay {
    const SCRIPT: Script = script!("colony" in "../../page/": "index" "map" "mail");
}

/// Runs `colony` under `faults`, as far as the end of `span`.
pub(super) fn replay(colony: &Colony, faults: &[Fault], span: Span) -> Result<Replay, Diagnostic> {
    let mut simulation = Simulation::new(colony, faults)
        .map_err(|rejected| Diagnostic::error("invalid_schedule", rejected.reason))?;
    let each = SAMPLES_PER_PAWN * colony.pawns().len() + simulation.scene().piles.len();
    let pawns = colony.pawns().map(|name| Pawn { name: name.to_owned(), ..Pawn::default() });
    let mut data =
        ColonyReplay { rows: colony.map(), pawns: pawns.collect(), ..Default::default() };
    let mut samples = 0;
    loop {
        // A colony may end well before its horizon, so its size shows only as it runs.
        if span.contains(simulation.tick()) {
            samples = span.until(simulation.tick())?.samples(each as u64)?;
            data.sample(&simulation);
        }
        if simulation.is_over() || simulation.tick() >= span.last {
            break;
        }
        simulation.step(None);
    }
    Span { first: data.first, last: data.last } = span.until(simulation.tick())?;
    data.details = data.log.iter().filter(|it| is_detail(it)).map(|it| it.event.clone()).collect();
    let faults = faults.iter().map(|fault| format!("at tick {}, {fault}", fault.tick())).collect();
    Ok(Replay::new(data, TimeUnit::Tick, faults, samples))
}

impl ColonyReplay {
    fn sample(&mut self, simulation: &Simulation) {
        let Scene { tick, pawns, piles, holds, .. } = simulation.scene();
        self.log.extend(simulation.moments());
        self.mail.extend(simulation.just_sent().map(|(kind, pawn)| (tick, kind, pawn.to_owned())));

        // Each pile keeps its place from scene to scene, and new ones join at the end.
        self.piles.resize_with(piles.len(), Pile::default);
        let mut names = IndexSet::with_capacity(piles.len());
        for (track, PileView { name, item, at, quantity, capacity, .. }) in
            zip(&mut self.piles, piles)
        {
            track.name.clone_from(&name);
            track.state.sample(tick, PileState { item, at, quantity, capacity });
            names.insert(name);
        }
        let place =
            |name: String| names.get_index_of(&name).expect("a hold is on piles of its scene");
        let mut held: IndexMap<String, Vec<Hold>> = IndexMap::new();
        for HoldView { pawn, stack, supply, cell, room, expires, .. } in holds {
            let hold = Hold { stack: place(stack), supply, cell: place(cell), room, expires };
            held.entry(pawn).or_default().push(hold);
        }
        for (track, pawn) in zip(&mut self.pawns, pawns) {
            let pose = Pose { at: pawn.at, doing: pawn.doing, carrying: pawn.carrying };
            track.pose.sample(tick, pose);
            track.needs.sample(tick, [pawn.food, pawn.rest]);
            let terms = pawn.terms.map(|terms| match pawn.has_consented {
                true => format!("{terms}; {} done", pawn.trips_completed),
                false => format!("none yet; on offer: {terms}"),
            });
            track.agreement.sample(tick, terms);
            track.holds.sample(tick, held.swap_remove(&pawn.name).unwrap_or_default());
        }
    }
}
