//! Follows each page of the manual in an empty directory.
//!
//! A block tagged `title="NAME"` is saved under that name. In a `console` block, each `$ ` line is run
//! and must print the lines below it, where `...` stands for any text on a line or, alone, for any lines.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Lab, checkout};

/// The pages that need Python or Node.js, which the second tier follows.
const SECOND_TIER: [&str; 4] = ["environment.md", "python-files.md", "python.md", "wire.md"];

#[test]
fn every_command_in_the_docs_prints_what_they_show() {
    let mut pages = markdown_below(&checkout().join("docs"));
    pages.push(checkout().join("README.md"));
    let only = std::env::var("CREWLAB_DOCS_PAGE").unwrap_or_default();
    pages.retain(|page| page.to_string_lossy().contains(&only));
    pages.retain(|page| !SECOND_TIER.iter().any(|name| page.ends_with(name)));
    let failures: Vec<String> = std::thread::scope(|scope| {
        let readers: Vec<_> =
            pages.iter().map(|page| scope.spawn(|| follow(page, &Lab::new(), ""))).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn dots_skip_text_but_nothing_else_does() {
    assert!(fits(&["a ... z", "...", "end"], &["a to z", "b", "c", "end"]));
    assert!(!fits(&["a ... z"], &["a to y"]));
    assert!(!fits(&["a"], &["a", "b"]));
}

fn markdown_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let paths =
        entries.flat_map(|path| if path.is_dir() { markdown_below(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// What went differently from the page. The shell runs `setup` before each command.
pub(crate) fn follow(page: &Path, lab: &Lab, setup: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut failures = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        let (tag, body) = block.split_once('\n').unwrap_or((block, ""));
        if let Some((_, title)) = tag.split_once("title=\"") {
            lab.write(title.trim_end_matches('"'), format!("{body}\n"));
        } else if tag == "console" {
            for step in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, shown) = split_step(step);
                let printed = lab.shell(&format!("exec 2>&1\n{setup}\n{command}")).stdout;
                if !fits(&lines(shown), &lines(&printed)) {
                    failures.push(format!(
                        "{}: $ {command}\n--- shown\n{shown}\n--- printed\n{printed}",
                        page.display()
                    ));
                }
            }
        }
    }
    failures
}

/// A command, which goes on past a line that ends in a backslash, and its output.
fn split_step(step: &str) -> (&str, &str) {
    let end = step.match_indices('\n').find(|&(at, _)| !step[..at].ends_with('\\'));
    end.map_or((step, ""), |(at, _)| (&step[..at], &step[at + 1..]))
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=printed.len()).any(|skip| fits(rest, &printed[skip..]))
        }
        Some((line, rest)) => printed
            .split_first()
            .is_some_and(|(first, more)| line_fits(line, first) && fits(rest, more)),
    }
}

fn line_fits(shown: &str, printed: &str) -> bool {
    let Some((head, rest)) = shown.split_once("...") else { return shown == printed };
    printed.strip_prefix(head).is_some_and(|tail| {
        (0..=tail.len()).any(|skip| tail.get(skip..).is_some_and(|tail| line_fits(rest, tail)))
    })
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let mut pages = markdown_below(&checkout().join("docs"));
    pages.extend(["README.md", "ARCHITECTURE.md"].map(|name| checkout().join(name)));
    let mut broken = Vec::new();
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let missing = targets
            .filter(|target| !target.contains("://") && !page.with_file_name(target).exists());
        broken.extend(missing.map(|target| format!("{}: {target}", page.display())));
    }
    assert_eq!(broken, [""; 0]);
}
