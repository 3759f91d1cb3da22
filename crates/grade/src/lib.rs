//! What a crew is asked to do: a [`Contract`] is a built-in [`Mission`] and any [`Promise`]s.

mod builtin;
mod contract;
mod promise;

pub use contract::{AnswerRoles, ConstructionRoles, Contract, Lane, Mission};
pub use promise::{Act, Claim, Comparison, Fact, Number, Promise, Sparks, Station, Trigger};
