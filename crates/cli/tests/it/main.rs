//! The command line, used as a user would use it.

mod colonies;
mod colony_deciders;
mod common;
mod conventions;
mod docs;
mod evidence;
mod habitats;
mod platonik;
mod saves;
mod scenario_services;
mod scenarios;
mod study;
mod worlds;
