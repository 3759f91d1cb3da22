//! What an action does when it is paid for in full, or why it fails.

use crewlab_experiment::{Endpoint, Port, Slot, SparkId, ValveId};
use crewlab_rules::{Action, BitSource, Relative};
use crewlab_trace::{Failure, SignalOutcome};

use super::ground::{CELL, FREE, Station};
use super::{DECLARED, Shadow, need};

pub(super) type Attempt<T = ()> = Result<T, Failure>;

impl Shadow<'_> {
    pub(crate) fn attempt(&mut self, cell: usize, action: Action) -> Attempt {
        match action {
            Action::Wait => {}
            Action::Turn { direction } => {
                self.cells[cell].heading = self.cells[cell].heading.turned(direction);
            }
            Action::Move { direction } => self.step(cell, direction)?,
            Action::Pickup => self.pick_up(cell)?,
            Action::Drop => self.put_down(cell)?,
            Action::WriteMemory { slot, value } => self.write(cell, slot, value, None),
            Action::TakeMessage { port, slot } => self.take(cell, port, slot)?,
            Action::Send { port, bit } => {
                let (bit, evidence) = self.read(cell, bit)?;
                let from = Endpoint::Cell { id: self.cells[cell].id, port };
                need(self.emit(from, bit, evidence), Failure::NoSignalQueued)?;
            }
            Action::Route { valve, bit } => self.route(cell, valve, self.read(cell, bit)?.0)?,
            Action::GatherMaterial { stock } => self.gather(cell, stock)?,
            Action::Build { blueprint } => self.build(cell, blueprint)?,
            Action::Activate { blueprint } => self.activate(cell, blueprint)?,
            Action::EditDirection { blueprint, rule, slot } => {
                self.edit(cell, blueprint, rule, slot)?
            }
        }
        Ok(())
    }

    fn step(&mut self, cell: usize, direction: Relative) -> Attempt {
        let (from, heading) = (self.positions[cell], self.cells[cell].heading.turned(direction));
        let to = from
            .neighbour(heading)
            .filter(|&to| self.cells[cell].mobile && self.ground.is_passable(from, to, self.tick));
        let to = to.ok_or(Failure::MovementBlocked)?;
        self.ground.set(from, FREE);
        self.ground.set(to, CELL);
        (self.positions[cell], self.cells[cell].heading) = (to, heading);
        Ok(())
    }

    fn pick_up(&mut self, cell: usize) -> Attempt {
        need(self.cells[cell].cargo.is_none(), Failure::CargoFull)?;
        let Some(Station::Source(source)) = self.ground.station(self.positions[cell]) else {
            return Err(Failure::NotAtSource);
        };
        self.cells[cell].cargo =
            Some(self.sources[usize::from(source)].pop_front().ok_or(Failure::SourceEmpty)?);
        Ok(())
    }

    fn put_down(&mut self, cell: usize) -> Attempt {
        let spark = self.cells[cell].cargo.ok_or(Failure::CargoEmpty)?;
        match self.ground.station(self.positions[cell]) {
            Some(Station::Depot(depot)) => {
                let depot = usize::from(depot);
                let declared = self.experiment.depots[depot];
                need(self.depots[depot].len() < declared.capacity.into(), Failure::DepotFull)?;
                self.depots[depot].push_back(spark);
                self.emit(Endpoint::Depot { id: declared.id }, spark.bit, Some(spark.id));
            }
            Some(Station::Beacon(beacon)) => self.deliver(beacon.into(), spark)?,
            Some(Station::Source(_)) | None => return Err(Failure::NotAtReceiver),
        }
        self.cells[cell].cargo = None;
        Ok(())
    }

    fn take(&mut self, cell: usize, port: Port, slot: Slot) -> Attempt {
        let signal = self.take_from(cell, port).ok_or(Failure::NoMessage)?;
        self.write(cell, slot, signal.bit.into(), signal.receipt_spark);
        self.post.log(signal, SignalOutcome::Consumed);
        Ok(())
    }

    fn read(&self, cell: usize, source: BitSource) -> Attempt<(bool, Option<SparkId>)> {
        Ok(match source {
            BitSource::Constant { value } => (value, None),
            BitSource::Memory { slot } => {
                let cell = &self.cells[cell];
                (cell.memory[slot.index()] != 0, cell.evidence[slot.index()])
            }
            BitSource::Message { port } => {
                let signal = self.inbox(cell, port).ok_or(Failure::NoMessage)?;
                (signal.bit, signal.receipt_spark)
            }
        })
    }

    fn route(&mut self, cell: usize, id: ValveId, bit: bool) -> Attempt {
        let index = self.experiment.valve_index(id).expect(DECLARED);
        let valve = self.experiment.valves[index];
        need(self.positions[cell].is_adjacent(valve.position), Failure::ValveNotAdjacent)?;
        need(self.valves[index], Failure::ValveDisabled)?;
        let depot = self.experiment.depot_index(valve.depot).expect(DECLARED);
        let spark = *self.depots[depot].front().ok_or(Failure::DepotEmpty)?;
        let beacon = if bit { valve.beacon_one } else { valve.beacon_zero };
        self.deliver(self.experiment.beacon_index(beacon).expect(DECLARED), spark)?;
        self.depots[depot].pop_front();
        Ok(())
    }
}
