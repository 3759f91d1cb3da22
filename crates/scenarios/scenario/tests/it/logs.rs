//! Event logs as tools and spreadsheets write them.

use crewlab_scenario::log::{Layout, Syntax, import};
use crewlab_scenario::{Invariants, Scenario};
use crewlab_source::{Severity, Source};
use proptest::prelude::*;
use serde_json::{Value, json};

/// The events and the warnings, one to a line, or the refusal. Both syntaxes must give the same
/// scenario, in which `check` finds no error.
fn events(log: &str, adjust: impl FnOnce(&mut Layout)) -> String {
    let mut layout = Layout::default();
    adjust(&mut layout);
    let written = |syntax| import(&Source::new("log.csv", log), &layout, syntax);
    let (yaml, json) = match written(Syntax::Yaml) {
        Ok(yaml) => (yaml, written(Syntax::Json).unwrap()),
        Err(refusal) => return refusal.to_string(),
    };
    let [scenario, twin] = [("a.yaml", yaml.text), ("a.json", json.text)].map(|(name, text)| {
        let source = Source::new(name, text);
        let problems = Scenario::check(&source, &Invariants::default());
        assert!(problems.iter().all(|it| it.severity == Severity::Warning), "{problems:?}");
        Scenario::read(&source).unwrap()
    });
    assert_eq!(scenario.to_json(), twin.to_json());
    let lines = scenario.truth().iter().map(|event| {
        format!(
            "{} {} {} {} {}",
            event.id,
            event.event_time_ns,
            event.source_id,
            event.kind,
            json!(event.payload)
        )
    });
    lines.chain(yaml.warnings.iter().map(ToString::to_string)).collect::<Vec<_>>().join("\n")
}

fn plain(log: &str) -> String {
    events(log, |_| ())
}

#[test]
fn one_log_in_many_spellings() {
    let expected = "7 0 pump alarm {\"level\":0.5,\"on\":true}\n8 1500000001 desk correction {\"corrects\":\"7\"}";
    for log in [
        "id,time,source,kind,level,on,corrects\n7,0s,pump,alarm,0.5,true,\n8,1500000001ns,desk,correction,,,7\n",
        "\u{feff}Pump house, week 3\r\n\r\nID;Timestamp;Host;Event Type;level;on;corrects;\r\n;;;;;;;\r\n\
         8;2031-05-01T10:00:01.500000001+02:00;desk;correction;;;7;\r\n 7 ;2031-05-01T08:00:00Z;\"pump\";alarm;0.5;TRUE;;\r\n",
        "# exported\nid\ttime_s\tsource\ttype\tlevel\ton\tcorrects\n7\t1935388800\tpump\talarm\t0.5\ttrue\n8\t1935388801.500000001\tdesk\tcorrection\t\t\t7",
        "// exported\n{\"id\":7,\"@timestamp\":\"2031-05-01 08:00:00\",\"service\":\"pump\",\"event\":\"alarm\",\"payload\":{\"level\":0.5,\"on\":true}}\n\n\
         {\"id\":8,\"@timestamp\":\"2031-05-01 08:00:01.500000001\",\"service\":\"desk\",\"event\":\"correction\",\"corrects\":7}",
    ] {
        assert_eq!(plain(log), expected, "{log}");
    }
}

#[test]
fn options_settle_what_a_log_leaves_open() {
    let found = events("seen;what;level\n5;a;0,5\n7;a;007", |layout| {
        (layout.time, layout.kind) = (Some("Seen".into()), Some("what".into()));
        (layout.time_unit, layout.decimal_comma) = (Some("us".into()), true);
    });
    let events = "a-001 0 log a {\"level\":0.5}\na-002 2000 log a {\"level\":\"007\"}";
    assert!(found.starts_with(&format!("{events}\nlog.csv:3:1: there is text in")), "{found}");
}

#[test]
fn what_could_be_misread_is_refused() {
    let logs = [
        "",
        "time,kind\n",
        "when,kind\n1s,a",
        "time,kind,kind\n1s,a,b",
        "time,kind\n\n\n17,a",
        "time,kind\n01/02/2031 08:00,a",
        "time,kind\n2031-05-01T08:00:00Z,a\n2031-05-01 08:00:00,a",
        "time,kind\n1s,a,b",
        "time;kind;level\n1s;a;1,234",
        "time,kind,note\n1s,a,\"five inch\n2s,b,ok\n",
        "time,kind,note\n1s,a,\"five inch\n2s,b,\"ok\"\n3s,c,ok",
        "time,kind,note\n1s,a, \"b\"",
        "date,time,kind\n2031-05-01,1230,a",
        "time,kind\n08:00,a",
        "time,kind\n2031-05-01 08:00:00 CST,a",
        "time,kind\n2031-10-26T02:30:00[Europe/Paris],a",
        "time,kind\n2031-05-01T08:00:00[Europe/Lutetia],a",
        "{\"features\": [{\"time\": \"1s\"}]}",
        "{\"at\": {\"ms\": 1}, \"kind\": \"a\"}",
        "[1]",
        "{\"time\": \"1s\", \"kind\": \"a\"}\n{\"time\": \"2s\",",
    ];
    insta::assert_snapshot!(logs.map(|log| format!("{log:?}\n  {}\n", plain(log))).concat());
}

#[test]
fn a_quote_is_text_between_tabs_and_may_span_lines_between_commas() {
    assert_eq!(
        plain("time\tkind\tsize\n0s\ta\t\"5\n1ns\tb\t6\""),
        "a-001 0 log a {\"size\":\"\\\"5\"}\nb-001 1 log b {\"size\":\"6\\\"\"}"
    );
    for log in [
        "time,kind,n\n0s,a,\"x\n\"\"y\"\"\"\n",
        "\"time\"\t\"kind\"\t\"n\"\n0s\t\"a\"\t\"x\n\"\"y\"\"\"",
    ] {
        assert_eq!(plain(log), r#"a-001 0 log a {"n":"x\n\"y\""}"#);
    }
}

#[test]
fn every_way_to_write_an_instant_gives_that_instant() {
    for time in [
        "2031-05-01 08:00:01 UTC",
        "2031-05-01T08:00:01UTC",
        "2031-05-01T08:00:01+0000",
        "2031-05-01 10:00:01 +0200 CEST",
        "2031/05/01 03:00:01,000 GMT-05:00",
        "20310501T080001Z",
        "2031-05-01T10:00:01[Europe/Paris]",
        "2031-05-01 17:00:01 Asia/Tokyo",
        "2031-05-01T10:00:01+02:00[Europe/Paris]",
        "Thu, 01 May 2031 08:00:01 GMT",
        "[01/May/2031:01:00:01 -0700]",
    ] {
        let log = format!("time;kind\n{time};b\n2031-05-01T08:00:00Z;a");
        assert_eq!(plain(&log), "a-001 0 log a {}\nb-001 1000000000 log b {}", "{time}");
    }
}

#[test]
fn a_date_and_a_time_of_day_are_joined() {
    let expected = "a-001 0 log a {}\nb-001 5000000000 log b {}";
    for (log, unit, format) in [
        ("2031-05-01,23:59:58,a\n2031-05-02,0:00:03,b", None, None),
        ("20310501,235958,a\n20310502,000003,b", None, None),
        ("2031-05-01,235958,a\n2031-05-02,000003,b", Some("s"), None),
        ("01/05/31,11:59:58 PM,a\n02/05/31,12:00:03 AM,b", None, Some("%d/%m/%y %I:%M:%S %p")),
    ] {
        let found = events(&format!("Date,Time,kind\n{log}"), |layout| {
            (layout.time_unit, layout.time_format) = (unit.map(Into::into), format.map(Into::into));
        });
        assert_eq!(found, expected, "{log}");
    }
    let alone = events("time,kind\n235958,a\n000003,b", |it| it.time_unit = Some("s".into()));
    assert!(alone.contains("3:1: `000003` looks like a time of day"), "{alone}");
    assert_eq!(plain("date,time_s,kind\nsoon,7,a"), r#"a-001 0 log a {"date":"soon"}"#);
}

#[test]
fn times_of_day_alone_are_read_unless_midnight_may_lie_between_them() {
    let read = |first: &str, second: &str, format: Option<&str>| {
        let log = format!("time,kind\n{first},a\n{second},b");
        events(&log, |layout| layout.time_format = format.map(Into::into))
    };
    for (found, gap_ns) in [
        (read("9:59:59", "10:00:01.5", None), 2_500_000_000_i64),
        (read("08:00:00", "08:00:02", Some("%H:%M:%S")), 2_000_000_000),
        (read("11:59 AM", "12:01 PM", Some("%I:%M %p")), 120_000_000_000),
    ] {
        let start = format!("a-001 0 log a {{}}\nb-001 {gap_ns} log b {{}}\n");
        assert!(found.starts_with(&start) && found.contains("no date in 2 rows"), "{found}");
    }
    let dated = "date,time,kind\n2031-05-01,08:00:00,a\n2031-05-02,09:00:00,b";
    for (found, refusal) in [
        (read("23:59:58", "00:00:03", None), "midnight may lie between"),
        (read("00:00:03", "23:59:58", None), "midnight may lie between"),
        (read("08:00:00", "5s", None), "the first time is a time of day"),
        (read("08:00:00+01:00", "08:00:00+02:00", None), "is not a time"),
        (read("Mon 08:00", "Tue 09:00", Some("%a %H:%M")), "does not fit"),
        (events(dated, |layout| layout.time_format = Some("%T".into())), "does not fit"),
    ] {
        assert!(found.contains(refusal), "{found}");
    }
}

#[test]
fn fields_and_records_are_found_by_their_paths() {
    let found = |log: Value, names: [&str; 5]| {
        events(&format!("{log:#}"), |it| {
            [it.records, it.time, it.kind, it.source, it.time_unit] =
                names.map(|name| (!name.is_empty()).then(|| name.into()));
        })
    };
    let ecs = json!([{"@timestamp": "1s", "event": {"action": "login", "outcome": "ok"}, "labels": {"env": "a"},
        "service.name": "auth", "source": {"port": 1}, "http.status": 200}]);
    assert_eq!(
        found(ecs, [""; 5]),
        r#"login-001 0 auth login {"event":{"outcome":"ok"},"labels":{"env":"a"},"source":{"port":1},"http":{"status":200}}"#
    );
    let mongo = json!({"t": {"$date": "2031-05-01T08:00:00.000+00:00"}, "c": "NET", "tags": ["x"]});
    assert_eq!(found(mongo, ["", "", "c", "tags.0", ""]), r#"NET-001 0 x NET {"tags":["x"]}"#);
    let geo = json!({"type": "FeatureCollection", "features": [{"id": "q", "properties": {"time": 5, "type": "quake"}}]});
    assert_eq!(
        found(geo.clone(), ["features", "properties.time", "properties.type", "", "ms"]),
        "q 0 log quake {}"
    );
    assert!(found(geo.clone(), ["feature", "", "", "", ""]).contains("did you mean `features`?"));
    assert!(
        found(geo, ["features", "properties.time", "properties.typ", "", "ms"])
            .contains("did you mean `properties.type`?")
    );
    let pair = |key, value| json!([{"key": key, "value": value}]);
    let record = |at| json!({"timeUnixNano": at, "body": {"stringValue": "get"}, "attributes": pair("http.status", json!({"intValue": "503"}))});
    let telemetry = json!({"resourceLogs": [{
        "resource": {"attributes": pair("service.name", json!({"stringValue": "cart"}))},
        "scopeLogs": [{"logRecords": [record("1935388800000000001")]}, {}, {"logRecords": [record("1935388800000000000")]}],
    }]});
    let payload = r#"{"attributes":{"http":{"status":503}}}"#;
    assert_eq!(
        found(
            telemetry,
            [
                "resourceLogs.scopeLogs.logRecords",
                "",
                "body",
                "resource.attributes.service.name",
                ""
            ]
        ),
        format!("get-001 0 cart get {payload}\nget-002 1 cart get {payload}")
    );
}

#[test]
fn no_key_replaces_another_and_codes_stay_text() {
    insta::assert_snapshot!(
        [
            "time,kind,http.status,http\n0s,a,200,\n1ns,a,404,GET",
            "time,kind,payload.kind,n,payload.n,\n0s,a,b,1,2,3",
            "time,kind,commit,zip,size\n0s,a,1234e56,02134,1e3\n1ns,a,9f3ab21,90210,25e-1\n2ns,a,1234567,,7",
            "time,kind,commit\n0s,a,1234e56",
            r#"{"time": "0s", "kind": "a", "id": 123456789012345678901234567890}"#,
        ]
        .map(plain)
        .join("\n\n")
    );
}

#[test]
fn what_a_log_repeats_omits_or_reorders_is_imported_with_a_warning() {
    insta::assert_snapshot!(plain(
        "time,kind,id,corrects\n3ns,paid,x,\n1ns,paid,x,\n,paid,y,\n2ns,,x-2,\n4ns,correction,,gone\n5ns,correction,,x"
    ));
}

#[test]
fn rows_of_one_instant_keep_their_order() {
    let expected = "z-001 0 log z {}\na-001 0 log a {}\nm-001 1 log m {}";
    assert_eq!(plain("time,kind\n0s,z\n0s,a\n1ns,m"), expected);
    assert_eq!(plain("time,kind\n1ns,m\n0s,a\n0s,z"), expected, "newest first");
}

#[test]
fn a_spreadsheets_minus_and_quotes_are_read_and_its_brackets_are_pointed_out() {
    let found = plain("time\tkind\tn\tnote\n0s\ta\t−7\t\"5\"\" pipe\"\n1s\ta\t(7)\n2s\ta\t7");
    assert!(found.starts_with(r#"a-001 0 log a {"n":-7,"note":"5\" pipe"}"#), "{found}");
    assert!(
        found.contains("log.csv:3:1: there is text in a column of numbers in 1 row"),
        "{found}"
    );
}

#[test]
fn text_among_numbers_is_pointed_out_in_json_and_beside_decimal_commas() {
    let json = plain(
        "{\"time\": \"0s\", \"kind\": \"a\", \"tank\": {\"level\": 4}, \"note\": \"x\"}\n\
         {\"time\": \"1s\", \"kind\": \"a\", \"tank\": {\"level\": \"n/a\"}, \"note\": \"y\"}",
    );
    assert!(json.contains("log.csv:2:1: there is text in a column of numbers in 1 row"), "{json}");
    let table = events("time;kind;n\n0s;a;0,5\n1s;a;n/a\n2s;a;1,5", |it| it.decimal_comma = true);
    assert!(
        table.contains("log.csv:3:1: there is text in a column of numbers in 1 row"),
        "{table}"
    );
    assert!(!plain("time,kind,note\n0s,a,x\n1s,a,42\n2s,a,y").contains("there is text"));
}

#[test]
fn beside_decimal_commas_a_point_may_mark_thousands() {
    let read =
        |cell: &str| events(&format!("time;kind;n\n0s;a;{cell}"), |it| it.decimal_comma = true);
    assert!(read("1.234").contains("`1.234` could be a decimal or a thousand"));
    assert_eq!(read("0.234"), r#"a-001 0 log a {"n":0.234}"#);
    assert_eq!(read("1.25"), r#"a-001 0 log a {"n":1.25}"#);
}

#[test]
fn no_row_or_column_is_dropped_for_how_it_starts() {
    assert_eq!(
        plain("id,time,kind,note\n#12,0s,a\n# seen, twice\n#end\n#13,1ns,a,x"),
        "#12 0 log a {}\n#13 1 log a {\"note\":\"x\"}"
    );
    assert_eq!(plain("# time,kind\n#,time,kind\n1,0s,a"), r##"a-001 0 log a {"#":1}"##);
    assert_eq!(plain(",time,kind\n0,0s,a"), "a-001 0 log a {}");
    assert_eq!(plain(",time,kind\nnorth,0s,a"), r#"a-001 0 log a {"column_1":"north"}"#);
}

#[test]
fn what_json_lacks_is_named() {
    assert!(plain(r#"{"time": "0s", }"#).contains("remove the comma"));
    for number in ["NaN", "Infinity", "-Infinity"] {
        let found = plain(&format!(r#"{{"time": "0s", "level": {number}}}"#));
        assert!(found.contains("JSON has no NaN and no Infinity"), "{found}");
    }
}

#[test]
fn a_long_key_is_still_a_key() {
    let key = "k".repeat(2000);
    assert_eq!(
        plain(&format!("time,kind,{key}\n0s,a,1")),
        format!("a-001 0 log a {{\"{key}\":1}}")
    );
}

proptest! {
    #![proptest_config(crate::reduction::seeded(200))]

    #[test]
    fn any_text_or_number_survives_the_trip(text in "[^.]{0,8}|no|1e3|12:30|<<", number in -1e30..1e30f64, small in 0..20i32) {
        let payload = json!({"a": {text.clone(): text}, "b": number, "c": 10f64.powi(-small)});
        let log = json!({"time": "1s", "kind": "k", "payload": payload}).to_string();
        prop_assert_eq!(events(&log, |_| ()), format!("k-001 0 log k {payload}"));
    }
}

#[test]
fn a_key_that_a_record_repeats_keeps_its_last_value_with_a_warning() {
    let told = plain(
        r#"{"time":"0s","kind":"a","n":1}
           {"time":"1s","kind":"a","n":{"x":1,"x":2}}"#,
    );
    assert!(told.contains(r#"{"n":{"x":2}}"#), "{told}");
    assert!(
        told.contains("a key twice in one object in 1 row") && told.contains("log.csv:2"),
        "{told}"
    );
}

#[test]
fn a_log_past_its_limits_is_refused_and_never_cut_short() {
    let (long, fits) = ("x".repeat(5 << 20), "x".repeat(3 << 20));
    for log in [
        format!("time,kind,note\n0s,a,{long}\n1s,b,\n"),
        format!("time,kind\n0s,a\n{}1s,b\n", "\n".repeat(5 << 20)),
        format!(r#"{{"time":"0s","note":"{long}"}}"#),
    ] {
        assert!(plain(&log).contains("a row of a log may be at most 4 MiB"));
    }
    let many = format!("[{}0]", "0,".repeat(2_000_000));
    assert!(plain(&many).contains("at most 2,000,000 rows"));

    let count = |log: &str, layout: &Layout| {
        import(&Source::new("log", log), layout, Syntax::Json).unwrap().events
    };
    let mut layout = Layout::default();
    assert_eq!(count(&format!("time,kind,note\n0s,a,{fits}\n1s,b,{fits}\n"), &layout), 2);
    (layout.records, layout.kind) = (Some("rows".into()), Some("type".into()));
    let wrapped = format!(r#"{{"map":"{long}","type":"a","rows":[{{"time":"0s"}}]}}"#);
    assert_eq!(count(&wrapped, &layout), 1);
}
