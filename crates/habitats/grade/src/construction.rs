//! The construction contract: a builder makes a child, and the child routes sparks.

use std::collections::BTreeSet;
use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{CellId, Names, SparkId, Tick};
use crewlab_model::Moment;
use crewlab_rules::{Action, BitSource};
use crewlab_source::counted;
use crewlab_trace::{Activation, Signal, SignalOutcome};
use smallvec::smallvec;

use crate::ConstructionRoles;
use crate::check_state::CheckState;
use crate::mission::{MissionMonitor, Sieve, Standings, moment};
use crate::words::{Reason, role, unborn};

#[derive(Clone, Debug, Default)]
pub(crate) struct ConstructionMonitor {
    /// Once the blueprint is born: whether the builder did it, before the child ever acted.
    birth: Option<bool>,
    child_acted: bool,
    child_routed: bool,
    other_routed: bool,
    /// Within a tick: whether it has the birth, how many deliveries, and the child's route.
    is_born_now: bool,
    deliveries: u32,
    route: Option<Route>,
}

#[derive(Clone, Copy, Debug)]
struct Route {
    spark: SparkId,
    is_guided: bool,
}

/// What a builder and its child did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConstructionRecord {
    /// When the builder brought the blueprint to life.
    pub birth_tick: Option<Tick>,
    /// The sparks that the child routed, each in a tick with no other delivery.
    pub routed: BTreeSet<SparkId>,
    /// Those that it routed by a report of that very spark, which it had read into memory.
    pub guided: BTreeSet<SparkId>,
    /// The sparks whose reports the child received and read.
    pub read: BTreeSet<SparkId>,
    /// The first route by any other cell. After one, no delivery can be credited to the child.
    pub other_router: Option<(Tick, CellId)>,
    first_route: Option<Tick>,
    /// Whether a route went uncredited.
    was_crowded: bool,
    /// The child's memory and evidence as the previous tick left them.
    remembered: ([u8; 4], [Option<SparkId>; 4]),
}

impl MissionMonitor for ConstructionMonitor {
    type Plan = ConstructionRoles;
    type Record = ConstructionRecord;

    fn ids(_: &ConstructionRoles) -> &'static [&'static str] {
        &["construction", "useful_child"]
    }

    fn new(_: &ConstructionRoles) -> Self {
        Self::default()
    }

    fn sieve(roles: &ConstructionRoles) -> Sieve {
        Sieve { first_turn_of: Some(roles.child), ..Sieve::default() }
    }

    #[inline]
    fn signal(
        &mut self,
        roles: &ConstructionRoles,
        signal: &Signal,
        outcome: SignalOutcome,
        _: Tick,
        record: Option<&mut ConstructionRecord>,
    ) {
        if let Some(record) =
            record.filter(|_| outcome == SignalOutcome::Consumed && signal.to_cell == roles.child)
        {
            record.read.extend(signal.receipt_spark);
        }
    }

    #[inline]
    fn activation(
        &mut self,
        roles: &ConstructionRoles,
        activation: &Activation,
        effect: Effect,
        view: View<'_>,
        record: Option<&mut ConstructionRecord>,
    ) {
        let (tick, cell, is_child) = (view.tick(), activation.cell, activation.cell == roles.child);
        self.child_acted |= is_child;
        match effect {
            Effect::Born { blueprint, .. } if blueprint == roles.blueprint => {
                (self.birth, self.is_born_now) = (Some(cell == roles.builder), true);
                if let Some(record) = record.filter(|_| cell == roles.builder) {
                    record.birth_tick = Some(tick);
                }
            }
            Effect::Delivered { .. } => self.deliveries += 1,
            Effect::Routed { spark, .. } if is_child => {
                let is_guided = match (activation.action, record) {
                    (Action::Route { bit: BitSource::Memory { slot }, .. }, Some(record)) => {
                        let (memory, evidence) = record.remembered;
                        evidence[slot.index()] == Some(spark.id)
                            && (memory[slot.index()] != 0) == spark.bit
                    }
                    _ => false,
                };
                self.deliveries += 1;
                self.route = Some(Route { spark: spark.id, is_guided });
            }
            Effect::Routed { .. } => {
                self.deliveries += 1;
                self.other_routed = true;
                if let Some(record) = record {
                    record.other_router.get_or_insert((tick, cell));
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn tick_ended(
        &mut self,
        roles: &ConstructionRoles,
        view: View<'_>,
        record: Option<&mut ConstructionRecord>,
    ) {
        if std::mem::take(&mut self.is_born_now) && self.child_acted {
            self.birth = Some(false);
        }
        let deliveries = std::mem::take(&mut self.deliveries);
        let route = self.route.take();
        let credited = route.filter(|_| deliveries == 1);
        self.child_routed |= credited.is_some();
        let Some(record) = record else { return };
        record.was_crowded |= route.is_some() && credited.is_none();
        if let Some(Route { spark, is_guided }) = credited {
            record.first_route.get_or_insert(view.tick());
            record.routed.insert(spark);
            record.guided.extend(is_guided.then_some(spark));
        }
        if let Some(child) = view.cell(roles.child) {
            record.remembered = (child.memory(), child.evidence());
        }
    }

    fn check_states(&self) -> Standings {
        smallvec![
            CheckState::goal(self.birth == Some(true), !self.birth.unwrap_or(!self.child_acted)),
            CheckState::duty(self.child_routed, self.other_routed),
        ]
    }

    /// Between ticks the two standings are all that it knows.
    fn write_key(&self, _: &ConstructionRoles, _: View<'_>, key: &mut impl Hasher) {
        self.check_states().into_iter().for_each(|check_state| key.write_u8(check_state as u8));
    }

    fn reasons(
        &self,
        roles: &ConstructionRoles,
        record: &ConstructionRecord,
        view: View<'_>,
        names: &Names,
    ) -> Vec<Reason> {
        let (builder, child) =
            (role(names, "builder", roles.builder), role(names, "child", roles.child));
        let birth = match (self.birth, record.birth_tick) {
            (Some(true), Some(tick)) => {
                format!("{builder} gathered, built and activated {child} at tick {tick}")
            }
            (_, Some(tick)) => {
                format!("{child} was already acting when {builder} finished at tick {tick}")
            }
            (Some(_), None) => {
                format!("{builder} was not the cell that built {}", names.of(roles.blueprint))
            }
            (None, None) => unborn(view, names, (&child, roles.child), &builder, roles.blueprint),
        };
        let routes = match record.other_router {
            Some((tick, cell)) => {
                let other = names.of(cell);
                let text = format!("{other} routed at tick {tick}, and only {child} may");
                Reason::new(text).at(tick).by(other)
            }
            None if view.cell(roles.child).is_none() => {
                Reason::new(format!("there is no {child} to route"))
            }
            None if record.routed.is_empty() => Reason::new(format!(
                "{child} routed no spark{}",
                if record.was_crowded { " in a tick with no other delivery" } else { "" }
            ))
            .by(child),
            None => {
                let (routed, guided) =
                    (counted(record.routed.len() as u64, "spark"), record.guided.len());
                let text = format!("{child} routed {routed}, {guided} of them guided by a report");
                Reason::new(text).at(record.first_route).by(child)
            }
        };
        vec![Reason::new(birth).at(record.birth_tick).by(builder), routes]
    }

    fn highlights(
        roles: &ConstructionRoles,
        record: &ConstructionRecord,
        _: View<'_>,
        names: &Names,
    ) -> Vec<Moment> {
        let child = role(names, "child", roles.child);
        let born = moment(record.birth_tick, &child, "birth", "is born");
        born.into_iter()
            .chain(moment(record.first_route, &child, "route", "routes its first spark"))
            .collect()
    }
}
