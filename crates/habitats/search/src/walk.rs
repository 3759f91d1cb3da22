//! One walker's steps: edit, judge, and accept by the Metropolis rule.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::Budget;
use crate::dice::Dice;
use crate::edit::neighbour;
use crate::judge::{Judge, Rejection, Score};
use crate::setup::Setup;
use crate::state::{Entry, Walker};
use crate::task::Crew;

/// How far a candidate may trail after some of the cases, in units of one small edit. It may still
/// make that up in the others.
const SLACK: f64 = 2.0;

const MEMO_SLOTS: usize = 1 << 14;

/// What a walker needs for one round, none of which changes during it.
pub(crate) struct Walk<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) judge: Judge<'a>,
    pub(crate) donors: &'a [Crew],
    /// Names this walker's stream of dice.
    pub(crate) path: [u64; 3],
    pub(crate) temperature: f64,
    /// The work that an offer has to beat.
    pub(crate) record: u64,
}

impl Walk<'_> {
    /// Steps until `walker` has made `target` evaluations, or is interrupted. Gives its score.
    pub(crate) fn go(
        mut self,
        walker: &mut Walker,
        memo: &mut Memo,
        target: u64,
        budget: &Budget,
    ) -> Score {
        let mut here = self.judge.score(walker.crew.clone());
        let slack = (SLACK * self.setup.unit) as u64;
        while walker.evaluations < target && !budget.is_interrupted() {
            let [seed, island, number] = self.path;
            let mut dice = Dice::at(&[seed, island, number, walker.evaluations]);
            walker.evaluations += 1;
            let crew = neighbour(&here.crew, &self.setup.palettes, self.donors, &mut dice);
            let allowance = dice.allowance(self.temperature) as u64;
            let bar = Score { work: here.score.work.saturating_add(allowance), ..here.score };
            let key = FixedState::default().hash_one(&crew);
            if memo.get(key).is_some_and(|floor| floor > bar) {
                continue;
            }
            match self.judge.challenge(crew, &here, bar, slack) {
                Ok(next) => here = next,
                Err(Rejection::AtLeast(floor)) => memo.put(key, floor),
                Err(Rejection::Behind) => {}
            }
            let record = walker.offer.as_ref().map_or(self.record, |offer| offer.work);
            if here.score.losses == 0 && here.score.work < record {
                walker.offer = Some(Entry { work: here.score.work, crew: here.crew.clone() });
            }
        }
        walker.crew = here.crew;
        here.score
    }
}

/// The least score of crews that were turned down. It only ever turns down what the judge would, so
/// it changes no result and need not be saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memo(Vec<Option<(u64, Score)>>);

impl Memo {
    fn get(&self, key: u64) -> Option<Score> {
        let (held, floor) = (*self.0.get(key as usize % MEMO_SLOTS)?)?;
        (held == key).then_some(floor)
    }

    fn put(&mut self, key: u64, floor: Score) {
        self.0.resize(MEMO_SLOTS, None);
        self.0[key as usize % MEMO_SLOTS] = Some((key, floor));
    }
}
