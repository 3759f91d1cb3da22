//! A run as the text of a Mermaid sequence diagram.

use std::fmt::Write;

use itertools::Itertools;

use crate::story::brief;
use crate::{Action, Description, InFlight, Name, ProtocolRun, Remark};

impl ProtocolRun {
    /// The story as a Mermaid sequence diagram. Each message is drawn where it arrives or is lost.
    pub fn mermaid(&self, description: &Description) -> String {
        let senders = description.forgeries.iter().map(|forged| &forged.src);
        let lanes: Vec<&Name> = description.nodes.iter().chain(senders).unique().collect();
        let lane = |name: &str| {
            format!("n{}", lanes.iter().position(|lane| &***lane == name).unwrap_or(0))
        };
        let mut lines = lanes
            .iter()
            .map(|name| format!("participant {} as {}", lane(name), inert(name)))
            .collect_vec();
        for (turn, number) in self.turns.iter().zip(1..) {
            let arrow = |message: &InFlight, line: &str, remark: &str| {
                let label = inert(&format!("{number}. {}{remark}", brief(&message.body)));
                format!("{}{line}{}: {label}", lane(&message.src), lane(&message.dest))
            };
            let (action, reply) = (&turn.step.action, &turn.reply);
            let over =
                action.node().map_or_else(|| format!("n0,n{}", lanes.len() - 1), |node| lane(node));
            let note = |text: &str| format!("Note over {over}: {}", inert(text));
            lines.push(match action {
                Action::Deliver(message) if message.late => arrow(message, "-->>", " (late)"),
                Action::Deliver(message) => arrow(message, "->>", ""),
                Action::Duplicate(message) => arrow(message, "->>", " (doubled)"),
                Action::Drop(message) => arrow(message, "-x", " (lost)"),
                _ => note(&format!("{number}. {}", action.happening(&turn.state))),
            });
            lines.extend(turn.vanished.iter().map(|message| arrow(message, "-x", " (vanishes)")));
            let disk = reply.disk.iter().filter(|disk| **disk != turn.disk);
            let mut notes = Vec::from_iter(disk.map(|disk| format!("stores {}", brief(disk))));
            notes.extend(reply.facts.iter().map(|fact| format!("announces {}", brief(fact))));
            notes.extend(turn.step.cut.map(|_| "is interrupted".to_owned()));
            notes.extend(reply.error.iter().map(|why| format!("raises an error: {}", brief(why))));
            let failure =
                |remark: &Remark| Some(format!("{} FAILS: {}", remark.monitor, remark.failure()?));
            notes.extend(turn.remarks.iter().filter_map(failure));
            lines.extend(notes.iter().map(|text| note(text)));
        }
        format!("sequenceDiagram\n    {}\n", lines.join("\n    "))
    }
}

/// `text` with all that Mermaid or HTML could act on written as a character's number.
fn inert(text: &str) -> String {
    text.chars().fold(String::new(), |mut out, letter| {
        if letter.is_alphanumeric() || " .,_-()[]{}\"'=".contains(letter) {
            out.push(letter);
        } else {
            let _ = write!(out, "#{};", u32::from(letter));
        }
        out
    })
}
