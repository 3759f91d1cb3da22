//! The parts of a sweep, each a CSV file under one line that says what it is a part of.

use std::str::Lines;

use crewlab_explore::Shard;
use crewlab_model::Digest;
use crewlab_source::Source;
use itertools::Itertools;

use super::Sweep;
use crate::Error;
use crate::shards::check_complete;

const MAGIC: &str = "# crewlab-sweep-shard-v1 ";

pub(super) fn heading(shard: Shard, runs: u64, digest: Digest) -> String {
    format!("{MAGIC}{shard} {runs} {digest}\n")
}

struct Part<'a> {
    name: &'a str,
    shard: Shard,
    /// The runs of the whole sweep, its digest, and its header row.
    whole: (u64, &'a str, &'a str),
    rows: Lines<'a>,
}

impl<'a> Part<'a> {
    fn read(source: &'a Source) -> Option<Self> {
        let mut rows = source.text().lines();
        let (shard, runs, digest) = rows.next()?.strip_prefix(MAGIC)?.split(' ').collect_tuple()?;
        let whole = (runs.parse().ok()?, digest, rows.next()?);
        let part = Self { name: source.name(), shard: shard.parse().ok()?, whole, rows };
        source.text().ends_with('\n').then_some(part)
    }
}

impl Sweep {
    /// Joins all the shards of one sweep, in any order, into what one process would have written.
    ///
    /// # Errors
    /// [`Error::Shards`] if one is missing, repeated, cut short, or of another sweep.
    pub fn merge(shards: &[Source]) -> Result<String, Error> {
        let read = |source| {
            Part::read(source).ok_or_else(|| {
                Error::Shards(format!("{} is not a whole shard of a sweep", source.name()))
            })
        };
        let mut parts: Vec<Part<'_>> = shards.iter().map(read).try_collect()?;
        parts.sort_by_key(|part| part.shard);
        check_complete(&parts.iter().map(|part| part.shard).collect_vec())?;
        if !parts.iter().map(|part| part.whole).all_equal() {
            return Err(Error::Shards("they differ in their worlds or parameters".into()));
        }
        let ((runs, _, header), count) = (parts[0].whole, parts.len() as u64);
        let mut text = format!("{header}\n");
        for run in 0..runs {
            let part = &mut parts[(run % count) as usize];
            let row = part.rows.next().filter(|row| row.starts_with(&format!("{run},")));
            text += row.ok_or_else(|| Error::Shards(format!("{} lacks run {run}", part.name)))?;
            text.push('\n');
        }
        Ok(text)
    }
}
