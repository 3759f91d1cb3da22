use crewlab_explore::{Chain, Conclusion, Explorer, Key, MaxFaults, Model, Outcome};
use crewlab_explore::{Rejected, Report, Stepwise, Verdict};

const NODES: usize = 3;
const ROUNDS: u64 = 6;

/// Round 0 carries the votes; every later round repeats the coordinator's decision.
struct TwoPhaseCommit {
    /// The bug: a node that voted yes and hears nothing for two rounds commits.
    commits_on_timeout: bool,
}

/// The message to or from a node is lost in one round.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
struct Lose {
    round: u64,
    node: usize,
}

#[derive(Clone, Default, Hash)]
struct State {
    round: u64,
    lost: [bool; NODES],
    commit: bool,
    decided: [Option<bool>; NODES],
}

impl Stepwise for TwoPhaseCommit {
    type State = State;

    fn start(&self) -> State {
        State::default()
    }

    fn open_faults(&self, state: &State, open: &mut Vec<Lose>) {
        let waiting = (0..NODES).filter(|&node| state.decided[node].is_none() && !state.lost[node]);
        open.extend(waiting.map(|node| Lose { round: state.round, node }));
    }

    fn inject(&self, state: &mut State, fault: &Lose) {
        state.lost[fault.node] = true;
    }

    fn step(&self, state: &mut State) {
        let lost = std::mem::take(&mut state.lost);
        if state.round == 0 {
            state.commit = !lost.contains(&true);
        } else {
            let guess = (self.commits_on_timeout && state.round == 2).then_some(true);
            for (decided, lost) in state.decided.iter_mut().zip(lost) {
                *decided = decided.or(if lost { guess } else { Some(state.commit) });
            }
        }
        state.round += 1;
    }

    fn outcomes(&self, state: &State) -> Option<Vec<Outcome>> {
        let agreed = state.decided.iter().flatten().all(|&commit| commit == state.commit);
        (state.round == ROUNDS).then(|| vec![Outcome::of(agreed)])
    }

    fn key(&self, state: &State, key: &mut Key) {
        key.add(state);
    }
}

impl Model for TwoPhaseCommit {
    type Fault = Lose;

    fn verdict_ids(&self) -> Vec<String> {
        vec!["agreement".into()]
    }

    fn horizon(&self) -> u64 {
        ROUNDS
    }

    fn run(&self, schedule: &[Lose], _: &mut Chain) -> Result<Report, Rejected> {
        let end = self.play(schedule);
        let outcome = Outcome::worst(self.outcomes(&end).unwrap_or_default());
        let story = format!("commit was {}; the nodes chose {:?}", end.commit, end.decided);
        Ok(Report::new(vec![Verdict::new("agreement", outcome, story)]))
    }
}

#[test]
fn nodes_that_wait_agree_whatever_is_lost() {
    let protocol = TwoPhaseCommit { commits_on_timeout: false };
    let found = Explorer::new(&protocol).max_faults(MaxFaults::Any).merge_states().unwrap();
    assert_eq!(found.result, Conclusion::Proved);
    assert_eq!(found.schedules, 1728.into());
}

#[test]
fn three_lost_messages_split_nodes_that_guess() {
    let protocol = TwoPhaseCommit { commits_on_timeout: true };
    let found = Explorer::new(&protocol).max_faults(5).merge_states().unwrap();
    assert_eq!(found.result, Conclusion::Broken);
    assert_eq!(found.counterexamples[0].schedule, [0, 1, 2].map(|round| Lose { round, node: 0 }));
}
