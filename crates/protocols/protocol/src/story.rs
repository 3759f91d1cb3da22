//! A run in words.

use std::fmt;

use itertools::Itertools;

use crate::{Action, InFlight, Json, Run, Says, Turn};

/// The longest that a value is shown.
const VALUE_CHARS: usize = 160;

impl Run {
    /// Each turn as a numbered sentence. A fault is marked with `!`.
    pub fn story(&self) -> Vec<String> {
        let width = self.turns.len().to_string().len();
        let line = |(place, turn): (usize, &Turn)| {
            let mark = if turn.step.action.fault().is_some() || turn.step.cut.is_some() {
                '!'
            } else {
                ' '
            };
            format!("{:width$}{mark} {turn}", place + 1)
        };
        self.turns.iter().enumerate().map(line).collect()
    }
}

impl Turn {
    /// What happens, before what any node does about it.
    pub fn happening(&self) -> String {
        match &self.step.action {
            Action::Start { node } => format!("{node} starts"),
            Action::Deliver(message) => format!("{} gets {}", message.dest, from(message)),
            Action::Timer { node, name } => format!("{node}'s timer {name} fires"),
            Action::Heal => "the partition heals".to_owned(),
            Action::Drop(message) => {
                format!("the network loses {} to {}", from(message), message.dest)
            }
            Action::Duplicate(message) => {
                format!("{} gets {}, and a copy stays in flight", message.dest, from(message))
            }
            Action::Delay(message) => {
                format!("the network holds up {} to {}", from(message), message.dest)
            }
            Action::Timeout { node, name } => format!("{node}'s timer {name} fires too soon"),
            Action::Crash { node } if self.state.is_null() => {
                format!("{node} crashes and starts again")
            }
            Action::Crash { node } => {
                format!("{node} crashes, forgets {} and starts again", brief(&self.state))
            }
            Action::Kill { node } => format!("{node} stops for good"),
            Action::Partition { side } => {
                format!("a partition cuts off {}", side.iter().join(" and "))
            }
            Action::Forge(message) => {
                format!("someone forges {} to {}", from(message), message.dest)
            }
        }
    }

    /// What the node does, each as the rest of a sentence that starts with its name.
    pub fn deeds(&self) -> Vec<String> {
        let reply = &self.reply;
        let is_new = |new: &&Json, old: &Json| *new != old;
        let is_start = matches!(self.step.action, Action::Start { .. } | Action::Crash { .. });
        let state = reply.state.as_ref().filter(|new| !is_start && is_new(new, &self.state));
        let mut deeds =
            Vec::from_iter(state.map(|new| format!("now has {}", change(&self.state, new))));
        deeds.extend(
            reply
                .disk
                .as_ref()
                .filter(|new| is_new(new, &self.disk))
                .map(|new| format!("stores {}", change(&self.disk, new))),
        );
        for (body, alike) in &reply.send.iter().enumerate().chunk_by(|(_, sent)| &sent.body) {
            let receiver = |(place, sent): (usize, &crate::Outgoing)| match self
                .undeliverable
                .contains(&place)
            {
                true => format!("{} (in vain)", sent.dest),
                false => sent.dest.to_string(),
            };
            deeds.push(format!("sends {} to {}", brief(body), alike.map(receiver).join(" and ")));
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
        f.write_str(&self.happening())?;
        let deeds = self.deeds();
        if !deeds.is_empty() {
            write!(f, ": it {}", deeds.join(", "))?;
        }
        for message in &self.vanished {
            write!(f, "; {} to {} vanishes", from(message), message.dest)?;
        }
        self.remarks.iter().try_for_each(|remark| match &remark.says {
            Says::Fails(_) => write!(f, " [{} fails]", remark.monitor),
            Says::Owed(what) => write!(f, " [{} is owed {what}]", remark.monitor),
            Says::Settled => write!(f, " [{} is owed nothing]", remark.monitor),
        })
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

fn brief(value: &impl ToString) -> String {
    crate::error::shorten(value.to_string(), VALUE_CHARS)
}
