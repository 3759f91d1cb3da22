//! A game with its own map, ids and save file, which embeds the coordinator.
//!
//! The map is a lane with a mill and a bakery on it. The donkey takes a few frames to think, haggles,
//! and sets off. Halfway down the lane the game is saved, thrown away and loaded again.

use std::error::Error;

use crewlab_haul::{
    Answer, CallId, Coordinator, End, Event, Job, Limits, Needs, Terms, Tick, World,
};
use serde::{Deserialize, Serialize};

/// Places are metres along the lane, and animals go by name.
type Haul = Coordinator<String, i32, i32>;

const MILL: i32 = 2;
const BAKERY: i32 = 9;
const BAKERY_SACKS_MAX: u32 = 40;

#[derive(Default, Serialize, Deserialize)]
struct Lane {
    frame: Tick,
    /// Sacks of flour, by place.
    sacks: std::collections::BTreeMap<i32, u32>,
    donkey_at: i32,
    load: u32,
    job: Option<Job<String, i32, i32>>,
    /// A question that the donkey is chewing on: the call, the sacks asked for, and when it is done.
    thinking: Option<(CallId, u32, Tick)>,
}

impl World<String, i32, i32> for Lane {
    fn now(&self) -> Tick {
        self.frame
    }

    fn supply(&self, place: &i32) -> u32 {
        self.sacks.get(place).copied().unwrap_or(0)
    }

    fn room(&self, place: &i32) -> u32 {
        if *place == BAKERY { BAKERY_SACKS_MAX - self.supply(place) } else { 0 }
    }

    fn needs(&self, _animal: &String) -> Needs {
        Needs::new(90, 90)
    }
}

fn terms(quantity: u32) -> Terms<i32, i32> {
    Terms { stack: MILL, cell: BAKERY, quantity, trips: 2, time_limit: 600 }
}

/// One frame. Nothing in it waits for anything.
fn frame(lane: &mut Lane, haul: &mut Haul) -> Result<Option<End>, Box<dyn Error>> {
    lane.frame += 1;
    haul.advance(lane);
    if let Some((call, sacks, _)) = lane.thinking.take_if(|&mut (.., done)| done <= lane.frame) {
        let answer = if sacks > 6 { Answer::Counter(terms(6)) } else { Answer::Accept };
        println!("{:3}  asked for {sacks} sacks a trip, the donkey says {answer:?}", lane.frame);
        if let Err(discarded) = haul.reply(lane, call, answer) {
            println!("{:3}  that does not count: {discarded}", lane.frame);
        }
    }
    walk(lane, haul);
    let mut ended = None;
    while let Some(event) = haul.poll() {
        match event {
            Event::Ask { call, terms, .. } => {
                lane.thinking = Some((call, terms.quantity, lane.frame + 3))
            }
            Event::Cancel(_) => lane.thinking = None,
            Event::Countered { agreement, .. } => haul.offer_back(lane, agreement)?,
            Event::Dispatch(job) if haul.begin(lane, job.id) => lane.job = Some(job),
            Event::Stop { trip, .. } if lane.job.as_ref().is_some_and(|job| job.id == trip) => {
                lane.job = None;
                *lane.sacks.entry(lane.donkey_at).or_default() += std::mem::take(&mut lane.load);
            }
            Event::Ended { end, .. } => ended = Some(end),
            _ => {}
        }
    }
    Ok(ended)
}

fn walk(lane: &mut Lane, haul: &mut Haul) {
    let Some(job) = lane.job.clone() else { return };
    let goal = if lane.load == 0 { job.stack } else { job.cell };
    if lane.donkey_at != goal {
        lane.donkey_at += (goal - lane.donkey_at).signum();
    } else if lane.load == 0 {
        if haul.pick_up(lane, job.id) {
            *lane.sacks.entry(goal).or_default() -= job.quantity;
            lane.load = job.quantity;
        }
    } else if haul.deliver(lane, job.id) {
        *lane.sacks.entry(goal).or_default() += std::mem::take(&mut lane.load);
        lane.job = None;
        println!("{:3}  trip {} is delivered", lane.frame, job.id);
    }
}

/// The game's own bytes, and the snapshot that belongs with them.
fn save(lane: &Lane, haul: &Haul) -> Result<(Vec<u8>, Vec<u8>), Box<dyn Error>> {
    let game = postcard::to_stdvec(lane)?;
    let snapshot = haul.snapshot(lane, &game)?;
    Ok((game, snapshot))
}

fn load(game: &[u8], snapshot: &[u8]) -> Result<(Lane, Haul), Box<dyn Error>> {
    let lane: Lane = postcard::from_bytes(game)?;
    let haul = Haul::restore(&lane, game, snapshot)?;
    Ok((lane, haul))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut lane = Lane { sacks: [(MILL, 30)].into(), ..Lane::default() };
    let mut haul = Haul::new(Limits::default());
    let (_, old_snapshot) = save(&lane, &haul)?;

    haul.offer(&lane, "Dapple".to_owned(), terms(10))?;
    while lane.load == 0 || lane.donkey_at < 5 {
        frame(&mut lane, &mut haul)?;
    }
    let (game, snapshot) = save(&lane, &haul)?;
    println!("{:3}  saved with {} sacks on the donkey's back", lane.frame, lane.load);
    drop((lane, haul));

    let refusal = load(&game, &old_snapshot).err().ok_or("an old snapshot was accepted")?;
    println!("     an older snapshot is refused: {refusal}");
    let (mut lane, mut haul) = load(&game, &snapshot)?;
    let end = loop {
        if let Some(end) = frame(&mut lane, &mut haul)? {
            break end;
        }
    };
    println!("{:3}  the agreement is {end}", lane.frame);
    assert_eq!((end, lane.supply(&MILL), lane.supply(&BAKERY)), (End::Fulfilled, 18, 12));
    assert_eq!(haul.calls_made(), 2, "loading asked nobody anything");
    Ok(())
}

#[test]
fn the_game_restores_in_the_middle_of_a_trip() {
    main().unwrap();
}
