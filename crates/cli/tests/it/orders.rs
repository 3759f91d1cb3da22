//! The crews that ship with crewlab, in every order of turns.

use std::fs;

use serde_json::Value;

use crate::common::{Lab, checkout};

/// Whether `explore` proves it in every order, with no faults. Nothing is sent at tick 0.
fn holds_in_every_order(lab: &Lab, input: &str) -> bool {
    let printed = lab
        .run(&format!("--format json explore {input} --any-order --kinds drop --reliable-after 0"))
        .stdout;
    let found: Value = serde_json::from_str(&printed).unwrap();
    assert!(found["result"] == "proved" || found["result"] == "broken", "{input}: {printed}");
    found["result"] == "proved"
}

#[test]
#[ignore = "second tier: a hundred searches"]
fn each_built_in_crew_and_each_winner_of_a_study_works_in_every_order() {
    let lab = Lab::new();
    let listed: Value = serde_json::from_str(&lab.run("--format json examples").stdout).unwrap();
    let list = |value: &Value| value.as_array().unwrap().clone();
    let habitats = list(&listed["examples"]).into_iter().filter(|it| it["model"] == "habitat");
    let mut inputs: Vec<String> =
        habitats.map(|it| format!("example:{}", it["name"].as_str().unwrap())).collect();
    let examples = inputs.len();
    for study in
        fs::read_dir(checkout().join("studies")).unwrap().map(|entry| entry.unwrap().path())
    {
        let record: Value =
            serde_json::from_slice(&fs::read(study.join("record.json")).unwrap()).unwrap();
        for arm in list(&record["summary"]["arms"]) {
            let slot = &arm["slots"][arm["selected"].as_u64().unwrap() as usize - 1];
            let file = format!("{}-{}.rules", arm["selected"], slot["id"].as_str().unwrap());
            let programs = study.join("submissions").join(arm["name"].as_str().unwrap()).join(file);
            // A lone program takes its role from the name of its file.
            let copy = format!("{}/{}.rules", inputs.len(), arm["editable"][0].as_str().unwrap());
            lab.write(&copy, fs::read_to_string(programs).unwrap());
            for trial in [list(&slot["training"]), list(&arm["transfer"])].concat() {
                inputs
                    .push(
                        format!("example:{} --programs {copy}", trial["case"].as_str().unwrap(),),
                    );
            }
        }
    }
    assert!(examples > 0 && inputs.len() > examples);
    inputs.retain(|input| !holds_in_every_order(&lab, input));
    assert!(inputs.is_empty(), "{inputs:#?}");
}
