//! The bloom contract, over whole frames.

use crewlab_experiment::*;
use crewlab_grade::BloomRoles;
use crewlab_rules::{Action, BitSource, Relative};
use crewlab_trace::SignalOutcome::Consumed;
use crewlab_trace::{Birth, Hash, Signal};

use super::{Trace, end, goes};

#[derive(Debug, PartialEq)]
pub(crate) struct BerthFacts {
    /// Born, departed, returned and requested.
    pub(crate) ticks: [Option<Tick>; 4],
    /// Picked up, accepted and serviced.
    pub(crate) trial: [Option<Tick>; 3],
    pub(crate) confirmation: [Option<Tick>; 3],
    /// Changed, of the family, tried and confirmed.
    pub(crate) passed: [bool; 4],
}

/// The tick, the berth and the signal.
pub(crate) type Choice = (Tick, usize, u64);

fn rise<const N: usize>(ticks: [Option<Tick>; N]) -> bool {
    ticks[0].is_some() && ticks.is_sorted_by(|earlier, later| earlier < later)
}

fn parcels(roles: &BloomRoles, at: usize) -> [Spark; 2] {
    [roles.trial_parcels[at], roles.confirmation_parcels[at]].map(|id| Spark { id, bit: false })
}

impl<'a> Trace<'a> {
    /// The facts, and whether each verdict passes.
    pub(crate) fn bloom(&self, roles: &BloomRoles) -> ([BerthFacts; 2], Option<Choice>, [bool; 4]) {
        let (berths, choice) = ([0, 1].map(|at| self.berth(roles, at)), self.choice(roles));
        let [first, second] =
            [0, 1].map(|at| self.birth(roles, at).map(|it| &it.body.cell.program));
        let generated = berths.iter().all(|it| it.passed[0] && it.passed[1]) && first != second;
        let tried = berths.iter().all(|it| it.passed[2])
            && berths.iter().any(|it| rise([it.trial[0], it.trial[1]]));
        let selected = choice.is_some_and(|(tick, winner, _)| {
            let before = |earlier| rise([earlier, Some(tick)]);
            let choices = self.choices(roles);
            tick < roles.gate
                && choices[0] == 0
                && choices[tick as usize..].iter().all(|&it| usize::from(it) == winner + 1)
                && berths.iter().all(|it| before(it.ticks[0]) && before(it.ticks[2]))
                && before(berths[winner].trial[1])
        });
        let confirmed = choice.is_some_and(|(chosen, winner, _)| {
            let [trial, spare] = parcels(roles, 1 - winner);
            let source = self.world.source_index(roles.sources[1 - winner]).unwrap();
            let order =
                Action::Send { port: Port::ALL[winner], bit: BitSource::Constant { value: true } };
            let mut sends = (self.turns(roles.selector))
                .filter(|(_, turn)| matches!(turn.action, Action::Send { .. }));
            berths[winner].passed[3]
                && berths[winner].trial[2].is_some()
                && self.frames.iter().all(|it| it.state.sources[source].sparks.contains(&spare))
                && self.cargo(roles.children[1 - winner], self.last().tick) == Some(trial)
                && sends.all(|(at, turn)| turn.action == order && at >= roles.gate && at > chosen)
        });
        (berths, choice, [generated, tried, selected, confirmed])
    }

    fn birth(&self, roles: &BloomRoles, at: usize) -> Option<&'a Birth> {
        let wanted = (roles.blueprints[at], roles.builders()[at], roles.children[at]);
        let births = &self.last().state.construction.as_ref()?.births;
        births.iter().find(|it| (it.blueprint, it.parent, it.body.cell.id) == wanted)
    }

    fn berth(&self, roles: &BloomRoles, at: usize) -> BerthFacts {
        let (child, source, birth) =
            (roles.children[at], self.source(roles.sources[at]), self.birth(roles, at));
        let seed = self.world.all_cells().find(|cell| cell.id == child).unwrap();
        let at_home =
            || self.performed(child).filter(|(_, it)| it.position_before == source.position);
        let [trial, confirmation] = parcels(roles, at).map(|parcel| {
            let pickup = at_home().find(|&(tick, it)| {
                it.action == Action::Pickup && self.cargo(child, tick) == Some(parcel)
            });
            [
                pickup.map(|(tick, _)| tick),
                self.handoff(child, roles.depots[at], parcel),
                self.served(parcel, roles.beacon),
            ]
        });
        let departed = at_home()
            .find(|&(tick, it)| {
                matches!(it.action, Action::Move { .. }) && rise([trial[0], Some(tick)])
            })
            .map(|(tick, _)| tick);
        let returned = departed.and_then(|left| {
            (left + 1..=self.last().tick).find(|&tick| {
                let it = self.cell(child, tick).unwrap();
                (it.position, it.heading, it.memory[0])
                    == (source.position, seed.heading, roles.resting)
            })
        });
        let is_command = |it: &Signal| {
            it.link == roles.command_links[at]
                && goes(it, end(roles.selector, at), child, 0)
                && it.bit
                && it.sent_tick >= roles.gate
        };
        let requested = self.signals(Consumed).find(|(_, it)| is_command(it)).map(|(tick, _)| tick);
        let is_kin = birth.is_some_and(|birth| {
            let way = |&rule: &u8| {
                birth.body.cell.program.rules().get(usize::from(rule))?.action.direction()
            };
            let ways: Vec<_> = roles.edited_rules.iter().map(way).collect();
            roles.seed_hash.is_none_or(|hash| hash == Hash::of(&seed.program))
                && birth.edits.iter().all(|edit| roles.edited_rules.contains(&edit.rule))
                && ways
                    .iter()
                    .all(|&it| it == ways[0] && it.is_some_and(|it| it != Relative::Forward))
        });
        let born = birth.map(|birth| birth.tick);
        let passed = [
            birth.is_some_and(|birth| birth.body.cell.program != seed.program),
            is_kin,
            source.sparks == parcels(roles, at) && rise([born, trial[0], departed, returned]),
            rise([requested, confirmation[0], confirmation[1], confirmation[2]]),
        ];
        BerthFacts { ticks: [born, departed, returned, requested], trial, confirmation, passed }
    }

    /// The selector's third byte in each frame.
    fn choices(&self, roles: &BloomRoles) -> Vec<u8> {
        self.frames.iter().map(|it| self.cell(roles.selector, it.tick).unwrap().memory[2]).collect()
    }

    fn choice(&self, roles: &BloomRoles) -> Option<Choice> {
        let choices = self.choices(roles);
        let tick = 1 + choices.windows(2).position(|pair| pair[0] == 0 && pair[1] != 0)?;
        let (at, tick) = (usize::from(choices[tick]) - 1, tick as Tick);
        let (port, slot, parcel) =
            (*Port::ALL[..2].get(at)?, Slot::ALL[1], roles.trial_parcels[at]);
        let reports = |link, from, to| {
            self.signals(Consumed).filter(move |(_, it)| {
                it.link == link
                    && goes(it, from, to, at)
                    && (it.bit, it.receipt_spark) == (false, Some(parcel))
            })
        };
        let did = |cell, tick, action| {
            self.performed(cell).any(|(at, turn)| (at, turn.action) == (tick, action))
        };
        let (_, taken) = reports(roles.feedback_links[at], end(roles.relay, at), roles.selector)
            .find(|&(at, _)| at == tick)?;
        let (sent, depot) = (taken.sent_tick, Endpoint::Depot { id: roles.depots[at] });
        let relay = self.cell(roles.relay, sent - 1)?;
        let is_true = did(roles.selector, tick, Action::TakeMessage { port, slot })
            && (self.turns(roles.relay)).any(|(at, it)| {
                (at, it.action) == (sent, Action::Send { port, bit: BitSource::Memory { slot } })
            })
            && (relay.memory[1], relay.evidence[1]) == (0, Some(parcel))
            && reports(roles.report_links[at], depot, roles.relay).any(|(heard, _)| heard < sent);
        is_true.then_some((tick, at, taken.id))
    }
}
