use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crewlab_experiment::FaultKind;
use crewlab_explore::{Limits, Shard};
use crewlab_habitat::Bounds;
use crewlab_search::{Budget, Checkpoint, Plan, Search};
use crewlab_source::{Diagnose, Source};

use crate::{ASKING, run, search, task};

const GOLDEN: &str = include_str!("golden/v1.json");

fn start(plan: &Plan, shard: Option<Shard>) -> Search {
    Search::new(task(ASKING), plan.clone(), shard).unwrap()
}

fn parse(text: &str) -> Result<Checkpoint, &'static str> {
    Checkpoint::parse(&Source::new("s.json", text)).map_err(|error| error.diagnostics()[0].code)
}

#[test]
fn neither_threads_nor_stops_change_the_bytes() {
    let (plan, budget) = (Plan::default(), Budget::default().evaluations(9_000));
    let straight = run(start(&plan, None), budget.clone().threads(1));

    // One stop is in the middle of a round, and the next is a Ctrl-C.
    let early = run(start(&plan, None), Budget::default().evaluations(1_234).threads(3));
    let mut resumed = start(&plan, None);
    resumed.resume(parse(&early.to_json()).unwrap()).unwrap();
    let flag = Arc::new(AtomicBool::new(false));
    let cancellable = budget.clone().limits(Limits::default().cancelled_by(flag.clone()));
    resumed.run(&cancellable, |_| flag.store(true, Ordering::Relaxed)).unwrap();
    assert!(resumed.evaluations() < 9_000);
    assert_eq!(run(resumed, budget.threads(2)).to_json(), straight.to_json());
}

#[test]
fn another_seed_takes_another_course() {
    let mut plan = Plan::default();
    let islands = |plan: &Plan| {
        search(ASKING, plan, 300).to_json().split_once("\"number\"").unwrap().1.to_owned()
    };
    let first = islands(&plan);
    plan.seed = 1;
    assert_ne!(islands(&plan), first);
}

#[test]
fn shards_merge_into_the_whole_search() {
    let mut plan = Plan::default();
    plan.islands = 3;
    let part =
        |number| run(start(&plan, Shard::new(number, 2)), Budget::default().evaluations(1_000));
    let (one, two) = (part(1), part(2));
    assert_eq!(
        Checkpoint::merge(vec![two.clone(), one.clone()]).unwrap(),
        search(ASKING, &plan, 1_000)
    );

    let refusal = |parts| Checkpoint::merge(parts).unwrap_err().to_string();
    assert!(refusal(vec![two.clone()]).contains("1/2 is missing"));
    assert!(refusal(vec![one.clone(), one.clone(), two]).contains("1/2 is given twice"));
    plan.seed = 1;
    assert!(refusal(vec![one, start(&plan, Shard::new(2, 2)).checkpoint()]).contains("differ"));
}

#[test]
fn the_first_format_still_opens_and_goes_on() {
    let golden = parse(GOLDEN).unwrap();
    let before = golden.findings();
    assert_eq!(golden.to_json(), GOLDEN);
    assert_eq!(golden.plan().tolerance, Some(Bounds::new([FaultKind::Drop], 1)));
    assert_eq!((before.evaluations, before.rows.len()), (100, 2));

    let mut resumed = start(golden.plan(), None);
    resumed.resume(golden).unwrap();
    let after = run(resumed, Budget::default().evaluations(200)).findings();
    assert_eq!(after.evaluations, 200);
    assert!(after.demanded().work.unwrap() <= before.demanded().work.unwrap());
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused() {
    let edited = |from: &str, to: &str| parse(&GOLDEN.replacen(from, to, 1));
    assert_eq!(edited("search-v1", "search-v2").unwrap_err(), "unsupported_version");
    assert_eq!(edited("\"islands\":1", "\"islands\":2").unwrap_err(), "corrupt_checkpoint");
    assert_eq!(edited("\"rounds\":1", "\"rounds\":7").unwrap_err(), "corrupt_checkpoint");
    assert_eq!(parse(&GOLDEN[..GOLDEN.len() / 2]).unwrap_err(), "invalid_input");

    let resume = |world: &str, checkpoint: Checkpoint| {
        let mut search = Search::new(task(world), checkpoint.plan().clone(), None).unwrap();
        search.resume(checkpoint).unwrap_err().diagnostics()[0].code
    };
    let boasting = edited("\"champion\":{\"work\":", "\"champion\":{\"work\":1").unwrap();
    assert_eq!(resume(ASKING, boasting), "corrupt_checkpoint");
    let longer = ASKING.replace("ticks = 12", "ticks = 13");
    assert_eq!(resume(&longer, parse(GOLDEN).unwrap()), "checkpoint_mismatch");
}
