//! What each fault does to a colony.

use super::Turn;
use crate::event::Event;
use crate::plan::Coordinator;
use crate::state::Letter;
use crate::{Fault, Message};

impl Turn<'_, '_> {
    /// Applies a fault of the present tick.
    pub(crate) fn strike(&mut self, fault: &Fault) {
        let pawn = fault.pawn().and_then(|name| self.plan.pawn_ids.get(name).copied());
        let hits = |letter: &Letter, message: Message| {
            Some(letter.pawn) == pawn
                && letter.sent == fault.tick()
                && letter.message() == Some(message)
        };
        let strikes = match *fault {
            Fault::Restart { .. } => true,
            Fault::Withdraw { .. } => pawn.is_some_and(|pawn| self.state.has_consent_of(pawn)),
            Fault::Drop { message, .. }
            | Fault::Delay { message, .. }
            | Fault::Duplicate { message, .. } => {
                self.state.mail.iter().any(|it| hits(it, message))
            }
        };
        if !strikes {
            return;
        }
        self.emit(Event::Struck(fault.clone()));
        let mail = &mut self.state.mail;
        match *fault {
            Fault::Restart { .. } => self.restart(),
            Fault::Withdraw { .. } => {
                self.withdraw(pawn.expect("it strikes")).expect("the pawn has consented");
            }
            Fault::Drop { message, .. } => mail.retain(|letter| !hits(letter, message)),
            Fault::Delay { message, by, .. } => {
                for letter in mail.iter_mut().filter(|letter| hits(letter, message)) {
                    letter.due = letter.due.saturating_add(by);
                }
            }
            Fault::Duplicate { message, after, .. } => {
                // One copy, of the first: copying copies would double the mail with each fault.
                let original = mail.iter().find(|letter| hits(letter, message));
                let copy =
                    original.map(|it| Letter { due: it.due.saturating_add(after), ..it.clone() });
                mail.extend(copy);
            }
        }
    }

    /// Goes through the real bytes, so that an exploration covers the snapshot too.
    fn restart(&mut self) {
        let save = self.plan.name.as_bytes();
        self.state.mail.retain(|letter| letter.message() != Some(Message::Dispatch));
        self.coordinate(|haul, facts| {
            let snapshot = haul.snapshot(facts, save).expect("events are drained as they come");
            *haul = Coordinator::restore(facts, save, &snapshot).expect("it was just taken");
        });
    }
}
