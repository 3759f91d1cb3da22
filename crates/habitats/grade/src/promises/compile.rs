//! Checking promises against a world, and giving each part its state.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_experiment::{CellId, Names, SourceId, SparkId, ValidExperiment};
use crewlab_source::Diagnostic;

use super::{Goal, Plan, Promises, Test, Value, Watched};
use crate::table::ByCell;
use crate::{Act, Claim, Fact, Number, Promise, Sparks, Station, Trigger};

const ID_BYTES_MAX: usize = 200;

/// What is wrong with a promise, and what to change.
type Problem = (String, &'static str);

struct Compiler<'a> {
    world: &'a ValidExperiment,
    names: &'a Names,
    /// Where each spark starts, and how many with each bit each source has.
    origins: BTreeMap<SparkId, SourceId>,
    stocked: BTreeMap<(SourceId, bool), u32>,
    acts: BTreeMap<Act, usize>,
    tallies: BTreeMap<Station, Vec<(Sparks, usize)>>,
    initial: Vec<u32>,
    size: u64,
}

impl Promises {
    /// `taken` holds the ids of the verdicts that the contract has besides.
    pub(crate) fn new(
        promises: &[Promise],
        taken: &[String],
        world: &ValidExperiment,
        names: &Names,
    ) -> Result<Self, Diagnostic> {
        let (mut origins, mut stocked) = (BTreeMap::new(), BTreeMap::new());
        for source in world.sources.iter().filter(|_| !promises.is_empty()) {
            for spark in &source.sparks {
                origins.insert(spark.id, source.id);
                *stocked.entry((source.id, spark.bit)).or_default() += 1;
            }
        }
        let (acts, tallies, initial) = Default::default();
        let mut compiler =
            Compiler { world, names, origins, stocked, acts, tallies, initial, size: 0 };
        let mut ids: BTreeSet<&str> = taken.iter().map(String::as_str).collect();
        let mut plans = Vec::new();
        for (at, promise) in promises.iter().enumerate() {
            let plan = check_id(&promise.id, &mut ids).and_then(|()| compiler.plan(promise));
            plans.push(plan.map_err(|(problem, hint)| {
                let id = &promise.id[..promise.id.floor_char_boundary(ID_BYTES_MAX)];
                Diagnostic::error("invalid_promise", format!("the promise `{id}` {problem}"))
                    .with_hint(hint)
                    .at_path(format!("promises[{at}]"))
            })?);
        }
        let Compiler { acts, tallies, initial, size, .. } = compiler;
        let filed = acts.iter().map(|(&act, &deed)| (act.cell(), (act, deed))).collect();
        Ok(Self { plans, acts: ByCell::new(filed), act_count: acts.len(), tallies, initial, size })
    }
}

fn check_id<'a>(id: &'a str, ids: &mut BTreeSet<&'a str>) -> Result<(), Problem> {
    if id.trim().is_empty() || id.len() > ID_BYTES_MAX {
        return Err(("has an empty or overlong id".to_owned(), "give it an id of 1 to 200 bytes"));
    }
    match ids.insert(id) {
        true => Ok(()),
        false => Err(("has the id of another verdict".to_owned(), "rename it")),
    }
}

impl Compiler<'_> {
    fn plan(&mut self, promise: &Promise) -> Result<Plan, Problem> {
        let start = self.initial.len();
        let mut test = |fact| self.test(fact, 1);
        let (trigger, recurs) = match &promise.trigger {
            None => (None, false),
            Some(Trigger::After(fact)) => (Some(test(fact)?), false),
            Some(Trigger::Whenever(fact)) => (Some(test(fact)?), true),
        };
        let goal = match &promise.claim {
            Claim::Always(fact) => Goal::Steady(test(fact)?, true),
            Claim::Never(fact) => Goal::Steady(test(fact)?, false),
            Claim::Sometimes(fact) => Goal::Sometimes(test(fact)?),
            Claim::Before { first, then } => {
                Goal::Before { first: test(first)?, then: test(then)? }
            }
            &Claim::Eventually { ref fact, by, within } => {
                Goal::Eventually { test: test(fact)?, by, within }
            }
        };
        Ok(Plan { trigger, recurs, goal, registers: start..self.initial.len() })
    }

    fn test(&mut self, fact: &Fact, depth: usize) -> Result<Test, Problem> {
        if depth > Promise::DEPTH_MAX {
            return Err((
                format!("nests more than {} deep", Promise::DEPTH_MAX),
                "split it into several",
            ));
        }
        self.size += 1;
        let mut parts = |facts: &[Fact]| -> Result<Vec<_>, _> {
            facts.iter().map(|fact| self.test(fact, depth + 1)).collect()
        };
        Ok(match fact {
            Fact::All(facts) => Test::All(parts(facts)?),
            Fact::Any(facts) => Test::Any(parts(facts)?),
            Fact::Not(inner) => Test::Not(self.test(inner, depth + 1)?.into()),
            Fact::Once(inner) => Test::Once(self.test(inner, depth + 1)?.into(), self.register(0)),
            &Fact::Holds { cell, spark } => Test::Holds(self.cell(cell)?, self.sparks(spark)?),
            &Fact::HoldsMaterial(cell) => Test::HoldsMaterial(self.cell(cell)?),
            &Fact::Alive(cell) => Test::Alive(self.cell(cell)?),
            &Fact::At { cell, position } => {
                let is_on_grid = position.x < self.world.width && position.y < self.world.height;
                known(is_on_grid, || format!("the tile {position}"))?;
                Test::At(self.cell(cell)?, position)
            }
            &Fact::Contains { station, spark } => {
                Test::Contains(station, spark, self.tally(station, spark)?)
            }
            &Fact::Does { act, value, spark } => {
                self.sparks(spark.map_or(Sparks::Any, Sparks::Id))?;
                Test::Does(self.act(act, value.as_slice())?, value, spark)
            }
            &Fact::Repeats(act) => Test::Repeats(self.act(act, &[])?, self.register(0)),
            Fact::Follows { act, values } => {
                Test::Follows(self.act(*act, values)?, values.clone(), self.register(0))
            }
            Fact::Compare(left, comparison, right) => {
                let sides =
                    (self.value(left, right, depth)?, *comparison, self.value(right, left, depth)?);
                Test::Compare(sides.into())
            }
        })
    }

    fn value(&mut self, number: &Number, other: &Number, depth: usize) -> Result<Value, Problem> {
        Ok(match *number {
            Number::Constant(number) => Value::Constant(number),
            Number::Tick => Value::Tick,
            Number::Memory { cell, slot } => Value::Memory(self.cell(cell)?, slot),
            Number::Sparks(station) => Value::Sparks(station, self.tally(station, Sparks::Any)?),
            Number::Charge(beacon) => {
                known(self.world.beacon_index(beacon).is_some(), || self.names.of(beacon))?;
                Value::Charge(beacon)
            }
            Number::Count(ref fact) => {
                let cap = if let Number::Constant(bound) = other {
                    bound.saturating_add(1)
                } else {
                    u32::MAX
                };
                Value::Count { test: self.test(fact, depth + 1)?, register: self.register(0), cap }
            }
        })
    }

    fn register(&mut self, initial: u32) -> usize {
        self.initial.push(initial);
        self.initial.len() - 1
    }

    fn cell(&self, cell: CellId) -> Result<CellId, Problem> {
        known(self.world.cell_index(cell).is_some(), || self.names.of(cell)).map(|()| cell)
    }

    fn sparks(&self, sparks: Sparks) -> Result<Sparks, Problem> {
        if let Sparks::Id(id) = sparks {
            known(self.origins.contains_key(&id), || format!("spark {id}"))?;
        }
        Ok(sparks)
    }

    fn act(&mut self, act: Act, values: &[u8]) -> Result<Watched, Problem> {
        self.cell(act.cell())?;
        if let Some(value) =
            values.iter().find(|&&value| value > 1 && !matches!(act, Act::Stores { .. }))
        {
            return Err((format!("expects {value} where there is one bit"), "use 0 or 1"));
        }
        let next = self.acts.len();
        Ok(Watched { act, deed: *self.acts.entry(act).or_insert(next) })
    }

    fn tally(&mut self, station: Station, sparks: Sparks) -> Result<usize, Problem> {
        let index = match station {
            Station::Source(id) => self.world.source_index(id),
            Station::Depot(id) => self.world.depot_index(id),
            Station::Beacon(id) => self.world.beacon_index(id),
        };
        known(index.is_some(), || station.label(self.names))?;
        let stocked = |source, bit| self.stocked.get(&(source, bit)).copied().unwrap_or(0);
        let initial = match (station, self.sparks(sparks)?) {
            (Station::Source(id), Sparks::Any) => stocked(id, false) + stocked(id, true),
            (Station::Source(id), Sparks::Bit(bit)) => stocked(id, bit),
            (Station::Source(id), Sparks::Id(spark)) => (self.origins[&spark] == id).into(),
            _ => 0,
        };
        let register = self.register(initial);
        self.tallies.entry(station).or_default().push((sparks, register));
        Ok(register)
    }
}

fn known(exists: bool, label: impl FnOnce() -> String) -> Result<(), Problem> {
    match exists {
        true => Ok(()),
        false => Err((
            format!("speaks of {}, which this world does not have", label()),
            "name one that it has",
        )),
    }
}

impl Act {
    pub(crate) fn cell(self) -> CellId {
        let (Self::Sends { cell, .. }
        | Self::Receives { cell, .. }
        | Self::Consumes { cell, .. }
        | Self::Stores { cell, .. }
        | Self::PicksUp { cell }
        | Self::Deposits { cell }
        | Self::Delivers { cell }) = self;
        cell
    }
}
