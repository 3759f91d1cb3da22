//! A pass over parts that cannot interact, one at a time.

use crewlab_model::{Outcome, Stepwise};

use super::Passes;
use super::drive::Halt;
use super::pass::{Ends, Pass};
use super::trail::Keep;
use crate::explorer::Watched;
use crate::{MaxFaults, Stop};

impl<M: Stepwise> Passes<'_, M> {
    /// `None` if the parts together may need more than the whole has of something that they share.
    pub(super) fn run_apart(
        &mut self,
        depth: MaxFaults,
        keep: Keep,
    ) -> Result<Option<Ends<M>>, Stop> {
        let (whole, ids) = (self.explorer.model, self.explorer.model.verdict_ids());
        let at_start = |model: &M| model.work(&model.start());
        let (mut all, mut work) = (Ends::none(), at_start(whole));
        for part in self.parts {
            let own = part.verdict_ids();
            let places: Vec<_> = own.iter().map(|id| ids.iter().position(|it| it == id)).collect();
            let is_watched =
                |(_, id): &(usize, String)| self.watched.0.iter().any(|it| it.1 == *id);
            let watched = Watched(own.into_iter().enumerate().filter(is_watched).collect());
            let ends = match Pass::new(self, (part, &watched), depth, keep).run() {
                Ok(ends) => ends,
                Err(Halt::Stopped(stop)) => return Err(stop),
                Err(Halt::FuelMatters) => return Ok(None),
            };
            self.pay_for(&ends);
            work = work.saturating_add(ends.work - at_start(part));
            all.absorb(ends, |outcomes| {
                let mut wide = vec![Outcome::Pass; ids.len()];
                let placed =
                    places.iter().zip(outcomes).filter_map(|(place, it)| Some(((*place)?, *it)));
                placed.for_each(|(place, outcome)| wide[place] = outcome);
                wide
            });
        }
        all.keep_shortest(keep);
        Ok((whole.fuel().is_none_or(|fuel| work < fuel) && (self.parts_fit)()).then_some(all))
    }
}
