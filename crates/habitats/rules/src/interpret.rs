//! Choosing a rule.

use std::convert::Infallible;

use crate::senses::pattern;
use crate::{Action, BlueprintId, Condition, Program, Senses, Site, Subject};

/// One piece of the effort of choosing a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The next rule is about to be tried.
    Rule,
    /// This condition is about to be tested.
    Test(Condition),
}

impl Program {
    /// What a cell with these senses, and no building site beside it, attempts.
    pub fn decide(&self, senses: Senses) -> Action {
        let Ok(rule) = self.select(senses, |_| None, |_| Ok::<(), Infallible>(()));
        rule.map_or(Action::Wait, |rule| self.rules()[rule].action)
    }

    /// The index of the first rule whose conditions all hold.
    ///
    /// `site` describes a blueprint whose site is adjacent, and `None` for any other.
    /// `pay` is asked before each step.
    ///
    /// # Errors
    /// The first error of `pay`, which ends the selection.
    #[inline]
    pub fn select<Stop>(
        &self,
        senses: Senses,
        site: impl Fn(BlueprintId) -> Option<Site>,
        mut pay: impl FnMut(Step) -> Result<(), Stop>,
    ) -> Result<Option<usize>, Stop> {
        'rules: for (index, rule) in self.rules().iter().enumerate() {
            pay(Step::Rule)?;
            for &condition in &rule.when {
                pay(Step::Test(condition))?;
                let holds = if let Subject::Site(blueprint) = condition.subject() {
                    site(blueprint).is_some_and(|site| site.satisfies(condition))
                } else {
                    senses.satisfy(condition)
                };
                if !holds {
                    continue 'rules;
                }
            }
            return Ok(Some(index));
        }
        Ok(None)
    }

    /// The bits of [`Senses::bits`] that some condition reads. Senses that agree on these lead to
    /// the same steps and the same rule, given the same sites.
    pub fn sensed_bits(&self) -> u64 {
        let conditions = self.rules().iter().flat_map(|rule| &rule.when);
        conditions.filter_map(|&condition| pattern(condition)).fold(0, |all, (mask, _)| all | mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Port, Rule};

    #[test]
    fn an_empty_port_has_neither_bit() {
        let port = Port::ALL[2];
        let holds = |message, value| {
            let senses = Senses::default().with_message(port, message);
            senses.satisfy(Condition::MessageBit { port, value })
        };
        assert!(!holds(None, false) && !holds(None, true));
        assert!(holds(Some(false), false) && !holds(Some(false), true));
        assert!(holds(Some(true), true) && !holds(Some(true), false));
    }

    #[test]
    fn conditions_after_a_false_one_are_not_tested() {
        let (laden, free) =
            (Condition::Carrying { value: true }, Condition::Carrying { value: false });
        let program = Program::new([
            Rule::new([laden, free], Action::Drop),
            Rule::new([free], Action::Pickup),
        ]);
        let mut steps = Vec::new();
        let pay = |step| {
            steps.push(step);
            Ok::<(), ()>(())
        };
        assert_eq!(program.select(Senses::default(), |_| None, pay), Ok(Some(1)));
        assert_eq!(steps, [Step::Rule, Step::Test(laden), Step::Rule, Step::Test(free)]);
    }
}
