//! The least that a host can be: one stack, one cell, and pawns who all feel the same.

use crewlab_haul::{
    AgreementId, Answer, CallId, Coordinator, DispatchId, End, Event, Limits, Needs, Terms, Tick,
    World,
};

pub(crate) type Haul = Coordinator<u8, u8, u8>;

pub(crate) const TERMS: Terms<u8, u8> =
    Terms { stack: 0, cell: 0, quantity: 10, trips: 2, time_limit: 60 };
pub(crate) const A1: AgreementId = AgreementId(1);

#[derive(Clone, Debug)]
pub(crate) struct Yard {
    pub(crate) now: Tick,
    pub(crate) supply: u32,
    pub(crate) room: u32,
    pub(crate) food: u8,
}

impl World<u8, u8, u8> for Yard {
    fn now(&self) -> Tick {
        self.now
    }

    fn supply(&self, _: &u8) -> u32 {
        self.supply
    }

    fn room(&self, _: &u8) -> u32 {
        self.room
    }

    fn needs(&self, _: &u8) -> Needs {
        Needs::new(self.food, 100)
    }
}

pub(crate) fn yard() -> Yard {
    Yard { now: 0, supply: 75, room: 50, food: 100 }
}

pub(crate) fn call(number: u32) -> CallId {
    CallId { agreement: A1, number }
}

pub(crate) fn trip(trip: u32) -> DispatchId {
    DispatchId { agreement: A1, trip }
}

/// Pawn 0 has been offered `TERMS`.
pub(crate) fn offered() -> (Yard, Haul) {
    let mut haul = Haul::new(Limits::default());
    haul.offer(&yard(), 0, TERMS).unwrap();
    news(&mut haul);
    (yard(), haul)
}

/// Pawn 0 has accepted, and its first trip is dispatched.
pub(crate) fn agreed() -> (Yard, Haul) {
    let (yard, mut haul) = offered();
    haul.reply(&yard, call(1), Answer::Accept).unwrap();
    news(&mut haul);
    (yard, haul)
}

/// Every waiting event, in short.
pub(crate) fn news(haul: &mut Haul) -> Vec<String> {
    let tell = |event| match event {
        Event::Ask { call, .. } => format!("ask {call}"),
        Event::Cancel(call) => format!("cancel {call}"),
        Event::Countered { .. } => "countered".to_owned(),
        Event::Agreed { .. } => "agreed".to_owned(),
        Event::Dispatch(job) => format!("dispatch {}", job.id),
        Event::Stop { trip, .. } => format!("stop {trip}"),
        Event::TripEnded { end, .. } => format!("{end:?}"),
        Event::Held(hold) => format!("hold {} {}", hold.supply, hold.room),
        Event::Ended { end: End::TripFailed(_), .. } => "ended: failed".to_owned(),
        Event::Ended { end, .. } => format!("ended: {end}"),
        other => format!("{other:?}"),
    };
    std::iter::from_fn(|| haul.poll()).map(tell).collect()
}
