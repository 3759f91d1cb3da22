//! The flags that limit a long search, its progress bar, and Ctrl-C.

use std::num::{NonZeroU16, NonZeroU64};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crewlab_explore::{Count, Limits, Progress};
use indicatif::{ProgressBar, ProgressStyle};

/// The shell's exit code for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Budget")]
pub(crate) struct BudgetArgs {
    /// Give up after this long, and say what was covered
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,

    /// Give up before the search holds more than this many MiB
    #[arg(long, value_name = "MIB", default_value = "2048")]
    memory: NonZeroU64,

    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ThreadArgs {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ThreadArgs {
    pub(crate) fn count(&self) -> Option<usize> {
        self.threads.map(|count| count.get().into())
    }
}

impl BudgetArgs {
    /// These limits, with the time counted from now.
    pub(crate) fn limits(&self) -> Limits {
        let limits = Limits::default().memory_bytes(self.memory.get().saturating_mul(1 << 20));
        let limits = self.seconds.into_iter().fold(limits, Limits::time);
        self.threads.count().into_iter().fold(limits, Limits::threads)
    }

    /// Calls `search` with these limits, and shows its progress on a terminal.
    pub(crate) fn watch<T>(&self, search: impl FnOnce(&Limits) -> T) -> T {
        let bar = bar(1);
        let mut limits = self.limits().cancelled_by(interrupted());
        if !bar.is_hidden() {
            let bar = bar.clone();
            limits = limits.on_progress(move |progress| draw(&bar, progress));
        }
        let result = search(&limits);
        bar.finish_and_clear();
        result
    }
}

/// The limits of a search that ends after `time`, or at Ctrl-C.
pub(crate) fn limits(time: Option<Duration>) -> Limits {
    time.into_iter().fold(Limits::default(), Limits::time).cancelled_by(interrupted())
}

/// It draws only on a terminal.
pub(crate) fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {msg} {elapsed}");
    ProgressBar::new(length).with_style(style.expect("the template is valid"))
}

/// A flag that the first Ctrl-C sets. A second one ends the process.
fn interrupted() -> Arc<AtomicBool> {
    static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    let install = || {
        let flag = Arc::new(AtomicBool::new(false));
        let seen = flag.clone();
        // Without a handler, Ctrl-C still ends the process.
        let _ = ctrlc::set_handler(move || {
            if seen.swap(true, Ordering::Relaxed) {
                std::process::exit(INTERRUPTED);
            }
        });
        flag
    };
    FLAG.get_or_init(install).clone()
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    bar.update(|state| {
        state.set_len(progress.total);
        state.set_pos(progress.done);
    });
    let visited = Count::from(progress.visited);
    bar.set_message(format!("faults: {}, visited: {visited:#}", progress.faults));
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    seconds.ok_or("write a number of seconds, such as 30 or 0.5")
}
