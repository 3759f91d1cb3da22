//! Giving every name an id.

use std::collections::BTreeSet;

use crewlab_experiment::{Kind, Named, Names};
use crewlab_source::{Diagnostic, is_name};

use crate::document::{Item, Value};

pub(crate) const SECTIONS: [(&str, Kind); 8] = [
    ("cells", Kind::Cell),
    ("links", Kind::Link),
    ("sources", Kind::Source),
    ("depots", Kind::Depot),
    ("beacons", Kind::Beacon),
    ("valves", Kind::Valve),
    ("stocks", Kind::Stock),
    ("blueprints", Kind::Blueprint),
];

pub(super) const NAME_HINT: &str = "a name is a letter, then up to 63 letters, digits, - or _";

/// A thing that needs an id: its name, its table, and the id that it asks for.
type Claim<'a> = (&'a str, Item<'a>, Option<Item<'a>>);

/// Things without an `id` take the free numbers from 1 up, in the order written. Names play no
/// part, so renaming something changes neither work nor hashes.
pub(super) fn assign(root: Item) -> Option<Names> {
    let (mut names, mut is_sound) = (Names::default(), true);
    for (section, kind) in SECTIONS {
        let own = root.section(section).map(|thing| (thing.key, thing, thing.get("id")));
        let children = (root.section("blueprints").filter(|_| kind == Kind::Cell))
            .map(|blueprint| (child_name(blueprint), blueprint, blueprint.get("child_id")));
        is_sound &= assign_kind(&mut names, kind, own.chain(children)).is_some();
    }
    is_sound.then_some(names)
}

pub(super) fn child_name(blueprint: Item<'_>) -> &str {
    blueprint.get("child").and_then(Item::text).unwrap_or(blueprint.key)
}

fn assign_kind<'a>(
    names: &mut Names,
    kind: Kind,
    claims: impl Iterator<Item = Claim<'a>> + Clone,
) -> Option<()> {
    let taken: BTreeSet<u16> = claims.clone().filter_map(|(.., id)| id?.number()).collect();
    let mut free = (1..=u16::MAX).filter(|id| !taken.contains(id));
    let mut result = Some(());
    for (name, thing, asked) in claims {
        let Some(id) = asked.map_or_else(|| free.next(), Item::number) else {
            let message = format!("there are more than {} {kind}s", u16::MAX);
            return asked.map_or_else(
                || thing.refuse_with(|| Diagnostic::error("too_many", message)),
                |_| None,
            );
        };
        if names.insert(kind, id, name) {
            continue;
        }
        result = match (asked, names.name(kind, id)) {
            _ if !is_name(name) => thing.refuse(format!("`{name}` cannot be a name"), NAME_HINT),
            (Some(asked), Some(other)) => asked.refuse_with(|| {
                Diagnostic::error(
                    "duplicate_id",
                    format!("the {kind} `{other}` already has the id {id}"),
                )
                .with_hint("choose another, or leave `id` out")
            }),
            _ => thing.refuse(
                format!("there is already a cell called `{name}`"),
                "name the blueprint's cell with `child = \"…\"`",
            ),
        };
    }
    result
}

/// The id that [`assign`] gave to `name`.
pub(super) fn id_of<I: Named>(names: &Names, name: &str) -> I {
    I::from_number(names.find(I::KIND, name).expect("every thing was given an id"))
}

/// The id of the thing in a world file that `word` names. There, everything has a name.
pub(super) fn known<I: Named>(names: &Names, word: &str) -> Option<I> {
    let id = names.find(I::KIND, word)?;
    names.name(I::KIND, id).map(|_| I::from_number(id))
}

pub(crate) fn unknown(names: &Names, kind: Kind, word: &str) -> Diagnostic {
    let hint = match names.all(kind).next() {
        Some(_) => names.hint(kind, word),
        None => format!("no {kind} has a name here; declare one, or give the id of one"),
    };
    Diagnostic::error("unknown_name", format!("there is no {kind} `{word}`")).with_hint(hint)
}

/// A name in quotes, or an id.
pub(super) fn word_of(item: Item) -> Option<String> {
    match &item.node.value {
        Value::Whole(id) => Some(id.to_string()),
        Value::Text(name) => Some(name.to_string()),
        _ => item.expected("a name in quotes"),
    }
}

pub(super) fn reference<I: Named>(names: &Names, item: Item) -> Option<I> {
    let word = word_of(item)?;
    known(names, &word).or_else(|| item.refuse_with(|| unknown(names, I::KIND, &word)))
}
