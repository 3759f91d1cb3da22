//! Each forgery here has a sound digest chain, so only the replay can refuse it.

use crewlab_experiment::Experiment;
use crewlab_habitat::save::{Guard, KIND};
use crewlab_save::{History, Journal};

use super::*;

type Step<'a> = (&'a [u8], Option<&'a [u8]>);

fn forge(input: &[u8], steps: &[Step<'_>]) -> History {
    let mut history = History::new(KIND, input.to_vec());
    for (number, (command, outcome)) in steps.iter().enumerate() {
        history.begin(number.to_string().parse().unwrap(), command.to_vec()).unwrap();
        if let Some(outcome) = outcome {
            history.complete(outcome.to_vec()).unwrap();
        }
    }
    history
}

#[test]
fn an_altered_or_surplus_record_is_refused_unless_the_history_is_still_true() {
    let shelf = Shelf::new();
    let truth = history(&shelf.played("true", &workshop(), &[8, 20, 40]));
    let steps: Vec<Step> = truth.requests().iter().map(|it| (it.command(), it.outcome())).collect();
    let (input, [eight, twenty, forty]) = (truth.input(), steps[..].try_into().unwrap());

    // One more unit of fuel changes no event.
    let mut richer = workshop().experiment().to_experiment();
    richer = Experiment { fuel: richer.fuel + 1, ..richer };
    let richer = history(&shelf.played("richer", &habitat_of(richer), &[]));
    let mut wrong = eight.1.unwrap().to_vec();
    wrong[1] ^= 1;

    let cases = [
        ("an advance left out", forge(input, &[eight, forty]), "accepted"),
        ("another input", forge(richer.input(), &[eight]), "replay_mismatch"),
        ("a longer input", forge(&[input, &[0]].concat(), &[]), "replay_mismatch"),
        ("other work", forge(input, &[(eight.0, Some(&wrong))]), "replay_mismatch"),
        ("another tick", forge(input, &[(twenty.0, eight.1)]), "replay_mismatch"),
        ("out of order", forge(input, &[twenty, eight]), "replay_mismatch"),
        ("an advance twice", forge(input, &[eight, eight]), "replay_mismatch"),
        ("an intent after the end", forge(input, &[forty, (forty.0, None)]), "replay_mismatch"),
        ("an intent past the horizon", forge(input, &[(&[41], None)]), "replay_mismatch"),
        ("no command", forge(input, &[(&[8, 0], eight.1)]), "replay_mismatch"),
    ];
    for (what, forged, expected) in cases {
        let (copy, save) = (shelf.at(&format!("{what}, imported")), shelf.at(what));
        assert_eq!(code(ours().import(&forged.to_bundle(), &copy)), expected, "{what}");
        assert_eq!(copy.exists(), expected == "accepted", "{what}");

        Journal::create(&save, forged).unwrap();
        assert_eq!(code(ours().status(&save)), expected, "{what}");
    }
}

#[test]
fn every_command_checks_the_history_beyond_the_part_that_it_shows() {
    let shelf = Shelf::new();
    let save = shelf.played("a", &workshop(), &[8]);
    interrupt(&save, "lie", 20);
    Journal::open(&save, KIND).unwrap().complete(b"all went well".to_vec()).unwrap();
    let codes = [
        code(ours().init(&save, &workshop(), &[])),
        code(ours().advance(&save, 8, &guard("leg-8", 0))),
        code(ours().advance(&save, 30, &Guard::default())),
        code(ours().status_at(&save, 3)),
        code(ours().verify(&save)),
        code(ours().grade(&save, own_contract)),
        code(ours().log(&save)),
        code(ours().export(&save)),
        code(ours().export_platonik(&save)),
        code(ours().branch(&save, 3, None, &shelf.at("b"))),
    ];
    assert_eq!(codes, ["replay_mismatch"; 10]);
    assert_eq!((history(&save).revision(), shelf.at("b").exists()), (4, false));
}
