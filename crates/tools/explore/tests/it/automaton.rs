//! A model given wholly by tables, so that tests can generate any behaviour.

use crewlab_explore::{Chain, Key, Model, Outcome, Rejected, Report, Stepwise, Verdict};
use proptest::prelude::*;

pub(crate) const PLACES: usize = 6;
const KINDS: usize = 3;

/// The step at which it strikes, and its kind.
pub(crate) type Fault = (u64, usize);

#[derive(Clone, Debug)]
pub(crate) struct Automaton {
    pub(crate) steps: u64,
    /// Where a step leads from each place, and its cost.
    pub(crate) next: [(usize, u64); PLACES],
    /// Where each kind of fault leads from each place, if it is open there.
    pub(crate) struck: [[Option<usize>; KINDS]; PLACES],
    pub(crate) bad: usize,
    pub(crate) fuel: u64,
    pub(crate) self_contained: bool,
}

#[derive(Clone)]
pub(crate) struct State {
    step: u64,
    place: usize,
    work: u64,
    starved: bool,
}

pub(crate) fn automata() -> impl Strategy<Value = Automaton> {
    let next = prop::array::uniform((0..PLACES, 0..4_u64));
    let struck = prop::array::uniform(prop::array::uniform(prop::option::weighted(0.4, 0..PLACES)));
    (1..5_u64, next, struck, 0..2 * PLACES, 3..16_u64).prop_map(
        |(steps, next, struck, bad, fuel)| Automaton {
            steps,
            next,
            struck,
            bad,
            fuel,
            self_contained: true,
        },
    )
}

/// Each fault moves one place up, nothing else moves, and place `bad` fails.
pub(crate) fn ladder(steps: u64, bad: usize) -> Automaton {
    Automaton {
        steps,
        next: std::array::from_fn(|place| (place, 1)),
        struck: std::array::from_fn(|place| [Some((place + 1).min(PLACES - 1)), None, None]),
        bad,
        fuel: u64::MAX,
        self_contained: true,
    }
}

impl Automaton {
    /// The outcomes of every schedule, each found by following it alone.
    pub(crate) fn every_run(&self, faults_max: usize) -> Vec<(Vec<Fault>, Vec<Outcome>)> {
        let mut runs = Vec::new();
        let mut waiting = vec![(self.start(), Vec::<Fault>::new())];
        while let Some((mut state, schedule)) = waiting.pop() {
            if self.outcomes(&state).is_some() {
                runs.push((schedule.clone(), self.judge(&schedule).unwrap()));
                continue;
            }
            let mut open = Vec::new();
            self.open_faults(&state, &mut open);
            for fault in open {
                if schedule.len() < faults_max && schedule.last() < Some(&fault) {
                    let mut struck = state.clone();
                    self.inject(&mut struck, &fault);
                    waiting.push((struck, [&schedule[..], &[fault]].concat()));
                }
            }
            self.step(&mut state);
            waiting.push((state, schedule));
        }
        runs
    }
}

impl Stepwise for Automaton {
    type State = State;

    fn start(&self) -> State {
        State { step: 0, place: 0, work: 0, starved: false }
    }

    fn open_faults(&self, state: &State, open: &mut Vec<Fault>) {
        let kinds = (0..KINDS).filter(|&kind| self.struck[state.place][kind].is_some());
        open.extend(kinds.map(|kind| (state.step, kind)));
    }

    fn inject(&self, state: &mut State, (_, kind): &Fault) {
        state.place = self.struck[state.place][*kind].unwrap();
    }

    fn step(&self, state: &mut State) {
        let (place, cost) = self.next[state.place];
        state.starved = state.work + cost > self.fuel;
        (state.step, state.place) = (state.step + 1, place);
        state.work = self.fuel.min(state.work + cost);
    }

    fn outcomes(&self, state: &State) -> Option<Vec<Outcome>> {
        let outcomes = || vec![Outcome::of(state.place != self.bad), Outcome::of(!state.starved)];
        (state.starved || state.step == self.steps).then(outcomes)
    }

    fn key(&self, state: &State, key: &mut Key) {
        key.add(&(state.place, state.starved));
    }

    fn work(&self, state: &State) -> u64 {
        state.work
    }

    fn fuel(&self) -> Option<u64> {
        Some(self.fuel)
    }
}

impl Model for Automaton {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["safe".into(), "fed".into()]
    }

    fn horizon(&self) -> u64 {
        self.steps
    }

    fn run(&self, schedule: &[Fault], _: &mut Chain) -> Result<Report, Rejected> {
        let outcomes = self.outcomes(&self.play(schedule)).unwrap();
        let verdicts = self.verdict_ids().into_iter().zip(outcomes);
        Ok(Report::new(
            verdicts.map(|(id, result)| Verdict::new(id, result, "so it went")).collect(),
        ))
    }

    fn faults(&self, schedule: &[Fault]) -> Vec<Fault> {
        self.open_along(schedule)
    }

    fn is_self_contained(&self) -> bool {
        self.self_contained
    }
}

/// A plain model that fails when `breaks` says so. A fault is a number, and a smaller one is milder.
pub(crate) struct Plain {
    pub(crate) breaks: fn(&[u32]) -> bool,
    pub(crate) open: fn(&[u32]) -> Vec<u32>,
}

impl Plain {
    pub(crate) const REJECTED: u32 = u32::MAX;

    pub(crate) fn new(breaks: fn(&[u32]) -> bool) -> Self {
        Self { breaks, open: |_| Vec::new() }
    }
}

impl Model for Plain {
    type Fault = u32;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["holds".into()]
    }

    fn horizon(&self) -> u64 {
        1
    }

    fn run(&self, schedule: &[u32], _: &mut Chain) -> Result<Report, Rejected> {
        if schedule.contains(&Self::REJECTED) {
            return Err(Rejected::new("no such fault"));
        }
        Ok(Report::new(vec![Verdict::new("holds", Outcome::of(!(self.breaks)(schedule)), "")]))
    }

    fn faults(&self, schedule: &[u32]) -> Vec<u32> {
        (self.open)(schedule)
    }

    fn milder(&self, fault: &u32) -> Vec<u32> {
        (0..*fault).collect()
    }
}
