//! Paying for work.

use crewlab_trace::{Category, Costs, Failure};

/// The work of a run, and the fuel that bounds it.
///
/// A charge that cannot be met is paid in part, and nothing is ever refunded.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    costs: Costs,
    fuel: u64,
    left: u64,
}

impl Meter {
    /// A meter that has counted nothing.
    pub fn new(fuel: u64) -> Self {
        Self { costs: Costs::default(), fuel, left: fuel }
    }

    /// The work so far, by category.
    #[inline]
    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    /// The work so far.
    #[inline]
    pub fn work(&self) -> u64 {
        self.fuel - self.left
    }

    /// The fuel not yet spent.
    #[inline]
    pub fn left(&self) -> u64 {
        self.left
    }

    /// Pays outside any activation.
    ///
    /// # Errors
    /// [`Failure::FuelExhausted`], having paid what was left.
    #[inline]
    pub fn pay(&mut self, category: Category, amount: u64) -> Result<(), Failure> {
        self.allow(u64::MAX, |allowance| allowance.pay(category, amount))
    }

    /// Lets `spend` pay for one activation, up to `limit`.
    #[inline(always)]
    pub fn allow<T>(&mut self, limit: u64, spend: impl FnOnce(&mut Allowance) -> T) -> T {
        // Both budgets fall together, so which ends first is known now. A tie goes to the run's.
        let stop =
            if self.left <= limit { Failure::FuelExhausted } else { Failure::ActivationLimit };
        let granted = self.left.min(limit);
        let mut allowance = Allowance { costs: &mut self.costs, left: granted, stop };
        let result = spend(&mut allowance);
        self.left -= granted - allowance.left;
        result
    }
}

/// What one activation may still spend.
#[derive(Debug)]
pub struct Allowance<'a> {
    costs: &'a mut Costs,
    left: u64,
    stop: Failure,
}

impl Allowance<'_> {
    /// Pays `amount`.
    ///
    /// # Errors
    /// The stop of whichever budget ended, having paid what was left.
    #[inline(always)]
    pub fn pay(&mut self, category: Category, amount: u64) -> Result<(), Failure> {
        if self.pay_all([(category, amount)]) {
            return Ok(());
        }
        std::hint::cold_path();
        self.costs[category] += std::mem::take(&mut self.left);
        Err(self.stop)
    }

    /// Pays all of `charges` and gives `true`, or else pays none. The order of charges matters only
    /// when one stops, so a caller can try this first and fall back on paying one by one.
    #[inline(always)]
    #[must_use]
    pub fn pay_all<const N: usize>(&mut self, charges: [(Category, u64); N]) -> bool {
        let Some(left) = self.left.checked_sub(charges.iter().map(|(_, amount)| amount).sum())
        else {
            return false;
        };
        self.left = left;
        for (category, amount) in charges {
            self.costs[category] += amount;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_charge_is_paid_in_part_and_a_tie_is_a_fuel_stop() {
        let mut meter = Meter::new(10);
        let mut copy = |limit, bytes| meter.allow(limit, |bill| bill.pay(Category::Copying, bytes));
        assert_eq!(copy(3, 3), Ok(()));
        assert_eq!(copy(3, 32), Err(Failure::ActivationLimit));
        assert_eq!(copy(4, 32), Err(Failure::FuelExhausted));
        assert_eq!(copy(4, 0), Ok(()));
        assert_eq!((meter.work(), meter.costs().copying), (10, 10));
    }
}
