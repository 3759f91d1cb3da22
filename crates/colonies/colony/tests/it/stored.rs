//! What receipts and saves rely on never changing.

use crewlab_colony::{Colony, Offer, Order, Simulation};
use crewlab_model::{Chain, Model};
use crewlab_source::Source;

use crate::common::{play, yard};

/// It has a file that leans on every default, later orders, and each kind of recorded reply.
const GOLDEN: &str = include_str!("golden/v1.json");

#[test]
fn a_colony_stored_by_version_1_gives_the_same_events() {
    let colony = Colony::from_bytes(GOLDEN.as_bytes()).unwrap();
    assert_eq!(colony.to_bytes(), GOLDEN.trim_end().as_bytes());
    let mut chain = Chain::new(colony.horizon());
    let report = colony.run(&[], &mut chain).unwrap();
    insta::assert_snapshot!(format!(
        "{:?}\n{}",
        report.costs,
        chain.finish().last().unwrap().digest
    ));
}

#[test]
fn other_bytes_are_refused() {
    let code = |bytes: &str| Colony::from_bytes(bytes.as_bytes()).unwrap_err().0[0].code;
    assert_eq!(code(&GOLDEN[..100]), "corrupt_colony");
    assert_eq!(code(&GOLDEN.replace("crewlab-colony", "other")), "corrupt_colony");
    assert_eq!(code(&GOLDEN.replace(r#""version":1"#, r#""version":2"#)), "unsupported_version");
}

#[test]
fn live_orders_replay_and_refused_ones_leave_no_trace() {
    let mut live = Simulation::new(&yard("", ""), &[]).unwrap();
    let offer = || Order::Offer(Offer::new("Ada", "steel@4,0", 10));
    (0..8).for_each(|_| drop(live.step(None)));
    assert_eq!(live.order(offer()).unwrap_err().code, "unknown_place");
    live.order(Order::Withdraw("Ada".into())).unwrap();
    live.order(offer()).unwrap();
    assert_eq!(live.order(offer()).unwrap_err().code, "pawn_busy");

    let replay = play(&Colony::from_bytes(&live.colony().to_bytes()).unwrap());
    assert_eq!(replay.scenes[8], live.scene());
    assert_eq!(
        (replay.all("skipped").len(), replay.piles()),
        (0, vec![("steel", 65), ("shelf", 10)])
    );
}

#[test]
fn a_very_long_run_is_refused_and_its_beginning_is_not() {
    let pawns: Vec<_> = (0..101).map(|it| format!("{{ name = 'p{it}', at = [0, 0] }}")).collect();
    let text = format!("ticks = 10_000_000\nsize = [1, 1]\npawns = [{}]", pawns.join(","));
    let colony = Colony::parse(&Source::new("crowd.toml", text)).unwrap();
    assert_eq!(colony.check_length().unwrap_err().code, "run_too_long");
    assert!(colony.clone().until(9_900_991).check_length().is_err());
    assert!(colony.until(9_900_990).check_length().is_ok());
}
