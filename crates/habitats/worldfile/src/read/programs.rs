//! The programs of a world, each parsed once however many cells run it.

use crewlab_experiment::{CellId, Names, Program};
use crewlab_rules::Script;
use crewlab_source::{Diagnostic, is_name, suggest};

use crate::Map;
use crate::document::{Item, Loader, fetch, is_rules_file};
use crate::world::Text;

pub(super) struct Programs<'a> {
    library: Map<&'a str, Item<'a>>,
    /// By what was written and, for a path, the file that it starts from. `None` did not parse.
    parsed: Map<(&'a str, u32), Option<Parsed>>,
}

struct Parsed {
    text: Text,
    /// The program, in a cell that has no aliases.
    plain: Option<Program>,
}

impl<'a> Programs<'a> {
    pub(super) fn new(root: Item<'a>, load: &mut Loader) -> Self {
        let library = root.section("programs").map(|program| (program.key, program));
        let mut programs = Self { library: library.collect(), parsed: Map::default() };
        for program in root.section("programs") {
            programs.parse(program, program.key, load);
        }
        programs
    }

    /// The position of the script that `program` means: by name, by path or as its own text.
    pub(super) fn find(
        &mut self,
        program: Item<'a>,
        owner: &str,
        load: &mut Loader,
    ) -> Option<usize> {
        let written = program.text()?;
        match self.library.get(written) {
            Some(&named) => self.parse(named, written, load),
            None if is_name(written) => program.refuse_with(|| {
                let hint = match self.library.is_empty() {
                    true => "give the rules themselves, or a file that ends in .rules".to_owned(),
                    false => suggest(written, self.library.keys().copied()),
                };
                Diagnostic::error("unknown_name", format!("[programs] has no `{written}`"))
                    .with_hint(hint)
            }),
            None => self.parse(program, owner, load),
        }
    }

    fn parse(&mut self, program: Item<'a>, name: &str, load: &mut Loader) -> Option<usize> {
        let (written, reader) = (program.text()?, program.reader);
        let is_file = is_rules_file(written);
        let entry = self.parsed.entry((written, if is_file { program.node.at.file } else { 0 }));
        let position = entry.index();
        let parsed = entry.or_insert_with(|| {
            let script = if reader.is_full() {
                return None;
            } else if is_file {
                Script::parse(&reader.noting(fetch(
                    &reader.document.files,
                    program.node.at,
                    written,
                    load,
                ))?)
            } else {
                let (source, bytes) = program.passage()?;
                Script::parse_within(&source, bytes)
            };
            let text =
                Text { name: name.to_owned(), script: reader.noting(script)?, cells: Vec::new() };
            Some(Parsed { text, plain: None })
        });
        parsed.as_ref().map(|_| position)
    }

    pub(super) fn script(&self, position: usize) -> &Script {
        &self.parsed[position].as_ref().expect("`find` gives only scripts that parsed").text.script
    }

    /// Gives the script at `position` to `cell`, which is declared by `item`.
    pub(super) fn install(
        &mut self,
        position: usize,
        cell: CellId,
        item: Item,
        names: &mut Names,
    ) -> Option<Program> {
        let Parsed { text, plain } = self.parsed[position].as_mut()?;
        text.cells.push(cell);
        names.set_vocabulary(cell, text.script.vocabulary());
        if item.reader.is_full() {
            return None;
        }
        if item.get("bind").is_some() {
            return item.reader.noting(names.link(cell, &text.script));
        }
        if plain.is_none() {
            *plain = item.reader.noting(names.link(cell, &text.script));
        }
        plain.clone()
    }

    /// The programs that some cell runs, and a warning for each of the others.
    pub(super) fn finish(self) -> (Vec<Text>, Vec<Diagnostic>) {
        let texts = self.parsed.into_values().flatten().map(|parsed| parsed.text);
        let (used, unused): (Vec<_>, Vec<_>) = texts.partition(|text| !text.cells.is_empty());
        let warn = |text: &Text| {
            let warning =
                Diagnostic::warning("unused_program", format!("no cell runs `{}`", text.name));
            let hint = format!("give it to one with `program = \"{}\"`, or remove it", text.name);
            Some(self.library.get(text.name.as_str())?.locate_key(warning.with_hint(hint)))
        };
        (used, unused.iter().filter_map(warn).collect())
    }
}
