//! Couriers and relays: the squads of `crewlab_testkit::crews::squads`.

#[cfg(feature = "krabmaga")]
mod krab;
mod plain;

use std::process::{Command, Stdio};

use crewlab_engine::{ActivationOrder, Engine, Schedule, activation_key};
use crewlab_experiment::{CellId, Limits, Tick};
use crewlab_testkit::crews::squads;

use self::plain::Crew;
use crate::Result;
use crate::race::{Race, Sample, timed};

const SEED: u64 = 1;

/// Cells and ticks. Runs this long keep no timetable, so we too sort in every tick.
const SIZES: [(u16, Tick); 2] = [(10, 100_000), (4096, 250)];

/// One cell's part of the answer.
fn mark(id: u16, (x, y): (u16, u16), memory: u8, carries: bool) -> u64 {
    (u64::from(id) + 1)
        * (u64::from(x) + 7 * u64::from(y) + 31 * u64::from(memory) + 67 * u64::from(carries))
}

fn ours(engine: &Engine) -> Result<Sample> {
    timed(|| {
        let end = engine.run(&Schedule::NONE, &mut ());
        let marks = engine.view(&end).cells().map(|cell| {
            mark(
                cell.id().0,
                (cell.position().x, cell.position().y),
                cell.memory()[0],
                cell.cargo().is_some(),
            )
        });
        marks.sum::<u64>() + 1_000_003 * engine.view(&end).deliveries().len() as u64
    })
}

/// Races each size, for `1 / shortening` of its ticks.
fn race(
    peer: &str,
    target: Option<f64>,
    shortening: u32,
    theirs: impl Fn(u16, Tick) -> Result<Sample>,
) -> Result {
    for (cells, ticks) in SIZES {
        let ticks = ticks / shortening;
        let engine = Engine::new(&squads(cells, ticks).validate(Limits::CREWLAB)?);
        let units = (u64::from(cells) * u64::from(ticks), "activation");
        let (work, rounds) =
            (format!("Couriers and relays, {cells} cells"), if shortening > 1 { 5 } else { 15 });
        Race { work: &work, peer, units, target, rounds }
            .run(|| ours(&engine), || theirs(cells, ticks))?;
    }
    Ok(())
}

pub fn against_plain_rust() -> Result {
    race("plain Rust", Some(0.5), 1, |cells, ticks| {
        timed(|| {
            let (mut crew, mut order) = (Crew::new(cells, ticks), Vec::new());
            for tick in 1..=ticks {
                order.clear();
                order.extend((0..cells).map(|id| (activation_key(SEED, tick, CellId(id)), id)));
                order.sort_unstable_by_key(|&(key, _)| key);
                order.iter().for_each(|&(_, id)| crew.act(id, tick));
            }
            crew.answer()
        })
    })?;
    race("plain Rust with our sort", None, 1, |cells, ticks| {
        timed(|| {
            let (mut crew, mut order) = (Crew::new(cells, ticks), ActivationOrder::default());
            for tick in 1..=ticks {
                let order = order.sort(SEED, tick, (0..cells).map(CellId));
                order.iter().for_each(|&id| crew.act(id, tick));
            }
            crew.answer()
        })
    })
}

/// The peer is ourselves: as many activations, in worlds a sixty-fifth of the size.
pub fn against_a_small_crew() -> Result {
    const TICKS: Tick = 128;
    let load = |cells| squads(cells, TICKS).validate(Limits::CREWLAB).map(|it| Engine::new(&it));
    let (large, small) = (load(65_000)?, load(1000)?);
    let activations = |engine: &Engine| {
        let end = engine.run(&Schedule::NONE, &mut ());
        engine.view(&end).costs().scheduling - u64::from(TICKS)
    };
    let race = Race {
        work: "Couriers and relays, 65000 cells",
        peer: "ourselves at 1000 cells",
        units: (65_000 * u64::from(TICKS), "activation"),
        target: Some(0.5),
        rounds: 15,
    };
    race.run(
        || timed(|| activations(&large)),
        || timed(|| (0..65).map(|_| activations(&small)).sum()),
    )
}

#[cfg(feature = "krabmaga")]
pub fn against_krabmaga() -> Result {
    race("krABMaga", Some(2.0), 1, |cells, ticks| timed(|| krab::run(cells, ticks)))
}

/// The script times itself, so that starting Python does not count.
pub fn against_mesa() -> Result {
    let python =
        std::env::var_os("CREWLAB_PYTHON").ok_or("run this through `cargo xtask bench`")?;
    let mesa = |ordering: &str, cells: u16, ticks: Tick| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/mesa/squads.py");
        let arguments = [script, &cells.to_string(), &ticks.to_string(), ordering];
        let printed =
            Command::new(&python).args(arguments).stderr(Stdio::inherit()).output()?.stdout;
        let (seconds, answer) =
            str::from_utf8(&printed)?.trim().split_once(' ').ok_or("Mesa failed")?;
        Ok(Sample { seconds: seconds.parse()?, answer: answer.parse()? })
    };
    race("Mesa", Some(30.0), 10, |cells, ticks| mesa("sort", cells, ticks))?;
    race("Mesa, given the order", None, 10, |cells, ticks| mesa("given", cells, ticks))
}
