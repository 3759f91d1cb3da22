//! Any log is refused, or gives one scenario in both syntaxes, in which `check` finds no error.
#![no_main]

use crewlab_scenario::log::{Layout, Syntax, import};
use crewlab_scenario::{Invariants, Scenario};
use crewlab_source::{Severity, Source};

// A first line such as `!time=t.at records=rows` gives the flags.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let flagged = text.strip_prefix('!').and_then(|rest| rest.split_once('\n'));
    let ((flags, log), mut layout) = (flagged.unwrap_or(("", text)), Layout::default());
    for (flag, value) in flags.split(' ').filter_map(|flag| flag.split_once('=')) {
        let field = match flag {
            "records" => &mut layout.records,
            "time" => &mut layout.time,
            "date" => &mut layout.date,
            "kind" => &mut layout.kind,
            "id" => &mut layout.id,
            "unit" => &mut layout.time_unit,
            "format" => &mut layout.time_format,
            _ => &mut layout.source,
        };
        *field = Some(value.to_owned());
    }
    let scenario = |name, syntax| {
        let imported = import(&Source::new("any", log), &layout, syntax).ok()?;
        let source = Source::new(name, imported.text);
        let problems = Scenario::check(&source, &Invariants::default());
        assert!(problems.iter().all(|it| it.severity == Severity::Warning), "{problems:?}");
        let scenario = Scenario::read(&source).unwrap();
        assert_eq!(scenario.truth().len(), imported.events);
        Some(scenario.to_json().to_owned())
    };
    assert_eq!(scenario("any.yaml", Syntax::Yaml), scenario("any.json", Syntax::Json));
});
