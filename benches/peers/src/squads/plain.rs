//! The squads written by hand: no rules, no meter, no queue, and nothing that this crew never uses.

use crewlab_experiment::Tick;

use super::mark;

const SIDE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Floor,
    Source,
    Beacon,
}

#[derive(Clone, Copy)]
enum Role {
    Courier { step: isize, sparks_left: u32, carries: bool },
    Caller,
    Relay,
    Listener,
}

struct Cell {
    role: Role,
    tile: usize,
    memory: u8,
    /// For even ticks and odd ones.
    inbox: [Option<bool>; 2],
}

pub struct Crew {
    cells: Vec<Cell>,
    /// Tiles go row by row, inside a border that is taken.
    stride: usize,
    ground: Vec<Ground>,
    taken: Vec<bool>,
    delivered: u64,
}

impl Crew {
    pub fn new(cells: u16, ticks: Tick) -> Self {
        let squads = usize::from(cells).div_ceil(5);
        let columns = (squads - 1).isqrt() + 1;
        let (stride, rows) = (columns * SIDE + 1, squads.div_ceil(columns) * SIDE + 1);
        let taken = (0..stride * rows).map(|tile| tile < stride || tile % stride == 0).collect();
        let mut crew = Self {
            cells: Vec::new(),
            stride,
            ground: vec![Ground::Floor; stride * rows],
            taken,
            delivered: 0,
        };
        let sparks_left = (ticks / 10 + 1).min(500_000 / squads as u32);
        for squad in 0..squads {
            let corner = (squad / columns * SIDE + 1) * stride + squad % columns * SIDE + 1;
            for (source, step) in [(corner + 2 * stride, 1), (corner + 2, stride)] {
                (crew.ground[source], crew.ground[source + 4 * step]) =
                    (Ground::Source, Ground::Beacon);
                crew.taken[source + 5 * step] = true;
                crew.add(
                    Role::Courier { step: step as isize, sparks_left, carries: false },
                    source,
                    cells,
                );
            }
            for (role, offset) in
                [(Role::Caller, 0), (Role::Relay, 1), (Role::Listener, stride + 1)]
            {
                crew.add(role, corner + offset, cells);
            }
        }
        crew
    }

    fn add(&mut self, role: Role, tile: usize, cells_max: u16) {
        if self.cells.len() < cells_max.into() {
            self.cells.push(Cell { role, tile, memory: 0, inbox: [None; 2] });
            self.taken[tile] = true;
        }
    }

    #[inline]
    pub fn act(&mut self, id: u16, tick: Tick) {
        let (id, now) = (usize::from(id), tick as usize % 2);
        let cell = &mut self.cells[id];
        let said = match &mut cell.role {
            Role::Courier { step, sparks_left, carries } => {
                match (self.ground[cell.tile], *carries) {
                    (Ground::Source, false) if *sparks_left == 0 => {}
                    (Ground::Source, false) => (*sparks_left, *carries) = (*sparks_left - 1, true),
                    (Ground::Beacon, true) => {
                        (self.delivered, *carries) = (self.delivered + 1, false)
                    }
                    _ => {
                        let way = if self.taken[cell.tile.wrapping_add_signed(*step)] {
                            -*step
                        } else {
                            *step
                        };
                        let next = cell.tile.wrapping_add_signed(way);
                        if !self.taken[next] {
                            (self.taken[cell.tile], self.taken[next]) = (false, true);
                            (cell.tile, *step) = (next, way);
                        }
                    }
                }
                return;
            }
            Role::Caller => {
                cell.memory ^= 1;
                Some(cell.memory == 0)
            }
            Role::Relay => cell.inbox[now].take(),
            Role::Listener => {
                cell.memory = cell.inbox[now].take().map_or(cell.memory, u8::from);
                return;
            }
        };
        if let Some(next) = self.cells.get_mut(id + 1) {
            next.inbox[1 - now] = said;
        }
    }

    pub fn answer(&self) -> u64 {
        let marks = (0..).zip(&self.cells).map(|(id, cell)| {
            let position =
                ((cell.tile % self.stride - 1) as u16, (cell.tile / self.stride - 1) as u16);
            mark(
                id,
                position,
                cell.memory,
                matches!(cell.role, Role::Courier { carries: true, .. }),
            )
        });
        marks.sum::<u64>() + 1_000_003 * self.delivered
    }
}
