//! A round on one island: every walker steps, and then they are compared.
//!
//! This is parallel tempering. The walkers of a tier stand on a ladder of temperatures: the hot ones
//! wander between designs, and a cheap design sinks towards the cold end, where it is polished.

use rayon::prelude::*;

use crate::dice::Dice;
use crate::judge::{Score, Test};
use crate::review::review;
use crate::setup::Setup;
use crate::state::{Entry, Island, Tier, Walker};
use crate::task::Crew;
use crate::walk::{Memo, Walk};
use crate::{Budget, Error};

/// The walkers of each tier.
pub(crate) const WALKERS: usize = 16;

/// The evaluations that each walker makes in a round.
const STEPS: u64 = 250;

/// The ends of the ladder, in units of one small edit.
const COLDEST: f64 = 0.2;
const HOTTEST: f64 = 2.5;

/// A proof costs as much as thousands of evaluations, so offers wait this many rounds for one.
const ROUNDS_PER_PROOF: u64 = 4;

/// A walker that a new lesson broke has up to this many rounds to mend itself.
const ROUNDS_PER_CULL: u64 = 8;

/// An island, with what can be rebuilt from it.
#[derive(Debug)]
pub(crate) struct RunningIsland {
    pub(crate) island: Island,
    /// The test of each lesson of each tier.
    lessons: Vec<Vec<Test>>,
    memos: Vec<Memo>,
}

impl RunningIsland {
    pub(crate) fn new(setup: &Setup, number: u32) -> Result<Self, Error> {
        let crew = setup.task.start.clone();
        let score = setup.judge(&[]).score(crew.clone()).score;
        let offer = (score.losses == 0).then(|| Entry { work: score.work, crew: crew.clone() });
        let walkers = vec![Walker { crew, evaluations: 0, offer }; WALKERS];
        let tiers = vec![Tier { walkers, ..Tier::default() }; setup.plan.tiers().len()];
        Self::resume(setup, Island { number, rounds: 0, tiers })
    }

    pub(crate) fn resume(setup: &Setup, island: Island) -> Result<Self, Error> {
        let tests = |tier: &Tier| tier.lessons.iter().map(|it| it.test(&setup.cases)).collect();
        let lessons = island.tiers.iter().map(tests).collect::<Result<_, _>>()?;
        Ok(Self { memos: vec![Memo::default(); island.tiers.len() * WALKERS], lessons, island })
    }

    /// Goes on to the end of a round, or until the island has made `quota` evaluations. Gives
    /// whether it could go on from there. Round 0 has no steps: it reviews the starting crew.
    pub(crate) fn round(
        &mut self,
        setup: &Setup,
        quota: u64,
        budget: &Budget,
    ) -> Result<bool, Error> {
        let end = self.island.rounds.saturating_mul(STEPS);
        let scores = self.walk(setup, end, quota, budget);
        let mut walkers = self.island.tiers.iter().flat_map(|tier| &tier.walkers);
        if walkers.any(|walker| walker.evaluations < end) {
            return Ok(false);
        }
        // A round is settled whole or not at all, so that being interrupted changes nothing.
        let (mut next, mut lessons) = (self.island.clone(), self.lessons.clone());
        self.exchange(setup, &mut next, &scores);
        if setup.plan.tolerance.is_none() || next.rounds.is_multiple_of(ROUNDS_PER_PROOF) {
            review(setup, &mut next, &mut lessons, budget)?;
        }
        if budget.is_interrupted() {
            return Ok(false);
        }
        for ((before, after), memos) in
            self.island.tiers.iter().zip(&next.tiers).zip(self.memos.chunks_mut(WALKERS))
        {
            if before.lessons != after.lessons {
                memos.fill(Memo::default());
            }
        }
        next.rounds += 1;
        next.tiers.iter_mut().for_each(|tier| tier.latest = None);
        (self.island, self.lessons) = (next, lessons);
        Ok(true)
    }

    /// Reviews the offers that are still waiting, without changing the course of the search.
    pub(crate) fn close(&mut self, setup: &Setup, budget: &Budget) -> Result<(), Error> {
        let mut reviewed = self.island.clone();
        review(setup, &mut reviewed, &mut self.lessons.clone(), budget)?;
        for (tier, reviewed) in self.island.tiers.iter_mut().zip(reviewed.tiers) {
            let is_new = |entry: &Entry| tier.best().is_none_or(|best| entry.work < best.work);
            if let Some(latest) = reviewed.champion.filter(is_new) {
                tier.latest = Some(latest);
            }
        }
        Ok(())
    }

    /// Gives the score of each walker.
    fn walk(&mut self, setup: &Setup, end: u64, quota: u64, budget: &Budget) -> Vec<Score> {
        let champions = self.island.tiers.iter().flat_map(|tier| &tier.champion);
        let donors = champions.map(|champion| &champion.crew).chain([&setup.task.start]);
        let donors: Vec<Crew> = donors.cloned().collect();
        let (count, island) = (self.memos.len() as u64, u64::from(self.island.number));
        let jobs = self.island.tiers.iter_mut().zip(&self.lessons).flat_map(|(tier, lessons)| {
            let record = tier.champion.as_ref().map_or(u64::MAX, |champion| champion.work);
            tier.walkers.iter_mut().map(move |walker| (walker, lessons, record))
        });
        let jobs: Vec<_> = jobs.zip(&mut self.memos).zip(0u64..).collect();
        (jobs.into_par_iter().with_max_len(1))
            .map(|(((walker, lessons, record), memo), number)| {
                let walk = Walk {
                    setup,
                    judge: setup.judge(lessons),
                    donors: &donors,
                    path: [setup.plan.seed, island, number],
                    temperature: temperature(setup, number as usize % WALKERS),
                    record,
                };
                walk.go(walker, memo, end.min(share(quota, number, count)), budget)
            })
            .collect()
    }

    /// Swaps the crews of neighbours on each ladder, and now and then replaces those that lose.
    fn exchange(&self, setup: &Setup, island: &mut Island, scores: &[Score]) {
        let rounds = island.rounds;
        let mut dice = Dice::at(&[setup.plan.seed, island.number.into(), u64::MAX, rounds]);
        for (tier, scores) in island.tiers.iter_mut().zip(scores.chunks(WALKERS)) {
            let mut crews: Vec<_> =
                tier.walkers.iter().map(|it| it.crew.clone()).zip(scores).collect();
            for cold in (rounds as usize % 2..WALKERS - 1).step_by(2) {
                let gap = 1.0 / temperature(setup, cold) - 1.0 / temperature(setup, cold + 1);
                let (&colder, &hotter) = (crews[cold].1, crews[cold + 1].1);
                let work = colder.work.saturating_add(dice.allowance(1.0 / gap) as u64);
                if hotter <= (Score { work, ..colder }) {
                    crews.swap(cold, cold + 1);
                }
            }
            let stand_in =
                tier.champion.as_ref().filter(|_| rounds.is_multiple_of(ROUNDS_PER_CULL));
            for (walker, (crew, score)) in tier.walkers.iter_mut().zip(crews) {
                walker.crew =
                    stand_in.filter(|_| score.losses > 0).map_or(crew, |it| it.crew.clone());
            }
        }
    }
}

/// Part `number` of `total`, cut into `count` parts that differ by at most one.
pub(crate) fn share(total: u64, number: u64, count: u64) -> u64 {
    total / count + u64::from(number < total % count)
}

fn temperature(setup: &Setup, rung: usize) -> f64 {
    setup.unit * COLDEST * libm::pow(HOTTEST / COLDEST, rung as f64 / (WALKERS - 1) as f64)
}

impl Island {
    /// Whether every walker is somewhere in the round that the island says it is in.
    pub(crate) fn is_in_step(&self) -> bool {
        let mut walkers = self.tiers.iter().flat_map(|tier| &tier.walkers);
        let round =
            self.rounds.saturating_sub(1).saturating_mul(STEPS)..=self.rounds.saturating_mul(STEPS);
        walkers.all(|walker| round.contains(&walker.evaluations))
    }
}
