//! Small trials whose verdicts hang on their faults.

use crewlab_engine::{Observer, activation_key};
use crewlab_experiment::{
    CellId, Experiment, FaultKind, Limits, LinkId, Names, Slot, ValidExperiment,
};
use crewlab_grade::{Act, Claim, Comparison, Contract, Fact, Number, Promise};
use crewlab_habitat::{Bounds, Habitat};
use crewlab_trace::{Signal, SignalOutcome};

use crate::fixture;

const TICKS: u32 = 5;

pub(super) fn changed(habitat: &Habitat, change: impl FnOnce(&mut Experiment)) -> Habitat {
    let mut world = habitat.experiment().to_experiment();
    change(&mut world);
    world.events.retain(|event| event.tick <= world.ticks);
    let world = world.validate(Limits::CREWLAB).unwrap();
    Habitat::new(world, habitat.contract().clone(), habitat.names().clone()).unwrap()
}

/// With links that keep order, durable slots and writes on success.
pub(super) fn extended(habitat: &Habitat, seed: u64) -> Habitat {
    changed(habitat, |world| {
        *world = crewlab_testkit::extended(habitat.experiment(), seed).to_experiment()
    })
}

/// With this much more fuel than the run with no faults takes.
pub(super) fn with_spare_fuel(habitat: &Habitat, spare: u64) -> Habitat {
    let work = |habitat: &Habitat| habitat.run_through(&[], &mut ()).unwrap().view().work();
    // The digits of the fuel are themselves charged for.
    let about = changed(habitat, |world| world.fuel = work(habitat) + 100);
    changed(habitat, |world| world.fuel = work(&about) + spare)
}

#[derive(Default)]
struct Mail(Vec<(Signal, SignalOutcome)>);

impl Observer for Mail {
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.0.push((*signal, outcome));
    }
}

/// A short generated world that promises to do about what it does with no faults. Every other one
/// has next to no fuel to spare.
pub(super) fn generated(seed: u64) -> Habitat {
    let habitat = promising(crewlab_testkit::world(seed), TICKS, 0..4);
    if seed % 2 == 1 { with_spare_fuel(&habitat, seed % 7) } else { habitat }
}

/// `world` cut to `ticks`, where some `cells` and ports promise about what they do with no faults.
pub(super) fn promising(
    world: ValidExperiment,
    ticks: u32,
    cells: impl Iterator<Item = usize>,
) -> Habitat {
    let whole = Habitat::new(world, Contract::default(), Names::default());
    let habitat = changed(&whole.unwrap(), |world| {
        world.ticks = ticks;
        world.beacons.iter_mut().for_each(|beacon| beacon.required_deliveries = 0);
    });
    let mut mail = Mail::default();
    let run = habitat.run_through(&[], &mut mail).unwrap();
    let at_end = |fact| {
        Fact::All(vec![
            Fact::Compare(Number::Tick, Comparison::Equal, Number::Constant(ticks)),
            fact,
        ])
    };
    let eventually = |fact| Claim::Eventually { fact, by: None, within: None };
    let mut claims = Vec::new();
    for cell in cells.filter_map(|at| run.view().cells().nth(at)) {
        let memory =
            Slot::ALL.map(|slot| Fact::remembers(cell.id(), slot, cell.memory()[slot.index()]));
        claims.push(eventually(at_end(Fact::All(memory.into()))));
        claims.push(eventually(Fact::At { cell: cell.id(), position: cell.position() }));
    }
    mail.0.retain(|(_, outcome)| *outcome == SignalOutcome::Delivered);
    let same_port =
        |one: &Signal, other: &Signal| (one.to_cell, one.to_port) == (other.to_cell, other.to_port);
    for (signal, _) in mail.0.first().into_iter().chain(mail.0.last()) {
        let act = Act::Receives { cell: signal.to_cell, port: signal.to_port };
        let heard = mail.0.iter().filter(|(other, _)| same_port(signal, other)).count() as u32;
        let count = |how, than| {
            Fact::Compare(Number::Count(Box::new(Fact::does(act))), how, Number::Constant(than))
        };
        claims.push(eventually(count(Comparison::AtLeast, heard.saturating_sub(1).max(1))));
        claims.push(Claim::Always(count(Comparison::AtMost, heard + 1)));
        claims.push(eventually(Fact::Does { act, value: Some(signal.bit.into()), spark: None }));
    }
    let promises = (0..).zip(claims).map(|(index, claim)| Promise::new(format!("p{index}"), claim));
    habitat.with_contract(Contract::default().with_promises(promises.collect::<Vec<_>>())).unwrap()
}

/// A fixture under another order of activation, with faults on two of its busy links and one cell.
pub(super) fn varied(
    name: &str,
    ticks: u32,
    kinds: Vec<FaultKind>,
    seed: u64,
) -> (Habitat, Bounds) {
    let habitat = changed(&fixture(name), |world| (world.seed, world.ticks) = (seed, ticks));
    let mut mail = Mail::default();
    habitat.run_through(&[], &mut mail).unwrap();
    mail.0.retain(|(_, outcome)| *outcome == SignalOutcome::Queued);
    let mut busy: Vec<LinkId> = mail.0.iter().map(|(signal, _)| signal.link).collect();
    busy.sort();
    busy.dedup();
    let roll = |turn, sides: usize| activation_key(seed, turn, CellId(0)) as usize % sides;
    let cells: Vec<_> = habitat.experiment().all_cells().collect();
    let walkers: Vec<_> = cells.iter().copied().filter(|cell| cell.mobile).collect();
    let cells = if kinds == [FaultKind::Block] { walkers } else { cells };

    let mut bounds = Bounds::new(kinds, 0);
    bounds.max_delay = 2;
    bounds.links = vec![busy[roll(1, busy.len())], busy[roll(2, busy.len())]];
    bounds.cells = vec![cells[roll(3, cells.len())].id];
    if bounds.kinds.contains(&FaultKind::Block) {
        bounds.reliable_after = Some(12);
    }
    (habitat, bounds)
}

/// A generated world up to just after the birth of an edited child, which promises to walk as it does
/// with no faults; and that child's builder. `None` if no such child is born soon.
pub(super) fn editing(seed: u64) -> Option<(Habitat, CellId)> {
    let world = crewlab_testkit::editing_world(seed);
    let whole = Habitat::new(world, Contract::default(), Names::default()).unwrap();
    let births = whole.run_through(&[], &mut ()).unwrap().view().construction().births;
    let birth = births.into_iter().find(|birth| birth.edits.len() > 1 && birth.tick < 24)?;
    let habitat = changed(&whole, |world| {
        world.ticks = birth.tick + 3;
        for beacon in &mut world.beacons {
            (beacon.required_deliveries, beacon.initial_charge) = (0, 500);
        }
    });
    let (run, cell) = (habitat.run_through(&[], &mut ()).unwrap(), birth.body.cell.id);
    let (start, end) = (birth.body.cell.position, run.view().cell(cell)?.position());
    let eventually = |fact| Claim::Eventually { fact, by: None, within: None };
    let promises = [
        Promise::new("born", eventually(Fact::Alive(cell))),
        Promise::new("arrives", eventually(Fact::At { cell, position: end })),
    ];
    let habitat = habitat.with_contract(Contract::default().with_promises(promises)).unwrap();
    (start != end).then_some((habitat, birth.parent))
}
