use crewlab_audit::audit_result;
use crewlab_experiment::Limits;
use crewlab_trace::Status;

use crate::workshop::{experiment, record, valid};

#[test]
fn fuel_may_end_at_any_unit_of_a_tick() {
    let frames = record(&valid(), &[]).frames;
    // Tick 6 has expiries, an event, arrivals, turns and drains.
    for fuel in frames[5].costs.work()..frames[6].costs.work() {
        let mut experiment = experiment();
        experiment.fuel = fuel;
        let experiment = experiment.validate(Limits::CREWLAB).unwrap();
        let run = record(&experiment, &[]);
        assert_eq!((run.status, run.frames.len()), (Status::FuelExhausted, 7));
        assert_eq!(audit_result(&experiment, &[], &run), Ok(()), "fuel {fuel}");
    }
}
