//! What each blueprint takes to build.

use std::ops::Range;

use crewlab_experiment::{Point, ValidExperiment, canonical_len};

/// The blueprints of an experiment, measured.
#[derive(Clone, Debug)]
pub struct Catalog {
    sites: Vec<Site>,
}

#[derive(Clone, Debug)]
struct Site {
    position: Point,
    payload_len: u64,
    links: Range<usize>,
}

impl Catalog {
    /// Measures the blueprints of `experiment`.
    pub fn new(experiment: &ValidExperiment) -> Self {
        let mut next_link = experiment.links.len();
        let sites = experiment.blueprints().iter().map(|blueprint| {
            let (body, first_link) = (&blueprint.body, next_link);
            next_link += body.links.len();
            Site {
                position: body.cell.position,
                payload_len: canonical_len(body),
                links: first_link..next_link,
            }
        });
        Self { sites: sites.collect() }
    }

    /// Where the child is built.
    #[inline]
    pub fn site(&self, blueprint: usize) -> Point {
        self.sites[blueprint].position
    }

    /// How many bytes a builder must copy.
    #[inline]
    pub fn payload_len(&self, blueprint: usize) -> u64 {
        self.sites[blueprint].payload_len
    }

    /// Records that the child's program, and so the length of its body, has changed.
    pub fn set_payload_len(&mut self, blueprint: usize, bytes: u64) {
        self.sites[blueprint].payload_len = bytes;
    }

    /// The positions of the child's links among all that can ever exist.
    #[inline]
    pub fn links(&self, blueprint: usize) -> Range<usize> {
        self.sites[blueprint].links.clone()
    }
}
