//! A model of your own, with crewlab's whole command line. A shop sends a webhook until it hears
//! that it arrived, and the bank must charge exactly once.

use crewlab::*;
use serde::{Deserialize, Serialize};

/// What an input file holds.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Webhook {
    attempts: u64,
    /// Whether the bank remembers that it has charged.
    idempotent: bool,
}

/// What a schedule file holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Fault {
    LoseRequest { attempt: u64 },
    LoseReply { attempt: u64 },
}

impl Webhook {
    fn moments(&self, faults: &[Fault]) -> Vec<Moment> {
        let (mut moments, mut has_charged) = (Vec::new(), false);
        for attempt in 1..=self.attempts {
            let mut tell = |who, event, what| moments.push(Moment::new(attempt, who, event, what));
            tell("shop", "send", "sends the webhook");
            if faults.contains(&Fault::LoseRequest { attempt }) {
                continue;
            }
            if !(self.idempotent && has_charged) {
                tell("bank", "charge", "charges the card");
                has_charged = true;
            }
            if !faults.contains(&Fault::LoseReply { attempt }) {
                tell("shop", "hear", "hears that it arrived");
                break;
            }
        }
        moments
    }
}

impl Model for Webhook {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["once".into()]
    }

    fn horizon(&self) -> u64 {
        self.attempts
    }

    fn run(&self, faults: &[Fault], chain: &mut Chain) -> Result<Report, Rejected> {
        let moments = self.moments(faults);
        moments.iter().for_each(|moment| chain.record(moment.at, moment.event.as_bytes()));
        let charges = moments.iter().filter(|moment| moment.event == "charge").count();
        let explanation = format!("the number of charges is {charges}");
        Ok(Report::new(vec![Verdict::new("once", Outcome::of(charges == 1), explanation)]))
    }

    /// Only after a loss is there another attempt, so only that one is left to strike.
    fn faults(&self, so_far: &[Fault]) -> Vec<Fault> {
        match so_far.len() as u64 + 1 {
            attempt if attempt > self.attempts => Vec::new(),
            attempt => vec![Fault::LoseRequest { attempt }, Fault::LoseReply { attempt }],
        }
    }
}

const EXAMPLE: &str = "kind: webhook\nattempts: 3\nidempotent: false\n";

fn main() -> std::process::ExitCode {
    let family = ModelFamily::<Webhook>::new("webhook")
        .with_timeline(Webhook::moments)
        .with_example("forgetful-bank", "A lost reply makes it charge twice", EXAMPLE);
    crewlab_cli::main(&Crewlab::default().with(family))
}
