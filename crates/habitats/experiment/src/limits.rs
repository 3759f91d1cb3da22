//! How large an experiment may be.

/// The bounds on a whole experiment. Those on one program, body, link or station never vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The greatest width, and the greatest height.
    pub side: u64,
    /// Walls.
    pub walls: u64,
    /// Each of sources, depots, beacons and valves.
    pub stations: u64,
    /// Initial cells and blueprints together.
    pub cells: u64,
    /// Initial links and those of blueprints together.
    pub links: u64,
    /// Each of stocks and blueprints.
    pub blueprints: u64,
    /// Events.
    pub events: u64,
    /// Sparks in all.
    pub sparks: u64,
    /// Tokens of material in all.
    pub tokens: u64,
    /// Ticks.
    pub ticks: u64,
    /// Fuel.
    pub fuel: u64,
    /// The greatest `queue_capacity`, or `None` where the format has no such key.
    pub queue_capacity: Option<u64>,
    /// Whether the format has `fifo`, `durable` and `on_success`.
    pub has_extensions: bool,
    /// Bytes of JSON, both as written and in canonical form.
    pub bytes: u64,
}

impl Limits {
    /// What crewlab accepts.
    pub const CREWLAB: Self = Self {
        side: 4096,
        walls: 4096 * 4096,
        stations: 65_535,
        cells: 65_535,
        links: 65_535,
        blueprints: 65_535,
        events: 1_000_000,
        sparks: 1_000_000,
        tokens: 1_000_000,
        ticks: 10_000_000,
        fuel: u64::MAX,
        queue_capacity: Some(1_000_000),
        has_extensions: true,
        // Files have their own limit, and a short world file may stand for much more JSON.
        bytes: u64::MAX,
    };

    /// What Platonik accepts.
    pub const PLATONIK: Self = Self {
        side: 32,
        walls: 512,
        stations: 8,
        cells: 16,
        links: 32,
        blueprints: 4,
        events: 64,
        sparks: 128,
        tokens: 32,
        ticks: 128,
        fuel: 2_000_000,
        queue_capacity: None,
        has_extensions: false,
        bytes: 65_536,
    };

    /// The greatest `activation_fuel` in a version of the format. An edit pays for a whole body thrice.
    pub const fn activation_fuel(version: u32) -> u32 {
        if version < 4 { 1024 } else { 16_384 }
    }

    /// The most canonical bytes in the body of a blueprint.
    pub const BODY_BYTES: u64 = 4096;
}

impl Default for Limits {
    fn default() -> Self {
        Self::CREWLAB
    }
}
