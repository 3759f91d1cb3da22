use crewlab_evidence::{Finding, Kind};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::*;

fn findings(bundle: &Value) -> String {
    let found = read(bundle).verify(&key().public());
    assert_eq!(found.ok, found.findings.is_empty());
    assert_eq!(found.ok, !found.records.is_empty(), "records are given up only under a good seal");
    found.findings.iter().map(Finding::label).collect::<Vec<_>>().join(" ")
}

fn list<'a>(chain: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    chain[key].as_array_mut().unwrap()
}

fn both(chain: &mut Value, edit: fn(&mut Vec<Value>)) {
    edit(list(chain, "records"));
    edit(list(chain, "links"));
}

#[test]
fn the_stored_forms_never_change() {
    let (bundle, report) =
        (include_str!("golden/v1.bundle.json"), include_str!("golden/v1.report.json"));
    let opened = Bundle::read(&Source::new("golden", bundle)).unwrap().verify(&key().public());
    assert_eq!((opened.records, opened.subject.as_deref()), (records(), Some(artifact().digest())));
    assert_eq!(read(&sealed(&records())).to_json(), bundle);

    let ours = Report::new("ci", &artifact(), &claims(), noon());
    assert_eq!(Report::read(&Source::new("golden", report)).unwrap(), ours);
    assert_eq!(ours.to_json(), report);
}

#[test]
fn findings_name_the_record_in_both_forms() {
    type Edit = fn(&mut Value);
    let cases: [(Edit, &str); 9] = [
        (|chain| chain["records"][1]["result"]["result"] = "FAIL".into(), "record_edited@1"),
        (|chain| chain["records"][2]["note"] = 1.into(), "record_edited@2"),
        (|chain| chain["records"][3] = 7.into(), "record_edited@3"),
        (|chain| chain["records"][0]["kind"] = "BLESSED".into(), "record_edited@0"),
        (|chain| both(chain, |all| drop(all.remove(1))), "truncated@4 record_dropped@1"),
        (|chain| drop(list(chain, "links").pop()), "record_dropped"),
        (|chain| both(chain, |all| all.swap(3, 4)), "records_reordered@3 records_reordered@4"),
        (|chain| both(chain, |all| all.truncate(2)), "truncated@2"),
        (|chain| both(chain, |all| all.push(all[0].clone())), "unsealed_tail@5"),
    ];
    for (edit, expected) in cases {
        let mut foreign = worldline(&json!(records()));
        edit(&mut foreign);
        assert_eq!(findings(&foreign), expected);

        let mut ours = statement(&sealed(&records()));
        edit(&mut ours["predicate"]);
        let ours = with_statement(sealed(&records()), &ours);
        assert_eq!(findings(&ours), format!("signature_invalid {expected}"));
    }
}

#[test]
fn a_rebuilt_chain_does_not_end_at_the_signed_root() {
    let mut others = records();
    others[0].claim = "invariant:other".into();
    let mut forged = worldline(&json!(others));
    forged["checkpoint"] = worldline(&json!(records()))["checkpoint"].take();
    assert_eq!(findings(&forged), "root_mismatch@4");
    forged["checkpoint"]["last_index"] = u64::MAX.into();
    assert_eq!(findings(&forged), "signature_invalid truncated@5");
}

#[test]
fn a_seal_must_be_there_and_be_that_of_the_key() {
    let stranger = PrivateKey::generate().unwrap();
    let mut theirs = Bundle::seal(&artifact(), &records(), &stranger, noon())
        .unwrap()
        .to_json()
        .parse::<Value>()
        .unwrap();
    assert_eq!(findings(&theirs), "unknown_signer");
    theirs["signatures"][0]["keyid"] = key().public().id().into();
    assert_eq!(findings(&theirs), "signature_invalid");

    let ours = json!({"sig": sealed(&records())["signatures"][0]["sig"]});
    list(&mut theirs, "signatures").push(ours);
    assert_eq!(findings(&theirs), "", "a second signature serves, with or without a key id");
    theirs["signatures"] = json!([]);
    assert_eq!(findings(&theirs), "not_sealed");

    let mut foreign = worldline(&json!(records()));
    assert_eq!(read(&foreign).verify(&stranger.public()).findings[0].code, "unknown_signer");
    foreign["checkpoint"] = Value::Null;
    assert_eq!(findings(&foreign), "not_sealed");
}

#[test]
fn another_statement_by_the_same_key_is_not_evidence() {
    let mut other = statement(&sealed(&records()));
    other["predicateType"] = "urn:crewlab:evidence:v2".into();
    let mut envelope = with_statement(sealed(&records()), &other);
    let signed =
        format!("DSSEv1 28 application/vnd.in-toto+json {} {other}", other.to_string().len());
    envelope["signatures"][0]["sig"] = STANDARD.encode(sign(&signed)).into();
    assert_eq!(findings(&envelope), "malformed");
}

#[test]
fn nothing_and_overreach_cannot_be_sealed() {
    let code =
        |records: &[Record]| Bundle::seal(&artifact(), records, &key(), noon()).unwrap_err().code;
    assert_eq!(code(&[]), "empty_bundle");
    let mut records = records();
    records[0].kind = Kind::ProvedWithinModel;
    assert_eq!(code(&records), "forbidden_producer");
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(i, item)| pointers(item, format!("{at}/{i}"), found));
        }
        Value::Object(keys) => {
            keys.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found));
        }
        _ => {}
    }
    found.push(at);
}

/// Replaces, extends, shortens or reorders one value, at any depth.
fn reshape(document: &mut Value, (place, donor, how): &(Index, Index, u8)) {
    let mut places = Vec::new();
    pointers(document, String::new(), &mut places);
    let other = document.pointer(donor.get::<String>(&places)).unwrap().clone();
    match (document.pointer_mut(place.get::<String>(&places)).unwrap(), how % 4) {
        (Value::Array(items), 1) => items.push(other),
        (Value::Array(items), 2) => drop(items.pop()),
        (Value::Array(items), 3) => items.reverse(),
        (Value::Object(keys), 1) => drop(keys.insert("extra".into(), other)),
        (Value::Object(keys), 2) => keys.retain({
            let mut skip = usize::from(*how) % keys.len().max(1) + 1;
            move |_, _| {
                skip = skip.wrapping_sub(1);
                skip != 0
            }
        }),
        (Value::String(text), 1) => *text = text.to_uppercase(),
        (Value::String(text), 2) => drop(text.pop()),
        (value, _) => *value = other,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_change_alters_what_a_bundle_claims_and_still_verifies(
        layer in 0..5u8,
        edits in prop::collection::vec(any::<(Index, Index, u8)>(), 1..3),
    ) {
        let original = if layer < 3 { sealed(&records()) } else { worldline(&json!(records())) };
        let mut changed = original.clone();
        if layer == 0 {
            let mut inner = statement(&original);
            edits.iter().for_each(|edit| reshape(&mut inner, edit));
            changed = with_statement(changed, &inner);
        } else if layer % 2 == 1 {
            edits.iter().for_each(|edit| reshape(&mut changed, edit));
        }
        let mut bytes = changed.to_string().into_bytes();
        if layer == 2 || layer == 4 {
            edits.iter().for_each(|(place, _, byte)| *place.get_mut(&mut bytes) = byte % 128);
        }

        let opened = Source::decode("changed", &bytes).and_then(|source| Bundle::read(&source));
        if let Ok(found) = opened.map(|bundle| bundle.verify(&key().public())) && found.ok {
            prop_assert_eq!(found, read(&original).verify(&key().public()));
        }
    }
}

#[test]
fn a_signature_needs_no_key_id() {
    let mut bundle = sealed(&records());
    bundle["signatures"][0]["keyid"] = Value::Null;
    assert_eq!(findings(&bundle), "");
    bundle["signatures"][0]["sig"] = "AAAA".into();
    assert_eq!(findings(&bundle), "unknown_signer");
}
