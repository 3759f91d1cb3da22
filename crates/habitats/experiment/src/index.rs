//! From declared ids to places in lists.

use crate::Experiment;

const ABSENT: u32 = u32::MAX;

/// For each id of one kind, the position of its first declaration.
#[derive(Clone, Debug)]
pub(crate) struct Positions(Vec<u32>);

impl Positions {
    fn new(ids: impl Iterator<Item = u16> + Clone) -> Self {
        let mut positions = vec![ABSENT; ids.clone().max().map_or(0, |id| usize::from(id) + 1)];
        for (position, id) in (0..).zip(ids) {
            let entry = &mut positions[usize::from(id)];
            *entry = position.min(*entry);
        }
        Self(positions)
    }

    #[inline]
    pub(crate) fn get(&self, id: u16) -> Option<usize> {
        let position = *self.0.get(usize::from(id))?;
        (position != ABSENT).then_some(position as usize)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub(crate) cells: Positions,
    pub(crate) links: Positions,
    pub(crate) sources: Positions,
    pub(crate) depots: Positions,
    pub(crate) beacons: Positions,
    pub(crate) valves: Positions,
    pub(crate) stocks: Positions,
    pub(crate) blueprints: Positions,
}

impl Index {
    pub(crate) fn new(experiment: &Experiment) -> Self {
        Self {
            cells: Positions::new(experiment.all_cells().map(|cell| cell.id.0)),
            links: Positions::new(experiment.all_links().map(|link| link.id.0)),
            sources: Positions::new(experiment.sources.iter().map(|source| source.id.0)),
            depots: Positions::new(experiment.depots.iter().map(|depot| depot.id.0)),
            beacons: Positions::new(experiment.beacons.iter().map(|beacon| beacon.id.0)),
            valves: Positions::new(experiment.valves.iter().map(|valve| valve.id.0)),
            stocks: Positions::new(experiment.stocks().iter().map(|stock| stock.id.0)),
            blueprints: Positions::new(experiment.blueprints().iter().map(|built| built.id.0)),
        }
    }
}
