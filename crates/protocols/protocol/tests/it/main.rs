//! Tests of protocols, through the public interface.

mod examples;
mod generated;
mod monitors;
mod naive;
mod payment;
mod proofs;
mod relay;
mod runs;
mod rust;
mod soundness;
