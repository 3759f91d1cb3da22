//! Protocols that are refused before anything runs.

use crewlab_source::Diagnose;

use crate::common::Bench;

#[test]
fn each_slip_is_named_with_its_line() {
    let slips = [
        ("slots = 2", "slot = 2"),
        ("slots = 2", "slots = 0"),
        (r#"["farther"]"#, r#"["near"]"#),
        (r#"["farther"]"#, r#"["../farther"]"#),
        (r#"editable = ["caller"]"#, r#"editable = ["calller"]"#),
        (r#"cell = "caller""#, r#"cell = "calller""#),
        (r#"fails = ["heard"]"#, r#"fails = ["herd"]"#),
        (r#"fails = ["heard"]"#, "fails = []"),
        (
            r#"do = "idle", cell = "caller""#,
            r#"do = "remove_rules", cell = "caller", action = "drop""#,
        ),
        ("do turn left", "do trun left"),
        ("restores = [3]", "restores = [2]"),
        ("cuts = [1, 3]", "cuts = [3, 13]"),
        // Each of these words is rightly used on an earlier line.
        (r#"editable = ["caller"]"#, r#"editable = ["near"]"#),
        (r#"arm = "free""#, r#"arm = "listener""#),
    ];
    let refusals = slips.map(|(from, to)| {
        let bench = Bench::new();
        bench.edit("study.toml", from, to);
        let problem = bench.open().err().expect(to).diagnostics().remove(0);
        format!(
            "{to}\n  line {}: {} {:?}",
            problem.place.as_ref().expect(to).line,
            problem.message,
            problem.hint
        )
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_probe_of_an_unknown_role_is_refused_before_the_freeze() {
    let slips = [
        (r#"link = "line""#, r#"link = "lime""#),
        (r#"kind = "add_fuel""#, r#"kind = "give_cargo", cell = "lime""#),
        (r#"kind = "add_fuel""#, r#"kind = "flip_memory", cell = "lime", slot = 0"#),
        (r#"kind = "add_fuel""#, r#"kind = "steal_assembly", cell = "lime""#),
    ];
    for (from, to) in slips {
        let bench = Bench::new();
        bench.edit("study.toml", from, to);
        let problem = bench.open().err().expect(to).diagnostics().remove(0);
        assert!(problem.message.contains("lime"), "{}", problem.message);
    }
}
