//! Needs, and what pawns do when left alone: eat, sleep and stroll. They never haul unasked.

use crewlab_haul::{Cue, Need};

use super::Turn;
use crate::event::Event;
use crate::plan::PawnId;
use crate::site::Doing;

/// A free pawn tends a need below this, or below the limit on work if that is higher.
const TEND_BELOW_PERCENT: u8 = 35;
/// A working pawn notices a need only at multiples of this, so a slow fall is not a stream of calls.
const NOTICE_EVERY_PERCENT: u8 = 10;
const STROLL_EVERY_TICKS: u64 = 16;
const STROLL_DISTANCE_MAX: u32 = 3;

impl Turn<'_, '_> {
    pub(super) fn let_needs_fall(&mut self) {
        for (need, ticks) in
            [(Need::Food, self.plan.food_ticks), (Need::Rest, self.plan.rest_ticks)]
        {
            if !self.now().is_multiple_of(ticks) {
                continue;
            }
            for pawn in self.plan.every_pawn() {
                let level = self.state.site.pawn_mut(pawn).level(need);
                *level = level.saturating_sub(1);
                let level = *level;
                if level.is_multiple_of(NOTICE_EVERY_PERCENT) || level < self.plan.limits.need_min {
                    self.coordinate(|haul, facts| {
                        haul.notice(facts, &pawn, Cue::NeedFell(need, level))
                    });
                }
            }
        }
    }

    pub(super) fn idle(&mut self, id: PawnId) {
        // A pawn that is being asked, or is between trips, waits where it is.
        if self.state.haul.agreement_of(&id).is_some() {
            return;
        }
        let threshold = self.plan.limits.need_min.max(TEND_BELOW_PERCENT);
        if let Some(need) = self.facts().pawn(id).needs().below(threshold) {
            self.tend(id, need);
        } else if !self.propose(id) {
            self.stroll(id);
        }
    }

    /// Goes to the nearest food or bed in sight; with none, makes do on the spot.
    fn tend(&mut self, id: PawnId, need: Need) {
        let (plan, at) = (self.plan, self.facts().pawn(id).at);
        let amenity = (plan.amenities.within(at, plan.planner.sight))
            .filter(|&(there, meets)| meets == need && plan.grid.connects(at, there))
            .map(|(there, _)| there)
            .min_by_key(|&there| (there.distance(at), there));
        let pawn = self.state.site.pawn_mut(id);
        pawn.route = amenity.and_then(|there| plan.grid.route(at, there)).unwrap_or_default();
        pawn.doing = Doing::Tending(need);
        self.emit(Event::Tending(id, need));
    }

    pub(super) fn recover(&mut self, id: PawnId, need: Need) {
        let pawn = self.state.site.pawn_mut(id);
        let level = pawn.level(need);
        *level = (*level + 1).min(100);
        if *level == 100 {
            pawn.doing = Doing::Nothing;
        }
    }

    /// Now and then takes a step that keeps it near its home, or brings it nearer.
    fn stroll(&mut self, id: PawnId) {
        let beat = self.now() + u64::from(id.0);
        if !beat.is_multiple_of(STROLL_EVERY_TICKS) {
            return;
        }
        // The top bits of a Fibonacci hash: aimless, yet the same on every replay.
        let direction = (beat ^ (u64::from(id.0) << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62;
        let (grid, home) = (&self.plan.grid, self.plan.character(id).home);
        let pawn = self.state.site.pawn_mut(id);
        let next = pawn.at.neighbours()[direction as usize];
        if grid.is_floor(next)
            && next.distance(home) <= pawn.at.distance(home).max(STROLL_DISTANCE_MAX)
        {
            pawn.at = next;
        }
    }
}
