//! Any file or directory that crewlab reads or writes, as a page.

use std::path::Path;

use crewlab_search::Checkpoint;
use crewlab_source::display_name;

use crate::identify::study_directory;
use crate::stored::{Found, is_run};
use crate::{
    Case, Crewlab, EXAMPLE_PREFIX, Error, FileKind, Options, Page, Result, SavedExploration,
    Schedule, Span, Verified, exploration_page, study,
};

impl Crewlab {
    /// Draws the `span` of what is at `path`: anything that [`play`](Self::play) takes, a paused
    /// habitat, a saved exploration, a study or a search's checkpoint.
    ///
    /// # Errors
    /// Those of reading it; `page_too_large`, if the span is more than a page can hold; `usage`, for an
    /// option that cannot apply to it.
    pub fn page(
        &self,
        path: &Path,
        options: &Options,
        schedule: Schedule,
        span: Span,
    ) -> Result<Page> {
        let others = [FileKind::Exploration, FileKind::Checkpoint, FileKind::Study];
        let takes = |kind| is_run(kind) || others.contains(&kind);
        self.draw(path, options, schedule, span).map_err(|error| {
            let error = self.explain_flags(error, options).in_file(&display_name(path));
            self.explain(error, path, "a run to draw", takes)
        })
    }

    fn draw(&self, path: &Path, options: &Options, schedule: Schedule, span: Span) -> Result<Page> {
        let title = &title(path);
        let as_stored = |what: &str| match schedule.is_empty() {
            true => options.refuse_changes(what),
            false => Err(Error::fixed_by_record("--schedule")),
        };
        let timeless = |what: &str| match span {
            Span::ALL => as_stored(what),
            _ => Err(Error::usage(format!("{what} has no ticks"), "leave out --ticks")),
        };
        if study_directory(path).is_some() {
            timeless("a study")?;
            return Ok(study::open(path)?.status()?.page());
        }
        match self.find(path, options)? {
            Found::Input(input) if SavedExploration::is_exploration(&input.source) => {
                as_stored("an exploration")?;
                let saved = SavedExploration::parse(&input.source, &self.0)?;
                let fault_free = self.0.replay(&saved.receipt, options)?;
                let title = saved.name.as_ref().unwrap_or(title);
                exploration_page(title, &fault_free, (&saved.query, &saved.exploration), span)
            }
            Found::Input(input) if Checkpoint::is_checkpoint(&input.source) => {
                timeless("a search")?;
                Ok(Checkpoint::parse(&input.source)?.findings().page(title))
            }
            Found::Input(input) => {
                let subject = self.0.open(&input, options)?;
                subject.check_span(span)?;
                Case::new(subject, schedule)?.page(title, span)
            }
            _ if !schedule.is_empty() => Err(Error::fixed_by_record("--schedule")),
            Found::Stored(Verified::Receipt(case)) => case.page(title, span),
            Found::Stored(Verified::Save(save)) => save.page(title, span),
            Found::Stored(Verified::Proof(proof)) => {
                let fault_free = Case::new(proof.subject, schedule)?;
                exploration_page(title, &fault_free, (&proof.query, &proof.exploration), span)
            }
        }
    }
}

/// What a page calls the input at `path`. Pages are passed on, so it leaves out the directory.
pub fn title(path: &Path) -> String {
    let path = path.canonicalize().ok().filter(|path| path.is_dir()).unwrap_or(path.to_owned());
    let name = display_name(path.file_name().map_or(&*path, Path::new));
    name.strip_prefix(EXAMPLE_PREFIX).unwrap_or(&name).to_owned()
}
