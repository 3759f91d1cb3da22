//! The flags that say what to search.

use std::num::NonZeroUsize;

use crewlab::{Query, Strategy};
use crewlab_explore::{MaxFaults, Shard};

use crate::flags::Given;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct QueryArgs {
    /// The kinds of fault, or all. Habitats have drop, delay and duplicate (the default), and flip,
    /// outage, crash and block, and by name only, pause and stop. Protocols have drop, duplicate, delay, timeout and crash (the default),
    /// and kill, partition and forge
    #[arg(long, value_name = "K,…", value_delimiter = ',')]
    kinds: Vec<String>,

    /// The most faults in one schedule [default: 2; scenarios: 1]
    #[arg(long, value_name = "N|any")]
    max_faults: Option<MaxFaults>,

    /// The longest delay, outage or block in ticks [habitats: 4], or a scenario's duration such as 60s
    #[arg(long, value_name = "N")]
    max_delay: Option<String>,

    /// No fault strikes after this tick
    #[arg(long, value_name = "TICK")]
    reliable_after: Option<u32>,

    /// Break or prove only these verdicts
    #[arg(long, visible_alias = "verdict", value_name = "ID,…", value_delimiter = ',')]
    verdicts: Vec<String>,

    /// Cover the whole space even after a failure, and count the schedules that fail
    #[arg(long)]
    all: bool,

    /// Habitats and protocols: search longer for the tolerance of each kind, and give it for a broken one too
    #[arg(long)]
    tolerance: bool,

    /// The most counterexamples to report [default: 10, or 1000 with --all]
    #[arg(long, value_name = "N")]
    counterexamples: Option<NonZeroUsize>,

    /// exhaustive (the default, and the only one that proves), guided or random
    #[arg(long, value_name = "S")]
    strategy: Option<Strategy>,

    /// The seed of a guided or random search
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// The most schedules to draw or run, or the most steps where states are merged
    #[arg(long, value_name = "N")]
    budget: Option<u64>,

    /// Search part I of N only; save each part with -o, and join them with --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl QueryArgs {
    pub(crate) fn query(&self, given: &Given) -> Query {
        let mut query = Query::default();
        query.kinds.clone_from(&self.kinds);
        query.max_faults = self.max_faults;
        query.max_delay.clone_from(&self.max_delay);
        query.reliable_after = self.reliable_after;
        query.bounds.clone_from(&given.bounds);
        query.verdicts.clone_from(&self.verdicts);
        query.all = self.all;
        query.tolerance = self.tolerance;
        query.counterexamples = self.counterexamples.map(NonZeroUsize::get);
        query.strategy = self.strategy.unwrap_or_default();
        query.seed = self.seed;
        query.budget = self.budget;
        query.shard = self.shard;
        query
    }
}
