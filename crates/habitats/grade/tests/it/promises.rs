//! Each kind of promise is kept, broken and vacuous; and monitors agree with the definitions.

use crewlab_engine::{Engine, Schedule};
use crewlab_experiment::*;
use crewlab_grade::{
    Act, Claim, Comparison, Contract, Fact, Grader, Number, Promise, Sparks, Station, Trigger,
};
use crewlab_model::Outcome;
use crewlab_trace::{Frame, SignalOutcome};
use insta::assert_snapshot;

use crate::common::{failures, lines, verdicts, world};

fn told(promises: &[&str], until: Tick) -> String {
    let table: String =
        (0..).zip(promises).map(|(at, text): (u8, _)| format!("p{at:02} = '{text}'\n")).collect();
    let errand = world("teaching/errand", &format!("remove = ['promises']\n[promises]\n{table}"));
    let verdicts = verdicts(&errand, &[], until).into_iter().skip(1);
    promises
        .iter()
        .zip(verdicts)
        .map(|(text, verdict)| format!("{text}\n    {}", lines([verdict])))
        .collect()
}

#[test]
fn each_kind_is_kept_broken_and_vacuous() {
    let promises = [
        "always sparks in shelf >= 1",
        "always sparks in shelf >= 2",
        "always runner is at shelf or runner holds a spark",
        "whenever caller holds a spark, always tick < 1",
        "never caller holds a spark",
        "never runner holds a spark and runner.job is out",
        "after runner delivers, never runner sends to caller",
        "eventually lamp contains a spark by tick 30",
        "eventually lamp contains a spark by tick 3",
        "eventually sparks in lamp is 2",
        "whenever runner picks up, eventually runner delivers within 9 ticks",
        "whenever runner picks up, eventually runner delivers within 2 ticks",
        "runner picks up before runner delivers",
        "runner delivers before runner picks up",
        "runner delivers before caller picks up",
        "sometimes caller.state is happy",
        "sometimes count(runner picks up) > 1",
        "always count(caller sends to runner) <= 2",
        "never caller sends to runner again",
        "always runner stores in job in order (out, done)",
    ];
    assert_snapshot!(told(&promises, Tick::MAX));
}

#[test]
fn a_deadline_fails_at_the_last_tick_and_is_unknown_after_it() {
    let promises = "ticks = 10\nremove = ['promises']\n[promises]
        a = 'eventually tick > 99 by tick 10'
        b = 'eventually tick > 99 by tick 11'
        c = 'whenever tick >= 6, eventually tick > 99 within 4 ticks'
        d = 'whenever tick >= 7, eventually tick > 99 within 4 ticks'
        e = 'whenever tick is 10, eventually tick > 99 by tick 12 within 4 ticks'
        f = 'eventually tick > 99'";
    let verdicts = verdicts(&world("teaching/errand", promises), &[], Tick::MAX);
    let ends: Vec<_> = verdicts[1..].iter().map(|it| (it.result, it.due)).collect();
    let (failed, owed) = ((Outcome::Fail, None), |due| (Outcome::Unknown, Some(due)));
    assert_eq!(ends, [failed, owed(11), failed, owed(11), owed(12), failed]);
}

#[test]
fn a_prefix_settles_only_what_cannot_change() {
    let promises = [
        "always sparks in shelf >= 1",
        "always sparks in shelf >= 2",
        "eventually runner picks up",
        "eventually caller.state is happy",
        "after caller.state is happy, never runner picks up",
    ];
    assert_snapshot!(told(&promises, 6));
}

#[test]
fn the_alternating_bit_survives_a_loss_but_not_a_flip() {
    let protocol = world("teaching/alternating-bit", "");
    let first = Engine::new(&protocol.experiment)
        .record(&Schedule::NONE)
        .frames
        .into_iter()
        .flat_map(|it| it.state.pending);
    let sent: Vec<_> = first.map(|signal| (signal.link, signal.sent_tick)).collect();
    assert!(
        sent.iter()
            .all(|&(link, tick)| failures(&protocol, &[Fault::Drop { link, tick }]).is_empty())
    );
    assert!(
        sent.iter()
            .any(|&(link, tick)| !failures(&protocol, &[Fault::Flip { link, tick }]).is_empty())
    );
}

#[test]
fn a_promise_about_nothing_is_refused() {
    let errand = world("teaching/errand", "");
    let cell = errand.experiment.cells[0].id;
    let refusal = |id: &str, fact| {
        let contract = Contract::default().with_promises([Promise::new(id, Claim::Always(fact))]);
        Grader::new(&contract, &errand.experiment, Names::default()).unwrap_err().to_string()
    };
    let deep = (0..Promise::DEPTH_MAX).fold(Fact::Alive(cell), |fact, _| Fact::Not(fact.into()));
    let refusals = [
        refusal("service", Fact::Alive(cell)),
        refusal("p", Fact::Alive(CellId(99))),
        refusal("p", Fact::Holds { cell, spark: Sparks::Id(SparkId(99)) }),
        refusal("p", Fact::Follows { act: Act::PicksUp { cell }, values: vec![1, 2] }),
        refusal("p", deep),
    ];
    assert_snapshot!(refusals.join("\n"));
}

/// The act's value in each frame.
fn values(act: Act, frames: &[Frame]) -> Vec<Option<u8>> {
    let value = |frame: &Frame| {
        let found = frame.signals.iter().find(|entry| match (act, entry.signal) {
            (Act::Sends { cell, port }, it) => {
                it.from == (Endpoint::Cell { id: cell, port }) && it.sent_tick == frame.tick
            }
            (Act::Receives { cell, port }, it) => {
                (it.to_cell, it.to_port, entry.outcome) == (cell, port, SignalOutcome::Delivered)
            }
            (Act::Consumes { cell, port }, it) => {
                (it.to_cell, it.to_port, entry.outcome) == (cell, port, SignalOutcome::Consumed)
            }
            _ => unreachable!(),
        });
        found.map(|entry| entry.signal.bit.into())
    };
    frames.iter().map(value).collect()
}

/// The fact's truth in each frame, each worked out afresh from all the frames up to it.
fn truths(fact: &Fact, frames: &[Frame]) -> Vec<bool> {
    let each = |holds: &dyn Fn(usize) -> bool| (0..frames.len()).map(holds).collect();
    let so_far =
        |act, at: usize| values(act, &frames[..=at]).into_iter().flatten().collect::<Vec<_>>();
    match fact {
        &Fact::Holds { cell, .. } => {
            each(&|at| frames[at].state.cells.iter().any(|it| it.id == cell && it.cargo.is_some()))
        }
        &Fact::Contains { station: Station::Depot(id), .. } => each(&|at| {
            frames[at].state.depots.iter().any(|it| it.id == id && !it.sparks.is_empty())
        }),
        &Fact::Does { act, value, .. } => values(act, frames)
            .iter()
            .map(|it| it.is_some() && (value.is_none() || value == *it))
            .collect(),
        &Fact::Repeats(act) => {
            let now = values(act, frames);
            each(&|at| {
                now[at].is_some() && matches!(so_far(act, at)[..], [.., one, other] if one == other)
            })
        }
        Fact::Follows { act, values } => each(&|at| values.starts_with(&so_far(*act, at))),
        Fact::Compare(Number::Count(inner), Comparison::Equal, Number::Constant(wanted)) => {
            let inner = truths(inner, frames);
            each(&|at| inner[..=at].iter().filter(|&&holds| holds).count() == *wanted as usize)
        }
        Fact::Once(inner) => {
            let inner = truths(inner, frames);
            each(&|at| inner[..=at].contains(&true))
        }
        Fact::Not(inner) => truths(inner, frames).iter().map(|holds| !holds).collect(),
        Fact::All(parts) | Fact::Any(parts) => {
            let parts: Vec<_> = parts.iter().map(|part| truths(part, frames)).collect();
            let decisive = matches!(fact, Fact::Any(_));
            each(&|at| parts.iter().any(|part| part[at] == decisive) == decisive)
        }
        _ => unreachable!(),
    }
}

fn naive(promise: &Promise, frames: &[Frame]) -> Outcome {
    let ticks = |fact| -> Vec<usize> {
        (0..).zip(truths(fact, frames)).filter(|it| it.1).map(|it| it.0).collect()
    };
    let (starts, recurs) = match &promise.trigger {
        None => (vec![0], false),
        Some(Trigger::After(fact)) => (ticks(fact).into_iter().take(1).collect(), false),
        Some(Trigger::Whenever(fact)) => (ticks(fact), true),
    };
    let Some(&first) = starts.first() else { return Outcome::Unknown };
    let applies = |tick: &usize| if recurs { starts.contains(tick) } else { *tick >= first };
    match &promise.claim {
        Claim::Always(fact) => Outcome::of(
            (0..).zip(truths(fact, frames)).all(|(tick, holds)| holds || !applies(&tick)),
        ),
        Claim::Never(fact) => Outcome::of(!ticks(fact).iter().any(applies)),
        Claim::Sometimes(fact) if ticks(fact).iter().any(applies) => Outcome::Pass,
        Claim::Sometimes(_) => Outcome::Unknown,
        Claim::Eventually { fact, by, within } => {
            let (met, limit) = (ticks(fact), |bound: &Option<u32>| bound.unwrap_or(999) as usize);
            let is_met = |&start: &usize| {
                met.iter().any(|tick| (start..=limit(by).min(start + limit(within))).contains(tick))
            };
            let has_deadline = by.is_some() || within.is_some();
            let missed = |&start: &usize| match limit(by).min(start + limit(within)) {
                due if has_deadline && due >= frames.len() => Outcome::Unknown,
                _ => Outcome::Fail,
            };
            Outcome::worst(starts.iter().filter(|start| !is_met(start)).map(missed))
        }
        Claim::Before { first: cause, then } => {
            let (causes, effects) = (ticks(cause), ticks(then));
            let latest = |tick| starts.iter().copied().rfind(|&start| start <= tick);
            let judged = effects.iter().filter_map(|&tick| Some(latest(tick)?..tick));
            let cleared: Vec<_> =
                judged.map(|since| causes.iter().any(|cause| since.contains(cause))).collect();
            if cleared.is_empty() {
                Outcome::Unknown
            } else {
                Outcome::of(!cleared.contains(&false))
            }
        }
    }
}

pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = crewlab_engine::activation_key(self.0, 0, CellId(0));
        (self.0 % bound as u64) as usize
    }

    fn act(&mut self, world: &Experiment) -> Act {
        let link = world.links[self.below(world.links.len())];
        match (self.below(3), link.from) {
            (0, Endpoint::Cell { id, port }) => Act::Sends { cell: id, port },
            (1, _) => Act::Consumes { cell: link.to_cell, port: link.to_port },
            _ => Act::Receives { cell: link.to_cell, port: link.to_port },
        }
    }

    pub(crate) fn fact(&mut self, world: &Experiment, depth: usize) -> Fact {
        match self.below(if depth == 0 { 6 } else { 11 }) {
            0 => Fact::Holds { cell: CellId(1), spark: Sparks::Any },
            1 => Fact::Contains { station: Station::Depot(world.depots[0].id), spark: Sparks::Any },
            2 => Fact::does(self.act(world)),
            3 => Fact::Does { act: self.act(world), value: Some(self.below(2) as u8), spark: None },
            4 => Fact::Repeats(self.act(world)),
            5 => Fact::Follows {
                act: self.act(world),
                values: vec![self.below(2) as u8; self.below(4)],
            },
            6 => Fact::Once(self.fact(world, depth - 1).into()),
            7 => Fact::Not(self.fact(world, depth - 1).into()),
            8 => Fact::All(vec![self.fact(world, depth - 1), self.fact(world, depth - 1)]),
            9 => Fact::Any(vec![self.fact(world, depth - 1), self.fact(world, depth - 1)]),
            _ => {
                let count = Number::Count(self.fact(world, depth - 1).into());
                Fact::Compare(count, Comparison::Equal, Number::Constant(self.below(4) as u32))
            }
        }
    }

    /// A promise of the kind that `id` gives, about three facts that `draw` makes.
    pub(crate) fn promise(&mut self, id: usize, draw: impl Fn(&mut Self) -> Fact) -> Promise {
        let [fact, other, trigger] = [(); 3].map(|()| draw(self));
        let [by, within] =
            [30, 6].map(|bound| (self.below(2) == 0).then(|| self.below(bound) as u32));
        let claim = match id % 5 {
            0 => Claim::Always(fact),
            1 => Claim::Never(fact),
            2 => Claim::Eventually { fact, by, within },
            3 => Claim::Before { first: fact, then: other },
            _ => Claim::Sometimes(fact),
        };
        let promise = Promise::new(id.to_string(), claim);
        match self.below(3) {
            0 => promise,
            1 => promise.triggered(Trigger::After(trigger)),
            _ => promise.triggered(Trigger::Whenever(trigger)),
        }
    }
}

#[test]
fn generated_promises_agree_with_the_definitions() {
    let mut world = world("ports/ports-calm", "ticks = 30");
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..30 {
        let (mut dice, faults) =
            (Dice(seed), crewlab_testkit::schedule(&world.experiment, seed, 12));
        world.contract = Contract::default().with_promises(
            (0..50).map(|id| dice.promise(id, |dice| dice.fact(&world.experiment, 2))),
        );
        let frames = Engine::new(&world.experiment)
            .record(&Schedule::new(&world.experiment, &faults).unwrap())
            .frames;
        let [early, last] = [15, Tick::MAX].map(|until| verdicts(&world, &faults, until));
        for (at, promise) in world.contract.promises.iter().enumerate() {
            let (early, last) = (early[at + 1].result, last[at + 1].result);
            assert_eq!(last, naive(promise, &frames), "seed {seed}: {promise:?}");
            assert!(early == Outcome::Unknown || early == last, "seed {seed}: {promise:?}");
            seen.insert((at % 5, last));
        }
    }
    assert_eq!(seen.len(), 14, "each kind has each outcome, but `sometimes` never fails");
}
