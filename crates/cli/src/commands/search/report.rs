//! What a search found, for people.

use crewlab::Outcome;
use crewlab_search::{Findings, Row};
use crewlab_source::grouped;

use crate::page::Page;

pub(super) fn findings(page: &mut Page<'_>, name: &str, found: &Findings) {
    let (demanded, before) = (found.demanded(), grouped(found.starting_work));
    match demanded.work {
        Some(work) => {
            let gist = format!("{name}: work {}, from {before}", grouped(work));
            page.headline(Outcome::Pass, "FOUND", gist);
        }
        None => {
            let gist = format!("{name}: no crew found that wins with {}", demanded.tolerance);
            page.outcome(Outcome::Unknown, gist);
        }
    }
    let cases = match found.cases.len() {
        1 => "1 case".to_owned(),
        count => format!("{count} training cases"),
    };
    let (evaluations, variations) = (grouped(found.evaluations), found.variations);
    page.line(format_args!("  {evaluations} evaluations, on {cases} and {variations} variations"));
    if found.rows.len() > 1 {
        page.blank();
        let rows = found.rows.iter().map(|row| cells(row, found));
        page.headed_table(["survives", "work", "change", "rules"], rows);
    }
    if let Some(obstacle) = &demanded.obstacle {
        page.blank();
        page.line(format_args!("What broke the last candidate: {obstacle}"));
    } else if demanded.work.is_none() {
        page.blank();
        page.line("No candidate won every case. `crewlab run` shows why the starting crew loses.");
    }
}

fn cells(row: &Row, found: &Findings) -> [String; 4] {
    let tolerance = row.tolerance.clone();
    let Some(work) = row.work else {
        return [tolerance, "none found".into(), String::new(), String::new()];
    };
    let change = 100.0 * (work as f64 / found.starting_work as f64 - 1.0);
    let rules: usize = row.programs.iter().map(|found| found.program.rules().len()).sum();
    [tolerance, grouped(work), format!("{change:+.1}%"), rules.to_string()]
}
