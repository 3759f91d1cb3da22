//! Running every schedule, with none of the search's shortcuts.

use crewlab_engine::{Observer, View};
use crewlab_experiment::{Edge, Fault, FaultKind, Heading, LinkId, Point, Tick};
use crewlab_habitat::{Bounded, Bounds, Habitat};
use crewlab_model::{Model, Outcome, Stepwise};
use crewlab_trace::{Signal, SignalOutcome, Status};

pub(super) struct Least {
    /// The fewest faults that fail each verdict.
    pub(super) per_verdict: Vec<Option<usize>>,
    pub(super) starved_by_faults: bool,
}

/// Runs every list of up to `depth` faults that is in order of tick: any order within one tick, and
/// any repeats.
pub(super) fn least_faults(habitat: &Habitat, bounds: &Bounds, depth: usize) -> Least {
    let mut per_verdict = vec![None; habitat.verdict_ids().len()];
    let (mut level, mut starved_at) = (vec![Vec::new()], None);
    for faults in 0..=depth {
        let mut next = Vec::new();
        for schedule in level {
            let run = habitat.run_through(&schedule, &mut ()).unwrap();
            for (least, outcome) in per_verdict.iter_mut().zip(run.outcomes()) {
                *least = least.or((outcome == Outcome::Fail).then_some(faults));
            }
            starved_at =
                starved_at.or((run.view().status() == Status::FuelExhausted).then_some(faults));
            if faults < depth {
                let longer = next_faults(habitat, bounds, &schedule).into_iter();
                next.extend(longer.map(|fault| [&schedule[..], &[fault]].concat()));
            }
        }
        level = next;
    }
    Least { per_verdict, starved_by_faults: starved_at > Some(0) }
}

/// What a run offers to faults.
#[derive(Default)]
struct Targets {
    sent: Vec<(LinkId, Tick)>,
    /// Where each cell stood after each tick.
    stood: Vec<(crewlab_experiment::CellId, Tick, Point)>,
}

impl Observer for Targets {
    fn signal(&mut self, signal: &Signal, outcome: SignalOutcome) {
        self.sent
            .extend((outcome == SignalOutcome::Queued).then_some((signal.link, signal.sent_tick)));
    }

    fn tick_ended(&mut self, view: View<'_>) {
        self.stood.extend(view.cells().map(|cell| (cell.id(), view.tick(), cell.position())));
    }
}

/// Every fault within bounds that could come next. Only those on a link that sends nothing, and
/// blocks that no cell comes near, are left out.
pub(super) fn next_faults(habitat: &Habitat, bounds: &Bounds, schedule: &[Fault]) -> Vec<Fault> {
    let mut targets = Targets::default();
    habitat.run_through(schedule, &mut targets).unwrap();
    let lengths = || 1..=bounds.max_delay;
    // The stretches that include `tick`.
    let stretches = |tick: Tick| {
        lengths().flat_map(move |ticks| {
            (tick.saturating_sub(ticks - 1)..=tick).map(move |from| (from, ticks))
        })
    };
    let mut faults = Vec::new();
    for (link, tick) in targets.sent {
        if bounds.links.is_empty() || bounds.links.contains(&link) {
            faults.extend([Fault::Drop { link, tick }, Fault::Flip { link, tick }]);
            faults.extend(lengths().map(|by| Fault::Delay { link, tick, by }));
            faults.extend(lengths().map(|after| Fault::Duplicate { link, tick, after }));
            faults.extend(stretches(tick).map(|(tick, ticks)| Fault::Outage { link, tick, ticks }));
        }
    }
    for (cell, tick, here) in targets.stood {
        if bounds.cells.is_empty() || bounds.cells.contains(&cell) {
            faults.extend([Fault::Crash { cell, tick }, Fault::Stop { cell, tick }]);
            faults.extend(lengths().map(|ticks| Fault::Pause { cell, tick, ticks }));
            for there in Heading::ALL.into_iter().filter_map(|way| here.neighbour(way)) {
                let edge = Edge::between(here, there);
                faults.extend(stretches(tick).map(|(tick, ticks)| Fault::Block {
                    edge,
                    tick,
                    ticks,
                }));
            }
        }
    }
    faults.retain(|fault| {
        let last = match *fault {
            Fault::Outage { tick, ticks, .. }
            | Fault::Block { tick, ticks, .. }
            | Fault::Pause { tick, ticks, .. } => tick + ticks - 1,
            _ => fault.tick(),
        };
        bounds.kinds.contains(&fault.kind())
            && schedule.last().is_none_or(|before| before.tick() <= fault.tick())
            && bounds.reliable_after.is_none_or(|reliable| last <= reliable)
            && (fault.kind() != FaultKind::Block
                || habitat.experiment().check_schedule(&[*fault]).is_ok())
    });
    faults.sort();
    faults.dedup();
    faults
}

/// The outcomes, by an ordinary run each, of the schedules that the search counts.
pub(super) fn unmerged(model: &Bounded, depth: usize) -> Vec<Vec<Outcome>> {
    let mut runs = Vec::new();
    let mut waiting = vec![(model.start(), Vec::new(), 0)];
    while let Some((mut state, schedule, since_step)) = waiting.pop() {
        if schedule.len() == depth || model.outcomes(&state).is_some() {
            runs.push(model.judge(&schedule).unwrap());
            continue;
        }
        let mut open = Vec::new();
        model.open_faults(&state, &mut open);
        for fault in
            open.into_iter().filter(|fault| model.may_follow(&schedule[since_step..], fault))
        {
            let mut struck = state.clone();
            model.inject(&mut struck, &fault);
            waiting.push((struck, [&schedule[..], &[fault]].concat(), since_step));
        }
        model.step(&mut state);
        let since_step = schedule.len();
        waiting.push((state, schedule, since_step));
    }
    runs
}
