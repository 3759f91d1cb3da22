//! A run as a sequence diagram: which send each arrival belongs to.

use std::fmt::Write;

use itertools::Itertools;
use serde::Serialize;

use crate::story::brief;
use crate::{Action, Description, InFlight, Name, Network, ProtocolRun, Says};

/// One message on its way. One that is doubled has an arrow for each copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Arrow {
    /// The message, and whether it became late.
    #[serde(flatten)]
    pub message: InFlight,
    /// The turn that sent or forged it, from 1.
    pub sent: usize,
    /// The turn that ended it, unless it is still in flight.
    pub ended: Option<usize>,
    /// What became of it.
    pub fate: Fate,
    /// Whether it is the second copy of a message, or a forgery.
    pub is_extra: bool,
}

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Fate {
    InFlight,
    Arrived,
    Lost,
}

impl ProtocolRun {
    /// Every message, in the order sent. Of equal messages, the oldest is taken to arrive first.
    pub fn arrows(&self, network: Network) -> Vec<Arrow> {
        let (mut arrows, mut flying) = (Vec::<Arrow>::new(), Vec::<usize>::new());
        for (turn, now) in self.turns.iter().zip(1..) {
            let action = &turn.step.action;
            let mut new = Vec::new();
            let struck = action.message().filter(|_| !matches!(action, Action::Forge(_)));
            for message in struck.into_iter().chain(&turn.vanished) {
                let Some(place) =
                    flying.iter().position(|arrow| arrows[*arrow].message == *message)
                else {
                    continue;
                };
                let arrow = flying[place];
                if let Action::Delay(_) = action {
                    let is_behind = |other: &InFlight| {
                        network == Network::Fifo
                            && (&other.src, &other.dest) == (&message.src, &message.dest)
                    };
                    flying.iter().for_each(|other| {
                        arrows[*other].message.late |=
                            *other == arrow || is_behind(&arrows[*other].message)
                    });
                    continue;
                }
                if let Action::Duplicate(_) = action {
                    flying[place] = arrows.len();
                    arrows.push(Arrow {
                        message: InFlight { late: true, ..message.clone() },
                        is_extra: true,
                        ..arrows[arrow]
                    });
                } else {
                    flying.remove(place);
                }
                let has_arrived = matches!(action, Action::Deliver(_) | Action::Duplicate(_));
                (arrows[arrow].ended, arrows[arrow].fate) =
                    (Some(now), if has_arrived { Fate::Arrived } else { Fate::Lost });
            }
            let launch = |message, is_extra| Arrow {
                message,
                sent: now,
                ended: None,
                fate: Fate::InFlight,
                is_extra,
            };
            if let Action::Forge(message) = action {
                new.push(launch(message.clone(), true));
            }
            for (place, sent) in turn.reply.send.iter().enumerate() {
                let message = InFlight {
                    src: turn.subject().into(),
                    dest: sent.dest.clone(),
                    body: sent.body.to_value(),
                    late: false,
                };
                new.push(match turn.undeliverable.contains(&place) {
                    true => Arrow { ended: Some(now), fate: Fate::Lost, ..launch(message, false) },
                    false => launch(message, false),
                });
            }
            flying.extend(
                new.iter()
                    .positions(|arrow| arrow.ended.is_none())
                    .map(|place| arrows.len() + place),
            );
            arrows.append(&mut new);
        }
        arrows
    }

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
            let over = turn
                .step
                .action
                .node()
                .map_or_else(|| format!("n0,n{}", lanes.len() - 1), |node| lane(node));
            let note = |text: &str| format!("Note over {over}: {}", inert(text));
            lines.push(match &turn.step.action {
                Action::Deliver(message) if message.late => arrow(message, "-->>", " (late)"),
                Action::Deliver(message) => arrow(message, "->>", ""),
                Action::Duplicate(message) => arrow(message, "->>", " (doubled)"),
                Action::Drop(message) => arrow(message, "-x", " (lost)"),
                _ => note(&format!("{number}. {}", turn.happening())),
            });
            lines.extend(turn.vanished.iter().map(|message| arrow(message, "-x", " (vanishes)")));
            lines.extend(
                turn.reply
                    .disk
                    .iter()
                    .filter(|disk| **disk != turn.disk)
                    .map(|disk| note(&format!("stores {}", brief(disk)))),
            );
            lines.extend(
                turn.reply.facts.iter().map(|fact| note(&format!("announces {}", brief(fact)))),
            );
            lines.extend(turn.step.cut.map(|_| note("is interrupted")));
            lines.extend(
                turn.reply
                    .error
                    .iter()
                    .map(|error| note(&format!("raises an error: {}", brief(error)))),
            );
            lines.extend(turn.remarks.iter().filter_map(|remark| match &remark.says {
                Says::Fails(why) => Some(note(&format!("{} FAILS: {why}", remark.monitor))),
                Says::Owed(_) | Says::Settled => None,
            }));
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
