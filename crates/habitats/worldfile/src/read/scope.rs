//! What events, contracts and promises can refer to.

use std::cell::OnceCell;

use crewlab_experiment::{Experiment, Index, Kind, Named, Names, Point};
use crewlab_source::{Diagnostic, Words, suggest};

use super::ids::{unknown, word_of};
use super::map::{Grid, coordinates};
use crate::document::Item;

/// The kinds of thing that stay on one tile.
const FIXTURES: [Kind; 6] =
    [Kind::Source, Kind::Depot, Kind::Beacon, Kind::Valve, Kind::Stock, Kind::Blueprint];

/// An experiment, valid or not, with its names and the marks of its map.
pub(crate) struct Scope<'a> {
    pub(crate) experiment: &'a Experiment,
    pub(crate) names: &'a Names,
    grid: Option<&'a Grid<'a>>,
    /// Where each id is in its list. Most large worlds never need this.
    positions: OnceCell<Index>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        experiment: &'a Experiment,
        names: &'a Names,
        grid: Option<&'a Grid<'a>>,
    ) -> Self {
        Self { experiment, names, grid, positions: OnceCell::new() }
    }

    pub(super) fn position(&self, kind: Kind, id: u16) -> Option<usize> {
        self.positions.get_or_init(|| Index::new(self.experiment)).get(kind, id)
    }

    pub(crate) fn find(&self, kind: Kind, word: &str) -> Option<u16> {
        let id = self.names.find(kind, word)?;
        (self.names.name(kind, id).is_some() || self.position(kind, id).is_some()).then_some(id)
    }

    /// A value that is a name or an id.
    pub(super) fn reference<I: Named>(&self, item: Item) -> Option<I> {
        let word = word_of(item)?;
        let id = self.find(I::KIND, &word).map(I::from_number);
        id.or_else(|| item.refuse_with(|| unknown(self.names, I::KIND, &word)))
    }

    /// Reads a name, or an id as in `cell 4`.
    pub(crate) fn read<I: Named>(&self, words: &mut Words) -> Result<I, Diagnostic> {
        let (_, id) = self.read_among(words, &[I::KIND])?;
        Ok(I::from_number(id))
    }

    /// Reads the name of a thing of one of `kinds`. Its kind may come first, and must if two share
    /// the name.
    pub(crate) fn read_among(
        &self,
        words: &mut Words,
        kinds: &[Kind],
    ) -> Result<(Kind, u16), Diagnostic> {
        let mut ahead = words.clone();
        let said = kinds.iter().find(|kind| ahead.eat(kind.noun()));
        if let (Some(&kind), Some(word)) = (said, ahead.next())
            && let Some(id) = self.find(kind, word.text)
        {
            *words = ahead;
            return Ok((kind, id));
        }
        let nouns = || kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        let word = words.peek().ok_or_else(|| words.expected(&format!("a {}", nouns())))?;
        let mut found = kinds.iter().filter_map(|&kind| Some((kind, self.find(kind, word.text)?)));
        let problem = match (found.next(), found.next()) {
            (Some(only), None) => {
                words.next();
                return Ok(only);
            }
            (Some((one, _)), Some((other, _))) => {
                let message = format!("both a {one} and a {other} are called `{}`", word.text);
                words
                    .error(word.span.clone(), message)
                    .with_hint(format!("say which: `{one} {}`", word.text))
            }
            (None, _) => {
                let word = said.and_then(|_| words.clone().nth(1)).unwrap_or(word);
                let known =
                    kinds.iter().flat_map(|&kind| self.names.all(kind)).map(|(_, name)| name);
                let hint = match self.names.is_empty() {
                    true => format!("this world has no names; give an id, as in `{} 4`", kinds[0]),
                    false => suggest(word.text, known),
                };
                let message = format!("there is no {} `{}`", nouns(), word.text);
                words.locate(Diagnostic::error("unknown_name", message).with_hint(hint), word.span)
            }
        };
        Err(problem)
    }

    /// Reads a tile: `x,y`, a mark of the map, or the name of something that stays on one.
    pub(crate) fn place(&self, words: &mut Words) -> Result<Point, Diagnostic> {
        if words.clone().nth(1).is_some_and(|word| word.text == ",") && words.sees_number() {
            return coordinates(words, self.grid);
        }
        let word = words.peek().ok_or_else(|| words.expected("a tile"))?;
        let is_name = FIXTURES
            .iter()
            .any(|&kind| !words.sees_number() && self.find(kind, word.text).is_some());
        if let Some(grid) = self.grid.filter(|_| word.text.chars().count() == 1 && !is_name) {
            words.next();
            return grid.marked(word.text).map_err(|problem| words.locate(problem, word.span));
        }
        let (kind, id) = self.read_among(words, &FIXTURES)?;
        // A thing that has a name but no position was refused, and that has been reported.
        let Some(at) = self.position(kind, id) else { return Ok(Point::new(0, 0)) };
        Ok(match kind {
            Kind::Source => self.experiment.sources[at].position,
            Kind::Depot => self.experiment.depots[at].position,
            Kind::Beacon => self.experiment.beacons[at].position,
            Kind::Valve => self.experiment.valves[at].position,
            Kind::Stock => self.experiment.stocks()[at].position,
            _ => self.experiment.blueprints()[at].body.cell.position,
        })
    }
}
