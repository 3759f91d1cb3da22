//! `cargo xtask`: parses arguments and calls the chore.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// The chores of the crewlab workspace.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Race other simulators and model checkers, and print the ratios
    Bench {
        /// Only the peers whose name contains this
        #[arg(long, default_value = "")]
        only: String,
    },
    /// Measure time and memory on worlds of growing size
    Capacity {
        /// Measure the workloads of this study instead
        study: Option<String>,
        /// Only the worlds whose name contains this
        #[arg(long, default_value = "")]
        only: String,
    },
    /// Measure one world file, in a process of its own, for `capacity`
    #[command(hide = true)]
    MeasureWorld { file: PathBuf },
    /// Compare with the recorded results of Platonik and WORLDLINE
    Conform {
        /// The directory that holds platonik/, worldline/ and spec/
        shared: PathBuf,
        /// Only the groups whose name contains this
        #[arg(long, default_value = "")]
        only: String,
        /// Only write Platonik's five studies into this directory, ready to run
        #[arg(long, value_name = "DIR")]
        write_studies: Option<PathBuf>,
    },
    /// Show that the cases of a study can be won, and that its controls fail
    Qualify {
        /// A directory of studies/
        name: String,
    },
    /// Run a study under target/, and compare it with its published record
    Study {
        /// A directory of studies/
        name: String,
        /// Replace the published record and report
        #[arg(long)]
        publish: bool,
    },
    /// Recompute all that the published studies claim
    Admit {
        /// A directory of studies/ [default: all]
        name: Option<String>,
    },
    /// Explore, shrink, transfer, report, seal, authorize, and deny a tampered copy
    Demo,
    /// Run the second tier of tests: those that need a browser, Python or minutes of time
    E2e,
    /// Install the command from its packages and from git, and try it in an empty directory
    Install,
    /// Time a click and a save in the live page, on every example
    Lab {
        /// Only the examples whose name or model contains this
        #[arg(long, default_value = "")]
        only: String,
        /// Take the README's picture of the page instead
        #[arg(long)]
        picture: bool,
    },
    /// Measure how fast, and in how much memory, whole spaces of faults are covered
    Proofs {
        /// The directory that holds platonik/
        shared: PathBuf,
    },
    /// Tabulate how many faults of each kind Platonik's ports crews survive
    Tolerance {
        /// The directory that holds platonik/
        shared: PathBuf,
    },
    /// Draw the tutorial's picture again, from a real run
    Picture,
    /// Count the schedules that each way of searching a scenario needs
    Strategies {
        /// The directory that holds worldline/
        shared: PathBuf,
    },
}

fn main() -> ExitCode {
    let done = match Chore::parse() {
        Chore::Bench { only } => xtask::bench::run(&only),
        Chore::Capacity { study: Some(name), .. } => xtask::study::capacity(&name),
        Chore::Capacity { only, .. } => xtask::capacity::run(&only),
        Chore::MeasureWorld { file } => xtask::capacity::measure(&file),
        Chore::Demo => xtask::demo::run(),
        Chore::Conform { shared, write_studies: Some(directory), .. } => {
            xtask::conform::write_studies(&shared, &directory)
        }
        Chore::Conform { shared, only, .. } => xtask::conform::run(&shared, &only),
        Chore::Qualify { name } => xtask::study::qualify(&name),
        Chore::Study { name, publish } => xtask::study::run(&name, publish),
        Chore::Admit { name } => xtask::study::admit(name.as_deref()),
        Chore::E2e => xtask::e2e::run(),
        Chore::Install => xtask::install::run(),
        Chore::Lab { only, picture } => xtask::lab::run(&only, picture),
        Chore::Proofs { shared } => xtask::proofs::measure(&shared),
        Chore::Tolerance { shared } => xtask::proofs::tabulate(&shared),
        Chore::Picture => xtask::picture::run(),
        Chore::Strategies { shared } => xtask::strategies::run(&shared),
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
