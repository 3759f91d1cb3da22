//! Holding a claimed state to the shadow, and naming the law that a difference breaks.

use std::collections::VecDeque;
use std::fmt::Display;

use crewlab_experiment::{Blueprint, BlueprintId, Body, Spark, canonical_bytes};
use crewlab_trace::{CellState, ConstructionState, Edit, Snapshot, Store};

use super::building::Project;
use super::{DECLARED, Shadow};
use crate::Law;
use crate::law::{Checked, require, same, same_list};

impl Shadow<'_> {
    pub(crate) fn compare(&self, claimed: &Snapshot) -> Checked {
        same(Law::Frames, "the state's tick", claimed.tick, self.tick)?;
        self.compare_ids(claimed)?;
        for (claimed, &cell) in claimed.cells.iter().zip(&self.born) {
            compare_cell(claimed, &self.state_of(cell))?;
        }
        compare_stores("source", &claimed.sources, &self.sources)?;
        compare_stores("depot", &claimed.depots, &self.depots)?;
        same_list(Law::Sparks, "the deliveries", &claimed.delivered, &self.delivered)?;
        same_list(Law::Beacons, "the beacons", claimed.beacons.iter().copied(), self.beacons())?;
        self.compare_switches(claimed)?;
        same_list(Law::Signals, "the queue", &claimed.pending, &self.post.pending())?;
        same(Law::Signals, "the next signal id", claimed.next_signal, self.post.next_signal)?;
        claimed.construction.iter().try_for_each(|claimed| self.compare_works(claimed))
    }

    /// Once these hold, the lists of the two states line up.
    fn compare_ids(&self, claimed: &Snapshot) -> Checked {
        macro_rules! same_ids {
            ($what:literal, $claimed:expr, $lawful:expr) => {
                let (claimed, lawful) = ($claimed.iter(), $lawful.iter());
                same_list(Law::Identity, $what, claimed.map(|it| it.id), lawful.map(|it| it.id))?
            };
        }
        let declared = self.experiment;
        same_list(Law::Identity, "the cells", claimed.cells.iter().map(|it| it.id), self.cells())?;
        same_ids!("the sources", claimed.sources, declared.sources);
        same_ids!("the depots", claimed.depots, declared.depots);
        same_ids!("the beacons", claimed.beacons, declared.beacons);
        same_ids!("the valves", claimed.valves, declared.valves);
        let builds = (claimed.construction.is_some(), declared.construction.is_some());
        same(Law::Identity, "having construction", builds.0, builds.1)?;
        if let Some(construction) = &claimed.construction {
            same_ids!("the stocks", construction.stocks, declared.stocks());
        }
        let links = claimed.links.iter().map(|link| &link.id);
        same_list(Law::Identity, "the links", links, &self.post.links)
    }

    fn compare_switches(&self, claimed: &Snapshot) -> Checked {
        for link in &claimed.links {
            let enabled =
                self.post.lines[self.experiment.link_index(link.id).expect(DECLARED)].enabled;
            same(Law::Events, format_args!("link {} being on", link.id), link.enabled, enabled)?;
        }
        for (valve, &enabled) in claimed.valves.iter().zip(&self.valves) {
            same(Law::Events, format_args!("valve {} being on", valve.id), valve.enabled, enabled)?;
        }
        same_list(Law::Events, "the closed edges", &claimed.closed_edges, &self.ground.closed)
    }

    fn compare_works(&self, claimed: &ConstructionState) -> Checked {
        for (stock, units) in claimed.stocks.iter().zip(&self.works.stocks) {
            same_list(Law::Material, format_args!("stock {}", stock.id), &stock.units, units)?;
        }
        self.compare_assemblies(claimed)?;
        let born = || self.projects(&self.works.born);
        same_list(
            Law::Material,
            "the births (blueprint, parent, token, tick)",
            claimed.births.iter().map(|it| (it.blueprint, it.parent, it.material, Some(it.tick))),
            born().map(|(blueprint, it)| (blueprint.id, it.parent, it.material, it.born)),
        )?;
        for (birth, (Blueprint { id, .. }, _)) in claimed.births.iter().zip(born()) {
            let body = self.compare_edits(*id, &birth.edits)?;
            require!(
                Law::Material,
                birth.body == *body,
                "blueprint {id} was born with another body"
            );
        }
        Ok(())
    }

    fn compare_assemblies(&self, claimed: &ConstructionState) -> Checked {
        let open =
            || self.projects(&self.works.begun).filter(|(_, project)| project.born.is_none());
        same_list(
            Law::Material,
            "the assemblies (blueprint, parent, token)",
            claimed.assemblies.iter().map(|it| (it.blueprint, it.parent, it.material)),
            open().map(|(blueprint, it)| (blueprint.id, it.parent, it.material)),
        )?;
        for (assembly, (Blueprint { id, .. }, project)) in claimed.assemblies.iter().zip(open()) {
            let body = self.compare_edits(*id, &assembly.edits)?;
            let (bytes, wired) = (canonical_bytes(body), &body.links[..project.wired]);
            // An edit writes the whole body again.
            let copied = if assembly.edits.is_empty() { &bytes[..project.copied] } else { &bytes };
            same_list(
                Law::Material,
                format_args!("the copy of blueprint {id}"),
                &assembly.copied,
                copied,
            )?;
            same_list(
                Law::Material,
                format_args!("the wiring of blueprint {id}"),
                &assembly.wired,
                wired,
            )?;
        }
        Ok(())
    }

    /// Gives the body that the edits leave.
    fn compare_edits(&self, id: BlueprintId, claimed: &[Edit]) -> Checked<&Body> {
        let (body, edits) = self.body(self.experiment.blueprint_index(id).expect(DECLARED));
        same_list(Law::Material, format_args!("the edits of blueprint {id}"), claimed, edits)?;
        Ok(body)
    }

    fn projects(&self, order: &[usize]) -> impl Iterator<Item = (&Blueprint, Project)> {
        let blueprints = self.experiment.blueprints();
        order.iter().filter_map(|&index| Some((&blueprints[index], self.works.projects[index]?)))
    }
}

fn compare_cell(claimed: &CellState, lawful: &CellState) -> Checked {
    macro_rules! same_fields {
        ($($law:ident $field:ident,)*) => {$(
            let what = format_args!("the {} of cell {}", stringify!($field), lawful.id);
            same(Law::$law, what, &claimed.$field, &lawful.$field)?;
        )*};
    }
    same_fields! {
        Space position,
        Effects heading,
        Effects memory,
        Effects evidence,
        Sparks cargo,
        Signals inbox,
        Material material,
    }
    Ok(())
}

fn compare_stores(
    kind: &str,
    claimed: &[Store<impl Display>],
    lawful: &[VecDeque<Spark>],
) -> Checked {
    claimed.iter().zip(lawful).try_for_each(|(store, sparks)| {
        same_list(Law::Sparks, format_args!("{kind} {}", store.id), &store.sparks, sparks)
    })
}
