//! Choosing a rule, and remembering the choice.
//!
//! A cell meets the same few situations again and again. Its choice of rule, and the price of
//! making it, depend only on the program and on the facts that the program tests, so a small table
//! of recent decisions turns most selections into one look-up. The table only ever holds what the
//! interpreter worked out, so it cannot change a result.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};

use crewlab_construct::{CHUNK_BYTES, Variant};
use crewlab_experiment::{BlueprintId, Limits, Program, ValidExperiment};
use crewlab_rules::{Action, EDITS_MAX, Relative, Senses, Site, Step, Subject, Write};
use crewlab_trace::{Category, Failure};
use crewlab_world::{Allowance, Bill, Selection, Tab};

const MEMO_BITS: u32 = 10;

/// The sites of this many blueprints fit in a [`Situation`]: some of their bits above the senses, and
/// the rest below the program's serial.
const WATCHED_MAX: usize = 4;
const SITE_BITS: u32 = 6;
const BITS_BELOW_SERIAL: u32 = SITE_BITS * WATCHED_MAX as u32 - (u64::BITS - Senses::BITS);

/// A program, with what it needs to know about a cell.
#[derive(Clone, Debug)]
pub(crate) struct Prepared {
    program: Program,
    /// Tells this program from every other in the process, since engines share a [`Memo`].
    serial: u64,
    sensed_bits: u64,
    /// One bit for each direction that it tests for obstacles.
    looks: u8,
    /// The blueprints whose site it tests.
    watched: Vec<usize>,
    links_max: u64,
    /// The place of its one cell among those that are driven.
    pub(crate) seat: Option<usize>,
}

impl Prepared {
    pub(crate) fn new(experiment: &ValidExperiment, program: &Program, links_max: u64) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let (mut looks, mut watched) = (0, Vec::new());
        for condition in program.rules().iter().flat_map(|rule| &rule.when) {
            match condition.subject() {
                Subject::Way(direction) => looks |= 1 << direction as u8,
                Subject::Site(blueprint) => watched.extend(experiment.blueprint_index(blueprint)),
                Subject::Itself | Subject::Memory(_) | Subject::Input(_) => {}
            }
        }
        watched.sort_unstable();
        watched.dedup();
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed) << BITS_BELOW_SERIAL;
        Self {
            program: program.clone(),
            serial,
            sensed_bits: program.sensed_bits(),
            looks,
            watched,
            links_max,
            seat: None,
        }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// Adds to `senses` the obstacles that the program asks about.
    #[inline(always)]
    pub(crate) fn look(
        &self,
        mut senses: Senses,
        is_obstructed: impl Fn(Relative) -> bool,
    ) -> Senses {
        let mut looks = self.looks;
        while looks != 0 {
            let direction = Relative::ALL[looks.trailing_zeros() as usize % 4];
            senses = senses.with_blocked(direction, is_obstructed(direction));
            looks &= looks - 1;
        }
        senses
    }

    /// The situation of a cell with no site beside it.
    #[inline(always)]
    pub(crate) fn alone(&self, senses: Senses) -> Situation {
        Situation { program: self.serial, senses: senses.bits() & self.sensed_bits }
    }

    /// `None` for a program that watches too many blueprints to be remembered.
    #[inline(always)]
    pub(crate) fn situation(
        &self,
        senses: Senses,
        site: impl Fn(usize) -> Option<Site>,
    ) -> Option<Situation> {
        let number = |Site { stage, edits }| {
            1 + stage as u64 * (u64::from(EDITS_MAX) + 2)
                + edits.map_or(0, |count| u64::from(count) + 1)
        };
        let mut sites = 0;
        for (count, &blueprint) in self.watched.iter().enumerate() {
            if count == WATCHED_MAX {
                return None;
            }
            sites = sites << SITE_BITS | site(blueprint).map_or(0, number);
        }
        Some(Situation {
            program: self.serial | sites & ((1 << BITS_BELOW_SERIAL) - 1),
            senses: self.alone(senses).senses | sites >> BITS_BELOW_SERIAL << Senses::BITS,
        })
    }

    /// Interprets the program, counting its steps.
    #[inline(never)]
    pub(crate) fn decide(
        &self,
        senses: Senses,
        site: impl Fn(BlueprintId) -> Option<Site>,
    ) -> Decision {
        let (mut decision, [mut rules, mut memory, mut sensors]) = (Decision::WAIT, [0; 3]);
        let Ok(rule) = self.program.select(senses, site, |step| {
            match step {
                Step::Rule => rules += 1,
                Step::Test(condition) => {
                    let subject = condition.subject();
                    *(if let Subject::Memory(_) = subject { &mut memory } else { &mut sensors }) +=
                        1;
                    decision.obstacle_tests += u16::from(matches!(subject, Subject::Way(_)));
                    decision.looks_around |= matches!(subject, Subject::Way(_) | Subject::Site(_));
                }
            }
            Ok::<(), Infallible>(())
        });
        let (choice, selection) = (self.choice(rule), Selection::new(rules, memory, sensors));
        let work = selection.work();
        // No budget covers this, so a driven turn goes the slow way and the quick one need not ask.
        let most = self.seat.map_or(work + dearest(choice.action, self.links_max), |_| u64::MAX);
        let [work, most] = [work, most].map(|work| work.try_into().unwrap_or(u16::MAX));
        Decision { choice, selection, work, most, ..decision }
    }

    pub(crate) fn choice(&self, rule: Option<usize>) -> Choice {
        rule.map_or(Choice::NONE, |at| {
            let rule = &self.program.rules()[at];
            Choice {
                rule: Some(at as u8),
                action: rule.action,
                remember: rule.remember,
                on_success: rule.on_success,
            }
        })
    }

    /// Starts an activation and selects its rule one charge at a time, which is how a selection
    /// that cannot be afforded comes to its stop.
    pub(crate) fn pay_in_order(
        &self,
        senses: Senses,
        site: impl Fn(BlueprintId) -> Option<Site>,
        closed_edges: u64,
        bill: &mut Allowance,
    ) -> Result<Choice, Failure> {
        bill.pay(Category::Scheduling, 1)?;
        let paid = self.program.select(senses, site, |step| {
            let Step::Test(condition) = step else { return bill.pay(Category::Checking, 1) };
            bill.pay(Category::Conditions, 1)?;
            match condition.subject() {
                Subject::Memory(_) => bill.pay(Category::MemoryReads, 1),
                Subject::Way(_) => {
                    bill.pay(Category::Sensors, 1)?;
                    bill.pay(Category::Checking, closed_edges)
                }
                Subject::Itself | Subject::Input(_) | Subject::Site(_) => {
                    bill.pay(Category::Sensors, 1)
                }
            }
        });
        paid.map(|rule| self.choice(rule))
    }
}

/// At least what `action` and a `remember` can cost, apart from closed edges. No outlet or body has
/// more than `links_max` links.
fn dearest(action: Action, links_max: u64) -> u64 {
    match action {
        Action::Send { .. } | Action::Drop | Action::Activate { .. } => 5 + 2 * links_max,
        Action::Build { .. } => 5 + CHUNK_BYTES,
        Action::EditDirection { .. } => 5 + 3 * Limits::BODY_BYTES,
        Action::Wait
        | Action::Turn { .. }
        | Action::WriteMemory { .. }
        | Action::Route { .. }
        | Action::GatherMaterial { .. }
        | Action::Move { .. }
        | Action::Pickup
        | Action::TakeMessage { .. } => 5,
    }
}

/// The rule that a cell chose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub(crate) rule: Option<u8>,
    pub(crate) action: Action,
    pub(crate) remember: Option<Write>,
    pub(crate) on_success: bool,
}

impl Choice {
    pub(crate) const NONE: Self =
        Self { rule: None, action: Action::Wait, remember: None, on_success: false };

    /// Makes it the choice of a child with that `variant` of the program.
    #[inline]
    pub(crate) fn vary(&mut self, variant: Variant) {
        self.action = self.rule.map_or(self.action, |rule| variant.action(rule, self.action));
    }
}

/// A choice, and the steps that led to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision {
    pub(crate) choice: Choice,
    selection: Selection,
    /// What `selection` comes to.
    work: u16,
    obstacle_tests: u16,
    /// The most that the whole turn can cost while no edge is closed.
    most: u16,
    looks_around: bool,
}

impl Decision {
    pub(crate) const WAIT: Self = Self {
        choice: Choice::NONE,
        selection: Selection::new(0, 0, 0),
        work: 1,
        obstacle_tests: 0,
        most: 0,
        looks_around: false,
    };

    /// Whether it tested anything that another cell can change.
    #[inline(always)]
    pub(crate) fn looks_around(&self) -> bool {
        self.looks_around
    }

    /// The most that the whole turn can cost. A move pays for closed edges as a look does.
    #[inline(always)]
    pub(crate) fn most(&self, closed_edges: u64) -> u64 {
        match closed_edges {
            0 => self.most.into(),
            _ => {
                std::hint::cold_path();
                u64::from(self.most) + (u64::from(self.obstacle_tests) + 1) * closed_edges
            }
        }
    }

    /// Adds up what [`Prepared::pay_in_order`] would pay.
    #[inline(always)]
    pub(crate) fn pay(&self, closed_edges: u64, tab: &mut Tab) {
        tab.select(self.selection, self.work.into());
        if closed_edges > 0 {
            std::hint::cold_path();
            tab.add(Category::Checking, u64::from(self.obstacle_tests) * closed_edges);
        }
    }
}

/// All that a decision depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Situation {
    program: u64,
    senses: u64,
}

/// Recent decisions. A new one replaces whichever had its slot.
pub(crate) struct Memo([(Situation, Decision); 1 << MEMO_BITS]);

impl Memo {
    pub(crate) fn new() -> Self {
        // No program has the serial 0.
        Self([(Situation { program: 0, senses: 0 }, Decision::WAIT); 1 << MEMO_BITS])
    }

    #[inline(always)]
    pub(crate) fn recall(
        &mut self,
        situation: Option<Situation>,
        decide: impl FnOnce() -> Decision,
    ) -> &Decision {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let unknown = Situation { program: 0, senses: 0 };
        let key = situation.unwrap_or(unknown);
        let hash = key.senses.wrapping_add(key.program.rotate_left(27)).wrapping_mul(GOLDEN);
        let entry = &mut self.0[(hash >> (64 - MEMO_BITS)) as usize];
        if situation != Some(entry.0) {
            std::hint::cold_path();
            *entry = (key, decide());
        }
        &entry.1
    }
}
