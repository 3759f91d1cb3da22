//! The ark contract, over whole frames.

use crewlab_experiment::*;
use crewlab_grade::ArkRoles;
use crewlab_rules::{Action, BitSource};
use crewlab_trace::Signal;
use crewlab_trace::SignalOutcome::{self, Consumed, Delivered, Queued};

use super::{Trace, end, goes};

#[derive(Debug, PartialEq)]
pub(crate) struct ArkFacts {
    /// The tick, bit and signal of each.
    pub(crate) outputs: Vec<(Tick, bool, u64)>,
    pub(crate) selected: Option<(Tick, bool, u64)>,
    /// The keeper's bit, and whether the payload went by it.
    pub(crate) decision: Option<(Option<bool>, bool)>,
    pub(crate) arithmetic: bool,
    pub(crate) retained: bool,
}

impl Trace<'_> {
    /// The facts, and whether each verdict passes. `crashed` is whether a fault cleared the keeper's
    /// memory just before the decision, which no frame shows.
    pub(crate) fn ark(&self, roles: &ArkRoles, crashed: bool) -> (ArkFacts, [bool; 4]) {
        let memory = |cell| self.world.cell(cell).unwrap().memory;
        let operands = &self.source(roles.operand_source).sparks;
        let payload = self.source(roles.payload_source).sparks[0];
        let a: u8 = operands.iter().enumerate().map(|(at, it)| u8::from(it.bit) << at).sum();
        let (b, tap) = (memory(roles.shifter)[0], usize::from(memory(roles.selector)[2]));
        let wanted = (a + b) >> tap & 1 == 1;
        let on = |outcome: SignalOutcome, link, from, (to, port)| -> Vec<(Tick, &Signal)> {
            let fits = |it: &Signal| it.link == link && goes(it, end(from, 0), to, port);
            self.signals(outcome).filter(|(_, it)| fits(it)).collect()
        };
        let sums = |outcome| on(outcome, roles.sum_link, roles.adder, (roles.selector, 0));
        let (clocks, a_bits, b_bits, outputs) = (
            on(Delivered, roles.clock_link, roles.relay, (roles.shifter, 0)),
            on(Delivered, roles.a_link, roles.forwarder, (roles.adder, 0)),
            on(Delivered, roles.b_link, roles.shifter, (roles.adder, 1)),
            sums(Queued),
        );

        let is_worked_out = |(index, &(tick, output)): (usize, &(Tick, &Signal))| {
            let spark = operands[index];
            let reports = |signals: &[(Tick, &Signal)], at| {
                let report = (at, spark.bit, Some(spark.id));
                signals.iter().any(|(tick, it)| (*tick, it.bit, it.receipt_spark) == report)
            };
            let is_clocked = |&(at, it): &(Tick, &Signal)| {
                at == tick && it.bit == (b >> index & 1 == 1) && reports(&clocks, it.sent_tick)
            };
            output.bit == ((a + b) >> index & 1 == 1)
                && b_bits.iter().any(is_clocked)
                && reports(&a_bits, tick)
                && (self.handoff(roles.clock_courier, roles.operand_depot, spark))
                    .is_some_and(|handed| handed < tick)
        };
        let arithmetic = outputs.len() == 5
            && memory(roles.adder)[0] == 0
            && outputs.iter().enumerate().all(is_worked_out);

        let selected = outputs.get(tap).and_then(|&(sent, output)| {
            let (arrived, _) = sums(Delivered).into_iter().find(|(_, it)| it.sent_tick == sent)?;
            on(Consumed, roles.choice_link, roles.selector, (roles.keeper, 0))
                .into_iter()
                .find(|(_, it)| it.bit == output.bit && it.sent_tick >= arrived)
        });
        let retained = selected.is_some_and(|(tick, it)| {
            tick < roles.hold_from
                && (roles.hold_from..=roles.decide_at).all(|tick| self.holds(roles, tick, it.bit))
        });

        let decision = self.decision(roles, payload, crashed);
        let valve = self.world.valve_index(roles.valve).unwrap();
        let open = self.frames.iter().filter(|frame| frame.state.valves[valve].enabled);
        let depot = Endpoint::Depot { id: roles.payload_depot };
        let is_decided = decision == Some((Some(wanted), true))
            && open.map(|frame| frame.tick).eq([roles.decide_at])
            && self.world.all_links().all(|link| link.from != depot)
            && (self.handoff(roles.payload_courier, roles.payload_depot, payload))
                .is_some_and(|handed| handed < roles.decide_at);

        let brief = |(tick, it): (Tick, &Signal)| (tick, it.bit, it.id);
        let is_selected = selected.is_some_and(|(_, it)| it.bit == wanted);
        let (outputs, selected) = (outputs.into_iter().map(brief).collect(), selected.map(brief));
        (
            ArkFacts { outputs, selected, decision, arithmetic, retained },
            [arithmetic, is_selected, retained, is_decided],
        )
    }

    fn holds(&self, roles: &ArkRoles, tick: Tick, bit: bool) -> bool {
        self.frames.get(tick as usize).is_some_and(|frame| {
            frame.state.links.iter().any(|link| link.id == roles.choice_link && !link.enabled)
                && self.cell(roles.keeper, tick).unwrap().memory[0] == u8::from(bit)
                && !frame.events.contains(&EventBody::ClearMemory { cell: roles.keeper })
                && self.signals(Delivered).all(|(at, it)| (at, it.to_cell) != (tick, roles.keeper))
        })
    }

    fn decision(
        &self,
        roles: &ArkRoles,
        payload: Spark,
        crashed: bool,
    ) -> Option<(Option<bool>, bool)> {
        let tick = roles.decide_at;
        let frame = self.frames.get(tick as usize)?;
        let turn = frame.activations.iter().find(|turn| turn.cell == roles.keeper)?;
        let Action::Route { valve, bit } = turn.action else { return None };
        let is_cleared =
            crashed || frame.events.contains(&EventBody::ClearMemory { cell: turn.cell });
        let bit = match bit {
            BitSource::Constant { value } => Some(value),
            BitSource::Memory { slot } => {
                Some(!is_cleared && self.cell(turn.cell, tick - 1)?.memory[slot.index()] != 0)
            }
            BitSource::Message { port } => (self.signals(Delivered))
                .find(|(at, it)| (*at, it.to_cell, it.to_port) == (tick, turn.cell, port))
                .map(|(_, it)| it.bit),
        };
        let declared = |valve| self.world.valves[self.world.valve_index(valve).unwrap()];
        let (gate, depot) = (declared(valve), self.world.depot_index(roles.payload_depot)?);
        let beacons = self.world.beacons.iter().filter(|it| roles.beacons.contains(&it.id));
        let others = frame.activations.iter().filter(|it| it.success && it.cell != turn.cell);
        let is_crowded = others.into_iter().any(|other| match other.action {
            Action::Route { valve, .. } => declared(valve).depot == roles.payload_depot,
            Action::Drop => beacons.clone().any(|it| it.position == other.position_before),
            _ => false,
        });
        let waiting = self.frames[tick as usize - 1].state.depots[depot].sparks.first();
        let delivered = turn.success
            && (gate.depot, [gate.beacon_zero, gate.beacon_one])
                == (roles.payload_depot, roles.beacons)
            && waiting == Some(&payload)
            && bit.is_some_and(|bit| {
                self.served(payload, roles.beacons[usize::from(bit)]) == Some(tick)
            })
            && !is_crowded;
        (valve == roles.valve).then_some((bit, delivered))
    }
}
