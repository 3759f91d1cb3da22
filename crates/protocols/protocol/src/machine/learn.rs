//! Fills the gaps in what is known, by asking the program.

use itertools::Itertools;

use super::inboxes::MESSAGES_MAX;
use super::numbers::{Effect, End, Gap, Local, Monitors, Numbers, Trigger};
use crate::table::Table;
use crate::{Error, Event, Json, Message, Reply, Request, Set};

impl Numbers {
    /// Works out each of `gaps`, with one batch of requests.
    pub(crate) fn learn(&mut self, gaps: &[Gap], table: &mut Table<'_>) -> Result<(), Error> {
        let (mut asked, mut requests) = (Set::default(), Vec::new());
        for gap in gaps {
            match *gap {
                Gap::Inbox { node, inbox, edit } => self.nodes[node].inboxes.learn(inbox, edit),
                _ if !asked.insert(*gap) => {}
                Gap::Step { node, local, trigger } => {
                    requests.push(self.request(node, local, trigger))
                }
                Gap::Monitors { monitors, news } => {
                    let states = &self.monitors[monitors as usize].states;
                    requests.extend(self.description.monitors.iter().zip(states).map(
                        |(who, state)| Request {
                            who: who.clone(),
                            state: state.clone(),
                            disk: Json::default(),
                            event: self.news[news as usize].clone(),
                        },
                    ));
                }
            }
        }
        let replies = table.ask(requests)?;
        let mut rest = &replies[..];
        for gap in asked {
            let used = match gap {
                Gap::Inbox { .. } => 0,
                Gap::Step { node, local, trigger } => {
                    self.learn_step(node, local, trigger, rest[0]);
                    1
                }
                Gap::Monitors { monitors, news } => {
                    let count = self.description.monitors.len();
                    self.learn_reaction(monitors, news, &rest[..count]);
                    count
                }
            };
            rest = &rest[used..];
        }
        if self.messages.len() > MESSAGES_MAX {
            return Err(Error::Description(format!(
                "sends more than {MESSAGES_MAX} different messages; bound what they can say"
            )));
        }
        Ok(())
    }

    /// What `node` is asked when `trigger` reaches it in the state numbered `local`.
    pub(crate) fn request(&self, node: usize, local: u32, trigger: Trigger) -> Request {
        let Local { state, disk, .. } = &self.nodes[node].locals[local as usize];
        let (state, event) = match trigger {
            Trigger::Start => (Json::default(), Event::Start),
            Trigger::Message(number) => {
                let Message { src, body, .. } = self.messages[number as usize].clone();
                (state.clone(), Event::Message { src, body })
            }
            Trigger::Timer(number) => {
                (state.clone(), Event::Timer { name: self.timers[number as usize].clone() })
            }
        };
        Request { who: self.description.nodes[node].clone(), state, disk: disk.clone(), event }
    }

    fn learn_step(&mut self, node: usize, local: u32, trigger: Trigger, reply: &Reply) {
        let mut before = self.nodes[node].locals[local as usize].clone();
        match trigger {
            Trigger::Start => before = Local { disk: before.disk, ..Local::default() },
            Trigger::Message(_) => {}
            Trigger::Timer(fired) => {
                before.timers.retain(|timer| *timer != fired);
                self.observed.timers_fired.insert((node, fired));
            }
        }
        let effects =
            reply.choices().iter().map(|choice| self.effect(node, &before, choice)).collect();
        self.nodes[node].steps.insert(trigger.key(local), effects);
    }

    fn effect(&mut self, node: usize, before: &Local, reply: &Reply) -> Effect {
        if reply.error.is_some() {
            let no_error = 1 << self.description.monitors.len();
            return Effect { end: Some(End::Failure(no_error)), ..Effect::default() };
        }
        if let Some(why) = &reply.bound {
            self.observed.bounds.insert(why.clone());
            return Effect { end: Some(End::Bound), ..Effect::default() };
        }
        let mut timers = before.timers.clone();
        timers.retain(|timer| !reply.cancel.contains(&self.timers[*timer as usize]));
        for name in &reply.set {
            let timer = self.timer(name);
            self.observed.timers_set.insert((node, timer));
            if let Err(place) = timers.binary_search(&timer) {
                timers.insert(place, timer);
            }
        }
        let after = Local {
            state: reply.state.as_ref().unwrap_or(&before.state).clone(),
            disk: reply.disk.as_ref().unwrap_or(&before.disk).clone(),
            timers,
            is_killed: false,
        };
        let src = self.description.nodes[node].clone();
        let sends = (reply.send.iter())
            .map(|sent| {
                self.packet(Message {
                    src: src.clone(),
                    dest: sent.dest.clone(),
                    body: sent.body.clone(),
                })
            })
            .collect();
        let facts = (reply.facts.iter())
            .map(|body| {
                self.news.insert_full(Event::Fact { src: src.clone(), body: body.clone() }).0 as u32
            })
            .collect();
        self.observed.any_cut |= !reply.cuts.is_empty();
        // An interrupted node is about to lose all but its disk.
        let cuts = (reply.cuts.iter())
            .map(|cut| {
                self.effect(node, &Local { disk: before.disk.clone(), ..Local::default() }, cut)
            })
            .collect();
        Effect {
            end: None,
            local: self.nodes[node].locals.insert_full(after).0 as u32,
            sends,
            facts,
            cuts,
        }
    }

    fn learn_reaction(&mut self, monitors: u32, news: u32, replies: &[&Reply]) {
        let Monitors { mut states, mut owed } = self.monitors[monitors as usize].clone();
        let is_fact = matches!(self.news[news as usize], Event::Fact { .. });
        self.observed.any_fact |= is_fact;
        let mut failed = 0;
        for (place, (state, reply)) in states.iter_mut().zip_eq(replies).enumerate() {
            let is_changed = reply.state.as_ref().is_some_and(|new| new != state);
            let is_moved = is_changed
                || reply.fail.is_some()
                || reply.owes.is_some()
                || !reply.seen.is_empty();
            self.observed.moved |= u32::from(is_fact && is_moved) << place;
            self.observed.seen.extend(reply.seen.iter().cloned());
            failed |= u64::from(reply.fail.is_some()) << place;
            if let Some(new) = &reply.state {
                *state = new.clone();
            }
            if let Some(owes) = &reply.owes {
                owed = owed & !(1 << place) | u32::from(owes.is_some()) << place;
            }
        }
        let reaction = match failed {
            0 => Ok(self.monitors.insert_full(Monitors { states, owed }).0 as u32),
            failed => Err(End::Failure(failed)),
        };
        self.reactions.insert((monitors, news), reaction);
    }
}
