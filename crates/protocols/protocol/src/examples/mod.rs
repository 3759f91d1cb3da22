//! Small protocols, each sound and also with a mistake that is easy to make.
//!
//! ```
//! use crewlab_protocol::{Search, examples};
//!
//! let example = examples::named("payment-fresh-key").unwrap();
//! let found = Search::new(&(example.build)()).explore().unwrap();
//! assert_eq!(found.counterexamples[0].cause, ["crash"]);
//! ```

mod commit;
mod failover;
mod handoff;
mod lease;
mod paxos;
mod payment;
mod raft;

use serde::Serialize;

use self::commit::InDoubt;
use self::failover::Heartbeat;
use self::handoff::{Handoff, Labels, Notes};
use self::lease::Fence;
use self::paxos::Promise;
use self::payment::Key;
use self::raft::Vote;
use crate::{Context, Node, System};

/// A protocol that is built in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example {
    /// What follows `example:` on the command line.
    pub name: &'static str,
    /// What it shows, in one line.
    pub about: &'static str,
    /// The flags of `crewlab explore` that show it; often none.
    pub flags: &'static str,
    /// Makes it.
    pub build: fn() -> System,
}

/// The example called `name`, if there is one.
pub fn named(name: &str) -> Option<&'static Example> {
    ALL.iter().find(|example| example.name == name)
}

/// A dishonest carrier can make messages up, and lose, repeat or hold back the true ones.
const LIES: &str = "--kinds forge,drop,duplicate,delay";

/// Every example. Each protocol comes first as it should be, and then with its mistakes.
pub const ALL: &[Example] = &[
    Example {
        name: "payment",
        about: "A checkout stores its idempotency key, and a card is charged once across crashes",
        flags: "",
        build: || payment::system(Key::OnDisk),
    },
    Example {
        name: "payment-fresh-key",
        about: "The checkout draws a new key after a crash, and the card is charged twice",
        flags: "",
        build: || payment::system(Key::InMemory),
    },
    Example {
        name: "lease",
        about: "A lock whose lease can run out, with fencing tokens on reads and writes",
        flags: "",
        build: || lease::system(Fence::ReadsAndWrites),
    },
    Example {
        name: "lease-unfenced",
        about: "With no fencing, two clerks take the same ticket",
        flags: "",
        build: || lease::system(Fence::Nothing),
    },
    Example {
        name: "lease-half-fenced",
        about: "Fencing the writes alone is not enough",
        flags: "",
        build: || lease::system(Fence::Writes),
    },
    Example {
        name: "failover",
        about: "A standby takes over when heartbeats stop, and no invoice number is used twice",
        flags: "--kinds drop,duplicate,delay,timeout,crash,kill,partition --nodes primary",
        build: || failover::system(Heartbeat::AsksFirst),
    },
    Example {
        name: "failover-split-brain",
        about: "The primary does not wait for the standby, and both use one number",
        flags: "--kinds partition",
        build: || failover::system(Heartbeat::TellsAfter),
    },
    Example {
        name: "commit",
        about: "Two-phase commit between a coordinator and two shards",
        flags: "",
        build: || commit::system(InDoubt::AsksAgain),
    },
    Example {
        name: "commit-blocked",
        about: "The same holds its locks for ever if the coordinator is killed",
        flags: "--kinds kill --nodes coordinator",
        build: || commit::system(InDoubt::AsksAgain),
    },
    Example {
        name: "commit-impatient",
        about: "A shard in doubt gives up, and aborts what the other commits",
        flags: "",
        build: || commit::system(InDoubt::Aborts),
    },
    Example {
        name: "paxos",
        about: "Single-decree Paxos with two proposers and three acceptors",
        flags: "--max-faults 1",
        build: || paxos::system(Promise::OnDisk),
    },
    Example {
        name: "paxos-forgetful",
        about: "An acceptor forgets its promise in a crash, and two values are chosen",
        flags: "",
        build: || paxos::system(Promise::InMemory),
    },
    Example {
        name: "raft",
        about: "Raft's election among three servers, for two terms",
        flags: "",
        build: || raft::system(Vote::OnDisk),
    },
    Example {
        name: "raft-unstored-vote",
        about: "A server votes again after a crash, and a term has two leaders",
        flags: "",
        build: || raft::system(Vote::InMemory),
    },
    Example {
        name: "handoff",
        about: "The ports handoff with numbered sessions, while either side may crash",
        flags: "",
        build: || Handoff::SOUND.system(),
    },
    Example {
        name: "handoff-reset",
        about: "A reset between sessions lets an old message pass for a new one",
        flags: "",
        build: || Handoff::labelled(Labels::Alike),
    },
    Example {
        name: "handoff-reset-fifo",
        about: "A reset is enough on links that keep their order",
        flags: "",
        build: || Handoff::labelled(Labels::Alike).fifo(),
    },
    Example {
        name: "handoff-wraparound",
        about: "Sequence numbers wrap around while an old message is in flight",
        flags: "",
        build: || Handoff::labelled(Labels::Modulo(2)),
    },
    Example {
        name: "handoff-wraparound-fifo",
        about: "One bit is enough on links that keep their order",
        flags: "",
        build: || Handoff::labelled(Labels::Modulo(2)).fifo(),
    },
    Example {
        name: "handoff-any-id",
        about: "Arbitrary ids, with a courier that remembers them all",
        flags: "",
        build: || Handoff::labelled(Labels::Arbitrary { remembered: usize::MAX }),
    },
    Example {
        name: "handoff-last-id",
        about: "Arbitrary ids, with a courier that remembers only the last",
        flags: "",
        build: || Handoff::labelled(Labels::Arbitrary { remembered: 1 }),
    },
    Example {
        name: "handoff-signed",
        about: "A dishonest adapter can do no harm if each side checks who wrote a message",
        flags: LIES,
        build: || Handoff::SOUND.with_liar("adapter"),
    },
    Example {
        name: "handoff-unsigned",
        about: "A dishonest adapter makes up orders and confirmations",
        flags: LIES,
        build: || Handoff { checks_author: false, ..Handoff::SOUND }.with_liar("adapter"),
    },
    Example {
        name: "handoff-lying-courier",
        about: "No signature helps when the courier itself confirms what it never did",
        flags: LIES,
        build: || Handoff::SOUND.with_liar("courier"),
    },
    Example {
        name: "handoff-forgetful",
        about: "A courier that keeps its notes in memory loses count in a crash",
        flags: "",
        build: || Handoff { notes: Notes::InMemory, ..Handoff::SOUND }.system(),
    },
    Example {
        name: "handoff-noted-late",
        about: "A courier crashes between the handoff and its note of it",
        flags: "",
        build: || Handoff { notes: Notes::StoredAfterHandoff, ..Handoff::SOUND }.system(),
    },
];

/// Sends to all at once. If a crash could fall between two of them, their order would matter, and
/// they would not be interchangeable.
fn broadcast<'a, N: Node>(
    me: &mut Context<N>,
    receivers: impl IntoIterator<Item = &'a str>,
    message: impl Serialize,
) {
    me.atomic(|me| receivers.into_iter().for_each(|receiver| me.send(receiver, &message)));
}
