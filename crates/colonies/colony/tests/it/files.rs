//! Reading colony files.

use crewlab_colony::Colony;
use crewlab_source::Source;

use crate::common::{colony, play};

const FILE: &str = r#"map = """
.....
..#..
"""
pawns = [{ name = "Zoë", at = [0, 0] }]
stacks = [{ name = "steel", at = [1, 1], quantity = 30 }]
stockpiles = [{ name = "shelf", item = "steel", at = [4, 1], capacity = 50 }]
offers = [{ pawn = "Zoë", stack = "steel", quantity = 10 }]
"#;

#[test]
fn a_file_as_people_save_it_runs_like_the_clean_one() {
    let clean = play(&colony(FILE)).log();
    assert!(clean.contains("Zoë delivers 10 steel"));
    let untidy = format!("\u{feff}# mine\n\n{FILE}").replace('\n', " \r\n\t");
    assert_eq!(play(&colony(&untidy)).log(), clean);
}

#[test]
fn refusals_name_the_place_and_the_fix() {
    let edits = [
        ("quantity = 10", "quantity = 26"),
        ("quantity = 30", "quantity = -1"),
        ("quantity = 30", "quantiy = 30"),
        ("at = [0, 0]", "at = [2, 1]"),
        ("at = [0, 0]", "at = [5, 0]"),
        ("at = [0, 0]", "at = [0, 0, 0]"),
        ("..#..", "..#."),
        ("..#..", "..é.."),
        ("pawn = \"Zoë\"", "pawn = \"Zoe\""),
        ("stack = \"steel\"", "stack = \"stel\""),
        ("stack = \"steel\"", "stack = \"steel\", cell = \"steel\""),
        ("stack = \"steel\"", "stack = \"shelf\", cell = \"shelf\""),
        ("item = \"steel\"", "item = \"wood\""),
        ("name = \"shelf\"", "name = \"steel\""),
        ("name = \"shelf\"", "name = \"a@b\""),
        ("capacity = 50", "capacity = 50, size = [2, 1]"),
        ("capacity = 50", "capacity = 50, size = [4096, 4096]"),
        ("capacity = 50", "capacity = 50, stored = 51"),
        ("pawns = [", "ticks = 10000001\nsize = [2, 2]\npawns = ["),
        ("pawns = [", "version = 2\nweather = 1\npawns = ["),
        ("[{ name = \"Zoë\", at = [0, 0] }]", "[]"),
    ];
    let refusals = edits.map(|(from, to)| {
        let problems = Colony::parse(&Source::new("c.toml", FILE.replace(from, to))).unwrap_err();
        problems.0.iter().map(|it| format!("{}: {it}\n", it.code)).collect::<String>()
    });
    insta::assert_snapshot!(refusals.concat());
}
