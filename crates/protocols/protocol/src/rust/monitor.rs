//! A monitor, and what it can say.

use serde::de::DeserializeOwned;

use super::catch::catch;
use super::{Data, read, write};
use crate::{Event, Json, Map, Reply, Request};

/// Hears every fact that a node announces, in order, and gives one verdict.
#[expect(unused_variables, reason = "the names document the handlers")]
pub trait Monitor: Send + Sync + Sized + 'static {
    /// What it remembers. It starts as the default.
    type State: Data + Default;

    /// What it must [see](Watch::saw) in some run for a proof to mean anything.
    fn sometimes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Runs before any node starts.
    fn on_start(&self, me: &mut Watch<Self>) {}

    /// Runs for each fact.
    fn on_fact(&self, me: &mut Watch<Self>, fact: &Fact<'_>);

    /// Runs when a node crashes.
    fn on_crash(&self, me: &mut Watch<Self>, node: &str) {}

    /// Runs when a node stops for good.
    fn on_kill(&self, me: &mut Watch<Self>, node: &str) {}
}

/// What a node announced.
pub struct Fact<'a> {
    /// The node.
    pub from: &'a str,
    /// The whole of it: `{"NAME": VALUE}`, if it came from [`announce`](crate::Context::announce).
    pub body: &'a Json,
}

impl Fact<'_> {
    /// Its value, if it is called `name`.
    ///
    /// # Panics
    /// If it is, and the value is not a `T`. The search is then refused, with that as the reason.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        match self.body.read::<Map<String, Json>>().ok()?.get(name)?.read() {
            Ok(value) => Some(value),
            Err(error) => panic!("the fact {} is not of the type asked for: {error}", self.body),
        }
    }
}

/// A monitor's state and its voice, for one step.
pub struct Watch<M: Monitor> {
    /// What it remembers.
    pub state: M::State,
    reply: Reply,
}

impl<M: Monitor> Watch<M> {
    /// Fails the verdict, and ends the run.
    pub fn fail(&mut self, why: impl Into<String>) {
        self.reply.fail.get_or_insert_with(|| why.into());
    }

    /// Says that `what` is owed from now on. The verdict fails in a state from which no free steps
    /// can [settle](Self::settle) it.
    pub fn owe(&mut self, what: impl Into<String>) {
        self.reply.owes = Some(Some(what.into()));
    }

    /// Says that nothing is owed.
    pub fn settle(&mut self) {
        self.reply.owes = Some(None);
    }

    /// Says that one of [`Monitor::sometimes`] has happened.
    pub fn saw(&mut self, what: impl Into<String>) {
        self.reply.seen.push(what.into());
    }
}

pub(super) fn answer<M: Monitor>(
    monitor: &M,
    request: &Request,
    is_checked: bool,
) -> Result<Reply, String> {
    let mut me = Watch::<M> { state: read(&request.state)?, reply: Reply::default() };
    let handled = catch(|| match &request.event {
        Event::Start => monitor.on_start(&mut me),
        Event::Fact { src, body } => monitor.on_fact(&mut me, &Fact { from: src, body }),
        Event::Crash { node } => monitor.on_crash(&mut me, node),
        Event::Kill { node } => monitor.on_kill(&mut me, node),
        Event::Message { .. } | Event::Timer { .. } => {}
    });
    Ok(match handled {
        Ok(()) => Reply { state: Some(write(&me.state, is_checked)?), ..me.reply },
        Err(error) => Reply { error: Some(error), ..Reply::default() },
    })
}
