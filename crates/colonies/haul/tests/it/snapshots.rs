//! Snapshots: what restores, and what is refused.

use crewlab_haul::{Answer, CallId, Coordinator, Cue, SnapshotError, Terms};

use crate::host::{Haul, TERMS, Yard, agreed, news, trip, yard};

const GOLDEN: &[u8] = include_bytes!("golden/v1.snapshot");

/// One pawn carrying and under review, one countering, one dispatched.
fn busy() -> (Yard, Haul) {
    let (mut yard, mut haul) = agreed();
    assert!(haul.begin(&yard, trip(1)) && haul.pick_up(&yard, trip(1)));
    yard.now = 7;
    haul.notice(&yard, &0, Cue::Other(90));
    for (pawn, answer) in [(1, Answer::Counter(Terms { trips: 1, ..TERMS })), (2, Answer::Accept)] {
        let agreement = haul.offer(&yard, pawn, TERMS).unwrap();
        haul.reply(&yard, CallId { agreement, number: 1 }, answer).unwrap();
    }
    news(&mut haul);
    (yard, haul)
}

#[test]
fn a_version_1_snapshot_restores_whole_and_sends_only_the_unbegun_dispatch() {
    let (yard, haul) = busy();
    let mut restored = Haul::restore(&yard, b"slot 1", GOLDEN).unwrap();
    assert_eq!(news(&mut restored), ["dispatch a3.t1"]);
    assert_eq!(restored, haul);
    assert_eq!(haul.snapshot(&yard, b"slot 1").unwrap(), GOLDEN);
}

#[test]
fn a_snapshot_of_another_save_tick_or_release_is_refused() {
    let now = Yard { now: 7, ..yard() };
    assert_eq!(Haul::restore(&now, b"slot 2", GOLDEN), Err(SnapshotError::OtherSave));
    assert!(matches!(
        Haul::restore(&yard(), b"slot 1", GOLDEN),
        Err(SnapshotError::OtherTick { snapshot: 7, save: 0, .. })
    ));
    assert_eq!(Haul::restore(&now, b"slot 1", b"{}"), Err(SnapshotError::NotASnapshot));
    let later = [&GOLDEN[..8], &[2, 0], &GOLDEN[10..]].concat();
    assert_eq!(Coordinator::restore(&now, b"slot 1", &later), Err(SnapshotError::Version(2)));
}

#[test]
fn damage_is_refused_and_a_forgery_cannot_cause_a_panic() {
    let (mut yard, end) = (Yard { now: 7, ..yard() }, GOLDEN.len() - 32);
    let mut forgeries_refused = 0;
    for (at, flip) in (0..GOLDEN.len()).flat_map(|at| [1, 2, 4, 0x80].map(|flip| (at, flip))) {
        yard.now = 7;
        let mut bytes = GOLDEN.to_vec();
        bytes[at] ^= flip;
        assert!(Haul::restore(&yard, b"slot 1", &bytes).is_err());
        assert!(Haul::restore(&yard, b"slot 1", &GOLDEN[..at]).is_err());

        let checksum = blake3::hash(&bytes[..end]);
        bytes[end..].copy_from_slice(checksum.as_bytes());
        let Ok(mut haul) = Haul::restore(&yard, b"slot 1", &bytes) else {
            forgeries_refused += 1;
            continue;
        };
        for job in haul.agreements().filter_map(|it| it.job()).collect::<Vec<_>>() {
            let _ = (
                haul.begin(&yard, job.id),
                haul.pick_up(&yard, job.id),
                haul.deliver(&yard, job.id),
            );
        }
        yard.now = u64::MAX;
        haul.advance(&yard);
        assert_eq!(haul.agreements().len(), 0);
    }
    assert!(forgeries_refused > 200);
}

#[test]
fn events_must_be_polled_before_a_snapshot() {
    let (yard, mut haul) = agreed();
    haul.withdraw(&yard, &0).unwrap();
    assert_eq!(haul.snapshot(&yard, b""), Err(SnapshotError::Unpolled));
}
