//! Receipts of a model that ticks a counter.

use crewlab_model::{Chain, Digest, Model, Outcome, Rejected, Report, Verdict};
use crewlab_receipt::{Error, Receipt};

const GOLDEN: &[u8] = include_bytes!("golden/v1.receipt");

/// Counts to 64. A fault skips one tick.
struct Counter;

impl Model for Counter {
    type Fault = u8;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["whole".into()]
    }

    fn horizon(&self) -> u64 {
        64
    }

    fn run(&self, skipped: &[u8], chain: &mut Chain) -> Result<Report, Rejected> {
        let ticks = (1..=64).filter(|tick| !skipped.contains(tick));
        let count = ticks.inspect(|&tick| chain.record(tick.into(), &[tick])).count() as u64;
        Ok(Report::new(vec![Verdict::new("whole", Outcome::of(count == 64), "")])
            .with_costs([("ticks", count)]))
    }
}

fn honest() -> (Receipt, Report) {
    Receipt::issue("counter", b"64".to_vec(), &Counter, &[21]).unwrap()
}

fn resealed(covered: &[u8]) -> Vec<u8> {
    [covered, Digest::of(covered).as_bytes()].concat()
}

#[test]
fn version_1_is_written_and_read_as_it_always_was() {
    assert_eq!(honest().0.to_bytes(), GOLDEN);
    let stored = Receipt::from_bytes(GOLDEN).unwrap();
    assert_eq!(stored.replay(&Counter).unwrap().costs, [("ticks".to_owned(), 63)]);
    assert!(GOLDEN.ends_with(stored.digest().as_bytes()));
}

#[test]
fn any_changed_byte_or_lost_tail_is_refused() {
    for at in 0..GOLDEN.len() {
        let mut changed = GOLDEN.to_vec();
        changed[at] ^= 1;
        assert!(Receipt::from_bytes(&changed).is_err(), "byte {at}");
        assert!(Receipt::from_bytes(&GOLDEN[..at]).is_err(), "cut at {at}");
    }
}

#[test]
fn surplus_bytes_and_later_versions_are_refused_even_when_resealed() {
    let mut covered = GOLDEN[..GOLDEN.len() - 32].to_vec();
    covered.push(0);
    assert_eq!(Receipt::from_bytes(&resealed(&covered)), Err(Error::Corrupt));
    covered[8] = 2;
    let refusal = Receipt::from_bytes(&resealed(&covered));
    assert!(matches!(refusal, Err(Error::Version { version: 2, .. })), "{refusal:?}");
}

#[test]
fn a_hidden_fault_is_found_in_its_stretch() {
    let (receipt, report) = honest();
    let forged =
        Receipt::new::<u8>("counter", Vec::new(), &[], &report, receipt.points().to_vec()).unwrap();
    let refusal = forged.replay(&Counter);
    assert!(
        matches!(refusal, Err(Error::EventsDiffer { from: 21, through: 22, .. })),
        "{refusal:?}"
    );
}

#[test]
fn a_forged_verdict_or_cost_is_named() {
    let (receipt, report) = honest();
    let refusal = |edit: fn(&mut Report)| {
        let mut report = report.clone();
        edit(&mut report);
        let forged =
            Receipt::new("counter", Vec::new(), &[21], &report, receipt.points().to_vec()).unwrap();
        forged.replay(&Counter).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(|report| report.verdicts[0].result = Outcome::Pass),
        "the receipt claims `whole` = pass, but the replay gives `whole` = fail"
    );
    assert_eq!(
        refusal(|report| report.costs.clear()),
        "the receipt claims nothing more, but the replay gives `ticks` = 63"
    );
}
