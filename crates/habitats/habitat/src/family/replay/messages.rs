//! Each message from its sending to its end.

use std::collections::BTreeMap;

use crewlab_engine::View;
use crewlab_experiment::{Endpoint, EventBody, Fault, LinkId, Names, Tick, ValidExperiment};
use crewlab_trace::{Signal, SignalOutcome};
use crewlab_view::{Sampler, Span, Track};
use serde::{Serialize, Serializer};

#[derive(Debug, Serialize)]
pub(crate) struct Link {
    pub(crate) name: String,
    /// An index into the cells, followed by the stations.
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// What its recipient calls the port.
    port: String,
    enabled: Track<bool>,
    /// The longest flight, which bounds how far back the page looks for those in flight.
    longest: Tick,
    /// In order of sending.
    #[serde(serialize_with = "flat")]
    pub(crate) messages: Vec<Message>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Message {
    pub(crate) sent: Tick,
    pub(crate) due: Tick,
    pub(crate) fate: Fate,
    marks: u8,
}

/// The page has these in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Flying,
    Taken,
    Arrived,
    Dropped,
    Off,
    Apart,
    Full,
}

impl Message {
    const BIT: u8 = 1;
    pub(crate) const LATE: u8 = 2;
    pub(crate) const COPY: u8 = 4;
    pub(crate) const FLIPPED: u8 = 8;

    fn new(signal: &Signal) -> Self {
        let (sent, due) = (signal.sent_tick, signal.deliver_tick);
        Self { sent, due, fate: Fate::Flying, marks: signal.bit.into() }
    }

    pub(crate) fn has(self, mark: u8) -> bool {
        self.marks & mark != 0
    }
}

/// Four numbers each, since a page may hold a million.
fn flat<S: Serializer>(messages: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
    let numbers = |it: &Message| [it.sent, it.due - it.sent, it.fate as u32, it.marks.into()];
    serializer.collect_seq(messages.iter().flat_map(numbers))
}

pub(super) struct Traffic {
    pub(super) tick: Tick,
    world: ValidExperiment,
    span: Span,
    /// By signal id: in flight, or waiting at a port.
    open: BTreeMap<u64, (LinkId, Message)>,
    /// Links that are never switched on are left out.
    wires: BTreeMap<LinkId, Wire>,
}

#[derive(Default)]
struct Wire {
    enabled: Sampler<bool>,
    messages: Vec<Message>,
}

impl Traffic {
    pub(super) fn new(world: &ValidExperiment, span: Span) -> Self {
        let at_first = world.all_links().filter(|link| link.enabled).map(|link| link.id);
        let later = world.events.iter().filter_map(|event| match event.event {
            EventBody::LinkEnabled { id, enabled: true } => Some(id),
            _ => None,
        });
        let wires = at_first.chain(later).map(|id| (id, Wire::default())).collect();
        Self { tick: 0, world: world.clone(), span, open: BTreeMap::new(), wires }
    }

    pub(super) fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        let fate = match outcome {
            SignalOutcome::Queued => return self.message(signal).fate = Fate::Flying,
            SignalOutcome::Delivered => return self.message(signal).fate = Fate::Arrived,
            SignalOutcome::Consumed => Fate::Taken,
            SignalOutcome::Expired => Fate::Arrived,
            SignalOutcome::Disabled => Fate::Off,
            SignalOutcome::NotAdjacent => Fate::Apart,
            SignalOutcome::Full => Fate::Full,
        };
        self.close(signal, fate);
    }

    pub(super) fn fault(&mut self, fault: &Fault, signal: &Signal) {
        let mark = match fault {
            Fault::Delay { .. } => Message::LATE,
            Fault::Duplicate { .. } => Message::COPY,
            Fault::Flip { .. } => Message::FLIPPED,
            Fault::Drop { .. } | Fault::Outage { .. } => return self.close(signal, Fate::Dropped),
            Fault::Crash { .. }
            | Fault::Block { .. }
            | Fault::Pause { .. }
            | Fault::Stop { .. }
            | Fault::Yield { .. } => return,
        };
        let message = self.message(signal);
        message.due = signal.deliver_tick;
        message.marks = message.marks & !Message::BIT | mark | u8::from(signal.bit);
    }

    fn message(&mut self, signal: &Signal) -> &mut Message {
        &mut self.open.entry(signal.id).or_insert((signal.link, Message::new(signal))).1
    }

    fn close(&mut self, signal: &Signal, fate: Fate) {
        let mut message = self.open.remove(&signal.id).map_or(Message::new(signal), |open| open.1);
        message.fate = fate;
        if self.tick == message.sent {
            // Lost as it left, so it has no flight.
            message.due = message.sent;
        }
        self.keep(signal.link, message);
    }

    fn keep(&mut self, link: LinkId, message: Message) {
        if let Some(wire) = self.wires.get_mut(&link)
            && u64::from(message.due) >= self.span.first
        {
            wire.messages.push(message);
        }
    }

    pub(super) fn sample(&mut self, view: View<'_>) {
        for (&id, wire) in &mut self.wires {
            wire.enabled.sample(view.tick().into(), view.link_enabled(id) == Some(true));
        }
    }

    pub(super) fn finish(mut self, names: &Names) -> Vec<Link> {
        for (link, message) in std::mem::take(&mut self.open).into_values() {
            self.keep(link, message);
        }
        let (world, cells) = (&self.world, self.world.all_cells().count());
        let links = self.wires.into_iter().filter_map(|(id, Wire { enabled, mut messages })| {
            let link = world.link(id)?;
            messages.sort_by_key(|message| message.sent);
            Some(Link {
                name: names.of(id),
                from: match link.from {
                    Endpoint::Cell { id, .. } => world.cell_index(id)?,
                    Endpoint::Depot { id } => cells + world.depot_index(id)?,
                },
                to: world.cell_index(link.to_cell)?,
                port: names.vocabulary(link.to_cell).input(link.to_port).to_owned(),
                enabled: enabled.finish(),
                longest: messages.iter().map(|it| it.due - it.sent).max().unwrap_or(0),
                messages,
            })
        });
        links.collect()
    }
}
