//! No module imports a sibling that imports it back, directly or through others.
//!
//! A module stands for all that is below it, and a name that a parent only passes on counts as an
//! import of the module that it comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The names from a crate's root to a module or an item.
type Route = Vec<String>;

/// Each module of a crate, and what it imports.
type Imports = BTreeMap<Route, Vec<Route>>;

#[test]
fn no_crate_has_a_circle_of_modules() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files =
        [files_below(&checkout.join("crates")), files_below(&checkout.join("xtask"))].concat();
    let roots = Vec::from_iter(files.iter().filter(|file| file.ends_with("src/lib.rs")));
    assert!(roots.len() > 30, "{roots:?}");
    let circles = Vec::from_iter(roots.iter().flat_map(|root| {
        let src = root.parent().unwrap();
        let modules = files.iter().filter_map(|file| {
            let name = file.strip_prefix(src).ok()?.with_extension("");
            let names = name.iter().map(|name| name.to_str().unwrap().to_owned());
            let route = Vec::from_iter(names.filter(|name| name != "mod" && name != "lib"));
            let is_tests = route.last().is_some_and(|name| name == "tests");
            (!is_tests).then(|| (route, fs::read_to_string(file).unwrap()))
        });
        circles(modules).into_iter().map(|circle| format!("{}: {circle}", src.display()))
    }));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_what_a_parent_passes_on() {
    let of = |b: &str| {
        let modules =
            [("", "pub use a::A;"), ("a", "use crate::{b::inner::B, c};"), ("b", ""), ("c", "")];
        let modules = modules.into_iter().chain([("b inner", b)]);
        circles(modules.map(|(route, text)| {
            (route.split_whitespace().map(String::from).collect(), text.into())
        }))
    };
    assert_eq!(of("use super::super::A;"), ["a -> b", "b -> a"]);
    assert_eq!(of("fn f(_: crate::a::A) {}"), ["a -> b", "b -> a"]);
    assert_eq!(of("use crate::c::C;"), [""; 0]);
}

fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    let below = entries.flat_map(|entry| match entry.file_type().unwrap().is_dir() {
        true if entry.file_name() != "node_modules" => files_below(&entry.path()),
        _ => vec![entry.path()],
    });
    below.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// Each import of a sibling that lies on a circle.
fn circles(modules: impl Iterator<Item = (Route, String)>) -> Vec<String> {
    let imports = Imports::from_iter(modules.map(|(module, text)| {
        let named = routes_in(&text).into_iter().map(|route| absolute(&module, route)).collect();
        (module, named)
    }));
    let mut edges = BTreeSet::new();
    for (module, routes) in &imports {
        for home in routes.iter().map(|route| home_of(route, &imports)) {
            if let Some(fork) = module.iter().zip(&home).position(|(one, other)| one != other) {
                edges.insert((module[..=fork].join("::"), home[..=fork].join("::")));
            }
        }
    }
    let leads_back = |(start, first): &&(String, String)| {
        let mut reached = vec![first];
        while let Some((_, next)) =
            edges.iter().find(|(from, to)| reached.contains(&from) && !reached.contains(&to))
        {
            reached.push(next);
        }
        reached.contains(&start)
    };
    edges.iter().filter(leads_back).map(|(from, to)| format!("{from} -> {to}")).collect()
}

/// Every path with a `::` outside comments and tests, with its braces multiplied out.
fn routes_in(text: &str) -> Vec<Route> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code = String::from_iter(code.flat_map(|line| [line.split("//").next().unwrap(), " "]));
    let (mut routes, mut prefixes, mut route) = (Vec::new(), vec![Route::new()], Route::new());
    let mut last = "";
    for piece in code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        route.extend((!word.is_empty()).then(|| word.to_owned()));
        let mark = &piece[word.len()..];
        if mark == "{" && last == ":" {
            prefixes.push(route.clone());
        } else if mark != ":" {
            routes.extend((route.len() > 1).then(|| route.clone()));
            prefixes.truncate((prefixes.len() - usize::from(mark == "}")).max(1));
            route.clone_from(prefixes.last().unwrap());
        }
        last = mark;
    }
    routes
}

fn absolute(module: &Route, route: Route) -> Route {
    let mut whole = module.clone();
    for name in route {
        match name.as_str() {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => whole.push(name),
        }
    }
    whole
}

/// The module that defines what `route` names.
fn home_of(route: &Route, imports: &Imports) -> Route {
    let depth = (0..=route.len()).rfind(|depth| imports.contains_key(&route[..*depth])).unwrap();
    let module = &route[..depth];
    let is_source = |other: &&Route| {
        let is_below = other.starts_with(module) && other.len() > depth + 1;
        is_below && imports.contains_key(&other[..=depth]) && other.last() == route.get(depth)
    };
    imports[module].iter().find(is_source).map_or(module.to_vec(), |other| home_of(other, imports))
}
