use crewlab_explore::{Chain, Conclusion, Count, Error, Exploration, Explorer, Key, Limits};
use crewlab_explore::{MaxFaults, Model, Outcome, Rejected, Report, Shard, Stepwise, is_minimal};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::automaton::{Automaton, Fault, PLACES, Plain, State, automata, ladder};

fn bounds() -> impl Strategy<Value = (MaxFaults, usize)> {
    prop_oneof![
        (0..6_u32).prop_map(|most| (most.into(), most as usize)),
        Just((MaxFaults::Any, usize::MAX))
    ]
}

fn least<F>(found: &Exploration<F>) -> Option<usize> {
    found.counterexamples.first().map(|found| found.schedule.len())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn merging_agrees_with_running_every_schedule(model in automata(), (bound, most) in bounds()) {
        let runs = model.every_run(most);
        let failing: Vec<_> = runs.iter().filter(|(_, ends)| ends.contains(&Outcome::Fail)).collect();
        let expected = failing.iter().map(|(schedule, _)| schedule.len()).min();
        let whole = Explorer::new(&model).max_faults(bound).all(true).merge_states().unwrap();
        prop_assert_eq!(&whole.schedules, &Count::from(runs.len() as u64));
        prop_assert_eq!(&whole.failing, &Count::from(failing.len() as u64));
        for found in [whole, Explorer::new(&model).max_faults(bound).merge_states().unwrap()] {
            prop_assert_eq!(found.result == Conclusion::Proved, failing.is_empty());
            prop_assert_eq!(least(&found), expected);
            for found in &found.counterexamples {
                prop_assert!(found.minimal && is_minimal(&model, &found.schedule, &found.verdict));
            }
        }
    }

    #[test]
    fn shards_add_up_to_the_whole(model in automata(), (bound, _) in bounds(), of in 1..5_u32) {
        let explorer = || Explorer::new(&model).max_faults(bound).all(true);
        let whole = explorer().merge_states().unwrap();
        let shard = |number| explorer().shard(Shard::new(number, of)).merge_states().unwrap();
        prop_assert_ne!(shard(1).result, Conclusion::Proved);
        let merged = Exploration::merge((1..=of).rev().map(shard)).unwrap();
        prop_assert_eq!(
            (merged.result, least(&merged), &merged.schedules, &merged.verdicts),
            (whole.result, least(&whole), &whole.schedules, &whole.verdicts)
        );
    }

    #[test]
    fn the_map_of_single_faults_is_exact(model in automata()) {
        prop_assume!(!model.judge(&[]).unwrap().contains(&Outcome::Fail));
        let mut expected = model.faults(&[]);
        expected.retain(|fault| model.judge(&[*fault]).unwrap().contains(&Outcome::Fail));
        let mut found = Explorer::new(&model).single_faults().unwrap();
        found.retain(|single| !single.fails.is_empty());
        prop_assert_eq!(found.iter().map(|single| single.fault).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_dear_detour_that_rejoins_the_cheap_path_still_runs_out_of_fuel() {
    let mut model = ladder(4, PLACES);
    (model.next[1], model.fuel) = ((0, 2), 5);
    let found = Explorer::new(&model).max_faults(3).merge_states().unwrap();
    assert_eq!((least(&found), found.counterexamples[0].verdict.as_str()), (Some(2), "fed"));
    assert_eq!(found.tolerance_of("detour").to_string(), "1");
}

#[test]
fn counts_outgrow_a_machine_word() {
    let found =
        Explorer::new(&ladder(100, PLACES)).max_faults(MaxFaults::Any).merge_states().unwrap();
    assert_eq!(found.schedules.to_string(), (1_u128 << 100).to_string());
    assert_eq!(found.tolerance_of("step").to_string(), "any");
}

#[test]
fn causes_that_lead_to_one_state_are_all_reported() {
    let model = ladder(6, 1);
    let parity = |(step, _): &Fault| (step % 2).to_string();
    let found = Explorer::new(&model).cause(parity).merge_states().unwrap();
    let schedules: Vec<_> = found.counterexamples.iter().map(|found| &found.schedule[..]).collect();
    assert_eq!(schedules, [[(0, 0)], [(1, 0)]]);
    assert_eq!(found.covered, Some(1.into()));
}

#[test]
fn threads_change_nothing() {
    // With fuel this tight, work joins the key and the layers are large enough to share out.
    let mut model = ladder(30, PLACES);
    model.next = std::array::from_fn(|place| (0, [1, 37, 501, 7001, 1, 1][place]));
    (model.struck[1][1], model.struck[2][2], model.fuel) = (Some(2), Some(3), 21_000);
    let on = |threads, bytes| {
        let limits = Limits::default().threads(threads).memory_bytes(bytes);
        Explorer::new(&model).max_faults(MaxFaults::Any).all(true).limits(limits).merge_states()
    };
    let alone = on(1, u64::MAX).unwrap();
    assert!(alone.states > Some(10_000) && alone.counterexamples.len() > 1, "{alone:?}");
    assert_eq!(on(3, u64::MAX).unwrap(), alone);
    let cramped = on(1, 400_000).unwrap();
    assert!(cramped.stopped.is_some());
    assert_eq!(on(3, 400_000).unwrap(), cramped);
}

#[test]
fn an_outside_decider_is_never_proved() {
    let model = Automaton { self_contained: false, ..ladder(3, PLACES) };
    let explorer = Explorer::new(&model);
    for found in [explorer.merge_states().unwrap(), explorer.enumerate(&model.faults(&[])).unwrap()]
    {
        assert_eq!((found.result, found.covered), (Conclusion::Undecided, Some(2.into())));
        assert_eq!(found.tolerance_of("step").survives, None);
    }
}

#[test]
fn enumeration_runs_each_set_once_and_reports_only_new_causes() {
    let model = Plain::new(|faults| faults.contains(&0) || faults.iter().sum::<u32>() == 7);
    let candidates = [0, 3, 4, Plain::REJECTED];
    let explorer = || Explorer::new(&model).max_faults(3).all(true);
    let found = explorer().enumerate(&candidates).unwrap();
    assert_eq!((found.runs, &found.schedules, &found.failing), (Some(15), &8.into(), &5.into()));
    assert_eq!(found.counterexamples.len(), 1, "3 and 4 soften into the known cause");
    let shard = |number| explorer().shard(Shard::new(number, 2)).enumerate(&candidates).unwrap();
    assert_eq!(Exploration::merge([shard(1), shard(2)]).unwrap(), found);
    let refusal = Exploration::merge([shard(2)]).unwrap_err();
    assert_eq!(refusal.to_string(), "cannot merge: shard 1/2 is missing");
    assert_eq!(explorer().enumerate(&[1, 2, 3]).unwrap().result, Conclusion::Proved);
}

#[test]
fn a_model_can_offer_faults_that_depend_on_those_before() {
    let model = Plain {
        breaks: |faults| faults == [2, 20, 200],
        open: |faults| faults.last().map_or(vec![1, 2, Plain::REJECTED], |last| vec![last * 10]),
    };
    let up_to = |most: u32| Explorer::new(&model).max_faults(most).all(true);
    let proved = up_to(2).enumerate_open().unwrap();
    assert_eq!((proved.result, proved.runs), (Conclusion::Proved, Some(6)));
    let broken = up_to(4).enumerate_open().unwrap();
    assert_eq!(broken.counterexamples[0].schedule, [2, 20, 200]);
    let shard = |number| up_to(4).shard(Shard::new(number, 2)).enumerate_open().unwrap();
    assert_eq!(Exploration::merge([shard(1), shard(2)]).unwrap(), broken);
}

#[test]
fn effects_tell_apart_failures_of_one_cause() {
    let model = Plain::new(|faults| faults.iter().any(|fault| *fault > 1));
    let explorer = || Explorer::new(&model).cause(|_| "late".into());
    assert_eq!(explorer().enumerate(&[3, 9]).unwrap().counterexamples.len(), 1);
    let size = |faults: &[u32], _: &str| vec![(faults[0] > 5).to_string()];
    let found = explorer().effects(size).enumerate(&[3, 9]).unwrap();
    let schedules: Vec<_> = found.counterexamples.iter().map(|found| &found.schedule[..]).collect();
    assert_eq!(schedules, [[2], [6]]);
}

/// Steps as one automaton and runs as another.
struct TwoFaced(Automaton, Automaton);

impl Model for TwoFaced {
    type Fault = Fault;

    fn verdict_ids(&self) -> Vec<String> {
        self.0.verdict_ids()
    }

    fn horizon(&self) -> u64 {
        self.0.horizon()
    }

    fn run(&self, schedule: &[Fault], chain: &mut Chain) -> Result<Report, Rejected> {
        self.1.run(schedule, chain)
    }
}

impl Stepwise for TwoFaced {
    type State = State;

    fn start(&self) -> State {
        self.0.start()
    }

    fn open_faults(&self, state: &State, open: &mut Vec<Fault>) {
        self.0.open_faults(state, open);
    }

    fn inject(&self, state: &mut State, fault: &Fault) {
        self.0.inject(state, fault);
    }

    fn step(&self, state: &mut State) {
        self.0.step(state);
    }

    fn outcomes(&self, state: &State) -> Option<Vec<Outcome>> {
        self.0.outcomes(state)
    }

    fn key(&self, state: &State, key: &mut Key) {
        self.0.key(state, key);
    }
}

#[test]
fn a_failure_that_a_run_does_not_confirm_is_an_error() {
    let model = TwoFaced(ladder(3, 1), ladder(3, PLACES));
    assert!(matches!(Explorer::new(&model).merge_states(), Err(Error::Unconfirmed { .. })));
}
