//! Which program each cell runs.

use crewlab_experiment::{CellId, Program, ValidExperiment};

use crate::decision::Prepared;

/// What never changes about a cell during a run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) id: CellId,
    pub(crate) mobile: bool,
    program: u32,
}

/// Every cell that can ever live, and each distinct program once.
#[derive(Clone, Debug)]
pub(crate) struct Crew {
    members: Vec<Member>,
    programs: Vec<Prepared>,
    /// How many cells run each program. A search replaces programs without end, so the entry of one
    /// that no cell runs is reused.
    users: Vec<u32>,
}

impl Member {
    pub(crate) const BLANK: Self = Self { id: CellId(0), mobile: false, program: 0 };
}

impl Crew {
    pub(crate) fn new(experiment: &ValidExperiment) -> Self {
        let mut users = vec![0; experiment.programs().len()];
        let members =
            experiment.all_cells().zip(experiment.program_indices()).map(|(cell, &program)| {
                users[program] += 1;
                Member { id: cell.id, mobile: cell.mobile, program: program as u32 }
            });
        let members = members.collect();
        let programs =
            experiment.programs().iter().map(|program| Prepared::new(experiment, program));
        Self { members, programs: programs.collect(), users }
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
        let prepared = Prepared::new(experiment, program);
        if let Some(unused) = self.users.iter().position(|&users| users == 0) {
            self.programs[unused] = prepared;
            return unused;
        }
        self.programs.push(prepared);
        self.users.push(0);
        self.programs.len() - 1
    }

    pub(crate) fn assign(&mut self, cell: usize, entry: usize) {
        let before = std::mem::replace(&mut self.members[cell].program, entry as u32);
        self.users[before as usize] -= 1;
        self.users[entry] += 1;
    }
}
