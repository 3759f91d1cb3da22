//! Activations.

use crewlab_experiment::*;
use crewlab_rules::{Action, BitSource, Condition, Relative, Rule};
use crewlab_trace::Category::*;
use crewlab_trace::Failure::*;
use crewlab_trace::*;

use super::{Paid, Run, adjacent, find};

pub(super) fn fail_if(condition: bool, failure: Failure) -> Paid {
    if condition { Err(failure) } else { Ok(()) }
}

fn resolve(heading: Heading, direction: Relative) -> Heading {
    let compass = [Heading::North, Heading::East, Heading::South, Heading::West];
    let turns = [Relative::Forward, Relative::Right, Relative::Back, Relative::Left];
    let index = compass.iter().position(|&other| other == heading).unwrap();
    compass[(index + turns.iter().position(|&other| other == direction).unwrap()) % 4]
}

impl Run<'_> {
    pub(super) fn activation(&mut self, id: CellId) -> Paid {
        let births = self.state.construction.iter().flat_map(|built| &built.births);
        let program = find!(births.map(|birth| &birth.body.cell).chain(&self.world.cells), id)
            .program
            .clone();
        let rules = program.rules();
        let (before, logged, work_before) =
            (self.state.clone(), self.signals.len(), self.costs.work());
        self.activation_start = Some(work_before);
        let selected = self.select(id, rules);
        let rule = selected.unwrap_or(None);
        let error = selected.and_then(|_| self.follow(id, rule.map(|at| &rules[at]))).err();
        self.activation_start = None;
        let position_before = find!(&before.cells, id).position;
        if matches!(error, Some(FuelExhausted | ActivationLimit)) {
            self.state = before;
            self.signals.truncate(logged);
        }
        let position_after = self.cell(id).position;
        self.activations.push(Activation {
            cell: id,
            rule: rule.map(|at| at as u8),
            action: rule.map_or(Action::Wait, |at| rules[at].action),
            success: error.is_none(),
            error,
            position_before,
            position_after,
            work_before,
            work_after: self.costs.work(),
        });
        fail_if(error == Some(FuelExhausted), FuelExhausted)
    }

    fn select(&mut self, id: CellId, rules: &[Rule]) -> Result<Option<usize>, Failure> {
        self.pay(Scheduling, 1)?;
        for (at, rule) in rules.iter().enumerate() {
            self.pay(Checking, 1)?;
            let mut holds = true;
            for &condition in &rule.when {
                holds = holds && self.test(id, condition)?;
            }
            if holds {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    fn test(&mut self, id: CellId, condition: Condition) -> Result<bool, Failure> {
        self.pay(Conditions, 1)?;
        self.pay(
            if matches!(condition, Condition::Memory { .. }) { MemoryReads } else { Sensors },
            1,
        )?;
        let (cell, world) = (*self.cell(id), self.world);
        let at_depot = world.depots.iter().any(|depot| depot.position == cell.position);
        let at_beacon = world.beacons.iter().any(|beacon| beacon.position == cell.position);
        Ok(match condition {
            Condition::Memory { slot, value } => cell.memory[slot.index()] == value,
            Condition::Carrying { value } => cell.cargo.is_some() == value,
            Condition::AtSource { value } => {
                world.sources.iter().any(|s| s.position == cell.position) == value
            }
            Condition::AtDepot { value } => at_depot == value,
            Condition::AtBeacon { value } => at_beacon == value,
            Condition::AtReceiver { value } => (at_depot || at_beacon) == value,
            Condition::Blocked { direction, value } => {
                self.pay(Checking, self.state.closed_edges.len())?;
                self.open_tile(cell.position, resolve(cell.heading, direction)).is_none() == value
            }
            Condition::HasMessage { port, value } => cell.inbox[port.index()].is_some() == value,
            Condition::MessageBit { port, value } => {
                cell.inbox[port.index()].is_some_and(|s| s.bit == value)
            }
            Condition::Heading { direction } => cell.heading == direction,
            Condition::HasMaterial { value } => cell.material.is_some() == value,
            Condition::AssemblyEdits { blueprint, count } => {
                let (parent, edits) = self.descent(blueprint).unwrap_or((id, 0));
                adjacent(cell.position, self.body(blueprint).cell.position)
                    && (parent, edits) == (id, count.into())
            }
            Condition::AssemblyStage { blueprint, stage } => {
                adjacent(cell.position, self.body(blueprint).cell.position)
                    && self.stage(blueprint) == stage
            }
        })
    }

    fn open_tile(&self, from: Point, heading: Heading) -> Option<Point> {
        let to = match heading {
            Heading::North => Point::new(from.x, from.y.checked_sub(1)?),
            Heading::East => Point::new(from.x + 1, from.y),
            Heading::South => Point::new(from.x, from.y + 1),
            Heading::West => Point::new(from.x.checked_sub(1)?, from.y),
        };
        let mut assemblies = self.state.construction.iter().flat_map(|built| &built.assemblies);
        let mut edges = self.state.closed_edges.iter().copied().chain(self.blocked_edges());
        let obstructed = to.x >= self.world.width
            || to.y >= self.world.height
            || self.world.walls.contains(&to)
            || self.state.cells.iter().any(|cell| cell.position == to)
            || assemblies.any(|assembly| self.body(assembly.blueprint).cell.position == to)
            || edges.any(|edge| [edge.a, edge.b] == [from, to] || [edge.a, edge.b] == [to, from]);
        (!obstructed).then_some(to)
    }

    fn follow(&mut self, id: CellId, rule: Option<&Rule>) -> Paid {
        self.pay(Actions, 1)?;
        let Some(rule) = rule else { return Ok(()) };
        let done = self.act(id, rule.action);
        if let (Some(write), false) =
            (rule.remember, matches!(done, Err(FuelExhausted | ActivationLimit)))
        {
            match rule.on_success && done.is_err() {
                true => self.pay(MemoryWrites, 1)?,
                false => self.write(id, write.slot, write.value, None)?,
            }
        }
        done
    }

    fn write(&mut self, id: CellId, slot: Slot, value: u8, evidence: Option<SparkId>) -> Paid {
        self.pay(MemoryWrites, 1)?;
        (self.cell(id).memory[slot.index()], self.cell(id).evidence[slot.index()]) =
            (value, evidence);
        Ok(())
    }

    fn act(&mut self, id: CellId, action: Action) -> Paid {
        let cell = *self.cell(id);
        match action {
            Action::Wait => Ok(()),
            Action::Turn { direction } => {
                self.cell(id).heading = resolve(cell.heading, direction);
                self.pay(Transfers, 1)
            }
            Action::Move { direction } => self.step(cell, resolve(cell.heading, direction)),
            Action::Pickup => self.pickup(cell),
            Action::Drop => self.drop(cell),
            Action::WriteMemory { slot, value } => self.write(id, slot, value, None),
            Action::TakeMessage { port, slot } => {
                self.pay(Sensors, 1)?;
                let signal = self.cell(id).inbox[port.index()].take().ok_or(NoMessage)?;
                self.write(id, slot, signal.bit.into(), signal.receipt_spark)?;
                self.signals.push(SignalEntry { signal, outcome: SignalOutcome::Consumed });
                self.pay(Messages, 1)
            }
            Action::Send { port, bit } => {
                let (bit, evidence) = self.read(cell, bit)?;
                fail_if(!self.emit(Endpoint::Cell { id, port }, bit, evidence)?, NoSignalQueued)
            }
            Action::Route { valve, bit } => self.route(cell, find!(&self.world.valves, valve), bit),
            Action::GatherMaterial { stock } => self.gather(cell, stock),
            Action::Build { blueprint } => self.build(cell, blueprint),
            Action::Activate { blueprint } => self.activate(cell, blueprint),
            Action::EditDirection { blueprint, rule, slot } => {
                self.edit(cell, blueprint, rule, slot)
            }
        }
    }

    fn step(&mut self, cell: CellState, heading: Heading) -> Paid {
        self.pay(Checking, 1)?;
        self.pay(Checking, self.state.closed_edges.len())?;
        fail_if(!find!(self.world.all_cells(), cell.id).mobile, MovementBlocked)?;
        let position = self.open_tile(cell.position, heading).ok_or(MovementBlocked)?;
        *self.cell(cell.id) = CellState { position, heading, ..cell };
        self.pay(Transfers, 1)
    }

    fn pickup(&mut self, cell: CellState) -> Paid {
        self.pay(Checking, 1)?;
        fail_if(cell.cargo.is_some(), CargoFull)?;
        let source =
            self.world.sources.iter().find(|s| s.position == cell.position).ok_or(NotAtSource)?;
        let sparks = &mut find!(&mut self.state.sources, source.id).sparks;
        fail_if(sparks.is_empty(), SourceEmpty)?;
        self.cell(cell.id).cargo = Some(sparks.remove(0));
        self.pay(Transfers, 1)
    }

    fn drop(&mut self, cell: CellState) -> Paid {
        self.pay(Checking, 1)?;
        let spark = cell.cargo.ok_or(CargoEmpty)?;
        if let Some(depot) = self.world.depots.iter().find(|depot| depot.position == cell.position)
        {
            let sparks = &mut find!(&mut self.state.depots, depot.id).sparks;
            fail_if(sparks.len() == usize::from(depot.capacity), DepotFull)?;
            sparks.push(spark);
            self.pay(Transfers, 1)?;
            self.emit(Endpoint::Depot { id: depot.id }, spark.bit, Some(spark.id))?;
        } else {
            let beacon = self
                .world
                .beacons
                .iter()
                .find(|b| b.position == cell.position)
                .ok_or(NotAtReceiver)?;
            fail_if(beacon.accepts != spark.bit, BeaconRejectsBit)?;
            self.deliver(spark, beacon.id)?;
        }
        self.cell(cell.id).cargo = None;
        Ok(())
    }

    fn route(&mut self, cell: CellState, valve: &Valve, source: BitSource) -> Paid {
        let (bit, _) = self.read(cell, source)?;
        self.pay(Checking, 1)?;
        fail_if(!adjacent(cell.position, valve.position), ValveNotAdjacent)?;
        fail_if(!find!(&self.state.valves, valve.id).enabled, ValveDisabled)?;
        let sparks = &mut find!(&mut self.state.depots, valve.depot).sparks;
        fail_if(sparks.first().ok_or(DepotEmpty)?.bit != bit, BeaconRejectsBit)?;
        let spark = sparks.remove(0);
        self.deliver(spark, if bit { valve.beacon_one } else { valve.beacon_zero })
    }

    fn deliver(&mut self, spark: Spark, beacon: BeaconId) -> Paid {
        let state = find!(&mut self.state.beacons, beacon);
        state.charge += find!(&self.world.beacons, beacon).spark_charge;
        state.delivered += 1;
        self.state.delivered.push(Delivery { tick: self.state.tick, spark, beacon });
        self.pay(Transfers, 1)
    }

    fn read(
        &mut self,
        cell: CellState,
        source: BitSource,
    ) -> Result<(bool, Option<SparkId>), Failure> {
        match source {
            BitSource::Constant { value } => self.pay(Checking, 1).map(|()| (value, None)),
            BitSource::Memory { slot } => self
                .pay(MemoryReads, 1)
                .map(|()| (cell.memory[slot.index()] != 0, cell.evidence[slot.index()])),
            BitSource::Message { port } => {
                self.pay(Sensors, 1)?;
                cell.inbox[port.index()]
                    .map(|signal| (signal.bit, signal.receipt_spark))
                    .ok_or(NoMessage)
            }
        }
    }

    fn emit(
        &mut self,
        from: Endpoint,
        bit: bool,
        receipt_spark: Option<SparkId>,
    ) -> Result<bool, Failure> {
        let (world, sent_tick, mut any_queued) = (self.world, self.state.tick, false);
        let links =
            self.state.links.clone().into_iter().map(|link| find!(world.all_links(), link.id));
        for &Link { id: link, to_cell, to_port, delay, .. } in
            links.filter(|link| link.from == from)
        {
            self.pay(Messages, 1)?;
            self.pay(Checking, 1)?;
            let soonest = super::faults::soonest(world, &self.state.pending, link);
            let (id, deliver_tick) = (self.state.next_signal, soonest.max(sent_tick + delay));
            let signal = Signal {
                id,
                link,
                from,
                to_cell,
                to_port,
                bit,
                sent_tick,
                deliver_tick,
                receipt_spark,
            };
            self.state.next_signal += 1;
            let full = (self.state.pending.len() == world.queue_capacity as usize)
                .then_some(SignalOutcome::Full);
            let outcome = self.link_trouble(&signal).or(full).unwrap_or(SignalOutcome::Queued);
            if outcome == SignalOutcome::Queued {
                self.state.pending.push(signal);
                any_queued = true;
            }
            self.signals.push(SignalEntry { signal, outcome });
        }
        Ok(any_queued)
    }
}
