//! The seven promises of a colony.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promise {
    Consent,
    Bounds,
    Conservation,
    NoOverbooking,
    NoLeakedHold,
    NoRepeatedDispatch,
    AgreementsEnd,
}

impl Promise {
    pub(crate) const ALL: [Self; 7] = [
        Self::Consent,
        Self::Bounds,
        Self::Conservation,
        Self::NoOverbooking,
        Self::NoLeakedHold,
        Self::NoRepeatedDispatch,
        Self::AgreementsEnd,
    ];

    pub(crate) fn id(self) -> &'static str {
        match self {
            Self::Consent => "consent",
            Self::Bounds => "bounds",
            Self::Conservation => "conservation",
            Self::NoOverbooking => "no_overbooking",
            Self::NoLeakedHold => "no_leaked_hold",
            Self::NoRepeatedDispatch => "no_repeated_dispatch",
            Self::AgreementsEnd => "agreements_end",
        }
    }
}
