//! What each action tests, costs and does.
//!
//! Every action has one shape: test and pay, in the order that the format fixes; then
//! [`commit`](Turn::commit), which is the last thing that can stop; and only then change the state.

use crewlab_construct::{Request, Task};
use crewlab_experiment::{BlueprintId, Heading, Port, Slot, StockId, Tick, ValveId};
use crewlab_net::{Message, Outlet};
use crewlab_rules::{Action, BitSource, EDITS_MAX, Relative, Write};
use crewlab_trace::Category::{
    Actions, Checking, Construction, Copying, MemoryReads, MemoryWrites, Messages, Sensors,
    Transfers,
};
use crewlab_trace::{Failure, SignalOutcome};
use crewlab_world::{Bill, Handover, LiveCell, Transfer};

use crate::decision::Choice;
use crate::state::{Parts, ends_are_adjacent};
use crate::{Effect, Engine, Observer};

const VALID: &str = "a valid program names only what exists";

type Done = Result<Effect, Failure>;

/// A cell that has chosen its rule.
struct Turn<'a, B, O: ?Sized> {
    engine: &'a Engine,
    parts: &'a mut Parts,
    bill: &'a mut B,
    observer: &'a mut O,
    cell: usize,
    tick: Tick,
    /// Whether the rule has a write that is not yet paid for.
    owes_write: bool,
}

impl Engine {
    /// Has `cell` act on its `choice`, and remember.
    #[inline(always)]
    pub(crate) fn act<B: Bill>(
        &self,
        parts: &mut Parts,
        (cell, tick): (usize, Tick),
        choice: &Choice,
        bill: &mut B,
        observer: &mut (impl Observer + ?Sized),
    ) -> Done {
        bill.pay(Actions, 1)?;
        let owes_write = B::CAN_STOP && choice.remember.is_some();
        let mut turn = Turn { engine: self, parts, bill, observer, cell, tick, owes_write };
        let done = turn.attempt(&choice.action);
        if let Some(Write { slot, value }) = choice.remember
            && !(B::CAN_STOP && done.is_err_and(Failure::is_stop))
        {
            // An action that failed has not committed, and pays for its write all the same.
            if turn.owes_write || !B::CAN_STOP {
                turn.bill.pay(MemoryWrites, 1)?;
            }
            if !choice.on_success || done.is_ok() {
                turn.me().write(slot, value);
            }
        }
        done
    }
}

impl<B: Bill, O: Observer + ?Sized> Turn<'_, B, O> {
    /// Pays for the rule's write now, where a stop could not be undone later.
    #[inline(always)]
    fn commit(&mut self) -> Result<(), Failure> {
        match std::mem::take(&mut self.owes_write) {
            true => self.bill.pay(MemoryWrites, 1),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn attempt(&mut self, action: &Action) -> Done {
        match *action {
            Action::Wait => Ok(Effect::None),
            Action::Turn { direction } => self.turn(direction),
            Action::Move { direction } => self.step(direction),
            Action::Pickup => self.pick_up(),
            Action::Drop => self.drop_cargo(),
            Action::WriteMemory { slot, value } => self.write(slot, value),
            Action::TakeMessage { port, slot } => self.take_message(port, slot),
            Action::Send { port, bit } => self.send(port, bit),
            Action::Route { valve, bit } => self.route(valve, bit),
            Action::GatherMaterial { stock } => self.gather(stock),
            Action::Build { blueprint } => self.build(blueprint),
            Action::Activate { blueprint } => self.activate(blueprint),
            Action::EditDirection { blueprint, rule, slot } => self.edit(blueprint, rule, slot),
        }
    }

    #[inline(always)]
    fn me(&mut self) -> &mut LiveCell {
        self.parts.world.cell_mut(self.cell)
    }

    #[inline(always)]
    fn heading(&mut self, direction: Relative) -> Heading {
        self.me().senses().heading().turned(direction)
    }

    #[inline(always)]
    fn turn(&mut self, direction: Relative) -> Done {
        self.bill.pay(Transfers, 1)?;
        self.commit()?;
        let heading = self.heading(direction);
        self.me().face(heading);
        Ok(Effect::None)
    }

    #[inline(always)]
    fn step(&mut self, direction: Relative) -> Done {
        let (layout, heading) = (&self.engine.plan.layout, self.heading(direction));
        self.bill.pay(Checking, 1 + self.parts.world.barriers().closed_count())?;
        let step = self.parts.world.plan_step(layout, self.cell, heading)?;
        self.bill.pay(Transfers, 1)?;
        self.commit()?;
        self.parts.world.step(layout, step);
        Ok(Effect::None)
    }

    #[inline(always)]
    fn pick_up(&mut self) -> Done {
        self.bill.pay(Checking, 1)?;
        let transfer = self.parts.world.plan_pickup(&self.engine.plan.layout, self.cell)?;
        self.transfer(transfer)
    }

    #[inline(always)]
    fn drop_cargo(&mut self) -> Done {
        self.bill.pay(Checking, 1)?;
        let transfer = self.parts.world.plan_drop(&self.engine.plan.layout, self.cell)?;
        self.transfer(transfer)
    }

    #[inline(always)]
    fn route(&mut self, valve: ValveId, source: BitSource) -> Done {
        let bit = self.read(source)?.bit;
        self.bill.pay(Checking, 1)?;
        let valve = self.engine.experiment().valve_index(valve).expect(VALID);
        let transfer =
            self.parts.world.plan_route(&self.engine.plan.layout, self.cell, valve, bit)?;
        self.transfer(transfer)
    }

    #[inline(always)]
    fn transfer(&mut self, transfer: Transfer) -> Done {
        let (experiment, spark) = (self.engine.experiment(), transfer.spark());
        self.bill.pay(Transfers, 1)?;
        match transfer.handover() {
            Handover::Store { depot, .. } => {
                let report = Message { bit: spark.bit, evidence: Some(spark.id) };
                self.emit(Outlet::Depot(depot), report)?;
            }
            Handover::Pickup { .. } | Handover::Deliver { .. } | Handover::Route { .. } => {
                self.commit()?
            }
        }
        self.parts.world.transfer(&self.engine.plan.layout, transfer, self.tick);
        let depot = |at: usize| experiment.depots[at].id;
        let beacon = |at: usize| experiment.beacons[at].id;
        Ok(match transfer.handover() {
            Handover::Pickup { source, .. } => {
                Effect::PickedUp { spark, source: experiment.sources[source].id }
            }
            Handover::Store { depot: to, .. } => Effect::Stored { spark, depot: depot(to) },
            Handover::Deliver { beacon: to, .. } => Effect::Delivered { spark, beacon: beacon(to) },
            Handover::Route { depot: from, beacon: to } => {
                Effect::Routed { spark, depot: depot(from), beacon: beacon(to) }
            }
        })
    }

    #[inline(always)]
    fn write(&mut self, slot: Slot, value: u8) -> Done {
        self.bill.pay(MemoryWrites, 1)?;
        self.commit()?;
        self.me().write(slot, value);
        Ok(Effect::None)
    }

    #[inline(always)]
    fn take_message(&mut self, port: Port, slot: Slot) -> Done {
        let Message { bit, evidence } = self.read(BitSource::Message { port })?;
        self.bill.pay(MemoryWrites, 1)?;
        self.bill.pay(Messages, 1)?;
        self.commit()?;
        self.me().write(slot, bit.into());
        if let Some(spark) = evidence {
            self.parts.world.witness(self.cell, slot, spark);
        }
        self.me().hear(port, None);
        if let Some(signal) = self.parts.network.take(&self.engine.plan.wiring, self.cell, port) {
            self.observer.signal(&signal, SignalOutcome::Consumed);
        }
        Ok(Effect::None)
    }

    #[inline(always)]
    fn send(&mut self, port: Port, source: BitSource) -> Done {
        let message = self.read(source)?;
        let any_queued = self.emit(Outlet::Cell(self.cell, port), message)?;
        if any_queued { Ok(Effect::None) } else { Err(Failure::NoSignalQueued) }
    }

    #[inline(always)]
    fn read(&mut self, source: BitSource) -> Result<Message, Failure> {
        match source {
            BitSource::Constant { value } => {
                self.bill.pay(Checking, 1)?;
                Ok(Message { bit: value, evidence: None })
            }
            BitSource::Memory { slot } => {
                self.bill.pay(MemoryReads, 1)?;
                let bit = self.me().senses().memory(slot) != 0;
                Ok(Message { bit, evidence: self.parts.world.evidence(self.cell, slot) })
            }
            BitSource::Message { port } => {
                self.bill.pay(Sensors, 1)?;
                self.parts.network.read(self.cell, port).ok_or(Failure::NoMessage)
            }
        }
    }

    /// Pays for every link of `outlet`, commits, and sends. Says whether any signal was queued.
    #[inline(always)]
    fn emit(&mut self, outlet: Outlet, message: Message) -> Result<bool, Failure> {
        let wiring = &self.engine.plan.wiring;
        let emission = self.parts.network.plan_emission(wiring, outlet);
        self.bill.pay_by_turns([Messages, Checking], emission.links())?;
        self.commit()?;
        let Parts { world, network, .. } = self.parts;
        let log = |signal: &_, outcome| self.observer.signal(signal, outcome);
        Ok(network.emit(
            wiring,
            emission,
            message,
            self.tick,
            |wire| ends_are_adjacent(world, wire),
            log,
        ))
    }

    #[inline(always)]
    fn gather(&mut self, id: StockId) -> Done {
        let stock = self.engine.experiment().stock_index(id).expect(VALID);
        self.bill.pay(Checking, 1)?;
        let Parts { world, workshop, .. } = &*self.parts;
        let gathering = workshop.plan_gather(&self.engine.plan.layout, world, self.cell, stock)?;
        self.bill.pay(Transfers, 1)?;
        self.commit()?;
        let token = self.parts.workshop.gather(&mut self.parts.world, gathering);
        Ok(Effect::Gathered { token, stock: id })
    }

    #[inline(always)]
    fn build(&mut self, id: BlueprintId) -> Done {
        let (catalog, layout) = (&self.engine.catalog, &self.engine.plan.layout);
        let blueprint = self.engine.experiment().blueprint_index(id).expect(VALID);
        self.bill.pay(Checking, 1)?;
        let Parts { world, workshop, .. } = &*self.parts;
        let labour = workshop.plan_build(catalog, layout, world, self.cell, blueprint)?;
        match labour.task() {
            Task::Open(bytes) => {
                self.bill.pay(Construction, 1)?;
                self.bill.pay(Transfers, 1)?;
                self.bill.pay(Copying, bytes)?;
            }
            Task::Copy(bytes) => self.bill.pay(Copying, bytes)?,
            Task::Wire => self.bill.pay(Construction, 1)?,
        }
        self.commit()?;
        self.parts.workshop.build(catalog, layout, &mut self.parts.world, labour);
        Ok(Effect::None)
    }

    #[inline(always)]
    fn edit(&mut self, id: BlueprintId, rule: u8, slot: Slot) -> Done {
        let (engine, Parts { world, workshop, .. }) = (self.engine, &*self.parts);
        let (catalog, layout) = (&engine.catalog, &engine.plan.layout);
        let blueprint = engine.experiment().blueprint_index(id).expect(VALID);
        self.bill.pay(Checking, 1)?;
        let progress = workshop.plan_finish(catalog, layout, world, self.cell, blueprint)?;
        if progress.edits == EDITS_MAX {
            return Err(Failure::EditLimit);
        }
        self.bill.pay(MemoryReads, 1)?;
        let request =
            Request::new(self.tick, rule, slot, world.cell(self.cell).senses().memory(slot))?;
        let bytes = workshop.body_len(catalog, blueprint);
        self.bill.pay(Checking, bytes)?;
        let edit = request.plan(engine.child_program(blueprint), progress.variant, bytes)?;
        self.bill.pay(Checking, edit.bytes)?;
        self.bill.pay(Copying, edit.bytes)?;
        self.bill.pay(Construction, 1)?;
        self.commit()?;
        self.parts.workshop.edit(blueprint, progress, edit);
        Ok(Effect::Edited { blueprint: id, rule, from: edit.from, to: edit.to })
    }

    #[inline(always)]
    fn activate(&mut self, id: BlueprintId) -> Done {
        let (catalog, plan) = (&self.engine.catalog, &self.engine.plan);
        let blueprint = self.engine.experiment().blueprint_index(id).expect(VALID);
        self.bill.pay(Checking, 1)?;
        let Parts { world, workshop, .. } = &*self.parts;
        let progress = workshop.plan_finish(catalog, &plan.layout, world, self.cell, blueprint)?;
        for wire in &plan.wiring.wires()[catalog.links(blueprint)] {
            self.bill.pay(Checking, 1)?;
            if !ends_are_adjacent(world, wire) {
                return Err(Failure::ConstructionLinkNotAdjacent);
            }
        }
        self.bill.pay(Construction, 1)?;
        self.bill.pay(Transfers, 1)?;
        self.commit()?;
        self.parts.workshop.bear(blueprint, progress, self.tick);
        for link in catalog.links(blueprint) {
            self.parts.network.connect(&plan.wiring, link);
        }
        let child = self.engine.experiment().blueprints()[blueprint].body.cell.id;
        Ok(Effect::Born { blueprint: id, child, token: progress.material })
    }
}
