//! Which allowance pays for which step.

use std::fmt;

use crate::entry::{Entry, Stage, Step};
use crate::protocol::Allowances;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Account<'a> {
    Qualification,
    Calibration,
    Study,
    /// Charged together with `Study`.
    Arm(&'a str),
    Proofs,
    Capacity,
    Tries,
}

impl<'a> Account<'a> {
    pub(crate) fn charged_for(step: &'a Step) -> impl Iterator<Item = Self> {
        let account = match step.stage {
            Stage::Try | Stage::Call => Self::Tries,
            Stage::Qualification | Stage::Witness => Self::Qualification,
            Stage::Calibration => Self::Calibration,
            Stage::Proof => Self::Proofs,
            Stage::Capacity => Self::Capacity,
            _ => Self::Study,
        };
        let arm = step
            .name
            .as_deref()
            .filter(|_| matches!(step.stage, Stage::Training | Stage::Transfer));
        std::iter::once(account).chain(arm.map(Self::Arm))
    }

    pub(crate) fn spent(self, entries: &[Entry]) -> u64 {
        let charged = entries.iter().filter(|entry| {
            Account::charged_for(&entry.intent.step).any(|account| account == self)
        });
        charged.fold(0, |sum, entry| sum.saturating_add(entry.executions))
    }

    /// Its key under `[allowances]`.
    pub(crate) fn key(self) -> String {
        if matches!(self, Self::Arm(_)) { "arm".to_owned() } else { self.to_string() }
    }

    pub(crate) fn allowed(self, allowances: &Allowances) -> u64 {
        match self {
            Self::Qualification => allowances.qualification,
            Self::Calibration => allowances.calibration,
            Self::Study => allowances.study,
            Self::Arm(_) => allowances.arm,
            Self::Proofs => allowances.proofs,
            Self::Capacity => allowances.capacity,
            // Each arm has its own, and a call past it is answered with a refusal.
            Self::Tries => u64::MAX,
        }
    }
}

impl fmt::Display for Account<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arm(arm) => write!(f, "arm {arm}"),
            other => f.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}
