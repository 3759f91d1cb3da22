//! Printing how a save stands.

use std::path::Path;

use crewlab::{Outcome, Result};
use crewlab_habitat::family::KIND;
use crewlab_habitat::save::{SaveStatus, Saves};
use crewlab_source::grouped;

use crate::Exit;
use crate::page::{Page, word};
use crate::ui::{Format, Ui};

const CELLS_SHOWN_MAX: usize = 20;

/// What `crewlab verify` says of a save or a bundle.
pub(crate) fn verified(ui: &Ui, path: &Path, found: &SaveStatus) -> Result<Exit> {
    brief(ui, path, found).map(|()| exit_of_run(Saves::default(), found))
}

/// The report, and for people the command to try next.
pub(crate) fn brief(ui: &Ui, save: &Path, found: &SaveStatus) -> Result<()> {
    save_status(ui, save, found, |page| next(page, save, found))
}

/// The report, and for people what `more` adds.
pub(crate) fn save_status(
    ui: &Ui,
    save: &Path,
    saved: &SaveStatus,
    more: impl FnOnce(&mut Page<'_>),
) -> Result<()> {
    if ui.format() == Format::Platonik {
        return ui.json(&saved.platonik_report());
    }
    ui.show("crewlab-habitat-report-v1", saved, |page| {
        headline(page, save, saved);
        page.verdicts(&saved.report.verdicts);
        page.highlights(KIND, &saved.highlights);
        more(page);
    })
}

pub(crate) fn headline(page: &mut Page<'_>, save: &Path, saved: &SaveStatus) {
    let [tick, horizon] = [saved.tick(), saved.horizon()].map(|tick| grouped(tick.into()));
    let (save, revision, work) = (save.display(), saved.revision, grouped(saved.costs.work()));
    let gist = format!("{save}: tick {tick} of {horizon}, revision {revision}, work {work}");
    let outcome = saved.report.outcome();
    match &saved.pending {
        Some(pending) => {
            let (id, until) = (&pending.id, pending.until);
            let gist = format!("{gist}; advance `{id}` to tick {until} has not completed");
            page.headline(outcome, "PENDING", gist);
        }
        None if !saved.is_finished() => page.headline(outcome, "PAUSED", gist),
        None => page.outcome(outcome, gist),
    }
}

pub(crate) fn cells(page: &mut Page<'_>, saved: &SaveStatus) {
    let (cells, names) = (&saved.state.cells, saved.habitat.names());
    page.blank();
    page.table(cells.iter().take(CELLS_SHOWN_MAX).map(|cell| {
        [
            names.of(cell.id).to_string(),
            format!("at {} facing {}", cell.position, cell.heading),
            format!("memory {:?}", cell.memory),
            cell.cargo.map_or_else(String::new, |spark| format!("carries spark {}", spark.id)),
        ]
    }));
    if cells.len() > CELLS_SHOWN_MAX {
        let hidden = cells.len() - CELLS_SHOWN_MAX;
        page.line(format_args!("  and {hidden} more; --format json has the whole state"));
    }
}

pub(crate) fn next(page: &mut Page<'_>, save: &Path, saved: &SaveStatus) {
    if !save.is_dir() {
        return page.next(["habitat", "import", &word(save), "NEW"]);
    }
    let (save, horizon) = (word(save), saved.horizon().to_string());
    match (&saved.pending, saved.is_finished()) {
        (Some(_), _) => page.next(["habitat", "recover", &save]),
        (None, false) => page.next(["habitat", "advance", &save, "--until", &horizon]),
        (None, true) => page.next(["habitat", "receipt", &save, "-o", "r.bin"]),
    }
}

/// Platonik's exit reflects beacon service alone, and ours every verdict.
pub(crate) fn exit_of_run(saves: Saves, saved: &SaveStatus) -> Exit {
    match (saved.is_finished(), saves.platonik) {
        (false, _) => Exit::Worked,
        (true, true) => Outcome::of(saved.service.passed).into(),
        (true, false) => saved.report.outcome().into(),
    }
}

/// To Platonik, reading a lost mission is no failure.
pub(crate) fn exit_of_reading(saves: Saves, saved: &SaveStatus) -> Exit {
    if saves.platonik { Exit::Worked } else { exit_of_run(saves, saved) }
}
