//! Running a search within its budget, with a progress bar and checkpoints.

use std::path::Path;
use std::time::Duration;

use crewlab::Result;
use crewlab_search::{Budget, Search};
use crewlab_source::grouped;

use crate::budget::{ThreadArgs, bar, limits, seconds};
use crate::outputs::write_file;

const TIME_DEFAULT: Duration = Duration::from_secs(60);

/// The most that a killed search loses.
const CHECKPOINT_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Budget")]
pub(super) struct BudgetArgs {
    /// Stop after this long [default: 60, unless --evaluations is given]
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,

    /// Stop at this many candidates in all, which gives the same result on any machine
    #[arg(long, value_name = "N")]
    evaluations: Option<u64>,

    #[command(flatten)]
    threads: ThreadArgs,
}

impl BudgetArgs {
    pub(super) fn drive(&self, search: &mut Search, checkpoint: Option<&Path>) -> Result<()> {
        let time = self.seconds.or(self.evaluations.is_none().then_some(TIME_DEFAULT));
        let bar = bar(1000);
        let mut saved_at = Duration::ZERO;
        let ran = search.run(&self.budget(time), |search| {
            let (elapsed, evaluations) = (bar.elapsed(), search.evaluations());
            let by_time = time.map_or(0.0, |time| elapsed.div_duration_f64(time));
            let by_count = self.evaluations.map_or(0.0, |all| evaluations as f64 / all as f64);
            let best = search.best_work().map_or("none".into(), grouped);
            bar.set_message(format!("best: {best}, evaluations: {}", grouped(evaluations)));
            bar.set_position((by_time.max(by_count) * 1000.0) as u64);
            if let Some(path) = checkpoint.filter(|_| elapsed >= saved_at + CHECKPOINT_EVERY) {
                // A full disk should not end the search. The last write reports it.
                let _ = write_file(path, search.checkpoint().to_json().as_bytes());
                saved_at = elapsed;
            }
        });
        bar.finish_and_clear();
        Ok(ran?)
    }

    fn budget(&self, time: Option<Duration>) -> Budget {
        let budget = Budget::default().limits(limits(time));
        let budget = self.evaluations.into_iter().fold(budget, Budget::evaluations);
        self.threads.count().into_iter().fold(budget, Budget::threads)
    }
}
