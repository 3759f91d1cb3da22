//! What people call the parts of an experiment.

use std::collections::BTreeMap;
use std::sync::Arc;

use crewlab_rules::{Printer, Script, Thing, Vocabulary};
use crewlab_source::{Diagnostics, is_name, suggest};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::{CellId, Endpoint, Kind, Named, Program};

mod wire;

/// The names in one experiment. They are no part of it: they change neither work nor hashes.
///
/// Every name passes [`is_name`], so it is safe to print. The default has none, and labels
/// everything by kind and id. The serialized form is fixed, and suits formats that do not
/// describe themselves.
///
/// ```
/// use crewlab_experiment::{CellId, Kind, Names};
///
/// let mut names = Names::default();
/// names.insert(Kind::Cell, 1, "courier");
/// assert_eq!(names.label(Kind::Cell, 1), "courier");
/// assert_eq!(names.of(CellId(4)), "cell 4");
/// assert_eq!(names.find(Kind::Cell, "courier"), Some(1));
/// assert_eq!(names.find(Kind::Cell, "4"), Some(4));
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "wire::Names", try_from = "wire::Names")]
pub struct Names {
    by_id: [BTreeMap<u16, Arc<str>>; 8],
    by_name: [IndexMap<Arc<str>, u16, RandomState>; 8],
    vocabularies: IndexSet<Vocabulary, RandomState>,
    vocabulary_of_cell: BTreeMap<CellId, usize>,
    /// What a word in one cell's program stands for, where that is not the world's name for it.
    aliases: BTreeMap<(CellId, Kind, String), u16>,
}

/// Equal when they give the same names, in whatever order the vocabularies came to be stored.
impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        let cells = || self.vocabulary_of_cell.keys();
        (&self.by_id, &self.aliases) == (&other.by_id, &other.aliases)
            && cells().eq(other.vocabulary_of_cell.keys())
            && cells().all(|&cell| self.vocabulary(cell) == other.vocabulary(cell))
    }
}

impl Eq for Names {}

impl Names {
    /// Whether nothing has a name.
    pub fn is_empty(&self) -> bool {
        self.by_id.iter().all(BTreeMap::is_empty)
            && self.vocabulary_of_cell.is_empty()
            && self.aliases.is_empty()
    }

    /// Names something. Does nothing and returns `false` if `name` is not a name, or if the name
    /// or the id is taken within its kind.
    pub fn insert(&mut self, kind: Kind, id: u16, name: &str) -> bool {
        let (by_id, by_name) = (&mut self.by_id[kind as usize], &mut self.by_name[kind as usize]);
        if !is_name(name) || by_id.contains_key(&id) || by_name.contains_key(name) {
            return false;
        }
        let name: Arc<str> = name.into();
        by_id.insert(id, name.clone());
        by_name.insert(name, id);
        true
    }

    /// Its name, if it has one.
    pub fn name(&self, kind: Kind, id: u16) -> Option<&str> {
        self.by_id[kind as usize].get(&id).map(|name| &**name)
    }

    /// Its name, or else its kind and id, as in `cell 4`.
    pub fn label(&self, kind: Kind, id: u16) -> String {
        self.name(kind, id).map_or_else(|| format!("{kind} {id}"), str::to_owned)
    }

    /// The [`label`](Self::label) for a typed id.
    pub fn of<I: Named>(&self, id: I) -> String {
        self.label(I::KIND, id.number())
    }

    /// The label of the cell or depot that sends.
    pub fn sender(&self, from: Endpoint) -> String {
        match from {
            Endpoint::Cell { id, .. } => self.of(id),
            Endpoint::Depot { id } => self.of(id),
        }
    }

    /// The id that `word` stands for: a name, or an id as `4`, `cell 4` or `cell-4`. Whether the
    /// experiment has such an id is for the caller to check.
    pub fn find(&self, kind: Kind, word: &str) -> Option<u16> {
        let numbered = || {
            let digits =
                word.strip_prefix(kind.noun()).and_then(|rest| rest.strip_prefix([' ', '-']));
            digits.unwrap_or(word).parse().ok()
        };
        self.by_name[kind as usize].get(word).copied().or_else(numbered)
    }

    /// As [`find`](Self::find), for a typed id.
    ///
    /// # Errors
    /// A hint: the nearest name, or the choices.
    pub fn resolve<I: Named>(&self, word: &str) -> Result<I, String> {
        self.find(I::KIND, word).map(I::from_number).ok_or_else(|| self.hint(I::KIND, word))
    }

    /// What to tell someone who wrote `word` for a thing of this kind.
    pub fn hint(&self, kind: Kind, word: &str) -> String {
        suggest(word, self.all(kind).map(|(_, name)| name))
    }

    /// Every id of this kind that has a name, in ascending order.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = (u16, &str)> {
        self.by_id[kind as usize].iter().map(|(&id, name)| (id, &**name))
    }

    /// The names that the cell's program has for its slots, values and ports.
    pub fn vocabulary(&self, cell: CellId) -> &Vocabulary {
        self.vocabulary_of_cell.get(&cell).map_or(Vocabulary::NONE, |&at| &self.vocabularies[at])
    }

    /// Sets the cell's [`vocabulary`](Self::vocabulary). Equal ones are stored once.
    pub fn set_vocabulary(&mut self, cell: CellId, vocabulary: &Vocabulary) {
        if vocabulary == Vocabulary::NONE {
            self.vocabulary_of_cell.remove(&cell);
            return;
        }
        let known = self.vocabularies.get_index_of(vocabulary);
        let at = known.unwrap_or_else(|| self.vocabularies.insert_full(vocabulary.clone()).0);
        self.vocabulary_of_cell.insert(cell, at);
    }

    /// Lets programs of `cell` call something `word`, so that cells in different places can share
    /// a text.
    pub fn set_alias(&mut self, cell: CellId, thing: Thing, word: &str, id: u16) {
        self.aliases.insert((cell, thing.into(), word.to_owned()), id);
    }

    /// The program that `script` stands for in `cell`.
    ///
    /// # Errors
    /// `unknown_name`, for each valve, stock or blueprint that has no such name or alias.
    pub fn link(&self, cell: CellId, script: &Script) -> Result<Program, Diagnostics> {
        script.link(|thing, word| {
            let kind = Kind::from(thing);
            let alias = self.aliases.get(&(cell, kind, word.to_owned())).copied();
            alias.or_else(|| self.find(kind, word)).ok_or_else(|| self.hint(kind, word))
        })
    }

    /// Prints the rules of `cell` with every name that applies.
    pub fn printer(&self, cell: CellId) -> Printer<'_> {
        Printer::new(self.vocabulary(cell))
            .naming(|thing, id| self.name(thing.into(), id).map(str::to_owned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_stored_whole_and_checked_when_read() {
        let mut names = Names::default();
        names.insert(Kind::Valve, 30, "west-valve");
        names.set_alias(CellId(1), Thing::Valve, "gate", 30);
        for (cell, slot) in [(2, "replaced"), (2, "late"), (1, "early")] {
            let mut vocabulary = Vocabulary::default();
            vocabulary.slots[0] = Some(slot.to_owned());
            names.set_vocabulary(CellId(cell), &vocabulary);
        }
        let stored = serde_json::to_string(&names).unwrap();
        let read = |stored: &str| serde_json::from_str::<Names>(stored);
        assert_eq!(read(&stored).unwrap(), names);
        assert_ne!(read(&stored.replace("late", "later")).unwrap(), names);
        assert!(read(&stored.replace("late", "la te")).is_err());
        assert!(read(&stored.replace("west-valve", "")).is_err());
    }
}
