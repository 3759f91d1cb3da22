//! The signals that wait at ports.

use std::ops::Range;

use crewlab_experiment::Port;
use prefetch_index::prefetch_index;

use crate::packet::Packet;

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
    pub(crate) fn put(&mut self, cell: usize, port: Port, packet: &Packet) -> bool {
        let at = 4 * cell + port.index();
        let (word, bit) = (&mut self.filled[at / 64], 1 << (at % 64));
        if *word & bit != 0 {
            return false;
        }
        *word |= bit;
        self.count += 1;
        self.positions[at] = self.arrived.len() as u16;
        self.arrived.extend_from_slice(std::slice::from_ref(packet));
        true
    }

    #[inline(always)]
    pub(crate) fn get(&self, cell: usize, port: Port) -> Option<&Packet> {
        let at = 4 * cell + port.index();
        (self.filled[at / 64] >> (at % 64) & 1 == 1).then(|| self.packet(at))
    }

    /// The packet of a filled box. It has no way to panic, so it costs nothing if it is not read.
    #[inline(always)]
    fn packet(&self, at: usize) -> &Packet {
        let position = self.positions.get(at).map_or(0, |&position| position.into());
        self.arrived.get(position).unwrap_or(&Packet::BLANK)
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, cell: usize, port: Port) -> Option<Packet> {
        let (at, packet) = (4 * cell + port.index(), *self.get(cell, port)?);
        self.filled[at / 64] ^= 1 << (at % 64);
        self.count -= 1;
        Some(packet)
    }

    /// Empties up to `most` of the boxes of `cells`, in order, and says how many it did.
    #[inline(always)]
    pub(crate) fn drain(
        &mut self,
        cells: Range<usize>,
        most: u64,
        mut each: impl FnMut(usize, Port, &Packet),
    ) -> u64 {
        let (boxes, mut drained) = (4 * cells.start..4 * cells.end, 0);
        for word in boxes.start / 64..boxes.end.div_ceil(64) {
            let mut filled = self.filled[word];
            while filled != 0 && drained < most {
                let at = 64 * word + filled.trailing_zeros() as usize;
                filled &= filled - 1;
                if boxes.contains(&at) {
                    self.filled[word] ^= 1 << (at % 64);
                    drained += 1;
                    each(at / 4, Port::ALL[at % 4], self.packet(at));
                }
            }
        }
        self.count -= drained as usize;
        drained
    }

    #[inline(always)]
    pub(crate) fn prefetch_boxes(&self, cell: usize) {
        prefetch_index(&self.positions, 4 * cell);
        prefetch_index(&self.filled, cell / 16);
    }

    #[inline(always)]
    pub(crate) fn prefetch_packet(&self, cell: usize, port: Port) {
        let position = usize::from(self.positions[4 * cell + port.index()]);
        // A packet may end in the line where the next one starts.
        prefetch_index(&self.arrived, position);
        prefetch_index(&self.arrived, position + 1);
    }
}
