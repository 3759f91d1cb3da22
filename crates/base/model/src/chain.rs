//! A running hash of a run's events, sampled at a few instants.

use crate::Digest;

/// Part of the format of receipts.
const POINTS_MAX: usize = 32;
/// BLAKE3 only reaches its vector speed on inputs of many kibibytes.
const BUFFER_BYTES: usize = 16 * 1024;

/// The hash of everything recorded up to and including one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChainPoint {
    /// The last instant covered.
    pub through: u64,
    /// The BLAKE3 hash of all bytes recorded by then.
    pub digest: Digest,
}

/// Where a run writes its events, so that a replay can say where it first differs.
///
/// Time up to the horizon is cut into at most 32 equal stretches, and
/// the hash so far is kept at the end of each. Memory does not grow with the run. The bytes that a
/// model records are part of its receipts' format: they must never change.
#[derive(Debug)]
pub struct Chain(Option<Box<Recording>>);

#[derive(Debug)]
struct Recording {
    horizon: u64,
    stride: u64,
    /// The end of the stretch being recorded.
    through: u64,
    buffer: Vec<u8>,
    hasher: blake3::Hasher,
    points: Vec<ChainPoint>,
}

impl Chain {
    /// A chain for a run whose last instant is `horizon`.
    pub fn new(horizon: u64) -> Self {
        let stride = horizon.div_ceil(POINTS_MAX as u64).max(1);
        Self(Some(Box::new(Recording {
            horizon,
            stride,
            through: stride.min(horizon),
            buffer: Vec::with_capacity(2 * BUFFER_BYTES),
            hasher: blake3::Hasher::new(),
            points: Vec::with_capacity(POINTS_MAX),
        })))
    }

    /// A chain that keeps nothing, for runs that need no receipt.
    pub const fn off() -> Self {
        Self(None)
    }

    /// Whether recording has any effect. Ask before spending time on encoding.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Appends an event that happened at `instant`. Record in order of time; an event that comes
    /// out of order, or past the horizon, joins the stretch that is open.
    #[inline]
    pub fn record(&mut self, instant: u64, bytes: &[u8]) {
        let Some(recording) = &mut self.0 else { return };
        while instant > recording.through && recording.through < recording.horizon {
            recording.close_stretch();
        }
        recording.buffer.extend_from_slice(bytes);
        if recording.buffer.len() >= BUFFER_BYTES {
            recording.flush();
        }
    }

    /// The hash of all bytes recorded so far, wherever the stretches end.
    pub fn digest(&self) -> Digest {
        let Some(recording) = &self.0 else { return Digest::of(b"") };
        Digest::from_bytes(recording.hasher.clone().update(&recording.buffer).finalize().into())
    }

    /// The points, the last of them at the horizon; none if the chain is off.
    pub fn finish(self) -> Vec<ChainPoint> {
        let Some(mut recording) = self.0 else { return Vec::new() };
        while recording.through < recording.horizon {
            recording.close_stretch();
        }
        recording.close_stretch();
        recording.points
    }
}

impl Recording {
    fn flush(&mut self) {
        self.hasher.update(&self.buffer);
        self.buffer.clear();
    }

    fn close_stretch(&mut self) {
        self.flush();
        let digest = Digest::from_bytes(self.hasher.finalize().into());
        self.points.push(ChainPoint { through: self.through, digest });
        self.through = self.through.saturating_add(self.stride).min(self.horizon);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(horizon: u64, events: &[(u64, &[u8])]) -> Vec<ChainPoint> {
        let mut chain = Chain::new(horizon);
        events.iter().for_each(|(instant, bytes)| chain.record(*instant, bytes));
        chain.finish()
    }

    #[test]
    fn any_horizon_gives_at_most_32_points_ending_at_it() {
        for horizon in [0, 1, 31, 32, 33, 128, 129, 10_000_000, u64::MAX] {
            let points = points(horizon, &[(0, b"a"), (u64::MAX, b"b")]);
            assert!(points.len() <= POINTS_MAX, "{horizon}");
            assert_eq!(
                points.last(),
                Some(&ChainPoint { through: horizon, digest: Digest::of(b"ab") })
            );
        }
    }

    #[test]
    fn the_digest_so_far_covers_closed_and_open_stretches() {
        let mut chain = Chain::new(128);
        chain.record(1, b"a");
        chain.record(9, b"b");
        assert_eq!(chain.digest(), Digest::of(b"ab"));
    }

    #[test]
    fn runs_agree_until_the_stretch_where_they_part() {
        let one = points(128, &[(1, b"a"), (9, b"b")]);
        let other = points(128, &[(1, b"a"), (9, b"c")]);
        let parted = one.iter().zip(&other).find(|(one, other)| one != other);
        assert_eq!(parted.map(|(point, _)| point.through), Some(12));
    }
}
