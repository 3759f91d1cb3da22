//! How time and memory grow with the number of pawns, over 10,000 ticks of steady work.

use std::fmt::Write;
use std::time::Duration;

use crewlab_colony::Colony;
use crewlab_model::{Chain, Model, Outcome, Report};
use crewlab_source::Source;
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const TICKS: u64 = 10_000;
const ROOMS_ACROSS: usize = 5;
const PAWNS_IN_A_ROOM: usize = 4;

/// Its doors join it to its neighbours, and its wall makes every trip need a search.
const ROOM: [&str; 7] = [
    "#######.########",
    "#F.B....#.......",
    "#.......#.......",
    "........#.......",
    "#.......#.......",
    "#...............",
    "#...............",
];

/// Rooms of four pawns who share a stack and two cells, and can see into the rooms around.
fn file(pawns: usize) -> Result<String, std::fmt::Error> {
    let rooms = pawns / PAWNS_IN_A_ROOM;
    let rows =
        ROOM.map(|row| row.repeat(ROOMS_ACROSS) + "\n").concat().repeat(rooms / ROOMS_ACROSS);
    let mut text = format!("ticks = {TICKS}\nmap = '''\n{rows}'''\n");
    text += "limits = { calls_max = 1000000000 }\nplanner = { automatic = true, sight = 20 }\n";
    for room in 0..rooms {
        let (x, y) = (room % ROOMS_ACROSS * ROOM[0].len(), room / ROOMS_ACROSS * ROOM.len());
        let at = |right, down| format!("at = [{}, {}]", x + right, y + down);
        writeln!(
            text,
            "[[stacks]]\nname = 'ore-{room}'\nitem = 'ore'\n{}\nquantity = 60000",
            at(5, 2)
        )?;
        writeln!(text, "[[stockpiles]]\nname = 'bin-{room}'\nitem = 'ore'\n{}", at(11, 1))?;
        writeln!(text, "size = [2, 1]\ncapacity = 30000")?;
        for pawn in 0..PAWNS_IN_A_ROOM {
            writeln!(text, "[[pawns]]\nname = 'p-{room}-{pawn}'\n{}", at(2 + pawn, 4))?;
            writeln!(text, "trips_max = {}\nfood = {}", 1 + pawn, 70 + 10 * pawn)?;
        }
    }
    Ok(text)
}

/// All that issuing a receipt takes: reading the file, running, monitoring and hashing.
fn run(text: &str) -> Report {
    let colony = Colony::parse(&Source::new("scale.toml", text)).expect("the file is valid");
    colony.run(&[], &mut Chain::new(TICKS)).expect("there is no fault to reject")
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("colony");
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_millis(100));
    for pawns in [100, 1_000] {
        let text = file(pawns).expect("a string takes any text");
        let memory = allocation_counter::measure(|| {
            let report = run(&text);
            assert_eq!(report.outcome(), Outcome::Pass, "{report:?}");
            println!("{pawns} pawns: {:?}", report.costs);
        });
        println!("{pawns} pawns: {} KiB of heap at most", memory.bytes_max / 1024);
        group.throughput(Throughput::Elements(pawns as u64 * TICKS));
        group.bench_function(BenchmarkId::from_parameter(pawns), |bencher| {
            bencher.iter(|| run(&text))
        });
    }
    group.finish();
}
