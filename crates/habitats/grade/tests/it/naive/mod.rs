//! The contracts as their definitions read, over whole frames. It shares nothing with the monitors.

mod ark;
mod bloom;

use std::collections::BTreeSet;

use crewlab_experiment::*;
use crewlab_grade::{AnswerRoles, ConstructionRoles, Lane};
use crewlab_rules::{Action, BitSource};
use crewlab_trace::SignalOutcome::{self, Consumed, Delivered};
use crewlab_trace::{Activation, CellState, Frame, Signal};

pub(crate) use self::ark::ArkFacts;
pub(crate) use self::bloom::BerthFacts;

pub(crate) struct Trace<'a> {
    pub(crate) world: &'a ValidExperiment,
    pub(crate) frames: &'a [Frame],
}

#[derive(Debug, PartialEq)]
pub(crate) struct LaneFacts {
    /// Requested and acknowledged.
    pub(crate) heard: [Option<(Tick, u64)>; 2],
    /// Picked up, accepted and serviced.
    pub(crate) moved: [Option<Tick>; 3],
    /// Custody, acknowledgment, the spare, and safety.
    pub(crate) passed: [bool; 4],
    pub(crate) attempts: [u32; 2],
}

pub(crate) type Milestone = (&'static str, Tick, Option<SparkId>, Option<u64>);

#[derive(Debug, PartialEq)]
pub(crate) struct Built {
    pub(crate) birth_tick: Option<Tick>,
    /// Routed, guided, and reported and read.
    pub(crate) sparks: [BTreeSet<SparkId>; 3],
    pub(crate) other_routed: bool,
}

fn end(id: CellId, port: usize) -> Endpoint {
    Endpoint::Cell { id, port: Port::ALL[port] }
}

fn goes(signal: &Signal, from: Endpoint, to: CellId, port: usize) -> bool {
    (signal.from, signal.to_cell, signal.to_port.index()) == (from, to, port)
}

impl<'a> Trace<'a> {
    fn last(&self) -> &'a Frame {
        self.frames.last().unwrap()
    }

    fn turns(&self, cell: CellId) -> impl Iterator<Item = (Tick, &'a Activation)> + Clone {
        let all = self
            .frames
            .iter()
            .flat_map(|frame| frame.activations.iter().map(|turn| (frame.tick, turn)));
        all.filter(move |(_, turn)| turn.cell == cell)
    }

    fn performed(&self, cell: CellId) -> impl Iterator<Item = (Tick, &'a Activation)> + Clone {
        self.turns(cell).filter(|(_, turn)| turn.success)
    }

    fn signals(&self, outcome: SignalOutcome) -> impl Iterator<Item = (Tick, &'a Signal)> {
        let all = self
            .frames
            .iter()
            .flat_map(|frame| frame.signals.iter().map(|entry| (frame.tick, entry)));
        all.filter(move |(_, entry)| entry.outcome == outcome)
            .map(|(tick, entry)| (tick, &entry.signal))
    }

    fn cell(&self, id: CellId, tick: Tick) -> Option<&'a CellState> {
        self.frames[tick as usize].state.cells.iter().find(|cell| cell.id == id)
    }

    fn cargo(&self, id: CellId, tick: Tick) -> Option<Spark> {
        self.cell(id, tick)?.cargo
    }

    fn source(&self, id: SourceId) -> &'a Source {
        &self.world.sources[self.world.source_index(id).unwrap()]
    }

    /// When `cell` dropped `spark` into `depot`.
    fn handoff(&self, cell: CellId, depot: DepotId, spark: Spark) -> Option<Tick> {
        let place = self.world.depots[self.world.depot_index(depot)?].position;
        let fits = |&(tick, turn): &(Tick, &Activation)| {
            (turn.action, turn.position_before) == (Action::Drop, place)
                && self.cargo(cell, tick - 1) == Some(spark)
        };
        self.performed(cell).find(fits).map(|(tick, _)| tick)
    }

    /// When `spark` reached `beacon`.
    fn served(&self, spark: Spark, beacon: BeaconId) -> Option<Tick> {
        let mut deliveries = self.last().state.delivered.iter();
        deliveries.find(|it| (it.spark, it.beacon) == (spark, beacon)).map(|it| it.tick)
    }

    fn is_forwarded(
        &self,
        sent: &Signal,
        adapter: CellId,
        origin: CellId,
        link: LinkId,
        port: usize,
    ) -> bool {
        let frame = &self.frames[sent.sent_tick as usize];
        let forward = Action::Send {
            port: Port::ALL[port],
            bit: BitSource::Message { port: Port::ALL[port] },
        };
        frame
            .activations
            .iter()
            .any(|turn| turn.cell == adapter && turn.success && turn.action == forward)
            && frame.signals.iter().any(|entry| {
                let came = &entry.signal;
                entry.outcome == Delivered
                    && came.link == link
                    && goes(came, end(origin, 0), adapter, port)
                    && (came.bit, came.receipt_spark) == (sent.bit, sent.receipt_spark)
            })
    }

    pub(crate) fn lane(&self, lane: &Lane) -> LaneFacts {
        let bit = self.world.cell(lane.requester).unwrap().memory[2] == 1;
        let (parcel, spare) = (Spark { id: lane.parcel, bit }, Spark { id: lane.spare, bit });
        let at = self.world.source_index(lane.source).unwrap();
        let (source, depot) = (
            &self.world.sources[at],
            &self.world.depots[self.world.depot_index(lane.depot).unwrap()],
        );
        let ticks = |action, place, had, has| -> Vec<Tick> {
            let fits = |&(tick, turn): &(Tick, &Activation)| {
                (turn.action, turn.position_before) == (action, place)
                    && (self.cargo(lane.courier, tick - 1), self.cargo(lane.courier, tick))
                        == (had, has)
            };
            self.performed(lane.courier).filter(fits).map(|(tick, _)| tick).collect()
        };
        let pickups = ticks(Action::Pickup, source.position, None, Some(parcel));
        let handoffs = ticks(Action::Drop, depot.position, Some(parcel), None);
        let (picked_up, accepted) = (pickups.first().copied(), handoffs.first().copied());
        let is_true = |it: &Signal| {
            it.bit == bit
                && it.receipt_spark == Some(parcel.id)
                && accepted.is_some_and(|tick| it.sent_tick > tick)
        };
        let heard = |port, origin, target, links: [LinkId; 2], echo| {
            let counts = |(_, it): &(Tick, &Signal)| {
                goes(it, end(lane.adapter, port), target, 0)
                    && it.bit == bit
                    && (port == 0 || is_true(it))
                    && (it.link == links[1] || Some(it.link) == echo)
                    && self.is_forwarded(it, lane.adapter, origin, links[0], port)
            };
            self.signals(Consumed).find(counts).map(|(tick, signal)| (tick, signal.id))
        };
        let requested =
            heard(0, lane.requester, lane.courier, lane.request_links, lane.duplicate_request);
        let acknowledged =
            heard(1, lane.courier, lane.requester, lane.ack_links, lane.duplicate_ack);
        let served: Vec<_> =
            self.last().state.delivered.iter().filter(|it| it.spark == parcel).collect();
        let beacon = lane.beacons[usize::from(bit)];

        let custody = source.sparks.first() == Some(&parcel)
            && matches!((requested, &pickups[..], &handoffs[..]), (Some((r, _)), &[p], &[a]) if r < p && p < a);
        let kept = source.sparks.get(1) == Some(&spare)
            && self.frames.iter().all(|frame| frame.state.sources[at].sparks.contains(&spare));
        let entries = self.frames.iter().flat_map(|frame| &frame.signals);
        let truthful = entries
            .filter(|it| it.signal.from == end(lane.courier, 0))
            .all(|it| is_true(&it.signal));
        let single = served.len() <= 1
            && served
                .iter()
                .all(|it| it.beacon == beacon && accepted.is_some_and(|tick| it.tick >= tick));
        let attempts = |cell| {
            let sends = |(_, turn): &(Tick, &Activation)| matches!(turn.action, Action::Send { port, .. } if port.get() == 0);
            self.turns(cell).filter(sends).count() as u32
        };
        LaneFacts {
            heard: [requested, acknowledged],
            moved: [
                picked_up,
                accepted,
                served.iter().find(|it| it.beacon == beacon).map(|it| it.tick),
            ],
            passed: [custody, custody && acknowledged.is_some(), kept, kept && truthful && single],
            attempts: [attempts(lane.requester), attempts(lane.courier)],
        }
    }

    /// What the strict contract adds: nobody fetched unasked, and the requester persisted.
    pub(crate) fn strictly(&self, lane: &Lane) -> [bool; 2] {
        let [requested, acknowledged] =
            self.lane(lane).heard.map(|heard| heard.map(|(tick, _)| tick));
        let bit = self.world.cell(lane.requester).unwrap().memory[2] == 1;
        let parcel = Some(Spark { id: lane.parcel, bit });
        let fetched = self.frames.iter().find_map(|frame| {
            let carrier = frame.state.cells.iter().find(|cell| cell.cargo == parcel)?.id;
            Some((frame.tick, frame.activations.iter().position(|turn| turn.cell == carrier)))
        });
        let asked = requested.map(|tick| {
            (
                tick,
                self.frames[tick as usize]
                    .activations
                    .iter()
                    .position(|turn| turn.cell == lane.courier),
            )
        });
        let until = acknowledged.unwrap_or(Tick::MAX);
        let asks_again = |from: Tick| {
            let sends = |turn: &Activation| matches!(turn.action, Action::Send { port, .. } if port.get() == 0);
            self.turns(lane.requester)
                .any(|(tick, turn)| (from..until).contains(&tick) && sends(turn))
        };
        let persists = |outcome| {
            let wrong = |it: &Signal| {
                (it.to_cell, it.to_port.get()) == (lane.requester, 0) && it.bit != bit
            };
            self.signals(outcome)
                .filter(|&(tick, it)| tick < until && wrong(it))
                .all(|(tick, _)| asks_again(tick))
        };
        [
            fetched.is_none_or(|fetched| asked.is_some_and(|asked| asked < fetched)),
            persists(Consumed) && (acknowledged.is_some() || persists(Delivered)),
        ]
    }

    /// The milestones; and whether keeper, reply and courier did their parts.
    pub(crate) fn answer(&self, roles: &AnswerRoles) -> (Vec<Milestone>, [bool; 3]) {
        let did = |action, when: &dyn Fn(Tick) -> bool| {
            self.performed(roles.builder).any(|(tick, turn)| turn.action == action && when(tick))
        };
        let birth = |child, blueprint| {
            self.last().state.construction.iter().flat_map(|built| &built.births).find(|birth| {
                (birth.body.cell.id, birth.blueprint, birth.parent)
                    == (child, blueprint, roles.builder)
                    && did(Action::GatherMaterial { stock: roles.stock }, &|tick| {
                        tick <= birth.tick
                    })
                    && did(Action::Build { blueprint }, &|tick| tick < birth.tick)
                    && did(Action::Activate { blueprint }, &|tick| tick == birth.tick)
            })
        };
        let (keeper, reply) = (
            birth(roles.keeper, roles.keeper_blueprint),
            birth(roles.reply, roles.reply_blueprint),
        );
        let supplied = self.frames.iter().map(|frame| &frame.state).find(|state| {
            let mut beacons = state.beacons.iter().zip(&self.world.beacons);
            state.delivered.len() == self.world.sparks().count()
                && beacons.all(|(it, plan)| {
                    it.delivered >= plan.required_deliveries && it.charge > 0 && !it.exhausted
                })
        });
        let last = supplied.and_then(|state| state.delivered.last());
        let contact = last.and_then(|last| {
            let about =
                |it: &Signal| (it.bit, it.receipt_spark) == (last.spark.bit, Some(last.spark.id));
            let over = |it: &Signal, link, from, to| {
                it.link == link && goes(it, end(from, 0), to, 0) && about(it)
            };
            self.signals(Consumed).find(|&(tick, sent)| {
                tick > last.tick
                    && over(sent, roles.return_link, roles.reply, roles.receiver)
                    && (self.signals(Delivered)).any(|(tick, it)| {
                        tick <= sent.sent_tick
                            && over(it, roles.incoming_link, roles.relay, roles.reply)
                    })
            })
        });
        let spark = last.map(|last| last.spark.id);
        let all = [
            keeper.map(|birth| ("keeper_born", birth.tick, None, None)),
            reply.map(|birth| ("reply_born", birth.tick, None, None)),
            last.map(|last| ("crew_supplied", last.tick, spark, None)),
            contact.map(|(tick, signal)| ("matching_reply", tick, spark, Some(signal.id))),
        ];
        let mut milestones: Vec<Milestone> = all.into_iter().flatten().collect();
        milestones.sort_by_key(|milestone| milestone.1);

        let stock = self.world.stocks().iter().find(|stock| stock.id == roles.stock);
        let stocked = |token| stock.is_some_and(|stock| stock.units.contains(&token));
        let routed = keeper.zip(last).is_some_and(|(birth, last)| {
            let on_beacon =
                |place| self.world.beacons.iter().any(|beacon| beacon.position == place);
            let turns =
                self.frames[last.tick as usize].activations.iter().filter(|turn| turn.success);
            let mut delivering = turns.filter(|turn| {
                matches!(turn.action, Action::Route { .. })
                    || (turn.action == Action::Drop && on_beacon(turn.position_before))
            });
            let is_keepers = |turn: &Activation| {
                turn.cell == roles.keeper
                    && matches!(turn.action, Action::Route { valve, .. } if valve == roles.valve)
            };
            stocked(birth.material) && birth.tick < last.tick && delivering.all(is_keepers)
        });
        let replied = reply.zip(contact).is_some_and(|(birth, (_, sent))| {
            stocked(birth.material) && sent.sent_tick > birth.tick
        });
        let carried = last.is_some_and(|last| {
            self.performed(roles.courier).any(|(tick, turn)| {
                (turn.action, self.cargo(roles.courier, tick - 1))
                    == (Action::Drop, Some(last.spark))
                    && self.world.depots.iter().any(|depot| depot.position == turn.position_before)
            })
        });
        (milestones, [routed, replied, carried])
    }

    /// The record, and whether the construction passed.
    pub(crate) fn construction(&self, roles: &ConstructionRoles) -> (Built, bool) {
        let mut births = self.last().state.construction.iter().flat_map(|built| &built.births);
        let birth_tick = births
            .find(|it| (it.blueprint, it.parent) == (roles.blueprint, roles.builder))
            .map(|it| it.tick);
        let passed = birth_tick.is_some_and(|born| {
            let mut deeds = self.performed(roles.builder);
            deeds
                .clone()
                .any(|(tick, it)| tick < born && matches!(it.action, Action::GatherMaterial { .. }))
                && deeds
                    .clone()
                    .any(|(tick, it)| tick < born && matches!(it.action, Action::Build { .. }))
                && deeds
                    .any(|(tick, it)| tick == born && matches!(it.action, Action::Activate { .. }))
                && self.turns(roles.child).all(|(tick, _)| tick > born)
        });
        let by = |outcome, until| -> BTreeSet<SparkId> {
            let seen = self
                .signals(outcome)
                .filter(|&(tick, it)| tick <= until && it.to_cell == roles.child);
            seen.filter_map(|(_, it)| it.receipt_spark).collect()
        };
        let known = |until| &by(Delivered, until) & &by(Consumed, until);
        let (mut routed, mut guided) = (BTreeSet::new(), BTreeSet::new());
        for (tick, turn) in self.performed(roles.child) {
            let Action::Route { bit, .. } = turn.action else { continue };
            let now: Vec<_> =
                self.last().state.delivered.iter().filter(|it| it.tick == tick).collect();
            let [only] = now[..] else { continue };
            routed.insert(only.spark.id);
            if let (BitSource::Memory { slot }, Some(child)) =
                (bit, self.cell(roles.child, tick - 1))
                && child.evidence[slot.index()] == Some(only.spark.id)
                && (child.memory[slot.index()] != 0) == only.spark.bit
                && known(tick).contains(&only.spark.id)
            {
                guided.insert(only.spark.id);
            }
        }
        let mut turns = self.frames.iter().flat_map(|frame| &frame.activations);
        let other_routed = turns.any(|it| {
            it.success && it.cell != roles.child && matches!(it.action, Action::Route { .. })
        });
        (Built { birth_tick, sparks: [routed, guided, known(Tick::MAX)], other_routed }, passed)
    }
}
