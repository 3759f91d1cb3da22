//! The views that only a habitat has.

use std::collections::BTreeMap;

use crewlab::Result;
use crewlab_source::streamed;
use crewlab_story::{Picture, Spending, Story, Stretch, Turn, Work};
use itertools::Itertools;
use serde::Serialize;

use super::SCHEMA;
use super::rows::RowArgs;
use crate::page::Page;
use crate::ui::{Format, Ui};

const TURN: [&str; 8] = ["tick", "cell", "rule", "action", "error", "x", "y", "work"];

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Habitats")]
pub(super) struct HabitatArgs {
    /// Draw the map at the end of this tick; with --cell, say why each earlier rule did not fire
    #[arg(long, value_name = "T", conflicts_with_all = ["work", "turns"])]
    tick: Option<u32>,

    /// Tell one cell's story, rule by rule
    #[arg(long, value_name = "NAME")]
    cell: Option<String>,

    /// Break the work down by cell and rule
    #[arg(long, conflicts_with = "turns")]
    work: bool,

    /// List every turn, with its rule and its work
    #[arg(long)]
    turns: bool,
}

impl HabitatArgs {
    pub(super) fn is_asked(&self) -> bool {
        self.tick.is_some() || self.cell.is_some() || self.work || self.turns
    }

    pub(super) fn show(&self, ui: &Ui, story: &Story, rows: RowArgs) -> Result<()> {
        let cell = self.cell.as_deref().map(|word| story.find_cell(word)).transpose()?;
        match (self.tick, cell) {
            (Some(tick), Some(cell)) => match story.why(cell, tick)? {
                why if rows.is_asked() => {
                    rows.write(ui, &["rule", "text", "condition", "because"], why.passed_over)
                }
                why => ui.show(SCHEMA, &why, |page| page.lines("", why.to_string().lines())),
            },
            (Some(tick), None) => match story.picture(tick)? {
                map if rows.is_asked() => {
                    rows.write(ui, &["kind", "name", "x", "y", "mark", "state"], map.things)
                }
                map => ui.show(SCHEMA, &map, |page| draw(page, &map)),
            },
            (None, _) if self.work => match story.work(cell) {
                work if rows.is_asked() => {
                    rows.write(ui, &["cell", "rule", "text", "fired", "failed", "work"], work.rules)
                }
                work => ui.show(SCHEMA, &work, |page| tell_work(page, &work)),
            },
            (None, _) if rows.is_asked() => rows.write(ui, &TURN, story.turns(cell)),
            (None, Some(cell)) if !self.turns => {
                list(ui, "stretches", story.stretches(cell), stretch)
            }
            (None, _) => list(ui, "turns", story.turns(cell), turn),
        }
    }
}

/// Text is printed as the run goes, and stops when nobody reads on.
fn list<T: Serialize>(
    ui: &Ui,
    key: &str,
    mut items: impl Iterator<Item = T>,
    line: fn(&T) -> String,
) -> Result<()> {
    if ui.format() == Format::Json {
        return ui.show(SCHEMA, &BTreeMap::from([(key, streamed(items))]), |_| ());
    }
    ui.text(|page| {
        while let Some(item) = items.next().filter(|_| page.is_open()) {
            page.line(line(&item));
        }
    })
}

fn rule(number: Option<u8>) -> String {
    number.map(|number| format!("rule {number}")).unwrap_or_default()
}

fn failed(reason: Option<&str>) -> String {
    reason.map(|reason| format!("  (fails: {reason})")).unwrap_or_default()
}

fn stretch(Stretch { first, last, rule: number, text, failure, .. }: &Stretch) -> String {
    let ticks =
        if first == last { format!("tick {first}") } else { format!("ticks {first}-{last}") };
    format!("  {ticks:13}  {:7}  {text}{}", rule(*number), failed(*failure))
}

fn turn(Turn { tick, cell, rule: number, action, error, work, .. }: &Turn) -> String {
    format!(
        "  tick {tick:<4}  {:7}  work {work:<3}  {cell}: {action}{}",
        rule(*number),
        failed(*error)
    )
}

fn draw(page: &mut Page<'_>, map: &Picture) {
    page.line(format_args!("The end of tick {}", map.tick));
    page.blank();
    page.lines("  ", map.rows.iter().map(|row| row.chars().join(" ")));
    page.blank();
    let (cells, others): (Vec<_>, Vec<_>) =
        map.things.iter().partition(|thing| thing.kind == "cell");
    page.table(cells.into_iter().chain(others).map(|thing| {
        [
            thing.mark.to_string(),
            thing.name.clone(),
            format!("({}, {})", thing.x, thing.y),
            thing.state.clone(),
        ]
    }));
    if !map.notes.is_empty() {
        page.blank();
        page.lines("  ", &map.notes);
    }
}

fn tell_work(page: &mut Page<'_>, Work { total, loading, upkeep, rules, .. }: &Work) {
    let in_turns = total - loading - upkeep;
    page.line(format_args!(
        "Work {total}: {loading} to load, {in_turns} in turns, {upkeep} between them"
    ));
    for rules in rules.chunk_by(|one, other| one.cell == other.cell) {
        let sum = |part: fn(&Spending) -> u64| rules.iter().map(part).sum::<u64>();
        page.blank();
        page.line(format_args!(
            "{}: {} work in {} turns",
            rules[0].cell,
            sum(|it| it.work),
            sum(|it| it.fired)
        ));
        page.line("     work   fired  failed");
        for Spending { rule: number, text, fired, failed, work, .. } in rules {
            page.line(format_args!("  {work:7} {fired:7} {failed:7}  {:7}  {text}", rule(*number)));
        }
    }
}
