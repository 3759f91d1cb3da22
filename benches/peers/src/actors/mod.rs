//! The same protocols as crewlab's nodes and as Stateright's actors: no timers, no faults, and a
//! network that reorders messages and neither loses nor doubles them.

mod ours;
mod theirs;

use crewlab_protocol::monitors::{Answered, Client};
use crewlab_protocol::{Conclusion, Limits, Search, System};

use self::ours::history::WholeHistory;
use self::theirs::Manner;
use crate::race::{Sample, timed};
use crate::{Result, apart};

/// A side plays up to three rounds, but no more once it has taken this many seconds.
const ROUNDS: usize = 3;
const ENOUGH_SECONDS: f64 = 3.0;

/// How much of a protocol there is.
#[derive(Clone, Copy)]
pub struct Size {
    servers: usize,
    /// How many servers must answer. One less breaks the protocol.
    quorum: usize,
    clients: usize,
    /// For each client.
    operations: usize,
}

impl Size {
    /// What a client of the register writes in each operation, or nothing where it reads.
    fn writes(self, client: usize) -> impl Iterator<Item = Option<u8>> {
        (client..client + self.operations)
            .map(move |turn| (turn % 2 == 0).then_some(client as u8 + 1))
    }
}

/// What a search came to.
pub struct Found {
    is_proved: bool,
    states: u64,
}

pub struct Protocol {
    contest: &'static str,
    title: &'static str,
    size: Size,
    ours: fn(Size) -> System,
    theirs: fn(Size, Manner, usize) -> Found,
}

pub const COMMIT: Protocol = Protocol {
    contest: "stateright-commit",
    title: "Two-phase commit, 5 shards",
    size: Size { servers: 5, quorum: 5, clients: 0, operations: 0 },
    ours: ours::commit::system,
    theirs: theirs::commit::check,
};

pub const PAXOS: Protocol = Protocol {
    contest: "stateright-paxos",
    title: "Paxos, 3 servers and 3 clients",
    size: Size { servers: 3, quorum: 2, clients: 3, operations: 1 },
    ours: ours::paxos::system,
    theirs: theirs::paxos::check,
};

pub const REGISTER: Protocol = Protocol {
    contest: "stateright-register",
    title: "Register, 4 replicas and 2 clients",
    size: Size { servers: 4, quorum: 3, clients: 2, operations: 1 },
    ours: ours::register::system,
    theirs: theirs::register::check,
};

/// One way to settle a protocol.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Theirs(Manner),
    /// With no reductions, and with a monitor that tells apart all that Stateright does.
    OursAlike,
    Ours {
        reductions: bool,
    },
}

const fn stateright(is_depth_first: bool, consumes: bool) -> Side {
    Side::Theirs(Manner { is_depth_first, consumes })
}

/// The first three must count the same states. Every row is compared with the first two.
const SIDES: [(&str, Side); 6] = [
    ("Stateright, breadth first", stateright(false, true)),
    ("Stateright, depth first", stateright(true, true)),
    ("crewlab, the same states", Side::OursAlike),
    ("crewlab, reductions off", Side::Ours { reductions: false }),
    ("crewlab, reductions on", Side::Ours { reductions: true }),
    ("Stateright, depth first, skipping no-ops", stateright(true, false)),
];

impl Protocol {
    pub fn race(&self) -> Result {
        if let Some(name) = apart::side() {
            let (_, side) = SIDES.iter().find(|(one, _)| *one == name).ok_or("no such side")?;
            return apart::report(timed(|| proved(&self.settle(self.size, *side)))?);
        }
        // A proof means little unless the same search can fail.
        let broken = Size { quorum: self.size.quorum - 1, ..self.size };
        if let Some((name, _)) = SIDES.iter().find(|(_, side)| self.settle(broken, *side).is_proved)
        {
            return Err(format!("{name} misses that too small a quorum breaks it").into());
        }
        let mut samples: [Vec<(Sample, f64)>; SIDES.len()] = Default::default();
        for _ in 0..ROUNDS {
            for ((name, _), samples) in SIDES.iter().zip(&mut samples) {
                if samples.iter().map(|(one, _)| one.seconds).sum::<f64>() < ENOUGH_SECONDS {
                    samples.push(apart::run(self.contest, name)?);
                }
            }
        }
        let rows = samples.map(median);
        let states = rows.map(|(sample, _)| sample.answer);
        if states.contains(&0) || states[0] != states[1] || states[0] != states[2] {
            return Err(format!("{}: the states proved are {states:?}", self.title).into());
        }
        self.print(&rows);
        Ok(())
    }

    fn settle(&self, size: Size, side: Side) -> Found {
        match side {
            Side::Theirs(manner) => (self.theirs)(size, manner, apart::threads()),
            Side::OursAlike => search(&(self.ours)(size).monitor("history", WholeHistory), false),
            Side::Ours { reductions } => search(&(self.ours)(size), reductions),
        }
    }

    fn print(&self, rows: &[(Sample, f64)]) {
        println!("\n{}, on {} threads:\n", self.title, apart::threads());
        println!("| Search | States | Time | Peak memory | Times sooner | Share of the memory |");
        println!("|---|---|---|---|---|---|");
        for ((name, side), (Sample { seconds, answer }, peak)) in SIDES.iter().zip(rows) {
            let [sooner, share] = match side {
                Side::Theirs(_) => Default::default(),
                _ => [
                    format!(
                        "{:.1}, {:.1}",
                        rows[0].0.seconds / seconds,
                        rows[1].0.seconds / seconds
                    ),
                    format!("{:.2}, {:.2}", peak / rows[0].1, peak / rows[1].1),
                ],
            };
            println!("| {name} | {answer} | {seconds:.3} s | {peak:.0} MiB | {sooner} | {share} |");
        }
        println!("\nRatios are to breadth first, then depth first. The targets are 10 and 0.25.");
    }
}

/// Proves a Paxos of over 100 million states, in which every client is owed its answer.
pub fn hundred_million() -> Result {
    let system = ours::paxos::system(PAXOS.size).node("c4", Client::new("s1", [4, 4, 4]));
    let system = system.monitor("answered", Answered::calls());
    if apart::side().is_some() {
        return apart::report(timed(|| proved(&search(&system, false)))?);
    }
    let (Sample { seconds, answer: states }, peak) = apart::run("hundred-million", "ours")?;
    let verdict = if states >= 100_000_000 && peak <= 8192.0 { "met" } else { "MISSED" };
    println!("Paxos: {states} states proved in {seconds:.0} s and {peak:.0} MiB ({verdict})");
    Ok(())
}

fn search(system: &System, reductions: bool) -> Found {
    let limits = Limits::default().threads(apart::threads()).memory_bytes(8 << 30);
    let search = Search::new(system).max_faults(0).reductions(reductions).limits(limits);
    let found = search.explore().expect("the raced protocols are well formed");
    Found { is_proved: found.result == Conclusion::Proved, states: found.states.unwrap_or(0) }
}

/// The number of states, or 0 if there is no proof.
fn proved(found: &Found) -> u64 {
    if found.is_proved { found.states } else { 0 }
}

/// The round of median time, with the greatest peak of any.
fn median(mut rounds: Vec<(Sample, f64)>) -> (Sample, f64) {
    rounds.sort_by(|one, other| one.0.seconds.total_cmp(&other.0.seconds));
    (rounds[rounds.len() / 2].0, rounds.iter().map(|(_, peak)| *peak).fold(0.0, f64::max))
}
