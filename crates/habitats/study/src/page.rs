//! A study as a page.

use crewlab_view::{Page, script};

use crate::Summary;

impl Summary {
    /// A page of its selection, its transfer trials and its controls.
    pub fn page(&self) -> Page {
        Page::other(&self.name, script!("study" in "../page/": "index"), self)
    }
}
