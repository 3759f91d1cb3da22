use std::fs;
use std::path::Path;
use std::thread;

use crewlab_save::{History, Journal};

use crate::{KIND, code, golden, id, sample, vacancy};

fn fresh() -> History {
    History::new(KIND, b"start at 40".to_vec())
}

fn stored(directory: &Path) -> History {
    Journal::open(directory, KIND).unwrap().history().clone()
}

fn names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn commits_are_there_for_the_next_process() {
    let (_scratch, directory) = vacancy();
    let mut journal = Journal::create(&directory, fresh()).unwrap();
    journal.begin(id("first"), b"add 2".to_vec()).unwrap();
    journal.complete(b"42".to_vec()).unwrap();
    journal.begin(id("second"), b"add 8".to_vec()).unwrap();
    assert_eq!(journal.history(), &sample());
    assert_eq!(stored(&directory), sample());
    assert_eq!(names(&directory), ["journal.sqlite"]);
}

#[test]
fn the_golden_journal_opens_and_goes_on() {
    let scratch = tempfile::tempdir().unwrap();
    fs::copy(golden("v1.sqlite"), scratch.path().join("journal.sqlite")).unwrap();
    let mut journal = Journal::open(scratch.path(), KIND).unwrap();
    assert_eq!(journal.history(), &sample());
    journal.complete(b"50".to_vec()).unwrap();
    assert_eq!(stored(scratch.path()).revision(), 4);
}

#[test]
fn creating_again_resets_nothing_and_another_history_is_refused() {
    let (_scratch, directory) = vacancy();
    assert!(Journal::create(&directory, sample()).unwrap().is_new());
    let again = Journal::create(&directory, fresh()).unwrap();
    assert!(!again.is_new());
    assert_eq!(again.history(), &sample());

    let mut longer = sample();
    longer.complete(b"50".to_vec()).unwrap();
    for other in [longer, History::new(KIND, b"start at 0".to_vec())] {
        assert_eq!(code(Journal::create(&directory, other)), "different_save");
    }
    assert_eq!(stored(&directory), sample());
}

#[test]
fn a_destination_in_use_is_left_untouched() {
    let (scratch, directory) = vacancy();
    assert_eq!(code(Journal::create(&directory.join("deep"), fresh())), "no_parent_directory");
    fs::write(&directory, "mine").unwrap();
    assert_eq!(code(Journal::create(&directory, fresh())), "destination_occupied");
    assert_eq!(code(Journal::create(scratch.path(), fresh())), "destination_occupied");
    assert_eq!(code(Journal::open(&directory, KIND)), "not_a_save");
    assert_eq!(code(Journal::open(scratch.path(), KIND)), "not_a_save");
    assert_eq!(names(scratch.path()), ["save"]);
    assert_eq!(fs::read_to_string(&directory).unwrap(), "mine");
}

#[test]
fn drafts_and_stray_files_are_not_in_the_way() {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join(".journal-draft-abc"), "half a journal").unwrap();
    fs::write(scratch.path().join(".DS_Store"), "").unwrap();
    assert_eq!(code(Journal::open(scratch.path(), KIND)), "not_a_save");
    Journal::create(scratch.path(), sample()).unwrap();
    fs::write(scratch.path().join("notes.txt"), "").unwrap();
    assert_eq!(stored(scratch.path()), sample());
    assert_eq!(names(scratch.path()), [".DS_Store", "journal.sqlite", "notes.txt"]);
    assert_eq!(code(Journal::open(scratch.path(), "colony/1")), "wrong_save_kind");
}

#[test]
fn of_eight_racing_creators_and_writers_one_wins() {
    let (_scratch, directory) = vacancy();
    let journals: Vec<Journal> = thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| Journal::create(&directory, fresh())));
        racers.map(|racer| racer.join().unwrap().unwrap()).into()
    });
    assert_eq!(journals.iter().filter(|journal| journal.is_new()).count(), 1);

    let racers: Vec<_> = (journals.into_iter().zip(0..))
        .map(|(mut journal, n)| thread::spawn(move || code(journal.begin(id("mine"), vec![n]))))
        .collect();
    let mut codes: Vec<_> = racers.into_iter().map(|racer| racer.join().unwrap()).collect();
    codes.sort_unstable();
    assert_eq!(codes[0], "accepted");
    assert_eq!(codes[1..], ["save_conflict"; 7]);
    assert_eq!(stored(&directory).revision(), 1);
}

#[test]
fn two_completions_agree_or_the_second_is_a_conflict() {
    let (_scratch, directory) = vacancy();
    let [mut one, mut same, mut other] =
        [(); 3].map(|()| Journal::create(&directory, sample()).unwrap());
    one.complete(b"50".to_vec()).unwrap();
    same.complete(b"50".to_vec()).unwrap();
    assert_eq!(code(other.complete(b"51".to_vec())), "save_conflict");
    assert_eq!(other.history(), &sample());
    assert_eq!(&stored(&directory), one.history());
}

#[test]
fn a_writer_gives_up_on_one_that_holds_the_save_while_readers_go_on() {
    let (_scratch, directory) = vacancy();
    let mut journal = Journal::create(&directory, sample()).unwrap();
    let holder = rusqlite::Connection::open(directory.join("journal.sqlite")).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(stored(&directory), sample());
    assert_eq!(code(journal.complete(b"50".to_vec())), "save_conflict");
}

#[cfg(unix)]
#[test]
fn a_journal_may_be_read_by_its_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let (_scratch, directory) = vacancy();
    Journal::create(&directory, fresh()).unwrap();
    let permissions = fs::metadata(directory.join(Journal::FILE)).unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);
}
