//! From declared ids to places in lists.

use crate::{Experiment, Kind};

const ABSENT: u32 = u32::MAX;

/// Where each id of an experiment, valid or not, is first declared.
#[derive(Clone, Debug)]
pub struct Index([Vec<u32>; Kind::ALL.len()]);

impl Index {
    /// Indexes every kind of id.
    pub fn new(experiment: &Experiment) -> Self {
        Self(Kind::ALL.map(|kind| {
            let ids = experiment.ids(kind);
            let mut positions = vec![ABSENT; ids.iter().max().map_or(0, |&id| usize::from(id) + 1)];
            for (position, id) in (0..).zip(ids) {
                let entry = &mut positions[usize::from(id)];
                *entry = position.min(*entry);
            }
            positions
        }))
    }

    /// The position of `id` among the [`Experiment::ids`] of its kind.
    #[inline]
    pub fn get(&self, kind: Kind, id: u16) -> Option<usize> {
        let position = *self.0[kind as usize].get(usize::from(id))?;
        (position != ABSENT).then_some(position as usize)
    }
}
