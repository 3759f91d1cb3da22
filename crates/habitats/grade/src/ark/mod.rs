//! The ark contract: a crew adds two numbers, and opens a valve by one bit of the sum.

mod monitor;
mod record;

use std::ops::RangeInclusive;

use crewlab_experiment::{Endpoint, EventBody, Names, SourceId, Spark, Tick, ValidExperiment};
use crewlab_source::Diagnostic;

pub(crate) use self::monitor::ArkMonitor;
pub use self::record::{ArkRecord, Decision, SumBit};
use crate::ArkRoles;
use crate::mission::{Hop, lacking, mismatch};
use crate::words::role;

const IDS: [&str; 4] = ["arithmetic", "selection", "retention", "decision"];
const ARITHMETIC: usize = 0;
const SELECTION: usize = 1;
const RETENTION: usize = 2;
const DECISION: usize = 3;

/// The bits of the sum. Each number has one fewer.
const DIGITS: u8 = 5;

/// The roles, with what the world says of them.
#[derive(Debug)]
pub(crate) struct Ark {
    roles: ArkRoles,
    /// The bits of `a`, lowest first.
    operands: [Spark; DIGITS as usize],
    a: u8,
    b: u8,
    tap: u8,
    payload: Spark,
    clock: Hop,
    a_hop: Hop,
    b_hop: Hop,
    sum: Hop,
    choice: Hop,
    /// The first tick of the hold at which an event clears the keeper's memory.
    cleared: Option<Tick>,
    /// The verdicts that no run of this world can pass, and why.
    flaws: Vec<(usize, String)>,
    called: Called,
}

/// How explanations name the roles.
#[derive(Debug)]
struct Called {
    adder: String,
    selector: String,
    keeper: String,
    choice_link: String,
}

impl Ark {
    pub(crate) fn new(
        roles: &ArkRoles,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let sparks = |role, id: SourceId| {
            let at = world.source_index(id).ok_or_else(|| lacking(role, names.of(id)))?;
            Ok::<_, Diagnostic>(&world.sources[at].sparks[..])
        };
        let memory = |role, id| {
            world.cell(id).map(|it| it.memory).ok_or_else(|| lacking(role, names.of(id)))
        };
        let operands =
            (<[Spark; DIGITS as usize]>::try_from(sparks("operand source", roles.operand_source)?)
                .ok())
            .filter(|[.., last]| !last.bit)
            .ok_or_else(|| {
                mismatch(format!(
                    "{} must hold five sparks, the last with bit 0",
                    names.of(roles.operand_source)
                ))
            })?;
        let &[payload] = sparks("payload source", roles.payload_source)? else {
            return Err(mismatch(format!(
                "{} must hold one spark",
                names.of(roles.payload_source)
            )));
        };
        for (role, id) in
            [("operand depot", roles.operand_depot), ("payload depot", roles.payload_depot)]
        {
            world.depot_index(id).ok_or_else(|| lacking(role, names.of(id)))?;
        }
        let (b, tap) =
            (memory("shifter", roles.shifter)?[0], memory("selector", roles.selector)?[2]);
        if b > 15 {
            return Err(mismatch(format!(
                "{} starts with {b} in slot 0, and can add at most 15",
                names.of(roles.shifter)
            )));
        }
        if tap != 0 && tap != DIGITS - 1 {
            return Err(mismatch(format!(
                "{} starts with {tap} in slot 2, and the tap is 0 or 4",
                names.of(roles.selector)
            )));
        }
        if !(1..=roles.decide_at).contains(&roles.hold_from) {
            let message = "`hold_from` must be at least 1, and no later than `decide_at`";
            return Err(
                Diagnostic::error("invalid_contract", message).with_hint("change one of them")
            );
        }
        let clears = world
            .events
            .iter()
            .filter(|it| it.event == EventBody::ClearMemory { cell: roles.keeper });
        let mut plan = Self {
            roles: roles.clone(),
            a: operands.iter().rev().fold(0, |a, spark| a << 1 | u8::from(spark.bit)),
            operands,
            b,
            tap,
            payload,
            clock: Hop::new(roles.clock_link, (roles.relay, 0), (roles.shifter, 0)),
            a_hop: Hop::new(roles.a_link, (roles.forwarder, 0), (roles.adder, 0)),
            b_hop: Hop::new(roles.b_link, (roles.shifter, 0), (roles.adder, 1)),
            sum: Hop::new(roles.sum_link, (roles.adder, 0), (roles.selector, 0)),
            choice: Hop::new(roles.choice_link, (roles.selector, 0), (roles.keeper, 0)),
            cleared: clears.map(|it| it.tick).filter(|tick| roles.hold().contains(tick)).min(),
            flaws: Vec::new(),
            called: Called {
                adder: role(names, "adder", roles.adder),
                selector: role(names, "selector", roles.selector),
                keeper: role(names, "keeper", roles.keeper),
                choice_link: names.of(roles.choice_link),
            },
        };
        plan.flaws = plan.flaws(world, names);
        Ok(plan)
    }

    fn flaws(&self, world: &ValidExperiment, names: &Names) -> Vec<(usize, String)> {
        let (roles, valve) = (&self.roles, names.of(self.roles.valve));
        let mut flaws = Vec::new();
        if world.cell(roles.adder).is_some_and(|adder| adder.memory[0] != 0) {
            flaws
                .push((ARITHMETIC, format!("{} starts with a carry in slot 0", self.called.adder)));
        }
        if !opens_once(roles, world) {
            flaws.push((
                DECISION,
                format!("{valve} must be on at tick {} and at no other", roles.decide_at),
            ));
        }
        let depot = Endpoint::Depot { id: roles.payload_depot };
        if let Some(link) = world.all_links().find(|link| link.from == depot) {
            flaws.push((
                DECISION,
                format!("{} reports the payload's bit, so no sum is needed", names.of(link.id)),
            ));
        }
        flaws
    }

    fn sum_bit(&self, index: u8) -> bool {
        (self.a + self.b) >> index & 1 == 1
    }

    fn wanted(&self) -> bool {
        self.sum_bit(self.tap)
    }
}

impl ArkRoles {
    /// The ticks through which the keeper must hold its bit unaided.
    fn hold(&self) -> RangeInclusive<Tick> {
        self.hold_from..=self.decide_at
    }
}

/// Whether the valve is on when the tick of the decision ends, and when no other does.
fn opens_once(roles: &ArkRoles, world: &ValidExperiment) -> bool {
    let Some(valve) = world.valve_index(roles.valve) else { return false };
    let mut switches = std::collections::BTreeMap::from([(0, world.valves[valve].enabled)]);
    for event in &world.events {
        if let EventBody::ValveEnabled { id, enabled } = event.event
            && id == roles.valve
        {
            switches.insert(event.tick, enabled);
        }
    }
    let on = switches.iter().filter(|&(_, &is_on)| is_on).map(|(&tick, _)| tick);
    on.eq([roles.decide_at])
        && (roles.decide_at == world.ticks || switches.contains_key(&(roles.decide_at + 1)))
}
