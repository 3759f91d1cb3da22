//! From a world to a document that reads back to it.

mod contract;
mod map;
mod promise;
mod things;

use crewlab_experiment::{
    Event, EventBody, Experiment, Limits, Named, Names, QUEUE_CAPACITY_DEFAULT,
};

use self::map::Drawing;
use crate::World;
use crate::document::{Node, Table, Value, render};
use crate::read::{fuel_default, version_default};

struct Writer<'a> {
    experiment: &'a Experiment,
    /// The world's own, and one for everything that had none.
    names: Names,
    drawing: Drawing,
}

impl World {
    /// One file that reads back to the same experiment, byte for byte, and to the same contract.
    /// Things with no name are called by kind and id, as in `cell-4`. A contract from elsewhere reads
    /// back only if the ids of its promises are names, and the world has all that it speaks of.
    pub fn to_toml(&self) -> String {
        world(self)
    }
}

fn world(world: &World) -> String {
    let experiment = &*world.experiment;
    let names = name_everything(world);
    let writer = Writer { experiment, drawing: Drawing::new(experiment, &names), names };
    let whole = |number, usual| (number != usual).then_some(Node::from(Value::Whole(number)));
    let has_seed = world.states_seed || experiment.seed != 0;
    let settings = Table::default()
        .with_unless("version", experiment.version, version_default(experiment))
        .with("ticks", experiment.ticks)
        .with_some("seed", has_seed.then_some(Node::from(Value::Whole(experiment.seed))))
        .with_some("fuel", whole(experiment.fuel, fuel_default(experiment)))
        .with_unless(
            "activation_fuel",
            experiment.activation_fuel,
            Limits::activation_fuel(experiment.version),
        )
        .with_unless("queue_capacity", experiment.queue_capacity, QUEUE_CAPACITY_DEFAULT);
    let events: String = experiment.events.iter().map(|event| writer.event(event)).collect();
    let promises =
        world.contract.promises.iter().map(|one| (&one.id, promise::print(one, &writer.names)));
    let top =
        writer.drawing.describe(settings, experiment).with_unless("events", events, String::new());
    let document = (writer.things(top, &world.texts))
        .with_some("contract", writer.mission(&world.contract.mission))
        .with_table("promises", promises.collect());
    render(&document.into())
}

fn name_everything(world: &World) -> Names {
    fn name<I: Named>(names: &mut Names, ids: impl Iterator<Item = I>) {
        for id in ids.map(I::number) {
            let mut name = format!("{}-{id}", I::KIND);
            while names.name(I::KIND, id).is_none() && !names.insert(I::KIND, id, &name) {
                name.push('_');
            }
        }
    }
    let (all, mut names) = (&world.experiment, world.names.clone());
    name(&mut names, all.all_cells().map(|cell| cell.id));
    name(&mut names, all.all_links().map(|link| link.id));
    name(&mut names, all.sources.iter().map(|source| source.id));
    name(&mut names, all.depots.iter().map(|depot| depot.id));
    name(&mut names, all.beacons.iter().map(|beacon| beacon.id));
    name(&mut names, all.valves.iter().map(|valve| valve.id));
    name(&mut names, all.stocks().iter().map(|stock| stock.id));
    name(&mut names, all.blueprints().iter().map(|blueprint| blueprint.id));
    names
}

impl Writer<'_> {
    fn event(&self, &Event { tick, event }: &Event) -> String {
        let switch = |enabled| if enabled { "enable" } else { "disable" };
        // After `link`, `valve` and `clear`, a name that is also its kind still reads as a name.
        let said = match event {
            EventBody::LinkEnabled { id, enabled } => {
                format!("{} link {}", switch(enabled), self.names.of(id))
            }
            EventBody::ValveEnabled { id, enabled } => {
                format!("{} valve {}", switch(enabled), self.names.of(id))
            }
            EventBody::ClearMemory { cell } => format!("clear {}", self.names.of(cell)),
            EventBody::EdgeBlocked { edge, blocked } => {
                let verb = if blocked { "close" } else { "open" };
                format!("{verb} {},{} {},{}", edge.a.x, edge.a.y, edge.b.x, edge.b.y)
            }
        };
        format!("{tick}: {said}\n")
    }
}

/// Words as text, on one line or wrapped.
fn wrapped(words: impl Iterator<Item = String>) -> String {
    const WIDTH: usize = 80;
    let (mut text, mut line_start) = (String::new(), 0);
    for word in words {
        if text.len() - line_start + word.len() >= WIDTH {
            text.push('\n');
            line_start = text.len();
        } else if !text.is_empty() {
            text.push(' ');
        }
        text += &word;
    }
    if line_start > 0 { text + "\n" } else { text }
}
