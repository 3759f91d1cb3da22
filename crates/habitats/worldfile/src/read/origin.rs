//! Showing a problem of the experiment at the place in the world file that caused it.

use std::collections::BTreeMap;

use crewlab_experiment::Names;
use crewlab_source::{Diagnostic, Words};

use super::ids::SECTIONS;
use crate::document::Item;

/// The keys of a world file that stand for differently named keys of the JSON.
const RENAMED: [(&str, &str); 6] = [
    ("position", "at"),
    ("to_cell", "to"),
    ("delay", "after"),
    ("sparks", "spark_ids"),
    ("units", "unit_ids"),
    ("id", "child_id"),
];

pub(super) struct Origins<'a> {
    root: Item<'a>,
    /// The initial links under `None`, and those of each blueprint under its position.
    links: BTreeMap<Option<usize>, Vec<Item<'a>>>,
    listed_events: usize,
    outages: Vec<Item<'a>>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(root: Item<'a>) -> Self {
        Self { root, links: BTreeMap::new(), listed_events: 0, outages: Vec::new() }
    }

    pub(super) fn add_link(&mut self, blueprint: Option<usize>, link: Item<'a>) {
        self.links.entry(blueprint).or_default().push(link);
    }

    pub(super) fn set_outages(&mut self, listed_events: usize, outages: Vec<Item<'a>>) {
        (self.listed_events, self.outages) = (listed_events, outages);
    }

    /// Follows the JSON path of `problem`, and puts names where its message has ids.
    pub(super) fn locate(&self, problem: &Diagnostic, names: &Names) -> Diagnostic {
        let mut located = Diagnostic::error(problem.code, with_names(&problem.message, names));
        if let Some(hint) = &problem.hint {
            located = located.with_hint(hint);
        }
        let path = problem.path.as_deref().unwrap_or_default();
        let path = path.strip_prefix("construction.").unwrap_or(path);
        let steps: Vec<&str> =
            path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        if let ["events", at, ..] = steps[..]
            && let Some(at) = at.parse().ok().filter(|&at| at < self.listed_events)
            && let Some((source, bytes)) = self.root.get("events").and_then(Item::passage)
            && let Some(line) = Words::new(&source, bytes, super::EVENT_CODE).lines().nth(at)
        {
            let start = line.peek().map_or(0, |word| word.span.start);
            return located.at(&source, start..line.last().map_or(start, |word| word.span.end));
        }
        let top = steps.first().and_then(|key| self.root.get(key));
        self.follow(&steps).or(top).unwrap_or(self.root).locate(located)
    }

    fn follow(&self, steps: &[&str]) -> Option<Item<'a>> {
        let index = |step: &str| step.parse::<usize>().ok();
        let link = |blueprint, at| self.links.get(&blueprint)?.get(index(at)?).copied();
        let (thing, rest) = match *steps {
            ["events", at, ..] => {
                return self.outages.get(index(at)?.checked_sub(self.listed_events)?).copied();
            }
            ["links", at, ref rest @ ..] => (link(None, at)?, rest),
            ["blueprints", blueprint, "body", "links", at, ref rest @ ..] => {
                (link(Some(index(blueprint)?), at)?, rest)
            }
            [section, at, "body", "cell", ref rest @ ..] | [section, at, ref rest @ ..]
                if section != "walls" =>
            {
                (self.root.section(section).nth(index(at)?)?, rest)
            }
            _ => return None,
        };
        let Some(&key) = rest.first() else { return Some(thing) };
        let renamed = || thing.get(RENAMED.iter().find(|(json, _)| *json == key)?.1);
        Some(thing.get(key).or_else(renamed).unwrap_or(thing))
    }
}

fn with_names(message: &str, names: &Names) -> String {
    let mut words: Vec<String> = message.split(' ').map(str::to_owned).collect();
    for at in 1..words.len() {
        let kind = SECTIONS.iter().find(|(_, kind)| kind.noun() == words[at - 1]);
        if let Some(name) = kind.and_then(|&(_, kind)| names.name(kind, words[at].parse().ok()?)) {
            words[at] = format!("`{name}`");
        }
    }
    words.join(" ")
}
