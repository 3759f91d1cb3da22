//! Event logs as tools and spreadsheets write them.

use crewlab_scenario::log::{Layout, import};
use crewlab_source::Source;
use proptest::prelude::*;
use serde_json::json;

use crate::common::read;

fn events(log: &str, adjust: impl FnOnce(&mut Layout)) -> String {
    let mut layout = Layout::default();
    adjust(&mut layout);
    let scenario = match import(&Source::new("log.csv", log), &layout) {
        Ok(text) => read(&text),
        Err(refusal) => return refusal.to_string(),
    };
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
    lines.collect::<Vec<_>>().join("\n")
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
        assert_eq!(events(log, |_| ()), expected, "{log}");
    }
}

#[test]
fn options_settle_what_a_log_leaves_open() {
    let found = events("seen;what;level\n5;a;0,5\n7;a;007", |layout| {
        (layout.time, layout.kind) = (Some("Seen".into()), Some("what".into()));
        (layout.time_unit, layout.decimal_comma) = (Some("us".into()), true);
    });
    assert_eq!(found, "a-001 0 log a {\"level\":0.5}\na-002 2000 log a {\"level\":\"007\"}");
}

#[test]
fn what_could_be_misread_is_refused() {
    let logs = [
        "",
        "time,kind\n",
        "when,kind\n1s,a",
        "time,sort\n1s,a",
        "time,kind,kind\n1s,a,b",
        "time,kind\n\n\n17,a",
        "time,kind\n01/02/2031 08:00,a",
        "time,kind\n2031-05-01T08:00:00Z,a\n2031-05-01 08:00:00,a",
        "time,kind\n1s,a,b",
        "time;kind;level\n1s;a;1,234",
        "time,kind,id\n1s,a,x\n2s,a,x",
        "{\"time\": \"1s\", \"kind\": \"a\"}\n{\"time\": \"2s\",",
        "{\"time\": \"1s\", \"kind\": [1]}",
    ];
    insta::assert_snapshot!(
        logs.map(|log| format!("{log:?}\n  {}\n", events(log, |_| ()))).concat()
    );
}

proptest! {
    #![proptest_config(crate::reduction::seeded(200))]

    #[test]
    fn any_text_or_number_survives_the_trip(text in "(?s).{0,8}|no|1e3|12:30|<<", number in -1e30..1e30f64, small in 0..20i32) {
        let payload = json!({"a": {text.clone(): text}, "b": number, "c": 10f64.powi(-small)});
        let log = json!({"time": "1s", "kind": "k", "payload": payload}).to_string();
        prop_assert_eq!(events(&log, |_| ()), format!("k-001 0 log k {payload}"));
    }
}
