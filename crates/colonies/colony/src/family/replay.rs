//! A colony's run, as its page draws it.

use crewlab_model::{Moment, TimeUnit};
use crewlab_source::Diagnostic;
use crewlab_view::{Replay, ReplayData, Sampler, Script, Span, Track, script};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::{Colony, Fault, Message, Scene, Simulation, is_detail};

/// A pawn has four tracks, and its share of the log.
const SAMPLES_PER_PAWN: usize = 4;

#[derive(Debug, Serialize)]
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

#[derive(Debug, Serialize)]
struct Pawn {
    name: String,
    pose: Track<Pose>,
    /// Food and rest.
    needs: Track<[u8; 2]>,
    agreement: Track<Option<String>>,
    holds: Track<Vec<Hold>>,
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

#[derive(Debug, Serialize)]
struct Pile {
    name: String,
    state: Track<Option<PileState>>,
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
    let (mut camera, mut log, mut samples) = (Camera::default(), Vec::new(), 0);
    let mut mail = Vec::new();
    loop {
        // A colony may end well before its horizon, so its size shows only as it runs.
        if span.contains(simulation.tick()) {
            samples = span.until(simulation.tick())?.samples(each as u64)?;
            camera.sample(simulation.scene());
            log.extend(simulation.moments());
            let sent = simulation.just_sent();
            mail.extend(sent.map(|(message, pawn)| (simulation.tick(), message, pawn.to_owned())));
        }
        if simulation.is_over() || simulation.tick() >= span.last {
            break;
        }
        simulation.step(None);
    }
    let Span { first, last } = span.until(simulation.tick())?;
    let details = log.iter().filter(|it| is_detail(it)).map(|it| it.event.clone()).collect();
    let (pawns, piles) = camera.finish();
    let rows = colony.map().rows;
    let data = ColonyReplay { first, last, rows, pawns, piles, log, details, mail };
    let faults = faults.iter().map(|fault| format!("at tick {}, {fault}", fault.tick())).collect();
    Ok(Replay::new(data, TimeUnit::Tick, faults, samples))
}

#[derive(Default)]
struct Camera {
    pawns: IndexMap<String, Watched>,
    piles: IndexMap<String, Sampler<Option<PileState>>>,
}

#[derive(Default)]
struct Watched {
    pose: Sampler<Pose>,
    needs: Sampler<[u8; 2]>,
    agreement: Sampler<Option<String>>,
    holds: Sampler<Vec<Hold>>,
}

impl Camera {
    fn sample(&mut self, Scene { tick, pawns, piles, holds, .. }: Scene) {
        let mut states: Vec<Option<PileState>> = self.piles.keys().map(|_| None).collect();
        for pile in piles {
            let index = self.pile(pile.name);
            states.resize_with(self.piles.len(), || None);
            let (item, at, quantity, capacity) = (pile.item, pile.at, pile.quantity, pile.capacity);
            states[index] = Some(PileState { item, at, quantity, capacity });
        }
        self.piles.values_mut().zip(states).for_each(|(pile, state)| pile.sample(tick, state));

        let mut held: IndexMap<String, Vec<Hold>> = IndexMap::new();
        for hold in holds {
            let (stack, cell) = (self.pile(hold.stack), self.pile(hold.cell));
            let (supply, room, expires) = (hold.supply, hold.room, hold.expires);
            held.entry(hold.pawn).or_default().push(Hold { stack, supply, cell, room, expires });
        }
        for pawn in pawns {
            let holds = held.swap_remove(&pawn.name).unwrap_or_default();
            let watched = self.pawns.entry(pawn.name).or_default();
            let pose = Pose { at: pawn.at, doing: pawn.doing, carrying: pawn.carrying };
            watched.pose.sample(tick, pose);
            watched.needs.sample(tick, [pawn.food, pawn.rest]);
            let terms = pawn.terms.map(|terms| match pawn.has_consented {
                true => format!("{terms}; {} done", pawn.trips_completed),
                false => format!("none yet; on offer: {terms}"),
            });
            watched.agreement.sample(tick, terms);
            watched.holds.sample(tick, holds);
        }
    }

    fn pile(&mut self, name: String) -> usize {
        let entry = self.piles.entry(name);
        let index = entry.index();
        entry.or_default();
        index
    }

    fn finish(self) -> (Vec<Pawn>, Vec<Pile>) {
        let pawns = self.pawns.into_iter().map(|(name, watched)| Pawn {
            name,
            pose: watched.pose.finish(),
            needs: watched.needs.finish(),
            agreement: watched.agreement.finish(),
            holds: watched.holds.finish(),
        });
        let piles = self.piles.into_iter().map(|(name, it)| Pile { name, state: it.finish() });
        (pawns.collect(), piles.collect())
    }
}
