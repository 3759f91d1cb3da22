//! Proving a habitat for all time.
//!
//! The search goes on until no state is new. A verdict fails if it is lost in some state, or if ticks
//! with no fault can go round a loop of states in all of which it lacks what it waits for.

mod graph;

use crewlab_experiment::{Fault, Tick};
use crewlab_explore::{Conclusion, Counterexample, Exploration, Limits, Method, Unsettled};
use crewlab_grade::{CheckState, Contract, Mission};
use crewlab_model::{Chain, Model, Outcome, Report, Stepwise};
use crewlab_source::Diagnostic;
use serde_json::json;

use self::graph::{Graph, Lasso, Pause};
use super::{Bounds, words};
use crate::{Error, Habitat};

/// The name of the bound that says that a search had no last tick.
pub(crate) const TICKS: &str = "ticks";

/// The name of the bound that lists the verdicts that such a search proved only for the world's own run.
pub(crate) const TO_LAST_TICK: &str = "to_last_tick";

/// The detail of a counterexample that needs a longer run: the tick for [`Habitat::extended`].
pub(crate) const EXTEND_TO: &str = "extend_to";

const GROWTH: &str = "states need not repeat where two counts drift apart, or a `fifo` link falls ever further \
                      behind: bound the faults, or leave such a promise out of the verdicts";

impl Habitat {
    /// As [`prove`](Self::prove), for runs with no last tick and no limit on fuel, in every order of
    /// turns. Faults may strike at any tick, but only finitely often. With no `verdicts` named, it takes
    /// all that [mean anything](crewlab_grade::Grader::is_endless) in such a run. If they hold, the
    /// others must hold in the world's own run, or else the result is that of the search of those.
    ///
    /// A counterexample with the detail `extend_to` is one of this habitat [`extended`](Self::extended)
    /// to that tick. One with the detail `loop` repeats every `ticks` ticks after tick `from`.
    ///
    /// # Errors
    /// When the bounds do not fit the world, or a verdict cannot be judged for all time.
    pub fn prove_forever(
        &self,
        bounds: &Bounds,
        verdicts: &[String],
        limits: &Limits,
    ) -> Result<Exploration<Fault>, Error> {
        let ids = self.endless_verdicts(verdicts)?;
        let bounds = Bounds { any_order: true, ..bounds.clone() };
        let others = Vec::from_iter(self.verdict_ids().into_iter().filter(|id| !ids.contains(id)));
        let mut found = self.search_forever(&bounds, ids, limits)?;
        if verdicts.is_empty() && found.result == Conclusion::Proved {
            let model = self.within(&bounds)?;
            let ending =
                model.search(&model.explorer().verdicts(&others).limits(limits.clone()))?;
            if ending.result != Conclusion::Proved {
                return Ok(ending);
            }
            found.space.bounds.insert(TO_LAST_TICK.to_owned(), others.join(", "));
        }
        Ok(found)
    }

    fn search_forever(
        &self,
        bounds: &Bounds,
        ids: Vec<String>,
        limits: &Limits,
    ) -> Result<Exploration<Fault>, Error> {
        let judged = self.with_contract(self.contract_of(&ids))?;
        let model =
            judged.extended(crewlab_experiment::Limits::CREWLAB.ticks as Tick)?.within(bounds)?;
        let known = judged.verdict_ids();
        let places: Vec<usize> =
            (0..known.len()).filter(|&place| ids.contains(&known[place])).collect();

        let mut found = Exploration::new(Method::Reached, bounds.max_faults, ids);
        let stated = model.menu.bounds.in_words(0, self.names()).into_iter();
        let stated = stated.chain([(TICKS, "without end, and with no limit on fuel".to_owned())]);
        found.space.bounds.extend(stated.map(|(name, bound)| (name.to_owned(), bound)));
        let mut search = Search { habitat: &judged, graph: Graph::new(&model), found, places };
        while search.is_open() {
            let pause = search.graph.grow(&search.places, limits);
            search.find_failures()?;
            match (pause, model.caveat()) {
                (_, Some(caveat)) => search.found.unsettled.push(Unsettled::new(None, &caveat)),
                (Pause::Covered(faults), _) => search.found.covered = Some(faults),
                (Pause::Stopped(stop), _) => {
                    (search.found.stopped, search.found.advice) =
                        (Some(stop), Some(GROWTH.to_owned()));
                }
                (Pause::Lost, _) => {}
            }
        }
        search.find_doubts();
        search.found.states = Some(search.graph.states());
        Ok(model.annotate(search.found.conclude()))
    }

    fn endless_verdicts(&self, asked: &[String]) -> Result<Vec<String>, Error> {
        let known = self.verdict_ids();
        if let Some(id) = asked.iter().find(|id| !known.contains(id)) {
            return Err(crewlab_explore::Error::UnknownVerdict { id: id.clone(), known }.into());
        }
        let endless =
            known.iter().enumerate().filter(|&(place, _)| self.grader().is_endless(place));
        let ids =
            endless.map(|(_, id)| id.clone()).filter(|id| asked.is_empty() || asked.contains(id));
        let ids: Vec<String> = ids.collect();
        let message = match asked.iter().find(|id| !ids.contains(id)) {
            Some(id) => format!("`{id}` is about a run that ends, so it cannot hold for all time"),
            None if ids.is_empty() => {
                "this world has no verdict that could hold for all time".to_owned()
            }
            None => return Ok(ids),
        };
        let hint = "every beacon runs out in the end; say what must last in a promise";
        Err(Diagnostic::error("invalid_bounds", message).with_hint(hint).into())
    }

    /// No more of the contract than `ids` need, since the rest could keep states from repeating.
    fn contract_of(&self, ids: &[String]) -> Contract {
        let promises = self.contract().promises.iter().filter(|promise| ids.contains(&promise.id));
        let promises: Vec<_> = promises.cloned().collect();
        let mission = if promises.len() < ids.len() {
            self.contract().mission.clone()
        } else {
            Mission::Service
        };
        Contract::new(mission).with_promises(promises)
    }
}

struct Search<'a> {
    /// With its own last tick and fuel.
    habitat: &'a Habitat,
    graph: Graph<'a>,
    found: Exploration<Fault>,
    /// The place in `habitat` of each verdict of `found`.
    places: Vec<usize>,
}

impl Search<'_> {
    fn is_open(&self) -> bool {
        let found = &self.found;
        found.covered < Some(found.space.max_faults)
            && found.stopped.is_none()
            && found.counterexamples.is_empty()
            && found.unsettled.is_empty()
    }

    fn find_failures(&mut self) -> Result<(), Error> {
        for &place in &self.places {
            let lost = self.graph.run_to(place, CheckState::Lost);
            if let Some(lasso) = lost.or_else(|| self.graph.loop_in(place, CheckState::Lacking)) {
                self.found.counterexamples.push(self.confirm(place, &lasso)?);
            }
        }
        Ok(())
    }

    /// The schedule of `lasso`, which goes round any loop for as long as the world's own run lasts; and
    /// the last tick that it needs.
    fn unroll(&self, Lasso { stem, cycle }: &Lasso) -> Option<(Vec<Fault>, Tick)> {
        let last = (stem.len() + cycle.len()).max(self.habitat.experiment().ticks as usize);
        let path = stem.iter().chain(cycle.iter().cycle()).take(last);
        Some((self.graph.schedule(path.copied())?, last as Tick))
    }

    fn confirm(&self, place: usize, lasso: &Lasso) -> Result<Counterexample<Fault>, Error> {
        let unconfirmed = |schedule: &[Fault]| crewlab_explore::Error::Unconfirmed {
            verdict: self.habitat.verdict_ids().swap_remove(place),
            schedule: format!("{schedule:?}"),
        };
        let (schedule, last) = self.unroll(lasso).ok_or_else(|| unconfirmed(&[]))?;
        let run = |habitat: &Habitat| habitat.run(&schedule, &mut Chain::off()).ok();
        let fails = |report: &Report| report.verdicts[place].result == Outcome::Fail;
        let report = run(&self.habitat.extended(last)?)
            .filter(fails)
            .ok_or_else(|| unconfirmed(&schedule))?;
        let verdict = &report.verdicts[place];
        let is_ordinary = run(self.habitat).is_some_and(|it| it.verdicts[place] == *verdict);

        let faults = schedule.iter().filter(|entry| !self.habitat.is_free(entry));
        let mut cause: Vec<String> =
            faults.map(|fault| words::cause(self.habitat.names(), fault)).collect();
        cause.sort_unstable();
        let mut example = Counterexample::among_free_steps(verdict, schedule, cause.len() as u32);
        // Every run with fewer faults was covered first.
        (example.cause, example.minimal) = (cause, true);
        example.details.extend((!is_ordinary).then(|| (EXTEND_TO.to_owned(), last.into())));
        if let Some(&within) = lasso.cycle.first() {
            let never = match self.graph.is_hopeless(place, within) {
                true => "it can never come",
                false => "it never comes while the cells keep to this order of turns",
            };
            example.explanation =
                format!("{never}, since {}; {}", repeats(lasso), verdict.explanation);
            let repeat = json!({"from": lasso.stem.len(), "ticks": lasso.cycle.len()});
            example.details.insert("loop".to_owned(), repeat);
        }
        Ok(example)
    }

    fn find_doubts(&mut self) {
        for at in 0..self.places.len() {
            let (place, id) = (self.places[at], Some(self.found.verdicts[at].id.clone()));
            self.found.verdicts[at].sometimes = self.habitat.is_sometimes(place);
            if self.habitat.is_sometimes(place) {
                let is_whole = self.found.covered == Some(self.found.space.max_faults);
                let is_unmet = is_whole && self.graph.run_to(place, CheckState::Won).is_none();
                let explanation = format!("no run meets {}", self.found.verdicts[at].id);
                self.found.unsettled.extend(is_unmet.then(|| Unsettled::new(id, &explanation)));
            } else if let Some(lasso) = self.graph.loop_in(place, CheckState::Untested) {
                let explanation =
                    format!("it may never have anything to judge, since {}", repeats(&lasso));
                let mut open = Unsettled::new(id, &explanation);
                let path = lasso.stem.iter().chain(&lasso.cycle);
                open.schedule = self.graph.schedule(path.copied());
                self.found.unsettled.push(open);
            }
        }
    }
}

fn repeats(Lasso { stem, cycle }: &Lasso) -> String {
    match cycle.len() as u32 {
        1 => format!("nothing changes after tick {}", stem.len()),
        ticks => format!("after tick {} the run repeats every {}", stem.len(), words::ticks(ticks)),
    }
}
