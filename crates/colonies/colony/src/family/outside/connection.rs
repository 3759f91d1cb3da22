//! Telling a decider that fails now and then from one that does not work.

use std::time::Duration;

use crewlab_source::Diagnostic;

use crate::{Decider, Question, Reply, Response};

/// After this many questions in a row with no reply, the rest would only use up offers.
const SILENCES_MAX: u32 = 5;

/// A program or a server that can be asked.
pub(super) trait Endpoint {
    /// The error says why it can answer neither this question nor any later one.
    fn ask(&mut self, question: &Question) -> Result<Response, String>;

    /// Ends the conversation, and says what went wrong if it then shows.
    fn hang_up(&mut self) -> Option<String> {
        None
    }

    /// What to try when it does not work.
    fn hint(&self) -> &'static str;
}

/// An outside decider for the length of one command. Once it has failed, what it seems to have
/// said must not be kept.
pub(crate) struct Connection {
    endpoint: Box<dyn Endpoint>,
    has_replied: bool,
    has_answered: bool,
    silences_in_a_row: u32,
    latest_silence: Option<String>,
    failure: Option<String>,
}

impl Connection {
    pub(super) fn new(endpoint: impl Endpoint + 'static) -> Self {
        Self {
            endpoint: Box::new(endpoint),
            has_replied: false,
            has_answered: false,
            silences_in_a_row: 0,
            latest_silence: None,
            failure: None,
        }
    }

    /// Whether the replies so far stand, whatever happens next.
    pub(crate) fn is_sound(&self) -> bool {
        self.has_answered && self.silences_in_a_row == 0 && self.failure.is_none()
    }

    /// Refuses to go on with a decider that has failed.
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        self.failure.as_ref().map_or(Ok(()), |why| {
            Err(Diagnostic::error("decider_io", format!("the decider does not work: {why}"))
                .with_hint(self.endpoint.hint()))
        })
    }

    /// As [`check`](Self::check), now that there are no more questions.
    pub(crate) fn finish(mut self) -> Result<(), Diagnostic> {
        if self.failure.is_none() && !self.has_answered {
            let silence = self.latest_silence.take().filter(|_| !self.has_replied);
            self.failure = self.endpoint.hang_up().or(silence);
        }
        self.check()
    }
}

impl Decider for Connection {
    fn decide(&mut self, question: &Question) -> Response {
        let asked = self.failure.clone().map_or_else(|| self.endpoint.ask(question), Err);
        let response = asked.unwrap_or_else(|why| Reply::missing(self.failure.insert(why)).into());
        if let Reply::Missing(why) = &response.reply {
            self.silences_in_a_row += 1;
            self.latest_silence = Some(why.clone());
            if self.silences_in_a_row == SILENCES_MAX {
                self.failure.get_or_insert(format!("{SILENCES_MAX} calls in a row failed: {why}"));
            }
        } else {
            (self.has_replied, self.silences_in_a_row) = (true, 0);
            self.has_answered |= matches!(response.reply, Reply::Answer(_));
        }
        response
    }
}

pub(super) fn timed_out(timeout: Duration) -> String {
    format!("no reply within {} s", timeout.as_secs_f64())
}
