use crewlab_save::{Admission, Guard, History, RequestId, SaveError};

use crate::{KIND, code, id, sample};

fn guard(name: Option<&str>, revision: Option<u64>) -> Guard {
    Guard::new(name.map(id), revision)
}

fn at_rest() -> History {
    let mut history = sample();
    history.complete(b"50".to_vec()).unwrap();
    history
}

fn coded(result: Result<Admission, SaveError>) -> Result<Admission, &'static str> {
    result.map_err(|error| error.code())
}

#[test]
fn a_request_is_new_pending_done_or_refused_for_its_own_cause() {
    let cases = [
        (sample(), Some("first"), Some(0), "add 2", Ok(Admission::Completed(0))),
        (sample(), Some("first"), None, "add 2", Ok(Admission::Completed(0))),
        (sample(), Some("first"), Some(0), "add 3", Err("request_id_reused")),
        (sample(), Some("first"), Some(2), "add 2", Err("request_id_reused")),
        (sample(), Some("second"), Some(2), "add 8", Ok(Admission::Pending)),
        (sample(), None, None, "add 8", Ok(Admission::Pending)),
        (sample(), None, None, "add 9", Err("request_pending")),
        (sample(), Some("third"), Some(2), "add 8", Err("stale_revision")),
        (sample(), Some("third"), Some(3), "add 8", Err("request_pending")),
        (at_rest(), Some("First"), Some(4), "add 2", Ok(Admission::New(id("First")))),
        (at_rest(), None, None, "add 8", Ok(Admission::New(id("request-3")))),
        (at_rest(), None, Some(2), "add 8", Err("stale_revision")),
    ];
    for (history, name, revision, command, expected) in cases {
        let admission = history.admit(&guard(name, revision), command.as_bytes());
        assert_eq!(coded(admission), expected, "{name:?} {revision:?} {command}");
    }
}

#[test]
fn recovery_takes_the_revision_of_the_intent_or_the_one_before() {
    let cases = [
        (sample(), None, None, Ok(Admission::Pending)),
        (sample(), Some("second"), Some(3), Ok(Admission::Pending)),
        (sample(), Some("second"), Some(2), Ok(Admission::Pending)),
        (sample(), Some("second"), Some(1), Err("stale_revision")),
        (sample(), Some("first"), Some(1), Ok(Admission::Completed(0))),
        (sample(), Some("third"), Some(3), Err("request_pending")),
        (at_rest(), Some("third"), Some(4), Err("nothing_pending")),
        (at_rest(), None, None, Err("nothing_pending")),
    ];
    for (history, name, revision, expected) in cases {
        let admission = history.admit_recovery(&guard(name, revision));
        assert_eq!(coded(admission), expected, "{name:?} {revision:?}");
    }
}

#[test]
fn a_made_up_id_avoids_those_that_callers_chose() {
    let mut history = History::new(KIND, Vec::new());
    history.begin(id("request-2"), Vec::new()).unwrap();
    history.complete(Vec::new()).unwrap();
    assert_eq!(history.admit(&Guard::default(), b""), Ok(Admission::New(id("request-3"))));
}

#[test]
fn ids_are_short_plain_words_other_than_init() {
    for refused in ["", "init", "two words", "é", "a/b", &"x".repeat(65)] {
        assert_eq!(code(refused.parse::<RequestId>()), "invalid_request_id", "{refused}");
    }
    for accepted in ["Init", "leg-8_b", &"x".repeat(64)] {
        assert_eq!(id(accepted).as_str(), accepted);
    }
}
