//! The construction contract: a builder makes a child, and the child routes sparks.

use std::collections::BTreeSet;
use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{BlueprintId, CellId, Kind, Names, SparkId, Tick};
use crewlab_model::Moment;
use crewlab_rules::{Action, BitSource, Stage};
use crewlab_source::counted;
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::ConstructionRoles;
use crate::standing::Standing;
use crate::words::{Reason, role};

pub(crate) const IDS: [&str; 2] = ["construction", "useful_child"];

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

impl ConstructionRecord {
    #[inline]
    pub(crate) fn signal(
        &mut self,
        roles: &ConstructionRoles,
        signal: &Signal,
        outcome: SignalOutcome,
    ) {
        if outcome == SignalOutcome::Consumed && signal.to_cell == roles.child {
            self.read.extend(signal.receipt_spark);
        }
    }
}

impl ConstructionMonitor {
    #[inline]
    pub(crate) fn activation(
        &mut self,
        roles: &ConstructionRoles,
        activation: &Activation,
        effect: Effect,
        tick: Tick,
        record: Option<&mut ConstructionRecord>,
    ) {
        let (cell, is_child) = (activation.cell, activation.cell == roles.child);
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
    pub(crate) fn tick_ended(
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

    /// One for each of [`IDS`].
    pub(crate) fn standings(&self) -> [Standing; 2] {
        [
            Standing::goal(self.birth == Some(true), !self.birth.unwrap_or(!self.child_acted)),
            Standing::duty(self.child_routed, self.other_routed),
        ]
    }

    /// Between ticks the two standings are all that it knows.
    pub(crate) fn write_key(&self, key: &mut impl Hasher) {
        self.standings().into_iter().for_each(|standing| key.write_u8(standing as u8));
    }

    pub(crate) fn reasons(
        &self,
        roles: &ConstructionRoles,
        record: &ConstructionRecord,
        view: View<'_>,
        names: &Names,
    ) -> [Reason; 2] {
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
        [Reason::new(birth).at(record.birth_tick).by(builder), routes]
    }
}

pub(crate) fn highlights(
    roles: &ConstructionRoles,
    record: &ConstructionRecord,
    names: &Names,
) -> Vec<Moment> {
    let child = role(names, "child", roles.child);
    let steps = [
        (record.birth_tick, "birth", "is born"),
        (record.first_route, "route", "routes its first spark"),
    ];
    let told = |(tick, event, detail): (Option<Tick>, _, _)| {
        Some(Moment::new(tick?.into(), &child, event, detail))
    };
    steps.into_iter().filter_map(told).collect()
}

/// How far `builder` has got with a child that it has not brought to life.
pub(crate) fn unborn(
    view: View<'_>,
    names: &Names,
    (child, id): (&str, CellId),
    builder: &str,
    blueprint: BlueprintId,
) -> String {
    // A blueprint usually has its child's name.
    let plan = format!(
        "blueprint {}",
        names.name(Kind::Blueprint, blueprint.0).unwrap_or(&blueprint.to_string())
    );
    let why = match view.stage(blueprint) {
        _ if view.experiment().cells.iter().any(|cell| cell.id == id) => {
            "it is there from the start".to_owned()
        }
        None => format!("the world has no {plan}"),
        Some(Stage::Absent) if view.cells().any(|cell| cell.material().is_some()) => {
            format!("material was gathered, but {builder} did not begin {plan}")
        }
        Some(Stage::Absent) => format!("{builder} did not begin {plan}, and holds no material"),
        Some(Stage::Copying | Stage::Wiring) => format!("{plan} was begun, and not finished"),
        Some(Stage::Ready) => format!("{plan} was finished, and not activated"),
        Some(Stage::Born) => format!("{plan} makes another cell"),
    };
    format!("{child} was not built: {why}")
}
