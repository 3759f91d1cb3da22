//! A whole family for any model.

use std::sync::Arc;

use crewlab_explore::{Explorer, Limits};
use crewlab_model::{Model, Moment, Stepwise};
use crewlab_receipt::Receipt;
use crewlab_source::{ACTIVATIONS_MAX, Diagnostic, Source, counted, document};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    Case, Error, Example, Exploration, Family, Input, Kind, Options, Query, Result, Run, Schedule,
    Shrunk, Subject, Timeline, explored, shrink,
};

/// How many of a run's moments are shown under its verdicts.
const HIGHLIGHTS_MAX: usize = 20;

type Search<M> = fn(&Explorer<'_, M>) -> Found<<M as Model>::Fault>;
type Found<F> = Result<crewlab_explore::Exploration<F>, crewlab_explore::Error>;
type Moments<M> = fn(&M, &[<M as Model>::Fault]) -> Vec<Moment>;

/// The family of a model `M`. Its inputs are YAML, JSON or TOML files that hold the fields of an `M`,
/// and the family's name under the key `kind`. Its receipts hold the `M` as JSON, so serde must
/// write all that a run depends on.
pub struct ModelFamily<M: Model> {
    kind: Kind,
    search: Search<M>,
    moments_of: Option<Moments<M>>,
    examples: Vec<Example>,
}

impl<M: Model + Serialize + DeserializeOwned + Send + 'static> ModelFamily<M> {
    /// A family whose search runs every schedule that grows from [`Model::faults`].
    pub fn new(name: &'static str) -> Self {
        let search: Search<M> = |explorer| explorer.enumerate_open();
        Self { kind: Kind::new(name), search, moments_of: None, examples: Vec::new() }
    }

    /// A family whose search merges equal states. Sampling still needs [`Model::faults`].
    pub fn stepwise(name: &'static str) -> Self
    where
        M: Stepwise,
    {
        let search: Search<M> = |explorer| explorer.merge_states();
        Self { search, ..Self::new(name) }
    }

    /// Says what happens under a schedule, for `inspect`, `diff` and the page. By default they show
    /// only how each verdict was settled.
    #[must_use]
    pub fn with_timeline(self, moments_of: Moments<M>) -> Self {
        Self { moments_of: Some(moments_of), ..self }
    }

    /// Adds `example:NAME`, in YAML. The first is also what `crewlab new` writes.
    #[must_use]
    pub fn with_example(
        mut self,
        name: &'static str,
        description: &'static str,
        text: &'static str,
    ) -> Self {
        let (kind, extension) = (self.kind, "yaml".to_owned());
        self.examples.push(Example { name, kind, extension, description, text });
        self
    }

    fn subject(&self, model: M) -> Arc<dyn Subject> {
        Arc::new(Opened {
            model,
            kind: self.kind,
            search: self.search,
            moments_of: self.moments_of,
        })
    }
}

/// The keys of an input, passed through `read`, whose refusal is then pointed at its place.
fn keys<T>(
    input: &Input,
    read: impl FnOnce(Map<String, Value>) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    match input.extension().as_str() {
        "toml" => read(input.source.toml()?),
        _ => document::read(&input.source, read),
    }
}

impl<M: Model + Serialize + DeserializeOwned + Send + 'static> Family for ModelFamily<M> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn claims(&self, input: &Input) -> bool {
        let name = self.kind.name;
        matches!(input.extension().as_str(), "yaml" | "yml" | "json" | "toml")
            && input.source.text().contains(name)
            && keys(input, Ok).is_ok_and(|keys| keys.get("kind").is_some_and(|kind| kind == name))
    }

    fn open(&self, input: &Input, _: &Options) -> Result<Arc<dyn Subject>> {
        let model = keys(input, |mut keys| {
            keys.shift_remove("kind");
            document::typed(&keys.into(), "")
        });
        Ok(self.subject(model?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        let model: M = Source::decode("the receipt's model", receipt.input())?.json()?;
        if model.horizon() > ACTIVATIONS_MAX && !options.allow_long_run {
            let message = format!("this asks for a run of {}", counted(model.horizon(), "tick"));
            let refusal = Diagnostic::error("run_too_long", message);
            return Err(refusal.with_hint("add --allow-long-run if you trust it").into());
        }
        let mut case = Case::new(self.subject(model), Schedule::of_receipt(receipt)?)?;
        receipt.confirm(&case.run.report, case.run.receipt.points())?;
        case.run.receipt = receipt.clone();
        Ok(case)
    }

    fn examples(&self) -> Vec<Example> {
        self.examples.clone()
    }

    fn starter(&self) -> Option<(&'static str, &'static str)> {
        self.examples.first().map(|example| ("yaml", example.text))
    }
}

struct Opened<M: Model> {
    model: M,
    kind: Kind,
    search: Search<M>,
    moments_of: Option<Moments<M>>,
}

impl<M: Model + Serialize + Send + 'static> Subject for Opened<M> {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn summary(&self) -> String {
        let ticks = counted(self.model.horizon(), "tick");
        format!("a {} of {ticks}, graded by {}", self.kind, self.model.verdict_ids().join(", "))
    }

    fn run(&self, schedule: &Schedule) -> Result<Run> {
        let faults = schedule.parse()?;
        let input = serde_json::to_vec(&self.model).map_err(|why| {
            Diagnostic::error("invalid_input", format!("it has no JSON form: {why}"))
        })?;
        let issued = Receipt::issue(self.kind.name, input, &self.model, &faults);
        let (receipt, report) = issued.map_err(|rejected| schedule.refusal(rejected))?;
        let summary = [(self.model.horizon(), "tick"), (faults.len() as u64, "fault")];
        let mut run =
            Run::new(report, receipt, summary.map(|(n, noun)| counted(n, noun)).join(", "));
        run.highlights =
            self.moments_of.map_or(Vec::new(), |moments_of| moments_of(&self.model, &faults));
        run.highlights.truncate(HIGHLIGHTS_MAX);
        Ok(run)
    }

    fn timeline(&self, schedule: &Schedule) -> Result<Timeline<'_>> {
        let verdicts = self.run(schedule)?.report.verdicts.into_iter();
        let settled = verdicts.map(|verdict| {
            let detail = format!("is {}: {}", verdict.result, verdict.explanation);
            Moment::new(verdict.at.unwrap_or(self.model.horizon()), verdict.id, "verdict", detail)
        });
        let mut moments = match self.moments_of {
            Some(moments_of) => moments_of(&self.model, &schedule.parse()?),
            None => settled.collect(),
        };
        moments.sort_by_key(|moment| moment.at);
        Ok(Box::new(moments.into_iter()))
    }

    fn choices(&self, schedule: &Schedule, _: u64) -> Result<crate::Choices> {
        let open = self.model.faults(&schedule.parse()?).into_iter().map(|fault| {
            let entry = serde_json::json!(fault);
            crate::Choice { sentence: entry.to_string(), entry, is_fault: true }
        });
        Ok(crate::Choices { before: schedule.parse()?, open: open.collect() })
    }

    fn search(&self, query: &Query, limits: &Limits) -> Result<Exploration> {
        let explorer = query.apply(Explorer::new(&self.model), limits);
        let found = explored(match query.sampling() {
            Some(draws) => explorer.sample(draws),
            None => (self.search)(&explorer),
        })?;
        // A model that forgot to offer faults would be proved by its one run.
        if found.states.is_none() && self.model.faults(&[]).is_empty() {
            let message = format!("this {} offers no fault to try", self.kind);
            return Err(Error::usage(message, "implement `Model::faults` for it"));
        }
        Ok(found)
    }

    fn shrink(
        &self,
        schedule: &Schedule,
        verdict: Option<&str>,
        limits: &Limits,
    ) -> Result<Shrunk> {
        shrink(&self.model, schedule, verdict, limits)
    }
}
