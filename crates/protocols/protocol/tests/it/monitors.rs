//! The ready-made monitors and client, each shown passing and failing.

use std::collections::BTreeMap;

use crewlab_protocol::monitors::{
    Agreement, Answered, AtMostOnce, CALL, Client, ClientMessage, ExactlyOnce, Linearizable,
    RETURN, Register, RegisterOperation, Sequential,
};
use crewlab_protocol::{
    Context, Event, FaultKind, Json, Monitor, Node, Program, Request, Search, System,
};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::RegisterOperation::{Read, Write};

/// Announces these facts as it starts.
struct Says(Value);

impl Node for Says {
    type State = ();
    type Disk = ();
    type Message = ();

    fn on_start(&self, me: &mut Context<Self>) {
        for fact in self.0.as_array().unwrap() {
            me.announce(fact[0].as_str().unwrap(), &fact[1]);
        }
    }

    fn on_message(&self, _: &mut Context<Self>, _: &str, (): ()) {}
}

/// What a search came to, in a line.
pub(crate) fn outcome(search: &Search<'_>) -> String {
    match search.explore() {
        Err(error) => format!("refused: {error}"),
        Ok(found) => match (found.counterexamples.first(), found.unsettled.first()) {
            (Some(one), _) => format!("{} with {}: {}", one.verdict, one.faults(), one.explanation),
            (_, Some(doubt)) => format!("undecided: {}", doubt.explanation),
            _ => found.result.to_string(),
        },
    }
}

#[track_caller]
pub(crate) fn expect(search: &Search<'_>, parts: &[&str]) {
    let outcome = outcome(search);
    assert!(outcome.starts_with(parts[0]), "{outcome}");
    assert!(parts.iter().all(|part| outcome.contains(part)), "{outcome}");
}

#[track_caller]
fn judge(monitor: impl Monitor, facts: Value, parts: &[&str]) {
    let system = System::new("facts").node("node", Says(facts)).monitor("it", monitor);
    expect(&Search::new(&system).max_faults(0), parts);
}

#[test]
fn at_most_once_goes_by_value() {
    let once = || AtMostOnce::new("done");
    judge(once(), json!([["done", 1], ["done", 2], ["other", 1]]), &["proved"]);
    judge(once(), json!([["done", 1], ["done", 2], ["done", 1]]), &["it with 0", "twice for 1"]);
    let (one, same) = (json!({"a": 1, "b": 2}), json!({"b": 2, "a": 1}));
    judge(once(), json!([["done", one], ["done", same]]), &["it with 0", "twice"]);
}

#[test]
fn exactly_once_fails_on_twice_on_never_and_on_unasked() {
    let once = || ExactlyOnce::new("ask", "done");
    judge(once(), json!([["ask", 1], ["ask", 1], ["done", 1], ["ask", 1]]), &["proved"]);
    judge(once(), json!([["ask", 1], ["done", 1], ["done", 1]]), &["it with 0", "twice for 1"]);
    judge(once(), json!([["ask", 1], ["ask", 2], ["done", 1]]), &["it with 0", "`done` for 2"]);
    judge(once(), json!([["done", 1]]), &["it with 0", "with no `ask` before it"]);
}

#[test]
fn answered_pairs_by_value() {
    let answered = || Answered::new("ask", "tell");
    judge(answered(), json!([["ask", 1], ["tell", 1], ["tell", 1]]), &["proved"]);
    judge(answered(), json!([["ask", 1], ["tell", 2]]), &["it with 0", "`tell` for 1"]);
    judge(answered(), json!([["tell", 1], ["ask", 1]]), &["it with 0", "`tell` for 1"]);
}

#[test]
fn agreement_is_on_the_whole_or_for_each_key() {
    let (whole, keyed) = (|| Agreement::new("is"), || Agreement::per_key("is"));
    judge(whole(), json!([["is", 1], ["is", 1]]), &["proved"]);
    judge(
        whole(),
        json!([["is", null], ["is", 2]]),
        &["it with 0", "was null, and node now says 2"],
    );
    judge(keyed(), json!([["is", [1, "a"]], ["is", [2, "b"]], ["is", [1, "a"]]]), &["proved"]);
    judge(keyed(), json!([["is", [1, "a"]], ["is", [1, "b"]]]), &["it with 0", "for 1 was \"a\""]);
    judge(keyed(), json!([["is", 1]]), &["refused", "is not of the type asked for"]);
}

#[test]
fn a_misspelt_fact_proves_nothing() {
    let (facts, doubt) = (|| json!([["don", 1]]), &["undecided", "the fact `done`"]);
    judge(AtMostOnce::new("done"), facts(), doubt);
    judge(ExactlyOnce::new("ask", "done"), facts(), doubt);
    judge(Answered::new("done", "tell"), facts(), doubt);
    judge(Agreement::new("done"), facts(), doubt);
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Request { id: u32, operation: RegisterOperation<u8> },
    Response { id: u32, result: Option<u8> },
    Copy(u8),
}

/// Answers from its own copy, and tells its follower of a write without waiting.
struct Server {
    follower: Option<&'static str>,
}

impl Node for Server {
    type State = ();
    type Disk = Register<u8>;
    type Message = Message;

    fn on_message(&self, me: &mut Context<Self>, client: &str, message: Message) {
        match message {
            Message::Request { id, operation } => {
                let mut register = me.disk().clone();
                let result = register.apply(operation);
                me.store(register);
                me.send(client, ClientMessage::<(), _>::Response { id, result });
                if let (Write(value), Some(follower)) = (operation, self.follower) {
                    me.send(follower, Message::Copy(value));
                }
            }
            Message::Copy(value) => me.store(Register(Some(value))),
            Message::Response { .. } => {}
        }
    }
}

fn register(writer: Client, reader: Client) -> System {
    System::new("register")
        .node("leader", Server { follower: Some("follower") })
        .node("follower", Server { follower: None })
        .node("writer", writer)
        .node("reader", reader)
        .monitor("linearizable", Linearizable::new(Register::<u8>::default()))
        .monitor("answered", Answered::calls())
}

fn writes(value: u8) -> Client {
    Client::new("leader", [Write(value)])
}

fn reads(server: &str) -> Client {
    Client::new(server, [Read::<u8>])
}

#[test]
fn a_stale_read_is_caught_with_no_fault() {
    let (fresh, stale) =
        (register(writes(7), reads("leader")), register(writes(7), reads("follower")));
    expect(&Search::new(&fresh).max_faults(0), &["proved"]);
    expect(
        &Search::new(&stale),
        &["linearizable with 0", "reader's \"read\" gave null", "gives 7"],
    );
}

#[test]
fn a_history_in_which_no_operation_follows_another_clients_proves_nothing() {
    let alone = register(writes(7), Client::new("leader", [(); 0]));
    expect(&Search::new(&alone).max_faults(0), &["undecided", "after another client's has ended"]);
}

#[test]
fn only_a_retrying_client_is_answered_after_a_loss() {
    let once = register(writes(7), reads("leader"));
    expect(&Search::new(&once).kinds([FaultKind::Drop]), &["answered with 1", "`return` for"]);
    let retrying = register(writes(7).retrying(), reads("leader").retrying());
    expect(&Search::new(&retrying).max_faults(1), &["proved"]);
}

#[test]
fn a_client_carries_on_after_a_crash_and_is_owed_nothing_once_killed() {
    let system = register(writes(7), reads("leader"));
    let search = Search::new(&system).kinds([FaultKind::Crash, FaultKind::Kill]).max_faults(1);
    expect(&search.clone().nodes(["writer", "reader"]), &["proved"]);
    expect(&search.nodes(["leader"]), &["answered with 1"]);
}

#[test]
fn a_write_that_is_done_twice_is_not_linearizable() {
    let system = register(writes(7), Client::new("leader", [Read, Write(8), Read]));
    expect(&Search::new(&system).kinds([FaultKind::Duplicate]), &["linearizable with 1", "gave 7"]);
}

/// An operation, the places in a history of its call and its return, and what it gave.
#[derive(Clone, Copy)]
struct Span {
    operation: RegisterOperation<u8>,
    called: usize,
    returned: Option<(usize, Option<u8>)>,
}

/// Tries every order, straight from the definition. What has not returned may be left out.
fn has_an_order(spans: &[Span], register: &Register<u8>) -> bool {
    let can_be_first = |(place, first): (usize, &Span)| {
        let (mut rest, mut register) = (spans.to_vec(), register.clone());
        rest.remove(place);
        let result = register.apply(first.operation);
        first.returned.is_none_or(|(_, seen)| seen == result)
            && rest.iter().all(|other| other.returned.is_none_or(|(at, _)| at > first.called))
            && has_an_order(&rest, &register)
    };
    spans.iter().all(|span| span.returned.is_none()) || spans.iter().enumerate().any(can_be_first)
}

/// Plays a history to both checkers, and says whether it is linearizable. Each entry is a client, a
/// value, and whether the client gives up on an open operation or returns from it.
fn compare(history: &[(u8, Option<u8>, bool)]) -> bool {
    let system = System::new("history").monitor("it", Linearizable::new(Register::<u8>::default()));
    let tell = |state: Option<Json>, event| {
        let (state, disk) = (state.unwrap_or_default(), Json::default());
        system.answer_again(&[&Request { who: "it".into(), state, disk, event }]).unwrap().remove(0)
    };
    let (mut state, mut spans) = (tell(None, Event::Start).state, Vec::<Span>::new());
    let mut open = BTreeMap::<u8, usize>::new();
    for (at, &(client, value, gives_up)) in history.iter().enumerate() {
        let body = match open.remove(&client).filter(|_| !gives_up) {
            Some(span) => {
                let result = value.filter(|_| spans[span].operation == Read);
                spans[span].returned = Some((at, result));
                json!({ RETURN: result })
            }
            None => {
                let operation = value.map_or(Read, Write);
                open.insert(client, spans.len());
                spans.push(Span { operation, called: at, returned: None });
                json!({ CALL: operation })
            }
        };
        let (src, body) = (client.to_string().into(), Json::of(&body).unwrap());
        let reply = tell(state, Event::Fact { src, body });
        assert_eq!(
            reply.fail.is_none(),
            has_an_order(&spans, &Register(None)),
            "{history:?} at {at}"
        );
        if reply.fail.is_some() {
            return false;
        }
        state = reply.state;
    }
    true
}

#[test]
fn linearizability_agrees_with_trying_every_order() {
    let entry = (0..3_u8, proptest::option::of(0..2_u8), proptest::bool::weighted(0.1));
    let histories = proptest::collection::vec(entry, 6..14);
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let mut runner = proptest::test_runner::TestRunner::new(config);
    let mut draw = || histories.new_tree(&mut runner).unwrap().current();
    let passed = (0..400).filter(|_| compare(&draw())).count();
    assert!((50..350).contains(&passed), "{passed} of 400 passed: too few of one kind to compare");
}

#[test]
fn a_return_with_no_call_fails() {
    let monitor = Linearizable::new(Register::<u8>::default());
    judge(monitor, json!([[RETURN, 1]]), &["it with 0", "with no call open"]);
}
