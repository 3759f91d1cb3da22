//! Whether the parts of a search or a sweep make up the whole.

use crewlab_explore::Shard;

use crate::Error;

/// Refuses the sorted `shards` unless they are 1 to n of n.
pub(crate) fn check_complete(shards: &[Shard]) -> Result<(), Error> {
    let refuse = |reason: String| Err(Error::Shards(reason));
    let Some(of) = shards.first().map(|shard| shard.of()) else {
        return refuse("there are none".into());
    };
    if shards.iter().any(|shard| shard.of() != of) {
        return refuse("the job was cut into different numbers of shards".into());
    }
    if let Some(pair) = shards.windows(2).find(|pair| pair[0] == pair[1]) {
        return refuse(format!("shard {} is given twice", pair[0]));
    }
    let is_present = |n: u32| shards.get(n as usize - 1).is_some_and(|shard| shard.number() == n);
    match (1..=of).find(|&number| !is_present(number)) {
        Some(number) => refuse(format!("shard {number}/{of} is missing")),
        None => Ok(()),
    }
}
