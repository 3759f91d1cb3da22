//! Links that keep order, durable slots, pauses and writes on success, each on a crew that needs it.

use crewlab_experiment::{CellId, Fault, FaultKind, Limits};
use crewlab_explore::Conclusion;
use crewlab_habitat::{Bounds, Habitat, verify};
use crewlab_model::{Model, Outcome};

use crate::written;

const STREAM: &str = r#"
ticks = 24
map = "A B"
[cells.sender]
at = "A"
program = """
counter sent to 2
when sent is 0 do send 0 to 0 then count sent
when sent is 1 do send 1 to 0 then count sent
"""
[cells.receiver]
at = "B"
program = """
slot last
when message from 0 do take 0 into last
"""
[links]
line = { from = "sender", to = "receiver" }
[promises]
in-order = "always receiver receives from 0 in order (0, 1)"
arrives = "eventually receiver.last is 1"
"#;

fn search(text: &str, kind: FaultKind) -> Conclusion {
    written(text).prove(&Bounds::new([kind], 2), &Default::default()).unwrap().result
}

#[test]
fn a_fifo_link_lets_no_delay_reorder_or_lose_a_message() {
    assert_eq!(search(STREAM, FaultKind::Delay), Conclusion::Broken);
    let fifo = STREAM.replace("to = \"receiver\"", "to = \"receiver\", fifo = true");
    assert_eq!(search(&fifo, FaultKind::Delay), Conclusion::Proved);
    assert_eq!(search(&fifo, FaultKind::Drop), Conclusion::Broken);
}

#[test]
fn a_durable_slot_survives_a_crash() {
    assert_eq!(search(STREAM, FaultKind::Crash), Conclusion::Broken);
    assert_eq!(
        search(&STREAM.replace("counter sent", "durable counter sent"), FaultKind::Crash),
        Conclusion::Proved
    );
}

#[test]
fn a_paused_cell_resumes_and_a_stopped_one_does_not() {
    let (habitat, cell) = (written(STREAM), CellId(1));
    assert_eq!(habitat.names().of(cell), "sender");
    let arrives = |fault| habitat.judge(&[fault]).unwrap()[2];
    assert_eq!(arrives(Fault::Pause { cell, tick: 1, ticks: 21 }), Outcome::Pass);
    assert_eq!(arrives(Fault::Pause { cell, tick: 1, ticks: 22 }), Outcome::Fail);
    assert_eq!(arrives(Fault::Stop { cell, tick: 1 }), Outcome::Fail);
    assert_eq!(arrives(Fault::Stop { cell, tick: 2 }), Outcome::Pass);
}

#[test]
fn a_write_on_success_waits_for_the_link() {
    let down = STREAM.replace("to = \"receiver\"", "to = \"receiver\", down = [[1, 5]]");
    let outcome = |text: &str| Outcome::worst(written(text).judge(&[]).unwrap());
    assert_eq!(outcome(&down), Outcome::Fail);
    assert_eq!(outcome(&down.replace("then count", "then on success count")), Outcome::Pass);
}

#[test]
fn receipts_hold_them_all_and_platonik_none() {
    let text = STREAM.replace("to = \"receiver\"", "to = \"receiver\", fifo = true");
    let habitat = written(
        &text
            .replace("slot last", "durable slot last")
            .replace("then count", "then on success count"),
    );
    let golden = include_bytes!("golden/extended.bin");
    assert_eq!(habitat.to_bytes(), golden);
    assert_eq!(Habitat::from_bytes(golden).unwrap().experiment(), habitat.experiment());
    let faults = [
        Fault::Pause { cell: CellId(1), tick: 1, ticks: 2 },
        Fault::Crash { cell: CellId(2), tick: 9 },
    ];
    let run = verify(&habitat.run_through(&faults, &mut ()).unwrap().receipt().unwrap()).unwrap();
    assert_eq!(run.view().cell(CellId(2)).unwrap().memory(), [1, 0, 0, 0]);
    assert_eq!(
        habitat.experiment().to_experiment().validate(Limits::PLATONIK).unwrap_err().0.len(),
        3
    );
}
