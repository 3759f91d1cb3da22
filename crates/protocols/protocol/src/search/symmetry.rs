//! Lets one state stand for all that differ from it only in which interchangeable node is which.
//!
//! The declaration is not trusted. For each step that a search uses, the step with two names swapped
//! is asked too, and must give the same reply with those names swapped.

use itertools::Itertools;

use super::halt::Halt;
use super::swap::Swap;
use crate::machine::{Faults, Gap, Machine, Numbers, Phase, Row};
use crate::{FaultKind, Name, Program, Set};

/// The most rearrangements that are tried on each state: those of six nodes.
const ORDERS_MAX: usize = 720;

/// A rearrangement of the nodes: an earlier one, and then a swap.
struct Order {
    earlier: usize,
    swap: usize,
    /// The column that each column takes its number from.
    sources: Vec<usize>,
}

pub(super) struct Symmetry {
    swaps: Vec<Swap>,
    /// The first leaves all as it is.
    orders: Vec<Order>,
    /// For each column and each of its numbers, what each order makes of it.
    images: Vec<Vec<u32>>,
    is_partitioned: bool,
}

impl Symmetry {
    /// The symmetry of `groups`, if the faults treat their nodes alike.
    pub(super) fn new(
        groups: &[Vec<Name>],
        numbers: &Numbers,
        faults: Faults,
    ) -> Result<Self, Halt> {
        let columns = numbers.columns();
        let pairs = groups.iter().flat_map(|group| group.array_windows::<2>());
        let swaps: Vec<Swap> =
            pairs.map(|names| Swap::new(names.clone(), numbers, faults)).try_collect()?;
        let mut known: Set<Vec<usize>> = [(0..columns).collect()].into_iter().collect();
        let mut orders = vec![Order { earlier: 0, swap: 0, sources: known[0].clone() }];
        for earlier in 0.. {
            let Some(before) = known.get_index(earlier).cloned() else { break };
            for (place, swap) in swaps.iter().enumerate() {
                let sources = (0..columns).map(|at| before[swap.column(at)]).collect_vec();
                if known.insert(sources.clone()) {
                    orders.push(Order { earlier, swap: place, sources });
                }
            }
            if orders.len() > ORDERS_MAX {
                return Err(Halt::Asymmetry(format!(
                    "they can be arranged in more than {ORDERS_MAX} ways"
                )));
            }
        }
        Ok(Self {
            swaps,
            orders,
            images: vec![Vec::new(); columns],
            is_partitioned: faults.has(FaultKind::Partition),
        })
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.images.iter().map(Vec::len).sum::<usize>()
    }

    /// Replaces `row` by the least of its rearrangements.
    pub(super) fn least(&self, row: &mut [u32]) {
        if !Phase::of(row).has_begun() {
            return;
        }
        let original = Row::from_slice(row);
        for (place, order) in self.orders.iter().enumerate().skip(1) {
            let image = |at: usize| {
                let source = order.sources[at];
                self.images[source][original[source] as usize * self.orders.len() + place]
            };
            if let Some(first) =
                (0..row.len()).find(|at| image(*at) != row[*at]).filter(|at| image(*at) < row[*at])
            {
                (first..row.len()).for_each(|at| row[at] = image(at));
            }
        }
    }

    /// Checks the steps among `gaps`, which were just learned, in every rearrangement; and works out
    /// the images of the numbers that are new.
    pub(super) fn follow(
        &mut self,
        machine: &mut Machine<'_, '_>,
        gaps: &[Gap],
    ) -> Result<(), Halt> {
        let steps = gaps.iter().copied().filter(|gap| !matches!(gap, Gap::Inbox { .. }));
        let (mut unchecked, program) = (steps.unique().collect_vec(), machine.table.program);
        loop {
            self.extend(&mut machine.numbers, program)?;
            let pairs = self.mirror(&unchecked, &mut machine.numbers, program)?;
            if pairs.is_empty() {
                return Ok(());
            }
            let is_new = |gap: &Gap| !machine.numbers.knows(*gap);
            unchecked = pairs.iter().map(|(.., image)| *image).filter(is_new).unique().collect();
            machine.learn(&unchecked)?;
            self.extend(&mut machine.numbers, program)?;
            let differs = |(swap, gap, image): &&(usize, Gap, Gap)| {
                self.swaps[*swap].agrees(*gap, *image, &mut machine.numbers, program) != Some(true)
            };
            if let Some((swap, gap, _)) = pairs.iter().find(differs) {
                let who = match gap {
                    Gap::Step { node, .. } => {
                        format!("the steps of `{}`", machine.numbers.description.nodes[*node])
                    }
                    Gap::Inbox { .. } | Gap::Monitors { .. } => "the monitors".to_owned(),
                };
                return Err(self.swaps[*swap].refuse(&who));
            }
        }
    }

    /// Each swap, each of `gaps`, and what the swap makes of that.
    fn mirror(
        &self,
        gaps: &[Gap],
        numbers: &mut Numbers,
        program: &dyn Program,
    ) -> Result<Vec<(usize, Gap, Gap)>, Halt> {
        let pairs = self.swaps.iter().enumerate().cartesian_product(gaps);
        let mirrored = pairs.map(|((place, swap), gap)| {
            let image = swap.gap(*gap, numbers, program);
            Ok((place, *gap, image.ok_or_else(|| swap.refuse("the messages"))?))
        });
        mirrored.collect()
    }

    fn extend(&mut self, numbers: &mut Numbers, program: &dyn Program) -> Result<(), Halt> {
        let is_partitioned = self.is_partitioned;
        let count = |numbers: &Numbers, at| numbers.count(at, is_partitioned);
        // An image may be a new number, which needs images of its own.
        while let Some((place, at)) = (0..self.swaps.len())
            .cartesian_product(0..self.images.len())
            .find(|(place, at)| self.swaps[*place].images[*at].len() < count(numbers, *at))
        {
            let swap = &mut self.swaps[place];
            for number in swap.images[at].len()..count(numbers, at) {
                let image = swap
                    .number(at, number, numbers, program)
                    .ok_or_else(|| swap.refuse("the states"))?;
                swap.images[at].push(image);
            }
        }
        let mut columns = vec![0; self.orders.len()];
        for (at, images) in self.images.iter_mut().enumerate() {
            for number in images.len() / self.orders.len()..count(numbers, at) {
                let start = images.len();
                images.push(number as u32);
                columns[0] = at;
                for (place, Order { earlier, swap, .. }) in self.orders.iter().enumerate().skip(1) {
                    let (swap, from) = (&self.swaps[*swap], columns[*earlier]);
                    images.push(swap.images[from][images[start + earlier] as usize]);
                    columns[place] = swap.column(from);
                }
            }
        }
        Ok(())
    }
}
