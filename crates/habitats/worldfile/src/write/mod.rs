//! From a world to a document that reads back to it.

mod contract;
mod map;
mod promise;
mod things;

use crewlab_experiment::{
    Event, EventBody, Experiment, Kind, Limits, Names, QUEUE_CAPACITY_DEFAULT,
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
        let (experiment, names) = (&*self.experiment, name_everything(self));
        let writer = Writer { experiment, drawing: Drawing::new(experiment, &names), names };
        let whole = |number, usual| (number != usual).then_some(Node::from(Value::Whole(number)));
        let has_seed = self.states_seed || experiment.seed != 0;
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
            self.contract.promises.iter().map(|one| (&one.id, promise::print(one, &writer.names)));
        let top = writer.drawing.describe(settings, experiment).with_unless(
            "events",
            events,
            String::new(),
        );
        let document = (writer.things(top, &self.texts))
            .with_some("contract", writer.mission(&self.contract.mission))
            .with_table("promises", promises.collect());
        render(&document.into())
    }
}

fn name_everything(world: &World) -> Names {
    let mut names = world.names.clone();
    for kind in Kind::ALL {
        for id in world.experiment.ids(kind) {
            let mut name = format!("{kind}-{id}");
            while names.name(kind, id).is_none() && !names.insert(kind, id, &name) {
                name.push('_');
            }
        }
    }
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
