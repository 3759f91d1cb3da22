//! Asks how many lost messages a retrying sender survives.

use crewlab_explore::{Chain, Explorer, Model, Outcome, Rejected, Report, Verdict};

const ATTEMPTS: [u64; 3] = [1, 2, 3];

/// A fault loses one attempt.
struct Retry;

impl Model for Retry {
    type Fault = u64;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["heard".into()]
    }

    fn horizon(&self) -> u64 {
        ATTEMPTS.len() as u64
    }

    fn run(&self, lost: &[u64], _: &mut Chain) -> Result<Report, Rejected> {
        let heard = ATTEMPTS.iter().any(|attempt| !lost.contains(attempt));
        Ok(Report::new(vec![Verdict::new("heard", Outcome::of(heard), "some attempt must arrive")]))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(Explorer::new(&Retry).max_faults(2).enumerate(&ATTEMPTS)?.outcome(), Outcome::Pass);
    let broken = Explorer::new(&Retry).max_faults(3).enumerate(&ATTEMPTS)?;
    println!("It survives any two losses, but not {:?}", broken.counterexamples[0].schedule);
    Ok(())
}
