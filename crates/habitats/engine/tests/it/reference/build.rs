//! Construction.

use crewlab_experiment::{BlueprintId, Body, StockId, canonical_bytes};
use crewlab_rules::Stage;
use crewlab_trace::Category::*;
use crewlab_trace::Failure::*;
use crewlab_trace::*;

use super::act::fail_if;
use super::{Paid, Run, adjacent, find, new_cell};

impl<'a> Run<'a> {
    pub(super) fn body(&self, blueprint: BlueprintId) -> &'a Body {
        &find!(self.world.blueprints(), blueprint).body
    }

    fn built(&mut self) -> &mut ConstructionState {
        self.state.construction.as_mut().unwrap()
    }

    fn assembly(&mut self, blueprint: BlueprintId) -> Option<&mut Assembly> {
        self.built().assemblies.iter_mut().find(|assembly| assembly.blueprint == blueprint)
    }

    pub(super) fn stage(&mut self, blueprint: BlueprintId) -> Stage {
        let body = self.body(blueprint);
        let is_born = self.built().births.iter().any(|birth| birth.blueprint == blueprint);
        match self.assembly(blueprint) {
            None if is_born => Stage::Born,
            None => Stage::Absent,
            Some(assembly) if assembly.copied != canonical_bytes(body) => Stage::Copying,
            Some(assembly) if assembly.wired != body.links => Stage::Wiring,
            Some(_) => Stage::Ready,
        }
    }

    pub(super) fn gather(&mut self, cell: CellState, stock: StockId) -> Paid {
        self.pay(Checking, 1)?;
        fail_if(cell.material.is_some(), MaterialFull)?;
        fail_if(find!(self.world.stocks(), stock).position != cell.position, NotAtMaterialStock)?;
        let units = &mut find!(&mut self.built().stocks, stock).units;
        fail_if(units.is_empty(), MaterialStockEmpty)?;
        self.cell(cell.id).material = Some(units.remove(0));
        self.pay(Transfers, 1)
    }

    fn approach(&mut self, cell: CellState, blueprint: BlueprintId) -> Result<Stage, Failure> {
        self.pay(Checking, 1)?;
        let (site, stage) = (self.body(blueprint).cell.position, self.stage(blueprint));
        fail_if(!adjacent(cell.position, site), ConstructionNotAdjacent)?;
        fail_if(stage == Stage::Born, BlueprintAlreadyBorn)?;
        fail_if(
            self.assembly(blueprint).is_some_and(|a| a.parent != cell.id),
            AssemblyOwnedByOther,
        )?;
        fail_if(
            self.state.cells.iter().any(|other| other.position == site),
            ConstructionTargetOccupied,
        )?;
        Ok(stage)
    }

    pub(super) fn build(&mut self, cell: CellState, blueprint: BlueprintId) -> Paid {
        let (stage, body) = (self.approach(cell, blueprint)?, self.body(blueprint));
        fail_if(stage == Stage::Ready, AssemblyReady)?;
        if stage == Stage::Absent {
            let material = self.cell(cell.id).material.take().ok_or(MaterialEmpty)?;
            self.pay(Construction, 1)?;
            self.pay(Transfers, 1)?;
            let assembly =
                Assembly { blueprint, parent: cell.id, material, copied: vec![], wired: vec![] };
            self.built().assemblies.push(assembly);
        }
        let assembly = self.assembly(blueprint).unwrap();
        if stage == Stage::Wiring {
            assembly.wired.push(body.links[assembly.wired.len()]);
            return self.pay(Construction, 1);
        }
        let chunk: Vec<u8> =
            canonical_bytes(body).into_iter().skip(assembly.copied.len()).take(32).collect();
        assembly.copied.extend(&chunk);
        self.pay(Copying, chunk.len())
    }

    pub(super) fn activate(&mut self, cell: CellState, blueprint: BlueprintId) -> Paid {
        let (stage, body) = (self.approach(cell, blueprint)?, self.body(blueprint));
        fail_if(stage == Stage::Absent, AssemblyMissing)?;
        fail_if(stage != Stage::Ready, AssemblyIncomplete)?;
        for link in &body.links {
            self.pay(Checking, 1)?;
            fail_if(!self.ends_adjacent(link.from, link.to_cell), ConstructionLinkNotAdjacent)?;
        }
        self.pay(Construction, 1)?;
        self.pay(Transfers, 1)?;
        let (material, tick) = (self.assembly(blueprint).unwrap().material, self.state.tick);
        self.built().assemblies.retain(|assembly| assembly.blueprint != blueprint);
        self.built().births.push(Birth {
            blueprint,
            parent: cell.id,
            material,
            tick,
            body: body.clone(),
        });
        self.state.cells.push(new_cell(&body.cell));
        self.state
            .links
            .extend(body.links.iter().map(|link| Switch { id: link.id, enabled: link.enabled }));
        Ok(())
    }
}
