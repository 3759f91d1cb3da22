//! Material, assemblies, edits and births.

use std::collections::{BTreeMap, VecDeque};

use crewlab_experiment::{
    BlueprintId, Body, CellId, Endpoint, Slot, StockId, Tick, TokenId, ValidExperiment,
    canonical_len,
};
use crewlab_rules::{Action, Relative};
use crewlab_trace::{Edit, Failure, Hash};

use super::actions::Attempt;
use super::ground::{CELL, SITE};
use super::{DECLARED, Shadow, need};

const BYTES_PER_BUILD: usize = 32;
const BODY_BYTES_MAX: u64 = 4096;
const EDITS_MAX: usize = 8;

/// What a byte of memory stands for in an edit.
const DIRECTIONS: [Relative; 4] =
    [Relative::Forward, Relative::Left, Relative::Right, Relative::Back];

#[derive(Debug)]
pub(super) struct Works {
    pub(super) stocks: Vec<VecDeque<TokenId>>,
    /// For each declared cell, its token.
    pub(super) held: Vec<Option<TokenId>>,
    /// For each blueprint, how far it has got.
    pub(super) projects: Vec<Option<Project>>,
    /// Blueprints, in the order they were begun.
    pub(super) begun: Vec<usize>,
    /// Blueprints, in the order they were born.
    pub(super) born: Vec<usize>,
    /// For each blueprint that was edited: its whole body now, and the edits.
    pub(super) edited: BTreeMap<usize, (Body, Vec<Edit>)>,
    /// In this tick.
    pub(super) bytes_copied: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Project {
    pub(super) parent: CellId,
    pub(super) material: TokenId,
    payload_bytes: usize,
    pub(super) copied: usize,
    pub(super) wired: usize,
    pub(super) born: Option<Tick>,
}

impl Works {
    pub(super) fn new(experiment: &ValidExperiment) -> Self {
        Self {
            stocks: experiment.stocks().iter().map(|stock| stock.units.clone().into()).collect(),
            held: vec![None; experiment.program_indices().len()],
            projects: vec![None; experiment.blueprints().len()],
            begun: Vec::new(),
            born: Vec::new(),
            edited: BTreeMap::new(),
            bytes_copied: 0,
        }
    }
}

impl Shadow<'_> {
    pub(crate) fn bytes_copied(&self) -> u64 {
        self.works.bytes_copied
    }

    pub(super) fn gather(&mut self, cell: usize, id: StockId) -> Attempt {
        let stock = self.experiment.stock_index(id).expect(DECLARED);
        need(self.works.held[cell].is_none(), Failure::MaterialFull)?;
        let is_there = self.positions[cell] == self.experiment.stocks()[stock].position;
        need(is_there, Failure::NotAtMaterialStock)?;
        self.works.held[cell] =
            Some(self.works.stocks[stock].pop_front().ok_or(Failure::MaterialStockEmpty)?);
        Ok(())
    }

    pub(super) fn build(&mut self, cell: usize, id: BlueprintId) -> Attempt {
        let blueprint = self.approach(cell, id)?;
        let mut project = match self.works.projects[blueprint] {
            Some(project) => project,
            None => self.break_ground(cell, blueprint)?,
        };
        let chunk = BYTES_PER_BUILD.min(project.payload_bytes - project.copied);
        if chunk == 0 {
            let links = self.experiment.blueprints()[blueprint].body.links.len();
            need(project.wired < links, Failure::AssemblyReady)?;
            project.wired += 1;
        }
        project.copied += chunk;
        self.works.bytes_copied += chunk as u64;
        self.works.projects[blueprint] = Some(project);
        Ok(())
    }

    /// A blueprint's body as it now is, and the edits that made it so.
    pub(super) fn body(&self, blueprint: usize) -> (&Body, &[Edit]) {
        match self.works.edited.get(&blueprint) {
            Some((body, edits)) => (body, edits),
            None => (&self.experiment.blueprints()[blueprint].body, &[]),
        }
    }

    pub(super) fn edit(&mut self, cell: usize, id: BlueprintId, rule: u8, slot: Slot) -> Attempt {
        let (blueprint, _) = self.finished(cell, id)?;
        let (before, edits) = self.body(blueprint);
        need(edits.len() < EDITS_MAX, Failure::EditLimit)?;
        let (actor, value) = (self.cells[cell].id, self.cells[cell].memory[slot.index()]);
        let wanted = *DIRECTIONS.get(usize::from(value)).ok_or(Failure::InvalidEditValue)?;
        let mut rules = before.cell.program.rules().to_vec();
        let Some(Action::Move { direction } | Action::Turn { direction }) =
            rules.get_mut(usize::from(rule)).map(|rule| &mut rule.action)
        else {
            return Err(Failure::InvalidEditLocus);
        };
        need(std::mem::replace(direction, wanted) != wanted, Failure::SameDirection)?;
        let mut after = before.clone();
        after.cell.program = after.cell.program.with_rules(rules);
        let bytes_written = canonical_len(&after);
        need(bytes_written <= BODY_BYTES_MAX, Failure::EditedBodyTooLarge)?;
        let (tick, before_hash, after_hash) = (self.tick, Hash::of(before), Hash::of(&after));
        let edit = Edit { tick, actor, rule, slot, value, before_hash, after_hash, bytes_written };
        let edits = [edits, &[edit]].concat();
        self.works.edited.insert(blueprint, (after, edits));
        self.works.bytes_copied += bytes_written;
        Ok(())
    }

    /// The tests that editing and activating share.
    fn finished(&self, cell: usize, id: BlueprintId) -> Attempt<(usize, Project)> {
        let blueprint = self.approach(cell, id)?;
        let body = &self.experiment.blueprints()[blueprint].body;
        let project = self.works.projects[blueprint].ok_or(Failure::AssemblyMissing)?;
        let is_ready = (project.copied, project.wired) == (project.payload_bytes, body.links.len());
        need(is_ready, Failure::AssemblyIncomplete)?;
        Ok((blueprint, project))
    }

    pub(super) fn activate(&mut self, cell: usize, id: BlueprintId) -> Attempt {
        let (blueprint, project) = self.finished(cell, id)?;
        let body = &self.experiment.blueprints()[blueprint].body;
        for link in &body.links {
            let to = self.position(Endpoint::Cell { id: link.to_cell, port: link.to_port });
            need(self.position(link.from).is_adjacent(to), Failure::ConstructionLinkNotAdjacent)?;
        }
        self.works.projects[blueprint] = Some(Project { born: Some(self.tick), ..project });
        self.works.born.push(blueprint);
        self.bring_to_life(body.cell.id);
        body.links.iter().for_each(|link| self.connect(link));
        Ok(())
    }

    /// The tests that building and activating share. Gives the blueprint's place in its list.
    fn approach(&self, cell: usize, id: BlueprintId) -> Attempt<usize> {
        let blueprint = self.experiment.blueprint_index(id).expect(DECLARED);
        let site = self.experiment.blueprints()[blueprint].body.cell.position;
        need(self.positions[cell].is_adjacent(site), Failure::ConstructionNotAdjacent)?;
        if let Some(project) = &self.works.projects[blueprint] {
            need(project.born.is_none(), Failure::BlueprintAlreadyBorn)?;
            need(project.parent == self.cells[cell].id, Failure::AssemblyOwnedByOther)?;
        }
        need(self.ground.get(site) != CELL, Failure::ConstructionTargetOccupied)?;
        Ok(blueprint)
    }

    fn break_ground(&mut self, cell: usize, blueprint: usize) -> Attempt<Project> {
        let body = &self.experiment.blueprints()[blueprint].body;
        let material = self.works.held[cell].take().ok_or(Failure::MaterialEmpty)?;
        self.ground.set(body.cell.position, SITE);
        self.works.begun.push(blueprint);
        let (parent, payload_bytes) = (self.cells[cell].id, canonical_len(body) as usize);
        Ok(Project { parent, material, payload_bytes, copied: 0, wired: 0, born: None })
    }
}
