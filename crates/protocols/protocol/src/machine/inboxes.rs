//! The messages in flight to one node, with a number for each distinct set of them.

use hashbrown::HashMap;

use crate::{Hasher, Set};

/// A message in flight: its sender in the top six bits, then its number, then whether it is late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Packet(u32);

const SENDER_SHIFT: u32 = 26;

/// How many distinct messages a [`Packet`] can tell apart.
pub(crate) const MESSAGES_MAX: usize = 1 << (SENDER_SHIFT - 1);

impl Packet {
    pub(crate) fn new(sender: usize, message: usize) -> Self {
        Self((sender as u32) << SENDER_SHIFT | (message as u32) << 1)
    }

    pub(crate) fn sender(self) -> usize {
        (self.0 >> SENDER_SHIFT) as usize
    }

    pub(crate) fn message(self) -> usize {
        (self.0 >> 1) as usize % MESSAGES_MAX
    }

    pub(crate) fn is_late(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn late_if(self, late: bool) -> Self {
        Self(self.0 | u32::from(late))
    }
}

/// A change to an inbox. All but `Add` and `Sever` name a packet that is ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edit {
    Add(Packet),
    Remove(Packet),
    /// It becomes late, and on a fifo network so do those behind it.
    Delay(Packet),
    /// It alone becomes late.
    Linger(Packet),
    /// All from this set of nodes vanishes.
    Sever(u32),
}

impl Edit {
    /// The edit and the inbox that it is made to, as one word.
    #[inline]
    fn key(self, inbox: u32) -> u64 {
        let (kind, what) = match self {
            Self::Add(packet) => (0, packet.0),
            Self::Remove(packet) => (1, packet.0),
            Self::Delay(packet) => (2, packet.0),
            Self::Linger(packet) => (3, packet.0),
            Self::Sever(senders) => (4, senders),
        };
        u64::from(inbox) << 35 | kind << 32 | u64::from(what)
    }
}

/// The inboxes that one node has had. Each is sorted by sender, and then by age on a fifo network
/// and by number on an unordered one. Number 0 is the empty one.
pub(crate) struct Inboxes {
    /// Two packets in a row are both ready if they differ above this bit.
    queue_shift: u32,
    contents: Set<Box<[Packet]>>,
    edits: HashMap<u64, u32, Hasher>,
    packets: usize,
}

impl Inboxes {
    pub(crate) fn new(is_fifo: bool) -> Self {
        Self {
            queue_shift: if is_fifo { SENDER_SHIFT } else { 0 },
            contents: [Box::default()].into_iter().collect(),
            edits: HashMap::default(),
            packets: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.contents.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        64 * self.contents.len() + 4 * self.packets + 32 * self.edits.len()
    }

    #[inline]
    pub(crate) fn packets(&self, inbox: u32) -> &[Packet] {
        &self.contents[inbox as usize]
    }

    /// The distinct packets that may arrive next.
    #[inline]
    pub(crate) fn ready(&self, inbox: u32) -> impl Iterator<Item = Packet> {
        let mut last = None;
        let starts_queue = move |packet: &Packet| {
            let queue = packet.0 >> self.queue_shift;
            last.replace(queue) != Some(queue)
        };
        self.packets(inbox).iter().copied().filter(starts_queue)
    }

    /// The inbox after `edit`, if that has been worked out.
    #[inline]
    pub(crate) fn edited(&self, inbox: u32, edit: Edit) -> Option<u32> {
        self.edits.get(&edit.key(inbox)).copied()
    }

    /// Works out the inbox after `edit`.
    pub(crate) fn learn(&mut self, inbox: u32, edit: Edit) {
        if self.edited(inbox, edit).is_some() {
            return;
        }
        let mut packets = Vec::with_capacity(self.packets(inbox).len() + 1);
        packets.extend_from_slice(self.packets(inbox));
        let place = |packets: &[Packet], ready| {
            packets.iter().position(|packet| *packet == ready).expect("a ready packet is there")
        };
        match edit {
            Edit::Add(packet) => packets.push(packet),
            Edit::Remove(packet) => drop(packets.remove(place(&packets, packet))),
            Edit::Delay(first) if self.queue_shift > 0 => {
                for packet in &mut packets {
                    *packet = packet.late_if(packet.sender() == first.sender());
                }
            }
            Edit::Delay(packet) | Edit::Linger(packet) => {
                let place = place(&packets, packet);
                packets[place] = packet.late_if(true);
            }
            Edit::Sever(senders) => {
                packets.retain(|packet| u64::from(senders) >> packet.sender() & 1 == 0)
            }
        }
        let after = self.number(packets);
        self.edits.insert(edit.key(inbox), after);
    }

    /// The number of the inbox that holds `packets`, which are in order of age.
    pub(crate) fn number(&mut self, mut packets: Vec<Packet>) -> u32 {
        packets.sort_by_key(|packet| packet.0 >> self.queue_shift);
        let number = self.contents.get_index_of(&packets[..]).unwrap_or_else(|| {
            self.packets += packets.len();
            self.contents.insert_full(packets.into()).0
        });
        number as u32
    }
}
