//! Variations of the cases, which keep a crew from fitting them too closely.

use std::mem::swap;

use crewlab_engine::Schedule;
use crewlab_experiment::{Edge, EventBody, Experiment, FaultKind, Point};
use crewlab_habitat::Bounds;
use crewlab_model::Model;
use crewlab_rules::Relative;
use crewlab_source::Diagnostic;
use itertools::Itertools;

use crate::dice::Dice;
use crate::judge::Test;
use crate::state::ChangedCase;
use crate::{Error, Task, Variation};

/// How many changed worlds, and how many single faults, are drawn for each case.
const WORLDS: usize = 32;
const FAULTS: usize = 4;

const SLOWER_MAX: usize = 3;
const FLIPS_MAX: usize = 3;

/// The longest delay that a link may declare.
const DELAY_MAX: u32 = 16;

/// The changes to try, the mildest first. They depend on no seed, so that searches with different
/// seeds are held to the same standard.
pub(crate) fn draw(task: &Task, vary: &[Variation]) -> Result<Vec<ChangedCase>, Error> {
    let mut changes = Vec::new();
    for (index, case) in task.cases.iter().enumerate() {
        let plain = ChangedCase { case: index, ..ChangedCase::default() };
        let mut dice = Dice::at(&[index as u64]);
        let world = case.habitat.experiment();
        let changed = (0..WORLDS).map(|_| changed(plain.clone(), world, vary, &mut dice));
        changes.extend(changed.filter(|change| *change != plain));
        if vary.contains(&Variation::Faults) {
            let kinds = [FaultKind::Drop, FaultKind::Delay, FaultKind::Duplicate];
            let bounded = case.with_crew(&task.start)?.within(&Bounds::new(kinds, 1))?;
            let open = bounded.faults(&[]);
            let drawn = (0..FAULTS).filter_map(|_| dice.pick(&open));
            changes
                .extend(drawn.map(|&fault| ChangedCase { faults: vec![fault], ..plain.clone() }));
        }
        if vary.contains(&Variation::Sparks) {
            let flipped = |_| ChangedCase { sparks: Some(dice.word()), ..plain.clone() };
            changes.extend((0..WORLDS).map(flipped));
        }
    }
    Ok(changes.into_iter().unique().collect())
}

fn changed(
    mut change: ChangedCase,
    world: &Experiment,
    vary: &[Variation],
    dice: &mut Dice,
) -> ChangedCase {
    if vary.contains(&Variation::Seeds) {
        change.seed = Some(dice.word());
    }
    if vary.contains(&Variation::Turns) && dice.chance(60) {
        change.quarter_turns = [1, 2, 2, 3][dice.below(4)];
    }
    if vary.contains(&Variation::Links) && dice.chance(75) {
        let (by, share) = (1 + dice.below(SLOWER_MAX) as u32, [25, 50, 75, 100][dice.below(4)]);
        let switches_on = dice.chance(40);
        for link in world.all_links() {
            if link.delay < DELAY_MAX && dice.chance(share) {
                change.slower.push((link.id, by));
            }
            if switches_on && !link.enabled && dice.chance(50) {
                change.switched_on.push(link.id);
            }
        }
    }
    change
}

impl ChangedCase {
    /// Builds the changed case. `plain` holds the test of each case as it is.
    pub(crate) fn test(&self, plain: &[Test]) -> Result<Test, Error> {
        let unknown = || Diagnostic::error("unknown_id", format!("there is no case {}", self.case));
        let mut test = plain.get(self.case).ok_or_else(unknown)?.clone();
        let mut world = test.habitat.experiment().to_experiment();
        world.seed = self.seed.unwrap_or(world.seed);
        (0..self.quarter_turns % 4).for_each(|_| turn(&mut world));
        self.sparks.into_iter().for_each(|seed| flip_sparks(&mut world, seed));
        for link in world.all_links_mut() {
            if let Some(&(_, by)) = self.slower.iter().find(|&&(id, _)| id == link.id) {
                link.delay = link.delay.saturating_add(by).min(DELAY_MAX);
            }
            link.enabled |= self.switched_on.contains(&link.id);
        }
        test.habitat = test.habitat.with_experiment(world)?;
        test.schedule = Schedule::new(test.habitat.experiment(), &self.faults)?;
        if !self.faults.is_empty() {
            // As in a proof, a fault may leave a promise vacuous.
            test.must_pass.fill(false);
        }
        Ok(test)
    }
}

/// Flips only a few, since each flip is a chance that the starting programs lose the case too.
fn flip_sparks(world: &mut Experiment, seed: u64) {
    let mut dice = Dice::at(&[seed]);
    let mut sparks = world.sources.iter_mut().flat_map(|source| &mut source.sparks).collect_vec();
    for _ in 0..=dice.below(FLIPS_MAX) {
        let at = dice.below(sparks.len());
        sparks.get_mut(at).into_iter().for_each(|spark| spark.bit = !spark.bit);
    }
}

/// Turns the whole map a quarter clockwise.
fn turn(world: &mut Experiment) {
    let height = world.height;
    let turned = |point: Point| Point::new(height - 1 - point.y, point.x);
    swap(&mut world.width, &mut world.height);
    let stocks = world.construction.iter_mut().flat_map(|built| &mut built.stocks);
    (world.walls.iter_mut())
        .chain(world.sources.iter_mut().map(|source| &mut source.position))
        .chain(world.depots.iter_mut().map(|depot| &mut depot.position))
        .chain(world.beacons.iter_mut().map(|beacon| &mut beacon.position))
        .chain(world.valves.iter_mut().map(|valve| &mut valve.position))
        .chain(stocks.map(|stock| &mut stock.position))
        .for_each(|point| *point = turned(*point));
    for cell in world.all_cells_mut() {
        cell.position = turned(cell.position);
        cell.heading = cell.heading.turned(Relative::Right);
    }
    for event in &mut world.events {
        if let EventBody::EdgeBlocked { edge, .. } = &mut event.event {
            *edge = Edge::between(turned(edge.a), turned(edge.b));
        }
    }
}
