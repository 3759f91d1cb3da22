//! A node, and what its handlers can do.

use serde::Serialize;

use super::catch::catch;
use super::{Data, read, write};
use crate::{Event, Json, Name, Outgoing, Reply, Request};

/// The most ways that one handler may end through its free choices.
const CHOICES_MAX: usize = 10_000;

/// One party of a protocol. `self` holds what never changes, such as the names of its peers.
///
/// A handler must depend on nothing but `self`, its context and its event. A panic in it fails the
/// verdict `no-error`, so `assert!` what should hold.
#[expect(unused_variables, reason = "the names document the handlers")]
pub trait Node: Send + Sync + Sized + 'static {
    /// What it holds in memory. It is the default at each start.
    type State: Data + Default;
    /// What survives a crash. It is the default until something is stored.
    type Disk: Data + Default;
    /// What it can be sent.
    type Message: Data;

    /// Runs at the beginning, and again after each crash.
    fn on_start(&self, me: &mut Context<Self>) {}

    /// Runs when a message arrives.
    fn on_message(&self, me: &mut Context<Self>, from: &str, message: Self::Message);

    /// Runs when a timer fires, which clears it.
    fn on_timer(&self, me: &mut Context<Self>, timer: &str) {}
}

/// A node's state and its reach, for one step.
///
/// A crash can fall between any two effects: a [store](Self::store), a [send](Self::send) or an
/// [announcement](Self::announce). Group those that happen together with [`atomic`](Self::atomic).
pub struct Context<N: Node> {
    /// What it holds in memory.
    pub state: N::State,
    name: Name,
    disk: N::Disk,
    reply: Reply,
    effects: usize,
    /// Whether a cut belongs before the next effect.
    is_after_effect: bool,
    is_atomic: bool,
    /// Each choice made so far or to be made, and how many options it has.
    choices: Vec<(usize, usize)>,
    chosen: usize,
    is_checked: bool,
    /// Why a value could not be written, which is no fault of the protocol's logic.
    trouble: Option<String>,
}

impl<N: Node> Context<N> {
    /// This node's name.
    pub fn name(&self) -> Name {
        self.name.clone()
    }

    /// What it last stored.
    pub fn disk(&self) -> &N::Disk {
        &self.disk
    }

    /// Replaces what is on its disk.
    pub fn store(&mut self, disk: N::Disk) {
        self.before_effect();
        self.reply.disk = self.written(write(&disk, self.is_checked));
        self.disk = disk;
    }

    /// Sends a message to a node, or to itself.
    pub fn send(&mut self, to: &str, message: impl Serialize) {
        self.before_effect();
        let body = self.written(
            Json::of(&message).map_err(|error| format!("a message has no JSON form: {error}")),
        );
        self.reply.send.extend(body.map(|body| Outgoing { dest: to.into(), body }));
    }

    /// Tells the monitors a fact, which they [read](crate::Fact::get) by its name.
    pub fn announce(&mut self, name: &str, value: impl Serialize) {
        self.before_effect();
        let fact = Json::of(&std::collections::BTreeMap::from([(name, value)]));
        let fact = self
            .written(fact.map_err(|error| format!("the fact `{name}` has no JSON form: {error}")));
        self.reply.facts.extend(fact);
    }

    /// Makes `effects` happen together or not at all, as a transaction does.
    pub fn atomic<T>(&mut self, effects: impl FnOnce(&mut Self) -> T) -> T {
        let (was_atomic, before) = (std::mem::replace(&mut self.is_atomic, true), self.effects);
        let result = effects(self);
        self.is_atomic = was_atomic;
        self.is_after_effect |= !was_atomic && self.effects > before;
        result
    }

    /// Sets a timer. It has no length: it fires when the network is quiet, or sooner as a fault.
    pub fn set_timer(&mut self, timer: &str) {
        self.reply.set.push(timer.into());
    }

    /// Clears a timer, if it is set.
    pub fn cancel_timer(&mut self, timer: &str) {
        self.reply.set.retain(|set| &**set != timer);
        self.reply.cancel.push(timer.into());
    }

    /// Gives any one of `options`. A search tries them all.
    ///
    /// # Panics
    /// If there are none.
    #[track_caller]
    pub fn choose<T>(&mut self, options: impl IntoIterator<Item = T>) -> T {
        let mut options: Vec<T> = options.into_iter().take(CHOICES_MAX + 1).collect();
        assert!(!options.is_empty(), "there is nothing to choose from");
        if self.chosen == CHOICES_MAX {
            // Only a panic can end a handler that goes on choosing.
            self.trouble = Some(too_many_choices());
            panic!("it never stops choosing");
        }
        if self.chosen == self.choices.len() {
            self.choices.push((0, options.len()));
        }
        self.chosen += 1;
        options.swap_remove(self.choices[self.chosen - 1].0)
    }

    /// Ends this run without a verdict, because the step would leave what is modelled: a fourth
    /// ballot, say. Nothing else that the handler does counts.
    pub fn bound(&mut self, why: &str) {
        self.reply.bound.get_or_insert_with(|| why.to_owned());
    }

    fn before_effect(&mut self) {
        self.effects += 1;
        if std::mem::replace(&mut self.is_after_effect, !self.is_atomic) {
            let Reply { disk, send, facts, .. } = &self.reply;
            let cut = Reply {
                disk: disk.clone(),
                send: send.clone(),
                facts: facts.clone(),
                ..Reply::default()
            };
            self.reply.cuts.push(cut);
        }
    }

    fn written(&mut self, value: Result<Json, String>) -> Option<Json> {
        value.map_err(|trouble| self.trouble = Some(trouble)).ok()
    }
}

/// Runs the handler once for each way that its choices can fall.
pub(super) fn answer<N: Node>(
    node: &N,
    request: &Request,
    is_checked: bool,
) -> Result<Reply, String> {
    let (mut replies, mut choices) = (Vec::new(), Vec::new());
    loop {
        let mut me = Context::<N> {
            state: read(&request.state)?,
            name: request.who.clone(),
            disk: read(&request.disk)?,
            reply: Reply::default(),
            effects: 0,
            is_after_effect: false,
            is_atomic: false,
            choices,
            chosen: 0,
            is_checked,
            trouble: None,
        };
        let handled = catch(|| handle(node, &mut me, &request.event));
        me.trouble.map_or(Ok(()), Err)?;
        let reply = match (me.reply.bound.take(), handled.flatten()) {
            (bound @ Some(_), _) => Reply { bound, ..Reply::default() },
            (None, Err(error)) => Reply { error: Some(error), ..Reply::default() },
            (None, Ok(())) => Reply { state: Some(write(&me.state, is_checked)?), ..me.reply },
        };
        choices = me.choices;
        while choices.pop_if(|(taken, options)| *taken + 1 == *options).is_some() {}
        match choices.last_mut() {
            None if replies.is_empty() => return Ok(reply),
            None => {
                return Ok(Reply {
                    either: Some(replies.into_iter().chain([reply]).collect()),
                    ..Reply::default()
                });
            }
            Some(_) if replies.len() + 1 == CHOICES_MAX => {
                return Err(too_many_choices());
            }
            Some((taken, _)) => *taken += 1,
        }
        replies.push(reply);
    }
}

fn too_many_choices() -> String {
    format!("one handler can choose in more than {CHOICES_MAX} ways; offer fewer options")
}

fn handle<N: Node>(node: &N, me: &mut Context<N>, event: &Event) -> Result<(), String> {
    match event {
        Event::Start => node.on_start(me),
        Event::Timer { name } => node.on_timer(me, name),
        Event::Message { src, body } => {
            let unreadable = |error| format!("it cannot read the message {body}: {error}");
            node.on_message(me, src, body.read().map_err(unreadable)?);
        }
        Event::Fact { .. } | Event::Crash { .. } | Event::Kill { .. } => {}
    }
    Ok(())
}
