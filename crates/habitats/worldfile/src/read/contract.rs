//! `[contract]` and `[promises]`.

use crewlab_grade::Contract;
use crewlab_source::{Diagnostic, is_name};

use super::ids::NAME_HINT;
use super::{Scope, mission, promise};
use crate::document::Item;

pub(super) fn read(root: Item, scope: &Scope) -> Contract {
    let promise = |item: Item| {
        if !is_name(item.key) {
            let problem =
                Diagnostic::error(promise::CODE, format!("`{}` cannot name a promise", item.key));
            item.reader.note(item.locate_key(problem.with_hint(NAME_HINT)));
        }
        item.words(promise::CODE, |words| promise::parse(item.key, words, scope))
    };
    let mission = root.get("contract").and_then(|item| mission::read(item, scope));
    Contract::new(mission.unwrap_or_default())
        .with_promises(root.section("promises").filter_map(promise))
}
