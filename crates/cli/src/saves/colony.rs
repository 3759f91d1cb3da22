//! A saved colony, for people and for scripts.

use std::collections::BTreeMap;
use std::path::Path;

use crewlab::{Moment, Outcome, Result};
use crewlab_colony::family::{KIND, Save, Status};
use crewlab_colony::{PawnView, PileView, is_detail};
use serde::Serialize;

use crate::Exit;
use crate::page::{Page, word};
use crate::ui::Ui;

/// Of the latest events, and of each table. `colony log` and JSON have them all.
const ROWS_MAX: usize = 30;

#[derive(Serialize)]
struct Shown<'a> {
    passed: bool,
    #[serde(flatten)]
    status: &'a Status,
    events: &'a [Moment],
}

/// `path` is a save or a bundle, and `events` are what this command brought about.
pub(crate) fn status(ui: &Ui, path: &Path, status: &Status, events: &[Moment]) -> Result<Exit> {
    let name = word(path);
    let broken: Vec<_> =
        status.verdicts.iter().filter(|it| it.result == Outcome::Fail).cloned().collect();
    let (outcome, state) = match () {
        () if !broken.is_empty() => (Outcome::Fail, "FAIL"),
        () if status.scene.tick == status.last_tick => (Outcome::Pass, "OVER"),
        () if status.settled => (Outcome::Pass, "SETTLED"),
        () => (Outcome::Pass, "PAUSED"),
    };
    let passed = status.verdicts.iter().all(|verdict| verdict.result == Outcome::Pass);
    ui.show("crewlab-colony-status-v1", &Shown { passed, status, events }, |page| {
        let gist = format!("{name} at tick {}: {}", status.scene.tick, status.summary);
        page.headline(outcome, state, gist);
        page.verdicts(&broken);
        latest(page, events);
        tables(page, status);
        match (path.is_dir(), status.settled) {
            (false, _) => page.next(["colony", "import", &name, "NEW"]),
            (true, true) => page.next(["colony", "log", &name]),
            (true, false) => page.next(["colony", "advance", &name]),
        }
    })?;
    Ok(outcome.into())
}

pub(crate) fn save(ui: &Ui, directory: &Path, save: &Save) -> Result<Exit> {
    status(ui, directory, &save.status(), save.moments())
}

pub(crate) fn log(ui: &Ui, save: &Save, all: bool) -> Result<Exit> {
    let events: Vec<_> = save.moments().iter().filter(|it| all || !is_detail(it)).collect();
    ui.show("crewlab-colony-log-v1", &BTreeMap::from([("events", &events)]), |page| {
        events.iter().for_each(|moment| page.moment(KIND, moment));
        if events.is_empty() {
            page.line("Nobody has been asked anything yet.");
        }
    })?;
    Ok(Exit::Worked)
}

fn latest(page: &mut Page<'_>, moments: &[Moment]) {
    let told: Vec<_> = moments.iter().filter(|moment| !is_detail(moment)).collect();
    let (earlier, latest) = told.split_at(told.len().saturating_sub(ROWS_MAX));
    if !earlier.is_empty() {
        page.line(format_args!("  ({} earlier events are in the log)", earlier.len()));
    }
    latest.iter().for_each(|moment| page.moment(KIND, moment));
}

fn tables(page: &mut Page<'_>, status: &Status) {
    let scene = &status.scene;
    table(page, scene.pawns.iter().map(pawn_row));
    let is_there = |pile: &&PileView| pile.quantity > 0 || pile.capacity.is_some();
    table(
        page,
        scene.piles.iter().filter(is_there).map(|pile| {
            let holds = || scene.holds.iter();
            let supply: u32 = holds().filter(|it| it.stack == pile.name).map(|it| it.supply).sum();
            let room: u32 = holds().filter(|it| it.cell == pile.name).map(|it| it.room).sum();
            let capacity =
                pile.capacity.map(|capacity| format!(" of {capacity}")).unwrap_or_default();
            let held = [(supply, "held"), (room, "reserved")].into_iter().filter(|it| it.0 > 0);
            let held: Vec<_> = held.map(|(units, what)| format!("{units} {what}")).collect();
            [
                pile.name.clone(),
                format!("{:?}", pile.at),
                format!("{}{capacity} {}", pile.quantity, pile.item),
                held.join(", "),
            ]
        }),
    );
}

fn pawn_row(pawn: &PawnView) -> [String; 4] {
    let doing = match &pawn.terms {
        Some(terms) if pawn.doing == "deciding" => format!("deciding on {terms}"),
        Some(terms) => format!(
            "{}: trip {} of {}, {} {} to {}",
            pawn.doing,
            pawn.trips_completed + 1,
            terms.trips,
            terms.quantity,
            terms.item,
            terms.cell
        ),
        None => pawn.doing.to_owned(),
    };
    [
        pawn.name.clone(),
        format!("{:?}", pawn.at),
        format!("food {}%, rest {}%", pawn.food, pawn.rest),
        doing,
    ]
}

fn table(page: &mut Page<'_>, mut rows: impl Iterator<Item = [String; 4]>) {
    page.blank();
    page.table(rows.by_ref().take(ROWS_MAX));
    if rows.next().is_some() {
        page.line("  (--format json lists the rest)");
    }
}
