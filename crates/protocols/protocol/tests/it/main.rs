//! Tests of protocols, through the public interface.

mod generated;
mod naive;
mod payment;
mod proofs;
mod relay;
mod runs;
mod soundness;
