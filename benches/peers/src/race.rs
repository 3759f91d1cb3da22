//! Timing two sides of one job, and printing their ratio.

use std::hint::black_box;
use std::sync::Once;
use std::time::Instant;

use crate::Result;

/// One side doing the job once.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    /// A digest of what it found. The sides must agree.
    pub answer: u64,
}

/// Times `job`, which gives its answer.
#[expect(clippy::disallowed_methods, reason = "a benchmark measures time")]
pub fn timed(job: impl FnOnce() -> u64) -> Result<Sample> {
    let start = Instant::now();
    let answer = black_box(job());
    Ok(Sample { seconds: start.elapsed().as_secs_f64(), answer })
}

/// One row of the table.
pub struct Race<'a> {
    pub work: &'a str,
    pub peer: &'a str,
    /// How many units one sample holds, and what to call one.
    pub units: (u64, &'a str),
    /// The least ratio of our speed to the peer's that is aimed at.
    pub target: Option<f64>,
    pub rounds: usize,
}

fn print_head() {
    println!("| Work | Peer | Ours | Theirs | Our speed / theirs (range) | Target |");
    println!("|---|---|---|---|---|---|");
}

impl Race<'_> {
    /// The sides take turns, after one round to warm up, so that a busy moment slows both. Each
    /// figure is the median over the rounds.
    pub fn run(
        &self,
        mut ours: impl FnMut() -> Result<Sample>,
        mut theirs: impl FnMut() -> Result<Sample>,
    ) -> Result {
        let Self { work, peer, units: (units, unit), target, rounds } = *self;
        static HEAD: Once = Once::new();
        HEAD.call_once(print_head);
        let mut seconds = Vec::new();
        for _ in 0..=rounds {
            let (ours, theirs) = (ours()?, theirs()?);
            if ours.answer != theirs.answer {
                return Err(format!(
                    "{work}: we found {}, and {peer} found {}",
                    ours.answer, theirs.answer
                )
                .into());
            }
            seconds.push((ours.seconds, theirs.seconds));
        }
        let spread = |figure: fn(&(f64, f64)) -> f64| {
            let mut figures: Vec<f64> = seconds[1..].iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            [figures[0], figures[rounds / 2], figures[rounds - 1]]
        };
        let each = |[_, median, _]: [f64; 3]| duration(median / units as f64);
        let (ours, theirs) = (each(spread(|round| round.0)), each(spread(|round| round.1)));
        let [least, ratio, most] = spread(|round| round.1 / round.0);
        let verdict = target.map_or("none".to_owned(), |target| {
            format!("{target}: {}", if ratio >= target { "met" } else { "MISSED" })
        });
        println!(
            "| {work} | {peer} | {ours}/{unit} | {theirs} | {ratio:.2} ({least:.2} to {most:.2}) | {verdict} |"
        );
        Ok(())
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.1} ms", seconds * 1e3),
    }
}
