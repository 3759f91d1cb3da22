//! Which rules have fired in any run of a search.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{Names, ValidExperiment};
use crewlab_trace::Activation;

/// For each cell id, a bit for each rule. The rule that fires follows from a state's key, so the
/// union is the same whichever of several equal states is stepped.
#[derive(Debug)]
pub(super) struct Fired(Vec<AtomicU32>);

impl Fired {
    pub(super) fn new(experiment: &ValidExperiment) -> Self {
        let ids = experiment.all_cells().map(|cell| usize::from(cell.id.0) + 1).max().unwrap_or(0);
        Self((0..ids).map(|_| AtomicU32::new(0)).collect())
    }

    /// A line for each rule of each cell that never fired.
    pub(super) fn never(&self, experiment: &ValidExperiment, names: &Names) -> Vec<String> {
        let mut lines = BTreeMap::new();
        for cell in experiment.all_cells() {
            let fired = self.0[usize::from(cell.id.0)].load(Relaxed);
            let rules = cell.program.rules().iter().enumerate();
            for (index, rule) in rules.filter(|(index, _)| fired & 1 << index == 0) {
                let (who, text) = (names.of(cell.id), names.printer(cell.id).rule(rule));
                lines.insert((cell.id, index), format!("{who}, rule {}: {text}", index + 1));
            }
        }
        lines.into_values().collect()
    }
}

impl Observer for &Fired {
    #[inline]
    fn activation(&mut self, activation: &Activation, _: Effect, _: View<'_>) {
        let Some(rule) = activation.rule else { return };
        let fired = &self.0[usize::from(activation.cell.0)];
        // Reading first keeps threads from fighting over the cache line.
        if fired.load(Relaxed) & 1 << rule == 0 {
            fired.fetch_or(1 << rule, Relaxed);
        }
    }
}
