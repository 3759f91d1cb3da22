//! Making the next candidate.
//!
//! Work is mostly the bytes of the programs and the rules that are tried in vain while a crew is
//! idle. So beside small random changes there are edits that make, in one step, the savings that an
//! author would look for, since the way to those by small steps leads through crews that lose.

mod fresh;
mod moves;
mod palette;
mod states;

use crewlab_rules::{CONDITIONS_MAX, Program, RULES_MAX, Rule};

pub(crate) use self::palette::Palette;
use crate::dice::Dice;
use crate::task::Crew;

/// After each edit, the chance in a hundred of one more.
const AGAIN: usize = 45;

/// A program that is being edited.
struct Draft<'a> {
    rules: Vec<Rule>,
    /// The rule that was last edited. One change tends to need another beside it.
    focus: Option<usize>,
    palette: &'a Palette,
    /// The same role's program in some other good crew.
    donor: &'a [Rule],
    dice: &'a mut Dice,
}

/// A crew near `crew`, and different from it.
pub(crate) fn neighbour(
    crew: &Crew,
    palettes: &[Palette],
    donors: &[Crew],
    dice: &mut Dice,
) -> Crew {
    let mut next = crew.clone();
    while next == *crew || dice.chance(8) {
        // A role's share of the edits follows its share of the rules.
        let share = |program: &Program| program.rules().len() + 1;
        let mut shares =
            crew.iter().enumerate().flat_map(|(role, it)| std::iter::repeat_n(role, share(it)));
        let role = shares.nth(dice.below(crew.iter().map(share).sum())).unwrap_or(0);
        let donor = &dice.pick(donors).unwrap_or(crew)[role];
        let (rules, palette) = (next[role].rules().to_vec(), &palettes[role]);
        let mut draft = Draft { rules, focus: None, palette, donor: donor.rules(), dice };
        while draft.edit().is_none() || draft.dice.chance(AGAIN) {}
        next[role] = next[role].with_rules(draft.finish());
    }
    next
}

impl Draft<'_> {
    /// `None` if the edit that was drawn does not apply.
    fn edit(&mut self) -> Option<()> {
        let mut edits = moves::all(self.palette.hardens);
        let mut ticket = self.dice.below(edits.clone().map(|(weight, _)| weight).sum());
        let (_, edit) = edits.find(|&(weight, _)| {
            let is_drawn = ticket < weight;
            ticket = ticket.saturating_sub(weight);
            is_drawn
        })?;
        let at = match self.focus {
            Some(at) if at < self.rules.len() && self.dice.chance(40) => at,
            _ => self.any_rule(),
        };
        self.focus = Some(at);
        edit(self, at)
    }

    fn any_rule(&mut self) -> usize {
        self.dice.below(self.rules.len())
    }

    /// The position of one of a rule's conditions.
    fn any_condition(&mut self, rule: usize) -> Option<usize> {
        let count = self.rules[rule].when.len();
        (count > 0).then(|| self.dice.below(count))
    }

    fn insert(&mut self, at: usize, rule: Rule) -> Option<()> {
        self.rules.insert(at, rule);
        self.focus = Some(at);
        Some(())
    }

    /// Drops what cannot matter: a repeated condition, `on success` with nothing to remember, rules
    /// behind one that always applies, and a last rule that does what a cell does anyway.
    fn finish(mut self) -> Vec<Rule> {
        for rule in &mut self.rules {
            for at in (1..rule.when.len()).rev() {
                if rule.when[..at].contains(&rule.when[at]) {
                    rule.when.remove(at);
                }
            }
            rule.when.truncate(CONDITIONS_MAX);
            rule.on_success &= rule.remember.is_some();
        }
        let reachable = self.rules.iter().position(|rule| rule.when.is_empty());
        self.rules.truncate(reachable.map_or(RULES_MAX, |last| RULES_MAX.min(last + 1)));
        let is_idle =
            |rule: &Rule| rule.action == crewlab_rules::Action::Wait && rule.remember.is_none();
        while self.rules.len() > 1 && self.rules.last().is_some_and(is_idle) {
            self.rules.pop();
        }
        self.rules
    }
}

#[cfg(test)]
mod tests {
    use crewlab_experiment::Experiment;

    use super::*;

    /// A crew is handed in as text, and must then cost what the search said.
    #[test]
    fn every_neighbour_reads_back_from_its_text() {
        let text = "when m0 is 0 do move forward then on success set m0 to 1\ndo turn left";
        let crew = vec![text.parse::<Program>().unwrap()];
        let palettes = [Palette::new(&Experiment::new(3, 3, 1), &[], false)];
        for seed in 0..200 {
            let found = neighbour(&crew, &palettes, &[], &mut Dice::at(&[seed])).remove(0);
            assert_eq!(found.to_string().parse(), Ok(found));
        }
    }
}
