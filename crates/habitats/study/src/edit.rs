//! The changes that turn a case into a comparison or a control.

use crewlab_experiment::{
    CellId, Event, EventBody, Experiment, Kind, LinkId, Program, Stock, Tick,
};
use crewlab_habitat::Habitat;
use crewlab_rules::{Action, Rule, Script};
use crewlab_source::Source;
use serde::Deserialize;

use crate::roles::Roles;

/// One change. Each names things by [role](crate::roles), and applies in every lane.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Edit {
    /// The cell only waits.
    Idle {
        cell: String,
    },
    ReplaceRules {
        cell: String,
        rules: String,
    },
    PrependRules {
        cell: String,
        rules: String,
    },
    AppendRules {
        cell: String,
        rules: String,
    },
    /// Removes each rule that takes `action`.
    RemoveRules {
        cell: String,
        action: String,
    },
    /// Each rule that takes `action` waits instead, and remembers nothing.
    DisarmRules {
        cell: String,
        action: String,
    },
    ClearMemory {
        cell: String,
        tick: Tick,
    },
    RemoveSpark {
        spark: String,
    },
    /// The links start switched off, and no event switches them.
    DisableLinks {
        links: Vec<String>,
    },
    /// Each stock loses its last `count` tokens, or all of them.
    RemoveMaterial {
        count: Option<usize>,
    },
    /// Every blueprint's cell and links exist from the start, and nothing can be built.
    Prebuild {},
}

/// `case` after `edits`.
pub(crate) fn apply(edits: &[Edit], case: &Habitat) -> Result<Experiment, String> {
    let mut editor =
        Editor { case, roles: Roles::of(case), experiment: case.experiment().to_experiment() };
    edits.iter().try_for_each(|edit| editor.apply(edit))?;
    Ok(editor.experiment)
}

struct Editor<'a> {
    case: &'a Habitat,
    roles: Roles<'a>,
    experiment: Experiment,
}

impl Editor<'_> {
    fn apply(&mut self, edit: &Edit) -> Result<(), String> {
        match edit {
            Edit::Idle { cell } => {
                self.rewrite(cell, None, |_, _| Program::idle().rules().to_vec())?
            }
            Edit::ReplaceRules { cell, rules } => {
                self.rewrite(cell, Some(rules), |_, new| new.to_vec())?
            }
            Edit::PrependRules { cell, rules } => {
                self.rewrite(cell, Some(rules), |old, new| [new, old].concat())?
            }
            Edit::AppendRules { cell, rules } => {
                self.rewrite(cell, Some(rules), |old, new| [old, new].concat())?
            }
            Edit::RemoveRules { cell, action } => {
                self.rewrite(cell, None, |old, _| {
                    old.iter().filter(|rule| !takes(rule.action, action)).cloned().collect()
                })?;
            }
            Edit::DisarmRules { cell, action } => {
                let disarm = |rule: &Rule| match takes(rule.action, action) {
                    true => Rule::new(rule.when.clone(), Action::Wait),
                    false => rule.clone(),
                };
                self.rewrite(cell, None, |old, _| old.iter().map(disarm).collect())?;
            }
            Edit::ClearMemory { cell, tick } => {
                let clear = |cell| Event { tick: *tick, event: EventBody::ClearMemory { cell } };
                self.experiment.events.extend(self.roles.cells(cell)?.into_iter().map(clear));
                self.experiment.events.sort_by_key(|event| event.tick);
            }
            Edit::RemoveSpark { spark } => {
                let sparks = self.roles.sparks(spark)?;
                for source in &mut self.experiment.sources {
                    source.sparks.retain(|spark| !sparks.contains(&spark.id));
                }
            }
            Edit::DisableLinks { links } => links.iter().try_for_each(|role| self.disable(role))?,
            Edit::RemoveMaterial { count } => {
                let built = self.experiment.construction.iter_mut();
                for Stock { units, .. } in built.flat_map(|built| &mut built.stocks) {
                    units.truncate(count.map_or(0, |count| units.len().saturating_sub(count)));
                }
            }
            Edit::Prebuild {} => self.prebuild(),
        }
        Ok(())
    }

    /// Gives each cell of `role` the rules that `merge` makes of its own and of `text`.
    fn rewrite(
        &mut self,
        role: &str,
        text: Option<&str>,
        merge: impl Fn(&[Rule], &[Rule]) -> Vec<Rule>,
    ) -> Result<(), String> {
        for member in self.roles.all(Kind::Cell, role)? {
            let id = CellId(member.id as u16);
            let new = match text {
                Some(text) => {
                    Script::parse(&Source::new("rules", self.roles.fill_in(text, member.lane)?))
                        .and_then(|script| self.case.names().link(id, &script))
                        .map_err(|problems| problems.to_string())?
                }
                None => Program::new([]),
            };
            for cell in self.experiment.all_cells_mut().filter(|cell| cell.id == id) {
                cell.program = cell.program.with_rules(merge(cell.program.rules(), new.rules()));
            }
        }
        Ok(())
    }

    fn disable(&mut self, role: &str) -> Result<(), String> {
        let ids: Vec<LinkId> = self.roles.ids(Kind::Link, role)?.into_iter().map(LinkId).collect();
        self.experiment.all_links_mut().for_each(|link| link.enabled &= !ids.contains(&link.id));
        self.experiment.events.retain(
            |event| !matches!(event.event, EventBody::LinkEnabled { id, .. } if ids.contains(&id)),
        );
        Ok(())
    }

    fn prebuild(&mut self) {
        let experiment = &mut self.experiment;
        for blueprint in
            experiment.construction.take().into_iter().flat_map(|built| built.blueprints)
        {
            experiment.cells.push(blueprint.body.cell);
            experiment.links.extend(blueprint.body.links);
        }
        experiment.cells.sort_by_key(|cell| cell.id);
        experiment.links.sort_by_key(|link| link.id);
    }
}

/// Whether `action` has this `kind` in JSON.
pub(crate) fn takes(action: Action, kind: &str) -> bool {
    serde_json::to_value(action).is_ok_and(|action| action["kind"] == kind)
}
