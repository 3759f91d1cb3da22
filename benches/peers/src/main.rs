//! Races crewlab against its peers. `cargo xtask bench` sets up and runs this.

#[cfg(feature = "stateright")]
mod commit;
#[cfg(feature = "turmoil")]
mod confirm;
mod race;
mod squads;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

type Contest = (&'static str, fn() -> Result);

const CONTESTS: &[Contest] = &[
    ("rust", squads::against_plain_rust),
    ("scale", squads::against_a_small_crew),
    #[cfg(feature = "krabmaga")]
    ("krabmaga", squads::against_krabmaga),
    ("mesa", squads::against_mesa),
    #[cfg(feature = "turmoil")]
    ("turmoil", confirm::against_turmoil),
    #[cfg(feature = "stateright")]
    ("stateright", commit::against_stateright),
];

fn main() -> Result {
    let only = std::env::args().nth(1).unwrap_or_default();
    let chosen: Vec<_> = CONTESTS.iter().filter(|(name, _)| name.contains(&only)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = CONTESTS.iter().map(|(name, _)| *name).collect();
        return Err(format!("no peer is called `{only}`; there are {}", names.join(", ")).into());
    }
    race::print_head();
    chosen.iter().try_for_each(|(_, contest)| contest())
}
