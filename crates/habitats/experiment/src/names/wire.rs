//! The stored form of names. Receipts hold it, so its fields and their order never change.

use crewlab_rules::Vocabulary;
use crewlab_source::is_name;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{CellId, Kind};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Names {
    /// Cells, links, sources, depots, beacons, valves, stocks and blueprints, each by id.
    kinds: [Vec<(u16, String)>; 8],
    /// In order of first use.
    programs: Vec<Program>,
    /// A cell, and a position in `programs`.
    cells: Vec<(u16, u32)>,
    /// A cell, a position in `kinds`, a word, and the id that it stands for.
    aliases: Vec<(u16, u8, String, u16)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Program {
    slots: [Option<String>; 4],
    values: [Vec<(u8, String)>; 4],
    inputs: [Option<String>; 4],
    outputs: [Option<String>; 4],
}

impl From<super::Names> for Names {
    fn from(names: super::Names) -> Self {
        let mut used = IndexSet::<usize, RandomState>::default();
        let cells = names.vocabulary_of_cell.iter();
        let cells = cells.map(|(cell, &at)| (cell.0, used.insert_full(at).0 as u32)).collect();
        let program = |at: usize| {
            let Vocabulary { slots, values, inputs, outputs, .. } = names.vocabularies[at].clone();
            Program { slots, values, inputs, outputs }
        };
        let aliases = names.aliases.iter();
        Self {
            kinds: Kind::ALL
                .map(|kind| names.all(kind).map(|(id, name)| (id, name.into())).collect()),
            programs: used.into_iter().map(program).collect(),
            cells,
            aliases: aliases
                .map(|((cell, kind, word), &id)| (cell.0, *kind as u8, word.clone(), id))
                .collect(),
        }
    }
}

impl TryFrom<Names> for super::Names {
    type Error = &'static str;

    fn try_from(stored: Names) -> Result<Self, Self::Error> {
        const DAMAGED: &str = "a stored name is malformed or repeated";
        let mut names = Self::default();
        for (kind, list) in Kind::ALL.into_iter().zip(stored.kinds) {
            if !list.iter().all(|(id, name)| names.insert(kind, *id, name)) {
                return Err(DAMAGED);
            }
        }
        let mut positions = Vec::new();
        for program in stored.programs {
            positions.push(names.vocabularies.insert_full(program.checked().ok_or(DAMAGED)?).0);
        }
        for (cell, at) in stored.cells {
            names
                .vocabulary_of_cell
                .insert(CellId(cell), *positions.get(at as usize).ok_or(DAMAGED)?);
        }
        for (cell, kind, word, id) in stored.aliases {
            let kind = Kind::ALL.get(usize::from(kind)).ok_or(DAMAGED)?;
            names.aliases.insert((CellId(cell), *kind, word), id);
        }
        Ok(names)
    }
}

impl Program {
    fn checked(self) -> Option<Vocabulary> {
        let Self { slots, values, inputs, outputs } = self;
        let named = [&slots, &inputs, &outputs].into_iter().flatten().flatten();
        let are_names =
            named.chain(values.iter().flatten().map(|(_, name)| name)).all(|word| is_name(word));
        if values.iter().any(|list| list.len() > 256) || !are_names {
            return None;
        }
        let mut vocabulary = Vocabulary::default();
        (vocabulary.slots, vocabulary.values) = (slots, values);
        (vocabulary.inputs, vocabulary.outputs) = (inputs, outputs);
        Some(vocabulary)
    }
}
