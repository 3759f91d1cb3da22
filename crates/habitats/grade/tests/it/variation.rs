//! Each verdict of the ark and bloom contracts fails on a case made to break it, and says why.

use crewlab_experiment::{Fault, LinkId, Names, Tick};
use crewlab_grade::{Grader, Mission};
use crewlab_worldfile::World;
use insta::assert_snapshot;

use crate::agreement::compare_run;
use crate::common::{failures, lines, verdicts, with_first_rule, world};

fn ark(changes: &str) -> World {
    world("ark/ark-carry", changes)
}

fn bloom(changes: &str) -> World {
    world("bloom/bloom-west", changes)
}

/// What each case fails. The naive grader must find the same.
fn told<const N: usize>(cases: [(&str, World); N]) -> String {
    let tell = |(name, world): (&str, World)| {
        eprintln!("{name}");
        compare_run(&world, &[], 50);
        let failed = failures(&world, &[]);
        assert!(!failed.is_empty(), "{name}");
        format!("# {name}\n{failed}")
    };
    cases.map(tell).join("\n")
}

#[test]
fn the_ark_crew_adds_every_pair_of_numbers() {
    let base = ark("ticks = 53\nbeacons.one.required_deliveries = 0");
    for (a, b, tap) in (0..512u16).map(|at| ((at % 16) as u8, (at / 16 % 16) as u8, at / 256 * 4)) {
        let mut experiment = base.experiment.to_experiment();
        for (at, spark) in experiment.sources[0].sparks.iter_mut().enumerate() {
            spark.bit = a >> at & 1 == 1;
        }
        experiment.sources[1].sparks[0].bit = (a + b) >> tap & 1 == 1;
        for cell in &mut experiment.cells {
            match &*base.names.of(cell.id) {
                "shifter" => cell.memory[0] = b,
                "selector" => cell.memory[2] = tap as u8,
                _ => {}
            }
        }
        let experiment = experiment.validate(crewlab_experiment::Limits::CREWLAB).unwrap();
        assert_eq!(failures(&base.clone().with_experiment(experiment), &[]), "", "{a} + {b}");
    }
}

#[test]
fn each_break_of_the_ark_has_its_own_reason() {
    let first = |cell, rule| with_first_rule(ark(""), cell, rule);
    let events = |more: &str| ark(&format!("events = '''\n52: enable valve gate\n{more}'''"));
    let cases = [
        ("the adder forgets its carry", first("adder", "when m0 is 1 do set m0 to 0")),
        ("the adder starts with a carry", ark("cells.adder.memory.carry = 1")),
        ("the adder sends unasked", first("adder", "when m3 is 0 do send 1 to 0 then set m3 to 1")),
        ("the shifter needs no clock", first("shifter", "do send 0 to 0")),
        (
            "the forwarder drops provenance",
            first("forwarder", "when message from 0 is 1 do send 1 to 0"),
        ),
        ("another is named the clock courier", ark("contract.clock_courier = 'relay'")),
        ("the sum is cut off", ark("links.sum.enabled = false")),
        (
            "the selector guesses early",
            first("selector", "when m3 is 0 do send 1 to 0 then set m3 to 1\ndo wait"),
        ),
        ("the keeper is never cut off", events("53: disable valve gate")),
        (
            "the keeper is cleared",
            events("48: disable link choice\n50: clear keeper\n53: disable valve gate"),
        ),
        ("the valve stays on", events("48: disable link choice")),
        (
            "the keeper routes by a message",
            first("keeper", "when m0 is 1 do route message from 0 through 30"),
        ),
        ("the keeper only remembers", first("keeper", "when m0 is 1 do wait")),
        ("the payload courier idles", first("payload-courier", "do wait")),
        ("another is named the payload courier", ark("contract.payload_courier = 'relay'")),
    ];
    assert_snapshot!(told(cases));
}

#[test]
fn each_break_of_a_bloom_has_its_own_reason() {
    let first = |cell, rule: &str| with_first_rule(bloom(""), cell, rule);
    let site = bloom("").names.resolve::<crewlab_experiment::BlueprintId>("scout-b").unwrap().0;
    let builder = |rule: &str| first("builder-b", &rule.replace("SITE", &site.to_string()));
    let cases = [
        ("no material", bloom("stocks.scrap-b.units = 0")),
        ("no edit", builder("when blueprint SITE is ready do activate SITE")),
        (
            "another rule is edited too",
            builder(
                "when blueprint SITE is ready and blueprint SITE has 1 edit do edit rule 4 of SITE from m0",
            ),
        ),
        ("twins", bloom("cells.builder-b.memory.way = 'left'")),
        ("another seed", bloom(&format!("contract.seed_hash = 'sha256:{:064}'", 0))),
        ("a third parcel", bloom("sources.home-b.sparks = '000'")),
        ("a report that outruns the loser", bloom("links.report-a.delay = 1")),
        (
            "the relay passes the message itself",
            first("relay", "when message from 0 do send message from 0 to 0"),
        ),
        ("the judge guesses", first("judge", "when m2 is 0 do set m2 to 1")),
        ("the judge thinks again", first("judge", "when m0 is 1 do set m2 to 2")),
        (
            "the judge orders early",
            first("judge", "when m2 is 1 and m0 is 0 do send 1 to 0 then set m0 to 1"),
        ),
        (
            "the judge orders both",
            first("judge", "when m0 is 1 and m3 is 0 do send 1 to 1 then set m3 to 1"),
        ),
        ("the gate comes too soon", bloom("contract.gate = 40")),
        ("the command is cut off", bloom("links.command-a.enabled = false")),
    ];
    assert_snapshot!(told(cases));
}

#[test]
fn a_prefix_says_how_each_verdict_stands() {
    let stands = |world, tick: Tick| lines(verdicts(&world, &[], tick));
    let flipped = |tick| Fault::Flip { link: LinkId(45), tick };
    let lost = lines(verdicts(&ark(""), &Vec::from_iter((0..20).map(flipped)), 24));
    assert_snapshot!(
        [stands(ark(""), 24), lost, stands(bloom(""), 20), stands(bloom(""), 90)].join("\n")
    );
}

#[test]
fn a_world_that_is_no_ark_or_bloom_is_refused() {
    let refusal = |world: &World, mission: Option<Mission>| {
        let mut contract = world.contract.clone();
        contract.mission = mission.unwrap_or(contract.mission);
        let error = Grader::new(&contract, &world.experiment, Names::default()).unwrap_err();
        format!("{}: {}", error.code, error.message)
    };
    let refusals = [
        refusal(&bloom(""), Mission::named("ark")),
        refusal(&ark(""), Mission::named("bloom")),
        refusal(
            &ark("contract = 'service'\nsources.operands.sparks = '11011'"),
            Mission::named("ark"),
        ),
        refusal(
            &ark("contract = 'service'\ncells.shifter.memory.number = 16"),
            Mission::named("ark"),
        ),
        refusal(&ark("contract = 'service'\ncells.selector.memory.tap = 2"), Mission::named("ark")),
    ];
    assert_snapshot!(refusals.join("\n"));
}
