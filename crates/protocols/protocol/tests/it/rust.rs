//! What the Rust interface makes of a handler.

use crewlab_protocol::monitors::{Agreement, AtMostOnce};
use crewlab_protocol::{
    Context, Data, Event, FaultKind, Json, Node, Program, Reply, Request, Search, System,
};
use serde::{Deserialize, Serialize};

use crate::monitors::expect;

/// A node that does only this, as it starts.
struct Does<S: Data + Default + 'static>(fn(&mut Context<Self>));

impl<S: Data + Default + 'static> Node for Does<S> {
    type State = S;
    type Disk = u8;
    type Message = u8;

    fn on_start(&self, me: &mut Context<Self>) {
        self.0(me);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, _: u8) {
        me.announce("heard", ());
    }
}

fn does<S: Data + Default + 'static>(start: fn(&mut Context<Does<S>>)) -> System {
    System::new("one").node("me", Does(start)).monitor("it", Agreement::new("heard"))
}

fn reply(start: fn(&mut Context<Does<()>>)) -> Reply {
    let (state, disk) = Default::default();
    let request = Request { who: "me".into(), state, disk, event: Event::Start };
    does(start).answer(&[&request]).unwrap().remove(0)
}

/// For each cut: whether the disk is written, and how many messages and facts there are.
fn cuts(start: fn(&mut Context<Does<()>>)) -> Vec<(bool, usize, usize)> {
    reply(start)
        .cuts
        .iter()
        .map(|cut| (cut.disk.is_some(), cut.send.len(), cut.facts.len()))
        .collect()
}

#[test]
fn a_cut_falls_between_any_two_effects() {
    assert_eq!(cuts(|me| me.store(1)), []);
    let three = cuts(|me| {
        me.send("me", 1);
        me.set_timer("no effect");
        me.store(1);
        me.announce("last", ());
    });
    assert_eq!(three, [(false, 1, 0), (true, 1, 0)]);
}

#[test]
fn no_cut_falls_inside_what_is_atomic() {
    let around = cuts(|me| {
        me.send("me", 1);
        me.atomic(|me| {
            me.atomic(|me| me.store(1));
            me.announce("with it", ());
        });
        me.atomic(|_| {});
        me.atomic(|me| me.send("me", 2));
        me.send("me", 3);
    });
    assert_eq!(around, [(false, 1, 0), (true, 1, 1), (true, 2, 1)]);
}

#[test]
fn every_way_that_the_choices_can_fall_is_offered() {
    let reply = reply(|me| {
        let tens = me.choose([1, 2, 3]);
        let units = me.choose(0..tens);
        me.store(10 * tens + units);
    });
    let disks = reply.choices().iter().map(|choice| choice.disk.as_ref().map_or("", Json::text));
    assert_eq!(disks.collect::<Vec<_>>(), ["10", "20", "21", "30", "31", "32"]);
}

#[test]
fn choices_without_end_are_refused() {
    let wide = does::<()>(|me| _ = me.choose(0_u64..));
    let deep = does::<()>(|me| while me.choose([true, false]) {});
    for system in [wide, deep] {
        expect(&Search::new(&system), &["refused", "more than 10000 ways"]);
    }
}

#[test]
fn the_last_word_on_a_timer_counts() {
    let reply = reply(|me| {
        me.set_timer("off");
        me.cancel_timer("off");
        me.cancel_timer("on");
        me.set_timer("on");
    });
    assert_eq!((reply.cancel, reply.set), (vec!["off".into(), "on".into()], vec!["on".into()]));
}

#[test]
fn a_bound_undoes_the_rest_of_its_step_and_is_listed_in_the_proof() {
    let system = does::<()>(|me| {
        me.send("me", 1);
        if me.choose([false, true]) {
            me.announce("heard", "something else");
            me.bound("too far");
            panic!("past the bound");
        }
    });
    let found = Search::new(&system).max_faults(0).explore().unwrap();
    assert_eq!(found.result.to_string(), "proved");
    assert_eq!(found.space.bounds["bounds_reached"], "too far");
}

#[test]
fn a_panic_fails_no_error_with_its_file_and_line() {
    let (system, line) = (does::<()>(|me| assert!(*me.disk() > 0, "empty")), line!());
    expect(&Search::new(&system), &["no-error with 0", &format!("empty (at {}:{line})", file!())]);
    let (system, line) = (does::<()>(|me| me.choose([])), line!());
    expect(&Search::new(&system), &["no-error with 0", &format!("from (at {}:{line})", file!())]);
}

#[test]
fn a_message_of_another_type_fails_no_error() {
    let system = does::<()>(|me| me.send("me", "seven"));
    expect(&Search::new(&system), &["no-error with 0", "cannot read the message \"seven\""]);
}

#[test]
#[expect(clippy::disallowed_types, reason = "it is what is refused")]
fn a_state_in_the_order_of_a_hash_is_refused() {
    let system = does::<std::collections::HashSet<u8>>(|me| me.state.extend(0..40));
    expect(&Search::new(&system), &["refused", "not pure", "hash order"]);
}

#[test]
fn a_state_that_json_loses_is_refused() {
    #[derive(Default, PartialEq, Serialize, Deserialize)]
    struct Skips {
        #[serde(skip)]
        count: u8,
    }
    let skipped = does::<Skips>(|me| me.state.count = 1);
    let nested = does::<Option<Option<u8>>>(|me| me.state = Some(None));
    for system in [skipped, nested] {
        expect(&Search::new(&system), &["refused", "changes when it is written"]);
    }
    let keyed =
        does::<std::collections::BTreeMap<(u8, u8), u8>>(|me| _ = me.state.insert((1, 2), 3));
    expect(&Search::new(&keyed), &["refused", "has no JSON form"]);
}

/// Sends itself a message, and claims a prize when that arrives.
struct Racer {
    claims: usize,
}

impl Node for Racer {
    type State = ();
    type Disk = bool;
    type Message = ();

    fn on_start(&self, me: &mut Context<Self>) {
        me.send(&me.name(), ());
    }

    fn on_message(&self, me: &mut Context<Self>, name: &str, (): ()) {
        if !me.disk() {
            me.store(true);
            (0..self.claims).for_each(|_| me.announce("prize", name));
        }
    }
}

fn racers(claims: [usize; 3]) -> System {
    let names = ["a", "b", "c"];
    let add = |system: System, (name, claims)| system.node(name, Racer { claims });
    let system = names.into_iter().zip(claims).fold(System::new("race"), add);
    system.interchangeable(names).monitor("once", AtMostOnce::new("prize"))
}

#[test]
fn interchangeable_nodes_are_counted_once() {
    let system = racers([1, 1, 1]);
    let states =
        |are_on| Search::new(&system).max_faults(0).reductions(are_on).explore().unwrap().states;
    assert_eq!((states(false), states(true)), (Some(8), Some(4)));
}

#[test]
fn a_false_claim_of_interchangeable_nodes_is_reported_and_hides_nothing() {
    let said = |search: Search<'_>| {
        let found = search.explore().unwrap();
        format!("{}; {}", found.result, found.space.bounds["interchangeable"])
    };
    for claims in [[2, 1, 1], [1, 2, 1], [1, 1, 2]] {
        let said = said(Search::new(&racers(claims)));
        assert!(said.starts_with("broken; not used, since the steps of"), "{said}");
    }
    assert_eq!(
        said(Search::new(&racers([1, 1, 1])).kinds([FaultKind::Crash]).nodes(["a"])),
        "proved; not used, since the faults or the watchdogs treat `a` and `b` differently"
    );
    assert_eq!(
        said(Search::new(&racers([1, 1, 1]).interchangeable(["a", "z"]))),
        "proved; not used, since `z` is not a node"
    );
}

/// Sends itself two ids that are equal as floats, and needs the lower to come first.
struct LongIds;

impl Node for LongIds {
    type State = bool;
    type Disk = ();
    type Message = u128;

    fn on_start(&self, me: &mut Context<Self>) {
        me.send("me", 1_u128 << 100);
        me.send("me", (1_u128 << 100) + 1);
    }

    fn on_message(&self, me: &mut Context<Self>, _: &str, id: u128) {
        me.state |= id == 1 << 100;
        assert!(me.state, "out of order");
    }
}

#[test]
fn a_schedule_tells_apart_messages_that_differ_in_the_last_of_many_digits() {
    let system = System::new("ids").node("me", LongIds);
    let found = Search::new(&system).max_faults(0).explore().unwrap();
    let first = found.counterexamples[0].schedule[0].action.message().unwrap();
    assert_eq!(first.body, "1267650600228229401496703205377");
}
