//! A run in words.

use std::fmt;

use itertools::Itertools;

use crate::{Action, InFlight, Json, ProtocolRun, Says, Turn};

/// The longest that a value is shown.
const VALUE_CHARS: usize = 160;

/// Who does what no node does.
const NETWORK: &str = "the network";

impl ProtocolRun {
    /// Each turn as a numbered sentence. A fault is marked with `!`.
    pub fn story(&self) -> Vec<String> {
        let width = self.turns.len().to_string().len();
        let line = |(turn, number): (&Turn, usize)| {
            format!("{number:width$}{} {turn}", if turn.step.is_fault() { '!' } else { ' ' })
        };
        self.turns.iter().zip(1..).map(line).collect()
    }
}

impl Action {
    /// Who its sentence is about: a node, or the network.
    pub fn subject(&self) -> &str {
        self.node().map_or(NETWORK, |node| node)
    }

    /// What happens, to a node that is in `state`, before what that does about it.
    pub(crate) fn happening(&self, state: &Json) -> String {
        match self {
            Self::Start { .. } => "starts".to_owned(),
            Self::Deliver(message) => format!("gets {}", from(message)),
            Self::Timer { name, .. } => format!("times out on {name}"),
            Self::Heal => "heals".to_owned(),
            Self::Drop(message) => format!("loses {} to {}", from(message), message.dest),
            Self::Duplicate(message) => {
                format!("gets {}, while a copy stays in flight", from(message))
            }
            Self::Delay(message) => format!("holds up {} to {}", from(message), message.dest),
            Self::Timeout { name, .. } => format!("times out on {name} too soon"),
            Self::Crash { .. } if state.is_null() => "crashes and starts again".to_owned(),
            Self::Crash { .. } => {
                format!("crashes, forgets {} and starts again", brief(state))
            }
            Self::Kill { .. } => "stops for good".to_owned(),
            Self::Partition { side } => format!("cuts off {}", side.iter().join(" and ")),
            Self::Forge(message) => {
                format!("takes in a forged {} to {}", from(message), message.dest)
            }
        }
    }
}

impl Turn {
    /// Its sentence, after the [subject](Action::subject).
    pub fn predicate(&self) -> String {
        let vanished = self
            .vanished
            .iter()
            .map(|message| format!("{} to {} vanishes", from(message), message.dest));
        let remarks = self.remarks.iter().map(|remark| match &remark.says {
            Says::Fails(_) => format!(" [{} fails]", remark.monitor),
            Says::Owed(what) => format!(" [{} is owed {what}]", remark.monitor),
            Says::Settled => format!(" [{} is owed nothing]", remark.monitor),
        });
        let clauses = [self.step.action.happening(&self.state)]
            .into_iter()
            .chain(self.deeds())
            .chain(vanished);
        format!("{}{}", clauses.format("; "), remarks.format(""))
    }

    /// What the node does, each as the rest of a sentence that starts with its name.
    fn deeds(&self) -> Vec<String> {
        let reply = &self.reply;
        let is_start = matches!(self.step.action, Action::Start { .. } | Action::Crash { .. });
        let state = reply.state.as_ref().filter(|new| !is_start && **new != self.state);
        let mut deeds =
            Vec::from_iter(state.map(|new| format!("now has {}", change(&self.state, new))));
        let disk = reply.disk.as_ref().filter(|new| **new != self.disk);
        deeds.extend(disk.map(|new| format!("stores {}", change(&self.disk, new))));
        for (body, alike) in &reply.send.iter().enumerate().chunk_by(|(_, sent)| &sent.body) {
            let mut receivers = alike.map(|(place, sent)| {
                let is_lost = self.undeliverable.contains(&place);
                format!("{}{}", sent.dest, if is_lost { " (in vain)" } else { "" })
            });
            deeds.push(format!("sends {} to {}", brief(body), receivers.join(" and ")));
        }
        deeds.extend(reply.facts.iter().map(|fact| format!("announces {}", brief(fact))));
        deeds.extend(reply.set.iter().map(|timer| format!("sets its timer {timer}")));
        deeds.extend(reply.error.iter().map(|error| format!("raises an error: {error}")));
        deeds.extend(reply.bound.iter().map(|why| format!("reaches a bound: {why}")));
        deeds.extend(self.step.cut.map(|_| "is interrupted before it can finish".to_owned()));
        deeds
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.step.action.subject(), self.predicate())
    }
}

fn from(message: &InFlight) -> String {
    format!(
        "{}{} from {}",
        if message.late { "the late " } else { "" },
        brief(&message.body),
        message.src
    )
}

/// `new`, or only its fields that differ from those of `old`.
fn change(old: &Json, new: &Json) -> String {
    type Fields = crate::Map<String, Json>;
    match (old.read::<Fields>(), new.read::<Fields>()) {
        (Ok(old), Ok(new)) if old.keys().eq(new.keys()) && new.len() > 1 => {
            let changed = new.iter().filter(|(key, value)| old[*key] != **value);
            changed.map(|(key, value)| format!("{key} = {}", brief(value))).join(" and ")
        }
        _ => brief(new),
    }
}

pub(crate) fn brief(value: &impl ToString) -> String {
    crate::error::shorten(value.to_string(), VALUE_CHARS)
}
