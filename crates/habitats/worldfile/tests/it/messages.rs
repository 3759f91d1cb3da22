use crewlab_source::Diagnostics;

use crate::common::{PAIR, refusal, world};

#[test]
fn one_reading_finds_problems_of_every_kind() {
    let text = r#"tick = 20
seed = -1
map = """
A B C
D D .
"""
events = """
3: disable link ask
4: clear bobb
"""

[cells.ann]
at = "a"
facing = "up"
memory = { mod = 1 }
program = """
slot mood
port peer
do send mood to peer
"""

[cells.bob]
at = "D"
program = """
when carrying do jump
do route 1 through gate
"""

[cells.cat]
progam = "walker"

[sources]
shelf = { at = [1], sparks = "012" }

[links]
ask = { from = "ann.pear", to = "bob", delay = 1.5 }
tell = { from = "anne", to = "ann" }
"#;
    insta::assert_snapshot!(refusal(text));
}

#[test]
fn the_rules_of_an_experiment_are_reported_by_name_where_they_were_broken() {
    let text = format!("ticks = 5\nevents = '''\n# late\n9: clear bob\n'''{PAIR}")
        .replace("bob = { at = \"B\"", "bob = { at = \"C\"")
        .replace("bin = { at = \"B\" }", "bin = { at = \"A\", capacity = 0 }")
        + "echo = { echo_of = 'back', after = 16 }";
    insta::assert_snapshot!(refusal(&text));
}

#[test]
fn common_slips_are_named() {
    let cell = "[cells]\none = { at = 'A', program = 'do wait' }";
    let slips = [
        String::new(),
        format!("{cell}\nmap = 'A'"),
        format!("map = '''\nA..\n.\n'''\n{cell}"),
        format!("map =\u{a0}'A'\n{cell}"),
        format!("```toml\nmap = 'A'\n{cell}"),
        format!("map = “A”\n{cell}"),
        format!("map = 'A'\n{cell}\n{cell}"),
        "map = 'A'\n[[cells]]\nat = 'A'".to_owned(),
        "map = 'A'\n[cells]\n'no one' = { at = 'A', program = 'do wait' }".to_owned(),
        format!("{PAIR}late = {{ from = 'ann', to = 'bob', down = [5, 9] }}"),
        format!("{PAIR}[contract]\nkind = 'port'"),
        format!("{PAIR}[contract]\nkind = 'construction'\nbuilder = 'bo'"),
    ];
    insta::assert_snapshot!(slips.map(|text| refusal(&text).to_string()).join("\n\n"));
}

#[test]
fn a_setting_that_fell_into_a_table_is_sent_to_the_top() {
    let is_sent_up = |text: String| refusal(&text).to_string().contains("above the first table");
    for table in ["", "[promises]\n", "[contract]\nkind = 'service'\n"] {
        assert!(is_sent_up(format!("{PAIR}{table}seed = 3")), "{table}");
    }
    assert!(!is_sent_up(format!("seed = 'x'\n{PAIR}")));
    assert!(!is_sent_up(format!("walls = [1]\n{PAIR}")));
}

#[test]
fn what_nothing_uses_is_doubted() {
    assert_eq!(world(PAIR).warnings(), []);
    let text = PAIR.replace("A B C", "A B C X").replace("back = {", "# back = {")
        + "[programs]\nspare = 'do wait'";
    insta::assert_snapshot!(Diagnostics(world(&text).warnings()));
}
