//! The examples in Rust, as `example:NAME`.

use crewlab_family::{Example, Input, Query, example_name};
use itertools::Itertools;
use serde_json::json;

use super::kind::KIND;
use crate::examples;

/// The code of each protocol, by the first word of its examples' names.
const SOURCES: [(&str, &str); 7] = [
    ("commit", include_str!("../examples/commit.rs")),
    ("failover", include_str!("../examples/failover.rs")),
    ("handoff", include_str!("../examples/handoff.rs")),
    ("lease", include_str!("../examples/lease.rs")),
    ("paxos", include_str!("../examples/paxos.rs")),
    ("payment", include_str!("../examples/payment.rs")),
    ("raft", include_str!("../examples/raft.rs")),
];

pub(super) fn listed() -> Vec<Example> {
    let listed = |example: &examples::Example| Example {
        name: example.name,
        kind: KIND,
        extension: "rs".to_owned(),
        description: example.about,
        text: (SOURCES.iter().find(|(first, _)| example.name.starts_with(first)))
            .map_or("", |(_, text)| text),
    };
    examples::ALL.iter().map(listed).collect()
}

pub(super) fn at(input: &Input) -> Option<&'static examples::Example> {
    examples::named(example_name(&input.path)?)
}

/// The search that shows `example`.
pub(super) fn query_of(example: &examples::Example) -> Query {
    let mut query = Query::default();
    for (flag, value) in example.flags.split_whitespace().tuples() {
        let words = value.split(',').map(str::to_owned).collect();
        match flag.trim_start_matches('-') {
            "kinds" => query.kinds = words,
            "max-faults" => query.max_faults = value.parse().ok(),
            own => drop(query.bounds.insert(own.to_owned(), json!(words))),
        }
    }
    query
}

#[cfg(test)]
mod tests {
    use super::{KIND, examples, listed, query_of};

    #[test]
    fn every_example_has_its_code_and_only_flags_that_apply() {
        for (example, listed) in examples::ALL.iter().zip(listed()) {
            assert!(listed.text.contains("System::new"), "{}", example.name);
            let query = query_of(example);
            assert!(query.bounds.keys().all(|name| KIND.flag(name).is_some()), "{}", example.name);
            let read = [!query.kinds.is_empty(), query.max_faults.is_some()];
            let read = read.into_iter().filter(|is_read| *is_read).count() + query.bounds.len();
            assert_eq!(read, example.flags.matches("--").count(), "{}", example.name);
        }
    }
}
