//! The trait for a model that can be stopped, copied and disturbed between steps.

use std::hash::{Hash, Hasher};

use crate::{Model, Outcome};

/// A [`Model`] that runs one step at a time, so that a search can follow every schedule at once
/// and merge the runs that reach the same state.
///
/// A run is [`start`](Self::start) and then, until [`outcomes`](Self::outcomes) has an answer, any
/// faults that strike followed by one [`step`](Self::step). Every run must end, and must end as
/// [`Model::run`] does under the faults that struck it; [`play`](Self::play) makes that easy.
pub trait Stepwise: Model<Fault: Ord> {
    /// Everything that changes during a run.
    type State: Clone + Send + Sync;

    /// The state before the first step.
    fn start(&self) -> Self::State;

    /// Appends to `open` each fault that would hit something if it struck now, once. A fault names
    /// its moment, since a schedule is nothing but a list of faults.
    fn open_faults(&self, state: &Self::State, open: &mut Vec<Self::Fault>);

    /// Applies one of the faults that are open in `state`.
    fn inject(&self, state: &mut Self::State, fault: &Self::Fault);

    /// Takes one step.
    fn step(&self, state: &mut Self::State);

    /// One result for each of [`Model::verdict_ids`] once the run is over; `None` until then.
    fn outcomes(&self, state: &Self::State) -> Option<Vec<Outcome>>;

    /// Writes all of `state` that can affect a later step, an open fault or an outcome.
    ///
    /// States with equal keys after equally many steps are merged, so leaving out something that
    /// matters makes a proof unsound, while putting in too much only makes it slow. The safe choice
    /// is to derive `Hash` and call `key.add(state)`.
    fn key(&self, state: &Self::State, key: &mut Key);

    /// Whether `next`, which is open, may join the faults that have `struck` since the last step.
    ///
    /// By default each fault strikes at most once, and those of one step strike in ascending order,
    /// so each set of faults is one schedule. Allow more where repeats or order make a difference,
    /// but only finitely many.
    fn may_follow(&self, struck: &[Self::Fault], next: &Self::Fault) -> bool {
        struck.last().is_none_or(|last| last < next)
    }

    /// Appends the other ways in which the next step can go once its faults have struck, each as the
    /// [free](Model::is_free) entries to [`inject`](Self::inject) for it. A search tries them all,
    /// and counts none as a fault.
    fn free_choices(&self, _state: &Self::State, _choices: &mut Vec<Vec<Self::Fault>>) {}

    /// After a step: rearranges `state` so that more keys are equal, leaving its future and its total
    /// work the same. It is not called once some run is known to reach the [`fuel`](Self::fuel).
    fn tidy(&self, _state: &mut Self::State) {}

    /// Into how many rounds the faults of one step fall. Where their number has no bound, a search
    /// merges states after each round, so the choices of the rounds add up and do not multiply.
    ///
    /// Faults of different rounds must commute, and must not open or close each other.
    fn rounds(&self) -> usize {
        1
    }

    /// The round of `fault`, counted from 0.
    fn round_of(&self, _fault: &Self::Fault) -> usize {
        0
    }

    /// As [`tidy`](Self::tidy), once no more faults of `round` or an earlier one can strike in this step.
    fn end_round(&self, _state: &mut Self::State, _round: usize) {}

    /// Why the steps taken so far may have left some runs out, if they may. Nothing is then proved.
    fn caveat(&self) -> Option<String> {
        None
    }

    /// The work spent so far. It never falls, and stays out of the key: while it is below the
    /// [`fuel`](Self::fuel) it must affect nothing, and equal keys must go on to spend equally.
    fn work(&self, _state: &Self::State) -> u64 {
        0
    }

    /// The work at which a run is cut short, if there is such a limit.
    fn fuel(&self) -> Option<u64> {
        None
    }

    /// About how many bytes `state` holds on the heap, for memory budgets; the same for equal keys.
    /// With `None`, a search guesses from the length of the key.
    fn heap_bytes(&self, _state: &Self::State) -> Option<usize> {
        None
    }

    /// The final state under `schedule`. Each fault strikes at the first moment that it is open, in
    /// list order; one that never opens does nothing.
    fn play(&self, schedule: &[Self::Fault]) -> Self::State {
        walk(self, schedule, |_| {})
    }

    /// The faults that are open along the run of `schedule` and not in it: what
    /// [`Model::faults`] asks for.
    fn open_along(&self, schedule: &[Self::Fault]) -> Vec<Self::Fault> {
        let mut open = Vec::new();
        walk(self, schedule, |state| self.open_faults(state, &mut open));
        open.retain(|fault| !schedule.contains(fault));
        open
    }
}

/// Plays `schedule`, showing `before_step` each state once its faults have struck.
fn walk<M: Stepwise + ?Sized>(
    model: &M,
    schedule: &[M::Fault],
    mut before_step: impl FnMut(&M::State),
) -> M::State {
    let mut waiting: Vec<&M::Fault> = schedule.iter().collect();
    let mut open = Vec::new();
    let mut state = model.start();
    while model.outcomes(&state).is_none() {
        let mut has_changed = true;
        waiting.retain(|fault| {
            if has_changed {
                open.clear();
                model.open_faults(&state, &mut open);
            }
            has_changed = open.contains(fault);
            if has_changed {
                model.inject(&mut state, fault);
            }
            !has_changed
        });
        before_step(&state);
        model.step(&mut state);
    }
    state
}

/// The bytes that tell one state from another. They are compared whole, never by a hash.
///
/// It is a [`Hasher`] only so that `#[derive(Hash)]` can write into it: it keeps every byte.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Key(Vec<u8>);

impl Key {
    /// Appends `value`, whose `Hash` must write all that its `Eq` compares, as derived ones do.
    #[inline]
    pub fn add<T: Hash + ?Sized>(&mut self, value: &T) {
        value.hash(self);
    }

    /// The bytes so far, for a model that packs its own. Write a length before anything whose
    /// length varies.
    #[inline]
    pub fn bytes_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }

    /// The bytes so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Hasher for Key {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    fn write_u8(&mut self, byte: u8) {
        self.0.push(byte);
    }

    /// Seven bits to a byte: most numbers in a state are small, and keys fill a search's memory.
    #[inline]
    fn write_u64(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    /// The length: nothing that merges states reads this.
    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(value: impl Hash) -> Key {
        let mut key = Key::default();
        key.add(&value);
        key
    }

    #[test]
    fn keys_are_short_and_keep_the_borders_between_fields() {
        assert_eq!(key((Some(5_u32), vec![true])).bytes(), [1, 5, 1, 1]);
        assert_ne!(key((vec![1_u8, 2], vec![3_u8])), key((vec![1_u8], vec![2_u8, 3])));
        assert_ne!(key((128_u64, 0_u64)), key((0_u64, 128_u64)));
    }
}
