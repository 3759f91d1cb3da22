//! What a lab is about.

use std::sync::Arc;

use crewlab_family::{Limits, Options, Query, Result, Schedule, Span, Subject};

type Open = dyn Fn(&Options) -> Result<Arc<dyn Subject>> + Send + Sync;

/// One input, and how to run and search it. Nothing that a page sends can change any of this.
pub struct Lab {
    /// The page's heading.
    pub title: String,
    /// The schedule that a page starts with.
    pub schedule: Schedule,
    /// The part of each run to draw.
    pub span: Span,
    /// What "Break it" searches.
    pub query: Query,
    /// Gives the budget of each search as it starts.
    pub limits: Box<dyn Fn() -> Limits + Send + Sync>,
    /// The shell command that runs the input, to which a page adds `--schedule`.
    pub command: String,
    pub(crate) options: Options,
    pub(crate) open: Box<Open>,
}

impl Lab {
    /// `open` is called after every save. It must read through the host of the options that it is
    /// given, which notes the files to watch.
    pub fn new(
        title: impl Into<String>,
        options: Options,
        open: impl Fn(&Options) -> Result<Arc<dyn Subject>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            schedule: Schedule::none(),
            span: Span::ALL,
            query: Query::default(),
            limits: Box::new(Limits::default),
            command: "crewlab run FILE".to_owned(),
            options,
            open: Box::new(open),
        }
    }
}
