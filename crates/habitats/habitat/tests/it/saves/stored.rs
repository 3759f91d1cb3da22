use std::fs;

use crewlab_habitat::save::Guard;
use crewlab_testkit::crews;

use super::*;

#[test]
fn the_golden_bundle_imports_recovers_and_finishes() {
    let (shelf, bundle) = (Shelf::new(), include_bytes!("../golden/v1.bundle"));
    let save = shelf.at("a");
    let saved = ours().import(bundle, &save).unwrap();
    assert_eq!((saved.revision, saved.tick()), (3, 8));
    assert_eq!(ours().export(&save).unwrap(), bundle);
    assert_eq!(ours().recover(&save, &Guard::default()).unwrap().tick(), 20);
    let end = ours().advance(&save, 40, &Guard::default()).unwrap();
    assert_eq!(
        end.events_digest.to_string(),
        "blake3:bb684de5ff84ef268a1fda08120553694b73d922b0af686c54c4793e2d1ccf72"
    );
}

#[test]
#[ignore = "second tier: a thousand advances, each synced twice"]
fn stored_bytes_grow_in_step_with_advances() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &habitat_of(crews::squads(1, 1000)), &[]);
    let sizes = || {
        let journal = fs::metadata(save.join("journal.sqlite")).unwrap().len();
        (journal, ours().export(&save).unwrap().len() as u64)
    };
    let (start, mut tick) = (sizes(), 0);
    for advances in [100, 1000] {
        while tick < advances {
            tick = ours().advance(&save, tick + 1, &Guard::default()).unwrap().tick();
        }
        let (journal, bundle) = (sizes().0 - start.0, sizes().1 - start.1);
        println!("{advances} advances add {journal} bytes to the save, {bundle} to its bundle");
        assert!(journal <= 200 * u64::from(advances) && bundle <= 60 * u64::from(advances));
    }
}
