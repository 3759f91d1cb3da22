//! Laws of the parser, the printer and the lints.

use crewlab_rules::{Place, Port, Program, Script, Senses, Slot};
use crewlab_source::Source;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const CONDITIONS: &[&str] = &[
    "carrying",
    "not carrying",
    "at source",
    "not at depot",
    "at receiver",
    "not at beacon",
    "message from p",
    "no message from p",
    "message from p is 1",
    "message from p is not s",
    "s is a",
    "s is not b",
    "n < 2",
    "n is 1 or 2",
];
const ACTIONS: &[&str] = &[
    "wait",
    "count n",
    "flip s then count n",
    "send s to p then reset n",
    "take p into s",
    "route message from p through 7",
    "move left then flip s",
    "build 3",
    "edit rule 32 of 3 from s",
    "gather from 9",
];
const WORDS: &str = "when do then and or not is every ticks using slot counter port to at : , = < 0 1 \
    3 33 256 m0 s n p a message from set count flip send take into blueprint ready facing north # \
    program é \n \n \n";

fn texts() -> impl Strategy<Value = String> {
    let line = (vec(select(CONDITIONS), 1..3), select(ACTIONS))
        .prop_map(|(when, action)| format!("when {} do {action}\n", when.join(" and ")));
    vec(line, 1..8)
        .prop_map(|lines| format!("slot s: a, b\ncounter n to 2\nport p\n{}", lines.concat()))
}

/// Everything that the conditions above can tell apart.
fn situations() -> Vec<Senses> {
    let mut all = vec![Senses::default()];
    let mut vary = |count: usize, set: fn(Senses, usize) -> Senses| {
        all = all.iter().flat_map(|&senses| (0..count).map(move |at| set(senses, at))).collect();
    };
    vary(2, |senses, at| senses.with_cargo(at == 1));
    vary(4, |senses, at| {
        senses.with_place([Place::Floor, Place::Source, Place::Depot, Place::Beacon][at])
    });
    vary(3, |senses, at| senses.with_message(Port::ALL[0], [None, Some(false), Some(true)][at]));
    vary(3, |senses, at| senses.with_memory(Slot::ALL[0], at as u8));
    vary(4, |senses, at| senses.with_memory(Slot::ALL[1], at as u8));
    all
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_read_or_refused(
        soup in vec(select(WORDS.split(' ').collect::<Vec<_>>()), 0..40),
        noise in vec(any::<char>(), 0..40),
    ) {
        for text in [soup.join(" "), String::from_iter(noise)] {
            if let Err(problems) = Script::parse_each(&Source::new("any.rules", text)) {
                prop_assert!(problems.0.iter().all(|problem| problem.place.is_some()));
            }
        }
    }

    #[test]
    fn what_is_printed_reads_back(text in texts()) {
        let Ok(script) = Script::parse(&Source::new("any.rules", text)) else { return Ok(()) };
        let program = script.program();
        prop_assert_eq!(&program.to_string().parse::<Program>().unwrap(), &program);
        let named = crate::script(&script.printer().program(&program));
        prop_assert_eq!((named.program(), named.vocabulary()), (program, script.vocabulary()));
    }

    #[test]
    fn a_rule_is_doubted_exactly_when_nothing_selects_it(text in texts()) {
        let Ok(program) = text.parse::<Program>() else { return Ok(()) };
        let select = |senses| program.select(senses, |_| None, |_| Ok::<(), ()>(())).unwrap();
        let selected: Vec<usize> = situations().into_iter().filter_map(select).collect();
        let dead: Vec<usize> = (0..program.rules().len()).filter(|at| !selected.contains(at)).collect();
        let doubted: Vec<usize> = program.warnings(None).into_iter().map(|(at, _)| at).collect();
        prop_assert_eq!(doubted, dead);
    }
}
