//! The auditor refuses what no run could do, and accepts what runs do.

mod accepts;
mod refuses;
mod workshop;
