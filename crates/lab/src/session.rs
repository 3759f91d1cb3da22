//! What a page may ask of the input. The JSON is that of `page/data.d.ts`.
//!
//! A schedule crosses as the text of each entry, since JavaScript would round a large number.

use std::sync::{Arc, Mutex};

use crewlab_family::{Limits, Result, Schedule};
use crewlab_source::Source;
use crewlab_view::{Parting, Script, Survey, script};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::problem::{Answer, Problem, problems};
use crate::version::Version;
use crate::{Lab, lock};

const PAGE: Script = Script {
    style: include_str!("../page/style.css"),
    ..script!("lab" in "../page/": "index" "server" "history" "menu" "choices" "panels" "search")
};

pub(crate) struct Session {
    lab: Arc<Lab>,
    version: Mutex<Arc<Version>>,
    /// The script of the latest run. A page that has another loads itself again.
    model: Mutex<Option<Script>>,
}

#[derive(Serialize)]
pub(crate) struct RunAnswer {
    script: &'static str,
    about: String,
    warnings: Vec<Problem>,
    lists_steps: bool,
    schedule: Vec<String>,
    run: Box<RawValue>,
    beside: Option<Box<RawValue>>,
    /// Left out if the two were not compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    parting: Option<Option<Parting>>,
}

impl Session {
    pub(crate) fn new(lab: Lab) -> Self {
        let lab = Arc::new(lab);
        Self { version: Mutex::new(Arc::new(Version::new(1, &lab))), model: Mutex::default(), lab }
    }

    /// The latest version, even if a file has changed since.
    pub(crate) fn version(&self) -> Arc<Version> {
        lock(&self.version).clone()
    }

    /// Replaces `old` by a version that reads the files anew, unless that has been done.
    pub(crate) fn renew(&self, old: &Version) -> Arc<Version> {
        let mut version = lock(&self.version);
        if version.number == old.number {
            *version = Arc::new(Version::new(old.number + 1, &self.lab));
        }
        version.clone()
    }

    /// The version that the files now hold.
    pub(crate) fn current(&self) -> Arc<Version> {
        let version = self.version();
        if version.watch.changes().is_empty() { version } else { self.renew(&version) }
    }

    /// The schedule that a page starts with.
    pub(crate) fn first_schedule(&self) -> Vec<String> {
        entries(&self.lab.schedule).unwrap_or_default()
    }

    pub(crate) fn html(&self) -> String {
        let model = *lock(&self.model);
        let start = json!({
            "title": self.lab.title,
            "command": self.lab.command,
            "schedule": self.first_schedule(),
            "script": model.map(|script| script.name),
        });
        PAGE.live_page(&self.lab.title, model, &start)
    }

    /// The run under `own`, and beside it the run under another schedule if that can be drawn.
    pub(crate) fn run(
        &self,
        version: &Version,
        own: &[String],
        beside: Option<&[String]>,
    ) -> Answer<RunAnswer> {
        let (subject, own) = (version.subject()?, version.run(&schedule(own)?)?);
        *lock(&self.model) = Some(own.script);
        let beside = beside.and_then(|other| version.run(&schedule(other).ok()?).ok());
        let parting = (beside.as_ref().filter(|_| subject.has_twin()))
            .map(|other| subject.parting(&own.schedule, &other.schedule, self.lab.span.last));
        Ok(RunAnswer {
            script: own.script.name,
            about: subject.summary(),
            warnings: problems(&subject.warnings()),
            lists_steps: subject.kind().lists_steps,
            schedule: entries(&own.schedule)?,
            run: own.view.clone(),
            beside: beside.map(|other| other.view.clone()),
            parting: parting.transpose()?,
        })
    }

    pub(crate) fn choices(version: &Version, own: &[String], at: u64) -> Answer<Value> {
        let choices = version.subject()?.choices(&schedule(own)?, at)?;
        let open = choices.open.iter().map(|choice| {
            let (entry, sentence) = (choice.entry.to_string(), &choice.sentence);
            json!({ "entry": entry, "sentence": sentence, "is_fault": choice.is_fault })
        });
        Ok(json!({ "before": texts(&choices.before), "open": Vec::from_iter(open) }))
    }

    pub(crate) fn limits(&self) -> Limits {
        (self.lab.limits)()
    }

    pub(crate) fn explore(&self, version: &Version, limits: &Limits) -> Answer<Value> {
        let subject = version.subject()?;
        let found = subject.explore(&self.lab.query, limits)?;
        let schedules = Vec::from_iter(found.counterexamples.iter().map(|it| texts(&it.schedule)));
        let survey = Survey::new(&found, subject.summary(), subject.proviso(&found));
        Ok(json!({ "survey": survey, "schedules": schedules }))
    }

    pub(crate) fn shrink(version: &Version, own: &[String], limits: &Limits) -> Answer<Value> {
        let played = version.run(&schedule(own)?)?;
        let shrunk = version.subject()?.shrink(&played.schedule, None, limits)?;
        Ok(json!({
            "schedule": texts(&shrunk.schedule),
            "verdict": shrunk.verdict,
            "faults_before": shrunk.faults_before,
            "faults": shrunk.faults.unwrap_or(shrunk.schedule.len()),
            "minimal": shrunk.minimal,
        }))
    }
}

/// One entry to a line, so that a refusal's excerpt is the entry at fault.
fn schedule(entries: &[String]) -> Result<Schedule> {
    Schedule::read(&Source::new("the schedule", format!("[{}]", entries.join(",\n"))))
}

fn entries(schedule: &Schedule) -> Result<Vec<String>> {
    Ok(texts(&schedule.parse()?))
}

fn texts(entries: &[Value]) -> Vec<String> {
    entries.iter().map(Value::to_string).collect()
}

#[cfg(test)]
mod tests {
    use crewlab_family::*;

    use super::{Lab, Session, json};

    #[derive(serde::Serialize, serde::Deserialize)]
    struct Knock {}

    impl Model for Knock {
        type Fault = u64;

        fn verdict_ids(&self) -> Vec<String> {
            vec!["heard".into()]
        }

        fn horizon(&self) -> u64 {
            1
        }

        fn run(&self, lost: &[u64], _: &mut Chain) -> Result<Report, Rejected> {
            Ok(Report::new(vec![Verdict::new("heard", Outcome::of(lost.is_empty()), "")]))
        }

        fn faults(&self, _: &[u64]) -> Vec<u64> {
            vec![u64::MAX]
        }
    }

    #[test]
    fn a_model_with_no_page_of_its_own_offers_its_faults_to_the_last_digit() {
        let registry = Registry::default().with(ModelFamily::<Knock>::new("knock"));
        let open = move |it: &Options| registry.open(&Input::new("k.yaml", "kind: knock"), it);
        let session = Session::new(Lab::new("knock", Options::default(), open));
        let (version, lost) = (session.version(), [u64::MAX.to_string()]);
        assert_eq!(Session::choices(&version, &[], 0).unwrap()["open"][0]["entry"], lost[0]);

        let shown = json!(session.run(&version, &lost, Some(&[])).unwrap());
        assert_eq!(shown["schedule"], json!(lost));
        assert_eq!([&shown["beside"]["outcome"], &shown["run"]["outcome"]], ["pass", "fail"]);
    }
}
