//! The rules of a search, written as plainly as can be. It shares no code with the real one.

use std::collections::{BTreeMap, BTreeSet};

use crewlab_protocol::FaultKind::{
    self, Crash, Delay, Drop, Duplicate, Forge, Kill, Partition, Timeout,
};
use crewlab_protocol::{
    Conclusion, Description, Event, Json, Name, Network, Program, Reply, Request,
};
use indexmap::{IndexMap, IndexSet};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Party {
    state: Json,
    disk: Json,
    timers: BTreeSet<Name>,
    is_killed: bool,
    is_owed: bool,
}

/// A sender, a receiver, a body, and whether it is late.
type Letter = (Name, Name, Json, bool);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct World {
    parties: BTreeMap<Name, Party>,
    network: Vec<Letter>,
    side: BTreeSet<Name>,
    interrupted: Option<Name>,
}

/// A state, or the verdicts that fail: none, at a bound.
type Next = Result<World, Vec<Name>>;

pub(crate) struct Found {
    pub(crate) result: Conclusion,
    /// For each verdict that can fail, the fewest faults that fail it.
    pub(crate) least: BTreeMap<String, u32>,
    pub(crate) states: usize,
}

struct Naive<'a> {
    program: &'a dyn Program,
    about: &'a Description,
    kinds: &'a [FaultKind],
    replies: IndexMap<Request, Reply>,
    /// How many more faults may strike.
    budget: u32,
    seen: BTreeSet<String>,
    any_fact: bool,
}

/// Gives up, with `None`, past `states_max` states.
pub(crate) fn search(
    program: &dyn Program,
    kinds: &[FaultKind],
    max_faults: u32,
    states_max: usize,
) -> Option<Found> {
    let about = program.description();
    let mut naive = Naive {
        program,
        about,
        kinds,
        replies: IndexMap::new(),
        budget: 0,
        seen: BTreeSet::new(),
        any_fact: false,
    };
    let mut least = BTreeMap::new();
    let mut fail = |verdict: &Name, faults: u32| {
        let least = least.entry(verdict.to_string()).or_insert(faults);
        *least = faults.min(*least);
    };
    let mut states: IndexSet<(World, u32)> = IndexSet::new();
    for first in naive.begin() {
        match first {
            Ok(world) => drop(states.insert((world, 0))),
            Err(verdicts) => verdicts.iter().for_each(|verdict| fail(verdict, 0)),
        }
    }
    // For each state, where free steps lead, and whether one of them ends the run.
    let mut free: Vec<(Vec<usize>, bool)> = Vec::new();
    while let Some((world, used)) = states.get_index(free.len()).cloned() {
        let (mut onward, mut ends) = (Vec::new(), false);
        naive.budget = max_faults - used;
        for (cost, next) in naive.steps(&world) {
            match next {
                Ok(next) => onward
                    .extend(Some(states.insert_full((next, used + cost)).0).filter(|_| cost == 0)),
                Err(verdicts) => {
                    ends |= cost == 0;
                    verdicts.iter().for_each(|verdict| fail(verdict, used + cost));
                }
            }
        }
        free.push((onward, ends));
        if states.len() > states_max {
            return None;
        }
    }
    let can_reach = |goal: &dyn Fn(usize) -> bool| {
        let mut can: Vec<bool> = (0..states.len()).map(goal).collect();
        loop {
            let wider: Vec<bool> = (0..can.len())
                .map(|at| can[at] || free[at].0.iter().any(|next| can[*next]))
                .collect();
            if wider == can {
                return can;
            }
            can = wider;
        }
    };
    let at_rest = || (0..states.len()).filter(|at| states[*at].0.interrupted.is_none());
    let gets_quiet = can_reach(&|at| is_quiet(&states[at].0) || free[at].1);
    let is_starved = |at: usize| {
        !gets_quiet[at] && states[at].0.parties.values().any(|party| !party.timers.is_empty())
    };
    let is_excused = can_reach(&|at| free[at].1 || is_starved(at));
    let mut is_doubtful = at_rest().any(is_starved)
        || !naive.any_fact
        || about.sometimes.iter().any(|name| !naive.seen.contains(name));
    for monitor in &about.monitors {
        let can_settle = can_reach(&|at| !states[at].0.parties[monitor].is_owed);
        for at in at_rest().filter(|at| !can_settle[*at]) {
            if is_excused[at] { is_doubtful = true } else { fail(monitor, states[at].1) }
        }
    }
    let result = match (least.is_empty(), is_doubtful) {
        (false, _) => Conclusion::Broken,
        (_, true) => Conclusion::Undecided,
        _ => Conclusion::Proved,
    };
    Some(Found {
        result,
        least,
        states: states.iter().map(|(world, _)| world).collect::<IndexSet<_>>().len(),
    })
}

fn is_quiet(world: &World) -> bool {
    world.network.iter().all(|letter| letter.3)
}

fn is_cut_off(world: &World, src: &Name, dest: &Name) -> bool {
    world.parties[dest].is_killed || world.side.contains(src) != world.side.contains(dest)
}

impl Naive<'_> {
    fn begin(&mut self) -> Vec<Next> {
        let parties = self
            .about
            .nodes
            .iter()
            .chain(&self.about.monitors)
            .map(|name| (name.clone(), Party::default()));
        let mut worlds = vec![
            self.tell(World { parties: parties.collect(), ..World::default() }, &Event::Start),
        ];
        for node in &self.about.nodes {
            let start = |next: Next| match next {
                Ok(world) => self
                    .handle(&world, node, Event::Start, 0)
                    .into_iter()
                    .map(|(_, next)| next)
                    .collect(),
                ended => vec![ended],
            };
            worlds = worlds.into_iter().flat_map(start).collect();
        }
        worlds
    }

    fn may(&self, kind: FaultKind) -> bool {
        self.kinds.contains(&kind) && self.budget > 0
    }

    fn steps(&mut self, world: &World) -> Vec<(u32, Next)> {
        if let Some(node) = &world.interrupted {
            return self.fall(&World { interrupted: None, ..world.clone() }, node, 0);
        }
        let is_fifo = self.about.network == Network::Fifo;
        let mut steps = Vec::new();
        for (place, (src, dest, body, _)) in world.network.iter().enumerate() {
            let is_on_link = |letter: &Letter| (&letter.0, &letter.1) == (src, dest);
            if is_fifo && world.network[..place].iter().any(is_on_link) {
                continue;
            }
            let event = Event::Message { src: src.clone(), body: body.clone() };
            let (mut without, mut lingering) = (world.clone(), world.clone());
            without.network.remove(place);
            lingering.network[place].3 = true;
            steps.extend(self.handle(&without, dest, event.clone(), 0));
            if self.may(Drop) {
                steps.push((1, Ok(without)));
            }
            if self.may(Duplicate) {
                steps.extend(self.handle(&lingering, dest, event, 1));
            }
            if self.may(Delay) {
                lingering
                    .network
                    .iter_mut()
                    .filter(|letter| is_fifo && is_on_link(letter))
                    .for_each(|letter| letter.3 = true);
                steps.push((1, Ok(lingering)));
            }
        }
        for node in self.about.nodes.iter().filter(|node| !world.parties[*node].is_killed) {
            for name in &world.parties[node].timers {
                let dog =
                    self.about.watchdogs.iter().find(|dog| (&dog.node, &dog.name) == (node, name));
                let is_free =
                    is_quiet(world) && dog.is_none_or(|dog| is_cut_off(world, node, &dog.peer));
                if is_free || self.may(Timeout) {
                    let mut cleared = world.clone();
                    cleared.parties.get_mut(node).unwrap().timers.remove(name);
                    steps.extend(self.handle(
                        &cleared,
                        node,
                        Event::Timer { name: name.clone() },
                        u32::from(!is_free),
                    ));
                }
            }
            if self.budget > 0 {
                steps.extend(self.fall(world, node, 1));
            }
        }
        if !world.side.is_empty() {
            steps.push((0, Ok(World { side: BTreeSet::new(), ..world.clone() })));
        } else if self.may(Partition) {
            // The first node is always on the side that is named.
            for others in 0..(1 << (self.about.nodes.len() - 1)) - 1 {
                let side = self
                    .about
                    .nodes
                    .iter()
                    .enumerate()
                    .filter(|(place, _)| (2 * others + 1) >> place & 1 == 1);
                steps.push((
                    1,
                    Ok(World {
                        side: side.map(|(_, node)| node.clone()).collect(),
                        ..world.clone()
                    }),
                ));
            }
        }
        for forged in self.about.forgeries.iter().filter(|_| self.may(Forge)) {
            let mut world = world.clone();
            world.network.push((
                forged.src.clone(),
                forged.dest.clone(),
                forged.body.clone(),
                false,
            ));
            steps.push((1, Ok(world)));
        }
        steps
            .into_iter()
            .map(|(cost, next)| (cost, next.map(|world| self.settle_network(world))))
            .collect()
    }

    fn settle_network(&self, mut world: World) -> World {
        let before = world.clone();
        world.network.retain(|letter| !is_cut_off(&before, &letter.0, &letter.1));
        match self.about.network {
            Network::Fifo => {
                world.network.sort_by_key(|letter| (letter.0.clone(), letter.1.clone()))
            }
            Network::Unordered => world.network.sort(),
        }
        world
    }

    fn fall(&mut self, world: &World, node: &Name, cost: u32) -> Vec<(u32, Next)> {
        let mut steps = Vec::new();
        let with = |party: Party| {
            let mut world = world.clone();
            world.parties.insert(node.clone(), party);
            world
        };
        if self.kinds.contains(&Kill) {
            let killed = self.settle_network(with(Party { is_killed: true, ..Party::default() }));
            steps.push((cost, self.tell(killed, &Event::Kill { node: node.clone() })));
        }
        if self.kinds.contains(&Crash) {
            let blank = with(Party { disk: world.parties[node].disk.clone(), ..Party::default() });
            match self.tell(blank, &Event::Crash { node: node.clone() }) {
                Ok(world) => steps.extend(self.handle(&world, node, Event::Start, cost)),
                failed => steps.push((cost, failed)),
            }
        }
        steps
    }

    fn handle(&mut self, world: &World, node: &Name, event: Event, cost: u32) -> Vec<(u32, Next)> {
        let can_cut =
            self.budget > cost && (self.kinds.contains(&Crash) || self.kinds.contains(&Kill));
        let mut steps = Vec::new();
        for choice in self.ask(world, node, event).choices() {
            steps.push((cost, self.perform(world.clone(), node, choice)));
            for cut in choice.cuts.iter().filter(|_| can_cut) {
                let mut world = World { interrupted: Some(node.clone()), ..world.clone() };
                world.parties.entry(node.clone()).and_modify(|party| {
                    *party = Party { disk: party.disk.clone(), ..Party::default() }
                });
                steps.push((cost + 1, self.perform(world, node, cut)));
            }
        }
        steps
    }

    fn perform(&mut self, mut world: World, node: &Name, reply: &Reply) -> Next {
        if reply.error.is_some() || reply.bound.is_some() {
            return Err(reply.error.iter().map(|_| "no-error".into()).collect());
        }
        let party = world.parties.get_mut(node).unwrap();
        party.state = reply.state.clone().unwrap_or(party.state.clone());
        party.disk = reply.disk.clone().unwrap_or(party.disk.clone());
        party.timers.retain(|timer| !reply.cancel.contains(timer));
        party.timers.extend(reply.set.iter().cloned());
        world.network.extend(
            reply
                .send
                .iter()
                .map(|sent| (node.clone(), sent.dest.clone(), sent.body.clone(), false)),
        );
        self.any_fact |= !reply.facts.is_empty();
        let world = self.settle_network(world);
        reply.facts.iter().try_fold(world, |world, body| {
            self.tell(world, &Event::Fact { src: node.clone(), body: body.clone() })
        })
    }

    fn tell(&mut self, mut world: World, event: &Event) -> Next {
        let mut failed = Vec::new();
        for monitor in &self.about.monitors {
            let reply = self.ask(&world, monitor, event.clone());
            let party = world.parties.get_mut(monitor).unwrap();
            party.state = reply.state.unwrap_or(party.state.clone());
            party.is_owed = reply.owes.map_or(party.is_owed, |owes| owes.is_some());
            self.seen.extend(reply.seen);
            failed.extend(reply.fail.map(|_| monitor.clone()));
        }
        if failed.is_empty() { Ok(world) } else { Err(failed) }
    }

    fn ask(&mut self, world: &World, who: &Name, event: Event) -> Reply {
        let Party { state, disk, .. } = world.parties[who].clone();
        let entry = self.replies.entry(Request { who: who.clone(), state, disk, event });
        entry
            .or_insert_with_key(|request| self.program.answer(&[request]).unwrap().remove(0))
            .clone()
    }
}
