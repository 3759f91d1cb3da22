//! Cells, their programs, their links and the blueprints that they build.

use crewlab_rules::{
    Action, CONDITIONS_MAX, Condition, EDITS_MAX, Program, RULES_MAX, Subject, Thing, canonical_len,
};

use super::{Checker, Path, Seen};
use crate::{Body, Cell, CellId, Endpoint, Kind, Limits, Link, Point};

impl Checker<'_> {
    pub(super) fn crew(&mut self, program_of_cell: &[usize]) {
        let experiment = self.experiment;
        // Programs are numbered in order of first use, and each is checked at that use only.
        let mut programs_checked = 0;
        let mut cell = |checker: &mut Self, path: Path, cell: &Cell, at: usize| {
            checker.unique(path, Kind::Cell, cell.id.0, at);
            if program_of_cell[at] == programs_checked {
                programs_checked += 1;
                checker.program(format_args!("{path}.program"), &cell.program);
            }
        };
        let mut taken = Seen::default();
        for (at, initial) in experiment.cells.iter().enumerate() {
            let path = format_args!("cells[{at}]");
            self.place(path, "cell", &mut taken, initial.position);
            cell(self, path, initial, at);
        }
        for (at, link) in experiment.links.iter().enumerate() {
            self.link(format_args!("links[{at}]"), link, at, None);
        }
        if experiment.construction.is_some() {
            self.needs_version(format_args!("construction"), "construction", 3);
            let (path, count) =
                (format_args!("construction.blueprints"), experiment.blueprints().len());
            self.problems.count(path, "blueprints", count, 1..=u64::MAX);
        }
        let (mut sites, mut first_link) = (Seen::default(), experiment.links.len());
        for (at, blueprint) in experiment.blueprints().iter().enumerate() {
            let (path, body) = (format_args!("construction.blueprints[{at}]"), &blueprint.body);
            self.unique(path, Kind::Blueprint, blueprint.id.0, at);
            let child_path = format_args!("{path}.body.cell");
            self.place(child_path, "building site", &mut sites, body.cell.position);
            cell(self, child_path, &body.cell, experiment.cells.len() + at);
            self.body(format_args!("{path}.body"), body, first_link);
            first_link += body.links.len();
        }
    }

    fn body(&mut self, path: Path, body: &Body, first_link: usize) {
        let (bytes, most) = (canonical_len(body), Limits::BODY_BYTES);
        if bytes > most {
            let message =
                format_args!("the body has {bytes} canonical bytes, and the limit is {most}");
            self.problems.add("too_large", path, message, "shorten the child's program");
        }
        let child = body.cell.id;
        for (at, link) in body.links.iter().enumerate() {
            let path = format_args!("{path}.links[{at}]");
            self.link(path, link, first_link + at, Some(&body.cell));
            let from_child = matches!(link.from, Endpoint::Cell { id, .. } if id == child);
            if !from_child && link.to_cell != child {
                let message =
                    format_args!("neither end of link {} is the child, cell {child}", link.id);
                let hint = "join it to the child, or declare it among the initial links";
                self.problems.add("link_without_child", path, message, hint);
            }
        }
    }

    fn link(&mut self, path: Path, link: &Link, at: usize, child: Option<&Cell>) {
        let experiment = self.experiment;
        self.unique(path, Kind::Link, link.id.0, at);
        self.problems.range(format_args!("{path}.delay"), link.delay, 1..=16);
        let from_path = format_args!("{path}.from.id");
        let from = match link.from {
            Endpoint::Cell { id, .. } => self.link_end(from_path, id, child),
            Endpoint::Depot { id } => {
                self.known(from_path, Kind::Depot, id.0).map(|at| experiment.depots[at].position)
            }
        };
        let to = self.link_end(format_args!("{path}.to_cell"), link.to_cell, child);
        if let (Some(from), Some(to)) = (from, to) {
            self.adjacent(path, format_args!("the ends of link {}", link.id), from, to);
        }
    }

    fn link_end(&mut self, path: Path, id: CellId, child: Option<&Cell>) -> Option<Point> {
        if let Some(child) = child.filter(|child| child.id == id) {
            return Some(child.position);
        }
        let cells = &self.experiment.cells;
        self.initial(path, Kind::Cell, id.0, cells.len()).map(|at| cells[at].position)
    }

    pub(crate) fn program(&mut self, path: Path, program: &Program) {
        let rules = program.rules();
        self.problems.count(
            format_args!("{path}.rules"),
            "rules",
            rules.len(),
            1..=RULES_MAX as u64,
        );
        if !program.durable().is_sorted_by(|one, next| one.index() < next.index()) {
            let (message, hint) =
                ("a slot is repeated or out of order", "list each once, ascending");
            self.problems.add("out_of_range", format_args!("{path}.durable"), message, hint);
        }
        for (at, rule) in rules.iter().enumerate() {
            let when = format_args!("{path}.rules[{at}].when");
            self.problems.count(when, "conditions", rule.when.len(), 0..=CONDITIONS_MAX as u64);
            for (at, &condition) in rule.when.iter().enumerate() {
                self.condition(format_args!("{when}[{at}]"), condition);
            }
            self.action(format_args!("{path}.rules[{at}].action"), rule.action);
        }
    }

    fn condition(&mut self, path: Path, condition: Condition) {
        if let Condition::HasMaterial { .. } = condition {
            self.needs_version(path, "`has_material`", 3);
        }
        if let Condition::AssemblyEdits { count, .. } = condition {
            self.needs_version(path, "`assembly_edits`", 4);
            self.problems.range(format_args!("{path}.count"), count, 0..=EDITS_MAX.into());
        }
        if let Subject::Site(blueprint) = condition.subject() {
            self.thing(path, Thing::Blueprint, blueprint.0);
        }
    }

    fn action(&mut self, path: Path, action: Action) {
        if let Action::EditDirection { rule, .. } = action {
            self.needs_version(path, "`edit_direction`", 4);
            self.problems.range(format_args!("{path}.rule"), rule, 0..=RULES_MAX as u64 - 1);
        }
        if let Some((thing, id)) = action.thing() {
            self.thing(path, thing, id);
        }
    }

    /// Stocks and blueprints exist only from version 3, so naming one needs no check of its own.
    fn thing(&mut self, path: Path, thing: Thing, id: u16) {
        self.known(format_args!("{path}.{}", thing.noun()), thing.into(), id);
    }
}
