//! A TOML file together with the files that it extends.

mod item;
mod parse;
mod render;
mod tree;

use std::path::{Component, Path, PathBuf};

use crewlab_source::{Diagnostic, Diagnostics, NESTING_MAX, Source, suggest};

pub(crate) use self::item::{Item, MISPLACED, Reader};
use self::parse::Parser;
pub(crate) use self::render::render;
pub(crate) use self::tree::{At, Node, Table, Value};
use crate::{Map, Set};

/// Gives the file that another file calls by some name.
pub(crate) type Loader<'a> = dyn FnMut(&Source, &str) -> Result<Source, Diagnostic> + 'a;

/// The path that the file `from` means by `name`, for a loader that reads from disk.
pub fn beside(from: &Source, name: &str) -> PathBuf {
    Path::new(from.name()).parent().unwrap_or(Path::new("")).join(name)
}

/// The text of a world file with the worlds that it extends and the programs that it names folded
/// in. It keeps the comments at its top and those in programs. A file that names no other is
/// returned as it is.
///
/// # Errors
/// When a file cannot be loaded, or is not TOML.
pub fn standalone(
    source: &Source,
    mut load: impl FnMut(&Source, &str) -> Result<Source, Diagnostic>,
) -> Result<String, Diagnostics> {
    let Document { files, mut root } = Document::read(source, &mut load)?;
    let mut is_alone = files.len() == 1;
    for section in root.entries_mut() {
        let is_library = &*section.key == "programs";
        for entry in section.node.entries_mut() {
            let own = entry.node.entries_mut().iter_mut().find(|key| &*key.key == "program");
            let program = match own {
                Some(own) => &mut own.node,
                None if is_library => &mut entry.node,
                None => continue,
            };
            if let Some(name) = program.text().filter(|text| is_rules_file(text)) {
                let file = fetch(&files, program.at, name, &mut load)?;
                (*program, is_alone) = (file.text().into(), false);
            }
        }
    }
    if is_alone {
        return Ok(source.text().to_owned());
    }
    let comments = source.text().split_inclusive('\n').take_while(|line| line.starts_with('#'));
    Ok(comments.collect::<String>() + &render(&root))
}

pub(crate) fn is_rules_file(text: &str) -> bool {
    !text.contains('\n')
        && Path::new(text).extension().is_some_and(|end| end.eq_ignore_ascii_case("rules"))
}

pub(crate) struct Document {
    /// The file that was opened, then each that the last one extends.
    pub(crate) files: Vec<Source>,
    pub(crate) root: Node,
}

impl Document {
    pub(crate) fn read(source: &Source, load: &mut Loader) -> Result<Self, Diagnostics> {
        let (mut parser, mut files) = (Parser::default(), vec![source.clone()]);
        let mut layers = vec![parser.parse(source, 0)?];
        while let Some(extends) = layers.last_mut().and_then(|layer| layer.take("extends")) {
            let base = base_of(&files, &extends, load)?;
            layers.push(parser.parse(&base, files.len() as u32)?);
            files.push(base);
        }
        drop(parser);
        let mut root = Node::from(Table::default());
        for mut layer in layers.into_iter().rev() {
            if let Some(paths) = layer.take("remove") {
                remove(&mut root, &paths).map_err(|(at, problem)| locate(&files, at, problem))?;
            }
            let mut entries = root.edit(std::mem::take);
            entries.extend(layer.edit(std::mem::take));
            root.value = Value::Table(tree::merge(entries, &mut |_| ()));
        }
        Ok(Self { files, root })
    }
}

fn locate(files: &[Source], at: At, problem: Diagnostic) -> Diagnostic {
    problem.at(&files[at.file as usize], at.bytes())
}

/// Loads the file named at `at`. If it cannot be read, the problem is shown where it is named.
pub(crate) fn fetch(
    files: &[Source],
    at: At,
    name: &str,
    load: &mut Loader,
) -> Result<Source, Diagnostic> {
    load(&files[at.file as usize], name).map_err(|problem| match problem.place {
        Some(_) => problem,
        None => {
            let named = Diagnostic::error(problem.code, format!("`{name}`: {}", problem.message));
            let hint = problem.hint.as_deref().unwrap_or("check the name");
            locate(
                files,
                at,
                named.with_hint(format!("{hint}; a path starts from the file that names it")),
            )
        }
    })
}

fn base_of(files: &[Source], extends: &Node, load: &mut Loader) -> Result<Source, Diagnostic> {
    let refuse = |code, message: String, hint: &str| {
        Err(locate(files, extends.at, Diagnostic::error(code, message).with_hint(hint)))
    };
    let Some(name) = extends.text().filter(|name| *name != "-") else {
        let message = "`extends` takes the name of one file".to_owned();
        return refuse("invalid_world", message, "write it as `extends = \"base.toml\"`");
    };
    if files.len() == NESTING_MAX {
        let message = format!("files extend each other more than {NESTING_MAX} levels deep");
        return refuse("input_limit", message, "extend the first of them directly");
    }
    let base = fetch(files, extends.at, name, load)?;
    let Some(first) = files.iter().position(|file| plain_path(file) == plain_path(&base)) else {
        return Ok(base);
    };
    let circle: Vec<&str> =
        files[first..].iter().chain([&files[first]]).map(Source::name).collect();
    let message = format!("a file cannot extend itself: {}", circle.join(" extends "));
    refuse("extends_itself", message, "remove one `extends`")
}

/// The file's name without `.` and `..`, to recognize a file that is reached by two routes.
fn plain_path(file: &Source) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in Path::new(file.name()).components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            step => plain.push(step),
        }
    }
    plain
}

/// Takes dotted `paths` out of `base`, in one pass over each table.
fn remove(base: &mut Node, paths: &Node) -> Result<(), (At, Diagnostic)> {
    let listed = match &paths.value {
        Value::List(listed) => listed,
        _ => std::slice::from_ref(paths),
    };
    let paths = listed.iter().map(|path| {
        let problem =
            || Diagnostic::error("invalid_world", "expected a key such as \"links.echo\"");
        Ok((path.text().ok_or_else(|| (path.at, problem()))?, path.at))
    });
    remove_below(base, paths.collect::<Result<_, _>>()?)
}

fn remove_below(table: &mut Node, paths: Vec<(&str, At)>) -> Result<(), (At, Diagnostic)> {
    let keys: Set<&str> = table.entries().iter().map(|entry| &*entry.key).collect();
    let (mut whole, mut deeper) = (Set::default(), Map::<&str, Vec<_>>::default());
    for (path, at) in paths {
        let (key, rest) =
            path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        if !keys.contains(key) {
            let problem =
                Diagnostic::error("unknown_name", format!("there is no `{key}` to remove"));
            return Err((at, problem.with_hint(suggest(key, keys))));
        }
        match rest {
            Some(rest) => deeper.entry(key).or_default().push((rest, at)),
            None => drop(whole.insert(key)),
        }
    }
    table.edit(|entries| entries.retain(|entry| !whole.contains(&*entry.key)));
    table.entries_mut().iter_mut().try_for_each(|entry| {
        deeper.swap_remove(&*entry.key).map_or(Ok(()), |paths| remove_below(&mut entry.node, paths))
    })
}
