//! One game's coordinator, and the facts that the game has told.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::frame::{Command, Frame, Percentages, Restore, Written};
use super::tell;
use crate::{Answer, Coordinator, Cue, DispatchId, Failure, Job, Needs, Tick, World};

type Haul = Coordinator<String, String, String>;

pub(super) struct Session {
    haul: Haul,
    facts: Facts,
}

/// What is gone is not kept, so this follows the size of the map and not the length of the game.
#[derive(Default)]
struct Facts {
    now: Tick,
    supply: BTreeMap<String, u32>,
    room: BTreeMap<String, u32>,
    needs: BTreeMap<String, Percentages>,
}

impl World<String, String, String> for Facts {
    fn now(&self) -> Tick {
        self.now
    }

    fn supply(&self, stack: &String) -> u32 {
        self.supply.get(stack).copied().unwrap_or(0)
    }

    fn room(&self, cell: &String) -> u32 {
        self.room.get(cell).copied().unwrap_or(0)
    }

    fn needs(&self, pawn: &String) -> Needs {
        self.needs.get(pawn).map_or(Needs::new(0, 0), |needs| Needs::new(needs.food, needs.rest))
    }
}

impl Session {
    /// Does one frame, and gives its answer.
    pub(super) fn play(session: &mut Option<Self>, frame: Frame) -> Result<Value, String> {
        let Frame { tick, start, restore, supply, room, needs, commands } = frame;
        let fresh = Facts { now: tick, ..Facts::default() };
        let this = match (start, restore) {
            (Some(_), Some(_)) => return Err("give `start` or `restore`, not both".into()),
            (Some(limits), None) => {
                session.insert(Self { haul: Haul::new(limits.into()), facts: fresh })
            }
            (None, Some(Restore { save, snapshot })) => {
                let bytes = BASE64_STANDARD
                    .decode(snapshot)
                    .map_err(|error| format!("the snapshot is damaged: {error}"))?;
                let haul = Haul::restore(&fresh, save.as_bytes(), &bytes)
                    .map_err(|error| error.to_string())?;
                session.insert(Self { haul, facts: fresh })
            }
            (None, None) => session.as_mut().ok_or("the first frame needs `start` or `restore`")?,
        };
        if tick < this.facts.now {
            return Err(format!(
                "tick {tick} is before tick {}; to go back, `restore` a snapshot",
                this.facts.now
            ));
        }
        this.facts.now = tick;
        let pawns: Vec<String> = needs.keys().cloned().collect();
        for (known, told) in [(&mut this.facts.supply, supply), (&mut this.facts.room, room)] {
            told.into_iter().for_each(|(id, units)| set(known, id, (units > 0).then_some(units)));
        }
        needs.into_iter().for_each(|(pawn, needs)| set(&mut this.facts.needs, pawn, needs));
        this.haul.advance(&this.facts);
        // Any cue ends the agreement of a pawn that cannot work.
        for pawn in &pawns {
            if this.facts.needs(pawn).below(this.haul.limits.need_min).is_some() {
                this.haul.notice(&this.facts, pawn, Cue::Other(0));
            }
        }
        let results: Vec<Value> =
            commands.into_iter().map(|command| this.command(command)).collect();
        let events: Vec<Value> = std::iter::from_fn(|| this.haul.poll()).map(tell::event).collect();
        Ok(json!({ "results": results, "events": events }))
    }

    fn command(&mut self, command: Command) -> Value {
        let Self { haul, facts } = self;
        match command {
            Command::Prospect { pawn, stack, cell } => {
                let it = haul.prospect(facts, &pawn, &stack, &cell);
                json!({
                    "ok": true, "supply_observed": it.supply_observed, "supply_free": it.supply_free,
                    "room_observed": it.room_observed, "room_free": it.room_free,
                    "trip_quantity_max": it.trip_quantity_max,
                })
            }
            Command::Offer { pawn, terms } => match haul.offer(facts, pawn, terms) {
                Ok(agreement) => json!({ "ok": true, "agreement": agreement.to_string() }),
                Err(refused) => outcome(Err(refused)),
            },
            Command::OfferBack { agreement } => outcome(haul.offer_back(facts, agreement.0)),
            Command::Decline { agreement } => outcome(haul.decline(facts, agreement.0)),
            Command::Retract { agreement } => outcome(haul.retract(facts, agreement.0)),
            Command::Reply { call, answer, terms } => {
                let answer = match (answer.trim().to_lowercase().as_str(), terms) {
                    ("accept", None) => Answer::Accept,
                    ("refuse", None) => Answer::Refuse,
                    ("counter", Some(terms)) => Answer::Counter(terms),
                    ("continue", None) => Answer::Continue,
                    ("withdraw", None) => Answer::Withdraw,
                    _ => Answer::Unusable,
                };
                outcome(haul.reply(facts, call.0, answer))
            }
            Command::Withdraw { pawn } => outcome(haul.withdraw(facts, &pawn)),
            Command::Notice { pawn, salience } => {
                json!({ "ok": haul.notice(facts, &pawn, Cue::Other(salience)) })
            }
            Command::Begin { trip } => json!({ "ok": haul.begin(facts, trip.0) }),
            // The game moves the goods only once it has the answer, and the next command cannot wait.
            Command::PickUp { trip: Written(trip) } => {
                let job = job(haul, trip).filter(|_| haul.pick_up(facts, trip));
                json!({ "ok": job.map(|job| lessen(&mut facts.supply, job.stack, job.quantity)).is_some() })
            }
            Command::Deliver { trip: Written(trip) } => {
                let job = job(haul, trip).filter(|_| haul.deliver(facts, trip));
                json!({ "ok": job.map(|job| lessen(&mut facts.room, job.cell, job.quantity)).is_some() })
            }
            Command::Fail { trip, unreachable } => {
                let failure = if unreachable { Failure::Unreachable } else { Failure::Abandoned };
                haul.fail(facts, trip.0, failure);
                json!({ "ok": true })
            }
            Command::Snapshot { save } => match haul.snapshot(facts, save.as_bytes()) {
                Ok(bytes) => json!({ "ok": true, "snapshot": BASE64_STANDARD.encode(bytes) }),
                Err(error) => outcome(Err(error)),
            },
        }
    }
}

fn set<T>(facts: &mut BTreeMap<String, T>, id: String, value: Option<T>) {
    match value {
        Some(value) => facts.insert(id, value),
        None => facts.remove(&id),
    };
}

fn lessen(units: &mut BTreeMap<String, u32>, id: String, by: u32) {
    let left = units.get(&id).and_then(|units| units.checked_sub(by)).filter(|left| *left > 0);
    set(units, id, left);
}

fn job(haul: &Haul, trip: DispatchId) -> Option<Job<String, String, String>> {
    haul.agreement(trip.agreement)?.job()
}

fn outcome(result: Result<(), impl ToString>) -> Value {
    result.map_or_else(
        |why| json!({ "ok": false, "why": why.to_string() }),
        |()| json!({ "ok": true }),
    )
}
