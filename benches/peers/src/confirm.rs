//! Request and confirm over lossy links.
//!
//! An asker wants eight requests confirmed, in turn, and retries after four ticks. Each link
//! takes a tick and loses a third of its messages, by a seeded draw that both sides share. A run is
//! set up from its seed, and its answer is how many attempts it took.

use std::cell::Cell;
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::time::Duration;

use crewlab_engine::{Engine, State, activation_key};
use crewlab_experiment::{CellId, Experiment, Fault, Limits, LinkId, Program};
use crewlab_rules::{Action, Rule};
use crewlab_testkit::terse::{beacon, cell, hears, link, relay, remembers, say, slot};
use turmoil::net::UdpSocket;

use crate::Result;
use crate::race::{Race, timed};

const RUNS: u64 = 300;
const WANTED: u8 = 8;
const PERIOD: u32 = 4;
const REQUEST: u16 = 0;
const REPLY: u16 = 1;

fn is_lost(seed: u64, link: u16, attempt: u32) -> bool {
    activation_key(seed << 8, attempt, CellId(link)).is_multiple_of(3)
}

pub fn against_turmoil() -> Result {
    let engine = Engine::new(&world().validate(Limits::CREWLAB)?);
    let all = |run: &mut dyn FnMut(u64) -> u32| {
        timed(|| (1..=RUNS).map(|seed| seed * u64::from(run(seed))).sum())
    };
    let race = Race {
        work: "Request and confirm over lossy links",
        peer: "turmoil",
        units: (RUNS, "run"),
        target: Some(30.0),
        rounds: 9,
    };
    let mut state = engine.start(&mut ());
    race.run(|| all(&mut |seed| ours(&engine, &mut state, seed)), || all(&mut theirs))
}

/// The asker keeps its place in the period in slot 0, and counts confirmations in slot 1.
fn world() -> Experiment {
    let count = (0..WANTED).map(|confirmed| {
        let more = Action::WriteMemory { slot: slot(1), value: confirmed + 1 };
        Rule::new([hears(0), remembers(1, confirmed)], more).remembering(slot(0), 0)
    });
    let keep_time = (0..PERIOD as u8).map(|phase| {
        let action = if phase == 0 { say(true) } else { Action::Wait };
        Rule::new([remembers(0, phase)], action).remembering(slot(0), (phase + 1) % PERIOD as u8)
    });
    let mut world = Experiment::new(3, 3, 1000);
    world.beacons.push(beacon(1, (2, 2), true));
    world.cells.extend([
        cell(0, (0, 0), Program::new(count.chain(keep_time).collect::<Vec<_>>())),
        cell(1, (1, 0), relay()),
    ]);
    world.links.extend([link(REQUEST, 0, 1), link(REPLY, 1, 0)]);
    world
}

fn ours(engine: &Engine, state: &mut State, seed: u64) -> u32 {
    let mut attempts = 0;
    engine.restart(state, &mut ());
    while engine.view(state).cell(CellId(0)).is_some_and(|asker| asker.memory()[1] < WANTED) {
        engine.step(state, &mut ());
        let (tick, sent) = (state.tick(), engine.view(state).pending().next());
        let Some(LinkId(link)) = sent.map(|signal| signal.link) else { continue };
        attempts += u32::from(link == REQUEST);
        if is_lost(seed, link, attempts) {
            engine.strike(state, &Fault::Drop { link: LinkId(link), tick }, &mut ());
        }
    }
    attempts
}

/// A lost message is never handed to turmoil, which spares it work.
fn theirs(seed: u64) -> u32 {
    let tick = Duration::from_millis(1);
    let mut sim = turmoil::Builder::new()
        .rng_seed(seed)
        .min_message_latency(tick)
        .max_message_latency(tick)
        .build();
    sim.host("confirmer", move || async move {
        let (socket, mut attempt) = (UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 9)).await?, [0; 4]);
        loop {
            let (_, asker) = socket.recv_from(&mut attempt).await?;
            if !is_lost(seed, REPLY, u32::from_le_bytes(attempt)) {
                socket.send_to(&attempt, asker).await?;
            }
        }
    });
    let (attempts, confirmer) = (Rc::new(Cell::new(0_u32)), sim.lookup("confirmer"));
    let counter = Rc::clone(&attempts);
    sim.client("asker", async move {
        let (socket, mut confirmed) = (UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 9)).await?, 0);
        while confirmed < WANTED {
            counter.update(|attempt| attempt + 1);
            if !is_lost(seed, REQUEST, counter.get()) {
                socket.send_to(&counter.get().to_le_bytes(), (confirmer, 9)).await?;
            }
            confirmed += u8::from(
                tokio::time::timeout(PERIOD * tick, socket.recv_from(&mut [0; 4])).await.is_ok(),
            );
        }
        Ok(())
    });
    sim.run().expect("the asker finishes");
    attempts.get()
}
