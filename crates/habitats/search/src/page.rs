//! A search as a page.

use crewlab_view::{Page, script};

use crate::Findings;

impl Findings {
    /// A page of how the search went, and what each tolerance costs.
    pub fn page(&self, title: &str) -> Page {
        Page::other(title, script!("search" in "../page/": "index"), self)
    }
}
