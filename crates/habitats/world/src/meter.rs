//! Paying for work.

use crewlab_trace::{Category, Costs, Failure};

/// The work of a run, and the fuel that bounds it.
///
/// A charge that cannot be met is paid in part, and nothing is ever refunded.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    costs: Costs,
    /// Work that is not yet in `costs`.
    selections: Selection,
    fuel: u64,
    left: u64,
}

impl Meter {
    /// A meter that has counted nothing.
    pub fn new(fuel: u64) -> Self {
        Self { costs: Costs::default(), selections: Selection(0), fuel, left: fuel }
    }

    /// The work so far, by category.
    #[inline]
    pub fn costs(&self) -> Costs {
        let mut costs = self.costs;
        self.selections.add_to(&mut costs);
        costs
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

    /// Lets `spend` pay without a test for each charge. The caller knows that both budgets cover
    /// `most`, and that `spend` takes no more.
    #[inline(always)]
    pub fn trust<T>(&mut self, most: u64, spend: impl FnOnce(&mut Tab) -> T) -> T {
        let mut tab = Tab { costs: &mut self.costs, selections: &mut self.selections, spent: 0 };
        let result = spend(&mut tab);
        debug_assert!(tab.spent <= most, "{} was spent of at most {most}", tab.spent);
        self.left -= tab.spent;
        result
    }
}

/// The work of starting turns and choosing their rules, in a form that one addition sums: 16 bits
/// each for turns, rules tried, tests of memory, and other tests.
#[derive(Clone, Copy, Debug)]
pub struct Selection(u64);

impl Selection {
    /// One more turn cannot overflow a count whose top bit is clear.
    const HALF_FULL: u64 = 0x8000_8000_8000_8000;

    /// That of one turn. A program has too few conditions for any count to come near 2¹⁵.
    pub const fn new(rules: u16, memory_tests: u16, sensor_tests: u16) -> Self {
        Self(1 | (rules as u64) << 16 | (memory_tests as u64) << 32 | (sensor_tests as u64) << 48)
    }

    /// What it comes to.
    pub fn work(self) -> u64 {
        let mut costs = Costs::default();
        self.add_to(&mut costs);
        costs.work()
    }

    #[inline]
    fn add_to(self, costs: &mut Costs) {
        let [turns, rules, memory, sensors] = [0, 16, 32, 48].map(|shift| self.0 >> shift & 0xffff);
        costs.scheduling += turns;
        costs.checking += rules;
        costs.conditions += memory + sensors;
        costs.memory_reads += memory;
        costs.sensors += sensors;
    }
}

/// What an activation pays into.
pub trait Bill {
    /// Whether a payment can fail.
    const CAN_STOP: bool;

    /// Pays `amount`.
    ///
    /// # Errors
    /// The stop of whichever budget ended, having paid what was left.
    fn pay(&mut self, category: Category, amount: u64) -> Result<(), Failure>;

    /// Pays one unit of `first` and then one of `second`, `times` over.
    ///
    /// # Errors
    /// As [`pay`](Self::pay).
    fn pay_by_turns(&mut self, [first, second]: [Category; 2], times: u64) -> Result<(), Failure> {
        (0..times).try_for_each(|_| self.pay(first, 1).and_then(|()| self.pay(second, 1)))
    }
}

/// A [`Bill`] that stops when a budget ends.
#[derive(Debug)]
pub struct Allowance<'a> {
    costs: &'a mut Costs,
    left: u64,
    stop: Failure,
}

impl Bill for Allowance<'_> {
    const CAN_STOP: bool = true;

    #[inline(always)]
    fn pay(&mut self, category: Category, amount: u64) -> Result<(), Failure> {
        let Some(left) = self.left.checked_sub(amount) else {
            std::hint::cold_path();
            self.costs[category] += std::mem::take(&mut self.left);
            return Err(self.stop);
        };
        self.left = left;
        self.costs[category] += amount;
        Ok(())
    }
}

/// A [`Bill`] that never stops.
#[derive(Debug)]
pub struct Tab<'a> {
    costs: &'a mut Costs,
    selections: &'a mut Selection,
    spent: u64,
}

impl Tab<'_> {
    /// Counts one turn's `selection`, whose [`work`](Selection::work) the caller has at hand.
    #[inline(always)]
    pub fn select(&mut self, selection: Selection, work: u64) {
        debug_assert_eq!(work, selection.work());
        self.spent += work;
        self.selections.0 += selection.0;
        if self.selections.0 & Selection::HALF_FULL != 0 {
            std::hint::cold_path();
            std::mem::replace(self.selections, Selection(0)).add_to(self.costs);
        }
    }

    /// Counts `amount`.
    #[inline(always)]
    pub fn add(&mut self, category: Category, amount: u64) {
        self.spent += amount;
        self.costs[category] += amount;
    }
}

impl Bill for Tab<'_> {
    const CAN_STOP: bool = false;

    #[inline(always)]
    fn pay(&mut self, category: Category, amount: u64) -> Result<(), Failure> {
        self.add(category, amount);
        Ok(())
    }

    #[inline(always)]
    fn pay_by_turns(&mut self, categories: [Category; 2], times: u64) -> Result<(), Failure> {
        categories.into_iter().for_each(|category| self.add(category, times));
        Ok(())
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

    #[test]
    fn selections_add_up_past_what_their_counts_can_hold() {
        let (mut meter, selection) = (Meter::new(u64::MAX), Selection::new(32, 200, 56));
        for _ in 0..70_000 {
            meter.trust(545, |tab| tab.select(selection, 545));
        }
        let Costs { scheduling, checking, conditions, memory_reads, sensors, .. } = meter.costs();
        let counts = [scheduling, checking, conditions, memory_reads, sensors, meter.work()];
        assert_eq!(counts, [1, 32, 256, 200, 56, 545].map(|each| 70_000 * each));
    }
}
