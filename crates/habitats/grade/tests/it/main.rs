//! Each verdict on a case built to break it, and the monitors against a grader that reads frames.

mod agreement;
mod common;
mod missions;
mod naive;
mod promises;
mod search;
mod variation;
