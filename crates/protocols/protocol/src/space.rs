//! What a search is asked to cover.

use crewlab_explore::{Limits, MaxFaults};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::machine::Faults;
use crate::search::Plan;
use crate::{Description, Error, FaultKind, Name, Network};

/// The most nodes whose every partition is tried.
const PARTITIONED_MAX: usize = 16;

/// The runs that a search speaks of, and how it may save work. A proof stores this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Space {
    /// The kinds of fault that may strike.
    pub kinds: Vec<FaultKind>,
    /// The most faults in one run.
    pub max_faults: MaxFaults,
    /// The nodes that may crash or be killed; all, if there are none.
    pub nodes: Vec<Name>,
    /// The verdicts that matter; all, if there are none.
    pub verdicts: Vec<String>,
    /// Whether to go on after a failure.
    pub all: bool,
    /// The reductions that may be used.
    pub reductions: Vec<Reduction>,
}

/// A way to do less work for the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reduction {
    /// Deliveries that lead to the same state in either order are tried in one.
    CommutingSteps,
    /// States that differ only in which [interchangeable](crate::System::interchangeable) node is which
    /// count as one.
    InterchangeableNodes,
}

impl Default for Space {
    fn default() -> Self {
        Self {
            kinds: FaultKind::USUAL.to_vec(),
            max_faults: MaxFaults::UpTo(2),
            nodes: Vec::new(),
            verdicts: Vec::new(),
            all: false,
            reductions: vec![Reduction::CommutingSteps, Reduction::InterchangeableNodes],
        }
    }
}

impl Space {
    pub(crate) fn plan(&self, description: &Description, limits: &Limits) -> Result<Plan, Error> {
        let nodes = if self.nodes.is_empty() { &description.nodes } else { &self.nodes };
        let mortal = nodes.iter().try_fold(0, |set, name| match description.node(name) {
            Some(node) => Ok(set | 1 << node),
            None => Err(Error::Space(format!(
                "there is no node `{name}`; choose from {}",
                description.nodes.iter().join(", ")
            ))),
        })?;
        if self.kinds.contains(&FaultKind::Partition) && description.nodes.len() > PARTITIONED_MAX {
            return Err(Error::Space(format!(
                "partitions are tried for up to {PARTITIONED_MAX} nodes; leave that kind out"
            )));
        }
        let known = description.verdict_ids();
        let wanted = if self.verdicts.is_empty() { &known } else { &self.verdicts };
        let watched =
            wanted.iter().try_fold(0, |set, id| match known.iter().position(|one| one == id) {
                Some(place) => Ok(set | 1 << place),
                None => Err(crewlab_explore::Error::UnknownVerdict {
                    id: id.clone(),
                    known: known.clone(),
                }),
            })?;
        let has_faults = self.max_faults > MaxFaults::UpTo(0);
        Ok(Plan {
            faults: Faults::new(if has_faults { &self.kinds } else { &[] }, mortal),
            max_faults: self.max_faults,
            watched,
            all: self.all,
            skips_commuting: self.reductions.contains(&Reduction::CommutingSteps),
            swaps_nodes: self.reductions.contains(&Reduction::InterchangeableNodes),
            limits: limits.clone(),
        })
    }

    /// Its kinds, but for those that `description` gives nothing to strike.
    pub(crate) fn real_kinds(&self, description: &Description) -> Vec<FaultKind> {
        self.kinds.iter().copied().filter(|kind| is_real(*kind, description)).collect()
    }

    /// The space in words, for a result to state.
    pub(crate) fn words(&self, description: &Description) -> [(&'static str, String); 4] {
        let tried = self.real_kinds(description);
        let mut untried = FaultKind::ALL
            .into_iter()
            .filter(|kind| is_real(*kind, description) && !tried.contains(kind));
        let network = match description.network {
            Network::Unordered => "unordered: any message may overtake another",
            Network::Fifo => "fifo: each link keeps its order",
        };
        [
            ("kinds", if tried.is_empty() { "none".to_owned() } else { tried.iter().join(", ") }),
            ("not_tried", untried.join(", ")),
            ("nodes_that_may_fail", self.nodes.iter().join(", ")),
            ("network", network.to_owned()),
        ]
    }
}

fn is_real(kind: FaultKind, description: &Description) -> bool {
    kind != FaultKind::Forge || !description.forgeries.is_empty()
}
