//! The flags that decide a search's course.

use crewlab::{Query, Result};
use crewlab_explore::MaxFaults;
use crewlab_habitat::Habitat;
use crewlab_habitat::family::bounds;
use crewlab_search::{Plan, Variation};
use serde_json::json;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Search")]
pub(super) struct PlanArgs {
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// Also train on these variations of the cases: seeds, links, turns, faults, sparks [default: all but sparks]
    #[arg(long, value_name = "V,…", value_delimiter = ',')]
    vary: Vec<Variation>,

    /// Train on the cases alone
    #[arg(long, conflicts_with = "vary")]
    no_vary: bool,

    /// Populations that search apart [default: 1, or one for each shard]
    #[arg(long, value_name = "N")]
    islands: Option<u32>,

    #[command(flatten)]
    tolerance: ToleranceArgs,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Tolerance")]
struct ToleranceArgs {
    /// Demand a proof that the crew survives any N faults, and give the price of each
    #[arg(long, visible_alias = "max-faults", value_name = "N|any")]
    tolerate: Option<MaxFaults>,

    /// The kinds of fault, as for `explore` [default: drop,delay,duplicate]
    #[arg(long, value_name = "K,…", value_delimiter = ',', requires = "tolerate")]
    kinds: Vec<String>,

    /// Only these links fail, by id or name
    #[arg(long, value_name = "L,…", value_delimiter = ',', requires = "tolerate")]
    links: Vec<String>,

    /// Only these cells crash or are blocked, by id or name
    #[arg(long, value_name = "C,…", value_delimiter = ',', requires = "tolerate")]
    cells: Vec<String>,

    /// The longest delay, outage or block in ticks [default: 4]
    #[arg(long, value_name = "N", requires = "tolerate")]
    max_delay: Option<String>,

    /// No fault strikes after this tick
    #[arg(long, value_name = "TICK", requires = "tolerate")]
    reliable_after: Option<u32>,
}

impl PlanArgs {
    pub(super) fn plan(&self, first_case: &Habitat, shards: u32) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.seed = self.seed;
        plan.islands = self.islands.unwrap_or(shards);
        if self.no_vary || !self.vary.is_empty() {
            plan.vary.clone_from(&self.vary);
        }
        if self.tolerance.tolerate.is_some() {
            plan.tolerance = Some(bounds(first_case, &self.tolerance.query())?);
        }
        Ok(plan)
    }
}

impl ToleranceArgs {
    /// What `explore` would be asked for the same faults.
    fn query(&self) -> Query {
        let mut query = Query::default();
        query.max_faults = self.tolerate;
        query.kinds.clone_from(&self.kinds);
        query.bounds.insert("links".to_owned(), json!(self.links));
        query.bounds.insert("cells".to_owned(), json!(self.cells));
        query.max_delay.clone_from(&self.max_delay);
        query.reliable_after = self.reliable_after;
        query
    }
}
