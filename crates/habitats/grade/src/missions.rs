//! The list of missions, and the one place that tells them apart.

use std::hash::Hasher;

use crewlab_engine::{Effect, View};
use crewlab_experiment::{Names, Tick, ValidExperiment};
use crewlab_model::Moment;
use crewlab_source::Diagnostic;
use crewlab_trace::{Activation, Signal, SignalOutcome};

use crate::Mission;
use crate::answer::{Answer, AnswerMonitor};
use crate::ark::{Ark, ArkMonitor};
use crate::bloom::{Bloom, BloomMonitor};
use crate::construction::ConstructionMonitor;
use crate::mission::{MissionMonitor, Sieve, Standings};
use crate::ports::{Ports, PortsMonitor};
use crate::words::Reason;

impl Plan {
    pub(crate) fn new(
        mission: &Mission,
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        Ok(match mission {
            Mission::Service => Self::Service(()),
            Mission::Ports(lanes) => Self::Ports(Ports::new(lanes, false, world, names)?),
            Mission::StrictPorts(lanes) => Self::Ports(Ports::new(lanes, true, world, names)?),
            Mission::FirstAnswer(roles) => Self::Answer(Answer::new(roles, world)?),
            Mission::Construction(roles) => Self::Construction(roles.clone()),
            Mission::Ark(roles) => Self::Ark(Ark::new(roles, world, names)?),
            Mission::Bloom(roles) => Self::Bloom(Bloom::new(roles, world, names)?),
        })
    }
}

const PAIRED: &str = "a monitor is used with the grader that made it";

/// Makes enums that pass each call of [`MissionMonitor`] on. A trait object would do, but for
/// having to allocate each of the millions of copies that a search makes.
macro_rules! missions {
    ($($variant:ident($monitor:ty) in $field:ident,)*) => {
        #[derive(Debug)]
        #[allow(clippy::large_enum_variant, reason = "there is one for each grader")]
        pub(crate) enum Plan {
            $($variant(<$monitor as MissionMonitor>::Plan),)*
        }

        #[derive(Clone, Debug)]
        pub(crate) enum AnyMonitor {
            $($variant($monitor),)*
        }

        /// The record of each mission. Those of the others stay empty.
        #[derive(Clone, Debug, Default)]
        pub(crate) struct Records {
            $(pub(crate) $field: <$monitor as MissionMonitor>::Record,)*
        }

        impl Plan {
            pub(crate) fn ids(&self) -> &'static [&'static str] {
                match self { $(Self::$variant(plan) => <$monitor>::ids(plan),)* }
            }

            pub(crate) fn monitor(&self) -> AnyMonitor {
                match self { $(Self::$variant(plan) => AnyMonitor::$variant(<$monitor>::new(plan)),)* }
            }

            pub(crate) fn records(&self) -> Records {
                let none = Records::default();
                match self { $(Self::$variant(plan) => Records { $field: <$monitor>::record(plan), ..none },)* }
            }

            #[inline]
            pub(crate) fn sieve(&self) -> Sieve {
                match self { $(Self::$variant(plan) => <$monitor>::sieve(plan),)* }
            }

            #[inline(always)]
            pub(crate) fn hears(&self, signal: &Signal, outcome: SignalOutcome) -> bool {
                match self { $(Self::$variant(plan) => <$monitor>::hears(plan, signal, outcome),)* }
            }

            pub(crate) fn highlights(&self, records: &Records, view: View<'_>, names: &Names) -> Vec<Moment> {
                match self { $(Self::$variant(plan) => <$monitor>::highlights(plan, &records.$field, view, names),)* }
            }
        }

        impl AnyMonitor {
            #[inline]
            pub(crate) fn signal(
                &mut self, plan: &Plan, signal: &Signal, outcome: SignalOutcome, tick: Tick, records: Option<&mut Records>,
            ) {
                match (self, plan) {
                    $((Self::$variant(it), Plan::$variant(plan)) => {
                        it.signal(plan, signal, outcome, tick, records.map(|all| &mut all.$field))
                    })*
                    _ => unreachable!("{PAIRED}"),
                }
            }

            #[inline]
            pub(crate) fn activation(
                &mut self, plan: &Plan, turn: &Activation, effect: Effect, view: View<'_>, records: Option<&mut Records>,
            ) {
                match (self, plan) {
                    $((Self::$variant(it), Plan::$variant(plan)) => {
                        it.activation(plan, turn, effect, view, records.map(|all| &mut all.$field))
                    })*
                    _ => unreachable!("{PAIRED}"),
                }
            }

            #[inline]
            pub(crate) fn tick_ended(&mut self, plan: &Plan, view: View<'_>, records: Option<&mut Records>) {
                match (self, plan) {
                    $((Self::$variant(it), Plan::$variant(plan)) => {
                        it.tick_ended(plan, view, records.map(|all| &mut all.$field))
                    })*
                    _ => unreachable!("{PAIRED}"),
                }
            }

            pub(crate) fn check_states(&self) -> Standings {
                match self { $(Self::$variant(it) => it.check_states(),)* }
            }

            #[inline]
            pub(crate) fn is_lost(&self) -> bool {
                match self { $(Self::$variant(it) => it.is_lost(),)* }
            }

            pub(crate) fn write_key(&self, plan: &Plan, view: View<'_>, key: &mut impl Hasher) {
                match (self, plan) {
                    $((Self::$variant(it), Plan::$variant(plan)) => it.write_key(plan, view, key),)*
                    _ => unreachable!("{PAIRED}"),
                }
            }

            pub(crate) fn reasons(&self, plan: &Plan, records: &Records, view: View<'_>, names: &Names) -> Vec<Reason> {
                match (self, plan) {
                    $((Self::$variant(it), Plan::$variant(plan)) => it.reasons(plan, &records.$field, view, names),)*
                    _ => unreachable!("{PAIRED}"),
                }
            }
        }
    };
}

missions! {
    Service(()) in service,
    Ports(PortsMonitor) in lanes,
    Answer(AnswerMonitor) in answer,
    Construction(ConstructionMonitor) in construction,
    Ark(ArkMonitor) in ark,
    Bloom(BloomMonitor) in bloom,
}
