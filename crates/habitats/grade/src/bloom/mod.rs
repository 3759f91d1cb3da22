//! The bloom contract: builders vary a child, both variants are tried, and a selector keeps one.

mod monitor;
mod record;

use crewlab_engine::View;
use crewlab_experiment::{Cell, Endpoint, Names, Point, Port, Program, Spark, ValidExperiment};
use crewlab_rules::{RULES_MAX, Relative};
use crewlab_source::Diagnostic;
use crewlab_trace::Hash;

pub(crate) use self::monitor::BloomMonitor;
pub use self::record::{BloomRecord, Candidate, Selection, Trip};
use crate::BloomRoles;
use crate::mission::{Hop, lacking};
use crate::words::role;

const IDS: [&str; 4] = ["generated", "trials", "selection", "confirmation"];
const GENERATED: usize = 0;
const TRIALS: usize = 1;
const SELECTION: usize = 2;
const CONFIRMATION: usize = 3;

/// The roles, with what the world says of them.
#[derive(Debug)]
pub(crate) struct Bloom {
    roles: BloomRoles,
    berths: [Berth; 2],
    selector: String,
}

/// Where one variant is built and tried.
#[derive(Debug)]
struct Berth {
    /// The child as its blueprint declares it.
    seed: Cell,
    /// Whether that program is the one that the contract names.
    is_seed: bool,
    home: Point,
    /// The trial parcel, then the confirmation parcel.
    parcels: [Spark; 2],
    /// The source holds those two, in order, and no other.
    is_stocked: bool,
    has_confirmation: bool,
    report: Hop,
    feedback: Hop,
    command: Hop,
    child: String,
    builder: String,
    source: String,
}

impl Bloom {
    pub(crate) fn new(
        roles: &BloomRoles,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        if roles.edited_rules.is_empty()
            || roles.edited_rules.iter().any(|&rule| usize::from(rule) >= RULES_MAX)
        {
            return Err(Diagnostic::error(
                "invalid_contract",
                "`edited_rules` must name some of the child's 32 rules",
            )
            .with_hint("list the rules whose direction the builders choose"));
        }
        let berths = [Berth::new(0, roles, world, names)?, Berth::new(1, roles, world, names)?];
        Ok(Self { roles: roles.clone(), berths, selector: role(names, "selector", roles.selector) })
    }

    /// Why the `born` program of a child is not of the family, given that no other rule was edited.
    fn estrangement(&self, at: usize, born: &Program, view: View<'_>) -> Option<&'static str> {
        let berth = &self.berths[at];
        // A search may have given the blueprint another program since this plan was made.
        let declared = view.cell(berth.seed.id)?.program();
        let is_seed = match *declared == berth.seed.program {
            true => berth.is_seed,
            false => self.roles.is_seed(declared),
        };
        let direction = |&rule: &u8| born.rules().get(usize::from(rule))?.action.direction();
        let mut directions = self.roles.edited_rules.iter().map(direction);
        match directions.next().flatten() {
            _ if !is_seed => {
                Some("its blueprint's program does not have the contract's `seed_hash`")
            }
            None => Some("a rule that the contract names neither moves nor turns"),
            Some(Relative::Forward) => Some("the rule to edit still goes forward"),
            first => directions
                .any(|other| other != first)
                .then_some("its edited rules go different ways"),
        }
    }
}

impl BloomRoles {
    fn is_seed(&self, program: &Program) -> bool {
        self.seed_hash.is_none_or(|hash| hash == Hash::of(program))
    }
}

impl Berth {
    fn new(
        at: usize,
        roles: &BloomRoles,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let lacks = |role, what| lacking(&format!("{role} of berth {at}"), what);
        let (source, depot, blueprint) =
            (roles.sources[at], roles.depots[at], roles.blueprints[at]);
        let source = &world.sources
            [world.source_index(source).ok_or_else(|| lacks("source", names.of(source)))?];
        world.depot_index(depot).ok_or_else(|| lacks("depot", names.of(depot)))?;
        let seed = &world.blueprints()[world
            .blueprint_index(blueprint)
            .ok_or_else(|| lacks("blueprint", names.of(blueprint)))?]
        .body
        .cell;
        let parcels = [roles.trial_parcels[at], roles.confirmation_parcels[at]]
            .map(|id| Spark { id, bit: false });
        Ok(Self {
            seed: seed.clone(),
            is_seed: roles.is_seed(&seed.program),
            home: source.position,
            parcels,
            is_stocked: source.sparks == parcels,
            has_confirmation: source.sparks.contains(&parcels[1]),
            report: Hop {
                link: roles.report_links[at],
                from: Endpoint::Depot { id: depot },
                to: (roles.relay, Port::ALL[at]),
            },
            feedback: Hop::new(roles.feedback_links[at], (roles.relay, at), (roles.selector, at)),
            command: Hop::new(
                roles.command_links[at],
                (roles.selector, at),
                (roles.children[at], 0),
            ),
            child: role(names, "child", roles.children[at]),
            builder: role(names, "builder", roles.builders()[at]),
            source: names.of(source.id),
        })
    }
}
