//! Scenarios behind the commands that serve every model, with genomes and real services as deciders.

mod challenge;
mod gate;
mod genome;
mod parting;
mod replay;
mod report;
mod search;
mod service;
mod stored;
mod subject;

use std::sync::Arc;

use crewlab_family::{
    Case, Family, Flag, Input, Kind, Options, Receipt, Result, Schedule, Subject, Takes, TimeUnit,
};
use crewlab_source::Source;
use serde::Deserialize;

pub use self::challenge::check_genome;
pub use self::genome::{Challenges, challenge, extract};
use self::stored::Stored;
pub use self::subject::ScenarioSubject;
use crate::{Invariants, ScenarioModel};

/// The kind of a scenario.
pub const KIND: Kind = Kind {
    unit: TimeUnit::Nanosecond,
    flags: &[
        Flag::input("invariants", Takes::Path("PATH"))
            .help("Scenarios: a file or directory of invariants"),
        Flag::input("service", Takes::Path("MAP"))
            .help("Scenarios: let a real service decide, through the requests in this map"),
        Flag::input("service-url", Takes::Text("URL"))
            .help("Scenarios: where that service listens; it is reset before every run"),
        Flag::search("events", Takes::List("KIND,…"))
            .help("Scenarios: only events of these kinds are hit"),
        Flag::search("roles", Takes::List("R,…"))
            .help("Scenarios: only deliveries to these roles are hit"),
        Flag::search("fields", Takes::List("F,…"))
            .help("Scenarios: only these fields are corrupted, such as payload.level or kind"),
        Flag::search("schedule-size", Takes::Number("N", 1))
            .help("Scenarios: the number of faults in each drawn schedule"),
    ],
    bounds: &["kinds", "max-delay"],
    telling_key: Some("clock"),
    ..Kind::new("scenario")
};

/// The family of scenarios. It claims every YAML file.
#[derive(Clone, Copy, Debug)]
pub struct Scenarios;

impl Family for Scenarios {
    fn kind(&self) -> Kind {
        KIND
    }

    fn claims(&self, input: &Input) -> bool {
        #[derive(Deserialize)]
        struct Marks {
            #[serde(rename = "clock")]
            _clock: serde::de::IgnoredAny,
        }
        match input.extension().as_str() {
            "yaml" | "yml" => true,
            "json" => {
                input.source.text().contains("\"horizon_ns\"")
                    && input.source.json::<Marks>().is_ok()
            }
            _ => false,
        }
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>> {
        Ok(Arc::new(ScenarioSubject::read(input, options)?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let stored = Stored::read(receipt.input())?;
        let source = Source::new("the receipt's scenario", stored.scenario.get());
        let (scenario, advice) = subject::scenario(&source, stored.limit(), None, options)?;
        drop(source);
        let model = |scenario, declared| -> Result<ScenarioModel> {
            let replies = stored.service.clone().map(Arc::new);
            Ok(replies
                .into_iter()
                .fold(ScenarioModel::new(scenario, declared)?, |model, replies| {
                    model.decided_by(replies)
                }))
        };
        let declared =
            Invariants::read(&[Source::new("the receipt's invariants", stored.invariants.get())])?;
        let mut model_now = model(scenario, declared)?;
        receipt.replay(&model_now)?;
        // The claim stands. What is shown is the same run, graded and decided as now asked.
        if let Some(path) = options.path("invariants") {
            model_now = model(model_now.scenario().clone(), subject::invariants(path, options)?)?;
        }
        let opened =
            ScenarioSubject { model: service::attach(model_now, options)?, source: None, advice };
        Case::new(Arc::new(opened), Schedule::of_receipt(receipt)?)
    }
}
