//! From a tree to TOML text.

use super::tree::{Entry, Node, Value};

/// The things of a section take one line each, unless one would be longer than this.
const LINE_BYTES_MAX: usize = 140;

pub(crate) fn render(root: &Node) -> String {
    let mut text = String::new();
    section(&mut text, "", root.entries());
    text
}

/// Writes the values that fit on lines, then each other table under a header of its own.
fn section(text: &mut String, path: &str, entries: &[Entry]) {
    let is_table = |entry: &&Entry| matches!(entry.node.value, Value::Table(_));
    let line = |entry: &Entry| format!("{} = {}\n", key(&entry.key), inline(&entry.node));
    let is_short = |line: String| line.len() <= LINE_BYTES_MAX && line.lines().count() == 1;
    // The order of tables gives ids, so they go under headers all together or not at all.
    let has_headers = path.is_empty() || !entries.iter().filter(is_table).map(line).all(is_short);
    let (below, here): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| has_headers && is_table(entry));
    if !path.is_empty() && (!here.is_empty() || below.is_empty()) {
        *text += &format!("\n[{path}]\n");
    }
    let mut was_tall = None;
    for line in here.into_iter().map(line) {
        let is_tall = line.lines().count() > 1;
        if was_tall.replace(is_tall).is_some_and(|was_tall| was_tall || is_tall) {
            text.push('\n');
        }
        *text += &line;
    }
    for entry in below {
        let dot = if path.is_empty() { "" } else { "." };
        section(text, &format!("{path}{dot}{}", key(&entry.key)), entry.node.entries());
    }
}

fn inline(node: &Node) -> String {
    match &node.value {
        Value::Text(text) => quoted(text),
        Value::Other(what) => quoted(what),
        // TOML's integers stop at 63 bits, so other tools could not read a larger one.
        Value::Whole(number) if i64::try_from(*number).is_err() => format!("\"{number}\""),
        Value::Whole(number) => number.to_string(),
        Value::Flag(flag) => flag.to_string(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Table(entries) if entries.is_empty() => "{}".to_owned(),
        Value::Table(entries) => {
            let pair = |entry: &Entry| format!("{} = {}", key(&entry.key), inline(&entry.node));
            format!("{{ {} }}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
    }
}

fn key(key: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !key.is_empty() && key.chars().all(is_bare) { key.to_owned() } else { quoted(key) }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
