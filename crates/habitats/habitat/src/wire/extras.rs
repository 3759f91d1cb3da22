//! What version 4 adds to a stored experiment. The order of fields here is frozen.

use crewlab_experiment::{LinkId, Program, Slot, ValidExperiment};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Extras {
    /// The ids of the links that keep order, ascending.
    fifo: Vec<u16>,
    /// For each stored program: a bit for each durable slot, and one for each rule that writes only
    /// on success.
    programs: Vec<(u8, u32)>,
}

impl Extras {
    /// `None` if `world` uses none of these.
    pub(super) fn store(world: &ValidExperiment) -> Option<Self> {
        let mut fifo: Vec<u16> =
            world.all_links().filter(|link| link.fifo).map(|link| link.id.0).collect();
        fifo.sort_unstable();
        let bits = |program: &Program| {
            let durable = program.durable().iter().map(|slot| 1 << slot.get()).sum();
            let rules = program.rules().iter().enumerate();
            (durable, rules.map(|(at, rule)| u32::from(rule.on_success) << at).sum())
        };
        let programs: Vec<(u8, u32)> = world.programs().iter().map(bits).collect();
        (!fifo.is_empty() || programs.iter().any(|&bits| bits != (0, 0)))
            .then_some(Self { fifo, programs })
    }

    pub(super) fn mark_programs(&self, programs: &mut [Program]) {
        for (program, &(durable, on_success)) in programs.iter_mut().zip(&self.programs) {
            let mut rules = program.rules().to_vec();
            (0..u32::BITS)
                .zip(&mut rules)
                .for_each(|(at, rule)| rule.on_success = on_success >> at & 1 == 1);
            let durable = Slot::ALL.into_iter().filter(|slot| durable >> slot.get() & 1 == 1);
            *program = Program::with_durable(rules, Vec::from_iter(durable));
        }
    }

    pub(super) fn is_fifo(&self, link: LinkId) -> bool {
        self.fifo.binary_search(&link.0).is_ok()
    }
}
