//! The state of construction.

use std::hash::Hasher;

use crewlab_experiment::{Tick, TokenId, ValidExperiment};
use crewlab_rules::{EDITS_MAX, Site, Stage};
use crewlab_trace::Failure;
use crewlab_world::{Layout, Physics};

use crate::{CHUNK_BYTES, Catalog, Edit, Variant};

/// What is left in each stock, and how far each blueprint has come.
///
/// Methods panic if given a position that the experiment's lists do not have, or the [`Catalog`]
/// of another experiment.
#[derive(Debug)]
pub struct Workshop {
    /// How many tokens have left each stock.
    taken: Vec<u32>,
    progress: Vec<Option<Progress>>,
    begun: Vec<u16>,
    born: Vec<u16>,
    /// Every edit so far, each with its blueprint, in order of blueprint and then of time.
    edits: Vec<(u16, Edit)>,
}

crewlab_world::clone_in_place!(Workshop { taken, progress, begun, born, edits });

/// A blueprint that has been begun. A count of bytes stands for the copy, which is always a prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cell that began it.
    pub parent: usize,
    /// The token that it was begun with.
    pub material: TokenId,
    /// Bytes of the declared body copied.
    pub copied: u64,
    /// Links of the body wired.
    pub wired: usize,
    /// How often the copy was edited.
    pub edits: u8,
    /// What that has made of its program.
    pub variant: Variant,
    /// When the child was born.
    pub born: Option<Tick>,
}

/// A token that is free to take, from [`Workshop::plan_gather`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Gathering {
    cell: usize,
    stock: usize,
    token: TokenId,
}

/// The next piece of work on a blueprint, from [`Workshop::plan_build`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Labour {
    blueprint: usize,
    task: Task,
    after: Progress,
}

/// What one `build` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Opens the assembly, and copies this many bytes.
    Open(u64),
    /// Copies this many bytes.
    Copy(u64),
    /// Wires one link.
    Wire,
}

impl Labour {
    /// What there is to pay for.
    pub fn task(&self) -> Task {
        self.task
    }
}

impl Workshop {
    /// Construction at tick 0.
    pub fn new(experiment: &ValidExperiment) -> Self {
        let blueprints = experiment.blueprints().len();
        Self {
            taken: vec![0; experiment.stocks().len()],
            progress: vec![None; blueprints],
            begun: Vec::with_capacity(blueprints),
            born: Vec::with_capacity(blueprints),
            edits: Vec::with_capacity(if experiment.version < 4 {
                0
            } else {
                blueprints * usize::from(EDITS_MAX)
            }),
        }
    }

    /// What a stock still holds, first to leave first.
    pub fn stock<'a>(&self, layout: &'a Layout, stock: usize) -> &'a [TokenId] {
        &layout.experiment().stocks()[stock].units[self.taken[stock] as usize..]
    }

    /// `None` until a blueprint is begun.
    #[inline]
    pub fn progress(&self, blueprint: usize) -> Option<&Progress> {
        self.progress[blueprint].as_ref()
    }

    /// The blueprints that have been begun, born or not, in that order.
    #[inline]
    pub fn begun(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.begun.iter().map(|&blueprint| blueprint.into())
    }

    /// The blueprints that have been born, in that order.
    #[inline]
    pub fn born(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.born.iter().map(|&blueprint| blueprint.into())
    }

    /// How far a blueprint has come.
    #[inline]
    pub fn stage(&self, catalog: &Catalog, blueprint: usize) -> Stage {
        match self.progress(blueprint) {
            None => Stage::Absent,
            Some(Progress { born: Some(_), .. }) => Stage::Born,
            Some(progress) if progress.copied < catalog.payload_len(blueprint) => Stage::Copying,
            Some(progress) if progress.wired < catalog.links(blueprint).len() => Stage::Wiring,
            Some(_) => Stage::Ready,
        }
    }

    /// What `cell` senses of a blueprint whose site is beside it.
    #[inline]
    pub fn site(&self, catalog: &Catalog, cell: usize, blueprint: usize) -> Site {
        let edits = (self.progress(blueprint))
            .map_or(Some(0), |begun| (begun.parent == cell).then_some(begun.edits));
        Site { stage: self.stage(catalog, blueprint), edits }
    }

    /// The edits to a blueprint, in order.
    pub fn edits(
        &self,
        blueprint: usize,
    ) -> impl DoubleEndedIterator<Item = &Edit> + ExactSizeIterator + Clone {
        let first = self.edits.partition_point(|&(of, _)| usize::from(of) < blueprint);
        let count = self.progress(blueprint).map_or(0, |progress| progress.edits.into());
        self.edits[first..][..count].iter().map(|(_, edit)| edit)
    }

    /// How many edits there have been in all.
    #[inline]
    pub fn edit_count(&self) -> usize {
        self.edits.len()
    }

    /// The canonical length of a blueprint's body, as edited.
    pub fn body_len(&self, catalog: &Catalog, blueprint: usize) -> u64 {
        self.edits(blueprint).next_back().map_or(catalog.payload_len(blueprint), |edit| edit.bytes)
    }

    /// Finds the token that `cell` would gather.
    ///
    /// # Errors
    /// The first precondition that fails.
    pub fn plan_gather(
        &self,
        layout: &Layout,
        world: &Physics,
        cell: usize,
        stock: usize,
    ) -> Result<Gathering, Failure> {
        if world.material(cell).is_some() {
            return Err(Failure::MaterialFull);
        }
        if world.cell(cell).position() != layout.experiment().stocks()[stock].position {
            return Err(Failure::NotAtMaterialStock);
        }
        let token = *self.stock(layout, stock).first().ok_or(Failure::MaterialStockEmpty)?;
        Ok(Gathering { cell, stock, token })
    }

    /// Hands the token to the cell, and says which it was.
    pub fn gather(
        &mut self,
        world: &mut Physics,
        Gathering { cell, stock, token }: Gathering,
    ) -> TokenId {
        self.taken[stock] += 1;
        world.hold(cell, Some(token));
        token
    }

    /// Finds what a `build` by `cell` would do.
    ///
    /// # Errors
    /// The first precondition that fails.
    pub fn plan_build(
        &self,
        catalog: &Catalog,
        layout: &Layout,
        world: &Physics,
        cell: usize,
        blueprint: usize,
    ) -> Result<Labour, Failure> {
        let chunk = |copied: u64| CHUNK_BYTES.min(catalog.payload_len(blueprint) - copied);
        let Some(mut after) = self.approach(catalog, layout, world, cell, blueprint)? else {
            let material = world.material(cell).ok_or(Failure::MaterialEmpty)?;
            let after = Progress {
                parent: cell,
                material,
                copied: chunk(0),
                wired: 0,
                edits: 0,
                variant: Variant::default(),
                born: None,
            };
            return Ok(Labour { blueprint, task: Task::Open(after.copied), after });
        };
        let task = match self.stage(catalog, blueprint) {
            Stage::Copying => {
                let bytes = chunk(after.copied);
                after.copied += bytes;
                Task::Copy(bytes)
            }
            Stage::Wiring => {
                after.wired += 1;
                Task::Wire
            }
            Stage::Absent | Stage::Ready | Stage::Born => return Err(Failure::AssemblyReady),
        };
        Ok(Labour { blueprint, task, after })
    }

    /// Does the work. Opening an assembly takes the builder's token and reserves the site.
    pub fn build(
        &mut self,
        catalog: &Catalog,
        layout: &Layout,
        world: &mut Physics,
        labour: Labour,
    ) {
        let Labour { blueprint, task, after } = labour;
        if let Task::Open(_) = task {
            world.hold(after.parent, None);
            world.occupy(layout, catalog.site(blueprint));
            self.begun.push(blueprint as u16);
        }
        self.progress[blueprint] = Some(after);
    }

    /// Finds whether the blueprint is ready for `cell` to edit or activate.
    ///
    /// # Errors
    /// The first precondition that fails.
    pub fn plan_finish(
        &self,
        catalog: &Catalog,
        layout: &Layout,
        world: &Physics,
        cell: usize,
        blueprint: usize,
    ) -> Result<Progress, Failure> {
        let progress = self.approach(catalog, layout, world, cell, blueprint)?;
        match self.stage(catalog, blueprint) {
            Stage::Copying | Stage::Wiring => Err(Failure::AssemblyIncomplete),
            Stage::Absent | Stage::Ready | Stage::Born => progress.ok_or(Failure::AssemblyMissing),
        }
    }

    /// Makes an edit to the copy that [`plan_finish`](Self::plan_finish) found.
    pub fn edit(&mut self, blueprint: usize, progress: Progress, edit: Edit) {
        let (edits, variant) = (progress.edits + 1, progress.variant.after(&edit));
        self.progress[blueprint] = Some(Progress { edits, variant, ..progress });
        let end = self.edits.partition_point(|&(of, _)| usize::from(of) <= blueprint);
        self.edits.insert(end, (blueprint as u16, edit));
    }

    /// Records the birth that [`plan_finish`](Self::plan_finish) allowed. The child takes over the
    /// tile that its assembly reserved.
    pub fn bear(&mut self, blueprint: usize, progress: Progress, tick: Tick) {
        self.progress[blueprint] = Some(Progress { born: Some(tick), ..progress });
        self.born.push(blueprint as u16);
    }

    /// The tests that `build`, `edit_direction` and `activate` share.
    fn approach(
        &self,
        catalog: &Catalog,
        layout: &Layout,
        world: &Physics,
        cell: usize,
        blueprint: usize,
    ) -> Result<Option<Progress>, Failure> {
        let site = catalog.site(blueprint);
        if !world.cell(cell).position().is_adjacent(site) {
            return Err(Failure::ConstructionNotAdjacent);
        }
        match self.progress[blueprint] {
            Some(Progress { born: Some(_), .. }) => Err(Failure::BlueprintAlreadyBorn),
            Some(Progress { parent, .. }) if parent != cell => Err(Failure::AssemblyOwnedByOther),
            // No cell can be on a site that an assembly has reserved.
            None if world.is_taken(layout, site) => Err(Failure::ConstructionTargetOccupied),
            progress => Ok(progress),
        }
    }

    /// Writes all that can affect a later tick. The order of births fixes the order of links.
    #[inline]
    pub fn write_key(&self, key: &mut impl Hasher) {
        self.taken.iter().for_each(|&taken| key.write_u32(taken));
        for progress in &self.progress {
            let Some(Progress { parent, material, copied, wired, edits, variant, born }) =
                *progress
            else {
                key.write_u8(0);
                continue;
            };
            key.write_u8(edits << 2 | (1 + u8::from(born.is_some())));
            // Only the parent can count a child's edits, even after its birth.
            key.write_usize(parent);
            if edits > 0 {
                key.write_u64(variant.0);
            }
            if born.is_none() {
                key.write_u32(material.0);
                key.write_u64(copied + wired as u64);
            }
        }
        self.born().for_each(|blueprint| key.write_usize(blueprint));
    }
}
