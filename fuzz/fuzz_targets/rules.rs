//! Any text is refused, or is a program that prints and reads back.
#![no_main]

use crewlab_rules::{Script, Surroundings};
use crewlab_source::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(scripts) = Script::parse_each(&Source::new("any.rules", text)) else { return };
    for (_, script) in scripts {
        script.warnings(Some(&Surroundings::default()));
        let program = script.program();
        let printed = Source::new("printed.rules", script.printer().program(&program));
        assert_eq!(Script::parse(&printed).unwrap().program(), program);
    }
});
