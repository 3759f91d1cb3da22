//! `[hidden]`: a range of worlds, and the cases that a seed draws from it.

use std::collections::BTreeMap;

use crewlab_habitat::Habitat;
use crewlab_source::{Diagnostic, Diagnostics, Source};
use crewlab_worldfile::World;
use serde::Deserialize;
use serde_json::Value;

use crate::seed::Seed;
use crate::worlds::{habitat_of, world_of};

/// How often a case is drawn again because it equals one that the study already has.
const ATTEMPTS_MAX: u32 = 256;
const BASE: &str = "base.toml";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HiddenWorlds {
    pub(crate) cases: u32,
    /// Each case starts from one of these. With none, they are the training cases.
    #[serde(default)]
    pub(crate) bases: Vec<String>,
    /// What differs from the base, as in a world file that `extends` it, with `{name}` for each draw.
    #[serde(default)]
    world: String,
    #[serde(default)]
    draw: BTreeMap<String, Draw>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a list of choices, or a range such as { from = 1, to = 9 }"
)]
enum Draw {
    /// With both ends, and then added to the range that `plus` names.
    Range {
        from: u32,
        to: u32,
        plus: Option<String>,
    },
    Choice(Vec<Value>),
}

impl HiddenWorlds {
    pub(crate) fn names(&self) -> impl Iterator<Item = String> + use<> {
        (1..=self.cases).map(|number| format!("hidden-{number}"))
    }

    /// Each draw that is declared wrongly, and how.
    pub(crate) fn mistakes(&self) -> impl Iterator<Item = (&str, String)> {
        let is_plain = |name| matches!(self.draw.get(name), Some(Draw::Range { plus: None, .. }));
        self.draw.iter().filter_map(move |(name, draw)| {
            let mistake = match draw {
                _ if !self.world.contains(&format!("{{{name}}}")) => {
                    format!("is not used; write `{{{name}}}` in `world`")
                }
                Draw::Choice(choices) if choices.is_empty() => "has nothing to choose from".into(),
                Draw::Range { from, to, .. } if from > to => "has a `from` above its `to`".into(),
                Draw::Range { plus: Some(other), .. } if !is_plain(other) => {
                    format!("is added to `{other}`, which must be a range with no `plus`")
                }
                _ => return None,
            };
            Some((&**name, format!("the draw `{name}` {mistake}")))
        })
    }

    /// The case called `name`, which is none of the `known` ones, and what was drawn for it in words.
    pub(crate) fn case(
        &self,
        name: &str,
        seed: Seed,
        known: &indexmap::IndexMap<String, Habitat>,
    ) -> Result<(Habitat, String), Diagnostics> {
        for attempt in 0..ATTEMPTS_MAX {
            let label = format!("{name}/{attempt}");
            let base = &self.bases[seed.draw(&label, self.bases.len() as u64) as usize];
            let (mut text, mut drawn) = (self.world.clone(), base.clone());
            for key in self.draw.keys() {
                let value = match self.value(key, seed, &label) {
                    Value::String(text) => text,
                    other => other.to_string(),
                };
                text = text.replace(&format!("{{{key}}}"), &value);
                drawn += &format!(", {key} {}", Vec::from_iter(value.split_whitespace()).join(" "));
            }
            let file = format!("`hidden.world` for {name} ({drawn})");
            let case =
                extend(&known[base], &Source::new(file, format!("extends = \"{BASE}\"\n{text}")))?;
            if known.values().all(|other| other.experiment() != case.experiment()) {
                return Ok((case, drawn));
            }
        }
        let message = format!("`[hidden]` has too few worlds: none is left for `{name}`");
        Err(Diagnostic::error("invalid_protocol", message)
            .with_hint("widen its ranges, or lower `cases`")
            .into())
    }

    fn value(&self, key: &str, seed: Seed, label: &str) -> Value {
        let below = |count| seed.draw(&format!("{label}/{key}"), count);
        match &self.draw[key] {
            Draw::Choice(choices) => choices[below(choices.len() as u64) as usize].clone(),
            Draw::Range { from, to, plus } => {
                let start = plus.as_ref().and_then(|other| self.value(other, seed, label).as_u64());
                (start.unwrap_or(0) + u64::from(*from) + below(u64::from(to - from) + 1)).into()
            }
        }
    }
}

fn extend(base: &Habitat, changes: &Source) -> Result<Habitat, Diagnostics> {
    let world = World::load(changes, |_, name| match name {
        BASE => Ok(Source::new(BASE, world_of(base).to_toml())),
        _ => Err(Diagnostic::error("input_io", "the world of a hidden case can name no file")
            .with_hint("put that in a case, and list the case in `bases`")),
    })?;
    habitat_of(world)
}
