//! Searches of small models whose answers are known, or can be found by running every schedule.

mod automaton;
mod budgets;
mod sampling;
mod shrinking;
mod soundness;
mod two_phase_commit;
