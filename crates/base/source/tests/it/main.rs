//! Reading files as people save them.

#[cfg(feature = "yaml")]
mod yaml;

use crewlab_source::{Diagnostic, NESTING_MAX, Source, cell, plain, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Crew {
    fuel: u8,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
enum Step {
    Walk { tiles: u8 },
}

fn refusal(json: &str) -> String {
    Source::new("c.json", json).json::<Crew>().unwrap_err().to_string()
}

#[test]
fn json_refusals_name_the_place_and_the_fix() {
    let refusals = [
        "",
        "// my crew\n{}",
        "{}",
        r#"{"Fuel": 1}"#,
        r#"{"fuel": 300}"#,
        r#"{"fuel": 1.0}"#,
        r#"{"fuel": 1, "fuel": 2}"#,
        r#"{"fuel": 1, "speed": 2}"#,
        r#"{"fuel": 1, "steps": [{"kind": "wlak"}]}"#,
        r#"{"fuel": 1, "steps": [{"tile": 2, "kind": "walk"}]}"#,
        r#"{"fuel": 1, "steps": ["#,
    ];
    insta::assert_snapshot!(refusals.map(refusal).join("\n"));
}

#[test]
fn byte_order_marks_and_crlf_change_nothing() {
    let text = "\u{feff}{\r\n\t\"fuel\": 7\r\n}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(Source::decode("c.json", bytes).unwrap().text(), "{\n\t\"fuel\": 7\n}\n");
    }
}

#[test]
fn latin_1_is_refused_at_its_first_accent() {
    let refusal = Source::decode("c.toml", b"# one\n# caf\xe9").unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "c.toml:2:6: this is not UTF-8 text (save the file with the UTF-8 encoding)"
    );
}

#[test]
fn json_nests_up_to_the_limit_and_no_further() {
    let nested = |depth| {
        Source::new("n", "[".repeat(depth) + r#""[\"[""# + &"]".repeat(depth)).json::<Value>()
    };
    assert!(nested(NESTING_MAX).is_ok());
    assert_eq!(nested(NESTING_MAX + 1).unwrap_err().code, "input_limit");
}

#[cfg(feature = "toml")]
#[test]
fn toml_has_the_same_limit_and_hints() {
    let nested = |depth| {
        Source::new("n", format!("a = {}{}", "[".repeat(depth), "]".repeat(depth))).toml::<Value>()
    };
    assert!(nested(NESTING_MAX - 1).is_ok());
    assert_eq!(nested(NESTING_MAX).unwrap_err().code, "input_limit");
    assert_eq!(nested(100_000).unwrap_err().code, "input_limit");
    let refusal = Source::new("c.toml", "\nfule = 1").toml::<Crew>().unwrap_err();
    assert_eq!(refusal.to_string(), "c.toml:2:1: unknown key `fule` (did you mean `fuel`?)");
}

#[cfg(feature = "toml")]
#[test]
fn no_word_in_toml_is_taken_for_deep_nesting() {
    let refusal = |text| Source::new("c.toml", text).toml::<Crew>().unwrap_err();
    assert_eq!(refusal("recursive = true").message, "unknown key `recursive`");
    assert_eq!(refusal("fuel = 'recursion'").code, "invalid_toml");
}

#[test]
fn a_path_leads_to_its_value() {
    let source = Source::new("c.json", "{\"steps\": [\n  {},\n  {\"tiles\": 40}\n]}");
    let located = source.locate_json(Diagnostic::error("far", "too far").at_path("steps[1].tiles"));
    let place = located.place.as_ref().unwrap();
    assert_eq!((place.line, place.column, &place.excerpt[place.marked.clone()]), (3, 13, "40"));
}

#[test]
fn each_path_leads_to_its_value_though_a_key_is_a_number() {
    let source = Source::new("c.json", r#"{"4": {"rules": [7, 8]}}"#);
    let at = |path| Diagnostic::error("e", "").at_path(path);
    let paths = ["4.rules[1]", "4.rules[0]", "4.rules[2]", "4.rules[0].kind"];
    let located = source.locate_each_json(crewlab_source::Diagnostics(paths.map(at).into()));
    let places = located.0.iter().filter_map(|problem| problem.place.as_ref());
    let marked: Vec<_> = places.map(|place| &place.excerpt[place.marked.clone()]).collect();
    assert_eq!(marked, ["8", "7", "[7, 8]", "7"]);
}

#[test]
fn what_is_pasted_for_json_is_named() {
    for (text, cause) in
        [("```json\n{}\n```", "Markdown"), ("[NaN]", "NaN"), ("[Infinity]", "Infinity")]
    {
        let refusal = Source::new("c.json", text).json::<Vec<f64>>().unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn directories_and_oversized_files_are_refused_unread() {
    let directory = tempfile::tempdir().unwrap();
    let huge = directory.path().join("huge");
    std::fs::File::create(&huge).unwrap().set_len(crewlab_source::INPUT_BYTES_MAX + 1).unwrap();
    assert_eq!(read(&huge).unwrap_err().code, "input_limit");
    assert_eq!(read(directory.path()).unwrap_err().code, "invalid_input");
    assert_eq!(read(&directory.path().join("absent")).unwrap_err().code, "input_io");
}

#[test]
fn users_text_stays_text() {
    assert_eq!(plain("é\u{1b}[2J\npass"), "é\\u{1b}[2J\\npass");
    assert_eq!([" =1+1", "@x", "-3", "a=b"].map(cell), ["' =1+1", "'@x", "-3", "a=b"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_span_of_any_text_marks_part_of_its_excerpt(text in "[aé€\n\"{]{0,400}", start in 0..900usize, end in 0..900usize) {
        let source = Source::new("t", text);
        for problem in [Some(Diagnostic::error("e", "").at(&source, start..end)), source.json::<Crew>().err()] {
            if let Some(place) = problem.as_ref().and_then(|problem| problem.place.as_ref()) {
                prop_assert!(place.excerpt.get(place.marked.clone()).is_some());
            }
        }
    }
}
