//! Everything that changes in a run, as sentences.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use crewlab_engine::{Effect, Observer, View};
use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, EventBody, Fault, LinkId, Names, Slot, Tick, ValidExperiment,
};
use crewlab_model::Moment;
use crewlab_rules::{Action, Stage};
use crewlab_trace::{Activation, Failure, Signal, SignalOutcome};

use crate::{Story, words};

impl Story {
    /// What happens, in order. Waiting, a write that changes nothing, and the traffic of a link
    /// that is never switched on are left out. The run goes only as far as it is read.
    pub fn timeline(&self) -> impl Iterator<Item = Moment> + use<> {
        self.timeline_from(0)
    }

    /// The same from the tick `first`. Those before it cost no more than to run them.
    pub fn timeline_from(&self, first: Tick) -> impl Iterator<Item = Moment> + use<> {
        let experiment = self.engine.experiment();
        let mut unused: BTreeSet<LinkId> =
            experiment.all_links().filter(|link| !link.enabled).map(|link| link.id).collect();
        for event in &experiment.events {
            if let EventBody::LinkEnabled { id, enabled: true } = event.event {
                unused.remove(&id);
            }
        }
        let mut narrator = Narrator {
            world: experiment.clone(),
            names: self.names.clone(),
            tick: 0,
            moments: VecDeque::new(),
            memories: experiment.all_cells().map(|cell| (cell.id, cell.memory)).collect(),
            unused,
            begun: BTreeSet::new(),
            dark: BTreeSet::new(),
            has_told_loss: false,
            yielding: Vec::new(),
        };
        let mut state = self.engine.start(&mut narrator);
        if first > 1 {
            self.engine.advance(&mut state, first - 1, &self.schedule, &mut ());
            narrator.catch_up(self.engine.view(&state));
        }
        let moments = self.stream(state, narrator, |narrator| &mut narrator.moments);
        moments.skip_while(move |moment| moment.at < first.into())
    }
}

struct Narrator {
    world: ValidExperiment,
    names: Arc<Names>,
    tick: Tick,
    moments: VecDeque<Moment>,
    memories: BTreeMap<CellId, [u8; 4]>,
    unused: BTreeSet<LinkId>,
    begun: BTreeSet<BlueprintId>,
    dark: BTreeSet<BeaconId>,
    /// Whether the failure of the send now under way has been told already, link by link.
    has_told_loss: bool,
    /// The cells that go last in the next tick, which is when that is told.
    yielding: Vec<CellId>,
}

impl Narrator {
    fn catch_up(&mut self, view: View<'_>) {
        self.memories.extend(view.cells().map(|cell| (cell.id(), cell.memory())));
        let sites = view.experiment().blueprints().iter().map(|site| site.id);
        self.begun.extend(sites.filter(|&site| view.stage(site) != Some(Stage::Absent)));
        self.dark.extend(view.beacons().iter().filter(|it| it.exhausted).map(|it| it.id));
    }

    fn say(&mut self, who: String, event: &str, detail: impl Into<String>) {
        self.moments.push_back(Moment::new(self.tick.into(), who, event, detail));
    }

    fn forget(&mut self, cell: CellId, event: &str, detail: &str) {
        self.memories.insert(cell, [0; 4]);
        self.say(self.names.of(cell), event, detail);
    }

    fn deed(
        &mut self,
        turn: &Activation,
        effect: Effect,
        view: View,
    ) -> Option<(&'static str, String)> {
        let names = &self.names;
        let heading = view.cell(turn.cell)?.heading();
        Some(match (effect, turn.action) {
            (Effect::PickedUp { spark, source }, _) => {
                ("pickup", format!("picks up {} at {}", words::spark(spark), names.of(source)))
            }
            (Effect::Stored { spark, depot }, _) => {
                ("deposit", format!("drops {} into {}", words::spark(spark), names.of(depot)))
            }
            (Effect::Delivered { spark, beacon }, _) => {
                ("delivery", format!("delivers {} to {}", words::spark(spark), names.of(beacon)))
            }
            (Effect::Routed { spark, beacon, .. }, _) => {
                ("route", format!("routes {} to {}", words::spark(spark), names.of(beacon)))
            }
            (Effect::Gathered { stock, .. }, _) => {
                ("gather", format!("gathers material from {}", names.of(stock)))
            }
            (Effect::Edited { blueprint, rule, from, to }, _) => {
                let (number, child) = (rule + 1, names.of(blueprint));
                ("edit", format!("edits rule {number} of {child} from {from} to {to}"))
            }
            (Effect::Born { blueprint, child, .. }, _) => {
                let edits = words::edits(view, blueprint).map(|edits| format!(", with {edits}"));
                (
                    "birth",
                    format!("brings {} to life{}", names.of(child), edits.unwrap_or_default()),
                )
            }
            (_, Action::Move { .. }) => {
                ("move", format!("moves {heading} to {}", turn.position_after))
            }
            (_, Action::Turn { .. }) => ("turn", format!("turns to face {heading}")),
            (_, Action::Build { blueprint }) if self.begun.insert(blueprint) => {
                ("build_begun", format!("starts building {}", names.of(blueprint)))
            }
            (_, Action::Build { blueprint }) if view.stage(blueprint) == Some(Stage::Ready) => {
                ("build_finished", format!("finishes building {}", names.of(blueprint)))
            }
            (
                Effect::None,
                Action::Wait
                | Action::WriteMemory { .. }
                | Action::TakeMessage { .. }
                | Action::Send { .. }
                | Action::Build { .. },
            ) => return None,
            // These always have an effect.
            (
                Effect::None,
                Action::Pickup
                | Action::Drop
                | Action::Route { .. }
                | Action::GatherMaterial { .. }
                | Action::Activate { .. }
                | Action::EditDirection { .. },
            ) => return None,
        })
    }

    fn crash(&mut self, cell: CellId) {
        let (before, program) = (self.memories[&cell], self.world.cell(cell).map(|it| &it.program));
        let durable = program.map_or(Vec::new(), |program| program.durable().to_vec());
        let lost = if durable.is_empty() { "everything" } else { "all but its durable slots" };
        self.forget(cell, "fault", &format!("crashes and forgets {lost} (a fault)"));
        let kept = |slot: Slot| if durable.contains(&slot) { before[slot.index()] } else { 0 };
        self.memories.insert(cell, Slot::ALL.map(kept));
    }

    fn remember(&mut self, cell: CellId, memory: [u8; 4]) {
        let before = self.memories.insert(cell, memory).unwrap_or_default();
        for slot in
            Slot::ALL.into_iter().filter(|slot| before[slot.index()] != memory[slot.index()])
        {
            let vocabulary = self.names.vocabulary(cell);
            let detail = format!(
                "sets {} to {}",
                vocabulary.slot(slot),
                vocabulary.value(slot, memory[slot.index()])
            );
            self.say(self.names.of(cell), "memory", detail);
        }
    }
}

impl Observer for Narrator {
    fn tick_began(&mut self, tick: Tick) {
        self.tick = tick;
        for cell in std::mem::take(&mut self.yielding) {
            self.say(self.names.of(cell), "yield", "lets the others go first");
        }
    }

    fn event(&mut self, event: &EventBody) {
        let (who, is_on) = match *event {
            EventBody::LinkEnabled { id, enabled } => (self.names.of(id), enabled),
            EventBody::ValveEnabled { id, enabled } => (self.names.of(id), enabled),
            EventBody::ClearMemory { cell } => {
                return self.forget(cell, "clear", "has its memory cleared");
            }
            EventBody::EdgeBlocked { edge, blocked } => {
                let (event, detail) = if blocked { ("close", "closes") } else { ("open", "opens") };
                return self.say(format!("edge {edge}"), event, detail);
            }
        };
        let (event, detail) = if is_on { ("enable", "comes on") } else { ("disable", "goes off") };
        self.say(who, event, detail);
    }

    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        if outcome == SignalOutcome::Expired || self.unused.contains(&signal.link) {
            return;
        }
        let (bit, link) = (words::message(signal), self.names.of(signal.link));
        let (to, is_leaving) = (self.names.of(signal.to_cell), signal.sent_tick == self.tick);
        let reason = match outcome {
            SignalOutcome::Queued => {
                return self.say(
                    self.names.sender(signal.from),
                    "send",
                    format!("sends {bit} over {link}"),
                );
            }
            SignalOutcome::Delivered => {
                return self.say(to, "receive", format!("receives {bit} over {link}"));
            }
            SignalOutcome::Consumed | SignalOutcome::Expired => {
                return self.say(to, "consume", format!("takes the {bit} from {link}"));
            }
            SignalOutcome::Disabled => "it is off".to_owned(),
            SignalOutcome::NotAdjacent => "its ends are apart".to_owned(),
            SignalOutcome::Full if is_leaving => "the queue is full".to_owned(),
            SignalOutcome::Full => format!("another message reached that port of {to} first"),
        };
        self.has_told_loss |= is_leaving;
        self.say(link, "loss", format!("loses a {bit}: {reason}"));
    }

    fn activation(&mut self, turn: &Activation, effect: Effect, view: View<'_>) {
        let has_told_loss = std::mem::take(&mut self.has_told_loss);
        let told = match turn.error {
            None => self.deed(turn, effect, view),
            Some(Failure::NoSignalQueued) if has_told_loss => None,
            Some(failure) => {
                let action = self.names.printer(turn.cell).action(turn.action);
                Some(("failure", format!("cannot {action}: {}", words::failure(failure))))
            }
        };
        if let Some((event, detail)) = told {
            self.say(self.names.of(turn.cell), event, detail);
        }
        if let Some(cell) = view.cell(turn.cell) {
            self.remember(turn.cell, cell.memory());
        }
    }

    fn tick_ended(&mut self, view: View<'_>) {
        if view.any_beacon_exhausted() {
            for beacon in view.beacons() {
                if beacon.exhausted && self.dark.insert(beacon.id) {
                    self.say(self.names.of(beacon.id), "exhausted", "runs out of charge");
                }
            }
        }
        if !view.is_complete() {
            self.say("the run".to_owned(), "fuel_exhausted", "runs out of fuel");
        }
    }

    fn fault(&mut self, fault: &Fault, signal: Option<&Signal>) {
        let bit = signal.map(words::message).unwrap_or_default();
        let due = signal.map_or(0, |signal| signal.deliver_tick);
        let (link, detail) = match *fault {
            Fault::Crash { cell, .. } => return self.crash(cell),
            Fault::Pause { cell, tick, ticks } => {
                let last = tick.saturating_add(ticks);
                let detail = format!("is paused to the end of tick {last} (a fault)");
                return self.say(self.names.of(cell), "fault", detail);
            }
            Fault::Stop { cell, .. } => {
                return self.say(self.names.of(cell), "fault", "stops for good (a fault)");
            }
            Fault::Yield { cell, .. } => return self.yielding.push(cell),
            Fault::Block { edge, tick, ticks } => {
                let detail = format!(
                    "is blocked to the end of tick {} (a fault)",
                    tick.saturating_add(ticks)
                );
                return self.say(format!("edge {edge}"), "fault", detail);
            }
            Fault::Drop { link, .. } | Fault::Outage { link, .. } => {
                (link, format!("loses a {bit}"))
            }
            Fault::Delay { link, .. } => (link, format!("holds a {bit} back until tick {due}")),
            Fault::Duplicate { link, .. } => (link, format!("repeats a {bit}, due at tick {due}")),
            Fault::Flip { link, .. } => (link, format!("flips a message to {bit}")),
        };
        self.say(self.names.of(link), "fault", format!("{detail} (a fault)"));
    }
}
