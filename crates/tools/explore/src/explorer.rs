//! The settings that all searches share.

use crewlab_model::{Model, Outcome};

use crate::{Error, Limits, MaxFaults, Shard, Space};

type Cause<'a, F> = Box<dyn Fn(&F) -> String + Sync + 'a>;
type Effects<'a, F> = Box<dyn Fn(&[F], &str) -> Vec<String> + Sync + 'a>;

/// A search of one model, ready to start.
///
/// By default it tries up to two faults against every verdict, fewest faults first, and stops once
/// it has covered the least number that breaks the model.
pub struct Explorer<'a, M: Model> {
    pub(crate) model: &'a M,
    pub(crate) space: Space,
    pub(crate) all: bool,
    pub(crate) limits: Limits,
    pub(crate) cause: Cause<'a, M::Fault>,
    pub(crate) effects: Option<Effects<'a, M::Fault>>,
    counterexamples_max: Option<usize>,
    verdicts: Vec<String>,
}

impl<'a, M: Model> Explorer<'a, M> {
    /// A search of `model` with the default settings.
    pub fn new(model: &'a M) -> Self {
        Self {
            model,
            space: Space::new(MaxFaults::UpTo(2)),
            all: false,
            limits: Limits::default(),
            cause: Box::new(|fault| format!("{fault:?}")),
            effects: None,
            counterexamples_max: None,
            verdicts: Vec::new(),
        }
    }

    /// Bounds the number of faults in a schedule: a number, or [`MaxFaults::Any`].
    #[must_use]
    pub fn max_faults(mut self, most: impl Into<MaxFaults>) -> Self {
        self.space.max_faults = most.into();
        self
    }

    /// Goes on through the whole space after finding a failure, and so counts all that fail.
    #[must_use]
    pub fn all(mut self, all: bool) -> Self {
        self.all = all;
        self
    }

    /// Looks only at these verdicts; at every verdict if there are none.
    #[must_use]
    pub fn verdicts<S: Into<String>>(mut self, ids: impl IntoIterator<Item = S>) -> Self {
        self.verdicts = ids.into_iter().map(Into::into).collect();
        self
    }

    /// Sets budgets, threads, cancellation and progress.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Searches one part of the space only, or all of it with `None`.
    #[must_use]
    pub fn shard(mut self, shard: impl Into<Option<Shard>>) -> Self {
        self.space.shard = shard.into();
        self
    }

    /// States one of the model's own bounds in the result, so that a proof says what it covers.
    #[must_use]
    pub fn bound(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.space.bounds.insert(name.into(), value.to_string());
        self
    }

    /// Says which faults are the same trouble, such as all drops on one link. A failure is reported
    /// only if the causes of no counterexample for its verdict are among its own. By default each
    /// fault is its own cause.
    #[must_use]
    pub fn cause(mut self, cause: impl Fn(&M::Fault) -> String + Sync + 'a) -> Self {
        self.cause = Box::new(cause);
        self
    }

    /// Reports each way of failing each verdict apart, where one counterexample would otherwise
    /// speak for all that its schedule fails. Given a schedule and the id of a verdict that it
    /// fails, `effects` names the ways, such as the decisions that went wrong; none means one.
    #[must_use]
    pub fn effects(
        mut self,
        effects: impl Fn(&[M::Fault], &str) -> Vec<String> + Sync + 'a,
    ) -> Self {
        self.effects = Some(Box::new(effects));
        self
    }

    /// Keeps at most this many counterexamples, and at least one. The default is 10, or 1,000 with
    /// [`all`](Self::all).
    #[must_use]
    pub fn counterexamples(mut self, most: usize) -> Self {
        self.counterexamples_max = Some(most.max(1));
        self
    }

    pub(crate) fn counterexamples_max(&self) -> usize {
        self.counterexamples_max.unwrap_or(if self.all { 1000 } else { 10 })
    }

    pub(crate) fn part(&self) -> Shard {
        self.space.shard.unwrap_or(Shard::WHOLE)
    }

    pub(crate) fn watched(&self) -> Result<Watched, Error> {
        let known = self.model.verdict_ids();
        if let Some(id) = self.verdicts.iter().find(|id| !known.contains(id)) {
            return Err(Error::UnknownVerdict { id: id.clone(), known });
        }
        let wanted =
            |(_, id): &(usize, String)| self.verdicts.is_empty() || self.verdicts.contains(id);
        Ok(Watched(known.into_iter().enumerate().filter(wanted).collect()))
    }
}

/// The verdicts that a search looks at: the place of each among the model's, and its id.
pub(crate) struct Watched(pub(crate) Vec<(usize, String)>);

impl Watched {
    /// Those that `outcomes` fails.
    pub(crate) fn failing<'w>(
        &'w self,
        outcomes: &'w [Outcome],
    ) -> impl Iterator<Item = &'w (usize, String)> {
        self.0.iter().filter(|(place, _)| outcomes.get(*place) == Some(&Outcome::Fail))
    }

    /// The places of those that every run must settle.
    pub(crate) fn always(&self, model: &impl Model) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(place, _)| *place).filter(|&place| !model.is_sometimes(place))
    }

    pub(crate) fn any_fails(&self, outcomes: &[Outcome]) -> bool {
        self.failing(outcomes).next().is_some()
    }
}
