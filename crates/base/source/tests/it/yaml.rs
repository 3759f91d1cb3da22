//! YAML means what it means to PyYAML, or is refused.

use std::io::{Seek, Write};
use std::process::Command;

use crewlab_source::document::{self, Limit};
use crewlab_source::{Diagnostic, Source};
use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

fn parse(text: &str) -> Result<Value, Diagnostic> {
    document::parse_as_pyyaml(&Source::new("a.yaml", text), Limit::TYPED, |key| key == "notes")
}

/// Texts, and their values in JSON.
const READ: &[(&str, &str)] = &[
    (
        "[1_000.5, -.5, .5, +1., 1e3, 1.0e3, 1.0e+3, -0.0, 1:30.5]",
        r#"[1000.5, "-.5", 0.5, 1.0, "1e3", "1.0e3", 1000.0, -0.0, 90.5]"#,
    ),
    (
        "[0o10, 010, 08, 0x_1F, 0X1F, -0b11, +7, 1__0, _1, -0]",
        r#"["0o10", 8, "08", 31, "0X1F", -3, 7, 10, "_1", 0]"#,
    ),
    (
        "[12:30, -1:0:05, 0:30, 1:60, !!str 12:30, '12:30']",
        r#"[750, -3605, "0:30", "1:60", "12:30", "12:30"]"#,
    ),
    (
        "[yes, Off, y, n, tRUE, ~, Null, nULL, inf, .infinity]",
        r#"[true, false, "y", "n", "tRUE", null, null, "nULL", "inf", ".infinity"]"#,
    ),
    (
        "[!!float 1, !!int '7', !!bool 'on', !!str , !!null '', !!seq []]",
        r#"[1.0, 7, true, "", null, []]"#,
    ),
    (
        "{'on': 1, y: 2, !!str 7: 3, =: 4, '<<': 5, a: }",
        r#"{"on": 1, "y": 2, "7": 3, "=": 4, "<<": 5, "a": null}"#,
    ),
    (
        "[&a {x: 1, z: 1}, &b {x: 2, w: 2}, {z: 3, <<: [*a, *b]}]",
        r#"[{"x": 1, "z": 1}, {"x": 2, "w": 2}, {"z": 3, "x": 1, "w": 2}]"#,
    ),
    ("a: >\n  one\n  two\nb: |\n  end", r#"{"a": "one two\n", "b": "end"}"#),
    ("[2031-5-1, '2031-05-01', 2031-05-01T08]", r#"["2031-5-1", "2031-05-01", "2031-05-01T08"]"#),
    ("# nothing", "null"),
];

/// Texts, and the cause that the refusal names.
const REFUSED: &[(&str, &str)] = &[
    ("a: {on: 1}", "1:5: in YAML 1.1, this `on` is a boolean (quote it)"),
    ("7: a", "is a number"),
    ("~: a", "is null"),
    ("a: 2031-05-01", "is a date"),
    ("a: 2031-5-1 8:00:00 +2", "is a date"),
    ("notes: &a {on: 1}\nb: *a", "is a boolean"),
    ("a: =", "not a value"),
    ("a: <<", "merge"),
    ("<<: 1", "merges only"),
    ("[?a]", "question mark"),
    ("a: .inf", "finite"),
    ("a: 18446744073709551616", "64 bits"),
    ("a: !!binary aGk=", "`!!binary`"),
    ("a: !!int seven", "`!!int`"),
    ("a: !mine {}", "`!mine`"),
    ("a: ! 1", "`!`"),
    ("a: !!set {b}", "`!!set`"),
    ("[a]: 1", "a key must be text"),
    ("a: 1\n'a': 2", "given twice"),
    ("a: &b:c d", "cannot name an anchor"),
    ("a: &b [*b]", "holds itself"),
    ("a: b\u{2028}c", "U+2028"),
    ("a: 1\n---\na: 2", "second document"),
];

#[test]
fn values_are_those_of_yaml_1_1_and_what_json_cannot_hold_is_refused() {
    for (text, value) in READ {
        assert_eq!(parse(text).unwrap(), value.parse::<Value>().unwrap(), "{text}");
    }
    for (text, cause) in REFUSED {
        let refusal = parse(text).expect_err(text).to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}

#[test]
fn where_nothing_is_hashed_a_date_or_any_key_is_text() {
    let expected = json!({"notes": {"on": "2031-05-01", "404": 1}});
    let text = "notes: {on: 2031-05-01, 404: 1}";
    assert_eq!(parse(text).unwrap(), expected);
    assert_eq!(document::read::<Value, _>(&Source::new("a.yaml", text), Ok).unwrap(), expected);
}

#[test]
fn both_syntaxes_are_held_to_the_same_count_and_length() {
    let text = r#"{"a": [1, "x,:[\"", [], { }], "b": null}"#;
    for name in ["a.json", "a.yaml"] {
        let within = |values, bytes| {
            let read = document::parse_as_pyyaml(
                &Source::new(name, text),
                Limit { values, bytes },
                |_| false,
            );
            read.err().map(|refusal| refusal.code)
        };
        assert_eq!(within(9, text.len()), None);
        assert_eq!([within(8, text.len()), within(9, text.len() - 1)], [Some("input_limit"); 2]);
    }
}

#[test]
fn aliases_cannot_nest_past_the_limit() {
    let nested = |inner: &str| format!("{}{inner}{}", "[".repeat(40), "]".repeat(40));
    let refusal = parse(&format!("a: &a {}\nb: {}", nested(""), nested("*a"))).unwrap_err();
    assert_eq!(refusal.code, "input_limit");
}

/// `count` texts, each some of `pieces` in a row.
fn drawn(pieces: &'static [&'static str], most: usize, count: usize) -> Vec<String> {
    let (texts, mut runner) = (vec(select(pieces), 1..=most), TestRunner::deterministic());
    (0..count).map(|_| texts.new_tree(&mut runner).unwrap().current().concat()).collect()
}

/// For each text: a list of its value, `no YAML`, or `no JSON`.
fn pyyaml(texts: &[String]) -> Vec<Value> {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(json!(texts).to_string().as_bytes()).and_then(|()| input.rewind()).unwrap();
    let python = std::env::var("CREWLAB_PYTHON").expect("`cargo xtask e2e` sets CREWLAB_PYTHON");
    let done =
        Command::new(python).args(["-c", include_str!("pyyaml.py")]).stdin(input).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    serde_json::from_slice(&done.stdout).unwrap()
}

#[test]
#[ignore = "second tier: needs PyYAML"]
fn whatever_both_read_they_read_alike() {
    const SCALAR: &[&str] = &[
        "0",
        "1",
        "7",
        "9",
        "59",
        "60",
        "_",
        ".",
        ".",
        ":",
        "-",
        "+",
        "e",
        "E+",
        "e-",
        "x",
        "b",
        "o",
        "F",
        "inf",
        "NaN",
        "on",
        "No",
        "null",
        "2031-05-01",
        "T",
        " ",
        "8:00:00",
    ];
    const SYNTAX: &[&str] = &[
        "a", "b", "1", "a: ", "b: ", ": ", ":", "- ", "-", "? ", "?", "\n", "\n", "\n  ", "\n ",
        " ", "\t", "[", "]", "{", "}", ", ", "[a]", "{a: 1}", "'", "\"", "'a'", "\"b\"", "\\",
        "\\n", "\\x41", "#", " #", "|\n ", ">\n ", "|+\n ", ">-\n  ", "|1\n ", "&c ", "*c", "<<: ",
        "!!str ", "!!float ", "---", "--- ", "...", "%", "\u{a0}",
    ];
    let mut texts: Vec<String> =
        READ.iter().chain(REFUSED).map(|(text, _)| text.to_string()).collect();
    texts.extend(drawn(SCALAR, 6, 20_000).iter().map(|scalar| format!("a: {scalar}")));
    texts.extend(drawn(SYNTAX, 8, 30_000));
    let (mut alike, mut differing) = (0, Vec::new());
    for (text, theirs) in texts.iter().zip(pyyaml(&texts)) {
        match parse(text) {
            Ok(ours) if theirs[0] == ours && theirs.is_array() => alike += 1,
            // Our parser takes some layouts that PyYAML stumbles on, such as a tab after a colon.
            Ok(_) if theirs == "no YAML" => {}
            Ok(ours) => differing.push(format!("{text:?}: {ours} against {theirs}")),
            Err(_) => {}
        }
    }
    assert!(
        differing.is_empty(),
        "{} differ:\n{}",
        differing.len(),
        differing[..differing.len().min(40)].join("\n")
    );
    assert!(alike > texts.len() / 2, "only {alike} were read");
}
