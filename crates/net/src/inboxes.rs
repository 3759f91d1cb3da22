//! The signals that wait at ports.

use std::ops::Range;

use crewlab_experiment::Port;

use crate::network::Packet;

/// Every port of every cell. Port `p` of cell `c` is box `4 c + p`.
#[derive(Debug)]
pub(crate) struct Inboxes {
    /// One bit for each box, so that finding the unread signals skips the empty boxes.
    filled: Vec<u64>,
    count: usize,
    /// For each filled box, a position in `arrived`.
    positions: Vec<u16>,
    /// What was put in a box since all were last empty, taken or not.
    arrived: Vec<Packet>,
}

crewlab_world::clone_in_place!(Inboxes { filled, count, positions, arrived });

impl Inboxes {
    pub(crate) fn new(cells: usize, links: usize) -> Self {
        let (filled, positions) = (vec![0; (4 * cells).div_ceil(64)], vec![0; 4 * cells]);
        Self { filled, count: 0, positions, arrived: Vec::with_capacity(links) }
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Empties every box. Between two calls each link fills at most one, which keeps `positions`
    /// within 16 bits.
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        if std::mem::take(&mut self.count) > 0 {
            self.filled.fill(0);
        }
        self.arrived.clear();
    }

    /// Says whether the box had room.
    #[inline(always)]
    pub(crate) fn put(&mut self, cell: usize, port: Port, packet: Packet) -> bool {
        let at = 4 * cell + port.index();
        let (word, bit) = (&mut self.filled[at / 64], 1 << (at % 64));
        if *word & bit != 0 {
            return false;
        }
        *word |= bit;
        self.count += 1;
        self.positions[at] = self.arrived.len() as u16;
        self.arrived.push(packet);
        true
    }

    #[inline(always)]
    pub(crate) fn get(&self, cell: usize, port: Port) -> Option<&Packet> {
        let at = 4 * cell + port.index();
        if self.filled[at / 64] >> (at % 64) & 1 == 0 {
            return None;
        }
        self.arrived.get(usize::from(self.positions[at]))
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, cell: usize, port: Port) -> Option<Packet> {
        let (at, packet) = (4 * cell + port.index(), *self.get(cell, port)?);
        self.filled[at / 64] &= !(1 << (at % 64));
        self.count -= 1;
        Some(packet)
    }

    /// Reads the signal in a cell's first filled box, or else any signal.
    #[inline(always)]
    pub(crate) fn warm(&self, cell: usize) -> u16 {
        let filled = self.filled[cell / 16] >> (4 * cell % 64);
        let position = self.positions[4 * cell + filled.trailing_zeros() as usize % 4];
        let last = self.arrived.len().saturating_sub(1);
        self.arrived.get(last.min(position.into())).map_or(0, |packet| packet.link)
    }

    /// The first filled box of `cells`.
    #[inline(always)]
    pub(crate) fn first(&self, cells: Range<usize>) -> Option<(usize, Port)> {
        let (mut at, end) = (4 * cells.start, 4 * cells.end);
        while at < end {
            let word = self.filled[at / 64] >> (at % 64);
            if word != 0 {
                at += word.trailing_zeros() as usize;
                return (at < end).then_some((at / 4, Port::ALL[at % 4]));
            }
            at = (at / 64 + 1) * 64;
        }
        None
    }
}
