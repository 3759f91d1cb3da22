//! Two-phase commit with retries, under up to some number of lost messages, for crewlab's explorer
//! and for Stateright. Both sides call one packed transition function, so only the search differs.

use crewlab_explore::{Chain, Conclusion, Explorer, Key, Limits, Model, Outcome};
use crewlab_explore::{Rejected, Report, Stepwise, Verdict};
use serde::{Deserialize, Serialize};
use stateright::{Checker, Property};

/// A coordinator polls each node in turn, round after round, until the node has voted and then until
/// it has acknowledged the decision. A vote still missing after `voting_rounds` aborts.
#[derive(Clone, Copy, Debug)]
pub struct Commit {
    pub nodes: u16,
    pub voting_rounds: u16,
    pub rounds: u16,
    pub losses: u8,
}

/// One bit for each node in each mask.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Packed {
    turn: u16,
    prepared: u16,
    voted: u16,
    committed: u16,
    aborted: u16,
    acknowledged: u16,
    decision: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lost {
    Request,
    Reply,
}

impl Commit {
    fn is_over(&self, state: &Packed) -> bool {
        state.turn == self.rounds * self.nodes
    }

    fn everyone(&self) -> u16 {
        u16::MAX >> (16 - self.nodes)
    }

    /// Whether the coordinator has anything to say to the node whose turn it is.
    fn polls(&self, state: &Packed) -> bool {
        let heard = if state.decision.is_some() { state.acknowledged } else { state.voted };
        heard & 1 << (state.turn % self.nodes) == 0
    }

    fn take_turn(&self, state: &mut Packed, lost: Option<Lost>) {
        if self.polls(state) && lost != Some(Lost::Request) {
            let node = 1 << (state.turn % self.nodes);
            let (told, heard) = match state.decision {
                None => (&mut state.prepared, &mut state.voted),
                Some(true) => (&mut state.committed, &mut state.acknowledged),
                Some(false) => (&mut state.aborted, &mut state.acknowledged),
            };
            *told |= node;
            *heard |= if lost.is_none() { node } else { 0 };
        }
        state.turn += 1;
        let unanimous = state.voted == self.everyone();
        if state.decision.is_none() && (unanimous || state.turn == self.voting_rounds * self.nodes)
        {
            state.decision = Some(unanimous);
        }
    }

    /// At the end, all nodes have aborted, or all have prepared and committed.
    fn holds(&self, state: &Packed) -> bool {
        let agreed = (state.committed & state.prepared, state.aborted);
        !self.is_over(state) || agreed == (self.everyone(), 0) || agreed == (0, self.everyone())
    }

    /// Whether crewlab proves it.
    pub fn settle_with_crewlab(&self, threads: usize) -> bool {
        let explorer = Explorer::new(self).max_faults(u32::from(self.losses)).counterexamples(1);
        let found = explorer.limits(Limits::default().threads(threads)).merge_states();
        found.is_ok_and(|found| found.result == Conclusion::Proved)
    }

    /// Whether Stateright finds no counterexample.
    pub fn settle_with_stateright(&self, threads: usize, depth_first: bool) -> bool {
        let checker = stateright::Model::checker(*self).threads(threads);
        if depth_first {
            checker.spawn_dfs().join().discovery("agreement").is_none()
        } else {
            checker.spawn_bfs().join().discovery("agreement").is_none()
        }
    }
}

impl stateright::Model for Commit {
    /// The protocol's state, and the number of messages lost so far.
    type State = (Packed, u8);
    type Action = Option<Lost>;

    fn init_states(&self) -> Vec<Self::State> {
        vec![(Packed::default(), 0)]
    }

    fn actions(&self, (state, losses): &Self::State, actions: &mut Vec<Option<Lost>>) {
        if !self.is_over(state) {
            actions.push(None);
            if *losses < self.losses && self.polls(state) {
                actions.extend([Some(Lost::Request), Some(Lost::Reply)]);
            }
        }
    }

    fn next_state(&self, last: &Self::State, lost: Option<Lost>) -> Option<Self::State> {
        let (mut state, losses) = *last;
        self.take_turn(&mut state, lost);
        Some((state, losses + u8::from(lost.is_some())))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("agreement", |commit, (state, _)| commit.holds(state))]
    }
}

impl Stepwise for Commit {
    /// The protocol's state, and the message of this turn that is lost.
    type State = (Packed, Option<Lost>);

    fn start(&self) -> Self::State {
        (Packed::default(), None)
    }

    fn open_faults(&self, (state, lost): &Self::State, open: &mut Vec<(u16, Lost)>) {
        if lost.is_none() && self.polls(state) {
            open.extend([(state.turn, Lost::Request), (state.turn, Lost::Reply)]);
        }
    }

    fn inject(&self, state: &mut Self::State, (_, lost): &(u16, Lost)) {
        state.1 = Some(*lost);
    }

    fn step(&self, (state, lost): &mut Self::State) {
        self.take_turn(state, lost.take());
    }

    fn outcomes(&self, (state, _): &Self::State) -> Option<Vec<Outcome>> {
        self.is_over(state).then(|| vec![Outcome::of(self.holds(state))])
    }

    fn key(&self, (state, _): &Self::State, key: &mut Key) {
        key.add(state);
    }

    fn heap_bytes(&self, _: &Self::State) -> Option<usize> {
        Some(0)
    }
}

impl Model for Commit {
    type Fault = (u16, Lost);

    fn verdict_ids(&self) -> Vec<String> {
        vec!["agreement".into()]
    }

    fn horizon(&self) -> u64 {
        (self.rounds * self.nodes).into()
    }

    fn run(&self, schedule: &[(u16, Lost)], _: &mut Chain) -> Result<Report, Rejected> {
        let (end, _) = self.play(schedule);
        let outcome = Outcome::of(self.holds(&end));
        Ok(Report::new(vec![Verdict::new("agreement", outcome, format!("{end:?}"))]))
    }
}
