use crewlab_experiment::{Fault, TokenId};
use crewlab_grade::Contract;
use crewlab_platonik::{Bundle, Checkpoint, Evidence, Hash, Receipt};
use crewlab_source::Source;
use crewlab_testkit::crews;
use serde_json::{Value, json};

use super::*;

fn read(bytes: &[u8]) -> Result<Bundle, &'static str> {
    Bundle::from_json(&Source::decode("bundle", bytes).unwrap()).map_err(|problem| problem.code)
}

/// The export of a save that has reached tick 4, and is pending to tick 8.
fn exported(shelf: &Shelf) -> Vec<u8> {
    let save = shelf.played("a", &workshop(), &[1, 4]);
    interrupt(&save, "cut", 8);
    ours().export_platonik(&save).unwrap()
}

#[test]
fn the_report_has_platoniks_keys_in_order_and_the_hash_of_a_cold_run() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &workshop(), &[8]);
    let paused = json!(theirs().status(&save).unwrap().platonik_report());
    let keys: Vec<&str> = paused.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(
        keys.join(" "),
        "schema revision request_id pending_request_id pending_until pending_reserved_work \
         experiment_hash last_result_hash checkpoint_hash result_hash phase tick horizon advances \
         maximum_advances remaining_fuel costs current_state mission_passed run_status \
         activation_limited"
    );
    assert!(paused["checkpoint_hash"].is_string() && paused["result_hash"].is_null());

    let finished = json!(theirs().advance(&save, 40, &guard("end", 2)).unwrap().platonik_report());
    let cold = Receipt::issue(workshop().experiment());
    assert_eq!(finished["result_hash"], json!(cold.result_hash));
    assert_eq!(
        finished["last_result_hash"],
        json!(Hash::of(&Evidence::Finished(Box::new(cold.result.clone()))))
    );
    assert_eq!(finished["checkpoint_hash"], Value::Null);
}

#[test]
fn a_bundle_chains_its_entries_and_names_its_objects_by_hash() {
    let bundle: Value = serde_json::from_slice(&exported(&Shelf::new())).unwrap();
    let (entries, objects) = (bundle["entries"].as_array().unwrap(), &bundle["objects"]);
    let object =
        |revision: usize| &objects[entries[revision]["event"]["event_hash"].as_str().unwrap()];
    assert_eq!((entries.len(), objects.as_object().unwrap().len()), (6, 6));
    assert_eq!(entries[0]["event"]["command_hash"], json!(Hash::of(&object(0)["experiment"])));
    assert_eq!(object(3)["from_hash"], json!(Hash::of(&object(2)["result"])));
    assert_eq!(
        entries[4],
        json!({
            "schema": "platonik-habitat-journal-v1",
            "revision": 4,
            "previous_hash": Hash::of(&entries[3]),
            "event": {
                "request_id": "leg-4",
                "command_hash": Hash::of(&json!({"until": 4})),
                "expected_revision": 2,
                "event_hash": Hash::of(object(4)),
            },
        })
    );
}

#[test]
fn an_imported_bundle_is_the_same_save_and_exports_the_same_bytes() {
    let shelf = Shelf::new();
    let bytes = exported(&shelf);
    let (bundle, copy) = (read(&bytes).unwrap(), shelf.at("b"));
    let report = json!(
        theirs().import_platonik(&bundle, Contract::default(), &copy).unwrap().platonik_report()
    );
    assert_eq!(report["pending_reserved_work"], report["remaining_fuel"]);
    assert_eq!(history(&copy), history(&shelf.at("a")));
    assert_eq!(ours().export_platonik(&copy).unwrap(), bytes);
}

#[test]
fn a_forged_checkpoint_is_refused_with_every_hash_recomputed() {
    let shelf = Shelf::new();
    let truth = read(&exported(&shelf)).unwrap();
    let edits: [fn(&mut Checkpoint); 5] = [
        |it| it.experiment.fuel += 1,
        |it| it.experiment.cells[0].memory[2] ^= 1,
        |it| it.frames[4].state.cells[0].material = Some(TokenId(1001)),
        |it| it.frames[4].costs.checking -= 1,
        |it| drop(it.frames.pop()),
    ];
    for edit in edits {
        let mut forged = truth.clone();
        let Some(Evidence::Paused(checkpoint)) = &mut forged.legs[1].reached else {
            unreachable!()
        };
        edit(checkpoint);
        **checkpoint = Checkpoint::new(checkpoint.experiment.clone(), checkpoint.frames.clone());
        let forged = read(&forged.to_bytes()).unwrap();
        let imported = ours().import_platonik(&forged, Contract::default(), &shelf.at("b"));
        assert_eq!((code(imported), shelf.at("b").exists()), ("replay_mismatch", false));
    }
}

#[test]
fn a_missing_surplus_or_misfiled_part_is_refused_before_any_replay() {
    let truth: Value = serde_json::from_slice(&exported(&Shelf::new())).unwrap();
    let edits: [fn(&mut Value); 7] = [
        |it| it["schema"] = json!("platonik-expedition-bundle-v1"),
        |it| it["entries"] = json!([]),
        |it| drop(it["entries"].as_array_mut().unwrap().pop()),
        |it| drop(it["entries"].as_array_mut().unwrap().drain(1..3)),
        |it| it["entries"][5]["event"]["expected_revision"] = json!(5),
        |it| it["entries"][2]["event"]["request_id"] = json!("other"),
        |it| it["objects"].as_object_mut().unwrap().retain(|_, it| it["until"] != 8),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let mut forged = truth.clone();
        edit(&mut forged);
        assert_eq!(read(forged.to_string().as_bytes()).err(), Some("corrupt_bundle"), "{number}");
    }
    let (key, object) = truth["objects"].as_object().unwrap().iter().next().unwrap();
    let twice = format!("\"objects\":{{\"{key}\":{object},");
    let repeated = truth.to_string().replace("\"objects\":{", &twice);
    assert_eq!(read(repeated.as_bytes()).err(), Some("invalid_json"));
}

#[test]
fn what_platonik_cannot_hold_is_refused_by_name() {
    let shelf = Shelf::new();
    let many = shelf.played("many", &workshop(), &[1, 2, 3, 4, 5, 6, 7, 8, 9]);
    assert_eq!(theirs().status(&many).unwrap().advances(), 9);
    assert_eq!(code(ours().export_platonik(&many)), "beyond_platonik");

    let crash = Fault::Crash { cell: workshop().experiment().cells[0].id, tick: 1 };
    assert_eq!(code(theirs().init(&shelf.at("b"), &workshop(), &[crash])), "beyond_platonik");
    let large = habitat_of(crews::squads(30, 9));
    assert_eq!(code(theirs().init(&shelf.at("b"), &large, &[])), "beyond_platonik");
    assert!(!shelf.at("b").exists());
}
