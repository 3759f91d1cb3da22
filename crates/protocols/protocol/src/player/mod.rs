//! Takes one step at a time, and writes down what each does.

mod follow;
mod verdicts;

use crewlab_explore::Dice;
use itertools::Itertools;

use crate::machine::{Act, End, Faults, Machine, Phase, Row, Successor, column};
use crate::table::Table;
use crate::{Action, Error, Event, InFlight, Json, Remark, Reply, Request, Says, Turn};

/// What one monitor has said so far.
#[derive(Default)]
struct MonitorLog {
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
    logs: Vec<MonitorLog>,
}

impl<'t, 'p> Player<'t, 'p> {
    /// A run in which only the monitors have started.
    pub(crate) fn new(table: &'t mut Table<'p>) -> Result<Self, Error> {
        let mut machine = Machine::new(table);
        let first = machine.numbers.first_row();
        let (_, row) = machine.ways(&first, Act::Begin, Faults::default())?.remove(0);
        let logs =
            machine.numbers.description.monitors.iter().map(|_| MonitorLog::default()).collect();
        let mut player = Self { machine, row, turns: Vec::new(), logs };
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

    /// Starts the nodes before `node`, or all that are left, each with its first choice.
    fn start_until(&mut self, node: Option<usize>) -> Result<(), Error> {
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
        let step = numbers.step(taken).expect("the monitors have started");
        let action = &step.action;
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
            (Act::Forge(node, packet), _) if !numbers.reaches(row, packet.sender(), node) => {
                vec![numbers.in_flight(packet)]
            }
            _ => Vec::new(),
        };
        let fall = match action {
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
        let mut lost = Vec::new();
        for (node, known) in numbers.nodes.iter().enumerate() {
            let packets = known.inboxes.packets(row[column::inbox(node)]).iter();
            let stranded = packets.filter(|packet| !numbers.reaches(after, packet.sender(), node));
            lost.extend(stranded.map(|packet| numbers.in_flight(*packet)));
        }
        lost
    }

    /// Reads what the monitors said of `event` in words, which the machine does not keep.
    fn tell(&mut self, event: &Event, fact: Option<usize>) -> Result<(), Error> {
        if self.logs.iter().any(|log| log.failure.is_some()) {
            return Ok(());
        }
        for (monitor, log) in self.machine.numbers.description.monitors.iter().zip(&mut self.logs) {
            let request = Request {
                who: monitor.clone(),
                state: log.state.clone(),
                disk: Json::default(),
                event: event.clone(),
            };
            let reply = self.machine.table.ask_one(request)?;
            log.state = reply.state.as_ref().unwrap_or(&log.state).clone();
            log.failure.clone_from(&reply.fail);
            let since = log.owed.as_ref().map_or(self.turns.len(), |(_, since)| *since);
            let says = match (&reply.fail, &reply.owes, &log.owed) {
                (Some(why), ..) => Says::Fails(why.clone()),
                (_, Some(Some(what)), owed) if owed.as_ref().is_none_or(|(was, _)| was != what) => {
                    log.owed = Some((what.clone(), since));
                    Says::Owed(what.clone())
                }
                (_, Some(None), Some(_)) => {
                    log.owed = None;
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
}
