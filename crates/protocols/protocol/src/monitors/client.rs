//! A client that does a list of operations, one after another.

use serde::{Deserialize, Serialize};

use super::{CALL, RETURN};
use crate::{Context, Json, Node};

const RETRY: &str = "retry";

/// What a [`Client`] and its server say. A server with messages of its own gives its enum the
/// variants `Request` and `Response`, with these fields and `#[serde(rename_all = "snake_case")]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientMessage<Operation = Json, Output = Json> {
    /// From a client to itself: begin the operation with this id.
    Begin(u32),
    /// From a client to its server.
    Request {
        /// The place of the operation among the client's, from 0. A retry has the same.
        id: u32,
        /// What is asked.
        operation: Operation,
    },
    /// From any server to the client.
    Response {
        /// The id of the request.
        id: u32,
        /// What came of it.
        result: Output,
    },
}

/// Announces [`CALL`], sends a request, waits for its response, announces [`RETURN`], and goes on.
///
/// Each operation begins in a free step of its own, so it may begin before or after any other
/// client's ends. The client keeps its place on its disk, and asks again after a crash.
pub struct Client {
    server: String,
    operations: Vec<Json>,
    retries: bool,
}

impl Client {
    /// Asks `server` to do `operations`.
    ///
    /// # Panics
    /// If one has no JSON form.
    pub fn new(server: &str, operations: impl IntoIterator<Item = impl Serialize>) -> Self {
        let operations = operations
            .into_iter()
            .map(|operation| Json::of(&operation).expect("an operation needs a JSON form"));
        Self { server: server.to_owned(), operations: operations.collect(), retries: false }
    }

    /// Sends a request again, on a timer, until it is answered.
    #[must_use]
    pub fn retrying(self) -> Self {
        Self { retries: true, ..self }
    }

    /// Sends the request that is open, or else makes the next operation ready to begin.
    fn proceed(&self, me: &mut Context<Self>) {
        let Place { id, is_open } = *me.disk();
        let Some(operation) = self.operations.get(id as usize) else { return };
        if !is_open {
            return me.send(&me.name(), <ClientMessage>::Begin(id));
        }
        me.send(&self.server, ClientMessage::<_>::Request { id, operation });
        if self.retries {
            me.set_timer(RETRY);
        }
    }
}

/// How far a client has come.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    id: u32,
    is_open: bool,
}

impl Node for Client {
    type State = ();
    type Disk = Place;
    type Message = ClientMessage;

    fn on_start(&self, me: &mut Context<Self>) {
        self.proceed(me);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, message: ClientMessage) {
        let Place { id, is_open } = *me.disk();
        let (fact, value, place) = match (message, self.operations.get(id as usize)) {
            (ClientMessage::Begin(ready), Some(operation)) if ready == id && !is_open => {
                (CALL, operation.clone(), Place { id, is_open: true })
            }
            (ClientMessage::Response { id: answered, result }, _) if answered == id && is_open => {
                me.cancel_timer(RETRY);
                (RETURN, result, Place { id: id + 1, is_open: false })
            }
            _ => return,
        };
        me.atomic(|me| {
            me.announce(fact, value);
            me.store(place);
            self.proceed(me);
        });
    }

    fn on_timer(&self, me: &mut Context<Self>, _: &str) {
        self.proceed(me);
    }
}
