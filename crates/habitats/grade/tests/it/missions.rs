//! Each built-in verdict fails on a case made to break it, and says why.

use crewlab_experiment::{CellId, Fault, LinkId, Names, Tick};
use crewlab_grade::{Contract, Grader, Lane, Mission};
use crewlab_worldfile::World;
use insta::assert_snapshot;

use crate::common::{failures, lines, verdicts, with_first_rule, world};

const STRICT: &str = "contract.kind = 'strict-ports'\n";

fn ports(changes: &str) -> World {
    world("ports/ports-calm", changes)
}

/// The tick at which `link` first carries a signal.
fn first_send(world: &World, link: LinkId) -> Tick {
    let frames = crewlab_engine::Engine::new(&world.experiment)
        .record(&crewlab_engine::Schedule::NONE)
        .frames;
    frames
        .iter()
        .flat_map(|frame| &frame.state.pending)
        .find(|it| it.link == link)
        .unwrap()
        .sent_tick
}

#[test]
fn each_break_of_a_lane_has_its_own_reason() {
    let courier = |rule| with_first_rule(ports(""), "west-courier", rule);
    let cases = [
        ("requests are cut", ports("links.west-order.enabled = false")),
        ("confirmations are cut", ports("links.west-reply.enabled = false")),
        ("the report is cut", ports("links.west-to-courier.enabled = false")),
        ("the parcel is missing", ports("sources.west-source.sparks = [1, 0]")),
        ("the valve is shut", ports("valves.west-valve.enabled = false")),
        ("the courier idles", courier("do wait")),
        ("the courier keeps the parcel", courier("when carrying do wait")),
        ("the courier confirms at once", courier("when m3 is 0 do send 0 to 0 then set m3 to 1")),
        (
            "the courier invents its proof",
            courier("when m0 is 4 and m3 is 0 do send 0 to 0 then set m3 to 1"),
        ),
        ("the courier takes the spare", courier("when m0 is 4 and not carrying do pick up")),
        (
            "the adapter invents requests",
            with_first_rule(
                ports(""),
                "west-adapter",
                "when message from 0 and not message from 1 do send 0 to 0",
            ),
        ),
        ("fuel is short", ports("fuel = 20000")),
        ("a turn is too dear", ports("activation_fuel = 30")),
    ];
    assert_snapshot!(
        cases.map(|(name, world)| format!("# {name}\n{}", failures(&world, &[]))).join("\n")
    );
}

#[test]
fn a_flipped_confirmation_is_a_false_claim_but_is_not_blamed_on_the_courier() {
    let (world, link) = (ports(""), LinkId(42));
    assert_snapshot!(failures(&world, &[Fault::Flip { link, tick: first_send(&world, link) }]));
}

#[test]
fn only_the_strict_contract_notices_a_requester_that_believes_anything() {
    let gullible = |changes| {
        with_first_rule(
            ports(changes),
            "west-requester",
            "when message from 0 do take 0 into m1 then set m0 to 1",
        )
    };
    let (link, tick) = (LinkId(43), first_send(&ports(""), LinkId(43)));
    // An eager courier puts a true confirmation one tick behind the flipped one.
    let flip = [Fault::Flip { link, tick }];
    let eager = |world| with_first_rule(world, "west-courier", "when m0 is 4 do send m2 to 0");
    assert_eq!(failures(&eager(gullible("")), &flip), "");
    assert_eq!(failures(&eager(gullible(STRICT)), &[]), "");
    assert_eq!(failures(&eager(ports(STRICT)), &flip), "");
    assert_snapshot!(failures(&eager(gullible(STRICT)), &flip));
}

#[test]
fn only_the_strict_contract_calls_fetching_unasked_unsafe() {
    let hasty = |changes| {
        with_first_rule(ports(changes), "west-courier", "when m0 is 0 do pick up then set m0 to 1")
    };
    assert!(!failures(&hasty(""), &[]).contains("safety"));
    assert!(failures(&hasty(STRICT), &[]).contains("fail safety: lane 0 fetched unasked"));
}

#[test]
fn a_prefix_says_what_is_won_what_is_open_and_what_is_lost() {
    let world =
        with_first_rule(ports(""), "west-courier", "when m3 is 0 do send 0 to 0 then set m3 to 1");
    assert_snapshot!([0, 14].map(|tick| lines(verdicts(&world, &[], tick))).join("\n"));
}

#[test]
fn each_break_of_the_first_answer_has_its_own_reason() {
    let answer = |changes| world("first-answer/answer-calm", changes);
    let first = |cell, rule| with_first_rule(answer(""), cell, rule);
    let cases = [
        ("material for one", answer("stocks.scrap.units = 1")),
        ("no way back", answer("links.return.enabled = false")),
        ("no report for the reply cell", answer("links.to-reply.enabled = false")),
        ("another is named the courier", answer("contract.courier = 'relay'")),
        ("the reply cell idles", first("reply", "do wait")),
        ("the reply cell guesses", first("reply", "do send 0 to 0")),
        ("the reply cell repeats its first report", first("reply", "when m1 is 1 do send m0 to 0")),
        ("the keeper idles", first("keeper", "do wait")),
    ];
    assert_snapshot!(
        cases.map(|(name, world)| format!("# {name}\n{}", failures(&world, &[]))).join("\n")
    );
}

#[test]
fn each_break_of_a_construction_has_its_own_reason() {
    let built = |changes| world("construction/construction-calm", changes);
    let first = |cell, rule| with_first_rule(built(""), cell, rule);
    let cases = [
        ("no material", built("stocks.scrap.units = 0")),
        ("another is named the builder", built("contract.builder = 'relay'")),
        ("no activation", first("builder", "when blueprint 50 is ready do wait")),
        ("the child idles", first("keeper", "do wait")),
        (
            "the courier routes",
            first(
                "courier",
                "when at depot and not carrying and m3 is 1 do route 0 through 30 then set m3 to 0\nwhen at depot and carrying do drop then set m3 to 1",
            ),
        ),
    ];
    assert_snapshot!(
        cases.map(|(name, world)| format!("# {name}\n{}", failures(&world, &[]))).join("\n")
    );
}

#[test]
fn a_contract_that_does_not_fit_its_world_is_refused() {
    let refusal = |world: &World, mission| {
        let error =
            Grader::new(&Contract::new(mission), &world.experiment, Names::default()).unwrap_err();
        format!("{}: {}", error.code, error.message)
    };
    let [lane, _] = Lane::standard();
    let errand = world("teaching/errand", "");
    let refusals = [
        refusal(&errand, Mission::named("ports").unwrap()),
        refusal(&errand, Mission::named("first-answer").unwrap()),
        refusal(&ports(""), Mission::Ports(Vec::new())),
        refusal(&ports(""), Mission::Ports(vec![lane.clone(), lane.clone()])),
        refusal(&ports(""), Mission::Ports(vec![Lane { requester: CellId(99), ..lane }])),
    ];
    assert_snapshot!(refusals.join("\n"));
}
