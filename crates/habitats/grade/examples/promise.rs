//! Builds a world in code, runs it on the engine, and grades a promise as it goes.

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::{Beacon, BeaconId, Cell, CellId, Experiment, Limits, Names, Point};
use crewlab_grade::{Claim, Contract, Fact, Grader, Promise};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let walker = CellId(1);
    let mut world = Experiment::new(8, 3, 20);
    world.beacons.push(Beacon::new(BeaconId(1), Point::new(7, 2), true));
    let patrol = "when blocked forward do turn right\notherwise move forward".parse()?;
    world.cells.push(Cell::new(walker, Point::new(0, 0), patrol));
    let world = world.validate(Limits::CREWLAB)?;

    let on_the_beacon = Fact::At { cell: walker, position: Point::new(7, 2) };
    let contract =
        Contract::default().with_promises([Promise::new("keeps-off", Claim::Never(on_the_beacon))]);
    let (engine, grader) = (Engine::new(&world), Grader::new(&contract, &world, Names::default())?);

    let (mut monitor, mut record) = (grader.monitor(), grader.record());
    let end = engine.run(&Schedule::NONE, &mut grader.watch(&mut monitor, Some(&mut record)));
    let verdicts = grader.verdicts(&monitor, &record, engine.view(&end));
    for verdict in &verdicts {
        println!("{}: {}: {}", verdict.id, verdict.result, verdict.explanation);
    }
    assert_eq!(verdicts[1].at, Some(10));
    Ok(())
}
