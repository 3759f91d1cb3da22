use std::fs;

use crewlab_save::Journal;
use rusqlite::Connection;

use crate::{KIND, code, sample, vacancy};

fn after(sql: &str) -> &'static str {
    let (_scratch, directory) = vacancy();
    Journal::create(&directory, sample()).unwrap();
    Connection::open(directory.join("journal.sqlite")).unwrap().execute_batch(sql).unwrap();
    code(Journal::open(&directory, KIND))
}

#[test]
fn an_altered_missing_or_surplus_record_is_refused() {
    for sql in [
        "UPDATE records SET body = x'00' WHERE revision = 0",
        "UPDATE records SET body = x'00' WHERE revision = 3",
        "UPDATE records SET name = 'other' WHERE revision = 2",
        "UPDATE records SET digest = x'00' WHERE revision = 1",
        "UPDATE records SET revision = 4 WHERE revision = 3",
        "DELETE FROM records WHERE revision = 0",
        "DELETE FROM records WHERE revision = 2",
        "DELETE FROM records",
        "INSERT INTO records SELECT 4, name, body, digest FROM records WHERE revision = 3",
        "INSERT INTO records SELECT -1, name, body, digest FROM records WHERE revision = 0",
        "CREATE TABLE notes (text)",
        "CREATE TRIGGER undo AFTER INSERT ON records BEGIN DELETE FROM records; END",
        "DROP TABLE records",
        "PRAGMA application_id = 7",
    ] {
        assert_eq!(after(sql), "corrupt_save", "{sql}");
    }
}

#[test]
fn an_earlier_revision_is_itself_a_true_history() {
    assert_eq!(after("DELETE FROM records WHERE revision = 3"), "accepted");
}

#[test]
fn a_later_format_is_refused_by_name() {
    assert_eq!(after("PRAGMA user_version = 2"), "unsupported_version");
}

#[test]
fn a_file_cut_short_is_refused() {
    let (_scratch, directory) = vacancy();
    Journal::create(&directory, sample()).unwrap();
    let file = directory.join("journal.sqlite");
    let bytes = fs::read(&file).unwrap();
    for length in [0, 50, bytes.len() / 2, bytes.len() - 9] {
        fs::write(&file, &bytes[..length]).unwrap();
        assert_eq!(code(Journal::open(&directory, KIND)), "corrupt_save", "{length} bytes");
    }
}
