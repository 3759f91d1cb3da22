//! Finding what cares about a cell, in constant time.

use crewlab_experiment::CellId;

/// For each cell, the entries that were filed under it, in the order they were given.
#[derive(Clone, Debug)]
pub(crate) struct ByCell<T> {
    /// Indexed by id: where the cell's entries start. They end where the next cell's start.
    starts: Vec<u32>,
    entries: Vec<T>,
}

impl<T> ByCell<T> {
    pub(crate) fn new(mut filed: Vec<(CellId, T)>) -> Self {
        filed.sort_by_key(|&(cell, _)| cell);
        let mut starts = Vec::new();
        for (position, (cell, _)) in (0..).zip(&filed) {
            starts.resize(usize::from(cell.0) + 1, position);
        }
        starts.push(filed.len() as u32);
        Self { starts, entries: filed.into_iter().map(|(_, entry)| entry).collect() }
    }

    #[inline]
    pub(crate) fn get(&self, cell: CellId) -> &[T] {
        match self.starts.get(usize::from(cell.0)..) {
            Some(&[start, end, ..]) => &self.entries[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_finds_its_own_entries_and_no_others() {
        let table = ByCell::new(vec![(CellId(3), 'a'), (CellId(1), 'b'), (CellId(3), 'c')]);
        let found = [0, 1, 2, 3, 4, 9].map(|id| String::from_iter(table.get(CellId(id))));
        assert_eq!(found, ["", "b", "", "ac", "", ""]);
    }
}
