//! Races crewlab against its peers. `cargo xtask bench` sets up and runs this.

#[cfg(feature = "stateright")]
mod actors;
#[cfg(feature = "stateright")]
mod apart;
#[cfg(feature = "stateright")]
mod commit;
#[cfg(feature = "turmoil")]
mod confirm;
mod race;
#[cfg(feature = "habitats")]
mod squads;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

type Contest = (&'static str, fn() -> Result);

const CONTESTS: &[Contest] = &[
    #[cfg(feature = "habitats")]
    ("rust", squads::against_plain_rust),
    #[cfg(feature = "habitats")]
    ("scale", squads::against_a_small_crew),
    #[cfg(feature = "krabmaga")]
    ("krabmaga", squads::against_krabmaga),
    #[cfg(feature = "habitats")]
    ("mesa", squads::against_mesa),
    #[cfg(feature = "turmoil")]
    ("turmoil", confirm::against_turmoil),
    #[cfg(feature = "stateright")]
    ("stateright-losses", commit::against_stateright),
    #[cfg(feature = "stateright")]
    ("stateright-commit", || actors::COMMIT.race()),
    #[cfg(feature = "stateright")]
    ("stateright-paxos", || actors::PAXOS.race()),
    #[cfg(feature = "stateright")]
    ("stateright-register", || actors::REGISTER.race()),
    #[cfg(feature = "stateright")]
    (ON_REQUEST, actors::hundred_million),
];

/// It takes minutes and gigabytes, so it runs only when it is named.
const ON_REQUEST: &str = "hundred-million";

fn main() -> Result {
    let only = std::env::args().nth(1).unwrap_or_default();
    let is_chosen =
        |name: &str| if name == ON_REQUEST { name == only } else { name.contains(&only) };
    let chosen: Vec<_> = CONTESTS.iter().filter(|(name, _)| is_chosen(name)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = CONTESTS.iter().map(|(name, _)| *name).collect();
        return Err(format!("no peer is called `{only}`; there are {}", names.join(", ")).into());
    }
    chosen.iter().try_for_each(|(_, contest)| contest())
}
