use crewlab_explore::{Conclusion, Explorer, Limits, Sampling};

use crate::automaton::Plain;

/// A thousand messages. Losing one opens a fault on its retry, and losing three in a row is fatal.
const RETRIES: Plain = Plain {
    breaks: |lost| {
        lost.iter().any(|first| lost.contains(&(first + 1000)) && lost.contains(&(first + 2000)))
    },
    open: |lost| (0..1000).chain(lost.iter().map(|fault| fault + 1000)).collect(),
};

#[test]
fn guidance_follows_retries_that_random_draws_miss() {
    let explorer = Explorer::new(&RETRIES).max_faults(3).counterexamples(1);
    let random = explorer.sample(Sampling::random(7, 200)).unwrap();
    assert_eq!((random.result, random.runs), (Conclusion::Undecided, Some(201)));
    let guided = explorer.sample(Sampling::guided(7, 200)).unwrap();
    assert_eq!(guided.counterexamples[0].schedule.len(), 3);
}

#[test]
fn the_seed_alone_decides_the_draws() {
    let model = Plain { breaks: |lost| lost.iter().any(|fault| fault % 9 == 8), ..RETRIES };
    let on = |threads, seed| {
        let explorer = Explorer::new(&model).all(true).limits(Limits::default().threads(threads));
        explorer.sample(Sampling::random(seed, 300)).unwrap()
    };
    assert_eq!(on(1, 1), on(3, 1));
    assert_ne!(on(1, 1), on(1, 2));
}
