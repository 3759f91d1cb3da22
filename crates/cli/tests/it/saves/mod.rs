//! `crewlab habitat`.

mod commands;
#[cfg(unix)]
mod hardship;
mod platonik;

use serde_json::Value;

use crate::common::{Lab, Ran};

impl Lab {
    /// `crewlab habitat` with these arguments, in JSON.
    fn habitat(&self, arguments: &str) -> Ran {
        self.run(&format!("--format json habitat {arguments}"))
    }

    /// The report of a command that must work.
    #[track_caller]
    fn report(&self, arguments: &str) -> Value {
        self.habitat(arguments).exits(0).json()
    }

    /// A lab with the save `a`, paused at tick 10 and revision 2.
    fn with_save() -> Self {
        let lab = Self::new();
        lab.report("init a example:ports-calm");
        lab.report("advance a --until 10 --request-id first");
        lab
    }
}

/// `report` as `status` would give it.
fn unaddressed(mut report: Value) -> Value {
    report["request_id"].take();
    report
}
