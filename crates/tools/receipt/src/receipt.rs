//! Issuing a claim, and holding a replay to it.

use crewlab_model::{Chain, ChainPoint, Model, Outcome, Rejected, Report};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

/// A claim that an input and a schedule give these verdicts, costs and events.
///
/// Nothing in it deserves trust until it has been [replayed](Self::replay).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub(crate) model: String,
    pub(crate) input: Vec<u8>,
    pub(crate) schedule: String,
    pub(crate) verdicts: Vec<(String, Outcome)>,
    pub(crate) costs: Vec<(String, u64)>,
    pub(crate) points: Vec<ChainPoint>,
}

impl Receipt {
    /// Runs `model` and writes down the result. `name` says which kind of model it is, and `input`
    /// must be all that a stranger needs to build it again.
    ///
    /// # Errors
    /// When the model rejects the schedule.
    pub fn issue<M: Model>(
        name: &str,
        input: Vec<u8>,
        model: &M,
        schedule: &[M::Fault],
    ) -> Result<(Self, Report), Rejected> {
        let mut chain = Chain::new(model.horizon());
        let report = model.run(schedule, &mut chain)?;
        Ok((Self::new(name, input, schedule, &report, chain.finish())?, report))
    }

    /// Writes down a run that the caller made, having watched it in other ways too.
    ///
    /// # Errors
    /// When the schedule has no JSON form.
    pub fn new<F: Serialize>(
        name: &str,
        input: Vec<u8>,
        schedule: &[F],
        report: &Report,
        points: Vec<ChainPoint>,
    ) -> Result<Self, Rejected> {
        let schedule = serde_json::to_string(schedule).map_err(|error| {
            Rejected::new(format!("the schedule cannot be written as JSON: {error}"))
        })?;
        let (verdicts, costs) = (outcomes(report), report.costs.clone());
        Ok(Self { model: name.to_owned(), input, schedule, verdicts, costs, points })
    }

    /// Runs `model`, which the caller built from [`input`](Self::input), and compares.
    ///
    /// # Errors
    /// When the replay differs from the claim in any way.
    pub fn replay<M: Model>(&self, model: &M) -> Result<Report, Error> {
        let mut chain = Chain::new(model.horizon());
        let report = model
            .run(&self.schedule()?, &mut chain)
            .map_err(|rejected| Error::Schedule { reason: rejected.reason })?;
        self.confirm(&report, &chain.finish())?;
        Ok(report)
    }

    /// Compares the claim with a replay that the caller made, with an auditor attached, say.
    ///
    /// # Errors
    /// When the replay differs from the claim in any way.
    pub fn confirm(&self, report: &Report, points: &[ChainPoint]) -> Result<(), Error> {
        if let Some(index) = first_difference(&self.points, points) {
            let from =
                index.checked_sub(1).map_or(0, |before| points[before].through.saturating_add(1));
            let through = points.get(index).map_or(from, |point| point.through);
            return Err(Error::EventsDiffer { from, through });
        }
        compare(&self.verdicts, &outcomes(report))?;
        compare(&self.costs, &report.costs)
    }

    /// Which kind of model was run.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The model, in its own stored form.
    pub fn input(&self) -> &[u8] {
        &self.input
    }

    /// The faults of the run.
    ///
    /// # Errors
    /// When they are not faults of type `F`.
    pub fn schedule<F: DeserializeOwned>(&self) -> Result<Vec<F>, Error> {
        serde_json::from_str(&self.schedule)
            .map_err(|error| Error::Schedule { reason: error.to_string() })
    }

    /// The faults of the run, as a schedule file would hold them.
    pub fn schedule_json(&self) -> &str {
        &self.schedule
    }

    /// The claimed result of each verdict, by id.
    pub fn verdicts(&self) -> &[(String, Outcome)] {
        &self.verdicts
    }

    /// The claimed costs, by name.
    pub fn costs(&self) -> &[(String, u64)] {
        &self.costs
    }

    /// The claimed points of the chain over the events.
    pub fn points(&self) -> &[ChainPoint] {
        &self.points
    }
}

fn outcomes(report: &Report) -> Vec<(String, Outcome)> {
    report.verdicts.iter().map(|verdict| (verdict.id.clone(), verdict.result)).collect()
}

fn first_difference<T: PartialEq>(claimed: &[T], replayed: &[T]) -> Option<usize> {
    (0..claimed.len().max(replayed.len())).find(|&index| claimed.get(index) != replayed.get(index))
}

fn compare<T: PartialEq + std::fmt::Display>(
    claimed: &[(String, T)],
    replayed: &[(String, T)],
) -> Result<(), Error> {
    let Some(index) = first_difference(claimed, replayed) else { return Ok(()) };
    let tell = |list: &[(String, T)]| {
        list.get(index)
            .map_or("nothing more".to_owned(), |(name, value)| format!("`{name}` = {value}"))
    };
    Err(Error::ResultDiffers { claimed: tell(claimed), replayed: tell(replayed) })
}
