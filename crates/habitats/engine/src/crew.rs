//! Which program each cell runs.

use crewlab_experiment::{CellId, Program, ValidExperiment};
use crewlab_net::Wiring;

use crate::decision::Prepared;

/// What never changes about a cell during a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) id: CellId,
    /// There is at most one entry for each cell, and one being replaced.
    program: u16,
}

/// Every cell that can ever live, and each distinct program once.
#[derive(Clone, Debug)]
pub(crate) struct Crew {
    members: Vec<Member>,
    programs: Vec<Prepared>,
    /// How many cells run each program. A search replaces programs without end, so the entry of one
    /// that no cell runs is reused.
    users: Vec<u32>,
    /// The most links that one action can be charged for.
    links_max: u64,
}

impl Member {
    pub(crate) const BLANK: Self = Self { id: CellId(0), program: 0 };
}

impl Crew {
    pub(crate) fn new(experiment: &ValidExperiment, wiring: &Wiring) -> Self {
        let bodies = experiment.blueprints().iter().map(|plan| plan.body.links.len() as u64);
        let links_max = bodies.fold(wiring.widest_fan(), u64::max);
        let mut users = vec![0; experiment.programs().len()];
        let members =
            experiment.all_cells().zip(experiment.program_indices()).map(|(cell, &program)| {
                users[program] += 1;
                Member { id: cell.id, program: program as u16 }
            });
        let members = members.collect();
        let programs = experiment
            .programs()
            .iter()
            .map(|program| Prepared::new(experiment, program, links_max));
        Self { members, programs: programs.collect(), users, links_max }
    }

    #[inline]
    pub(crate) fn members(&self) -> &[Member] {
        &self.members
    }

    #[inline]
    pub(crate) fn member(&self, cell: usize) -> Member {
        self.members[cell]
    }

    #[inline]
    pub(crate) fn prepared(&self, member: Member) -> &Prepared {
        &self.programs[member.program as usize]
    }

    pub(crate) fn program(&self, cell: usize) -> &Program {
        self.prepared(self.member(cell)).program()
    }

    /// Stores `program`, and gives the entry to [`assign`](Self::assign).
    pub(crate) fn prepare(&mut self, experiment: &ValidExperiment, program: &Program) -> usize {
        let prepared = Prepared::new(experiment, program, self.links_max);
        if let Some(unused) = self.users.iter().position(|&users| users == 0) {
            self.programs[unused] = prepared;
            return unused;
        }
        self.programs.push(prepared);
        self.users.push(0);
        self.programs.len() - 1
    }

    /// Gives `cell` an entry of its own, which says that it is driven. Nothing may have run yet.
    pub(crate) fn seat(&mut self, experiment: &ValidExperiment, cell: usize, seat: usize) {
        if self.users[usize::from(self.members[cell].program)] > 1 {
            self.programs.push(Prepared::new(experiment, self.program(cell), self.links_max));
            self.users.push(0);
            self.assign(cell, self.programs.len() - 1);
        }
        self.programs[usize::from(self.members[cell].program)].seat = Some(seat);
    }

    pub(crate) fn assign(&mut self, cell: usize, entry: usize) {
        let before = std::mem::replace(&mut self.members[cell].program, entry as u16);
        self.users[before as usize] -= 1;
        self.users[entry] += 1;
    }
}
