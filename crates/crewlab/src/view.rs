//! Any file or directory that crewlab reads or writes, as a page.

use std::path::Path;

use crewlab_colony::Colony;
use crewlab_experiment::Fault;
pub use crewlab_habitat::family::still;
use crewlab_habitat::save::Standing;
use crewlab_search::Checkpoint;
use crewlab_source::display_name;
use crewlab_view::{FaultMap, MappedFault, RunView};
pub use crewlab_view::{Page, Span};

use crate::explore::{Limits, SavedExploration};
use crate::form::Form;
use crate::replay::{Found, read};
use crate::saves::Saved;
use crate::{Case, Error, Kind, Options, Result, Run, Schedule, Subject, study};

/// What the map of single faults may cost: a few seconds. Past it, the page has no map.
const FAULT_MAP_STEPS_MAX: u64 = 2_000_000;

/// Draws the `span` of what is at `path`: anything that [`play`](crate::play) takes, a paused
/// habitat, a saved exploration, a study or a search's checkpoint. A run with faults is drawn beside
/// the run without them.
///
/// # Errors
/// Those of reading it; `page_too_large`, if the span is more than a page can hold; `usage`, for an
/// option that cannot apply to it.
pub fn page(
    path: impl AsRef<Path>,
    options: &Options,
    schedule: Schedule,
    span: Span,
) -> Result<Page> {
    let path = path.as_ref();
    let takes = |form: Form| {
        let others = [Form::Exploration, Form::Checkpoint, Form::Study];
        form.is_model() || form.is_replayable() || others.contains(&form)
    };
    draw_path(path, options, schedule, span)
        .map_err(|error| error.in_file(&display_name(path)).mistaking(path, "a run to draw", takes))
}

/// Pages are passed on, so they do not say where the file was kept.
fn title(path: &Path) -> String {
    let path = path.canonicalize().ok().filter(|path| path.is_dir()).unwrap_or(path.to_owned());
    let name = display_name(path.file_name().map_or(&*path, Path::new));
    name.strip_prefix(crate::input::EXAMPLE_PREFIX).unwrap_or(&name).to_owned()
}

fn draw_path(path: &Path, options: &Options, schedule: Schedule, span: Span) -> Result<Page> {
    let title = title(path);
    let as_stored = |what: &str| match schedule.is_empty() {
        true => options.refuse_changes(what),
        false => Err(Error::fixed_by_record("--schedule")),
    };
    if study::directory_of(path).is_some() {
        as_stored("a study").and(refuse_span("a study", span))?;
        return Ok(study::open(path)?.status()?.page());
    }
    let case = match read(path, options)? {
        Found::Saved(Saved::Habitat(standing)) => {
            return as_stored("a save").and_then(|()| save(title, &standing, span));
        }
        Found::Input(input) if SavedExploration::is_exploration(&input.source) => {
            as_stored("an exploration")?;
            return exploration(title, &SavedExploration::parse(&input.source)?, options, span);
        }
        Found::Input(input) if Checkpoint::is_checkpoint(&input.source) => {
            as_stored("a search").and(refuse_span("a search", span))?;
            return Ok(Checkpoint::parse(&input.source)?.findings().page(&title));
        }
        Found::Input(input) => {
            let subject = Subject::of_input(&input, options)?;
            if let Some(trial) = subject.trial() {
                crewlab_habitat::family::check_size(trial, span)?;
            }
            Case::new(subject, schedule)?
        }
        stored => stored.play(options, schedule)?,
    };
    let run = draw(&case.subject, &case.schedule, &case.run, span)?;
    // A second run would call an outside decider anew.
    let is_compared = !case.schedule.is_empty() && options.decider.is_none();
    // The run without faults may be over before the span begins.
    let fault_free = is_compared.then(|| run_and_draw(&case.subject, &Schedule::none(), span).ok());
    Ok(Page::run(title, run, fault_free.flatten()))
}

fn exploration(
    title: String,
    saved: &SavedExploration,
    options: &Options,
    span: Span,
) -> Result<Page> {
    let Case { subject, schedule, run } = saved.open(options)?;
    let fault_free = draw(&subject, &schedule, &run, span)?;
    let mut map = None;
    if let Some(trial) = subject.trial() {
        let limits = Limits::default().steps(FAULT_MAP_STEPS_MAX);
        let singles = subject.single_faults(&saved.query, &limits)?.into_iter();
        map = FaultMap::new(singles.filter_map(|single| {
            let fault: Fault = serde_json::from_value(single.fault.clone()).ok()?;
            let target = match (fault, fault.link()) {
                (Fault::Crash { cell, .. }, _) => (1, trial.names().of(cell)),
                (Fault::Block { edge, .. }, _) => (2, format!("edge {edge}")),
                (_, link) => (0, trial.names().of(link?)),
            };
            let (tick, sentence) = (fault.tick().into(), trial.describe(&fault));
            let unsettled = single.unsettled.iter().map(|id| format!("{id} (unknown)"));
            let fails = single.fails.into_iter().chain(unsettled).collect();
            Some(MappedFault { target, tick, sentence, fault: single.fault, fails })
        }));
    }
    Page::exploration(title, &saved.exploration, map, fault_free, |faults| {
        run_and_draw(&subject, &Schedule::of(faults)?, span)
    })
}

fn refuse_span(what: &str, span: Span) -> Result<()> {
    if span == Span::ALL {
        return Ok(());
    }
    Err(Error::usage(format!("{what} has no ticks"), "leave out --ticks"))
}

fn save(title: String, standing: &Standing, span: Span) -> Result<Page> {
    let film = crewlab_habitat::family::replay(
        &standing.trial,
        &standing.faults,
        span.until(standing.tick().into())?,
    )?;
    let state = if standing.is_finished() { "finished" } else { "paused" };
    let summary = format!("a save, {state} at tick {} of {}", standing.tick(), standing.horizon());
    let mut run = RunView::new(film, summary, &standing.report);
    if let Some(receipt) = &standing.receipt {
        run = run.with_receipt(&receipt.to_bytes());
    }
    Ok(Page::run(title, run.with_highlights(&standing.highlights), None))
}

fn run_and_draw(subject: &Subject, schedule: &Schedule, span: Span) -> Result<RunView> {
    draw(subject, schedule, &subject.run(schedule)?, span)
}

fn draw(subject: &Subject, schedule: &Schedule, run: &Run, span: Span) -> Result<RunView> {
    let film = match (subject.trial(), subject.drill()) {
        (Some(trial), _) => {
            crewlab_habitat::family::replay(trial, &schedule.habitat_faults(trial)?, span)?
        }
        (_, Some(drill)) => crewlab_scenario::family::replay(drill, &schedule.parse()?, span)?,
        (None, None) => {
            debug_assert_eq!(subject.kind(), Kind::Colony);
            // The receipt's colony holds the replies of any outside decider.
            crewlab_colony::family::replay(
                &Colony::from_bytes(run.receipt.input())?,
                &schedule.parse()?,
                span,
            )?
        }
    };
    let drawn = RunView::new(film, &run.summary, &run.report);
    Ok(drawn.with_highlights(&run.highlights).with_receipt(&run.receipt.to_bytes()))
}
