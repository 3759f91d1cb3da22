//! Takes one step at a time, and writes down what each does.

use crewlab_model::Verdict;
use itertools::Itertools;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::excerpt;
use crate::machine::{Act, End, Faults, Machine, Move, Phase, Row, Successor, column};
use crate::search::{Debt, debts};
use crate::table::Table;
use crate::wire::NO_ERROR;
use crate::{
    Action, Error, Event, FaultKind, InFlight, Json, ProtocolRun, Remark, Reply, Request, Says,
    Step, Turn,
};

/// How many of the steps that could be taken a refusal lists.
const SUGGESTIONS_MAX: usize = 6;

/// Draws that are the same on every machine.
pub(crate) struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub(crate) fn pick<T>(&mut self, mut items: Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}

/// What one monitor has said so far.
#[derive(Default)]
struct Account {
    state: Json,
    /// What it is owed, and the turn since which it has been owed something.
    owed: Option<(String, usize)>,
    failure: Option<String>,
}

pub(crate) struct Player<'t, 'p> {
    pub(crate) machine: Machine<'t, 'p>,
    /// The state so far, or why the run has ended.
    pub(crate) row: Result<Row, End>,
    turns: Vec<Turn>,
    accounts: Vec<Account>,
}

impl<'t, 'p> Player<'t, 'p> {
    /// A run in which only the monitors have started.
    pub(crate) fn new(table: &'t mut Table<'p>) -> Result<Self, Error> {
        let mut machine = Machine::new(table);
        let first = machine.numbers.first_row();
        let (_, row) = machine.ways(&first, Act::Begin, Faults::default())?.remove(0);
        let accounts =
            machine.numbers.description.monitors.iter().map(|_| Account::default()).collect();
        let mut player = Self { machine, row, turns: Vec::new(), accounts };
        player.tell(&Event::Start, None)?;
        Ok(player)
    }

    pub(crate) fn steps(&self) -> usize {
        self.turns.len().saturating_sub(self.machine.numbers.nodes.len())
    }

    /// About how much memory the run has taken.
    pub(crate) fn bytes(&self) -> usize {
        self.machine.table.bytes() + self.machine.numbers.bytes()
    }

    /// Takes the steps of `schedule`, until they or the run end.
    pub(crate) fn follow(&mut self, schedule: &[Step]) -> Result<(), Error> {
        for (place, step) in schedule.iter().enumerate() {
            if let Err(problem) = self.try_step(step, false)? {
                return Err(Error::Schedule { number: place + 1, problem });
            }
        }
        Ok(())
    }

    /// As `follow`, but takes the nearest step to each, and leaves out those that have none.
    pub(crate) fn follow_loosely(&mut self, schedule: &[Step]) -> Result<(), Error> {
        schedule.iter().try_for_each(|step| self.try_step(step, true).map(drop))
    }

    /// Takes `step`, or says why it cannot be.
    fn try_step(&mut self, step: &Step, is_loose: bool) -> Result<Result<(), String>, Error> {
        let starter = match &step.action {
            Action::Start { node } => self.machine.numbers.description.node(node),
            _ => None,
        };
        self.start_until(starter)?;
        let Ok(row) = self.row.clone() else { return Ok(Ok(())) };
        let numbers = &self.machine.numbers;
        let anything = Faults::new(&FaultKind::ALL, numbers.everyone());
        let free = self.machine.free_acts(&row, anything);
        let act = if let Action::Partition { side } = &step.action {
            let side = side
                .iter()
                .try_fold(0, |set, name| Some(set | 1 << numbers.description.node(name)?));
            let side = side.map(|side: u32| side.min(numbers.everyone() & !side));
            let is_open = Phase::of(&row) == Phase::Running && row[column::PARTITION] == 0;
            side.filter(|side| *side != 0 && is_open).map(Act::Partition)
        } else {
            let kinds = step.action.fault().into_iter().chain([FaultKind::Timeout]).collect_vec();
            let faults = self.machine.fault_acts(&row, Faults::new(&kinds, numbers.everyone()));
            let named = free
                .iter()
                .chain(&faults)
                .filter_map(|act| Some((*act, numbers.action(*act)?)))
                .collect_vec();
            let exact = named.iter().find(|(_, action)| *action == step.action);
            let near =
                || named.iter().find(|(_, action)| is_loose && is_near(action, &step.action));
            exact.or_else(near).map(|(act, _)| *act)
        };
        let Some(act) = act else {
            return Ok(Err(if is_loose { String::new() } else { self.impossible(step, &free) }));
        };
        let ways = self.machine.ways(
            &row,
            act,
            if step.cut.is_some() { anything } else { Faults::default() },
        )?;
        let fits = |taken: &Move| {
            let may_be_first = is_loose || taken.choice.is_none();
            taken.cut == step.cut
                && step.choice.or(may_be_first.then_some(0)) == taken.choice.or(Some(0))
        };
        let choices = ways.iter().filter(|(taken, _)| taken.cut.is_none()).count();
        Ok(match ways.into_iter().find(|(taken, _)| fits(taken)) {
            Some(way) => Ok(self.take(way)?),
            None if step.cut.is_some()
                && step.choice.map_or(choices == 1, |choice| (choice as usize) < choices) =>
            {
                Err(format!("has a `cut` that its node does not offer: {}", excerpt(step)))
            }
            None => Err(format!("needs a `choice` from 0 to {}: {}", choices - 1, excerpt(step))),
        })
    }

    fn impossible(&self, step: &Step, free: &[Act]) -> String {
        let mut open =
            free.iter().filter_map(|act| self.machine.numbers.action(*act)).map(Step::from);
        let listed = open
            .by_ref()
            .take(SUGGESTIONS_MAX)
            .map(|step| format!("\n  {}", excerpt(step)))
            .join("");
        let instead = match (listed.is_empty(), open.count()) {
            (true, _) => "no free step is left there".to_owned(),
            (_, 0) => format!("the free steps there are:{listed}"),
            (_, more) => format!("the free steps there are:{listed}\n  and {more} more"),
        };
        format!("cannot be taken: {}\n{instead}", excerpt(step))
    }

    /// Starts the nodes before `node`, or all that are left, each with its first choice.
    pub(crate) fn start_until(&mut self, node: Option<usize>) -> Result<(), Error> {
        while let Ok(row) = &self.row
            && let Phase::Starting(next) = Phase::of(row)
            && Some(next) != node
        {
            let way = self.machine.ways(row, Act::Start(next), Faults::default())?.remove(0);
            self.take(way)?;
        }
        Ok(())
    }

    /// Takes a free step drawn by `dice`, and says whether there was one. A node that was interrupted
    /// falls as `faults` allow.
    pub(crate) fn wander(&mut self, dice: &mut Dice, faults: Faults) -> Result<bool, Error> {
        let Ok(row) = &self.row else { return Ok(false) };
        let Some(act) = dice.pick(self.machine.free_acts(row, faults)) else { return Ok(false) };
        let way = dice
            .pick(self.machine.ways(row, act, Faults::default())?)
            .expect("a reply offers a choice");
        self.take(way).map(|()| true)
    }

    /// Takes a move that is open.
    pub(crate) fn take(&mut self, (taken, after): Successor) -> Result<(), Error> {
        let (numbers, Ok(row)) = (&self.machine.numbers, &self.row) else { return Ok(()) };
        let action = numbers.action(taken.act).expect("the monitors have started");
        let node = action.node().and_then(|name| numbers.description.node(name));
        let before = node.map(|node| numbers.local(row, node).clone()).unwrap_or_default();
        let mut reply = Reply::default();
        if let Some((node, trigger)) = taken.act.trigger() {
            let whole = self.machine.table.ask_one(numbers.request(
                node,
                row[column::local(node)],
                trigger,
            ))?;
            let chosen = &whole.choices()[taken.choice.unwrap_or(0) as usize];
            let done = taken.cut.map_or(chosen, |cut| &chosen.cuts[cut as usize]);
            reply = Reply { cuts: Vec::new(), ..done.clone() };
        }
        let is_lost = |dest| {
            node.zip(numbers.description.node(dest))
                .is_some_and(|(src, dest)| !numbers.reaches(row, src, dest))
        };
        let undeliverable = reply.send.iter().positions(|sent| is_lost(&sent.dest)).collect();
        let vanished = match (taken.act, &after) {
            (Act::Kill(_) | Act::Partition(_), Ok(after)) => self.cut_off(row, after),
            _ => Vec::new(),
        };
        let fall = match &action {
            Action::Crash { node } => Some(Event::Crash { node: node.clone() }),
            Action::Kill { node } => Some(Event::Kill { node: node.clone() }),
            _ => None,
        };
        let fact = |(place, body): (usize, &Json)| {
            Some((Event::Fact { src: action.node()?.clone(), body: body.clone() }, Some(place)))
        };
        let news = fall
            .map(|fall| (fall, None))
            .into_iter()
            .chain(reply.facts.iter().enumerate().filter_map(fact))
            .collect_vec();
        let step = Step { action, choice: taken.choice, cut: taken.cut };
        self.turns.push(Turn {
            step,
            state: before.state,
            disk: before.disk,
            reply,
            undeliverable,
            vanished,
            remarks: Vec::new(),
        });
        self.row = after;
        news.iter().try_for_each(|(event, fact)| self.tell(event, *fact))
    }

    /// The messages in flight in `row` that cannot arrive in `after`.
    fn cut_off(&self, row: &[u32], after: &[u32]) -> Vec<InFlight> {
        let numbers = &self.machine.numbers;
        let parcels = numbers.nodes.iter().enumerate().flat_map(|(node, known)| {
            known
                .inboxes
                .parcels(row[column::inbox(node)])
                .iter()
                .map(move |parcel| (node, *parcel))
        });
        let lost = parcels.filter(|(node, parcel)| !numbers.reaches(after, parcel.sender(), *node));
        lost.filter_map(|(node, parcel)| {
            numbers.action(Act::Drop(node, parcel))?.message().cloned()
        })
        .collect()
    }

    /// Reads what the monitors said of `event` in words, which the machine does not keep.
    fn tell(&mut self, event: &Event, fact: Option<usize>) -> Result<(), Error> {
        if self.accounts.iter().any(|account| account.failure.is_some()) {
            return Ok(());
        }
        for (monitor, account) in
            self.machine.numbers.description.monitors.iter().zip(&mut self.accounts)
        {
            let request = Request {
                who: monitor.clone(),
                state: account.state.clone(),
                disk: Json::default(),
                event: event.clone(),
            };
            let reply = self.machine.table.ask_one(request)?;
            account.state = reply.state.as_ref().unwrap_or(&account.state).clone();
            account.failure.clone_from(&reply.fail);
            let since = account.owed.as_ref().map_or(self.turns.len(), |(_, since)| *since);
            let says = match (&reply.fail, &reply.owes, &account.owed) {
                (Some(why), ..) => Says::Fails(why.clone()),
                (_, Some(Some(what)), owed) if owed.as_ref().is_none_or(|(was, _)| was != what) => {
                    account.owed = Some((what.clone(), since));
                    Says::Owed(what.clone())
                }
                (_, Some(None), Some(_)) => {
                    account.owed = None;
                    Says::Settled
                }
                _ => continue,
            };
            if let Some(turn) = self.turns.last_mut() {
                turn.remarks.push(Remark { monitor: monitor.clone(), fact, says });
            }
        }
        Ok(())
    }

    /// Ends the run, and judges what is owed by following free steps through up to `states_max` states.
    pub(crate) fn finish(mut self, states_max: usize) -> Result<ProtocolRun, Error> {
        self.start_until(None)?;
        while self.row.as_ref().is_ok_and(|row| Phase::of(row) != Phase::Running) {
            self.wander(&mut Dice::new(0), Faults::new(&[FaultKind::Crash], u32::MAX))?;
        }
        let Self { machine, row, turns, accounts } = self;
        let monitors = machine.numbers.description.monitors.clone();
        let debts = row.as_ref().map_or(Ok(Vec::new()), |row| debts(machine, row, states_max))?;
        let (last, now) = (turns.last(), turns.len() as u64);
        let bound =
            last.and_then(|turn| turn.reply.bound.as_ref()).filter(|_| row == Err(End::Bound));
        let unjudged = |id: &str| {
            bound.map(|why| {
                Verdict::unknown(id, format!("the run left what is modelled: {why}")).at(now)
            })
        };
        let witness = || last.and_then(|turn| turn.step.action.node()).map(ToString::to_string);
        let judge = |(place, (id, account)): (usize, (&crate::Name, Account))| {
            let (id, debt) =
                (&**id, debts.iter().find(|(monitor, _)| *monitor == place).map(|(_, debt)| *debt));
            if let Some(why) = account.failure {
                return Verdict::fail(id, why).at(now).witnessed_by(witness());
            }
            unjudged(id).unwrap_or_else(|| {
                let Some((what, since)) = account.owed else {
                    return Verdict::pass(id, "it never failed, and is owed nothing");
                };
                let since = if since == 0 { "the start".to_owned() } else { format!("step {since}") };
                let owed = |rest: &str| format!("{what} has been owed since {since}, {rest}");
                match debt {
                    Some(Debt::Payable) => Verdict::pass(id, owed("and free steps can still settle it")),
                    Some(Debt::Stuck) => Verdict::fail(id, owed("and no free steps can ever settle it")).at(now),
                    Some(Debt::Unknown) => Verdict::unknown(id, owed("and free steps reach a bound, a failure or a starved timer before they settle it")),
                    None if row.is_err() => Verdict::unknown(id, owed("and another failure ended the run")),
                    None => Verdict::unknown(id, owed("and free steps were followed a long way without settling it")),
                }
            })
        };
        let mut verdicts = monitors.iter().zip(accounts).enumerate().map(judge).collect_vec();
        let no_error = Err(End::Failure(1 << monitors.len()));
        verdicts.push(
            match last.and_then(|turn| turn.reply.error.as_ref()).filter(|_| row == no_error) {
                Some(error) => Verdict::fail(NO_ERROR, error).at(now).witnessed_by(witness()),
                None => unjudged(NO_ERROR)
                    .unwrap_or_else(|| Verdict::pass(NO_ERROR, "no node raised an error")),
            },
        );
        Ok(ProtocolRun { turns, verdicts })
    }
}

/// Whether two actions differ only in whether a message is late, or a timer early.
fn is_near(one: &Action, other: &Action) -> bool {
    use Action::{Timeout, Timer};
    match (one, other, one.message().zip(other.message())) {
        (
            Timer { node, name } | Timeout { node, name },
            Timer { node: its, name: same } | Timeout { node: its, name: same },
            _,
        ) => (node, name) == (its, same),
        (.., Some((a, b))) => {
            one.fault() == other.fault() && (&a.src, &a.dest, &a.body) == (&b.src, &b.dest, &b.body)
        }
        _ => false,
    }
}
