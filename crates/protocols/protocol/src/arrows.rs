//! The messages of a run: which send each arrival belongs to.

use serde::Serialize;

use crate::{Action, InFlight, Network, ProtocolRun};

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
            let mut launch = |message, is_extra, is_lost: bool| {
                flying.extend((!is_lost).then_some(arrows.len()));
                let (ended, fate) =
                    if is_lost { (Some(now), Fate::Lost) } else { (None, Fate::InFlight) };
                arrows.push(Arrow { message, sent: now, ended, fate, is_extra });
            };
            if let Action::Forge(message) = action {
                launch(message.clone(), true, turn.vanished.contains(message));
            }
            for (place, sent) in turn.reply.send.iter().enumerate() {
                let (src, dest) = (action.subject().into(), sent.dest.clone());
                let message = InFlight { src, dest, body: sent.body.to_value(), late: false };
                launch(message, false, turn.undeliverable.contains(&place));
            }
        }
        arrows
    }
}
