//! What becomes of states, messages and steps when two nodes exchange their names.

use std::borrow::Cow;

use itertools::Itertools;

use super::halt::Halt;
use crate::machine::{
    Effect, Faults, Gap, Local, Monitors, Numbers, Packet, Phase, Trigger, column, members,
};
use crate::{Event, FaultKind, Json, Message, Name, Part, Program};

/// The exchange of two nodes, and what it makes of each number so far.
pub(super) struct Swap {
    nodes: [usize; 2],
    names: [Name; 2],
    /// Whether any node may be interrupted.
    cuts_matter: bool,
    /// For each column, what each of its numbers becomes in the column that it moves to.
    pub(super) images: Vec<Vec<u32>>,
}

impl Swap {
    /// The exchange of `names`, if the faults and the watchdogs treat the two alike.
    pub(super) fn new(names: [Name; 2], numbers: &Numbers, faults: Faults) -> Result<Self, Halt> {
        let (description, columns) = (&numbers.description, numbers.columns());
        let place = |name: &Name| {
            description.node(name).ok_or_else(|| Halt::Asymmetry(format!("`{name}` is not a node")))
        };
        let swap = Self {
            nodes: [place(&names[0])?, place(&names[1])?],
            names,
            cuts_matter: faults.mortal != 0,
            images: vec![Vec::new(); columns],
        };
        let dogs = |rename: &dyn Fn(&Name) -> Name| {
            description
                .watchdogs
                .iter()
                .map(|dog| [&dog.node, &dog.name, &dog.peer].map(rename))
                .sorted()
                .collect_vec()
        };
        let forged = |message: &Message| {
            let (src, dest, body) =
                (swap.name(&message.src), swap.name(&message.dest), swap.json(&message.body));
            body.is_some_and(|body| description.forgeries.contains(&Message { src, dest, body }))
        };
        if swap.set(faults.mortal) != faults.mortal
            || dogs(&|name| swap.name(name)) != dogs(&Name::clone)
            || faults.has(FaultKind::Forge) && !description.forgeries.iter().all(forged)
        {
            return Err(swap.refuse("the faults or the watchdogs"));
        }
        Ok(swap)
    }

    pub(super) fn refuse(&self, what: &str) -> Halt {
        Halt::Asymmetry(format!(
            "{what} treat `{}` and `{}` differently",
            self.names[0], self.names[1]
        ))
    }

    fn node(&self, node: usize) -> usize {
        self.nodes.iter().position(|one| *one == node).map_or(node, |place| self.nodes[1 - place])
    }

    pub(super) fn column(&self, at: usize) -> usize {
        at.checked_sub(column::local(0))
            .map_or(at, |offset| column::local(self.node(column::node(at))) + offset % 2)
    }

    fn set(&self, nodes: u32) -> u32 {
        members(nodes).fold(0, |set, node| set | 1 << self.node(node))
    }

    fn name(&self, name: &str) -> Name {
        self.names
            .iter()
            .position(|one| &**one == name)
            .map_or_else(|| name.into(), |place| self.names[1 - place].clone())
    }

    fn json(&self, value: &Json) -> Option<Json> {
        value.with_strings(&|text| Cow::Owned(self.name(text).to_string())).ok()
    }

    /// `value` with the names swapped, as `who` writes it.
    fn part(&self, who: &str, part: Part, value: &Json, program: &dyn Program) -> Option<Json> {
        let swapped = self.json(value)?;
        if swapped == *value {
            return Some(swapped);
        }
        program.rewrite(who, part, swapped)?.canonical().ok()
    }

    fn timer(&self, timer: u32, numbers: &mut Numbers) -> u32 {
        numbers.timer(&self.name(&numbers.timers[timer as usize]))
    }

    fn packet(
        &self,
        message: usize,
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Option<(u32, Packet)> {
        let Message { src, dest, body } = &numbers.messages[message];
        let (src, dest) = (self.name(src), self.name(dest));
        let body = self.part(&dest, Part::Message, body, program)?;
        Some(numbers.packet(Message { src, dest, body }))
    }

    fn news(&self, news: u32, numbers: &mut Numbers) -> Option<u32> {
        let event = match &numbers.news[news as usize] {
            Event::Fact { src, body } => {
                Event::Fact { src: self.name(src), body: self.json(body)? }
            }
            Event::Crash { node } => Event::Crash { node: self.name(node) },
            Event::Kill { node } => Event::Kill { node: self.name(node) },
            other @ (Event::Start | Event::Message { .. } | Event::Timer { .. }) => other.clone(),
        };
        Some(numbers.news.insert_full(event).0 as u32)
    }

    /// The image of `number` in the column `at`.
    pub(super) fn number(
        &self,
        at: usize,
        number: usize,
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Option<u32> {
        match at {
            column::PHASE => Some(match Phase::of(&[number as u32]) {
                Phase::Falling(node) => Phase::Falling(self.node(node)).number(),
                Phase::Beginning | Phase::Running | Phase::Starting(_) => number as u32,
            }),
            column::PARTITION => {
                let side = self.set(number as u32);
                Some(side.min(numbers.everyone() & !side))
            }
            column::MONITORS => {
                let Monitors { states, owed } = &numbers.monitors[number];
                let named = numbers.description.monitors.iter().zip(states);
                let states = named
                    .map(|(who, state)| self.part(who, Part::State, state, program))
                    .collect::<Option<_>>()?;
                Some(numbers.monitors.insert_full(Monitors { states, owed: *owed }).0 as u32)
            }
            _ => {
                let (from, to) = (column::node(at), self.node(column::node(at)));
                if at == column::inbox(from) {
                    let packets =
                        numbers.nodes[from].inboxes.packets(number as u32).to_vec().into_iter();
                    let image = |old: Packet| {
                        Some(self.packet(old.message(), numbers, program)?.1.late_if(old.is_late()))
                    };
                    let packets = packets.map(image).collect::<Option<_>>()?;
                    return Some(numbers.nodes[to].inboxes.number(packets));
                }
                let Local { state, disk, timers, is_killed } =
                    numbers.nodes[from].locals[number].clone();
                let who = numbers.description.nodes[to].clone();
                let local = Local {
                    state: self.part(&who, Part::State, &state, program)?,
                    disk: self.part(&who, Part::Disk, &disk, program)?,
                    timers: timers
                        .into_iter()
                        .map(|timer| self.timer(timer, numbers))
                        .sorted()
                        .collect(),
                    is_killed,
                };
                Some(numbers.nodes[to].locals.insert_full(local).0 as u32)
            }
        }
    }

    pub(super) fn gap(
        &self,
        gap: Gap,
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Option<Gap> {
        Some(match gap {
            Gap::Inbox { .. } => gap,
            Gap::Monitors { monitors, news } => Gap::Monitors {
                monitors: self.images[column::MONITORS][monitors as usize],
                news: self.news(news, numbers)?,
            },
            Gap::Step { node, local, trigger } => {
                let trigger = match trigger {
                    Trigger::Start => trigger,
                    Trigger::Message(message) => Trigger::Message(
                        self.packet(message as usize, numbers, program)?.1.message() as u32,
                    ),
                    Trigger::Timer(timer) => Trigger::Timer(self.timer(timer, numbers)),
                };
                Gap::Step {
                    node: self.node(node),
                    local: self.images[column::local(node)][local as usize],
                    trigger,
                }
            }
        })
    }

    /// Whether what was learned for `image` is the image of what was learned for `gap`.
    pub(super) fn agrees(
        &self,
        gap: Gap,
        image: Gap,
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Option<bool> {
        match (gap, image) {
            (
                Gap::Step { node, local, trigger },
                Gap::Step { node: twin, local: other, trigger: its },
            ) => {
                let effects = numbers.nodes[node].steps[&trigger.key(local)].clone();
                let expected: Vec<Effect> = effects
                    .iter()
                    .map(|effect| self.effect(node, effect, numbers, program))
                    .collect::<Option<_>>()?;
                let (found, is_mortal) =
                    (&numbers.nodes[twin].steps[&its.key(other)], self.cuts_matter);
                Some(
                    expected
                        .iter()
                        .map(|one| plain(one, is_mortal))
                        .sorted()
                        .eq(found.iter().map(|one| plain(one, is_mortal)).sorted()),
                )
            }
            (Gap::Monitors { monitors, news }, Gap::Monitors { monitors: twins, news: its }) => {
                let expected = numbers.reactions[&(monitors, news)]
                    .map(|after| self.images[column::MONITORS][after as usize]);
                Some(expected == numbers.reactions[&(twins, its)])
            }
            _ => None,
        }
    }

    fn effect(
        &self,
        node: usize,
        effect: &Effect,
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Option<Effect> {
        Some(Effect {
            end: effect.end,
            local: self.images[column::local(node)][effect.local as usize],
            sends: effect
                .sends
                .iter()
                .map(|(_, sent)| self.packet(sent.message(), numbers, program))
                .collect::<Option<_>>()?,
            facts: effect
                .facts
                .iter()
                .map(|fact| self.news(*fact, numbers))
                .collect::<Option<_>>()?,
            cuts: effect
                .cuts
                .iter()
                .map(|cut| self.effect(node, cut, numbers, program))
                .collect::<Option<_>>()?,
        })
    }
}

/// `effect` without what cannot matter: the order of messages to different nodes, and cuts that no
/// fault can take.
fn plain(effect: &Effect, cuts_matter: bool) -> Effect {
    let mut sends = effect.sends.clone();
    sends.sort_by_key(|(receiver, _)| *receiver);
    let cuts =
        effect.cuts.iter().filter(|_| cuts_matter).map(|cut| plain(cut, false)).sorted().collect();
    Effect { sends, cuts, facts: effect.facts.clone(), ..*effect }
}
