//! The coordinator over JSON lines.

use serde_json::{Value, json};

fn serve(text: &str) -> Vec<Value> {
    let mut output = Vec::new();
    crewlab_haul::wire::serve(text.as_bytes(), &mut output).unwrap();
    serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect()
}

fn play(frames: &[Value]) -> Vec<Value> {
    serve(&frames.iter().map(|frame| format!("{frame}\n")).collect::<String>())
}

/// Ada and Bo each agree to take 10 steel, and set off.
fn opening() -> Value {
    let terms =
        json!({"stack": "steel", "cell": "shelf", "quantity": 10.0, "trips": 1, "time_limit": 600});
    let agree = |pawn: &str, id: &str| {
        [
            json!({"op": "offer", "pawn": pawn, "terms": terms}),
            json!({"op": "reply", "call": format!("{id}.c1"), "answer": "Accept"}),
            json!({"op": "begin", "trip": format!("{id}.t1")}),
        ]
    };
    let (fit, commands) =
        (json!({"food": 80, "rest": 80}), [agree("ada", "a1"), agree("bo", "a2")].concat());
    json!({"tick": 0, "start": {}, "supply": {"steel": 20}, "room": {"shelf": 50}, "needs": {"ada": fit, "bo": fit}, "do": commands})
}

fn on_trips(tick: u64, op: &str, trips: &[&str]) -> Value {
    json!({"tick": tick, "do": trips.iter().map(|trip| json!({"op": op, "trip": trip})).collect::<Vec<_>>()})
}

fn permits(answer: &Value) -> Vec<bool> {
    answer["results"].as_array().unwrap().iter().map(|result| result["ok"] == true).collect()
}

fn ends(answer: &Value) -> Vec<&str> {
    let events = answer["events"].as_array().unwrap().iter();
    events
        .filter(|event| event["event"] == "ended")
        .map(|event| event["end"].as_str().unwrap())
        .collect()
}

#[test]
fn goods_move_once_and_never_beyond_what_is_there() {
    let shrunk = json!({"tick": 1, "supply": {"steel": 15}});
    let answers = play(&[
        opening(),
        shrunk,
        on_trips(2, "pick_up", &["a1.t1", "a1.t1", "a2.t1"]),
        on_trips(3, "deliver", &["a1.t1", "a1.t1"]),
    ]);
    assert_eq!(permits(&answers[0]), [true; 6]);
    assert_eq!(
        (permits(&answers[2]), ends(&answers[2])),
        (vec![true, false, false], vec!["trip_failed"])
    );
    assert_eq!((permits(&answers[3]), ends(&answers[3])), (vec![true, false], vec!["fulfilled"]));
}

#[test]
fn a_pawn_that_is_gone_or_spent_loses_its_agreement_at_once() {
    let answers = play(&[
        opening(),
        json!({"tick": 1, "needs": {"ada": null, "bo": {"food": 5, "rest": 80}}}),
    ]);
    assert_eq!(ends(&answers[1]), ["unfit", "unfit"]);
}

#[test]
fn a_snapshot_goes_on_in_another_process_and_only_for_its_own_save() {
    let snapshot = json!({"tick": 1, "do": [{"op": "snapshot", "save": "slot 1"}]});
    let snapshot = play(&[opening(), on_trips(1, "pick_up", &["a1.t1"]), snapshot])[2]["results"]
        [0]["snapshot"]
        .take();
    let restore = |save| {
        let mut frame = opening();
        (frame["start"], frame["do"], frame["tick"]) = (Value::Null, json!([]), json!(1));
        frame["restore"] = json!({"save": save, "snapshot": snapshot});
        frame
    };
    let answers =
        play(&[restore("slot 2"), restore("slot 1"), on_trips(2, "pick_up", &["a1.t1", "a2.t1"])]);
    assert_eq!(answers[0]["error"], "the snapshot belongs to another save");
    assert_eq!(permits(&answers[2]), [false, true]);
}

#[test]
fn a_frame_that_is_refused_changes_nothing() {
    let half_right = json!({"tick": 9, "do": [{"op": "pick_up", "trip": "a1.t1"}, {"op": "deliver", "trip": "a1.c1"}]});
    let lines = [
        json!({"tick": 0}),
        opening(),
        half_right,
        json!({"tick": 5}),
        json!({"tick": 4}),
        on_trips(5, "pick_up", &["a1.t1"]),
    ];
    let answers = serve(&format!(
        "\u{feff}{}\r\n\nnonsense",
        lines.map(|line| line.to_string()).join("\r\n")
    ));
    let errors: Vec<_> = answers.iter().filter_map(|answer| answer["error"].as_str()).collect();
    assert_eq!(
        errors,
        [
            "the first frame needs `start` or `restore`",
            "do[1]: `a1.c1` is not the id of a trip, such as `a1.t1`",
            "tick 4 is before tick 5; to go back, `restore` a snapshot",
            "this is not JSON: expected ident at line 1 column 2",
        ]
    );
    assert_eq!(permits(&answers[5]), [true]);
}
