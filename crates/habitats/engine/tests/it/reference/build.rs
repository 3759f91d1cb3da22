//! Construction.

use crewlab_experiment::{BlueprintId, Body, CellId, Slot, StockId, canonical_bytes};
use crewlab_rules::Stage;
use crewlab_trace::Category::*;
use crewlab_trace::Failure::*;
use crewlab_trace::*;
use serde_json::{Value, json};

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
            Some(assembly) if !assembly.edits.is_empty() => Stage::Ready,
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
            let assembly = Assembly {
                blueprint,
                parent: cell.id,
                material,
                copied: vec![],
                wired: vec![],
                edits: vec![],
            };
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

    /// The parent of an assembly or a birth, and how many edits it has.
    pub(super) fn descent(&mut self, blueprint: BlueprintId) -> Option<(CellId, usize)> {
        let born = self.built().births.iter().find(|birth| birth.blueprint == blueprint);
        let born = born.map(|birth| (birth.parent, birth.edits.len()));
        born.or(self.assembly(blueprint).map(|it| (it.parent, it.edits.len())))
    }

    /// Edits the copied JSON itself.
    pub(super) fn edit(
        &mut self,
        cell: CellState,
        blueprint: BlueprintId,
        rule: u8,
        slot: Slot,
    ) -> Paid {
        let stage = self.approach(cell, blueprint)?;
        fail_if(stage == Stage::Absent, AssemblyMissing)?;
        fail_if(stage != Stage::Ready, AssemblyIncomplete)?;
        let Assembly { copied, edits, .. } = self.assembly(blueprint).unwrap().clone();
        fail_if(edits.len() >= 8, EditLimit)?;
        self.pay(MemoryReads, 1)?;
        let value = cell.memory[slot.index()];
        let word = *["forward", "left", "right", "back"]
            .get(usize::from(value))
            .ok_or(InvalidEditValue)?;
        self.pay(Checking, copied.len())?;
        let before: Value = serde_json::from_slice(&copied).unwrap();
        let mut after = before.clone();
        let path = format!("/cell/program/rules/{rule}/action/direction");
        let direction = after.pointer_mut(&path).ok_or(InvalidEditLocus)?;
        fail_if(std::mem::replace(direction, json!(word)) == word, SameDirection)?;
        let bytes = canonical_bytes(&after);
        fail_if(bytes.len() > 4096, EditedBodyTooLarge)?;
        self.pay(Checking, bytes.len())?;
        self.pay(Copying, bytes.len())?;
        let (tick, actor, bytes_written) = (self.state.tick, cell.id, bytes.len() as u64);
        let (before_hash, after_hash) = (Hash::of(&before), Hash::of(&after));
        let assembly = self.assembly(blueprint).unwrap();
        assembly.copied = bytes;
        assembly.edits.push(Edit {
            tick,
            actor,
            rule,
            slot,
            value,
            before_hash,
            after_hash,
            bytes_written,
        });
        self.pay(Construction, 1)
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
        let (Assembly { material, copied, edits, .. }, tick) =
            (self.assembly(blueprint).unwrap().clone(), self.state.tick);
        self.built().assemblies.retain(|assembly| assembly.blueprint != blueprint);
        self.built().births.push(Birth {
            blueprint,
            parent: cell.id,
            material,
            tick,
            body: serde_json::from_slice(&copied).unwrap(),
            edits,
        });
        self.state.cells.push(new_cell(&body.cell));
        self.state
            .links
            .extend(body.links.iter().map(|link| Switch { id: link.id, enabled: link.enabled }));
        Ok(())
    }
}
