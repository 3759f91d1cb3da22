//! The command line, used as a user would use it.

mod cluster;
mod colonies;
mod colony_deciders;
mod common;
mod conventions;
mod docs;
mod embedding;
mod evidence;
mod exploring;
mod habitats;
mod lab;
mod mcp;
mod mistakes;
mod orders;
mod outputs;
mod platonik;
mod protocols;
mod python;
mod saves;
mod scenario_services;
mod scenarios;
mod search;
mod study;
mod unsettled;
mod view;
mod worlds;
